"""The figure of a graph or a sequence of hypotheses: where the level starts, and where each rejection passes it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from msgspec import Struct

from ledger.decide import engine
from ledger.decide.roster import Roster
from ledger.model.plan import Family, Plan
from ledger.procedures.core import Floats
from ledger.report.document import Figure
from ledger.report.writers.drawing import BLUE, GREY, INK, shortened

_MOST_NODES = 16
_WIDTH_OF_THE_RING = 2.2  # for a height of 1
_BEND = 0.14  # of two opposite edges, which would otherwise lie on each other
_LABEL_AT = 0.42  # of the way along an edge; short of the middle, where edges cross
_BULGE_AT_THE_LABEL = 0.49  # of an edge's bend


class _Graph(Struct, frozen=True):
    ids: list[str]
    shares: Floats
    edges: Floats
    """The share that each node passes to each other."""
    rejection_order: Sequence[int]


def of(plan: Plan, family: Family, roster: Roster, rejection_order: Sequence[int] = ()) -> Iterator[Figure]:
    """Give the figure, if the family's procedure has an order and its hypotheses are few enough to draw."""
    size = len(roster.spans[family.id])
    if family.method.shape != "ordered" or not 2 <= size <= _MOST_NODES:
        return
    setup = engine.setup_of(plan, family, roster)
    edges = np.eye(size, k=1) if setup.transitions is None else setup.transitions
    graph = _Graph(list(setup.ids), engine.starting_shares(plan, family, roster), edges, rejection_order)
    caption = f"Family {family.id}: starting shares of the level, and where each goes."
    if rejection_order:
        caption += (
            " Filled hypotheses were rejected in the order numbered, and passed their level along the bold edges."
        )
    height = 1.2 if size == 2 else 3.2
    yield Figure(caption, partial(_draw, graph), height)


def _draw(graph: _Graph, axes: Any) -> None:
    size = len(graph.ids)
    angles = np.pi / 2 + np.pi / size - 2 * np.pi * np.arange(size) / size  # clockwise, from the top left
    centres = np.column_stack([_WIDTH_OF_THE_RING * np.cos(angles), np.sin(angles)])
    boxes = [_draw_node(axes, graph, node, centre) for node, centre in enumerate(centres)]
    for source, target in zip(*np.nonzero(graph.edges), strict=True):
        _draw_edge(axes, graph, int(source), int(target), centres, boxes)
    heights = centres[:, 1]
    axes.set(xlim=(-3, 3), ylim=(heights.min() - 0.5, heights.max() + 0.5), aspect="equal")
    axes.set_axis_off()


def _draw_node(axes: Any, graph: _Graph, node: int, centre: Floats) -> Any:
    """Return the box, at whose sides the edges end."""
    text = f"{shortened(graph.ids[node], 18)}\nshare {graph.shares[node]:.3g}"
    if node in graph.rejection_order:
        text = f"{graph.rejection_order.index(node) + 1}. {text}"
        text_colour = "white"
        box_colours = {"facecolor": BLUE, "edgecolor": BLUE}
    else:
        text_colour = INK
        box_colours = {"facecolor": "white", "edgecolor": GREY}
    box = {"boxstyle": "round,pad=0.45", **box_colours}
    label = axes.text(*centre, text, ha="center", va="center", color=text_colour, bbox=box, fontsize=8.5)
    return label.get_bbox_patch()


def _draw_edge(axes: Any, graph: _Graph, source: int, target: int, centres: Floats, boxes: list[Any]) -> None:
    was_taken = source in graph.rejection_order
    colour = BLUE if was_taken else GREY
    line_width = 1.8 if was_taken else 0.9
    bend = _BEND if graph.edges[target, source] else 0.0
    arrow = {
        "arrowstyle": "-|>",
        "color": colour,
        "linewidth": line_width,
        "connectionstyle": f"arc3,rad={bend}",
        "patchA": boxes[source],
        "patchB": boxes[target],
    }
    axes.annotate("", centres[target], centres[source], arrowprops=arrow)

    along = centres[target] - centres[source]
    across = np.array([along[1], -along[0]])
    label_at = centres[source] + _LABEL_AT * along + bend * _BULGE_AT_THE_LABEL * across
    share = f"{graph.edges[source, target]:.3g}"
    axes.text(*label_at, share, ha="center", va="center", color=colour, fontsize=8, backgroundcolor="white")
