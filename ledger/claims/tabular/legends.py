"""What a table's notes say: the meaning of each mark, and of the numbers in brackets."""

import re
from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from ledger.claims import meanings, typography, vocabulary
from ledger.claims.meanings import Labels
from ledger.claims.phrases import any_of
from ledger.claims.prose import clauses, quantities
from ledger.claims.tabular.marks import BOLD, LETTER, SIGN, is_star
from ledger.model.claims import WINS, AnalysisKind, Role, Says
from ledger.patterns import pattern

ANY_STAR = "<0.1"
"""The weakest p-value that a star is ever given to."""

_MENTION_OF_A_MARK = pattern(rf"(?i){SIGN}|{LETTER}|\b(?:bold|asterisk|stars?\b)")
_STARS_IN_WORDS = pattern(r"\b(?:asterisks?|stars?)\b")

# These are the ways to define marks.
_PLUSES = r"\+{1,3}(?= ?p ?<)"
_MARK_FIRST = pattern(rf"(?:^|(?<=[ (;,.:]))({SIGN}|{LETTER}|{_PLUSES})(?! ?[*†‡])")  # * p < .05
_MARK_AFTER_BOUND = pattern(rf"(p ?< ?0?\.\d+) ?({SIGN})(?![*†‡]| ?\w)")  # p < .05*
_MARKS_IN_A_ROW = pattern(  # ***, **, and * denote significance at 1, 5 and 10%
    rf"(?:(?:{SIGN})(?:,? and |, ?|/)){{1,3}}(?:{SIGN})(?P<definition>[^*]{{0,200}})"
)

# These read one mark's definition.
_ABOUT_P = pattern(r"\b[pq]\b|signific|^at \d|^<? ?0?\.\d")
_BOUND = pattern(
    any_of(
        r"(?:<=?|less than|below|at(?: the)?) ?(?P<fraction>0?\.\d+)",  # < .05
        r"(?P<per_cent>\d{1,2}(?:\.\d)?) ?(?:%|per ?cent|pct)",  # 5%
    )
)
_UNCORRECTED = pattern(r"\bun(?:adjusted|corrected)|\b(?:before|without|not (?:adjusted|corrected)|raw|nominal)\b")
_CORRECTED = pattern(r"\b(?:correct(?:ed|ion)|adjusted p|q ?<)")

_ANY_BRACKET = pattern("parenth|bracket|brace|curly")
_BRACKET_NAMES = {
    "(": pattern(r"parenthes[ie]s|round brackets"),
    "[": pattern(r"(?:square )?brackets"),
    "{": pattern(r"braces|curly"),
}
_QUANTITY_NAMES = {
    "se": pattern(r"\b(?:standard errors?|s\.?e\.?s?)\b"),
    "statistic": pattern(r"\b[tz][- ](?:stat\w*|values?|ratios?)\b"),
    "p": pattern(r"\bp[- ]?values?\b"),
    "adjusted": pattern(r"\bq[- ]?values?\b"),
    "other": pattern(r"\b(?:standard deviations?|sds?|percentages?)\b"),
}


class MarkMeaning(Struct, frozen=True):
    says: Says = Says.NOTHING
    bound: str | None = None
    """The p-value that the mark stands for, such as "<0.05"."""
    corrected: bool = False
    labels: Labels = field(default_factory=Labels)
    text: str = ""
    """Its definition, in lower case."""
    adjusted: str | None = None
    """The adjusted p-value that a footnote gives for the cell."""

    @property
    def is_a_rejection(self) -> bool:
        return self.says in WINS or bool(self.bound and self.corrected)

    @property
    def bounded_quantity(self) -> str:
        """This is the key under which a claim keeps the bound that the mark stands for."""
        return "marked_adjusted" if self.corrected else "marked_p"


class Legend(Struct, frozen=True, dict=True):
    marks: dict[str, MarkMeaning]
    brackets: dict[str, str]
    """By opening bracket, the quantity that it holds."""
    general: str
    """The notes that belong to no mark, in lower case."""

    @cached_property
    def marks_rejections(self) -> bool:
        """It has a mark for a rejection, so that the lack of one says something."""
        return any(meaning.is_a_rejection for meaning in self.marks.values())


def read(notes: list[str]) -> Legend:
    definitions: dict[str, str] = {}
    remarks = []
    for note in notes:
        text = typography.plain(note)
        for start, stop in clauses.sentences(text):
            remark, defined = _split_definitions(text[start:stop].lower())
            remarks.append(remark)
            definitions = defined | definitions  # the first definition holds
    general = " ".join(remarks)
    marks = {mark: _meaning(definition) for mark, definition in definitions.items()}
    return Legend(_with_stars_alike(marks, general), _quantities_in_brackets(general), general)


def before_legend(note: str) -> str:
    """Keep the sentences of a note that come before it turns to its marks."""
    mention = _MENTION_OF_A_MARK.search(note)
    if not mention:
        return note
    return note[: note.rfind(". ", 0, mention.start()) + 1]


def _split_definitions(sentence: str) -> tuple[str, dict[str, str]]:
    """Give what is left of a sentence without its definitions, and those by their marks."""
    in_a_row = _MARKS_IN_A_ROW.search(sentence)
    if in_a_row and (definitions := _definitions_in_a_row(in_a_row)):
        return sentence[: in_a_row.start()], definitions
    if bounds_and_marks := _MARK_AFTER_BOUND.findall(sentence):
        return _MARK_AFTER_BOUND.sub("", sentence), {mark: bound for bound, mark in bounds_and_marks}

    opening, *marks_and_definitions = _MARK_FIRST.split(sentence)
    definitions = dict(zip(marks_and_definitions[::2], marks_and_definitions[1::2], strict=True))
    if re.search(r"\bbold", opening):
        return "", {BOLD: opening, **definitions}
    if not definitions and _STARS_IN_WORDS.search(opening) and meanings.decision_in(opening) in WINS:
        return opening, {"*": opening}
    return opening, definitions


def _definitions_in_a_row(match: re.Match[str]) -> dict[str, str]:
    """Pair each mark with its level, if there are as many of each."""
    marks = re.findall(SIGN, match[0])
    shared = match["definition"]
    levels = re.findall(r"0?\.\d+|\d{1,2}", shared)
    if len(marks) != len(levels):
        return {}
    unit = "" if "." in "".join(levels) else "%"
    return {mark: f"p < {level}{unit} {shared}" for mark, level in zip(marks, levels, strict=True)}


def _meaning(definition: str) -> MarkMeaning:
    text = definition.strip(" :=,-")
    labels = _labels(text)
    decision = meanings.decision_in(text)
    corrected = _is_corrected(text)
    bound = _bound(text, decision)
    survives_correction = corrected and decision in WINS  # which says more than any bound
    if bound and not survives_correction:
        return MarkMeaning(bound=bound, corrected=corrected, labels=labels, text=text)
    if decision == Says.NOMINAL and "signific" in text:
        return MarkMeaning(bound=ANY_STAR, labels=labels, text=text)
    if decision == Says.EFFECT:
        decision = Says.NOTHING
    return MarkMeaning(decision, corrected=corrected, labels=labels, text=text, adjusted=_lone_adjusted_value(text))


def _labels(definition: str) -> Labels:
    if meanings.is_exploratory(definition):
        return Labels(Role.EXPLORATORY, AnalysisKind.FURTHER)
    return meanings.labels_of_row(f"({definition})")  # as if it were a tag on the row's name


def _bound(definition: str, decision: Says) -> str | None:
    if not _ABOUT_P.search(definition) or decision in (Says.NOT_SIGNIFICANT, Says.UNTESTED):
        return None
    bound = _BOUND.search(definition)
    if not bound:
        return None
    level = bound["fraction"] or f"{bound['per_cent']}%"
    return f"<{quantities.clean(level)}"


def _lone_adjusted_value(definition: str) -> str | None:
    values = [quantity.values[0] for quantity in quantities.scan(definition) if quantity.kind == "adjusted"]
    return values[0] if len(values) == 1 else None


def _is_corrected(text: str) -> bool:
    if _UNCORRECTED.search(text):
        return False
    return bool(vocabulary.MULTIPLICITY.search(text) or _CORRECTED.search(text))


def _with_stars_alike(marks: dict[str, MarkMeaning], general: str) -> dict[str, MarkMeaning]:
    """In "* p < .05, ** p < .01, after correction", what is said of the last star is said of all."""
    stars = [meaning for mark, meaning in marks.items() if meaning.bound and is_star(mark)]
    if not stars:
        return marks
    remarks = filter(_STARS_IN_WORDS.search, general.split(". "))
    corrected = any(star.corrected for star in stars) or any(map(_is_corrected, remarks))
    stated_labels = [star.labels for star in stars if star.labels.analysis]
    alike = dict(marks)
    for mark, meaning in marks.items():
        if meaning in stars:
            labels = stated_labels[0] if stated_labels else meaning.labels
            alike[mark] = replace(meaning, corrected=corrected, labels=labels)
    return alike


def _quantities_in_brackets(general: str) -> dict[str, str]:
    """Read "Standard errors are in parentheses and adjusted p-values in brackets"."""
    if not _ANY_BRACKET.search(general):
        return {}
    by_bracket = {}
    for phrase in re.split(r"[.;] | and ", general):
        bracket = _first_named(_BRACKET_NAMES, phrase)
        quantity = _first_named(_QUANTITY_NAMES, phrase)
        if quantity == "p" and _is_corrected(phrase):
            quantity = "adjusted"
        if bracket and quantity:
            by_bracket[bracket] = quantity
    return by_bracket


def _first_named(names: dict[str, re.Pattern[str]], phrase: str) -> str | None:
    for key, name in names.items():
        if name.search(phrase):
            return key
    return None
