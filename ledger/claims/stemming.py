"""A wording brought down to what it names: stems and time points, free of spelling, units and abbreviations."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, lru_cache

from msgspec import Struct

from ledger.claims import typography, vocabulary, wordlists
from ledger.claims.phrases import Phrases
from ledger.patterns import pattern

_GENERIC = "~"  # ends a generic word's stem, and is the whole stem of a function word or a punctuation mark
_STEM_LENGTH = 5
_STEM_AFTER_PREFIX = 3
_PREFIX = pattern(r"hyper|hypo|intra|inter|extra|micro|macro|cardio|neuro|gastro|anti|trans|post|peri|non|self")
_ENDING = pattern(r"(?<=...)(?:ments?|ings?|ies|ied|ed|es|(?<!s)s|e|y)$")
_TOKEN = pattern(r"\d+(?:\.\d+)?(?:[^\W_]+)?|[^\W_]+|[,;:()]")  # 2.5mg, a word, or a punctuation mark
_DASH = pattern("[‐-―−]")

_DAYS_IN = {
    **dict.fromkeys(("min", "minute"), 1 / 1440),
    **dict.fromkeys(("h", "hr", "hour"), 1 / 24),
    "day": 1.0,
    **dict.fromkeys(("wk", "week"), 7.0),
    **dict.fromkeys(("mo", "month"), 30.4),
    **dict.fromkeys(("yr", "year"), 365.0),
}
_AMOUNT = rf"(?:{vocabulary.COUNT}(?:\.\d)?(?:st|nd|rd|th)?)"  # six, 1.5, 12th
_AMOUNTS = rf"{_AMOUNT}(?:-?(?:,| and| or|, and) {_AMOUNT}){{0,6}}"  # 3, 6 and 12
_TIME = Phrases(
    rf"(?P<before>{_AMOUNTS})[- ]?(?P<unit>{'|'.join(_DAYS_IN)})s?",  # 12 weeks; 30- or 90-day
    rf"(?P<period>day|week|month|year)s?[- ]?(?P<after>{_AMOUNTS})(?![.\d]\d)",  # week 12
)
_NUMBER = pattern(rf"\d+(?:\.\d)?|\b{vocabulary.COUNT}\b")
_SAME_TIME = 0.12  # relative, so that twelve weeks are three months

_TWO_CAPITALS = r"(?=[\w-]{0,9}[A-Z][\w-]{0,9}[A-Z\d])"  # or a capital and a digit
_SHORT_FORM = rf"{_TWO_CAPITALS}[A-Za-z][\w-]{{1,10}}"  # PFS, HbA1c, H1
_ANY_SHORT_FORM = pattern(rf"(?<![\w-]){_SHORT_FORM}")
_DEFINED_IN_BRACKETS = pattern(rf" [(\[]({_SHORT_FORM})[)\];,]")  # overall survival (OS)
_DEFINED_IN_A_NOTE = pattern(rf"(?:^|[;.:] )({_SHORT_FORM}) ?[,=:] ([^;.=:]{{4,80}})")  # OS, overall survival;
_END_OF_A_PHRASE = pattern(r"[.;:()],? ")
_LONGEST_LONG_FORM = 150  # characters
_MOST_EXTRA_WORDS = 4  # in a long form, beyond one for each letter of its short form
_CODE = pattern(r"[A-Z]\d{1,2}")  # M1, whose letter need stand for nothing

_HYPOTHESIS_IN_FULL = pattern(r"\b[Hh]ypothesis (\d+[a-z]?)\b")
_HYPOTHESIS_NUMBER = pattern(r"H\d+[a-z]?")
_POSED_HYPOTHESIS = pattern(r"(?:^|[.;] )(H\d+[a-z]?)[:.] ([^.;]{4,200})")  # H1: Sleep improves recall
_WORDS_OF_A_HYPOTHESIS = 5  # before its number in brackets


class Wording(Struct, frozen=True, dict=True):
    stems: tuple[str, ...]
    """They are in order. A function word or a punctuation mark leaves a bare tilde, to keep its neighbours apart."""
    times: frozenset[float]
    """The time points that it names, in days."""

    @cached_property
    def telling(self) -> frozenset[str]:
        """These are the stems that could tell one outcome from another."""
        return frozenset(stem for stem in self.stems if not is_generic(stem) and not stem[0].isdigit())

    def modifiers_of(self, stems: frozenset[str]) -> frozenset[str]:
        """Find the other telling stems that stand right beside any of these."""
        beside: frozenset[str] = frozenset()
        for stem in stems:
            beside |= self.neighbours(stem, -1) | self.neighbours(stem, 1)
        return beside - stems

    def neighbours(self, stem: str, side: int) -> frozenset[str]:
        """Find the telling stems right before (-1) or after (1) this one."""
        padded = (_GENERIC, *self.stems, _GENERIC)
        beside = frozenset(padded[index + side] for index, other in enumerate(padded) if other == stem)
        return beside & self.telling

    def has_time(self, days: float) -> bool:
        return any(abs(days - time) <= _SAME_TIME * max(days, time) for time in self.times)


@lru_cache(maxsize=2**14)
def read(text: str) -> Wording:
    plain = _DASH.sub("-", typography.base_letters(text).lower())
    plain = plain.replace("confidence interval", "ci").replace("δ", " change ")
    times = frozenset(_days_in(plain))
    if times:
        plain = without_times(plain)
    return Wording(tuple(map(stem, _TOKEN.findall(plain))), times)


def names_something(text: str) -> bool:
    """This is false of "this difference was not significant", which leans on what came before."""
    return bool(read(text).telling)


# Stems


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """Keep enough of a word to match its other forms and spellings. A generic word's stem ends in a tilde."""
    if word in wordlists.FUNCTION_WORDS or not word[0].isalnum():
        return _GENERIC
    singular = word.removesuffix("s")
    if word in wordlists.GENERIC_WORDS or singular in wordlists.GENERIC_WORDS:
        return _shortened(word) + _GENERIC
    synonyms = _first_synonyms()
    return _shortened(synonyms.get(word) or synonyms.get(singular) or word)


def is_generic(stem: str) -> bool:
    return stem.endswith(_GENERIC)


def _shortened(word: str) -> str:
    if not word.isalpha():
        return word
    one_spelling = word.replace("ae", "e").replace("oe", "e").replace("our", "or").replace("z", "s")
    root = _ENDING.sub("", one_spelling)
    if prefix := _PREFIX.match(root):  # or "hypertension" and "hyperglycaemia" would be one
        return root[: prefix.end() + _STEM_AFTER_PREFIX]
    return root[:_STEM_LENGTH]


@cache
def _first_synonyms() -> dict[str, str]:
    firsts: dict[str, str] = {}
    for line in wordlists.SYNONYMS:
        words = line.split()
        firsts |= dict.fromkeys(words, words[0])
    return firsts


# Time points


def _days_in(text: str) -> Iterator[float]:
    for time in _TIME.finditer(text):
        days_in_unit = _DAYS_IN[time["unit"] or time["period"]]
        for amount in _NUMBER.findall(time["before"] or time["after"]):
            yield number_of(amount) * days_in_unit


def number_of(word: str) -> float:
    """Read "12" or "twelve"."""
    return vocabulary.NUMBER_WORDS.get(word) or float(word)


def without_times(text: str) -> str:
    return _TIME.blank(text)


def times_in(text: str) -> list[str]:
    """List the time points as they are written, but in lower case."""
    return [time[0] for time in _TIME.finditer(text.lower())]


# Abbreviations


def numbered(text: str) -> str:
    """Write "Hypothesis 2" as "H2"."""
    return _HYPOTHESIS_IN_FULL.sub(r"H\1", text)


def spelled_out(text: str, abbreviations: Mapping[str, str]) -> str:
    def long_form(match: re.Match[str]) -> str:
        short = match[0]
        if whole := abbreviations.get(short) or abbreviations.get(short.removesuffix("s")):
            return whole
        first, hyphen, rest = short.partition("-")  # MI-related
        return abbreviations.get(first, first) + hyphen + rest

    return _ANY_SHORT_FORM.sub(long_form, numbered(text))


def abbreviations_in(text: str) -> Iterator[tuple[str, str]]:
    """Yield each short form that the text defines, with its long form. A hypothesis's number stands for its words."""
    text = numbered(text)
    yield from _defined_in_brackets(text)
    for number, words in _POSED_HYPOTHESIS.findall(text):
        yield number, f"{number} {words}"
    for short, long in _DEFINED_IN_A_NOTE.findall(text):
        if _long_form(short, long) == long:
            yield short, long
        elif _CODE.fullmatch(short):
            yield short, f"{short} {long}"


def _defined_in_brackets(text: str) -> Iterator[tuple[str, str]]:
    for match in _DEFINED_IN_BRACKETS.finditer(text):
        short = match[1]
        before = text[max(match.start() - _LONGEST_LONG_FORM, 0) : match.start()]
        phrase = _END_OF_A_PHRASE.split(before)[-1]
        if _HYPOTHESIS_NUMBER.fullmatch(short):
            words = " ".join(phrase.split()[-_WORDS_OF_A_HYPOTHESIS:])
            yield short, f"{short} {words}"
        elif long := _long_form(short, phrase):
            yield short.removesuffix("s"), long


def _long_form(short: str, phrase: str) -> str | None:
    """Find the shortest ending of a phrase that has the short form's letters in order, from the start of a word.

    This is the method of Schwartz and Hearst (2003).
    """
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalnum()]
    lowered = phrase.lower()
    position = len(lowered)
    for letter in reversed(letters[1:]):
        position = max(lowered.rfind(letter, 0, position), 0)
    initials = list(re.finditer(rf"(?<![^\W_]){re.escape(letters[0])}", lowered[:position]))
    if not initials:
        return None
    long = phrase[initials[-1].start() :]
    return long if len(long.split()) <= len(letters) + _MOST_EXTRA_WORDS else None
