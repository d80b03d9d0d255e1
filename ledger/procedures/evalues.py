"""e-BH, and the calibrators that turn p-values into e-values."""

import numpy as np

from ledger.errors import InputError, did_you_mean
from ledger.procedures import stepwise
from ledger.procedures.core import TOLERANCE, Floats, Options, Procedure, Setup, harmonic, number, over

CALIBRATORS = ("power", "by-steps")


def calibrate(p: Floats, setup: Setup, log10: Floats | None = None) -> Floats:
    """The e-value of each p-value. `log10` is given where p was too small for a float."""
    m = p.shape[-1]
    if setup.options["calibrator"] == "power":
        kappa = setup.options["kappa"]
        with np.errstate(divide="ignore", over="ignore"):
            e = np.asarray(kappa * p ** (kappa - 1))
            return e if log10 is None else np.where(np.isnan(log10), e, kappa * 10 ** (log10 * (kappa - 1)))
    step = np.maximum(np.ceil(p / _step_width(m, setup) / (1 + TOLERANCE)), 1)
    return np.where(step <= m, m / (setup.level * step), 0.0)


def largest_p(e: Floats, setup: Setup) -> Floats:
    """The largest p-value that calibrates to `e` or more."""
    m = e.shape[-1]
    if setup.options["calibrator"] == "power":
        kappa = setup.options["kappa"]
        return np.asarray(np.minimum(over(kappa, e), 1.0) ** (1 / (1 - kappa)))
    steps = np.floor(over(m / setup.level, e) * (1 + TOLERANCE))
    return np.asarray(np.minimum(steps, m) * _step_width(m, setup))


def _step_width(m: int, setup: Setup) -> float:
    return setup.level / (m * harmonic(m))


def _options(level: float, given: Options) -> Options:
    calibrator = given.get("calibrator")
    if calibrator is not None and calibrator not in CALIBRATORS:
        raise InputError(f"there is no calibrator '{calibrator}'. {did_you_mean(str(calibrator), CALIBRATORS)}")
    if calibrator == "power":
        return {"calibrator": calibrator, "kappa": number(given, "kappa", 0.5)}
    if "kappa" in given:
        raise InputError("option 'kappa' belongs to the power calibrator. Add 'calibrator: power' or remove it.")
    return {"calibrator": calibrator} if calibrator else {}


PROCEDURES = (
    Procedure(
        "e-bh", "e-BH", "fdr", "arbitrary", stepwise.bh,
        summary="Rejects the k largest e-values, for the largest k with e ≥ m / (level × k).",
        source="Wang and Ramdas 2022",
        evidence="e", weights="relative", anytime=True, opens_gates=True,
        option_names=("calibrator", "kappa"), settle=_options, subset_price=lambda m: 1.0,
    ),
)  # fmt: skip
