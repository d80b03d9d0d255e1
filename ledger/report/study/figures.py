"""Plots, for where people would rather look than read. Nothing is drawn until a format with pictures asks for it."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np

from ledger.decide import directions
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.frames import numbers
from ledger.model.chain import Ledger
from ledger.procedures.core import Bools, Floats, Ints
from ledger.report.document import Figure
from ledger.report.study import graph_figure, printed_tests
from ledger.report.study.printed_tests import EstimateHeaders, PrintedTest
from ledger.report.writers.drawing import BLUE, GREY, INK, ORANGE, shortened

_MOST_IN_A_FOREST = 40  # tests
_MOST_RANKS = 400  # of more, so many are picked, evenly on a log scale
_MOST_LARGE_DOTS = 80
_MOST_LINES = 8  # tests that are followed over the looks
_MOST_LOOKS = 200
_MOST_RECORDS = 1_000
_LARGE_DOT = 26  # square points
_SMALL_DOT = 8
_LARGEST_PLOTTED = 1e100  # estimate, with its interval
# The authors' clocks may say anything, and matplotlib cannot draw every date.
_EARLIEST = datetime(1900, 1, 1)
_LATEST = datetime(3000, 1, 1)


def of_family(outcome: Outcome, family: FamilyOutcome) -> Iterator[Figure]:
    if not family.started or not family.is_open:
        return
    name = f"Family {family.family.id}"
    yield from graph_figure.of(outcome.plan, family.family, outcome.roster, family.rejection_order.tolist())
    if family.schedule.has_looks and not family.family.at:
        caption = f"{name}: values (solid) and their boundaries (dashed) by look."
        yield Figure(caption, partial(_draw_looks, outcome, family), height=2.8)
    if _has_thresholds_by_rank(family):
        yield Figure(f"{name}: each value against its threshold.", partial(_draw_ranks, family), height=2.8)
    yield from _forests(outcome, family)
    if "p" in family.shown_evidence and "p" in family.values and len(family.span) >= printed_tests.LONGEST_TABLE:
        yield Figure(f"{name}: all its p-values.", partial(_draw_histogram, family), height=2.4)


def _draw_looks(outcome: Outcome, family: FamilyOutcome, axes: Any) -> None:
    looks = family.schedule.shown[-_MOST_LOOKS:]
    rows = printed_tests.shown_rows(family)[:_MOST_LINES]
    rows_of_the_study = family.span.start + rows
    by_look = np.stack([numbers.floats(outcome.frame(look), family.evidence)[rows_of_the_study] for look in looks])
    lines = []
    for row, values in zip(rows, by_look.T, strict=True):
        (line,) = axes.plot(looks, _logs(values), marker="o", markersize=4)
        boundaries = _logs(_boundaries(family, row, looks))
        axes.plot(looks, boundaries, linestyle="--", marker="_", markersize=14, linewidth=1, color=line.get_color())
        lines.append(line)
    axes.set(xlabel="look", ylabel=family.evidence)
    axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    _label_logs(axes.yaxis)
    # Without the space, matplotlib would hide an id that starts with an underscore.
    labels = [" " + shortened(id_, 20) for id_ in family.values["id"].gather(rows)]
    axes.legend(lines, labels, loc="center left", bbox_to_anchor=(1, 0.5))


def _boundaries(family: FamilyOutcome, row: int, looks: list[int]) -> Floats:
    """Give what a test faced at each look, with NaN where it faced nothing."""
    if family.schedule.is_sequential:
        boundaries = np.array([family.boundary_faced(row, look) for look in looks])
    else:
        boundaries = np.full(len(looks), family.thresholds[row])
    return np.where(boundaries > 0, boundaries, np.nan)


def _has_thresholds_by_rank(family: FamilyOutcome) -> bool:
    if family.schedule.is_sequential or family.family.method.weights == "shares":
        return False
    return bool(family.tested.sum() > 2) and not np.isnan(family.thresholds).all()


def _draw_ranks(family: FamilyOutcome, axes: Any) -> None:
    is_sampled = family.tested.sum() > _MOST_RANKS
    rows = _rows_by_rank(family, is_sampled)
    ranks = family.ranks[rows]
    values = _deciding_values(family)[rows]
    thresholds = family.thresholds[rows]
    if is_sampled:
        ranks = _logs(ranks)
    is_in_logs = family.evidence not in ("w", "statistic")
    if is_in_logs:
        values = _logs(values)
        thresholds = _logs(thresholds)

    axes.plot(ranks, thresholds, color=ORANGE, label="threshold")
    dot_size = _SMALL_DOT if len(rows) > _MOST_LARGE_DOTS else _LARGE_DOT
    _draw_dots(axes, ranks, values, family.rejected[rows], dot_size)
    order = "rank" if family.family.method.shape in ("flat", "tree") else "order of testing"
    axes.set(xlabel=order, ylabel=family.evidence)
    axes.xaxis.get_major_locator().set_params(integer=True)
    if is_sampled:
        _label_logs(axes.xaxis)
    if is_in_logs:
        _label_logs(axes.yaxis)
    axes.legend()


def _rows_by_rank(family: FamilyOutcome, is_sampled: bool) -> Ints:
    tested_rows = np.flatnonzero(family.tested)
    ranks = family.ranks[tested_rows].astype(np.int64)
    row_at_rank = np.full(ranks.max() + 1, -1)  # -1 where no tested row has that rank
    row_at_rank[ranks] = tested_rows
    if is_sampled:
        sampled_ranks = np.unique(np.geomspace(1, ranks.max(), _MOST_RANKS).astype(np.int64))
        row_at_rank = row_at_rank[sampled_ranks]
    return row_at_rank[row_at_rank >= 0]


def _deciding_values(family: FamilyOutcome) -> Floats:
    """Give the values that decide the tests. A statistic is turned so that larger is stronger."""
    values = numbers.floats(family.values, family.evidence)
    if family.evidence != "statistic":
        return values
    if family.family.options.get("sides") == 1:
        return np.asarray(values * family.inputs.setup.signs)
    return np.abs(values)


def _forests(outcome: Outcome, family: FamilyOutcome) -> Iterator[Figure]:
    """Of the tests that have an interval, make one plot of the ratios and one of the rest."""
    indices = printed_tests.shown_rows(family)[:_MOST_IN_A_FOREST]
    tests = printed_tests.of_family(outcome, family, indices)
    estimate, lower, upper = _estimates_with_ends(family, indices)
    can_be_drawn = np.abs(estimate) + np.abs(lower) + np.abs(upper) < _LARGEST_PLOTTED  # not if any is missing
    is_called_a_ratio = np.array([directions.is_a_ratio(test.measure) for test in tests], bool)
    is_a_ratio = is_called_a_ratio & (lower > 0) & (estimate > 0)
    for are_ratios in (True, False):
        positions = np.flatnonzero(can_be_drawn & (is_a_ratio == are_ratios))
        if len(positions):
            yield _forest(family, indices[positions], [tests[position] for position in positions], are_ratios)


def _estimates_with_ends(family: FamilyOutcome, indices: Ints) -> list[Floats]:
    return [numbers.floats(family.values, name)[indices] for name in ("estimate", "lower", "upper")]


def _forest(family: FamilyOutcome, indices: Ints, tests: list[PrintedTest], are_ratios: bool) -> Figure:
    headers = EstimateHeaders.of(tests)
    unnamed_measure = "ratio" if are_ratios else "estimate"

    def draw(axes: Any) -> None:
        estimate, lower, upper = _estimates_with_ends(family, indices)
        heights = -np.arange(len(tests))
        for reference in {directions.reference(test.hypothesis, is_a_ratio=are_ratios) for test in tests}:
            axes.axvline(reference, color=GREY, linewidth=0.8, linestyle=":")
        axes.hlines(heights, lower, upper, color=INK, linewidth=1)
        _draw_dots(axes, estimate, heights, family.rejected[indices], _LARGE_DOT)
        axes.set_yticks(heights, [shortened(test.name, 28) for test in tests])
        axes.set(xlabel=shortened(headers.measure or unnamed_measure, 80), ylim=(heights[-1] - 0.7, 0.7))
        if are_ratios:
            _scale_for_ratios(axes)

    intervals = f"{headers.confidence} intervals".strip()
    caption = (
        f"Family {family.family.id}: estimates with their {intervals}, which are not adjusted. "
        "Filled points are rejected."
    )
    return Figure(caption, draw, height=0.8 + 0.22 * len(tests))


def _scale_for_ratios(axes: Any) -> None:
    """Use a log scale, so that half is as far from 1 as double."""
    from matplotlib.ticker import LogLocator, MaxNLocator

    axes.set_xscale("log")
    low, high = axes.get_xlim()
    if high / low < 8:
        axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    elif high / low < 1_000:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    else:
        axes.xaxis.set_major_locator(LogLocator(subs=(1,)))
    axes.xaxis.set_major_formatter(lambda ratio, _: f"{ratio:g}")
    axes.minorticks_off()


def _draw_histogram(family: FamilyOutcome, axes: Any) -> None:
    counts, edges = np.histogram(numbers.floats(family.values, "p"), bins=40, range=(0, 1))
    axes.stairs(counts, edges, fill=True, color=BLUE, alpha=0.75)
    axes.axhline(counts.mean(), color=ORANGE, label="if every null were true")
    axes.set(xlabel="p", ylabel="tests", xlim=(0, 1))
    axes.legend()


def timeline(ledger: Ledger) -> Figure:
    kinds: list[str] = list(dict.fromkeys(entry.record.kind for entry in ledger.entries))
    height = 0.9 + 0.25 * len(kinds)
    return Figure("The study's records, by the authors' clocks.", partial(_draw_timeline, ledger, kinds), height)


def _draw_timeline(ledger: Ledger, kinds: list[str], axes: Any) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    step = len(ledger.entries) // _MOST_RECORDS + 1
    records = [entry.record for entry in ledger.entries[::step]]
    times = [_drawable_time(record.time) for record in records]
    heights = [-kinds.index(record.kind) for record in records]
    dots = {"marker": "o", "markerfacecolor": BLUE, "markeredgecolor": BLUE}
    axes.step(times, heights, where="post", color=GREY, linewidth=0.7, **dots)
    axes.set_yticks([-row for row in range(len(kinds))], kinds)
    axes.set(ylim=(0.4 - len(kinds), 0.6), xlabel="UTC")
    locator = AutoDateLocator(minticks=2, maxticks=6)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))


def _drawable_time(recorded: str) -> datetime:
    time = datetime.fromisoformat(recorded.removesuffix("Z"))
    return min(max(time, _EARLIEST), _LATEST)


def _draw_dots(axes: Any, x: Any, y: Any, rejected: Bools, size: float) -> None:
    def scatter(chosen: Bools, label: str, face: str, edge: str) -> None:
        if chosen.any():
            axes.scatter(x[chosen], y[chosen], s=size, facecolors=face, edgecolors=edge, label=label, zorder=3)

    scatter(rejected, "rejected", face=BLUE, edge=BLUE)
    scatter(~rejected, "not rejected", face="white", edge=GREY)


def _logs(values: Floats) -> Floats:
    """Take logarithms for a linear axis, on which even 0 and infinity can then be drawn."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.clip(np.log10(values), -300, 300))


def _label_logs(axis: Any) -> None:
    """Label an axis of logarithms with the values themselves."""
    axis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    axis.set_major_formatter(lambda power, _: f"{10.0 ** min(power, 308):g}")
