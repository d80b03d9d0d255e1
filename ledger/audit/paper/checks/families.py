"""Is each family said to have the level, the procedure and the size that were registered?"""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct

from ledger.audit.paper import messages
from ledger.audit.paper.checks import parameters, roles
from ledger.audit.paper.checks.parameters import CODES, LEVELS
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching.ties import Ties
from ledger.claims import meanings, vocabulary
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.model.claims import Passage, Role, Statement
from ledger.model.plan import IdFile
from ledger.model.verdict import Code, Finding, Question
from ledger.patterns import pattern
from ledger.procedures.core import Bools, Ints

_USUAL_TWO_SIDED = 0.05  # the equal of a one-sided 0.025; a two-sided 0.10 is not taken for a registered 0.05
_OF_THE_WHOLE_STUDY = pattern(r"study-wide|overall|total|whole|across (?:\w+ ){0,2}famil")
_AS_A_CONDITION = pattern(r"\b(?:after|if|once|when|behind|on)\b[^,;]{0,60}?\b(?:primary|secondary)\b")


def in_columns(ties: Ties) -> Iterator[Finding]:
    """Columns such as `level` and `procedure`, beside each test."""
    for kind in (*LEVELS, "procedure", "criterion"):
        if ties.comparison.printed[kind].count():
            for rows in ties.groups(_disagrees(ties, kind)):
                yield _of_column(ties, kind, rows)


def _disagrees(ties: Ties, kind: str) -> Bools:
    printed, family = ties.comparison.printed, ties.comparison.family
    stated = printed[kind]
    texts = printed.get_column(numbers.text_of(kind), default=stated)
    disagrees = np.zeros(len(stated), bool)
    for row in ties.first_of_each(stated)[: parameters.MOST_THRESHOLDS].tolist():
        text = texts[row] or str(stated[row])
        lists_covariates = kind == "procedure" and parameters.procedure_in(text) is None  # under "Adjustment"
        if roles.BLANK.fullmatch(text) or lists_covariates:
            continue
        if not parameters.agrees(kind, text, ties.expected.families[family[row]]):
            disagrees |= (family == family[row]) & (stated == stated[row]).fill_null(False).to_numpy()
    if kind in LEVELS and disagrees.any():
        disagrees &= ~_is_own_threshold(ties, kind)
    return disagrees


def _is_own_threshold(ties: Ties, kind: str) -> Bools:
    """A long family has too many thresholds to list. An untested row has none to be wrong about."""
    thresholds = np.concatenate([family.thresholds for family in ties.expected.families])
    own = thresholds.take(ties.test, mode="clip")
    is_own = np.isclose(numbers.floats(ties.comparison.printed, kind), own, rtol=parameters.TRUNCATION, atol=0)
    return np.asarray(is_own | (np.isnan(own) & (kind == "threshold")))


def _of_column(ties: Ties, kind: str, rows: Ints) -> Finding:
    first = int(rows[0])
    family = ties.expected.families[ties.comparison.family[first]]
    difference = parameters.difference(kind, str(ties.comparison.printed[kind][first]), [family])
    finding = ties.finding(CODES[kind], rows[:1], lambda _: difference, messages.AS_REGISTERED)
    return finding.model_copy(update={"ids": []})


def in_words(ties: Ties) -> Iterator[Finding]:
    """Sentences, captions, notes and headers; and tables with a row for each family."""
    seen = set()
    for statement in ties.claims.statements:
        stated = _Stated(ties, statement)
        if statement.kind in ("order", "margin", "spending") or stated.is_set_aside:
            continue
        finding = stated.of_summary() if statement.family else stated.of_words()
        if finding and (fault := (finding.code, finding.family, statement.value)) not in seen:
            seen.add(fault)
            yield finding


class _Stated(Struct, frozen=True, dict=True):
    """One statement, against the families that it may be about."""

    ties: Ties
    statement: Statement

    @property
    def expected(self) -> Expected:
        return self.ties.expected

    @property
    def passage(self) -> Passage:
        return self.ties.claims.passages[self.statement.passage]

    @cached_property
    def text(self) -> str:
        return meanings.lowered(self.statement.location.quote)

    @property
    def key(self) -> str:
        return self.ties.answered.keys.of_place(self.passage.file, self.passage.place, self.statement.kind)

    @property
    def is_set_aside(self) -> bool:
        return any(self.ties.answered.is_aside(key, self.passage.file) for key in (self.key, self.passage.name))

    @cached_property
    def meant(self) -> list[FamilyOutcome]:
        """The families that its sentence names, or that its table holds. With none, it may be about any."""
        families = self.expected.families
        named_roles = meanings.roles_in(_AS_A_CONDITION.sub("", self.text))
        with_roles = zip(families, self.expected.roles, strict=False)
        named = [family for family, role in with_roles if role in named_roles or self._has_id_of(family)]
        if named or not self.passage.is_table:
            return named
        in_table = np.unique(self.ties.comparison.family[self.ties.passage == self.statement.passage])
        return [families[index] for index in in_table if index >= 0]

    def _has_id_of(self, family: FamilyOutcome) -> bool:
        id_ = re.escape(family.family.id.lower())
        return re.search(rf"\bfamily '?{id_}\b|\b{id_} family", self.text) is not None

    @property
    def _is_of_other_tests(self) -> bool:
        """It is in a table with no registered test, or speaks of secondary outcomes where none were registered."""
        has_only_a_primary_family = self.expected.roles[:-1].tolist() == [Role.PRIMARY]
        is_of_secondary = has_only_a_primary_family and Role.SECONDARY in meanings.roles_in(self.text)
        return not self.meant and (self.passage.is_table or is_of_secondary)

    def fits(self, families: list[FamilyOutcome]) -> bool:
        kind, value = self.statement.kind, self.statement.value
        if kind == "discoveries":
            return self._fits_discoveries(families)
        if kind == "procedure":
            return self._fits_procedure(families)
        if any(parameters.agrees(kind, value, family) for family in families):
            return True
        if kind == "level":
            return parameters.is_among(value, self._equal_levels(families))
        if kind == "criterion":
            is_of_the_study = len(self.expected.families) > 1 or families[0].m == 1 or "study-wide" in self.text
            return is_of_the_study and value == self.expected.outcome.bound.criterion
        return int(value) in (sum(family.m for family in families), self.expected.registered)

    def _fits_procedure(self, families: list[FamilyOutcome]) -> bool:
        value = self.statement.value
        if value == "fixed-sequence":  # a gate between families is a hierarchy too
            return any(one.family.after or one.family.method.shape == "ordered" for one in self.expected.families)
        if any(parameters.is_called(value, family.family) for family in families):
            return True
        corrected = [family for family in families if family.m > 1] or families
        return any(parameters.agrees("procedure", value, family) for family in corrected)

    def _equal_levels(self, families: list[FamilyOutcome]) -> list[float]:
        """The study's own bound, and the one-sided or two-sided equals of the families' levels."""
        levels = [level for family in families for level in parameters.implied_levels(family)]
        sides = meanings.sides(self.text)
        if sides == 1:
            levels = [level / 2 for level in levels]
        elif sides == 2:
            levels = [2 * level for level in levels if 2 * level <= _USUAL_TWO_SIDED]
        bound = self.expected.outcome.bound.value
        return [*levels, bound] if bound and _OF_THE_WHOLE_STUDY.search(self.text) else levels

    def _fits_discoveries(self, families: list[FamilyOutcome]) -> bool:
        scores = [(family.m, int(family.rejected.sum())) for family in families]
        scores.append((sum(tests for tests, _ in scores), sum(rejected for _, rejected in scores)))
        comparable = [rejected for tests, rejected in scores if tests == self.statement.out_of]
        if self.statement.out_of is None and any(isinstance(one.family.hypotheses, IdFile) for one in families):
            comparable = [rejected for _, rejected in scores]
        return not comparable or int(self.statement.value) <= max(comparable)

    @property
    def _is_sure(self) -> bool:
        """A paper that gives the registered procedure or level too may use this one for some other purpose."""
        kind, families = self.statement.kind, self.expected.families
        if kind == "discoveries" and self.statement.out_of is None:  # nothing says of which tests
            return False
        if self.meant or self.ties.answered.test_for(self.key, self.passage.file) is not None:
            return True
        of_its_kind = (other for other in self.ties.claims.statements if other.kind == kind)
        if kind == "level" and not vocabulary.MULTIPLICITY.search(self.text):
            return not any(_Stated(self.ties, other).fits(families) for other in of_its_kind)
        if kind == "procedure":
            named = [other.value for other in of_its_kind]
            corrected = [one.family for one in families if one.m > 1 and not one.family.method.is_uncorrected]
            return not all(any(parameters.is_called(name, family) for name in named) for family in corrected)
        return True

    def _finding(self, code: Code, said: str, families: list[FamilyOutcome]) -> Finding:
        location = self.statement.location
        family = families[0].family.id if len(families) == 1 else None
        message = f"{messages.subject(location, self.passage)} {said}"
        return Finding(code=code, family=family, locations=[location], message=message)

    def _refusal(self, families: list[FamilyOutcome]) -> Finding:
        difference = parameters.difference(self.statement.kind, self.statement.value, families)
        return self._finding(CODES[self.statement.kind], f"{difference}. {messages.AS_REGISTERED}", families)

    def of_summary(self) -> Finding | None:
        kind, value, name = self.statement.kind, self.statement.value, str(self.statement.family)
        family = roles.family_named(name, self.expected)
        if family is None and len(self.expected.families) > 1:
            said = f"describes a family '{name}', which the plan does not register. {messages.AS_REGISTERED}"
            return self._finding("family-changed", said, []) if kind == "level" else None  # once for its row
        family = family or self.expected.families[0]
        if roles.BLANK.fullmatch(value) or parameters.agrees(kind, value, family):
            return None
        return self._refusal([family])

    def of_words(self) -> Finding | None:
        families = [family for family in self.meant or self.expected.families if family.family.level]
        if not families or self._is_of_other_tests or self.fits(families):
            return None
        if self._is_sure:
            return self._refusal(families)
        difference = parameters.difference(self.statement.kind, self.statement.value, families)
        ask = "Is this said of the registered tests, or of some other analysis?"
        question = self._finding("match-unsure", f"{difference}. {ask}", families)
        candidates = self.expected.ids([family.span.start for family in families if family.span])
        part = Question(key=self.key, quote=self.statement.location.quote, candidates=candidates)
        return question.model_copy(
            update={"severity": "asks", "key": self.key, "candidates": candidates, "parts": [part]}
        )
