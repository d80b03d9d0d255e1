"""What a phrase's text shows it to be: a value, the mark of a list, or a part of a cell that runs over two lines."""

from ledger.formats.pdf.line_joins import LINE_END_HYPHENS
from ledger.patterns import pattern

DECIMAL_FRACTION = pattern(r"\d[.·]\d|\.\d\d")  # 0.5, 0·5, .05

_FIRST_DIGIT = r"(?:[pP] ?[=<] ?)?\.?\d"  # 1, .0, p = .0
STARTS_AS_NUMBER = pattern(rf"[^\w]{{0,3}}{_FIRST_DIGIT}")  # (−1.2), <.001

_NO_LETTERS = r"[^a-zA-Z]*"
_BARE_VALUE = rf"[^\w(]{{0,3}}{_FIRST_DIGIT}{_NO_LETTERS}(?:(?:to|e){_NO_LETTERS})?"  # 12 (40%), 0.2 to 0.9, 1e-5
_VALUE_WITH_BRACKET = r".*\d[.·]\d+\W*[(\[].*"  # OR 1.25 (95% CI 1.1, 1.4)
CELL_VALUE = pattern(f"{_BARE_VALUE}|{_VALUE_WITH_BRACKET}")
"""It does not match "(1)", which is how economists head a column."""

_ITEM_NUMBER = r"\d{1,3}(?:\.\d{1,2}){0,3}|[a-zA-Z]|[ivx]{1,4}|H\d\w?"  # 3.1, b, iv, H2a
_BULLET = r"\W{1,3}"
_RAISED_MARK = r"[ᵃ-ᶿʰ-ʸ⁰-⁹¹²³]+"
LIST_MARK = pattern(rf"[(\[]?(?:{_ITEM_NUMBER})[.:)\]]?|{_BULLET}|{_RAISED_MARK}")

_OPEN_SIGN = rf"[-,/±{LINE_END_HYPHENS}–]"
_OPEN_WORD = r"\b(?:of|and|or|to|in|for|at|with|the|from|vs\.?)"
_OPEN_BRACKET = r"\([^)]*"
_UNFINISHED = pattern(f"(?:{_OPEN_SIGN}|{_OPEN_WORD}|{_OPEN_BRACKET})$")
_CONTINUATION = pattern(r"[a-z]{2}|[(\[±]|& ")


def is_unfinished(text: str) -> bool:
    """Say whether a cell's line needs another, as "Change from" and "1.2 (0.9," do."""
    return _UNFINISHED.search(text) is not None


def is_continuation(text: str) -> bool:
    """Say whether a cell's line needs one before it, as "baseline" and "(0.9, 1.5)" do."""
    return _CONTINUATION.match(text) is not None
