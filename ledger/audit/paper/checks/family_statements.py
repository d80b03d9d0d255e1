"""Is each family said to have the level, the procedure and the size that were registered?

A statement stands in a sentence, a caption, a note or a header; or in a table with a row for each family.
"""

import re
from collections.abc import Iterator

import numpy as np

from ledger.audit.paper import messages
from ledger.audit.paper.checks import grouping, parameters
from ledger.audit.paper.checks.parameters import CODE_BY_KIND
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching.ties import Ties
from ledger.claims import meanings, typography, vocabulary
from ledger.decide.family import FamilyOutcome
from ledger.model.claims import Role, Statement
from ledger.model.plan import IdFile
from ledger.model.verdict import Code, Finding, Question
from ledger.patterns import pattern

_USUAL_TWO_SIDED = 0.05  # the equal of a one-sided 0.025; a two-sided 0.10 is not taken for a registered 0.05
_ACROSS_FAMILIES = r"across (?:\w+ ){0,2}famil"  # across the two families
_OF_THE_WHOLE_STUDY = pattern(rf"study-wide|overall|total|whole|{_ACROSS_FAMILIES}")
_CONDITION = r"\b(?:after|if|once|when|behind|on)\b"
_ROLE_AS_A_CONDITION = pattern(rf"{_CONDITION}[^,;]{{0,60}}?\b(?:primary|secondary)\b")  # only if the primary


def check_families_are_described_as_registered(ties: Ties) -> Iterator[Finding]:
    """What a paper states of a family must be what was registered. A fault that it repeats is reported once."""
    reported_faults = set()
    for statement in ties.claims.statements:
        if statement.kind not in CODE_BY_KIND or _is_set_aside(ties, statement):
            continue
        if statement.family:
            finding = _check_row_of_family(ties, statement, statement.family)
        else:
            finding = _check_words(ties, statement)
        if finding is None:
            continue
        fault = (finding.code, finding.family, statement.value)
        if fault not in reported_faults:
            reported_faults.add(fault)
            yield finding


def _check_row_of_family(ties: Ties, statement: Statement, name: str) -> Finding | None:
    family = grouping.family_named(name, ties.expected)
    if family is None and len(ties.expected.families) > 1:
        if statement.kind != "level":  # the row has a statement for each column, and one finding is enough
            return None
        fault = f"describes a family '{name}', which the plan does not register. {messages.AS_REGISTERED}"
        return _finding(ties, statement, "family-changed", fault, [])
    family = family or ties.expected.families[0]
    if parameters.is_blank(statement.value) or parameters.agrees(statement.kind, statement.value, family):
        return None
    return _refusal(ties, statement, [family])


def _check_words(ties: Ties, statement: Statement) -> Finding | None:
    """Words that point to no family may be about any, and need fit only one."""
    pointed_to = _families_pointed_to(ties, statement)
    if not pointed_to and _is_of_other_tests(ties, statement):
        return None
    possible = pointed_to or ties.expected.families
    families = [family for family in possible if family.family.level]
    if not families or _fits(statement, families, ties.expected):
        return None
    if _is_surely_of_registered_tests(ties, statement, points_to_a_family=bool(pointed_to)):
        return _refusal(ties, statement, families)
    return _question(ties, statement, families)


def _text(statement: Statement) -> str:
    return typography.lowered(statement.location.quote)


def _key(ties: Ties, statement: Statement) -> str:
    passage = ties.claims.passages[statement.passage]
    return ties.answers.keys.of_place(passage.file, passage.place, statement.kind)


def _is_set_aside(ties: Ties, statement: Statement) -> bool:
    passage = ties.claims.passages[statement.passage]
    keys = (_key(ties, statement), passage.name)
    return any(ties.answers.is_aside(key, passage.file) for key in keys)


def _families_pointed_to(ties: Ties, statement: Statement) -> list[FamilyOutcome]:
    """Return the families that its words name by role or by id, or else those that its table holds."""
    families = ties.expected.families
    text = _text(statement)
    named_roles = meanings.roles_in(_ROLE_AS_A_CONDITION.sub("", text))
    named = []
    for family, role in zip(families, ties.expected.roles, strict=False):
        if role in named_roles or _has_id_of(text, family):
            named.append(family)
    if named or not ties.claims.passages[statement.passage].is_table:
        return named
    in_its_table = np.unique(ties.comparison.family[ties.passage == statement.passage])
    return [families[index] for index in in_its_table if index >= 0]


def _has_id_of(text: str, family: FamilyOutcome) -> bool:
    id_ = re.escape(family.family.id.lower())
    return re.search(rf"\bfamily '?{id_}\b|\b{id_} family", text) is not None


def _is_of_other_tests(ties: Ties, statement: Statement) -> bool:
    """A statement that points to no family is let be in a table, or if it is of secondary outcomes and none exist."""
    if ties.claims.passages[statement.passage].is_table:
        return True
    expected = ties.expected
    has_only_a_primary_family = len(expected.families) == 1 and expected.roles[0] == Role.PRIMARY
    return bool(has_only_a_primary_family) and Role.SECONDARY in meanings.roles_in(_text(statement))


def _fits(statement: Statement, families: list[FamilyOutcome], expected: Expected) -> bool:
    """Say whether the statement is true of one of the families, of them together, or of the whole study."""
    if statement.kind == "discoveries":
        return _discoveries_fit(statement, families)
    if statement.kind == "procedure":
        return _procedure_fits(statement.value, families, expected)
    if any(parameters.agrees(statement.kind, statement.value, family) for family in families):
        return True
    if statement.kind == "level":
        return parameters.is_a_rounding_of(statement.value, _equivalent_levels(statement, families, expected))
    if statement.kind == "criterion":
        may_be_of_the_study = len(expected.families) > 1 or families[0].m == 1 or "study-wide" in _text(statement)
        return may_be_of_the_study and statement.value == expected.outcome.bound.criterion
    tests_together = sum(family.m for family in families)
    return int(statement.value) in (tests_together, expected.registered_count)


def _discoveries_fit(statement: Statement, families: list[FamilyOutcome]) -> bool:
    """A paper must not claim more rejections than there are. A count out of some other number of tests is let be."""
    tallies = [(family.m, int(family.rejected.sum())) for family in families]
    all_tests = sum(family.m for family in families)
    all_rejections = sum(rejections for _, rejections in tallies)
    tallies.append((all_tests, all_rejections))

    # "45 genes were differentially expressed" need not say of how many, where the plan has a file of them.
    has_a_long_list = any(isinstance(family.family.hypotheses, IdFile) for family in families)
    if statement.out_of is None and has_a_long_list:
        return int(statement.value) <= all_rejections
    comparable = [rejections for tests, rejections in tallies if tests == statement.out_of]
    return not comparable or int(statement.value) <= max(comparable)


def _procedure_fits(procedure: str, families: list[FamilyOutcome], expected: Expected) -> bool:
    if procedure == "fixed-sequence":
        return any(map(_is_hierarchical, expected.families))
    if any(parameters.is_a_fair_name(procedure, family.family) for family in families):
        return True
    # Every procedure agrees with a family of one test, which must not excuse what is said of a larger one.
    larger = [family for family in families if family.m > 1]
    return any(parameters.agrees("procedure", procedure, family) for family in larger or families)


def _is_hierarchical(family: FamilyOutcome) -> bool:
    """A gate between families is a hierarchy too."""
    return bool(family.family.after) or family.family.method.shape == "ordered"


def _equivalent_levels(statement: Statement, families: list[FamilyOutcome], expected: Expected) -> list[float]:
    """Return the families' levels for as many sides as it says, and the study's bound if it may mean that."""
    text = _text(statement)
    levels = []
    for family in families:
        levels += parameters.implied_levels(family)
    sides = meanings.sides(text)
    if sides == 1:
        levels = [level / 2 for level in levels]
    elif sides == 2:
        levels = [2 * level for level in levels if 2 * level <= _USUAL_TWO_SIDED]
    study_bound = expected.outcome.bound.value
    if study_bound and _OF_THE_WHOLE_STUDY.search(text):
        levels.append(study_bound)
    return levels


def _is_surely_of_registered_tests(ties: Ties, statement: Statement, *, points_to_a_family: bool) -> bool:
    """A paper that gives the registered level or procedure too may use this one for some other purpose."""
    if statement.kind == "discoveries" and statement.out_of is None:  # nothing says of which tests
        return False
    file = ties.claims.passages[statement.passage].file
    if points_to_a_family or ties.answers.test_for(_key(ties, statement), file) is not None:
        return True
    if statement.kind == "level" and not vocabulary.MULTIPLICITY.search(_text(statement)):
        return not _states_a_registered_level(ties)
    if statement.kind == "procedure":
        return not _names_every_registered_correction(ties)
    return True


def _states_a_registered_level(ties: Ties) -> bool:
    levels = (statement for statement in ties.claims.statements if statement.kind == "level")
    return any(_fits(level, ties.expected.families, ties.expected) for level in levels)


def _names_every_registered_correction(ties: Ties) -> bool:
    named = {statement.value for statement in ties.claims.statements if statement.kind == "procedure"}
    for family in ties.expected.families:
        is_corrected = family.m > 1 and not family.family.method.is_uncorrected
        if is_corrected and not any(parameters.is_a_fair_name(name, family.family) for name in named):
            return False
    return True


def _refusal(ties: Ties, statement: Statement, families: list[FamilyOutcome]) -> Finding:
    difference = parameters.describe_difference(statement.kind, statement.value, families)
    return _finding(ties, statement, CODE_BY_KIND[statement.kind], f"{difference}. {messages.AS_REGISTERED}", families)


def _question(ties: Ties, statement: Statement, families: list[FamilyOutcome]) -> Finding:
    difference = parameters.describe_difference(statement.kind, statement.value, families)
    ask = "Is this said of the registered tests, or of some other analysis?"
    finding = _finding(ties, statement, "match-unsure", f"{difference}. {ask}", families)
    key = _key(ties, statement)
    first_tests = [family.span.start for family in families if family.span]  # an answer names a family by a test
    candidates = ties.expected.ids(first_tests)
    part = Question(key=key, quote=statement.location.quote, candidates=candidates)
    return finding.model_copy(update={"severity": "asks", "key": key, "candidates": candidates, "parts": [part]})


def _finding(ties: Ties, statement: Statement, code: Code, fault: str, families: list[FamilyOutcome]) -> Finding:
    subject = messages.subject(statement.location, ties.claims.passages[statement.passage])
    family_id = families[0].family.id if len(families) == 1 else None
    return Finding(code=code, family=family_id, locations=[statement.location], message=f"{subject} {fault}")
