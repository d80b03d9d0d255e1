"""How well the words of a claim name a registered test."""

from msgspec import Struct
from msgspec.structs import replace

from ledger.audit.paper.matching.aliases import Alias
from ledger.claims import stemming
from ledger.claims.stemming import Wording

# The share of a name that some words must have: to hint at the test, to name it, and to name it in full.
SHARE_TO_HINT = 0.25
SHARE_TO_NAME = 0.5
_FULL_SHARE = 0.8

_TIME_WEIGHT = 0.5  # of a name's time point, where a word that tells weighs 1
_TIME_STEM = "@"  # it stands among the matched stems for that time point
_LONG_NAME = 4.0  # the weight past which a name runs on, as a registry's label does, and nobody repeats it all

# What is left of a share where the name is in a heading alone, and where one of its words is replaced.
_HEADING_FACTOR = 0.6
_REPLACED_FACTOR = 0.7

# Another test outdoes one by matching more words with a share not much smaller, or the same words with a clear lead.
_MOST_BEHIND = 0.25
_CLEAR_LEAD = 0.2


class Naming(Struct, frozen=True, gc=False):
    """How well one claim names one test."""

    test: int
    share: float = 0.0
    """The share of the test's name that is in the claim's own words or its headings, from 0 to 1."""
    share_nearby: float = 0.0
    """The same, with the words around the claim counted too."""
    is_full: bool = False
    """The claim has the whole name, and no other test's as well."""
    is_exact: bool = False
    """The claim is a row that is called by the name and nothing more."""
    at_another_time: bool = False
    """The name has a time point, and the claim has a different one."""
    is_outdone: bool = False
    """The claim names another test better, as "back pain" outdoes "pain"."""
    is_shared: bool = False
    """The matched words are in another test's name too."""
    matched: frozenset[str] = frozenset()
    """The stems of the name that the claim has, but for generic ones."""

    @property
    def names_it(self) -> bool:
        return self.share >= SHARE_TO_NAME and not self.at_another_time and not self.is_outdone


class ClaimWords(Struct, frozen=True):
    """The words of a claim, from the nearest to the furthest."""

    wording: Wording
    heading: Wording
    context: Wording
    is_a_row: bool


def score(alias: Alias, words: ClaimWords) -> Naming:
    """Score a claim against one name, with no regard to other tests."""
    name = alias.wording
    stems = frozenset(words.wording.stems + words.heading.stems)
    stems_nearby = stems.union(words.context.stems)
    if name.telling.isdisjoint(stems_nearby):
        return Naming(alias.test)

    timed = words.wording if words.wording.times else words.heading
    is_on_time = any(map(timed.has_time, name.times))
    has_other_time = bool(timed.times) and not is_on_time
    is_on_time_nearby = is_on_time if timed.times else any(map(words.context.has_time, name.times))

    matched = frozenset(stem for stem in alias.weights if stem in stems and not stemming.is_generic(stem))
    is_by_heading_alone = bool(words.wording.telling) and words.wording.telling.isdisjoint(name.telling)
    is_full = alias.weight_in(stems) >= _FULL_SHARE * alias.weight and not is_by_heading_alone
    has_nothing_more = words.wording.telling <= name.telling and not has_other_time

    share_in_claim = _share_of(alias, stems, is_on_time=is_on_time)
    if not is_full and _has_a_word_replaced(name, words.wording, matched):
        share_in_claim *= _REPLACED_FACTOR
    share_in_claim = min(share_in_claim, 1.0)
    if is_by_heading_alone:
        share_in_claim *= _HEADING_FACTOR
    if is_on_time:
        matched |= {_TIME_STEM}

    return Naming(
        alias.test,
        share=share_in_claim,
        share_nearby=min(_share_of(alias, stems_nearby, is_on_time=is_on_time_nearby), 1.0),
        is_full=is_full,
        is_exact=words.is_a_row and is_full and has_nothing_more,
        at_another_time=bool(name.times) and has_other_time,
        matched=matched,
    )


def _share_of(alias: Alias, stems: frozenset[str], *, is_on_time: bool) -> float:
    """It is 0 unless some word that tells is there. It may be over 1 for a long name, of which a part is enough."""
    if alias.wording.telling.isdisjoint(stems):
        return 0.0
    weight = alias.weight_in(stems)
    if is_on_time:
        weight += _TIME_WEIGHT
    whole_weight = alias.weight
    if alias.wording.times:
        whole_weight += _TIME_WEIGHT
    enough_weight: float = min(whole_weight, (whole_weight * _LONG_NAME) ** 0.5)
    return weight / enough_weight


def _has_a_word_replaced(name: Wording, wording: Wording, matched: frozenset[str]) -> bool:
    """The wording "ablation time" has a word replaced, against the name "ablation volume"."""
    for stem in matched:
        for side in (-1, 1):
            lacks_a_neighbour = name.neighbours(stem, side) - matched
            if lacks_a_neighbour and wording.neighbours(stem, side) - name.telling:
                return True
    return False


def among_others(naming: Naming, all_namings: list[Naming]) -> Naming:
    """Amend a score by how well the same claim names other tests."""
    others = [other for other in all_namings if other.test != naming.test and not other.at_another_time]
    twins = [other for other in others if other.matched == naming.matched]
    is_outdone = any(_outdoes(other, naming) for other in others)
    is_full = naming.is_full and not is_outdone and not any(twin.is_full for twin in twins)
    return replace(
        naming,
        is_outdone=is_outdone and naming.share > 0,
        is_shared=bool(twins),
        is_full=is_full,
        is_exact=naming.is_exact and is_full,
    )


def _outdoes(other: Naming, naming: Naming) -> bool:
    if other.is_exact and not naming.is_exact:
        return True
    if other.matched == naming.matched:
        return other.share > naming.share + _CLEAR_LEAD
    return other.matched > naming.matched and other.share >= naming.share - _MOST_BEHIND
