"""From a user's file to a Manuscript, be it a paper, a table of results or a registry's posted results."""

import posixpath
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ledger import formats, limits
from ledger.errors import InputError
from ledger.model.manuscript import Manuscript
from ledger.model.plan import Plan
from ledger.store.sources import Folder, Source, UnreadableError
from ledger.study import opening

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
    start = opening.read_file(path, name, most=_START) if path.is_file() else b""  # a pipe can be read only once
    return opening.read_file(path, name, formats.size_limit(name, start))


def from_file(path: Path, root: Path, plan: Plan | None) -> Manuscript:
    name = opening.shown(path, root)
    return read(content_of(path, name), name, plan, as_shown=True, fetch=partial(_beside, Folder(path.parent), ""))


def from_study(name: str, source: Source, plan: Plan) -> Manuscript:
    """In a bundle, the files that a manuscript draws in are in a folder that is named after it."""
    data = source.read(name, formats.size_limit(name)) or b""

    def fetch(path: str) -> bytes | None:
        return _beside(source, inputs_folder(name), path) or _beside(source, "", path)

    return read(data, name, plan, as_shown=True, fetch=fetch)


def beside_plan(folder: Path, name: str) -> bytes:
    """A plan that somebody sent may name no file outside its own folder."""
    data = None if ".." in name.split("/") else _beside(Folder(folder), "", name)
    if data is None:
        raise InputError(f"The plan lists its hypotheses in {name}, which is not in its folder. Put it there.")
    return data


def inputs_folder(name: str) -> str:
    return f"inputs/{name}"


def _beside(source: Source, folder: str, path: str) -> bytes | None:
    """A link out of the folder is as good as missing."""
    try:
        return source.read(posixpath.join(folder, path), limits.DOCUMENT_BYTES)
    except UnreadableError:
        return None


def companion(report: Path) -> Path:
    """The CSV that holds every row of a long report."""
    return report.with_suffix(".all.csv")


def companions(reports: list[Path]) -> list[Path]:
    beside = [companion(path) for path in reports if path.suffix.lower() in _COMPANION_OF]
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
