"""Finding the registered hypothesis that a row means, among up to a hundred million."""

import numpy as np
import polars as pl

from ledger.procedures.core import Ints

CALLED_EXPLORATORY = r"(?i)(^|[^-\w])(explorat|post.?hoc\b|not pre-?(specified|registered)|unregistered\b)"

_FEW = 100  # ids
_PIECE = 100_000  # ids
_FOOTNOTE_MARKS = r"([*†‡§¶‖#ᵃ-ᵿʰ-ʸᶜ-ᶿ⁰¹²³⁴-⁹,\s]|\([a-z]\)|\[\w\])+$"  # "Pain†", "Pain (a)", "Pain [1]"
_ROLE_IN_BRACKETS = r"(?i)\s*[(\[](exploratory|post.?hoc|nominal|primary|secondary)[^()]*[)\]]"
_INVISIBLE = map(chr, [*range(32), *range(127, 160), 0xAD, 0x200B, 0xFFFD, 0xFFFE, 0xFFFF])
_PLAIN_CHARACTERS = {
    **dict.fromkeys(_INVISIBLE, ""),
    **dict.fromkeys("\t\n\v\f\r\x1c\x1d\x1e\x1f\x85\u2028\u2029_-‐‑‒–—―−", " "),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”", '"'),
}
_CLOSED_SLASHES = {" / ": "/", " /": "/", "/ ": "/"}


def locate(wanted: pl.Series, known: pl.Series) -> Ints:
    """Give the position of each wanted id in `known`, which has no repeats, or -1 where it is absent.

    The join defines the answer. It is spared the ids that already stand in order, which for ten million saves two
    seconds (`benchmarks/shortcuts.py`).
    """
    if not _start_alike(wanted, known):
        return _by_join(wanted, known)
    positions = np.arange(len(wanted))
    if len(wanted) > len(known):
        positions[len(known) :] = _by_join(wanted.slice(len(known)), known)
    return positions


def _start_alike(wanted: pl.Series, known: pl.Series) -> bool:
    """Tell whether one list is the start of the other. Results and reports mostly keep the registered order."""
    shared = min(len(wanted), len(known))
    if not wanted.head(min(shared, _FEW)).equals(known.head(min(shared, _FEW))):
        return False
    if shared <= _FEW:
        return True
    # `Series.equals` would first copy two long columns into the same chunks.
    columns = [wanted.head(shared).to_frame("wanted").lazy(), known.head(shared).to_frame("known").lazy()]
    are_equal = pl.col("wanted").eq_missing(pl.col("known")).all()
    return bool(pl.concat(columns, how="horizontal").select(are_equal).collect().item())


def _by_join(wanted: pl.Series, known: pl.Series) -> Ints:
    places = known.to_frame("id").with_row_index("position")
    if len(wanted) * 10 < len(known):  # so that no hash table is built of a long list, to find a few ids
        places = places.filter(pl.col("id").is_in(wanted.implode()))
    joined = wanted.to_frame("id").join(places, on="id", how="left", maintain_order="left")
    return joined["position"].cast(pl.Int64).fill_null(-1).to_numpy(writable=True)


def first_repeat(ids: pl.Series) -> int | None:
    """Give the position of the first id that has stood before."""
    hashes = np.empty(len(ids), np.uint64)
    for start in range(0, len(ids), _PIECE):  # so that no second copy is ever held
        hashes[start : start + _PIECE] = ids.slice(start, _PIECE).hash().to_numpy()
    hashes.sort()  # far quicker than a hash table of ten million strings
    if not (hashes[1:] == hashes[:-1]).any():
        return None
    repeats = (~ids.is_first_distinct()).arg_true()
    return int(repeats[0]) if len(repeats) else None


def folded(text: pl.Series) -> pl.Series:
    """Remove the differences that typing and typesetting make: "Quality-of-Life:" becomes "quality of life"."""
    plain = pl.first().str.normalize("NFKC").str.to_lowercase().str.replace_many(_PLAIN_CHARACTERS)
    spaced = plain.str.replace_all("  +", " ").str.replace_many(_CLOSED_SLASHES, leftmost=True)
    return text.to_frame().lazy().select(spaced.str.strip_chars(" .:")).collect().to_series()


def _folded_without_marks(text: pl.Series) -> pl.Series:
    return folded(text.str.replace(_ROLE_IN_BRACKETS, "").str.replace(_FOOTNOTE_MARKS, ""))


class Known:
    """The ids and labels that wordings are looked up in. Their folded forms are made once, and only if needed."""

    def __init__(self, ids: pl.Series, labels: pl.Series | None = None) -> None:
        self.ids = ids
        self._columns = [ids] if labels is None else [ids, labels]
        self._distinct_names: dict[tuple[int, bool], tuple[pl.Series, Ints]] = {}

    def match(self, wordings: pl.Series, *, loosely: bool = True) -> Ints:
        """Give the hypothesis that each wording means, or -1: by id, by label, then by either as it may be typeset."""
        positions = locate(wordings, self.ids)
        has_wording = wordings.is_not_null().to_numpy()
        cleaners = (None, folded, _folded_without_marks) if loosely else (None,)
        attempts = [(clean, column) for clean in cleaners for column in range(len(self._columns))]
        for clean, column in attempts[1:]:  # the first, by the very id, is done
            unplaced = np.flatnonzero((positions < 0) & has_wording)
            if not len(unplaced):
                break
            names, owners = self._distinct(column, is_folded=clean is not None)
            wanted = wordings.gather(unplaced)
            if clean:
                wanted = clean(wanted)
            positions[unplaced] = owners[locate(wanted, names)]
        return positions

    def _distinct(self, column: int, *, is_folded: bool) -> tuple[pl.Series, Ints]:
        """Give the names that only one hypothesis has, and whose each is. The last owner, for no name, is -1."""
        if (column, is_folded) not in self._distinct_names:
            names = self._columns[column]
            if is_folded:
                names = folded(names)
            is_distinct = names.is_not_null() & names.is_unique()
            owners = np.append(np.flatnonzero(is_distinct.to_numpy()), -1)
            self._distinct_names[column, is_folded] = names.filter(is_distinct), owners
        return self._distinct_names[column, is_folded]
