"""The one list of procedures, and the one way to apply any of them."""

import re
import unicodedata
from functools import cache

import numpy as np

from ledger.errors import InputError, did_you_mean
from ledger.procedures import (
    adaptive,
    closed,
    evalues,
    graphs,
    knockoff,
    online,
    parametric,
    resampling,
    stepwise,
    tree,
    uncorrected,
)
from ledger.procedures.core import Decisions, EvidenceKind, Floats, Options, Procedure, Setup, over

REGISTRY: dict[str, Procedure] = {
    procedure.name: procedure
    for module in (
        stepwise,
        closed,
        graphs,
        parametric,
        resampling,
        evalues,
        adaptive,
        tree,
        knockoff,
        online,
        uncorrected,
    )
    for procedure in module.PROCEDURES
}


def lookup(name: str) -> Procedure:
    if name not in REGISTRY:
        meant = called(name)
        hint = f"Did you mean '{meant.name}'?" if meant else did_you_mean(name, REGISTRY)
        raise InputError(f"there is no procedure '{name}'. {hint}")
    return REGISTRY[name]


def called(wording: str) -> Procedure | None:
    """The procedure that a report means by `wording`."""
    return REGISTRY.get(wording.strip().lower()) or _wordings().get(_letters(wording))


@cache
def _wordings() -> dict[str, Procedure]:
    """Of two that are called alike, the first."""
    return {
        _letters(name): each for each in reversed(REGISTRY.values()) for name in (each.name, each.title, *each.aliases)
    }


def _letters(wording: str) -> str:
    plain = unicodedata.normalize("NFKD", wording).lower()
    plain = re.sub(
        r"\(.*\)|'s\b|\b(procedure|correction|method|adjust(ed|ment)|and|weighted|step.?(up|down))\b",
        "",
        plain,
    )
    return re.sub("[^a-z]", "", plain)


def settle(procedure: Procedure, level: float, given: Options) -> Options:
    """The procedure's options, checked, with every default written out."""
    for name in given:
        if name not in procedure.option_names:
            raise InputError(f"{procedure.name} has no option '{name}'. {did_you_mean(name, procedure.option_names)}")
    return procedure.settle(level, given)


def evidence_of(procedure: Procedure, options: Options, anytime: bool = False) -> EvidenceKind:
    """The kind of value that the procedure reads."""
    return "p" if "calibrator" in options else "e" if anytime else procedure.evidence


def least_helpful(procedure: Procedure, setup: Setup) -> float:
    """What a missing value counts as. A procedure that reads other evidence sees to that itself."""
    if procedure.missing:
        return procedure.missing(dict(setup.options))
    return {"p": 1.0, "e": 0.0, "w": -np.inf}.get(setup.evidence, np.nan)


def as_p(procedure: Procedure, values: Floats, setup: Setup, log10: Floats | None = None) -> Floats:
    """What the procedure ranks: nothing missing, and 1/e for an e-value."""
    if np.isnan(values.min()):
        values = np.where(np.isnan(values), least_helpful(procedure, setup), values)
    if "calibrator" in setup.options:
        return over(1.0, evalues.calibrate(values, setup, log10))
    return over(1.0, values) if setup.evidence == "e" else values


def apply(procedure: Procedure, values: Floats, setup: Setup, log10: Floats | None = None) -> Decisions:
    """Decide. NaN is a missing value: it stays in the family, as the value that helps least."""
    decisions = procedure.decide(as_p(procedure, values, setup, log10), setup)
    on_p_scale = decisions.thresholds
    if "calibrator" in setup.options:
        decisions.thresholds = lambda: evalues.largest_p(over(1.0, on_p_scale()), setup)
    elif setup.evidence == "e":
        decisions.thresholds = lambda: over(1.0, on_p_scale())
    return decisions
