"""A LaTeX manuscript, or a fragment of one, as it would be typeset."""

from collections.abc import Callable

from ledger.formats import plain
from ledger.formats.builder import Builder
from ledger.formats.latex import commands, macros, tabular
from ledger.formats.latex.counters import Counters
from ledger.formats.latex.floats import Float
from ledger.formats.latex.inline import Setter
from ledger.formats.latex.syntax import PARAGRAPH, Cursor, Environment, Group, Node, source_of
from ledger.formats.styled import PLAIN, Line, Style, Text
from ledger.model.manuscript import Manuscript
from ledger.patterns import pattern

_HEADING_LEVELS = {"\\chapter": 1, "\\section": 2, "\\subsection": 3, "\\subsubsection": 4, "\\paragraph": 5}
_REFERENCES = ("\\ref", "\\pageref", "\\eqref", "\\vref", "\\autoref", "\\cref", "\\Cref")
_NAMES_ITS_KIND = ("\\autoref", "\\cref", "\\Cref")
_FOOTNOTES = ("\\footnote", "\\footnotetext", "\\tablefootnote", "\\endnote")
_MADE_WHEN_TYPESET = (
    "\\Sexpr",
    "\\csvautotabular",
    "\\csvreader",
    "\\pgfplotstabletypeset",
    "\\includepdf",
    "\\import",
)
_READ_IN_PREAMBLE = ("\\title", "\\abstract", "\\ledger thetable", "\\numberwithin", "\\counterwithin", macros.UNREAD)
_TABLE_FLOATS = ("table", "sidewaystable", "wraptable", "threeparttable", "ThreePartTable", "margintable")
_FIGURE_FLOATS = ("figure", "sidewaysfigure", "wrapfigure", "marginfigure")
_LONE_COMMAND = pattern(r"[\s${]*+(\\[A-Za-z]++)[\s${}]*+")
_OF_LAYOUT = pattern(r"(?i)strut|rule|line|skip|space|size|small|tiny|large|center|ragged|fill|break|relax|bf|it$")
_DRAWINGS = ("tikzpicture", "picture", "pspicture", "pgfpicture")


def read(source: str, name: str, fetch: Callable[[str], bytes | None] | None) -> Manuscript:
    expansion = macros.Expansion(name, fetch)
    nodes = _typeset_part(expansion.run(source))
    document = _Document(name, {})
    document.read(nodes)
    if document.unknown_labels & document.counters.labels.keys():  # like LaTeX, it needs a second run
        document = _Document(name, document.counters.labels)
        document.read(nodes)
    return document.builder.manuscript(list(expansion.inputs))


def _typeset_part(nodes: list[Node]) -> list[Node]:
    """Give the document, after the little of its preamble that shows in it."""
    kept: list[Node] = []
    cursor = Cursor(nodes)
    while cursor:
        node = cursor.take()
        if isinstance(node, Environment) and node.name == "document":
            return [*kept, *node.nodes]
        if isinstance(node, Environment) and node.name == "abstract":
            kept.append(node)
        elif node in _READ_IN_PREAMBLE:
            cursor.skip("*[")
            kept += [node, Group(cursor.argument())]
            if node in ("\\numberwithin", "\\counterwithin"):
                kept.append(Group(cursor.argument()))
    return nodes


class _Document(Setter):
    def __init__(self, name: str, labels: dict[str, tuple[str, str]]) -> None:
        super().__init__()
        self.builder = Builder(name)
        self.counters = Counters()
        self.counters.labels.update(labels)
        self.unknown_labels: set[str] = set()
        self._float: Float | None = None
        self._is_inline = False
        self._in_notes = False
        self._in_subfloat = False
        self.handlers |= dict.fromkeys(_HEADING_LEVELS, self._heading)
        self.handlers |= dict.fromkeys(_REFERENCES, self._reference)
        self.handlers |= dict.fromkeys(_FOOTNOTES, self._footnote)
        self.handlers |= dict.fromkeys(_MADE_WHEN_TYPESET, self._made_when_typeset)
        self.handlers |= dict.fromkeys(("\\caption", "\\captionof", "\\tablecaption", "\\tbl"), self._caption)
        self.handlers |= dict.fromkeys(("\\setcounter", "\\addtocounter"), self._set_counter)
        self.handlers |= dict.fromkeys(("\\numberwithin", "\\counterwithin"), self._number_within)
        self.handlers |= dict.fromkeys(("\\appendix", "\\ledger thetable", "\\label"), self._numbering)
        self.handlers |= {
            "\\title": self._title,
            "\\abstract": self._abstract_command,
            "\\item": self._item,
            "\\includegraphics": self._picture,
            "\\bibliography": self._bibliography,
            macros.UNREAD: self._unread,
        }

    def read(self, nodes: list[Node]) -> None:
        self.set(nodes)
        self._end_paragraph()

    def _end_paragraph(self) -> None:
        if self._is_inline:
            self.line.add(" ")
            return
        if self._float:
            self._float.add_text(self.line.text())
        else:
            self.builder.paragraph(self.line.text())
        self.line = Line()
        self.in_maths = False

    def _text_of(self, nodes: list[Node]) -> Text:
        outer = self.line, self._is_inline, self.in_maths
        self.line, self._is_inline, self.in_maths = Line(), True, False
        self.set(nodes)
        text = self.line.text()
        self.line, self._is_inline, self.in_maths = outer
        return text

    def _text_of_cell(self, nodes: list[Node]) -> Text:
        self._last_characters = ""  # a "p <" in one cell says nothing of a command in the next
        text = self._text_of(nodes)
        self._last_characters = ""
        command = _LONE_COMMAND.fullmatch(source_of(nodes)) if not text.content else None
        if command and command[1] not in self.handlers and not _OF_LAYOUT.search(command[1]):
            self.unknown_value(command[1])
        return text

    def unknown_value(self, command: str) -> None:
        self._name_unread(f"the value of {command[:40]}, which is defined outside the manuscript")

    def line_break(self, command: str, cursor: Cursor, style: Style) -> None:
        super().line_break(command, cursor, style)
        if command == PARAGRAPH or (self._float and not self.in_maths):
            self._end_paragraph()

    def environment(self, environment: Environment, style: Style) -> None:
        name = environment.name.rstrip("*")
        if name in _DRAWINGS:
            self._add_picture()
        elif name in commands.MATHS or (name == "array" and not self._float):
            super().environment(environment, style)
        elif tabular.is_table(environment):
            self._table(environment, style)
        elif self._is_inline:
            super().environment(environment, style)
        elif name != "thebibliography":
            self._end_paragraph()
            self._block(name, environment, style)
            self._end_paragraph()

    def _block(self, name: str, environment: Environment, style: Style) -> None:
        if name == "abstract":
            self._abstract(environment.nodes)
        elif name == "verbatim" and not self._float:
            plain.add_code(source_of(environment.nodes), self.builder)
        elif tabular.looks_like_table(environment.nodes) or _is_a_table_made_elsewhere(name, environment):
            self._name_unread(f"a table in the environment {name[:40]}, which is not known")
        elif name in (*_TABLE_FLOATS, *_FIGURE_FLOATS) and not self._float:
            self._float = Float("table" if name in _TABLE_FLOATS else "figure")
            super().environment(environment, style)
            self._end_float()
        else:
            outer = self._in_notes, self._in_subfloat
            self._in_notes = self._in_notes or name.lower() == "tablenotes"
            self._in_subfloat = self._in_subfloat or name in ("subtable", "subfigure")
            super().environment(environment, style)
            self._in_notes, self._in_subfloat = outer

    def _end_float(self) -> None:
        self._end_paragraph()
        if self._float:
            self._float.finish(self.builder)
        self._float = None

    def _table(self, table: Environment, style: Style) -> None:
        rows, options = tabular.split(table)
        if self._is_inline and (len(rows) < 3 or all(len(row) == 1 for row in rows)):  # it only breaks a cell's lines
            for row in rows:
                for nodes in row:
                    self.set([Group(nodes), " "], style)
            return
        self._end_paragraph()
        has_caption = options.caption is not None or any("\\caption" in row[0] for row in rows)
        is_own_float = not self._float and (has_caption or bool(options.notes))
        if is_own_float:
            self._float = Float("table", may_move=False)
        if options.caption is not None:
            self.set(["\\caption", Group(options.caption), "\\label", Group([options.label or "-"])])
        exhibit = self.builder.table(*tabular.cells_of(rows, options.decimals, self._text_of_cell))
        if exhibit and self._float:
            self._float.exhibits.append(exhibit)
            exhibit.notes += [self._text_of(note).content for note in options.notes]
        if is_own_float:
            self._end_float()

    def _caption(self, command: str, cursor: Cursor, style: Style) -> None:
        is_numbered = not cursor.takes("*") and not self._in_subfloat
        counter = self._float.counter if self._float else "table"
        if command == "\\captionof":
            counter = source_of(cursor.argument()).strip()
        cursor.option()
        label = f"{counter.title()} {self.counters.step(counter)}" if is_numbered else ""
        text = self._text_of(cursor.argument())
        if self._float is None:
            self._end_paragraph()
            self.builder.paragraph(Text(f"{label}. {text.content}".lstrip(". ")), "caption")
        elif self._in_subfloat:
            self._float.add_text(Text(f"Panel: {text.content}"))
        elif not is_numbered and self._float.label:
            self._float.add_text(text)
        else:
            self._float.add_caption(label, text)

    def _title(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.option()
        self.builder.paragraph(self._text_of(cursor.argument()), "title")

    def _abstract_command(self, command: str, cursor: Cursor, style: Style) -> None:
        self._end_paragraph()
        self._abstract(cursor.argument())

    def _abstract(self, nodes: list[Node]) -> None:
        self.builder.heading(Text("Abstract"), 1)
        self.read(nodes)
        self.builder.end_section(1)

    def _heading(self, command: str, cursor: Cursor, style: Style) -> None:
        self._end_paragraph()
        if not cursor.takes("*") and command != "\\paragraph":
            self.counters.step(command[1:])
        cursor.option()
        self.builder.heading(self._text_of(cursor.argument()), _HEADING_LEVELS[command])

    def _bibliography(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.argument()
        self._end_paragraph()
        self.builder.end_section(1)

    def _item(self, command: str, cursor: Cursor, style: Style) -> None:
        self._end_paragraph()
        mark = cursor.option() or []
        is_a_mark = self._in_notes and len(self._text_of(mark).content) <= 3
        self.set([Group(mark), " "], PLAIN._replace(raised=is_a_mark))

    def _footnote(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.option()
        if text := self._text_of(cursor.argument()).content:
            self.line.footnotes.append(text)

    def _reference(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.takes("*")
        printed = []
        for key in source_of(cursor.argument()).split(","):
            key = key.strip()
            if key not in self.counters.labels:
                self.unknown_labels.add(key)
            kind, number = self.counters.labels.get(key, ("", "??"))
            printed.append(f"{kind} {number}" if command in _NAMES_ITS_KIND else number)
        self.line.add(" and ".join(printed), style)

    def _numbering(self, command: str, cursor: Cursor, style: Style) -> None:
        if command == "\\appendix":
            self._end_paragraph()
            self.counters.start_appendix()
            self.builder.heading(Text("Appendix"), 1)
        elif command == "\\label":
            self.counters.label(source_of(cursor.argument()).strip())
        else:
            self.counters.table_format = source_of(cursor.argument())[:100]

    def _set_counter(self, command: str, cursor: Cursor, style: Style) -> None:
        counter = source_of(cursor.argument()).strip()
        value = source_of(cursor.argument()).strip()[:6]
        if value.removeprefix("-").isdecimal():
            self.counters.set(counter, int(value), is_added=command == "\\addtocounter")

    def _number_within(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.takes("*")
        counter = source_of(cursor.argument()).strip()
        within = source_of(cursor.argument()).strip()
        if counter == "table" and within in ("section", "chapter"):
            self.counters.number_tables_within(within)

    def _picture(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.skip("*[{")
        self._add_picture()

    def _add_picture(self) -> None:
        if self._float:
            self._float.has_picture = True
        else:
            self.builder.picture()

    def _made_when_typeset(self, command: str, cursor: Cursor, style: Style) -> None:
        cursor.skip("*[{{" if command == "\\import" else "*[{")
        self._name_unread(f"what {command} brings in when the file is typeset")

    def _unread(self, command: str, cursor: Cursor, style: Style) -> None:
        self._name_unread(source_of(cursor.argument()))

    def _name_unread(self, what: str) -> None:
        self.builder.unread(what, where=self._float.label if self._float else "")


def _is_a_table_made_elsewhere(name: str, environment: Environment) -> bool:
    """It is called a table, and holds none: a style file fills it in."""
    is_known = name in (*_TABLE_FLOATS, "subtable")
    return name.lower().endswith(("table", "tabular")) and not is_known and not _holds_an_environment(environment.nodes)


def _holds_an_environment(nodes: list[Node]) -> bool:
    groups = (node for node in nodes if isinstance(node, Group))
    return any(isinstance(node, Environment) for node in nodes) or any(
        _holds_an_environment(one.nodes) for one in groups
    )
