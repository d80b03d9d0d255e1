"""From a user's file to a Manuscript, be it a paper, a table of results or a registry's posted results."""

import posixpath
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ledger import formats, limits
from ledger.errors import InputError
from ledger.model.manuscript import Manuscript
from ledger.model.plan import Plan
from ledger.store.sources import Folder, Source, UnreadableError
from ledger.study import opening

_COMPANION_OF = (".html", ".md", ".docx", ".tex")
_MANUSCRIPT_SUFFIXES = ("docx", "tex", "md", "qmd", "rmd", "html", "xml", "pdf")
_NO_MANUSCRIPTS = ("readme", "changelog", "license", "licence", "contributing", "registration", "verdict", "notes")


def read(
    data: bytes, name: str, plan: Plan, *, as_shown: bool, fetch: Callable[[str], bytes | None] | None = None
) -> Manuscript:
    from ledger.claims import sheets
    from ledger.registries import trials

    rate_header = partial(sheets.rate_header, wanted=sheets.wanted(plan))
    if name.lower().removesuffix(".gz").endswith(".json"):
        content = formats.utf8(formats.unpacked(data, name)[0])
        record = formats.load_json(content, name) if b'"protocolSection"' in content else None
        if isinstance(record, dict) and "protocolSection" in record:
            return Manuscript(name, [formats.from_object(trials.posted_results(record, name), name, rate_header)])
    return formats.read(data, name, rate_header, fetch=fetch, visible_only=as_shown)


def of_results(data: bytes, name: str, plan: Plan) -> Manuscript:
    """A value that cannot be read must not be recorded as a missing one."""
    manuscript = read(data, name, plan, as_shown=False)
    for unread in manuscript.unread:
        if name.lower().endswith(".xlsx") and unread.may_hold_results and "formula" in unread.what:
            raise InputError(f"{name}, {unread.where}: there is {unread.what}. Open the workbook, and save it again.")
    return manuscript


def from_file(path: Path, root: Path, plan: Plan) -> Manuscript:
    name = opening.shown(path, root)
    data = opening.read_file(path, name, formats.size_limit(name))
    return read(data, name, plan, as_shown=True, fetch=partial(_beside, Folder(path.parent), ""))


def from_study(name: str, source: Source, plan: Plan) -> Manuscript:
    """In a bundle, the files that a manuscript draws in are in a folder that is named after it."""
    data = source.read(name, formats.size_limit(name)) or b""

    def fetch(path: str) -> bytes | None:
        return _beside(source, inputs_folder(name), path) or _beside(source, "", path)

    return read(data, name, plan, as_shown=True, fetch=fetch)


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
    manuscripts = []
    for name in source.names(""):
        stem, _, suffix = name.lower().rpartition(".")
        if suffix in _MANUSCRIPT_SUFFIXES and not stem.startswith(_NO_MANUSCRIPTS) and name not in plan.analysis.code:
            manuscripts.append(name)
    return manuscripts
