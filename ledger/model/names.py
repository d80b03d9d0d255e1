"""Finding the registered hypothesis that a row means."""

import numpy as np
import polars as pl

from ledger.procedures.core import Ints

_FOOTNOTE = r"([*†‡§¶‖#ᵃ-ᵿʰ-ʸᶜ-ᶿ⁰¹²³⁴-⁹,\s]|\([a-z]\)|\[\w\])+$"
EXPLORATORY = r"(?i)\bexplorat|\bpost.?hoc\b|not pre-?(specified|registered)|\bunregistered\b"


def locate(wanted: pl.Series, known: pl.Series) -> Ints:
    """Where each of `wanted` stands in `known`, which has no repeats; -1 where it does not."""
    if len(wanted) == len(known) and wanted.head(100).equals(known.head(100)) and wanted.equals(known):
        return np.arange(len(known))
    found = wanted.to_frame("key").join(
        known.to_frame("key").with_row_index("at"), on="key", how="left", maintain_order="left"
    )
    return found["at"].cast(pl.Int64).fill_null(-1).to_numpy(writable=True)


def first_repeat(ids: pl.Series) -> int | None:
    """The position of the first id that has stood before."""
    hashes = ids.hash().to_numpy(writable=True)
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


def match(wordings: pl.Series, ids: pl.Series, labels: pl.Series | None = None) -> Ints:
    """The hypothesis that each wording means, or -1: by id, by label, then by either as typeset."""
    found = locate(wordings, ids)
    known = [ids] if labels is None else [ids, labels]
    attempts = [(clean, each) for clean in (None, folded, _unmarked) for each in known]
    for clean, names in attempts[1:]:
        left = np.flatnonzero(found < 0)
        if len(left):
            asked = wordings.gather(left)
            found[left] = _among(clean(asked), folded(names)) if clean else _among(asked, names)
    return found
