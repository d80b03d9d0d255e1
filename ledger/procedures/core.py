"""What every procedure takes and gives, and the one comparison that decides.

Procedures work along the last axis, so that a simulation decides all its replications in one call.

The formulas of this package write m for the number of hypotheses, α for the level, p_(k) for the k-th smallest
p-value, and H_m for the harmonic number 1 + 1/2 + … + 1/m.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]
Criterion = Literal["fwer", "fdr", "fdx", "per-test"]
Dependence = Literal["arbitrary", "positive", "independent"]
EvidenceKind = Literal["p", "e", "w", "statistic", "bf10", "external", "estimate"]
"""The column that a procedure decides by. `external` holds adjusted values that were made elsewhere."""
ProcedureOptions = dict[str, Any]

TOLERANCE = 1e-12
"""The relative error that a comparison puts down to binary rounding."""
DEPENDENCE: tuple[Dependence, ...] = ("arbitrary", "positive", "independent")  # weakest assumption first

_MOST_HARMONIC_TERMS = 10_000  # past these, the Euler-Maclaurin form is exact to the last bit or two


def at_most(value: Any, threshold: Any) -> Bools:
    """Compare so that a value exactly on its threshold passes, however the two were rounded to binary."""
    return np.asarray(value <= threshold * (1 + TOLERANCE))


def passes(value: Floats, threshold: Floats | float) -> Bools:
    """Compare as `at_most` does, except that not even p = 0 passes a threshold of 0."""
    return at_most(value, threshold) & (threshold > 0)


def divide(value: Any, weight: Any) -> Floats:
    """Divide value by weight. At a weight of 0 the result is infinite, even for a value of 0."""
    with np.errstate(all="ignore"):
        return np.where(weight > 0, value / weight, np.inf)


def harmonic(m: int) -> float:
    """H_m = 1 + 1/2 + … + 1/m."""
    if m <= _MOST_HARMONIC_TERMS:
        return float(np.sum(1 / np.arange(1, m + 1)))
    return float(np.log(m) + np.euler_gamma + 1 / (2 * m) - 1 / (12 * m**2))


class Setup(Struct, frozen=True):
    """All that a procedure needs besides the values."""

    level: float
    evidence: EvidenceKind = "p"
    dependence: Dependence = "arbitrary"
    options: Mapping[str, Any] = {}
    weights: Floats | None = None
    transitions: Floats | None = None
    """In a graph, row j holds the shares that hypothesis j passes to the others."""
    covariate: Floats | None = None
    ids: Any = None
    """A polars Series. A tree takes its paths from the ids, and IHW its folds."""
    key: int = 0
    """A number from the plan's hash, which shuffles the folds."""
    signs: Floats | float = 1.0
    """The sign is -1 where the registered direction is "less"."""
    columns: Mapping[str, Floats] = {}
    """The columns that the procedure `reads`, with NaN for blanks."""
    draws: Floats | None = None
    """The draws under the null, with a row for each resample."""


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
        conclusions: Callable[[], Ints] | None = None,
    ) -> None:
        """Without `rejected`, a hypothesis is rejected where its adjusted value is at most the level."""
        self.level = level
        self.thresholds = thresholds
        """Gives what each value was compared with."""
        self.tested = tested
        """Gives the hypotheses that some level reached. It is None where every one is always tested."""
        self.order = order
        """Gives the order in which a graph took its hypotheses."""
        self.branches = branches
        self.conclusions = conclusions
        """Gives indices into the procedure's own words for its decisions."""
        self._adjusted = adjusted
        self._rejected = rejected

    @cached_property
    def adjusted(self) -> Floats:
        """The adjusted values are at most 1, and at most the level exactly where `rejected` is true."""
        values = self._adjusted()
        np.minimum(values, 1.0, out=values)
        is_above_by_rounding = at_most(values, self.level) & (values > self.level)
        values[is_above_by_rounding] = self.level
        return values

    @cached_property
    def rejected(self) -> Bools:
        if self._rejected:
            return self._rejected()
        return at_most(self.adjusted, self.level)


def _no_options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    return {}


class Procedure(Struct, frozen=True):
    """A registry entry: what a procedure needs, what it guarantees, and how it decides."""

    name: str
    title: str
    criterion: Criterion | None
    """The error rate that it holds. None means that it claims none, or that the plan must say which."""
    needs: Dependence
    decide: Callable[[Floats, Setup], Decisions]
    """Takes p-values, 1/e or knockoff scores with nothing missing, or other evidence with NaN for what is missing."""
    summary: str
    source: str

    # What it takes
    evidence: EvidenceKind = "p"
    shape: Literal["flat", "ordered", "tree", "online"] = "flat"
    weights: Literal["relative", "shares"] | None = None
    """Relative weights may have any sum. Shares of the level sum to 1 at most."""
    takes_transitions: bool = False
    takes_draws: bool = False
    reads: tuple[str, ...] = ()
    """The further columns of the results that it needs."""
    option_names: tuple[str, ...] = ()
    settle: Callable[[float, ProcedureOptions], ProcedureOptions] = _no_options
    """Takes the level and the options as given, checks them, and writes out their defaults."""
    check: Callable[[int, Setup], None] | None = None
    """Raises InputError if so many hypotheses, with this setup, do not fit it."""
    missing: Callable[[ProcedureOptions], float] | None = None
    """Gives what a missing p-value counts as, where counting it as 1 would help."""
    assumes: str = ""

    # What it allows
    shares: Callable[[Bools, Setup], Floats] | None = None
    """Gives each hypothesis's share of the level once some are rejected. Interim looks need it."""
    anytime: bool = False
    opens_gates: bool = False
    intervals: Literal["false-coverage", "simultaneous"] | None = None
    """The kind of confidence intervals that go with its decisions."""
    subset_price: Callable[[int], float] | None = None
    """Where any self-consistent subset keeps the guarantee, gives the c(m) in the thresholds k α / (m c(m))."""
    contrasts: Callable[[int, ProcedureOptions], Floats] | None = None
    """Gives the matrix with which a simulation makes its statistics from independent normal means."""

    # What its answers mean
    has_level: bool = True
    is_recomputed: bool = True
    is_joint: bool = False
    """Its tests make one claim together, so that it is no alternative to a procedure that tells them apart."""
    is_a_sequence: bool = False
    """The order of the list is the order of testing."""
    is_tied_to_level: bool = False
    """Its adjusted values mean something only against the level that they were computed for."""
    conclusions: tuple[str, ...] = ()
    """Its words for its decisions, where they are not "rejected" and "not rejected"."""
    raw_p: Callable[[Floats, Setup], Floats] | None = None
    """Gives the uncorrected p-values of its statistics."""

    # What a paper may say of it
    aliases: tuple[str, ...] = ()
    kind_of: str | None = None
    """A procedure whose name a paper may fairly use for it."""
    is_uncorrected: bool = False
    """A paper may say that it made no correction."""
    slack: Callable[[ProcedureOptions], float] | None = None
    """Gives how far other software's adjusted values may fairly lie from these."""

    @property
    def short(self) -> str:
        """What a statistician calls it in a sentence: "BH", but "Holm"."""
        is_initials = len(self.name) == 2
        return self.name.upper() if is_initials else self.title
