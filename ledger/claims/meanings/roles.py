"""Whether some words call an outcome primary, secondary or exploratory. All text here is in lower case."""

import re
from functools import lru_cache

from ledger.claims import vocabulary
from ledger.claims.phrases import Phrases, any_of
from ledger.model.claims import Role
from ledger.patterns import pattern

_IS = r"(?:was|were|is|are)"

# One of these must follow "primary" or "secondary" for it to give a role, as it does not in "primary care".
_THING_WITH_A_ROLE = rf"(?:{vocabulary.OUTCOME}|analys[ie]s|famil\w+|results?|aims?|composite|contrasts?|efficacy)"
_AFTER_A_ROLE = any_of(
    r" ?(?:$|[^\w -]|- )",  # (primary)
    r" (?:and|or|was|were|is|are|in|for|ones?)\b",  # primary and secondary
    rf"(?:[ -][\w-]{{1,16}}){{0,3}}? {_THING_WITH_A_ROLE}\b",  # primary safety outcome
)
_AS_A_ROLE = rf"(?! (?:school|care|education|prevention))(?={_AFTER_A_ROLE})"

_ROLE_WORDS = {
    Role.PRIMARY: vocabulary.PRIMARY + _AS_A_ROLE,
    Role.SECONDARY: vocabulary.SECONDARY + _AS_A_ROLE,
    Role.EXPLORATORY: vocabulary.UNPLANNED,
}
_ANY_ROLE = Phrases(*(f"(?P<{role.name}>{words})" for role, words in _ROLE_WORDS.items()))
_EXPLORATORY = Phrases(vocabulary.UNPLANNED)
# sleep was analysed post hoc.
_CALLED_EXPLORATORY = Phrases(rf"{_IS}(?: \w{{3,12}}ed)?(?: only| purely)?(?: as)? {vocabulary.UNPLANNED}(?=\W*$)")
# primary efficacy outcome measure
_OUTCOME_WITH_A_ROLE = Phrases(rf"{_ANY_ROLE.source}(?: [\w-]{{1,14}}){{0,2}}? {vocabulary.OUTCOME}(?: measures?)?")
# stroke (primary); secondary outcome: falls
_TAG = pattern(rf"(?:^|[(\[,;:—-] ?){_ANY_ROLE.source}(?: \w{{1,10}}){{0,2}} ?(?:[)\]:]|$)")

# These stand before "primary outcome".
_LEADS_IN = pattern(r"^\W*(?:among|of|for|in|on|turning to|regarding|as for) (?:\w{1,10} ){0,2}$")  # among the
_FOLLOWS_A_NAME = pattern(r"(?:\b(?:was|were|is|are|as)|[,(]) ?(?:[\w']{1,14} ){0,2}$")  # pain, our
_IS_A_PREDICATE = pattern(  # we used pain as the
    r"\b(?:was|were|is|are|(?:used|chose|served|took)\b.{0,60} as) (?:[\w-]{1,14} ){1,2}$"
)
_SETS_APART = pattern(r"\b(?:after|unlike|like|than|with|to|from|if|because|since|once|beyond|besides) \w{1,5} $")
_REACH_OF_A_NEGATION = 20  # characters

# These stand after it.
_PRECEDES_A_NAME = pattern(
    " ?"
    + any_of(
        r"[,:] ?(?!with |and |but |so |which |as )[^\W\d]",  # the primary outcome, pain,
        r"\([^\W\d]{4}",  # the primary outcome (pain)
        r"(?:of (?:the|this) \w{1,10} )?(?:was|were|is|are|included?|of)\b",  # the primary outcome of the trial was
    )
)
_PARTICIPLE = r"(?!defined)(?:\w{2,14}ed|met|significant|to be)"
_PREPOSITION = r"(?:by|with|at|in|using|for|under|on|as|only|between|after)\b"
_IS_PASSIVE = pattern(rf" ?{_IS} (?:\w{{1,12}} )?{_PARTICIPLE}(?: {_PREPOSITION}|\W*$)")  # was analysed by


def roles_in(text: str) -> set[Role]:
    return {_role_of(phrase) for phrase in _ANY_ROLE.finditer(text)}


def _role_of(phrase: re.Match[str]) -> Role:
    for role in _ROLE_WORDS:
        if phrase[role.name]:
            return role
    return Role.UNSTATED


@lru_cache(maxsize=256)
def is_exploratory(text: str) -> bool:
    return _EXPLORATORY.search(text) is not None


def without_exploratory(text: str) -> str:
    return _EXPLORATORY.blank(text)


def role_given_by(clause: str) -> Role:
    """Find the role that a clause gives to what it names, as "pain was our primary outcome" does."""
    if _CALLED_EXPLORATORY.search(clause):
        return Role.EXPLORATORY
    phrase = _OUTCOME_WITH_A_ROLE.search(clause)
    if not phrase or len(roles_in(clause)) != 1:
        return Role.UNSTATED
    before = clause[: phrase.start()]
    after = clause[phrase.end() :]
    if _LEADS_IN.search(before):
        return _role_of(phrase)
    is_beside_a_name = _FOLLOWS_A_NAME.search(before) or _PRECEDES_A_NAME.match(after)
    is_of_something_else = _SETS_APART.search(before) or vocabulary.NEGATION.search(before[-_REACH_OF_A_NEGATION:])
    if not is_beside_a_name or is_of_something_else or _IS_PASSIVE.match(after):
        return Role.UNSTATED
    return _role_of(phrase)


def defines_a_role(clause: str) -> bool:
    """This is true of "the primary outcome was pain", and false of "half were free of the primary outcome"."""
    phrase = _OUTCOME_WITH_A_ROLE.search(clause)
    if not phrase:
        return False
    if _IS_A_PREDICATE.search(clause[: phrase.start()]):
        return True
    after = clause[phrase.end() :]
    return bool(_PRECEDES_A_NAME.match(after)) and not _IS_PASSIVE.match(after)


def role_in_tag(name: str) -> Role:
    """Find the role in a name such as "stroke (primary)". A name such as "exploratory behaviour" has none."""
    tag = _TAG.search(name)
    if not tag:
        return Role.UNSTATED
    is_set_off = tag.start() > 0 or tag[0].endswith(":")
    if is_set_off or _OUTCOME_WITH_A_ROLE.search(tag[0]):
        return _role_of(tag)
    return Role.UNSTATED
