"""The plan alone: what `check` prints of a draft, and what is deposited at a registry once it is frozen."""

from collections.abc import Iterator

from ledger.decide.standing import Standing
from ledger.model import rules
from ledger.model.plan import Family, Grid, Hypothesis, IdFile, Plan
from ledger.model.records import Registration
from ledger.model.roster import Roster
from ledger.prose import some
from ledger.report import figures, words
from ledger.report.document import Block, Bullets, Document, Heading, Item, Paragraph, Table, table

MOST_ROWS = 500


def promises(plan: Plan, roster: Roster) -> Iterator[Block]:
    items = [Item(" ".join(words.family_sentences(family, roster)), family.id) for family in plan.families]
    yield Bullets([*items, Item(words.stopping(plan), "stopping")])
    if boundaries := words.planned_boundaries(plan, roster):
        yield boundaries
    yield Paragraph(str(rules.bound(plan, roster.sizes)))


def hypotheses(family: Family, roster: Roster, *, only_if_described: bool = False) -> Iterator[Block]:
    rows = [
        {
            "Id": each.id,
            "Label": each.label or "",
            "Claim": each.claim or "",
            "Statistical test": each.test or "",
            "Direction": _direction(each),
            "Weight": "" if each.weight is None else f"{each.weight:.6g}",
            "Passes": ", ".join(f"{share:.4g} to {target}" for target, share in (each.passes or {}).items()),
            "Spending": "".join([each.spending or "", "" if each.gamma is None else f" ({each.gamma:g})"]),
        }
        for each in family.listed
    ]
    listing = table(rows, f"Hypotheses of family {family.id}, as registered")
    if rows and not (only_if_described and (len(rows) > MOST_ROWS or set(listing.header) <= {"Id", "Label"})):
        yield listing
    if isinstance(source := family.hypotheses, Grid):
        yield Paragraph(
            "Every combination of "
            + "; ".join(f"{axis}: {some(values, most=MOST_ROWS)}" for axis, values in source.grid.items())
            + "."
        )
    elif isinstance(source, IdFile) and not only_if_described:
        ids = roster.part(roster.frame, family.id)["id"]
        yield Paragraph(
            f"The ids of {source.file}, frozen with the plan: {some(ids.head(MOST_ROWS), len(ids), MOST_ROWS)}."
        )


def _direction(hypothesis: Hypothesis) -> str:
    if not hypothesis.direction:
        return ""
    return (
        f"{hypothesis.direction} than {hypothesis.reference:g}"
        if hypothesis.reference
        else f"{hypothesis.direction} than no effect"
    )


def commitments(registration: Registration) -> Iterator[Block]:
    """The rest of the plan: data, analysis and notes."""
    plan, analysis = registration.content, registration.content.analysis
    stated = {
        "Prior data": words.PRIOR_DATA[plan.prior_data],
        "Collection starts": plan.collection_starts,
        "Follows the study with head": plan.follows and plan.follows.head,
        "Command": analysis.command,
        "Seed": None if analysis.seed is None else str(analysis.seed),
        "Code": "; ".join(f"{path} (SHA-256 {file[:64]})" for path, file in registration.code.items()),
        "Lists of ids": "; ".join(
            f"{family} (SHA-256 {each.file[:64]})" for family, each in registration.lists.items()
        ),
        "Data": ", ".join(analysis.data),
        "Planned as exploratory": ", ".join(plan.exploratory),
    }
    yield Bullets([Item(text, lead) for lead, text in [*stated.items(), *plan.notes.items()] if text])


def document(standing: Standing, authors: list[str]) -> Document:
    plan, entry, roster = standing.plan, standing.in_force, standing.roster
    rows = [["Plan", entry.hash], ["Frozen", entry.record.time[:19].replace("T", " ") + " UTC"]]
    rows += [["First frozen as", standing.root.hash]] * (entry is not standing.root)
    if any(not standing.ledger.descends(each.hash, entry.hash) for each in standing.analyses):
        rows.append(["Amended", "After the analysis had begun"])
    blocks: list[Block] = [Paragraph(plan.description)] if plan.description else []
    blocks += [
        Table(["Item", "Value"], rows),
        Paragraph(
            "This is a registration: it holds no results. The plan's hash is a receipt. Anyone who is later given "
            "the study can run `ledger verify --receipt HASH` to confirm that it grew from this plan."
        ),
        Heading("What the plan guarantees"),
        *promises(plan, roster),
        Heading("Hypotheses"),
    ]
    for family in plan.families:
        blocks += [
            Heading(f"Family {family.id}", 3),
            *hypotheses(family, roster),
            *figures.planned_graph(plan, family, roster),
        ]
    blocks += [Heading("Data and analysis"), *commitments(entry.record)]
    return Document(f"Registration: {plan.title}", ", ".join(authors), blocks)
