"""A report's visible tables, typed for the audit. The product's own reports get no special treatment."""

import re
from dataclasses import dataclass, field

import polars as pl

from ledger.model import headers, names, numbers
from ledger.model.evidence import CLAIMS, NOT_REJECTED, REJECTED, Report, ReportedTable
from ledger.model.plan import Plan
from ledger.tables import formats
from ledger.tables.columns import Columns, wanted
from ledger.tables.sheet import Sheet

_NOT_TESTED = r"not (formally )?(tested|reached|assessed|applicable)|untested|nominal|descriptive|filtered|^nt$"
# The first pattern that fits decides.
_WORDINGS = (
    ("exploratory", names.EXPLORATORY),
    ("not tested", _NOT_TESTED),
    ("dash", r"^([-–—−.]+|n/?a|nan)$"),
    ("not rejected", r"^(not?|non|fail\w*|(do|did|can) ?not|retain\w*|ns|n\.s|false|falsch|faux|n|unsupported|"
                     r"insignificant|nonsignificant|inconclusive)\b|^(0(\.0)?|[✗✘×])$|\bnot (rejected|significant)"),
    ("rejected", r"^((h0|null( hypothesis)?) )?(reject\w*|(statistically )?significant|sig|yes|true|wahr|vrai|y|"
                 r"discovery|supported|confirmed|superior\w*)\b|^(1(\.0)?|\*+|[✓✔])$"),
)  # fmt: skip
_VAGUE_HEADERS = ("result", "conclusion", "status", "role", "type", "analysistype")
_VALUES = (*map(numbers.text_of, (*headers.EVIDENCE, "adjusted", "estimate")), "p", "claim")
_TYPESET = 10_000  # rows; a longer table is a program's output, with no remarks beside its numbers
_WORDS = ("family", "procedure", "criterion", "plan")
_PARTS = {"estimate": ("estimate", "lower", "upper"), "interval": ("lower", "upper")}
_LOGS = {"neg_log10_p": "p", "log_e": "e", "log10_e": "e"}


def read_report(data: bytes, name: str, plan: Plan) -> Report:
    sheets = formats.sheets_of(data, name, wanted(plan), visible_only=True)
    hashes: dict[str, list[str]] = {}
    for key, value in (pair for sheet in sheets for pair in sheet.pairs):
        hashes.setdefault(headers.key(key), []).extend(re.findall("^[0-9a-f]{64}$", value.replace(" ", "").lower()))
    tables = [_Typing(Columns(sheet, plan)).table() for sheet in sheets if sheet.header]
    return Report(name, tables, hashes.get("plan", []) + hashes.get("planhash", []), hashes.get("ledgerhead", []))


def _claim(wording: str) -> int | None:
    text = wording.strip().lower()
    return next((CLAIMS.index(claim) for claim, pattern in _WORDINGS if re.search(pattern, text)), None)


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
                self.typed[role] = sheet.text(column)
        self.claims()
        self.stars()
        ways = columns.names()
        wordings = [
            columns.joined(way).alias((sheet.role(way[0]) if len(way) == 1 else None) or "name") for way in ways
        ]
        self.marks()
        p_columns = [self.typed["p"]] if "p" in self.typed else map(sheet.text, columns.roles.get("p", []))
        p_values = sum(column.count() for column in p_columns)
        return ReportedTable(
            sheet.place, sheet.caption, pl.DataFrame(self.typed), wordings, len(sheet.cells), self.titles,
            self.doubts, self.unread, p_values, sheet.unit, sheet.first_row,
        )  # fmt: skip

    def number(self, role: str, optional: bool = False) -> None:
        columns, sheet = self.columns, self.sheet
        decisive = role in (*headers.EVIDENCE, "adjusted")
        if role not in columns.roles or _LOGS.get(role) in self.typed:
            return
        column = columns.only(role)
        if column is None and role == "adjusted":
            used = {family.method for family in columns.plan.families}
            own = [each for each in columns.roles[role] if headers.procedure_in(sheet.title(each)) in used]
            column = own[0] if len(own) == 1 else None
        if column is None:
            self.unsure(decisive, f"{sheet.place} has more than one column of {role}: {columns.titles(role)}.")
            return
        parsed = columns.parse(column, role)
        if parsed.bad and not (optional and parsed.values[0].null_count() == len(sheet.cells)):
            self.unsure(decisive, f"{sheet.at(parsed.bad[0])}, column '{sheet.title(column)}': {parsed.bad[1]}")
        for name, value, text in zip(_PARTS.get(role, (role,)), parsed.values, parsed.texts, strict=False):
            if value.null_count() < len(value) or text.null_count() < len(text) or decisive:
                self.typed |= {name: value, numbers.text_of(name): text}
                self.titles[name] = sheet.title(column)
        if role in ("estimate", "interval") and sheet.text(column).head(200).str.contains(r"%(\s*[^\sC]|\s*$)").any():
            self.titles |= {name: f"{self.titles[name]} in %" for name in _PARTS[role] if name in self.titles}
        if parsed.stars is not None and role != "n":
            self.star(parsed.stars)

    def unsure(self, decisive: bool, message: str) -> None:
        (self.doubts if decisive else self.unread).append(message)

    def star(self, rows: pl.Series) -> None:
        self.typed["starred"] = rows | self.typed.get("starred", False)

    def stars(self) -> None:
        """Stars in a column of their own, as R prints them."""
        known = {column for found in self.columns.roles.values() for column in found}
        for column in set(range(1, len(self.sheet.header))) - known:
            if self.sheet.cells.dtypes[column] == pl.String:
                rows = self.sheet.text(column).is_in(["*", "**", "***", "****"]).fill_null(False)
                if rows.any():
                    self.star(rows)

    def claims(self) -> None:
        """Of several columns of decisions, any that claims a rejection is believed."""
        sheet, roles = self.sheet, self.columns.roles
        for column in [*roles.get("decision", []), *roles.get("status", [])]:
            text = sheet.text(column)
            meanings = {wording: _claim(wording) for wording in _distinct(text) if wording.strip()}
            unknown = [wording for wording, claim in meanings.items() if claim is None]
            decided = {REJECTED, NOT_REJECTED} & set(meanings.values())
            if headers.key(sheet.title(column)) in _VAGUE_HEADERS and not decided:
                continue
            if unknown:
                row = int(text.is_in(unknown).arg_true()[0])
                self.doubts.append(
                    f"{sheet.at(row)}, column '{sheet.title(column)}': '{text[row][:60]}' is not clearly a decision. "
                    "Write rejected, not rejected, not tested or exploratory."
                )
            claim = _coded(text, meanings)
            if (earlier := self.typed.get("claim")) is not None:
                claim = claim.zip_with((claim == REJECTED).fill_null(False) | earlier.is_null(), earlier)
            self.typed["claim"] = claim

    def marks(self) -> None:
        """Which rows are called exploratory or nominal: by a cell, a heading row, a header or the caption."""
        sheet, roles = self.sheet, self.columns.roles
        context = [sheet.text(column) for column in roles.get("status", [])]
        if "p" in self.typed and len(sheet.cells) < _TYPESET:
            context.append(sheet.text(roles["p"][0]))
        values = [each for name, each in self.typed.items() if name in _VALUES]
        if values and all(each.null_count() for each in values):
            heading = pl.select(pl.all_horizontal(each.is_null().alias(str(i)) for i, each in enumerate(values)))
            first = sheet.text(0)
            context.append(first.zip_with(heading.to_series(), first.clear(len(first))).forward_fill())
        mixed = re.search("(?i)primary|secondary|confirmatory|(?<!not )pre-?(specified|registered)", sheet.caption)
        caption = "" if mixed and not sheet.caption.lower().startswith("exploratory") else sheet.caption
        for mark, pattern in (("exploratory", names.EXPLORATORY), ("nominal", "(?i)" + _NOT_TESTED)):
            whole = re.search(pattern, f"{caption} {self.titles.get('p', '')}")
            rows = pl.repeat(bool(whole), len(sheet.cells), eager=True)
            for cells in context:
                rows |= cells.str.contains(pattern).fill_null(False)
            if rows.any():
                self.typed[mark] = rows
