"""A family's stated level, procedure, criterion or size, against the registered one."""

import numpy as np

from ledger.claims import meanings, vocabulary
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.grammar import count, some
from ledger.model.plan import Family
from ledger.model.verdict import Code
from ledger.procedures import REGISTRY, registry

CODES: dict[str, Code] = {
    "level": "level-changed",
    "threshold": "level-changed",
    "procedure": "procedure-changed",
    "criterion": "procedure-changed",
    "tests": "family-changed",
    "discoveries": "decision-mismatch",
}
LEVELS = ("level", "threshold")
MOST_THRESHOLDS = 1_000
TRUNCATION = 0.05
"""The share of a level that may be cut off, as in 0.016 for 0.05/3."""

_COARSEST_ROUNDING = 0.25  # of a level; 0.1 is no rounded 0.05
_SLACK = 1 + 1e-9


def is_among(stated: str, levels: list[float]) -> bool:
    """Whether a stated level is a rounding of any of these."""
    value = float(stated.lstrip("<>"))
    true = np.asarray(levels, float)
    by_rounding = np.minimum(numbers.last_digit(stated) / 2, _COARSEST_ROUNDING * true)
    by_truncation = np.where(value <= true, TRUNCATION * true, 0)
    return bool((np.abs(value - true) <= np.maximum(by_rounding, by_truncation) * _SLACK).any())


def implied_levels(outcome: FamilyOutcome) -> list[float]:
    """The family's level, and each threshold that its plan gives a test."""
    family = outcome.family
    if family.level is None:
        return list(outcome.thresholds[:1])
    levels = [family.level, family.level * float(outcome.ruling.gate.share), *family.options.get("levels", [])]
    if not family.method.is_uncorrected and outcome.m:
        levels += [family.level / outcome.m, *outcome.thresholds[:MOST_THRESHOLDS].tolist()]
    for boundaries in outcome.ruling.boundaries:
        levels += boundaries[:MOST_THRESHOLDS].tolist()
    return levels


def procedure_in(wording: str) -> str | None:
    if procedure := registry.called(wording):
        return procedure.name
    lowered = meanings.lowered(wording)
    return next((name for name, phrases in vocabulary.PROCEDURES.items() if phrases.search(lowered)), None)


def is_called(name: str | None, family: Family) -> bool:
    """Whether a paper may fairly give this name of a procedure to the family's."""
    method = family.method
    if name not in REGISTRY or name in (method.name, method.kind_of):
        return name in REGISTRY
    if not method.is_recomputed:
        return (procedure_in(family.options["method"]) or name) == name and REGISTRY[name].criterion == family.criterion
    return method.is_uncorrected and REGISTRY[name].criterion == "per-test"


def agrees(kind: str, value: str, outcome: FamilyOutcome) -> bool:
    family = outcome.family
    if kind in LEVELS:
        is_its_own = is_among(value, [family.level or np.nan])
        return is_its_own or is_among(value, implied_levels(outcome))  # the latter takes a sort
    if kind == "procedure":
        is_moot = outcome.m == 1 and not family.online and value in REGISTRY  # for one test they are all the same
        return is_moot or is_called(procedure_in(value), family) or value.strip().lower() == family.criterion
    if kind == "criterion":
        return (
            family.criterion is not None
            and vocabulary.CRITERIA[str(family.criterion)].search(value.lower()) is not None
        )
    if kind == "tests":
        return float(value) in (outcome.m, len(outcome.span))
    return bool(float(value) == outcome.rejected.sum())


def difference(kind: str, value: str, families: list[FamilyOutcome]) -> str:
    """Ends a sentence: "gives the level as 0.1, where the plan has 0.05 for family 'primary'"."""
    what = {"tests": "number of tests", "discoveries": "number of rejections"}.get(kind, kind)
    if kind in LEVELS and value[0] not in "<>":
        value = f"{float(value):.10g}"
    elif kind == "procedure" and value in REGISTRY:
        value = REGISTRY[value].title
    return f"gives the {what} as {value}, where the plan has {some(_registered(kind, one) for one in families)}"


def _registered(kind: str, outcome: FamilyOutcome) -> str:
    family = outcome.family
    by_kind = {
        **dict.fromkeys(LEVELS, f"{family.level:.10g}" if family.level else "no level"),
        "procedure": family.method.title,
        "criterion": family.criterion.upper() if family.criterion else "no criterion",
        "tests": count(outcome.m, "test"),
        "discoveries": f"{outcome.rejected.sum():,} rejected of {outcome.m:,}",
    }
    return f"{by_kind[kind]} for family '{family.id}'"
