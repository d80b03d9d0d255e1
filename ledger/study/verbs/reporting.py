"""`report`, and the sheet of `record --template`."""

import io
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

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
from ledger.study import loading, manuscripts
from ledger.study.verbs import verifying

REPORT_SUFFIXES = [*formats.WRITERS, "tex", *sheets.SUFFIXES]
_TABLE_SUFFIXES = ["docx", "tex", "md", "html"]


def render(outcome: Outcome, verdict: Verdict, paths: Iterable[Path], *, blind: bool = False) -> dict[Path, bytes]:
    """Each report and, for a long family, its companion CSV."""
    state = outcome.state
    authors = [] if blind else state.ledger.authors(state.in_force.record) or []
    supplements = supplements_of(outcome)
    table = cache(lambda: sheets.full_table(outcome, supplements))

    @cache
    def sheet(suffix: str) -> bytes:
        sheets.write(table(), suffix, buffer := io.BytesIO())
        return buffer.getvalue()

    rendered = {}
    for path in paths:
        suffix, companion = formats.suffix_of(path.name, REPORT_SUFFIXES), manuscripts.companion(path)
        if suffix in sheets.SUFFIXES:
            rendered[path] = sheet(suffix)
            continue
        if suffix == "tex":
            rendered[path] = latex.tables(results.all_tables(outcome)).encode()
        else:
            document = full_report.document(outcome, supplements, verdict, authors, companion.name)
            rendered[path] = formats.WRITERS[suffix](document)
        if results.is_long(outcome):
            rendered[companion] = sheet("csv")
    return rendered


def report(root: Path, paths: list[Path], plan_alone: bool) -> list[Path]:
    paths = paths or [root / ("registration.html" if plan_alone else "report.html")]
    suffixes = [formats.suffix_of(path.name, [*formats.WRITERS] if plan_alone else REPORT_SUFFIXES) for path in paths]
    if plan_alone:
        state = loading.undamaged(root)
        _require_other_names(root, paths, "registration.html")
        document = registration.document(state, state.ledger.authors(state.in_force.record) or [])
        rendered = {path: formats.WRITERS[suffix](document) for path, suffix in zip(paths, suffixes, strict=True)}
    else:
        outcome, verdict = verifying.unrefused(root, "write no report")
        state, rendered = outcome.state, render(outcome, verdict, paths)
    return _write(root, state, rendered)


def tables(root: Path, paths: list[Path], style: str) -> list[Path]:
    field, paths = journals.field_called(style), paths or [root / "tables.docx"]
    suffixes = [formats.suffix_of(path.name, _TABLE_SUFFIXES) for path in paths]
    outcome, _ = _with_results(root, "write no tables")
    supplements = supplements_of(outcome)
    rendered = {}
    for path, suffix in zip(paths, suffixes, strict=True):
        companion = manuscripts.companion(path)
        styled = journals.tables(outcome, field, companion.name)
        if suffix == "tex":
            rendered[path] = latex.tables(styled, field.style).encode()
        else:
            rendered[path] = formats.WRITERS[suffix](Document("", blocks=[*styled], style=field.style))
        if results.is_long(outcome):
            sheets.write(sheets.full_table(outcome, supplements), "csv", buffer := io.BytesIO())
            rendered[companion] = buffer.getvalue()
    return _write(root, outcome.state, rendered)


def values(root: Path, paths: list[Path], style: str | None) -> list[Path]:
    field, paths = journals.field_called(style or "economics"), paths or [root / "values.tex"]
    suffixes = [formats.suffix_of(path.name, ["tex", "yml", "yaml"]) for path in paths]
    _require_other_names(root, paths, "values.tex")
    for path in paths:
        if path.is_file() and variables.HEADING.encode() not in loading.read_file(path, path.name, most=200):
            raise InputError(
                f"{loading.display_name(path, root)} holds something else than the ledger's values, "
                "and was left as it is. "
                "Write to another name."
            )
    outcome, verdict = _with_results(root, "write no values")
    gathered = variables.gathered(outcome, verdict, field)
    texts = [variables.as_latex(gathered) if suffix == "tex" else variables.as_quarto(gathered) for suffix in suffixes]
    return _write(root, outcome.state, {path: text.encode() for path, text in zip(paths, texts, strict=True)})


def _with_results(root: Path, refusal: str) -> tuple[Outcome, Verdict]:
    outcome, verdict = verifying.unrefused(root, refusal)
    if not outcome.state.results:
        raise InputError("There are no results yet. Record them first; `ledger status` says how.")
    return outcome, verdict


def _require_other_names(root: Path, paths: list[Path], example: str) -> None:
    if any(path.parent == root and path.name.lower().startswith("report.") for path in paths):
        raise InputError(f"`ledger verify` takes any report.* for the final report. Call this one {example}, say.")


def _write(root: Path, state: State, rendered: dict[Path, bytes]) -> list[Path]:
    protect(root, state, rendered)
    for path, data in rendered.items():
        files.write(path, data)
    return list(rendered)


def protect(root: Path, state: State, paths: Iterable[Path]) -> None:
    """No output may take the place of what the study is made from."""
    plan, code = state.plan, state.in_force.record.code
    lists = plan.id_files.values()
    analyses = [stage.analysis for stage in plan.stages]
    inputs = [FOLDER, *lists, *code, *(name for one in analyses for name in (*one.data, *one.outputs))]
    for path in paths:
        if any(Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root / name)) for name in inputs):
            raise InputError(
                f"{loading.display_name(path, root)} is part of the study's records, data, code or results. "
                "Write to another name."
            )


def template(root: Path, path: Path) -> Path:
    state, suffix = loading.undamaged(root), formats.suffix_of(path.name, [*sheets.SUFFIXES])
    if path.exists():
        raise InputError(
            f"{loading.display_name(path, root)} exists, and may hold results. Give the sheet a new name; "
            "to record this file, leave out --template."
        )
    with files.replacing(path) as file:
        sheets.write(sheets.blank_table(state.plan, state.roster), suffix, file)
    return path
