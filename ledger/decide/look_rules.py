"""Which interim looks and boundaries can keep their promise."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from ledger import limits
from ledger.decide import schedules
from ledger.decide.plan_errors import PlanError
from ledger.decide.schedules import Track
from ledger.errors import InputError
from ledger.model.plan import Family, GroupSequential, Hypothesis, Stage
from ledger.procedures.boundaries import INTEGRATION_ERROR, total_spent

_USUAL_INTERIM_P = 0.001
_SPENDING_KEYS = ("spending", "gamma", "interim_p")
_LOOK_KEYS = (*_SPENDING_KEYS, "boundaries", "looks", "information")


def settle(rule: GroupSequential) -> GroupSequential:
    """Check a stopping rule, and write out its defaults."""
    limits.LOOKS.check(len(rule.looks), "The stopping rule")
    if not _rise(rule.looks):
        raise PlanError(("looks",), "'looks' must rise. Give the total sample size at each, like [300, 600, 900].")
    return rule.model_copy(update=_settled_spending(rule, usual={"spending": "obrien-fleming"}))


def defaults(hypothesis: Hypothesis, family: Family, stage: Stage) -> dict[str, Any]:
    """Check a hypothesis that has its own looks or its own spending, and give the keys to write out for it."""
    stated = list(_stated(hypothesis, _LOOK_KEYS))
    if not stated:
        return {}
    rule = stage.stopping
    if not isinstance(rule, GroupSequential):
        raise InputError(f"'{stated[0]}' needs group-sequential stopping. Remove it, or change the rule.")
    if family.at:
        raise InputError(
            f"a family with 'at' is analysed once, so its tests take no '{stated[0]}'. Remove one of them."
        )
    settled = _settled_looks(hypothesis, rule)
    if _stated(hypothesis, _SPENDING_KEYS):
        settled |= _settled_spending(hypothesis, usual={key: getattr(rule, key) for key in _SPENDING_KEYS})
    return settled


def check_family(family: Family, stage: Stage) -> None:
    rule = stage.stopping
    if not isinstance(rule, GroupSequential):
        for key in ("at", "boundaries"):
            if getattr(family, key):
                raise PlanError((key,), f"'{key}' needs group-sequential stopping. Remove it, or change the rule.")
    elif family.at:
        if family.at > len(rule.looks) or family.boundaries or family.online:
            raise PlanError(
                ("at",),
                f"'at' names one of the study's {len(rule.looks)} looks, for a family that is not online and has no "
                "boundaries. Correct it.",
            )
    else:
        for track in schedules.planned(family, stage).tracks:
            _check_track(track, family)


def _settled_spending(spender: GroupSequential | Hypothesis, usual: dict[str, Any]) -> dict[str, Any]:
    """Give the keys that say how it spends its level. It takes the usual settings only with the usual function."""
    stated = _stated(spender, _SPENDING_KEYS)
    if spender.boundaries:
        if stated:
            first_key, *_ = stated
            raise PlanError(("boundaries",), f"'boundaries' take the place of '{first_key}'. Keep one of them.")
        return {}
    has_the_usual_function = spender.spending in (None, usual["spending"])
    settled = usual | stated if has_the_usual_function else stated

    needs_gamma = settled["spending"] == "hwang-shih-decani"
    has_gamma = settled.get("gamma") is not None
    if needs_gamma != has_gamma:
        raise PlanError(
            ("gamma",),
            "hwang-shih-decani spending needs 'gamma' (-4 is like O'Brien-Fleming, 1 like Pocock), "
            "and no other spending takes it.",
        )
    if settled["spending"] == "haybittle-peto":
        return settled | {"interim_p": settled.get("interim_p") or _USUAL_INTERIM_P}
    if settled.get("interim_p"):
        raise PlanError(("interim_p",), "'interim_p' belongs to 'spending: haybittle-peto'. Add that, or remove it.")
    return settled


def _settled_looks(hypothesis: Hypothesis, rule: GroupSequential) -> dict[str, Any]:
    if hypothesis.looks is None:
        if hypothesis.information:
            raise PlanError(("information",), "'information' says what a test's own 'looks' count. Add those.")
        return {}
    looks = dict(sorted(hypothesis.looks.items()))
    if not looks or max(looks) > len(rule.looks) or not _rise(looks.values()):
        raise PlanError(
            ("looks",),
            f"its 'looks' must be among the study's {len(rule.looks)}, with sizes that rise. "
            "Write each as look: size, like {1: 235, 2: 330}.",
        )
    return {"looks": looks, "information": hypothesis.information or "events"}


def _check_track(track: Track, family: Family) -> None:
    if track.spending.name == "given":
        _check_given_boundaries_fit(track, family)
        _check_interim_looks_leave_some(track, family)
        _check_given_boundaries_keep_the_level(track, family)
    elif track.spending.ceilings:  # a spending function cannot overspend, but Haybittle-Peto can
        _check_interim_looks_leave_some(track, family)


def _check_given_boundaries_fit(track: Track, family: Family) -> None:
    boundaries = len(track.spending.ceilings)
    looks = len(track.planned)
    if boundaries != looks:
        raise InputError(f"'boundaries' has {boundaries} levels for {looks} looks. Give one for each.")
    is_a_fixed_sequence = family.method.is_a_sequence and not family.method.weights
    if len(family.listed) != 1 and not is_a_fixed_sequence:
        raise InputError(
            f"given 'boundaries' fit a family of one test or a fixed sequence, but '{family.id}' shares its level. "
            "Use a 'spending' function, or haybittle-peto."
        )


def _check_interim_looks_leave_some(track: Track, family: Family) -> None:
    level = family.working_level
    looks = len(track.planned)
    if looks == 1:
        return
    spent = _spent_at_ceilings(track, level, looks - 1)
    if spent >= level:
        raise InputError(
            f"the interim looks of '{family.id}' alone spend {spent:.4g}, and its level is {level:g}. "
            f"Lower them, to under {level / looks:.2g} each, say."
        )


def _check_given_boundaries_keep_the_level(track: Track, family: Family) -> None:
    level = family.working_level
    spent = _spent_at_ceilings(track, level, len(track.planned))
    if spent > level * (1 + INTEGRATION_ERROR):
        last_boundary = track.boundary(level, len(track.sizes) - 1)
        raise InputError(
            f"these boundaries spend {spent:.5g}, and the level of '{family.id}' is {level:g}. "
            f"A last boundary of {_down_to_four_digits(last_boundary):.4g} would do."
        )


def _spent_at_ceilings(track: Track, level: float, looks: int) -> float:
    """Give what the first so many looks would spend if none of their boundaries were lowered."""
    nominal = tuple(share * level for share in track.spending.ceilings[:looks])
    return total_spent(nominal, track.fractions()[:looks], track.spending.sides)


def _down_to_four_digits(value: float) -> float:
    last_digit: float = 10 ** (math.floor(math.log10(value)) - 3)
    return math.floor(value / last_digit) * last_digit


def _stated(model: GroupSequential | Hypothesis, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: getattr(model, key) for key in keys if getattr(model, key) is not None}


def _rise(sizes: Iterable[int]) -> bool:
    return all(earlier < later for earlier, later in pairwise(sizes))
