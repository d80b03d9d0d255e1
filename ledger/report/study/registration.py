"""The plan alone: what `check` prints of a draft, and what is deposited at a registry once it is frozen."""

from collections.abc import Iterator, Mapping

from ledger.decide import amendments, engine, gates, schedules, stages
from ledger.decide.roster import Roster
from ledger.decide.schedules import Track
from ledger.decide.state import State
from ledger.grammar import some
from ledger.model.plan import Family, Grid, Hypothesis, IdFile, Plan, Stage
from ledger.model.records import Registration
from ledger.procedures.boundaries import z_of_nominal
from ledger.report.document import (
    Block,
    Bullet,
    Bullets,
    Document,
    DocumentParagraph,
    DocumentTable,
    Heading,
    comma_separated,
    table,
)
from ledger.report.study import graph_figure, plan_text

_MOST_LISTED = 500  # hypotheses, ids or values of an axis
_MOST_SHARES = 6  # for which boundaries are shown
_SIDES = {1: "one-sided", 2: "two-sided"}


def document(state: State, authors: list[str]) -> Document:
    plan = state.plan
    blocks: list[Block] = []
    if plan.description:
        blocks.append(DocumentParagraph(plan.description))
    blocks += [
        _receipt(state),
        DocumentParagraph(
            "This is a registration: it holds no results. The plan's hash is a receipt. Anyone who is later given "
            "the study can run `ledger verify --receipt HASH` to confirm that it grew from this plan."
        ),
        Heading("What the plan guarantees"),
        *promises(plan, state.roster),
        Heading("Hypotheses"),
    ]
    for family in plan.families:
        blocks.append(Heading(f"Family {family.id}", 3))
        blocks += hypotheses(family, state.roster)
        blocks += graph_figure.of(plan, family, state.roster)
    blocks += [Heading("Data and analysis"), commitments(state.in_force.record)]
    return Document(f"Registration: {plan.title}", ", ".join(authors), blocks)


def _receipt(state: State) -> DocumentTable:
    in_force = state.in_force
    frozen_at = in_force.record.time[:19].replace("T", " ")
    rows = [["Plan", in_force.hash], ["Frozen", f"{frozen_at} UTC"]]
    if in_force is not state.root:
        rows.append(["First frozen as", state.root.hash])
    if not all(state.ledger.descends(analysis.hash, in_force.hash) for analysis in state.analyses):
        rows.append(["Amended", "After the analysis had begun"])
    return DocumentTable(["Item", "Value"], rows)


def promises(plan: Plan, roster: Roster) -> Iterator[Block]:
    for stage in plan.stages:
        if stage.id:
            yield Heading(f"Stage {stage.id}", 3)
        items = [Bullet(" ".join(plan_text.family_sentences(family, roster)), family.id) for family in stage.families]
        items.append(Bullet(stages.terms(stage).sentence, "stopping"))
        if stage.reported:
            items.append(Bullet("It is to be reported separately.", "report"))
        yield Bullets(items)
        yield from _planned_boundaries(plan, stage, roster)
    yield DocumentParagraph(str(gates.bound(plan.families, roster.sizes)))


def _planned_boundaries(plan: Plan, stage: Stage, roster: Roster) -> Iterator[DocumentTable]:
    """Show the boundaries for the largest starting shares of the level, and for the whole level."""
    rows: list[dict[str, str]] = []
    for family in stage.families:
        for track in schedules.planned(family, stage).tracks:
            starting_shares = engine.starting_shares(plan, family, roster) * track.members
            shares = sorted({*starting_shares.tolist(), 1.0} - {0.0})
            for share in shares[-_MOST_SHARES:]:
                rows += _boundary_rows(family, track, share)
    if rows:
        yield table(rows, "Boundaries at the planned sizes, by a hypothesis's share of its family's level")


def _boundary_rows(family: Family, track: Track, share: float) -> Iterator[dict[str, str]]:
    owner = family.listed[int(track.members.argmax())].id if track.column else family.id
    spending = stages.spending_name(track.spending) if len(track.planned) > 1 else "Tested once"
    unit = " events" if track.column == "events" else ""
    for look, size in track.planned.items():
        p = track.boundary(share * family.working_level, look - 1)
        yield {
            "Tests of": owner,
            "Spending": spending,
            "Share": f"{share:.4g}",
            "Look": str(look),
            "Size": f"{size:,}{unit}",
            "Boundary z": f"{z_of_nominal(p, track.spending.sides):.4f}",
            "Boundary p": f"{p:.4g}",
        }


def hypotheses(family: Family, roster: Roster, *, only_if_described: bool = False) -> Iterator[Block]:
    """List a family's hypotheses. With `only_if_described`, leave out what would only repeat a table of results."""
    rows = [_hypothesis_row(hypothesis) for hypothesis in family.listed]
    listing = table(rows, f"Hypotheses of family {family.id}, as registered")
    has_only_names = set(listing.header) <= {"Id", "Label"}
    is_left_out = only_if_described and (has_only_names or len(rows) > _MOST_LISTED)
    if rows and not is_left_out:
        yield listing

    source = family.hypotheses
    if isinstance(source, Grid):
        axes = "; ".join(f"{axis}: {some(values, most=_MOST_LISTED)}" for axis, values in source.grid.items())
        yield DocumentParagraph(f"Every combination of {axes}.")
    elif isinstance(source, IdFile) and not only_if_described:
        ids = roster.of_family(family.id)["id"]
        first_ids = some(ids.head(_MOST_LISTED), total=len(ids), most=_MOST_LISTED)
        yield DocumentParagraph(f"The ids of {source.file}, frozen with the plan: {first_ids}.")


def _hypothesis_row(hypothesis: Hypothesis) -> dict[str, str]:
    weight = "" if hypothesis.weight is None else f"{hypothesis.weight:.6g}"
    passes = hypothesis.passes or {}
    return {
        "Id": hypothesis.id,
        "Label": hypothesis.label or "",
        "Claim": hypothesis.claim or "",
        "Statistical test": hypothesis.test or "",
        "Time": hypothesis.time or "",
        "Measure": _measure(hypothesis),
        "Kind": _kind(hypothesis),
        "Direction": _direction(hypothesis),
        "Weight": weight,
        "Passes": ", ".join(f"{share:.4g} to {target}" for target, share in passes.items()),
        "Own looks": _own_looks(hypothesis),
        "Spending": _spending(hypothesis),
    }


def _measure(hypothesis: Hypothesis) -> str:
    interval = f"{100 * hypothesis.confidence:g}% interval" if hypothesis.confidence else ""
    return comma_separated(hypothesis.measure, interval)


def _kind(hypothesis: Hypothesis) -> str:
    parts: list[str | None] = [hypothesis.kind]
    if margin := plan_text.margin(hypothesis):
        parts.append(f"margin {margin}")
    if hypothesis.sides:
        parts.append(_SIDES[hypothesis.sides])
    return comma_separated(*parts)


def _direction(hypothesis: Hypothesis) -> str:
    if not hypothesis.direction:
        return ""
    if hypothesis.reference:
        return f"{hypothesis.direction} than {hypothesis.reference:g}"
    if hypothesis.margin is not None:
        return f"{hypothesis.direction} than the margin"
    return f"{hypothesis.direction} than no effect"


def _own_looks(hypothesis: Hypothesis) -> str:
    if not hypothesis.looks:
        return ""
    wording = "look {} at n = {:,}" if hypothesis.information == "n" else "look {} at {:,} events"
    return "; ".join(wording.format(look, size) for look, size in hypothesis.looks.items())


def _spending(hypothesis: Hypothesis) -> str:
    settings = [*(hypothesis.boundaries or []), hypothesis.gamma, hypothesis.interim_p]
    listed_settings = ", ".join(f"{setting:g}" for setting in settings if setting is not None)
    if not listed_settings:
        return hypothesis.spending or ""
    name = hypothesis.spending or "boundaries"
    return f"{name} ({listed_settings})"


def commitments(registration: Registration) -> Bullets:
    """List the rest of the plan: its data, analysis and notes."""
    plan = registration.content
    text_by_lead = {"Prior data": plan_text.PRIOR_DATA[plan.prior_data], "Collection starts": plan.collection_starts}
    if plan.follows:
        text_by_lead["Follows the study with head"] = plan.follows.head
    for stage in plan.stages:
        text_by_lead |= _analysis(registration, stage)
    list_files = {family_id: id_list.file for family_id, id_list in registration.lists.items()}
    text_by_lead["Lists of ids"] = _with_hashes(list_files)
    text_by_lead["Planned as exploratory"] = ", ".join(plan.exploratory)
    return Bullets([Bullet(text, lead) for lead, text in [*text_by_lead.items(), *plan.notes.items()] if text])


def _analysis(registration: Registration, stage: Stage) -> dict[str, str | None]:
    analysis = stage.analysis
    seed = None if analysis.seed is None else str(analysis.seed)
    text_by_lead = {
        "Command": analysis.command,
        "Seed": seed,
        "Code": _with_hashes(amendments.frozen_code(registration, stage)),
        "Data": ", ".join(analysis.data),
    }
    if stage.prior_data:
        text_by_lead["Prior data"] = plan_text.PRIOR_DATA_OF_A_STAGE[stage.prior_data]
    if not stage.id:
        return text_by_lead
    return {f"{lead} of stage {stage.id}": text for lead, text in text_by_lead.items()}


def _with_hashes(stored_files: Mapping[str, str]) -> str:
    return "; ".join(f"{name} (SHA-256 {plan_text.hash_of(file)})" for name, file in stored_files.items())
