"""The results that are no registered test, and what can be told of each from its own words and numbers."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper import messages
from ledger.audit.paper.matching.ties import Ties
from ledger.claims.stemming import Wording
from ledger.frames import numbers
from ledger.model.claims import DENIALS, RATIOS, WINS, AnalysisKind, Claim, Measure, Passage, Role, Says
from ledger.model.dossier import EXPLORATORY
from ledger.model.verdict import MOST_LOCATIONS, Code, Finding
from ledger.patterns import pattern
from ledger.procedures.core import TOLERANCE

ANALYSIS, ROLE, SAYS = pl.col("analysis"), pl.col("role"), pl.col("says")
HAS_EVIDENCE, IS_SIGNIFICANT = pl.col("has_evidence"), pl.col("is_significant")
IN_TABLE, NAMES_A_TEST = pl.col("in_table"), pl.col("names_a_test")
IS_UNLABELLED = ANALYSIS <= AnalysisKind.MAIN
IS_AN_EFFECT = (pl.col("measure") != Measure.UNNAMED) & ~pl.col("guessed")

_EVIDENCE = (*numbers.PRINTED_EVIDENCE, "bf01", "adjusted", "p_text", "marked_p", "marked_adjusted", "neg_log10_p")
_USUAL_Z = 1.96
_COMPOSITE = pattern(r"\b(?:or|composite)\b|,")
_MOST_COMPOSITES = 1_000
_MOST_QUOTED = 2


class Loose(Struct, frozen=True, dict=True):
    ties: Ties

    @cached_property
    def frame(self) -> pl.DataFrame:
        """Their rows of the claims' frame. A claim that may be what shows a test is asked about elsewhere."""
        ties = self.ties
        is_chosen = np.zeros(len(ties.claims.frame), bool)
        is_chosen[ties.loose] = True
        is_chosen[ties.claim[ties.comparison.decision == EXPLORATORY]] = True
        is_chosen[[*ties.tying.unsure, *ties.tying.repeats]] = False
        indices = np.flatnonzero(is_chosen)
        naming = [claim for claim, one in ties.tying.other_analyses.items() if one.naming.is_full or one.agreed]
        tables = [index for index, passage in enumerate(ties.claims.passages) if passage.is_table]
        frame = ties.claims.frame[indices].with_columns(claim=pl.Series(indices))
        frame = frame.with_columns(
            has_evidence=pl.any_horizontal(pl.col(_EVIDENCE).is_not_null()),
            names_a_test=pl.col("claim").is_in(naming),
            in_table=pl.col("passage").is_in(tables),
        )
        return frame.with_columns(is_significant=self._is_significant())

    def _is_significant(self) -> pl.Expr:
        level = self.ties.expected.levels[-1] * (1 + TOLERANCE)
        by_p = []
        for name in ("adjusted", "p", "marked_adjusted", "marked_p"):
            is_a_lower_bound = pl.col(numbers.text_of(name)).str.starts_with(">").fill_null(False)
            by_p.append(pl.when(pl.col(name).is_not_null()).then((pl.col(name) <= level) & ~is_a_lower_bound))
        no_effect = pl.col("measure").is_in(RATIOS).cast(pl.Float64)
        is_clear = (pl.col("lower") - no_effect) * (pl.col("upper") - no_effect) > 0
        is_far = ((pl.col("estimate") - no_effect).abs() > _USUAL_Z * pl.col("se")) & ~IN_TABLE
        by_estimate = IS_AN_EFFECT & ~self._in_a_table_of_p_values() & pl.coalesce(is_clear, is_far)
        is_disclaimed = SAYS.is_in([*DENIALS, Says.UNTESTED, Says.NOMINAL])
        return SAYS.is_in(WINS) | (pl.coalesce(*by_p, by_estimate, False) & ~is_disclaimed)

    def _in_a_table_of_p_values(self) -> pl.Expr:
        """There, a row with an interval and no p-value was not tested: it is a component, say."""
        with_p = {claim.passage for claim in self.ties.claims.typeset if claim.printed.keys() & {"p", "adjusted"}}
        return IN_TABLE & pl.col("passage").is_in(list(with_p))

    def where(self, *conditions: pl.Expr) -> list[int]:
        return self.frame.filter(*conditions)["claim"].to_list()

    def is_typeset(self, index: int) -> bool:
        return index < len(self.ties.claims.typeset)

    def claim(self, index: int) -> Claim:
        """A row of a long table has no words to go by."""
        return self.ties.claims.typeset[index] if self.is_typeset(index) else Claim()

    def wording(self, index: int) -> Wording:
        return self.ties.names.own_words(self.claim(index))

    @cached_property
    def title_words(self) -> frozenset[str]:
        return self.ties.names.read(self.ties.expected.outcome.plan.title, *self.ties.claims.titles).telling

    def is_a_component(self, index: int) -> bool:
        """It is a part of a composite's name, or a row that is set in under a registered one."""
        if not self.is_typeset(index):
            return False
        claim, words = self.claim(index), self.wording(index).telling
        if words and any(words < composite for composite in self._composites):
            return True
        return any((claim.passage, heading) in self._parents for heading in (claim.heading or "").split("; "))

    @cached_property
    def _composites(self) -> list[frozenset[str]]:
        labels = self.ties.expected.frame["label"].head(_MOST_COMPOSITES).drop_nulls()
        return [self.ties.names.read(label).telling for label in labels if _COMPOSITE.search(label.lower())]

    @cached_property
    def _parents(self) -> set[tuple[int, str | None]]:
        tied = (self.claim(index) for index, _ in self.ties.tying.ties)
        return {(claim.passage, claim.wording) for claim in tied if claim.printed}

    @cached_property
    def unregistered_primaries(self) -> list[int]:
        """The primary outcomes that are declared in words, and are like no registered test."""
        declared = self.where(ROLE == Role.PRIMARY, IS_UNLABELLED, ~HAS_EVIDENCE, ~IN_TABLE)
        return [index for index in declared if self.wording(index).telling and not self._is_like_a_test(index)]

    def _is_like_a_test(self, index: int) -> bool:
        namings = self.ties.names.of_claim(self.claim(index), is_a_row=False).values()
        return any(naming.own and not naming.at_another_time for naming in namings)

    def by_place(self, claims: list[int]) -> Iterator[tuple[Passage, list[int]]]:
        """Each table or section with its claims."""
        places: dict[str, tuple[Passage, list[int]]] = {}
        for claim, index in zip(claims, self.ties.claims.frame["passage"].gather(claims).to_list(), strict=True):
            passage = self.ties.claims.passages[index]
            places.setdefault(passage.name, (passage, []))[1].append(claim)
        yield from places.values()

    def finding(self, code: Code, passage: Passage, claims: list[int], said: str, remedy: str) -> Finding:
        locations = list(dict.fromkeys(self.ties.claims.locate(claims[:MOST_LOCATIONS])))
        examples = [f"{messages.subject(location, passage)} {said}." for location in locations[:_MOST_QUOTED]]
        total = len(locations) if len(claims) <= MOST_LOCATIONS else len(claims)
        return Finding(code=code, locations=locations, message=f"{messages.listed(examples, total)} {remedy}")
