"""Sorting with the permutation, several times faster than argsort on long vectors."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ledger.procedures.core import Floats, Ints

_LONG = 500_000


def _in_halves(count: int, work: Callable[[slice], object]) -> None:
    """Gathering and scattering mostly wait for memory, so two threads take half the time."""
    if count < _LONG:
        work(slice(None))
        return
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, [slice(count // 2), slice(count // 2, None)]))


def sort(values: Floats) -> tuple[Ints, Floats]:
    """The stable order of non-negative values along the last axis, and the values in that order."""
    if values.ndim > 1:
        order = np.argsort(values, axis=-1, kind="stable")
        return order, np.take_along_axis(values, order, axis=-1)
    # Non-negative floats order as their bits do. Each key gives up its low bits to carry its own
    # index, so a plain sort does the work of argsort, except among values that agree in the high bits.
    low = (1 << max(len(values) - 1, 1).bit_length()) - 1
    keys = values.view(np.int64) & (np.iinfo(np.int64).max ^ low)  # this also drops the sign of -0.0
    order = np.arange(len(values))
    keys |= order
    keys.sort()
    np.bitwise_and(keys, low, out=order)
    ordered = np.empty(len(values))
    _in_halves(len(values), lambda part: values.take(order[part], out=ordered[part], mode="wrap"))
    wrong = np.flatnonzero(ordered[1:] < ordered[:-1])
    if len(wrong):
        runs = keys[wrong] & ~low
        runs = runs[np.diff(runs, prepend=-1) > 0]
        starts, ends = np.searchsorted(keys, runs), np.searchsorted(keys, runs | low, side="right")
        sizes = ends - starts
        near = np.arange(sizes.sum()) + np.repeat(ends - np.cumsum(sizes), sizes)
        mended = near[np.argsort(ordered[near], kind="stable")]
        order[near], ordered[near] = order[mended], ordered[mended]
    return order, ordered


def strongest_first(values: Floats) -> tuple[Ints, Floats]:
    """The order from largest to smallest, for values of either sign, and the values in that order."""
    order = np.argsort(-values, axis=-1, kind="stable")
    return order, np.take_along_axis(values, order, axis=-1)


def unsort(order: Ints, ordered: Floats) -> Floats:
    """Put values that follow `order` back in input order."""
    values = np.empty(order.shape)
    if order.ndim > 1:
        np.put_along_axis(values, order, ordered, axis=-1)
    else:
        _in_halves(len(order), lambda part: values.__setitem__(order[part], ordered[part]))
    return values


def ranks(count: int) -> Floats:
    return np.arange(1.0, count + 1)


def least_from_right(values: Floats) -> Floats:
    """In place: each value becomes the least of itself and all that follow."""
    np.minimum.accumulate(values[..., ::-1], axis=-1, out=values[..., ::-1])
    return values
