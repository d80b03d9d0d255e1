"""Text that goes on in the next line."""

from ledger.patterns import pattern

LINE_END_HYPHENS = "\x02\ufffe"
"""PDFium gives one of these for a hyphen that ends a line."""

_HYPHENS = (*LINE_END_HYPHENS, "-")
_FIRST_HALVES = r"p|q|t|z|non|pre|post|self|co|one|two|per|follow|intention|to|long|short|high|low|well|\w+ed"
_SECOND_HALVES = r"wide|wise|sided|tailed|values?|hoc|term|based|adjusted|corrected|related|free"
_STARTS_A_COMPOUND = pattern(rf"(?i)(?<![^\W\d])(?:{_FIRST_HALVES})$")  # follow-up
_ENDS_A_COMPOUND = pattern(rf"(?:{_SECOND_HALVES})\b")  # genome-wide
_LONGEST_FIRST_HALF = 20  # characters; only so many are searched, since the text may be a whole paragraph
_JOINING_SIGN = r"\w[–—/]$"  # 0.2– or mg/
_LEADING_MINUS = r"(?:^|[ (\[=])[−–]$"  # (−
_TAKES_NO_SPACE = pattern(f"{_JOINING_SIGN}|{_LEADING_MINUS}")


def joined(text: str, line: str) -> str:
    """Add the next line. A word that was broken at the line's end is made whole, and a compound keeps its hyphen."""
    if text.endswith(_HYPHENS):
        stem = text[:-1]
        return stem + line if _is_a_broken_word(stem, line) else f"{stem}-{line}"
    if _TAKES_NO_SPACE.search(text[-2:]):
        return text + line
    return f"{text} {line}".strip()


def with_plain_hyphen(text: str) -> str:
    """Finish text that no line follows, and that may end in PDFium's mark for a hyphen."""
    return joined(text, "")


def _is_a_broken_word(stem: str, line: str) -> bool:
    if not (stem[-1:].islower() and line[:1].islower()):
        return False
    return not _STARTS_A_COMPOUND.search(stem[-_LONGEST_FIRST_HALF:]) and not _ENDS_A_COMPOUND.match(line)
