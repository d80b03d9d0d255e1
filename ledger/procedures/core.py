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
EvidenceKind = Literal["p", "e", "w", "statistic", "bf10", "external", "estimate"]
"""The column that a procedure decides by. `external` holds adjusted values that were made elsewhere."""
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
    """Everything but the values."""

    level: float
    evidence: EvidenceKind = "p"
    dependence: Dependence = "arbitrary"
    options: Mapping[str, Any] = {}
    weights: Floats | None = None
    transitions: Floats | None = None
    covariate: Floats | None = None
    ids: Any = None  # a polars Series, where paths or folds come from the ids
    key: int = 0  # from the plan's hash; it shuffles the folds
    signs: Floats | float = 1.0  # -1 where the registered direction is "less"
    columns: Mapping[str, Floats] = {}  # those that the procedure `reads`, with NaN for blanks
    draws: Floats | None = None  # a row for each resample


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
        states: Callable[[], Ints] | None = None,
    ) -> None:
        self.level = level
        self.thresholds = thresholds
        """What each value was compared with."""
        self.tested = tested
        """Where some level reached the hypothesis; None if it always does."""
        self.order = order
        """The order in which a graph took its hypotheses."""
        self.branches = branches
        self.states = states
        """Indices into the procedure's own words for its decisions."""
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
    criterion: Criterion | None
    """None if it claims no error rate, or the plan must say which."""
    needs: Dependence
    decide: Callable[[Floats, Setup], Decisions]
    """Takes p-values (1/e for e-values, or knockoff scores) with nothing missing; other evidence has NaN for that."""
    summary: str
    source: str
    evidence: EvidenceKind = "p"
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
    kind_of: str | None = None
    """A procedure whose name a paper may fairly use for it."""
    has_level: bool = True
    is_recomputed: bool = True
    is_uncorrected: bool = False
    """A paper may say that it made no correction."""
    is_joint: bool = False
    """Its tests make one claim together, so that it is no alternative to a procedure that tells them apart."""
    is_a_sequence: bool = False
    """The order of the list is the order of testing."""
    is_tied_to_level: bool = False
    """Its adjusted values mean something only against the level that they were computed for."""
    takes_transitions: bool = False
    takes_draws: bool = False
    reads: tuple[str, ...] = ()
    """Further columns of the results."""
    states: tuple[str, ...] = ()
    """Its words for its decisions, where they are not "rejected" and "not rejected"."""
    check: Callable[[int, Setup], None] | None = None
    """Raises InputError if so many hypotheses, with these ids, do not fit it."""
    missing: Callable[[Options], float] | None = None
    """What a missing p-value counts as, where 1 would help."""
    raw_p: Callable[[Floats, Setup], Floats] | None = None
    """The uncorrected p-values of its statistics."""
    slack: Callable[[Options], float] | None = None
    """How far other software's adjusted values may fairly lie from these."""
    contrasts: Callable[[int, Options], Floats] | None = None
    """For a simulation: the matrix that makes its statistics from independent normal means."""
    intervals: Literal["false-coverage", "simultaneous"] | None = None
    """The kind of confidence intervals that go with its decisions."""
    subset_price: Callable[[int], float] | None = None
    """Where any self-consistent subset keeps its guarantee: the factor on m in its thresholds."""

    @property
    def short(self) -> str:
        """What a statistician calls it in a sentence."""
        return self.name.upper() if len(self.name) == 2 else self.title


def whole_number(given: Options, name: str, default: int | None, low: int, high: int) -> int:
    value = given.get(name, default)
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high or value % 1:
        found = "missing" if value is None else repr(value)
        raise InputError(
            f"option '{name}' is {found}. Give a whole number from {low} to {high:,}, as options: {{{name}: N}}."
        )
    return int(value)


def number(given: Options, name: str, default: float, low: float = 0.0, high: float = 1.0) -> float:
    """The option `name`, which must lie strictly between `low` and `high`."""
    value = given.get(name, default)
    if isinstance(value, bool) or not isinstance(value, int | float) or not low < value < high:
        raise InputError(f"option '{name}' is {value!r}. Give a number above {low:g} and below {high:g}.")
    return float(value)
