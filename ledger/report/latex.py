"""Tables to \\input into a manuscript. They need no package, and fit the page of LaTeX's plainest class."""

import re
import textwrap
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ledger.formats.latex.commands import SIGNS
from ledger.report.document import Table, one_line

_MATHS = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi
    psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega leq geq neq approx infty ll gg equiv"""
_ESCAPES = str.maketrans({
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after the end of a row, a bracket or star would be its argument
    **{SIGNS[f"\\{name}"]: f"$\\{name}$" for name in _MATHS.split()},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "−": r"$-$",
    "|": r"\textbar{}", '"': r"\textquotedbl{}", "'": r"\textquotesingle{}", "`": r"\textasciigrave{}",
})  # fmt: skip
_ONLY_IN_T1 = re.compile('["ąĄęĘįĮųŲǫǪ˛þÞðÐđĐŋŊ«»‹›‚„]')  # LaTeX's default font encoding lacks these
# pdfLaTeX stops at a character that it does not know. This has it print the character's number instead.
_STAND_IN = (
    r"\ifcsname u8:\detokenize{{{0}}}\endcsname\else"
    r"\expandafter\def\csname u8:\detokenize{{{0}}}\endcsname{{[U+{1:04X}]\allowbreak}}\fi"
)
_MAY_BE_UNKNOWN = re.compile("[^\0-ſα-ω–-…]")

_PAGE_WIDTH, _PAGE_HEIGHT = 345, 460  # points, less room for a caption
_GAP = 6  # points between columns
_LONGEST_WORD = 10  # characters, after which a name may break
_WORKINGS = ("Rank", "Threshold", "Local FDR")  # left to the full report, sooner than shrink the type
_MOST_FLOATS = 12  # that LaTeX is asked to hold at once


class _Font(Struct, frozen=True):
    command: str
    character: float
    """Points, on the wide side."""
    line: float


_FONTS = [_Font("small", 4.9, 11), _Font("footnotesize", 4.5, 9.5), _Font("scriptsize", 4.2, 8), _Font("tiny", 3.7, 6)]


def tables(given: list[Table]) -> str:
    floats = [text for table in given for text in _floats(table)]
    groups = ["\n".join(floats[start : start + _MOST_FLOATS]) for start in range(0, len(floats), _MOST_FLOATS)]
    body = "\\clearpage\n\n".join(groups)
    unusual = sorted({character for character in body if not character.isascii()})
    return "".join(_STAND_IN.format(character, ord(character)) + "\n" for character in unusual) + body


def _floats(table: Table) -> Iterator[str]:
    """One for each page."""
    font, widths = _fitted(table)
    if font not in _FONTS[:2]:
        table = _without_workings(table)
        font, widths = _fitted(table)
    header, rows = table.header, table.rows
    columns = ""
    for width, is_numeric in zip(widths, table.numeric, strict=True):
        columns += "lr"[is_numeric] if width is None else f"p{{{width * font.character / _PAGE_WIDTH:.3f}\\linewidth}}"
    for number, page in enumerate(_pages(rows, widths, font)):
        caption = table.caption + (" (continued)" if number else "")
        needs_t1 = any(_ONLY_IN_T1.search(text) for row in [[caption], header, *page] for text in row)
        lines = [
            r"\begin{table}[htbp]",
            rf"\centering\{font.command}\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}",
            r"\fontencoding{T1}\selectfont" if needs_t1 else "",
            rf"\caption{{{_escaped(caption)}}}" if table.caption else "",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\hline",
            _row(header, widths),
            r"\hline",
            *(_row(row, widths) for row in page),
            r"\hline",
            r"\end{tabular}",
            r"\end{table}",
        ]
        yield "\n".join(filter(None, lines)) + "\n"


def _without_workings(table: Table) -> Table:
    kept = [index for index, title in enumerate(table.header) if title not in _WORKINGS]
    header, *rows = ([row[index] for index in kept] for row in [table.header, *table.rows])
    return replace(table, header=header, rows=rows)


def _fitted(table: Table) -> tuple[_Font, list[int | None]]:
    """The largest font that fits, and the width in characters of each column that must wrap."""
    columns = list(zip(table.header, *table.rows, strict=True))
    wanted = [max(map(len, column)) for column in columns]
    least = []
    for column, is_numeric in zip(columns, table.numeric, strict=True):
        longest = max(len(word) for cell in column for word in cell.split(" "))
        least.append(longest if is_numeric else min(longest, _LONGEST_WORD))
    for font in _FONTS:
        spare = (_PAGE_WIDTH - _GAP * len(columns)) / font.character - sum(least)
        for_comfort = min(sum(wanted) - sum(least), _LONGEST_WORD) if font in _FONTS[:2] else 0
        if spare >= for_comfort:
            break
    share = max(spare, 0) / max(sum(wanted) - sum(least), 1)
    widths = [narrow + int(share * (wide - narrow)) for narrow, wide in zip(least, wanted, strict=True)]
    return font, [width if width < wide else None for width, wide in zip(widths, wanted, strict=True)]


def _pages(rows: list[list[str]], widths: list[int | None], font: _Font) -> list[list[list[str]]]:
    pages: list[list[list[str]]] = [[]]
    height = 0.0
    for row in rows:
        lines = max(_lines(cell, width) if width else 1 for cell, width in zip(row, widths, strict=True))
        height += lines * font.line
        if height > _PAGE_HEIGHT and pages[-1]:
            pages.append([])
            height = lines * font.line
        pages[-1].append(row)
    return pages


def _lines(text: str, width: int) -> int:
    as_printed = _MAY_BE_UNKNOWN.sub("[U+0000] ", text)
    return len(textwrap.wrap(as_printed, width))


def _row(cells: list[str], widths: list[int | None]) -> str:
    typed = []
    for cell, width in zip(cells, widths, strict=True):
        typed.append(rf"\raggedright {_breakable(cell, width)}" if width else _escaped(cell))
    return " & ".join(typed) + (r" \tabularnewline" if widths[-1] else r" \\")


def _breakable(text: str, width: int) -> str:
    """A word that is wider than its column may break after any character."""
    words = (
        r"\allowbreak{}".join(map(_escaped, word)) if len(word) > width else _escaped(word) for word in text.split()
    )
    return " ".join(words)


def _escaped(text: str) -> str:
    without_ligatures = re.sub("(?<=[-,])(?=[-,])", "{}", one_line(text).translate(_ESCAPES))
    return without_ligatures.replace("$$", "${}$")
