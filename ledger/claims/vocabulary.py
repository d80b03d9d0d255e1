"""The words by which a paper is understood. Each table lists regular expressions for lower-case text.

Every gap in them is bounded, so that the time to search a text grows in step with its length.
"""

import re
from collections.abc import Iterator

from ledger.model.claims import Measure, Part
from ledger.patterns import pattern


class Phrases:
    """Any of some phrases, as whole words."""

    def __init__(self, *phrases: str) -> None:
        self.source = f"(?:{'|'.join(phrases)})"
        self.pattern = pattern(rf"(?<!\w){self.source}(?!\w)")

    def search(self, text: str) -> re.Match[str] | None:
        return self.pattern.search(text)

    def every(self, text: str) -> Iterator[re.Match[str]]:
        return self.pattern.finditer(text)

    def blank(self, text: str) -> str:
        """The text with spaces in their place, so that positions in it still hold."""
        return self.pattern.sub(lambda phrase: " " * len(phrase[0]), text)


def _within(words: int) -> str:
    """A space, and up to so many words after it."""
    return rf" (?:[^ ]{{1,30}} ){{0,{words}}}?"


NUMBER_WORDS = {
    **{word: n for n, word in enumerate("one two three four five six seven eight nine ten eleven twelve".split(), 1)},
    **{"fourteen": 14, "fifteen": 15, "sixteen": 16, "eighteen": 18, "twenty": 20, "thirty": 30, "sixty": 60},
    "ninety": 90,
}
COUNT = rf"(?:\d{{1,7}}|{'|'.join(NUMBER_WORDS)})"
OUTCOME = (
    r"(?:outcome|end[- ]?point|hypothes[ie]s|metric|objective|measure|variable|test|prediction|comparison|response)s?"
)
THRESHOLD = r"(?:thresholds?|criteri(?:on|a)|critical values?|bar|cut-?offs?|boundary)"
REGISTERED = r"(?:pre-?registered|registered|pre-?specified|planned|confirmatory)"

# Decisions

SIGNIFICANCE = Phrases(
    r"(?:in|non-? ?)?significan(?:t|tly|ce)",
    r"reject(?:s|ed)?(?: the)? (?:null|h0)",
    r"null(?: hypothes[ie]s)? (?:was|were|is|are)(?: not)? rejected",
    rf"(?:surviv|withst[ao]{{1,2}}n?d|pass|h[eo]ld|remain|robust)\w{{0,3}}{_within(4)}(?:correction|adjustment)",
    r"statistically (?:different|distinguishable|reliable|detectable|meaningful)",
    r"statistical differences?",
    rf"(?:me+t|reach|clear|pass|cross|surviv|miss|short of|below|under|beat)\w{{0,3}}{_within(4)}{THRESHOLD}",
    rf"(?P<failed>(?:exceed|above|over|outside)\w{{0,3}}{_within(4)}{THRESHOLD})",
)
SUPPORT = Phrases(
    rf"(?:met|meets?|achieved|reached|hit){_within(5)}(?:outcome|end[- ]?point|objective)s?",
    r"(?:was|were|is|are|been)(?: \w{1,12})? (?:met|supported|confirmed|superior|non-?inferior)",
    rf"(?:support|confirm|corroborat)(?:s|ed|ing|es)?(?: for)?{_within(3)}(?:hypothes[ie]s|predictions?|h\d[a-z]?)",
    rf"(?:show|demonstrat|establish|confirm|prov)\w{{0,3}}"
    rf"(?:{_within(2)}(?:superiority|non-?inferiority)|(?: the)? efficacy)",
    r"(?:superiority|non-?inferiority) (?:was|is)(?: \w{1,12})? (?:shown|demonstrated|established)",
    r"superior to",
)
NULL_SUPPORTED = Phrases(
    rf"(?:support|favou?r|evidence (?:for|in))\w{{0,3}}{_within(4)}"
    r"(?:null(?! hypothes[ie]s of)|h0|absence|no (?:effect|difference))",
    r"null(?: hypothesis)? (?:(?:was|is)(?: \w{1,12}ly)? )?(?:supported|favou?red)|evidence of absence",
)
# Where a Bayes factor is given, these claim an effect.
BAYESIAN_SUPPORT = Phrases(
    r"(?:moderate|substantial|strong|decisive|extreme|compelling|clear) (?:evidence|support) (?:for|in|that|of)"
)
EQUIVALENT = Phrases(
    r"(?:was|were|is|are|statistically|practically) equivalent",
    r"(?:show|establish|demonstrat|confirm)\w{0,3} equivalence",
    r"equivalence (?:was|is) (?:shown|established|demonstrated|confirmed)",
)
SUPERIOR = Phrases(
    r"(?:was|were|is|are)(?: also)? superior|(?:show|establish|demonstrat|confirm)\w{0,3} superiority",
    r"significantly (?:better|lower|higher|faster|improved|reduced|increased)"
    r"(?! than (?:the |its |our )?(?:[\w.-]{1,18} ){0,3}(?:margin|bound|limit|threshold))",
)
# These say that a result went as it was meant to, if something else says that there is one.
AS_PREDICTED = Phrases(
    r"as (?:we )?(?:hypothesi[sz]ed|predicted|expected)",
    r"(?:consistent|in line|in keeping) with (?:our|the)(?: \w{1,14})? (?:hypothes[ie]s|predictions?)",
    r"(?:consistent|in line) with h(?:ypothesis )?\d",
    r"(?:supporting|confirming|in support of) h(?:ypothesis )?\d[a-z]?",
)
AGAINST_PREDICTION = Phrases(
    r"contrary|opposite|unexpected(?:ly)?|surprising(?:ly)?|instead|revers(?:e|ed|al)",
    rf"against{_within(3)}(?:predict|hypothes|expect|direction|h\d)\w{{0,6}}",
)
LEVEL_OF_SIGNIFICANCE = Phrases(
    r"significance (?:level|threshold|criteri(?:on|a))",
    r"(?:level|threshold|criteri(?:on|a)) (?:of|for)(?: statistical)? significance",
)
# "Significant" in another sense than the statistician's.
PLAIN_SIGNIFICANT = Phrases(
    r"(?:clinically|practically|economically|biologically|ecologically|ha?emodynamically) (?:in|non-?)?significant",
    r"(?:clinical|practical|economic|biological|public health) significance",
    r"significance test(?:s|ing)?|tests? (?:of|for) significance",
    r"significant (?:others?|digits?|figures?|role|part|portion|proportion|minority|number|amount|share|burden|threat"
    r"|challenge|concern|problem|cause|source|barrier|limitation|cost|investment|effort|event|storm|implication"
    r"|morbidity|impairment|distress|adverse|side|complication|toxicity|bleeding|disease)s?",
)
NEGATION = Phrases(
    r"not(?! only)|no(?!\.)|never|neither|nor|none|cannot|nothing|\w{2,6}n't",
    r"without(?= (?:an?|any|reaching|being|statistical(?:ly)?|significan\w{1,3})\b)",
    r"fail(?:s|ed|ing)?|lack(?:s|ed|ing)?|absence|lost|los(?:es|ing)|short of|miss(?:es|ed)|unable",
    r"far from|nowhere near|(?:wrong|premature|misleading) to",
)
# A near miss, which claims no rejection.
NEAR_MISS = Phrases(r"approach\w{0,3}|trend\w{0,3}|tend\w{0,5}|verge|close to|near(?:ly|ing)?|almost|towards?")
MARGINAL = Phrases(r"marginal(?:ly)?|borderline|weakly")
NOMINAL = Phrases(
    r"nominal(?! (?:\([^()]{1,20}\) |(?:and|or) ordinal )?(?:variable|data|scale|categor|wage|income|price|gdp|terms))",
    r"nominally",
    rf"(?:before|prior to|without){_within(3)}(?:correction|correcting|adjustment|adjusting)",
    r"(?:not|un-?) ?(?:been )?(?:adjusted|corrected|controlled) for multipl\w{1,8}",
    r"(?:at|on|in|by) (?:the |an? )?(?:uncorrected|unadjusted)",
    r"descriptive(?:ly| only| purposes)|(?:are|is|as|purely) descriptive|for description",
    r"no(?: \w{1,14})? (?:claims?|conclusions?)|without any claim|confirms? nothing|not confirmatory",
    rf"(?:testing|sequence|hierarchy){_within(2)}(?:stopped|ended|ceased|halted)|gate{_within(2)}(?:closed|shut)",
)
UNTESTED = Phrases(
    r"(?<!has )(?<!have )(?:not|never)(?: (?:\w{2,12}ly|be|therefore|then|further)){0,2} tested|untested",
    r"no formal (?:\w{1,12} )?test(?:s|ing)?",
)
# A denial that follows its subject: "a significant difference was not found".
NOT_FOUND = Phrases(
    r"(?<!data )(?<!results )(?:was|were|is|are|could|ha[sd]|have) (?:not|never)(?: be| been)?"
    r" (?:shown|demonstrated|established|seen|observed|detected|found|reached|achieved|attained|noted|present|evident)",
    r"(?:was|were|is|are) (?:absent|lacking|negligible|lost)|disappeared|vanished",
)
NO_EFFECT = Phrases(
    r"similar(?! (?:declin|decreas|increas|reduc|improv|effect|result|pattern|benefit))|comparable",
    r"unchanged|unaffected|unrelated|flat|equally|indistinguishable|null|inconclusive|unproven",
    r"negligible|f[ae]lls? short|nowhere near",
    NOT_FOUND.source,
    r"little|imprecise(?:ly)?|uncertain|unclear|numerically|close to zero|includes? (?:zero|no effect)|n\.?s\.?",
)
RISES = Phrases(r"increas(?:e|es|ed|ing)|rais(?:e|es|ed)|ris(?:e|es)|rose|boost(?:s|ed)?|(?:prolong|lengthen)(?:s|ed)?")
FALLS = Phrases(
    r"(?:reduc|decreas|declin)(?:e|es|ed|ing)|reductions?|lower(?:s|ed)|cuts?|f[ae]ll|falls|dropped",
    r"(?:shorten|prevent|protect)(?:s|ed)?",
)
HELPS = Phrases(r"improv\w{1,6}|benefi\w{1,6}|effective|efficacious|help(?:s|ed)?|protect\w{0,3}")
MORE = Phrases(r"higher|greater|more|larger|longer")
LESS = Phrases(r"lower|less|fewer|smaller|shorter")
EFFECT = Phrases(
    *(table.source for table in (RISES, FALLS, MORE, LESS)),
    r"(?:improv|enhanc|alleviat|reliev|restor|promot|extend|delay|worsen|outperform|affect|predict)(?:e|es|ed|s)?",
    r"improvements?|better|worse|faster|slower|effective|efficacious|benefit(?:s|ed)?|beneficial|gains?|advantage",
    r"differ(?:s|ed)?|(?:associated|correlated) with|related to",
)
# What may be denied without the word "significant": "no difference", "no evidence of an effect".
CONTRAST = Phrases(EFFECT.source, r"differences?|different|effects?|evidence|changed?|association|impact|respond|move")

# A cell in a column of decisions holds little more than one of these.
CELL_NO = Phrases(
    r"no|n|not|non(?!-?inferior)|none|false|falsch|faux|fail(?:s|ed)?",
    r"accept(?:ed)?|retain(?:ed)?|ns|n\.s\.?|negative|neutral",
    r"uncertain|inconclusive|unsupported|unconfirmed|unproven|null|(?:in|non-?)significant|cannot|0(?:\.0)?|[✗✘×❌○]",
)
CELL_YES = Phrases(
    r"yes|y|true|wahr|vrai|reject(?:s|ed)?|significant|sig\.?|discovery|pass(?:es|ed)?|crossed|1(?:\.0)?|[✓✔✅●]",
    r"(?:up|down)(?:-?regulated)?|harm(?:ful)?|differen(?:t|ce)",
)
CELL_SUPPORTED = Phrases(
    r"supported|confirmed|met|achieved|shown|demonstrated|established|positive|success(?:ful)?|win(?:ner)?",
    r"superior(?:ity)?|non-?inferior(?:ity)?|equivalent|benefit|effective|efficacious|improved|favou?rs",
)
CELL_UNTESTED = Phrases(r"not (?:assessed|applicable|reached)|descriptive|filtered|nt|nominal|not confirmatory")

# Clauses

VERB = Phrases(
    r"was|were|is|are|be|been|had|has|have|did|does|do|would|will|should|may|might|could|can|cannot",
    r"(?:remain|show|report|occurr?|suggest|confirm|indicat|fail|reach|surviv|produc|yield|seem|appear)(?:e|es|ed|s)?",
    r"(?:improv|enhanc|reduc|increas|decreas|declin|rais|chang|correlat|prolong|shorten|delay|worsen)(?:es|ed|s)",
    r"(?:includ|exclud)es|went|left(?= .{1,80}untested)",
    r"lowered|lowers|differ(?:s|ed)?|affected|predicted|rose|fell",
    r"cut|held|met|found|find|led|felt|made|saw|gave|stopped|ended",
    r"(?:in|non-?)?significant(?:ly)?|(?<=, )(?:suggesting|confirming|showing|indicating|supporting)",
)
# A new clause starts at each of these.
CONTRASTING = Phrases(
    r"(?<!not only )(?<!all )but(?! also)|whereas|whil(?:e|st)",
    r"(?:al)?though|yet|despite|unlike|(?<!all )except|apart from|because",
    r"in contrast (?:to|with)",
    r"with(?: no| little|out (?:an?|any|significantly)| an? (?:trend|numerical|non-?significant))",
    r"and(?= significantly )|(?<=, )not|and not",
    r"nor(?= (?:did|was|were|is|are|does|do))|regardless of|independent(?:ly)? of",
)
LIKEWISE = Phrases(r"^\W*(?:and )?(?:(?:so|as|nor|neither) (?:did|was|were|is|are|does|do)|likewise|the same was true)")
PLURAL = Phrases(r"both|all|neither|none|these|they|each")

# Roles and kinds of analysis

_DEGREE = rf"[°º](?:(?<=^..)$|(?= {OUTCOME}))"  # "1°" alone in a cell, or "2° endpoints"
PRIMARY = rf"(?:(?:co-?)?primary|1{_DEGREE})"
SECONDARY = rf"(?:(?:key )?secondary|2{_DEGREE})"
# What follows either of those where it gives a role, as it does not in "primary care".
AS_A_ROLE = (
    r"(?! (?:school|care|education|prevention))(?= ?(?:$|[^\w -]|- )| (?:and|or|was|were|is|are|in|for|ones?)\b"
    rf"|(?:[ -][\w-]{{1,16}}){{0,3}}? "
    rf"(?:{OUTCOME}|analys[ie]s|famil\w+|results?|aims?|composite|contrasts?|efficacy)\b)"
)
EXPLORATORY = (
    r"(?<!non-)(?<!no )(?<!not )(?:explorator(?:y|ily)(?! (?:laparo|thoraco|surg|behavio|activity|factor))"
    r"|hypothesis-generating|unplanned(?! (?!analys|compar|contrast|test|outcome|and )\w)|unregistered"
    r"|tertiary(?! (?:care|cent|hosp|refer|educ))"
    r"|post[- ]?hoc(?! (?:tests?(?! of )|testing|comparisons?|correction|tukey|bonferroni|pairwise|contrasts?))"
    r"|(?:not|non)[- ]pre-?(?:specified|registered)|not registered)"
)
MAIN_ANALYSIS = Phrases(
    r"(?<!with the )(?<!to the )(?<!as the )(?<!as in the )(?<!than the )(?<!from the )(?<!of the )(?<!of our )"
    r"(?<!for the )(?<!with our )(?:primary|main(?= analysis\)))(?: [\w-]{1,18})? analys[ie]s",
    rf"(?<!not )(?<!non-)(?<!not a )confirmatory|(?<!not )(?<!non-)(?<!not a )pre-?registered {OUTCOME}",
)
FURTHER_ANALYSIS = Phrases(
    r"sensitivity(?: analys[ie]s| checks?| tests?|$|(?=[:)]))",
    r"robustness|alternative (?:\w{1,14} )?(?:specification|model)s?",
    r"per[- ]?protocol|pp (?:analysis|population|set)|as[- ]treated|on[- ]treatment|complete[- ]cases?|completers?",
    r"imput(?:ed|ation)|winsori[sz]\w{1,5}|excluding|after (?:exclusion|removing)|restricted to|cace|complier\w{0,2}",
    r"sub-?(?:groups?|samples?|sets?)|heterogene(?:ity|ous)|moderat(?:ion|ors?|ed)|mediat(?:ion|ors?|ed)|interactions?",
    r"(?:additional|supplementary|supportive|further|ancillary|secondary) analys[ie]s|(?:for|p) trend|interim",
    r"crude|unadjusted (?!p\b|q\b)\w{1,12}|uni-?variab?[lt]e",
    r"model \(?(?:[2-9]|ii+|[b-d])|(?:also|further|additionally) adjust\w{0,4}",
    r"within[- ](?:the |each )?(?:groups?|arms?|subjects?)",
    r"intra-? ?group|(?:vs\.?|versus|than|with|to) (?:at |the )?baseline",
    r"safety|adverse|side[- ]effects?|toxicit(?:y|ies)|harms|tolerability|components?",
)
CHECK = Phrases(
    r"(?:manipulation|attention|comprehension|randomi[sz]ation|balance|sanity|placebo|falsification) (?:check|test)s?",
    r"normality|shapiro|kolmogorov|levene|mauchly|sphericity|homogeneity|proportional[- ]hazards assumption",
    r"goodness[- ]of[- ]fit|cronbach|reliability|attrition|take-?up|first[- ]stage|sample[- ]ratio|a/a test",
    r"intercept|constant|_cons|correlation matrix",
    r"(?:inter-?)?correlations (?:among|between)|^(?:zero-order )?correlations\W*$",
    r"(?:among|of) the (?:covariates|controls)|the covariates?",
    r"(?:as|a) covariates?|^covariates?(?![- ]adjust)|^control variables",
)
BASELINE = Phrases(
    r"(?<!from )(?<!for )(?<!over )(?<!since )(?<!its )baseline(?!-adjusted)|balanced?|(?:socio-?)?demographics?",
    r"characteristics|medical history|history of|descriptives?(?: statistics)|summary statistics",
    r"(?:before|prior to|pre-?) ?(?:the )?(?:treatment|intervention|randomi[sz]ation|test)|at (?:entry|enrol?lment)",
)
# With one of these, "baseline" is only one of the times shown, or a covariate.
BEYOND_BASELINE = Phrases(
    r"chang(?:e|es|ed)|follow-?up|after|post\w{0,14}|end(?:line)?|adjust\w{0,4}|controlling|outcomes",
    r"(?:week|month|day)s? \d+|\d+[- ](?:week|month|day)s?",
)
COVARIATES = Phrases(
    rf"(?:adjust|controll?)(?:ed|ing|ment|s)?{_within(1)}for (?!multipl|the (?:family|false|number))\w{{1,20}}",
    r"covariates?|confound\w{2,3}|ancova|multi-?variab?[lt]e|adjusted (?:hr|or|rr|odds|hazard|risk|mean|difference)",
)
# Rows that a regression table has beside its outcomes.
USUAL_COVARIATES = Phrases(r"^(?:age|sex|gender|female|male|education|race|ethnicity|site|cent(?:re|er)|pretest)")
# What follows one of these in a sentence is supposed, and not found.
SUPPOSED = Phrases(
    r"(?<!as )(?<!as we )(?:hypothesi[sz]ed?|predict(?:ed)?|expect(?:ed)?|anticipated?|assum(?:e|ed|ing)) that",
    r"(?<!as )we (?:had )?(?:hypothesi[sz]ed|predicted|expected|anticipated)(?= (?:an?|no|significant\w*) )",
    r"(?:hypothesis|prediction) (?:was|is) that|whether|if|unless|^h(?:ypothesis )?\d[a-z]?:|^had|future",
)
# These make their own clause a supposition.
MODALS = Phrases(
    r"would|will|should|may|might|could(?! not)|can(?! not)|aim(?:s|ed)?|designed to|(?:expected|hypothesi[sz]ed) to",
    r"to (?:detect|test|determine|assess|evaluate|examine|investigate|compare)|needed|required",
)
POWER = Phrases(r"power(?:ed)?|sample size|to detect")
# "P < .05 was considered significant" reports no result.
DEFINITION = Phrases(
    r"(?:consider|deem|regard|declar|accept|defin|interpret|denot|judg|assum)\w{0,4}"
    r"(?= (?:[\w-]{1,14} ){0,6}significan)",
    r"(?:indicat|call|treat)\w{0,3}(?= (?:as|an? \w{1,14}|statistical|statistically) ?significan)",
    r"(?:taken|set)(?= (?:as|to|at) .{0,40}significan)",
    r"significan(?:ce|t)(?= (?:\w{1,12} ){0,3}"
    r"(?:set (?:at|to|as)|defined|accepted|(?:when|if)(?: the| its)?(?: [\w-]{1,12})? [pq])\b)",
    r"significance (?:level|threshold)|level of (?:statistical )?significance|threshold (?:of|was|for)|only p",
)
OTHERS = Phrases(
    r"(?:previous|prior|earlier|other|another|recent|past|published|several|many|some|existing|observational)"
    rf"{_within(2)}(?:stud(?:y|ies)|trials?|research|work|reports?|authors|findings|evidence|experiments?|literature)",
    r"et al|and colleagues|meta-?analys[ie]s|systematic review|previously|(?:has|have) been (?:shown|reported|found)",
    r"they (?:found|reported|showed|observed)|(?:their|that) (?:study|trial)|known to",
)
OURS = Phrases(r"we|ours?|here|(?:this|the present|the current) (?:study|trial|experiment|paper)")

# Families

MULTIPLICITY = Phrases(
    r"multiplicity|multiple[- ](?:hypothes[ie]s[- ])?(?:test(?:s|ing)|comparisons?|hypotheses|inference|outcomes)",
    r"family-? ?wise|fwer|fdr|false[- ]discovery|q-?values?|sharpened",
    r"holm|bonferroni|hochberg|benjamini|hommel|[sš]id[aá]k|bh|romano|westfall|tukey|dunnett",
)
# The longer names come first, since each is taken out of the text once found.
PROCEDURES = {
    "bky": Phrases(r"benjamini\W{1,3}krieger\W{1,3}(?:and |& )?yekutieli|bky|sharpened"),
    "by": Phrases(r"benjamini(?:\W{1,3}| and | & )yekutieli"),
    "e-bh": Phrases(r"e-bh|e-benjamini\W{1,3}hochberg"),
    "bh": Phrases(r"benjamini(?:\W{1,3}| and | & )hochberg|(?<!tree-)bh"),
    "holm-sidak": Phrases(r"holm\W{1,3}[sš][ií]d[aá]k"),
    "holm": Phrases(
        r"holm(?:'s)?(?:\W{1,3}(?:sequential |step-?down )?bonferroni)?|bonferroni\W{1,3}holm",
        r"(?:sequential(?:ly rejective)?|step-?(?:down|wise)) bonferroni|bonferroni step-?down",
    ),
    "hochberg": Phrases(r"hochberg(?:\W{1,3}bonferroni)?|step-?up bonferroni|bonferroni\W{1,3}hochberg"),
    "hommel": Phrases(r"hommel"),
    "sidak": Phrases(r"[sš][ií]d[aá]k"),
    "bonferroni": Phrases(r"bonferroni"),
    "storey": Phrases(r"storey(?:'s)? (?:q|method|procedure)"),
    "romano-wolf": Phrases(r"romano(?:\W{1,3}| and | & )wolf"),
    "westfall-young": Phrases(r"westfall(?:\W{1,3}| and )young"),
    "tukey": Phrases(r"tukey"),
    "dunnett-stepdown": Phrases(r"step-? ?down dunnett|dunnett(?:'s)? step-? ?down|dunnett\W{1,3}tamhane"),
    "dunnett": Phrases(r"dunnett"),
    "fixed-sequence": Phrases(r"fixed[- ]sequence|hierarchical (?:testing|test(?:ing)? (?:procedure|strategy))"),
    "none": Phrases(
        rf"no{_within(1)}(?:correction|adjustment)s?{_within(2)}for multipl\w{{1,8}}",
        rf"no multiplicity (?:correction|adjustment)|not (?:adjust|correct)(?:ed)?{_within(2)}for multipl\w{{1,8}}",
    ),
}
CRITERIA = {
    "fwer": Phrases(r"fwer|family-? ?wise"),
    "fdr": Phrases(r"fdr|false[- ]discovery rate"),
    "fdx": Phrases(r"fdx|exceedance"),
    "per-test": Phrases(r"per[- ]?(?:test|comparison)"),
}
ORDER = Phrases(
    r"in (?:that|this|the following)(?: \w{1,12})? (?:order|sequence)",
    r"(?:fixed|hierarchical|testing|pre-?(?:specified|defined|determined)) (?:order|sequence)",
    r"tested (?:\w{1,14} ){0,3}(?:first|in order|in sequence)|hierarchical(?= .{0,200}(?:then|followed by))",
    r"order of testing|hierarch(?:y|ically)|tested sequentially",
)
SIDES = Phrases(r"(?:one|two|1|2)[- ](?:sided|tailed)")
_CHANGED = (
    r"(?:chang(?:ed|e)|amend\w{0,5}|switch\w{0,3}|revis\w{1,3}|redefin\w{1,5}|original(?:ly)?|initially|deviat\w{1,4})"
)
OUTCOME_CHANGED = Phrases(
    rf"(?!change (?:in|from|of|score)){_CHANGED}{_within(9)}(?:primary|secondary) {OUTCOME}",
    rf"(?:primary|secondary) {OUTCOME}{_within(2)}(?:was|were|been){_within(1)}(?!change\b){_CHANGED}",
)
SIDED = {
    1: Phrases(
        r"(?:one|1|single)[- ](?:sided|tail(?:ed|s)?)",
        r"(?<!non-)(?:uni)?directional(?= (?:\w{1,12} )?(?:test|hypoth|predict))",
    ),
    2: Phrases(r"(?:two|2)[- ](?:sided|tailed)"),
}
CORRECTED = Phrases(
    MULTIPLICITY.source,
    r"greenhouse|huynh|geisser|yates|scheff[eé]|games\W{1,3}howell|fwe|ε|epsilon",
    r"(?:continuity|sphericity)[- ]correct\w{2,4}",
    r"(?:corrected|adjusted)(?=\W{1,2}ps?\b)|(?:(?<=\d, )|(?<=\d \())corrected|(?:after|with) correction",
)
# With one of these, a p need not come from the tables of its statistic.
NOT_FROM_THE_STATISTIC = Phrases(
    r"permut\w{1,6}|bootstrap\w{0,4}|exact|monte[- ]carlo|resampl\w{1,3}|cluster\w{0,4}|tost",
    r"randomi[sz]ation (?:test|inference)",
    r"adf|dickey|unit[- ]root|phillips|kpss|cointegrat\w{2,3}|mantel tests?|permanova|spatial",
)
REVERSED = Phrases(
    r"minus|subtract\w{0,3}|revers\w{1,3}|reciprocal|favou?r\w{0,3}|reductions?|decreases?|improvements?"
)
PERCENT = Phrases(r"per ?cent(?:age)?|pp|p\.p\.|points?|pts?|bps|per 10{0,2},?000")

# The more particular names come first. Capitals tell an odds ratio, OR, from the word, so `quantities` spells it out.
MEASURES = {
    Measure.STANDARDISED: Phrases(
        r"relative (?:lift|change|difference|increase|decrease|effect|(?:risk )?reduction)s?|(?:vaccine )?efficacy|nnt",
        r"standardi[sz]ed(?: \w{1,12}){0,2}|smd|effect sizes?|(?:cohen|hedges)(?:'s?)? [dfg]z?|[dg]z?|β|beta",
        r"(?:partial )?(?:η|ω|eta)[ -]?(?:p|g)?(?:²|2|squared)?p?|r²|r2|(?:cram[eé]r's )?v|φ",
    ),
    Measure.LOGARITHM: Phrases(r"(?:log|ln)[ (-]{1,2}(?:(?:\w{1,10} )?ratios?|odds|[hr]r|relative risks?)"),
    Measure.HAZARD_RATIO: Phrases(r"hazard ratios?|a?hrs?"),
    Measure.ODDS_RATIO: Phrases(r"odds ratios?|aor"),
    Measure.RISK_RATIO: Phrases(r"risk ratios?|relative risks?|a?rrs?(?<!arr)"),
    Measure.RATIO: Phrases(r"ratios?|irr|(?<!log )(?<!log2 )(?<!log₂ )fold[- ]changes?"),
    Measure.DIFFERENCE: Phrases(r"differences?|diff|md|rd|arr"),
    Measure.ESTIMATE: Phrases(r"estimates?|effects?|coefficients?|coef|slope|lift|itt|ate|b|r|rs|ρ|rho|correlations?"),
}

# The parts of a paper, by their headings.
PARTS: dict[Part, Phrases] = {
    "conclusion": Phrases(r"conclu(?:sions?|ding)|^interpretation$"),
    "results": Phrases(r"results?|findings"),
    "discussion": Phrases(r"discussion|limitations"),
    "methods": Phrases(r"methods?|methodology|materials|design|procedures?|statistical analys[ie]s|empirical strategy"),
    "introduction": Phrases(
        r"introduction|background|literature|related work|^(?:objectives?|aims?|purpose|hypotheses)$"
    ),
}
SUMMARY = Phrases(r"abstract|^summary$|highlights|key (?:points|messages|findings)|tl;dr")
