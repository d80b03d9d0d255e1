"""What a column's header means, in the words of statistics packages and of journals."""

import re
import unicodedata
from functools import lru_cache

from ledger.patterns import pattern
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
SUPPORTING = {
    "se": "se stderr stderror standarderror lfcse sebeta stderrordifference",
    "df": "df dof degreesoffreedom dferror dfresid dfresidual dendf ddf",
    "events": "events nevents nevent numberofevents deaths",
    "n_control": "ncontrol nctrl controln nplacebo",
}
EVIDENCE = ("p", "neg_log10_p", "e", "log_e", "log10_e", "w", "bf10", "bf01", "log_bf10")
OUTCOMES = (*EVIDENCE, "adjusted", "decision", "estimate", "lower", "upper", "statistic")

_ROLES = {name: role for role, names in NAMES.items() for name in names.split()}


def supporting_role(header: str) -> str | None:
    return next((role for role, names in SUPPORTING.items() if key(header) in names.split()), None)


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_P = _set("p pval pvals pvalue pvalues sig")
_ADJUSTED = _set(
    "adj adjust adjusted corr corrected correction fdr fwer q qvalue padj fdrp tukey dunnett scheffe howell"
)
_RAW = _set("raw unadjusted uncorrected unadj unc nominal observed")
_COVARIATES = _set("covariate covariates model multivariable multivariate baseline age sex")  # adjusted, but still raw
_PLAIN = _set("value values val two one 1 2 sided tailed exact test log rank")
_OTHER_QUESTION = _set("interaction heterogeneity het hwe local threshold boundary method log10 log2 ln")
_ESTIMATES = _set("difference differences diff ratio estimate coefficient hr ahr aor rr irr md smd lfc fold beta")
_NOT_ESTIMATES = _set("se sd error err std t z f likelihood")
_DECISION = pattern(r"significan|reject|supported|surviv(es|ed)")
_SPSS_P = pattern(  # Asymptotic Significance (2-sided); Exact Sig. [2*(1-tailed Sig.)]b
    r"(?:asymp(?:totic)?|exact|approx(?:imate)?|montecarlo|(?=sig\w*(?:sided|tailed)))sig(?:nificance)?"
    r"(?:[12]{1,2}(?:sided|tailed)(?:test|sig)?)?[a-d]{0,2}"
)
_INTERVAL = pattern(r"\s*[\s(\[,]\s*(?:[\d.]+\s*%\s*)?(?:CI|confidence interval|interval)\b.*$", re.IGNORECASE)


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
    if quantile := re.fullmatch(r"X?(2|97)[.,]5(?: ?%|\.\.)", header.strip()):  # as R's confint heads them
        return "lower" if quantile[1] == "2" else "upper"
    if bracket := re.fullmatch(r"(\[)0\.0\d+|0\.9\d+\]", header.strip()):  # as statsmodels does
        return "lower" if bracket[1] else "upper"
    if _SPSS_P.fullmatch(key(header)):
        return "p"
    parts = set(words(header))
    if re.fullmatch(r"\d*(ci|confidenceinterval)\d*", key(header)):
        return "interval"
    if bound := re.fullmatch(r"\d*(?:ci|confidenceinterval)?\d*(lower|upper)\d*(?:ci|bound|limit)?\d*", key(header)):
        return bound[1]
    if parts & _OTHER_QUESTION or ("log" in parts and "rank" not in parts and "pval" in key(header)):
        return "estimate" if "fold" in parts else None
    return _p_like(header, parts) or _by_its_words(header, parts)


def _p_like(header: str, parts: set[str]) -> str | None:
    said, named = words(header), procedure_in(header) or procedure_in(key(header).removeprefix("p"))
    says_p = bool(parts & _P) or "pval" in key(header)
    if _DECISION.search(key(header)) and said[-1] not in _P | _PLAIN:
        return None  # 'Significant at p < .05'
    if (parts & _ADJUSTED or named) and not parts & _RAW and (named or not parts & _COVARIATES):
        return "adjusted" if says_p or named or parts <= _ADJUSTED | _PLAIN else None
    if re.fullmatch(r"(adj|adjusted|corrected|fdr)p(val|value)?|p(val|value)?(adj|adjusted|fdr)", key(header)):
        return "adjusted"
    # 'Wald p' and 'P for trend' are p-values; p_control is more likely a proportion.
    outside = words(re.sub(r"\(.*\)", "", header)) or said
    names_p = outside[-1] in _P or (said[0] in _P and said[1:2] in (("for",), ("ratio",), ("at",)))
    return "p" if says_p and (names_p or parts <= _P | _RAW | _PLAIN or "pval" in key(header)) else None


def _by_its_words(header: str, parts: set[str]) -> str | None:
    bare = _INTERVAL.sub("", header)
    plain = _ROLES.get(key(re.sub(r"\(.*\)|\b(at|after)\b.*", "", bare)))
    if plain in ("estimate", "decision", "name", "level"):
        return plain
    if _DECISION.search(key(header)):
        return "decision"
    says_estimate = parts & _ESTIMATES or re.search(r"\bOR\b", header) or (bare != header and key(bare) == "b")
    return "estimate" if says_estimate and not parts & _NOT_ESTIMATES else None
