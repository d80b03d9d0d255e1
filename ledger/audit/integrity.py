"""Is this one whole ledger, under one plan that `freeze` would have taken?"""

import unicodedata
from collections.abc import Iterator

from ledger.decide import amendments, draft, plan_rules
from ledger.decide.amendments import PROMISE
from ledger.decide.plan_errors import PlanError
from ledger.decide.state import State
from ledger.grammar import some
from ledger.model.chain import Entry, Ledger
from ledger.model.dossier import Damage, History
from ledger.model.plan import Plan
from ledger.model.records import Registration, Root
from ledger.model.verdict import Finding

_RESTORE = "Restore it from git history or from another copy of the study; records are never edited or removed."


def damage(state: State, found: list[Damage]) -> list[Finding]:
    """Whatever stops the decisions from being recomputed. Each step needs the one before it to pass."""
    ledger = state.ledger
    return (
        [*_damaged_files(found), *_missing_parents(ledger, found)]
        or [*_invalid_plans(ledger)]
        or [*_invalid_hypotheses(state)]
    )


def _damaged_files(damage: list[Damage]) -> Iterator[Finding]:
    for each in damage:
        remedy = "It guarantees nothing." if each.code == "plan-invalid" else _RESTORE
        yield Finding(code=each.code, record=each.record, message=f"records/{each.name} {each.problem}. {remedy}")


def _missing_parents(ledger: Ledger, damage: list[Damage]) -> Iterator[Finding]:
    named = {each.name.removesuffix(".yaml")[-8:] for each in damage}  # a damaged record is reported once
    for entry in ledger.entries:
        for absent in entry.record.needs():
            if absent not in ledger.position and absent[:8] not in named:
                named.add(absent[:8])
                message = f"The {entry} follows a record with hash {absent}, which is not in records/. {_RESTORE}"
                yield Finding(code="record-missing", record=absent, message=message)


def removed_records(history: History, found: list[Damage]) -> Iterator[Finding]:
    altered = {each.name for each in found}
    for path, hash_ in (pair for pair in history.gone if pair[0].rpartition("/")[2] not in altered):
        message = (
            f"Git history holds {path} ({hash_}), which is no longer in this ledger. A plan or result that "
            f"has been removed may hide an analysis. `git log --full-history -- {path}` finds it. {_RESTORE}"
        )
        yield Finding(code="record-missing", record=hash_ if len(hash_) == 64 else None, message=message)


def unread_history(history: History) -> Iterator[Finding]:
    if history.unread:
        message = f"Git history is there and was not read, so a removed record would go unseen: {history.unread}"
        yield Finding(code="history-unread", severity="qualifies", message=message)


def _invalid_plans(ledger: Ledger) -> Iterator[Finding]:
    starts = [entry for entry in ledger.entries if not entry.record.parents or isinstance(entry.record, Root)]
    if len(starts) != 1 or not isinstance(starts[0].record, Root) or starts[0].record.plan:
        yield Finding(
            code="plan-invalid",
            message=f"A ledger grows from exactly one frozen plan, but this one starts from {some(starts)}. "
            "Rival plans let the authors choose after the fact. Ask which was registered, and for its receipt.",
        )
    for entry in ledger.of(Registration):
        try:
            if plan_rules.settle(entry.record.content) != entry.record.content:
                raise PlanError((), "its defaults are not written out.")
        except PlanError as error:
            yield _invalid(entry, error)


def _invalid_hypotheses(state: State) -> Iterator[Finding]:
    try:
        _ = state.roster  # building it is the check
    except PlanError as error:
        yield _invalid(state.in_force, error)


def _invalid(entry: Entry[Registration], error: PlanError) -> Finding:
    message = f"The {entry} is one that `ledger freeze` would not have taken, so it guarantees nothing: {error}"
    return Finding(code="plan-invalid", record=entry.hash, message=message)


def draft_changes(state: State, plan: Plan) -> list[str]:
    """The keys in which a draft differs in meaning from the plan in force. See `Changes.keys`."""
    authors = state.ledger.authors(state.in_force.record)
    changes = amendments.between(state.plan, draft.public(plan))
    if changes.keys():
        changes = amendments.between(_as_read(state.plan), _as_read(draft.public(plan)))
    changed = changes.keys(state.fixed_by(state.analyses, state.plan) if state.analyses else None)
    return changed if authors in (None, plan.authors or []) else [*changed, "authors"]


def _as_read(plan: Plan) -> Plan:
    """An editor may save an accent or a space in another way."""
    return Plan.model_validate_json(unicodedata.normalize("NFC", plan.model_dump_json()).replace("\u00a0", " "))


def draft_remedy(state: State, changed: list[str]) -> str:
    if state.analyses and not PROMISE.isdisjoint(changed):
        return "Put plan.yaml back as it was: families and stopping cannot change once the analysis has begun."
    return "Put plan.yaml back as it was, or register the change with `ledger amend --reason TEXT`."


def edited_draft(state: State, plan: Plan | str | None) -> Iterator[Finding]:
    if plan is None:
        return
    if isinstance(plan, str):
        problem, changed = f"cannot be read ({plan})", list[str]()
    elif changed := draft_changes(state, plan):
        problem = f"differs from it: {some(_differences(state.plan, plan, changed), separator='; ')}"
    else:
        return
    yield Finding(
        code="plan-edited",
        record=state.in_force.hash,
        message=f"The plan in force is records/{state.in_force.name}, but plan.yaml {problem}. "
        + draft_remedy(state, changed),
    )


def _differences(frozen: Plan, edited: Plan, changed: list[str]) -> Iterator[str]:
    yield from (f"'{key}' has changed" for key in changed)
    for old, new in zip(frozen.families, edited.families, strict=False):
        for key in ("level", "procedure"):
            if old.id == new.id and getattr(old, key) != getattr(new, key):
                yield f"the {key} of '{old.id}' was frozen as {getattr(old, key)} and now reads {getattr(new, key)}"


def other_plans(state: State) -> Iterator[Finding]:
    """A record names the last plan that its writer could see."""
    ledger = state.ledger
    plans = {entry.hash for entry in ledger.of(Registration)}
    valid = [each.entry for each in state.amendments if not each.void]
    successors = {
        plan: [each for each in valid if each.hash != plan and ledger.descends(each.hash, plan)] for plan in plans
    }
    for entry in ledger.entries[1:]:
        plan = entry.record.plan or ""
        if plan in plans and ledger.descends(entry.hash, plan):
            newer = [each for each in successors[plan] if each is not entry and ledger.descends(entry.hash, each.hash)]
            if not newer:
                continue
        yield Finding(
            code="plan-mismatch",
            record=entry.hash,
            message=f"The {entry} names the plan {plan or '(none)'}, which was not the plan in force when it was "
            f"written. This ledger's is {state.in_force.hash}. Ask for the ledger that the record came from.",
        )
