"""Which look a claim is of."""

import numpy as np
import polars as pl

from ledger.audit.paper.matching.precision import Written
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.procedures.core import Bools, Floats, Ints


def stated(family: FamilyOutcome, members: Ints, printed: pl.DataFrame) -> tuple[Floats, Bools]:
    """For each claim of a family with looks: its look, and whether that is one that could not decide its test.

    A rejection stands at later looks, so a claim that names no look may also show the latest.
    """
    named, deciding = numbers.floats(printed, "look"), np.where(family.value_looks, family.value_looks, np.nan)[members]
    if not family.started:  # none of its looks was taken
        looks = np.where(np.isnan(named), max(family.schedule.shown, default=np.nan), named)
        return looks, np.zeros(len(looks), bool)
    if not family.schedule.is_sequential:
        looks = np.where(np.isnan(named), deciding, named)
        return looks, looks != deciding
    numbered = np.array(family.schedule.deciding)
    p = np.array([numbers.floats(frame, "p")[members] for frame in family.frames])
    is_own = _own_looks(family)[:, members]
    has_a_value = np.array([numbers.given(frame, "p").to_numpy()[members] for frame in family.frames]) & is_own
    last_valued = np.max(numbered[:, None] * has_a_value, axis=0)
    is_blank = ~numbers.given(family.values, "p").to_numpy()[members]
    last_analysed = np.where(is_blank & (last_valued > 0), last_valued, deciding)
    shown, at_deciding = numbers.floats(printed, "p"), numbers.floats(family.values, "p")[members]
    is_nearer_latest = (np.abs(shown - p[-1]) < np.abs(shown - at_deciding)) & is_own[-1]
    usual = np.where(is_nearer_latest, numbered[-1], last_analysed)
    is_of_an_interim = (printed["interim"].fill_null(0).to_numpy() != 0) & ~np.isnan(shown) & has_a_value.any(axis=0)
    nearest = _nearest(np.where(has_a_value, p, np.nan), printed, numbered, usual)
    looks = np.where(np.isnan(named), np.where(is_of_an_interim, nearest, usual), named)
    is_then = numbered[:, None] == looks
    is_not_its_own = (is_then & ~is_own).any(axis=0)
    kept_its_value = (
        is_not_its_own & (looks > deciding) & ~(is_then & (np.abs(shown - p) < np.abs(shown - at_deciding))).any(axis=0)
    )
    return np.where(kept_its_value, deciding, looks), (looks < last_analysed) | is_not_its_own


def _nearest(p: Floats, printed: pl.DataFrame, numbered: Ints, usual: Floats) -> Floats:
    """Papers count their interim analyses as they like, so a sentence is of the look whose p it has.

    That is the usual one wherever its p would do, as it does for any bound.
    """
    shown = Written.of(printed, "p").printed_range(is_probability=True)
    fits = (shown.low <= p) & (p <= shown.high)
    usual_fits = (fits & (numbered[:, None] == usual)).any(axis=0)
    return np.where(usual_fits | ~fits.any(axis=0), usual, numbered[fits.argmax(axis=0)])


def _own_looks(family: FamilyOutcome) -> Bools:
    """By look and hypothesis."""
    is_own = np.zeros((len(family.frames), len(family.span)), bool)
    for track in family.schedule.tracks:
        is_own |= np.array([look is not None for look in track.sizes])[:, None] & track.members
    return is_own
