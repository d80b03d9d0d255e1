"""Carry out a manuscript's own definitions, conditions and \\input, and leave every other command as it is."""

import posixpath
import re
from collections.abc import Callable

from msgspec import Struct

from ledger import limits
from ledger.formats.characters import lines_of, utf8
from ledger.formats.latex import syntax
from ledger.formats.latex.syntax import Cursor, Group, Node, Verbatim, is_command, source_of
from ledger.patterns import pattern

UNREAD = "\\ledger unread"
"""Stands, with a phrase as its argument, where something could not be read. No source can spell it."""

_INPUTS = ("\\input", "\\include", "\\subfile", "\\@@input", "\\@input", "\\InputIfFileExists")
_NEW_COMMANDS = ("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand", "\\newrobustcmd")
_DEFS = ("\\def", "\\gdef", "\\edef", "\\xdef")
_OPERANDS = {"\\ifx": 2, "\\if": 2, "\\ifcat": 2, "\\ifdefined": 1, "\\ifnum": 0, "\\ifdim": 0, "\\ifcase": 0}
_KNOWN_TESTS = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": False, "\\ifpdf": True}
_NOT_CONDITIONS = ("\\iff", "\\ifthenelse", "\\ifdef", "\\ifdefempty", "\\ifstrequal", "\\iftoggle", "\\ifbool")
# A manuscript redefines these to change their looks, with TeX's inner workings. They still mean what they meant.
_STRUCTURE = frozenset(
    r"""\begin \end \section \subsection \subsubsection \paragraph \chapter \caption \footnote \label \ref \cite \citep
    \citet \title \maketitle \item \input \include \multicolumn \toprule \midrule \bottomrule \hline \par \\""".split()
)
_STRUCTURAL_ENVIRONMENTS = ("abstract", "table", "tabular", "figure", "document", "thebibliography", "tablenotes")
_PARAMETER = pattern(r"#[1-9]")
_INNER_COMMAND = pattern(r"\\@(?!@?input)[a-z]{3}")
_DECIMAL = pattern(r"\.\d\d")
_COST_OF_A_STEP = 8


class _Macro(Struct, frozen=True):
    body: list[Node]
    parameters: int = 0
    default: list[Node] | None = None
    """The first argument's default, if it is optional."""


class Expansion:
    def __init__(self, name: str, fetch: Callable[[str], bytes | None] | None) -> None:
        self.inputs: dict[str, list[Node]] = {}
        self._name = name
        self._fetch = fetch
        self._macros: dict[str, _Macro | str] = {}  # a string is the command that \let made it equal to
        self._tests = dict(_KNOWN_TESTS)
        self._shadowed: list[dict[str, _Macro | str]] = []
        self._open_files = [posixpath.basename(name)]
        self._source_size = 0
        self._work = 0
        self._handlers: dict[str, Callable[[str, Cursor, list[Node]], None]] = {
            **dict.fromkeys(_INPUTS, self._input),
            **dict.fromkeys(_NEW_COMMANDS, self._new_command),
            **dict.fromkeys(_DEFS, self._def),
            **dict.fromkeys(("\\newenvironment", "\\renewenvironment"), self._new_environment),
            **dict.fromkeys(("\\begin", "\\end"), self._environment_edge),
            **dict.fromkeys(("\\else", "\\fi"), self._end_branch),
            "\\let": self._let,
            "\\newif": self._new_test,
            "\\endinput": self._end_input,
        }

    def run(self, source: str) -> list[Node]:
        return syntax.with_environments(self._expand(self._parse(source)), self._name)

    def _parse(self, source: str) -> list[Node]:
        self._source_size += len(source)
        limits.DOCUMENT_BYTES.check(self._source_size, self._name)
        return syntax.parse("\n".join(lines_of(source)), self._name)

    def _expand(self, nodes: list[Node]) -> list[Node]:
        expanded: list[Node] = []
        cursor = Cursor(nodes)
        while cursor:
            node = cursor.take()
            if isinstance(node, Group):
                expanded.append(self._group(node))
            elif isinstance(node, str) and node[0] == "\\":
                self._command(node, cursor, expanded)
            else:
                expanded.append(node)
        return expanded

    def _group(self, group: Group) -> Group:
        self._shadowed.append({})
        limits.DOCUMENT_DEPTH.check(len(self._shadowed), self._name)
        expanded = Group(self._expand(group.nodes))
        self._macros.update(self._shadowed.pop())
        return expanded

    def _command(self, command: str, cursor: Cursor, expanded: list[Node]) -> None:
        meaning = self._macros.get(command, command)
        if isinstance(meaning, _Macro):
            self._call(meaning, cursor)
        elif handler := self._handlers.get(meaning):
            handler(meaning, cursor, expanded)
        elif self._is_condition(meaning, cursor):
            self._condition(meaning, cursor, expanded)
        else:
            expanded.append(meaning)

    def _spend(self, characters: int) -> None:
        self._work += characters
        limits.MACRO_RATIO.check((self._work - limits.MIB) // max(self._source_size, 1), self._name)

    def _call(self, macro: _Macro, cursor: Cursor) -> None:
        arguments = []
        if macro.default is not None:
            option = cursor.option()
            arguments.append(macro.default if option is None else option)
        while len(arguments) < macro.parameters:
            arguments.append(cursor.argument())
        cursor.put_back(self._copied(macro.body, arguments))

    def _copied(self, body: list[Node], arguments: list[list[Node]] | None = None) -> list[Node]:
        """Copy nodes, with the arguments in place of #1 and so on. Every copy counts against the limit."""
        copy: list[Node] = []
        size = _COST_OF_A_STEP
        for node in body:
            if isinstance(node, Group):
                copy.append(Group(self._copied(node.nodes, arguments)))
            elif not isinstance(node, str):
                copy.append(node)
                size += len(source_of([node]))
            elif arguments is not None and _PARAMETER.fullmatch(node) and int(node[1]) <= len(arguments):
                copy += self._copied(arguments[int(node[1]) - 1])
            else:
                copy.append(node[1:] if arguments is not None and node.startswith("##") else node)
                size += len(node)
        self._spend(size)
        return copy

    def _define(self, command: str, meaning: _Macro | str, expanded: list[Node]) -> None:
        if command == "\\thetable" and isinstance(meaning, _Macro):
            expanded += ["\\ledger thetable", Group(meaning.body)]
            return
        uses_inner_workings = isinstance(meaning, _Macro) and _INNER_COMMAND.search(source_of(meaning.body))
        if command in _STRUCTURE or uses_inner_workings:
            return
        if self._shadowed and command in self._macros:
            self._shadowed[-1].setdefault(command, self._macros[command])
        self._macros[command] = meaning

    def _new_command(self, definer: str, cursor: Cursor, expanded: list[Node]) -> None:
        cursor.takes("*")
        command = source_of(cursor.argument()).strip()
        macro = _signed_macro(cursor)
        if definer != "\\providecommand" or command not in self._macros:
            self._define(command, macro, expanded)

    def _new_environment(self, definer: str, cursor: Cursor, expanded: list[Node]) -> None:
        cursor.takes("*")
        environment = source_of(cursor.argument()).strip()
        opening = _signed_macro(cursor)
        closing = _Macro(cursor.argument())
        if environment not in _STRUCTURAL_ENVIRONMENTS:
            self._macros[f"\\begin {environment}"] = opening
            self._macros[f"\\end {environment}"] = closing

    def _environment_edge(self, edge: str, cursor: Cursor, expanded: list[Node]) -> None:
        environment = self._expand(cursor.argument())
        macro = self._macros.get(f"{edge} {source_of(environment).strip()}")
        if isinstance(macro, _Macro):
            self._call(macro, cursor)
        else:
            expanded += [edge, Group(environment)]

    def _def(self, definer: str, cursor: Cursor, expanded: list[Node]) -> None:
        command = source_of(cursor.argument())
        pattern = []
        while cursor and not isinstance(cursor.peek(), Group):
            pattern.append(source_of([cursor.take()]))
        body = cursor.argument()
        if definer in ("\\edef", "\\xdef"):
            body = self._expand(body)
        parameters = [part for part in pattern if part != " "]
        if all(map(_PARAMETER.fullmatch, parameters)):  # one with delimited arguments is left undefined
            self._define(command, _Macro(body, len(parameters)), expanded)

    def _let(self, definer: str, cursor: Cursor, expanded: list[Node]) -> None:
        command = source_of(cursor.argument())
        original = source_of(cursor.argument())
        if original == "=":
            original = source_of(cursor.argument())
        if is_command(command) and is_command(original):
            self._define(command, self._macros.get(original, original), expanded)

    def _new_test(self, definer: str, cursor: Cursor, expanded: list[Node]) -> None:
        test = source_of(cursor.argument())
        self._tests[test] = False
        for value in ("true", "false"):
            self._macros[f"\\{test[3:]}{value}"] = _Macro(["\\let", test, f"\\if{value}"])

    def _is_condition(self, command: Node | None, cursor: Cursor) -> bool:
        if not isinstance(command, str) or not command.startswith("\\if") or command in _NOT_CONDITIONS:
            return False
        return command in self._tests or command in _OPERANDS or not isinstance(cursor.peek(), Group)

    def _condition(self, test: str, cursor: Cursor, expanded: list[Node]) -> None:
        operands = [source_of(cursor.argument()) for _ in range(_OPERANDS.get(test, 0))]
        holds = self._tests.get(test)
        if test == "\\ifdefined":
            holds = operands[0] in self._macros
        elif test == "\\if" and not any(map(is_command, operands)):
            holds = operands[0] == operands[1]
        if holds is False:
            self._skip_branch(cursor, stops_at_else=True)
        elif holds is None:
            first, stop = self._skip_branch(cursor, stops_at_else=True)
            second = self._skip_branch(cursor, stops_at_else=False)[0] if stop == "\\else" else []
            if stop and _DECIMAL.search(source_of([*first, *second])) and "\\def" not in source_of(first):
                expanded += _unread(f"numbers under the condition {test}, which only TeX can decide")
            cursor.put_back(self._copied(first))

    def _end_branch(self, command: str, cursor: Cursor, expanded: list[Node]) -> None:
        if command == "\\else":
            self._skip_branch(cursor, stops_at_else=False)

    def _skip_branch(self, cursor: Cursor, *, stops_at_else: bool) -> tuple[list[Node], str]:
        """Take the nodes up to this condition's \\fi or \\else. Give them, and which of the two it was."""
        skipped: list[Node] = []
        depth = 0
        while cursor:
            node = cursor.take()
            if depth == 0 and (node == "\\fi" or (node == "\\else" and stops_at_else)):
                return skipped, str(node)
            is_being_named = skipped[-1:] == ["\\newif"]
            if node == "\\fi":
                depth -= 1
            elif not is_being_named and self._is_condition(node, cursor):
                depth += 1
                limits.DOCUMENT_DEPTH.check(depth, self._name)
            skipped.append(node)
        return skipped, ""

    def _end_input(self, command: str, cursor: Cursor, expanded: list[Node]) -> None:
        cursor.rest()

    def _input(self, command: str, cursor: Cursor, expanded: list[Node]) -> None:
        written = source_of(self._expand(_file_name(cursor))).strip().strip('"')
        path = posixpath.normpath(written.replace("\\_", "_"))
        if path == "glyphtounicode":  # TeX's own, for making a PDF searchable
            return
        is_absolute = path.startswith(("/", "~")) or re.search(r"[\\:|\0]", path)
        loaded = None if is_absolute else self._load(path)  # only in a zip is anything found above the folder
        if loaded is None and (is_absolute or path.partition("/")[0] == ".."):
            expanded += _unread(f"the file {written[:200]}, which is outside the manuscript's folder")
            return
        if loaded is None:
            if command != "\\InputIfFileExists":
                expanded += _unread(f"the file {_candidates(path)[0][:200]}, which is missing")
        elif loaded in self._open_files:
            expanded += _unread(f"the file {loaded}, which draws itself in")
        else:
            self._open_files.append(loaded)
            limits.LATEX_INPUT_DEPTH.check(len(self._open_files), self._name)
            expanded += self._expand(self._copied(_without_preamble(self.inputs[loaded])))
            self._open_files.pop()

    def _load(self, path: str) -> str | None:
        """Give the path under which this file is now among the inputs."""
        for candidate in _candidates(path):
            if candidate in self.inputs or candidate in self._open_files:
                return candidate
            data = self._fetch(candidate) if self._fetch else None
            if data is not None:
                limits.LATEX_INPUTS.check(len(self.inputs) + 1, self._name)
                self.inputs[candidate] = self._parse(utf8(data).decode())
                return candidate
        return None


def _signed_macro(cursor: Cursor) -> _Macro:
    """Take [number of arguments][default]{body}."""
    count = source_of(cursor.option() or []).strip()
    default = cursor.option()
    return _Macro(cursor.argument(), int(count) if count in tuple("123456789") else 0, default)


def _file_name(cursor: Cursor) -> list[Node]:
    cursor.skip_spaces()
    if isinstance(cursor.peek(), Group):
        return cursor.argument()
    parts: list[Node] = []
    while isinstance(part := cursor.peek(), str) and part != " " and not is_command(part):
        word, space, rest = str(cursor.take()).partition(" ")
        parts.append(word)
        if space:
            cursor.put_back([rest])
            break
    return parts


def _candidates(path: str) -> list[str]:
    if path.endswith(".tex"):
        return [path]
    if "." in posixpath.basename(path):
        return [path, f"{path}.tex"]
    return [f"{path}.tex", path]


def _without_preamble(nodes: list[Node]) -> list[Node]:
    """A file that can also be typeset alone must not end the manuscript that draws it in."""
    edges = [index for index, node in enumerate(nodes) if isinstance(node, Group) and node.nodes == ["document"]]
    if len(edges) < 2 or "\\documentclass" not in nodes:
        return nodes
    return nodes[edges[0] + 1 : edges[-1] - 1]


def _unread(what: str) -> list[Node]:
    return [UNREAD, Group([Verbatim(what)])]
