"""Text that goes on in the next line."""

import re

from ledger.patterns import pattern

_BREAKS = ("\x02", "\ufffe")  # PDFium's marks for a hyphen that ends a line
_KEEPS_ITS_HYPHEN = pattern(
    r"(?i)(?<![^\W\d])(?:p|q|t|z|non|pre|post|self|co|one|two|per|follow|intention|to|long|short|high|low|well|\w+ed)$"
)
_ENDS_A_COMPOUND = pattern(r"(?:wide|wise|sided|tailed|values?|hoc|term|based|adjusted|corrected|related|free)\b")


def joined(text: str, line: str) -> str:
    """A word that was broken at the line's end is made whole, and a compound keeps its hyphen."""
    if text.endswith((*_BREAKS, "-")):
        stem = text[:-1]
        is_broken = stem[-1:].islower() and line[:1].islower() and not _KEEPS_ITS_HYPHEN.search(stem[-20:])
        is_broken &= not _ENDS_A_COMPOUND.match(line)
        return stem + line if is_broken else f"{stem}-{line}"
    if re.search(r"\w[–—/]$|(?:^|[ (\[=])[−–]$", text[-2:]):
        return text + line
    return f"{text} {line}".strip()
