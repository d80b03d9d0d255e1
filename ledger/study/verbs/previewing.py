"""`check` and `simulate`: trying a draft before it is frozen. Neither writes anything."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct

from ledger.analysis import commands, file_kinds
from ledger.decide import gates, hypothetical
from ledger.decide.state import State
from ledger.errors import InputError
from ledger.grammar import count, some
from ledger.model.plan import Plan
from ledger.report.document import Block, DocumentParagraph, Heading
from ledger.report.study import registration, results
from ledger.report.writers import plain_text
from ledger.store import bundles
from ledger.store.sources import Folder
from ledger.study import intake, loading
from ledger.study.runs.codebase import Codebase
from ledger.study.verbs import registering
from ledger.study.verbs.registering import Draft

if TYPE_CHECKING:
    from ledger.decide.simulation import Simulation

_MOST_FILES = 200


class Preview(Struct, frozen=True):
    plan: Plan
    bound: float | None
    blocks: list[Block]

    def __str__(self) -> str:
        return plain_text.text(self.blocks)


def _frozen(root: Path) -> State | None:
    return loading.undamaged(root) if loading.has_records(Folder(root)) else None


def check(root: Path, mock: Any, family: str | None, draws: Any) -> Preview:
    state = _frozen(root)
    ready = registering.prepare(root, state)
    blocks: list[Block] = [
        Heading(f"{ready.plan.title}: the plan can keep its promise."),
        *registration.promises(ready.plan, ready.roster),
    ]
    blocks += map(DocumentParagraph, [*_code_to_freeze(root, ready), *_names_in_records(ready)])
    if mock is not None:
        resamples: intake.Sources = {} if draws is None else {None: draws}
        blocks += _try(ready, intake.read({family: mock}, resamples, root, ready.plan, ready.roster))
    if state is None:
        blocks.append(DocumentParagraph("Next: register it with `ledger freeze`."))
    elif changed := registering.draft_changes(root, state):
        blocks.append(
            DocumentParagraph(
                f"It differs from the frozen plan in {' and '.join(changed)}. Next: `ledger amend --reason TEXT`."
            )
        )
    else:
        blocks.append(DocumentParagraph(f"It is the frozen plan, {state.in_force.hash}."))
    return Preview(ready.plan, gates.bound(ready.plan.families, ready.roster.sizes).value, blocks)


def _code_to_freeze(root: Path, ready: Draft) -> Iterator[str]:
    code, analyses = ready.fields["code"], [stage.analysis for stage in ready.plan.stages]
    if not code and not any(analysis.command for analysis in analyses):
        return
    if code:
        yield f"The code, which is copied into the ledger: {some(code, most=_MOST_FILES)}."
    else:
        yield "No code would be frozen. Add your scripts to git, or list them as analysis.code."
    if code and any(analysis.command and not analysis.code for analysis in analyses):
        yield "That is the source that git tracks or the command names. To choose for yourself, list analysis.code."
    codebase = Codebase(root, ready.plan)
    if others := codebase.other_sources(code):
        yield f"Not frozen, though a verdict names any that change: {some(others, most=_MOST_FILES)}."
    if needed := codebase.mentioned_in(code):
        yield f"The code names {some(needed, most=20)}, which `run --clean` and `replay` will lack unless you list it."
    if unseen := [path for path in codebase.untracked if path not in code and path not in others]:
        yield f"Not in git, so a change would go unnoticed: {some(unseen, most=20)}. Add any that the analysis uses."
    unlisted = {path for analysis in analyses for path in codebase.left_out_of_folders(analysis, code)}
    if left_out := sorted(unlisted - others.keys()):
        yield f"Left out of the code's folders, unless you list them by name: {some(left_out, most=_MOST_FILES)}."
    if any(file_kinds.is_pipeline(commands.words(analysis.command or ""), code) for analysis in analyses):
        yield (
            "This is a pipeline, so a stale or edited intermediate file could reach the results. "
            "`ledger run --clean` rules that out, and the verdict says whether you used it."
        )


def _names_in_records(ready: Draft) -> Iterator[str]:
    texts = {path: ready.attachments.files[file] for path, file in ready.fields["code"].items()}
    texts["The plan's text"] = ready.fields["content"].model_dump_json().encode()
    for place, data in texts.items() if ready.plan.authors else ():
        if name := bundles.name_in(data, ready.plan.authors or []):
            yield (
                f"{place} names {name}. Once frozen, that cannot be left out of a blind bundle; if you will need one, "
                "remove it now."
            )


def _try(ready: Draft, mock: intake.Intake) -> Iterator[Block]:
    found = mock.found
    outcome = hypothetical.outcome(ready.plan, ready.lists, found.table, mock.draws)
    matched = np.count_nonzero(found.positions >= 0)
    remarks = [
        f"The mock table has {matched:,} of the {count(len(ready.roster.ids), 'registered test')}. "
        "Nothing was recorded.",
        *found.remarks,
    ]
    for each in outcome.families:
        if each.lacks_draws:
            remarks.append(f"Family '{each.family.id}' needs its draws too: give them with --draws.")
        elif not each.family.missing and (absent := each.values["id"].filter(each.missing)).len():
            remarks.append(
                f"With no value for {some(absent.head(5), len(absent))}, real results would be result-missing."
            )
    yield DocumentParagraph(" ".join(remarks))
    yield from results.all_tables(outcome)


def simulate(
    root: Path,
    effects: Mapping[str, float],
    correlation: float,
    replications: int | None,
    seed: int,
    sides: int | None,
    cohen: bool,
    compare: bool,
    progress: Callable[[int, int], None] | None,
) -> "Simulation":
    from ledger.decide import simulation

    ready = registering.prepare(root, _frozen(root), to_register=False)
    plan, hypotheses = ready.plan, ready.roster
    expected_z = simulation.effects_of(hypotheses, effects)
    if cohen:
        _require_no_margin(plan, effects)
        expected_z = simulation.from_cohens_d(plan, hypotheses, expected_z)
    if replications is None:
        replications = simulation.usual_replications(plan, hypotheses)
    return simulation.simulate(
        plan, hypotheses, expected_z, correlation=correlation, sides=sides, replications=replications, seed=seed,
        compare=compare, advance=lambda done: progress(done, replications) if progress else None,
    )  # fmt: skip


def _require_no_margin(plan: Plan, effects: Mapping[str, float]) -> None:
    for family in plan.families:
        for hypothesis in family.listed:
            if hypothesis.margin is not None and effects.keys() & {"*", family.id, hypothesis.id}:
                raise InputError(
                    f"'{hypothesis.id}' is tested against a margin, so Cohen's d does not give its power. Leave out "
                    "--cohen, and give its expected z: how many standard errors the truth lies inside the margin."
                )
