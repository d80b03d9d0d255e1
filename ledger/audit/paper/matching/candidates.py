"""For each claim that a person wrote, the tests that it may be about, with the evidence of its numbers and words."""

import math
import re
from collections.abc import Iterator

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching.comparison import MARKS, Comparison
from ledger.audit.paper.matching.name_scores import Names, Naming
from ledger.audit.paper.matching.precision import Written
from ledger.frames import numbers
from ledger.model.claims import AnalysisKind, Claim, Claims, Passage
from ledger.procedures.core import Ints

_ALL_BY_WORDS = 5_000  # tests; of more, words find only those whose id they hold
_COMMON = 12  # tests; a number that fits more of them points to none
_TIGHT = 0.001  # a bound on p that is this small is how journals print the value itself
_FITTING_ERROR = 0.3  # the chance that another result's standard error would fit the recorded p
_FEWEST_RESULTS = 5  # so that two digits alone, such as p = .22, never tie
_DECADES = 4  # over which half of all p-values are spread evenly in their logarithm


class Candidate(Struct, frozen=True):
    """A claim, and a test that it may be about."""

    index: int
    claim: Claim
    passage: Passage
    naming: Naming
    agreed: frozenset[str]
    wrong: frozenset[str]
    differs: bool
    """A number is wrong, or an estimate is not the recorded one and may be another measure."""
    shows: bool
    chance: float
    """That a result of another test would agree as well. It is 1 where only bounds agree."""
    coincidences: float
    """How many of the paper's results would agree as well by chance."""
    is_tight: bool
    """What agrees is more than a bound such as p < .05."""
    may_be_its_p: bool
    """The claim has a number of no known kind that equals the test's p or adjusted p."""

    @property
    def test(self) -> int:
        return self.naming.test

    @property
    def agrees(self) -> bool:
        return bool(self.agreed) and not self.wrong

    @property
    def is_unlabelled(self) -> bool:
        """Nothing calls it a further analysis, or sets it aside."""
        return self.claim.analysis <= AnalysisKind.MAIN


def searchable(expected: Expected, unnamed: list[Claim]) -> list[int]:
    """The tests whose names are indexed."""
    if expected.registered <= _ALL_BY_WORDS:
        return list(range(expected.registered))
    tokens = {token for claim in unnamed for token in re.findall(r"[\w/-]+(?:\.\w+)*", claim.wording or "")}
    if not tokens:
        return []
    tokens |= {family.family.prefix + token for family in expected.families for token in tokens}
    positions = expected.known.match(pl.Series(sorted(tokens), dtype=pl.String), loosely=False)
    return [position for position in positions.tolist() if 0 <= position < expected.registered]


def gather(claims: Claims, expected: Expected, names: Names, named: Ints) -> list[list[Candidate]]:
    """`named` has the test whose very id or label each claim bears, or -1."""
    pairs = list(_namings(claims, expected, names, named))
    indices = np.array([index for index, _ in pairs], np.int64)
    tests = np.array([naming.test for _, naming in pairs], np.int64)
    comparison = Comparison(expected, tests, claims.frame.head(len(named))[indices], claims.has_covariates)
    is_agreed = {name: one.agreed.tolist() for name, one in comparison.by_quantity.items()}
    is_wrong = {name: one.wrong.tolist() for name, one in comparison.by_quantity.items()}
    differs = (comparison.wrong() | comparison.estimates.other_measure).tolist()
    shows, stray_fits = comparison.shows.tolist(), comparison.stray_fits.tolist()
    results = len({tuple(claim.printed.items()) for claim in claims.typeset if claim.printed.keys() - {"stray"}})
    candidates: list[list[Candidate]] = [[] for _ in claims.typeset]
    for row, (index, naming) in enumerate(pairs):
        claim = claims.typeset[index]
        agreed = frozenset(name for name, mask in is_agreed.items() if mask[row])
        agreeing_texts = {name: claim.printed[name] for name in agreed if name not in MARKS}
        chance = _chance(agreeing_texts)
        if shows[row] and agreed == {"estimate"}:
            chance *= _FITTING_ERROR
        candidate = Candidate(
            index,
            claim,
            claims.passages[claim.passage],
            naming,
            agreed,
            wrong=frozenset(name for name, mask in is_wrong.items() if mask[row]),
            differs=differs[row],
            shows=shows[row],
            chance=chance,
            coincidences=chance * max(results, _FEWEST_RESULTS),
            is_tight=any(map(_is_tight, agreeing_texts.values())),
            may_be_its_p=stray_fits[row],
        )
        candidates[index].append(candidate)
    return candidates


def _namings(claims: Claims, expected: Expected, names: Names, named: Ints) -> Iterator[tuple[int, Naming]]:
    by_numbers = _by_numbers(claims, expected, np.flatnonzero(named < 0))
    for index, (claim, test) in enumerate(zip(claims.typeset, named.tolist(), strict=True)):
        if test >= 0:
            yield index, Naming(test, 1.0, 1.0, is_full=True, is_exact=True)
            continue
        is_a_row = claims.passages[claim.passage].is_table
        for naming in names.of_claim(claim, is_a_row=is_a_row, also=by_numbers.get(index, ())).values():
            yield index, naming


def _by_numbers(claims: Claims, expected: Expected, unnamed: Ints) -> dict[int, set[int]]:
    """The tests whose p, adjusted p or estimate is near that of each claim."""
    near: dict[int, set[int]] = {}
    frame = claims.frame.head(len(claims.typeset))[unnamed]
    searches = [("p", "p"), ("p", "adjusted"), ("adjusted", "adjusted"), ("adjusted", "p"), ("e", "e")]
    searches += [("bf10", "bf10"), ("statistic", "statistic")]
    for printed_name, recorded_name in [*searches, ("estimate", "estimate"), ("lower", "lower")]:
        if not frame[printed_name].count() or not expected.frame[recorded_name].count():
            continue
        is_probability = printed_name in ("p", "adjusted")
        printed = Written.of(frame, printed_name).printed_range(is_probability=is_probability)
        recorded = numbers.floats(expected.frame, recorded_name)[: expected.registered]
        order = np.argsort(recorded)
        width = np.nan_to_num(printed.high - printed.low, posinf=0)  # for the rounding of the recorded value
        starts = np.searchsorted(recorded[order], printed.low - width)
        stops = np.searchsorted(recorded[order], printed.high + width, side="right")
        for row in np.flatnonzero((stops > starts) & (stops - starts <= _COMMON) & ~np.isnan(printed.low)):
            near.setdefault(int(unnamed[row]), set()).update(order[starts[row] : stops[row]].tolist())
    if expected.registered <= _COMMON:  # on another scale, an estimate is near nothing
        for index in unnamed[(frame["estimate"].is_not_null() | frame["bf01"].is_not_null()).to_numpy()].tolist():
            near.setdefault(index, set()).update(range(expected.registered))
    return near


def _is_tight(text: str) -> bool:
    if text.startswith("<"):
        return float(text[1:]) <= _TIGHT
    return text != "ns" and not (text.startswith(">") and float(text[1:]) < 0.9)


def _chance(printed: dict[str, str]) -> float:
    """Of a p, its adjusted value and its statistic, only the rarest counts; likewise of an interval's bounds."""
    exact = {name: text for name, text in printed.items() if text[0] not in "<>n" and 0 < abs(float(text)) < math.inf}
    relative = {name: numbers.last_digit(text) / abs(float(text)) for name, text in exact.items()}
    of_p = [
        (numbers.last_digit(exact[name]) + relative[name] / (_DECADES * math.log(10))) / 2
        for name in ("p", "adjusted")
        if name in exact
    ]
    of_p += [min(3 * relative[name], 1.0) for name in ("statistic",) if name in exact]
    of_others = sorted(min(3 * relative[name], 1.0) for name in exact if name not in ("p", "adjusted", "statistic"))
    return min(of_p, default=1.0) * math.prod(of_others[:2])
