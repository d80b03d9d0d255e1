"""What a table says of a family: its name, level, procedure, criterion and size."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from ledger.audit.matching import Matched
from ledger.decide.outcome import FamilyOutcome, Outcome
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
    "family": "family-changed",
    "tests": "family-changed",
    "discoveries": "decision-mismatch",
}
_LEVEL = re.compile(r"(?:α|\b(?:alpha|q|FDR|FWER|level))\s*(?:=|of|at|<|≤|:)?\s*(0?[.,][0-2]\d*)", re.IGNORECASE)
_PROCEDURES = re.compile(r"\b(?:(?:Holm|Bonferroni|Benjamini|Hochberg|Yekutieli|Hommel|[SŠ]id[aá]k)[-–]?)+|\bBH\b")
_FIXED = "Report the family as it was registered; no explanation can change it after the fact."


def in_rows(matched: Matched, outcome: Outcome) -> Iterator[Finding]:
    """Columns such as `level`, beside each test."""
    rows, place = matched.rows, matched.table.place
    for name in ("family", "level", "procedure", "criterion"):
        if name not in rows or (name == "family" and not _names_families(rows["family"], outcome)):
            continue
        for index, family in enumerate(outcome.families):
            own = (
                rows
                if rows["true_family"].min() == rows["true_family"].max() == index
                and not rows["true_family"].null_count()
                else rows.filter(pl.col("true_family") == index)
            )
            if name == "level" and _are_thresholds(own, family):
                continue
            for row in _distinct(own, name):
                yield from _compare(place, family, name, row)
    yield from _in_headings(matched, outcome)


def _in_headings(matched: Matched, outcome: Outcome) -> Iterator[Finding]:
    """A caption or header may state a level or a procedure, which must then be that of some family in the table."""
    table, shown = (
        matched.table,
        [outcome.families[index] for index in matched.rows["true_family"].unique().drop_nulls().sort()],
    )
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
    wordings = stated.head(1000).unique().drop_nulls()
    return len(wordings) <= len(outcome.families) or any(_family_named(each, outcome) for each in wordings)


def _family_named(wording: str, outcome: Outcome) -> FamilyOutcome | None:
    exact = [each for each in outcome.families if each.family.id == wording.strip()]
    return next(iter(exact or [each for each in outcome.families if _is_called(wording, each)]), None)


def _is_called(wording: str, each: FamilyOutcome) -> bool:
    if wording == each.family.id:
        return True
    said, own = names.folded(pl.Series([wording.lstrip("'"), each.family.id.lstrip("'")]))
    return bool(
        re.fullmatch(
            rf"(family )?{re.escape(own)}( (family|outcomes?|end ?points?|hypothes[ie]s|metrics?|tests?))?",
            said,
        )
    )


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
    if (
        "family" not in frame
        or not {"level", "procedure"} & set(frame.columns)
        or len(frame) > 2 * len(outcome.families) + 10
    ):
        return None
    found: list[Finding] = []
    for row in frame.drop_nulls("family").to_dicts():
        if family := _family_named(row["family"], outcome):
            found += [
                each
                for name in _CODES
                if row.get(name) is not None
                for each in _compare(table.place, family, name, row)
            ]
        elif row.get("level") or row.get("procedure"):
            message = f"{table.place} describes a family '{row['family']}', which the plan does not register. {_FIXED}"
            found.append(Finding(code="family-changed", message=message))
    return found


def _compare(place: str, each: FamilyOutcome, name: str, row: dict[str, Any]) -> Iterator[Finding]:
    family, stated = each.family, row[name]
    true = {"family": family.id, "tests": each.m, "discoveries": int(each.rejected.sum())}.get(
        name, getattr(family, name, None)
    )
    if name == "level":
        text = row.get("level_text") or str(stated)
        half = pl.select(numbers.half_unit(pl.lit(text))).item()
        agrees = abs(stated - family.level) <= min(half, 0.05 * family.level) * (1 + 1e-9)  # 0.1 is no rounding of 0.05
        stated = text
    elif name == "procedure":
        agrees = registry.called(stated) is family.method or stated.strip().lower() == family.criterion
    elif name == "criterion":
        agrees = bool(re.search(_CRITERIA[str(family.criterion)], stated, re.IGNORECASE))
    elif name == "family":
        agrees = _is_called(stated, each)
    else:
        agrees, stated = stated == true, numbers.show(stated, digits=9)
    if not agrees and not re.fullmatch(r"[-–—\s]*|NA", str(stated)):
        what = (
            f"puts tests of family '{family.id}' in '{stated}'"
            if name == "family"
            else f"gives the {name} of family '{family.id}' as {stated}, where the ledger has {true}"
        )
        yield Finding(code=_CODES[name], family=family.id, message=f"{place} {what}. {_FIXED}")
