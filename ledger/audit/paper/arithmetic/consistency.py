"""Each printed p-value, beside those that follow from its statistic, its interval or its standard error."""

from collections.abc import Collection
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from ledger.audit.paper.arithmetic import recomputing
from ledger.audit.paper.arithmetic.recomputing import AllowedRange
from ledger.audit.paper.matching.ties import Ties
from ledger.claims import vocabulary
from ledger.frames import numbers
from ledger.model.claims import Claim, Claims
from ledger.model.plan import USUAL_LEVEL
from ledger.model.verdict import PValues

_ENOUGH_ROWS = 3  # to tell from their agreeing that a column was read rightly
_MOST_SAMPLE_SIZES = 60
_ARITHMETIC_SLACK = 1 + 1e-9


class Recomputed(Struct, frozen=True):
    printed: str
    allowed: AllowedRange
    is_consistent: bool
    crosses_the_level: bool = False
    """Every p that is allowed lies on the other side of the level."""
    excuse: str = ""
    """What would explain it, though the paper does not say so there."""


class Consistency(Struct, frozen=True, dict=True):
    claims: Claims
    exempt: Collection[int] = ()
    """The claims whose p is known not to be that of a two-sided test against no effect."""

    @classmethod
    def of_ties(cls, ties: Ties) -> "Consistency":
        """Exempt the claims of tests that were registered as one-sided, or against a margin or a reference."""
        exempt_tests = set(ties.expected.with_other_nulls)
        return cls(ties.claims, {claim for claim, test in ties.matches.ties if test in exempt_tests})

    @cached_property
    def by_claim(self) -> dict[int, Recomputed]:
        """This has only the claims whose p could be recomputed."""
        by_claim = {}
        for index, claim in enumerate(self.claims.typeset):
            if not recomputing.has_a_basis(claim) or index in self.exempt:
                continue
            if recomputed := self._recompute(claim):
                by_claim[index] = recomputed

        # A column in which most rows disagree may have been misread. Only an exact test then counts, as a note.
        for index in _in_mostly_inconsistent_columns(by_claim, self.claims):
            if by_claim[index].allowed.is_exact:
                excuse = "Most of this column disagrees, so it may be of another test."
                by_claim[index] = replace(by_claim[index], excuse=excuse)
            else:
                del by_claim[index]
        return by_claim

    @cached_property
    def level(self) -> float:
        """This is the one level that the paper states for single tests, or else the usual one."""
        stated = set()
        for statement in self.claims.statements:
            if statement.kind == "level" and not vocabulary.MULTIPLICITY.search(statement.location.quote.lower()):
                stated.add(numbers.value_of(statement.value))
        return stated.pop() if len(stated) == 1 else USUAL_LEVEL

    def counts(self) -> PValues:
        frame = self.claims.frame
        has_p = frame["p"].is_not_null() | frame["adjusted"].is_not_null()
        inconsistent = sum(not recomputed.is_consistent for recomputed in self.by_claim.values())
        return PValues(read=int(has_p.sum()), recomputed=len(self.by_claim), inconsistent=inconsistent)

    def _recompute(self, claim: Claim) -> Recomputed | None:
        """Go by the first reading of its numbers that fits its p, or else by the likeliest, which is the last."""
        printed = _printed_p(claim)
        if not printed:
            return None
        recomputed = None
        for allowed in self._allowed_ranges(claim):
            recomputed = self._compare(claim, printed, allowed)
            if recomputed and recomputed.is_consistent:
                break
        return recomputed

    def _allowed_ranges(self, claim: Claim) -> list[AllowedRange]:
        ranges = recomputing.allowed_ranges(claim, self.claims.passages[claim.passage])
        if not ranges and claim.test and claim.test.lacks_its_size:
            return recomputing.ranges_at_sizes(claim.test, self._sample_sizes)
        if not claim.test and (claim.passage, claim.start) in self._rows_with_spare_p:
            return [replace(allowed, can_only_agree=True) for allowed in ranges]
        return ranges

    @cached_property
    def _rows_with_spare_p(self) -> set[tuple[int, int]]:
        """In a row with more p-values than estimates, nothing says which belongs to which."""
        in_tables = (claim for claim in self.claims.typeset if self.claims.passages[claim.passage].is_table)
        return {(claim.passage, claim.start) for claim in in_tables if claim.printed.keys() == {"p"}}

    @cached_property
    def _sample_sizes(self) -> set[int]:
        """These are the largest that the paper states, or that the degrees of freedom of its other tests imply."""
        sizes = set(self.claims.sample_sizes)
        for claim in self.claims.typeset:
            if claim.test and claim.test.degrees and claim.test.distribution != "χ²":
                degrees = round(claim.test.degrees[-1])
                sizes |= {degrees + 1, degrees + 2}  # of one sample, or of two
        return set(sorted(sizes)[-_MOST_SAMPLE_SIZES:])

    def _compare(self, claim: Claim, printed: str, allowed: AllowedRange) -> Recomputed | None:
        """Return None where the comparison says nothing either way."""
        least, greatest = self._unrounded(printed)

        def fits(low: float, high: float) -> bool:
            return least <= high * _ARITHMETIC_SLACK and low <= greatest * _ARITHMETIC_SLACK

        is_larger = least > allowed.high
        if is_larger and (allowed.can_only_agree or allowed.may_be_higher):
            return None
        fits_near_tail = fits(allowed.low / 2, allowed.high / 2)
        fits_far_tail = fits(1 - allowed.high / 2, 1 - allowed.low / 2)
        may_be_one_sided = allowed.has_one_side and self._may_be_one_sided(claim)
        if (
            fits(allowed.low, allowed.high)
            or (may_be_one_sided and (fits_near_tail or fits_far_tail))
            or (is_larger and self._is_said_to_be_corrected(claim))
        ):
            return Recomputed(printed, allowed, is_consistent=True)
        if allowed.can_only_agree:
            return None

        lowest_allowed = allowed.low / 2 if may_be_one_sided else allowed.low
        crosses = _crosses(printed, lowest_allowed, allowed.high, self.level)
        is_two_sided = claim.sides == 2 or self.claims.sides == {2}
        excuse = ""
        if allowed.is_exact and allowed.has_one_side and fits_near_tail and not is_two_sided:
            excuse = "It would fit a one-sided test, which the paper does not mention."
        elif crosses and is_larger and any(passage.corrects for passage in self.claims.passages):
            excuse = "A correction that the paper mentions elsewhere may explain it."
        return Recomputed(printed, allowed, is_consistent=False, crosses_the_level=crosses, excuse=excuse)

    def _unrounded(self, printed: str) -> tuple[float, float]:
        if printed == "ns":
            return self.level, 1.0
        return recomputing.unrounded(printed)

    def _may_be_one_sided(self, claim: Claim) -> bool:
        paper_has_one_sided_tests = 1 in self.claims.sides
        if claim.sides == 1 or (paper_has_one_sided_tests and claim.sides != 2):
            return True
        return recomputing.OF_A_MARGIN.search(claim.context or "") is not None

    def _is_said_to_be_corrected(self, claim: Claim) -> bool:
        has_only_adjusted = "adjusted" in claim.printed and "p" not in claim.printed
        return has_only_adjusted or self.claims.passages[claim.passage].corrects


def _printed_p(claim: Claim) -> str | None:
    printed = claim.printed.get("p") or claim.printed.get("adjusted")
    if not printed and claim.test and claim.test.is_denied:
        return "ns"
    return printed


def _crosses(printed: str, low: float, high: float, level: float) -> bool:
    """Say whether a printed p is on one side of the level, and all from low to high on the other.

    A p that is printed as the level itself is on neither side.
    """
    if printed == "ns":
        return high < level
    value = numbers.value_of(printed)
    if printed.startswith("<"):
        return value <= level < low
    if printed.startswith(">"):
        return high < level <= value
    return value < level < low or high < level < value


def _in_mostly_inconsistent_columns(by_claim: dict[int, Recomputed], claims: Claims) -> list[int]:
    columns: dict[tuple[int, int], list[int]] = {}
    for index in by_claim:
        claim = claims.typeset[index]
        if claims.passages[claim.passage].is_table:
            columns.setdefault((claim.passage, claim.column), []).append(index)
    indices = []
    for column in columns.values():
        consistent = sum(by_claim[index].is_consistent for index in column)
        if len(column) >= _ENOUGH_ROWS and consistent < len(column) / 2:
            indices += column
    return indices
