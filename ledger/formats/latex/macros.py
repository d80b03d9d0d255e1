"""Carry out a manuscript's own definitions, conditions and \\input, and leave every other command as it is."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from ledger import limits
from ledger.formats.latex import sources
from ledger.formats.latex.conditions import Conditions
from ledger.formats.latex.cursor import Cursor
from ledger.formats.latex.syntax import BraceGroup, TexNode, TexNodes, Verbatim, is_command, source_of
from ledger.patterns import pattern

# These commands carry news to the next pass. With a space in their names, no source can spell them.
UNREAD_COMMAND = "\\ledger unread"
"""Stands where something could not be read. Its argument is a phrase that names it."""
TABLE_FORMAT_COMMAND = "\\ledger thetable"
"""Stands where \\thetable is redefined. Its argument is the new definition."""

_INPUTS = ("\\input", "\\include", "\\subfile", "\\@@input", "\\@input", "\\InputIfFileExists")
_NEW_COMMANDS = ("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand", "\\newrobustcmd")
_DEFS = ("\\def", "\\gdef", "\\edef", "\\xdef")
_EXPANDING_DEFS = ("\\edef", "\\xdef")
# A manuscript redefines these to change their looks, with TeX's inner workings. They still mean what they meant.
_STRUCTURAL_COMMANDS = frozenset(
    r"""\begin \end \section \subsection \subsubsection \paragraph \chapter \caption \footnote \label \ref \cite \citep
    \citet \title \maketitle \item \input \include \multicolumn \toprule \midrule \bottomrule \hline \par \\""".split()
)
_STRUCTURAL_ENVIRONMENTS = ("abstract", "table", "tabular", "figure", "document", "thebibliography", "tablenotes")
_PARAMETER = pattern(r"#[1-9]")
_PARAMETER_COUNT = pattern(r"[1-9]")
_INNER_COMMAND = pattern(r"\\@(?!@?input)[a-z]{3}")  # \@startsection, but not \@input
_DECIMAL = pattern(r"\.\d\d")
_COST_OF_A_COPY = 8  # characters, so that macros which expand to nothing also reach the limit
_LONGEST_QUOTED_PATH = 200  # characters


class _Macro(Struct, frozen=True):
    body: TexNodes
    parameter_count: int = 0
    default: TexNodes | None = None
    """The first argument's default, if it is optional."""


_Meaning = _Macro | str
"""A string is the command that \\let made another equal to."""


class Expansion:
    """Each handler takes its command's arguments from the cursor, and adds to `expanded` whatever is to be typeset."""

    def __init__(self, name: str, files: sources.SourceFiles) -> None:
        self._name = name
        self._files = files
        self._conditions = Conditions(name)
        self._meanings: dict[str, _Meaning] = {}
        self._shadowed: list[dict[str, _Meaning]] = []
        """For each open group, the meanings that come back when it ends."""
        self._copied_characters = 0
        self._handlers: dict[str, Callable[[str, Cursor, list[TexNode]], None]] = {
            **dict.fromkeys(_INPUTS, self._input),
            **dict.fromkeys(_NEW_COMMANDS, self._new_command),
            **dict.fromkeys(_DEFS, self._def),
            **dict.fromkeys(("\\newenvironment", "\\renewenvironment"), self._new_environment),
            **dict.fromkeys(("\\begin", "\\end"), self._begin_or_end),
            **dict.fromkeys(("\\else", "\\fi"), self._end_branch),
            "\\let": self._let,
            "\\newif": self._new_switch,
            "\\endinput": self._end_input,
        }

    def expand(self, nodes: Sequence[TexNode]) -> TexNodes:
        expanded: list[TexNode] = []
        cursor = Cursor(nodes)
        for node in cursor:
            if isinstance(node, str) and node[0] == "\\":
                self._expand_command(node, cursor, expanded)
            elif type(node) is BraceGroup:
                expanded.append(self._expand_group(node))
            else:
                expanded.append(node)
        return tuple(expanded)

    def _expand_group(self, group: BraceGroup) -> BraceGroup:
        self._shadowed.append({})
        limits.DOCUMENT_DEPTH.check(len(self._shadowed), self._name)
        nodes = self.expand(group.nodes)
        self._meanings.update(self._shadowed.pop())
        return BraceGroup(nodes)

    def _expand_command(self, command: str, cursor: Cursor, expanded: list[TexNode]) -> None:
        meaning = self._meanings.get(command, command)
        if not isinstance(meaning, str):
            self._call(meaning, cursor)
        elif meaning in self._handlers:
            self._handlers[meaning](meaning, cursor, expanded)
        elif self._conditions.is_test(meaning, cursor):
            self._choose_branch(meaning, cursor, expanded)
        else:
            expanded.append(meaning)

    # Calling a macro

    def _call(self, macro: _Macro, cursor: Cursor) -> None:
        arguments = []
        if macro.default is not None:
            option = cursor.option()
            first_argument = macro.default if option is None else option
            arguments.append(first_argument)
        while len(arguments) < macro.parameter_count:
            arguments.append(cursor.argument())
        cursor.put_back(self._filled_in(macro.body, arguments))

    def _filled_in(self, body: TexNodes, arguments: list[TexNodes]) -> TexNodes:
        """Put the arguments in place of #1 and so on. The ##1 of a definition inside the body becomes its #1."""
        filled: list[TexNode] = []
        characters = 0
        for node in body:
            if isinstance(node, BraceGroup):
                filled.append(BraceGroup(self._filled_in(node.nodes, arguments)))
            elif not isinstance(node, str):
                filled.append(node)
                characters += len(source_of([node]))
            elif _PARAMETER.fullmatch(node) and int(node[1]) <= len(arguments):
                argument = arguments[int(node[1]) - 1]
                self._charge_for_nodes(argument)
                filled += argument
            else:
                token = node[1:] if node.startswith("##") else node
                filled.append(token)
                characters += len(node)
        self._charge_for_copy(characters)
        return tuple(filled)

    def _charge_for_nodes(self, nodes: Sequence[TexNode]) -> None:
        characters = 0
        for node in nodes:
            if isinstance(node, str):
                characters += len(node)
            elif isinstance(node, BraceGroup):
                self._charge_for_nodes(node.nodes)
            else:
                characters += len(source_of([node]))
        self._charge_for_copy(characters)

    def _charge_for_copy(self, characters: int) -> None:
        """Count all that is to be read again against one limit, which stops a macro that calls itself."""
        self._copied_characters += _COST_OF_A_COPY + characters
        ratio = (self._copied_characters - limits.MIB) // max(self._files.characters, 1)
        limits.MACRO_RATIO.check(ratio, self._name)

    def _begin_or_end(self, command: str, cursor: Cursor, expanded: list[TexNode]) -> None:
        environment = self.expand(cursor.argument())
        macro = self._meanings.get(f"{command} {source_of(environment).strip()}")
        if isinstance(macro, _Macro):
            self._call(macro, cursor)
        else:
            expanded += [command, BraceGroup(environment)]

    # Definitions

    def _define(self, command: str, meaning: _Meaning, expanded: list[TexNode]) -> None:
        if command == "\\thetable" and isinstance(meaning, _Macro):
            expanded += [TABLE_FORMAT_COMMAND, BraceGroup(meaning.body)]
            return
        uses_inner_workings = isinstance(meaning, _Macro) and _INNER_COMMAND.search(source_of(meaning.body))
        if command in _STRUCTURAL_COMMANDS or uses_inner_workings:
            return
        if self._shadowed and command in self._meanings:
            self._shadowed[-1].setdefault(command, self._meanings[command])
        self._meanings[command] = meaning

    def _new_command(self, definer: str, cursor: Cursor, expanded: list[TexNode]) -> None:
        cursor.take_if("*")
        command = cursor.name()
        macro = _take_macro(cursor)
        if definer != "\\providecommand" or command not in self._meanings:
            self._define(command, macro, expanded)

    def _new_environment(self, definer: str, cursor: Cursor, expanded: list[TexNode]) -> None:
        cursor.take_if("*")
        environment = cursor.name()
        opening = _take_macro(cursor)
        closing = _Macro(cursor.argument())
        if environment not in _STRUCTURAL_ENVIRONMENTS:
            self._meanings[f"\\begin {environment}"] = opening
            self._meanings[f"\\end {environment}"] = closing

    def _def(self, definer: str, cursor: Cursor, expanded: list[TexNode]) -> None:
        command = source_of(cursor.argument())
        parameters = _take_parameters(cursor)
        body = cursor.argument()
        if definer in _EXPANDING_DEFS:
            body = self.expand(body)
        if all(map(_PARAMETER.fullmatch, parameters)):  # one with delimiters, as in \def\a#1,#2, is left undefined
            self._define(command, _Macro(body, len(parameters)), expanded)

    def _let(self, definer: str, cursor: Cursor, expanded: list[TexNode]) -> None:
        command = source_of(cursor.argument())
        original = source_of(cursor.argument())
        if original == "=":
            original = source_of(cursor.argument())
        if is_command(command) and is_command(original):
            self._define(command, self._meanings.get(original, original), expanded)

    # Conditions

    def _new_switch(self, definer: str, cursor: Cursor, expanded: list[TexNode]) -> None:
        """`\\newif\\iflong` also defines \\longtrue and \\longfalse."""
        test = source_of(cursor.argument())
        self._conditions.add_switch(test)
        stem = test[len("\\if") :]
        for value in ("true", "false"):
            self._meanings[f"\\{stem}{value}"] = _Macro(("\\let", test, f"\\if{value}"))

    def _choose_branch(self, test: str, cursor: Cursor, expanded: list[TexNode]) -> None:
        """Where the test holds, reading simply goes on, and `_end_branch` drops the second branch."""
        holds = self._conditions.decide(test, cursor, defined=self._meanings)
        if holds is None:
            self._guess_first_branch(test, cursor, expanded)
        elif not holds:
            self._conditions.take_first_branch(cursor)

    def _guess_first_branch(self, test: str, cursor: Cursor, expanded: list[TexNode]) -> None:
        """Read the first branch, and warn if a wrong guess could change which numbers are printed."""
        first = self._conditions.take_first_branch(cursor)
        first_source = source_of(first.nodes)
        second_source = ""
        if first.ending == "\\else":
            second_source = source_of(self._conditions.take_second_branch(cursor).nodes)
        prints_numbers = _DECIMAL.search(first_source + second_source) and "\\def" not in first_source
        if first.ending and prints_numbers:
            expanded += _unread(f"numbers under the condition {test}, which only TeX can decide")
        self._charge_for_nodes(first.nodes)
        cursor.put_back(first.nodes)

    def _end_branch(self, command: str, cursor: Cursor, expanded: list[TexNode]) -> None:
        if command == "\\else":
            self._conditions.take_second_branch(cursor)

    # Other files

    def _input(self, command: str, cursor: Cursor, expanded: list[TexNode]) -> None:
        file_name = source_of(self.expand(sources.take_file_name(cursor))).strip().strip('"')
        path = sources.path_of(file_name)
        if path == "glyphtounicode":  # TeX's own, for making a PDF searchable
            return
        real_path = self._files.find(path)  # even one above the folder, which a zip may hold
        if real_path is not None:
            expanded += self._expand_file(real_path)
        elif sources.is_outside_the_folder(path):
            quoted = file_name[:_LONGEST_QUOTED_PATH]
            expanded += _unread(f"the file {quoted}, which is outside the manuscript's folder")
        elif command != "\\InputIfFileExists":
            quoted = sources.candidates(path)[0][:_LONGEST_QUOTED_PATH]
            expanded += _unread(f"the file {quoted}, which is missing")

    def _expand_file(self, path: str) -> TexNodes:
        if self._files.is_open(path):
            return _unread(f"the file {path}, which draws itself in")
        with self._files.opened(path) as nodes:
            self._charge_for_nodes(nodes)
            return self.expand(nodes)

    def _end_input(self, command: str, cursor: Cursor, expanded: list[TexNode]) -> None:
        cursor.take_rest()


def _take_macro(cursor: Cursor) -> _Macro:
    """Take `[number of arguments][default]{body}`."""
    written_count = source_of(cursor.option() or ()).strip()
    parameter_count = int(written_count) if _PARAMETER_COUNT.fullmatch(written_count) else 0
    default = cursor.option()
    return _Macro(cursor.argument(), parameter_count, default)


def _take_parameters(cursor: Cursor) -> list[str]:
    """Take what stands before a definition's body: the `#1` and `#2` of `\\def\\a#1#2{...}`."""
    parameters = []
    for node in cursor:
        if isinstance(node, BraceGroup):
            cursor.put_back([node])
            break
        parameter = source_of([node])
        if parameter != " ":
            parameters.append(parameter)
    return parameters


def _unread(what: str) -> TexNodes:
    return UNREAD_COMMAND, BraceGroup((Verbatim(what),))
