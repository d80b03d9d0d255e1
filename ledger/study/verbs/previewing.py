"""`check` and `simulate`: trying a draft before it is frozen. Neither writes anything."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct

from ledger.analysis import commands, file_kinds
from ledger.decide import gates, hypothetical
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.errors import InputError
from ledger.grammar import count, some
from ledger.model.plan import Analysis, Plan
from ledger.report.document import Block, DocumentParagraph, Heading
from ledger.report.study import registration, results
from ledger.report.writers import plain_text
from ledger.store import bundles
from ledger.store.sources import Folder
from ledger.study import analysis_output, loading, proposals
from ledger.study.analysis_output import AnalysisOutput
from ledger.study.proposals import Proposal

if TYPE_CHECKING:
    from ledger.decide.simulation import Simulation

_MOST_FILES_LISTED = 200
_MOST_FILES_IN_A_WARNING = 20
_MOST_IDS_NAMED = 5


class Preview(Struct, frozen=True):
    plan: Plan
    bound: float | None
    blocks: list[Block]

    def __str__(self) -> str:
        return plain_text.text(self.blocks)


def check(root: Path, mock_results: Any, family_id: str | None, mock_draws: Any) -> Preview:
    state = _state_if_frozen(root)
    proposal = proposals.prepare(root, loading.read_draft(root), state)
    plan = proposal.plan
    blocks: list[Block] = [Heading(f"{plan.title}: the plan can keep its promise.")]
    blocks += registration.promises(plan, proposal.roster)
    blocks += map(DocumentParagraph, _remarks_on_code(proposal))
    blocks += map(DocumentParagraph, _remarks_on_authors(proposal))
    if mock_results is not None:
        draws = analysis_output.for_all_families(mock_draws)
        mock = analysis_output.read({family_id: mock_results}, draws, root, plan, proposal.roster)
        blocks += _mock_report(proposal, mock)
    blocks.append(DocumentParagraph(_next_step(root, state, plan)))
    bound = gates.bound(plan.families, proposal.roster.sizes)
    return Preview(plan, bound.value, blocks)


def _state_if_frozen(root: Path) -> State | None:
    return loading.undamaged(root) if loading.has_records(Folder(root)) else None


def _remarks_on_code(proposal: Proposal) -> Iterator[str]:
    code = proposal.code
    analyses = [stage.analysis for stage in proposal.plan.stages]
    if code:
        yield f"The code, which is copied into the ledger: {some(code, most=_MOST_FILES_LISTED)}."
        if any(analysis.command and not analysis.code for analysis in analyses):
            yield "That is the source that git tracks or the command names. To choose for yourself, list analysis.code."
    elif any(analysis.command for analysis in analyses):
        yield "No code would be frozen. Add your scripts to git, or list them as analysis.code."
    else:
        return
    yield from _remarks_on_other_files(proposal, analyses)
    if any(file_kinds.is_pipeline(commands.words(analysis.command or ""), code) for analysis in analyses):
        yield (
            "This is a pipeline, so a stale or edited intermediate file could reach the results. "
            "`ledger run --clean` rules that out, and the verdict says whether you used it."
        )


def _remarks_on_other_files(proposal: Proposal, analyses: list[Analysis]) -> Iterator[str]:
    code = proposal.code
    codebase = proposal.codebase
    watched = codebase.other_sources(code)
    if watched:
        yield f"Not frozen, though a verdict names any that change: {some(watched, most=_MOST_FILES_LISTED)}."
    if mentioned := codebase.mentioned_in(code):
        names = some(mentioned, most=_MOST_FILES_IN_A_WARNING)
        yield f"The code names {names}, which `run --clean` and `replay` will lack unless you list it."
    if unwatched := [path for path in codebase.untracked if path not in code and path not in watched]:
        names = some(unwatched, most=_MOST_FILES_IN_A_WARNING)
        yield f"Not in git, so a change would go unnoticed: {names}. Add any that the analysis uses."
    in_code_folders: set[str] = set()
    for analysis in analyses:
        in_code_folders.update(codebase.left_out_of_groups(analysis, code))
    if left_out := sorted(in_code_folders - watched.keys()):
        names = some(left_out, most=_MOST_FILES_LISTED)
        yield f"Left out of the code's folders, unless you list them by name: {names}."


def _remarks_on_authors(proposal: Proposal) -> Iterator[str]:
    authors = proposal.plan.authors
    if not authors:
        return
    text_by_place = proposal.attachments.contents_of(proposal.code)
    text_by_place["The plan's text"] = proposal.fields["content"].model_dump_json().encode()
    for place, text in text_by_place.items():
        if author := bundles.name_in(text, authors):
            yield (
                f"{place} names {author}. Once frozen, that cannot be left out of a blind bundle; "
                "if you will need one, remove it now."
            )


def _mock_report(proposal: Proposal, mock: AnalysisOutput) -> list[Block]:
    id_lists = proposals.frames_of(proposal.id_lists)
    outcome = hypothetical.outcome(proposal.plan, id_lists, mock.results.table, mock.draws)
    matched = np.count_nonzero(mock.results.positions >= 0)
    registered = count(len(proposal.roster.ids), "registered test")
    remarks = [
        f"The mock table has {matched:,} of the {registered}. Nothing was recorded.",
        *mock.results.remarks,
        *_remarks_on_gaps(outcome),
    ]
    return [DocumentParagraph(" ".join(remarks)), *results.all_tables(outcome)]


def _remarks_on_gaps(outcome: Outcome) -> Iterator[str]:
    for decided in outcome.families:
        if decided.lacks_draws:
            yield f"Family '{decided.family.id}' needs its draws too: give them with --draws."
        elif not decided.family.missing and decided.missing.any():
            absent = decided.values["id"].filter(decided.missing)
            names = some(absent.head(_MOST_IDS_NAMED), len(absent))
            yield f"With no value for {names}, real results would be result-missing."


def _next_step(root: Path, state: State | None, drafted: Plan) -> str:
    if state is None:
        return "Next: register it with `ledger freeze`."
    if changed := proposals.draft_changes(root, state, drafted):
        return f"It differs from the frozen plan in {' and '.join(changed)}. Next: `ledger amend --reason TEXT`."
    return f"It is the frozen plan, {state.in_force.hash}."


def simulate(
    root: Path,
    effects: Mapping[str, float],
    *,
    correlation: float,
    replications: int | None,
    seed: int,
    sides: int | None,
    cohen: bool,
    compare: bool,
    progress: Callable[[int, int], None] | None,
) -> "Simulation":
    """A simulation needs only the draft's hypotheses, so its code need not exist yet."""
    from ledger.decide import simulation

    state = _state_if_frozen(root)
    drafted = loading.read_draft(root)
    plan = drafted.plan
    roster, _ = proposals.read_hypotheses(root, drafted, state)
    expected_z = simulation.effects_of(roster, effects)
    if cohen:
        _require_no_margin(plan, effects)
        expected_z = simulation.from_cohens_d(plan, roster, expected_z)
    total = simulation.usual_replications(plan, roster) if replications is None else replications

    def advance(done: int) -> None:
        if progress:
            progress(done, total)

    return simulation.simulate(
        plan,
        roster,
        expected_z,
        correlation=correlation,
        sides=sides,
        replications=total,
        seed=seed,
        compare=compare,
        advance=advance,
    )


def _require_no_margin(plan: Plan, effects: Mapping[str, float]) -> None:
    for family in plan.families:
        for hypothesis in family.listed:
            has_an_effect = any(name in effects for name in ("*", family.id, hypothesis.id))
            if has_an_effect and hypothesis.margin is not None:
                raise InputError(
                    f"'{hypothesis.id}' is tested against a margin, so Cohen's d does not give its power. Leave out "
                    "--cohen, and give its expected z: how many standard errors the truth lies inside the margin."
                )
