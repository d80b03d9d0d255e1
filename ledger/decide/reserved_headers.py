"""The headers that a plan may not filter or weight by.

This decides whether a stored plan is valid, so nothing here may change, however many more headers the readers learn.
"""

import re

# The evidence, the adjusted value, the decision, the estimate with its interval, and the test statistic.
_OUTCOME_HEADERS = frozenset(
    """
    p pval pvalue pvalues pvals punc sig sig2tailed sig1tailed prob pt pz pf prt prz prf prchi prchisq probf probt
    probchisq pwald plrt pscore pnom rawp praw twosidedp onesidedp
    log10p neglog10p neglog10pvalue minuslog10p mlog10p nlog10p log10pvalue neglogp
    e evalue evalues eval loge logevalue lne log10e log10evalue
    w wstatistic wscore knockoffscore knockoffstatistic
    adjusted adj q qval qvalue qvalues padj pcorr fdr fwer svalue
    decision rejected reject rejecth0 rejectnull significant significance issignificant signif discovery supported
    confirmed conclusion result verdict finding interpretation de deg diffexpressed
    estimate est effect effectsize log2foldchange logfc avglog2fc avglogfc log2fc beta coef coefficient or oddsratio hr
    hazardratio rr riskratio relativerisk rateratio difference diff meandifference meandiff meandifferenceij
    riskdifference treatmentdifference treatmenteffect lift
    lower conflow cilower cilow lowerci lowerbound lowerlimit lcl l95 cil 0025 lower95 lwr ll llci
    upper confhigh ciupper cihigh upperci upperbound upperlimit ucl u95 cir 0975 upper95 upr ul ulci
    statistic stat t z f tstat zstat tvalue zvalue fvalue zscore tscore chisq chi2 lr waldstat
    """.split()
)


def header_key(header: str) -> str:
    """Two headers with one key are the same header: case and punctuation do not count."""
    return re.sub(r"[\W_]", "", header.lower())


def is_outcome(header: str) -> bool:
    is_column_of_stars = header.startswith("**p")
    return header_key(header) in _OUTCOME_HEADERS and not is_column_of_stars and len(header) <= 200
