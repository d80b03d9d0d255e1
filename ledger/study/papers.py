"""Reading the papers to be checked, with the files that they draw in, from a disk, an upload, a zip or a study."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from ledger import formats, limits
from ledger.errors import InputError
from ledger.model.manuscript import Paper
from ledger.model.plan import Plan
from ledger.store.sources import Archive, Folder, Source, UnreadableError, Upload
from ledger.study import loading, manuscripts, report_names
from ledger.study.loading import UserFile
from ledger.study.manuscripts import InputReader

_WHOLE_LATEX_DOCUMENT = re.compile(
    rb"""^ [^%\n]* \\documentclass                                  # not in a comment,
         (?! (?:\[[^\]]*\])? \{ (?:standalone|subfiles) \} )        # and not of a figure or a chapter
    """,
    re.VERBOSE | re.MULTILINE,
)


class _PaperFile(Struct, frozen=True):
    data: bytes
    name: str
    read_input: InputReader


def read_given(files: Sequence[UserFile], root: Path, plan: Plan | None, *, keep_pdfs: bool = False) -> list[Paper]:
    """An upload that a LaTeX paper among the files draws in is a part of that, and no paper of its own."""
    papers = []
    for file in files:
        for paper_file in _papers_in(file, files, root):
            papers.append(_paper(paper_file, plan, keep_pdf=keep_pdfs))
    drawn_in: set[str] = set()
    for paper in papers:
        drawn_in.update(map(posixpath.basename, paper.manuscript.inputs))
    parts_of_papers = drawn_in & {file.name for file in files if isinstance(file, Upload)}
    return [paper for paper in papers if paper.manuscript.name not in parts_of_papers]


def read_from_study(name: str, source: Source, plan: Plan) -> Paper:
    data = source.read(name, formats.size_limit(name)) or b""

    def read_input(path: str) -> bytes | None:
        if path.startswith(".."):
            return None
        return read_within(source, inputs_folder(name), path) or read_within(source, "", path)

    return _paper(_PaperFile(data, name, read_input), plan, keep_pdf=True)


def inputs_folder(name: str) -> str:
    """Name the folder of a bundle that has the files that this paper draws in."""
    return f"inputs/{name}"


def _paper(file: _PaperFile, plan: Plan | None, *, keep_pdf: bool) -> Paper:
    manuscript = manuscripts.of_paper(file.data, file.name, plan, file.read_input)
    pdf = file.data if keep_pdf and file.data.startswith(b"%PDF") else None
    return Paper(manuscript, pdf)


def _papers_in(file: UserFile, all_files: Sequence[UserFile], root: Path) -> Iterator[_PaperFile]:
    if file.name.lower().endswith(".zip"):
        archive = Archive(file)
        for path in _paths_of_papers(archive, file.name):
            folder, _, name = path.rpartition("/")
            data = archive.read(path, formats.size_limit(name)) or b""
            yield _PaperFile(data, name, partial(read_within, archive, folder))
    elif isinstance(file, Upload):
        yield _PaperFile(file.data, file.name, partial(find_upload, all_files))
    else:
        name = loading.display_name(file, root)
        data = manuscripts.read_bytes(file, name)
        yield _PaperFile(data, name, partial(read_within, Folder(file.parent), ""))


def _paths_of_papers(archive: Archive, name: str) -> list[str]:
    """A zip's papers are its LaTeX documents, and not their figures or output. With none, all that can be read are."""
    paths = sorted(path for path in archive.members if not posixpath.basename(path).startswith((".", "~$")))
    papers = [path for path in paths if _is_a_latex_document(archive, path)]
    if not papers:
        papers = [path for path in paths if report_names.is_readable(path)]
    if not papers:
        raise InputError(f"{name} holds neither a study nor a paper. {report_names.WHAT_IS_READABLE}")
    distinct_names = {posixpath.basename(path) for path in papers}
    if len(distinct_names) < len(papers):
        raise InputError(f"{name} holds two papers of one name, in different folders. Zip only the one to check.")
    return papers


def _is_a_latex_document(archive: Archive, path: str) -> bool:
    if not path.lower().endswith(".tex"):
        return False
    source = archive.read(path, limits.DOCUMENT_BYTES) or b""
    return _WHOLE_LATEX_DOCUMENT.search(source) is not None


def find_upload(files: Sequence[UserFile], path: str) -> bytes | None:
    """A browser tells no folders, so the last part of the path must do."""
    name = posixpath.basename(path)
    for file in files:
        if isinstance(file, Upload) and file.name == name:
            return file.data
    return None


def read_within(source: Source, folder: str, path: str) -> bytes | None:
    """Read a file by its path from a folder of the source. One that lies outside the source is as good as missing."""
    from_the_top = posixpath.normpath(posixpath.join(folder, path))
    if from_the_top.partition("/")[0] == "..":
        return None
    try:
        return source.read(from_the_top, limits.DOCUMENT_BYTES)
    except UnreadableError:
        return None
