"""The tables of a Word manuscript, with tracked changes as accepted and hidden text left out."""

import io
from collections.abc import Collection
from typing import Any

import docx
from docx.oxml.ns import nsmap, qn
from lxml.etree import XPath

from ledger import limits
from ledger.tables import sheet
from ledger.tables.sheet import Sheet
from ledger.tables.text import raised, squeezed

_ON = "[not(@w:val='0' or @w:val='false')]"
_GONE = f"ancestor::w:del or ancestor::w:moveFrom or w:rPr/w:vanish{_ON} or w:rPr/w:strike{_ON}"
_SYMBOLS = {"F0A3": "≤", "F0B3": "≥", "F0B4": "×", "F02D": "−", "F03C": "<", "F03E": ">", "F02A": "*"}


def _path(expression: str) -> Any:
    return XPath(expression, namespaces=nsmap)


_ROWS = _path("(w:tr | w:sdt/w:sdtContent/w:tr)[not(w:trPr/w:del)]")
_CELLS = _path("(w:tc | w:sdt/w:sdtContent/w:tc)[not(w:tcPr/w:cellDel)]")
_PARAGRAPHS = _path("w:p | w:sdt/w:sdtContent/w:p")
_RUNS = _path(f"(.//w:r | .//m:r)[not({_GONE})]")
_RAISED = _path("boolean(w:rPr/w:vertAlign[@w:val='superscript'] or ancestor::m:sup)")
_STYLES = _path("w:rPr/w:rStyle/@w:val | ancestor::w:p[1]/w:pPr/w:pStyle/@w:val")
_SPAN = _path("number(w:tcPr/w:gridSpan/@w:val)")
_SKIPPED = _path("number(w:trPr/w:gridBefore/@w:val)")
_MERGED_UP = _path("boolean(w:tcPr/w:vMerge[not(@w:val='restart')])")
_REPEATS = _path(f"boolean(w:trPr/w:tblHeader{_ON})")
_BEFORE = _path("preceding-sibling::*[position() <= 3]")


def manuscript(data: bytes, name: str, wanted: Collection[str]) -> list[Sheet]:
    document = docx.Document(io.BytesIO(data))
    reader = _Reader(document.styles.element)
    sheets = []
    for number, table in enumerate(document.element.body.iter(qn("w:tbl")), 1):
        rows = _ROWS(table)
        marked = next((index for index, row in enumerate(rows) if not _REPEATS(row)), 0)
        place = f"{name}, table {number}"
        sheets += sheet.from_grid(reader.grid(rows, place), place, wanted, marked=marked, caption=reader.caption(table))
    return sheets


class _Reader:
    def __init__(self, styles: Any) -> None:
        self.hidden = set(_path(f"w:style[w:rPr/w:vanish{_ON}]/@w:styleId")(styles))
        self.raised = set(_path("w:style[w:rPr/w:vertAlign[@w:val='superscript']]/@w:styleId")(styles))

    def grid(self, rows: list[Any], place: str) -> list[list[str]]:
        def count(value: float, default: int) -> int:
            number = int(value) if value >= 1 else default
            limits.TABLE_COLUMNS.check(number, place)
            return number

        grid: list[list[str]] = []
        for row in rows:
            cells = [""] * count(_SKIPPED(row), 0)
            for cell in _CELLS(row):
                above = grid[-1][len(cells) :] if grid and _MERGED_UP(cell) else None
                text = above[0] if above else squeezed(" ".join(map(self.text, _PARAGRAPHS(cell))))
                cells += [text] * count(_SPAN(cell), 1)
            grid.append(cells)
        return grid

    def text(self, paragraph: Any) -> str:
        parts = []
        for run in _RUNS(paragraph):
            styles = set(_STYLES(run))
            if not styles & self.hidden:
                text = (run.text if run.tag == qn("w:r") else run.findtext(qn("m:t"))) or ""
                text += "".join(_SYMBOLS.get(sym.get(qn("w:char"), "").upper(), "") for sym in run.iter(qn("w:sym")))
                parts.append(raised(text) if styles & self.raised or _RAISED(run) else text)
        return "".join(parts)

    def caption(self, table: Any) -> str:
        """APA style sets 'Table 1' and its title in two paragraphs."""
        lines = [squeezed(self.text(each)) if each.tag == qn("w:p") else "" for each in _BEFORE(table)]
        starts = [index for index, line in enumerate(lines) if sheet.CAPTION.match(line)]
        return " ".join(lines[starts[-1] :]).strip() if starts else ""
