"""What a file's name says: whether it is a study's own report, a report's companion, or perhaps a manuscript."""

from collections.abc import Sequence
from pathlib import Path

from ledger import formats
from ledger.model.plan import Plan
from ledger.store.sources import Source
from ledger.study.loading import UserFile

WHAT_IS_READABLE = "Papers are read as PDF, Word, XML, LaTeX, Markdown, HTML or text, and tables as CSV or Excel."

_SUFFIXES_WITH_A_COMPANION = (".pdf", ".html", ".md", ".docx", ".tex")
_MANUSCRIPT_SUFFIXES = ("docx", "tex", "md", "qmd", "rmd", "html", "xml", "pdf")
_STARTS_OF_OTHER_DOCUMENTS = (
    "readme",
    "changelog",
    "license",
    "licence",
    "contributing",
    "registration",
    "verdict",
    "notes",
    "~$",  # Word's mark that a file is open
)


def suffix(name: str) -> str:
    return name.lower().rpartition(".")[2]


def is_readable(name: str) -> bool:
    return suffix(name) in formats.REPORT_SUFFIXES or suffix(name) in _MANUSCRIPT_SUFFIXES


def is_report(name: str) -> bool:
    """`verify` takes any report.* at the top of a study for its final report."""
    return name.lower().startswith("report.")


def own_reports(source: Source) -> list[str]:
    """List the study's own reports that can be read."""
    return [name for name in source.names("") if is_report(name) and suffix(name) in formats.REPORT_SUFFIXES]


def unreadable_reports(source: Source) -> list[str]:
    return [name for name in source.names("") if is_report(name) and suffix(name) not in formats.REPORT_SUFFIXES]


def likely_manuscripts(source: Source, plan: Plan) -> list[str]:
    """List the files at the top of a study that look like a manuscript."""
    code: set[str] = set()
    for stage in plan.stages:
        code.update(stage.analysis.code)
    return [name for name in source.names("") if _looks_like_a_manuscript(name) and name not in code]


def _looks_like_a_manuscript(name: str) -> bool:
    return suffix(name) in _MANUSCRIPT_SUFFIXES and not name.lower().startswith(_STARTS_OF_OTHER_DOCUMENTS)


def companion(report: Path) -> Path:
    """Name the CSV that holds every row of a long report: report.all.csv for report.pdf."""
    return report.with_suffix(".all.csv")


def existing_companions(reports: Sequence[UserFile]) -> list[Path]:
    companions = []
    for report in reports:
        if isinstance(report, Path) and report.suffix.lower() in _SUFFIXES_WITH_A_COMPANION:
            path = companion(report)
            if path.is_file() and not path.is_symlink():
                companions.append(path)
    return companions
