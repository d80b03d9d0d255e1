"""What a clause means in its sentence: what it decides, whether it only supposes that, and of which analysis."""

import re

from ledger.claims import meanings, vocabulary
from ledger.claims.phrases import Phrases, any_of
from ledger.claims.prose.clauses import Span
from ledger.claims.prose.sentences import Sentence
from ledger.claims.typography import RAISED_DIGITS
from ledger.model.claims import WINS, AnalysisKind, Claim, Says
from ledger.patterns import pattern

UNDECIDED = (Says.NOTHING, Says.EFFECT)
"""A clause that says one of these has said nothing of a test."""

# These repeat the decision before: "and so did sleep".
_LIKEWISE = Phrases(
    r"^\W*(?:and )?(?:(?:so|as|nor|neither) (?:did|was|were|is|are|does|do)|likewise|the same was true)"
)
# Where a Bayes factor is given, these claim an effect.
_BAYESIAN_SUPPORT = Phrases(
    r"(?:moderate|substantial|strong|decisive|extreme|compelling|clear) (?:evidence|support) (?:for|in|that|of)"
)
# These say that a result went as it was meant to, if something else says that there is one.
_AS_PREDICTED = Phrases(
    r"as (?:we )?(?:hypothesi[sz]ed|predicted|expected)",
    r"(?:consistent|in line|in keeping) with (?:our|the)(?: \w{1,14})? (?:hypothes[ie]s|predictions?)",
    r"(?:consistent|in line) with h(?:ypothesis )?\d",
    r"(?:supporting|confirming|in support of) h(?:ypothesis )?\d[a-z]?",
)

# What follows one of these in a sentence is supposed, and not found.
_SUPPOSED = Phrases(
    r"(?<!as )(?<!as we )(?:hypothesi[sz]ed?|predict(?:ed)?|expect(?:ed)?|anticipated?|assum(?:e|ed|ing)) that",
    r"(?<!as )we (?:had )?(?:hypothesi[sz]ed|predicted|expected|anticipated)(?= (?:an?|no|significant\w*) )",
    r"(?:hypothesis|prediction) (?:was|is) that|whether|if|unless|^h(?:ypothesis )?\d[a-z]?:|^had|future",
)
# These make their own clause a supposition.
_MODAL = Phrases(
    r"would|will|should|may|might|could(?! not)|can(?! not)|aim(?:s|ed)?|designed to|(?:expected|hypothesi[sz]ed) to",
    r"to (?:detect|test|determine|assess|evaluate|examine|investigate|compare)|needed|required",
)
_CRITERION = pattern(r"\b(?:[pq]|alpha|α|if|when|level|threshold|only)\b|\.\d|%")

_OURS = Phrases(r"we|ours?|here|(?:this|the present|the current) (?:study|trial|experiment|paper)")
_WE_FIND = pattern(r"\bwe (?:\w+ )?(?:f[io]u?nd|show|observe|estimate|document)|\bour (?:results|findings)")
_CITATION = pattern(
    any_of(
        r"\[(?:ref|\d{1,3}(?:[,-] ?\d{1,3}){0,9})\]",  # [3, 7-9]
        r"\([^()]{0,80}\b(?:19|20)\d\d[a-z]?\)",  # (Holm, 1979)
        rf"[a-z.,][{RAISED_DIGITS}]{{1,9}}(?: |$)",  # as before.¹²
    )
)
_RELATIVE = pattern(r"\W*(?:\w+ )?(?:which|where)\b")


def decision(sentence: Sentence, words: str, earlier: list[Claim]) -> Says:
    """Read the bare words of one clause. `earlier` has the claims just before it."""
    if earlier and _LIKEWISE.search(words) and not vocabulary.SIGNIFICANCE.search(words):
        return _repeated(Says(earlier[-1].says), words)
    by_itself = meanings.decision_in(words)
    if by_itself in UNDECIDED and "bf" in sentence.lower and _BAYESIAN_SUPPORT.search(words):
        return Says.NOTHING if vocabulary.NEGATION.search(words) else Says.SUPPORTED
    if by_itself == Says.SIGNIFICANT and _AS_PREDICTED.search(sentence.lower):
        return Says.SUPPORTED
    return by_itself


def _repeated(last_decision: Says, words: str) -> Says:
    is_negative = re.search(r"\b(?:nor|neither)\b", words)
    if is_negative and last_decision in (*WINS, Says.EFFECT):
        return Says.NO_EFFECT
    return last_decision


def is_supposed(sentence: Sentence, clause: Span) -> bool:
    """Tell whether a clause plans, asks, defines or predicts, and so reports no finding."""
    part = sentence.setting.part
    if part == "methods" or sentence.text.endswith("?"):
        return True
    if part == "introduction" and not _WE_FIND.search(sentence.lower):
        return True
    start, stop = clause
    words = sentence.bare[start:stop]
    defines = vocabulary.DEFINITION.search(words) and not vocabulary.NEGATION.search(words)
    if defines and _CRITERION.search(sentence.lower):
        return True
    return bool(_SUPPOSED.search(sentence.lower[:stop]) or _MODAL.search(words))


def is_relative(words: str) -> bool:
    """This is true of a clause in lower case that opens with "which" or "where"."""
    return _RELATIVE.match(words) is not None


def analysis(sentence: Sentence, clause: Span, nearest: Span) -> AnalysisKind:
    """Find the kind of analysis by the nearest words, then by their clause, the sentence's opening and its heading."""
    if _is_of_other_studies(sentence, clause):
        return AnalysisKind.ASIDE
    start, stop = clause
    if is_relative(sentence.lower[start:stop]):
        start = 0  # it speaks of what came before it
    nearest_start, nearest_stop = nearest
    for words in (sentence.lower[nearest_start:nearest_stop], sentence.bare[start:nearest_stop], sentence.lead_in):
        if kind := meanings.analysis_kind(words):
            return kind
    return sentence.setting.labels.analysis


def _is_of_other_studies(sentence: Sentence, clause: Span) -> bool:
    start, stop = clause
    so_far = sentence.lower[:stop]
    if _OURS.search(sentence.lower[start:stop]) or _WE_FIND.search(so_far):
        return False
    part = sentence.setting.part
    cites = part == "introduction" or (part == "discussion" and _CITATION.search(sentence.text))
    return bool(cites or vocabulary.OTHERS.search(so_far))
