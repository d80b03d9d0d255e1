"""A wording brought down to what it names: stems and time points, free of spelling, units and abbreviations."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, lru_cache

from msgspec import Struct

from ledger.claims import vocabulary, wordlists
from ledger.patterns import pattern

_STEM_LENGTH, _STEM_AFTER_PREFIX = 5, 3
_PREFIX = pattern(r"hyper|hypo|intra|inter|extra|micro|macro|cardio|neuro|gastro|anti|trans|post|peri|non|self")
_ENDING = pattern(r"(?<=...)(?:ments?|ings?|ies|ied|ed|es|(?<!s)s|e|y)$")
_WORD = pattern(r"\d+(?:\.\d+)?(?:[^\W_]+)?|[^\W_]+|[,;:()]")
_RAISED = pattern("[ᵃ-ᵿʰ-ʸᶜ-ᶿ⁰¹²³⁴-⁹]")

_DAYS = {"min": 1 / 1440, "minute": 1 / 1440, "h": 1 / 24, "hr": 1 / 24, "hour": 1 / 24, "day": 1.0}
_DAYS |= {"wk": 7.0, "week": 7.0, "mo": 30.4, "month": 30.4, "yr": 365.0, "year": 365.0}
_AMOUNT = rf"(?:{vocabulary.COUNT}(?:\.\d)?(?:st|nd|rd|th)?)"
_AMOUNTS = rf"{_AMOUNT}(?:-?(?:,| and| or|, and) {_AMOUNT}){{0,6}}"
_TIME = vocabulary.Phrases(
    rf"(?P<before>{_AMOUNTS})[- ]?(?P<unit>{'|'.join(_DAYS)})s?",  # 12 weeks; 30- or 90-day
    rf"(?P<period>day|week|month|year)s?[- ]?(?P<after>{_AMOUNTS})(?![.\d]\d)",  # week 12
)
_SAME_TIME = 0.12  # twelve weeks are three months

_SHORT_FORM = r"(?=[\w-]{0,9}[A-Z][\w-]{0,9}[A-Z\d])[A-Za-z][\w-]{1,10}"  # PFS, HbA1c, H1
_IN_BRACKETS = pattern(rf" [(\[]({_SHORT_FORM})[)\];,]")  # overall survival (OS)
_IN_A_NOTE = pattern(rf"(?:^|[;.:] )({_SHORT_FORM}) ?[,=:] ([^;.=:]{{4,80}})")  # OS, overall survival;
_ANY_SHORT_FORM = pattern(rf"(?<![\w-]){_SHORT_FORM}")
_HYPOTHESIS = pattern(r"\b[Hh]ypothesis (\d+[a-z]?)\b")
_POSED_HYPOTHESIS = pattern(r"(?:^|[.;] )(H\d+[a-z]?)[:.] ([^.;]{4,200})")


class Wording(Struct, frozen=True, dict=True):
    stems: tuple[str, ...]
    """In order. A function word or a punctuation mark leaves a bare tilde, which keeps its neighbours apart."""
    times: frozenset[float]
    """In days."""

    @cached_property
    def telling(self) -> frozenset[str]:
        """The stems that could tell one outcome from another."""
        return frozenset(stem for stem in self.stems if not is_generic(stem) and not stem[0].isdigit())

    def modifiers_of(self, stems: frozenset[str]) -> frozenset[str]:
        """The telling stems that stand right beside any of these."""
        return frozenset(other for stem in stems for side in (-1, 1) for other in self.neighbours(stem, side)) - stems

    def neighbours(self, stem: str, side: int) -> frozenset[str]:
        """The telling stems right before (-1) or after (1) this one."""
        padded = ("~", *self.stems, "~")
        return frozenset(padded[index + side] for index, own in enumerate(padded) if own == stem) & self.telling

    def has_time(self, days: float) -> bool:
        return any(abs(days - time) <= _SAME_TIME * max(days, time) for time in self.times)


def _cut(word: str) -> str:
    if not word.isalpha():
        return word
    word = word.replace("ae", "e").replace("oe", "e").replace("our", "or").replace("z", "s")
    word = _ENDING.sub("", word)
    prefix = _PREFIX.match(word)
    return word[: prefix.end() + _STEM_AFTER_PREFIX if prefix else _STEM_LENGTH]


@cache
def _synonyms() -> dict[str, str]:
    return {word: line.split()[0] for line in wordlists.SYNONYMS for word in line.split()}


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """Enough of a word to match its other forms and spellings. A generic word's stem ends in a tilde."""
    if word in wordlists.FUNCTION_WORDS or not word[0].isalnum():
        return "~"
    singular = word.removesuffix("s")
    if word in wordlists.GENERIC_WORDS or singular in wordlists.GENERIC_WORDS:
        return _cut(word) + "~"
    return _cut(_synonyms().get(word) or _synonyms().get(singular) or word)


def is_generic(stem: str) -> bool:
    return stem.endswith("~")


def number_of(word: str) -> float:
    return vocabulary.NUMBER_WORDS.get(word) or float(word)


@lru_cache(maxsize=2**14)
def read(text: str) -> Wording:
    plain = unicodedata.normalize("NFKD", _RAISED.sub("", text)).lower()
    plain = re.sub("[\u0300-\u036f]", "", re.sub("[‐-―−]", "-", plain))
    plain = plain.replace("confidence interval", "ci").replace("δ", " change ")
    times = set()
    for time in _TIME.every(plain):
        unit = _DAYS[time["unit"] or time["period"]]
        amounts = re.findall(rf"\d+(?:\.\d)?|\b{vocabulary.COUNT}\b", time["before"] or time["after"])
        times |= {number_of(amount) * unit for amount in amounts}
    words = _WORD.findall(_TIME.blank(plain) if times else plain)
    return Wording(tuple(map(stem, words)), frozenset(times))


def without_times(text: str) -> str:
    return _TIME.blank(text)


def times_in(text: str) -> list[str]:
    """As they are written."""
    return [time[0] for time in _TIME.every(text.lower())]


def names_something(text: str) -> bool:
    """False for "this difference was not significant", which leans on what came before."""
    return bool(read(text).telling)


def numbered(text: str) -> str:
    """With "Hypothesis 2" as "H2"."""
    return _HYPOTHESIS.sub(r"H\1", text)


def spelled_out(text: str, abbreviations: Mapping[str, str]) -> str:
    def long_form(match: re.Match[str]) -> str:
        short = match[0]
        first, hyphen, rest = short.partition("-")
        whole = abbreviations.get(short) or abbreviations.get(short.removesuffix("s"))
        return whole or abbreviations.get(first, first) + hyphen + rest

    return _ANY_SHORT_FORM.sub(long_form, numbered(text))


def abbreviations_in(text: str) -> Iterator[tuple[str, str]]:
    """Each short form that the text defines, with its long form. A hypothesis's number stands for its words too."""
    text = numbered(text)
    for match in _IN_BRACKETS.finditer(text):
        short = match[1]
        before = re.split(r"[.;:()],? ", text[max(match.start() - 150, 0) : match.start()])[-1]
        if re.fullmatch(r"H\d+[a-z]?", short):
            yield short, f"{short} {' '.join(before.split()[-5:])}"
        elif long := _long_form(short, before):
            yield short.removesuffix("s"), long
    for short, long in _POSED_HYPOTHESIS.findall(text):
        yield short, f"{short} {long}"
    for short, long in _IN_A_NOTE.findall(text):
        if _long_form(short, long) == long:
            yield short, long
        elif re.fullmatch(r"[A-Z]\d{1,2}", short):  # a code, whose letter need stand for nothing
            yield short, f"{short} {long}"


def _long_form(short: str, before: str) -> str | None:
    """Schwartz and Hearst 2003: the shortest ending that has the short form's letters in order, from a word's start."""
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalnum()]
    lowered = before.lower()
    position = len(lowered)
    for letter in reversed(letters[1:]):
        position = max(lowered.rfind(letter, 0, position), 0)
    starts = [word.start() for word in re.finditer(rf"(?<![^\W_]){re.escape(letters[0])}", lowered[:position])]
    if not starts or len(before[starts[-1] :].split()) > len(letters) + 4:
        return None
    return before[starts[-1] :]
