"""The results that are no registered test, and what can be told of each from its own words and numbers.

A result is known by the index of its claim.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper.matching.ties import Ties
from ledger.claims.stemming import Wording
from ledger.frames import numbers
from ledger.model.claims import DENIALS, RATIOS, WINS, AnalysisKind, Claim, Measure, Passage, Role, Says
from ledger.model.dossier import EXPLORATORY
from ledger.patterns import pattern
from ledger.procedures.core import TOLERANCE, Ints

# The terms of conditions for `UntiedResults.where`.
ANALYSIS = pl.col("analysis")
ROLE = pl.col("role")
SAYS = pl.col("says")
HAS_EVIDENCE = pl.col("has_evidence")
PRINTS_INTERVAL = pl.col("lower").is_not_null()
IS_SIGNIFICANT = pl.col("is_significant")
IN_TABLE = pl.col("in_table")
NAMES_A_TEST = pl.col("names_a_test")
IS_UNLABELLED = ANALYSIS <= AnalysisKind.MAIN
IS_AN_EFFECT = (pl.col("measure") != Measure.UNNAMED) & ~pl.col("guessed")

_EVIDENCE = (*numbers.PRINTED_EVIDENCE, "bf01", "adjusted", "p_text", "marked_p", "marked_adjusted", "neg_log10_p")
_USUAL_Z = 1.96
_COMPOSITE = pattern(r"\b(?:or|composite)\b|,")  # death, stroke or infarction
_MOST_LABELS = 1_000  # that are searched for composites


class UntiedResults(Struct, frozen=True, dict=True):
    ties: Ties

    @cached_property
    def frame(self) -> pl.DataFrame:
        """These are their rows of the claims' frame, with the columns that the conditions need."""
        ties = self.ties
        other_analyses = ties.matches.other_analyses.items()
        naming_a_test = [claim for claim, candidate in other_analyses if candidate.naming.is_full or candidate.agreed]
        tables = [index for index, passage in enumerate(ties.claims.passages) if passage.is_table]
        claims = _untied_claims(ties)
        frame = ties.claims.frame[claims].with_columns(claim=pl.Series(claims))
        frame = frame.with_columns(
            has_evidence=pl.any_horizontal(pl.col(_EVIDENCE).is_not_null()),
            names_a_test=pl.col("claim").is_in(naming_a_test),
            in_table=pl.col("passage").is_in(tables),
        )
        return frame.with_columns(is_significant=_is_significant(ties))

    def where(self, *conditions: pl.Expr) -> list[int]:
        return self.frame.filter(*conditions)["claim"].to_list()

    def by_place(self, claims: list[int]) -> Iterator[tuple[Passage, list[int]]]:
        """Yield the first passage of each table or section, with its claims."""
        first_passages: dict[str, Passage] = {}
        claims_by_place: dict[str, list[int]] = {}
        passage_indices = self.ties.claims.frame["passage"].gather(claims).to_list()
        for claim, index in zip(claims, passage_indices, strict=True):
            passage = self.ties.claims.passages[index]
            first_passages.setdefault(passage.name, passage)
            claims_by_place.setdefault(passage.name, []).append(claim)
        return zip(first_passages.values(), claims_by_place.values(), strict=True)

    def is_typeset(self, index: int) -> bool:
        return index < len(self.ties.claims.typeset)

    def claim(self, index: int) -> Claim:
        """A row of a long table has no words to go by, so its claim is empty."""
        return self.ties.claims.typeset[index] if self.is_typeset(index) else Claim()

    def wording(self, index: int) -> Wording:
        return self.ties.names.own_words(self.claim(index))

    @cached_property
    def title_words(self) -> frozenset[str]:
        return self.ties.names.read(self.ties.expected.outcome.plan.title, *self.ties.claims.titles).telling

    def is_a_component(self, index: int) -> bool:
        """Say whether it is a part of a composite's name, or a row that is set in under a registered one."""
        if not self.is_typeset(index):
            return False
        words = self.wording(index).telling
        if words and any(words < composite for composite in self._composites):
            return True
        claim = self.claim(index)
        headings = (claim.heading or "").split("; ")
        return any((claim.passage, heading) in self._registered_rows for heading in headings)

    @cached_property
    def _composites(self) -> list[frozenset[str]]:
        labels = self.ties.expected.frame["label"].head(_MOST_LABELS).drop_nulls()
        return [self.ties.names.read(label).telling for label in labels if _COMPOSITE.search(label.lower())]

    @cached_property
    def _registered_rows(self) -> set[tuple[int, str | None]]:
        """Each is a passage, and the wording of a registered result there."""
        tied_claims = (self.claim(index) for index, _ in self.ties.matches.ties)
        return {(claim.passage, claim.wording) for claim in tied_claims if claim.printed}

    def is_a_covariate(self, index: int) -> bool:
        """Beside registered results, stars on numbers of no known kind are a covariate's, or compare with baseline."""
        claim = self.claim(index)
        return claim.guessed and "p" not in claim.printed and claim.passage in self._tables_of_results

    @cached_property
    def _tables_of_results(self) -> set[int]:
        ties = self.ties
        return set(np.unique(ties.passage[ties.comparison.shows & ties.in_table]).tolist())

    def is_a_second_model(self, index: int) -> bool:
        """Say whether it is another analysis of a rejected test, in the same row or sentence as the registered one."""
        candidate = self.ties.matches.other_analyses.get(index)
        if candidate is None:
            return False
        claim = self.claim(index)
        tests_beside = self._tests_by_sentence.get((claim.passage, claim.start), [])
        return candidate.test in tests_beside and self.ties.expected.is_rejected(candidate.test)

    @cached_property
    def _tests_by_sentence(self) -> dict[tuple[int, int], list[int]]:
        """A sentence or a row is known by its passage and its start."""
        tests: dict[tuple[int, int], list[int]] = {}
        for index, test in self.ties.matches.ties:
            claim = self.claim(index)
            tests.setdefault((claim.passage, claim.start), []).append(test)
        return tests

    @cached_property
    def unregistered_primaries(self) -> list[int]:
        """These declare a primary outcome in words, which is like no registered test."""
        declared = self.where(ROLE == Role.PRIMARY, IS_UNLABELLED, ~HAS_EVIDENCE, ~IN_TABLE)
        return [index for index in declared if self.wording(index).telling and not self._is_like_a_test(index)]

    def _is_like_a_test(self, index: int) -> bool:
        namings = self.ties.names.of_claim(self.claim(index), is_a_row=False).values()
        return any(naming.share and not naming.at_another_time for naming in namings)


def _untied_claims(ties: Ties) -> Ints:
    """A recorded exploratory row is one of these. A claim that may be what shows a test is asked about elsewhere."""
    is_untied = np.zeros(len(ties.claims.frame), bool)
    is_untied[ties.untied_claims] = True
    is_untied[ties.claim[ties.comparison.decision == EXPLORATORY]] = True
    is_untied[[*ties.matches.unsure, *ties.matches.repeats]] = False
    return np.flatnonzero(is_untied)


def _is_significant(ties: Ties) -> pl.Expr:
    """The words decide first, then an adjusted or a raw p-value, and then the estimate."""
    level = ties.expected.levels[-1] * (1 + TOLERANCE)
    by_p_values = [_is_under(name, level) for name in ("adjusted", "p", "marked_adjusted", "marked_p")]
    by_estimate = IS_AN_EFFECT & ~_in_a_table_of_p_values(ties) & _is_clear_of_no_effect()
    by_numbers = pl.coalesce(*by_p_values, by_estimate, False)
    is_disclaimed = SAYS.is_in([*DENIALS, Says.UNTESTED, Says.NOMINAL])
    return SAYS.is_in(WINS) | (by_numbers & ~is_disclaimed)


def _is_under(quantity: str, level: float) -> pl.Expr:
    """This is null where the quantity is not printed."""
    is_a_lower_bound = pl.col(numbers.text_of(quantity)).str.starts_with(">").fill_null(False)
    return pl.when(pl.col(quantity).is_not_null()).then((pl.col(quantity) <= level) & ~is_a_lower_bound)


def _is_clear_of_no_effect() -> pl.Expr:
    no_effect = pl.col("measure").is_in(RATIOS).cast(pl.Float64)
    by_interval = (pl.col("lower") - no_effect) * (pl.col("upper") - no_effect) > 0
    by_standard_error = (pl.col("estimate") - no_effect).abs() > _USUAL_Z * pl.col("se")
    return pl.coalesce(by_interval, by_standard_error & ~IN_TABLE)


def _in_a_table_of_p_values(ties: Ties) -> pl.Expr:
    """There, a row with an interval and no p-value was not tested: it is a component, say."""
    with_p = {claim.passage for claim in ties.claims.typeset if "p" in claim.printed or "adjusted" in claim.printed}
    return IN_TABLE & pl.col("passage").is_in(list(with_p))
