"""A family's stated level, procedure, criterion or size, against the registered one.

The `kind` of a parameter is one of the keys of `CODE_BY_KIND`, and its stated value is the paper's text.
"""

import re

import numpy as np

from ledger.claims import typography, vocabulary
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.grammar import count, some
from ledger.model.plan import Family
from ledger.model.verdict import Code
from ledger.patterns import pattern
from ledger.procedures import REGISTRY, registry

CODE_BY_KIND: dict[str, Code] = {
    "level": "level-changed",
    "threshold": "level-changed",
    "procedure": "procedure-changed",
    "criterion": "procedure-changed",
    "tests": "family-changed",
    "discoveries": "decision-mismatch",
}
LEVEL_KINDS = ("level", "threshold")
MOST_THRESHOLDS = 1_000
TRUNCATION = 0.05
"""The share of a level that may be cut off, as in 0.016 for 0.05/3."""

_COARSEST_ROUNDING = 0.25  # of a level; 0.1 is no rounded 0.05
_ARITHMETIC_SLACK = 1 + 1e-9
_NOUNS = {"tests": "number of tests", "discoveries": "number of rejections"}
_BLANK_CELL = pattern(r"[-–—\s]*|NA", re.IGNORECASE)


def agrees(kind: str, stated: str, decided: FamilyOutcome) -> bool:
    family = decided.family
    if kind in LEVEL_KINDS:
        # The family's own level is tried first, because its thresholds take a sort.
        return is_a_rounding_of(stated, [family.level or np.nan]) or is_a_rounding_of(stated, implied_levels(decided))
    if kind == "procedure":
        return _procedure_agrees(stated, decided)
    if kind == "criterion":
        return family.criterion is not None and bool(
            vocabulary.CRITERION_NAMES[family.criterion].search(stated.lower())
        )
    if kind == "tests":
        return float(stated) in (decided.m, len(decided.span))
    return bool(float(stated) == decided.rejected.sum())


def is_blank(cell: str) -> bool:
    return _BLANK_CELL.fullmatch(cell) is not None


def is_a_rounding_of(stated: str, levels: list[float]) -> bool:
    """Say whether a stated level is any of these, rounded or cut short: 0.017 and 0.016 both stand for 0.05/3."""
    value = numbers.value_of(stated)
    exact = np.asarray(levels, float)
    lost_by_rounding = np.minimum(numbers.last_digit(stated) / 2, _COARSEST_ROUNDING * exact)
    lost_by_truncation = np.where(value <= exact, TRUNCATION * exact, 0)
    tolerance = np.maximum(lost_by_rounding, lost_by_truncation) * _ARITHMETIC_SLACK
    return bool((np.abs(value - exact) <= tolerance).any())


def implied_levels(decided: FamilyOutcome) -> list[float]:
    """Return the family's level, and each threshold that its plan gives a test."""
    family = decided.family
    if family.level is None:
        return list(decided.thresholds[:1])
    level_behind_gate = family.level * float(decided.ruling.gate.share)
    levels = [family.level, level_behind_gate, *family.options.get("levels", [])]
    if not family.method.is_uncorrected and decided.m:
        levels.append(family.level / decided.m)
        levels += decided.thresholds[:MOST_THRESHOLDS].tolist()
    for boundaries in decided.ruling.boundaries:
        levels += boundaries[:MOST_THRESHOLDS].tolist()
    return levels


def _procedure_agrees(stated: str, decided: FamilyOutcome) -> bool:
    family = decided.family
    if decided.m == 1 and not family.online and stated in REGISTRY:
        return True  # for one test they are all the same
    return is_a_fair_name(procedure_in(stated), family) or stated.strip().lower() == family.criterion


def procedure_in(wording: str) -> str | None:
    """Return the product's name for the procedure that some words name: "bh" for "Benjamini-Hochberg"."""
    if procedure := registry.called(wording):
        return procedure.name
    lowered = typography.lowered(wording)
    for name, phrases in vocabulary.PROCEDURE_NAMES.items():
        if phrases.search(lowered):
            return name
    return None


def is_a_fair_name(procedure: str | None, family: Family) -> bool:
    """Say whether a paper may give this procedure's name to the one that the family registered."""
    method = family.method
    if procedure is None or procedure not in REGISTRY:
        return False
    if procedure in (method.name, method.kind_of):
        return True
    criterion = REGISTRY[procedure].criterion
    if method.is_recomputed:
        return method.is_uncorrected and criterion == "per-test"
    # The correction was made elsewhere, by a method that the plan gives in its own words.
    registered = procedure_in(family.options["method"])
    return registered in (None, procedure) and criterion == family.criterion


def describe_difference(kind: str, stated: str, families: list[FamilyOutcome]) -> str:
    """End a sentence: "gives the level as 0.1, where the plan has 0.05 for family 'primary'"."""
    if kind in LEVEL_KINDS and not numbers.is_bound(stated):
        stated = f"{float(stated):.10g}"
    elif kind == "procedure" and stated in REGISTRY:
        stated = REGISTRY[stated].title
    registered = [f"{_registered_value(kind, decided)} for family '{decided.family.id}'" for decided in families]
    return f"gives the {_NOUNS.get(kind, kind)} as {stated}, where the plan has {some(registered)}"


def _registered_value(kind: str, decided: FamilyOutcome) -> str:
    family = decided.family
    if kind in LEVEL_KINDS:
        return f"{family.level:.10g}" if family.level else "no level"
    if kind == "procedure":
        return family.method.title
    if kind == "criterion":
        return family.criterion.upper() if family.criterion else "no criterion"
    if kind == "tests":
        return count(decided.m, "test")
    return f"{decided.rejected.sum():,} rejected of {decided.m:,}"
