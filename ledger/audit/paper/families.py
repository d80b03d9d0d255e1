"""Is each family said to have the level, the procedure and the size that were registered?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ledger.audit.paper import messages, roles
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.ties import Ties
from ledger.claims import meanings, vocabulary
from ledger.decide.family import FamilyOutcome
from ledger.model import numbers
from ledger.model.claims import Role, Statement
from ledger.model.verdict import Code, Finding
from ledger.procedures import REGISTRY, registry
from ledger.prose import count, some

_CODES: dict[str, Code] = {
    "level": "level-changed",
    "threshold": "level-changed",
    "procedure": "procedure-changed",
    "criterion": "procedure-changed",
    "tests": "family-changed",
    "discoveries": "decision-mismatch",
}
_ROUNDING = 0.05  # of a level; 0.1 is no rounded 0.05
_USUAL_TWO_SIDED = 0.05  # the equal of a one-sided 0.025; a two-sided 0.10 is not taken for a registered 0.05
_MOST_THRESHOLDS = 1_000
_AS_A_CONDITION = re.compile(r"\b(?:after|if|once|when|behind|on)\b[^,;]{0,60}?\b(?:primary|secondary)\b")


def _is_close(stated: float, text: str, true: list[float]) -> bool:
    half_unit = numbers.last_digit(text) / 2
    return any(
        abs(stated - one) <= max(min(half_unit, 0.25 * one), 0 if stated > one else _ROUNDING * one) * (1 + 1e-9)
        for one in true
    )


def _implied_levels(outcome: FamilyOutcome) -> list[float]:
    """The family's level, and each threshold that its plan gives a test."""
    family = outcome.family
    levels = [family.level, *family.options.get("levels", [])]
    if family.procedure != "none" and outcome.m:
        levels += [family.level / outcome.m, *outcome.thresholds[:_MOST_THRESHOLDS].tolist()]
    levels += [level for boundaries in outcome.ruling.boundaries for level in boundaries[:_MOST_THRESHOLDS].tolist()]
    return levels


def _agrees(kind: str, value: str, outcome: FamilyOutcome) -> bool:
    family = outcome.family
    if kind in ("level", "threshold"):
        stated = float(value.lstrip("<>"))
        return _is_close(stated, value, [family.level]) or _is_close(stated, value, _implied_levels(outcome))
    if kind == "procedure":
        is_moot = outcome.m == 1 and not family.online and value in REGISTRY  # for one test they are all the same
        return is_moot or _procedure_in(value) == family.procedure or value.strip().lower() == family.criterion
    if kind == "criterion":
        return vocabulary.CRITERIA[str(family.criterion)].search(value.lower()) is not None
    return float(value) in ((outcome.m, len(outcome.span)) if kind == "tests" else (outcome.rejected.sum(),))


def _procedure_in(wording: str) -> str | None:
    if procedure := registry.called(wording):
        return procedure.name
    return next(
        (name for name, phrases in vocabulary.PROCEDURES.items() if phrases.search(meanings.lowered(wording))), None
    )


def _registered(kind: str, outcome: FamilyOutcome) -> str:
    family = outcome.family
    told = {
        "procedure": family.method.title,
        "criterion": str(family.criterion).upper(),
        "tests": count(outcome.m, "test"),
        "discoveries": f"{outcome.rejected.sum():,} rejected of {outcome.m:,}",
    }
    return f"{told.get(kind, f'{family.level:.10g}')} for family '{family.id}'"


def _difference(kind: str, value: str, families: list[FamilyOutcome]) -> str:
    what = {"tests": "number of tests", "discoveries": "number of rejections"}.get(kind, kind)
    shown = f"{float(value):.10g}" if kind in ("level", "threshold") and value[0] not in "<>" else value
    shown = REGISTRY[value].title if kind == "procedure" and value in REGISTRY else shown
    return f"gives the {what} as {shown}, where the ledger has {some(_registered(kind, family) for family in families)}"


def in_columns(ties: Ties) -> Iterator[Finding]:
    """Columns such as `level` and `procedure`, beside each test."""
    printed = ties.comparison.printed
    for kind in ("level", "threshold", "procedure", "criterion"):
        stated = printed[kind]
        if not stated.count():
            continue
        faulty = np.zeros(len(stated), bool)
        for family, value, text in _distinct(ties, kind):
            is_a_procedure = kind != "procedure" or _procedure_in(text) is not None  # "Adjustment" may list covariates
            if (
                not roles.BLANK.fullmatch(text)
                and is_a_procedure
                and not _agrees(kind, text, ties.expected.families[family])
            ):
                faulty |= (ties.comparison.family == family) & (stated == value).fill_null(False).to_numpy()
        for rows in ties.groups(faulty & ~_is_own_threshold(ties, kind, faulty)):
            family = ties.expected.families[ties.comparison.family[rows[0]]]
            difference = _difference(kind, str(stated[int(rows[0])]), [family])
            finding = ties.finding(_CODES[kind], rows[:1], lambda _, said=difference: said, messages.AS_REGISTERED)  # type: ignore[misc]
            yield finding.model_copy(update={"ids": []})


def _distinct(ties: Ties, kind: str) -> list[tuple[int, object, str]]:
    printed = ties.comparison.printed
    text = printed.get_column(numbers.text_of(kind), default=printed[kind])
    rows = ties.first_of_each(printed[kind])[:_MOST_THRESHOLDS]
    stated = zip(ties.comparison.family[rows].tolist(), printed[kind].gather(rows), text.gather(rows), strict=True)
    return [(family, value, text or str(value)) for family, value, text in stated]


def _is_own_threshold(ties: Ties, kind: str, faulty: np.ndarray) -> np.ndarray:  # type: ignore[type-arg]
    """In a long family, whose thresholds are too many to list. An untested row has none to be wrong about."""
    is_own = np.zeros(len(faulty), bool)
    if kind in ("level", "threshold") and faulty.any():
        thresholds = np.concatenate([family.thresholds for family in ties.expected.families])
        own = thresholds.take(ties.test, mode="clip")
        is_own = np.isclose(numbers.floats(ties.comparison.printed, kind), own, rtol=_ROUNDING, atol=0)
        is_own |= np.isnan(own) & (kind == "threshold")
    return is_own


@dataclass(frozen=True)
class _Statements:
    ties: Ties

    @property
    def expected(self) -> Expected:
        return self.ties.expected

    @cached_property
    def _procedures_named(self) -> set[str]:
        return {statement.value for statement in self.ties.claims.statements if statement.kind == "procedure"}

    def _meant(self, statement: Statement) -> list[FamilyOutcome]:
        """The families that a sentence names, or that its table holds. None at all means that it may be any."""
        families = self.expected.families
        text = meanings.lowered(statement.location.quote)
        by_role = meanings.roles_in(_AS_A_CONDITION.sub("", text))
        named = [
            family
            for family, role in zip(families, self.expected.roles, strict=False)
            if role in by_role
            or re.search(
                rf"\bfamily '?{re.escape(family.family.id.lower())}\b|\b{re.escape(family.family.id.lower())} family",
                text,
            )
        ]
        if named or not self.ties.claims.passages[statement.passage].is_table:
            return named
        in_table = np.unique(self.ties.comparison.family[self.ties.passage == statement.passage])
        return [families[index] for index in in_table if index >= 0]

    def _fits(self, statement: Statement, families: list[FamilyOutcome]) -> bool:
        kind, value = statement.kind, statement.value
        bound = self.expected.outcome.bound
        if kind == "discoveries":
            return self._fits_discoveries(statement, families)
        if kind == "procedure" and value == "fixed-sequence":  # a gate between families is a hierarchy too
            return any(
                family.family.after or family.family.method.shape == "ordered" for family in self.expected.families
            )
        if kind == "procedure" and not any(family.family.procedure == value for family in families):
            families = [family for family in families if family.m > 1] or families
        if any(_agrees(kind, value, family) for family in families):
            return True
        if kind == "level":
            factor = {0: 1.0, 1: 0.5, 2: 2.0}[meanings.sides(meanings.lowered(statement.location.quote))]
            equals = [factor * level for family in families for level in _implied_levels(family)]
            equals = [level for level in equals if factor < 2 or level <= _USUAL_TWO_SIDED]
            return _is_close(float(value), value, [*equals, *filter(None, [bound.value])])
        if kind == "criterion":
            return value == bound.criterion and (
                len(self.expected.families) > 1
                or families[0].m == 1
                or "study-wide" in statement.location.quote.lower()
            )
        return kind == "tests" and int(value) in (sum(family.m for family in families), self.expected.registered)

    def _fits_discoveries(self, statement: Statement, families: list[FamilyOutcome]) -> bool:
        sizes = [(family.m, int(family.rejected.sum())) for family in families]
        sizes.append((sum(m for m, _ in sizes), sum(rejected for _, rejected in sizes)))
        comparable = [rejected for m, rejected in sizes if m == statement.out_of]
        return not comparable or int(statement.value) <= max(comparable)

    def _is_sure(self, statement: Statement, meant: list[FamilyOutcome]) -> bool:
        """A paper that gives the registered procedure or level too may use this one for some other purpose."""
        if statement.kind == "level" and not meant:
            is_of_a_correction = vocabulary.MULTIPLICITY.search(statement.location.quote.lower())
            others = (other for other in self.ties.claims.statements if other.kind == "level")
            return bool(is_of_a_correction) or not any(self._fits(other, self.expected.families) for other in others)
        if meant or statement.kind != "procedure":
            return True
        registered = {family.family.procedure for family in self.expected.families if family.m > 1}
        return not (registered <= self._procedures_named | {"none"})

    def findings(self) -> Iterator[Finding]:
        seen = set()
        for statement in self.ties.claims.statements:
            passage = self.ties.claims.passages[statement.passage]
            key = self.ties.answered.keys.of_place(passage.file, passage.place, statement.kind)
            if (
                statement.kind == "order"
                or self.ties.answered.is_aside(key, passage.file)
                or self.ties.answered.is_aside(passage.name, passage.file)
            ):
                continue
            finding = self._of_summary(statement) if statement.family else self._of_words(statement, key)
            if finding and (finding.code, finding.family, statement.value) not in seen:
                seen.add((finding.code, finding.family, statement.value))
                yield finding

    def _finding(self, statement: Statement, code: Code, said: str, families: list[FamilyOutcome]) -> Finding:
        subject = messages.subject(statement.location, self.ties.claims.passages[statement.passage])
        family = families[0].family.id if len(families) == 1 else None
        return Finding(code=code, family=family, locations=[statement.location], message=f"{subject} {said}")

    def _of_summary(self, statement: Statement) -> Finding | None:
        family = roles.family_named(str(statement.family), self.expected)
        if family is None and len(self.expected.families) > 1:
            said = (
                f"describes a family '{statement.family}', which the plan does not register. {messages.AS_REGISTERED}"
            )
            return (
                self._finding(statement.__class__(**vars(statement) | {"value": ""}), "family-changed", said, [])
                if statement.kind == "level"
                else None
            )
        family = family or self.expected.families[0]
        if roles.BLANK.fullmatch(statement.value) or _agrees(statement.kind, statement.value, family):
            return None
        said = f"{_difference(statement.kind, statement.value, [family])}. {messages.AS_REGISTERED}"
        return self._finding(statement, _CODES[statement.kind], said, [family])

    def _of_words(self, statement: Statement, key: str) -> Finding | None:
        meant = self._meant(statement)
        is_of_another_table = self.ties.claims.passages[statement.passage].is_table and not meant
        is_of_no_family = (
            not meant
            and Role.SECONDARY in meanings.roles_in(statement.location.quote.lower())
            and Role.PRIMARY in self.expected.roles
            and Role.SECONDARY not in self.expected.roles
            and len(self.expected.families) == 1
        )
        families = meant or self.expected.families
        if is_of_another_table or is_of_no_family or self._fits(statement, families):
            return None
        difference = _difference(statement.kind, statement.value, families)
        passage = self.ties.claims.passages[statement.passage]
        if self._is_sure(statement, meant) or self.ties.answered.test_for(key, passage.file) is not None:
            return self._finding(statement, _CODES[statement.kind], f"{difference}. {messages.AS_REGISTERED}", families)
        ask = "Is this said of the registered tests, or of some other analysis?"
        question = self._finding(statement, "match-unsure", f"{difference}. {ask}", families)
        candidates = self.expected.ids([family.span.start for family in families if family.span])
        return question.model_copy(update={"severity": "asks", "key": key, "candidates": candidates})


def in_words(ties: Ties) -> Iterator[Finding]:
    """Sentences, captions, notes and headers; and tables with a row for each family."""
    return _Statements(ties).findings()
