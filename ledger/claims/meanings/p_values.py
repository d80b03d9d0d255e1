"""What some words say of the p-values beside them: whether they are one-sided, corrected, or only nominal."""

from functools import lru_cache

from ledger.claims import typography, vocabulary
from ledger.claims.phrases import Phrases, any_of
from ledger.patterns import pattern

_SIDED = Phrases(r"(?:one|two|1|2)[- ](?:sided|tailed)")
_ANY_WORDS_FOR_SIDES = {
    1: Phrases(
        r"(?:one|1|single)[- ](?:sided|tail(?:ed|s)?)",
        r"(?<!non-)(?:uni)?directional(?= (?:\w{1,12} )?(?:test|hypoth|predict))",
    ),
    2: Phrases(r"(?:two|2)[- ](?:sided|tailed)"),
}
_HINT_OF_SIDES = ("sided", "Sided", "tail", "Tail", "directional")  # far quicker to look for than the phrases

_CORRECTED_P = pattern(
    any_of(
        r"(?:adjusted|corrected) p\b",
        r"\bp[- ]values? (?:\w+ ){0,4}(?:\w+-)?(?:adjusted|corrected)\b",  # p-values are Holm-adjusted
    )
)
# With one of these, the corrected values may be others than those shown.
_OF_OTHER_VALUES = pattern(
    r"\bun(?:adjusted|corrected)|\b(?:raw|not|no|supplement\w*|appendix|brackets|parentheses|threshold)\b"
)


@lru_cache(maxsize=256)
def sides(text: str) -> int:
    """Give 1 or 2 for the first "one-sided" or "two-sided" in words in lower case, and 0 if there is neither."""
    phrase = _SIDED.search(text)
    if not phrase:
        return 0
    return 1 if phrase[0].startswith(("one", "1")) else 2


def sides_mentioned(text: str) -> set[int]:
    """Find whether a text speaks in any way of one-sided tests (1), and of two-sided ones (2)."""
    if not any(hint in text for hint in _HINT_OF_SIDES):
        return set()
    lowered = typography.lowered(text)
    return {count for count, phrases in _ANY_WORDS_FOR_SIDES.items() if phrases.search(lowered)}


def calls_p_corrected(text: str) -> bool:
    """Tell whether a caption or note, in lower case, says that the p-values shown are corrected for multiplicity."""
    is_declared = _CORRECTED_P.search(text) and vocabulary.MULTIPLICITY.search(text)
    return bool(is_declared) and not _OF_OTHER_VALUES.search(text)


def cautions(text: str) -> bool:
    """Tell whether words in lower case warn a reader not to take the p-values beside them at face value."""
    return bool(vocabulary.NOMINAL.search(text) or vocabulary.UNTESTED.search(text))
