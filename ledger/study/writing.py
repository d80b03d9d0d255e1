"""`report`, and the sheet of `record --template`."""

import io
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ledger.decide.outcome import Outcome
from ledger.decide.standing import Standing
from ledger.errors import InputError
from ledger.model.plan import IdFile
from ledger.model.verdict import Verdict
from ledger.report import formats, full, latex, registration, results, sheets
from ledger.store import files
from ledger.store.reading import FOLDER
from ledger.study import manuscripts, opening, verifying

REPORT_SUFFIXES = [*formats.WRITERS, "tex", *sheets.SUFFIXES]


def render(outcome: Outcome, verdict: Verdict, paths: Iterable[Path], *, blind: bool = False) -> dict[Path, bytes]:
    """Each report and, for a long family, its companion CSV."""
    standing = outcome.standing
    authors = [] if blind else standing.ledger.authors(standing.in_force.record) or []
    table = cache(lambda: sheets.full_table(outcome))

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
            rendered[path] = formats.WRITERS[suffix](full.document(outcome, verdict, authors, companion.name))
        if results.is_long(outcome):
            rendered[companion] = sheet("csv")
    return rendered


def report(root: Path, paths: list[Path], plan_alone: bool) -> list[Path]:
    paths = paths or [root / ("registration.html" if plan_alone else "report.html")]
    suffixes = [formats.suffix_of(path.name, [*formats.WRITERS] if plan_alone else REPORT_SUFFIXES) for path in paths]
    if plan_alone:
        standing = opening.whole(root)
        if any(path.parent == root and path.name.lower().startswith("report.") for path in paths):
            raise InputError(
                "`ledger verify` takes any report.* for the final report. Call this one registration.html, say."
            )
        document = registration.document(standing, standing.ledger.authors(standing.in_force.record) or [])
        rendered = {path: formats.WRITERS[suffix](document) for path, suffix in zip(paths, suffixes, strict=True)}
    else:
        outcome, verdict = verifying.unrefused(root, "write no report")
        standing, rendered = outcome.standing, render(outcome, verdict, paths)
    protect(root, standing, rendered)
    for path, data in rendered.items():
        files.write(path, data)
    return list(rendered)


def protect(root: Path, standing: Standing, paths: Iterable[Path]) -> None:
    """No output may take the place of what the study is made from."""
    plan, code = standing.plan, standing.in_force.record.code
    lists = [each.hypotheses.file for each in plan.families if isinstance(each.hypotheses, IdFile)]
    analyses = [stage.analysis for stage in plan.stages]
    inputs = [FOLDER, *lists, *code, *(name for one in analyses for name in (*one.data, *one.outputs))]
    for path in paths:
        if any(Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root / name)) for name in inputs):
            raise InputError(
                f"{opening.shown(path, root)} is part of the study's records, data, code or results. "
                "Write to another name."
            )


def template(root: Path, path: Path) -> Path:
    standing, suffix = opening.whole(root), formats.suffix_of(path.name, [*sheets.SUFFIXES])
    if path.exists():
        raise InputError(
            f"{opening.shown(path, root)} exists, and may hold results. Give the sheet a new name; "
            "to record this file, leave out --template."
        )
    with files.replacing(path) as file:
        sheets.write(sheets.blank_table(standing.plan, standing.roster), suffix, file)
    return path
