"""Group-sequential boundaries, by the recursive integration of Armitage, McPherson and Rowe 1969."""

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

_erfc = np.frompyfunc(math.erfc, 1, 1)
_NODES, _NODE_WEIGHTS = np.array([-(0.6**0.5), 0.0, 0.6**0.5]), np.array([5, 8, 5]) / 9  # Gauss-Legendre
_LOWEST_Z = -8.0  # no mass that matters lies below
_HIGHEST_Z = 38.0  # the tail beyond is too small for a float


def _tail(z: Floats) -> Floats:
    return np.asarray(_erfc(z / math.sqrt(2)) / 2, float)


def z_of(nominal: float, sides: int) -> float:
    return -NormalDist().inv_cdf(nominal / sides) if nominal / sides > 0 else math.inf


class Spending(Struct, frozen=True):
    name: SpendingName | Literal["given"]
    sides: int
    gamma: float | None = None
    ceilings: tuple[float, ...] = ()
    """In place of a spending function: each look's nominal level, as a share of the whole level.

    One that would overspend is lowered, so a last share of 1 spends just what is left.
    """

    def spent(self, level: float, fraction: float) -> float:
        """The level used up by an information fraction. Each side spends as a one-sided test would."""
        if fraction >= 1:
            return level
        if self.name == "obrien-fleming":
            return self.sides * math.erfc(z_of(level / self.sides, 2) / math.sqrt(2 * fraction))
        if self.name == "pocock":
            return level * math.log1p((math.e - 1) * fraction)
        if not self.gamma:
            return level * fraction
        return level * math.expm1(-self.gamma * fraction) / math.expm1(-self.gamma)


@lru_cache(maxsize=65_536)
def nominal_levels(spending: Spending, level: float, fractions: tuple[float, ...], ends: bool) -> tuple[float, ...]:
    """The p-value that crosses at each look. With `ends`, the last look spends all that is left.

    `fractions` rise, and are the sizes observed over the size planned for the last look.
    """
    return tuple(nominal for nominal, _ in _looks(spending, level, fractions, ends))


def total_spent(nominal: tuple[float, ...], fractions: tuple[float, ...], sides: int) -> float:
    """The chance under the null that any of these boundaries is crossed."""
    return list(_looks(Spending("given", sides, ceilings=nominal), 1.0, fractions, ends=False))[-1][1]


def _looks(spending: Spending, level: float, fractions: tuple[float, ...], ends: bool) -> Iterator[tuple[float, float]]:
    """Each look's nominal level, and the level spent so far."""
    sides = spending.sides
    points, mass = np.zeros(1), np.ones(1)  # where the score may be with no boundary crossed, and how likely
    steps = np.sqrt(np.diff(fractions, prepend=0.0))
    spent = 0.0
    for look, fraction in enumerate(fractions):
        last = look == len(fractions) - 1
        root = math.sqrt(fraction)
        if spending.ceilings:
            nominal = spending.ceilings[look] * level
            z = min(z_of(nominal, sides), _HIGHEST_Z)
            total = spent + sides * float(mass @ _tail((z * root - points) / steps[look]))
        else:
            total = level if ends and last else spending.spent(level, fraction)
        if not spending.ceilings or total > level * (1 + INTEGRATION_ERROR):
            total = min(total, level)
            z = z_of(total, sides) if spent == 0 else _solve(points, mass, root, steps[look], sides, spent, total)
            nominal = total if spent == 0 else sides * math.erfc(z / math.sqrt(2)) / 2
        spent = total
        yield nominal, spent
        if not last:
            top = min(z, _HIGHEST_Z) * root
            # The grid must resolve this step and the next, however close together the looks are.
            width = max(min(steps[look], steps[look + 1]) / 2, 0.002 * root)
            grid, weights = _grid(-top if sides == 2 else _LOWEST_Z * root, top, width)
            points, mass = grid, weights * _density(grid, points, mass, steps[look])


def _solve(points: Floats, mass: Floats, root: float, step: float, sides: int, spent: float, total: float) -> float:
    """The z at which the chance of crossing first at this look is total - spent."""
    if total <= spent:
        return math.inf
    low, high = z_of(total, sides), min(z_of(total - spent, sides), _HIGHEST_Z)
    z = low
    for _ in range(100):  # Newton's method on the log of the chance, kept inside the bracket
        distance = (z * root - points) / step
        chance = sides * float(mass @ _tail(distance))
        slope = sides * float(mass @ np.exp(-(distance**2) / 2)) * root / (step * math.sqrt(2 * math.pi))
        low, high = (z, high) if chance > total - spent else (low, z)
        guess = z + math.log(chance / (total - spent)) * chance / slope if chance > 0 and slope > 0 else math.inf
        if abs(guess - z) < 1e-11 or high - low < 1e-11:
            break
        z = guess if low < guess < high else (low + high) / 2
    return z


def _grid(low: float, high: float, width: float) -> tuple[Floats, Floats]:
    panels = max(math.ceil((high - low) / width), 1)
    half = (high - low) / panels / 2
    centres = low + half * (2 * np.arange(panels) + 1)
    return (centres[:, None] + half * _NODES).ravel(), np.tile(half * _NODE_WEIGHTS, panels)


def _density(grid: Floats, points: Floats, mass: Floats, step: float) -> Floats:
    parts = []
    for part in np.array_split(grid, len(grid) // 256 + 1):
        near = slice(*np.searchsorted(points, [part[0] - _HIGHEST_Z * step, part[-1] + _HIGHEST_Z * step]))
        parts.append(np.exp(-(((part[:, None] - points[near]) / step) ** 2) / 2) @ mass[near])
    return np.asarray(np.concatenate(parts) / (step * math.sqrt(2 * math.pi)))
