"""`ledger.adjust`, which applies any procedure to a plain vector, and the checks on its input that a study shares."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ledger import limits
from ledger.errors import InputError, did_you_mean
from ledger.procedures import registry
from ledger.procedures.core import (
    DEPENDENCE,
    Decisions,
    Dependence,
    Floats,
    Procedure,
    ProcedureOptions,
    Setup,
    at_most,
)

RANGES = {
    "p": (0.0, 1.0),
    "external": (0.0, 1.0),
    "e": (0.0, np.inf),
    "bf10": (0.0, np.inf),
    "w": (-np.inf, np.inf),
    "statistic": (-np.inf, np.inf),
    "estimate": (-np.inf, np.inf),
}
"""The least and the most that each kind of evidence can be."""


def adjust(
    values: ArrayLike,
    procedure: str,
    level: float = 0.05,
    *,
    weights: ArrayLike | None = None,
    transitions: ArrayLike | None = None,
    covariate: ArrayLike | None = None,
    ids: Any = None,
    draws: ArrayLike | None = None,
    dependence: Dependence = "arbitrary",
    **options: Any,
) -> Decisions:
    """Correct a vector of p-values (or whatever else the procedure reads), with no plan and no ledger.

    The result's `.rejected` and `.adjusted` are arrays in input order, each computed when first asked
    for, so leave `values` unchanged until then. NaN and None stay in the family as the value that helps
    least. `transitions` is the matrix of a `graph`, `covariate` serves `ihw`, and `ids` are the paths of
    `tree-bh`. `dependence` picks the form of `lond` and `lehmann-romano`. Write `lambda_` for `lambda`.
    `draws` has a row for each resample. `df`, `n` and `n_control` serve `dunnett` and `tukey`.
    """
    method = registry.lookup(procedure)
    _check_settings(method, level, dependence, has_covariate=covariate is not None)
    keywords = {name.removesuffix("_"): value for name, value in options.items()}
    columns = {name: keywords.pop(name, None) for name in method.reads}
    draw_matrix = _draws(method, draws)
    settled = registry.settle(method, level, _implied_options(method, draw_matrix) | keywords)
    evidence = registry.evidence_of(method, settled)

    vector = _vector(values, evidence)
    m = len(vector)
    if not m:
        return Decisions(level, vector.copy, thresholds=vector.copy)
    setup = Setup(
        level,
        evidence,
        dependence,
        settled,
        weights=checked_weights(method, _shaped(weights, "weights", (m,)), m),
        transitions=_checked_transitions(method, _shaped(transitions, "transitions", (m, m))),
        covariate=_shaped(covariate, "covariate", (m,)),
        ids=_ids(method, ids, m),
        columns={name: _column(name, column, m) for name, column in columns.items()},
        draws=draw_matrix,
    )
    if draw_matrix is not None:
        check_draws(draw_matrix, (settled["resamples"], m), evidence)
    if method.check:
        method.check(m, setup)
    return registry.apply(method, vector, setup)


def _check_settings(procedure: Procedure, level: float, dependence: Dependence, has_covariate: bool) -> None:
    if not 0 < level < 1:
        raise InputError(f"the level is {level}. Give a number between 0 and 1, such as 0.05.")
    if dependence not in DEPENDENCE:
        raise InputError(f"there is no dependence '{dependence}'. {did_you_mean(dependence, DEPENDENCE)}")
    takes_covariate = "covariate" in procedure.option_names
    if takes_covariate != has_covariate:
        raise InputError("ihw needs covariate=, one number for each value, and no other procedure takes it.")


def _implied_options(procedure: Procedure, draws: Floats | None) -> ProcedureOptions:
    """A plan must state these in advance, but a call that hands over the arrays need not."""
    implied: ProcedureOptions = {}
    if draws is not None:
        implied["resamples"] = len(draws)
    if "covariate" in procedure.option_names:
        implied |= {"covariate": "", "why_independent": ""}
    return implied


def _vector(values: ArrayLike, evidence: str) -> Floats:
    vector = _numbers(values, "values")
    if vector.ndim != 1:
        raise InputError(f"values has {vector.ndim} dimensions. Give one flat vector: the whole family.")
    low, high = RANGES[evidence]
    if len(vector) and (np.fmin.reduce(vector) < low or np.fmax.reduce(vector) > high):
        index = int(np.argmax((vector < low) | (vector > high)))
        raise InputError(f"values[{index}] is {vector[index]}, but {evidence}-values lie from {low:g} to {high:g}.")
    return vector


def _shaped(values: ArrayLike | None, name: str, shape: tuple[int, ...]) -> Floats | None:
    if values is None:
        return None
    array = _numbers(values, name)
    if array.shape != shape:
        raise InputError(f"{name} has shape {array.shape}. With {shape[0]} values it must have shape {shape}.")
    return array


def _numbers(values: ArrayLike, name: str) -> Floats:
    """Convert to floats, with NaN for what is None or masked."""
    try:
        array = np.asarray(values)
        if array.dtype == np.float32:
            # Widening a 32-bit 0.05 bit by bit would leave it just above a level of 0.05.
            array = array.astype(str)
        floats = np.asarray(array, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers: {error}") from error
    if np.ma.isMaskedArray(values):
        return np.where(np.ma.getmaskarray(values), np.nan, floats)
    return floats


def _column(name: str, values: ArrayLike | None, m: int) -> Floats:
    if values is None:
        if name == "df":
            raise InputError("this procedure needs df=, the degrees of freedom of the pooled variance.")
        return np.full(m, np.nan)
    column = _numbers(values, name)
    must_be_positive = name != "p"
    if column.shape not in ((), (m,)) or (must_be_positive and (column <= 0).any()):
        raise InputError(f"{name} must be one positive number, or one for each of the {m} values.")
    return np.broadcast_to(column, m)


def _ids(procedure: Procedure, ids: Any, m: int) -> Any:
    if ids is None:
        if procedure.shape == "tree":
            raise InputError("tree-bh needs ids=, one path such as 'gene/tissue' for each value.")
        return None
    import polars as pl

    series = ids if isinstance(ids, pl.Series) else pl.Series(list(ids), strict=False)
    if len(series) != m or series.null_count() or series.n_unique() != m:
        raise InputError(f"ids must be {m} different names, one for each value.")
    return series.cast(pl.String)


def _draws(procedure: Procedure, draws: ArrayLike | None) -> Floats | None:
    if procedure.takes_draws != (draws is not None):
        takers = " and ".join(taker.name for taker in registry.REGISTRY.values() if taker.takes_draws)
        raise InputError(f"{takers} need draws=, with a row for each resample, and no other procedure takes it.")
    if draws is None:
        return None
    return np.atleast_2d(_numbers(draws, "draws"))


def check_draws(draws: Floats, shape: tuple[int, int], evidence: str) -> None:
    """`shape` is the number of resamples and the number of tests."""
    resamples, tests = shape
    if draws.shape != shape:
        raise InputError(
            f"the draws have {len(draws):,} rows and {draws.shape[-1]:,} columns. Give a row for each of the "
            f"{resamples:,} resamples, and a column for each of the {tests:,} tests."
        )
    low, high = RANGES[evidence]
    if not low <= draws.min() <= draws.max() <= high:  # NaN fails too
        is_whole = ((draws >= low) & (draws <= high)).all(axis=1)
        row_number = int(np.argmin(is_whole)) + 1
        raise InputError(
            f"draw {row_number:,} has a blank, or a value that is no {evidence}. Every row must be whole: "
            "draw again any resample in which a test failed."
        )
    if len(draws) > 1 and all((row == draws[0]).all() for row in draws):
        raise InputError("every draw is the same. Resample anew for each row; a seed is set once, before the first.")


def checked_weights(procedure: Procedure, weights: Floats | None, m: int) -> Floats | None:
    """Refuse weights that would break the guarantee. Shares of the level are equal unless given."""
    are_shares = procedure.weights == "shares"
    if are_shares:
        limits.GRAPH_HYPOTHESES.check(m, f"This {procedure.name} family")
    if weights is None:
        return np.full(m, 1 / m) if are_shares else None
    if procedure.weights is None:
        takers = ", ".join(taker.name for taker in registry.REGISTRY.values() if taker.weights)
        raise InputError(f"{procedure.name} takes no weights. Remove them, or use one of: {takers}.")
    with np.errstate(over="ignore"):
        total = weights.sum()
    if not (np.isfinite(total) and weights.min() >= 0 and total > 0):
        raise InputError("weights must be finite numbers of 0 or more, and not all 0.")
    if are_shares and not at_most(total, 1.0):
        raise InputError(
            f"the weights are shares of the level, and sum to {total:.12g}. "
            "Make them sum to 1 at most; write a third as 1/3."
        )
    return weights


def _checked_transitions(procedure: Procedure, transitions: Floats | None) -> Floats | None:
    if procedure.takes_transitions != (transitions is not None):
        raise InputError("graph needs transitions=, a square matrix of shares, and no other procedure takes it.")
    if transitions is None:
        return None
    rows_are_shares = (transitions >= 0).all() and at_most(transitions.sum(axis=1), 1.0).all()
    if not rows_are_shares or transitions.diagonal().any():
        raise InputError("each row of transitions must hold shares that sum to 1 at most, with none to itself.")
    return transitions
