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

    Ids that already stand in order need no search, which for ten million saves half a second.
    """
    if not _start_alike(wanted, known):
        return _search(wanted, known)
    positions = np.arange(len(wanted))
    if len(wanted) > len(known):
        positions[len(known) :] = _search(wanted.slice(len(known)), known)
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


def _search(wanted: pl.Series, known: pl.Series) -> Ints:
    if len(wanted) * 10 >= len(known):
        return _by_hash(wanted, known)
    # A long list is not sorted to find a few ids.
    candidates = np.flatnonzero(known.is_in(wanted.implode()).to_numpy())
    return _among(candidates, wanted, known)


def _among(candidates: Ints, wanted: pl.Series, known: pl.Series) -> Ints:
    """Locate ids that can only be at some positions of `known`."""
    places = _by_hash(wanted, known.gather(candidates))
    return np.append(candidates, -1)[places]


def _by_hash(wanted: pl.Series, known: pl.Series) -> Ints:
    """Find each id by its hash, and confirm it by its text. For ten million, this takes half the time of a join."""
    if wanted.is_empty() or known.is_empty():
        return np.full(len(wanted), -1)
    positions, hidden = _guess_by_hash(wanted, known)
    is_confirmed = wanted.eq_missing(known.rechunk().gather(positions))  # one piece is far quicker to gather from
    unconfirmed = (~is_confirmed).arg_true()
    positions[unconfirmed] = _among(hidden, wanted.gather(unconfirmed), known)
    return positions


def _guess_by_hash(wanted: pl.Series, known: pl.Series) -> tuple[Ints, Ints]:
    """Give a position in `known` for each wanted id; and the few that are hidden behind another with the same hash."""
    position_bits = max(len(wanted), len(known)).bit_length()
    seed = len(known)  # so that ids which share a hash once do not share it again
    known_hashes, known_order = _sorted_by_hash(known, position_bits, seed)
    wanted_hashes, wanted_order = _sorted_by_hash(wanted, position_bits, seed)
    guesses = np.empty(len(wanted), np.int64)
    guesses[wanted_order] = known_order.take(np.searchsorted(known_hashes, wanted_hashes), mode="clip")
    repeats_a_hash = known_hashes[1:] == known_hashes[:-1]
    return guesses, known_order[1:][repeats_a_hash].astype(np.int64)


def _sorted_by_hash(ids: pl.Series, position_bits: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Give the sorted hashes, and whose each is. A position rides in the last bits, which spares an argsort."""
    keys = ids.hash(seed).to_numpy(writable=True)
    keys <<= position_bits
    keys |= np.arange(len(ids), dtype=np.uint32)
    keys.sort()
    order = keys.astype(np.uint32)
    order &= (1 << position_bits) - 1
    keys >>= position_bits
    return keys, order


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
