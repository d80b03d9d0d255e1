"""What each column of a paper's table holds, and which columns make one result together."""

import re
from dataclasses import dataclass, replace

from ledger.claims import headers, legends, meanings, sheets, vocabulary
from ledger.claims.legends import Legend
from ledger.claims.meanings import Labels
from ledger.model.claims import Measure, Says
from ledger.model.plan import Grid, Plan

NAMES = ("id", "label", "name")
P_VALUES = ("p", "adjusted")
EVIDENCE = (*headers.EVIDENCE, "adjusted")
RESULTS = (*EVIDENCE, "estimate", "interval", "lower", "upper", "se", "statistic", "decision", "marks")
ROW_NUMBERS = ("n", "level", "threshold", "look", "rank")
ROW_WORDS = ("family", "procedure", "criterion")

_LONGEST_DECISION = 6  # words
_SAMPLE = 50  # cells of a column that show what it holds
_SPECIFIC = {name: rank for rank, name in enumerate(headers.NAMES["name"].split())}

# Headers that journals use and statistics packages do not. The first that fits decides.
_JOURNAL_HEADERS = {
    "threshold": r"^(?!.*\bq\b)(?:[\w-]+ ){0,2}(?:threshold|boundary|critical (?:p|value|alpha|α)|cut-?off)\b"
    r"|^(?:adjusted|corrected|local|nominal|holm\S*|bonferroni\S*) (?:α|alpha|significance level)",
    "level": r"^(?:(?:family-?wise|overall|study)[ _])?(?:α|alpha)(?:[ _]level)?$",
    "adjusted": r"^(?:p(?:[- ]values?)?,? )?after (?:\S+ )?(?:correction|adjustment for multipl\w+)$|^ap$",
    "p": r"^(?:p(?:[- ]values?)?,? )?before (?:\S+ )?(?:correction|adjustment for multipl\w+)$|^probability$",
    "rank": r"^(?:rank|step|(?:test(?:ing)? )?order|position|hierarchy)\b(?![- ]?(?:down|up))",
    "se": r"^\(?(?:robust )?(?:s\.?e\.?|std\.? ?err(?:or)?\.?|standard errors?|lfcse)\)?(?: ?\(?b\)?)?$",
    "interval": r"^[(\[]?(?:[\d.]+ ?% ?)?(?:ci|cri|c\.i\.|confidence (?:limits|intervals?|bounds))[)\]]?(?: for \w+)?$",
    "lower": r"^(?:[\d.]+ ?% ?)?(?:c[il] )?(?:lower|lc[il]|ll)\b(?: [\d.]+ ?%)?(?: (?:c[il]|confidence|limit|bound))*$",
    "upper": r"^(?:[\d.]+ ?% ?)?(?:c[il] )?(?:upper|uc[il]|ul)\b(?: [\d.]+ ?%)?(?: (?:c[il]|confidence|limit|bound))*$",
    "n": r"^(?:total |analy[sz]ed )?(?:n|no\.?|number)(?: of)?(?: (?:analy[sz]ed|participants|patients|total))?$",
    "statistic": r"^(?:t|f|z|χ[²2]) ?\([\d., ]+\)$|^χ[²2]$",
}
_STARTS_WITH_P = re.compile(r"^p(?:[- ]?values?)? ?(?:\(|,|vs\b|v\b|versus\b|for\b|between\b|of\b|by\b|\d?$)")
_DECIDES = re.compile(
    r"\b(?:differentially|met|inference|retained|decision|passe[sd]|success|h0|win)\b|after (?:\w+ )?(?:correction|adjustment)|superior|inferior|demonstrat|surviv(?:es|ed)|signific|reject|support|confirm"
)
_OF_ANOTHER_QUESTION = re.compile(
    r"\b(?:before|prior to|without|unadjusted|uncorrected|nominal(?:ly)?|raw|clinical(?:ly)?|assumptions?)\b"
)
_OF_DESIGN = re.compile(
    r"registered|specified|planned|primary|adjust|control|covariate|effects|\bfe\b|blind|includ|novel|known|replic"
)
_INVERTS = re.compile(r"^(?!.*(?:/| or )).*\b(?:not|non-? ?sig\w*|insig\w*|retain\w*|fail\w*)\b")
_POSES = re.compile(r"claim|predict|expect|direction|test$|remark|note|comment")
_NUMBERING = re.compile(r"^\(\d{1,2}\) (?=\S)| \(\d{1,2}\)$")
_HAS_INTERVAL = re.compile(r"\b(?:ci|cri|confidence)\b")
_A_PROBABILITY = re.compile(r"[(\[]?(?:p ?)?[<>=]{0,2} ?(?:[01]?[.,]\d|\d(?:\.\d+)? ?[e×]|[01]$|n\.?s)", re.IGNORECASE)
_A_NUMBER = re.compile(r"[^\w]{0,4}(?:[a-z]{1,3} ?[=<>] ?|(?-i:[A-Z]{2,3}) (?=-?\d+\.))?-?[.,]?\d", re.IGNORECASE)


@dataclass(frozen=True)
class Field:
    column: int
    kind: str
    """A role of `headers`, or se; or, for a column of no known role, "number" or "text"."""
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
        return _INVERTS.search(self.title.lower()) is not None

    @property
    def title(self) -> str:
        return " ".join(self.lines)

    @property
    def confidence(self) -> float | None:
        stated = re.search(r"(\d\d(?:\.\d+)?) ?% ?(?:c\.?[il]|conf|cri)", self.title.lower())
        return float(stated[1]) if stated else None


@dataclass(frozen=True)
class Group:
    """The columns of one result: an estimate, its interval and its p-value, say."""

    fields: list[Field]
    heading: str
    """The words of its headers that say which result it is."""
    labels: Labels


def of_columns(header: list[tuple[str, ...]], samples: list[list[str]], legend: Legend, plan: Plan) -> list[Field]:
    """`samples` has some cells of each column, none of them blank."""
    bare = [tuple(_NUMBERING.sub("", legends.unmarked(line)) for line in lines) for lines in header]
    roles = sheets.roles_of(bare)
    stated = _stated_in_plan(bare, roles, plan)
    fields = []
    for column, lines in enumerate(bare):
        sample = [legends.unmarked(cell) or cell for cell in samples[column][:_SAMPLE]]
        kind = stated.get(column) or _kind(lines, roles[column], sample, is_first=column == 0)
        if samples[column] and set(samples[column]) <= legend.marks.keys():
            kind = "marks"
        marks = tuple(mark for line in header[column] for mark in legends.marks_on(line))
        fields.append(_described(Field(column, kind, lines, marks), legend))
    return _settled(fields, legend)


def _stated_in_plan(header: list[tuple[str, ...]], roles: list[str | None], plan: Plan) -> dict[int, str]:
    stated = {}
    for role, name in plan.columns.plain().items():
        for column in sheets.columns_named(header, name) if role not in ("id", "sheet") else []:
            is_logged = roles[column] in ("neg_log10_p", "log_e", "log10_e")
            stated[column] = str(roles[column]) if is_logged else role
    return stated


def _kind(lines: tuple[str, ...], role: str | None, sample: list[str], *, is_first: bool) -> str:
    title = " ".join(lines).lower()
    last = lines[-1].lower() if lines else ""
    is_numeric = 2 * sum(bool(_A_NUMBER.match(cell)) for cell in sample) > len(sample)
    if role == "id" and not is_first and _are_decisions(sample) and not is_numeric:  # "Hypothesis", over "Supported"
        return "decision"
    if role in NAMES or role in ("family", "plan", "criterion"):
        return str(role)
    for kind, pattern in _JOURNAL_HEADERS.items() if is_numeric else ():
        if re.search(pattern, last) and (len(lines) == 1 or kind != "n"):
            return kind
    if is_first and not is_numeric and role not in ("status", "procedure"):
        return "name"
    if not sample:
        return role or "text"
    if is_numeric and not set(sample) <= {"0", "1", "0.0", "1.0"}:
        return _kind_of_numbers(lines, role, sample) or ("name" if is_first else "number")
    return _kind_of_words(title, role, sample)


def _kind_of_numbers(lines: tuple[str, ...], role: str | None, sample: list[str]) -> str | None:
    title = " ".join(lines).lower()
    are_probabilities = 2 * sum(bool(_A_PROBABILITY.match(cell)) for cell in sample) > len(sample)
    has_interval = _HAS_INTERVAL.search(title) and 2 * sum("(" in cell or "[" in cell for cell in sample) > len(sample)
    are_probabilities &= not has_interval
    names_p = any(_STARTS_WITH_P.match(line.lower()) for line in lines)
    leading = re.split(r"[;(]|,? p\b", lines[-1])[0] if lines else ""
    if are_probabilities and (role in P_VALUES or role == "decision" or names_p):
        return (
            "p" if role != "adjusted" or headers.role(leading) == "p" and len(lines) == 1 and _second_p(title) else role
        )
    if role == "level":
        return role if any(re.match(r"0?[.,][0-2]|\d(\.\d+)?(e|%)", cell) for cell in sample) else None
    if role in (*RESULTS, *ROW_NUMBERS, "tests", "discoveries") and role not in (*P_VALUES, "decision"):
        return role if role != "n" or len(lines) == 1 else None
    if lines and _measure(lines):
        return "estimate"
    return role if role in P_VALUES and not has_interval and "p" not in title.split()[1:] else None


def _second_p(title: str) -> bool:
    """ "P value (Holm-adjusted P value)" holds two numbers, where "P value (Holm)" holds one."""
    return re.search(r"[(\[/].*\b[pq]\b", title) is not None


def _measure(lines: tuple[str, ...]) -> Measure:
    """A single letter must stand alone, or else "Group B" would be a coefficient."""
    for line in reversed(lines):
        name = re.sub(r"[(\[;,].*|[\d.]+ ?% ?ci.*", "", line, flags=re.IGNORECASE).strip()
        without_letters = name if len(name) <= 2 or "'" in name else re.sub(r"\b[^\W\d_]\b", "", name)
        if measure := meanings.measure(without_letters):
            return measure
    return Measure.UNNAMED


def _are_decisions(sample: list[str]) -> bool:
    said = [meanings.cell_says(cell) for cell in sample if len(cell.split()) <= _LONGEST_DECISION]
    return bool(sample) and 2 * sum(says not in (None, Says.NOTHING, Says.DASH) for says in said) >= len(sample)


def _kind_of_words(title: str, role: str | None, sample: list[str]) -> str:
    if role in P_VALUES and all(re.fullmatch(r"(?i)n\.?s\.?|[-.—]", cell) for cell in sample) and "sig" not in title:
        return str(role)
    if role in P_VALUES and not any(re.search(r"\d", cell) for cell in sample) and _are_decisions(sample):
        return "decision"  # "Sig.", over stars or ticks
    if role in (*EVIDENCE, *ROW_NUMBERS, "tests", "discoveries", "estimate", "lower", "upper", "procedure"):
        return str(role)
    if _DECIDES.search(title) or (role == "decision" and _are_decisions(sample)):
        are_short = 2 * sum(len(cell.split()) <= _LONGEST_DECISION for cell in sample) >= len(sample)
        return "decision" if are_short and not _OF_ANOTHER_QUESTION.search(title) else "text"
    if _are_decisions(sample) and not _POSES.search(title) and not _OF_ANOTHER_QUESTION.search(title):
        are_answers = any(
            re.fullmatch(r"(?i)yes|no|y|n|true|false|none|[01](\.0)?|up|down|\W", cell) for cell in sample
        )
        return "answer" if are_answers and role != "status" else "decision"
    return "status" if role == "status" else "text"


def _described(field: Field, legend: Legend) -> Field:
    title = field.title.lower()
    noted = " ".join(legend.marks[mark].text for mark in field.marks if mark in legend.marks)
    if field.kind == "p" and _second_p(title) and headers.role(title) == "adjusted":
        return replace(field, in_brackets="adjusted", corrected=True)
    if field.kind == "p" and meanings.calls_p_corrected(f"p values {noted}"):
        return replace(field, kind="adjusted", corrected=True)
    if field.kind == "p" and vocabulary.MULTIPLICITY.search(title) and not _OF_ANOTHER_QUESTION.search(title):
        return replace(field, kind="adjusted", corrected=True)
    if field.kind == "adjusted":
        is_sure = vocabulary.MULTIPLICITY.search(f"{title} {noted}") or re.search(r"\bq|corr|holm|fdr", title)
        return replace(field, corrected=bool(is_sure or headers.procedure_in(title)))
    if field.kind in ("estimate", "number"):
        bracketed = re.search(r"[(\[](s\.?e\.?|standard error|p(?:[- ]value)?|sd)[)\]]", title)
        names = {"p": "p", "p value": "p", "p-value": "p", "sd": "other"}
        in_brackets = names.get(bracketed[1], "se") if bracketed else None
        measure = _measure(field.lines) or Measure.ESTIMATE if field.kind == "estimate" else Measure.UNNAMED
        return replace(field, in_brackets=in_brackets, measure=measure)
    return field


def _settled(fields: list[Field], legend: Legend) -> list[Field]:
    """What can be told only from the other columns, and from the notes."""
    kinds = [field.kind for field in fields]
    about = f"{legend.general} {' '.join(field.title for field in fields).lower()}"
    noted = " ".join(meaning.text for meaning in legend.marks.values())
    is_for_covariates = vocabulary.COVARIATES.search(f"{about} {noted}") and not vocabulary.MULTIPLICITY.search(about)
    are_called_corrected = "adjusted" not in kinds and any(map(meanings.calls_p_corrected, legend.general.split(". ")))
    with_intervals = [field for field in fields if field.kind == "number" and _HAS_INTERVAL.search(field.title.lower())]
    is_limma = "B" in (field.title for field in fields) and kinds.count("estimate") > 1 and "se" not in kinds
    several_n = kinds.count("n") > 1
    settled = []
    for field in fields:
        changes: dict[str, object] = {}
        follows_numbers = not {*EVIDENCE, "estimate", "interval"}.isdisjoint(kinds[: field.column])
        if field.kind == "adjusted" and not field.corrected and is_for_covariates:
            changes = {"kind": "p"}
        elif field.kind == "p" and are_called_corrected and not field.in_brackets:
            changes = {"kind": "adjusted", "corrected": True}
        elif with_intervals == [field] and "estimate" not in kinds:
            changes = {"kind": "estimate"}
        elif field.kind == "answer":  # yes or no, to a question that is not known: right after a p, it may decide
            follows_p = kinds[field.column - 1] in P_VALUES and "decision" not in kinds
            changes = (
                {"kind": "decision", "is_doubtful": True}
                if follows_p and not _OF_DESIGN.search(field.title.lower())
                else {"kind": "text"}
            )
        elif field.kind == "decision" and not follows_numbers and not _is_headed_as_decision(field):
            changes = {"kind": "text"}
        elif (field.kind == "n" and several_n) or (field.title == "B" and is_limma):
            changes = {"kind": "number"}
        settled.append(replace(field, **changes))  # type: ignore[arg-type]
    return settled


def _is_headed_as_decision(field: Field) -> bool:
    return headers.role(field.title) in ("decision", "status", "p") or _DECIDES.search(field.title.lower()) is not None


def groups(fields: list[Field]) -> list[Group]:
    """A new result starts where a kind of column comes again, or where an estimate follows a p and precedes another."""
    last_p = max((field.column for field in fields if field.kind in P_VALUES), default=-1)
    runs: list[list[Field]] = []
    for field in fields:
        if field.kind not in RESULTS:
            continue
        kinds = [other.kind for other in runs[-1]] if runs else []
        starts_anew = field.kind == "estimate" and "p" in kinds and field.column < last_p
        if not runs or field.kind in kinds or starts_anew:
            runs.append([])
        runs[-1].append(field)
    stops = [run[-1].column for run in runs]
    starts = [0, *(stop + 1 for stop in stops)]
    return [
        _group(run, fields[start:stop] if len(runs) > 1 else [])
        for run, start, stop in zip(runs, starts, stops, strict=False)
    ]


def _group(run: list[Field], before: list[Field]) -> Group:
    """Where p-values alone stand side by side, the headers of the descriptive columns before each say which it is."""
    has_estimate = any(field.kind == "estimate" for field in run)
    described = [] if has_estimate else [field for field in before if field.kind == "number"]
    heading = "; ".join(dict.fromkeys(line for field in [*described, *run] for line in field.lines))
    is_crude = any(field.kind == "estimate" and "unadjusted" in field.title.lower() for field in run)
    # Of an estimate, "unadjusted" speaks of covariates; of a p-value alone, of the correction.
    return Group(run, heading, meanings.of_heading(re.sub(r"(?i)\bunadjusted\b", "crude" if is_crude else "", heading)))


def id_columns(fields: list[Field], plan: Plan) -> list[int]:
    """The columns that, joined by a slash, give a row's id: those that the plan names, or a grid's axes, or "id"."""
    header = [field.lines for field in fields]
    grids = [list(family.hypotheses.grid) for family in plan.families if isinstance(family.hypotheses, Grid)]
    plain = [field.column for field in fields if field.kind == "id"][:1]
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
