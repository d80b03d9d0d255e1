"""`record`, `deviate` and `note`."""

from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import asdict

from ledger.audit import audit, recompute
from ledger.decide import stages
from ledger.decide.state import State
from ledger.errors import InputError
from ledger.grammar import count, some
from ledger.model.chain import NO_IDS, Entry, spliced
from ledger.model.dossier import Dossier
from ledger.model.plan import Plan, Stage, by_family
from ledger.model.records import Deviation, Note, Record, Result, StoredTable
from ledger.results import ResultsTable
from ledger.store import tablefiles
from ledger.study import intake, locking
from ledger.study.attachments import Attachments, data_digests, present_data
from ledger.study.intake import Intake
from ledger.study.verbs import progress, registering
from ledger.study.verbs.progress import Status


class Circumstances(Struct, frozen=True):
    """What the researcher says of a result, for the stopping rule."""

    n: int | None = None
    look: int | None = None
    through: str | date | None = None
    reason: str | None = None
    stage: str | None = None

    def candidates(self, plan: Plan) -> list[Stage]:
        """The stages that it may be of."""
        return plan.stages if self.stage is None else [intake.stage_called(self.stage, plan)]

    def fields(self, stage: Stage) -> dict[str, Any]:
        """Checked before anything is run or written."""
        subject, has_looks = f"Stage '{stage.id}'" if stage.id else "This plan", stages.terms(stage).has_looks
        if has_looks and self.look is None:
            raise InputError(f"{subject} has looks, so say which one this is, with `--look K`. Nothing was recorded.")
        if self.look not in (None, 1) and not has_looks:
            raise InputError(f"{subject} has a stopping rule with no looks. Leave out --look.")
        day = self.through and str(self.through)[: 10 if isinstance(self.through, date) else None]
        fields = asdict(self) | {"through": day, "stage": stage.id or None}
        locking.new_record(Result, parents=[], table=StoredTable(file="0" * 64 + ".csv", rows=0), **fields)
        return fields


class Recorded(Struct, frozen=True):
    entry: Entry[Record]
    remarks: list[str]
    status: Status

    @property
    def hash(self) -> str:
        return self.entry.hash


def _without_listed_ids(found: ResultsTable, state: State) -> tuple[pl.DataFrame, dict[str, int]]:
    """Where the rows are all of a long list that is stored already, they point to it and leave their ids blank."""
    registered = found.positions[: np.count_nonzero(found.positions >= 0)]
    starts, sizes = {}, {}
    prefixed = [family.id for family in state.plan.families if family.prefix]
    for family, stored in state.in_force.record.lists.items():
        span = state.roster.spans[family]
        start, stop = np.searchsorted(registered, [span.start, span.start + stored.rows]).tolist()
        if stop - start == stored.rows > tablefiles.LONG and family not in prefixed:
            starts[stored.file], sizes[start] = start, stored.rows
    if sum(sizes.values()) == len(found.table) and found.table.width > 1:
        return found.table.drop("id"), starts
    blanks = {start: NO_IDS.extend_constant(None, size) for start, size in sizes.items()}
    return found.table.with_columns(id=spliced(found.table["id"], blanks)), starts


def placed(given: Intake, state: State, stated: Circumstances) -> tuple[Stage, dict[str, Any]]:
    """Its stage, and what its record states."""
    plan = state.plan
    stage = intake.stage_of(given.found, plan, state.roster, stated.candidates(plan)[0] if stated.stage else None)
    earlier = [entry.record for entry in state.results if entry.record.look == stated.look]
    drawn = {*given.draws, *(family for result in earlier for family in result.draws or ())}
    for family in given.found.families(plan, state.roster):
        is_analysed = plan.stage_of(family.id) is stage and family.at in (None, stated.look)
        if family.method.takes_draws and is_analysed and family.id not in drawn:
            raise InputError(
                f"Family '{family.id}' uses {family.procedure}, which needs its {family.options['resamples']:,} draws. "
                "Give them with `--draws FILE`: a row for each resample, and a column for each test."
            )
    return stage, stated.fields(stage)


def append_result(writer: locking.Writer, given: Intake, stage: Stage, /, **fields: Any) -> Recorded:
    attachments, found, state = Attachments(), given.found, writer.state
    frame, listed = _without_listed_ids(found, state)
    table = attachments.add_table(frame, given.source, listed)
    own = [family.id for family in stage.families if family.id in given.draws]
    draws = {family: attachments.add_table(given.draws[family], None) for family in own}
    entry = writer.append(
        Result, attachments.files, table=table, draws=draws or None, estimands=found.estimands or None, **fields
    )
    remarks = list(found.remarks)
    if len(others := found.table["id"].filter(found.positions < 0)):
        remarks.append(
            f"{count(len(others), 'row')} not in the plan, and kept as exploratory: "
            f"{some(others.head(5), len(others))}."
        )
    if strays := intake.of_other_stages(found, state.roster, stage):
        remarks.append(f"{count(strays, 'row')} of other stages will count only once recorded for those.")
    after = audit(recompute(state.extended(attachments.beside(state.ledger, entry))), Dossier())
    return Recorded(entry, remarks, progress.status_of(after, []))


def record(root: Path, results: Any, stated: Circumstances, family: str | None, draws: Any) -> Recorded:
    with locking.writing(root) as writer:
        state, plan = writer.state, writer.state.plan
        registering.require_frozen_draft(root, state)
        if len(candidates := stated.candidates(plan)) == 1:
            stated.fields(candidates[0])
        if draws is not None and not any(each.method.takes_draws for each in plan.families):
            raise InputError("No family of this plan is decided by resampling. Leave out --draws.")
        sources = {family or _family_of_file(results, root, candidates): results}
        given = intake.read(sources, {} if draws is None else {None: draws}, root, plan, state.roster)
        stage, fields = placed(given, state, stated)
        files = [each for each in (results, draws) if isinstance(each, Path)]
        digests = data_digests(root, state, stage.analysis, files)
        data = {name: digests[name] for name in present_data(root, stage.analysis)}
        return append_result(writer, given, stage, data=data, **fields)


def _family_of_file(results: Any, root: Path, candidates: list[Stage]) -> str | None:
    """The one family whose file the plan says that this is."""
    planned = [pair for stage in candidates for pair in by_family(stage.analysis.results).items()]
    families = {family for family, name in planned if isinstance(results, Path) and root / name == results}
    return families.pop() if len(families) == 1 else None


def deviate(root: Path, reason: str, about: list[str | int]) -> str:
    with locking.writing(root) as writer:
        hashes = list(dict.fromkeys(writer.state.ledger.find(each).hash for each in about))
        return writer.append(Deviation, reason=reason, about=hashes).hash


def note(root: Path, text: str) -> str:
    with locking.writing(root) as writer:
        return writer.append(Note, text=text).hash
