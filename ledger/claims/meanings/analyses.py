"""Which analysis some words speak of: the main one, a further one, a check, or an interim look.

All text here is in lower case.
"""

from functools import lru_cache

from ledger.claims import vocabulary
from ledger.claims.meanings.roles import is_exploratory
from ledger.claims.phrases import Phrases, not_after
from ledger.model.claims import SOME_INTERIM, AnalysisKind

# "Consistent with the primary analysis" is said of some other analysis.
_COMPARES = (
    "with the",
    "to the",
    "as the",
    "as in the",
    "than the",
    "from the",
    "of the",
    "of our",
    "for the",
    "with our",
)
_NOT_IN_A_COMPARISON = not_after(*(f"{words} " for words in _COMPARES))
_NOT_DENIED = not_after("not ", "non-", "not a ")
_MAIN = Phrases(
    rf"{_NOT_IN_A_COMPARISON}(?:primary|main(?= analysis\)))(?: [\w-]{{1,18}})? analys[ie]s",
    rf"{_NOT_DENIED}confirmatory",
    rf"{_NOT_DENIED}pre-?registered {vocabulary.OUTCOME}",
)
_CALLS_IT_MAIN = ("(", "is the ", "was the ", "as the ")  # "the per-protocol set was the primary analysis"

_FURTHER = Phrases(
    # Other assumptions
    r"sensitivity(?: analys[ie]s| checks?| tests?|$|(?=[:)]))",
    r"robustness|alternative (?:\w{1,14} )?(?:specification|model)s?",
    # Other participants
    r"per[- ]?protocol|pp (?:analysis|population|set)|as[- ]treated|on[- ]treatment|complete[- ]cases?|completers?",
    r"imput(?:ed|ation)|winsori[sz]\w{1,5}|excluding|after (?:exclusion|removing)|restricted to|cace|complier\w{0,2}",
    # Other questions
    r"sub-?(?:groups?|samples?|sets?)|heterogene(?:ity|ous)|moderat(?:ion|ors?|ed)|mediat(?:ion|ors?|ed)|interactions?",
    r"(?:additional|supplementary|supportive|further|ancillary|secondary) analys[ie]s|(?:for|p) trend|interim",
    # Other covariates
    r"crude|unadjusted (?!p\b|q\b)\w{1,12}|uni-?variab?[lt]e",
    r"model \(?(?:[2-9]|ii+|[b-d])|(?:also|further|additionally) adjust\w{0,4}",
    # Other comparisons
    r"within[- ](?:the |each )?(?:groups?|arms?|subjects?)",
    r"intra-? ?group|(?:vs\.?|versus|than|with|to) (?:at |the )?baseline",
    # Other outcomes
    r"safety|adverse|side[- ]effects?|toxicit(?:y|ies)|harms|tolerability|components?",
)
_CHECK = Phrases(
    r"(?:manipulation|attention|comprehension|randomi[sz]ation|balance|sanity|placebo|falsification) (?:check|test)s?",
    r"normality|shapiro|kolmogorov|levene|mauchly|sphericity|homogeneity|proportional[- ]hazards assumption",
    r"goodness[- ]of[- ]fit|cronbach|reliability|attrition|take-?up|first[- ]stage|sample[- ]ratio|a/a test",
    r"intercept|constant|_cons|correlation matrix",
    r"(?:inter-?)?correlations (?:among|between)|^(?:zero-order )?correlations\W*$",
    r"(?:among|of) the (?:covariates|controls)|the covariates?",
    r"(?:as|a) covariates?|^covariates?(?![- ]adjust)|^control variables",
)
_BASELINE = Phrases(
    not_after("from ", "for ", "over ", "since ", "its ") + r"baseline(?!-adjusted)",
    r"balanced?|(?:socio-?)?demographics?",
    r"characteristics|medical history|history of|descriptives?(?: statistics)|summary statistics",
    r"(?:before|prior to|pre-?) ?(?:the )?(?:treatment|intervention|randomi[sz]ation|test)|at (?:entry|enrol?lment)",
)
# With one of these, "baseline" is only one of the times shown, or a covariate.
_BEYOND_BASELINE = Phrases(
    r"chang(?:e|es|ed)|follow-?up|after|post\w{0,14}|end(?:line)?|adjust\w{0,4}|controlling|outcomes",
    r"(?:week|month|day)s? \d+|\d+[- ](?:week|month|day)s?",
)

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_ORDINAL_BEFORE = rf"(?P<ordinal>{'|'.join(_ORDINALS)}) (?:[\w-]{{1,14}} )?"  # the second planned interim analysis
_NUMBER_AFTER = r" (?:analysis|look) (?P<number>[1-9])(?![.,]\d)"  # interim analysis 2
_INTERIM = Phrases(rf"(?:{_ORDINAL_BEFORE})?interim(?:{_NUMBER_AFTER})?")


@lru_cache(maxsize=256)
def analysis_kind(text: str) -> AnalysisKind:
    further = _FURTHER.search(text)
    if main := _MAIN.search(text):
        comes_first = not further or main.start() <= further.start()
        if comes_first or text.endswith(_CALLS_IT_MAIN, 0, main.start()):
            return AnalysisKind.MAIN
    if _CHECK.search(text):
        return AnalysisKind.ASIDE
    if further or is_exploratory(text):
        return AnalysisKind.FURTHER
    if _BASELINE.search(text) and not _BEYOND_BASELINE.search(text):
        return AnalysisKind.ASIDE
    return AnalysisKind.UNLABELLED


def interim_look(text: str) -> int:
    """Find which interim analysis the words speak of: its number, SOME_INTERIM, or 0 for none."""
    look = _INTERIM.search(text) if "interim" in text else None
    if not look:
        return 0
    if look["ordinal"]:
        return _ORDINALS.index(look["ordinal"]) + 1
    return int(look["number"] or SOME_INTERIM)
