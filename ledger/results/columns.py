"""Which column of a sheet plays which role, given the plan's own `columns`."""

from functools import cached_property
from itertools import chain

import polars as pl
from msgspec import Struct

from ledger.claims import cells, headers, numerals, sheets
from ledger.claims.sheets import Sheet
from ledger.errors import InputError
from ledger.frames import numbers
from ledger.grammar import count, some
from ledger.model.plan import Grid, Plan
from ledger.patterns import pattern

NUMERIC = (
    *headers.EVIDENCE_ROLES,
    "adjusted",
    "estimate",
    "lower",
    "upper",
    "interval",
    "n",
    "level",
    "statistic",
    "se",
)
_EXPONENTIATED = pattern(r"(?i)exp\((?:b|beta|coef|est|estimate)\)")
_FRACTION = pattern(r"[<>=\s(\[−-]*\d*[.,]\d")  # "0.03", "< .001", "(−1,5"
_NUMERIC_CELL = pattern(r"[-−+<>\d.,eE\s%()]*|NA|NaN")
_MARK_OF_SIGNIFICANCE = pattern(r"(?i)\*+|n\.?s\.?|[-.–—†+]|yes|no|true|false")


class Columns(Struct, frozen=True, dict=True):
    sheet: Sheet
    plan: Plan

    @cached_property
    def roles(self) -> dict[str, list[int]]:
        """Every column that could play each role. One that the plan names plays it alone."""
        named = self._named_in_the_plan()
        taken = self._side_columns_like_outcomes()
        for columns in [*named.values(), *map(self.sheet.named, self.plan.columns.id or [])]:
            taken.update(columns)
        settled: set[str] = set()
        for forms in (numbers.forms_of("p"), numbers.forms_of("e")):  # to name one form of it is to name the evidence
            if named.keys() & forms:
                settled.update(forms)
        roles: dict[str, list[int]] = {}
        for column in range(len(self.sheet.header)):
            role = self._role_of(column)
            if role and column not in taken and role not in settled:
                roles.setdefault(role, []).append(column)
        if "estimate" not in roles and (ratios := self._exponentiated()):
            roles["estimate"] = ratios
        return roles | named

    def _named_in_the_plan(self) -> dict[str, list[int]]:
        named = {}
        for role, name in self.plan.columns.plain().items():
            if role not in ("id", "sheet") and (columns := self.sheet.named(name)):
                named[role] = columns
        for kind in ("p", "e"):  # `p: LOG10P` means the logarithm
            by_its_header = self.sheet.roles[named[kind][0]] if kind in named else None
            if by_its_header and by_its_header in numbers.forms_of(kind):
                named[by_its_header] = named.pop(kind)
        return named

    def _role_of(self, column: int) -> str | None:
        """Go by the header, but for those that statistics packages use in two senses."""
        title = self.sheet.title(column)
        role = self.sheet.roles[column] or headers.supporting_role(title)
        if title in ("B", "b") and ("SE",) in self.sheet.header:
            return "estimate"  # as APA style has it; limma's B is something else
        if role == "decision" and self.has_fractions(column) and set(self._sample(column)) - {"0.0", "1.0"}:
            role = "p" if headers.key(title) == "significance" else None  # as SPSS has it
        if role == "estimate" and headers.key(title) == "effect" and self.is_text(column):
            return "name"  # as SAS and afex have it
        if role == "p" and self._has_only_stars(column):
            return "decision"  # a "Sig." of stars, beside the p-value
        return role

    def _exponentiated(self) -> list[int]:
        """Find SPSS's Exp(B) and R's exp(coef)."""
        titles = map(self.sheet.title, range(len(self.sheet.header)))
        return [column for column, title in enumerate(titles) if _EXPONENTIATED.fullmatch(title)]

    def _side_columns_like_outcomes(self) -> set[int]:
        """A frozen filter or covariate is no result, whatever its header has come to mean."""
        columns: list[int] = []
        for family in self.plan.families:
            for name in family.side_columns:
                columns += self.sheet.named(name)
        return {column for column in columns if self.sheet.roles[column] in headers.OUTCOMES}

    def _sample(self, column: int) -> list[str]:
        first_cells = self.sheet.cells.to_series(column).head(200).cast(pl.String)
        return [cell.strip() for cell in first_cells if cell and cell.strip()]

    def has_fractions(self, column: int) -> bool:
        return any(map(_FRACTION.match, self._sample(column)))

    def is_text(self, column: int) -> bool:
        return not all(map(_NUMERIC_CELL.fullmatch, self._sample(column)))

    def _has_only_stars(self, column: int) -> bool:
        sample = self._sample(column)
        if not all(map(_MARK_OF_SIGNIFICANCE.fullmatch, sample)):
            return False
        return headers.key(self.sheet.title(column)) == "sig" or any("*" in cell for cell in sample)

    def titles(self, role: str) -> str:
        return self.sheet.titles(self.roles[role], " and ")

    def only(self, role: str) -> int | None:
        """Give the role's column if there is just one, or just one that bears the role's own name."""
        columns = self.roles.get(role, [])
        if len(columns) > 1 and role in ("estimate", "n", "decision", "statistic", "df", "events"):
            columns = [column for column in columns if headers.key(self.sheet.title(column)) == role]
        return columns[0] if len(columns) == 1 else None

    @cached_property
    def decimal(self) -> numerals.DecimalMark:
        numeric = [column for role in NUMERIC if role != "n" for column in self.roles.get(role, [])]
        return cells.decimal_mark([self.sheet.cells.to_series(column) for column in numeric])

    def parse(self, column: int, role: str) -> cells.Parsed:
        return cells.parse(self.sheet.cells.to_series(column), role, self.decimal)

    def readable(self, column: int, parsed: cells.Parsed) -> cells.Parsed:
        """Give the parsed column back, or raise an error that names the cells which could not be read."""
        if not parsed.bad_rows:
            return parsed
        sheet = self.sheet
        first, *others = parsed.bad_rows
        message = f"{sheet.at(first)}, column '{sheet.title(column)}': {parsed.problem}"
        if others:
            cells_at_fault = [
                f"'{sheet.text(column)[row][:60]}' ({sheet.unit} {row + sheet.first_row})" for row in others[:20]
            ]
            message += f" Nor can {count(len(others), 'more cell')} be read: {some(cells_at_fault, len(others), 20)}."
        raise InputError(message)

    def joined(self, columns: list[int]) -> pl.Series:
        return cells.joined([self.sheet.text(column) for column in columns])

    def names(self) -> list[list[int]]:
        """List each way that the rows may be named, the likeliest first: one column, or several to be joined."""
        grids = [list(family.hypotheses.grid) for family in self.plan.families if isinstance(family.hypotheses, Grid)]
        by_specificity = sorted(self.roles.get("name", []), key=self._specificity)
        ways = [sheets.column_for_each(self.sheet.header, self.plan.columns.id or [])]
        ways += [[column] for column in self.roles.get("id", [])]
        ways += [sheets.column_for_each(self.sheet.header, axes) for axes in grids]
        ways += [[column] for column in [*self.roles.get("label", []), *by_specificity, *self._spare_names()]]
        return [list(way) for way in dict.fromkeys(map(tuple, ways)) if way]

    def _specificity(self, column: int) -> int:
        return headers.rank_as_a_name(self.sheet.title(column))

    def _spare_names(self) -> list[int]:
        """Of the first columns that have no role, give those that hold text, or row names under no header."""
        with_a_role = set(chain.from_iterable(self.roles.values()))
        spare = [column for column in range(len(self.sheet.header)) if column not in with_a_role]
        has_row_names = bool(spare) and spare[0] == 0 and not headers.key(self.sheet.title(0))
        return [column for column in spare[:3] if (column == 0 and has_row_names) or self.is_text(column)]
