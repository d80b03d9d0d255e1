"""What a column's header means, in the words of statistics packages and of journals."""

import re
import unicodedata
from functools import lru_cache

from ledger.procedures import Procedure, registry

# Letters and digits only, in lower case. Within a role, earlier names are the more specific.
NAMES = {
    "id": "id hypothesisid testid hypothesis",
    "name": "variantid snp markername geneid ensemblgeneid ensemblid rsid probeid probe featureid feature gene "
    "genes genename genesymbol symbol transcript protein term outcome outcomes outcomemeasure endpoint "
    "endpoints metric measure variable predictor parameter name marker comparison contrast source test",
    "label": "label",
    "family": "family",
    "status": "status role type analysistype",
    "p": "p pval pvalue pvalues pvals punc sig sig2tailed sig1tailed prob pt pz pf prt prz prf prchi prchisq "
    "probf probt probchisq pwald plrt pscore pnom rawp praw twosidedp onesidedp",
    "neg_log10_p": "log10p neglog10p neglog10pvalue minuslog10p mlog10p nlog10p log10pvalue neglogp",
    "e": "e evalue evalues eval",
    "log_e": "loge logevalue lne",
    "log10_e": "log10e log10evalue",
    "w": "w wstatistic wscore knockoffscore knockoffstatistic",
    "adjusted": "adjusted adj q qval qvalue qvalues padj pcorr fdr fwer svalue",
    "decision": "decision rejected reject rejecth0 rejectnull significant significance issignificant signif "
    "discovery supported confirmed conclusion result",
    "estimate": "estimate est effect effectsize log2foldchange logfc avglog2fc avglogfc log2fc beta coef coefficient "
    "or oddsratio hr hazardratio rr riskratio relativerisk rateratio difference diff meandifference "
    "meandiff meandifferenceij riskdifference treatmentdifference treatmenteffect lift",
    "lower": "lower conflow cilower cilow lowerci lowerbound lowerlimit lcl l95 cil 0025 lower95 lwr",
    "upper": "upper confhigh ciupper cihigh upperci upperbound upperlimit ucl u95 cir 0975 upper95 upr",
    "interval": "interval ci confidenceinterval",
    "n": "n obsct nmiss nobs samplesize",
    "statistic": "statistic stat t z f tstat zstat tvalue zvalue fvalue zscore tscore chisq chi2 lr waldstat",
    "level": "level alpha",
    "procedure": "procedure correction",
    "criterion": "criterion",
    "tests": "tests familysize",
    "discoveries": "discoveries",
    "look": "look",
    "rank": "rank",
    "threshold": "threshold",
    "weight": "weight weights",
    "plan": "plan planhash",
}
EVIDENCE = ("p", "neg_log10_p", "e", "log_e", "log10_e", "w")
OUTCOMES = (*EVIDENCE, "adjusted", "decision", "estimate", "lower", "upper", "statistic")

_ROLES = {name: role for role, names in NAMES.items() for name in names.split()}
_P = {"p", "pval", "pvals", "pvalue", "pvalues", "sig"}
_ADJUSTED = {
    "adj",
    "adjust",
    "adjusted",
    "corr",
    "corrected",
    "fdr",
    "fwer",
    "q",
    "qvalue",
    "padj",
    "tukey",
    "fdrp",
}
_RAW = {"raw", "unadjusted", "uncorrected", "unadj", "unc", "nominal", "observed"}
_PLAIN = {"value", "values", "val", "two", "one", "1", "2", "sided", "tailed", "exact", "test", "log", "rank"}
_OTHER_QUESTION = {
    "interaction",
    "heterogeneity",
    "het",
    "hwe",
    "local",
    "threshold",
    "boundary",
    "method",
    "log10",
}
_INTERVAL = re.compile(r"\s*[\s(\[,]\s*(?:[\d.]+\s*%\s*)?(?:CI|confidence interval|interval)\b.*$", re.IGNORECASE)


@lru_cache(maxsize=4096)
def words(header: str) -> tuple[str, ...]:
    plain = unicodedata.normalize("NFKD", re.sub("[ᵃ-ᵿʰ-ʸᶜ-ᶿ⁰¹²³⁴-⁹]", "", header)).replace("α", "alpha")
    return tuple(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", plain).lower().replace("β", "beta")))


def key(header: str) -> str:
    return "".join(words(header))


def procedure_in(header: str) -> Procedure | None:
    """The correction that a header such as 'Holm-adjusted p' names."""
    rest = [word for word in words(header) if word not in _P | _ADJUSTED | _PLAIN | _RAW]
    named = registry.called(" ".join(rest)) if rest else None
    return named if named and named.shape == "flat" and named.criterion != "per-test" else None  # not 'No.' or 'Graph'


@lru_cache(maxsize=4096)
def role(header: str) -> str | None:
    """A key of NAMES, or None. An adjusted column is never a raw p, and a raw one never adjusted."""
    if len(header) > 200 or header.startswith("**p"):  # plotastic's column of stars
        return None
    if found := _ROLES.get(key(header)):
        return found
    if key(header) in ("", "by"):
        return "adjusted" if header.strip() == "BY" else None
    parts = set(words(header))
    if re.fullmatch(r"\d*(ci|confidenceinterval)\d*", key(header)):
        return "interval"
    if bound := re.fullmatch(r"\d*(?:ci|confidenceinterval)?\d*(lower|upper)\d*(?:ci|bound|limit)?\d*", key(header)):
        return bound[1]
    if _ROLES.get(key(re.sub(r"\(.*\)|^adjusted ", "", _INTERVAL.sub("", header), flags=re.I))) == "estimate":
        return "estimate"
    return None if parts & _OTHER_QUESTION else _p_like(header, parts)


def _p_like(header: str, parts: set[str]) -> str | None:
    says_p = bool(parts & _P)
    corrected = parts & _ADJUSTED or procedure_in(header) or procedure_in(key(header).removeprefix("p"))
    if corrected and not parts & _RAW:
        bare = procedure_in(header) or procedure_in(key(header).removeprefix("p")) or parts <= _ADJUSTED | _PLAIN
        return "adjusted" if says_p or bare else None
    if re.fullmatch(r"(adj|adjusted|corrected|fdr)p(val|value)?|p(val|value)?(adj|adjusted|fdr)", key(header)):
        return "adjusted"
    if says_p and (parts <= _P | _RAW | _PLAIN or "pval" in key(header)):
        return "p"
    outside = key(re.sub(r"\(.*\)|\b(at|after)\b.*", "", header))
    return _ROLES[outside] if _ROLES.get(outside) in ("p", "decision", "name", "level") else None
