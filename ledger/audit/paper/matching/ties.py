"""Every claim beside the test that it is about, and how findings are made of those that are at fault."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper import messages
from ledger.audit.paper.answers import AppliedAnswers
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching import candidates, exact_rows, prefixes
from ledger.audit.paper.matching.comparison import Comparison
from ledger.audit.paper.matching.matcher import Matcher, Matches
from ledger.audit.paper.matching.name_index import NameIndex
from ledger.model.claims import Claims, Passage, Says
from ledger.model.manuscript import Location
from ledger.model.verdict import MOST_IDS, MOST_LOCATIONS, Code, Finding, Question
from ledger.procedures.core import Bools, Ints

Describe = Callable[[int], str]
"""It ends a sentence about one tie, whose subject is the claim: "gives 'Pain' p 0.03, but the ledger has 0.3"."""


def tie(claims: Claims, expected: Expected, answers: AppliedAnswers) -> "Ties":
    """Tie each claim to the tests that it is about. The package's docstring tells the steps."""
    exact_tests, conflicts = _name_exactly(claims, expected, answers)
    indexed_tests = candidates.tests_to_index(claims, expected, exact_tests[: len(claims.typeset)])
    names = NameIndex(expected, indexed_tests, claims.abbreviations, answers.wordings())
    matches = _match_typeset(claims, expected, answers, names, exact_tests)

    claim, test = _ties_of_long_tables(claims, exact_tests)
    is_sure = np.ones(len(matches.ties) + len(claim), bool)
    if matches.ties:
        typeset_ties = sorted(matches.ties)
        claim = np.concatenate([[index for index, _ in typeset_ties], claim])
        test = np.concatenate([[its_test for _, its_test in typeset_ties], test])
        is_sure[: len(typeset_ties)] = [matches.ties[pair] for pair in typeset_ties]
    return Ties(claims, expected, answers, names, matches, conflicts, claim, test, is_sure)


def _name_exactly(claims: Claims, expected: Expected, answers: AppliedAnswers) -> tuple[Ints, dict[int, str]]:
    """Give the test that each claim's id or label, or the checker, names; or -1. Give the conflicting names too."""
    named = exact_rows.by_name(claims, expected)
    tests = named.tests
    prefixes.fill_gaps(tests, claims, expected)
    checkers_test = answers.by_claim.test
    is_aside = answers.by_claim.is_aside
    if answers.used:
        tests[is_aside] = -1
        np.copyto(tests, checkers_test, where=checkers_test >= 0)
    conflicts = {row: name for row, name in named.conflicts.items() if checkers_test[row] < 0 and not is_aside[row]}
    return tests, conflicts


def _match_typeset(
    claims: Claims, expected: Expected, answers: AppliedAnswers, names: NameIndex, exact_tests: Ints
) -> Matches:
    typeset_count = len(claims.typeset)
    if not typeset_count:
        return Matches()
    checkers_test = answers.by_claim.test
    is_aside = answers.by_claim.is_aside
    candidates_by_claim = candidates.gather(claims, expected, names, exact_tests[:typeset_count])
    for index in np.flatnonzero(is_aside[:typeset_count]).tolist():
        candidates_by_claim[index] = []

    candidate_tests = np.array([candidate.test for candidate in chain(*candidates_by_claim)], np.int64)
    is_in_long_table = np.isin(candidate_tests, exact_tests[typeset_count:])
    shown = {*answers.shown, *candidate_tests[is_in_long_table].tolist()}
    answered_claims = np.flatnonzero(checkers_test[:typeset_count] >= 0).tolist()
    checkers_tests = {index: int(checkers_test[index]) for index in answered_claims}
    return Matcher(claims, candidates_by_claim, names, shown).match(checkers_tests)


def _ties_of_long_tables(claims: Claims, exact_tests: Ints) -> tuple[Ints, Ints]:
    """Give the claims of long tables that name a test, and those tests."""
    typeset_count = len(claims.typeset)
    tests = exact_tests[typeset_count:]
    rows = np.flatnonzero(tests >= 0)
    if len(rows) < len(tests):  # mostly they all do, and need not be copied
        tests = tests[rows]
    rows += typeset_count
    return rows, tests


class Ties(Struct, frozen=True, dict=True):
    """A tie is a claim and a test. A *row* is one tie: the arrays here and in `comparison` have an item for each.

    The rows are in the order of their claims, so the typeset ones come first.
    """

    claims: Claims
    expected: Expected
    answers: AppliedAnswers
    names: NameIndex
    matches: Matches
    conflicts: dict[int, str]
    """The claims that have a second name which is not their test's, with that name."""
    claim: Ints
    """Indices into `claims.frame`."""
    test: Ints
    """Indices into `expected.frame`."""
    is_sure: Bools
    """Whether it is sure that the claim's words are said of the test."""

    @cached_property
    def comparison(self) -> Comparison:
        typeset_count = len(self.claims.typeset)
        first_long = np.searchsorted(self.claim, typeset_count)
        typeset_rows = self.claims.frame.head(typeset_count)[self.claim[:first_long]]
        long_rows = self.claims.frame.slice(typeset_count)
        tied_long_claims = self.claim[first_long:]
        if len(tied_long_claims) < len(long_rows):  # mostly they are all tied, and need not be copied
            long_rows = long_rows.rechunk()[tied_long_claims - typeset_count]
        printed = pl.concat([typeset_rows, long_rows], rechunk=False)
        return Comparison(self.expected, self.test, printed, self.claims.has_covariates)

    @cached_property
    def untied_claims(self) -> Ints:
        """The claims that are about no test, and that the checker has not set aside."""
        is_untied = ~self.answers.by_claim.is_aside
        is_untied[self.claim] = False
        return np.flatnonzero(is_untied)

    # Each tie's claim

    def column(self, name: str) -> Ints:
        """Give one field of `Claim` for each tie."""
        return self.comparison.printed[name].to_numpy()

    @cached_property
    def passage(self) -> Ints:
        return self.column("passage")

    @cached_property
    def says(self) -> Ints:
        return self.column("says")

    def says_any(self, *meanings: Says) -> Bools:
        return self.comparison.any_of(self.says == int(meaning) for meaning in meanings)

    def of_passage(self, quality: Callable[[Passage], bool]) -> Bools:
        """Say for each tie whether its passage has a quality. The answer may be read-only."""
        by_passage = np.array([quality(passage) for passage in self.claims.passages], bool)
        if by_passage.all() or not by_passage.any():  # one value takes no memory, however many ties there are
            return np.broadcast_to(by_passage.any(), len(self.claim))
        return np.asarray(by_passage[self.passage])

    @cached_property
    def in_table(self) -> Bools:
        return self.of_passage(lambda passage: passage.is_table)

    # Each tie's test

    @cached_property
    def goes_the_other_way(self) -> Bools:
        """The test is rejected, with an estimate against its registered direction."""
        return np.isin(self.test, self.expected.opposite)

    @cached_property
    def is_registered(self) -> Bools:
        return np.asarray(self.test < self.expected.registered_count)

    def is_in(self, span: range) -> Bools:
        """Mark the ties whose test is in the span of a family or a stage."""
        return np.asarray((self.test >= span.start) & (self.test < span.stop))

    def name(self, row: int) -> str:
        """Name one tie's test for a message."""
        return self.expected.name(int(self.test[row]))

    # Groups of ties

    @cached_property
    def blocks(self) -> Ints:
        """By passage, and not by tie: a number that a table shares with its notes."""
        return self._number_passages(lambda passage: f"{passage.block} {passage.file}")

    def _number_passages(self, key: Callable[[Passage], str]) -> Ints:
        """Give each passage a number that it shares with those that have the same key."""
        keys = [key(passage) for passage in self.claims.passages]
        _, key_numbers = np.unique(keys, return_inverse=True)
        return key_numbers

    def first_of_each(self, column: pl.Series) -> Ints:
        """Give the first tie that has each of a column's values, in each passage and registered family."""
        frame = pl.DataFrame({"passage": self.passage, "family": self.comparison.family, "value": column})
        # In a long table most rows repeat the one above, and dropping those is far quicker than hashing them.
        differs_from_above = pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in frame.columns)
        changes = frame.lazy().with_row_index().filter(differs_from_above)
        firsts = changes.unique(frame.columns, keep="first", maintain_order=True)
        stated = firsts.filter(pl.col("family") >= 0, pl.col("value").is_not_null())
        return stated.collect()["index"].to_numpy().astype(np.int64)

    def groups(self, faulty: Bools) -> Iterator[Ints]:
        """Yield the faulty ties by family and table. All that the text says of one family is one group."""
        rows = np.flatnonzero(faulty)
        if not len(rows):
            return
        table = self._number_passages(_table_name)[self.passage[rows]]
        frame = pl.DataFrame({"row": rows, "table": table, "family": self.comparison.family[rows]})
        for group in frame.partition_by("table", "family", maintain_order=True):
            yield group["row"].to_numpy()

    def by_place(self, faulty: Bools) -> Iterator[Ints]:
        """Yield the faulty ties of each table or section."""
        rows = np.flatnonzero(faulty)
        if not len(rows):
            return
        places = self._number_passages(lambda passage: passage.name)[self.passage[rows]]
        for place in dict.fromkeys(places.tolist()):
            yield rows[places == place]

    # Findings

    def finding(self, code: Code, rows: Ints, describe: Describe, remedy: str) -> Finding:
        """Make one finding of some faulty ties. Its message describes the first few, and counts the rest."""
        locations = self.claims.locate(self.claim[rows[:MOST_LOCATIONS]].tolist())
        examples = self._examples(rows, locations, describe)
        decided = self.expected.family_of(int(self.test[rows[0]]))
        family_id = decided.family.id if decided else None
        tests = pl.Series(self.test[rows]).unique(maintain_order=True).head(MOST_IDS).to_numpy()
        return Finding(
            code=code,
            family=family_id,
            ids=self.expected.ids(tests),
            locations=list(dict.fromkeys(locations)),
            message=f"{messages.listed(examples, len(rows))} {remedy}",
        )

    def _examples(self, rows: Ints, locations: list[Location], describe: Describe) -> list[str]:
        examples = []
        previous_location = None
        for row, location in zip(rows[: messages.MOST_EXAMPLES].tolist(), locations, strict=False):
            if location == previous_location:
                subject = "It also"
            else:
                subject = messages.subject(location, self.claims.passages[self.passage[row]])
            examples.append(f"{subject} {describe(row)}.")
            previous_location = location
        return examples

    def question(self, code: Code, rows: Ints, describe: Describe, remedy: str) -> Finding:
        """Make one question of some ties. Each claim is a part that has its own answer."""
        finding = self.finding(code, rows, describe, remedy)
        parts = self._question_parts(rows[:MOST_LOCATIONS])
        key = parts[0].key
        if len(parts) == 1:
            parts = []
        return finding.model_copy(update={"severity": "asks", "key": key, "candidates": finding.ids, "parts": parts})

    def _question_parts(self, rows: Ints) -> list[Question]:
        claims = list(dict.fromkeys(self.claim[rows].tolist()))
        parts = []
        for claim, location in zip(claims, self.claims.locate(claims), strict=True):
            its_rows = rows[self.claim[rows] == claim]
            ids = self.expected.ids(self.test[its_rows])
            parts.append(Question(key=self.answers.keys.of_claim(claim), quote=location.quote, candidates=ids))
        return parts


def _table_name(passage: Passage) -> str:
    return passage.name if passage.is_table else ""
