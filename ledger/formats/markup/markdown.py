"""Markdown as pandoc, R Markdown and Quarto extend it. It is turned into HTML and read as that."""

from markdown_it import MarkdownIt

from ledger import limits
from ledger.errors import InputError
from ledger.formats.builder import Builder
from ledger.formats.characters import lines_of
from ledger.formats.markup import markdown_blocks, markdown_inline, webpage
from ledger.formats.styled import StyledText, plain_text
from ledger.model.manuscript import UNKNOWN_SIGN, Manuscript, Paragraph
from ledger.patterns import pattern

_DEEPEST = 40  # markdown-it silently drops what lies deeper than it is told to go
_YAML_KEY = pattern(r"[\w-]++:")


def read(source: str, name: str) -> Manuscript:
    lines = lines_of(source.replace("\0", UNKNOWN_SIGN))
    metadata, body_lines = _split_front_matter(lines, name)
    renderer = _Renderer(name)
    builder = Builder(name)
    title_parts = [metadata[key] for key in ("title", "subtitle") if metadata.get(key)]
    if title_parts:
        title_html = renderer.render_line(": ".join(title_parts))
        builder.paragraph(_text_of(title_html, name), "title")
    body_html = renderer.render(body_lines)  # before the abstract, which may cite the body's footnotes
    if abstract := metadata.get("abstract"):
        builder.heading(StyledText("Abstract"), 1)
        webpage.add_page(renderer.render(lines_of(abstract)), builder)
        builder.end_section(1)
    webpage.add_page(body_html, builder)
    builder.infer_headings()
    return builder.manuscript()


class _Renderer:
    """Turns the parts of one file into HTML."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
        markdown_blocks.extend(self._parser)
        markdown_inline.extend(self._parser)
        self._env: dict[str, object] = {"footnotes": {}}
        """The added rules find here the source of the `footnotes` by their marks, and the `lines` being parsed."""

    def render_line(self, source: str) -> str:
        return str(self._parser.renderInline(source, self._env))

    def render(self, lines: list[str]) -> str:
        self._env["lines"] = lines
        tokens = self._parser.parse("\n".join(lines), self._env)
        if any(token.level >= _DEEPEST - 1 for token in tokens):
            raise limits.LimitError(f"{self._name} has lists or quotations nested too deeply to be read. Flatten them.")
        return str(self._parser.renderer.render(tokens, self._parser.options, self._env))


def _text_of(html: str, name: str) -> StyledText:
    parts = [block.text for block in webpage.read(html, name).blocks if isinstance(block, Paragraph)]
    return plain_text(" ".join(parts))


def _split_front_matter(lines: list[str], name: str) -> tuple[dict[str, str], list[str]]:
    """Give the values in the YAML at the top that are text, and the lines after it. Faulty YAML stays among those."""
    end = _front_matter_end(lines)
    if end is None:
        return {}, lines
    from ledger import yaml_text

    source = "\n".join(["", *lines[1:end]])
    try:
        values = yaml_text.load(source.encode(), name)
    except InputError:
        return {}, lines
    if not isinstance(values, dict):
        return {}, lines
    texts = {key: value for key, value in values.items() if isinstance(value, str)}
    return texts, lines[end + 1 :]


def _front_matter_end(lines: list[str]) -> int | None:
    """Give the index of the line that closes the YAML, if the file starts with any."""
    if len(lines) < 3 or lines[0].rstrip() != "---" or not _YAML_KEY.match(lines[1].replace(" ", "")):
        return None
    for index in range(1, len(lines)):
        if lines[index].rstrip() in ("---", "..."):
            return index
    return None
