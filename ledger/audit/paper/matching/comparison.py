"""Which printed numbers agree with the recorded ones, and whether they are enough to show a test's result."""

from functools import cached_property
from statistics import NormalDist

import numpy as np
import polars as pl

from ledger.audit.paper.matching import agreements, scales
from ledger.audit.paper.matching.pairs import Agreement, Pairs
from ledger.audit.paper.matching.precision import Range, WrittenNumbers
from ledger.audit.paper.matching.scales import Estimates
from ledger.frames import numbers
from ledger.procedures.core import Bools, Floats

MARKED_BOUNDS = ("marked_p", "marked_adjusted")
"""The quantities that are not printed as numbers: the bounds that a legend gives to a mark such as a star."""

_OTHER_EVIDENCE = ("e", "w", "bf10", "bf01", *numbers.LOG_SCALES)
_MOST_ERRORS_TRIED = 10_000  # standard errors, since the z of each is found on its own

# How far the z of a printed estimate may lie from that of the recorded p, which may come from a t.
_Z_RELATIVE_SLACK = 0.2
_Z_SLACK = 0.05
_LARGEST_TAIL = 0.999  # a tail of 1 has no z


class Comparison(Pairs, frozen=True, dict=True):
    """Pairs of a claim and a test, with how their numbers compare."""

    @cached_property
    def by_quantity(self) -> dict[str, Agreement]:
        """It has only the quantities that some claim prints."""
        return agreements.by_quantity(self) | self.estimates.by_quantity

    @cached_property
    def estimates(self) -> Estimates:
        return scales.compare(self)

    def agreed(self, *names: str) -> Bools:
        """Where any of these quantities agrees. With no names, any quantity will do."""
        return self.any_of(agreement.agreed for agreement in self._agreements(names))

    def wrong(self, *names: str) -> Bools:
        """Where any of these quantities is wrong. With no names, any quantity will do."""
        return self.any_of(agreement.wrong for agreement in self._agreements(names))

    def _agreements(self, names: tuple[str, ...]) -> list[Agreement]:
        if not names:
            return list(self.by_quantity.values())
        return [self.by_quantity[name] for name in names if name in self.by_quantity]

    @cached_property
    def stray_fits(self) -> Bools:
        """Where the claim has a number of no known kind that equals the test's p or adjusted p."""
        fits = self.nowhere()
        if self.prints("stray"):
            stray = self.written("stray").printed_range(is_probability=True)
            for name in ("p", "adjusted"):
                fits |= stray.overlaps(Range.exactly(numbers.floats(self.recorded, name)))
        return fits

    @cached_property
    def shows(self) -> Bools:
        """Whether the claim gives its test's result, by the evidence or by an estimate with its uncertainty."""
        shows = self.agreed(*_OTHER_EVIDENCE)
        shows |= self._shows_by_estimate()
        if self.prints("statistic"):
            shows |= self.agreed("statistic") & self.of_family(lambda family: family.evidence == "statistic")
        for name in ("p", "adjusted"):
            if self.prints(name) and not shows.all():
                shows |= self.agreed(name) & ~self._straddles_the_level(name)
        shows &= ~self.early
        return shows

    def _shows_by_estimate(self) -> Bools:
        """The interval agrees; or the estimate does, and has a standard error that fits."""
        parts = self.estimates.by_quantity
        shows = self.nowhere()
        if "lower" in parts and "upper" in parts:
            shows = parts["lower"].agreed & parts["upper"].agreed
        if "estimate" in parts and self.prints("se"):
            has_an_error = parts["estimate"].agreed & numbers.is_present(self.printed["se"])
            rows = np.flatnonzero(has_an_error & ~shows)[:_MOST_ERRORS_TRIED]
            shows[rows] = _error_fits_the_p(self.printed[rows], self.recorded[rows])
            shows |= parts["estimate"].agreed & self.agreed("se")
        return shows

    def _straddles_the_level(self, name: str) -> Bools:
        """A bound such as "p < .10" tells nothing at a level of .05, unless the recorded value is itself a bound."""
        printed = self.written(name)
        straddles = printed.starts_with("<") & (printed.values > self.level)
        straddles |= printed.starts_with(">") & (printed.values < self.just_under_level)
        return np.asarray(straddles & ~numbers.is_present(self.recorded[numbers.text_of("p")]))


def _error_fits_the_p(printed: pl.DataFrame, recorded: pl.DataFrame) -> Bools:
    """Whether the estimate over its standard error gives about the recorded p, be that one-sided or two-sided."""
    estimate = WrittenNumbers.of(printed, "estimate").printed_range()
    error = WrittenNumbers.of(printed, "se").printed_range()
    size = estimate.mapped(np.abs)
    may_be_zero = estimate.low * estimate.high < 0
    printed_z = Range(np.where(may_be_zero, 0, size.low) / error.high, size.high / error.low)

    p = WrittenNumbers.of(recorded, "p")
    one_sided_z = _z_of(p.values)
    two_sided_z = _z_of(p.values / 2)
    least_z = np.minimum(one_sided_z, two_sided_z) * (1 - _Z_RELATIVE_SLACK) - _Z_SLACK
    greatest_z = two_sided_z * (1 + _Z_RELATIVE_SLACK) + _Z_SLACK
    return printed_z.overlaps(Range(least_z, np.where(p.starts_with("<"), np.inf, greatest_z)))


def _z_of(tails: Floats) -> Floats:
    tails = np.clip(np.nan_to_num(tails), numbers.TINY, _LARGEST_TAIL)
    return np.abs([NormalDist().inv_cdf(tail) for tail in tails])
