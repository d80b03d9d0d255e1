"""Finding the registered hypothesis that a row means."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl

from ledger.procedures.core import Ints

_SHORT = 1_000
_LONG = 100_000
_FOOTNOTE = r"([*†‡§¶‖#ᵃ-ᵿʰ-ʸᶜ-ᶿ⁰¹²³⁴-⁹,\s]|\([a-z]\)|\[\w\])+$"
EXPLORATORY = r"(?i)\bexplorat|\bpost.?hoc\b|not pre-?(specified|registered)|\bunregistered\b"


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
    plain = text.str.normalize("NFKC").str.to_lowercase().str.replace_all("[‘’]", "'")
    plain = plain.str.replace_all("[“”]", '"').str.replace_all(
        r"[\u00ad\u200b\ufffd\ufffe\uffff\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]", ""
    )
    return plain.str.replace_all(r"[\s_\-‐-―−]+", " ").str.replace_all(" ?/ ?", "/").str.strip_chars(" .:")


def _unmarked(text: pl.Series) -> pl.Series:
    bare = text.str.replace(r"(?i)\s*[(\[](exploratory|post.?hoc|nominal|primary|secondary)[^()]*[)\]]", "")
    return folded(bare.str.replace(_FOOTNOTE, ""))


def _among(wanted: pl.Series, known: pl.Series) -> Ints:
    """`locate`, for a `known` with blanks and repeats; a repeated wording means nobody."""
    usable = (known.is_not_null() & known.is_unique()).arg_true()
    return np.append(usable.to_numpy().astype(np.int64), -1)[locate(wanted, known.gather(usable))]


def match(wordings: pl.Series, ids: pl.Series, labels: pl.Series | None = None, *, loosely: bool = True) -> Ints:
    """The hypothesis that each wording means, or -1: by id, by label, then by either as typeset."""
    found = locate(wordings, ids)
    named = wordings.is_not_null().to_numpy()
    known = [ids] if labels is None else [ids, labels]
    attempts = [(clean, each) for clean in ((None, folded, _unmarked) if loosely else (None,)) for each in known]
    for clean, names in attempts[1:]:
        left = np.flatnonzero((found < 0) & named)
        if len(left):
            asked = wordings.gather(left)
            found[left] = _among(clean(asked), folded(names)) if clean else _among(asked, names)
    return found
