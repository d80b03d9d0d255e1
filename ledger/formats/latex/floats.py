"""A table or figure environment, whose caption and notes may come before or after its cells."""

from msgspec import Struct

from ledger.formats.builder import Builder
from ledger.formats.stream import Exhibit
from ledger.formats.styled import Text


class _Caption(Struct):
    label: str
    text: str
    tables_before: int


class Float(Struct):
    counter: str
    """Either "table" or "figure"."""
    may_move: bool = True
    exhibits: list[Exhibit] = []
    has_picture: bool = False
    _captions: list[_Caption] = []
    _remarks: list[tuple[int, str]] = []

    @property
    def label(self) -> str:
        return self._captions[-1].label if self._captions else ""

    def add_caption(self, label: str, text: Text) -> None:
        self._captions.append(_Caption(label, text.content, len(self.exhibits)))
        self.add_text(Text(footnotes=text.footnotes))

    def add_text(self, text: Text) -> None:
        """Keep what stands in the float outside its cells and its caption."""
        for remark in filter(None, [text.content, *text.footnotes]):
            self._remarks.append((len(self.exhibits), remark))

    def finish(self, builder: Builder) -> None:
        if self.has_picture:
            builder.picture(where=self.label)
        if not self.exhibits:
            self._finish_without_cells(builder)
            return
        for index, exhibit in enumerate(self.exhibits):
            exhibit.floats = self.may_move
            if caption := self._caption_of(index):
                exhibit.label, exhibit.caption = caption.label, caption.text
        for tables_before, remark in self._remarks:
            self._place(remark, tables_before)

    def _finish_without_cells(self, builder: Builder) -> None:
        for caption in self._captions:
            builder.paragraph(Text(". ".join(filter(None, [caption.label, caption.text]))), "figure caption")
        for _, remark in self._remarks:
            builder.paragraph(Text(remark), "figure caption")

    def _caption_of(self, index: int) -> _Caption | None:
        above = [caption for caption in self._captions if caption.tables_before <= index]
        below = self._captions[len(above) :]
        captions_go_above = bool(self._captions) and self._captions[0].tables_before == 0
        if above and (captions_go_above or not below):
            return above[-1]
        return below[0] if below else None

    def _place(self, remark: str, tables_before: int) -> None:
        """A panel's title adds to the caption of the table under it. Any other text is a note of its whole table."""
        if tables_before < len(self.exhibits) and remark.lower().startswith(("panel", "(")):
            panel = self.exhibits[tables_before]
            panel.caption = f"{panel.caption} {remark}".strip()
            return
        label = self.exhibits[max(tables_before - 1, 0)].label
        for exhibit in self.exhibits:
            if exhibit.label == label:
                exhibit.notes.append(remark)
