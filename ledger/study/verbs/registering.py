"""`freeze` and `amend`: registering the draft as the plan."""

import secrets
from pathlib import Path

from ledger.decide import amendments, draft
from ledger.decide.amendments import Changes
from ledger.decide.state import State
from ledger.errors import InputError
from ledger.model.chain import Entry, Ledger
from ledger.model.plan import Plan, Stage
from ledger.model.records import Amendment, Registration, Result, Root, Run
from ledger.store import history
from ledger.store.reading import Reading
from ledger.store.sources import Folder
from ledger.study import digests, loading, locking, proposals
from ledger.study.proposals import Proposal

_NONCE_BYTES = 16


def freeze(root: Path) -> str:
    loading.require_checked_out(root)
    before_the_lock = loading.read_draft(root)  # a fault in the draft is more useful to hear of than one in git
    with locking.writing(root, is_first_record=True) as writer:
        _require_not_frozen(root, writer)
        drafted = loading.read_draft(root, earlier=before_the_lock)  # it may have been edited during the wait
        proposal = proposals.prepare(root, drafted, state=None)
        other_sources = proposal.codebase.other_sources(proposal.code)
        nonce = secrets.token_hex(_NONCE_BYTES)
        entry = writer.append(Root, proposal.attachments, other_sources=other_sources, nonce=nonce, **proposal.fields)
        return entry.hash


def amend(root: Path, reason: str) -> str:
    with locking.writing(root) as writer:
        state = writer.state
        proposal = proposals.prepare(root, loading.read_draft(root), state)
        changes = _changes(state, proposal, reason)
        if not changes.keys() and not _has_an_unsettled_fork(state):
            raise InputError(
                f"{draft.FILE} means the same as the plan in force, so there is nothing to amend. Edit it first."
            )
        _require_promises_kept(state, changes)
        _require_online_families_kept(state, proposal.plan)
        if state.analyses:
            for stage in changes.promised_anew():
                _check_late_stage(root, state, proposal, stage)
        data_present = _has_data_in_sight(root, state, proposal.plan, changes)
        entry = writer.append(
            Amendment, proposal.attachments, reason=reason, data_present=data_present, **proposal.fields
        )
        return entry.hash


def _require_not_frozen(root: Path, writer: locking.Writer) -> None:
    reading = Reading(Folder(root))
    entries = reading.records()
    if entries or reading.damage:
        writer.appender.finish_earlier(Ledger(entries))  # an earlier freeze may have died before its commit
        receipt = f" ({entries[0].hash})" if entries else ""
        raise InputError(
            f"This study is already frozen{receipt}. To change its plan, run `ledger amend --reason TEXT`."
        )
    if removed_records := history.read(root, [], {}).gone:
        path, _ = removed_records[0]
        raise InputError(
            f"Git history holds an earlier ledger of this folder ({path}), and a fresh start would hide it. "
            "Restore it and amend, or start the new study in another folder."
        )


def _changes(state: State, proposal: Proposal, reason: str) -> Changes:
    amendment = locking.new_record(Amendment, parents=[], reason=reason, **proposal.fields)
    return amendments.changes(proposal.attachments.added_to(state.ledger), state.in_force.record, amendment)


def _has_an_unsettled_fork(state: State) -> bool:
    """An amendment from another clone is settled by one that follows it, even if that changes nothing."""
    for amended in state.amendments:
        is_a_rival = amended.overtaken or not amended.void
        if is_a_rival and not state.ledger.descends(state.in_force.hash, amended.entry.hash):
            return True
    return False


def _require_promises_kept(state: State, changes: Changes) -> None:
    for analysis in state.analyses:
        fixed_stages = state.fixed_by([analysis], state.plan)
        if broken := amendments.PROMISE.intersection(changes.keys(fixed_stages)):
            raise InputError(
                f"The draft changes {' and '.join(sorted(broken))}, which cannot change once the analysis has begun "
                f"(the {analysis}). Put that part of {draft.FILE} back. Register a further study as a new stage, "
                "report another analysis as exploratory, or disclose what happened with `ledger deviate`."
            )


def _require_online_families_kept(state: State, plan: Plan) -> None:
    online = {family.id for family in plan.families if family.online}
    if lost := sorted(state.enrolled.ids.keys() - online):
        raise InputError(f"Hypotheses are enrolled in '{lost[0]}', so it must stay an online family under that id.")


def _check_late_stage(root: Path, state: State, proposal: Proposal, stage: Stage) -> None:
    """Check a stage that is added or changed after the analysis of another has begun."""
    if stage.prior_data is None:
        raise InputError(
            f"Stage '{stage.id}' is new or changed, and the analysis of another has begun. Say whether its own data "
            "exist yet: give it 'prior_data: none', or unseen, or analysed."
        )
    span = proposal.roster.of_stage(stage)
    ids = proposal.roster.ids.slice(span.start, len(span))
    with_a_result = ids.filter(ids.is_in(state.rows.frame["id"].implode()))
    if len(with_a_result):
        raise InputError(
            f"'{with_a_result[0]}' already has a result, so stage '{stage.id}' cannot register it. "
            "To test it on new data, give it a new id."
        )
    analysed_files = _files_used_by(state.analyses)
    new_data = [name for name in stage.analysis.data if name not in analysed_files]
    analysis_of_new_data = stage.analysis.model_copy(update={"data": new_data})
    proposals.require_no_data_yet(root, proposal.plan, stage.model_copy(update={"own_analysis": analysis_of_new_data}))


def _has_data_in_sight(root: Path, state: State, drafted: Plan, changes: Changes) -> bool:
    """Tell whether a changed stage has data, under any version of the plan, that no other stage has analysed."""
    plans = [drafted, *(registration.record.content for registration in state.ledger.of(Registration))]
    # The one stage of a plan without stages has no id, and any change is a change to it.
    changed_stages = [stage for stage in state.plan.stages if stage.id in changes.by_stage or not stage.id]
    present: set[str] = set()
    for stage in changed_stages:
        for plan in plans:
            if version := amendments.counterpart(stage, plan):
                present.update(digests.present_data(root, version.analysis))
    of_other_stages = [
        analysis for analysis in state.analyses if state.stage_in(state.plan, analysis) not in changed_stages
    ]
    return bool(present - _files_used_by(of_other_stages))


def _files_used_by(analyses: list[Entry[Run | Result]]) -> set[str]:
    names: set[str] = set()
    for analysis in analyses:
        names.update(analysis.record.digests())
    return names
