"""Tables to \\input into a manuscript. They need no package, and fit the page of LaTeX's plainest class."""

import math
import re
import textwrap
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ledger.formats.latex.commands import PRINTED_SYMBOLS
from ledger.report.document import DocumentTable, JournalStyle, one_line, with_symbols

_MATHS = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi
    psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega leq geq neq approx infty ll gg equiv"""
_ESCAPES = str.maketrans({
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after the end of a row, a bracket or star would be its argument
    **{PRINTED_SYMBOLS[f"\\{name}"]: f"$\\{name}$" for name in _MATHS.split()},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "−": r"$-$",
    "|": r"\textbar{}", '"': r"\textquotedbl{}", "'": r"\textquotesingle{}", "`": r"\textasciigrave{}",
})  # fmt: skip
ONLY_IN_T1 = re.compile('["ąĄęĘįĮųŲǫǪ˛þÞðÐđĐŋŊ«»‹›‚„]')  # LaTeX's default font encoding lacks these
# pdfLaTeX stops at a character that it does not know. This has it print the character's number instead.
_STAND_IN = (
    r"\ifcsname u8:\detokenize{{{0}}}\endcsname\else"
    r"\expandafter\def\csname u8:\detokenize{{{0}}}\endcsname{{[U+{1:04X}]\allowbreak}}\fi"
)
_POWER = re.compile(" × 10([⁻⁰¹²³⁴-⁹]+)")
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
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


def tables(given: list[DocumentTable], style: JournalStyle = "report") -> str:
    floats = [text for table in given for text in _floats(table, style)]
    groups = ["\n".join(floats[start : start + _MOST_FLOATS]) for start in range(0, len(floats), _MOST_FLOATS)]
    return with_stand_ins("\\clearpage\n\n".join(groups))


def with_stand_ins(body: str) -> str:
    unusual = sorted({character for character in body if not character.isascii()})
    return "".join(_STAND_IN.format(character, ord(character)) + "\n" for character in unusual) + body


def _floats(table: DocumentTable, style: JournalStyle) -> Iterator[str]:
    """One for each page."""
    font, widths = _fitted(table)
    if font not in _FONTS[:2]:
        table = _without_workings(table)
        font, widths = _fitted(table)
    header, rows = table.header, table.rows
    columns = ""
    for width, is_numeric in zip(widths, table.numeric, strict=True):
        unwrapped = "l" if not is_numeric else "r" if style == "report" else "c"
        columns += unwrapped if width is None else f"p{{{width * font.character / _PAGE_WIDTH:.3f}\\linewidth}}"
    opening, closing = rf"\begin{{tabular}}{{{columns}}}", r"\end{tabular}"
    if style != "report":  # as wide as its note
        opening = rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{columns}@{{}}}}"
        closing = r"\end{tabular*}"
    note = rf"\par\smallskip\parbox{{\linewidth}}{{{_with_symbols(table.note, style)}}}" if table.note else ""
    for number, page in enumerate(_pages(rows, widths, font, _PAGE_HEIGHT * (0.7 if table.note else 1))):
        caption = table.caption + (" (continued)" if number else "")
        needs_t1 = any(ONLY_IN_T1.search(text) for row in [[caption, table.note], header, *page] for text in row)
        lines = [
            r"\begin{table}[htbp]",
            rf"\centering\{font.command}\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}",
            r"\renewcommand{\arraystretch}{1.15}\setlength{\belowcaptionskip}{4pt}" if style != "report" else "",
            r"\fontencoding{T1}\selectfont" if needs_t1 else "",
            rf"\caption{{{escaped(caption)}}}" if table.caption else "",
            opening,
            r"\hline\hline" if style == "economics" else r"\hline",
            _header(table, widths, style),
            r"\hline",
            *(_row(row, widths, table.numeric) for row in page),
            r"\hline",
            closing,
            note,
            r"\end{table}",
        ]
        yield "\n".join(filter(None, lines)) + "\n"


def _without_workings(table: DocumentTable) -> DocumentTable:
    kept = [index for index, title in enumerate(table.header) if title not in _WORKINGS]
    header, *rows = ([row[index] for index in kept] for row in [table.header, *table.rows])
    return replace(table, header=header, rows=rows)


def _fitted(table: DocumentTable) -> tuple[_Font, list[int | None]]:
    """The largest font that fits, and the width in characters of each column that must wrap."""
    columns = list(zip(table.header, *table.rows, strict=True))
    wanted, least = [], []
    for (title, *cells), is_numeric in zip(columns, table.numeric, strict=True):
        longest_word = max(_width(word) + (text is title) for text in [title, *cells] for word in text.split(" "))
        widest = max(map(_width, cells), default=0)
        least.append(max(longest_word, widest) if is_numeric else min(longest_word, _LONGEST_WORD))
        wanted.append(max(widest, _width(title)))
    for font in _FONTS:
        spare = (_PAGE_WIDTH - _GAP * len(columns)) / font.character - sum(least)
        for_comfort = min(sum(wanted) - sum(least), _LONGEST_WORD) if font in _FONTS[:2] else 0
        if spare >= for_comfort:
            break
    widths = list(least)
    for gives_to_numbers in (False, True):  # a name that wraps looks worse than a header that does
        chosen = [index for index, is_numeric in enumerate(table.numeric) if is_numeric == gives_to_numbers]
        lacking = sum(wanted[index] - least[index] for index in chosen)
        share = min(max(spare, 0) / max(lacking, 1), 1)
        for index in chosen:
            widths[index] += int(share * (wanted[index] - least[index]))
        spare -= share * lacking
    return font, [width if width < wide else None for width, wide in zip(widths, wanted, strict=True)]


def _width(text: str) -> int:
    """In characters, of which a stop, a space or a bracket is about half."""
    return math.ceil(len(text) - 0.45 * sum(map(text.count, " .,[]()")) + 0.5 * sum(map(text.count, "−<>×%")))


def _pages(rows: list[list[str]], widths: list[int | None], font: _Font, room: float) -> list[list[list[str]]]:
    pages: list[list[list[str]]] = [[]]
    height = 0.0
    for row in rows:
        lines = max(_lines(cell, width) if width else 1 for cell, width in zip(row, widths, strict=True))
        height += lines * font.line
        if height > room and pages[-1] and row[0]:  # a row with no name goes with the one above
            pages.append([])
            height = lines * font.line
        pages[-1].append(row)
    return pages


def _lines(text: str, width: int) -> int:
    as_printed = _MAY_BE_UNKNOWN.sub("[U+0000] ", text)
    return len(textwrap.wrap(as_printed, width))


def _header(table: DocumentTable, widths: list[int | None], style: JournalStyle) -> str:
    if style == "report":
        return _row(table.header, widths, table.numeric)
    titles = [_with_symbols(title, style) for title in table.header]
    return _aligned(
        [rf"\textbf{{{title}}}" for title in titles] if style == "medical" else titles, widths, table.numeric
    )


def _with_symbols(text: str, style: JournalStyle) -> str:
    return with_symbols(text, style, r"\textit{{}}", escaped)


def _row(cells: list[str], widths: list[int | None], numeric: list[bool]) -> str:
    typed = [_breakable(cell, width) if width else escaped(cell) for cell, width in zip(cells, widths, strict=True)]
    return _aligned(typed, widths, numeric)


def _aligned(typed: list[str], widths: list[int | None], numeric: list[bool]) -> str:
    cells = []
    for text, width, is_numeric in zip(typed, widths, numeric, strict=True):
        alignment = r"\centering " if is_numeric else r"\raggedright "
        cells.append(alignment + text if width else text)
    return " & ".join(cells) + (r" \tabularnewline" if widths[-1] else r" \\")


def _breakable(text: str, width: int) -> str:
    """A word that is wider than its column may break after any character."""
    if max(map(len, text.split()), default=0) <= width:
        return escaped(text)
    words = (r"\allowbreak{}".join(map(escaped, word)) if len(word) > width else escaped(word) for word in text.split())
    return " ".join(words)


def escaped(text: str) -> str:
    without_ligatures = re.sub("(?<=[-,])(?=[-,])", "{}", one_line(text).translate(_ESCAPES))
    with_powers = _POWER.sub(lambda power: rf"${{}}\times 10^{{{power[1].translate(_LOWERED)}}}$", without_ligatures)
    return with_powers.replace("$$", "${}$")
