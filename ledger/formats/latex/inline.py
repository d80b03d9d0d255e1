"""LaTeX within a line: text, signs, maths and type styles."""

import unicodedata
from collections.abc import Callable

from ledger.formats.latex import commands, syntax
from ledger.formats.latex.syntax import Cursor, Environment, Group, Node, Verbatim, source_of
from ledger.formats.styled import PLAIN, Line, Style, Text
from ledger.model.manuscript import CITATION
from ledger.patterns import pattern

Handler = Callable[[str, Cursor, Style], None]

_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘"}
_LIGATURE = pattern("|".join(_LIGATURES))
_LENGTH = pattern(r"\s*+=?\s*+-?[\d.]++\s*+(?:pt|em|ex|cm|mm|in)\b")
_TAKES_A_LENGTH = ("\\kern", "\\hskip", "\\vskip", "\\tabcolsep", "\\parindent", "\\parskip", "\\baselineskip")
_BEFORE_A_P_VALUE = pattern(r"\b[pPq]\s*[=<>]\s*$")
_OPENS_MATHS = {"\\(": True, "\\[": True, "\\)": False, "\\]": False}


def formula(source: str, name: str) -> Text:
    """Give the text of a formula that stands in a file of another format."""
    nodes = syntax.with_environments(syntax.parse(source, name), name)
    for node in nodes:
        if isinstance(node, Environment) and node.name == "document":
            nodes = node.nodes
    setter = Setter()
    setter.in_maths = True
    setter.set([node for node in nodes if node not in ("$", *_OPENS_MATHS)])
    return setter.line.text()


class Setter:
    """Sets nodes into `line`. A command that it does not know prints nothing, and its arguments print as text."""

    def __init__(self) -> None:
        self.line = Line()
        self.in_maths = False
        self._is_displayed = False
        self._last_characters = ""
        self.handlers: dict[str, Handler] = {
            **dict.fromkeys(commands.PRINTED_SYMBOLS, self._sign),
            **dict.fromkeys(commands.SPACES, self._space),
            **dict.fromkeys(commands.ACCENTS, self._accent),
            **dict.fromkeys(commands.UNPRINTED, self._unprinted),
            **dict.fromkeys(commands.FIRST_OF_TWO, self._first_of_two),
            **dict.fromkeys(commands.BOLD_ARGUMENT, self._bold),
            **dict.fromkeys(commands.RAISED_ARGUMENT, self._raised),
            **dict.fromkeys(commands.TEXT_IN_MATHS, self._text_in_maths),
            **dict.fromkeys(commands.CITES, self._cite),
            **dict.fromkeys(("$", *_OPENS_MATHS), self._maths_edge),
            **dict.fromkeys(("\\frac", "\\dfrac", "\\tfrac", "\\nicefrac", "\\sfrac"), self._fraction),
            **dict.fromkeys(("\\num", "\\tablenum", "\\numprint", "\\ang"), self._number),
            **dict.fromkeys(("\\SI", "\\qty"), self._quantity),
            **dict.fromkeys(("\\numrange", "\\SIrange", "\\qtyrange"), self._range),
            **dict.fromkeys(("\\left", "\\right"), self._delimiter),
            **dict.fromkeys(_TAKES_A_LENGTH, self._length),
            **dict.fromkeys(("\\\\", "\\tabularnewline", syntax.PARAGRAPH), self.line_break),
            "\\hspace": self._horizontal_space,
            "_": self._lowered,
        }

    def set(self, nodes: list[Node], style: Style = PLAIN) -> None:
        cursor = Cursor(nodes)
        while cursor:
            node = cursor.take()
            if isinstance(node, Group):
                self.set(node.nodes, style)
            elif isinstance(node, Environment):
                self.environment(node, style)
            elif isinstance(node, Verbatim):
                self.line.add(node.text, style)
            elif handler := self.handlers.get(node):
                handler(node, cursor, style)
            elif node[0] != "\\":
                self._characters(node, style)
            elif node in commands.BOLD_FROM_HERE or node in commands.LIGHT_FROM_HERE:
                style = style._replace(bold=node in commands.BOLD_FROM_HERE)
            elif _BEFORE_A_P_VALUE.search(self._last_characters) and not _has_an_argument(cursor):
                self.unknown_value(node)

    def unknown_value(self, command: str) -> None:
        """A command that is not known stands where a p-value should. Only a whole document can say so."""

    def environment(self, environment: Environment, style: Style) -> None:
        cursor = Cursor(environment.nodes)
        outer = self.in_maths
        if environment.name.rstrip("*") in commands.MATHS:
            self.in_maths = True
        else:
            cursor.skip(
                commands.TABLES.get(environment.name) or commands.ENVIRONMENT_ARGUMENTS.get(environment.name, "[")
            )
        self.line.add(" ")
        self.set(cursor.rest(), style)
        self.line.add(" ")
        self.in_maths = outer

    def line_break(self, command: str, cursor: Cursor, style: Style) -> None:
        if command == "\\\\":
            skip_row_spacing(cursor)
        self.line.add(" ")

    def _characters(self, text: str, style: Style) -> None:
        if self.in_maths:
            text = text.replace("-", "−")
        elif "--" in text or "`" in text or "''" in text:
            text = _LIGATURE.sub(lambda ligature: _LIGATURES[ligature[0]], text)
        self.line.add(text, style)
        self._last_characters = (self._last_characters + text)[-8:]

    def _sign(self, command: str, cursor: Cursor, style: Style) -> None:
        self.line.add(commands.PRINTED_SYMBOLS[command], style)
        if command[1].isalpha() and not self.in_maths:
            cursor.skip_spaces()

    def _space(self, command: str, cursor: Cursor, style: Style) -> None:
        self.line.set_in(commands.SPACES[command])

    def _horizontal_space(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.takes("*")
        length = source_of(cursor.argument()).strip()
        if not length.startswith(("-", "0pt")):
            self.line.set_in(4)

    def _length(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.skip_spaces()
        following = cursor.peek()
        if isinstance(following, str) and (length := _LENGTH.match(following)):
            cursor.take()
            cursor.put_back([following[length.end() :] or " "])

    def _accent(self, command: str, cursor: Cursor, style: Style) -> None:
        letter = source_of(cursor.argument()).lstrip("\\")
        accented = unicodedata.normalize("NFC", letter + commands.ACCENTS[command])
        self.line.add(accented if letter else command[1], style)

    def _unprinted(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.skip(commands.UNPRINTED[command])
        if command in ("\\phantom", "\\hphantom") and self.line.is_blank:
            self.line.set_in(2)

    def _first_of_two(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.option()
        self.set(cursor.argument(), style)
        cursor.argument()

    def _bold(self, command: str, cursor: Cursor, style: Style) -> None:
        self.set(cursor.argument(), style._replace(bold=True))

    def _raised(self, command: str, cursor: Cursor, style: Style) -> None:
        mark = cursor.option() if command == "\\tmark" else cursor.argument()
        self.set(mark or [], style._replace(raised=True))

    def _lowered(self, command: str, cursor: Cursor, style: Style) -> None:
        if not self.in_maths:
            self.line.add("_", style)

    def _text_in_maths(self, command: str, cursor: Cursor, style: Style) -> None:
        outer, self.in_maths = self.in_maths, False
        self.set(cursor.argument(), style)
        self.in_maths = outer

    def _maths_edge(self, command: str, cursor: Cursor, style: Style) -> None:
        if command != "$":
            self.in_maths = _OPENS_MATHS[command]
            return
        if not self.in_maths:
            self._is_displayed = cursor.takes("$")
        elif self._is_displayed:
            cursor.takes("$")
        self.in_maths = not self.in_maths

    def _delimiter(self, command: str, cursor: Cursor, style: Style) -> None:
        delimiter = cursor.argument()
        if delimiter != ["."]:
            self.set(delimiter, style)

    def _cite(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.skip("*[[{")
        self.line.add(CITATION, style._replace(raised=False))

    def _fraction(self, command: str, cursor: Cursor, style: Style) -> None:
        self.set([*cursor.argument(), "/", *cursor.argument()], style)

    def _number(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.option()
        self.set(cursor.argument(), style)

    def _quantity(self, command: str, cursor: Cursor, style: Style) -> None:
        self._number(command, cursor, style)
        self._unit(cursor, style)

    def _range(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.option()
        self.set([*cursor.argument(), " to ", *cursor.argument()], style)
        if command != "\\numrange":
            self._unit(cursor, style)

    def _unit(self, cursor: Cursor, style: Style) -> None:
        cursor.option()
        unit = cursor.argument()
        if unit not in (["\\percent"], ["\\%"]):
            self.line.add(" ")
        self.set(unit, style)


def _has_an_argument(cursor: Cursor) -> bool:
    following = cursor.peek()
    return isinstance(following, Group) and bool(following.nodes)


def skip_row_spacing(cursor: Cursor) -> None:
    """Pass over the [2pt] after a line break, but not the [0.03] that starts the next row."""
    if cursor.takes("*") and cursor.peek() not in (" ", "[", None):
        cursor.put_back(["*"])
    option = cursor.option()
    if option is not None and not _LENGTH.match(source_of(option)) and "\\" not in source_of(option)[:8]:
        cursor.put_back(["[", *option, "]"])
