"""A report's visible tables, typed for the audit. The product's own reports get no special treatment."""

import re
from dataclasses import dataclass, field

import polars as pl

from ledger.model import headers, numbers
from ledger.model.evidence import REJECTED, Report, ReportedTable
from ledger.model.plan import Plan
from ledger.tables import formats, layouts, wording
from ledger.tables.cells import PARTS
from ledger.tables.columns import Columns, tidy, wanted
from ledger.tables.sheet import Sheet

_VALUES = (*map(numbers.text_of, (*headers.EVIDENCE, "adjusted", "estimate")), "p", "claim")
_TYPESET = 10_000  # rows; a longer table is a program's output, with no remarks beside its numbers
_WORDS = ("family", "procedure", "criterion", "plan")
_LOGS = {"neg_log10_p": "p", "log_e": "e", "log10_e": "e"}


def read_report(data: bytes, name: str, plan: Plan) -> Report:
    sheets = formats.sheets_of(data, name, wanted(plan), visible_only=True)
    hashes: dict[str, list[str]] = {}
    for key, value in (pair for sheet in sheets for pair in sheet.pairs):
        hashes.setdefault(headers.key(key), []).extend(re.findall("^[0-9a-f]{64}$", value.replace(" ", "").lower()))
    tables = [_Typing(Columns(sheet, plan)).table() for sheet in layouts.upright(sheets) if sheet.header]
    return Report(name, tables, hashes.get("plan", []) + hashes.get("planhash", []), hashes.get("ledgerhead", []))


def _distinct(text: pl.Series) -> pl.Series:
    return text.to_frame().lazy().unique().drop_nulls().collect().to_series()


def _coded(text: pl.Series, meanings: dict[str, int | None]) -> pl.Series:
    coded = pl.first().replace_strict(meanings, default=None, return_dtype=pl.Int8)
    return text.to_frame().lazy().select(coded).collect().to_series()


@dataclass
class _Typing:
    columns: Columns
    typed: dict[str, pl.Series] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    read: set[int] = field(default_factory=set)

    @property
    def sheet(self) -> Sheet:
        return self.columns.sheet

    def table(self) -> ReportedTable:
        sheet, columns = self.sheet, self.columns
        for role in (*headers.EVIDENCE, "adjusted", "estimate", "interval", "lower", "upper", "n"):
            self.number(role)
        for role in ("level", "look", "tests", "discoveries"):
            self.number(role, optional=True)
        for role in _WORDS:
            if (column := columns.only(role)) is not None:
                self.typed[role] = tidy(sheet.text(column))
        self.claims()
        self.stars()
        self.marks()
        names = [
            columns.joined(way).alias((sheet.role(way[0]) if len(way) == 1 else None) or "name")
            for way in columns.names()
        ]
        p_columns = [self.typed["p"]] if "p" in self.typed else map(sheet.text, columns.roles.get("p", []))
        decides = bool({"claim", "adjusted"} & self.typed.keys())
        others = filter(columns.has_fractions, self.others())
        return ReportedTable(
            place=sheet.place,
            caption=sheet.caption,
            frame=pl.DataFrame(self.typed),
            wordings=names,
            rows=len(sheet.cells),
            headers=self.titles,
            doubts=self.doubts,
            unread=self.unread,
            other_numbers=[sheet.title(column) for column in others],
            purpose=wording.purpose(sheet.caption, sheet.title(0), decides),
            p_values=sum(column.count() for column in p_columns),
            unit=sheet.unit,
            first_row=sheet.first_row,
        )

    def chosen(self, role: str) -> int | None:
        """Of several columns: the adjusted values of the registered procedure, or the one plain 'p'."""
        found, titled = self.columns.roles[role], self.sheet.title
        if len(found) > 1 and role in ("adjusted", "p"):
            used = {family.method for family in self.columns.plan.families}
            own = [each for each in found if headers.procedure_in(titled(each)) in used]
            found = own or [each for each in found if headers.is_plain(titled(each))]
            return found[0] if len(found) == 1 else None
        return self.columns.only(role)

    def number(self, role: str, optional: bool = False) -> None:
        columns, sheet = self.columns, self.sheet
        decisive = role in (*headers.EVIDENCE, "adjusted")
        if role not in columns.roles or _LOGS.get(role) in self.typed:
            return
        if (column := self.chosen(role)) is None:
            if decisive:
                self.doubts.append(
                    f"{sheet.place} has more than one column of {role}: {columns.titles(role)}. "
                    f"Head the registered one plain '{role}'."
                )
            return
        parsed = columns.parse(column, role)
        if role == "level" and (parsed.values[0].drop_nulls() > 0.5).all():  # Cronbach's alpha, or a factor's levels
            return
        self.read.add(column)
        if parsed.bad and not (optional and parsed.values[0].null_count() == len(sheet.cells)):
            problem = f"{sheet.at(parsed.bad[0])}, column '{sheet.title(column)}': {parsed.bad[1]}"
            (self.doubts if decisive else self.unread).append(problem)
        for name, value, text in zip(PARTS.get(role, (role,)), parsed.values, parsed.texts, strict=False):
            if value.null_count() < len(value) or text.null_count() < len(text) or decisive:
                self.typed |= {name: value, numbers.text_of(name): text}
                self.titles[name] = sheet.title(column)
        if role in ("estimate", "interval") and sheet.text(column).head(200).str.contains(r"%(\s*[^\sC]|\s*$)").any():
            self.titles |= {name: f"{self.titles[name]} in %" for name in PARTS[role] if name in self.titles}
        if parsed.stars is not None and role != "n":
            self.star(parsed.stars)

    def others(self) -> list[int]:
        """The columns that hold neither names nor anything that has been read."""
        names = {column for role in ("id", "label", "name", *_WORDS) for column in self.columns.roles.get(role, [])}
        return sorted(set(range(1, len(self.sheet.header))) - self.read - names)

    def star(self, rows: pl.Series) -> None:
        self.typed["starred"] = rows | self.typed.get("starred", False)

    def stars(self) -> None:
        """On any other number, such as a t, or in a column of their own, as R prints them."""
        for column in self.others():
            if self.sheet.cells.dtypes[column] == pl.String and self.typed.keys() & _VALUES:
                text = self.sheet.text(column)
                if text.str.ends_with("*").any() and (rows := text.str.contains(r"(^|[0-9)\]] ?)\*+$")).any():
                    self.star(rows.fill_null(False))

    def claims(self) -> None:
        """Of several columns of decisions, any that claims a rejection is believed."""
        sheet, roles = self.sheet, self.columns.roles
        for column in [*roles.get("decision", []), *roles.get("status", [])]:
            text = sheet.text(column)
            if not (meanings := wording.claims(sheet.title(column), _distinct(text))):
                continue
            if unknown := [each for each, claim in meanings.items() if claim is None]:
                row = int(text.is_in(unknown).arg_true()[0])
                self.doubts.append(
                    f"{sheet.at(row)}, column '{sheet.title(column)}': '{text[row][:60]}' is not clearly a decision. "
                    "Write rejected, not rejected, not tested or exploratory."
                )
            claim = _coded(text, meanings)
            if (earlier := self.typed.get("claim")) is not None:
                claim = claim.zip_with((claim == REJECTED).fill_null(False) | earlier.is_null(), earlier)
            self.typed["claim"], self.titles["claim"] = claim, sheet.title(column)
            self.read.add(column)

    def marks(self) -> None:
        """Which rows are called exploratory or nominal: by a cell, a heading row, a header or the caption."""
        sheet, roles = self.sheet, self.columns.roles
        context = [sheet.text(column) for column in roles.get("status", [])]
        if "p" in self.typed and len(sheet.cells) < _TYPESET:
            context += map(sheet.text, roles["p"])
        values = [each for name, each in self.typed.items() if name in _VALUES]
        if values and all(each.null_count() for each in values):
            heading = pl.select(pl.all_horizontal(each.is_null().alias(str(i)) for i, each in enumerate(values)))
            first = sheet.text(0)
            context.append(first.zip_with(heading.to_series(), first.clear(len(first))).forward_fill())
        whole = wording.marks(sheet.caption, self.titles.get("p", ""))
        for mark, pattern in wording.MARKS.items():
            rows = pl.repeat(mark in whole, len(sheet.cells), eager=True)
            for cells in context:
                rows |= cells.str.contains(pattern).fill_null(False)
            if rows.any():
                self.typed[mark] = rows
