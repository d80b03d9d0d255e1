"""Words that point to other words: "respectively", "the first two", "this difference"."""

import re

from ledger.claims import meanings, stemming, vocabulary
from ledger.claims.prose.results import ProseResult
from ledger.model.claims import CAUTIONS, WINS, AnalysisKind, Claim, Role, Says
from ledger.patterns import pattern

_PLACES = {"first": 0, "former": 0, "second": 1, "third": 2, "fourth": 3, "latter": -1, "last": -1}
_BY_PLACE = pattern(rf"\bthe ({'|'.join(_PLACES)})(?: (two|three))?\b")
_OPENING = r"\W*(?:(?:and|but|only|so|yet|thus|however|(?:al)?though),? )*"
_A_RESULT = (
    r"(?:result|difference|finding|effect|association|comparison|estimate|increase|decrease|reduction|analys[ie])s?"
)
_BY_ORDER = rf"(?:all (?:but|except) )?{_BY_PLACE.pattern}(?! \w+ (?:outcome|end ?point|hypothes))"  # the first two
_BY_COUNT = (  # all three were
    rf"(?:of [^,]{{1,80}}, )?(?:all|both|neither|none|each|(?:all )?{vocabulary.COUNT})"
    r"(?: of (?:these|them|which))? (?:was|were|is|are|remain)"
)
_BY_HYPOTHESIS = r"(?:supporting|confirming) (?:h\d|our (?:\w+ )?(?:hypothes|predict))"
_BY_BOUNDARY = (  # which crossed the stopping boundary; a significant reduction that met the boundary
    r"(?:which|this|an? (?:\w{1,14} ){1,3}that) (?:did not )?(?:me+t|cross|pass|reach)\w{0,2} "
    r"(?:[\w'-]{1,16} ){1,4}boundary"
)
_POINTS = pattern(rf"{_OPENING}(?:{_BY_ORDER}|{_BY_COUNT}|{_BY_HYPOTHESIS}|{_BY_BOUNDARY})")
_DEMONSTRATIVE = pattern(  # this difference was
    rf"{_OPENING}(?:(?:this|that|it|which|they|these)(?: {_A_RESULT})?|the {_A_RESULT}) "
    r"(?:was|were|is|are|d[io]\w* not|can|should|fail|fell)"
)
_A_SUBJECT_OF_ITS_OWN = pattern(r"(?i)\b(?:hypothes[ie]s|predictions?|outcomes?|end ?points?|metrics?|tests)\b")


def leans_back(clause: str, said: Says) -> bool:
    """Whether a clause speaks of what came before: it names nothing, or its subject only points."""
    text = stemming.numbered(clause).lower()
    if _POINTS.match(text) or (said in CAUTIONS and _DEMONSTRATIVE.match(text)):
        return True
    return not stemming.names_something(clause) and not _has_own_subject(clause)


def _has_own_subject(clause: str) -> bool:
    return _A_SUBJECT_OF_ITS_OWN.search(vocabulary.MULTIPLICITY.blank(clause.lower())) is not None


def take_name(claim: Claim, last_named: str | None) -> None:
    """A result with no name of its own is about what was last named."""
    if not stemming.names_something(claim.wording or "") and not _has_own_subject(claim.wording or ""):
        claim.heading = last_named


def judge_earlier(clause: str, said: Says, earlier: list[Claim]) -> None:
    """Gives what a nameless clause says to the claims that it points to, where it is plain which those are."""
    meant = _pointed_to(clause, earlier)
    for claim in meant:
        overrules = said in CAUTIONS or claim.says not in CAUTIONS or vocabulary.MULTIPLICITY.search(clause)
        if overrules and not (said == Says.NO_EFFECT and claim.says in WINS and "not" not in clause):
            claim.says = said
            claim.borrowed = False
    if meant and said in WINS and re.search(r"\b(?:only|all but|all except)\b", clause):
        for claim in earlier:
            claim.says = claim.says if any(claim is other for other in meant) else Says.NO_EFFECT


def calls_earlier_exploratory(clause: str, earlier: list[Claim]) -> bool:
    """Labels the claims that "These analyses were exploratory" points to. False if the clause says no such thing."""
    if not (_DEMONSTRATIVE.match(clause) and meanings.is_exploratory(clause)):
        return False
    for claim in _pointed_to(clause, earlier):
        claim.role, claim.analysis = Role.EXPLORATORY, AnalysisKind.FURTHER
    return True


def _pointed_to(clause: str, earlier: list[Claim]) -> list[Claim]:
    if place := _BY_PLACE.search(clause):
        index, size = _PLACES[place[1]], vocabulary.NUMBER_WORDS.get(place[2], 1)
        named = earlier[-size:] if index < 0 else earlier[index : index + size]
        is_exception = re.search(r"\ball (?:but|except)\b", clause)
        return [claim for claim in earlier if all(claim is not other for other in named)] if is_exception else named
    if re.match(rf"\W*{vocabulary.COUNT}\b", clause):
        return []
    if re.search(r"\b(?:both|neither)\b", clause):
        return earlier[-2:]
    if vocabulary.PLURAL.search(clause):
        return earlier
    return earlier[-1:]


def name_listed(sentence: str, results: list[ProseResult], earlier: list[Claim]) -> None:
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


def _listed(sentence: str, results: list[ProseResult]) -> list[ProseResult]:
    """The first run of results with nothing between them that names anything."""
    if by_list := [result for result in results if result.is_listed]:
        return [result for result in by_list if result.start == by_list[0].start]
    if "respectively" not in sentence:
        return []
    run = results[:1]
    for result in results[1:]:
        if not stemming.names_something(sentence[run[-1].stop : result.start]):
            run.append(result)
        elif len(run) > 1:
            break
        else:
            run = [result]
    return run if len(run) > 1 else []


def _items(text: str, size: int) -> list[str] | None:
    """The last list of so many names, as in "A, B and C". The first item keeps the words that lead up to it."""
    if size < 2:
        return None
    parts = re.split(r"(,? and |, )", re.sub(r"\([^()]{0,80}\)|\([^()]{0,80}$", " ", text))
    pieces, joints = parts[::2], parts[1::2]
    for last in reversed(range(size - 1, len(pieces))):
        items = pieces[last - size + 1 : last + 1]
        if "and" in joints[last - 1] and all(
            stemming.read(item).telling or stemming.read(item).times for item in items
        ):
            return items
    return None
