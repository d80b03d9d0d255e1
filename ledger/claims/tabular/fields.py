"""What each column of a paper's table holds, and which columns make one result together."""

import re
from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from ledger.claims import headers, meanings, sheets, vocabulary
from ledger.claims.meanings import Labels
from ledger.claims.tabular import kinds, legends
from ledger.claims.tabular.kinds import EVIDENCE, P_VALUES, RESULTS
from ledger.claims.tabular.legends import Legend
from ledger.model.claims import Measure
from ledger.model.plan import Grid, Plan
from ledger.patterns import pattern

_SAMPLE = 50  # cells of a column that show what it holds
_SPECIFIC = {name: rank for rank, name in enumerate(headers.NAMES["name"].split())}
_NUMBERING = pattern(r"^\(\d{1,2}\) (?=\S)| \(\d{1,2}\)$")
_OF_DESIGN = pattern(
    r"registered|specified|planned|primary|adjust|control|covariate|effects|\bfe\b|blind|includ|novel|known|replic"
)
_INVERTS = pattern(r"(?:(?:null|h0|hypothesis) )*(?:not |non-? ?sig|insig|retain|fail(?:s|ed)? )(?!.*(?:/| or ))")
_IN_BRACKETS = pattern(r"[(\[](?:(?P<se>s\.?e\.?|standard error)|(?P<p>p(?:[- ]value)?)|(?P<other>sd))[)\]]")


class Field(Struct, frozen=True):
    column: int
    kind: str
    """As `kinds.of_column` gives it; or "marks", for a column of nothing but a legend's marks."""
    lines: tuple[str, ...]
    """Its header, without marks."""
    marks: tuple[str, ...] = ()
    in_brackets: str | None = None
    """What a second number in its cells is, where the header says."""
    measure: Measure = Measure.UNNAMED
    corrected: bool = False
    is_doubtful: bool = False

    @property
    def asks_for_support(self) -> bool:
        """Of a column of decisions: its yes says that the prediction came true."""
        return re.search("support|confirm(?!atory)", self.title.lower()) is not None

    @property
    def is_inverted(self) -> bool:
        """Of a column of decisions: it asks "Not significant?", so that yes means no."""
        return _INVERTS.match(self.title.lower()) is not None

    @property
    def title(self) -> str:
        return " ".join(self.lines)

    @property
    def confidence(self) -> float | None:
        stated = re.search(r"(\d\d(?:\.\d+)?) ?% ?(?:c\.?[il]|conf|cri)", self.title.lower())
        return float(stated[1]) if stated else None


class Group(Struct, frozen=True):
    """The columns of one result: an estimate, its interval and its p-value, say."""

    fields: list[Field]
    heading: str
    """The words of its headers that say which result it is."""
    labels: Labels


def of_columns(
    header: list[tuple[str, ...]], samples: list[list[str]], legend: Legend, plan: Plan | None
) -> list[Field]:
    """`samples` has some cells of each column, none of them blank."""
    bare = [tuple(_NUMBERING.sub("", legends.unmarked(line)) for line in lines) for lines in header]
    roles = sheets.roles_of(bare)
    stated = _stated_in_plan(bare, roles, plan)
    fields = []
    for column, lines in enumerate(bare):
        sample = [legends.unmarked(cell) or cell for cell in samples[column][:_SAMPLE]]
        kind = stated.get(column) or kinds.of_column(lines, roles[column], sample, is_first=column == 0)
        if samples[column] and set(samples[column]) <= legend.marks.keys():
            kind = "marks"
        marks = tuple(mark for line in header[column] for mark in legends.marks_on(line))
        fields.append(_described(Field(column, kind, lines, marks), legend))
    fields = _with_p_values_settled(fields, legend)
    fields = _with_decisions_settled(fields)
    return _with_numbers_settled(fields)


def _stated_in_plan(header: list[tuple[str, ...]], roles: list[str | None], plan: Plan | None) -> dict[int, str]:
    stated = {}
    for role, name in plan.columns.plain().items() if plan else ():
        if role in ("id", "sheet", "df", "events", "n_control"):
            continue
        for column in sheets.columns_named(header, name):
            is_logged = roles[column] in ("neg_log10_p", "log_e", "log10_e")
            stated[column] = str(roles[column]) if is_logged else role
    return stated


def _described(field: Field, legend: Legend) -> Field:
    """With what its own header and footnotes say of its numbers."""
    title = field.title.lower()
    noted = " ".join(legend.marks[mark].text for mark in field.marks if mark in legend.marks)
    if field.kind == "p" and kinds.names_a_second_p(title) and headers.role(title) == "adjusted":
        return replace(field, in_brackets="adjusted", corrected=True)
    if field.kind == "p":
        names_a_correction = vocabulary.MULTIPLICITY.search(title) or re.search(r"(?<![\w-])corrected p\b", title)
        is_corrected = names_a_correction and not kinds.OF_ANOTHER_QUESTION.search(title)
        if is_corrected or meanings.calls_p_corrected(f"p values {noted}"):
            return replace(field, kind="adjusted", corrected=True)
    if field.kind == "adjusted":
        is_sure = vocabulary.MULTIPLICITY.search(f"{title} {noted}") or re.search(r"\bq|corr|holm|fdr", title)
        return replace(field, corrected=bool(is_sure or headers.procedure_in(title)))
    if field.kind in ("estimate", "number") and (bracketed := _IN_BRACKETS.search(title)):
        field = replace(field, in_brackets=bracketed.lastgroup)
    if field.kind == "estimate":
        return replace(field, measure=kinds.measure(field.lines) or Measure.ESTIMATE)
    return field


def _with_p_values_settled(fields: list[Field], legend: Legend) -> list[Field]:
    """The notes may say that "adjusted" is for covariates, or that the only p-values are corrected."""
    about = " ".join([legend.general, *(field.title.lower() for field in fields)])
    noted = " ".join(meaning.text for meaning in legend.marks.values())
    is_for_covariates = vocabulary.COVARIATES.search(f"{about} {noted}") and not vocabulary.MULTIPLICITY.search(about)
    has_adjusted = any(field.kind == "adjusted" for field in fields)
    are_called_corrected = not has_adjusted and any(map(meanings.calls_p_corrected, legend.general.split(". ")))

    def settled(field: Field) -> Field:
        if field.kind == "adjusted" and is_for_covariates and not field.corrected:
            return replace(field, kind="p")
        if field.kind == "p" and are_called_corrected and not field.in_brackets:
            return replace(field, kind="adjusted", corrected=True)
        return field

    return list(map(settled, fields))


def _with_numbers_settled(fields: list[Field]) -> list[Field]:
    """The only column with intervals has the estimates. Several sizes are the arms', and limma's B is no estimate."""
    counts = Counter(field.kind for field in fields)
    others = [field for field in fields if field.kind == "number"]
    with_intervals = [field for field in others if kinds.HAS_INTERVAL.search(field.title.lower())]
    may_be_limma = counts["estimate"] > 1 and not counts["se"]

    def settled(field: Field) -> Field:
        if with_intervals == [field] and not counts["estimate"]:
            return replace(field, kind="estimate")
        if (field.kind == "n" and counts["n"] > 1) or (field.title == "B" and may_be_limma):
            return replace(field, kind="number")
        return field

    return list(map(settled, fields))


def _with_decisions_settled(fields: list[Field]) -> list[Field]:
    """Decisions under an unknown header come after the numbers; a yes or no right after a p may be one."""
    with_numbers = (field.column for field in fields if field.kind in (*EVIDENCE, "estimate", "interval"))
    first_numbers = next(with_numbers, len(fields))
    has_decisions = any(field.kind == "decision" for field in fields)

    def settled(field: Field) -> Field:
        if field.kind == "decision" and field.column < first_numbers and not _is_headed_as_decision(field):
            return replace(field, kind="text")
        if field.kind != "answer":
            return field
        follows_p = fields[field.column - 1].kind in P_VALUES
        if follows_p and not has_decisions and not _OF_DESIGN.search(field.title.lower()):
            return replace(field, kind="decision", is_doubtful=True)
        return replace(field, kind="text")

    return list(map(settled, fields))


def _is_headed_as_decision(field: Field) -> bool:
    return headers.role(field.title) in ("decision", "status", "p") or bool(kinds.DECIDES.search(field.title.lower()))


def groups(fields: list[Field]) -> list[Group]:
    """A new result starts where a kind of column comes again, or where an estimate follows a p and precedes another."""
    last_p = max((field.column for field in fields if field.kind in P_VALUES), default=-1)
    order = [field.kind for field in fields if field.kind in ("p", "estimate")]
    has_p_first = order == ["p", "estimate"] * (len(order) // 2)
    runs: list[list[Field]] = [[]]
    for field in fields:
        if field.kind not in RESULTS:
            continue
        held = {other.kind for other in runs[-1]}
        if field.kind in held or (
            field.kind == "estimate" and "p" in held and field.column < last_p and not has_p_first
        ):
            runs.append([])
        runs[-1].append(field)
    if len(runs) == 1:
        return [_group(run, []) for run in runs if run]
    starts = [0, *(run[-1].column + 1 for run in runs)]
    return [_group(run, fields[start : run[-1].column]) for run, start in zip(runs, starts, strict=False)]


def _group(run: list[Field], before: list[Field]) -> Group:
    """Where p-values alone stand side by side, the headers of the descriptive columns before each say which it is."""
    has_estimate = any(field.kind == "estimate" for field in run)
    described = [] if has_estimate else [field for field in before if field.kind == "number"]
    heading = "; ".join(dict.fromkeys(line for field in [*described, *run] for line in field.lines))
    is_crude = any(field.kind == "estimate" and "unadjusted" in field.title.lower() for field in run)
    # Of an estimate, "unadjusted" speaks of covariates; of a p-value alone, of the correction.
    return Group(run, heading, meanings.of_heading(re.sub(r"(?i)\bunadjusted\b", "crude" if is_crude else "", heading)))


def id_columns(fields: list[Field], plan: Plan | None) -> list[int]:
    """The columns that, joined by a slash, give a row's id: those that the plan names, or a grid's axes, or "id"."""
    header = [field.lines for field in fields]
    plain = [field.column for field in fields if field.kind == "id"][:1]
    if plan is None:
        return plain
    grids = [list(family.hypotheses.grid) for family in plan.families if isinstance(family.hypotheses, Grid)]
    for names in [plan.columns.id or [], *([] if plain else grids)]:
        columns = [column for name in names for column in sheets.columns_named(header, name)[:1]]
        if names and len(columns) == len(names):
            return columns
    return plain


def name_columns(fields: list[Field]) -> list[int]:
    """The likeliest first: those with a known header, then the first column, then other columns of words."""
    named = [field for field in fields if field.kind == "name"]
    named.sort(key=lambda field: _SPECIFIC.get(headers.key(field.title), len(_SPECIFIC)))
    first_result = next((field.column for field in fields if field.kind in RESULTS), len(fields))
    worded = [field for field in fields[:first_result] if field.kind == "text"]
    return [field.column for field in [*named, *worded]][:2]
