"""Every claim beside the test that it is about, and how findings are made of those that are at fault."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper import messages
from ledger.audit.paper.answers import Answered
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching import candidates, exact_rows, prefixes
from ledger.audit.paper.matching.comparison import Comparison
from ledger.audit.paper.matching.matcher import Matcher, Tying
from ledger.audit.paper.matching.name_scores import Names
from ledger.model.claims import Claims, Passage, Says
from ledger.model.verdict import MOST_IDS, MOST_LOCATIONS, Code, Finding, Question
from ledger.procedures.core import Bools, Ints


class Ties(Struct, frozen=True, dict=True):
    """A tie is a claim and a test. The arrays here, and those of `comparison`, have one item for each."""

    claims: Claims
    expected: Expected
    answered: Answered
    names: Names
    tying: Tying
    conflicts: dict[int, str]
    claim: Ints
    test: Ints
    is_sure: Bools

    @cached_property
    def comparison(self) -> Comparison:
        frame, typeset = self.claims.frame, len(self.claims.typeset)
        first_long = np.searchsorted(self.claim, typeset)
        long_rows = frame.slice(typeset)
        if len(self.claim) - first_long < len(long_rows):  # mostly they are all tied, and need not be copied
            long_rows = long_rows.rechunk()[self.claim[first_long:] - typeset]
        printed = pl.concat([frame.head(typeset)[self.claim[:first_long]], long_rows], rechunk=False)
        return Comparison(self.expected, self.test, printed, self.claims.has_covariates)

    def column(self, name: str) -> Ints:
        return self.comparison.printed[name].to_numpy()

    @cached_property
    def passage(self) -> Ints:
        return self.column("passage")

    @cached_property
    def blocks(self) -> Ints:
        """By passage: a number that a table shares with its notes."""
        return self._numbered(lambda passage: f"{passage.block} {passage.file}")

    def _numbered(self, key: Callable[[Passage], str]) -> Ints:
        """By passage: a number that those with the same key share."""
        return np.unique([key(passage) for passage in self.claims.passages], return_inverse=True)[1]

    @cached_property
    def says(self) -> Ints:
        return self.column("says")

    def says_any(self, *said: Says) -> Bools:
        return self.comparison.any_of([self.says == int(says) for says in said])

    def of_passage(self, quality: Callable[[Passage], bool]) -> Bools:
        qualities = np.array([quality(passage) for passage in self.claims.passages], bool)
        if qualities.all() or not qualities.any():
            return np.broadcast_to(qualities.any(), len(self.claim))
        return np.asarray(qualities[self.passage])

    @cached_property
    def in_table(self) -> Bools:
        return self.of_passage(lambda passage: passage.is_table)

    @cached_property
    def goes_the_other_way(self) -> Bools:
        """The test is rejected, with an estimate against its registered direction."""
        return np.isin(self.test, self.expected.opposite)

    @cached_property
    def is_registered(self) -> Bools:
        return np.asarray(self.test < self.expected.registered)

    @cached_property
    def loose(self) -> Ints:
        """The claims that are about no test, and that the checker has not set aside."""
        is_loose = ~self.answered.by_claim[1]
        is_loose[self.claim] = False
        return np.flatnonzero(is_loose)

    def first_of_each(self, column: pl.Series) -> Ints:
        """The first tie with each of a column's values, in each table and registered family."""
        frame = pl.DataFrame({"passage": self.passage, "family": self.comparison.family, "value": column})
        changes = pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in frame.columns)
        firsts = frame.lazy().with_row_index().filter(changes).unique(frame.columns, keep="first", maintain_order=True)
        stated = firsts.filter(pl.col("family") >= 0, pl.col("value").is_not_null())
        return stated.collect()["index"].to_numpy().astype(np.int64)

    def groups(self, faulty: Bools) -> Iterator[Ints]:
        """The faulty ties by family and table. All that the text says of one family is one group."""
        rows = np.flatnonzero(faulty)
        if not len(rows):
            return
        place = self._numbered(lambda passage: passage.name if passage.is_table else "")[self.passage[rows]]
        frame = pl.DataFrame({"row": rows, "place": place, "family": self.comparison.family[rows]})
        for group in frame.partition_by("place", "family", maintain_order=True):
            yield group["row"].to_numpy()

    def finding(self, code: Code, rows: Ints, describe: Callable[[int], str], remedy: str) -> Finding:
        """`describe` ends a sentence about one tie, whose subject is its row or its sentence."""
        locations = self.claims.locate(self.claim[rows[:MOST_LOCATIONS]].tolist())
        examples = []
        for index, row in enumerate(rows[: messages.MOST_EXAMPLES].tolist()):
            subject = messages.subject(locations[index], self.claims.passages[self.passage[row]])
            is_quoted_already = index > 0 and locations[index] == locations[index - 1]
            examples.append(f"{'It also' if is_quoted_already else subject} {describe(row)}.")
        family = self.expected.family_of(int(self.test[rows[0]]))
        tests = pl.Series(self.test[rows]).unique(maintain_order=True).head(MOST_IDS).to_numpy()
        return Finding(
            code=code,
            family=family.family.id if family else None,
            ids=self.expected.ids(tests),
            locations=list(dict.fromkeys(locations)),
            message=f"{messages.listed(examples, len(rows))} {remedy}",
        )

    def question(self, code: Code, rows: Ints, describe: Callable[[int], str], remedy: str, key: str = "") -> Finding:
        """With no `key` for them all, each claim is a part that has its own answer."""
        finding = self.finding(code, rows, describe, remedy)
        parts = [] if key else self._parts(rows[:MOST_LOCATIONS])
        as_a_question = {"severity": "asks", "key": key or parts[0].key, "candidates": finding.ids}
        return finding.model_copy(update=as_a_question | {"parts": parts if len(parts) > 1 else []})

    def _parts(self, rows: Ints) -> list[Question]:
        claims = list(dict.fromkeys(self.claim[rows].tolist()))
        parts = []
        for claim, location in zip(claims, self.claims.locate(claims), strict=True):
            candidates = self.expected.ids(self.test[rows[self.claim[rows] == claim]])
            parts.append(Question(key=self.answered.keys.of_claim(claim), quote=location.quote, candidates=candidates))
        return parts

    def by_place(self, faulty: Bools) -> Iterator[Ints]:
        """The faulty ties of each table or section."""
        rows = np.flatnonzero(faulty)
        place = self._numbered(lambda passage: passage.name)[self.passage[rows]]
        for one in dict.fromkeys(place.tolist()):
            yield rows[place == one]

    def name(self, row: int) -> str:
        return self.expected.name(int(self.test[row]))


def tie(claims: Claims, expected: Expected, answered: Answered) -> Ties:
    typeset = len(claims.typeset)
    named = exact_rows.by_name(claims, expected)
    answer, is_aside = answered.by_claim
    tests = prefixes.resolved(named.tests, claims, expected)
    tests = np.where(answer >= 0, answer, np.where(is_aside, -1, tests)) if answered.used else tests
    unnamed = [claim for claim, test in zip(claims.typeset, tests[:typeset], strict=True) if test < 0]
    names = Names(expected, candidates.searchable(expected, unnamed), claims.abbreviations, answered.wordings())

    in_long_tables = np.flatnonzero(tests[typeset:] >= 0)
    in_long_tables += typeset
    tying = Tying()
    if typeset:
        possible = candidates.gather(claims, expected, names, tests[:typeset])
        possible = [[] if aside else of_claim for of_claim, aside in zip(possible, is_aside, strict=False)]
        concerned = np.array([one.test for of_claim in possible for one in of_claim], np.int64)
        shown = {*answered.shown, *concerned[np.isin(concerned, tests[typeset:])].tolist()}
        by_checker = {claim: int(answer[claim]) for claim in np.flatnonzero(answer[:typeset] >= 0).tolist()}
        tying = Matcher(claims, possible, names, shown).tie(by_checker)

    pairs = sorted(tying.ties)
    claim = in_long_tables
    test = tests if len(claim) == len(tests) else tests[claim]
    is_sure = np.ones(len(pairs) + len(claim), bool)
    if pairs:
        claim = np.concatenate([[pair[0] for pair in pairs], claim])
        test = np.concatenate([[pair[1] for pair in pairs], test])
        is_sure[: len(pairs)] = [tying.ties[pair] for pair in pairs]
    conflicts = {row: name for row, name in named.conflicts.items() if answer[row] < 0 and not is_aside[row]}
    return Ties(claims, expected, answered, names, tying, conflicts, claim, test, is_sure)
