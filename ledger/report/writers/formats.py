"""The format of a document is chosen by its file's extension."""

from collections.abc import Callable

from ledger.errors import InputError
from ledger.report.document import Document, Heading
from ledger.report.writers import markdown, pages, plain_text


def _word(document: Document) -> bytes:
    from ledger.report.writers import word  # which takes a while to load

    return word.word(document)


WRITERS: dict[str, Callable[[Document], bytes]] = {
    "html": pages.html,
    "md": lambda document: markdown.text(document).encode(),
    "docx": _word,
    "pdf": pages.pdf,
}
LETTER_WRITERS = WRITERS | {
    "txt": lambda document: (plain_text.text([Heading(document.title), *document.blocks]) + "\n").encode()
}


def suffix_of(name: str, known: list[str]) -> str:
    suffix = name.rpartition(".")[2].lower()
    if suffix not in known:
        raise InputError(
            f"{name}: the extension chooses the format. Use one of: {', '.join('.' + each for each in known)}."
        )
    return suffix
