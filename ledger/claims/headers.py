"""What a column's header means, in the words of statistics packages and of journals."""

import re
from functools import lru_cache

from ledger.claims import typography
from ledger.claims.phrases import any_of
from ledger.frames.numbers import LOG_SCALES
from ledger.patterns import pattern
from ledger.procedures import Procedure, registry

# By role, the headers as `key` gives them. Within a role, the earlier ones are the more specific.
KEYS_BY_ROLE = {
    "id": "id hypothesisid testid hypothesis",
    "name": "variantid snp markername geneid ensemblgeneid ensemblid rsid probeid probe featureid feature gene "
    "genes genename genesymbol symbol transcript protein term outcome outcomes outcomemeasure endpoint "
    "endpoints metric measure variable predictor parameter name marker comparison contrast source test",
    "label": "label",
    "family": "family",
    "status": "status role type analysistype",
    "p": "p pval pvalue pvalues pvals punc sig sig2tailed sig1tailed prob pt pz pf prt prz prf prchi prchisq "
    "probf probt probchisq pwald plrt pscore pnom rawp praw twosidedp onesidedp "
    "siga sigb sigc sigd sigfchange unadj emp1 pboltlmm pboltlmminf pfisher",
    "neg_log10_p": "log10p neglog10p neglog10pvalue minuslog10p mlog10p nlog10p log10pvalue neglogp",
    "e": "e evalue evalues eval",
    "log_e": "loge logevalue lne",
    "log10_e": "log10e log10evalue",
    "w": "w wstatistic wscore knockoffscore knockoffstatistic",
    "bf10": "bf10 bf bayesfactor bayesfactor10 bayesfactorbf10",
    "bf01": "bf01 bayesfactor01 bayesfactorbf01",
    "log_bf10": "logbf10 logbf lnbf10 lnbf",
    "adjusted": "adjusted adj q qval qvalue qvalues padj pcorr fdr fwer svalue emp2 bonf sidakss sidaksd",
    "decision": "decision rejected reject rejecth0 rejectnull significant significance issignificant signif "
    "discovery supported confirmed conclusion result verdict finding interpretation de deg diffexpressed",
    "estimate": "estimate est effect effectsize log2foldchange logfc avglog2fc avglogfc log2fc beta coef coefficient "
    "or oddsratio hr hazardratio rr riskratio relativerisk rateratio difference diff meandifference "
    "meandiff meandifferenceij riskdifference treatmentdifference treatmenteffect lift",
    "lower": "lower conflow cilower cilow lowerci lowerbound lowerlimit lcl l95 cil 0025 lower95 lwr ll llci",
    "upper": "upper confhigh ciupper cihigh upperci upperbound upperlimit ucl u95 cir 0975 upper95 upr ul ulci",
    "interval": "interval ci confidenceinterval",
    "n": "n obsct nmiss samplesize",
    "statistic": "statistic stat t z f tstat zstat tvalue zvalue fvalue zscore tscore chisq chi2 lr waldstat "
    "tratio zratio tstatistic zstatistic teststatistic",
    "level": "level alpha fdrlevel alphalevel significancelevel",
    "procedure": "procedure correction adjustment adjustmentmethod correctionmethod",
    "criterion": "criterion",
    "tests": "tests familysize",
    "discoveries": "discoveries",
    "look": "look",
    "rank": "rank",
    "threshold": "threshold",
    "weight": "weight weights",
    "plan": "plan planhash",
}
# These are looked for in results alone, and only in columns that have none of the roles above.
_SUPPORTING_NAMES = {
    "se": "se stderr stderror standarderror lfcse sebeta stderrordifference",
    "df": "df dof degreesoffreedom dferror dfresid dfresidual dendf ddf",
    "events": "events nevents nevent numberofevents deaths",
    "n_control": "ncontrol nctrl controln nplacebo",
}
EVIDENCE_ROLES = ("p", "e", "w", "bf10", "bf01", *LOG_SCALES)
"""The roles of the raw values that tests are decided by."""
OUTCOMES = (*EVIDENCE_ROLES, "adjusted", "decision", "estimate", "lower", "upper", "statistic")
"""The roles of the columns that show how tests came out."""


def _roles_by_key(names: dict[str, str]) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role, keys in names.items():
        roles |= dict.fromkeys(keys.split(), role)
    return roles


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ROLES = _roles_by_key(KEYS_BY_ROLE)
_SUPPORTING_ROLES = _roles_by_key(_SUPPORTING_NAMES)

_RANKS_AS_NAMES = {name: rank for rank, name in enumerate(KEYS_BY_ROLE["name"].split())}
_LONGEST = 200  # characters
_WORD = pattern(r"[^\W_]+")

# These are single words of a header.
_P = _word_set("p pval pvals pvalue pvalues sig")
_ADJUSTED = _word_set(
    "adj adjust adjusted corr corrected correction fdr fwer q qvalue padj fdrp tukey dunnett scheffe howell"
)
_RAW = _word_set("raw unadjusted uncorrected unadj unc nominal observed")
_COVARIATES = _word_set("covariate covariates model multivariable multivariate baseline age sex")
_FILLERS = _word_set("value values val two one 1 2 sided tailed exact test log rank")
_OF_ANY_P = _P | _ADJUSTED | _RAW | _FILLERS
_OTHER_QUESTION = _word_set("interaction heterogeneity het hwe local threshold boundary method log10 log2 ln")
_ESTIMATES = _word_set("difference differences diff ratio estimate coefficient hr ahr aor rr irr md smd lfc fold beta")
_NOT_ESTIMATES = _word_set("se sd error err std t z f likelihood")

# These match a header as it is printed.
_R_QUANTILE = pattern(r"X?(2|97)[.,]5(?: ?%|\.\.)")  # 2.5 %, X97.5..
_STATSMODELS_QUANTILE = pattern(r"(\[)0\.0\d+|0\.9\d+\]")  # [0.025 and 0.975]
_INTERVAL_SUFFIX = pattern(  # the end of "HR (95% CI)"
    r"\s*[\s(\[,]\s*(?:[\d.]+\s*%\s*)?(?:CI|confidence interval|interval)\b.*$", re.IGNORECASE
)
_BRACKETS = pattern(r"\(.*\)")
_BRACKETS_OR_TIME = pattern(r"\(.*\)|\b(at|after)\b.*")  # the end of "Difference at 6 months"
_ODDS_RATIO = pattern(r"\bOR\b")

# These match a header's key.
_SPSS_METHOD = any_of("asymp(?:totic)?", "exact", "approx(?:imate)?", "montecarlo", r"(?=sig\w*(?:sided|tailed))")
_SPSS_SIDES = r"[12]{1,2}(?:sided|tailed)(?:test|sig)?"
_SPSS_FOOTNOTES = r"[a-d]{0,2}"
# Asymptotic Significance (2-sided); Exact Sig. [2*(1-tailed Sig.)]b
_SPSS_P = pattern(rf"{_SPSS_METHOD}sig(?:nificance)?(?:{_SPSS_SIDES})?{_SPSS_FOOTNOTES}")
_INTERVAL = pattern(r"\d*(ci|confidenceinterval)\d*")  # 95% CI
_BOUND = pattern(r"\d*(?:ci|confidenceinterval)?\d*(lower|upper)\d*(?:ci|bound|limit)?\d*")  # 95% CI lower bound
_ADJUSTED_P = pattern(r"(adj|adjusted|corrected|fdr)p(val|value)?|p(val|value)?(adj|adjusted|fdr)")  # adjPval, pFDR
_DECISION = pattern(r"significan|reject|supported|surviv(es|ed)")


@lru_cache(maxsize=4096)
def role(header: str) -> str | None:
    """Give a key of KEYS_BY_ROLE, or None. An adjusted column is never taken for a raw p, nor the reverse."""
    is_of_stars = header.startswith("**p")  # as plotastic heads them
    if len(header) > _LONGEST or is_of_stars:
        return None
    header_key = key(header)
    if header_key in _ROLES:
        return _ROLES[header_key]
    if header_key in ("", "by"):  # only its capitals tell Benjamini-Yekutieli from the word
        return "adjusted" if header.strip() == "BY" else None
    if by_form := _role_by_form(header.strip(), header_key):
        return by_form
    words = _words(header)
    if _asks_another_question(words, header_key):
        return "estimate" if "fold" in words else None
    return _role_of_a_p(header, header_key) or _role_by_words(header, header_key)


def supporting_role(header: str) -> str | None:
    return _SUPPORTING_ROLES.get(key(header))


def rank_as_a_name(header: str) -> int:
    """Sort columns of names by this: "Gene ID" comes before "Variable", and an unknown header comes last."""
    return _RANKS_AS_NAMES.get(key(header), len(_RANKS_AS_NAMES))


def key(header: str) -> str:
    """Keep only the letters and digits, in lower case: "Adj. P-value" gives "adjpvalue"."""
    return "".join(_words(header))


def procedure_in(header: str) -> Procedure | None:
    """Find the correction that a header such as "Holm-adjusted p" names."""
    name = " ".join([word for word in _words(header) if word not in _OF_ANY_P])
    procedure = registry.called(name) if name else None
    if procedure and procedure.shape == "flat" and procedure.criterion != "per-test":  # so not "No." or "Graph"
        return procedure
    return None


@lru_cache(maxsize=4096)
def _words(header: str) -> tuple[str, ...]:
    text = typography.base_letters(header).replace("α", "alpha").lower().replace("β", "beta")
    return tuple(_WORD.findall(text))


def _role_by_form(header: str, header_key: str) -> str | None:
    """Know the headers that have a fixed form, with room for a level or a footnote."""
    if quantile := _R_QUANTILE.fullmatch(header):
        return "lower" if quantile[1] == "2" else "upper"
    if quantile := _STATSMODELS_QUANTILE.fullmatch(header):
        return "lower" if quantile[1] else "upper"
    if _SPSS_P.fullmatch(header_key):
        return "p"
    if _INTERVAL.fullmatch(header_key):
        return "interval"
    if bound := _BOUND.fullmatch(header_key):
        return bound[1]
    return None


def _asks_another_question(words: tuple[str, ...], header_key: str) -> bool:
    """This is true of "P for interaction" and of "log p-value", neither of which is the p-value of the row's test."""
    is_a_logged_p = "log" in words and "rank" not in words and "pval" in header_key
    return is_a_logged_p or not _OTHER_QUESTION.isdisjoint(words)


def _role_of_a_p(header: str, header_key: str) -> str | None:
    """Give "p" or "adjusted" for a header of p-values, and None for any other."""
    words = _words(header)
    ends_as_a_p = words[-1] in _P or words[-1] in _FILLERS
    if _DECISION.search(header_key) and not ends_as_a_p:  # Significant at p < .05
        return None
    mentions_p = "pval" in header_key or not _P.isdisjoint(words)
    if _RAW.isdisjoint(words):
        if procedure_in(header) or procedure_in(header_key.removeprefix("p")):  # Holm p; pholm
            return "adjusted"
        if not _ADJUSTED.isdisjoint(words) and _COVARIATES.isdisjoint(words):  # a p adjusted for age is still raw
            names_nothing_else = (_ADJUSTED | _FILLERS).issuperset(words)
            return "adjusted" if mentions_p or names_nothing_else else None
    if _ADJUSTED_P.fullmatch(header_key):
        return "adjusted"
    if "pval" in header_key or (mentions_p and _is_about_its_p(header)):
        return "p"
    return None


def _is_about_its_p(header: str) -> bool:
    """This is true of "Wald p" and "P for trend". It is false of "p_control", which is more likely a proportion."""
    words = _words(header)
    outside_brackets = _words(_BRACKETS.sub("", header)) or words
    ends_with_p = outside_brackets[-1] in _P
    starts_with_p = len(words) > 1 and words[0] in _P and words[1] in ("for", "ratio", "at")
    return ends_with_p or starts_with_p or (_P | _RAW | _FILLERS).issuperset(words)


def _role_by_words(header: str, header_key: str) -> str | None:
    without_interval = _INTERVAL_SUFFIX.sub("", header)
    core = _BRACKETS_OR_TIME.sub("", without_interval)
    role_of_core = _ROLES.get(key(core))
    if role_of_core in ("estimate", "decision", "name", "level"):
        return role_of_core
    if _DECISION.search(header_key):
        return "decision"
    words = _words(header)
    is_a_coefficient = without_interval != header and key(without_interval) == "b"  # B (95% CI)
    names_an_estimate = is_a_coefficient or not _ESTIMATES.isdisjoint(words) or _ODDS_RATIO.search(header)
    if names_an_estimate and _NOT_ESTIMATES.isdisjoint(words):
        return "estimate"
    return None
