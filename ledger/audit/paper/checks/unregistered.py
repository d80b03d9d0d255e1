"""No result that the plan does not register may be passed off as one that it does."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper.checks.untied_results import (
    ANALYSIS,
    HAS_EVIDENCE,
    IN_TABLE,
    IS_AN_EFFECT,
    IS_SIGNIFICANT,
    IS_UNLABELLED,
    NAMES_A_TEST,
    ROLE,
    SAYS,
    Loose,
)
from ledger.audit.paper.matching.ties import Ties
from ledger.frames import lookup
from ledger.model.claims import WINS, AnalysisKind, Passage, Role, Says
from ledger.model.verdict import MOST_IDS, Finding

_SAME_WORDS = 0.6  # the share of a wording that another must repeat, to be about the same thing
_PANEL = ("passage", "column", "panel")
# Wordings are compared in pairs, so only so many of each kind are.
_MOST_DECLARED, _MOST_RESULTS = 20, 2_000
_MOST_EXPLORATORY, _MOST_HEADLINES = 200, 50

_AS_PRIMARY = "presents as primary or confirmatory a result that the plan does not register"
_AMONG_REGISTERED = "stands among the registered tests, but the plan does not register it"
_REMEDY = "Label it exploratory, or as the further analysis that it is; only registered tests can confirm."


def findings(ties: Ties) -> Iterator[Finding]:
    loose = Loose(ties)
    if loose.frame.is_empty():
        return
    as_primary = _presented_as_primary(loose)
    among_registered = [claim for claim in _among_registered_rows(loose) if claim not in as_primary]
    yield from _refusals(loose, sorted(as_primary), _AS_PRIMARY)
    yield from _refusals(loose, among_registered, _AMONG_REGISTERED)
    unmarked = _Unmarked(loose).claims() - as_primary - set(among_registered)
    for passage, claims in loose.by_place(sorted(unmarked)):
        if not ties.answered.is_aside(ties.answered.keys.of_others(passage), passage.file):
            yield _question(loose, passage, claims)


def _refusals(loose: Loose, claims: list[int], said: str) -> Iterator[Finding]:
    for passage, in_place in loose.by_place(claims):
        finding = loose.finding("test-unregistered", passage, in_place, said, _REMEDY)
        if passage.is_table:
            row_names = loose.ties.claims.frame[in_place[:MOST_IDS]].select(pl.coalesce("id", "wording"))
            finding = finding.model_copy(update={"ids": row_names.to_series().drop_nulls().to_list()})
        yield finding


def _question(loose: Loose, passage: Passage, claims: list[int]) -> Finding:
    expected, other_analyses = loose.ties.expected, loose.ties.tying.other_analyses
    named = [other_analyses[claim] for claim in claims if claim in other_analyses]
    candidates = list(dict.fromkeys(one.test for one in named))
    revived = [one.test for one in named if one.naming.is_exact and not expected.is_rejected(one.test)]
    ask = "Is it exploratory, or a further analysis? If so, the paper should say so there."
    if all(loose.claim(claim).analysis == AnalysisKind.FURTHER for claim in claims):
        ask = "It is a further analysis of an outcome whose registered test is not rejected. Is that plain?"
    elif revived:
        ask = f"The registered test of {expected.name(revived[0])} is not rejected. {ask}"
    said = "gives a finding that is not one of the registered results"
    have_own_keys = all(map(loose.is_typeset, claims))
    as_a_question = {
        "severity": "asks",
        "key": loose.ties.answered.keys.of_others(passage),
        "ids": expected.ids(list(dict.fromkeys(revived))),
        "candidates": expected.ids(candidates),
        "claim_keys": list(map(loose.ties.answered.keys.of_claim, claims)) if have_own_keys else [],
    }
    return loose.finding("claim-unplaced", passage, claims, said, ask).model_copy(update=as_a_question)


def _presented_as_primary(loose: Loose) -> set[int]:
    """By its own words; or by a sentence elsewhere, such as "The primary outcome was days at home"."""
    is_a_result = HAS_EVIDENCE | (pl.col("lower").is_not_null() & IS_AN_EFFECT)
    is_an_outcome = HAS_EVIDENCE | ~IN_TABLE | SAYS.is_in(WINS)  # a row with an estimate alone is a component
    is_called_main = (ANALYSIS == AnalysisKind.MAIN) & (NAMES_A_TEST | is_an_outcome)
    is_called_primary = (ROLE == Role.PRIMARY) & IS_UNLABELLED & ~NAMES_A_TEST & is_an_outcome
    claims = loose.where(is_a_result, is_called_main | is_called_primary)
    if declarations := loose.unregistered_primaries[:_MOST_DECLARED]:
        results = loose.where(is_a_result, IS_UNLABELLED, ROLE == Role.UNSTATED)[:_MOST_RESULTS]
        claims += [result for result in results if any(_repeats(loose, one, result) for one in declarations)]
    return {claim for claim in claims if not loose.is_a_component(claim)}


def _repeats(loose: Loose, declaration: int, result: int) -> bool:
    """Whether a result has most of the words by which a declared outcome differs from the study's title."""
    declared, given = loose.wording(declaration), loose.wording(result)
    words = declared.telling - loose.title_words
    is_same_time = all(map(given.has_time, declared.times)) or not given.times
    return bool(words) and is_same_time and len(words & given.telling) >= _SAME_WORDS * len(words)


def _among_registered_rows(loose: Loose) -> list[int]:
    ties = loose.ties
    is_tested = HAS_EVIDENCE | SAYS.is_in(WINS)
    rows = loose.frame.filter(IN_TABLE, ~NAMES_A_TEST, IS_UNLABELLED, is_tested, ~pl.col("guessed"))
    if rows.is_empty():
        return []
    is_registered_result = ties.is_registered & ties.is_sure & (ties.comparison.agreed() | ties.comparison.wrong())
    panels = ties.comparison.printed.select(_PANEL).filter(is_registered_result).unique()
    rows = rows.join(panels, on=_PANEL, how="semi", maintain_order="left")
    is_in_a_long_table = pl.col("claim") >= len(ties.claims.typeset)  # whose names were not read for labels
    is_tagged = pl.any_horizontal(pl.col("id", "wording", "family").str.contains(lookup.CALLED_EXPLORATORY)).fill_null(
        False
    )
    claims = rows.filter(~(is_in_a_long_table & is_tagged))["claim"].to_list()
    return [claim for claim in claims if not loose.is_a_component(claim)]


class _Unmarked(Struct, frozen=True, dict=True):
    """The significant results that nothing labels, and the labelled ones that matter all the same."""

    loose: Loose

    @property
    def ties(self) -> Ties:
        return self.loose.ties

    def claims(self) -> set[int]:
        return {
            *(claim for claim in self._significant() if not self._is_harmless(claim)),
            *self.loose.where(pl.col("claim").is_in(list(self.ties.tying.unexplained))),
            *self._reviving(),
            *self._exploratory_in_abstract(),
            *self.loose.unregistered_primaries,
        }

    def _significant(self) -> list[int]:
        is_unmarked = IS_SIGNIFICANT & IS_UNLABELLED & (ROLE != Role.EXPLORATORY)
        has_numbers = HAS_EVIDENCE | pl.col("lower").is_not_null() | pl.col("se").is_not_null()
        passages = enumerate(self.ties.claims.passages)
        reporting = [
            index for index, passage in passages if passage.prominent or passage.part in ("results", "unknown")
        ]
        in_words = self.loose.where(is_unmarked, ~has_numbers, pl.col("passage").is_in(reporting))
        return [*self.loose.where(is_unmarked, has_numbers), *filter(self._may_hide_a_null, in_words)]

    def _may_hide_a_null(self, index: int) -> bool:
        """Words with no numbers matter if they name something, and there is an unrejected test that it could be."""
        expected = self.ties.expected
        if not self.loose.wording(index).telling or all(family.rejected.all() for family in expected.families):
            return False
        namings = self.ties.names.of_claim(self.loose.claim(index), is_a_row=False).values()
        hinted = [naming.test for naming in namings if naming.own > 0 and not naming.is_outdone]
        return not hinted or not all(map(expected.is_rejected, hinted))

    def _is_harmless(self, index: int) -> bool:
        if not self.loose.is_typeset(index):
            return False
        claim = self.loose.claim(index)
        is_a_covariate = claim.guessed and claim.passage in self._tables_of_results and "p" not in claim.printed
        named = self.ties.tying.other_analyses.get(index)
        is_a_second_model = named is not None and (named.test, claim.passage, claim.start) in self._rejections_at
        return is_a_covariate or is_a_second_model or self.loose.is_a_component(index)

    @cached_property
    def _tables_of_results(self) -> set[int]:
        """In these, stars on numbers of no known kind are a covariate's, or compare one arm with its baseline."""
        return set(np.unique(self.ties.passage[self.ties.comparison.shows & self.ties.in_table]).tolist())

    @cached_property
    def _rejections_at(self) -> set[tuple[int, int, int]]:
        """Each rejected test, with the passage and the row or sentence where it stands."""
        places = set()
        for index, test in self.ties.tying.ties:
            if self.ties.expected.is_rejected(test):
                claim = self.loose.claim(index)
                places.add((test, claim.passage, claim.start))
        return places

    def _reviving(self) -> list[int]:
        """Further analyses that make an unrejected outcome significant."""
        other_analyses = self.ties.tying.other_analyses
        is_of_a_test = pl.col("claim").is_in(list(other_analyses))
        claims = self.loose.where(IS_SIGNIFICANT, is_of_a_test, ANALYSIS == AnalysisKind.FURTHER)
        return [claim for claim in claims if not self.ties.expected.is_rejected(other_analyses[claim].test)]

    def _exploratory_in_abstract(self) -> list[int]:
        """What the results mark as exploratory, and the abstract gives with no such mark."""
        claims = self.ties.claims
        marked = self.loose.where(IS_SIGNIFICANT, ROLE == Role.EXPLORATORY)[:_MOST_EXPLORATORY]
        headlines = [
            index
            for index, claim in enumerate(claims.typeset)
            if claims.passages[claim.passage].prominent and claim.says in (*WINS, Says.EFFECT) and not claim.analysis
        ]
        return [one for one in headlines[:_MOST_HEADLINES] if any(self._tells_of(one, result) for result in marked)]

    def _tells_of(self, headline: int, result: int) -> bool:
        """Whether a statement of effect has the words by which an exploratory result differs from every test."""
        words = self.loose.wording(result).telling - self.loose.title_words - self.ties.names.by_stem.keys()
        shared = words & self.loose.wording(headline).telling
        return len(shared) >= max(len(words) / 4, 1)
