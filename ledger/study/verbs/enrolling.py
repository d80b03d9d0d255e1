"""`enroll`: the next hypotheses of an online family."""

from pathlib import Path

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.errors import InputError, did_you_mean
from ledger.frames import lookup
from ledger.model.plan import Family, Plan
from ledger.model.records import Enrolment
from ledger.study import locking, proposals


class Enrolled(Struct, frozen=True):
    hash: str
    family: str
    next_test: str
    """This is the first hypothesis of the family that has no result."""
    level: float
    """That test faces this level: the largest p-value that rejects it, or 1 over the smallest e-value."""
    evidence: str


def enroll(root: Path, ids: list[str], family_id: str | None) -> Enrolled:
    with locking.writing(root) as writer:
        state = writer.state
        proposals.require_frozen_draft(root, state)
        family = _online_family(state.plan, family_id)
        new_ids = pl.Series([str(id_).strip() for id_ in ids], dtype=pl.String)
        _require_new(new_ids, state)
        entry = writer.append(Enrolment, family=family.id, ids=new_ids.to_list())
    outcome = Outcome.of(writer.state)
    decided = outcome.families[state.plan.families.index(family)]
    assert decided.next_test
    next_id, level = decided.next_test
    return Enrolled(entry.hash, family.id, next_id, level, decided.evidence)


def _online_family(plan: Plan, family_id: str | None) -> Family:
    online = {family.id: family for family in plan.families if family.online}
    if not online:
        raise InputError("The plan has no online family. Before any analysis, add hypotheses with `ledger amend`.")
    if family_id is None:
        if len(online) > 1:
            raise InputError(f"Say which family with --family: {', '.join(online)}.")
        (family_id,) = online
    if family_id not in online:
        raise InputError(f"'{family_id}' is not an online family. {did_you_mean(family_id, online)}")
    return online[family_id]


def _require_new(ids: pl.Series, state: State) -> None:
    repeat = lookup.first_repeat(ids)
    if repeat is not None:
        raise InputError(f"'{ids[repeat]}' is given twice. Enroll each hypothesis once.")

    names_in_use = state.roster.ids
    if state.roster.labels is not None:
        names_in_use = pl.concat([names_in_use, state.roster.labels.alias("id")])
    registered = ids.filter(ids.is_in(names_in_use.implode()))
    if len(registered):
        raise InputError(f"'{registered[0]}' is already registered, and its place cannot change. Nothing was enrolled.")

    exploratory_ids = Outcome.of(state).exploratory["id"]
    with_a_result = np.flatnonzero(lookup.Known(exploratory_ids).match(ids) >= 0)
    if len(with_a_result):
        raise InputError(
            f"'{ids[int(with_a_result[0])]}' already has a result, so it cannot be enrolled: choosing a test after "
            "seeing it voids the guarantee. It stays exploratory. To test it on new data, enroll it under a new id."
        )
