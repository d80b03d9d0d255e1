"""What each column of a paper's table holds: first by itself, then in the light of the notes and the other columns."""

from collections import Counter
from functools import cached_property, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from ledger.claims import headers, meanings, sheets, vocabulary
from ledger.claims.prose.quantities import P_VALUES
from ledger.claims.sheets import HeaderLines
from ledger.claims.tabular import kinds, marks
from ledger.claims.tabular.legends import Legend
from ledger.frames.numbers import LOG_SCALES
from ledger.model.claims import Measure
from ledger.model.plan import Grid, Plan
from ledger.patterns import pattern

_SAMPLE = 50  # cells of a column that show what it holds
_NOT_READ_FROM_PAPERS = ("id", "sheet", "df", "events", "n_control")  # of the columns that a plan may name

_NUMBERING = pattern(r"^\(\d{1,2}\) (?=\S)| \(\d{1,2}\)$")  # (1) Earnings
_IN_PER_CENT = pattern(r"(?<![\d ]) ?\(?(?:%|per ?cent)\)?$")  # P (%), but not "Significant at 5%"

# These match a title in lower case.
_ASKS_FOR_SUPPORT = pattern("support|confirm(?!atory)")
_ASKS_FOR_A_FAILURE = pattern(  # H0 retained; but not "Retain or reject"
    r"(?:(?:null|h0|hypothesis) )*(?:not |non-? ?sig|insig|retain|fail(?:s|ed)? )(?!.*(?:/| or ))"
)
_CONFIDENCE = pattern(r"(\d\d(?:\.\d+)?) ?% ?(?:c\.?[il]|conf|cri)")
_IN_BRACKETS = pattern(r"[(\[](?:(?P<se>s\.?e\.?|standard error)|(?P<p>p(?:[- ]value)?)|(?P<other>sd))[)\]]")
_CORRECTED_P = pattern(r"(?<![\w-])corrected p\b")
_HINT_OF_A_CORRECTION = pattern(r"\bq|corr|holm|fdr")
_OF_DESIGN = pattern(
    r"registered|specified|planned|primary|adjust|control|covariate|effects|\bfe\b|blind|includ|novel|known|replic"
)


class PlannedHeaders(Struct, frozen=True):
    """All that a plan says of the columns of a table."""

    by_role: tuple[tuple[str, str], ...] = ()
    """Each role that it names a header for, with that header."""
    of_id: tuple[str, ...] = ()
    of_grids: tuple[tuple[str, ...], ...] = ()
    """The axes of each family whose hypotheses are a grid."""


class TableColumn(Struct, frozen=True, dict=True):
    index: int
    kind: str
    """As `kinds.of_column` gives it; or "marks", for a column of nothing but a legend's marks."""
    lines: HeaderLines
    """Its header, without marks."""
    marks: tuple[str, ...] = ()
    """The marks on its header."""
    in_brackets: str | None = None
    """What a second number in its cells is, where the header says."""
    measure: Measure = Measure.UNNAMED
    corrected: bool = False
    is_doubtful: bool = False

    @cached_property
    def title(self) -> str:
        return " ".join(self.lines)

    @cached_property
    def asks_for_support(self) -> bool:
        """In this column of decisions, a yes says that the prediction came true."""
        return _ASKS_FOR_SUPPORT.search(self.title.lower()) is not None

    @cached_property
    def is_inverted(self) -> bool:
        """This column of decisions asks "Not significant?", so that yes means no."""
        return _ASKS_FOR_A_FAILURE.match(self.title.lower()) is not None

    @cached_property
    def is_in_per_cent(self) -> bool:
        return _IN_PER_CENT.search(self.title) is not None

    @cached_property
    def confidence(self) -> float | None:
        stated = _CONFIDENCE.search(self.title.lower())
        return float(stated[1]) if stated else None


def planned_headers(plan: Plan | None) -> PlannedHeaders:
    if plan is None:
        return PlannedHeaders()
    by_role = [(role, name) for role, name in plan.columns.plain().items() if role not in _NOT_READ_FROM_PAPERS]
    grids = [tuple(family.hypotheses.grid) for family in plan.families if isinstance(family.hypotheses, Grid)]
    return PlannedHeaders(tuple(by_role), tuple(plan.columns.id or ()), tuple(grids))


def read(
    header: list[HeaderLines], samples: list[list[str]], legend: Legend, planned: PlannedHeaders
) -> tuple[TableColumn, ...]:
    """`samples` has some cells of each column, none of them blank."""
    bare_header = list(map(_bare, header))
    roles = sheets.roles_of(bare_header)
    planned_kinds = _planned_kinds(bare_header, roles, planned)
    columns = []
    for index, sample in enumerate(samples):
        if sample and legend.marks.keys() >= set(sample):
            kind = "marks"
        elif index in planned_kinds:
            kind = planned_kinds[index]
        else:
            bare_sample = [marks.unmarked(cell) or cell for cell in sample[:_SAMPLE]]
            kind = kinds.of_column(bare_header[index], roles[index], bare_sample, is_first=index == 0)
        column = TableColumn(index, kind, bare_header[index], _marks_on_header(header[index]))
        footnotes = [legend.marks[mark].text for mark in column.marks if mark in legend.marks]
        columns.append(_described(column, " ".join(footnotes)))
    return _settled_among_themselves(_settled_by_notes(columns, legend))


@lru_cache(maxsize=1024)
def _bare(lines: HeaderLines) -> HeaderLines:
    return tuple(_NUMBERING.sub("", marks.unmarked(line)) for line in lines)


@lru_cache(maxsize=1024)
def _marks_on_header(lines: HeaderLines) -> tuple[str, ...]:
    on_lines = []
    for line in lines:
        on_lines += marks.marks_on(line)
    return tuple(on_lines)


def _planned_kinds(header: list[HeaderLines], roles: list[str | None], planned: PlannedHeaders) -> dict[int, str]:
    """The plan may name a column as that of its p-values, whose header says that they are logarithms."""
    kinds_by_index = {}
    for planned_role, name in planned.by_role:
        for index in sheets.columns_named(header, name):
            role = roles[index] or ""
            is_a_log = role in LOG_SCALES and LOG_SCALES[role].evidence in ("p", "e")
            kinds_by_index[index] = role if is_a_log else planned_role
    return kinds_by_index


@lru_cache(maxsize=1024)
def _described(column: TableColumn, footnotes: str) -> TableColumn:
    """Add what a column's own header and footnotes say of its numbers."""
    title = column.title.lower()
    if column.kind == "p":
        return _described_p(column, footnotes)
    if column.kind == "adjusted":
        names_a_correction = vocabulary.MULTIPLICITY.search(f"{title} {footnotes}") or headers.procedure_in(title)
        return replace(column, corrected=bool(names_a_correction or _HINT_OF_A_CORRECTION.search(title)))
    if column.kind in ("estimate", "number") and (in_brackets := _IN_BRACKETS.search(title)):
        column = replace(column, in_brackets=in_brackets.lastgroup)
    if column.kind == "estimate":
        column = replace(column, measure=kinds.measure(column.lines) or Measure.ESTIMATE)
    return column


def _described_p(column: TableColumn, footnotes: str) -> TableColumn:
    title = column.title.lower()
    if kinds.names_a_second_p(title) and headers.role(title) == "adjusted":
        return replace(column, in_brackets="adjusted", corrected=True)
    names_a_correction = vocabulary.MULTIPLICITY.search(title) or _CORRECTED_P.search(title)
    is_headed_as_corrected = names_a_correction and not kinds.OF_ANOTHER_QUESTION.search(title)
    if is_headed_as_corrected or meanings.calls_p_corrected(f"p values {footnotes}"):
        return replace(column, kind="adjusted", corrected=True)
    return column


def _settled_by_notes(columns: list[TableColumn], legend: Legend) -> tuple[TableColumn, ...]:
    """The notes may say that "adjusted" is for covariates, or that the only p-values are corrected."""
    settled = list(columns)
    if adjusted := [column for column in columns if column.kind == "adjusted"]:
        if _adjusts_for_covariates(columns, legend):
            for column in adjusted:
                if not column.corrected:
                    settled[column.index] = replace(column, kind="p")
    elif any(map(meanings.calls_p_corrected, legend.general.split(". "))):
        for column in columns:
            if column.kind == "p" and not column.in_brackets:
                settled[column.index] = replace(column, kind="adjusted", corrected=True)
    return tuple(settled)


def _adjusts_for_covariates(columns: list[TableColumn], legend: Legend) -> bool:
    titles = " ".join([column.title for column in columns]).lower()
    general = f"{legend.general} {titles}"
    footnotes = " ".join([meaning.text for meaning in legend.marks.values()])
    return bool(vocabulary.COVARIATES.search(f"{general} {footnotes}")) and not vocabulary.MULTIPLICITY.search(general)


@lru_cache(maxsize=256)
def _settled_among_themselves(columns: tuple[TableColumn, ...]) -> tuple[TableColumn, ...]:
    return tuple(_with_numbers_settled(_with_decisions_settled(columns)))


def _with_decisions_settled(columns: tuple[TableColumn, ...]) -> list[TableColumn]:
    """Decisions under an unknown header come after the numbers. A yes or no right after a p-value may be one."""
    has_decisions = any(column.kind == "decision" for column in columns)
    is_after_numbers = False
    settled = []
    for column in columns:
        is_after_numbers |= column.kind in (*kinds.RAW_OR_ADJUSTED, "estimate", "interval")
        if column.kind == "decision" and not is_after_numbers and not _is_headed_as_decision(column):
            column = replace(column, kind="text")
        elif column.kind == "answer":
            follows_a_p = columns[column.index - 1].kind in P_VALUES
            if follows_a_p and not has_decisions and not _OF_DESIGN.search(column.title.lower()):
                column = replace(column, kind="decision", is_doubtful=True)
            else:
                column = replace(column, kind="text")
        settled.append(column)
    return settled


def _is_headed_as_decision(column: TableColumn) -> bool:
    if headers.role(column.title) in ("decision", "status", "p"):
        return True
    return kinds.DECIDES.search(column.title.lower()) is not None


def _with_numbers_settled(columns: list[TableColumn]) -> list[TableColumn]:
    """The only column with intervals has the estimates. Several sizes are the arms', and limma's B is no estimate."""
    counts = Counter(column.kind for column in columns)
    unknown = [column for column in columns if column.kind == "number"]
    with_intervals = [column for column in unknown if kinds.HAS_INTERVAL.search(column.title.lower())]
    may_be_limma = counts["estimate"] > 1 and not counts["se"]
    settled = []
    for column in columns:
        if with_intervals == [column] and not counts["estimate"]:
            column = replace(column, kind="estimate")
        elif (column.kind == "n" and counts["n"] > 1) or (column.title == "B" and may_be_limma):
            column = replace(column, kind="number")
        settled.append(column)
    return settled
