"""Finding the registered hypothesis that a row means."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from ledger.procedures.core import Ints

_SHORT = 1_000
_LONG = 100_000
_FOOTNOTE = r"([*†‡§¶‖#ᵃ-ᵿʰ-ʸᶜ-ᶿ⁰¹²³⁴-⁹,\s]|\([a-z]\)|\[\w\])+$"
_TYPESET = {
    **dict.fromkeys(map(chr, [*range(32), *range(127, 160), 0xAD, 0x200B, 0xFFFD, 0xFFFE, 0xFFFF]), ""),
    **dict.fromkeys("\t\n\v\f\r\x1c\x1d\x1e\x1f\x85\u2028\u2029_-‐‑‒–—―−", " "),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”", '"'),
}
CALLED_EXPLORATORY = r"(?i)(^|[^-\w])(explorat|post.?hoc\b|not pre-?(specified|registered)|unregistered\b)"


def locate(wanted: pl.Series, known: pl.Series) -> Ints:
    """Where each of `wanted` stands in `known`, which has no repeats; -1 where it does not."""
    if max(len(wanted), len(known)) <= _SHORT:  # a join takes longer to start than this takes to finish
        places = {name: index for index, name in enumerate(known.to_list()) if name is not None}
        return np.array([places.get(name, -1) for name in wanted.to_list()], np.int64)
    if len(wanted) >= len(known) and wanted.head(100).equals(known.head(100)) and wanted.head(len(known)).equals(known):
        found = np.arange(len(wanted))
        found[len(known) :] = -1
    elif min(len(wanted), len(known)) > _LONG:
        found = _guess(wanted, known)
    else:
        return _join(wanted, known)
    if len(rest := np.flatnonzero(found < 0)):
        found[rest] = _join(wanted.gather(rest), known)
    return found


def _join(wanted: pl.Series, known: pl.Series) -> Ints:
    places = known.to_frame("key").with_row_index("at")
    if len(wanted) * 10 < len(known):
        places = places.filter(pl.col("key").is_in(wanted.implode()))
    found = wanted.to_frame("key").join(places, on="key", how="left", maintain_order="left")
    return found["at"].cast(pl.Int64).fill_null(-1).to_numpy(writable=True)


def _guess(wanted: pl.Series, known: pl.Series) -> Ints:
    """Pairs ids by sorting their hashes, in a third of a join's time. Each pair is then confirmed, or left at -1."""
    low = np.uint64((1 << max(len(wanted), len(known)).bit_length()) - 1)

    def keys(ids: pl.Series) -> Any:
        packed = _hashes(ids)
        packed &= ~low
        packed |= np.arange(len(ids), dtype=np.uint64)
        packed.sort()
        return packed

    with ThreadPoolExecutor(2) as pool:
        asked, held = pool.map(keys, (wanted, known))
    found = np.empty(len(wanted), np.int64)
    found[(asked & low).view(np.int64)] = held.take(np.searchsorted(held, asked & ~low), mode="clip") & low
    # In one piece, a long column is gathered from ten times as fast.
    found[wanted.ne_missing(known.rechunk().gather(found)).arg_true()] = -1
    return found


def _hashes(ids: pl.Series) -> Any:
    hashes = np.empty(len(ids), np.uint64)
    for start in range(0, len(ids), _LONG):  # in pieces, so that no second copy is ever held
        hashes[start : start + _LONG] = ids.slice(start, _LONG).hash().to_numpy()
    return hashes


def first_repeat(ids: pl.Series) -> int | None:
    """The position of the first id that has stood before."""
    hashes = _hashes(ids)
    hashes.sort()  # far quicker than a hash table of ten million strings
    if not (hashes[1:] == hashes[:-1]).any():
        return None
    repeats = (~ids.is_first_distinct()).arg_true()
    return int(repeats[0]) if len(repeats) else None


def folded(text: pl.Series) -> pl.Series:
    """Without the differences that typing and typesetting make."""
    plain = pl.first().str.normalize("NFKC").str.to_lowercase().str.replace_many(_TYPESET)
    spaced = plain.str.replace_all("  +", " ").str.replace_many({" / ": "/", " /": "/", "/ ": "/"}, leftmost=True)
    return text.to_frame().lazy().select(spaced.str.strip_chars(" .:")).collect().to_series()


def _unmarked(text: pl.Series) -> pl.Series:
    bare = text.str.replace(r"(?i)\s*[(\[](exploratory|post.?hoc|nominal|primary|secondary)[^()]*[)\]]", "")
    return folded(bare.str.replace(_FOOTNOTE, ""))


class Known:
    """Names to be looked up in, with their folded forms made once and only if needed."""

    def __init__(self, ids: pl.Series, labels: pl.Series | None = None) -> None:
        self.ids = ids
        self._columns = [ids] if labels is None else [ids, labels]
        self._usable: dict[tuple[int, bool], tuple[pl.Series, Ints]] = {}

    def match(self, wordings: pl.Series, *, loosely: bool = True) -> Ints:
        """The hypothesis that each wording means, or -1: by id, by label, then by either as typeset."""
        found = locate(wordings, self.ids)
        named = wordings.is_not_null().to_numpy()
        cleaners = (None, folded, _unmarked) if loosely else (None,)
        for clean, column in list(product(cleaners, range(len(self._columns))))[1:]:
            if len(left := np.flatnonzero((found < 0) & named)):
                names, places = self._distinct(column, clean is not None)
                asked = wordings.gather(left)
                found[left] = places[locate(clean(asked) if clean else asked, names)]
        return found

    def _distinct(self, column: int, fold: bool) -> tuple[pl.Series, Ints]:
        """A wording that two hypotheses share means neither."""
        if (column, fold) not in self._usable:
            names = folded(self._columns[column]) if fold else self._columns[column]
            usable = names.is_not_null() & names.is_unique()
            self._usable[column, fold] = names.filter(usable), np.append(np.flatnonzero(usable.to_numpy()), -1)
        return self._usable[column, fold]
