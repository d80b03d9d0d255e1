"""The tabular environments of a LaTeX file. Comments and \\iffalse blocks do not count."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from pylatexenc import latex2text, latexwalker
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

from ledger.tables import sheet
from ledger.tables.sheet import Sheet
from ledger.tables.text import raised, squeezed

_TABLES = {
    "tabular": "[{",
    "tabular*": "{[{",
    "tabularx": "{[{",
    "tabulary": "{[{",
    "longtable": "[{",
    "tblr": "[{",
    "NiceTabular": "[{[",
    "xltabular": "{{",
    "supertabular": "{",
    "tabu": "{",
}
_LAST_ARGUMENT = {
    "multicolumn": "{{{", "multirow": "[{[{[{", "makecell": "[{", "shortstack": "[{", "thead": "[{", "num": "[{",
    "textcolor": "[{{", "mbox": "{",
}  # fmt: skip
_UNSEEN = {
    "cite": "*[[{", "citep": "*[[{", "citet": "*[[{",
    "phantom": "{", "hphantom": "{", "sout": "{", "cline": "{", "cmidrule": "[{", "addlinespace": "[",
    "rowcolor": "[{", "cellcolor": "[{", "caption": "*[{", "label": "{", "footnote": "[{", "footnotemark": "[",
    "toprule": "[", "midrule": "[", "bottomrule": "[", "noalign": "{", "hspace": "*{", "rule": "[{{",
}  # fmt: skip
_SUPERSCRIPTS = {"textsuperscript": "{", "tnote": "{"}
_SIGNS = {"textless": "<", "textgreater": ">", "textbar": "|", "textasciicircum": "^", "textasciitilde": "~",
          "textbackslash": "\\", "textquotedbl": '"', "textquotesingle": "'", "textasciigrave": "`", "ast": "*",
          "checkmark": "✓"}  # fmt: skip


@cache
def _contexts() -> tuple[Any, Any]:
    parsing = latexwalker.get_default_latex_context_db()
    parsing.add_context_category(
        "tables",
        prepend=True,
        macros=[MacroSpec(name, args) for name, args in (_LAST_ARGUMENT | _UNSEEN | _SUPERSCRIPTS).items()],
        environments=[EnvironmentSpec(name, args) for name, args in _TABLES.items()],
    )

    def last(node: Any, l2tobj: Any) -> str:
        return str(l2tobj.nodelist_to_text(node.nodeargd.argnlist[-1:] if node.nodeargd else []))

    texts = dict.fromkeys(_LAST_ARGUMENT, last) | dict.fromkeys(_UNSEEN, "") | _SIGNS
    texts |= dict.fromkeys(_SUPERSCRIPTS, lambda node, l2tobj: raised(last(node, l2tobj)))
    printing = latex2text.get_default_latex_context_db()
    printing.add_context_category(
        "tables", prepend=True, macros=[latex2text.MacroTextSpec(*pair) for pair in texts.items()]
    )
    return parsing, latex2text.LatexNodes2Text(printing, math_mode="text")


def manuscript(data: bytes, name: str, wanted: Collection[str]) -> list[Sheet]:
    # Neither booktabs' (lr) nor a superscript is an argument that the parser knows how to take.
    source = re.sub(r"\\cmidrule\s*\(\w*\)", r"\\cmidrule", data.decode())
    source = re.sub(
        r"(?<!\\)\^(?=\{)|(?<!\\)\^(\\[a-z]+|.)",
        lambda found: rf"\textsuperscript{'{' + found[1] + '}' if found[1] else ''}",
        source,
    )
    nodes = latexwalker.LatexWalker(source, latex_context=_contexts()[0]).get_latex_nodes()[0]
    sheets = []
    for number, (table, caption) in enumerate(_tables(nodes, ""), 1):
        sheets += sheet.from_grid(_grid(table), f"{name}, table {number}", wanted, caption=caption)
    return sheets


def _macro(node: Any) -> str:
    return str(getattr(node, "macroname", ""))


def _children(node: Any) -> list[Any]:
    arguments = getattr(getattr(node, "nodeargd", None), "argnlist", None) or []
    return [each for each in [*arguments, *(getattr(node, "nodelist", None) or [])] if each]


def _typeset(nodes: list[Any]) -> Iterator[Any]:
    skipping = False
    for node in nodes:
        if _macro(node) in ("iffalse", "fi", "else"):
            skipping = _macro(node) == "iffalse"
        elif not skipping and getattr(node, "environmentname", "") != "comment":
            yield node
            if getattr(node, "environmentname", "") == "document":
                return


def _tables(nodes: list[Any], caption: str) -> Iterator[tuple[Any, str]]:
    for node in _typeset(nodes):
        inside = _children(node)
        own = [_text(_children(each)[-1:]) for each in inside if _macro(each) == "caption"]
        if getattr(node, "environmentname", "") in _TABLES:
            yield node, " ".join(own) or caption
        elif _macro(node) not in _UNSEEN:
            yield from _tables(inside, " ".join(own) or caption)


def _text(nodes: list[Any]) -> str:
    return squeezed(_contexts()[1].nodelist_to_text(nodes))


def _grid(table: Any) -> list[list[str]]:
    rows: list[list[list[Any]]] = [[[]]]
    for node in _typeset(table.nodelist):
        if _macro(node) in ("\\", "tabularnewline"):
            rows.append([[]])
        elif getattr(node, "specials_chars", "") == "&":
            rows[-1].append([])
        else:
            rows[-1][-1].append(node)
    return [[text for cell in row for text in [_text(cell)] * _width(cell)] for row in rows]


def _width(cell: list[Any]) -> int:
    spans = [_text(_children(node)[:1]) for node in cell if _macro(node) == "multicolumn"]
    return int(spans[0]) if spans and re.fullmatch("[1-9][0-9]?", spans[0]) else 1
