"""From a user's file to a Manuscript, be it a paper, a table of results or a registry's posted results."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ledger import formats, limits
from ledger.errors import InputError
from ledger.model.manuscript import Manuscript, Paper
from ledger.model.plan import Plan
from ledger.store.sources import Archive, Folder, Source, UnreadableError, Upload
from ledger.study import loading

READABLE = "Papers are read as PDF, Word, XML, LaTeX, Markdown, HTML or text, and tables as CSV or Excel."

_A_WHOLE_DOCUMENT = re.compile(rb"(?m)^[^%\n]*\\documentclass(?!(?:\[[^\]]*\])?\{(?:standalone|subfiles)\})")
_START = 2**16  # bytes
_COMPANION_OF = (".pdf", ".html", ".md", ".docx", ".tex")
_MANUSCRIPT_SUFFIXES = ("docx", "tex", "md", "qmd", "rmd", "html", "xml", "pdf")
_NO_MANUSCRIPTS = (
    "readme",
    "changelog",
    "license",
    "licence",
    "contributing",
    "registration",
    "verdict",
    "notes",
    "~$",
)


def rate_header(plan: Plan | None) -> Callable[[Sequence[str]], int]:
    from ledger.claims import sheets

    return partial(sheets.rate_header, wanted=sheets.wanted(plan))


def read(
    data: bytes, name: str, plan: Plan | None, *, as_shown: bool, fetch: Callable[[str], bytes | None] | None = None
) -> Manuscript:
    if (record := _trial_record(data, name)) is None:
        return formats.read(data, name, rate_header(plan), fetch=fetch, visible_only=as_shown)
    from ledger.registries import trials

    labels = {
        text
        for family in (plan.families if plan else [])
        for each in family.listed
        for text in (each.id, each.label)
        if text
    }
    if not as_shown:
        trials.require_one_analysis_each(record, name, labels)
    rows = trials.posted_results(record, name, labels | set(plan.exploratory if plan else []))
    return Manuscript(name, [formats.from_object(rows, name, rate_header(plan))])


def _trial_record(data: bytes, name: str) -> dict[str, Any] | None:
    if not name.lower().removesuffix(".gz").endswith(".json"):
        return None
    content = formats.utf8(formats.unpacked(data, name)[0])
    record = formats.load_json(content, name) if b'"protocolSection"' in content else None
    return record if isinstance(record, dict) and "protocolSection" in record else None


def of_results(data: bytes, name: str, plan: Plan) -> Manuscript:
    """A value that cannot be read must not be recorded as a missing one."""
    manuscript = read(data, name, plan, as_shown=False)
    for unread in manuscript.unread:
        if unread.remedy:
            raise InputError(f"{name}, {unread.where}: there is {unread.what}. {unread.remedy}")
    return manuscript


def content_of(path: Path, name: str) -> bytes:
    """Only a table may be of gigabytes, and a file's start shows whether it can be one."""
    start = loading.read_file(path, name, most=_START) if path.is_file() else b""  # a pipe can be read only once
    return loading.read_file(path, name, formats.size_limit(name, start))


def papers_of(files: Sequence[Path | Upload], root: Path, plan: Plan | None, *, to_show: bool = False) -> list[Paper]:
    """A file that a LaTeX manuscript among them draws in is a part of that, and no paper of its own."""
    papers = [paper for file in files for paper in _papers_in(file, files, root, plan, to_show)]
    drawn_in = {posixpath.basename(path) for paper in papers for path in paper.manuscript.inputs}
    uploaded = {file.name for file in files if isinstance(file, Upload)}
    return [paper for paper in papers if paper.manuscript.name not in drawn_in & uploaded]


def _papers_in(
    file: Path | Upload, others: Sequence[Path | Upload], root: Path, plan: Plan | None, to_show: bool
) -> Iterator[Paper]:
    def paper(data: bytes, name: str, fetch: Callable[[str], bytes | None]) -> Paper:
        is_a_pdf = to_show and data.startswith(b"%PDF")
        return Paper(read(data, name, plan, as_shown=True, fetch=fetch), data if is_a_pdf else None)

    if file.name.lower().endswith(".zip"):
        archive = Archive(file)
        for path in _manuscripts_in(archive, file.name):
            folder, _, name = path.rpartition("/")
            yield paper(archive.read(path, formats.size_limit(name)) or b"", name, partial(_beside, archive, folder))
    elif isinstance(file, Upload):
        yield paper(file.data, file.name, partial(among_uploads, others))
    else:
        name = loading.display_name(file, root)
        yield paper(content_of(file, name), name, partial(_beside, Folder(file.parent), ""))


def _manuscripts_in(archive: Archive, name: str) -> list[str]:
    """Its LaTeX documents, whose figures and output are no papers. With none, all that can be read."""
    paths = sorted(path for path in archive.members if not posixpath.basename(path).startswith((".", "~$")))
    sources = {
        path: archive.read(path, limits.DOCUMENT_BYTES) or b"" for path in paths if path.lower().endswith(".tex")
    }
    documents = [path for path, source in sources.items() if _A_WHOLE_DOCUMENT.search(source)]
    readable = documents or [path for path in paths if is_readable(path)]
    if not readable:
        raise InputError(f"{name} holds neither a study nor a paper. {READABLE}")
    if len({*map(posixpath.basename, readable)}) < len(readable):
        raise InputError(f"{name} holds two papers of one name, in different folders. Zip only the one to check.")
    return readable


def is_readable(name: str) -> bool:
    return name.lower().rpartition(".")[2] in {*formats.REPORT_SUFFIXES, *_MANUSCRIPT_SUFFIXES}


def among_uploads(files: Sequence[Path | Upload], path: str) -> bytes | None:
    """A browser tells no folders, so the name alone must do."""
    name = posixpath.basename(path)
    return next((file.data for file in files if isinstance(file, Upload) and file.name == name), None)


def from_study(name: str, source: Source, plan: Plan) -> Paper:
    """In a bundle, the files that a manuscript draws in are in a folder that is named after it."""
    data = source.read(name, formats.size_limit(name)) or b""

    def fetch(path: str) -> bytes | None:
        return (
            None if path.startswith("..") else _beside(source, inputs_folder(name), path) or _beside(source, "", path)
        )

    return Paper(read(data, name, plan, as_shown=True, fetch=fetch), data if data.startswith(b"%PDF") else None)


def beside_plan(plan: Path | Upload, others: Sequence[Path | Upload], name: str) -> bytes:
    """A plan that somebody sent may name no file outside its own folder."""
    if isinstance(plan, Upload):
        data, remedy = among_uploads(others, name), "which was not given. Give the two together."
    else:
        data = _beside(Folder(plan.parent), "", name)
        remedy = "which is not in its folder. Put it there."
    if data is None:
        raise InputError(f"The plan lists its hypotheses in {name}, {remedy}")
    return data


def inputs_folder(name: str) -> str:
    return f"inputs/{name}"


def _beside(source: Source, folder: str, path: str) -> bytes | None:
    """A link out of the folder is as good as missing."""
    within = posixpath.normpath(posixpath.join(folder, path))
    try:
        return None if within.partition("/")[0] == ".." else source.read(within, limits.DOCUMENT_BYTES)
    except UnreadableError:
        return None


def companion(report: Path) -> Path:
    """The CSV that holds every row of a long report."""
    return report.with_suffix(".all.csv")


def companions(reports: Sequence[Path | Upload]) -> list[Path]:
    beside = [companion(path) for path in reports if isinstance(path, Path) and path.suffix.lower() in _COMPANION_OF]
    return [path for path in beside if path.is_file() and not path.is_symlink()]


def named_as_reports(source: Source) -> list[str]:
    return [name for name in source.names("") if name.lower().startswith("report.")]


def own_reports(source: Source) -> list[str]:
    """The study's own report.* files that can be read."""
    return [name for name in named_as_reports(source) if name.lower().rpartition(".")[2] in formats.REPORT_SUFFIXES]


def lying_in(source: Source, plan: Plan) -> list[str]:
    """The files at the top of a study that look like a manuscript."""
    manuscripts, code = [], [name for stage in plan.stages for name in stage.analysis.code]
    for name in source.names(""):
        stem, _, suffix = name.lower().rpartition(".")
        if suffix in _MANUSCRIPT_SUFFIXES and not stem.startswith(_NO_MANUSCRIPTS) and name not in code:
            manuscripts.append(name)
    return manuscripts
