"""FDR procedures that estimate from the p-values how many nulls are true."""

import numpy as np
from msgspec.structs import replace

from ledger.procedures import ranking
from ledger.procedures.core import TOLERANCE, Decisions, Floats, Procedure, ProcedureOptions, Setup, at_most, divide
from ledger.procedures.options import number
from ledger.procedures.step_rules import censored_bh, linear_step_up

_ANDERSONS_LEVELS = 1000  # 0.001, 0.002, …, 1
_USUAL_LAMBDA = 0.5


def bky(p: Floats, setup: Setup) -> Decisions:
    """Benjamini, Krieger and Yekutieli 2006, Definition 6: BH at α′ = α / (1 + α), then BH at α′ m / m₀.

    The adjusted values mean something at this level only.
    """
    m = p.shape[-1]
    level = setup.level

    # The first stage rejects r₁ hypotheses.
    first_stage = linear_step_up(m).rejected(p, level / (1 + level))
    r1 = first_stage.sum(axis=-1, keepdims=True)

    # The estimate of the true nulls is m₀ = m − r₁. The paper stops if r₁ is 0 or m; m₀ = m repeats the first stage.
    m0 = np.where(r1 == m, m, m - r1)

    # The second stage, BH at α′ m / m₀, is BH at α with one weight for all.
    weight = m / ((1 + level) * m0)
    return censored_bh(p, level, weight, ceiling=1.0)


def sharpened(p: Floats, setup: Setup) -> Decisions:
    """Anderson 2008: a q-value is the least of the levels 0.001, 0.002, …, 1 at which `bky` rejects."""
    level_on_the_grid = np.floor(setup.level * _ANDERSONS_LEVELS * (1 + TOLERANCE)) / _ANDERSONS_LEVELS
    if not level_on_the_grid:
        return Decisions(
            setup.level,
            lambda: _sharpened_q_values(p),
            rejected=lambda: np.zeros(p.shape, bool),
            thresholds=lambda: np.zeros(p.shape),
        )
    two_stage = bky(p, replace(setup, level=level_on_the_grid))
    return Decisions(
        setup.level,
        lambda: _sharpened_q_values(p),
        rejected=lambda: two_stage.rejected,
        thresholds=two_stage.thresholds,
    )


def _sharpened_q_values(p: Floats) -> Floats:
    """Solve for the least level q, and round it up: that gives what Anderson's loop over the levels prints."""
    bh_adjusted = np.minimum(linear_step_up(len(p)).adjusted(p), 1)
    first_stage_level = _least_first_stage_level(bh_adjusted)
    q = divide(first_stage_level, 1 - first_stage_level)
    grid_steps = np.ceil(q * _ANDERSONS_LEVELS * (1 - TOLERANCE))
    return np.maximum(grid_steps, 1) / _ANDERSONS_LEVELS


def _least_first_stage_level(bh_adjusted: Floats) -> Floats:
    """Find for each test i the least c = q / (1 + q) at which the two stages reject it.

    With a for the BH-adjusted values, the first stage rejects r tests if c ≥ a_(r), and the second then rejects test i
    if c ≥ a_i (m − r) / m. So c is the least over r of the larger of these. The first rises with r and the second
    falls, so the least lies on one side or the other of where they cross.
    """
    m = len(bh_adjusted)
    ordered = np.sort(bh_adjusted)
    null_shares = (m - ranking.ranks(m)) / m
    after = np.searchsorted(divide(ordered, null_shares), bh_adjusted)
    before = np.maximum(after - 1, 0)
    level_after = np.maximum(ordered[after], bh_adjusted * null_shares[after])
    level_before = np.maximum(ordered[before], bh_adjusted * null_shares[before])
    return np.asarray(np.minimum(level_after, level_before))


def storey(p: Floats, setup: Setup) -> Decisions:
    """Storey, Taylor and Siegmund 2004: BH at α / π₀, in which no p-value above λ is rejected.

    The q-values are the usual ones, π₀ times those of BH, unless those would reject a p-value above λ.
    """
    lambda_ = setup.options["lambda"]
    weight = 1 / _null_share(p, lambda_)
    usual = censored_bh(p, setup.level, weight, ceiling=1.0)
    is_above_lambda = ~at_most(p, lambda_)
    if (usual.rejected & is_above_lambda).any():
        return censored_bh(p, setup.level, weight, ceiling=lambda_)
    return usual


def _null_share(p: Floats, lambda_: float) -> Floats:
    """π₀ = (1 + #{p > λ}) / (m (1 − λ)). The finite-sample proof needs the 1 +, and no cap at 1."""
    m = p.shape[-1]
    above_lambda = np.sum(~at_most(p, lambda_), axis=-1, keepdims=True)
    return np.asarray((1 + above_lambda) / (m * (1 - lambda_)))


def local_fdr(p: Floats, most_nulls: float = 1.0) -> tuple[float, Floats]:
    """Estimate the share π₀ of true nulls, and each test's chance π₀ / f(p) of being one. Neither has a guarantee.

    The density f is Grenander's estimate, the slope of the least concave majorant of the distribution of p.
    `most_nulls` caps the share, which p-values that pile up near 1 would otherwise drive to 1.
    """
    from scipy.optimize import isotonic_regression

    null_share = min(float(_null_share(p, _USUAL_LAMBDA)[0]), most_nulls)

    order, ordered = ranking.sort(p)
    last_of_ties = np.flatnonzero(np.diff(ordered, append=np.inf))
    tie_counts = np.diff(last_of_ties, prepend=-1)
    gaps = np.diff(ordered[last_of_ties], prepend=0.0)

    # The gap below a p-value, over the share of the tests that have it, estimates 1 / f. That must rise with p.
    inverse_density = isotonic_regression(gaps * len(p) / tie_counts, weights=tie_counts).x
    local = np.minimum(null_share * inverse_density, 1.0)
    return null_share, ranking.unsort(order, np.repeat(local, tie_counts))


def _storey_options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    return {"lambda": number(given, "lambda", _USUAL_LAMBDA)}


PROCEDURES = (
    Procedure(
        "bky", "Two-stage BKY", "fdr", "independent", bky,
        summary="BH twice: the first pass estimates how many nulls are true.",
        source="Benjamini, Krieger and Yekutieli 2006",
        is_tied_to_level=True, aliases=("fdr_tsbky", "benjamini-krieger-yekutieli"),
    ),
    Procedure(
        "sharpened", "Sharpened q-values", "fdr", "positive", sharpened,
        summary="The least level, in steps of 0.001, at which two-stage BKY rejects.",
        source="Anderson 2008",
        assumes="Its guarantee is proved for independent tests; under positive dependence the evidence is simulation.",
        kind_of="bky",
    ),
    Procedure(
        "storey", "Storey", "fdr", "independent", storey,
        summary="BH at the level divided by the estimated share of true nulls; gives q-values.",
        source="Storey, Taylor and Siegmund 2004",
        option_names=("lambda",), settle=_storey_options,
    ),
)  # fmt: skip
