"""What Word's styles and direct formatting do to a run or a paragraph."""

from typing import NamedTuple

from ledger.formats import xml
from ledger.formats.office import is_on, whole_number
from ledger.formats.stream import Role
from ledger.formats.styled import Style
from ledger.patterns import pattern

_HEADING_STYLE = pattern(r"heading ?([1-9])")
_CAPTION_STYLE = pattern(r"caption|table ?(?:caption|title)")
_BODY_LEVEL = 9
_TWIPS_IN_A_SPACE = 60
_LONGEST_ANCESTRY = 20


class RunFormat(NamedTuple):
    bold: bool = False
    raised: bool = False
    vanished: bool = False
    struck: bool = False
    font: str = ""

    def style(self) -> Style:
        return Style(self.bold, self.raised, self.vanished or self.struck)


class ParagraphFormat(NamedTuple):
    runs: RunFormat = RunFormat()
    role: Role = "text"
    level: int = 0
    indent: float = 0
    is_contents: bool = False
    """It is a line of the table of contents, or of a list of tables."""


class Styles:
    def __init__(self, root: xml.Node | None) -> None:
        self._styles = {xml.attribute(style, "styleId"): style for style in xml.children(root, "style")}
        self._paragraph_formats: dict[str, ParagraphFormat] = {}
        self._default = ""
        for style_id, style in self._styles.items():
            if xml.attribute(style, "type") == "paragraph" and xml.attribute(style, "default") in ("1", "true"):
                self._default = style_id

    def paragraph(self, properties: xml.Node | None) -> ParagraphFormat:
        style_id = xml.attribute(xml.child(properties, "pStyle"), "val") or self._default
        if style_id not in self._paragraph_formats:
            self._paragraph_formats[style_id] = self._paragraph_style(style_id)
        return _with_paragraph_properties(self._paragraph_formats[style_id], properties)

    def run(self, inherited: RunFormat, properties: xml.Node | None) -> RunFormat:
        if properties is None:
            return inherited
        for style in self._ancestry(xml.attribute(xml.child(properties, "rStyle"), "val")):
            inherited = _with_run_properties(inherited, xml.child(style, "rPr"))
        return _with_run_properties(inherited, properties)

    def _ancestry(self, style_id: str) -> list[xml.Node]:
        """Give a style after those that it is based on."""
        ancestry: list[xml.Node] = []
        while style_id and style_id in self._styles and len(ancestry) < _LONGEST_ANCESTRY:
            ancestry.insert(0, self._styles[style_id])
            style_id = xml.attribute(xml.child(ancestry[0], "basedOn"), "val")
        return ancestry

    def _paragraph_style(self, style_id: str) -> ParagraphFormat:
        result = _with_name(ParagraphFormat(), style_id)
        for style in self._ancestry(style_id):
            result = result._replace(runs=_with_run_properties(result.runs, xml.child(style, "rPr")))
            result = _with_paragraph_properties(result, xml.child(style, "pPr"))
            result = _with_name(result, xml.attribute(xml.child(style, "name"), "val"))
        return result


def _with_name(inherited: ParagraphFormat, name: str) -> ParagraphFormat:
    name = name.lower()
    if heading := _HEADING_STYLE.fullmatch(name):
        return inherited._replace(role="heading", level=int(heading[1]))
    if name == "title":
        return inherited._replace(role="title")
    if name in ("subtitle", "author", "date"):  # these are often based on the title's style
        return inherited._replace(role="text")
    if _CAPTION_STYLE.fullmatch(name):
        return inherited._replace(role="caption")
    if name in ("image caption", "figure caption"):
        return inherited._replace(role="figure caption")
    return inherited._replace(is_contents=name.startswith(("toc ", "table of figures")))


def _with_paragraph_properties(result: ParagraphFormat, properties: xml.Node | None) -> ParagraphFormat:
    for setting in () if properties is None else properties:
        name = xml.local_name(setting)
        if name == "outlineLvl" and result.role != "title":
            level = whole_number(xml.attribute(setting, "val"), _BODY_LEVEL)
            result = result._replace(role="heading" if level < _BODY_LEVEL else "text", level=level + 1)
        elif name == "numPr" and result.role == "text":
            result = result._replace(role="list item")
        elif name == "ind":
            twips = {
                side: whole_number(xml.attribute(setting, side)) for side in ("left", "start", "firstLine", "hanging")
            }
            first_line = twips["left"] + twips["start"] + twips["firstLine"] - twips["hanging"]
            result = result._replace(indent=first_line // _TWIPS_IN_A_SPACE)
    return result


def _with_run_properties(result: RunFormat, properties: xml.Node | None) -> RunFormat:
    is_struck = None
    for setting in () if properties is None else properties:
        name = xml.local_name(setting)
        if name == "b":
            result = result._replace(bold=is_on(setting))
        elif name == "vanish":
            result = result._replace(vanished=is_on(setting))
        elif name in ("strike", "dstrike"):
            is_struck = is_struck or is_on(setting)
            result = result._replace(struck=is_struck)
        elif name == "vertAlign":
            result = result._replace(raised=xml.attribute(setting, "val") == "superscript")
        elif name == "rFonts":
            result = result._replace(font=xml.attribute(setting, "ascii") or result.font)
    return result
