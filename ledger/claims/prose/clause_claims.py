"""The claims of one sentence, clause by clause. A clause may give results, decide in words, or judge earlier claims."""

from ledger.claims import meanings, stemming
from ledger.claims.prose import attribution, clauses, quantities, references, stances
from ledger.claims.prose.clauses import Span
from ledger.claims.prose.sentences import Sentence
from ledger.model.claims import Claim, Says
from ledger.patterns import pattern

_SUBORDINATE = pattern(r"(?i)\W*(?:because|since|(?:al)?though|as|while|given)\b")
_SIZE_OF_EFFECT = pattern(r"\bby (\d+\.\d+)(?![\d%])|(?<![\w.])(\d+\.\d+) (?:percentage )?points")
_SPEAKS_OF_P_VALUES = pattern(r"\b[pq]\b|signific|probabilit")
_MOST_STRAYS = 10


def claims_in(sentence: Sentence) -> list[Claim]:
    """This may also change the claims of the sentence before, as "neither was significant" does."""
    claims: list[Claim] = []
    subject = None  # the last clause that named something, if nothing has been claimed since
    for start, stop in clauses.split(sentence.bare):
        of_clause = _claims_of_clause(sentence, (start, stop), claims, subject)
        if of_clause:
            subject = None
        elif stemming.names_something(sentence.text[start:stop]):
            subject = sentence.text[start:stop]
        claims += of_clause
    references.name_listed(sentence.text, sentence.results, sentence.setting.earlier)
    claims += _strays(sentence)
    for claim in claims:
        claim.context = f"{sentence.setting.before} {sentence.text}"
    return claims


def _claims_of_clause(sentence: Sentence, clause: Span, so_far: list[Claim], subject: str | None) -> list[Claim]:
    start, stop = clause
    words = _bare_words(sentence, clause)
    earlier = so_far or sentence.setting.earlier
    decision = stances.decision(sentence, words, earlier)
    results = [result for result in sentence.results if start <= result.start < stop]
    if not results:
        return _claims_in_words(sentence, clause, decision, _antecedents(sentence, so_far), subject)

    last_named = subject or _name_of_last(earlier)
    claims = attribution.claims_of_results(sentence, clause, results, decision, last_named)
    name_awaits_a_result = subject or (so_far and not so_far[-1].printed)
    if name_awaits_a_result and stances.is_relative(words):  # "pain, which fell (p = .01)"
        claims[0].wording = f"{last_named} {claims[0].wording}"
    return claims


def _bare_words(sentence: Sentence, clause: Span) -> str:
    start, stop = clause
    return " ".join(sentence.bare[start:stop].split())


def _name_of_last(claims: list[Claim]) -> str | None:
    if not claims:
        return None
    return claims[-1].heading or claims[-1].wording


def _antecedents(sentence: Sentence, so_far: list[Claim]) -> list[Claim]:
    """Find the claims that "this" or "both" would mean, after the sentence's claims so far."""
    if with_numbers := [claim for claim in so_far if claim.printed]:
        return with_numbers
    if _SUBORDINATE.match(sentence.text):  # "Because the gate was closed, this is nominal"
        return sentence.setting.earlier or so_far
    return so_far or sentence.setting.earlier


def _claims_in_words(
    sentence: Sentence, clause: Span, decision: Says, antecedents: list[Claim], subject: str | None
) -> list[Claim]:
    """Read a clause that has no result. It gives one claim at most, and none if it speaks of its antecedents."""
    start, stop = clause
    words = _bare_words(sentence, clause)
    if references.calls_earlier_exploratory(words):
        references.label_earlier_exploratory(words, antecedents)
        return []

    wording = sentence.text[start:stop]
    is_supposed = stances.is_supposed(sentence, clause)
    if decision not in stances.UNDECIDED and not is_supposed and references.leans_back(wording, decision):
        if not subject or _SUBORDINATE.match(subject):
            references.judge_earlier(words, decision, antecedents)
            return []
        wording = subject + wording

    claim = Claim(
        wording=wording,
        direction=meanings.direction(words),
        borrowed=stances.is_relative(words),  # of all that came before, it may speak of the last alone
        role=meanings.role_given_by(sentence.lower[start:stop]),
        analysis=stances.analysis(sentence, clause, clause),
    )
    if not is_supposed:
        claim.says = decision
        if sentence.setting.prominent:
            _add_size_of_effect(claim, wording)
    if claim.says or claim.role:
        return [claim]
    return []


def _add_size_of_effect(claim: Claim, wording: str) -> None:
    """An abstract may say "raised scores by 0.21" with no test."""
    if size := _SIZE_OF_EFFECT.search(wording):
        claim.printed["estimate"] = size[1] or size[2]
        claim.guessed = True
        claim.unsigned = True
        claim.percent = meanings.is_percent(wording)


def _strays(sentence: Sentence) -> list[Claim]:
    """In a sentence that speaks of p-values, find the numbers that may be some and were not understood."""
    if sentence.may_define or not _SPEAKS_OF_P_VALUES.search(sentence.lower):
        return []
    understood: set[str] = set()
    for result in sentence.results:
        understood.update(number.lstrip("<>-") for number in result.claim.printed.values())
    candidates = quantities.PROBABILITY_LIKE.findall(clauses.blanked(sentence.text, sentence.levels))
    strays = [number for number in dict.fromkeys(candidates) if number not in understood]
    return [Claim(wording=sentence.text, printed={"stray": number}) for number in strays[:_MOST_STRAYS]]
