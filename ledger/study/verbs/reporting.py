"""`report` in its four forms, and the sheet of `record --template`."""

import io
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import polars as pl

from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.errors import InputError
from ledger.model.verdict import Verdict
from ledger.report.document import Document
from ledger.report.study import full_report, journals, registration, results, sheets, variables
from ledger.report.study.supplements import supplements_of
from ledger.report.writers import formats, latex
from ledger.store import files
from ledger.store.reading import FOLDER
from ledger.study import loading, report_names
from ledger.study.verbs import verifying

WRITABLE_SUFFIXES = [*formats.WRITERS, "tex", *sheets.SUFFIXES]
"""The full report can be written in these formats."""
_TABLES_SUFFIXES = ["docx", "tex", "md", "html"]
_VALUES_SUFFIXES = ["tex", "yml", "yaml"]
_BYTES_OF_A_HEADING = 200


def write_report(root: Path, paths: list[Path]) -> list[Path]:
    paths = paths or [root / "report.html"]
    _suffixes_of(paths, WRITABLE_SUFFIXES)  # a slip in a name need not wait for a long study to be read
    outcome, verdict = verifying.unrefused(root, "write no report")
    return _write(root, outcome.state, render_reports(outcome, verdict, paths))


def write_registration(root: Path, paths: list[Path]) -> list[Path]:
    """Write the plan alone, as a registry or a journal would have it."""
    paths = paths or [root / "registration.html"]
    suffix_by_path = _suffixes_of(paths, list(formats.WRITERS))
    state = loading.undamaged(root)
    _require_no_report_names(root, paths, example="registration.html")
    document = registration.document(state, _authors(state))
    rendered = {path: formats.WRITERS[suffix](document) for path, suffix in suffix_by_path.items()}
    return _write(root, state, rendered)


def write_tables(root: Path, paths: list[Path], style: str) -> list[Path]:
    field = journals.house_style(style)
    suffix_by_path = _suffixes_of(paths or [root / "tables.docx"], _TABLES_SUFFIXES)
    outcome, _ = _unrefused_with_results(root, "write no tables")
    all_rows = None
    if results.is_long(outcome):
        all_rows = _as_sheet(sheets.full_table(outcome, supplements_of(outcome)), "csv")
    rendered = {}
    for path, suffix in suffix_by_path.items():
        companion = report_names.companion(path)
        tables = journals.tables(outcome, field, companion.name)
        if suffix == "tex":
            rendered[path] = latex.tables(tables, field.style).encode()
        else:
            rendered[path] = formats.WRITERS[suffix](Document("", blocks=[*tables], style=field.style))
        if all_rows is not None:
            rendered[companion] = all_rows
    return _write(root, outcome.state, rendered)


def write_values(root: Path, paths: list[Path], style: str | None) -> list[Path]:
    """Write the study's numbers as variables for a LaTeX or Quarto paper."""
    field = journals.house_style(style or "economics")
    paths = paths or [root / "values.tex"]
    suffix_by_path = _suffixes_of(paths, _VALUES_SUFFIXES)
    _require_no_report_names(root, paths, example="values.tex")
    _require_only_values_in(root, paths)
    outcome, verdict = _unrefused_with_results(root, "write no values")
    values = variables.gather(outcome, verdict, field)
    rendered = {}
    for path, suffix in suffix_by_path.items():
        text = variables.as_latex(values) if suffix == "tex" else variables.as_quarto(values)
        rendered[path] = text.encode()
    return _write(root, outcome.state, rendered)


def write_template(root: Path, path: Path) -> Path:
    state = loading.undamaged(root)
    suffix = formats.suffix_of(path.name, list(sheets.SUFFIXES))
    if path.exists():
        raise InputError(
            f"{loading.display_name(path, root)} exists, and may hold results. Give the sheet a new name; "
            "to record this file, leave out --template."
        )
    with files.replacing(path) as file:
        sheets.write(sheets.blank_table(state.plan, state.roster), suffix, file)
    return path


def render_reports(
    outcome: Outcome, verdict: Verdict, paths: Iterable[Path], *, blind: bool = False
) -> dict[Path, bytes]:
    """Make the content of each report and, for a long family, of its companion CSV. Nothing is written."""
    authors = [] if blind else _authors(outcome.state)
    supplements = supplements_of(outcome)

    @cache
    def full_table() -> pl.DataFrame:
        return sheets.full_table(outcome, supplements)

    @cache
    def sheet(suffix: str) -> bytes:
        return _as_sheet(full_table(), suffix)

    rendered = {}
    for path, suffix in _suffixes_of(paths, WRITABLE_SUFFIXES).items():
        if suffix in sheets.SUFFIXES:
            rendered[path] = sheet(suffix)
            continue
        companion = report_names.companion(path)
        if suffix == "tex":
            rendered[path] = latex.tables(results.all_tables(outcome)).encode()
        else:
            document = full_report.document(outcome, supplements, verdict, authors, companion.name)
            rendered[path] = formats.WRITERS[suffix](document)
        if results.is_long(outcome):
            rendered[companion] = sheet("csv")
    return rendered


def require_outside_the_study(root: Path, state: State, paths: Iterable[Path]) -> None:
    """No output may take the place of what the study is made from."""
    names = [FOLDER, *state.plan.id_files.values(), *state.in_force.record.code]
    for stage in state.plan.stages:
        names += [*stage.analysis.data, *stage.analysis.outputs]
    protected = [os.path.realpath(root / name) for name in names]
    for path in paths:
        real_path = Path(os.path.realpath(path))
        if any(real_path.is_relative_to(place) for place in protected):
            raise InputError(
                f"{loading.display_name(path, root)} is part of the study's records, data, code or results. "
                "Write to another name."
            )


def _suffixes_of(paths: Iterable[Path], allowed: list[str]) -> dict[Path, str]:
    """Raises InputError for a path whose suffix is not allowed."""
    return {path: formats.suffix_of(path.name, allowed) for path in paths}


def _authors(state: State) -> list[str]:
    return state.ledger.authors(state.in_force.record) or []


def _as_sheet(table: pl.DataFrame, suffix: str) -> bytes:
    buffer = io.BytesIO()
    sheets.write(table, suffix, buffer)
    return buffer.getvalue()


def _unrefused_with_results(root: Path, refusing_to: str) -> tuple[Outcome, Verdict]:
    outcome, verdict = verifying.unrefused(root, refusing_to)
    if not outcome.state.results:
        raise InputError("There are no results yet. Record them first; `ledger status` says how.")
    return outcome, verdict


def _require_no_report_names(root: Path, paths: list[Path], example: str) -> None:
    if any(path.parent == root and report_names.is_report(path.name) for path in paths):
        raise InputError(f"`ledger verify` takes any report.* for the final report. Call this one {example}, say.")


def _require_only_values_in(root: Path, paths: list[Path]) -> None:
    """A paper's own .tex or .yml must not be overwritten for a slip in a name."""
    for path in paths:
        if not path.is_file():
            continue
        start = loading.read_file(path, path.name, first_bytes=_BYTES_OF_A_HEADING)
        if variables.HEADING.encode() not in start:
            raise InputError(
                f"{loading.display_name(path, root)} holds something else than the ledger's values, "
                "and was left as it is. Write to another name."
            )


def _write(root: Path, state: State, rendered: dict[Path, bytes]) -> list[Path]:
    require_outside_the_study(root, state, rendered)
    for path, data in rendered.items():
        files.write(path, data)
    return list(rendered)
