"""A table or figure environment, whose caption and notes may come before or after its cells."""

from msgspec import Struct

from ledger.formats.builder import Builder
from ledger.formats.stream import Exhibit
from ledger.formats.styled import StyledText

_PANEL_TITLE_STARTS = ("panel", "(")  # "Panel A: Men", "(a) Men"


class _FloatCaption(Struct, frozen=True):
    label: str
    text: str
    tables_before: int


class _LooseText(Struct, frozen=True):
    """What stands in a float outside its cells and its captions."""

    text: str
    tables_before: int


class Float(Struct):
    counter: str
    """Either "table" or "figure"."""
    may_move: bool = True
    exhibits: list[Exhibit] = []
    has_picture: bool = False
    _captions: list[_FloatCaption] = []
    _loose_texts: list[_LooseText] = []

    @property
    def label(self) -> str:
        return self._captions[-1].label if self._captions else ""

    def add_caption(self, label: str, text: StyledText) -> None:
        self._captions.append(_FloatCaption(label, text.content, len(self.exhibits)))
        self.add_text(StyledText(footnotes=text.footnotes))

    def add_text(self, text: StyledText) -> None:
        for content in (text.content, *text.footnotes):
            if content:
                self._loose_texts.append(_LooseText(content, len(self.exhibits)))

    def finish(self, builder: Builder) -> None:
        """Give each table its caption and notes. With no table, they are those of a figure."""
        if self.has_picture:
            builder.picture(where=self.label)
        if not self.exhibits:
            self._finish_as_figure(builder)
            return
        for index, exhibit in enumerate(self.exhibits):
            exhibit.floats = self.may_move
            if self._captions:
                caption = self._caption_of(index)
                exhibit.label = caption.label
                exhibit.caption = caption.text
        for loose in self._loose_texts:
            self._attach(loose)

    def _finish_as_figure(self, builder: Builder) -> None:
        for caption in self._captions:
            parts = [part for part in (caption.label, caption.text) if part]
            builder.paragraph(StyledText(". ".join(parts)), "figure caption")
        for loose in self._loose_texts:
            builder.paragraph(StyledText(loose.text), "figure caption")

    def _caption_of(self, table_index: int) -> _FloatCaption:
        """The first caption shows whether the author puts them above their tables or below."""
        above = [caption for caption in self._captions if caption.tables_before <= table_index]
        below = self._captions[len(above) :]
        captions_go_above = self._captions[0].tables_before == 0
        if captions_go_above or not below:
            return above[-1]
        return below[0]

    def _attach(self, loose: _LooseText) -> None:
        """A panel's title adds to the caption of the table under it. Any other text is a note of its whole table."""
        has_a_table_under_it = loose.tables_before < len(self.exhibits)
        if has_a_table_under_it and loose.text.lower().startswith(_PANEL_TITLE_STARTS):
            panel = self.exhibits[loose.tables_before]
            panel.caption = f"{panel.caption} {loose.text}".strip()
            return
        nearest = self.exhibits[max(loose.tables_before - 1, 0)]
        for exhibit in self.exhibits:
            if exhibit.label == nearest.label:
                exhibit.notes.append(loose.text)
