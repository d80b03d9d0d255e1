"""`ledger.adjust`: any procedure on a plain vector, and the checks on weights that a plan shares."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ledger import limits
from ledger.errors import InputError, did_you_mean
from ledger.procedures import registry
from ledger.procedures.core import DEPENDENCE, Decisions, Dependence, Floats, Procedure, Setup, at_most

_ANY = (-np.inf, np.inf)
RANGES = {
    **dict.fromkeys(("p", "external"), (0.0, 1.0)),
    **dict.fromkeys(("e", "bf10"), (0.0, np.inf)),
    **dict.fromkeys(("w", "statistic", "estimate"), _ANY),
}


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
    chosen = registry.lookup(procedure)
    if not 0 < level < 1:
        raise InputError(f"the level is {level}. Give a number between 0 and 1, such as 0.05.")
    if dependence not in DEPENDENCE:
        raise InputError(f"there is no dependence '{dependence}'. {did_you_mean(dependence, DEPENDENCE)}")
    given = {name.removesuffix("_"): value for name, value in options.items()}
    learns = "covariate" in chosen.option_names
    if learns != (covariate is not None):
        raise InputError("ihw needs covariate=, one number for each value, and no other procedure takes it.")
    if learns:
        given = {"covariate": "", "why_independent": ""} | given
    columns = {name: given.pop(name, None) for name in chosen.reads}
    resampled = _draws(chosen, draws)
    if resampled is not None:
        given = {"resamples": len(resampled)} | given
    settled = registry.settle(chosen, level, given)
    evidence = registry.evidence_of(chosen, settled)
    vector = _numbers(values, "values")
    if vector.ndim != 1:
        raise InputError(f"values has {vector.ndim} dimensions. Give one flat vector: the whole family.")
    if not (m := len(vector)):
        return Decisions(level, vector.copy, thresholds=vector.copy)
    _check_range(vector, evidence)
    setup = Setup(
        level,
        evidence,
        dependence,
        settled,
        weights=checked_weights(chosen, None if weights is None else _numbers(weights, "weights", (m,)), m),
        transitions=checked_transitions(
            chosen, None if transitions is None else _numbers(transitions, "transitions", (m, m))
        ),
        covariate=None if covariate is None else _numbers(covariate, "covariate", (m,)),
        ids=_ids(chosen, ids, m),
        columns={name: _column(name, column, m) for name, column in columns.items()},
        draws=resampled,
    )
    if resampled is not None:
        check_draws(resampled, (settled["resamples"], m), evidence)
    if chosen.check:
        chosen.check(m, setup)
    return registry.apply(chosen, vector, setup)


def _numbers(values: ArrayLike, name: str, shape: tuple[int, ...] | None = None) -> Floats:
    try:
        array = np.asarray(values)
        # Widening a 32-bit 0.05 bit by bit would leave it just above a level of 0.05.
        array = np.asarray(array.astype(str) if array.dtype == np.float32 else array, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers: {error}") from error
    if shape and array.shape != shape:
        raise InputError(f"{name} has shape {array.shape}. With {shape[0]} values it must have shape {shape}.")
    return np.where(np.ma.getmaskarray(values), np.nan, array) if np.ma.isMaskedArray(values) else array


def _column(name: str, given: ArrayLike | None, m: int) -> Floats:
    if given is None and name == "df":
        raise InputError("this procedure needs df=, the degrees of freedom of the pooled variance.")
    column = np.full(m, np.nan) if given is None else _numbers(given, name)
    if column.shape not in ((), (m,)) or (name != "p" and (column <= 0).any()):
        raise InputError(f"{name} must be one positive number, or one for each of the {m} values.")
    return np.broadcast_to(column, m)


def _draws(procedure: Procedure, draws: ArrayLike | None) -> Floats | None:
    if procedure.takes_draws != (draws is not None):
        takers = " and ".join(name for name, each in registry.REGISTRY.items() if each.takes_draws)
        raise InputError(f"{takers} need draws=, with a row for each resample, and no other procedure takes it.")
    return None if draws is None else np.atleast_2d(_numbers(draws, "draws"))


def check_draws(draws: Floats, shape: tuple[int, int], evidence: str) -> None:
    if draws.shape != shape:
        raise InputError(
            f"the draws have {len(draws):,} rows and {draws.shape[-1]:,} columns. Give a row for each of the "
            f"{shape[0]:,} resamples, and a column for each of the {shape[1]:,} tests."
        )
    low, high = RANGES[evidence]
    if not low <= draws.min() <= draws.max() <= high:  # NaN fails too
        row = int(np.argmin(((draws >= low) & (draws <= high)).all(axis=1))) + 1
        raise InputError(
            f"draw {row:,} has a blank, or a value that is no {evidence}. Every row must be whole: "
            "draw again any resample in which a test failed."
        )
    if len(draws) > 1 and all((row == draws[0]).all() for row in draws):
        raise InputError("every draw is the same. Resample anew for each row; a seed is set once, before the first.")


def _check_range(vector: Floats, evidence: str) -> None:
    low, high = RANGES[evidence]
    if np.fmin.reduce(vector) < low or np.fmax.reduce(vector) > high:
        at = int(np.argmax((vector < low) | (vector > high)))
        raise InputError(f"values[{at}] is {vector[at]}, but {evidence}-values lie from {low:g} to {high:g}.")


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


def checked_weights(procedure: Procedure, weights: Floats | None, m: int) -> Floats | None:
    """Weights that keep the guarantee. Shares of the level are equal unless given."""
    if procedure.weights == "shares":
        limits.GRAPH_HYPOTHESES.check(m, f"This {procedure.name} family")
    if weights is None:
        return np.full(m, 1 / m) if procedure.weights == "shares" else None
    if procedure.weights is None:
        takers = ", ".join(name for name, each in registry.REGISTRY.items() if each.weights)
        raise InputError(f"{procedure.name} takes no weights. Remove them, or use one of: {takers}.")
    with np.errstate(over="ignore"):
        total = weights.sum()
    if not (np.isfinite(total) and weights.min() >= 0 and total > 0):
        raise InputError("weights must be finite numbers of 0 or more, and not all 0.")
    if procedure.weights == "shares" and not at_most(total, 1.0):
        raise InputError(
            f"the weights are shares of the level, and sum to {total:.12g}. "
            "Make them sum to 1 at most; write a third as 1/3."
        )
    return weights


def checked_transitions(procedure: Procedure, transitions: Floats | None) -> Floats | None:
    if procedure.takes_transitions != (transitions is not None):
        raise InputError("graph needs transitions=, a square matrix of shares, and no other procedure takes it.")
    if transitions is not None:
        sound = (transitions >= 0).all() and at_most(transitions.sum(axis=1), 1.0).all()
        if not sound or transitions.diagonal().any():
            raise InputError("each row of transitions must hold shares that sum to 1 at most, with none to itself.")
    return transitions
