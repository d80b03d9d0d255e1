"""Words that point to other words: "respectively", "the first two", "this difference"."""

import re

from ledger.claims import meanings, stemming, vocabulary
from ledger.claims.phrases import Phrases, any_of
from ledger.claims.prose.results import ProseResult
from ledger.model.claims import CAUTIONS, WINS, AnalysisKind, Claim, Role, Says
from ledger.patterns import pattern

_POSITIONS = {"first": 0, "former": 0, "second": 1, "third": 2, "fourth": 3, "latter": -1, "last": -1}
_POSITION = pattern(rf"\bthe (?P<position>{'|'.join(_POSITIONS)})(?: (?P<count>two|three))?\b")
_PLURAL = Phrases(r"both|all|neither|none|these|they|each")

# These are the ways in which a clause may open by pointing.
_CONJUNCTIONS = r"\W*(?:(?:and|but|only|so|yet|thus|however|(?:al)?though),? )*"
# all but the first two
_BY_POSITION = rf"(?:all (?:but|except) )?{_POSITION.pattern}(?! \w+ (?:outcome|end ?point|hypothes))"
_HOW_MANY = rf"(?:all|both|neither|none|each|(?:all )?{vocabulary.COUNT})"
# all three were; of these outcomes, none was
_BY_COUNT = rf"(?:of [^,]{{1,80}}, )?{_HOW_MANY}(?: of (?:these|them|which))? (?:was|were|is|are|remain)"
# supporting H1
_BY_HYPOTHESIS = r"(?:supporting|confirming) (?:h\d|our (?:\w+ )?(?:hypothes|predict))"
_WHICH = r"(?:which|this|an? (?:\w{1,14} ){1,3}that)"
# which crossed the stopping boundary; a significant reduction that met the boundary
_BY_BOUNDARY = rf"{_WHICH} (?:did not )?(?:me+t|cross|pass|reach)\w{{0,2}} (?:[\w'-]{{1,16}} ){{1,4}}boundary"
_POINTS = pattern(_CONJUNCTIONS + any_of(_BY_POSITION, _BY_COUNT, _BY_HYPOTHESIS, _BY_BOUNDARY))

_RESULT = (
    r"(?:result|difference|finding|effect|association|comparison|estimate|increase|decrease|reduction|analys[ie])s?"
)
_THIS_RESULT = rf"(?:(?:this|that|it|which|they|these)(?: {_RESULT})?|the {_RESULT})"
# but this difference was
_DEMONSTRATIVE = pattern(rf"{_CONJUNCTIONS}{_THIS_RESULT} (?:was|were|is|are|d[io]\w* not|can|should|fail|fell)")

_GENERIC_SUBJECT = pattern(r"(?i)\b(?:hypothes[ie]s|predictions?|outcomes?|end ?points?|metrics?|tests)\b")
_IN_BRACKETS = pattern(r"\([^()]{0,80}\)|\([^()]{0,80}$")


# Clauses that speak of earlier claims


def leans_back(clause: str, decision: Says) -> bool:
    """Tell whether a clause speaks of what came before: it names nothing, or its subject only points."""
    text = stemming.numbered(clause).lower()
    if _POINTS.match(text) or (decision in CAUTIONS and _DEMONSTRATIVE.match(text)):
        return True
    return is_nameless(clause)


def is_nameless(words: str) -> bool:
    """Tell whether words point to no test. "The primary outcome" does point to one, though by its role."""
    if stemming.names_something(words):
        return False
    return not _GENERIC_SUBJECT.search(vocabulary.MULTIPLICITY.blank(words.lower()))


def judge_earlier(clause: str, decision: Says, earlier: list[Claim]) -> None:
    """Give a nameless clause's decision to the claims that it points to, where it is plain which those are."""
    meant = _pointed_to(clause, earlier)
    for claim in meant:
        if _overrules(clause, decision, claim):
            claim.says = decision
            claim.borrowed = False
    if meant and decision in WINS and re.search(r"\b(?:only|all but|all except)\b", clause):
        for claim in _all_but(meant, earlier):
            claim.says = Says.NO_EFFECT


def _overrules(clause: str, decision: Says, claim: Claim) -> bool:
    if decision == Says.NO_EFFECT and claim.says in WINS:
        return "not" in clause  # "this was similar" takes nothing back
    if claim.says in CAUTIONS and decision not in CAUTIONS:
        return vocabulary.MULTIPLICITY.search(clause) is not None
    return True


def calls_earlier_exploratory(clause: str) -> bool:
    """This is true of "these analyses were exploratory"."""
    return bool(_DEMONSTRATIVE.match(clause)) and meanings.is_exploratory(clause)


def label_earlier_exploratory(clause: str, earlier: list[Claim]) -> None:
    for claim in _pointed_to(clause, earlier):
        claim.role = Role.EXPLORATORY
        claim.analysis = AnalysisKind.FURTHER


def _pointed_to(clause: str, earlier: list[Claim]) -> list[Claim]:
    if words := _POSITION.search(clause):
        position = _POSITIONS[words["position"]]
        count = vocabulary.NUMBER_WORDS.get(words["count"], 1)
        named = earlier[-count:] if position < 0 else earlier[position : position + count]
        is_an_exception = re.search(r"\ball (?:but|except)\b", clause)
        return _all_but(named, earlier) if is_an_exception else named
    if re.match(rf"\W*{vocabulary.COUNT}\b", clause):  # "two were significant" does not say which
        return []
    if re.search(r"\b(?:both|neither)\b", clause):
        return earlier[-2:]
    if _PLURAL.search(clause):
        return earlier
    return earlier[-1:]


def _all_but(excepted: list[Claim], claims: list[Claim]) -> list[Claim]:
    identities = set(map(id, excepted))  # two claims may be equal and yet not the same
    return [claim for claim in claims if id(claim) not in identities]


# Lists of numbers that go with lists of names


def name_listed(sentence: str, results: list[ProseResult], earlier: list[Claim]) -> None:
    """Give each number of a list the matching item of a list of names, from this sentence or the one before."""
    listed = _first_list(sentence, results)
    if not listed:
        return
    names = _names_for(listed, sentence, earlier)
    if not names:
        for result in listed:
            result.claim.wording = listed[0].claim.wording
        return
    for result, name in zip(listed, names, strict=True):
        result.claim.wording = name
        result.claim.heading = None


def _first_list(sentence: str, results: list[ProseResult]) -> list[ProseResult]:
    """Find the first list of numbers or, beside "respectively", the first run of results with no name between them."""
    if listed := [result for result in results if result.is_listed]:
        return [result for result in listed if result.start == listed[0].start]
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


def _names_for(listed: list[ProseResult], sentence: str, earlier: list[Claim]) -> list[str]:
    """Look between the numbers and "respectively", then before the numbers, then in the sentence before."""
    size = len(listed)
    after, respectively, _ = sentence[listed[-1].stop :].partition("respectively")
    if respectively and (names := _last_list_of_names(after, size)):
        return names
    if names := _last_list_of_names(sentence[: listed[0].start], size):
        return names
    if len(earlier) == size:
        return [claim.wording or "" for claim in earlier]
    return []


def _last_list_of_names(text: str, size: int) -> list[str]:
    """Find so many names, as in "A, B and C". The first keeps the words that lead up to it."""
    if size < 2:
        return []
    parts = re.split(r"(,? and |, )", _IN_BRACKETS.sub(" ", text))
    pieces = parts[::2]
    joints = parts[1::2]
    for last in reversed(range(size - 1, len(pieces))):
        names = pieces[last - size + 1 : last + 1]
        if "and" in joints[last - 1] and all(map(_names_an_outcome_or_a_time, names)):
            return names
    return []


def _names_an_outcome_or_a_time(text: str) -> bool:
    wording = stemming.read(text)
    return bool(wording.telling or wording.times)
