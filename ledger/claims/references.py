"""Words that point to other words: "respectively", "the first two", "this difference"."""

import re

from ledger.claims import vocabulary, words
from ledger.claims.results import Result
from ledger.model.claims import CAUTIONS, WINS, Claim, Says

_PLACES = {"first": 0, "former": 0, "second": 1, "third": 2, "fourth": 3, "latter": -1, "last": -1}
_BY_PLACE = re.compile(rf"\bthe ({'|'.join(_PLACES)})(?: (two|three))?\b")
_A_SUBJECT_OF_ITS_OWN = re.compile(r"(?i)\b(?:hypothes[ie]s|predictions?|outcomes?|end ?points?|metrics?|tests)\b")


def leans_back(clause: str) -> bool:
    """Whether a clause names nothing, and so speaks of what came before."""
    if re.match(rf"\W*{vocabulary.COUNT} (?:was|were)\b", clause):  # "two were supported" leaves open which
        return True
    return not words.names_something(clause) and not _A_SUBJECT_OF_ITS_OWN.search(clause)


def take_name(claim: Claim, earlier: list[Claim]) -> None:
    """A result with no name of its own is about what was last named."""
    if earlier and not _A_SUBJECT_OF_ITS_OWN.search(claim.wording or ""):
        claim.heading = earlier[-1].heading or earlier[-1].wording


def judge_earlier(clause: str, said: Says, earlier: list[Claim]) -> None:
    """Gives what a nameless clause says to the claims that it points to, where it is plain which those are."""
    meant = _pointed_to(clause, earlier)
    for claim in meant:
        overrules = said in CAUTIONS or claim.says not in CAUTIONS or vocabulary.MULTIPLICITY.search(clause)
        if overrules and not (said == Says.NO_EFFECT and claim.says in WINS and "not" not in clause):
            claim.says = said
            claim.borrowed = False
    if meant and said in WINS and re.search(r"\bonly\b", clause):
        for claim in earlier:
            claim.says = claim.says if any(claim is other for other in meant) else Says.NO_EFFECT


def _pointed_to(clause: str, earlier: list[Claim]) -> list[Claim]:
    if place := _BY_PLACE.search(clause):
        index, size = _PLACES[place[1]], vocabulary.NUMBER_WORDS.get(place[2], 1)
        return earlier[-size:] if index < 0 else earlier[index : index + size]
    if re.match(rf"\W*{vocabulary.COUNT}\b", clause):
        return []
    if re.search(r"\b(?:both|neither)\b", clause):
        return earlier[-2:]
    if vocabulary.PLURAL.search(clause):
        return earlier
    return earlier[-1:]


def name_listed(sentence: str, results: list[Result], earlier: list[Claim]) -> None:
    """Gives each number of a list the matching item of a list of names, from this sentence or the one before."""
    listed = _listed(sentence, results)
    if not listed:
        return
    after = sentence[listed[-1].stop :].partition("respectively")[0]
    names = _items(after, len(listed)) if "respectively" in sentence[listed[-1].stop :] else None
    names = names or _items(sentence[: listed[0].start], len(listed))
    if not names and len(earlier) == len(listed):
        names = [claim.wording or "" for claim in earlier]
    if names:
        for result, name in zip(listed, names, strict=True):
            result.claim.wording, result.claim.heading = name, None
    else:
        for result in listed:
            result.claim.wording = listed[0].claim.wording


def _listed(sentence: str, results: list[Result]) -> list[Result]:
    """The first run of results with nothing between them that names anything."""
    if by_list := [result for result in results if result.is_listed]:
        return [result for result in by_list if result.start == by_list[0].start]
    if "respectively" not in sentence:
        return []
    run = results[:1]
    for result in results[1:]:
        if not words.names_something(sentence[run[-1].stop : result.start]):
            run.append(result)
        elif len(run) > 1:
            break
        else:
            run = [result]
    return run if len(run) > 1 else []


def _items(text: str, size: int) -> list[str] | None:
    """The last list of so many names, as in "A, B and C". The first item keeps the words that lead up to it."""
    parts = re.split(r"(,? and |, )", re.sub(r"\([^()]{0,80}\)|\([^()]{0,80}$", " ", text))
    pieces, joints = parts[::2], parts[1::2]
    for last in reversed(range(size - 1, len(pieces))):
        items = pieces[last - size + 1 : last + 1]
        if "and" in joints[last - 1] and all(words.read(item).telling or words.read(item).times for item in items):
            return items
    return None
