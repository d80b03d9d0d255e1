"""Which look each claim is of, in a study with interim looks. A claim is held to the values of its look."""

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper.expected import VALUE_COLUMNS, Expected
from ledger.audit.paper.matching.precision import WrittenNumbers
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.procedures.core import Bools, Floats, Ints


class _History(Struct, frozen=True):
    """What happened to the claims' tests. Each table has a row for each look and a column for each claim."""

    look_numbers: Ints
    p: Floats
    is_scheduled: Bools
    """The look is one of the test's: a hypothesis may have looks of its own."""
    has_value: Bools

    def is_at(self, looks: Floats) -> Bools:
        """Mark, in each claim's column, the row of the look that is given for it."""
        return np.asarray(self.look_numbers[:, None] == looks)


def at_stated_looks(recorded: pl.DataFrame, expected: Expected, tests: Ints, printed: pl.DataFrame) -> pl.DataFrame:
    """Put the values of each claim's look into the row of its test, and add three columns.

    `other_look` marks a claim of another look than the deciding one, and `early` one whose look could not decide.
    `stated_look` has the look's number, and is there only if the study has looks.
    """
    nowhere = pl.repeat(False, len(recorded))
    recorded = recorded.hstack(pl.select(other_look=nowhere, early=nowhere))
    families = [family for family in expected.families if family.schedule.has_looks]
    if not families:
        return recorded

    deciding = numbers.floats(recorded, "look").astype(float)
    stated = deciding.copy()
    is_early = np.zeros(len(tests), bool)
    for family in families:
        rows = np.flatnonzero((tests >= family.span.start) & (tests < family.span.stop))
        stated[rows], is_early[rows] = _stated_looks(family, tests[rows] - family.span.start, printed[rows])

    is_other_look = (stated != deciding) & ~np.isnan(stated)
    recorded = recorded.with_columns(stated_look=stated, other_look=is_other_look, early=is_early & is_other_look)
    for look in np.unique(stated[is_other_look]).tolist():
        values = _values_at(look, expected, tests)
        recorded = _overwrite(recorded, values, where=is_other_look & (stated == look))
    return recorded


def _values_at(look: float, expected: Expected, tests: Ints) -> pl.DataFrame:
    taken_look = int(look) if look in expected.outcome.values.looks else None
    # A test that is not registered has no row there. It is of no look, so any row may stand in for it.
    return expected.outcome.frame(taken_look)[np.minimum(tests, expected.registered_count - 1)]


def _overwrite(recorded: pl.DataFrame, values: pl.DataFrame, *, where: Bools) -> pl.DataFrame:
    """The adjusted value is blanked, since it is of the deciding look alone."""
    chosen = pl.when(pl.Series(where))
    columns = [chosen.then(values[name]).otherwise(name).alias(name) for name in VALUE_COLUMNS if name in values]
    return recorded.with_columns(*columns, adjusted=chosen.then(None).otherwise("adjusted"))


def _stated_looks(family: FamilyOutcome, members: Ints, printed: pl.DataFrame) -> tuple[Floats, Bools]:
    """For each claim of one family, give its look and whether that look could not decide its test."""
    if not family.started:  # none of its looks was taken
        looks = _named_or(printed, max(family.schedule.shown, default=np.nan))
        return looks, np.zeros(len(looks), bool)
    deciding = np.where(family.value_looks, family.value_looks, np.nan)[members]
    if family.schedule.is_sequential:
        return _stated_sequential_looks(family, members, printed, deciding)
    looks = _named_or(printed, deciding)
    return looks, looks != deciding


def _named_or(printed: pl.DataFrame, otherwise: Floats | float) -> Floats:
    named = numbers.floats(printed, "look")
    return np.where(np.isnan(named), otherwise, named)


def _stated_sequential_looks(
    family: FamilyOutcome, members: Ints, printed: pl.DataFrame, deciding: Floats
) -> tuple[Floats, Bools]:
    history = _history(family, members)
    last_analysed = _last_analysed(family, members, history, deciding)
    printed_p = numbers.floats(printed, "p")
    deciding_p = numbers.floats(family.values, "p")[members]
    is_nearer_than_deciding = np.abs(printed_p - history.p) < np.abs(printed_p - deciding_p)

    # A rejection stands at later looks, so a claim that names no look may also show the latest.
    shows_the_latest = is_nearer_than_deciding[-1] & history.is_scheduled[-1]
    usual = np.where(shows_the_latest, history.look_numbers[-1], last_analysed)
    speaks_of_an_interim = printed["interim"].fill_null(0).to_numpy() != 0
    implied = np.where(speaks_of_an_interim & ~np.isnan(printed_p), _look_with_its_p(history, printed, usual), usual)
    looks = _named_or(printed, implied)

    # At a later look that is not one of its test's, a claim may repeat the value that decided.
    is_stated = history.is_at(looks)
    is_unscheduled = (is_stated & ~history.is_scheduled).any(axis=0)
    has_a_new_value = (is_stated & is_nearer_than_deciding).any(axis=0)
    repeats_the_deciding = is_unscheduled & (looks > deciding) & ~has_a_new_value
    could_not_decide = (looks < last_analysed) | is_unscheduled
    return np.where(repeats_the_deciding, deciding, looks), could_not_decide


def _history(family: FamilyOutcome, members: Ints) -> _History:
    is_scheduled = np.zeros((len(family.frames), len(family.span)), bool)
    for track in family.schedule.tracks:
        is_on_track = np.array([look is not None for look in track.sizes])
        is_scheduled |= is_on_track[:, None] & track.members
    is_scheduled = is_scheduled[:, members]
    is_given = np.array([numbers.given(frame, "p").to_numpy()[members] for frame in family.frames])
    return _History(
        look_numbers=np.array(family.schedule.deciding),
        p=np.array([numbers.floats(frame, "p")[members] for frame in family.frames]),
        is_scheduled=is_scheduled,
        has_value=is_given & is_scheduled,
    )


def _last_analysed(family: FamilyOutcome, members: Ints, history: _History, deciding: Floats) -> Floats:
    """It is the deciding look or, for a test that was left blank there, the last at which it had a value."""
    last_with_value = np.where(history.has_value, history.look_numbers[:, None], 0).max(axis=0)
    is_blank = ~numbers.given(family.values, "p").to_numpy()[members]
    return np.where(is_blank & (last_with_value > 0), last_with_value, deciding)


def _look_with_its_p(history: _History, printed: pl.DataFrame, usual: Floats) -> Floats:
    """Papers count their interim analyses as they like, so a sentence is of the first look whose p it has.

    It is of the usual look if that one's p would do too, or if none would.
    """
    printed_p = WrittenNumbers.of(printed, "p").printed_range(is_probability=True)
    fits = history.has_value & (printed_p.low <= history.p) & (history.p <= printed_p.high)
    usual_fits = (fits & history.is_at(usual)).any(axis=0)
    first_that_fits = history.look_numbers[fits.argmax(axis=0)]
    return np.where(usual_fits | ~fits.any(axis=0), usual, first_that_fits)
