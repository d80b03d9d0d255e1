"""`record`, `deviate` and `note`. `run` records its result through this module too."""

from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit import Recomputation, audit
from ledger.decide import stages
from ledger.decide.outcome import Outcome
from ledger.decide.roster import Roster
from ledger.decide.state import State
from ledger.errors import InputError, did_you_mean
from ledger.grammar import count, some
from ledger.model.chain import NO_IDS, Entry, spliced
from ledger.model.dossier import Dossier
from ledger.model.plan import Plan, Stage, by_family
from ledger.model.records import Deviation, Note, Record, Result, StoredTable
from ledger.results import ResultsTable
from ledger.store import tablefiles
from ledger.study import analysis_output, digests, locking, proposals
from ledger.study.analysis_output import AnalysisOutput
from ledger.study.attachments import Attachments
from ledger.study.verbs import progress
from ledger.study.verbs.progress import Status

_MOST_IDS_NAMED = 5


class Circumstances(Struct, frozen=True):
    """What the researcher says of a result, for the stopping rule."""

    n: int | None = None
    look: int | None = None
    through: str | date | None = None
    reason: str | None = None
    stage: str | None = None

    def possible_stages(self, plan: Plan) -> list[Stage]:
        return plan.stages if self.stage is None else [_stage_called(self.stage, plan)]

    def check(self, stage: Stage) -> None:
        """Raise InputError if a result of this stage could not be recorded with them. It needs no result yet."""
        subject = f"Stage '{stage.id}'" if stage.id else "This plan"
        has_looks = stages.terms(stage).has_looks
        if has_looks and self.look is None:
            raise InputError(f"{subject} has looks, so say which one this is, with `--look K`. Nothing was recorded.")
        if not has_looks and self.look not in (None, 1):
            raise InputError(f"{subject} has a stopping rule with no looks. Leave out --look.")
        stand_in = StoredTable(file="0" * 64 + ".csv", rows=0)
        locking.new_record(Result, parents=[], table=stand_in, **self.as_fields(stage))

    def as_fields(self, stage: Stage) -> dict[str, Any]:
        day = self.through and str(self.through)
        if isinstance(self.through, date):
            day = date.isoformat(self.through)  # which leaves out the time of a datetime
        return {"n": self.n, "look": self.look, "through": day, "reason": self.reason, "stage": stage.id or None}


class Recorded(Struct, frozen=True):
    entry: Entry[Record]
    remarks: list[str]
    status: Status

    @property
    def hash(self) -> str:
        return self.entry.hash


def record(root: Path, results: Any, circumstances: Circumstances, family_id: str | None, draws: Any) -> Recorded:
    with locking.writing(root) as writer:
        state = writer.state
        plan = state.plan
        proposals.require_frozen_draft(root, state)
        possible_stages = circumstances.possible_stages(plan)
        if len(possible_stages) == 1:
            circumstances.check(possible_stages[0])  # a slip need not wait for a long file to be read
        if draws is not None and not any(family.method.takes_draws for family in plan.families):
            raise InputError("No family of this plan is decided by resampling. Leave out --draws.")

        family_id = family_id or _family_of_file(results, root, possible_stages)
        draws_given = analysis_output.for_all_families(draws)
        output = analysis_output.read({family_id: results}, draws_given, root, plan, state.roster)
        stage = stage_to_record(output, state, circumstances)

        given_files = [source for source in (results, draws) if isinstance(source, Path)]
        digest_by_name = digests.of_data(root, state, stage.analysis, given_files)
        data = {name: digest_by_name[name] for name in digests.present_data(root, stage.analysis)}
        return append_result(writer, output, stage, circumstances, data=data)


def deviate(root: Path, reason: str, about: list[str | int]) -> str:
    with locking.writing(root) as writer:
        hashes = [writer.state.ledger.find(reference).hash for reference in about]
        return writer.append(Deviation, reason=reason, about=list(dict.fromkeys(hashes))).hash


def note(root: Path, text: str) -> str:
    with locking.writing(root) as writer:
        return writer.append(Note, text=text).hash


def _stage_called(stage_id: str, plan: Plan) -> Stage:
    if not plan.own_stages:
        raise InputError(f"The plan has no stage '{stage_id}'. Leave out --stage.")
    if stage := plan.stage_named(stage_id):
        return stage
    stage_ids = [stage.id for stage in plan.stages]
    raise InputError(f"The plan has no stage '{stage_id}'. {did_you_mean(stage_id, stage_ids)}")


def _family_of_file(results: Any, root: Path, possible_stages: list[Stage]) -> str | None:
    """Find the one family, if there is one, for which the plan names this results file."""
    if not isinstance(results, Path):
        return None
    family_ids = set()
    for stage in possible_stages:
        for family_id, name in by_family(stage.analysis.results).items():
            if root / name == results:
                family_ids.add(family_id)
    return family_ids.pop() if len(family_ids) == 1 else None


def stage_to_record(output: AnalysisOutput, state: State, circumstances: Circumstances) -> Stage:
    """Find the stage of these results. Raises InputError unless they can be recorded for it."""
    stage = _stage_of(output.results, state, circumstances.stage)
    _require_draws(output, state, stage, circumstances.look)
    circumstances.check(stage)
    return stage


def _stage_of(results: ResultsTable, state: State, stated_id: str | None) -> Stage:
    """Take the stage that was stated, or else the one that the ids tell."""
    plan = state.plan
    family_ids = {family.id for family in results.families(plan, state.roster)}
    with_rows = [stage for stage in plan.stages if any(family.id in family_ids for family in stage.families)]
    ids_with_rows = [stage.id for stage in with_rows]
    if stated_id:
        stated = _stage_called(stated_id, plan)
        if stated_id not in ids_with_rows:
            raise InputError(
                f"The results have no test of stage '{stated_id}', only of {some(ids_with_rows)}. Correct --stage."
            )
        return stated
    if len(with_rows) > 1:
        raise InputError(
            f"The results have tests of the stages {some(ids_with_rows)}, and each stage is recorded on its own. "
            "Say which this is, with `--stage ID`; the same file can then be recorded for the next."
        )
    return with_rows[0]


def _require_draws(output: AnalysisOutput, state: State, stage: Stage, look: int | None) -> None:
    """A resampled family needs draws, with these results or with earlier ones of the same look."""
    with_draws = set(output.draws)
    for earlier in state.results:
        if earlier.record.look == look:
            with_draws.update(earlier.record.draws or {})
    for family in output.results.families(state.plan, state.roster):
        is_analysed_now = state.plan.stage_of(family.id) is stage and family.at in (None, look)
        if family.method.takes_draws and is_analysed_now and family.id not in with_draws:
            raise InputError(
                f"Family '{family.id}' uses {family.procedure}, which needs its {family.options['resamples']:,} draws. "
                "Give them with `--draws FILE`: a row for each resample, and a column for each test."
            )


def append_result(
    writer: locking.Writer, output: AnalysisOutput, stage: Stage, circumstances: Circumstances, **origin: Any
) -> Recorded:
    """`origin` is the field that says where the results came from: their `run`, or else their `data`."""
    results = output.results
    roster = writer.state.roster
    attachments = Attachments()
    frame, start_by_list = _without_listed_ids(results, writer.state)
    table = attachments.add_table(frame, output.source, start_by_list)
    draws = {}
    for family in stage.families:
        if family.id in output.draws:
            draws[family.id] = attachments.add_table(output.draws[family.id])
    entry = writer.append(
        Result,
        attachments,
        table=table,
        draws=draws or None,
        estimands=results.estimands or None,
        **circumstances.as_fields(stage),
        **origin,
    )

    remarks = [*results.remarks, *_remarks_on_other_rows(results, roster, stage)]
    # The ledger was found undamaged under this same lock.
    audited = audit(Recomputation(writer.state, Outcome.of(writer.state)), Dossier())
    return Recorded(entry, remarks, progress.status_of(audited, has_a_report=False))


def _without_listed_ids(results: ResultsTable, state: State) -> tuple[pl.DataFrame, dict[str, int]]:
    """Blank the ids of rows that are all of a long list that is stored already.

    With the table comes, for each such list, the row at which it starts.
    """
    registered = results.positions[: np.count_nonzero(results.positions >= 0)]  # these rows come first, in order
    prefixed_families = {family.id for family in state.plan.families if family.prefix}
    start_by_list = {}
    size_by_start = {}
    for family_id, id_list in state.in_force.record.lists.items():
        first_position = state.roster.spans[family_id].start
        start, stop = np.searchsorted(registered, [first_position, first_position + id_list.rows]).tolist()
        has_the_whole_list = stop - start == id_list.rows
        if has_the_whole_list and id_list.rows > tablefiles.LONG and family_id not in prefixed_families:
            start_by_list[id_list.file] = start
            size_by_start[start] = id_list.rows

    table = results.table
    if sum(size_by_start.values()) == len(table) and table.width > 1:
        return table.drop("id"), start_by_list
    blanks = {start: NO_IDS.extend_constant(None, size) for start, size in size_by_start.items()}
    return table.with_columns(id=spliced(table["id"], blanks)), start_by_list


def _remarks_on_other_rows(results: ResultsTable, roster: Roster, stage: Stage) -> list[str]:
    remarks = []
    positions = results.positions
    exploratory = results.table["id"].filter(positions < 0)
    if len(exploratory):
        names = some(exploratory.head(_MOST_IDS_NAMED), len(exploratory))
        remarks.append(f"{count(len(exploratory), 'row')} not in the plan, and kept as exploratory: {names}.")
    span = roster.of_stage(stage)
    is_outside_the_stage = (positions < span.start) | (positions >= span.stop)
    if of_other_stages := int(np.count_nonzero((positions >= 0) & is_outside_the_stage)):
        remarks.append(f"{count(of_other_stages, 'row')} of other stages will count only once recorded for those.")
    return remarks
