"""The format of a document is chosen by its file's extension."""

from collections.abc import Callable

from ledger.errors import InputError
from ledger.report.document import Document, Heading
from ledger.report.writers import markdown, pdf, plain_text, web_page


def _markdown_file(document: Document) -> bytes:
    return markdown.text(document).encode()


def _word_file(document: Document) -> bytes:
    from ledger.report.writers import word  # which takes a while to load

    return word.write(document)


def _text_file(document: Document) -> bytes:
    text = plain_text.text([Heading(document.title), *document.blocks])
    return f"{text}\n".encode()


WRITERS: dict[str, Callable[[Document], bytes]] = {
    "html": web_page.write,
    "md": _markdown_file,
    "docx": _word_file,
    "pdf": pdf.write,
}
LETTER_WRITERS = WRITERS | {"txt": _text_file}


def suffix_of(name: str, known: list[str]) -> str:
    """Give a file name's extension, in lower case and without its dot. It must be one of those known."""
    suffix = name.rpartition(".")[2].lower()
    if suffix not in known:
        choices = ", ".join(f".{choice}" for choice in known)
        raise InputError(f"{name}: the extension chooses the format. Use one of: {choices}.")
    return suffix
