"""What a table says of a family: its name, level, procedure, criterion and size."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from ledger.audit.matching import Matched
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.model import headers, names, numbers
from ledger.model.evidence import ReportedTable
from ledger.model.verdict import Code, Finding
from ledger.procedures import registry

_CRITERIA = {
    "fwer": r"fwer|family.?wise",
    "fdr": r"fdr|false discovery rate",
    "fdx": r"fdx|exceedance",
    "per-test": r"per.?(test|comparison)",
}
_CODES: dict[str, Code] = {
    "level": "level-changed",
    "procedure": "procedure-changed",
    "criterion": "procedure-changed",
    "tests": "family-changed",
    "discoveries": "decision-mismatch",
}
_LEVEL = re.compile(r"(?:α|\b(?:alpha|q|FDR|FWER|level))\s*(?:=|of|at|<|≤|:)?\s*(0?[.,][0-2]\d*)", re.IGNORECASE)
_PROCEDURES = re.compile(r"\b(?:(?:Holm|Bonferroni|Benjamini|Hochberg|Yekutieli|Hommel|[SŠ]id[aá]k)[-–]?)+|\bBH\b")
_BLANK = re.compile(r"[-–—\s]*|NA", re.IGNORECASE)
_FIXED = "Report the family as it was registered; no explanation can change it after the fact."


def in_rows(matched: Matched, outcome: Outcome) -> Iterator[Finding]:
    """Columns such as `level` beside each test, and the table's caption and headers."""
    rows, of_family = matched.rows, pl.col("true_family")
    stated = [name for name in ("level", "procedure", "criterion") if name in rows]
    placed = "family" in rows and _names_families(rows["family"], outcome)
    present, place = rows["true_family"].unique(), matched.table.place
    shown = present.drop_nulls().sort()
    for index in shown if stated or placed else []:
        family, own = outcome.families[index], rows if len(present) == 1 else rows.filter(of_family == index)
        for wording in (row["family"] for row in (_distinct(own, "family") if placed else [])):
            if _family_named(wording, outcome) is not family and not _BLANK.fullmatch(wording):
                message = f"{place} puts tests of family '{family.family.id}' in '{wording}'. {_FIXED}"
                yield Finding(code="family-changed", family=family.family.id, message=message)
        for name in stated:
            if not (name == "level" and _are_thresholds(own, family)):
                for row in _distinct(own, name):
                    yield from _compare(place, family, name, row)
    yield from _in_headings(matched.table, [outcome.families[index] for index in shown])


def _in_headings(table: ReportedTable, shown: list[FamilyOutcome]) -> Iterator[Finding]:
    """A level or a procedure that is stated there must be that of some family in the table."""
    if not shown:
        return
    text = " ; ".join([table.caption, *(table.headers.get(name, "") for name in ("adjusted", "claim"))])
    for each in shown:
        text = text.replace(f"family {each.family.id}", "")
    said = [*map(registry.called, _PROCEDURES.findall(text)), headers.procedure_in(table.headers.get("adjusted", ""))]
    named = [each for each in said if each]
    if named and not any(each.family.method in named for each in shown):
        yield from _compare(table.place, shown[0], "procedure", {"procedure": named[0].name})
    levels = [float(level.replace(",", ".")) for level in _LEVEL.findall(text)]
    if levels and not any(_is_a_level_of(level, each) for level in levels for each in shown):
        yield from _compare(table.place, shown[0], "level", {"level": levels[0]})


def _is_a_level_of(level: float, each: FamilyOutcome) -> bool:
    own = [each.family.level, *each.family.options.get("levels", []), *each.thresholds[:1000]]
    return bool(np.isclose(level, own, rtol=0.05, atol=0).any())


def _distinct(rows: pl.DataFrame, name: str) -> list[dict[str, Any]]:
    columns = rows.select(name, *[numbers.text_of(name)] * (name == "level")).drop_nulls(name)
    if columns.is_empty() or (columns[name] == columns[name][0]).all():
        return columns.head(1).to_dicts()
    return columns.unique(maintain_order=True).head(5).to_dicts()


def _names_families(stated: pl.Series, outcome: Outcome) -> bool:
    """A gene or a bacterium has a family too."""
    wordings = {each for each in names.folded(stated.head(1000).drop_nulls().unique()) if not _BLANK.fullmatch(each)}
    return len(wordings) <= len(outcome.families) or any(_family_named(each, outcome) for each in wordings)


def _family_named(wording: str, outcome: Outcome) -> FamilyOutcome | None:
    """By its id, or by a phrase that holds it, such as 'Secondary outcomes'."""
    if exact := [each for each in outcome.families if each.family.id == wording.strip()]:
        return exact[0]
    said, *ids = names.folded(pl.Series([wording, *(each.family.id for each in outcome.families)]))
    held = [
        each
        for each, id_ in zip(outcome.families, ids, strict=True)
        if re.search(rf"(?<!\w){re.escape(id_)}(?!\w)", said)
    ]
    return max(held, key=lambda each: len(each.family.id), default=None)


def _are_thresholds(rows: pl.DataFrame, family: FamilyOutcome) -> bool:
    """Some tables head each test's own threshold 'alpha'."""
    if rows.is_empty() or len(rows) > 1000 or rows["position"].max() not in family.span:
        return False
    thresholds = family.thresholds[rows["position"].to_numpy() - family.span.start]
    stated = numbers.floats(rows, "level")
    return bool(np.all(np.isnan(stated) | np.isclose(stated, thresholds, rtol=0.05, atol=0)))


def in_summary(table: ReportedTable, outcome: Outcome) -> list[Finding] | None:
    """A table with a row for each family. None if this is not one."""
    frame = table.frame
    states = "family" in frame and ("level" in frame or "procedure" in frame)
    if not states or len(frame) > 2 * len(outcome.families) + 10:
        return None
    found: list[Finding] = []
    for row in frame.drop_nulls("family").to_dicts():
        if family := _family_named(row["family"], outcome):
            for name in (each for each in _CODES if row.get(each) is not None):
                found += _compare(table.place, family, name, row)
        elif row.get("level") or row.get("procedure"):
            message = f"{table.place} describes a family '{row['family']}', which the plan does not register. {_FIXED}"
            found.append(Finding(code="family-changed", message=message))
    return found


def _compare(place: str, each: FamilyOutcome, name: str, row: dict[str, Any]) -> Iterator[Finding]:
    family, stated = each.family, row[name]
    if name == "level":
        true, stated = f"{family.level:.10g}", row.get("level_text") or str(stated)
        half = min(pl.select(numbers.half_unit(pl.lit(stated))).item(), 0.05 * family.level)  # 0.1 is no rounded 0.05
        agrees = abs(row[name] - family.level) <= half * (1 + 1e-9) or row[name] in family.options.get("levels", [])
    elif name == "procedure":
        true = family.procedure
        agrees = registry.called(stated) is family.method or stated.strip().lower() == family.criterion
    elif name == "criterion":
        true = str(family.criterion)
        agrees = bool(re.search(_CRITERIA[true], stated, re.IGNORECASE))
    else:
        true, stated = str(each.m if name == "tests" else each.rejected.sum()), numbers.show(stated, digits=9)
        agrees = stated == true
    if not agrees and not _BLANK.fullmatch(stated):
        message = f"{place} gives the {name} of family '{family.id}' as {stated}, where the ledger has {true}. {_FIXED}"
        yield Finding(code=_CODES[name], family=family.id, message=message)
