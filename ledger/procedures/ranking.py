"""Putting values in order along the last axis, and putting them back."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ledger.procedures.core import Floats, Ints

_LEAST_FOR_THREADS = 500_000  # values
_ALL_BUT_THE_SIGN = 2**63 - 1  # as a mask of bits; it makes -0.0 into 0.0


def sort(values: Floats) -> tuple[Ints, Floats]:
    """Give the stable order of non-negative values, smallest first, and the values in that order."""
    if values.ndim == 1:
        return _sort_by_bits(values)
    order = np.argsort(values, axis=-1, kind="stable")
    return order, np.take_along_axis(values, order, axis=-1)


def strongest_first(values: Floats) -> tuple[Ints, Floats]:
    """Give the stable order of values of either sign, largest first, and the values in that order."""
    order = np.argsort(-values, axis=-1, kind="stable")
    return order, np.take_along_axis(values, order, axis=-1)


def unsort(order: Ints, ordered: Floats) -> Floats:
    """Put values that follow `order` back in input order."""
    values = np.empty(order.shape)

    def scatter(part: slice) -> None:
        values[order[part]] = ordered[part]

    if order.ndim == 1:
        _in_halves(len(order), scatter)
    else:
        np.put_along_axis(values, order, ordered, axis=-1)
    return values


def ranks(count: int) -> Floats:
    return np.arange(1.0, count + 1)


def least_from_right(values: Floats) -> Floats:
    """Replace each value, in place, by the least of itself and all that follow."""
    backwards = values[..., ::-1]
    np.minimum.accumulate(backwards, axis=-1, out=backwards)
    return values


def _sort_by_bits(values: Floats) -> tuple[Ints, Floats]:
    """Do the work of argsort with a plain sort, which is several times faster on a long vector.

    Non-negative floats order as their bits do. Each value's key gives up its low bits to carry the value's index.
    """
    index_bits = max(len(values) - 1, 1).bit_length()
    index_mask = (1 << index_bits) - 1
    keys = values.view(np.int64) & (_ALL_BUT_THE_SIGN ^ index_mask)
    order = np.arange(len(values))
    keys |= order
    keys.sort()
    np.bitwise_and(keys, index_mask, out=order)
    ordered = np.empty(len(values))

    def gather(part: slice) -> None:
        values.take(order[part], out=ordered[part], mode="wrap")  # the default mode writes through a buffer

    _in_halves(len(values), gather)

    # Values that differ only in the bits that were given up are still in input order.
    descents = np.flatnonzero(ordered[1:] < ordered[:-1])
    if len(descents):
        unsorted = _near_ties(keys, descents, index_mask)
        resorted = unsorted[np.argsort(ordered[unsorted], kind="stable")]
        order[unsorted] = order[resorted]
        ordered[unsorted] = ordered[resorted]
    return order, ordered


def _near_ties(keys: Ints, positions: Ints, index_mask: int) -> Ints:
    """Find the positions of all the sorted keys that have the same high bits as a key at one of `positions`."""
    high_bits = keys[positions] & ~index_mask
    distinct = high_bits[np.diff(high_bits, prepend=-1) > 0]
    starts = np.searchsorted(keys, distinct)
    ends = np.searchsorted(keys, distinct | index_mask, side="right")
    # This joins range(start, end) of all the runs, with no loop.
    sizes = ends - starts
    return np.asarray(np.arange(sizes.sum()) + np.repeat(ends - np.cumsum(sizes), sizes))


def _in_halves(count: int, work: Callable[[slice], None]) -> None:
    """Gathering and scattering mostly wait for memory, so two threads take half the time."""
    if count < _LEAST_FOR_THREADS:
        work(slice(None))
        return
    halves = [slice(count // 2), slice(count // 2, None)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, halves))
