"""Plots, for where people would rather look than read. matplotlib is imported only to render one."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np

from ledger.decide import directions, engine
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.decide.roster import Roster
from ledger.frames import numbers
from ledger.model.chain import Ledger
from ledger.model.plan import Family, Plan
from ledger.procedures.core import Bools, Floats, Ints
from ledger.report.document import Figure, one_line
from ledger.report.study import printed_tests
from ledger.report.study.printed_tests import Headers, Printed
from ledger.report.writers.drawing import BLUE, GREY, INK, ORANGE

_MOST_NAMED = 40
_MOST_NODES = 16


def _name(text: str, most: int = 28) -> str:
    text = one_line(text)
    return text if len(text) <= most else text[: most - 1] + "…"


def _logs(values: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.clip(np.log10(values), -300, 300))


def _log_ticks(axis: Any) -> None:
    axis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    axis.set_major_formatter(lambda power, _: f"{10.0 ** min(power, 308):g}")


def _dots(axes: Any, x: Any, y: Any, rejected: Bools, size: float = 26) -> None:
    for chosen, label, face, edge in (
        (rejected, "rejected", BLUE, BLUE),
        (~rejected, "not rejected", "white", GREY),
    ):
        if chosen.any():
            axes.scatter(x[chosen], y[chosen], s=size, facecolors=face, edgecolors=edge, label=label, zorder=3)


def of_family(outcome: Outcome, each: FamilyOutcome) -> Iterator[Figure]:
    if not each.started or not each.is_open:
        return
    yield from _graph(outcome.plan, each.family, outcome.roster, each)
    if each.schedule.has_looks and not each.family.at:
        yield from _by_look(outcome, each)
    has_thresholds = not each.schedule.is_sequential and each.family.method.weights != "shares"
    if has_thresholds and each.tested.sum() > 2 and not np.isnan(each.thresholds).all():
        yield _ordered(each)
    yield from _forests(outcome, each)
    if "p" in each.shown_evidence and "p" in each.values and len(each.span) >= printed_tests.LONG:
        yield _histogram(each)


def _ordered(each: FamilyOutcome) -> Figure:
    def draw(axes: Any) -> None:
        rows = np.flatnonzero(each.tested)
        by_rank = np.zeros(int(each.ranks[rows].max()) + 1, np.int64) - 1
        by_rank[each.ranks[rows].astype(np.int64)] = rows
        long = len(rows) > 400
        rows = by_rank[np.unique(np.geomspace(1, len(by_rank) - 1, 400).astype(np.int64))] if long else by_rank
        rows = rows[rows >= 0]
        is_linear = each.evidence in ("w", "statistic")
        scale = np.asarray if is_linear else _logs
        values = numbers.floats(each.values, each.evidence)
        if each.evidence == "statistic":
            values = values * each.given.setup.signs if each.family.options.get("sides") == 1 else np.abs(values)
        ranks = _logs(each.ranks[rows]) if long else each.ranks[rows]
        axes.plot(ranks, scale(each.thresholds[rows]), color=ORANGE, label="threshold")
        _dots(
            axes,
            ranks,
            scale(values[rows]),
            each.rejected[rows],
            8 if len(rows) > 80 else 26,
        )
        axes.set(
            xlabel="rank" if each.family.method.shape in ("flat", "tree") else "order of testing",
            ylabel=each.evidence,
        )
        axes.xaxis.get_major_locator().set_params(integer=True)
        for axis in [axes.xaxis] * long + [axes.yaxis] * (not is_linear):
            _log_ticks(axis)
        axes.legend()

    return Figure(f"Family {each.family.id}: each value against its threshold.", draw, 2.8)


def _forests(outcome: Outcome, family: FamilyOutcome) -> Iterator[Figure]:
    """One for the ratios and one for the rest, of the tests that have an interval."""
    indices = printed_tests.shown_rows(family)[:_MOST_NAMED]
    tests = printed_tests.of_family(outcome, family, indices)
    estimate, lower, upper = (numbers.floats(family.values, name)[indices] for name in ("estimate", "lower", "upper"))
    is_whole = np.abs(estimate) + np.abs(lower) + np.abs(upper) < 1e100
    is_a_ratio = np.array([directions.is_a_ratio(test.measure) for test in tests], bool) & (lower > 0) & (estimate > 0)
    for are_ratios in (True, False):
        if len(places := np.flatnonzero(is_whole & (is_a_ratio == are_ratios))):
            yield _forest(family, indices[places], [tests[place] for place in places], are_ratios)


def _forest(family: FamilyOutcome, indices: Ints, tests: list[Printed], are_ratios: bool) -> Figure:
    estimate, lower, upper = (numbers.floats(family.values, name)[indices] for name in ("estimate", "lower", "upper"))
    headers = Headers.of(tests)

    def draw(axes: Any) -> None:
        y = -np.arange(len(tests))
        for reference in {directions.reference(test.hypothesis, is_a_ratio=are_ratios) for test in tests}:
            axes.axvline(reference, color=GREY, linewidth=0.8, linestyle=":")
        axes.hlines(y, lower, upper, color=INK, linewidth=1)
        _dots(axes, estimate, y, family.rejected[indices])
        axes.set_yticks(y, [_name(test.name) for test in tests])
        axes.set(xlabel=_name(headers.measure or ("ratio" if are_ratios else "estimate"), 80), ylim=(y[-1] - 0.7, 0.7))
        if are_ratios:
            _as_ratios(axes)

    caption = (
        f"Family {family.family.id}: estimates with their {f'{headers.confidence} intervals'.strip()}, which are not "
        "adjusted. Filled points are rejected."
    )
    return Figure(caption, draw, 0.8 + 0.22 * len(tests))


def _as_ratios(axes: Any) -> None:
    """A log scale, so that half is as far from 1 as double."""
    from matplotlib.ticker import LogLocator, MaxNLocator

    axes.set_xscale("log")
    low, high = axes.get_xlim()
    is_narrow = high / low < 8
    steps = (1, 2, 5) if high / low < 1_000 else (1,)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]) if is_narrow else LogLocator(subs=steps))
    axes.xaxis.set_major_formatter(lambda ratio, _: f"{ratio:g}")
    axes.minorticks_off()


def _histogram(each: FamilyOutcome) -> Figure:
    def draw(axes: Any) -> None:
        counts, edges = np.histogram(numbers.floats(each.values, "p"), bins=40, range=(0, 1))
        axes.stairs(counts, edges, fill=True, color=BLUE, alpha=0.75)
        axes.axhline(counts.mean(), color=ORANGE, label="if every null were true")
        axes.set(xlabel="p", ylabel="tests", xlim=(0, 1))
        axes.legend()

    return Figure(f"Family {each.family.id}: all its p-values.", draw, 2.4)


def _by_look(outcome: Outcome, each: FamilyOutcome) -> Iterator[Figure]:
    looks = each.schedule.shown[-200:]
    rows = printed_tests.shown_rows(each)[:8]

    def draw(axes: Any) -> None:
        values = np.stack(
            [numbers.floats(outcome.frame(look), each.evidence)[each.span.start + rows] for look in looks]
        )
        needed = np.stack([each.thresholds[rows]] * len(looks))
        if each.schedule.is_sequential:
            needed = np.array([[each.boundary_faced(row, look) for row in rows] for look in looks])
        lines = []
        for place in range(len(rows)):
            lines += axes.plot(looks, _logs(values[:, place]), marker="o", markersize=4)
            faced = np.where(needed[:, place] > 0, needed[:, place], np.nan)
            axes.plot(
                looks,
                _logs(faced),
                linestyle="--",
                marker="_",
                markersize=14,
                linewidth=1,
                color=lines[-1].get_color(),
            )
        axes.set(xlabel="look", ylabel=each.evidence)
        axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        _log_ticks(axes.yaxis)
        axes.legend(
            lines,
            [" " + _name(id_, 20) for id_ in each.values["id"].gather(rows)],
            loc="center left",
            bbox_to_anchor=(1, 0.5),
        )

    yield Figure(f"Family {each.family.id}: values (solid) and their boundaries (dashed) by look.", draw, 2.8)


def planned_graph(plan: Plan, family: Family, roster: Roster) -> Iterator[Figure]:
    return _graph(plan, family, roster, None)


def _graph(plan: Plan, family: Family, roster: Roster, each: FamilyOutcome | None) -> Iterator[Figure]:
    m = len(roster.spans[family.id])
    if family.method.shape != "ordered" or not 2 <= m <= _MOST_NODES:
        return
    setup, shares = engine.setup_of(plan, family, roster), engine.starting_shares(plan, family, roster)
    edges = np.eye(m, k=1) if setup.transitions is None else setup.transitions
    path: Ints = each.rejection_order if each else np.arange(0)

    def draw(axes: Any) -> None:
        angles = np.pi / 2 + np.pi / m - 2 * np.pi * np.arange(m) / m
        places = np.column_stack([2.2 * np.cos(angles), np.sin(angles)])
        boxes = []
        for node, place in enumerate(places):
            step = f"{path.tolist().index(node) + 1}. " if node in path else ""
            box = {
                "boxstyle": "round,pad=0.45",
                "facecolor": BLUE if step else "white",
                "edgecolor": BLUE if step else GREY,
            }
            text = f"{step}{_name(setup.ids[node], 18)}\nshare {shares[node]:.3g}"
            boxes.append(
                axes.text(
                    *place,
                    text,
                    ha="center",
                    va="center",
                    color="white" if step else INK,
                    bbox=box,
                    fontsize=8.5,
                )
            )
        for source, target in zip(*np.nonzero(edges), strict=True):
            colour, bend = BLUE if source in path else GREY, 0.14 if edges[target, source] else 0.0
            arrow = {
                "arrowstyle": "-|>", "color": colour, "linewidth": 1.8 if source in path else 0.9,
                "connectionstyle": f"arc3,rad={bend}",
                "patchA": boxes[source].get_bbox_patch(), "patchB": boxes[target].get_bbox_patch(),
            }  # fmt: skip
            axes.annotate("", places[target], places[source], arrowprops=arrow)
            along = places[target] - places[source]
            spot = places[source] + 0.42 * along + bend * 0.49 * np.array([along[1], -along[0]])
            axes.text(
                *spot,
                f"{edges[source, target]:.3g}",
                ha="center",
                va="center",
                color=colour,
                fontsize=8,
                backgroundcolor="white",
            )
        axes.set(xlim=(-3, 3), ylim=(places[:, 1].min() - 0.5, places[:, 1].max() + 0.5), aspect="equal")
        axes.set_axis_off()

    taken = (
        " Filled hypotheses were rejected in the order numbered, and passed their level along the bold edges."
        if len(path)
        else ""
    )
    yield Figure(
        f"Family {family.id}: starting shares of the level, and where each goes.{taken}",
        draw,
        1.2 if m == 2 else 3.2,
    )


def timeline(ledger: Ledger) -> Figure:
    def draw(axes: Any) -> None:
        from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

        entries = ledger.entries[:: len(ledger.entries) // 1000 + 1]
        rows = [-kinds.index(entry.record.kind) for entry in entries]
        times = [
            min(
                max(datetime.fromisoformat(entry.record.time[:-1]), datetime(1900, 1, 1)),
                datetime(3000, 1, 1),
            )
            for entry in entries
        ]
        axes.step(
            times,
            rows,
            where="post",
            color=GREY,
            linewidth=0.7,
            marker="o",
            markerfacecolor=BLUE,
            markeredgecolor=BLUE,
        )
        axes.set_yticks([-row for row in range(len(kinds))], kinds)
        axes.set(ylim=(0.4 - len(kinds), 0.6), xlabel="UTC")
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=6))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))

    kinds = list(dict.fromkeys(entry.record.kind for entry in ledger.entries))
    return Figure("The study's records, by the authors' clocks.", draw, 0.9 + 0.25 * len(kinds))
