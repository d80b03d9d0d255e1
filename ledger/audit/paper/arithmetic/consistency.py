"""Does each p-value follow from the statistic, the interval or the standard error beside it?"""

from collections.abc import Collection, Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from ledger.audit.paper import messages
from ledger.audit.paper.arithmetic import recomputing
from ledger.audit.paper.arithmetic.recomputing import Allowed
from ledger.claims import meanings, vocabulary
from ledger.model.claims import Claim, Claims
from ledger.model.verdict import MOST_LOCATIONS, Finding, PValues
from ledger.procedures.core import Bools

USUAL_LEVEL = 0.05
_ENOUGH_ROWS = 3  # to tell from their agreeing that a column was read rightly
_MOST_SIZES = 60
_SLACK = 1e-9
_MOSTLY_WRONG = "Most of this column disagrees, so it may be of another test."
_REMEDY = "Check both against the analysis's output. If the p-value is one-sided or corrected, say so beside it."


class Recomputed(Struct, frozen=True):
    printed: str
    allowed: Allowed
    is_consistent: bool
    crosses: bool = False
    """Every p that is allowed lies on the other side of the level."""
    excuse: str = ""
    """What would explain it, though the paper does not say so there."""


class Consistency(Struct, frozen=True, dict=True):
    claims: Claims
    apart_from: Collection[int] = ()
    """The claims whose p is known not to be that of a two-sided test against no effect."""

    @cached_property
    def level(self) -> float:
        """The one that the paper states for single tests, or else the usual one."""
        stated = {
            float(statement.value.lstrip("<>"))
            for statement in self.claims.statements
            if statement.kind == "level" and not vocabulary.MULTIPLICITY.search(statement.location.quote.lower())
        }
        return stated.pop() if len(stated) == 1 else USUAL_LEVEL

    @cached_property
    def by_claim(self) -> dict[int, Recomputed]:
        """A column in which most rows disagree may have been misread. Only an exact test then counts, as a note."""
        claims = {index: claim for index, claim in enumerate(self.claims.typeset) if index not in self.apart_from}
        recomputed = {index: one for index, claim in claims.items() if (one := self._recomputed(claim))}
        for column in self._columns(recomputed):
            if 2 * sum(recomputed[index].is_consistent for index in column) < len(column) >= _ENOUGH_ROWS:
                for index in column:
                    recomputed[index] = replace(recomputed[index], excuse=_MOSTLY_WRONG)
                    if not recomputed[index].allowed.is_exact:
                        del recomputed[index]
        return recomputed

    def _columns(self, recomputed: dict[int, Recomputed]) -> list[list[int]]:
        columns: dict[tuple[int, int], list[int]] = {}
        for index in recomputed:
            claim = self.claims.typeset[index]
            if self.claims.passages[claim.passage].is_table:
                columns.setdefault((claim.passage, claim.column), []).append(index)
        return list(columns.values())

    def _recomputed(self, claim: Claim) -> Recomputed | None:
        text = claim.printed.get("p") or claim.printed.get("adjusted")
        if not text and claim.test and claim.test.is_denied:
            text = "ns"
        if not text:
            return None
        ways = recomputing.allowed(claim, self.claims.passages[claim.passage])
        if not ways and claim.test and claim.test.lacks_its_size:
            ways = recomputing.at_each_size(claim.test, self._sizes)
        elif not claim.test and (claim.passage, claim.start) in self._rows_with_spare_p:
            ways = [replace(allowed, must_agree=True) for allowed in ways]
        compared = [self._compared(claim, text, allowed) for allowed in ways]
        return next((one for one in compared if one and one.is_consistent), compared[-1] if compared else None)

    @cached_property
    def _rows_with_spare_p(self) -> set[tuple[int, int]]:
        """With more p-values than estimates, nothing says which belongs to which."""
        in_tables = (claim for claim in self.claims.typeset if self.claims.passages[claim.passage].is_table)
        return {(claim.passage, claim.start) for claim in in_tables if claim.printed.keys() == {"p"}}

    @cached_property
    def _sizes(self) -> set[int]:
        """The largest of those that the paper states, or that the degrees of freedom of its other tests imply."""
        tests = (claim.test for claim in self.claims.typeset if claim.test and claim.test.degrees)
        degrees = {round(test.degrees[-1]) for test in tests if test.distribution != "χ²"}
        sizes = self.claims.sample_sizes | {number + more for number in degrees for more in (1, 2)}
        return set(sorted(sizes)[-_MOST_SIZES:])

    def _compared(self, claim: Claim, text: str, allowed: Allowed) -> Recomputed | None:
        low, high = (self.level, 1.0) if text == "ns" else recomputing.rounding(text)

        def overlaps(least: float, greatest: float) -> bool:
            return low <= greatest * (1 + _SLACK) and least <= high * (1 + _SLACK)

        one_sided = [(allowed.low / 2, allowed.high / 2), (1 - allowed.high / 2, 1 - allowed.low / 2)]
        fits_one_side = allowed.has_one_side and any(overlaps(*ends) for ends in one_sided)
        may_be_one_sided = claim.sides == 1 or (1 in self.claims.sides and claim.sides != 2)
        may_be_one_sided |= recomputing.OF_A_MARGIN.search(claim.context or "") is not None
        is_larger = low > allowed.high
        is_corrected = ("adjusted" in claim.printed and "p" not in claim.printed) or self.claims.passages[
            claim.passage
        ].corrects
        if overlaps(allowed.low, allowed.high) or (fits_one_side and may_be_one_sided) or (is_larger and is_corrected):
            return (
                None if is_larger and (allowed.must_agree or allowed.may_be_higher) else Recomputed(text, allowed, True)
            )
        if allowed.must_agree or (is_larger and allowed.may_be_higher):
            return None
        crosses, excuse = self._crosses(text, allowed, may_be_one_sided), ""
        is_two_sided = claim.sides == 2 or self.claims.sides == {2}
        if allowed.is_exact and allowed.has_one_side and not is_two_sided and overlaps(*one_sided[0]):
            excuse = "It would fit a one-sided test, which the paper does not mention."
        elif crosses and is_larger and any(passage.corrects for passage in self.claims.passages):
            excuse = "A correction that the paper mentions elsewhere may explain it."
        return Recomputed(text, allowed, False, crosses, excuse)

    def _crosses(self, text: str, allowed: Allowed, may_be_one_sided: bool) -> bool:
        """A p that is printed as the level itself is on neither side."""
        value = self.level if text == "ns" else float(text.lstrip("<>"))
        is_below = text[0] not in ">n" and (value < self.level or (value == self.level and text[0] == "<"))
        is_above = text[0] != "<" and (value > self.level or (value == self.level and text[0] in ">n"))
        least = allowed.low / 2 if may_be_one_sided and allowed.has_one_side else allowed.low
        return (is_below and least > self.level) or (is_above and allowed.high < self.level)

    def _is_sure(self, index: int) -> bool:
        """That the statistic is this p's own, and that nothing else would explain it."""
        recomputed, test = self.by_claim[index], self.claims.typeset[index].test
        if not test or not test.is_sure or not recomputed.allowed.is_exact or recomputed.excuse:
            return False
        claim = self.claims.typeset[index]
        is_of_another_kind = vocabulary.NOT_FROM_THE_STATISTIC.search(
            meanings.lowered(f"{claim.context} {claim.quote}")
        )
        return not is_of_another_kind and not vocabulary.OTHERS.search(meanings.lowered(claim.quote or ""))

    def counts(self) -> PValues:
        frame = self.claims.frame
        read = (frame["p"].is_not_null() | frame["adjusted"].is_not_null()).sum()
        inconsistent = sum(not one.is_consistent for one in self.by_claim.values())
        return PValues(read=int(read), recomputed=len(self.by_claim), inconsistent=inconsistent)

    def findings(self, *, may_refuse: bool, is_aside: Bools | None = None) -> Iterator[Finding]:
        """A refusal for each sure error of decision, and one note for each table or section with lesser ones."""
        lesser: dict[str, list[int]] = {}
        for index, recomputed in self.by_claim.items():
            is_answered = is_aside is not None and is_aside[index]
            if may_refuse and recomputed.crosses and self._is_sure(index) and not is_answered:
                yield self._finding([index], _REMEDY)
            elif not recomputed.is_consistent:
                lesser.setdefault(self.claims.passage_of(index).name, []).append(index)
        for indices in lesser.values():
            indices.sort(key=lambda index: not self.by_claim[index].crosses)
            yield self._finding(indices, "").model_copy(update={"severity": "note"})

    def _finding(self, indices: list[int], remedy: str) -> Finding:
        locations = self.claims.locate(indices[:MOST_LOCATIONS])
        examples = [
            f"{messages.subject(location, self.claims.passage_of(index))} {self._described(self.by_claim[index])}"
            for index, location in zip(indices[: messages.MOST_EXAMPLES], locations, strict=False)
        ]
        message = f"{messages.listed(examples, len(indices))} {remedy}".strip()
        return Finding(code="p-inconsistent", locations=list(dict.fromkeys(locations)), message=message)

    def _described(self, recomputed: Recomputed) -> str:
        allowed, printed = recomputed.allowed, recomputed.printed
        shown = "as not significant" if printed == "ns" else printed if printed[0] in "<>" else f"= {printed}"
        low, high = f"{allowed.low:.2g}", f"{allowed.high:.2g}"
        expected = low if low == high else f"from {low} to {high}"
        side = f", on the other side of {self.level:g}" if recomputed.crosses else ""
        remark = recomputed.excuse or ("" if allowed.is_exact else "The two may be of different tests.")
        return f"gives p {shown}, but by {allowed.basis} it would be {expected}{side}. {remark}".strip()
