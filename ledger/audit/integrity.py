"""Is this one whole ledger, under one plan that `freeze` would have taken?"""

import posixpath
import unicodedata
from collections.abc import Iterator, Sequence

from ledger.decide import amendments, draft, plan_rules
from ledger.decide.amendments import PROMISE
from ledger.decide.plan_errors import PlanError
from ledger.decide.state import State
from ledger.grammar import some
from ledger.model.chain import Entry, Ledger
from ledger.model.dossier import Damage, History
from ledger.model.hashes import short_hash
from ledger.model.plan import Plan
from ledger.model.records import Record, Registration, Root
from ledger.model.verdict import Finding

_RESTORE = "Restore it from git history or from another copy of the study; records are never edited or removed."
_WHOLE_HASH = 64  # hex digits


def damage(state: State, damaged_files: Sequence[Damage]) -> list[Finding]:
    """List whatever stops the decisions from being recomputed. Each step needs the one before it to pass."""
    ledger = state.ledger
    if findings := [*_damaged_files(damaged_files), *_missing_records(ledger, damaged_files)]:
        return findings
    if findings := [*_rival_roots(ledger), *_invalid_plans(ledger)]:
        return findings
    return list(_invalid_hypotheses(state))


def _damaged_files(damaged_files: Sequence[Damage]) -> Iterator[Finding]:
    for file in damaged_files:
        remedy = "It guarantees nothing." if file.code == "plan-invalid" else _RESTORE
        yield Finding(code=file.code, record=file.record, message=f"records/{file.name} {file.problem}. {remedy}")


def _missing_records(ledger: Ledger, damaged_files: Sequence[Damage]) -> Iterator[Finding]:
    """Find the records that others follow and that are absent. One that is there, but damaged, is not named again."""
    reported = {file.name.removesuffix(".yaml").rpartition("-")[2] for file in damaged_files}
    for entry in ledger.entries:
        for needed in entry.record.needs():
            if needed not in ledger.position and short_hash(needed) not in reported:
                reported.add(short_hash(needed))
                message = f"The {entry} follows a record with hash {needed}, which is not in records/. {_RESTORE}"
                yield Finding(code="record-missing", record=needed, message=message)


def _rival_roots(ledger: Ledger) -> Iterator[Finding]:
    starts = [entry for entry in ledger.entries if not entry.record.parents or isinstance(entry.record, Root)]
    if len(starts) != 1 or not isinstance(starts[0].record, Root) or starts[0].record.plan:
        message = (
            f"A ledger grows from exactly one frozen plan, but this one starts from {some(starts)}. "
            "Rival plans let the authors choose after the fact. Ask which was registered, and for its receipt."
        )
        yield Finding(code="plan-invalid", message=message)


def _invalid_plans(ledger: Ledger) -> Iterator[Finding]:
    for registration in ledger.of(Registration):
        plan = registration.record.content
        try:
            if plan_rules.settle(plan) != plan:
                yield _invalid_plan(registration, "its defaults are not written out.")
        except PlanError as error:
            yield _invalid_plan(registration, str(error))


def _invalid_hypotheses(state: State) -> Iterator[Finding]:
    try:
        _ = state.roster  # building it is the check
    except PlanError as error:
        yield _invalid_plan(state.in_force, str(error))


def _invalid_plan(entry: Entry[Registration], problem: str) -> Finding:
    message = f"The {entry} is one that `ledger freeze` would not have taken, so it guarantees nothing: {problem}"
    return Finding(code="plan-invalid", record=entry.hash, message=message)


def removed_records(history: History, damaged_files: Sequence[Damage]) -> Iterator[Finding]:
    reported = {file.name for file in damaged_files}
    for path, hash_ in history.gone:
        if posixpath.basename(path) in reported:
            continue
        message = (
            f"Git history holds {path} ({hash_}), which is no longer in this ledger. A plan or result that "
            f"has been removed may hide an analysis. `git log --full-history -- {path}` finds it. {_RESTORE}"
        )
        record = hash_ if len(hash_) == _WHOLE_HASH else None
        yield Finding(code="record-missing", record=record, message=message)


def unread_history(history: History) -> Iterator[Finding]:
    if history.unread:
        message = f"Git history is there and was not read, so a removed record would go unseen: {history.unread}"
        yield Finding(code="history-unread", severity="qualifies", message=message)


def edited_draft(state: State, drafted: Plan | str | None) -> Iterator[Finding]:
    """`drafted` is the plan in plan.yaml, or why that cannot be read, or None if there is no such file."""
    if isinstance(drafted, str):
        yield _plan_edited(state, f"cannot be read ({drafted})", changed=[])
    elif drafted is not None and (changed := draft_changes(state, drafted)):
        differences = some(_describe_changes(state.plan, drafted, changed), separator="; ")
        yield _plan_edited(state, f"differs from it: {differences}", changed)


def _plan_edited(state: State, problem: str, changed: list[str]) -> Finding:
    remedy = draft_remedy(state, changed)
    message = f"The plan in force is records/{state.in_force.name}, but plan.yaml {problem}. {remedy}"
    return Finding(code="plan-edited", record=state.in_force.hash, message=message)


def draft_changes(state: State, drafted: Plan) -> list[str]:
    """List the keys in which a draft differs in meaning from the plan in force. See `Changes.keys`."""
    frozen_authors = state.ledger.authors(state.in_force.record)
    public_draft = draft.public(drafted)
    changes = amendments.between(state.plan, public_draft)
    if changes.keys():  # normalising takes time, and is seldom needed
        changes = amendments.between(_normalised(state.plan), _normalised(public_draft))
    fixed_stages = state.fixed_by(state.analyses, state.plan) if state.analyses else None
    changed = changes.keys(fixed_stages)
    if frozen_authors is not None and frozen_authors != (drafted.authors or []):
        changed.append("authors")
    return changed


def _normalised(plan: Plan) -> Plan:
    """A text editor may save an accent or a space in another way, which changes no meaning."""
    text = unicodedata.normalize("NFC", plan.model_dump_json())
    return Plan.model_validate_json(text.replace("\N{NO-BREAK SPACE}", " "))


def draft_remedy(state: State, changed: list[str]) -> str:
    if state.analyses and not PROMISE.isdisjoint(changed):
        return "Put plan.yaml back as it was: families and stopping cannot change once the analysis has begun."
    return "Put plan.yaml back as it was, or register the change with `ledger amend --reason TEXT`."


def _describe_changes(frozen: Plan, drafted: Plan, changed: list[str]) -> Iterator[str]:
    for key in changed:
        yield f"'{key}' has changed"
    for old, new in zip(frozen.families, drafted.families, strict=False):
        if old.id != new.id:
            continue
        if old.level != new.level:
            yield f"the level of '{old.id}' was frozen as {old.level} and now reads {new.level}"
        if old.procedure != new.procedure:
            yield f"the procedure of '{old.id}' was frozen as {old.procedure} and now reads {new.procedure}"


def other_plans(state: State) -> Iterator[Finding]:
    """Every record but the root must name the last plan that its writer could see."""
    ledger = state.ledger
    successors = {plan.hash: _valid_amendments_after(state, plan) for plan in ledger.of(Registration)}
    for entry in ledger.entries[1:]:
        if not _names_its_latest_plan(ledger, entry, successors):
            named = entry.record.plan or "(none)"
            message = (
                f"The {entry} names the plan {named}, which was not the plan in force when it was written. "
                f"This ledger's is {state.in_force.hash}. Ask for the ledger that the record came from."
            )
            yield Finding(code="plan-mismatch", record=entry.hash, message=message)


def _valid_amendments_after(state: State, plan: Entry[Registration]) -> list[str]:
    valid = [amended.entry.hash for amended in state.amendments if not amended.void]
    return [hash_ for hash_ in valid if hash_ != plan.hash and state.ledger.descends(hash_, plan.hash)]


def _names_its_latest_plan(ledger: Ledger, entry: Entry[Record], successors: dict[str, list[str]]) -> bool:
    """`successors` has the hash of every plan, with those of the valid amendments that follow it."""
    plan = entry.record.plan
    if plan is None or plan not in successors or not ledger.descends(entry.hash, plan):
        return False
    return not any(newer != entry.hash and ledger.descends(entry.hash, newer) for newer in successors[plan])
