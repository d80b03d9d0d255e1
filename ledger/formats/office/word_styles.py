"""What Word's styles and direct formatting do to a run or a paragraph."""

from msgspec import Struct
from msgspec.structs import replace

from ledger.formats import xml
from ledger.formats.office.package import TRUE_SPELLINGS, is_on, setting, whole_number
from ledger.formats.stream import ParagraphRole
from ledger.formats.styled import RunStyle
from ledger.formats.xml import XmlNode
from ledger.patterns import pattern

_HEADING_STYLE = pattern(r"heading ?([1-9])")
_CAPTION_STYLE = pattern(r"caption|table ?(?:caption|title)")
_OUTLINE_LEVEL_OF_BODY_TEXT = 9
_TWIPS_IN_A_SPACE = 60
_LONGEST_ANCESTRY = 20  # styles may be based on one another in a circle


class RunFormat(Struct, frozen=True):
    bold: bool = False
    raised: bool = False
    vanished: bool = False
    struck: bool = False
    font: str = ""

    def style(self) -> RunStyle:
        return RunStyle(self.bold, self.raised, hidden=self.vanished or self.struck)


class ParagraphFormat(Struct, frozen=True):
    runs: RunFormat = RunFormat()
    role: ParagraphRole = "text"
    level: int = 0
    indent: float = 0
    is_contents: bool = False
    """It is a line of the table of contents, or of a list of tables."""


class Styles:
    """The named styles of one document."""

    def __init__(self, root: XmlNode | None) -> None:
        self._by_id = {xml.attribute(style, "styleId"): style for style in xml.children(root, "style")}
        self._paragraph_formats: dict[str, ParagraphFormat] = {}
        self._default_id = ""
        for style_id, style in self._by_id.items():
            if xml.attribute(style, "type") == "paragraph" and xml.attribute(style, "default") in TRUE_SPELLINGS:
                self._default_id = style_id

    def paragraph_format(self, properties: XmlNode | None) -> ParagraphFormat:
        """Apply the style that a paragraph's properties name, and then the properties themselves."""
        style_id = setting(properties, "pStyle") or self._default_id
        if style_id not in self._paragraph_formats:
            self._paragraph_formats[style_id] = self._format_of_style(style_id)
        return _with_paragraph_properties(self._paragraph_formats[style_id], properties)

    def run_format(self, inherited: RunFormat, properties: XmlNode) -> RunFormat:
        """Apply the style that a run's properties name, and then the properties themselves."""
        for style in self._ancestry(setting(properties, "rStyle")):
            inherited = _with_run_properties(inherited, xml.child(style, "rPr"))
        return _with_run_properties(inherited, properties)

    def _ancestry(self, style_id: str) -> list[XmlNode]:
        """Give a style after those that it is based on."""
        ancestry: list[XmlNode] = []
        while style_id and style_id in self._by_id and len(ancestry) < _LONGEST_ANCESTRY:
            style = self._by_id[style_id]
            ancestry.insert(0, style)
            style_id = setting(style, "basedOn")
        return ancestry

    def _format_of_style(self, style_id: str) -> ParagraphFormat:
        paragraph = _with_style_name(ParagraphFormat(), style_id)
        for style in self._ancestry(style_id):
            runs = _with_run_properties(paragraph.runs, xml.child(style, "rPr"))
            paragraph = replace(paragraph, runs=runs)
            paragraph = _with_paragraph_properties(paragraph, xml.child(style, "pPr"))
            paragraph = _with_style_name(paragraph, setting(style, "name"))
        return paragraph


def _with_style_name(paragraph: ParagraphFormat, name: str) -> ParagraphFormat:
    name = name.lower()
    if heading := _HEADING_STYLE.fullmatch(name):
        return replace(paragraph, role="heading", level=int(heading[1]))
    if name == "title":
        return replace(paragraph, role="title")
    if name in ("subtitle", "author", "date"):  # these are often based on the title's style
        return replace(paragraph, role="text")
    if _CAPTION_STYLE.fullmatch(name):
        return replace(paragraph, role="caption")
    if name in ("image caption", "figure caption"):
        return replace(paragraph, role="figure caption")
    return replace(paragraph, is_contents=name.startswith(("toc ", "table of figures")))


def _with_paragraph_properties(paragraph: ParagraphFormat, properties: XmlNode | None) -> ParagraphFormat:
    if properties is None:
        return paragraph
    for node in properties:
        name = xml.local_name(node)
        if name == "outlineLvl" and paragraph.role != "title":
            outline_level = whole_number(setting(node), default=_OUTLINE_LEVEL_OF_BODY_TEXT)
            role: ParagraphRole = "heading" if outline_level < _OUTLINE_LEVEL_OF_BODY_TEXT else "text"
            paragraph = replace(paragraph, role=role, level=outline_level + 1)
        elif name == "numPr" and paragraph.role == "text":
            paragraph = replace(paragraph, role="list item")
        elif name == "ind":
            paragraph = replace(paragraph, indent=_first_line_indent(node))
    return paragraph


def _first_line_indent(indents: XmlNode) -> int:
    """Give it in spaces."""
    inwards = sum(whole_number(xml.attribute(indents, side)) for side in ("left", "start", "firstLine"))
    outwards = whole_number(xml.attribute(indents, "hanging"))
    return (inwards - outwards) // _TWIPS_IN_A_SPACE


def _with_run_properties(run: RunFormat, properties: XmlNode | None) -> RunFormat:
    if properties is None:
        return run
    is_struck = False
    for node in properties:
        name = xml.local_name(node)
        if name == "b":
            run = replace(run, bold=is_on(node))
        elif name == "vanish":
            run = replace(run, vanished=is_on(node))
        elif name in ("strike", "dstrike"):  # one may be on while the other is off
            is_struck = is_struck or is_on(node)
            run = replace(run, struck=is_struck)
        elif name == "vertAlign":
            run = replace(run, raised=setting(node) == "superscript")
        elif name == "rFonts":
            run = replace(run, font=xml.attribute(node, "ascii") or run.font)
    return run
