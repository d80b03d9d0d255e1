"""What a stretch of words says: of a decision, of a role, and of the kind of analysis."""

import re
import unicodedata
from functools import lru_cache

from msgspec import Struct

from ledger.claims import vocabulary
from ledger.claims.vocabulary import Phrases
from ledger.model.claims import SOME_INTERIM, AnalysisKind, Measure, Part, Role, Says
from ledger.patterns import pattern

_SIGNS = {
    **dict.fromkeys("−–‒‐‑", "-"),
    **dict.fromkeys("≤⩽≦＜", "<"),
    **dict.fromkeys("≥⩾≧＞", ">"),
    **dict.fromkeys("’‘′", "'"),
    **{
        "（": "(",
        "）": ")",
        "＝": "=",
        "∗": "*",
        "⋆": "*",
        "★": "*",
        "İ": "I",
        "ß": "β",
        "𝑝": "p",
        "𝑃": "P",
        "\u200b": " ",
    },
}
_ODD_SIGN = pattern(f"[{''.join(_SIGNS)}]")
_RAISED_POINT = pattern(r"[·⋅∙•](?<=[\d =<>].)(?=\d)")  # 0·05
_NEAR = 4  # words between a negation and what it surely negates

_ROLES = {
    Role.PRIMARY: vocabulary.PRIMARY + vocabulary.AS_A_ROLE,
    Role.SECONDARY: vocabulary.SECONDARY + vocabulary.AS_A_ROLE,
    Role.EXPLORATORY: vocabulary.EXPLORATORY,
}
_ANY_ROLE = Phrases(*(f"(?P<{role.name}>{words})" for role, words in _ROLES.items()))
_EXPLORATORY = Phrases(vocabulary.EXPLORATORY)
_ROLE_OUTCOME = Phrases(rf"{_ANY_ROLE.source}(?: [\w-]{{1,14}}){{0,2}}? {vocabulary.OUTCOME}(?: measures?)?")
_CALLED_EXPLORATORY = Phrases(  # sleep was analysed post hoc.
    rf"(?:was|were|is|are)(?: \w{{3,12}}ed)?(?: only| purely)?(?: as)? {vocabulary.EXPLORATORY}(?=\W*$)"
)
# What must stand before or after "primary outcome" for it to be said of something in the clause.
_NAMES_BEFORE = pattern(r"(?:\b(?:was|were|is|are|as)|[,(]) ?(?:[\w']{1,14} ){0,2}$")
_NAMES_AFTER = pattern(
    r" ?(?:[,:] ?(?!with |and |but |so |which |as )[^\W\d]"  # the primary outcome, pain,
    r"|\([^\W\d]{4}"  # the primary outcome (pain)
    r"|(?:of (?:the|this) \w{1,10} )?(?:was|were|is|are|included?|of)\b)"  # the primary outcome of the trial was
)
_IS_PASSIVE = pattern(  # the primary outcome was analysed by
    r" ?(?:was|were|is|are) (?:\w{1,12} )?(?!defined)(?:\w{2,14}ed|met|significant|to be)"
    r"(?: (?:by|with|at|in|using|for|under|on|as|only|between|after)\b|\W*$)"
)
_LEADS_IN = pattern(r"^\W*(?:among|of|for|in|on|turning to|regarding|as for) (?:\w{1,10} ){0,2}$")
_SETS_APART = pattern(r"\b(?:after|unlike|like|than|with|to|from|if|because|since|once|beyond|besides) \w{1,5} $")
_SUFFIX = pattern(rf"(?:^|[(\[,;:—-] ?){_ANY_ROLE.source}(?: \w{{1,10}}){{0,2}} ?(?:[)\]:]|$)")
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_INTERIM = Phrases(  # the second planned interim analysis; interim analysis 2
    rf"(?:(?P<ordinal>{'|'.join(_ORDINALS)}) (?:[\w-]{{1,14}} )?)?"
    r"interim(?: (?:analysis|look) (?P<number>[1-9])(?![.,]\d))?"
)


class Labels(Struct, frozen=True):
    role: Role = Role.UNSTATED
    analysis: AnalysisKind = AnalysisKind.UNLABELLED

    def under(self, wider: "Labels") -> "Labels":
        """The nearer label holds, and the wider one where the nearer is silent."""
        return Labels(self.role or wider.role, self.analysis or wider.analysis)


def plain(text: str) -> str:
    """With one kind of minus, of decimal point and of each sign. Every character keeps its position."""
    if text.isascii():
        return text
    return _RAISED_POINT.sub(".", _ODD_SIGN.sub(lambda sign: _SIGNS[sign[0]], text))


def lowered(text: str) -> str:
    return plain(text).lower()


def _negation_before(text: str, stop: int) -> int | None:
    """How many words lie between the last negation and `stop`, if there is one."""
    negations = list(vocabulary.NEGATION.every(text[:stop]))
    if not negations:
        return None
    if negations[0][0] in ("neither", "none"):
        return 0
    between = text[negations[-1].end() : stop]
    is_in_another_phrase = "," in between and len(text[: negations[-1].start()].split()) > 1
    return None if is_in_another_phrase and not re.search(r"\b(?:or|nor)\b", between) else len(between.split())


def says(clause: str) -> Says:
    """What one clause, in lower case, says of a decision."""
    text = vocabulary.PLAIN_SIGNIFICANT.blank(clause)
    text = vocabulary.LEVEL_OF_SIGNIFICANCE.pattern.sub("alpha threshold", text)
    if vocabulary.UNTESTED.search(text):
        return Says.UNTESTED
    if null := vocabulary.NULL_SUPPORTED.search(text):
        is_negated = _negation_before(text, null.start()) is not None
        is_hedged = is_negated or re.search("anecdotal|weak|inconclusive|neither", text)
        return Says.NO_EFFECT if is_hedged else Says.NULL_SUPPORTED
    significance = vocabulary.SIGNIFICANCE.search(text)
    support = vocabulary.SUPPORT.search(text)
    verdict = significance or support
    if not verdict:
        return _says_of_an_effect(text)
    gap = _negation_before(text, verdict.end())
    is_negative = re.match(r"(?:in|non-? ?)significan", verdict[0]) is not None
    is_negative |= gap is None and vocabulary.NOT_FOUND.search(text[verdict.end() :]) is not None
    if significance and significance["failed"]:  # a p-value above its threshold; but an effect may be above one too
        return Says.NO_EFFECT if gap is None else Says.NOTHING
    if significance and "significan" not in text and not _is_of_testing(text, significance[0]):
        return _says_of_an_effect(text)
    if is_negative or (gap is not None and gap <= _NEAR + len(verdict[0].split())):
        return Says.NOT_SIGNIFICANT if significance else Says.UNSUPPORTED
    if gap is not None:  # the negation may be of something else: "those who did not smoke had…"
        return Says.NOTHING
    if vocabulary.NOMINAL.search(text):
        return Says.NOMINAL
    just_before = " ".join(text[: verdict.start()].split()[-_NEAR:])
    if vocabulary.NEAR_MISS.search(just_before):
        return Says.NO_EFFECT
    if vocabulary.MARGINAL.search(just_before):
        return Says.MARGINAL
    return Says.SUPPORTED if support else Says.SIGNIFICANT


def _is_of_testing(text: str, verdict: str) -> bool:
    """Patients meet criteria too, and their values pass thresholds."""
    if not re.search(r"threshold|criteri|cut-?off", verdict):
        return True
    return bool(
        vocabulary.MULTIPLICITY.search(text)
        or re.search(r"correct|adjust|alpha|α|registered|specified|\bp\b|\.0\d", text)
    )


def _says_of_an_effect(text: str) -> Says:
    if vocabulary.NOMINAL.search(text):
        return Says.NOMINAL
    if vocabulary.NO_EFFECT.search(text) or re.search(r"^\W*(?:\w+ )?(?:not|nor|neither)\b|\b(?:not|none)\W*$", text):
        return Says.NO_EFFECT
    for contrast in vocabulary.CONTRAST.every(text):
        gap = _negation_before(text, contrast.start())
        if gap is not None:
            return Says.NO_EFFECT if gap <= _NEAR else Says.NOTHING
        before = text[: contrast.start()]
        is_in_a_name = re.search(r"(?:\b(?:of|for|in|the)|operative) $", before)  # "postoperative delayed union"
        is_an_adjective = contrast[0].endswith(("ed", "more")) and is_in_a_name
        is_a_purpose = before.endswith(" to ") and not re.search(
            r"(?:found|shown|(?:appear|seem|prov)\w+|led) to $", before
        )
        if vocabulary.EFFECT.search(contrast[0]) and not is_an_adjective and not is_a_purpose:
            return Says.NOTHING if vocabulary.NEAR_MISS.search(text) else Says.EFFECT
    return Says.NOTHING


@lru_cache(maxsize=4096)
def cell_says(cell: str) -> Says | None:
    """What a cell in a column of decisions says, or None if that is unclear."""
    text = lowered(unicodedata.normalize("NFKC", cell)).strip(" \t\ufe0f")
    if not text or _EXPLORATORY.search(text):
        return Says.NOTHING
    if re.fullmatch(r"[-—.†+]+|n/?a|nan", text):
        return Says.DASH
    if vocabulary.UNTESTED.search(text) or vocabulary.CELL_UNTESTED.search(text):
        return Says.NOMINAL if "significant" in text else Says.UNTESTED
    verdict = re.split(r" ?[(;,]", text)[0]  # "Significant (no harm)"
    if vocabulary.NULL_SUPPORTED.search(verdict) or re.fullmatch(r"h0 supported", verdict):
        return Says.NO_EFFECT if "anecdotal" in text else Says.NULL_SUPPORTED
    verdict = re.sub(r"^(?:h0|null(?: hypothesis)?) (?=\w)", "", verdict)
    is_supported = vocabulary.CELL_SUPPORTED.search(verdict)
    if vocabulary.CELL_NO.search(verdict):
        return Says.UNSUPPORTED if is_supported else Says.NOT_SIGNIFICANT
    if vocabulary.NOMINAL.search(text):
        return Says.NOMINAL
    if vocabulary.NEAR_MISS.search(verdict):
        return None
    if is_supported:
        return Says.SUPPORTED
    if vocabulary.CELL_YES.search(verdict) or vocabulary.MARGINAL.search(verdict) or re.fullmatch(r"\*+", verdict):
        return Says.SIGNIFICANT
    return None


@lru_cache(maxsize=256)
def direction(text: str) -> int:
    rises = bool(vocabulary.RISES.search(text) or vocabulary.MORE.search(text))
    falls = bool(vocabulary.FALLS.search(text) or vocabulary.LESS.search(text))
    return rises - falls


def interim(text: str) -> int:
    """Which interim analysis some words speak of, as `Claim.interim` holds it."""
    named = _INTERIM.search(text) if "interim" in text else None
    if not named:
        return 0
    if named["ordinal"]:
        return _ORDINALS.index(named["ordinal"]) + 1
    return int(named["number"] or SOME_INTERIM)


@lru_cache(maxsize=256)
def sides(text: str) -> int:
    stated = vocabulary.SIDES.search(text)
    if not stated:
        return 0
    return 1 if stated[0].startswith(("one", "1")) else 2


def _role_of(match: re.Match[str]) -> Role:
    return next(role for role in _ROLES if match[role.name])


def roles_in(text: str) -> set[Role]:
    return {_role_of(match) for match in _ANY_ROLE.every(text)}


def role_said(clause: str) -> Role:
    """The role that a clause gives to what it names: "X was our primary outcome", "Among the secondary outcomes, X"."""
    if _CALLED_EXPLORATORY.search(clause):
        return Role.EXPLORATORY
    phrases = list(_ROLE_OUTCOME.every(clause))
    if len(roles_in(clause)) != 1 or not phrases:
        return Role.UNSTATED
    before, after = clause[: phrases[0].start()], clause[phrases[0].end() :]
    if _LEADS_IN.search(before):
        return _role_of(phrases[0])
    is_attached = _NAMES_BEFORE.search(before) or _NAMES_AFTER.match(after)
    is_disowned = _SETS_APART.search(before) or vocabulary.NEGATION.search(before[-20:])
    if not is_attached or is_disowned or _IS_PASSIVE.match(after):
        return Role.UNSTATED
    return _role_of(phrases[0])


def defines_a_role(clause: str) -> bool:
    """True of "the primary outcome was pain", and false of "half were free of the primary outcome"."""
    phrase = _ROLE_OUTCOME.search(clause)
    if not phrase:
        return False
    before, after = clause[: phrase.start()], clause[phrase.end() :]
    is_predicate = re.search(
        r"\b(?:was|were|is|are|(?:used|chose|served|took)\b.{0,60} as) (?:[\w-]{1,14} ){1,2}$", before
    )
    return bool(is_predicate or (_NAMES_AFTER.match(after) and not _IS_PASSIVE.match(after)))


def is_exploratory(text: str) -> bool:
    return _EXPLORATORY.search(text) is not None


@lru_cache(maxsize=256)
def analysis(text: str) -> AnalysisKind:
    """The kind of analysis that some words, in lower case, describe."""
    main = vocabulary.MAIN_ANALYSIS.search(text)
    further = vocabulary.FURTHER_ANALYSIS.search(text)
    is_called_main = main and text.endswith(("(", "is the ", "was the ", "as the "), 0, main.start())
    if main and (not further or main.start() <= further.start() or is_called_main):
        return AnalysisKind.MAIN
    if vocabulary.CHECK.search(text):
        return AnalysisKind.ASIDE
    if further or is_exploratory(text):
        return AnalysisKind.FURTHER
    if vocabulary.BASELINE.search(text) and not vocabulary.BEYOND_BASELINE.search(text):
        return AnalysisKind.ASIDE
    return AnalysisKind.UNLABELLED


@lru_cache(maxsize=4096)
def of_heading(heading: str) -> Labels:
    """Of a caption, a heading or a header. One that names two roles gives neither."""
    text = lowered(heading).strip()
    roles = roles_in(re.sub(r"(?:primary|secondary)(?: [\w-]{1,18})? analys[ie]s", "", text))
    kind = analysis(text)
    is_mixed = re.search(r"\b(?:and|with|including|plus)\b", text) is not None
    if len(roles) > 1 or (is_mixed and roles):
        return Labels(Role.UNSTATED, AnalysisKind.UNLABELLED if is_exploratory(text) else kind)
    if is_mixed and re.search(r"efficacy|outcomes and|and outcomes", text):
        return Labels()
    return Labels(next(iter(roles), Role.UNSTATED), kind)


@lru_cache(maxsize=4096)
def of_row(name: str) -> Labels:
    """Of a row's own name, in which only a tag gives a role: "Stroke (primary)", but not "Exploratory behaviour"."""
    text = lowered(name).strip()
    tag = _SUFFIX.search(text)
    is_tag = tag and (tag.start() > 0 or tag[0].endswith(":") or _ROLE_OUTCOME.search(tag[0]))
    role = _role_of(tag) if tag and is_tag else Role.UNSTATED
    if role == Role.EXPLORATORY:
        return Labels(role, AnalysisKind.FURTHER)
    if re.search(r"\bet al\b", text):
        return Labels(role, AnalysisKind.ASIDE)
    return Labels(role, analysis(_EXPLORATORY.blank(text)))


@lru_cache(maxsize=256)
def measure(text: str) -> Measure:
    """The measure of effect that some words name."""
    text = lowered(re.sub(r"\bORs?\b", "odds ratio", text))
    return next((kind for kind, names in vocabulary.MEASURES.items() if names.search(text)), Measure.UNNAMED)


@lru_cache(maxsize=1024)
def part(headings: tuple[str, ...]) -> Part:
    """The part of a paper that is under these headings. A methods heading inside the results is still results."""
    parts: list[Part] = []
    for heading in map(lowered, headings):
        parts += [name for name, words in vocabulary.PARTS.items() if words.search(heading)][:1]
    if "conclusion" in parts:
        return "conclusion"
    return parts[0] if parts else "unknown"


def calls_p_corrected(text: str) -> bool:
    """Whether a caption or note, in lower case, says that the p-values shown are corrected for multiplicity."""
    declared = r"(?:adjusted|corrected) p\b|\bp[- ]values? (?:\w+ ){0,4}(?:\w+-)?(?:adjusted|corrected)\b"
    elsewhere = r"\bun(?:adjusted|corrected)|\b(?:raw|not|no|supplement\w*|appendix|brackets|parentheses|threshold)\b"
    return bool(re.search(declared, text) and vocabulary.MULTIPLICITY.search(text) and not re.search(elsewhere, text))
