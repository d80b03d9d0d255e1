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
    """Read the details that a report prints, and that a paper is held to."""
    by_name: dict[str, pl.Series] = {}
    for role in (*_OF_ESTIMATES, "n"):
        if role in columns.roles:
            by_name |= _parts_of(role, columns, remarks)
    details = [by_name[name].alias(name) for name in numbers.DETAILS if name in by_name]
    if "estimate" in by_name and _needs_marking_as_ratios(columns):
        details.append(_marker(numbers.IS_RATIO, columns))
    return details


def _parts_of(role: str, columns: Columns, remarks: list[str]) -> dict[str, pl.Series]:
    """One column may give several details, as `0.72 (0.58–0.90)` does."""
    column = columns.only(role)
    if column is None:
        key = "lower" if role == "interval" else role
        remarks.append(f"Kept no {role}: it could be {columns.titles(role)}. Choose with columns: {{{key}: NAME}}.")
        return {}
    parsed = columns.parse(column, role)
    if parsed.bad_rows and not parsed.values[0].count() and not columns.has_fractions(column):
        remarks.append(f"Kept no {role}: {columns.titles(role)} holds no plain numbers.")
        return {}
    return dict(zip(cells.parts_of(role), columns.readable(column, parsed).values, strict=False))


def estimand(columns: Columns) -> Estimand | None:
    """Give what the headers say of the estimates, or None if they say nothing."""
    titles = {role: _title(columns, role) for role in _OF_ESTIMATES}
    confidences = {_confidence(title) for title in titles.values() if title} - {None}
    signed = re.search(_NAMES_A_SIGNED_STATISTIC, _title(columns, "statistic"))
    fields = {
        "measure": _measure(titles["estimate"]),
        "confidence": confidences.pop() if len(confidences) == 1 else None,
        "statistic": signed[0][0].lower() if signed else None,
    }
    return Estimand.model_validate(fields) if any(fields.values()) else None


def _title(columns: Columns, role: str) -> str:
    column = columns.only(role)
    return "" if column is None else columns.sheet.title(column)


def _measure(title: str) -> str | None:
    without_interval = re.sub(r"(?i)[(\[,].*|[\d.]+ ?% ?ci.*", "", title)
    key = headers.key(without_interval)
    for measure, keys in _MEASURES.items():
        if re.fullmatch(keys, key):
            return measure
    return None


def _confidence(title: str) -> float | None:
    """Read it from "95% CI" or "L95"; or from the quantile that a bound is, as in "2.5 %" or "[0.025"."""
    number = re.search(r"\d+(?:\.\d+)?", title)
    if not number:
        return None
    share = float(number[0])
    if share >= 1:
        share /= 100
    has_letters = re.search(r"[^\W\dX]", title)  # R puts an X before a header that starts with a digit
    if not has_letters:
        share = abs(2 * share - 1)
    elif headers.role(title) == "estimate" and not re.search(r"\d ?% ?(?:CI|conf)", title):
        return None
    may_be_a_quantile = share == 0.975 and "CI" not in title  # as in "upper_97.5"
    if may_be_a_quantile or not 0.8 <= share < 1:
        return None
    return round(share, 6)


def _needs_marking_as_ratios(columns: Columns) -> bool:
    """Only tests that are listed one by one have a direction, which for a ratio is held against 1."""
    header = re.sub(r"[_.]", " ", _title(columns, "estimate"))
    is_a_ratio = kinds.measure((header,)) in RATIOS
    return is_a_ratio and any(family.listed for family in columns.plan.families)


def _marker(name: str, columns: Columns) -> pl.Series:
    return pl.repeat(1.0, len(columns.sheet.cells), eager=True).alias(name)


def supporting(columns: Columns, families: list[Family]) -> list[pl.Series]:
    """Read statistics and the like. One that a family decides by must be there; others are kept if beyond doubt."""
    needed_by: dict[str, Family] = {}
    for family in families:
        needed_by |= dict.fromkeys(_needs(family), family)
    by_role = {}
    for role in numbers.SUPPORTING:
        if role in needed_by:
            needed = _needed_column(columns, role, needed_by[role])
            by_role[role] = columns.readable(needed, columns.parse(needed, role)).values[0]
        elif (column := columns.only(role)) is not None:
            parsed = columns.parse(column, role)
            if not parsed.bad_rows:
                by_role[role] = parsed.values[0]
    details = [values.alias(role) for role, values in by_role.items()]
    has_directions = any(hypothesis.direction for family in families for hypothesis in family.listed)
    is_signed = "statistic" in needed_by or re.search(_NAMES_A_SIGNED_STATISTIC, _title(columns, "statistic"))
    if has_directions and "statistic" in by_role and is_signed:
        details.append(_marker(numbers.IS_SIGNED, columns))
    return details


def _needs(family: Family) -> list[str]:
    roles: list[str] = []
    if family.method.evidence in numbers.SUPPORTING:
        roles.append(family.method.evidence)
    if "df" in family.method.reads:
        roles.append("df")
    return roles


def _needed_column(columns: Columns, role: str, family: Family) -> int:
    sheet = columns.sheet
    column = columns.only(role)
    if column is None:
        if role in columns.roles:
            problem = f"several columns that could be its {role}: {columns.titles(role)}"
        else:
            problem = f"no column '{role}', only {sheet.titles()}"
        raise InputError(
            f"{sheet.place} has {problem}. Family '{family.id}' uses {family.procedure}, which reads it. "
            f"Call it '{role}', or name it as columns: {{{role}: NAME}}."
        )
    if role == "statistic" and family.method.raw_p and re.search(_WITHOUT_A_SIGN, headers.key(sheet.title(column))):
        raise InputError(
            f"{sheet.place}: {family.procedure} reads each comparison's t, and '{sheet.title(column)}' is another "
            "statistic. Give the estimate over its standard error, in a column called 't'."
        )
    return column


def require_one_variance(rows: pl.DataFrame, family: Family, place: str) -> None:
    """`rows` are the family's own."""
    df = rows["df"].drop_nulls()
    if df.n_unique() > 1 or (df <= 0).any():
        raise InputError(
            f"{place}: the df of family '{family.id}' run from {df.to_numpy().min():g} to {df.to_numpy().max():g}, but "
            f"{family.procedure} needs the one positive df of a pooled variance. Take each t from one model of all "
            "the groups. Separate or Welch tests need another procedure, such as holm."
        )
