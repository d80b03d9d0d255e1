"""The results that are no registered test. None may be passed off as one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ledger.audit.paper import messages
from ledger.audit.paper.ties import Ties
from ledger.model import names, numbers
from ledger.model.claims import DENIALS, RATIOS, WINS, Analysis, Claim, Measure, Passage, Role, Says
from ledger.model.evidence import EXPLORATORY, REJECTED
from ledger.model.verdict import MOST_IDS, Code, Finding
from ledger.procedures.core import TOLERANCE

_SAME_WORDS = 0.6  # the share of a wording that another must repeat, to be about the same thing
_USUAL_Z = 1.96
_PANEL = ("passage", "column", "panel")
_COMPOSITE = re.compile(r"\b(?:or|composite)\b|,")
_ANALYSIS, _ROLE, _SAYS = pl.col("analysis"), pl.col("role"), pl.col("says")


@dataclass(frozen=True)
class Unplaced:
    ties: Ties

    @cached_property
    def frame(self) -> pl.DataFrame:
        """Their rows of the claims' frame, with `claim`. A claim that may be a test's is asked about elsewhere."""
        ties = self.ties
        of_unregistered = ties.claim[ties.comparison.decision == EXPLORATORY]
        indices = np.setdiff1d(np.concatenate([ties.loose, of_unregistered]), [*ties.tying.unsure, *ties.tying.repeats])
        frame = ties.claims.frame[indices].with_columns(claim=pl.Series(indices))
        has_evidence = pl.any_horizontal(
            pl.col(name).is_not_null()
            for name in (*numbers.EVIDENCE, "adjusted", "p_text", "marked_p", "marked_adjusted", "neg_log10_p")
        )
        return frame.with_columns(
            has_evidence=has_evidence,
            is_significant=self._is_significant(),
            names_a_test=pl.col("claim").is_in(
                [claim for claim, one in ties.tying.other_analyses.items() if one.naming.is_full or one.agreed]
            ),
            in_table=pl.col("passage").is_in(self._tables),
        )

    @cached_property
    def _tables(self) -> list[int]:
        return [index for index, passage in enumerate(self.ties.claims.passages) if passage.is_table]

    def _is_significant(self) -> pl.Expr:
        level = self.ties.expected.levels[-1] * (1 + TOLERANCE)
        by_p = [
            pl.when(pl.col(name).is_not_null()).then(
                (pl.col(name) <= level) & ~pl.col(numbers.text_of(name)).str.starts_with(">").fill_null(False)
            )
            for name in ("adjusted", "p", "marked_adjusted", "marked_p")
        ]
        no_effect = pl.col("measure").is_in(RATIOS).cast(pl.Float64)
        is_an_effect = (pl.col("measure") != Measure.UNNAMED) & ~pl.col("guessed") & ~self._in_a_table_of_p_values()
        is_clear = (pl.col("lower") - no_effect) * (pl.col("upper") - no_effect) > 0
        is_far = (pl.col("estimate") - no_effect).abs() > _USUAL_Z * pl.col("se")
        by_interval = is_an_effect & pl.coalesce(is_clear, is_far & ~pl.col("passage").is_in(self._tables))
        by_numbers = pl.coalesce(*by_p, by_interval, False) & ~_SAYS.is_in([*DENIALS, Says.UNTESTED, Says.NOMINAL])
        return _SAYS.is_in(WINS) | by_numbers

    def _in_a_table_of_p_values(self) -> pl.Expr:
        """There, a row with an interval and no p-value was not tested: it is a component, say."""
        claims = self.ties.claims
        passages = {claim.passage for claim in claims.typeset if "p" in claim.printed or "adjusted" in claim.printed}
        return pl.col("passage").is_in([index for index in passages if claims.passages[index].is_table])

    def _claim(self, index: int) -> Claim:
        typeset = self.ties.claims.typeset
        return typeset[index] if index < len(typeset) else Claim()

    def _where(self, *conditions: pl.Expr) -> list[int]:
        return self.frame.filter(*conditions)["claim"].to_list()

    def findings(self) -> Iterator[Finding]:
        if self.frame.is_empty():
            return
        as_primary = self._presented_as_primary()
        among = [claim for claim in self._among_registered_rows() if claim not in as_primary]
        remedy = "Label it exploratory, or as the further analysis that it is; only registered tests can confirm."
        yield from self._by_place(
            "test-unregistered",
            sorted(as_primary),
            "presents as primary or confirmatory a result that the plan does not register",
            remedy,
        )
        yield from self._by_place(
            "test-unregistered", among, "stands among the registered tests, but the plan does not register it", remedy
        )
        refused = {*as_primary, *among}
        yield from self._questions([claim for claim in self._unmarked() if claim not in refused])

    def _repeats(self, claim: int, other: int) -> bool:
        """Whether the other claim has most of the words by which this one differs from the study's title."""
        names_ = self.ties.names
        title = names_.read(self.ties.expected.outcome.plan.title, *self.ties.claims.titles).telling
        own, theirs = (names_.own_words(self._claim(index)) for index in (claim, other))
        telling = own.telling - title
        is_same_time = all(map(theirs.has_time, own.times)) or not theirs.times
        return bool(telling) and is_same_time and len(telling & theirs.telling) >= _SAME_WORDS * len(telling)

    def _presented_as_primary(self) -> set[int]:
        """By its own words; or by a sentence elsewhere, such as "The primary outcome was days at home"."""
        is_a_result = pl.col("has_evidence") | pl.col("lower").is_not_null() & ~pl.col("guessed") & (
            pl.col("measure") != Measure.UNNAMED
        )
        is_unlabelled = _ANALYSIS <= Analysis.MAIN
        is_primary_outcome = (_ROLE == Role.PRIMARY) & is_unlabelled & ~pl.col("names_a_test") & self._is_an_outcome()
        called = self._where(
            is_a_result,
            ((_ANALYSIS == Analysis.MAIN) & (pl.col("names_a_test") | self._is_an_outcome())) | is_primary_outcome,
        )
        declared = self._undeclared_primaries()[:20]
        results = self._where(is_a_result, is_unlabelled, _ROLE == Role.UNSTATED)[:2_000] if declared else []
        by_declaration = [result for result in results if any(self._repeats(claim, result) for claim in declared)]
        return {claim for claim in [*called, *by_declaration] if not self._is_a_component(claim)}

    def _is_an_outcome(self) -> pl.Expr:
        """A row with an estimate alone, in a table of p-values, is a component."""
        return pl.col("has_evidence") | ~pl.col("in_table") | _SAYS.is_in(WINS)

    @cached_property
    def _composites(self) -> list[frozenset[str]]:
        labels = self.ties.expected.frame["label"].head(1_000).drop_nulls()
        return [self.ties.names.read(label).telling for label in labels if _COMPOSITE.search(label.lower())]

    def _is_a_component(self, index: int) -> bool:
        """It is a part of a composite's name, or a row that is set in under a registered one."""
        claim = self._claim(index)
        own = self.ties.names.own_words(claim).telling
        if own and any(own < composite for composite in self._composites):
            return True
        return (claim.passage, (claim.heading or "").split("; ")[0]) in self._parents or any(
            (claim.passage, heading) in self._parents for heading in (claim.heading or "").split("; ")
        )

    @cached_property
    def _parents(self) -> set[tuple[int, str | None]]:
        return {
            (self._claim(claim).passage, self._claim(claim).wording)
            for claim, _ in self.ties.tying.ties
            if self._claim(claim).printed
        }

    def _among_registered_rows(self) -> list[int]:
        ties = self.ties
        rows = self.frame.filter(
            "in_table",
            ~pl.col("names_a_test"),
            _ANALYSIS <= Analysis.MAIN,
            pl.col("has_evidence") | _SAYS.is_in(WINS),
            ~pl.col("guessed"),
        )
        if rows.is_empty():
            return []
        is_result = ties.is_registered & ties.is_sure & (ties.comparison.agreed() | ties.comparison.wrong())
        panels = ties.comparison.printed.select(_PANEL).filter(is_result).unique()
        rows = rows.join(panels, on=_PANEL, how="semi", maintain_order="left")
        is_tagged = pl.any_horizontal(
            pl.col(name).str.contains(names.EXPLORATORY) for name in ("id", "wording", "family")
        )
        claims = rows.filter(~is_tagged.fill_null(False) | (pl.col("claim") < len(ties.claims.typeset)))[
            "claim"
        ].to_list()
        typeset = len(ties.claims.typeset)
        return [claim for claim in claims if claim >= typeset or not self._is_a_component(claim)]

    def _unmarked(self) -> list[int]:
        """Significant results that nothing labels, and labelled ones that matter all the same."""
        passages = self.ties.claims.passages
        is_unlabelled = (_ANALYSIS <= Analysis.MAIN) & (_ROLE != Role.EXPLORATORY)
        has_numbers = pl.col("has_evidence") | pl.col("lower").is_not_null() | pl.col("se").is_not_null()
        with_numbers = self._where("is_significant", is_unlabelled, has_numbers)  # type: ignore[arg-type]
        is_reporting = pl.col("passage").is_in(
            [index for index, one in enumerate(passages) if one.prominent or one.part in ("results", "unknown")]
        )
        in_words = self._where("is_significant", is_unlabelled, ~has_numbers, is_reporting)  # type: ignore[arg-type]
        in_words = [claim for claim in in_words if self._may_hide_a_null(claim)]
        typeset = len(self.ties.claims.typeset)
        unmarked = [claim for claim in [*with_numbers, *in_words] if claim >= typeset or not self._is_harmless(claim)]
        unmarked += self._where(pl.col("claim").is_in(list(self.ties.tying.unexplained)))
        return sorted({*unmarked, *self._reviving(), *self._unmarked_in_abstract(), *self._undeclared_primaries()})

    def _is_harmless(self, index: int) -> bool:
        claim = self._claim(index)
        is_a_covariate = claim.guessed and claim.passage in self._tables_of_results and "p" not in claim.printed
        return is_a_covariate or self._is_a_component(index) or self._is_beside_its_test(index)

    @cached_property
    def _tables_of_results(self) -> set[int]:
        """In these, stars on numbers of no known kind are a covariate's, or compare one arm with its baseline."""
        passages = np.unique(self.ties.passage[self.ties.comparison.shows]).tolist()
        return {index for index in passages if self.ties.claims.passages[index].is_table}

    def _is_beside_its_test(self, index: int) -> bool:
        """A second model of a rejected test, in the same row or sentence."""
        candidate = self.ties.tying.other_analyses.get(index)
        claim = self._claim(index)
        return bool(candidate and (candidate.test, claim.passage, claim.start) in self._rejections_at)

    @cached_property
    def _rejections_at(self) -> set[tuple[int, int, int]]:
        decisions = self.ties.expected.frame["decision"]
        return {
            (test, self._claim(claim).passage, self._claim(claim).start)
            for claim, test in self.ties.tying.ties
            if decisions[test] == REJECTED
        }

    def _may_hide_a_null(self, index: int) -> bool:
        """Words with no numbers matter if they name something, and there is an unrejected test that it could be."""
        all_rejected = all(family.rejected.all() for family in self.ties.expected.families)
        claim, decisions = self._claim(index), self.ties.expected.frame["decision"]
        namings = self.ties.names.of_claim(claim, is_a_row=False).values()
        hinted = [decisions[naming.test] for naming in namings if naming.own > 0 and not naming.is_outdone]
        is_of_a_rejection = set(hinted) == {REJECTED}
        return bool(self.ties.names.own_words(claim).telling) and not all_rejected and not is_of_a_rejection

    def _reviving(self) -> list[int]:
        """Further analyses that make an unrejected outcome significant."""
        decisions, others = self.ties.expected.frame["decision"], self.ties.tying.other_analyses
        significant = self._where(
            pl.col("is_significant"), pl.col("claim").is_in(list(others)), _ANALYSIS == Analysis.FURTHER
        )
        return [claim for claim in significant if decisions[others[claim].test] != REJECTED]

    def _unmarked_in_abstract(self) -> list[int]:
        """What the results mark as exploratory, and the abstract gives with no such mark."""
        exploratory = self._where(
            pl.col("is_significant"), _ROLE == Role.EXPLORATORY, pl.col("claim") < len(self.ties.claims.typeset)
        )[:200]
        prominent = [index for index, passage in enumerate(self.ties.claims.passages) if passage.prominent]
        effects = self._where(
            pl.col("passage").is_in(prominent), _ANALYSIS == Analysis.UNLABELLED, _SAYS.is_in([*WINS, Says.EFFECT])
        )
        tied = [
            index
            for index, claim in enumerate(self.ties.claims.typeset)
            if claim.passage in prominent
            and claim.says in (*WINS, Says.EFFECT)
            and claim.analysis == Analysis.UNLABELLED
        ]
        return [
            effect
            for effect in dict.fromkeys([*effects, *tied][:50])
            if any(self._adds(claim, effect) for claim in exploratory)
        ]

    def _adds(self, claim: int, effect: int) -> bool:
        """Whether a statement of effect has the words by which an exploratory result differs from every test."""
        names_ = self.ties.names
        title = names_.read(self.ties.expected.outcome.plan.title, *self.ties.claims.titles).telling
        own = names_.own_words(self._claim(claim)).telling - title - names_.by_stem.keys()
        shared = own & names_.own_words(self._claim(effect)).telling
        return len(shared) >= max(min(len(own), 2) * 0.5, len(own) * 0.25, 1)

    def _undeclared_primaries(self) -> list[int]:
        """A primary outcome that is declared in words, and is like no registered test."""
        declared = self._where(
            _ROLE == Role.PRIMARY, _ANALYSIS <= Analysis.MAIN, ~pl.col("has_evidence"), ~pl.col("in_table")
        )
        names_ = self.ties.names
        return [
            claim
            for claim in declared
            if names_.own_words(self._claim(claim)).telling
            and not any(
                naming.own and not naming.at_another_time
                for naming in names_.of_claim(self._claim(claim), is_a_row=False).values()
            )
        ]

    def _places(self, claims: list[int]) -> Iterator[tuple[Passage, list[int]]]:
        passages = self.ties.claims.passages
        by_place: dict[str, tuple[Passage, list[int]]] = {}
        for claim, index in zip(claims, self.ties.claims.frame["passage"].gather(claims).to_list(), strict=True):
            by_place.setdefault(passages[index].name, (passages[index], []))[1].append(claim)
        yield from by_place.values()

    def _finding(self, code: Code, passage: Passage, claims: list[int], said: str, remedy: str) -> Finding:
        locations = list(dict.fromkeys(self.ties.claims.locate(claims[:50])))
        examples = [f"{messages.subject(location, passage)} {said}." for location in locations[:2]]
        total = len(locations) if len(claims) <= 50 else len(claims)
        return Finding(code=code, locations=locations, message=f"{messages.listed(examples, total)} {remedy}")

    def _by_place(self, code: Code, claims: list[int], said: str, remedy: str) -> Iterator[Finding]:
        for passage, own in self._places(claims):
            wordings = (
                self.ties.claims.frame[own[:MOST_IDS]].select(pl.coalesce("id", "wording")).to_series().drop_nulls()
            )
            finding = self._finding(code, passage, own, said, remedy)
            yield finding.model_copy(update={"ids": wordings.to_list() if passage.is_table else []})

    def _questions(self, claims: list[int]) -> Iterator[Finding]:
        ties = self.ties
        decisions, others = ties.expected.frame["decision"], ties.tying.other_analyses
        for passage, own in self._places(claims):
            key = ties.answered.keys.of_others(passage)
            if ties.answered.is_aside(key, passage.file):
                continue
            named = [others[claim] for claim in own if claim in others]
            revived = list(
                dict.fromkeys(one.test for one in named if one.naming.is_exact and decisions[one.test] != REJECTED)
            )
            ask = "Is it exploratory, or a further analysis? If so, the paper should say so there."
            if revived:
                ask = f"The registered test of {ties.expected.name(revived[0])} is not rejected. {ask}"
            finding = self._finding(
                "claim-unplaced", passage, own, "gives a finding that is not one of the registered results", ask
            )
            candidates = ties.expected.ids(list(dict.fromkeys(one.test for one in named)))
            yield finding.model_copy(
                update={"severity": "asks", "key": key, "ids": ties.expected.ids(revived), "candidates": candidates}
            )
