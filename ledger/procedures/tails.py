"""Upper tails of the F and chi-square distributions, which give those of t, z and r too.

SciPy has them, but takes longer to import than a whole paper takes to check.
"""

import math
from collections.abc import Iterator
from itertools import count, islice

_PRECISION = 1e-13
_SMALL = 1e-300
_MOST_TERMS = 5_000
_AS_GOOD_AS_INFINITE = 1e7  # degrees of freedom


def f_tail(f: float, between: float, within: float) -> float:
    """The chance of a larger F. With one degree of freedom between, that is the two-sided p of t = √F."""
    if within > _AS_GOOD_AS_INFINITE:
        return chi_square_tail(f * between, between)
    x = within / (within + between * max(f, 0))
    return _incomplete_beta(x, within / 2, between / 2)


def chi_square_tail(chi_square: float, degrees: float) -> float:
    """Abramowitz and Stegun, 6.5.29 for a small argument and 6.5.31 for a large one."""
    a, x = degrees / 2, chi_square / 2
    if not 0 < x < math.inf:
        return float(x <= 0)
    scale = math.exp(a * math.log(x) - x - math.lgamma(a))
    if x >= a + 1:
        terms = ((-n * (n - a), x + 2 * n + 1 - a) for n in count(1))
        return scale / _continued_fraction(x + 1 - a, terms)
    term = total = 1 / a
    for n in range(1, _MOST_TERMS):
        term *= x / (a + n)
        total += term
        if term < _PRECISION * total:
            break
    return max(1 - scale * total, 0.0)


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """Abramowitz and Stegun, 26.5.8, from the side on which it converges quickly."""
    if not 0 < x < 1:
        return float(x >= 1)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    scale = math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta)
    if x < (a + 1) / (a + b + 2):
        return scale / (a * _continued_fraction(1.0, _beta_terms(x, a, b)))
    return 1 - scale / (b * _continued_fraction(1.0, _beta_terms(1 - x, b, a)))


def _beta_terms(x: float, a: float, b: float) -> Iterator[tuple[float, float]]:
    for m in count():
        yield -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)), 1.0
        yield (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2)), 1.0


def _continued_fraction(start: float, terms: Iterator[tuple[float, float]]) -> float:
    """start + a1 / (b1 + a2 / (b2 + …)) for the pairs (a, b), by Lentz's method."""
    value, numerators, denominators = start, start, 0.0
    for a, b in islice(terms, _MOST_TERMS):
        numerators = (b + a / numerators) or _SMALL
        denominators = 1 / ((b + a * denominators) or _SMALL)
        step = numerators * denominators
        value *= step
        if abs(step - 1) < _PRECISION:
            break
    return value
