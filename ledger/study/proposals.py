"""From the draft, and the files that it names, to what `freeze` or `amend` would register. Nothing is written."""

import secrets
from pathlib import Path
from typing import Any

import polars as pl
from msgspec import Struct

from ledger import results, yaml_text
from ledger.analysis import commands
from ledger.audit import integrity
from ledger.claims import headers
from ledger.decide import amendments, draft, plan_errors, plan_rules, roster
from ledger.decide.plan_errors import PlanError, Where
from ledger.decide.roster import Roster
from ledger.decide.state import State
from ledger.errors import InputError
from ledger.grammar import some
from ledger.model.plan import Analysis, IdFile, Plan, Stage
from ledger.model.records import Digest, StoredTable
from ledger.store import datafiles
from ledger.study import digests, loading
from ledger.study.attachments import Attachments
from ledger.study.loading import DraftFile
from ledger.study.runs.codebase import Codebase

_SALT_BYTES = 16  # without a salt, the authors of a blind bundle could be guessed from the hash of their names


class IdList(Struct, frozen=True):
    """The ids of a family that keeps them in a file."""

    frame: pl.DataFrame
    stored: StoredTable | None = None
    """The plan in force has these very ids in this table. If it is None, they are new."""
    source: Digest | None = None
    """New ids come with the digest of their file."""


class Proposal(Struct, frozen=True):
    """A draft that has passed every check, with what its record would hold."""

    plan: Plan
    roster: Roster
    id_lists: dict[str, IdList]
    codebase: Codebase
    code: dict[str, str]
    """Each path to be frozen has the name of its attachment."""
    fields: dict[str, Any]
    """These are the fields that a root and an amendment share."""
    attachments: Attachments


def prepare(root: Path, drafted: DraftFile, state: State | None) -> Proposal:
    """Check the draft as `freeze` would, or with a `state` as `amend` would. What has not changed keeps its file."""
    plan = drafted.plan
    hypotheses, id_lists = read_hypotheses(root, drafted, state)
    attachments = Attachments()
    stored_lists = {}
    for family_id, id_list in id_lists.items():
        stored_lists[family_id] = id_list.stored or attachments.add_table(id_list.frame, id_list.source)

    codebase = Codebase(root, plan)
    code: dict[str, str] = {}
    paths_by_stage = {}
    for index, stage in enumerate(plan.stages):
        with draft.located(drafted.text), plan_errors.at(*_place_of_analysis(plan, index)):
            with plan_errors.at("code"):
                paths_by_stage[stage.id] = _code_to_freeze(stage, codebase, state)
                code |= attachments.add_code(root, paths_by_stage[stage.id])
            with plan_errors.at("command"):
                _require_fit_command(stage.analysis, state)
            _require_no_data_as_environment(stage.analysis)
            if state is None:
                require_no_data_yet(root, plan, stage)

    authors = _file_of_authors(plan, state, attachments)
    fields: dict[str, Any] = {"content": draft.public(plan), "lists": stored_lists, "code": code, "authors": authors}
    if plan.own_stages:
        fields["stage_code"] = paths_by_stage
    return Proposal(plan, hypotheses, id_lists, codebase, code, fields, attachments)


def read_hypotheses(root: Path, drafted: DraftFile, state: State | None) -> tuple[Roster, dict[str, IdList]]:
    """Check the draft's families, and give its roster with the lists of ids, by family, that went into it."""
    plan = drafted.plan
    id_lists = {}
    with draft.located(drafted.text):
        _check_new_side_columns(plan, state)
        for family in plan.families:
            if isinstance(family.hypotheses, IdFile):
                with plan_errors.in_family(plan, family, "hypotheses"):
                    id_lists[family.id] = _read_id_list(root, family.id, family.hypotheses.file, state)
        if state is None or state.plan.families != plan.families:
            roster.check_grids(plan)
        return roster.build(plan, frames_of(id_lists)), id_lists


def frames_of(id_lists: dict[str, IdList]) -> dict[str, pl.DataFrame]:
    return {family_id: id_list.frame for family_id, id_list in id_lists.items()}


def _check_new_side_columns(plan: Plan, state: State | None) -> None:
    """A new filter or covariate is held to every header that the readers know. A frozen one stays valid."""
    frozen_columns: set[str] = set()
    if state:
        for family in state.plan.families:
            frozen_columns.update(family.side_columns)
    for family in plan.families:
        for column in family.side_columns:
            if column not in frozen_columns and headers.role(column) in headers.OUTCOMES:
                with plan_errors.in_family(plan, family):
                    raise plan_rules.chosen_by_outcome(family, column)


def _read_id_list(root: Path, family_id: str, name: str, state: State | None) -> IdList:
    """The frozen list stands if its file is gone, has the same bytes, or gives the same ids."""
    path = root / name
    frozen = None
    if state and (stored := state.in_force.record.lists.get(family_id)):
        frozen = IdList(state.ledger.tables[stored.file], stored=stored)
        if not path.exists() or datafiles.digest(path) == stored.source:
            return frozen
    data = loading.read_file(path, name)
    frame = results.read_ids(data, name)
    if frozen and frozen.frame.equals(frame):
        return frozen
    return IdList(frame, source=digests.of_bytes(data))


def _place_of_analysis(plan: Plan, stage_index: int) -> Where:
    if plan.own_stages and plan.own_stages[stage_index].own_analysis:
        return ("stages", stage_index, "analysis")
    return ("analysis",)


def _code_to_freeze(stage: Stage, codebase: Codebase, state: State | None) -> list[str]:
    """Once a stage's analysis has begun, a new script is no part of it, unless the plan is changed to say so."""
    if state is None or stage.analysis.code:
        return codebase.code_of(stage)
    frozen = amendments.counterpart(stage, state.plan)
    analysed_stages = {state.stage_in(state.plan, analysis).id for analysis in state.analyses}
    if frozen and frozen.id in analysed_stages and frozen.analysis == draft.public_analysis(stage.analysis):
        return codebase.code_now(stage.analysis, amendments.frozen_code(state.in_force.record, frozen))
    return codebase.code_of(stage)


def _require_fit_command(analysis: Analysis, state: State | None) -> None:
    """A command that is registered already stays as it is."""
    registered = [stage.analysis.command for stage in state.plan.stages] if state else []
    if analysis.command and draft.public_analysis(analysis).command not in registered:
        commands.require_fit_to_record(analysis.command)


def _require_no_data_as_environment(analysis: Analysis) -> None:
    if overlap := set(analysis.environment) & {*analysis.data, *analysis.outputs}:
        raise PlanError(
            ("environment",),
            f"{some(overlap)} is listed as a lock file, which is copied into the ledger. Data and results never are; "
            "remove it.",
        )


def require_no_data_yet(root: Path, plan: Plan, stage: Stage) -> None:
    """Hold a stage to its word, if it says that it has no data yet."""
    if plan.prior_data_of(stage) == "none" and (present := digests.present_data(root, stage.analysis)):
        raise PlanError(
            ("data",),
            f"{some(present)} already exists, but the plan says that there are no data yet. "
            "Say 'prior_data: unseen' if nobody has looked at them, or else 'prior_data: analysed'.",
        )


def _file_of_authors(plan: Plan, state: State | None, attachments: Attachments) -> str | None:
    """The frozen file is kept if it has the same names, or has been detached."""
    if state and state.ledger.authors(state.in_force.record) in (None, plan.authors):
        return state.in_force.record.authors
    if not plan.authors:
        return None
    text = yaml_text.dump({"salt": secrets.token_hex(_SALT_BYTES), "authors": plan.authors})
    return attachments.add(text, "yaml")


def draft_changes(root: Path, state: State, drafted: Plan) -> list[str]:
    """Say where the draft, with its lists of ids, differs in meaning from the plan in force."""
    if changed_keys := integrity.draft_changes(state, drafted):
        return changed_keys
    changed_lists = []
    for family_id, name in state.plan.id_files.items():
        if not _read_id_list(root, family_id, name, state).stored:
            changed_lists.append(f"the ids of {name}")
    return changed_lists


def require_frozen_draft(root: Path, state: State) -> Plan | None:
    """Make sure that the draft means the same as the plan in force, and return it. A study need not have one."""
    if not (root / draft.FILE).exists():
        return None
    drafted = loading.read_draft(root).plan
    if changed := draft_changes(root, state, drafted):
        raise InputError(
            f"{draft.FILE} differs from the frozen plan in {' and '.join(changed)}, so nothing was recorded. "
            + integrity.draft_remedy(state, changed)
        )
    return drafted
