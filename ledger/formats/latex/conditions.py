"""TeX's \\if ... \\else ... \\fi: which conditions can be decided without typesetting, and where a branch ends."""

from collections.abc import Container

from msgspec import Struct

from ledger import limits
from ledger.formats.latex.cursor import Cursor
from ledger.formats.latex.syntax import BraceGroup, TexNode, is_command, source_of

_OPERAND_COUNTS = {"\\ifx": 2, "\\if": 2, "\\ifcat": 2, "\\ifdefined": 1, "\\ifnum": 0, "\\ifdim": 0, "\\ifcase": 0}
_BUILT_IN_SWITCHES = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": False, "\\ifpdf": True}
_HAVE_NO_FI = ("\\iff", "\\ifthenelse", "\\ifdef", "\\ifdefempty", "\\ifstrequal", "\\iftoggle", "\\ifbool")


class Branch(Struct, frozen=True):
    nodes: list[TexNode]
    ending: str
    """It is \\else or \\fi, or blank if the group or file ended first."""


class Conditions:
    def __init__(self, name: str) -> None:
        self._name = name
        self._switches = dict(_BUILT_IN_SWITCHES)

    def add_switch(self, test: str) -> None:
        """Declare a test such as \\iflong, which starts as false."""
        self._switches[test] = False

    def is_test(self, node: TexNode, cursor: Cursor) -> bool:
        """Say whether the node just taken opens a condition. An unknown \\if... with an argument is a mere command."""
        if not isinstance(node, str) or not node.startswith("\\if") or node in _HAVE_NO_FI:
            return False
        return node in self._switches or node in _OPERAND_COUNTS or not isinstance(cursor.peek(), BraceGroup)

    def decide(self, test: str, cursor: Cursor, defined: Container[str]) -> bool | None:
        """Take a test's operands, and say whether it holds. Give None where only TeX could tell."""
        operands = [source_of(cursor.argument()) for _ in range(_OPERAND_COUNTS.get(test, 0))]
        if test == "\\ifdefined":
            return operands[0] in defined
        if test == "\\if" and not any(map(is_command, operands)):
            return operands[0] == operands[1]
        return self._switches.get(test)

    def take_first_branch(self, cursor: Cursor) -> Branch:
        return self._take_up_to(("\\else", "\\fi"), cursor)

    def take_second_branch(self, cursor: Cursor) -> Branch:
        return self._take_up_to(("\\fi",), cursor)

    def _take_up_to(self, endings: tuple[str, ...], cursor: Cursor) -> Branch:
        """Pass over the endings of any conditions that are nested in the branch."""
        nodes: list[TexNode] = []
        depth = 0
        for node in cursor:
            if depth == 0 and node in endings:
                return Branch(nodes, str(node))
            is_being_declared = nodes[-1:] == ["\\newif"]
            if node == "\\fi":
                depth -= 1
            elif not is_being_declared and self.is_test(node, cursor):
                depth += 1
                limits.DOCUMENT_DEPTH.check(depth, self._name)
            nodes.append(node)
        return Branch(nodes, "")
