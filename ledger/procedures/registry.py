"""The one list of procedures, and the one way to apply any of them."""

import re
import unicodedata
from functools import cache
from itertools import chain

import numpy as np

from ledger.errors import InputError, did_you_mean
from ledger.procedures import (
    adaptive,
    closed,
    evalues,
    graphs,
    ihw,
    knockoff,
    online,
    parametric,
    resampling,
    stepwise,
    tree,
    uncorrected,
)
from ledger.procedures.core import Decisions, EvidenceKind, Floats, Procedure, ProcedureOptions, Setup, divide

_PROCEDURES = chain(
    stepwise.PROCEDURES,
    closed.PROCEDURES,
    graphs.PROCEDURES,
    parametric.PROCEDURES,
    resampling.PROCEDURES,
    evalues.PROCEDURES,
    adaptive.PROCEDURES,
    ihw.PROCEDURES,
    tree.PROCEDURES,
    knockoff.PROCEDURES,
    online.PROCEDURES,
    uncorrected.PROCEDURES,
)
REGISTRY: dict[str, Procedure] = {procedure.name: procedure for procedure in _PROCEDURES}

LEAST_HELPFUL = {"p": 1.0, "e": 0.0, "w": -np.inf}
"""For each kind of evidence, the value that does least for a rejection."""

# The parts of a wording that do not tell one procedure from another
_ASIDE = r"\(.*\)"  # Holm (1979)
_POSSESSIVE = r"'s\b"  # Holm's
_FILLER = r"\b(procedure|correction|method|adjust(ed|ment)|and|weighted|step.?(up|down))\b"  # Holm step-down method


def apply(procedure: Procedure, values: Floats, setup: Setup, log10: Floats | None = None) -> Decisions:
    """Decide a family. NaN is a missing value: it stays in the family, as the value that helps least.

    `log10` has the logarithms of p-values that are too small for a float, and NaN for the others.
    """
    decisions = procedure.decide(as_p(procedure, values, setup, log10), setup)
    # The thresholds go back to the scale on which the values came.
    thresholds_as_p = decisions.thresholds
    if "calibrator" in setup.options:
        decisions.thresholds = lambda: evalues.largest_p(divide(1.0, thresholds_as_p()), setup)
    elif setup.evidence == "e":
        decisions.thresholds = lambda: divide(1.0, thresholds_as_p())
    return decisions


def as_p(procedure: Procedure, values: Floats, setup: Setup, log10: Floats | None = None) -> Floats:
    """Give the values as the procedure ranks them: with the missing ones filled in, and 1/e for an e-value."""
    if np.isnan(values.min()):
        values = np.where(np.isnan(values), _least_helpful(procedure, setup), values)
    if "calibrator" in setup.options:
        return divide(1.0, evalues.calibrate(values, setup, log10))
    if setup.evidence == "e":
        return divide(1.0, values)
    return values


def _least_helpful(procedure: Procedure, setup: Setup) -> float:
    if procedure.missing:
        return procedure.missing(dict(setup.options))
    # A procedure that reads other evidence sees to missing values itself.
    return LEAST_HELPFUL.get(setup.evidence, np.nan)


def settle(procedure: Procedure, level: float, given: ProcedureOptions) -> ProcedureOptions:
    """Check the procedure's options, and write out every default."""
    for name in given:
        if name not in procedure.option_names:
            raise InputError(f"{procedure.name} has no option '{name}'. {did_you_mean(name, procedure.option_names)}")
    return procedure.settle(level, given)


def evidence_of(procedure: Procedure, options: ProcedureOptions, anytime: bool = False) -> EvidenceKind:
    if "calibrator" in options:
        return "p"
    if anytime:
        return "e"
    return procedure.evidence


def lookup(name: str) -> Procedure:
    if name not in REGISTRY:
        meant = called(name)
        hint = f"Did you mean '{meant.name}'?" if meant else did_you_mean(name, REGISTRY)
        raise InputError(f"there is no procedure '{name}'. {hint}")
    return REGISTRY[name]


def called(wording: str) -> Procedure | None:
    """Find the procedure that a report means by a wording such as "Holm's step-down method"."""
    return REGISTRY.get(wording.strip().lower()) or _by_wording().get(_telling_letters(wording))


@cache
def _by_wording() -> dict[str, Procedure]:
    """Of two procedures that are called alike, such as the two of Dunnett, the first is meant."""
    by_wording: dict[str, Procedure] = {}
    for procedure in REGISTRY.values():
        for wording in (procedure.name, procedure.title, *procedure.aliases):
            by_wording.setdefault(_telling_letters(wording), procedure)
    return by_wording


def _telling_letters(wording: str) -> str:
    """Reduce "Holm-Šidák's method (1987)" to "holmsidak"."""
    accents_apart = unicodedata.normalize("NFKD", wording).lower()
    telling = re.sub(f"{_ASIDE}|{_POSSESSIVE}|{_FILLER}", "", accents_apart)
    return re.sub("[^a-z]", "", telling)
