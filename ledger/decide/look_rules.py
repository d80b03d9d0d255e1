"""Which interim looks and boundaries can keep their promise."""

import math
from itertools import pairwise
from typing import Any

from ledger import limits
from ledger.decide import schedules
from ledger.decide.plan_errors import PlanError
from ledger.errors import InputError
from ledger.model.plan import Family, GroupSequential, Hypothesis, Stage
from ledger.procedures.boundaries import INTEGRATION_ERROR, total_spent

_USUAL_INTERIM_P = 0.001
_OF_SPENDING = ("spending", "gamma", "interim_p")


def settle(rule: GroupSequential) -> GroupSequential:
    limits.LOOKS.check(len(rule.looks), "The stopping rule")
    if any(later <= earlier for earlier, later in pairwise(rule.looks)):
        raise PlanError(("looks",), "'looks' must rise. Give the total sample size at each, like [300, 600, 900].")
    return rule.model_copy(update=_spending(rule, {"spending": "obrien-fleming"}))


def _spending(own: GroupSequential | Hypothesis, usual: dict[str, Any]) -> dict[str, Any]:
    """The keys that say how it spends its level. It takes the usual settings only with the usual function."""
    stated = {key: getattr(own, key) for key in _OF_SPENDING if getattr(own, key) is not None}
    if own.boundaries and stated:
        raise PlanError(("boundaries",), f"'boundaries' take the place of '{next(iter(stated))}'. Keep one of them.")
    if own.boundaries:
        return {}
    settled = usual | stated if own.spending in (None, usual["spending"]) else stated
    if (settled["spending"] == "hwang-shih-decani") != (settled.get("gamma") is not None):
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


def defaults(hypothesis: Hypothesis, family: Family, stage: Stage) -> dict[str, Any]:
    """For a hypothesis with its own looks or its own spending."""
    stated = [
        key for key in (*_OF_SPENDING, "boundaries", "looks", "information") if getattr(hypothesis, key) is not None
    ]
    if not stated:
        return {}
    rule = stage.stopping
    if not isinstance(rule, GroupSequential):
        raise InputError(f"'{stated[0]}' needs group-sequential stopping. Remove it, or change the rule.")
    if family.at:
        raise InputError(
            f"a family with 'at' is analysed once, so its tests take no '{stated[0]}'. Remove one of them."
        )
    settled = _own_looks(hypothesis, rule)
    if not set(stated).isdisjoint(_OF_SPENDING):
        settled |= _spending(hypothesis, {key: getattr(rule, key) for key in _OF_SPENDING})
    return settled


def _own_looks(hypothesis: Hypothesis, rule: GroupSequential) -> dict[str, Any]:
    if hypothesis.looks is None:
        if hypothesis.information:
            raise PlanError(("information",), "'information' says what a test's own 'looks' count. Add those.")
        return {}
    looks = dict(sorted(hypothesis.looks.items()))
    rises = all(earlier < later for earlier, later in pairwise(looks.values()))
    if not looks or max(looks) > len(rule.looks) or not rises:
        raise PlanError(
            ("looks",),
            f"its 'looks' must be among the study's {len(rule.looks)}, with sizes that rise. "
            "Write each as look: size, like {1: 235, 2: 330}.",
        )
    return {"looks": looks, "information": hypothesis.information or "events"}


def check_family(family: Family, stage: Stage) -> None:
    rule = stage.stopping
    if not isinstance(rule, GroupSequential):
        if key := next((key for key in ("at", "boundaries") if getattr(family, key)), None):
            raise PlanError((key,), f"'{key}' needs group-sequential stopping. Remove it, or change the rule.")
    elif family.at and (family.at > len(rule.looks) or family.boundaries or family.online):
        raise PlanError(
            ("at",),
            f"'at' names one of the study's {len(rule.looks)} looks, for a family that is not online and has no "
            "boundaries. Correct it.",
        )
    elif not family.at:
        for track in schedules.planned(family, stage).tracks:
            _check_track(track, family)


def _check_track(track: schedules.Track, family: Family) -> None:
    ceilings, level, looks = track.spending.ceilings, family.working_level, len(track.planned)
    if not ceilings:
        return
    is_given = track.spending.name == "given"
    if is_given and len(ceilings) != looks:
        raise InputError(f"'boundaries' has {len(ceilings)} levels for {looks} looks. Give one for each.")
    has_the_whole_level = len(family.listed) == 1 or (family.method.is_a_sequence and not family.method.weights)
    if is_given and not has_the_whole_level:
        raise InputError(
            f"given 'boundaries' fit a family of one test or a fixed sequence, but '{family.id}' shares its level. "
            "Use a 'spending' function, or haybittle-peto."
        )
    nominal, fractions = tuple(share * level for share in ceilings), track.fractions()
    interims = total_spent(nominal[:-1], fractions[:-1], track.spending.sides) if looks > 1 else 0.0
    if interims >= level:
        raise InputError(
            f"the interim looks of '{family.id}' alone spend {interims:.4g}, and its level is {level:g}. "
            f"Lower them, to under {level / looks:.2g} each, say."
        )
    if is_given and (total := total_spent(nominal, fractions, track.spending.sides)) > level * (1 + INTEGRATION_ERROR):
        last = track.boundary(level, len(track.sizes) - 1)
        digit = 10 ** (math.floor(math.log10(last)) - 3)
        raise InputError(
            f"these boundaries spend {total:.5g}, and the level of '{family.id}' is {level:g}. "
            f"A last boundary of {math.floor(last / digit) * digit:.4g} would do."
        )
