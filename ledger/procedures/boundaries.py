"""Group-sequential boundaries, by the recursive integration of Armitage, McPherson and Rowe 1969.

Under the null, the score S = Z √t at the information fraction t is a Brownian motion. From look to look we carry its
distribution over the studies that have crossed no boundary yet. Each boundary is the z at which the chance of crossing
first at that look is what the spending function adds there (Lan and DeMets 1983).
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from statistics import NormalDist
from typing import Literal

import numpy as np
from msgspec import Struct

from ledger.procedures.core import Floats

SpendingName = Literal["obrien-fleming", "pocock", "hwang-shih-decani", "haybittle-peto"]

INTEGRATION_ERROR = 1e-6  # relative

_LOWEST_Z = -8.0  # no mass that matters lies below
_HIGHEST_Z = 38.0  # the tail beyond is too small for a float
_Z_PRECISION = 1e-11
_MOST_ITERATIONS = 100
_NARROWEST_PANEL = 0.002  # in z; it bounds the work for looks that all but coincide
_SCORES_AT_ONCE = 256
# Gauss-Legendre quadrature with three points, on a panel from -1 to 1
_NODES = np.array([-(0.6**0.5), 0.0, 0.6**0.5])
_NODE_WEIGHTS = np.array([5, 8, 5]) / 9

_erfc = np.frompyfunc(math.erfc, 1, 1)  # a grid is too short to repay importing SciPy


class Spending(Struct, frozen=True):
    """How a test spends its level over the looks."""

    name: SpendingName | Literal["given"]
    sides: int
    gamma: float | None = None
    ceilings: tuple[float, ...] = ()
    """In place of a spending function, these give each look's nominal level as a share of the whole level.

    One that would overspend is lowered, so a last share of 1 spends just what is left.
    """

    def spent(self, level: float, fraction: float) -> float:
        """Give the level that is used up by the information fraction t. Each side spends as a one-sided test would."""
        if fraction >= 1:
            return level
        if self.name == "obrien-fleming":
            # Lan and DeMets 1983: 2 − 2 Φ(z_(a/2) / √t), for a side that has the level a
            z = z_of_nominal(level / self.sides, sides=2)
            return self.sides * math.erfc(z / math.sqrt(2 * fraction))
        if self.name == "pocock":
            # Lan and DeMets 1983: α ln(1 + (e − 1) t)
            return level * math.log1p((math.e - 1) * fraction)
        # Hwang, Shih and DeCani 1990: α (1 − exp(−γ t)) / (1 − exp(−γ)), which is α t at γ = 0
        if not self.gamma:
            return level * fraction
        return level * math.expm1(-self.gamma * fraction) / math.expm1(-self.gamma)


class _Boundary(Struct, frozen=True):
    z: float
    nominal: float
    """The p-value of that z."""
    spent: float
    """The chance under the null of crossing at this look or an earlier one."""


class _Approach(Struct, frozen=True):
    """The studies that come to a look with no boundary crossed."""

    scores: Floats
    """A grid of the scores that they may have had at the look before."""
    mass: Floats
    """The chance of each of those scores. It sums to 1 less the level spent."""
    spent: float
    step_sd: float
    """The standard deviation of the score's step to this look."""
    score_sd: float
    """That of the score at this look, √t."""
    sides: int

    def crossing_chance(self, z: float) -> float:
        upper_tails = np.asarray(_erfc(self._steps_to(z) / math.sqrt(2)) / 2, float)
        return self.sides * float(self.mass @ upper_tails)

    def crossing_density(self, z: float) -> float:
        """Give how fast the chance of crossing falls as z rises."""
        kernel = np.exp(-(self._steps_to(z) ** 2) / 2)
        return self.sides * float(self.mass @ kernel) * self.score_sd / (self.step_sd * math.sqrt(2 * math.pi))

    def _steps_to(self, z: float) -> Floats:
        """Give the step from each score to the boundary, in standard deviations."""
        return (z * self.score_sd - self.scores) / self.step_sd


@lru_cache(maxsize=65_536)
def nominal_levels(spending: Spending, level: float, fractions: tuple[float, ...], ends: bool) -> tuple[float, ...]:
    """Give the p-value that crosses at each look. None of them depends on a later look.

    `fractions` rise, and are the sizes observed over the size planned for the last look. With `ends`, the last of
    them spends all that is left.
    """
    return tuple(boundary.nominal for boundary in _boundaries(spending, level, fractions, ends))


def total_spent(nominal: tuple[float, ...], fractions: tuple[float, ...], sides: int) -> float:
    """Give the chance under the null that any of these boundaries is crossed."""
    as_given = Spending("given", sides, ceilings=nominal)
    *_, last = _boundaries(as_given, 1.0, fractions, ends=False)
    return last.spent


def z_of_nominal(nominal: float, sides: int) -> float:
    one_sided = nominal / sides
    return -NormalDist().inv_cdf(one_sided) if one_sided > 0 else math.inf


def _boundaries(spending: Spending, level: float, fractions: tuple[float, ...], ends: bool) -> Iterator[_Boundary]:
    step_sds = np.sqrt(np.diff(fractions, prepend=0.0))
    # Every study starts at a score of 0.
    scores = np.zeros(1)
    mass = np.ones(1)
    spent = 0.0
    for look, fraction in enumerate(fractions):
        is_last = look == len(fractions) - 1
        approach = _Approach(scores, mass, spent, step_sds[look], math.sqrt(fraction), spending.sides)
        if spending.ceilings:
            boundary = _at_ceiling(approach, spending.ceilings[look] * level, level)
        elif ends and is_last:
            boundary = _spending_up_to(approach, level)
        else:
            boundary = _spending_up_to(approach, min(spending.spent(level, fraction), level))
        yield boundary
        if not is_last:
            scores, mass = _going_on(approach, boundary.z, next_step_sd=step_sds[look + 1])
            spent = boundary.spent


def _at_ceiling(approach: _Approach, nominal: float, level: float) -> _Boundary:
    z = min(z_of_nominal(nominal, approach.sides), _HIGHEST_Z)
    spent = approach.spent + approach.crossing_chance(z)
    if spent > level * (1 + INTEGRATION_ERROR):
        return _spending_up_to(approach, level)
    return _Boundary(z, nominal, spent)


def _spending_up_to(approach: _Approach, total: float) -> _Boundary:
    if approach.spent == 0:  # no study has stopped yet, so the score is simply normal
        return _Boundary(z_of_nominal(total, approach.sides), nominal=total, spent=total)
    z = _solve_for_z(approach, total)
    return _Boundary(z, nominal=approach.sides * math.erfc(z / math.sqrt(2)) / 2, spent=total)


def _solve_for_z(approach: _Approach, total: float) -> float:
    """Find the boundary that brings the level spent to `total`, by Newton's method on the log of the chance."""
    if total <= approach.spent:
        return math.inf
    wanted = total - approach.spent
    # The nominal level lies between what this look spends and what all the looks so far do.
    low = z_of_nominal(total, approach.sides)
    high = min(z_of_nominal(wanted, approach.sides), _HIGHEST_Z)
    z = low
    for _ in range(_MOST_ITERATIONS):
        chance = approach.crossing_chance(z)
        density = approach.crossing_density(z)
        if chance > wanted:
            low = z
        else:
            high = z
        guess = math.inf
        if chance > 0 and density > 0:
            guess = z + math.log(chance / wanted) * chance / density
        if abs(guess - z) < _Z_PRECISION or high - low < _Z_PRECISION:
            break
        z = guess if low < guess < high else (low + high) / 2
    return z


def _going_on(approach: _Approach, z: float, next_step_sd: float) -> tuple[Floats, Floats]:
    """Give a grid of the scores that do not cross z at this look, and the chance of each."""
    highest = min(z, _HIGHEST_Z) * approach.score_sd
    lowest = -highest if approach.sides == 2 else _LOWEST_Z * approach.score_sd
    # The grid must resolve this step and the next, however close together the looks are.
    panel_width = max(min(approach.step_sd, next_step_sd) / 2, _NARROWEST_PANEL * approach.score_sd)
    scores, weights = _quadrature(lowest, highest, panel_width)
    return scores, weights * _density_at(scores, approach)


def _quadrature(low: float, high: float, panel_width: float) -> tuple[Floats, Floats]:
    """Give the points and weights for an integral from `low` to `high`."""
    panels = max(math.ceil((high - low) / panel_width), 1)
    half_width = (high - low) / panels / 2
    centres = low + half_width * (2 * np.arange(panels) + 1)
    points = centres[:, None] + half_width * _NODES
    return points.ravel(), np.tile(half_width * _NODE_WEIGHTS, panels)


def _density_at(scores: Floats, approach: _Approach) -> Floats:
    """Take the step of the recursion: f_k(s) = ∫ f_(k−1)(u) φ((s − u) / σ) / σ du, where σ is the step's deviation."""
    longest_step = _HIGHEST_Z * approach.step_sd
    sums = []
    for part in np.array_split(scores, len(scores) // _SCORES_AT_ONCE + 1):
        within_reach = slice(*np.searchsorted(approach.scores, [part[0] - longest_step, part[-1] + longest_step]))
        steps = (part[:, None] - approach.scores[within_reach]) / approach.step_sd
        sums.append(np.exp(-(steps**2) / 2) @ approach.mass[within_reach])
    return np.asarray(np.concatenate(sums) / (approach.step_sd * math.sqrt(2 * math.pi)))
