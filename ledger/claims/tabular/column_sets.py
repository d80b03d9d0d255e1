"""How a table's columns work together: which name a row, and which make one result."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from msgspec import Struct

from ledger.claims import headers, meanings, sheets, statistics
from ledger.claims.meanings import Labels
from ledger.claims.prose.quantities import P_VALUES
from ledger.claims.tabular import kinds
from ledger.claims.tabular.columns import PlannedHeaders, TableColumn
from ledger.model.claims import Claim

_NAME_FIELDS = ("wording", "other_name")  # of a claim
_OF_AN_ESTIMATE = ("estimate", "number", "interval", "lower", "upper")


class ColumnGroup(Struct, frozen=True, dict=True):
    """The columns of one result: an estimate, its interval and its p-value, say."""

    columns: list[TableColumn]
    heading: str
    """The words of its headers that say which result it is."""
    labels: Labels

    @cached_property
    def is_unknown(self) -> bool:
        """It is one column of numbers under a header of no known role, whose cells may or may not be results."""
        return self.columns[0].kind == "number"

    @cached_property
    def blank_claim(self) -> Claim:
        """This claim has no numbers yet, only what the headers say of every claim under them."""
        claim = Claim(guessed=self.is_unknown)
        for column in self.columns:
            claim.corrected |= column.corrected
            claim.borrowed |= column.is_doubtful
            if column.kind in _OF_AN_ESTIMATE:
                claim.measure = claim.measure or column.measure
                claim.confidence = claim.confidence or column.confidence or None
        return claim


class ColumnSet(Struct, frozen=True):
    all: tuple[TableColumn, ...]
    by_kind: dict[str, list[TableColumn]]
    groups: list[ColumnGroup]
    unknown_groups: list[ColumnGroup]
    of_id: list[int]
    of_names: list[int]
    """The one or two likeliest columns of names, other than those of the id."""
    of_texts: dict[str, list[int]]
    """By a claim's field, the columns that have its text. Only an id may have several, joined by a slash."""
    of_degrees: list[int]
    """The columns of degrees of freedom, where there is just one statistic for them to be of."""
    row_numbers: list[TableColumn]

    def of_kind(self, kind: str) -> Sequence[TableColumn]:
        return self.by_kind.get(kind, ())


@lru_cache(maxsize=256)
def arrange(columns: tuple[TableColumn, ...], planned: PlannedHeaders) -> ColumnSet:
    """Sort the columns by their use. Tables with the same columns share the result, so do not change it."""
    by_kind: dict[str, list[TableColumn]] = {}
    for column in columns:
        by_kind.setdefault(column.kind, []).append(column)
    of_id = _id_columns(columns, planned)
    of_names = [index for index in _name_columns(columns) if index not in of_id]
    of_texts = {field: [index] for field, index in zip(_NAME_FIELDS, of_names, strict=False)}
    if of_id:
        of_texts["id"] = of_id
    of_texts |= {kind: [by_kind[kind][0].index] for kind in ("label", *kinds.ROW_WORDS) if kind in by_kind}
    return ColumnSet(
        all=columns,
        by_kind=by_kind,
        groups=_groups(columns),
        unknown_groups=list(map(_group_of_one, by_kind.get("number", []))),
        of_id=of_id,
        of_names=of_names,
        of_texts=of_texts,
        of_degrees=_columns_of_degrees(columns),
        row_numbers=[by_kind[kind][0] for kind in kinds.ROW_NUMBERS if kind in by_kind],
    )


def _id_columns(columns: Sequence[TableColumn], planned: PlannedHeaders) -> list[int]:
    """Take those that the plan names, or else the one headed as an id, or else a grid's axes."""
    header = [column.lines for column in columns]
    if named := sheets.column_for_each(header, planned.of_id):
        return named
    for column in columns:
        if column.kind == "id":
            return [column.index]
    for axes in planned.of_grids:
        if named := sheets.column_for_each(header, axes):
            return named
    return []


def _name_columns(columns: Sequence[TableColumn]) -> list[int]:
    """Put the likeliest first: those with a known header, then the first column, then words before the results."""
    likeliest = [column for column in columns if column.kind == "name"]
    likeliest.sort(key=lambda column: headers.rank_as_a_name(column.title))
    for column in columns:
        if column.kind in kinds.RESULTS:
            break
        if column.kind == "text":
            likeliest.append(column)
    return [column.index for column in likeliest[: len(_NAME_FIELDS)]]


def _columns_of_degrees(columns: Sequence[TableColumn]) -> list[int]:
    if sum(column.kind == "statistic" for column in columns) != 1:
        return []
    return [column.index for column in columns if column.lines and statistics.is_header_of_degrees(column.lines[-1])]


def _groups(columns: Sequence[TableColumn]) -> list[ColumnGroup]:
    runs = _runs_of_results(columns)
    if len(runs) == 1:
        return [_group(runs[0], nearby=[])]
    groups = []
    start = 0
    for run in runs:
        groups.append(_group(run, nearby=columns[start : run[-1].index]))
        start = run[-1].index + 1
    return groups


def _runs_of_results(columns: Sequence[TableColumn]) -> list[list[TableColumn]]:
    """A new result starts where a kind of column comes again, or where an estimate follows a p and precedes another."""
    last_p = max((column.index for column in columns if column.kind in P_VALUES), default=-1)
    order = [column.kind for column in columns if column.kind in ("p", "estimate")]
    puts_each_p_first = order == ["p", "estimate"] * (len(order) // 2)
    runs: list[list[TableColumn]] = []
    kinds_in_run: set[str] = set()
    for column in columns:
        if column.kind not in kinds.RESULTS:
            continue
        is_between_p_values = column.kind == "estimate" and "p" in kinds_in_run and column.index < last_p
        if not runs or column.kind in kinds_in_run or (is_between_p_values and not puts_each_p_first):
            runs.append([])
            kinds_in_run = set()
        runs[-1].append(column)
        kinds_in_run.add(column.kind)
    return runs


def _group(run: list[TableColumn], nearby: Sequence[TableColumn]) -> ColumnGroup:
    """Where p-values alone stand side by side, the headers of the descriptive columns nearby say which each is."""
    estimates = [column for column in run if column.kind == "estimate"]
    descriptive = [] if estimates else [column for column in nearby if column.kind == "number"]
    lines: list[str] = []
    for column in [*descriptive, *run]:
        lines += column.lines
    heading = "; ".join(dict.fromkeys(lines))
    # Of an estimate, "unadjusted" speaks of covariates; of a p-value alone, of the correction.
    is_crude = any("unadjusted" in column.title.lower() for column in estimates)
    sense = "crude" if is_crude else ""
    return ColumnGroup(run, heading, meanings.labels_of_heading(re.sub(r"(?i)\bunadjusted\b", sense, heading)))


def _group_of_one(column: TableColumn) -> ColumnGroup:
    return ColumnGroup([column], column.title, meanings.labels_of_heading(column.title))
