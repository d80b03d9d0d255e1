"""Setting each reported row beside the true row that it is about."""

import difflib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ledger.decide.outcome import Outcome
from ledger.errors import InputError
from ledger.model import headers, names, numbers
from ledger.model.evidence import EXPLORATORY, NOT_TESTED, ReportedTable
from ledger.procedures.core import Ints

_NEAR = 500  # wordings that are searched for a near match


@dataclass(frozen=True)
class Truth:
    """Everything that a row may be about: the registered tests, then a tree's branches, then the exploratory rows."""

    outcome: Outcome
    pairs: dict[str, str]

    @property
    def registered(self) -> int:
        return len(self.outcome.roster.ids)

    @cached_property
    def frame(self) -> pl.DataFrame:
        return self.outcome.table()

    @cached_property
    def _known(self) -> names.Known:
        return names.Known(self.frame["id"], self.frame.get_column("label", default=None))

    @cached_property
    def _mapped(self) -> Ints:
        found = names.locate(pl.Series(list(self.pairs.values()), dtype=pl.String), self.frame["id"])
        if (found < 0).any():
            wording, id_ = list(self.pairs.items())[int(np.argmin(found))]
            raise InputError(
                f"The map sends '{wording}' to '{id_}', which is not an id of this study. Correct that line."
            )
        return found

    def positions(self, wordings: pl.Series, *, loosely: bool = True) -> Ints:
        ids = self.frame["id"]
        if len(wordings) <= len(ids) and wordings.equals(ids.head(len(wordings))) and not self.pairs:
            return np.arange(len(wordings))
        found = self._known.match(wordings, loosely=loosely)
        if self.pairs:
            own = names.Known(pl.Series(list(self.pairs))).match(wordings)
            found[own >= 0] = self._mapped[own[own >= 0]]
        return found

    def near_match(self, wording: str, among: Ints) -> str | None:
        """The id that a row's wording comes close to."""
        rows = self.frame[among[:_NEAR]]
        known = {
            name.lower(): id_
            for column in ("id", "label")
            if column in rows
            for name, id_ in zip(rows[column], rows["id"], strict=True)
            if name
        }
        close = difflib.get_close_matches(wording.lower()[:300], known, n=1, cutoff=0.7)
        inside = [name for name in known if len(name) > 3 and name in wording.lower()]
        return known[(close or inside)[0]] if close or len(inside) == 1 else None


@dataclass(frozen=True)
class Matched:
    table: ReportedTable
    wordings: pl.Series
    positions: Ints
    """For each of the table's rows, in the truth; -1 for a stranger."""
    conflicts: list[tuple[int, str]]
    """The rows whose id and label disagree, with the other wording."""
    registered: bool
    """Whether it is a table of registered tests."""
    rows: pl.DataFrame
    """The rows that matched: what they show, `row`, `position`, `wording`, and the truth as `true_p` and so on."""


def has_evidence(table: ReportedTable) -> bool:
    return bool(table.doubts) or any(
        name in table.frame for name in (*headers.EVIDENCE, "adjusted", "claim", "starred")
    )


def says_something(table: ReportedTable) -> pl.Expr:
    shown = [
        pl.col(each).is_not_null()
        for name in (*headers.EVIDENCE, "adjusted")
        if name in table.frame
        for each in (name, numbers.text_of(name))
    ]
    return pl.any_horizontal(*shown, column(table.frame, "claim") < NOT_TESTED, flag(table.frame, "starred")).fill_null(
        False
    )


def column(frame: pl.DataFrame, name: str, dtype: type[pl.DataType] = pl.Float64) -> pl.Expr:
    return pl.col(name) if name in frame else pl.lit(None, dtype)


def flag(frame: pl.DataFrame, name: str) -> pl.Expr:
    return pl.col(name) if name in frame else pl.lit(False)


def match(table: ReportedTable, truth: Truth) -> Matched | None:
    """None if the table says nothing that can be checked about any test."""
    if table.purpose == "baseline" or not table.wordings or not (has_evidence(table) or "estimate" in table.frame):
        return None
    found = [truth.positions(table.wordings[0])]
    unsettled = bool((found[0] < 0).any())
    found += [truth.positions(wording, loosely=unsettled) for wording in table.wordings[1:]]
    hits = [np.count_nonzero(each >= 0) for each in found]
    best = hits.index(max(hits))
    positions, wordings = _under_headings(found[best], table), table.wordings[best]
    registered = np.count_nonzero((positions >= 0) & (positions < truth.registered))
    if table.doubts and registered:
        raise InputError(f"{table.doubts[0]} Nothing can be checked until the table is unambiguous.")
    if table.frame.is_empty() or not hits[best]:
        return None
    rows = table.frame.with_columns(wording=wordings, position=positions).with_row_index("row")
    if positions.min() < 0:
        rows = rows.filter(pl.col("position") >= 0)
    if not registered and not (rows := _own_words_only(rows, truth)).height:
        return None
    conflicts = [
        pair
        for other, theirs, hit in zip(table.wordings, found, hits, strict=True)
        if other is not wordings and (hit or other.name == "label")
        for pair in _conflicts(other, theirs, positions, truth)
    ]
    return Matched(
        table,
        wordings,
        positions,
        conflicts,
        bool(registered) and has_evidence(table),
        _beside_truth(rows, truth),
    )


def _under_headings(positions: Ints, table: ReportedTable) -> Ints:
    """A test may be named by a heading row, with its one row of values beneath: 'Drug vs placebo'."""
    if positions.min(initial=0) >= 0 or table.frame.is_empty():
        return positions
    valued = table.frame.with_columns(valued=says_something(table))["valued"].to_numpy()
    section = np.cumsum(positions >= 0)  # from each named row to the next
    starts = np.flatnonzero(positions >= 0)
    alone = valued & (positions < 0) & (section > 0) & (np.bincount(section, valued)[section] == 1)
    marked = table.frame.with_columns(
        marked=flag(table.frame, "exploratory") | (column(table.frame, "claim") == EXPLORATORY)
    )
    alone &= ~marked["marked"].fill_null(False).to_numpy()
    moved = positions.copy()
    moved[alone] = positions[starts[section[alone] - 1]]
    return moved


def _own_words_only(rows: pl.DataFrame, truth: Truth) -> pl.DataFrame:
    """Away from the registered tests, a row is held to the ledger only if it is a branch or says it is exploratory."""
    is_branch = truth.frame["decision"].gather(rows["position"]) != EXPLORATORY
    return rows.filter(is_branch | flag(rows, "exploratory") | (column(rows, "claim") == EXPLORATORY))


def _conflicts(wording: pl.Series, theirs: Ints, positions: Ints, truth: Truth) -> list[tuple[int, str]]:
    """The rows that a second column of names gives to another hypothesis, or to none."""
    rows = np.flatnonzero((theirs != positions) & (positions >= 0) & wording.is_not_null().to_numpy())
    if not len(rows):
        return []
    labels = truth.frame.select(column(truth.frame, "label", pl.String), "id").to_series()
    own, other = labels.gather(positions[rows]), labels.gather(np.maximum(theirs[rows], 0))
    if wording.name == "label":  # two hypotheses may share a label, and one with none may be given any
        reworded = own.is_not_null() | pl.Series(theirs[rows] >= 0)
        rows = rows[(reworded & names.folded(wording.gather(rows)).ne_missing(names.folded(own))).to_numpy()]
    elif wording.name == "id":
        rows = rows[truth.positions(wording.gather(rows)) != positions[rows]]
    else:
        rows = rows[(theirs[rows] >= 0) & other.is_not_null().to_numpy()]
    return [(row, wording[row]) for row in rows[:1000].tolist()]


def _beside_truth(rows: pl.DataFrame, truth: Truth) -> pl.DataFrame:
    positions = rows["position"].to_numpy()
    in_order = (
        len(positions) <= len(truth.frame)
        and positions[-1] == len(positions) - 1
        and (positions[1:] > positions[:-1]).all()
    )
    true = truth.frame.head(len(positions)) if in_order else truth.frame.rechunk()[positions]
    if truth.outcome.plan.has_looks:
        true = _at_stated_looks(rows, true, truth)
    return rows.hstack(true.rename(lambda name: f"true_{name}"))


def _at_stated_looks(rows: pl.DataFrame, true: pl.DataFrame, truth: Truth) -> pl.DataFrame:
    """A row that names another look than the deciding one is held to that look's values, and marked `aside`.

    A rejection stands at later looks, so a row for one may also show the latest look's values.
    """
    outcome, positions = truth.outcome, rows["position"].to_numpy()
    deciding = numbers.floats(true, "look").astype(float)
    stated = np.where(np.isnan(numbers.floats(rows, "look")), deciding, numbers.floats(rows, "look"))
    if outcome.looks and "p" in rows and "p" in true:
        latest = numbers.floats(outcome.frame(outcome.looks[-1].number), "p").take(positions, mode="clip")
        shown = numbers.floats(rows, "p")
        later = np.isnan(numbers.floats(rows, "look")) & (
            np.abs(shown - latest) < np.abs(shown - numbers.floats(true, "p"))
        )
        stated[later] = outcome.looks[-1].number
    aside = (stated != deciding) & (positions < truth.registered) & ~np.isnan(deciding)
    true = true.with_columns(aside=aside, early=aside & ((stated < deciding) | (not outcome.looks)))
    names_ = [name for each in numbers.EVIDENCE for name in (each, numbers.text_of(each))] + list(numbers.DETAILS)
    for look in np.unique(stated[aside]).tolist():
        here = pl.Series(aside & (stated == look))
        then = outcome.frame(int(look) if look in outcome.values.looks else None)[
            np.minimum(positions, truth.registered - 1)
        ]
        true = true.with_columns(
            pl.when(here).then(then[name]).otherwise(column(true, name, type(then[name].dtype))).alias(name)
            for name in names_
            if name in then
        ).with_columns(adjusted=pl.when(~here).then("adjusted"))
    return true
