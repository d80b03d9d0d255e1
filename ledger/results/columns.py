"""Which column of a sheet plays which role, given the plan's own `columns`."""

import re
from functools import cached_property

import polars as pl
from msgspec import Struct

from ledger.claims import cells, headers
from ledger.claims.sheets import Sheet
from ledger.errors import InputError
from ledger.grammar import count, some
from ledger.model.plan import Grid, Plan
from ledger.patterns import pattern

NUMERIC = (*headers.EVIDENCE, "adjusted", "estimate", "lower", "upper", "interval", "n", "level", "statistic", "se")
_EXPONENTIATED = pattern(r"(?i)exp\((?:b|beta|coef|est|estimate)\)")
_SPECIFIC = {name: rank for rank, name in enumerate(headers.NAMES["name"].split())}


class Columns(Struct, frozen=True, dict=True):
    sheet: Sheet
    plan: Plan

    @cached_property
    def roles(self) -> dict[str, list[int]]:
        """Every column that could play each role. One that the plan names plays it alone."""
        named = {
            role: found
            for role, name in self.plan.columns.plain().items()
            if role not in ("id", "sheet") and (found := self.sheet.named(name))
        }
        for plain, logged in (("p", "neg_log10_p"), ("e", "log_e"), ("e", "log10_e")):
            if plain in named and self.sheet.roles[named[plain][0]] == logged:
                named[logged] = named.pop(plain)
        taken = {column for found in named.values() for column in found}
        taken |= {column for name in self.plan.columns.id or [] for column in self.sheet.named(name)}
        taken |= self._side_columns_like_outcomes()
        settled = {
            each
            for group in (("p", "neg_log10_p"), ("e", "log_e", "log10_e"))
            if named.keys() & group
            for each in group
        }
        roles: dict[str, list[int]] = {}
        has_errors = ("SE",) in self.sheet.header
        for column in range(len(self.sheet.header)):
            role = self.sheet.roles[column] or headers.supporting_role(self.sheet.title(column))
            if self.sheet.title(column) in ("B", "b") and has_errors:
                role = "estimate"  # as APA style has it; limma's B is something else
            if (
                role == "decision" and self.has_fractions(column) and set(self._sample(column)) - {"0.0", "1.0"}
            ):  # SPSS's 'Significance'
                role = "p" if headers.key(self.sheet.title(column)) == "significance" else None
            if role == "estimate" and headers.key(self.sheet.title(column)) == "effect" and self.is_text(column):
                role = "name"  # as SAS and afex have it
            if role == "p" and self._only_stars(column):  # a 'Sig.' of stars, beside the p-value
                role = "decision"
            if role and column not in taken and role not in settled:
                roles.setdefault(role, []).append(column)
        if "estimate" not in roles and (ratios := self._exponentiated()):
            roles["estimate"] = ratios
        return roles | named

    def _exponentiated(self) -> list[int]:
        """SPSS's Exp(B) and R's exp(coef)."""
        titles = map(self.sheet.title, range(len(self.sheet.header)))
        return [column for column, title in enumerate(titles) if _EXPONENTIATED.fullmatch(title)]

    def _side_columns_like_outcomes(self) -> set[int]:
        """A frozen filter or covariate is no result, whatever its header has come to mean."""
        names = [name for family in self.plan.families for name in family.side_columns]
        columns = [column for name in names for column in self.sheet.named(name)]
        return {column for column in columns if self.sheet.roles[column] in headers.OUTCOMES}

    def _sample(self, column: int) -> list[str]:
        return [
            cell.strip()
            for cell in self.sheet.cells.to_series(column).head(200).cast(pl.String)
            if cell and cell.strip()
        ]

    def has_fractions(self, column: int) -> bool:
        return any(re.match(r"[<>=\s(\[−-]*\d*[.,]\d", cell) for cell in self._sample(column))

    def _only_stars(self, column: int) -> bool:
        sample = self._sample(column)
        marks = all(re.fullmatch(r"(?i)\*+|n\.?s\.?|[-.–—†+]|yes|no|true|false", cell) for cell in sample)
        return marks and (headers.key(self.sheet.title(column)) == "sig" or any("*" in cell for cell in sample))

    def titles(self, role: str) -> str:
        return self.sheet.titles(self.roles[role], " and ")

    def only(self, role: str) -> int | None:
        """The role's column if there is just one, or just one that bears the role's own name."""
        found = self.roles.get(role, [])
        if len(found) > 1 and role in ("estimate", "n", "decision", "statistic", "df", "events"):
            found = [column for column in found if headers.key(self.sheet.title(column)) == role]
        return found[0] if len(found) == 1 else None

    @cached_property
    def decimal(self) -> cells.Decimal:
        numeric = [column for role in NUMERIC if role != "n" for column in self.roles.get(role, [])]
        return cells.decimal_mark([self.sheet.cells.to_series(column) for column in numeric])

    def parse(self, column: int, role: str) -> cells.Parsed:
        return cells.parse(self.sheet.cells.to_series(column), role, self.decimal)

    def readable(self, column: int, parsed: cells.Parsed) -> cells.Parsed:
        if not parsed.bad:
            return parsed
        sheet, others = self.sheet, parsed.bad_rows[1:]
        message = f"{sheet.at(parsed.bad[0])}, column '{sheet.title(column)}': {parsed.bad[1]}"
        if others:
            cells_at_fault = [
                f"'{sheet.text(column)[row][:60]}' ({sheet.unit} {row + sheet.first_row})" for row in others[:20]
            ]
            message += f" Nor can {count(len(others), 'more cell')} be read: {some(cells_at_fault, len(others), 20)}."
        raise InputError(message)

    def joined(self, columns: list[int]) -> pl.Series:
        return cells.joined([self.sheet.text(column) for column in columns])

    def names(self) -> list[list[int]]:
        """Each way that the rows may be named, the likeliest first: one column, or several to be joined."""
        sheet = self.sheet
        grids = [list(each.hypotheses.grid) for each in self.plan.families if isinstance(each.hypotheses, Grid)]
        stated, *axes = (
            [column for name in each for column in sheet.named(name)[:1]]
            for each in [self.plan.columns.id or [], *grids]
        )
        ways = [stated] if stated and len(stated) == len(self.plan.columns.id or []) else []
        ways += [[column] for column in self.roles.get("id", [])]
        ways += [found for found, grid in zip(axes, grids, strict=True) if len(found) == len(grid)]
        named = sorted(
            self.roles.get("name", []), key=lambda column: _SPECIFIC.get(headers.key(sheet.title(column)), 99)
        )
        ways += [[column] for column in [*self.roles.get("label", []), *named]]
        free = [
            column for column in range(len(sheet.header)) if not any(column in found for found in self.roles.values())
        ]
        ways += [
            [column] for column in free[:3] if (column == 0 and not headers.key(sheet.title(0))) or self.is_text(column)
        ]
        return [list(way) for way in dict.fromkeys(map(tuple, ways))]

    def is_text(self, column: int) -> bool:
        return any(not re.fullmatch(r"[-−+<>\d.,eE\s%()]*|NA|NaN", cell) for cell in self._sample(column))
