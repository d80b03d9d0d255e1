"""The words that several readers of a paper share, as patterns for text in lower case.

Words that only one reader looks for stand beside that reader.
"""

from ledger.claims.phrases import Phrases, any_of, within

# Pieces from which longer patterns are built

NUMBER_WORDS = {
    "one": 1,
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "seven": 7,
    "eight": 8,
    "nine": 9,
    "ten": 10,
    "eleven": 11,
    "twelve": 12,
    "fourteen": 14,
    "fifteen": 15,
    "sixteen": 16,
    "eighteen": 18,
    "twenty": 20,
    "thirty": 30,
    "sixty": 60,
    "ninety": 90,
}
COUNT = any_of(r"\d{1,7}", *NUMBER_WORDS)  # 12; twelve
OUTCOME = (
    r"(?:outcome|end[- ]?point|hypothes[ie]s|metric|objective|measure|variable|test|prediction|comparison|response)s?"
)
THRESHOLD = r"(?:thresholds?|criteri(?:on|a)|critical values?|bar|cut-?offs?|boundary)"
REGISTERED = r"(?:pre-?registered|registered|pre-?specified|planned|confirmatory)"

_DEGREE_SIGN = rf"[°º](?:(?<=^..)$|(?= {OUTCOME}))"  # "1°" alone in a cell, or "2° endpoints"
PRIMARY = rf"(?:(?:co-?)?primary|1{_DEGREE_SIGN})"
SECONDARY = rf"(?:(?:key )?secondary|2{_DEGREE_SIGN})"
UNPLANNED = r"(?<!non-)(?<!no )(?<!not )" + any_of(
    r"explorator(?:y|ily)(?! (?:laparo|thoraco|surg|behavio|activity|factor))",  # but not "exploratory laparotomy"
    r"hypothesis-generating",
    r"unplanned(?! (?!analys|compar|contrast|test|outcome|and )\w)",  # but not "unplanned admissions"
    r"unregistered",
    r"tertiary(?! (?:care|cent|hosp|refer|educ))",
    # The post hoc tests that follow an analysis of variance may well have been planned.
    r"post[- ]?hoc(?! (?:tests?(?! of )|testing|comparisons?|correction|tukey|bonferroni|pairwise|contrasts?))",
    r"(?:not|non)[- ]pre-?(?:specified|registered)",
    r"not registered",
)

# Decisions

_TO_SURVIVE = r"(?:surviv|withst[ao]{1,2}n?d|pass|h[eo]ld|remain|robust)\w{0,3}"
_TO_REACH = r"(?:me+t|reach|clear|pass|cross|surviv|miss|short of|below|under|beat)\w{0,3}"
_TO_EXCEED = r"(?:exceed|above|over|outside)\w{0,3}"
_TO_SHOW = r"(?:show|establish|demonstrat|confirm)\w{0,3}"

# These speak of significance, whether to affirm it or to deny it.
SIGNIFICANCE = Phrases(
    r"(?:in|non-? ?)?significan(?:t|tly|ce)",
    r"reject(?:s|ed)?(?: the)? (?:null|h0)",
    r"null(?: hypothes[ie]s)? (?:was|were|is|are)(?: not)? rejected",
    rf"{_TO_SURVIVE}{within(4)}(?:correction|adjustment)",  # survived Holm's correction
    r"statistically (?:different|distinguishable|reliable|detectable|meaningful)",
    r"statistical differences?",
    rf"{_TO_REACH}{within(4)}{THRESHOLD}",  # met the corrected threshold
    rf"(?P<exceeded>{_TO_EXCEED}{within(4)}{THRESHOLD})",  # was above its threshold
)
# These speak of a hypothesis that came true.
SUPPORT = Phrases(
    rf"(?:met|meets?|achieved|reached|hit){within(5)}(?:outcome|end[- ]?point|objective)s?",  # met its endpoint
    r"(?:was|were|is|are|been)(?: \w{1,12})? (?:met|supported|confirmed|superior|non-?inferior)",
    rf"(?:support|confirm|corroborat)(?:s|ed|ing|es)?(?: for)?{within(3)}(?:hypothes[ie]s|predictions?|h\d[a-z]?)",
    r"(?:show|demonstrat|establish|confirm|prov)\w{0,3}"
    + any_of(rf"{within(2)}(?:superiority|non-?inferiority)", r"(?: the)? efficacy"),  # showed clear superiority
    r"(?:superiority|non-?inferiority) (?:was|is)(?: \w{1,12})? (?:shown|demonstrated|established)",
    r"superior to",
)
NULL_SUPPORTED = Phrases(
    rf"(?:support|favou?r|evidence (?:for|in))\w{{0,3}}{within(4)}"
    r"(?:null(?! hypothes[ie]s of)|h0|absence|no (?:effect|difference))",  # evidence for the null
    r"null(?: hypothesis)? (?:(?:was|is)(?: \w{1,12}ly)? )?(?:supported|favou?red)",
    r"evidence of absence",
)
EQUIVALENT = Phrases(
    r"(?:was|were|is|are|statistically|practically) equivalent",
    rf"{_TO_SHOW} equivalence",
    r"equivalence (?:was|is) (?:shown|established|demonstrated|confirmed)",
)
_THAN_THE_MARGIN = r" than (?:the |its |our )?(?:[\w.-]{1,18} ){0,3}(?:margin|bound|limit|threshold)"
SUPERIOR = Phrases(
    r"(?:was|were|is|are)(?: also)? superior",
    rf"{_TO_SHOW} superiority",
    rf"significantly (?:better|lower|higher|faster|improved|reduced|increased)(?!{_THAN_THE_MARGIN})",
)
AGAINST_PREDICTION = Phrases(
    r"contrary|opposite|unexpected(?:ly)?|surprising(?:ly)?|instead|revers(?:e|ed|al)",
    rf"against{within(3)}(?:predict|hypothes|expect|direction|h\d)\w{{0,6}}",
)
NEGATION = Phrases(
    r"not(?! only)|no(?!\.)|never|neither|nor|none|cannot|nothing|\w{2,6}n't",
    r"without(?= (?:an?|any|reaching|being|statistical(?:ly)?|significan\w{1,3})\b)",
    r"fail(?:s|ed|ing)?|lack(?:s|ed|ing)?|absence|lost|los(?:es|ing)|short of|miss(?:es|ed)|unable",
    r"far from|nowhere near|(?:wrong|premature|misleading) to",
)

# These follow "nominal" in its other senses: "nominal and ordinal data", "nominal wages".
_NOMINAL_THINGS = (
    r"(?:\([^()]{1,20}\) |(?:and|or) ordinal )?(?:variable|data|scale|categor|wage|income|price|gdp|terms)"
)
# These say that a p-value claims no rejection under the study's correction.
NOMINAL = Phrases(
    rf"nominal(?! {_NOMINAL_THINGS})",
    r"nominally",
    rf"(?:before|prior to|without){within(3)}(?:correction|correcting|adjustment|adjusting)",
    r"(?:not|un-?) ?(?:been )?(?:adjusted|corrected|controlled) for multipl\w{1,8}",
    r"(?:at|on|in|by) (?:the |an? )?(?:uncorrected|unadjusted)",  # at the uncorrected level
    r"descriptive(?:ly| only| purposes)|(?:are|is|as|purely) descriptive|for description",
    r"no(?: \w{1,14})? (?:claims?|conclusions?)|without any claim|confirms? nothing|not confirmatory",
    rf"(?:testing|sequence|hierarchy){within(2)}(?:stopped|ended|ceased|halted)",
    rf"gate{within(2)}(?:closed|shut)",
)
UNTESTED = Phrases(
    r"(?<!has )(?<!have )(?:not|never)(?: (?:\w{2,12}ly|be|therefore|then|further)){0,2} tested",  # not formally tested
    r"untested",
    r"no formal (?:\w{1,12} )?test(?:s|ing)?",
)

_TO_CONSIDER = r"(?:consider|deem|regard|declar|accept|defin|interpret|denot|judg|assum)\w{0,4}"
_IF_P = r"(?:when|if)(?: the| its)?(?: [\w-]{1,12})? [pq]"  # if the adjusted p
# These say what counts as significant, and report no result.
DEFINITION = Phrases(
    rf"{_TO_CONSIDER}(?= (?:[\w-]{{1,14}} ){{0,6}}significan)",  # P < .05 was considered significant
    r"(?:indicat|call|treat)\w{0,3}(?= (?:as|an? \w{1,14}|statistical|statistically) ?significan)",
    r"(?:taken|set)(?= (?:as|to|at) .{0,40}significan)",  # was taken to indicate significance
    rf"significan(?:ce|t)(?= (?:\w{{1,12}} ){{0,3}}(?:set (?:at|to|as)|defined|accepted|{_IF_P})\b)",
    r"significance (?:level|threshold)|level of (?:statistical )?significance|threshold (?:of|was|for)|only p",
)

# Effects

RISES = Phrases(r"increas(?:e|es|ed|ing)|rais(?:e|es|ed)|ris(?:e|es)|rose|boost(?:s|ed)?|(?:prolong|lengthen)(?:s|ed)?")
FALLS = Phrases(
    r"(?:reduc|decreas|declin)(?:e|es|ed|ing)|reductions?|lower(?:s|ed)|cuts?|f[ae]ll|falls|dropped",
    r"(?:shorten|prevent|protect)(?:s|ed)?",
)
HELPS = Phrases(r"improv\w{1,6}|benefi\w{1,6}|effective|efficacious|help(?:s|ed)?|protect\w{0,3}")
MORE = Phrases(r"higher|greater|more|larger|longer")
LESS = Phrases(r"lower|less|fewer|smaller|shorter")
EFFECT = Phrases(
    RISES.source,
    FALLS.source,
    MORE.source,
    LESS.source,
    r"(?:improv|enhanc|alleviat|reliev|restor|promot|extend|delay|worsen|outperform|affect|predict)(?:e|es|ed|s)?",
    r"improvements?|better|worse|faster|slower|effective|efficacious|benefit(?:s|ed)?|beneficial|gains?|advantage",
    r"differ(?:s|ed)?|(?:associated|correlated) with|related to",
)
# With one of these, the words give an estimate its sign.
REVERSED = Phrases(
    r"minus|subtract\w{0,3}|revers\w{1,3}|reciprocal|favou?r\w{0,3}|reductions?|decreases?|improvements?"
)
# These show that a stretch of words is a clause, and not an item of a list.
VERB = Phrases(
    r"was|were|is|are|be|been|had|has|have|did|does|do|would|will|should|may|might|could|can|cannot",
    r"(?:remain|show|report|occurr?|suggest|confirm|indicat|fail|reach|surviv|produc|yield|seem|appear)(?:e|es|ed|s)?",
    r"(?:improv|enhanc|reduc|increas|decreas|declin|rais|chang|correlat|prolong|shorten|delay|worsen)(?:es|ed|s)",
    r"(?:includ|exclud)es|went|left(?= .{1,80}untested)",
    r"lowered|lowers|differ(?:s|ed)?|affected|predicted|rose|fell",
    r"cut|held|met|found|find|led|felt|made|saw|gave|stopped|ended",
    r"(?:in|non-?)?significant(?:ly)?|(?<=, )(?:suggesting|confirming|showing|indicating|supporting)",
)

# Analyses

COVARIATES = Phrases(
    rf"(?:adjust|controll?)(?:ed|ing|ment|s)?{within(1)}for (?!multipl|the (?:family|false|number))\w{{1,20}}",
    r"covariates?|confound\w{2,3}|ancova|multi-?variab?[lt]e|adjusted (?:hr|or|rr|odds|hazard|risk|mean|difference)",
)
POWER = Phrases(r"power(?:ed)?|sample size|to detect")

_EARLIER = r"(?:previous|prior|earlier|other|another|recent|past|published|several|many|some|existing|observational)"
_WORK = r"(?:stud(?:y|ies)|trials?|research|work|reports?|authors|findings|evidence|experiments?|literature)"
# These speak of other people's work.
OTHERS = Phrases(
    rf"{_EARLIER}{within(2)}{_WORK}",  # previous randomised trials
    r"et al|and colleagues|meta-?analys[ie]s|systematic review|previously|(?:has|have) been (?:shown|reported|found)",
    r"they (?:found|reported|showed|observed)|(?:their|that) (?:study|trial)|known to",
)
# With one of these, a p-value need not come from the tables of its statistic.
NOT_FROM_THE_STATISTIC = Phrases(
    r"permut\w{1,6}|bootstrap\w{0,4}|exact|monte[- ]carlo|resampl\w{1,3}|cluster\w{0,4}|tost",
    r"randomi[sz]ation (?:test|inference)",
    r"adf|dickey|unit[- ]root|phillips|kpss|cointegrat\w{2,3}|mantel tests?|permanova|spatial",
)

# Corrections

MULTIPLICITY = Phrases(
    r"multiplicity|multiple[- ](?:hypothes[ie]s[- ])?(?:test(?:s|ing)|comparisons?|hypotheses|inference|outcomes)",
    r"family-? ?wise|fwer|fdr|false[- ]discovery|q-?values?|sharpened",
    r"holm|bonferroni|hochberg|benjamini|hommel|[sš]id[aá]k|bh|romano|westfall|tukey|dunnett",
)
# These name any correction that makes p-values larger: for multiplicity, sphericity or continuity.
CORRECTED = Phrases(
    MULTIPLICITY.source,
    r"greenhouse|huynh|geisser|yates|scheff[eé]|games\W{1,3}howell|fwe|ε|epsilon",
    r"(?:continuity|sphericity)[- ]correct\w{2,4}",
    r"(?:corrected|adjusted)(?=\W{1,2}ps?\b)",  # corrected p
    r"(?:(?<=\d, )|(?<=\d \())corrected",  # p = .03, corrected
    r"(?:after|with) correction",
)

_DASH = r"\W{1,3}"  # between two authors' names
_DASH_OR_AND = rf"(?:{_DASH}| and | & )"
_SIDAK = r"[sš][ií]d[aá]k"
# The longer names come first, since each is taken out of the text once found.
PROCEDURE_NAMES = {
    "bky": Phrases(rf"benjamini{_DASH}krieger{_DASH}(?:and |& )?yekutieli|bky|sharpened"),
    "by": Phrases(rf"benjamini{_DASH_OR_AND}yekutieli"),
    "e-bh": Phrases(rf"e-bh|e-benjamini{_DASH}hochberg"),
    "bh": Phrases(rf"benjamini{_DASH_OR_AND}hochberg|(?<!tree-)bh"),
    "holm-sidak": Phrases(rf"holm{_DASH}{_SIDAK}"),
    "holm": Phrases(
        rf"holm(?:'s)?(?:{_DASH}(?:sequential |step-?down )?bonferroni)?|bonferroni{_DASH}holm",
        r"(?:sequential(?:ly rejective)?|step-?(?:down|wise)) bonferroni|bonferroni step-?down",
    ),
    "hochberg": Phrases(rf"hochberg(?:{_DASH}bonferroni)?|step-?up bonferroni|bonferroni{_DASH}hochberg"),
    "hommel": Phrases(r"hommel"),
    "sidak": Phrases(_SIDAK),
    "bonferroni": Phrases(r"bonferroni"),
    "storey": Phrases(r"storey(?:'s)? (?:q|method|procedure)"),
    "romano-wolf": Phrases(rf"romano{_DASH_OR_AND}wolf"),
    "westfall-young": Phrases(rf"westfall(?:{_DASH}| and )young"),
    "tukey": Phrases(r"tukey"),
    "dunnett-stepdown": Phrases(rf"step-? ?down dunnett|dunnett(?:'s)? step-? ?down|dunnett{_DASH}tamhane"),
    "dunnett": Phrases(r"dunnett"),
    "fixed-sequence": Phrases(r"fixed[- ]sequence|hierarchical (?:testing|test(?:ing)? (?:procedure|strategy))"),
    "none": Phrases(
        rf"no{within(1)}(?:correction|adjustment)s?{within(2)}for multipl\w{{1,8}}",
        r"no multiplicity (?:correction|adjustment)",
        rf"not (?:adjust|correct)(?:ed)?{within(2)}for multipl\w{{1,8}}",
    ),
}
CRITERION_NAMES = {
    "fwer": Phrases(r"fwer|family-? ?wise"),
    "fdr": Phrases(r"fdr|false[- ]discovery rate"),
    "fdx": Phrases(r"fdx|exceedance"),
    "per-test": Phrases(r"per[- ]?(?:test|comparison)"),
}
# These say that the tests were made in a fixed order.
ORDER = Phrases(
    r"in (?:that|this|the following)(?: \w{1,12})? (?:order|sequence)",
    r"(?:fixed|hierarchical|testing|pre-?(?:specified|defined|determined)) (?:order|sequence)",
    r"tested (?:\w{1,14} ){0,3}(?:first|in order|in sequence)|hierarchical(?= .{0,200}(?:then|followed by))",
    r"order of testing|hierarch(?:y|ically)|tested sequentially",
)
