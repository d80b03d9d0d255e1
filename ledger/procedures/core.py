"""What every procedure takes and gives, and the one comparison that decides.

Procedures work along the last axis, so that a simulation decides all its replications in one call.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ledger.errors import InputError

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]
Criterion = Literal["fwer", "fdr", "fdx", "per-test"]
Dependence = Literal["arbitrary", "positive", "independent"]
Evidence = Literal["p", "e", "w"]
Options = dict[str, Any]

TOLERANCE = 1e-12
DEPENDENCE: tuple[Dependence, ...] = ("arbitrary", "positive", "independent")  # weakest assumption first


def at_most(value: Any, threshold: Any) -> Bools:
    """A value exactly on its threshold passes, and binary rounding does not decide that."""
    return np.asarray(value <= threshold * (1 + TOLERANCE))


def passes(value: Floats, threshold: Floats | float) -> Bools:
    """`at_most` for a threshold that may be nothing: not even p = 0 passes a level of 0."""
    return at_most(value, threshold) & (threshold > 0)


def over(value: Any, weight: Any) -> Floats:
    """value / weight, which is infinite at weight 0 whatever the value."""
    with np.errstate(all="ignore"):
        return np.where(weight > 0, value / weight, np.inf)


def harmonic(m: int) -> float:
    """1 + 1/2 + ... + 1/m. Past 10,000 terms the Euler-Maclaurin form is exact to the last bit or two."""
    if m <= 10_000:
        return float(np.sum(1 / np.arange(1, m + 1)))
    return float(np.log(m) + np.euler_gamma + 1 / (2 * m) - 1 / (12 * m**2))


class Setup(Struct, frozen=True):
    """Everything but the values: all of it is fixed before the data are seen."""

    level: float
    evidence: Evidence = "p"
    dependence: Dependence = "arbitrary"
    options: Mapping[str, Any] = {}
    weights: Floats | None = None
    transitions: Floats | None = None
    covariate: Floats | None = None
    ids: Any = None  # a polars Series, where paths or folds come from the ids
    key: int = 0  # from the plan's hash; it shuffles the folds


class Branches(Struct, frozen=True):
    """The inner nodes of a tree, top first."""

    ids: Any
    depth: Ints
    p: Floats
    selected: Bools
    tested: Bools


class Decisions:
    """A procedure's answers in input order, each computed only when asked for."""

    def __init__(
        self,
        level: float,
        adjusted: Callable[[], Floats],
        *,
        thresholds: Callable[[], Floats],
        rejected: Callable[[], Bools] | None = None,
        tested: Callable[[], Bools] | None = None,
        order: Callable[[], Ints] | None = None,
        branches: Callable[[], Branches] | None = None,
    ) -> None:
        self.level = level
        self.thresholds = thresholds
        """What each value was compared with."""
        self.tested = tested
        """Where some level reached the hypothesis; None if it always does."""
        self.order = order
        """The order in which a graph took its hypotheses."""
        self.branches = branches
        self._adjusted = adjusted
        self._rejected = rejected

    @cached_property
    def adjusted(self) -> Floats:
        """At most 1, and at most the level exactly where `rejected` is true."""
        values = self._adjusted()
        np.minimum(values, 1.0, out=values)
        values[at_most(values, self.level) & (values > self.level)] = self.level
        return values

    @cached_property
    def rejected(self) -> Bools:
        return self._rejected() if self._rejected else at_most(self.adjusted, self.level)


def _no_options(level: float, given: Options) -> Options:
    return {}


class Procedure(Struct, frozen=True):
    """A registry entry: what a procedure needs, what it guarantees, and how it decides."""

    name: str
    title: str
    criterion: Criterion
    needs: Dependence
    decide: Callable[[Floats, Setup], Decisions]
    """Takes p-values (1/e for e-values, or knockoff scores) with nothing missing."""
    summary: str
    source: str
    evidence: Evidence = "p"
    shape: Literal["flat", "ordered", "tree", "online"] = "flat"
    weights: Literal["relative", "shares"] | None = None
    option_names: tuple[str, ...] = ()
    settle: Callable[[float, Options], Options] = _no_options
    """Checks the options and writes out their defaults."""
    shares: Callable[[Bools, Setup], Floats] | None = None
    """Each hypothesis's share of the level once some are rejected. Interim looks need it."""
    anytime: bool = False
    opens_gates: bool = False
    assumes: str = ""
    aliases: tuple[str, ...] = ()

    @property
    def short(self) -> str:
        """What a statistician calls it in a sentence."""
        return self.name.upper() if len(self.name) == 2 else self.title


def number(given: Options, name: str, default: float, low: float = 0.0, high: float = 1.0) -> float:
    """The option `name`, which must lie strictly between `low` and `high`."""
    value = given.get(name, default)
    if isinstance(value, bool) or not isinstance(value, int | float) or not low < value < high:
        raise InputError(f"option '{name}' is {value!r}. Give a number above {low:g} and below {high:g}.")
    return float(value)
