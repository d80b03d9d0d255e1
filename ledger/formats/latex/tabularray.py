"""The options of a tabularray table, which hold its caption, label and notes."""

from msgspec import Struct

from ledger.formats.latex.syntax import BraceGroup, TexNode, TexNodes, source_of
from ledger.patterns import pattern

_KEY_NAME = "caption|label|note|remark|entry|theme|headsep|presep|postsep"
_KEY = pattern(rf"(?:^|,)\s*+(?P<key>{_KEY_NAME})\s*+(?:=|$)")  # ", caption =", or the "note" before "{a}"


class _KeyAndValue(Struct, frozen=True):
    key: str
    value: list[TexNode]


def caption_and_notes(options: TexNodes) -> tuple[TexNodes, list[TexNodes]]:
    """Read `caption={...}, label={...}, note{a}={...}, remark{Source}={...}`.

    The caption comes back as the \\caption and \\label that any other table would have, or is empty.
    """
    caption: TexNodes | None = None
    label = ""
    notes = []
    for option in _split_options(options):
        if option.key == "caption":
            caption = tuple(option.value)
        elif option.key == "label":
            label = source_of(option.value).strip()
        elif option.key in ("note", "remark") and option.value:
            notes.append(_note(option))
    if caption is None:
        return (), notes
    return ("\\caption", BraceGroup(caption), "\\label", BraceGroup((label or "-",))), notes


def _split_options(nodes: TexNodes) -> list[_KeyAndValue]:
    """Commas and equals signs are plain text, so one run of it may end a value and hold the next key."""
    options = []
    value: list[TexNode] = []
    for node in nodes:
        if not isinstance(node, str) or node.startswith("\\"):
            value.append(node)
            continue
        position = 0
        for key in _KEY.finditer(node):
            if position < key.start():
                value.append(node[position : key.start()])
            value = []
            options.append(_KeyAndValue(key["key"], value))
            position = key.end()
        rest = node[position:].removesuffix(",")
        is_before_the_value = not value and not rest.strip(" =")
        if rest and not is_before_the_value:
            value.append(rest)
    return options


def _note(option: _KeyAndValue) -> TexNodes:
    """`note{a}={Late}` prints "ᵃ Late", and `remark{Source}={Census}` prints "Source: Census"."""
    mark, *rest = option.value
    text = _after_equals_sign(rest)
    if option.key == "note":
        return "^", mark, " ", *text
    return mark, ":", " ", *text


def _after_equals_sign(nodes: list[TexNode]) -> list[TexNode]:
    for index, node in enumerate(nodes):
        if not isinstance(node, str):
            return nodes[index:]
        if node.strip(" ="):
            return [node.removeprefix("="), *nodes[index + 1 :]]
    return []
