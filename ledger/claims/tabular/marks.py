"""The marks that a table puts on its cells: stars, daggers, raised letters and bold type."""

from functools import lru_cache

from ledger.claims import typography
from ledger.claims.phrases import any_of
from ledger.patterns import pattern

BOLD = "\ue000"
"""This is put after a bold cell's text, so that bold type is a mark like any other."""

_COLOURED_SHAPES = "\U0001f534\U0001f7e0-\U0001f7eb"
SIGN = rf"\*{{1,4}}|†{{1,3}}|‡{{1,3}}|§{{1,2}}|[¶‖#▲▼△▽◆◊♦↑↓↔⚪{_COLOURED_SHAPES}]"
LETTER = f"[{typography.RAISED_LETTERS}]"
_PLUSES = r"(?<=\d)\+{1,3}$"  # 0.12++
_MARK = pattern(any_of(SIGN, LETTER, BOLD, _PLUSES))

# A star before 10 multiplies, as in 2*10⁻⁵.
_STAR_BEFORE_TEN = pattern(r"\* ?(?=10)")
_TIMES_TEN = pattern(r"(?<=\d) ?\* ?(?=10)")


@lru_cache(maxsize=4096)
def unmarked(cell: str) -> str:
    """Give the cell's plain text, without its marks."""
    text = typography.plain(cell)
    if "*" in text:
        text = _TIMES_TEN.sub("×", text)
    return _MARK.sub("", text).strip()


def marks_on(cell: str) -> list[str]:
    if unmarked(cell) == cell:
        return []
    return _MARK.findall(_STAR_BEFORE_TEN.sub("", typography.plain(cell)))


def is_star(mark: str) -> bool:
    return mark.startswith("*")
