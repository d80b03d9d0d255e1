"""The words that count for little in an outcome's name, or for the same as another."""

# These name no outcome.
FUNCTION_WORDS = frozenset(
    """
    a an the of in on at to for by with from and or nor but as than that which who whom whose this these those it its
    their they them there we our ours i was were is are be been being had has have do did does not no so also both each
    either neither between among across within during over into per via vs v versus after before since until when
    while whereas although though however only then thus therefore respectively such same one two three s
    because despite given due
    """.split()
)
# These are said of any outcome, so they count for little in a name.
GENERIC_WORDS = frozenset(
    """
    mean median average total number no count rate score level value index scale change percentage percent proportion
    amount incidence frequency prevalence risk ratio odds hazard relative absolute difference diff effect estimate
    coefficient log sd se iqr ci range n p q t z r b d df point unit kg mg ml mm hg mmhg cm dl ms
    all any cause new participant patient subject people adult group arm control placebo treatment treated intervention
    condition usual care standard drug study trial test outcome end endpoint result analysis measure measured variable
    primary secondary comparison compared compare table figure fig hypothesis null association finding evidence
    significant significantly significance insignificant nonsignificant statistically statistical statistic nominal
    adjusted unadjusted adjustment adjusting corrected uncorrected correction correct correcting multiple multiplicity
    testing holm bonferroni hochberg benjamini fdr fwer method procedure corresponding remain remained survive survived
    held hold reach reached robust reject rejected first second third former latter last longer formally tested
    higher lower greater smaller larger shorter more less fewer increase increased decrease decreased reduce reduced
    reduction improve improved improvement raised lowered rose fell similar differ differed different observed found
    showed shown show reported occurred seen often common frequent likely rank fisher exact wilcoxon mann whitney chi
    anova sided tailed met supported confirmed once again still nevertheless exploratory post hoc
    analysed analyzed analyses
    preregistered registered prespecified planned confirmatory prediction predicted hypotheses hypothesised hypothesized
    contrast criterion threshold critical bar cleared missed short passed win raise raises rise rises cut cuts
    prolonged lengthened shortened affected changed produced led made versus cannot could much slightly somewhat
    markedly substantially numerically marginally nominally better worse superior here now even very about
    """.split()
)
# These are in the names of many outcomes, so they count for less.
COMMON_WORDS = """
    time duration overall clinical use daily postoperative day symptom serum plasma blood final global abundance
    density concentration
"""
# A registry's titles are built of these, which a paper leaves out.
REGISTRY_WORDS = """
    baseline experienced experiencing achieved achieving reported reporting presenting occurring occurrence developed
    assessed assessment evaluated evaluation determined defined least more following during post period visit study
    individuals women men participating completed describing having showing meeting parameters event events episode
    episodes emergent time first overall status up absolute clinically meaningful related associated based
    cumulative transformed postbaseline population set protocol
"""
# Each line's words are one word, for the purpose of matching names.
SYNONYMS = (
    "death mortality died die dying",
    "hospitalisation hospitalization hospitalised hospitalized admission admitted",
    "renal kidney",
    "cardiac heart",
    "duration length",
    "anxiety anxious",
    "sleep slept asleep",
    "child children",
    "earnings wages",
    "hba1c a1c glycated glycosylated",
    "covid sars cov coronavirus",
)
