"""Upper tails of the F and chi-square distributions, which give those of t, z and r too.

SciPy has them, but takes longer to import than a whole paper takes to check. The numbered formulas are those of
Abramowitz and Stegun.
"""

import math
from collections.abc import Iterator
from itertools import count, islice

AS_GOOD_AS_INFINITE = 1e7  # degrees of freedom

_PRECISION = 1e-13
_NEARLY_ZERO = 1e-300
_MOST_TERMS = 5_000


def f_tail(f: float, between: float, within: float) -> float:
    """Give the chance of a larger F. With one degree of freedom between, that is the two-sided p of t = √F."""
    if within > AS_GOOD_AS_INFINITE:
        return chi_square_tail(f * between, between)
    x = within / (within + between * max(f, 0))
    return _incomplete_beta(x, within / 2, between / 2)


def chi_square_tail(chi_square: float, degrees: float) -> float:
    """Give the chance of a larger χ², which is the incomplete gamma function Q(a, x) at half the arguments."""
    a = degrees / 2
    x = chi_square / 2
    if not 0 < x < math.inf:
        return float(x <= 0)
    scale = math.exp(a * math.log(x) - x - math.lgamma(a))

    # For a large x, the continued fraction 6.5.31 gives the upper tail.
    if x >= a + 1:
        terms = ((-n * (n - a), x + 2 * n + 1 - a) for n in count(1))
        return scale / _continued_fraction(x + 1 - a, terms)

    # For a small x, the series 6.5.29 gives the lower tail.
    term = 1 / a
    series = term
    for n in range(1, _MOST_TERMS):
        term *= x / (a + n)
        series += term
        if term < _PRECISION * series:
            break
    return max(1 - scale * series, 0.0)


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """Give I_x(a, b), by the continued fraction 26.5.8."""
    if not 0 < x < 1:
        return float(x >= 1)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    scale = math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta)
    converges_quickly = x < (a + 1) / (a + b + 2)
    if converges_quickly:
        return scale / (a * _continued_fraction(1.0, _beta_terms(x, a, b)))
    # I_x(a, b) = 1 − I_(1−x)(b, a)
    return 1 - scale / (b * _continued_fraction(1.0, _beta_terms(1 - x, b, a)))


def _beta_terms(x: float, a: float, b: float) -> Iterator[tuple[float, float]]:
    """The numerators are d_(2m+1) and d_(2m+2) of 26.5.8, and every denominator is 1."""
    for m in count():
        yield -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)), 1.0
        yield (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2)), 1.0


def _continued_fraction(start: float, terms: Iterator[tuple[float, float]]) -> float:
    """Compute start + a1 / (b1 + a2 / (b2 + …)) for the pairs (a, b), by Lentz's method."""
    value = start
    # Each convergent is the one before, times these ratios of their numerators and of their denominators.
    numerator_ratio = start
    denominator_ratio = 0.0
    for a, b in islice(terms, _MOST_TERMS):
        numerator_ratio = (b + a / numerator_ratio) or _NEARLY_ZERO
        denominator_ratio = 1 / ((b + a * denominator_ratio) or _NEARLY_ZERO)
        change = numerator_ratio * denominator_ratio
        value *= change
        if abs(change - 1) < _PRECISION:
            break
    return value
