"""What a results file gives besides its evidence: estimates, intervals, sizes and statistics."""

import re

import polars as pl

from ledger.claims import cells, headers
from ledger.claims.tabular import kinds
from ledger.errors import InputError
from ledger.frames import numbers
from ledger.model.claims import RATIOS
from ledger.model.plan import Family
from ledger.model.records import Estimand
from ledger.results.columns import Columns

_NAMES_A_SIGNED_STATISTIC = r"(?i)^[tz](?![a-z])|^[tz](stat|val|score|ratio)"
_OF_ESTIMATES = ("estimate", "interval", "lower", "upper")
_MEASURES = {  # by the keys of the headers that mean each
    "hazard ratio": "a?hr|(adjusted)?hazardratio",
    "odds ratio": "a?or|(adjusted)?oddsratio",
    "risk ratio": "(adjusted)?(riskratio|relativerisk)",
    "rate ratio": "irr|(incidence)?rateratio",
    "ratio": "rr|ratio|exp",
    "fold change": "foldchange",
    "log2 fold change": "(avg)?log2(fc|foldchange)",
    "log fold change": "(avg)?log(fc|foldchange)",
    "mean difference": "md|meandiff(erence)?",
    "standardised mean difference": "smd",
    "risk difference": "riskdifference",
    "difference": "(treatment)?diff(erence)?",
    "coefficient": "b|beta|coef(ficient)?",
    "lift": "lift",
}
_WITHOUT_A_SIGN = r"(?i)^(f|lr|chi|χ|wald)"


def shown(columns: Columns, remarks: list[str]) -> list[pl.Series]:
    """Those that a report prints, and holds a paper to."""
    found: dict[str, pl.Series] = {}
    for role in (each for each in ("estimate", "interval", "lower", "upper", "n") if each in columns.roles):
        if (column := columns.only(role)) is None:
            key = "lower" if role == "interval" else role
            remarks.append(f"Kept no {role}: it could be {columns.titles(role)}. Choose with columns: {{{key}: NAME}}.")
        elif (
            (parsed := columns.parse(column, role)).bad
            and not parsed.values[0].count()
            and not columns.has_fractions(column)
        ):
            remarks.append(f"Kept no {role}: {columns.titles(role)} holds no plain numbers.")
        else:
            found |= zip(cells.PARTS.get(role, (role,)), columns.readable(column, parsed).values, strict=False)
    details = [found[name].alias(name) for name in numbers.DETAILS if name in found]
    if "estimate" in found and _needs_marking_as_ratios(columns):
        details.append(_marker(numbers.IS_RATIO, columns))
    return details


def estimand(columns: Columns) -> Estimand | None:
    titles = {role: columns.sheet.title(column) for role in _OF_ESTIMATES if (column := columns.only(role)) is not None}
    key = headers.key(re.sub(r"(?i)[(\[,].*|[\d.]+ ?% ?ci.*", "", titles.get("estimate", "")))
    measure = next((name for name, keys in _MEASURES.items() if re.fullmatch(keys, key)), None)
    confidences = {_confidence(title) for title in titles.values()} - {None}
    confidence = confidences.pop() if len(confidences) == 1 else None
    column = columns.only("statistic")
    signed = None if column is None else re.search(_NAMES_A_SIGNED_STATISTIC, columns.sheet.title(column))
    statistic = signed[0][0].lower() if signed else None
    stated = Estimand.model_validate({"measure": measure, "confidence": confidence, "statistic": statistic})
    return stated if stated.plain() else None


def _confidence(title: str) -> float | None:
    """From "95% CI" or "L95"; or from the quantile that a bound is, as in "2.5 %" or "[0.025"."""
    stated = re.search(r"\d+(?:\.\d+)?", title)
    share = float(stated[0]) / (1 if float(stated[0]) < 1 else 100) if stated else 0.0
    if not re.search(r"[^\W\dX]", title):
        share = abs(2 * share - 1)
    elif headers.role(title) == "estimate" and not re.search(r"\d ?% ?(?:CI|conf)", title):
        return None
    may_be_a_quantile = share == 0.975 and "CI" not in title  # as in "upper_97.5"
    return round(share, 6) if 0.8 <= share < 1 and not may_be_a_quantile else None


def _needs_marking_as_ratios(columns: Columns) -> bool:
    """Only tests that are listed one by one have a direction, which for a ratio is held against 1."""
    header = columns.sheet.title(columns.only("estimate") or 0)
    is_a_ratio = kinds.measure((re.sub(r"[_.]", " ", header),)) in RATIOS
    return is_a_ratio and any(family.listed for family in columns.plan.families)


def _marker(name: str, columns: Columns) -> pl.Series:
    return pl.repeat(1.0, len(columns.sheet.cells), eager=True).alias(name)


def supporting(columns: Columns, families: list[Family]) -> list[pl.Series]:
    """One that these families decide by must be there. Any other is kept only if there is no doubt about it."""
    needers = {role: family for family in families for role in _needs(family)}
    found = []
    for role in numbers.SUPPORTING:
        column = columns.only(role)
        if role in needers:
            column = _needed(columns, role, needers[role])
            found.append(columns.readable(column, columns.parse(column, role)).values[0].alias(role))
        elif column is not None and not (parsed := columns.parse(column, role)).bad:
            found.append(parsed.values[0].alias(role))
    has_directions = any(each.direction for family in families for each in family.listed)
    if has_directions and any(series.name == "statistic" for series in found):
        header = columns.sheet.title(columns.only("statistic") or 0)
        if "statistic" in needers or re.search(_NAMES_A_SIGNED_STATISTIC, header):
            found.append(_marker(numbers.IS_SIGNED, columns))
    return found


def _needs(family: Family) -> list[str]:
    needed = [family.method.evidence, *(["df"] if "df" in family.method.reads else [])]
    return [role for role in needed if role in numbers.SUPPORTING]


def _needed(columns: Columns, role: str, family: Family) -> int:
    sheet, column = columns.sheet, columns.only(role)
    if column is None:
        found = f"several columns that could be its {role}: {columns.titles(role)}" if role in columns.roles else None
        raise InputError(
            f"{sheet.place} has {found or f'no column {role!r}, only {sheet.titles()}'}. Family '{family.id}' uses "
            f"{family.procedure}, which reads it. Call it '{role}', or name it as columns: {{{role}: NAME}}."
        )
    if role == "statistic" and family.method.raw_p and re.search(_WITHOUT_A_SIGN, headers.key(sheet.title(column))):
        raise InputError(
            f"{sheet.place}: {family.procedure} reads each comparison's t, and '{sheet.title(column)}' is another "
            "statistic. Give the estimate over its standard error, in a column called 't'."
        )
    return column


def require_one_variance(rows: pl.DataFrame, family: Family, place: str) -> None:
    """Of a family's own rows."""
    df = rows["df"].drop_nulls()
    if df.n_unique() > 1 or (df <= 0).any():
        raise InputError(
            f"{place}: the df of family '{family.id}' run from {df.to_numpy().min():g} to {df.to_numpy().max():g}, but "
            f"{family.procedure} needs the one positive df of a pooled variance. Take each t from one model of all "
            "the groups. Separate or Welch tests need another procedure, such as holm."
        )
