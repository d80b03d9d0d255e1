"""LaTeX above the level of a line: paragraphs, headings, floats, tables, and the numbers that refer to them."""

from collections.abc import Sequence
from functools import partial

from ledger.formats.builder import Builder
from ledger.formats.latex import commands, macros, tabular
from ledger.formats.latex.counters import Counters, LabelTarget
from ledger.formats.latex.cursor import Cursor
from ledger.formats.latex.floats import Float
from ledger.formats.latex.inline import CommandHandler, InlineSetter
from ledger.formats.latex.syntax import PARAGRAPH, BraceGroup, Environment, TexNode, TexNodes, source_of
from ledger.formats.styled import Line, RunStyle, StyledText
from ledger.formats.text import plain
from ledger.patterns import pattern

NUMBER_WITHIN = ("\\numberwithin", "\\counterwithin")

_HEADING_LEVELS = {"\\chapter": 1, "\\section": 2, "\\subsection": 3, "\\subsubsection": 4, "\\paragraph": 5}
_NAMING_REFERENCES = ("\\autoref", "\\cref", "\\Cref")  # these print "Table 2", and the others "2"
_REFERENCES = ("\\ref", "\\pageref", "\\eqref", "\\vref", *_NAMING_REFERENCES)
_CAPTIONS = ("\\caption", "\\captionof", "\\tablecaption", "\\tbl")
_FOOTNOTES = ("\\footnote", "\\footnotetext", "\\tablefootnote", "\\endnote")
_MADE_WHEN_TYPESET = r"\Sexpr \csvautotabular \csvreader \pgfplotstabletypeset \includepdf \import".split()
_TABLE_FLOATS = ("table", "sidewaystable", "wraptable", "threeparttable", "ThreePartTable", "margintable")
_FIGURE_FLOATS = ("figure", "sidewaysfigure", "wrapfigure", "marginfigure")
_DRAWINGS = ("tikzpicture", "picture", "pspicture", "pgfpicture")

_LONE_COMMAND = pattern(r"[\s${]*+(?P<command>\\[A-Za-z]++)[\s${}]*+")  # $\pvalue$
_LAYOUT_WORD = pattern(r"(?i)strut|rule|line|skip|space|size|small|tiny|large|center|ragged|fill|break|relax|bf|it$")
_UNDEFINED_LABEL = LabelTarget("", "??")

# In characters.
_LONGEST_NOTE_MARK = 3  # the "***" of \item[***], but not the "Note" of \item[Note]
_LONGEST_QUOTED_NAME = 40
_LONGEST_TABLE_FORMAT = 100
_LONGEST_COUNTER_VALUE = 6


class BlockSetter(InlineSetter):
    """Sets a whole document into `builder`. It is given the labels that an earlier run found."""

    def __init__(self, name: str, labels: dict[str, LabelTarget]) -> None:
        super().__init__()
        self.builder = Builder(name)
        self.counters = Counters(labels)
        self.unknown_labels: set[str] = set()
        self._float: Float | None = None
        self._is_inline = False
        """A cell, caption or footnote is being set, and no paragraph can end inside one."""
        self._in_notes = False
        self._in_subfloat = False
        self._effects = 0
        """How often something was set that may depend on, or change, more than its own line."""
        self._block_handlers: dict[str, CommandHandler] = {
            **dict.fromkeys(_HEADING_LEVELS, self._heading),
            **dict.fromkeys(_REFERENCES, self._reference),
            **dict.fromkeys(_CAPTIONS, self._caption),
            **dict.fromkeys(_FOOTNOTES, self._footnote),
            **dict.fromkeys(_MADE_WHEN_TYPESET, self._made_when_typeset),
            **dict.fromkeys(("\\setcounter", "\\addtocounter"), self._set_counter),
            **dict.fromkeys(NUMBER_WITHIN, self._number_within),
            "\\title": self._title,
            "\\abstract": self._abstract,
            "\\appendix": self._appendix,
            "\\bibliography": self._bibliography,
            "\\item": self._item,
            "\\label": self._label,
            "\\includegraphics": self._picture,
            macros.TABLE_FORMAT_COMMAND: self._table_format,
            macros.UNREAD_COMMAND: self._unread,
        }
        self.handlers |= dict.fromkeys(self._block_handlers, self._block_command)

    def set_paragraphs(self, nodes: Sequence[TexNode]) -> None:
        self.set(nodes)
        self._end_paragraph()

    def _block_command(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self._effects += 1
        self._block_handlers[command](command, cursor, style)

    # Paragraphs

    def line_break(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        super().line_break(command, cursor, style)
        if command == PARAGRAPH or (self._float and not self.in_maths):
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

    def _text_of(self, nodes: TexNodes) -> StyledText:
        """Set nodes apart from the paragraph that is under way."""
        outer_line = self.line
        was_inline = self._is_inline
        was_in_maths = self.in_maths
        self.line = Line()
        self._is_inline = True
        self.in_maths = False
        self.set(nodes)
        text = self.line.text()
        self.line = outer_line
        self._is_inline = was_inline
        self.in_maths = was_in_maths
        return text

    def _item(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self._end_paragraph()
        mark = cursor.option() or ()
        is_note_mark = self._in_notes and len(self._text_of(mark).content) <= _LONGEST_NOTE_MARK
        self.set([BraceGroup(mark), " "], RunStyle(raised=is_note_mark))

    def _footnote(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.option()
        footnote = self._text_of(cursor.argument()).content
        if footnote:
            self.line.footnotes.append(footnote)

    # Environments

    def set_environment(self, environment: Environment, style: RunStyle) -> None:
        self._effects += 1
        name = environment.name.rstrip("*")
        if name in _DRAWINGS:
            self._add_picture()
        elif name in commands.MATHS or (name == "array" and not self._float):
            super().set_environment(environment, style)
        elif tabular.is_table(environment):
            self._set_table(tabular.split(environment), style)
        elif self._is_inline:
            super().set_environment(environment, style)
        elif name != "thebibliography":
            self._end_paragraph()
            self._set_block(name, environment, style)
            self._end_paragraph()

    def _set_block(self, name: str, environment: Environment, style: RunStyle) -> None:
        if name == "abstract":
            self._set_abstract(environment.nodes)
        elif name == "verbatim" and not self._float:
            plain.add_code(source_of(environment.nodes), self.builder)
        elif tabular.looks_like_table(environment.nodes) or _is_a_table_made_elsewhere(name, environment):
            self._name_unread(f"a table in the environment {name[:_LONGEST_QUOTED_NAME]}, which is not known")
        elif name in (*_TABLE_FLOATS, *_FIGURE_FLOATS) and not self._float:
            counter = "table" if name in _TABLE_FLOATS else "figure"
            self._float = Float(counter)
            super().set_environment(environment, style)
            self._end_float()
        else:
            was_in_notes = self._in_notes
            was_in_subfloat = self._in_subfloat
            self._in_notes |= name.lower() == "tablenotes"
            self._in_subfloat |= name in ("subtable", "subfigure")
            super().set_environment(environment, style)
            self._in_notes = was_in_notes
            self._in_subfloat = was_in_subfloat

    # Tables and figures

    def _set_table(self, table: tabular.TypedTable, style: RunStyle) -> None:
        if self._is_inline and table.only_stacks_lines:
            for row in table.rows:
                for cell in row:
                    self.set([BraceGroup(cell), " "], style)
            return
        self._end_paragraph()
        is_its_own_float = not self._float and table.has_caption_or_notes
        if is_its_own_float:
            self._float = Float("table", may_move=False)
        self.set(table.caption_commands)
        cells, height = tabular.place_cells(table, partial(self._text_of_cell, {}))
        exhibit = self.builder.table(cells, height)
        if exhibit and self._float:
            self._float.exhibits.append(exhibit)
            exhibit.notes += [self._text_of(note).content for note in table.notes]
        if is_its_own_float:
            self._end_float()

    def _text_of_cell(self, known_texts: dict[TexNodes, StyledText], cell: TexNodes) -> StyledText:
        """Most cells of a long table repeat an earlier one. They are set only once, unless setting has effects."""
        text = known_texts.get(cell)
        if text is not None:
            return text
        effects_before = self._effects
        self.recent_text.clear()  # a "p <" in one cell says nothing of a command in the next
        text = self._text_of(cell)
        self.recent_text.clear()
        if not text.content:
            self._check_blank_cell(cell)
        if self._effects == effects_before:
            known_texts[cell] = text
        return text

    def _check_blank_cell(self, cell: TexNodes) -> None:
        """A cell that holds only an unknown command would not be blank in print, unless that command is for layout."""
        lone = _LONE_COMMAND.fullmatch(source_of(cell))
        if lone and lone["command"] not in self.handlers and not _LAYOUT_WORD.search(lone["command"]):
            self.name_unknown_value(lone["command"])

    def _caption(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        is_starred = cursor.take_if("*")
        counter = self._float.counter if self._float else "table"
        if command == "\\captionof":
            counter = cursor.name()
        cursor.option()
        label = ""
        if not is_starred and not self._in_subfloat:
            label = f"{counter.title()} {self.counters.step(counter)}"
        text = self._text_of(cursor.argument())
        if self._float is None:
            self._end_paragraph()
            self.builder.paragraph(StyledText(f"{label}. {text.content}".lstrip(". ")), "caption")
        elif self._in_subfloat:
            self._float.add_text(StyledText(f"Panel: {text.content}"))
        elif is_starred and self._float.label:  # after the real caption, \caption* holds notes
            self._float.add_text(text)
        else:
            self._float.add_caption(label, text)

    def _picture(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.skip("*[{")
        self._add_picture()

    def _add_picture(self) -> None:
        if self._float:
            self._float.has_picture = True
        else:
            self.builder.picture()

    def _end_float(self) -> None:
        self._end_paragraph()
        if self._float:
            self._float.finish(self.builder)
        self._float = None

    # The title and the sections

    def _title(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.option()
        self.builder.paragraph(self._text_of(cursor.argument()), "title")

    def _abstract(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self._end_paragraph()
        self._set_abstract(cursor.argument())

    def _set_abstract(self, nodes: Sequence[TexNode]) -> None:
        self.builder.heading(StyledText("Abstract"), 1)
        self.set_paragraphs(nodes)
        self.builder.end_section(1)

    def _heading(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self._end_paragraph()
        is_starred = cursor.take_if("*")
        if not is_starred and command != "\\paragraph":
            self.counters.step(command.removeprefix("\\"))
        cursor.option()
        self.builder.heading(self._text_of(cursor.argument()), _HEADING_LEVELS[command])

    def _appendix(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self._end_paragraph()
        self.counters.start_appendix()
        self.builder.heading(StyledText("Appendix"), 1)

    def _bibliography(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.argument()
        self._end_paragraph()
        self.builder.end_section(1)

    # Numbers and references

    def _label(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self.counters.label(cursor.name())

    def _reference(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.take_if("*")
        printed = []
        for key in map(str.strip, cursor.name().split(",")):
            if key not in self.counters.labels:
                self.unknown_labels.add(key)
            target = self.counters.labels.get(key, _UNDEFINED_LABEL)
            if command in _NAMING_REFERENCES:
                printed.append(f"{target.kind} {target.number}")
            else:
                printed.append(target.number)
        self.line.add(" and ".join(printed), style)

    def _table_format(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self.counters.table_format = source_of(cursor.argument())[:_LONGEST_TABLE_FORMAT]

    def _set_counter(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        counter = cursor.name()
        value = cursor.name()[:_LONGEST_COUNTER_VALUE]
        if not value.removeprefix("-").isdecimal():
            return
        if command == "\\addtocounter":
            self.counters.add(counter, int(value))
        else:
            self.counters.set(counter, int(value))

    def _number_within(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.take_if("*")
        counter = cursor.name()
        level = cursor.name()
        if counter == "table" and level in ("section", "chapter"):
            self.counters.number_tables_within(level)

    # What cannot be read

    def name_unknown_value(self, command: str) -> None:
        self._name_unread(f"the value of {command[:_LONGEST_QUOTED_NAME]}, which is defined outside the manuscript")

    def _made_when_typeset(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        cursor.skip("*[{")
        if command == "\\import":  # which takes a folder and then a file
            cursor.argument()
        self._name_unread(f"what {command} brings in when the file is typeset")

    def _unread(self, command: str, cursor: Cursor, style: RunStyle) -> None:
        self._name_unread(source_of(cursor.argument()))

    def _name_unread(self, what: str) -> None:
        self._effects += 1
        where = self._float.label if self._float else ""
        self.builder.unread(what, where=where)


def _is_a_table_made_elsewhere(name: str, environment: Environment) -> bool:
    """It is called a table, and holds none: a style file fills it in."""
    is_known = name in (*_TABLE_FLOATS, "subtable")
    return name.lower().endswith(("table", "tabular")) and not is_known and not _holds_an_environment(environment.nodes)


def _holds_an_environment(nodes: Sequence[TexNode]) -> bool:
    for node in nodes:
        if isinstance(node, Environment):
            return True
        if isinstance(node, BraceGroup) and _holds_an_environment(node.nodes):
            return True
    return False
