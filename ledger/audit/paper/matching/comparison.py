"""The numbers of claims against those of tests, row beside row."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import astuple, replace

from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching import precision, scales
from ledger.audit.paper.matching.precision import Range, Written
from ledger.audit.paper.matching.scales import Estimates
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.model.dossier import EXPLORATORY, NOT_TESTED, REJECTED
from ledger.procedures.core import TOLERANCE, Bools, Floats, Ints

MARKS = ("marked_p", "marked_adjusted")
_MOST_SUPPORTED = 10_000  # claims; the rows of a longer table are found by their ids
_LEAST_HELPFUL = {"p": 1.0, "e": 0.0, "w": -np.inf, "bf10": 1.0}


class Agreement(Struct, frozen=True):
    """For one quantity. A row in neither prints none, or one that there is nothing to compare with."""

    agreed: Bools
    wrong: Bools


class Comparison(Struct, frozen=True, dict=True):
    expected: Expected
    tests: Ints
    printed: pl.DataFrame
    has_covariates: bool = False

    @cached_property
    def _written(self) -> dict[str, Written]:
        return {}

    @cached_property
    def recorded(self) -> pl.DataFrame:
        return self.expected.rows(self.tests, self.printed)

    @cached_property
    def family(self) -> Ints:
        return self.recorded["family"].to_numpy()

    @cached_property
    def level(self) -> Floats:
        return self._by_family(self.expected.levels * (1 + TOLERANCE))

    @cached_property
    def just_under_level(self) -> Floats:
        """`level` is just over the registered one, so a value that equals it lies between the two."""
        return self._by_family(self.expected.levels * (1 - TOLERANCE))

    def _by_family(self, values: Floats) -> Floats:
        return np.broadcast_to(values[0], len(self.tests)) if (values == values[0]).all() else values[self.family]

    @cached_property
    def decision(self) -> Ints:
        return self.recorded["decision"].to_numpy()

    @cached_property
    def early(self) -> Bools:
        return self.recorded["early"].to_numpy()

    @cached_property
    def rejected(self) -> Bools:
        """By the look that the claim is of."""
        return np.asarray((self.decision == REJECTED) & ~self.early)

    @cached_property
    def has_value(self) -> Bools:
        kinds = {*numbers.EVIDENCE, *(family.evidence for family in self.expected.families)} - {"estimate"}
        return self.any_of([numbers.is_present(self.recorded[kind]) for kind in kinds])

    def of_family(self, quality: Callable[[FamilyOutcome], Any]) -> np.ndarray:
        return np.asarray(self.expected.by_family(quality)[self.family])

    def any_of(self, masks: list[Bools]) -> Bools:
        combined = np.zeros(len(self.tests), bool)
        for mask in masks:
            combined |= mask
        return combined

    def prints(self, name: str) -> bool:
        return bool(self.printed[name].count() or self.printed[numbers.text_of(name)].count())

    def given(self, name: str) -> Bools:
        if not self.prints(name):
            return np.zeros(len(self.tests), bool)
        return np.asarray(self.written(name).has_text | ~np.isnan(self.written(name).values))

    def flag(self, name: str) -> Bools:
        return self.printed[name].to_numpy()

    def written(self, name: str) -> Written:
        if name not in self._written:  # to take a long column out of its frame is to copy it
            self._written[name] = Written.of(self.printed, name)
        return self._written[name]

    @cached_property
    def by_quantity(self) -> dict[str, Agreement]:
        """Of each quantity that any claim prints."""
        checks = {
            **dict.fromkeys((*numbers.PRINTED_EVIDENCE, "marked_p"), self._evidence),
            **dict.fromkeys(numbers.LOG_SCALES, self._logged),
            **dict.fromkeys(("adjusted", "marked_adjusted"), self._adjusted),
            **dict.fromkeys(("statistic", "se"), self._supporting),
            "bf01": self._for_the_null,
            "n": self._size,
        }
        agreements = {name: check(name) for name, check in checks.items() if self.prints(name)}
        for name in agreements.keys() & {"p", "adjusted"}:  # "ns" fits any test but a rejected one
            denies = self.given(name) & np.isnan(self.written(name).values) & self.rejected
            agreements[name] = Agreement(agreements[name].agreed & ~denies, agreements[name].wrong | denies)
        if "adjusted" in agreements and "p" in agreements:  # the registered p is the one adjusted for covariates
            is_crude = self.adjusted_is_raw & agreements["adjusted"].agreed
            agreements["p"] = replace(agreements["p"], wrong=agreements["p"].wrong & ~is_crude)
        return agreements | {name: Agreement(*masks) for name, masks in self.estimates.by_quantity.items()}

    @cached_property
    def estimates(self) -> Estimates:
        return scales.compare(self.printed, self.recorded, self.tests, self.expected)

    def agreed(self, *names: str) -> Bools:
        return self.any_of([one.agreed for name, one in self.by_quantity.items() if name in names or not names])

    def wrong(self, *names: str) -> Bools:
        return self.any_of([one.wrong for name, one in self.by_quantity.items() if name in names or not names])

    def _reads(self, kind: str) -> Bools:
        """Whether the test's family decides by this kind of evidence, or the test has it anyway."""
        is_recorded = numbers.is_present(self.recorded[kind])
        return is_recorded if is_recorded.all() else is_recorded | self.of_family(lambda one: one.evidence == kind)

    def _recorded_evidence(self, kind: str) -> Written:
        """A missing value, or a bound on the unhelpful side, is the value that helps least."""
        recorded = Written.of(self.recorded, kind)
        missing = np.isnan(recorded.values)
        if not missing.any():
            return recorded
        text = recorded.text.zip_with(pl.Series(~missing), recorded.text.clear(len(missing)))
        return Written(np.where(missing, _LEAST_HELPFUL[kind], recorded.values), text)

    def _evidence(self, name: str) -> Agreement:
        kind = name.removeprefix("marked_")
        compared = self.given(name) & self._reads(kind)
        printed, recorded = self.written(name), self._recorded_evidence(kind)
        rows = np.flatnonzero(compared & ~(precision.same(printed.values, recorded.values) & ~recorded.has_text))
        wrong = np.zeros(len(compared), bool)
        if len(rows):
            shown, true = precision.within_floats(printed.take(rows), recorded.take(rows))
            shown_range = shown.printed_range(is_probability=kind == "p")
            true_range = true.recorded_range(is_probability=kind == "p")
            fits = shown_range.overlaps(true_range)
            if kind == "p":
                fits |= shown_range.overlaps(self._as_uncertain_as_its_statistic(rows, true_range))
                fits |= self._fits_as_another_p(name, rows, shown_range, true_range)
            wrong[rows] = ~fits
        agreed = compared & ~wrong
        if name == "p" and len(rows := np.flatnonzero(self.given(name) & ~compared & self.has_value)):
            is_the_adjusted = printed.take(rows).printed_range(is_probability=True).overlaps(self._adjusted_range(rows))
            agreed[rows] = is_the_adjusted & ~self.given("adjusted")[rows]
        return Agreement(agreed, wrong)

    def _as_uncertain_as_its_statistic(self, rows: Ints, true: Range) -> Range:
        """For a p-value, raw or adjusted, that is computed here from a t that was recorded in a few digits."""
        is_computed = self.of_family(lambda one: one.family.method.raw_p is not None)[rows]
        if not is_computed.any():
            return true
        t = Written.of(self.recorded, "statistic").take(rows)
        factor = np.where(is_computed, np.exp((np.abs(t.values) + 1) * np.minimum(t.half_unit, 0.005)), 1)
        return Range(true.low / factor, true.high * factor)

    def _for_the_null(self, name: str) -> Agreement:
        compared = self.given(name) & self._reads("bf10")
        inverse = self._recorded_evidence("bf10").recorded_range(is_probability=False).mapped(lambda bf: 1 / bf.clip(0))
        fits = self.written(name).printed_range(is_probability=False).overlaps(inverse)
        return Agreement(compared & fits, compared & ~fits)

    def _supporting(self, name: str) -> Agreement:
        """It helps to find a test. One that differs may be another statistic, or another kind of error."""
        agreed, wrong = np.zeros((2, len(self.tests)), bool)
        rows = np.flatnonzero(self.given(name) & numbers.is_present(self.recorded[name]))[:_MOST_SUPPORTED]
        shown = self.written(name).take(rows).printed_range(is_probability=False)
        true = Written.of(self.recorded, name).take(rows).recorded_range(is_probability=False)
        is_exact = np.isfinite(shown.low + shown.high)
        agreed[rows] = is_exact & (shown.overlaps(true) | shown.overlaps(true.mapped(np.negative)))
        return Agreement(agreed, wrong)

    def _fits_other_side(self, rows: Ints, shown: Range, true: Range) -> Bools:
        """A p that is said to be one-sided or two-sided may be the other."""
        is_half, is_double = shown.overlaps(true.mapped(lambda p: p / 2)), shown.overlaps(true.mapped(lambda p: p * 2))
        sides = self.printed["sides"].to_numpy()[rows]
        return np.asarray((is_half & (sides == 1)) | (is_double & (sides == 2)))

    def _fits_as_another_p(self, name: str, rows: Ints, shown: Range, true: Range) -> Bools:
        """A p that has no adjusted value beside it may be the adjusted one."""
        adjusted = numbers.floats(self.recorded, "adjusted")[rows]
        as_adjusted = (
            shown.overlaps(self._by_other_software(rows, Range(adjusted, adjusted)))
            & ~self.given("adjusted")[rows]
            & (adjusted > true.high)
        )
        return np.asarray(self._fits_other_side(rows, shown, true) | (as_adjusted & (name == "p")))

    def _logged(self, name: str) -> Agreement:
        kind, factor = astuple(numbers.LOG_SCALES[name])
        compared = self.given(name) & self._reads(kind)
        recorded = self._recorded_evidence(kind)
        beyond_floats = numbers.extreme_logs(self.recorded, kind)
        logs = np.log10(recorded.values)
        logs = factor * (logs if beyond_floats is None else np.where(np.isnan(beyond_floats), logs, beyond_floats))
        printed = self.written(name)
        rows = np.flatnonzero(compared & ~precision.same(printed.values, logs))
        wrong = np.zeros(len(compared), bool)
        wrong[rows] = ~printed.take(rows).printed_range(is_probability=False).overlaps(Range(logs[rows], logs[rows]))
        return Agreement(compared & ~wrong, wrong)

    @cached_property
    def adjusted_is_raw(self) -> Bools:
        """Where a plain "adjusted" stands for covariates: the paper has some, and the value is the raw p."""
        is_raw = np.zeros(len(self.tests), bool)
        if self.has_covariates and self.prints("adjusted"):
            rows = np.flatnonzero(self.given("adjusted") & ~self.flag("corrected"))
            shown = self.written("adjusted").take(rows).printed_range(is_probability=True)
            is_raw[rows] = shown.overlaps(Written.of(self.recorded, "p").take(rows).recorded_range(is_probability=True))
        return is_raw

    def _adjusted(self, name: str) -> Agreement:
        given, printed = self.given(name), self.written(name)
        recorded = numbers.floats(self.recorded, "adjusted")
        rows = np.flatnonzero(given & ~precision.same(printed.values, recorded))
        agreed, wrong = given.copy(), np.zeros(len(given), bool)
        if len(rows):
            shown = printed.take(rows).printed_range(is_probability=True)
            true = self._adjusted_range(rows)
            fits = shown.overlaps(true) | self._fits_other_side(rows, shown, true) | self.adjusted_is_raw[rows]
            agreed[rows] = fits
            wrong[rows] = ~fits & self._can_be_wrong(rows, shown)
        return Agreement(agreed, wrong)

    def _adjusted_range(self, rows: Ints) -> Range:
        """It is as uncertain as the recorded p that it comes from, but stays on its side of the level."""
        adjusted, level = numbers.floats(self.recorded, "adjusted")[rows], self.level[rows]
        p = Written.of(self.recorded, "p").take(rows)
        p_range = p.recorded_range(is_probability=True)
        low = adjusted * np.clip(np.nan_to_num(p_range.low / p.values, nan=1), 0, 1)
        high = adjusted * np.clip(np.nan_to_num(p_range.high / p.values, nan=1), 1, 2)
        low, high = astuple(self._by_other_software(rows, Range(low, high)))
        is_under = adjusted <= level
        return Range(np.where(is_under, low, np.maximum(low, level)), np.where(is_under, np.minimum(high, level), high))

    def _by_other_software(self, rows: Ints, adjusted: Range) -> Range:
        """Where that integrates by random numbers, or counts the resamples in another way."""
        slack = self.of_family(
            lambda one: one.family.method.slack(one.family.options) if one.family.method.slack else 0.0
        )
        low, high = astuple(self._as_uncertain_as_its_statistic(rows, adjusted))
        return Range(low - slack[rows], high + slack[rows])

    def _can_be_wrong(self, rows: Ints, shown: Range) -> Bools:
        """At interim looks and at branches none is recomputed, but one under the level still needs a rejection.

        Beside an uncorrected family's raw values, a correction of the authors' own is a further analysis.
        """
        decision = self.decision[rows]
        is_recomputed = ~np.isnan(numbers.floats(self.recorded, "adjusted")[rows])
        is_uncorrected = self.of_family(lambda one: one.family.method.is_uncorrected)[rows]
        is_extra = is_uncorrected & (self.given("p") | self.given("estimate"))[rows]
        middle = np.where(np.isfinite(shown.low), (shown.low + shown.high) / 2, shown.high)
        suggests_rejection = (middle < self.just_under_level[rows]) & ~self.rejected[rows]
        has_none = (decision == NOT_TESTED) & (self.tests[rows] < self.expected.registered)
        has_none &= self.of_family(lambda one: not one.schedule.is_sequential and one.evidence != "estimate")[rows]
        contradicts = np.where(decision == NOT_TESTED, has_none, suggests_rejection)
        return np.asarray(np.where(is_recomputed & ~is_extra, True, contradicts) & (decision != EXPLORATORY))

    @cached_property
    def stray_fits(self) -> Bools:
        fits = np.zeros(len(self.tests), bool)
        if self.prints("stray"):
            shown = self.written("stray").printed_range(is_probability=True)
            for name in ("p", "adjusted"):
                recorded = numbers.floats(self.recorded, name)
                fits |= shown.overlaps(Range(recorded, recorded))
        return fits

    def _size(self, name: str) -> Agreement:
        printed, recorded = numbers.floats(self.printed, name), numbers.floats(self.recorded, name)
        return Agreement(np.zeros(len(printed), bool), np.abs(printed - recorded) > 0.5)

    @cached_property
    def shows(self) -> Bools:
        """Whether the claim gives its test's result. A bound that straddles the level gives nothing."""
        shown = self.agreed("e", "w", "bf10", "bf01", *numbers.LOG_SCALES) | self.estimates.shows
        if self.prints("se") or self.prints("statistic"):
            shown |= self.agreed("estimate") & self.agreed("se")
            shown |= self.agreed("statistic") & self.of_family(lambda one: one.evidence == "statistic")
        for name in ("p", "adjusted"):
            if self.prints(name) and not shown.all():
                shown |= self.agreed(name) & ~self._straddles_the_level(name)
        return np.asarray(shown & ~self.early)

    def _straddles_the_level(self, name: str) -> Bools:
        """As "p < .10" does, unless the recorded value is itself a bound."""
        printed = self.written(name)
        straddles = printed.starts_with("<") & (printed.values > self.level)
        straddles |= printed.starts_with(">") & (printed.values < self.just_under_level)
        return np.asarray(straddles & ~Written.of(self.recorded, "p").has_text)
