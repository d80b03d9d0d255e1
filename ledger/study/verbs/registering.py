"""`freeze` and `amend`: from the draft, and the files that it names, to a registration."""

import secrets
from pathlib import Path
from typing import Any

import polars as pl
from msgspec import Struct

from ledger import results, yaml_text
from ledger.audit import integrity
from ledger.claims import headers
from ledger.decide import amendments, draft, plan_errors, plan_rules, roster
from ledger.decide.amendments import Changes
from ledger.decide.plan_errors import PlanError
from ledger.decide.roster import Roster
from ledger.decide.state import State
from ledger.errors import InputError
from ledger.grammar import some
from ledger.model.chain import Ledger
from ledger.model.plan import Analysis, IdFile, Plan, Stage
from ledger.model.records import Amendment, Digest, Registration, Root, StoredTable
from ledger.store import datafiles, history
from ledger.store.reading import Reading
from ledger.store.sources import Folder
from ledger.study import loading, locking
from ledger.study.attachments import Attachments, digest_of, present_data
from ledger.study.runs.codebase import Codebase


class Draft(Struct, frozen=True):
    plan: Plan
    roster: Roster
    lists: dict[str, pl.DataFrame]
    """By family: the ids of its file."""
    fields: dict[str, Any]
    """Of its registration."""
    attachments: Attachments


def prepare(root: Path, state: State | None = None, *, to_register: bool = True) -> Draft:
    """Check the draft as `freeze` would. What has not changed since the plan in force keeps its stored file."""
    plan, text = loading.read_draft(root)
    attachments, lists, frames = Attachments(), {}, {}
    with draft.located(text):
        _check_new_side_columns(plan, state)
        for family in plan.families:
            if isinstance(family.hypotheses, IdFile):
                with plan_errors.in_family(plan, family, "hypotheses"):
                    frames[family.id], kept, source = _id_list(root, family.id, family.hypotheses.file, state)
                lists[family.id] = kept or attachments.add_table(frames[family.id], source)
        if state is None or state.plan.families != plan.families:
            roster.check_grids(plan)
        hypotheses = roster.build(plan, frames)
        if not to_register:  # a simulation needs the hypotheses, and no code yet
            return Draft(plan, hypotheses, frames, {}, attachments)
        codebase, code, stage_code = Codebase(root, plan), dict[str, str](), {}
        for index, stage in enumerate(plan.stages):
            has_its_own = plan.own_stages and plan.own_stages[index].own_analysis
            with plan_errors.at(*(("stages", index) if has_its_own else ()), "analysis"):
                with plan_errors.at("code"):
                    stage_code[stage.id] = _code_of(stage, codebase, state)
                    code |= attachments.add_code(root, stage_code[stage.id])
                _require_no_data_as_environment(stage.analysis)
                if state is None:
                    _require_no_data(root, plan, stage)
    authors = None
    if state and state.ledger.authors(state.in_force.record) in (None, plan.authors):
        authors = state.in_force.record.authors
    elif plan.authors:
        authors = attachments.add(yaml_text.dump({"salt": secrets.token_hex(16), "authors": plan.authors}), "yaml")
    fields = {"content": draft.public(plan), "lists": lists, "code": code, "authors": authors}
    if plan.own_stages:
        fields["stage_code"] = stage_code
    if state is None:
        fields["other_sources"] = codebase.other_sources(code)
    return Draft(plan, hypotheses, frames, fields, attachments)


def _code_of(stage: Stage, codebase: Codebase, state: State | None) -> list[str]:
    """Once a stage's analysis has begun, a new script is no part of it, unless the plan is changed to say so."""
    frozen = amendments.counterpart(stage, state.plan) if state else None
    if state and frozen and frozen.id in {state.stage_in(state.plan, one).id for one in state.analyses}:
        is_unchanged = frozen.analysis == draft.public_analysis(stage.analysis)
        if is_unchanged and not stage.analysis.code:
            return codebase.code_now(stage.analysis, amendments.frozen_code(state.in_force.record, frozen))
    return codebase.code_of(stage)


def _require_no_data_as_environment(analysis: Analysis) -> None:
    if both := set(analysis.environment) & {*analysis.data, *analysis.outputs}:
        raise PlanError(
            ("environment",),
            f"{some(both)} is listed as a lock file, which is copied into the ledger. Data and results never are; "
            "remove it.",
        )


def _require_no_data(root: Path, plan: Plan, stage: Stage) -> None:
    if plan.prior_data_of(stage) == "none" and (present := present_data(root, stage.analysis)):
        raise PlanError(
            ("data",),
            f"{some(present)} already exists, but the plan says that there are no data yet. "
            "Say 'prior_data: unseen' if nobody has looked at them, or else 'prior_data: analysed'.",
        )


def _check_new_side_columns(plan: Plan, state: State | None) -> None:
    """A new filter or covariate is held to every header that the readers know. A frozen one stays valid."""
    frozen_families = state.plan.families if state else []
    frozen = {column for family in frozen_families for column in family.side_columns}
    for family in plan.families:
        for column in family.side_columns:
            if column not in frozen and headers.role(column) in headers.OUTCOMES:
                with plan_errors.in_family(plan, family):
                    raise plan_rules.chosen_by_outcome(family, column)


def _id_list(
    root: Path, family: str, name: str, state: State | None
) -> tuple[pl.DataFrame, StoredTable | None, Digest | None]:
    """A family's ids, with the stored table that has them already or else the digest of their file."""
    frozen = state.in_force.record.lists.get(family) if state else None
    stored = state.ledger.tables[frozen.file] if state and frozen else None
    if frozen and stored is not None and (not (root / name).exists() or datafiles.digest(root / name) == frozen.source):
        return stored, frozen, None
    data = loading.read_file(root / name, name)
    frame = results.read_ids(data, name)
    return (stored, frozen, None) if stored is not None and stored.equals(frame) else (frame, None, digest_of(data))


def draft_changes(root: Path, state: State) -> list[str]:
    """Where the draft, with its lists of ids, differs in meaning from the plan in force."""
    if not (root / draft.FILE).exists():
        return []
    changed = integrity.draft_changes(state, loading.read_draft(root)[0])
    for family in state.plan.families if not changed else []:
        if isinstance(family.hypotheses, IdFile) and not _id_list(root, family.id, family.hypotheses.file, state)[1]:
            changed.append(f"the ids of {family.hypotheses.file}")
    return changed


def require_frozen_draft(root: Path, state: State) -> None:
    if changed := draft_changes(root, state):
        raise InputError(
            f"{draft.FILE} differs from the frozen plan in {' and '.join(changed)}, so nothing was recorded. "
            + integrity.draft_remedy(state, changed)
        )


def freeze(root: Path) -> str:
    loading.require_checked_out(root)
    loading.read_draft(root)  # a fault in the draft is the more useful thing to hear of
    with locking.writing(root, first=True) as writer:
        reading = Reading(Folder(root))
        if (entries := reading.records()) or reading.damage:
            writer.appender.finish_earlier(Ledger(entries))
            named = f" ({entries[0].hash})" if entries else ""
            raise InputError(
                f"This study is already frozen{named}. To change its plan, run `ledger amend --reason TEXT`."
            )
        if gone := history.read(root, [], {}).gone:
            raise InputError(
                f"Git history holds an earlier ledger of this folder ({gone[0][0]}), and a fresh start would hide it. "
                "Restore it and amend, or start the new study in another folder."
            )
        ready = prepare(root)
        return writer.append(Root, ready.attachments.files, nonce=secrets.token_hex(16), **ready.fields).hash


def amend(root: Path, reason: str) -> str:
    with locking.writing(root) as writer:
        state, ledger = writer.state, writer.state.ledger
        ready = prepare(root, state)
        proposed = locking.new_record(Amendment, parents=[], reason=reason, **ready.fields)
        changes = amendments.changes(ready.attachments.beside(ledger), state.in_force.record, proposed)
        unsettled = any(
            (not each.void or each.overtaken) and not ledger.descends(state.in_force.hash, each.entry.hash)
            for each in state.amendments
        )
        if not changes.keys() and not unsettled:
            raise InputError(
                f"{draft.FILE} means the same as the plan in force, so there is nothing to amend. Edit it first."
            )
        _require_unfixed(state, changes)
        _require_online_families(state, ready.plan)
        for stage in changes.promised_anew() if state.analyses else []:
            _check_late_stage(root, state, ready, stage)
        fields = ready.fields | {"reason": reason, "data_present": _data_in_sight(root, state, ready, changes)}
        return writer.append(Amendment, ready.attachments.files, **fields).hash


def _require_unfixed(state: State, changes: Changes) -> None:
    for begun in state.analyses:
        keys = changes.keys(state.fixed_by([begun], state.plan))
        if promised := " and ".join(sorted(amendments.PROMISE.intersection(keys))):
            raise InputError(
                f"The draft changes {promised}, which cannot change once the analysis has begun (the {begun}). "
                f"Put that part of {draft.FILE} back. Register a further study as a new stage, report another analysis "
                "as exploratory, or disclose what happened with `ledger deviate`."
            )


def _require_online_families(state: State, plan: Plan) -> None:
    online = {family.id for family in plan.families if family.online}
    if lost := sorted(state.enrolled.ids.keys() - online):
        raise InputError(f"Hypotheses are enrolled in '{lost[0]}', so it must stay an online family under that id.")


def _check_late_stage(root: Path, state: State, ready: Draft, stage: Stage) -> None:
    if stage.prior_data is None:
        raise InputError(
            f"Stage '{stage.id}' is new or changed, and the analysis of another has begun. Say whether its own data "
            "exist yet: give it 'prior_data: none', or unseen, or analysed."
        )
    span = ready.roster.of_stage(stage)
    ids = ready.roster.ids.slice(span.start, len(span))
    if len(seen := ids.filter(ids.is_in(state.rows.frame["id"].implode()))):
        raise InputError(
            f"'{seen[0]}' already has a result, so stage '{stage.id}' cannot register it. "
            "To test it on new data, give it a new id."
        )
    used = {name for analysis in state.analyses for name in analysis.record.digests()}
    own_data = stage.analysis.model_copy(update={"data": [name for name in stage.analysis.data if name not in used]})
    _require_no_data(root, ready.plan, stage.model_copy(update={"own_analysis": own_data}))


def _data_in_sight(root: Path, state: State, ready: Draft, changes: Changes) -> bool:
    """Whether a stage that it changes has data under any version of the plan, other than those analysed already."""
    plans = [ready.plan, *(entry.record.content for entry in state.ledger.of(Registration))]
    changed = [stage for stage in state.plan.stages if stage.id in changes.by_stage or not stage.id]
    versions = filter(None, (amendments.counterpart(stage, plan) for stage in changed for plan in plans))
    present = {name for version in versions for name in present_data(root, version.analysis)}
    analysed = [each for each in state.analyses if state.stage_in(state.plan, each) not in changed]
    return bool(present - {name for analysis in analysed for name in analysis.record.digests()})
