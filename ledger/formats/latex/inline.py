"""LaTeX within a line: text, symbols, maths and type styles."""

import unicodedata
from collections import deque
from collections.abc import Callable, Sequence

from ledger.formats.latex import commands, syntax
from ledger.formats.latex.cursor import Cursor
from ledger.formats.latex.environments import with_environments
from ledger.formats.latex.syntax import BraceGroup, Environment, TexNode, source_of
from ledger.formats.styled import PLAIN, Line, RunStyle, StyledText
from ledger.model.manuscript import CITATION
from ledger.patterns import pattern

CommandHandler = Callable[[str, Cursor, RunStyle], None]
"""Sets one command, whose arguments it takes from the cursor."""

_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘"}
_LIGATURE = pattern("|".join(_LIGATURES))
_LENGTH = pattern(r"\s*+=?\s*+-?[\d.]++\s*+(?:pt|em|ex|cm|mm|in)\b")  # 2pt, = -0.5 em
_LONGEST_FACTOR = 7  # characters before the command in a length such as 0.5\baselineskip
_OPENS_MATHS = {"\\(": True, "\\[": True, "\\)": False, "\\]": False}
_MATHS_EDGES = ("$", *_OPENS_MATHS)
_BEFORE_A_P_VALUE = pattern(r"\b[pPq]\s*[=<>]\s*$")  # p =
_LOOK_BACK = 8  # characters in which that is looked for

# In spaces. The real widths are not worked out, since it only matters that a cell is set in.
_HSPACE_WIDTH = 4
_PHANTOM_WIDTH = 2


def formula(source: str, name: str) -> StyledText:
    """Give the text of a formula that stands in a file of another format."""
    nodes: Sequence[TexNode] = with_environments(syntax.parse(source, name), name)
    for node in nodes:
        if isinstance(node, Environment) and node.name == "document":  # publishers wrap each formula in one
            nodes = node.nodes
    setter = InlineSetter()
    setter.in_maths = True
    setter.set([node for node in nodes if node not in _MATHS_EDGES])
    return setter.line.text()


class InlineSetter:
    """Sets nodes into `line`. A command that it does not know prints nothing, and its arguments print as text."""

    def __init__(self) -> None:
        self.line = Line()
        self.in_maths = False
        self.recent_text: deque[str] = deque(maxlen=_LOOK_BACK)
        """The latest runs of text that were typed as such, and not as commands."""
        self._in_double_dollars = False
        self.handlers: dict[str, CommandHandler] = {
            **dict.fromkeys(commands.PRINTED_SYMBOLS, self._symbol),
            **dict.fromkeys(commands.SPACE_WIDTHS, self._space),
            **dict.fromkeys(commands.ACCENTS, self._accent),
            **dict.fromkeys(commands.UNPRINTED_ARGUMENTS, self._unprinted),
            **dict.fromkeys(commands.FIRST_OF_TWO, self._first_of_two),
            **dict.fromkeys(commands.BOLD_ARGUMENT, self._bold),
            **dict.fromkeys(commands.RAISED_ARGUMENT, self._raised),
            **dict.fromkeys(commands.TEXT_IN_MATHS, self._text_in_maths),
            **dict.fromkeys(commands.CITES, self._cite),
            **dict.fromkeys(commands.BEFORE_A_LENGTH, self._skip_length),
            **dict.fromkeys(_OPENS_MATHS, self._maths_bracket),
            **dict.fromkeys(("\\frac", "\\dfrac", "\\tfrac", "\\nicefrac", "\\sfrac"), self._fraction),
            **dict.fromkeys(("\\num", "\\tablenum", "\\numprint", "\\ang"), self._number),
            **dict.fromkeys(("\\SI", "\\qty"), self._quantity),
            **dict.fromkeys(("\\numrange", "\\SIrange", "\\qtyrange"), self._range),
            **dict.fromkeys(("\\left", "\\right"), self._delimiter),
            **dict.fromkeys(("\\\\", "\\tabularnewline", syntax.PARAGRAPH), self.line_break),
            "\\hspace": self._horizontal_space,
            "$": self._dollar,
            "_": self._underscore,
        }

    def set(self, nodes: Sequence[TexNode], style: RunStyle = PLAIN) -> None:
        cursor = Cursor(nodes)
        for node in cursor:
            if not isinstance(node, str):
                self._set_nested(node, style)
            elif node in self.handlers:
                self.handlers[node](node, cursor, style)
            elif node[0] != "\\":
                self._set_text(node, style)
            elif node in commands.IS_BOLD_FROM_HERE:
                style = RunStyle(bold=commands.IS_BOLD_FROM_HERE[node], raised=style.raised)
            elif self._stands_for_a_p_value(cursor):
                self.name_unknown_value(node)

    def _set_nested(self, node: BraceGroup | Environment | syntax.Verbatim, style: RunStyle) -> None:
        if isinstance(node, BraceGroup):
            self.set(node.nodes, style)
        elif isinstance(node, Environment):
            self.set_environment(node, style)
        else:
            self.line.add(node.text, style)

    def _set_text(self, text: str, style: RunStyle) -> None:
        if self.in_maths:
            text = text.replace("-", "−")
        elif "--" in text or "`" in text or "''" in text:
            text = _LIGATURE.sub(lambda ligature: _LIGATURES[ligature[0]], text)
        self.line.add(text, style)
        self.recent_text.append(text)

    def set_environment(self, environment: Environment, style: RunStyle) -> None:
        cursor = Cursor(environment.nodes)
        was_in_maths = self.in_maths
        if environment.name.rstrip("*") in commands.MATHS:
            self.in_maths = True
        else:
            cursor.skip(commands.ENVIRONMENT_SIGNATURES.get(environment.name, "["))
        self.line.add(" ")
        self.set(cursor.take_rest(), style)
        self.line.add(" ")
        self.in_maths = was_in_maths

    # Commands that are not known

    def _stands_for_a_p_value(self, cursor: Cursor) -> bool:
        """Say whether the command just taken is like the one in `p = \\result`. One with an argument only styles it."""
        following = cursor.peek()
        if isinstance(following, BraceGroup) and following.nodes:
            return False
        before = "".join(self.recent_text)[-_LOOK_BACK:]
        return _BEFORE_A_P_VALUE.search(before) is not None

    def name_unknown_value(self, command: str) -> None:
        """Report a command that stands for a value and is not known. A lone formula has nowhere to report it."""

    # Characters and spaces

    def _symbol(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self.line.add(commands.PRINTED_SYMBOLS[command], style)
        if command[1].isalpha() and not self.in_maths:  # the space only ends the command's name
            cursor.skip_spaces()

    def _accent(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        letter = source_of(cursor.argument()).lstrip("\\")
        if letter:
            self.line.add(unicodedata.normalize("NFC", letter + commands.ACCENTS[command]), style)
        else:
            self.line.add(command[1], style)  # \~{} prints a tilde

    def line_break(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        if command == "\\\\":
            skip_row_spacing(cursor)
        self.line.add(" ")

    def _space(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self.line.set_in(commands.SPACE_WIDTHS[command])

    def _horizontal_space(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.take_if("*")
        length = cursor.name()
        if not length.startswith(("-", "0pt")):
            self.line.set_in(_HSPACE_WIDTH)

    def _skip_length(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        """Drop the `2pt` of `\\kern 2pt and so on`, which starts the same run of text as the words after it."""
        cursor.skip_spaces()
        following = cursor.peek()
        if not isinstance(following, str):
            return
        length = _LENGTH.match(following)
        if length:
            cursor.take()
            rest = following[length.end() :]
            cursor.put_back([rest or " "])

    # Commands that style, hide or replace their arguments

    def _bold(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self.set(cursor.argument(), RunStyle(bold=True, raised=style.raised))

    def _raised(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        mark = cursor.option() if command == "\\tmark" else cursor.argument()
        self.set(mark or (), RunStyle(bold=style.bold, raised=True))

    def _unprinted(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.skip(commands.UNPRINTED_ARGUMENTS[command])
        if command in ("\\phantom", "\\hphantom") and self.line.is_blank:
            self.line.set_in(_PHANTOM_WIDTH)

    def _first_of_two(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.option()
        self.set(cursor.argument(), style)
        cursor.argument()

    def _cite(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.skip("*[[{")
        self.line.add(CITATION, RunStyle(bold=style.bold))

    # Maths

    def _dollar(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        """In `$a$$b$` the two dollars end one formula and start another. In `$$a$$` they go together."""
        if not self.in_maths:
            self._in_double_dollars = cursor.take_if("$")
        elif self._in_double_dollars:
            cursor.take_if("$")
        self.in_maths = not self.in_maths

    def _maths_bracket(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self.in_maths = _OPENS_MATHS[command]

    def _text_in_maths(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        was_in_maths = self.in_maths
        self.in_maths = False
        self.set(cursor.argument(), style)
        self.in_maths = was_in_maths

    def _underscore(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        """A subscript is set level with the rest: `$H_0$` gives "H0"."""
        if not self.in_maths:
            self.line.add("_", style)

    def _delimiter(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        delimiter = cursor.argument()
        if delimiter != (".",):  # \right. is invisible
            self.set(delimiter, style)

    def _fraction(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        numerator = cursor.argument()
        denominator = cursor.argument()
        self.set([*numerator, "/", *denominator], style)

    # The numbers and units of siunitx

    def _number(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.option()
        self.set(cursor.argument(), style)

    def _quantity(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self._number(command, cursor, style)
        self._set_unit(cursor, style)

    def _range(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.option()
        lower = cursor.argument()
        upper = cursor.argument()
        self.set([*lower, " to ", *upper], style)
        if command != "\\numrange":
            self._set_unit(cursor, style)

    def _set_unit(self, cursor: Cursor, style: RunStyle) -> None:
        cursor.option()
        unit = cursor.argument()
        if unit not in (("\\percent",), ("\\%",)):
            self.line.add(" ")
        self.set(unit, style)


def skip_row_spacing(cursor: Cursor) -> None:
    """Pass over the `*` or `[2pt]` of a line break, but not the `*p` or `[0.03]` that starts the next row."""
    if cursor.take_if("*") and cursor.peek() not in (" ", "[", None):
        cursor.put_back(["*"])
    option = cursor.option()
    if option is not None and not _is_a_length(source_of(option)):
        cursor.put_back(["[", *option, "]"])


def _is_a_length(source: str) -> bool:
    return _LENGTH.match(source) is not None or "\\" in source[: _LONGEST_FACTOR + 1]
