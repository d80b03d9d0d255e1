"""Which words of a clause belong to each of its results, and what they say of it."""

import re

from ledger.claims import meanings, stemming, vocabulary
from ledger.claims.prose import references, stances
from ledger.claims.prose.clauses import Span
from ledger.claims.prose.results import ProseResult
from ledger.claims.prose.sentences import Sentence
from ledger.model.claims import WINS, AnalysisKind, Claim, Role, Says
from ledger.patterns import pattern

_NAMED_AFTERWARDS = pattern(r"(?:(?: \w{1,12}){1,2} for| for| in| on) .{1,80}?(?=,| and |\.?$)")  # (p = .01) for pain
_AFTER_AN_ANOVA = pattern(r"(?<!a )post[- ]?hoc analys[ie]s (?:revealed|showed|indicated)")  # says nothing of a plan
_REACH_OF_A_REMARK = 10  # characters before a result that is in no brackets, as in "nominal p = .03"


def claims_of_results(
    sentence: Sentence, clause: Span, results: list[ProseResult], decision: Says, last_named: str | None
) -> list[Claim]:
    """Complete the claims of the results in one clause. One with no name of its own is about `last_named`."""
    start, stop = clause
    decision_at = _position_of_decision(sentence, clause)
    claims = []
    for result in results:
        words_start = min(start, result.start)
        words_stop = _end_of_words(sentence, result, results, stop)
        _describe(sentence, result, clause, (words_start, words_stop))

        claim = result.claim
        claim.says = _decision(sentence, result, decision)
        claim.borrowed = len(results) > 1 and not words_start <= decision_at < words_stop
        if not result.is_listed and references.is_nameless(claim.wording or ""):
            claim.heading = last_named
        claims.append(claim)
        last_named = claim.heading or claim.wording
        start = words_stop

    rest = sentence.text[start:stop]
    if decision in WINS and stemming.names_something(rest):  # "significantly reduced A (p = .01) and B"
        claims.append(Claim(wording=rest, says=decision, borrowed=True, analysis=claims[-1].analysis))
    return claims


def _position_of_decision(sentence: Sentence, clause: Span) -> int:
    start, stop = clause
    for phrases in (vocabulary.UNTESTED, vocabulary.SIGNIFICANCE):
        if phrase := phrases.pattern.search(sentence.bare, start, stop):
            return phrase.start()
    return start


def _end_of_words(sentence: Sentence, result: ProseResult, results: list[ProseResult], clause_stop: int) -> int:
    """A result's words run from the one before to its closing bracket, and the last takes the rest of the clause."""
    bracket_stop = _end_of_bracket(sentence, result)
    later_starts = [other.start for other in results if other.start > result.start]
    if not later_starts:
        lists_another_name = re.match(r",? (?:and|as well as) ", sentence.lower[bracket_stop:clause_stop])
        return bracket_stop if lists_another_name else max(clause_stop, bracket_stop)
    next_start = later_starts[0]
    if next_start < bracket_stop:  # they share a bracket
        return result.stop
    name = _NAMED_AFTERWARDS.match(sentence.lower, bracket_stop, next_start)
    if name and name.end() != next_start:  # words that run right up to the next result are that one's
        return name.end()
    return bracket_stop


def _end_of_bracket(sentence: Sentence, result: ProseResult) -> int:
    for start, stop in sentence.brackets:
        if start < result.stop <= stop:
            return stop
    return result.stop


def _decision(sentence: Sentence, result: ProseResult, of_clause: Says) -> Says:
    """A remark right beside a result overrules its clause, but "(nominal p = .03)" takes back no "significant"."""
    of_remark = meanings.decision_in(_words_beside(sentence, result))
    if of_remark in stances.UNDECIDED or (of_remark == Says.NOMINAL and of_clause in WINS):
        return of_clause
    return of_remark


def _words_beside(sentence: Sentence, result: ProseResult) -> str:
    for start, stop in sentence.brackets:
        if start < result.start < stop:
            return sentence.lower[start:stop]
    return sentence.lower[max(result.start - _REACH_OF_A_REMARK, 0) : result.stop]


def _describe(sentence: Sentence, result: ProseResult, clause: Span, span_of_words: Span) -> None:
    """Fill in all that a result's words say of it, other than its decision."""
    start, stop = span_of_words
    words = sentence.lower[start:stop]
    claim = result.claim
    claim.wording = f"{sentence.text[start : result.start]} {sentence.text[result.stop : stop]}"
    if vocabulary.POWER.search(words):
        claim.analysis = AnalysisKind.ASIDE
    else:
        claim.analysis = stances.analysis(sentence, clause, span_of_words)
    claim.role = _role(sentence, words)
    claim.interim = meanings.interim_look(words) or meanings.interim_look(sentence.lead_in)
    claim.sides = meanings.sides(words) or meanings.sides(sentence.lower)
    claim.percent = meanings.is_percent(sentence.text)
    claim.direction = meanings.direction(words) or meanings.direction(sentence.bare[slice(*clause)])
    is_a_size = result.has_bare_estimate and claim.direction <= 0  # "fell by 0.4"
    claim.unsigned = is_a_size or vocabulary.REVERSED.search(words) is not None


def _role(sentence: Sentence, words: str) -> Role:
    if meanings.is_exploratory(_AFTER_AN_ANOVA.sub("", f"{sentence.lead_in} {words}")):
        return Role.EXPLORATORY
    return meanings.role_given_by(words) or meanings.role_given_by(sentence.lead_in) or sentence.setting.labels.role
