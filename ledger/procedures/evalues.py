"""e-BH, and the calibrators that turn p-values into e-values.

e-BH (Wang and Ramdas 2022) rejects the k largest e-values, for the largest k at which the k-th is m / (α k) or more.
That is BH on 1/e, which is what `registry.apply` hands to it.
"""

import numpy as np

from ledger.errors import InputError, did_you_mean
from ledger.procedures import stepwise
from ledger.procedures.core import TOLERANCE, Floats, Procedure, ProcedureOptions, Setup, divide, harmonic
from ledger.procedures.options import number

CALIBRATORS = ("power", "by-steps")


def calibrate(p: Floats, setup: Setup, log10: Floats | None = None) -> Floats:
    """Give the e-value of each p-value. `log10` has the logarithms of those too small for a float, and else NaN."""
    if setup.options["calibrator"] == "power":
        return _by_power(p, setup.options["kappa"], log10)
    return _by_steps(p, setup.level)


def _by_power(p: Floats, kappa: float, log10: Floats | None) -> Floats:
    """e = κ p^(κ − 1)."""
    with np.errstate(divide="ignore", over="ignore"):
        e = np.asarray(kappa * p ** (kappa - 1))
        if log10 is None:
            return e
        from_logarithms = kappa * 10 ** (log10 * (kappa - 1))
    return np.where(np.isnan(log10), e, from_logarithms)


def _by_steps(p: Floats, level: float) -> Floats:
    """e = m / (α k), for the first threshold k α / (m H_m) of BY that p passes; or 0. That makes e-BH into BY."""
    m = p.shape[-1]
    k = np.maximum(np.ceil(p / _step_width(m, level) / (1 + TOLERANCE)), 1)
    return np.where(k <= m, m / (level * k), 0.0)


def largest_p(e: Floats, setup: Setup) -> Floats:
    """Invert `calibrate`: give the largest p-value that calibrates to `e` or more."""
    if setup.options["calibrator"] == "power":
        kappa = setup.options["kappa"]
        return np.asarray(np.minimum(divide(kappa, e), 1.0) ** (1 / (1 - kappa)))
    m = e.shape[-1]
    k = np.floor(divide(m / setup.level, e) * (1 + TOLERANCE))
    return np.asarray(np.minimum(k, m) * _step_width(m, setup.level))


def _step_width(m: int, level: float) -> float:
    return level / (m * harmonic(m))


def _options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    calibrator = given.get("calibrator")
    if calibrator is not None and calibrator not in CALIBRATORS:
        raise InputError(f"there is no calibrator '{calibrator}'. {did_you_mean(str(calibrator), CALIBRATORS)}")
    if calibrator == "power":
        return {"calibrator": calibrator, "kappa": number(given, "kappa", 0.5)}
    if "kappa" in given:
        raise InputError("option 'kappa' belongs to the power calibrator. Add 'calibrator: power' or remove it.")
    if calibrator is None:
        return {}
    return {"calibrator": calibrator}


PROCEDURES = (
    Procedure(
        "e-bh", "e-BH", "fdr", "arbitrary", stepwise.bh,
        summary="Rejects the k largest e-values, for the largest k with e ≥ m / (level × k).",
        source="Wang and Ramdas 2022",
        evidence="e", weights="relative", anytime=True, opens_gates=True,
        option_names=("calibrator", "kappa"), settle=_options, subset_price=lambda m: 1.0,
    ),
)  # fmt: skip
