"""The plan alone: what `check` prints of a draft, and what is deposited at a registry once it is frozen."""

from collections.abc import Iterator

from ledger.decide import amendments, gates, stages
from ledger.decide.roster import Roster
from ledger.decide.state import State
from ledger.grammar import some
from ledger.model.plan import Family, Grid, Hypothesis, IdFile, Plan, Stage
from ledger.model.records import Registration
from ledger.report.document import Block, Bullet, Bullets, Document, DocumentParagraph, DocumentTable, Heading, table
from ledger.report.study import figures, plan_text

MOST_ROWS = 500


def promises(plan: Plan, roster: Roster) -> Iterator[Block]:
    for stage in plan.stages:
        if stage.id:
            yield Heading(f"Stage {stage.id}", 3)
        items = [Bullet(" ".join(plan_text.family_sentences(family, roster)), family.id) for family in stage.families]
        items.append(Bullet(stages.terms(stage).sentence, "stopping"))
        if stage.reported:
            items.append(Bullet("It is to be reported separately.", "report"))
        yield Bullets(items)
        if boundaries := plan_text.planned_boundaries(plan, stage, roster):
            yield boundaries
    yield DocumentParagraph(str(gates.bound(plan.families, roster.sizes)))


def hypotheses(family: Family, roster: Roster, *, only_if_described: bool = False) -> Iterator[Block]:
    rows = [
        {
            "Id": each.id,
            "Label": each.label or "",
            "Claim": each.claim or "",
            "Statistical test": each.test or "",
            "Time": each.time or "",
            "Measure": _measure(each),
            "Kind": _kind(each),
            "Direction": _direction(each),
            "Weight": "" if each.weight is None else f"{each.weight:.6g}",
            "Passes": ", ".join(f"{share:.4g} to {target}" for target, share in (each.passes or {}).items()),
            "Own looks": _own_looks(each),
            "Spending": _spending(each),
        }
        for each in family.listed
    ]
    listing = table(rows, f"Hypotheses of family {family.id}, as registered")
    if rows and not (only_if_described and (len(rows) > MOST_ROWS or set(listing.header) <= {"Id", "Label"})):
        yield listing
    if isinstance(source := family.hypotheses, Grid):
        yield DocumentParagraph(
            "Every combination of "
            + "; ".join(f"{axis}: {some(values, most=MOST_ROWS)}" for axis, values in source.grid.items())
            + "."
        )
    elif isinstance(source, IdFile) and not only_if_described:
        ids = roster.part(roster.frame, family.id)["id"]
        yield DocumentParagraph(
            f"The ids of {source.file}, frozen with the plan: {some(ids.head(MOST_ROWS), len(ids), MOST_ROWS)}."
        )


def _measure(hypothesis: Hypothesis) -> str:
    interval = hypothesis.confidence and f"{100 * hypothesis.confidence:g}% interval"
    return ", ".join(filter(None, [hypothesis.measure, interval or None]))


def _kind(hypothesis: Hypothesis) -> str:
    margin = plan_text.margin(hypothesis)
    sides = {1: "one-sided", 2: "two-sided"}.get(hypothesis.sides or 0)
    return ", ".join(filter(None, [hypothesis.kind, margin and f"margin {margin}", sides]))


def _own_looks(hypothesis: Hypothesis) -> str:
    size = "n = {:,}" if hypothesis.information == "n" else "{:,} events"
    return "; ".join(f"look {look} at {size.format(n)}" for look, n in (hypothesis.looks or {}).items())


def _spending(hypothesis: Hypothesis) -> str:
    settings = [*(hypothesis.boundaries or []), hypothesis.gamma, hypothesis.interim_p]
    shown = ", ".join(f"{setting:g}" for setting in settings if setting is not None)
    return f"{hypothesis.spending or 'boundaries'} ({shown})" if shown else hypothesis.spending or ""


def _direction(hypothesis: Hypothesis) -> str:
    if not hypothesis.direction:
        return ""
    if hypothesis.reference:
        return f"{hypothesis.direction} than {hypothesis.reference:g}"
    return f"{hypothesis.direction} than {'no effect' if hypothesis.margin is None else 'the margin'}"


def commitments(registration: Registration) -> Iterator[Block]:
    """The rest of the plan: data, analysis and notes."""
    plan = registration.content
    stated = {
        "Prior data": plan_text.PRIOR_DATA[plan.prior_data],
        "Collection starts": plan.collection_starts,
        "Follows the study with head": plan.follows and plan.follows.head,
        **{lead: text for stage in plan.stages for lead, text in _analysis(registration, stage).items()},
        "Lists of ids": "; ".join(
            f"{family} (SHA-256 {each.file[:64]})" for family, each in registration.lists.items()
        ),
        "Planned as exploratory": ", ".join(plan.exploratory),
    }
    yield Bullets([Bullet(text, lead) for lead, text in [*stated.items(), *plan.notes.items()] if text])


def _analysis(registration: Registration, stage: Stage) -> dict[str, str | None]:
    analysis, code = stage.analysis, amendments.frozen_code(registration, stage)
    stated = {
        "Command": analysis.command,
        "Seed": None if analysis.seed is None else str(analysis.seed),
        "Code": "; ".join(f"{path} (SHA-256 {file[:64]})" for path, file in code.items()),
        "Data": ", ".join(analysis.data),
    }
    if stage.prior_data:
        stated["Prior data"] = plan_text.PRIOR_DATA_OF_A_STAGE[stage.prior_data]
    return {f"{lead} of stage {stage.id}" if stage.id else lead: text for lead, text in stated.items()}


def document(state: State, authors: list[str]) -> Document:
    plan, entry, roster = state.plan, state.in_force, state.roster
    rows = [["Plan", entry.hash], ["Frozen", entry.record.time[:19].replace("T", " ") + " UTC"]]
    rows += [["First frozen as", state.root.hash]] * (entry is not state.root)
    if any(not state.ledger.descends(each.hash, entry.hash) for each in state.analyses):
        rows.append(["Amended", "After the analysis had begun"])
    blocks: list[Block] = [DocumentParagraph(plan.description)] if plan.description else []
    blocks += [
        DocumentTable(["Item", "Value"], rows),
        DocumentParagraph(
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
