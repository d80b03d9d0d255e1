"""What a clause or a cell says of a test's decision."""

import re
import unicodedata
from functools import lru_cache

from ledger.claims import typography, vocabulary
from ledger.claims.meanings.roles import is_exploratory
from ledger.claims.phrases import Phrases
from ledger.model.claims import Says
from ledger.patterns import pattern

_NEAR = 4  # words between a negation or a hedge and what it surely speaks of

_LEVEL_OF_SIGNIFICANCE = Phrases(
    r"significance (?:level|threshold|criteri(?:on|a))",
    r"(?:level|threshold|criteri(?:on|a)) (?:of|for)(?: statistical)? significance",
)
_SIGNIFICANT_IN_ANOTHER_SENSE = Phrases(
    r"(?:clinically|practically|economically|biologically|ecologically|ha?emodynamically) (?:in|non-?)?significant",
    r"(?:clinical|practical|economic|biological|public health) significance",
    r"significance test(?:s|ing)?|tests? (?:of|for) significance",
    r"significant (?:others?|digits?|figures?|role|part|portion|proportion|minority|number|amount|share|burden|threat"
    r"|challenge|concern|problem|cause|source|barrier|limitation|cost|investment|effort|event|storm|implication"
    r"|morbidity|impairment|distress|adverse|side|complication|toxicity|bleeding|disease)s?",
)
_INSIGNIFICANT = pattern(r"(?:in|non-? ?)significan")
_WEAK_EVIDENCE = pattern(r"anecdotal|weak|inconclusive|neither")
_ANY_THRESHOLD = pattern(r"threshold|criteri|cut-?off")
_OF_TESTING = pattern(r"correct|adjust|alpha|α|registered|specified|\bp\b|\.0\d")

# A near miss claims no rejection.
_NEAR_MISS = Phrases(r"approach\w{0,3}|trend\w{0,3}|tend\w{0,5}|verge|close to|near(?:ly|ing)?|almost|towards?")
_MARGINAL = Phrases(r"marginal(?:ly)?|borderline|weakly")
# This denial follows its subject: "a significant difference was not found".
_NOT_FOUND = Phrases(
    r"(?<!data )(?<!results )(?:was|were|is|are|could|ha[sd]|have) (?:not|never)(?: be| been)?"
    r" (?:shown|demonstrated|established|seen|observed|detected|found|reached|achieved|attained|noted|present|evident)",
    r"(?:was|were|is|are) (?:absent|lacking|negligible|lost)|disappeared|vanished",
)
_NO_EFFECT = Phrases(
    r"similar(?! (?:declin|decreas|increas|reduc|improv|effect|result|pattern|benefit))|comparable",
    r"unchanged|unaffected|unrelated|flat|equally|indistinguishable|null|inconclusive|unproven",
    r"negligible|f[ae]lls? short|nowhere near",
    _NOT_FOUND.source,
    r"little|imprecise(?:ly)?|uncertain|unclear|numerically|close to zero|includes? (?:zero|no effect)|n\.?s\.?",
)
_BARE_DENIAL = pattern(r"^\W*(?:\w+ )?(?:not|nor|neither)\b|\b(?:not|none)\W*$")  # but not sleep; but sleep did not
# These may be denied without the word "significant": "no difference", "no evidence of an effect".
_DENIABLE = Phrases(
    vocabulary.EFFECT.source, r"differences?|different|effects?|evidence|changed?|association|impact|respond|move"
)
_BEFORE_AN_ADJECTIVE = pattern(r"(?:\b(?:of|for|in|the)|operative) $")  # "postoperative delayed union"
_FOUND_TO = pattern(r"(?:found|shown|(?:appear|seem|prov)\w+|led) to $")

# A cell in a column of decisions holds little more than one of these.
_CELL_NO = Phrases(
    r"no|n|not|non(?!-?inferior)|none|false|falsch|faux|fail(?:s|ed)?",
    r"accept(?:ed)?|retain(?:ed)?|ns|n\.s\.?|negative|neutral",
    r"uncertain|inconclusive|unsupported|unconfirmed|unproven|null|(?:in|non-?)significant|cannot|0(?:\.0)?|[✗✘×❌○]",
)
_CELL_YES = Phrases(
    r"yes|y|true|wahr|vrai|reject(?:s|ed)?|significant|sig\.?|discovery|pass(?:es|ed)?|crossed|1(?:\.0)?|[✓✔✅●]",
    r"(?:up|down)(?:-?regulated)?|harm(?:ful)?|differen(?:t|ce)",
)
_CELL_SUPPORTED = Phrases(
    r"supported|confirmed|met|achieved|shown|demonstrated|established|positive|success(?:ful)?|win(?:ner)?",
    r"superior(?:ity)?|non-?inferior(?:ity)?|equivalent|benefit|effective|efficacious|improved|favou?rs",
)
_CELL_UNTESTED = Phrases(r"not (?:assessed|applicable|reached)|descriptive|filtered|nt|nominal|not confirmatory")
_CELL_DASH = pattern(r"[-—.†+]+|n/?a|nan")
_START_OF_A_REMARK = pattern(r" ?[(;,]")  # Significant (no harm)
_NULL_AS_SUBJECT = pattern(r"^(?:h0|null(?: hypothesis)?) (?=\w)")  # H0 rejected
_EMOJI_STYLE = "\ufe0f"  # an unseen character that may follow a tick


def decision_in(clause: str) -> Says:
    """Read one clause, which must be in lower case."""
    text = _SIGNIFICANT_IN_ANOTHER_SENSE.blank(clause)
    text = _LEVEL_OF_SIGNIFICANCE.pattern.sub("alpha threshold", text)
    if vocabulary.UNTESTED.search(text):
        return Says.UNTESTED
    if null := vocabulary.NULL_SUPPORTED.search(text):
        is_hedged = _is_negated(text, null.start()) or _WEAK_EVIDENCE.search(text)
        return Says.NO_EFFECT if is_hedged else Says.NULL_SUPPORTED

    significance = vocabulary.SIGNIFICANCE.search(text)
    support = vocabulary.SUPPORT.search(text)
    if significance and significance["exceeded"]:
        # A p-value above its threshold has failed. But what is "not above" one may be an effect as well.
        return Says.NOTHING if _is_negated(text, significance.end()) else Says.NO_EFFECT
    if significance and _is_of_testing(text, significance[0]):
        affirmed = Says.SUPPORTED if support else Says.SIGNIFICANT
        return _as_qualified(text, significance, affirmed, denied=Says.NOT_SIGNIFICANT)
    if support and not significance:
        return _as_qualified(text, support, Says.SUPPORTED, denied=Says.UNSUPPORTED)
    return _effect_in(text)


def _is_of_testing(text: str, phrase: str) -> bool:
    """Tell a test from patients, who meet criteria too, and whose values pass thresholds."""
    if "significan" in text or not _ANY_THRESHOLD.search(phrase):
        return True
    return bool(vocabulary.MULTIPLICITY.search(text) or _OF_TESTING.search(text))


def _as_qualified(text: str, phrase: re.Match[str], affirmed: Says, denied: Says) -> Says:
    """Read a phrase such as "significant" together with the negations and hedges around it."""
    if _INSIGNIFICANT.match(phrase[0]):
        return denied
    distance = _words_since_negation(text, phrase.end())
    if distance is not None:
        is_near = distance <= _NEAR + len(phrase[0].split())
        return denied if is_near else Says.NOTHING  # a far one may be of something else: "those who did not smoke had"
    if _NOT_FOUND.search(text[phrase.end() :]):
        return denied
    if vocabulary.NOMINAL.search(text):
        return Says.NOMINAL
    just_before = " ".join(text[: phrase.start()].split()[-_NEAR:])
    if _NEAR_MISS.search(just_before):
        return Says.NO_EFFECT
    if _MARGINAL.search(just_before):
        return Says.MARGINAL
    return affirmed


def _effect_in(text: str) -> Says:
    """Read a clause that speaks of no test, such as "pain fell" or "sleep was similar"."""
    if vocabulary.NOMINAL.search(text):
        return Says.NOMINAL
    if _NO_EFFECT.search(text) or _BARE_DENIAL.search(text):
        return Says.NO_EFFECT
    for word in _DENIABLE.finditer(text):
        distance = _words_since_negation(text, word.start())
        if distance is not None:
            return Says.NO_EFFECT if distance <= _NEAR else Says.NOTHING
        if _states_an_effect(word[0], before=text[: word.start()]):
            return Says.NOTHING if _NEAR_MISS.search(text) else Says.EFFECT
    return Says.NOTHING


def _states_an_effect(word: str, before: str) -> bool:
    is_an_adjective = word.endswith(("ed", "more")) and _BEFORE_AN_ADJECTIVE.search(before)
    is_a_purpose = before.endswith(" to ") and not _FOUND_TO.search(before)  # "given to reduce pain"
    return bool(vocabulary.EFFECT.search(word)) and not is_an_adjective and not is_a_purpose


def _is_negated(text: str, position: int) -> bool:
    return _words_since_negation(text, position) is not None


def _words_since_negation(text: str, position: int) -> int | None:
    """Count the words between the last negation and a position. None means that no negation reaches so far."""
    negations = list(vocabulary.NEGATION.finditer(text[:position]))
    if not negations:
        return None
    if negations[0][0] in ("neither", "none"):  # these deny all that follows
        return 0
    last = negations[-1]
    between = text[last.end() : position]
    opens_the_clause = len(text[: last.start()].split()) <= 1
    is_over_a_list = re.search(r"\b(?:or|nor)\b", between)  # "did not alter pain, sleep or mood"
    if "," in between and not opens_the_clause and not is_over_a_list:
        return None
    return len(between.split())


@lru_cache(maxsize=4096)
def decision_in_cell(cell: str) -> Says | None:
    """Read a cell in a column of decisions. None means that it is unclear."""
    text = typography.lowered(unicodedata.normalize("NFKC", cell)).strip(f" \t{_EMOJI_STYLE}")
    if not text or is_exploratory(text):
        return Says.NOTHING
    if _CELL_DASH.fullmatch(text):
        return Says.DASH
    if vocabulary.UNTESTED.search(text) or _CELL_UNTESTED.search(text):
        return Says.NOMINAL if "significant" in text else Says.UNTESTED

    answer = _START_OF_A_REMARK.split(text)[0]
    if vocabulary.NULL_SUPPORTED.search(answer) or answer == "h0 supported":
        return Says.NO_EFFECT if "anecdotal" in text else Says.NULL_SUPPORTED
    answer = _NULL_AS_SUBJECT.sub("", answer)
    speaks_of_support = _CELL_SUPPORTED.search(answer)
    if _CELL_NO.search(answer):
        return Says.UNSUPPORTED if speaks_of_support else Says.NOT_SIGNIFICANT
    if vocabulary.NOMINAL.search(text):
        return Says.NOMINAL
    if _NEAR_MISS.search(answer):
        return None
    if speaks_of_support:
        return Says.SUPPORTED
    if _CELL_YES.search(answer) or _MARGINAL.search(answer) or re.fullmatch(r"\*+", answer):
        return Says.SIGNIFICANT
    return None
