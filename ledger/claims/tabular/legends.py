"""What a table's notes say: the meaning of each mark, and of the numbers in brackets."""

import re
from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from ledger.claims import meanings, vocabulary
from ledger.claims.meanings import Labels
from ledger.claims.prose import clauses, quantities
from ledger.model.claims import WINS, AnalysisKind, Role, Says
from ledger.patterns import pattern

BOLD = "\ue000"
"""Put after a bold cell's text, so that bold type is a mark like any other."""

_SIGN = r"\*{1,4}|†{1,3}|‡{1,3}|§{1,2}|[¶‖#▲▼△▽◆◊♦↑↓↔⚪\U0001f534\U0001f7e0-\U0001f7eb]"
_LETTER = "[ᵃ-ᵿʰ-ʸᶜ-ᶿ]"
_MARK = pattern(rf"{_SIGN}|{_LETTER}|{BOLD}|(?<=\d)\+{{1,3}}$")
_DEFINED_MARK = pattern(rf"(?:^|(?<=[ (;,.:]))({_SIGN}|{_LETTER}|\+{{1,3}}(?= ?p ?<))(?! ?[*†‡])")
MENTION = pattern(rf"(?i){_SIGN}|{_LETTER}|\b(?:bold|asterisk|stars?\b)")
"""Where a note turns to its marks."""

_MARK_AFTER_BOUND = pattern(rf"(p ?< ?0?\.\d+) ?({_SIGN})(?![*†‡]| ?\w)")  # p < .05*
_MARKS_IN_A_ROW = pattern(rf"(?:(?:{_SIGN})(?:,? and |, ?|/)){{1,3}}(?:{_SIGN})([^*]{{0,200}})")  # ***, **, and *
_BOUND = pattern(r"(?:<=?|less than|below|at(?: the)?) ?(0?\.\d+)|(\d{1,2}(?:\.\d)?) ?(?:%|per ?cent|pct)")
_BRACKETED = {
    "se": r"standard errors?|s\.?e\.?s?",
    "statistic": r"[tz][- ](?:stat\w*|values?|ratios?)",
    "p": r"p[- ]?values?",
    "adjusted": r"q[- ]?values?",
    "other": r"standard deviations?|sds?|percentages?",
}
_BRACKETS = {"(": r"parenthes[ie]s|round brackets", "[": r"(?:square )?brackets", "{": r"braces|curly"}


class Meaning(Struct, frozen=True):
    """Of one mark."""

    says: Says = Says.NOTHING
    bound: str | None = None
    """The p-value that it stands for, such as "<0.05"."""
    corrected: bool = False
    labels: Labels = field(default_factory=Labels)
    text: str = ""
    adjusted: str | None = None
    """The adjusted p-value that a footnote gives for the cell."""


class Legend(Struct, frozen=True):
    marks: dict[str, Meaning]
    brackets: dict[str, str]
    """By opening bracket, the quantity that it holds."""
    general: str
    """The notes that belong to no mark, in lower case."""

    @property
    def marks_rejections(self) -> bool:
        """Whether it has a mark for a rejection, so that the lack of one says something."""
        return any(meaning.says in WINS or (meaning.bound and meaning.corrected) for meaning in self.marks.values())


def marks_on(cell: str) -> list[str]:
    return _MARK.findall(re.sub(r"\* ?(?=10)", "", meanings.plain(cell)))


def unmarked(cell: str) -> str:
    return _MARK.sub("", re.sub(r"(?<=\d) ?\* ?(?=10)", "×", meanings.plain(cell))).strip()


def read(notes: list[str]) -> Legend:
    definitions: dict[str, str] = {}
    general = []
    for note in notes:
        text = meanings.lowered(note)
        for start, stop in clauses.sentences(meanings.plain(note)):
            rest, defined = _definitions(text[start:stop])
            general.append(rest)
            definitions = defined | definitions
    whole = " ".join(general)
    marks = {mark: _meaning(definition) for mark, definition in definitions.items()}
    return Legend(_with_stars_alike(marks, whole), dict(_brackets(whole)), whole)


def _definitions(sentence: str) -> tuple[str, dict[str, str]]:
    """The marks that a sentence defines, and what is left of it."""
    in_a_row = _MARKS_IN_A_ROW.search(sentence)
    if in_a_row:
        marks = re.findall(_SIGN, in_a_row[0])
        levels = re.findall(r"0?\.\d+|\d{1,2}", in_a_row[1])
        unit = "" if "." in "".join(levels) else "%"
        if len(marks) == len(levels):
            defined = {mark: f"p < {level}{unit} {in_a_row[1]}" for mark, level in zip(marks, levels, strict=True)}
            return sentence[: in_a_row.start()], defined
    if after_bounds := _MARK_AFTER_BOUND.findall(sentence):
        return _MARK_AFTER_BOUND.sub("", sentence), {mark: bound for bound, mark in after_bounds}
    rest, *parts = _DEFINED_MARK.split(sentence)
    defined = dict(zip(parts[::2], parts[1::2], strict=True))
    if re.search(r"\bbold", rest):
        return "", {BOLD: rest, **defined}
    if re.search(r"\b(?:asterisks?|stars?)\b", rest) and meanings.says(rest) in WINS and not defined:
        return rest, {"*": rest}
    return rest, defined


def _is_corrected(text: str) -> bool:
    if re.search(r"\bun(?:adjusted|corrected)|\b(?:before|without|not (?:adjusted|corrected)|raw|nominal)\b", text):
        return False
    return bool(vocabulary.MULTIPLICITY.search(text) or re.search(r"\b(?:correct(?:ed|ion)|adjusted p|q ?<)", text))


def _meaning(definition: str) -> Meaning:
    text = definition.strip(" :=,-")
    labels = meanings.of_row(f"({text})")
    role = Role.EXPLORATORY if meanings.is_exploratory(text) else labels.role
    labels = Labels(role, AnalysisKind.FURTHER if role == Role.EXPLORATORY else labels.analysis)
    said = meanings.says(text)
    is_about_p = re.search(r"\b[pq]\b|signific|^at \d", text) or re.match(r"<? ?0?\.\d", text)
    bound = _BOUND.search(text) if is_about_p and said not in (Says.NOT_SIGNIFICANT, Says.UNTESTED) else None
    if bound:
        level = quantities.clean(bound[1] or f"{bound[2]}%")
        is_after_correction = _is_corrected(text) and said in WINS
        if not is_after_correction:
            return Meaning(bound=f"<{level}", corrected=_is_corrected(text), labels=labels, text=text)
    if said == Says.NOMINAL and "signific" in text:
        return Meaning(bound="<0.1", labels=labels, text=text)
    given = [quantity.values[0] for quantity in quantities.scan(text) if quantity.kind == "adjusted"]
    adjusted = given[0] if len(given) == 1 else None
    return Meaning(Says.NOTHING if said == Says.EFFECT else said, None, _is_corrected(text), labels, text, adjusted)


def _with_stars_alike(marks: dict[str, Meaning], general: str) -> dict[str, Meaning]:
    """In "* p < .05, ** p < .01, after correction", what is said of the last star is said of all."""
    bounds = [meaning for mark, meaning in marks.items() if meaning.bound and mark.startswith("*")]
    about_stars = [sentence for sentence in general.split(". ") if re.search(r"\b(?:stars?|asterisks?)\b", sentence)]
    corrected = any(meaning.corrected for meaning in bounds) or any(map(_is_corrected, about_stars))
    labels = next((meaning.labels for meaning in bounds if meaning.labels.analysis), None)
    alike = dict(marks)
    for mark, meaning in marks.items():
        if meaning in bounds:
            alike[mark] = replace(meaning, corrected=corrected, labels=labels or meaning.labels)
    return alike


def _brackets(general: str) -> Iterator[tuple[str, str]]:
    """From "Standard errors are in parentheses and adjusted p-values in brackets"."""
    if not re.search("parenth|bracket|brace|curly", general):
        return
    for phrase in re.split(r"[.;] | and ", general):
        bracket = next((sign for sign, name in _BRACKETS.items() if re.search(name, phrase)), None)
        kind = next((kind for kind, name in _BRACKETED.items() if re.search(rf"\b(?:{name})\b", phrase)), None)
        if bracket and kind:
            yield bracket, "adjusted" if kind == "p" and _is_corrected(phrase) else kind
