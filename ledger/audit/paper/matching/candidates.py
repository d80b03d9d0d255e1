"""For each claim that a person wrote, the tests that it may be about, with the evidence of its numbers and words."""

import math
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching.comparison import MARKED_BOUNDS, Comparison
from ledger.audit.paper.matching.name_index import NameIndex
from ledger.audit.paper.matching.name_scores import Naming
from ledger.audit.paper.matching.precision import Range, WrittenNumbers
from ledger.frames import numbers
from ledger.model.claims import AnalysisKind, Claim, Claims, Passage
from ledger.patterns import pattern
from ledger.procedures.core import Bools, Floats, Ints

_MOST_INDEXED = 5_000  # tests; of more, words find only those whose id they hold
_POSSIBLE_ID = pattern(r"[\w/-]+(?:\.\w+)*")  # pain/4; ENSG00000141510.17
_MOST_NEAR = 12  # tests; a number that is near more of them points to none

_SEARCHES = {  # for each printed quantity, the recorded ones in which it is looked for
    "p": ("p", "adjusted"),
    "adjusted": ("adjusted", "p"),
    "e": ("e",),
    "bf10": ("bf10",),
    "statistic": ("statistic",),
    "estimate": ("estimate",),
    "lower": ("lower",),
}

# Bounds on p as far out as these are how journals print the value itself.
_TIGHT_UPPER_BOUND = 0.001
_TIGHT_LOWER_BOUND = 0.9

_FEWEST_RESULTS = 5  # so that two digits alone, such as p = .22, never tie
_FITTING_ERROR = 0.3  # the chance that another result's standard error would fit the recorded p
_DECADES = 4  # over which half of all p-values are spread evenly in their logarithm
_CROWDING = 3  # other results lie within about a third of a number's size


class Candidate(Struct, gc=False):  # there may be tens of thousands, and none is part of a cycle
    """A claim, and a test that it may be about."""

    index: int
    """The claim's place in `Claims.typeset`."""
    test: int
    claim: Claim
    passage: Passage
    naming: Naming
    agreed: frozenset[str]
    """The quantities that the claim prints as they are recorded."""
    wrong: frozenset[str]
    agrees: bool
    """Some number agrees, and none is wrong."""
    differs: bool
    """A number is wrong, or an estimate is not the recorded one and may be another measure."""
    shows: bool
    """What agrees is enough to give the test's result."""
    may_be_its_p: bool
    """The claim has a number of no known kind that equals the test's p or adjusted p."""
    count_results: Callable[[], int]
    """It gives how many results the whole paper has."""
    _chance: float | None = None

    @property
    def is_unlabelled(self) -> bool:
        """Nothing calls the claim a further analysis, or sets it aside."""
        return self.claim.analysis <= AnalysisKind.MAIN

    # These are worked out only when asked for. The rows that bear their test's id seldom need them, and may be many.

    @property
    def chance(self) -> float:
        """The chance that a result of another test would agree as well. It is 1 where only bounds agree."""
        if self._chance is None:
            self._chance = _chance_of_agreeing(self._agreed_texts())
            if self.shows and self.agreed == {"estimate"}:
                self._chance *= _FITTING_ERROR
        return self._chance

    @property
    def coincidences(self) -> float:
        """How many of the paper's results would agree as well by chance."""
        return self.chance * max(self.count_results(), _FEWEST_RESULTS)

    @property
    def is_tight(self) -> bool:
        """What agrees is more than a loose bound such as p < .05."""
        return any(map(_is_tight, self._agreed_texts().values()))

    def _agreed_texts(self) -> dict[str, str]:
        return {name: self.claim.printed[name] for name in self.agreed if name not in MARKED_BOUNDS}


def gather(claims: Claims, expected: Expected, names: NameIndex, exact_tests: Ints) -> list[list[Candidate]]:
    """List the candidates of each typeset claim. One that has a test in `exact_tests`, and not -1, gets no other."""
    indices, namings = _propose(claims, expected, names, exact_tests)
    tests = np.array([naming.test for naming in namings], np.int64)
    printed = claims.frame.head(len(claims.typeset))[np.array(indices, np.int64)]
    comparison = Comparison(expected, tests, printed, claims.has_covariates)

    by_quantity = comparison.by_quantity.items()
    agreed = _names_by_row({name: agreement.agreed for name, agreement in by_quantity}, len(tests))
    wrong = _names_by_row({name: agreement.wrong for name, agreement in by_quantity}, len(tests))
    agrees = (comparison.agreed() & ~comparison.wrong()).tolist()
    differs = (comparison.wrong() | comparison.estimates.other_measure).tolist()
    shows = comparison.shows.tolist()
    stray_fits = comparison.stray_fits.tolist()
    count_results = cache(lambda: _count_results(claims.typeset))

    candidates: list[list[Candidate]] = [[] for _ in claims.typeset]
    for row, index in enumerate(indices):
        claim = claims.typeset[index]
        candidate = Candidate(
            index=index,
            test=namings[row].test,
            claim=claim,
            passage=claims.passages[claim.passage],
            naming=namings[row],
            agreed=agreed[row],
            wrong=wrong[row],
            agrees=agrees[row],
            differs=differs[row],
            shows=shows[row],
            may_be_its_p=stray_fits[row],
            count_results=count_results,
        )
        candidates[index].append(candidate)
    return candidates


def _names_by_row(masks: dict[str, Bools], row_count: int) -> list[frozenset[str]]:
    """For each row, give the names of the masks that hold it. Rows that are alike share one set."""
    combination = np.zeros(row_count, np.int64)
    for bit, mask in enumerate(masks.values()):
        combination[mask] += 1 << bit
    _, first_rows, kind_of_row = np.unique(combination, return_index=True, return_inverse=True)
    sets = []
    for row in first_rows:
        sets.append(frozenset(name for name, mask in masks.items() if mask[row]))
    return [sets[kind] for kind in kind_of_row.tolist()]


def _count_results(claims: list[Claim]) -> int:
    """A result that is repeated counts once."""
    results = [claim.printed for claim in claims if claim.printed.keys() - {"stray"}]
    return len({tuple(printed.items()) for printed in results})


# Which tests to try


def tests_to_index(claims: Claims, expected: Expected, exact_tests: Ints) -> list[int]:
    """Choose the tests that words can find: all, unless there are too many."""
    if expected.registered_count <= _MOST_INDEXED:
        return list(range(expected.registered_count))
    words = set()
    for index in np.flatnonzero(exact_tests < 0).tolist():
        words.update(_POSSIBLE_ID.findall(claims.typeset[index].wording or ""))
    if not words:
        return []
    ids = set(words)
    for decided in expected.families:
        ids.update(decided.family.prefix + word for word in words)
    tests = expected.known.match(pl.Series(sorted(ids), dtype=pl.String), loosely=False)
    return [test for test in tests.tolist() if 0 <= test < expected.registered_count]


def _propose(claims: Claims, expected: Expected, names: NameIndex, exact_tests: Ints) -> tuple[list[int], list[Naming]]:
    """Give two lists with an item for each candidate: the index of its claim, and how well that names its test."""
    near_in_numbers = _near_in_numbers(claims, expected, np.flatnonzero(exact_tests < 0))
    indices = []
    namings = []
    for index, test in enumerate(exact_tests.tolist()):
        if test >= 0:
            indices.append(index)
            namings.append(Naming(test, 1.0, 1.0, is_full=True, is_exact=True))
            continue
        claim = claims.typeset[index]
        is_a_row = claims.passages[claim.passage].is_table
        for naming in names.of_claim(claim, is_a_row=is_a_row, also=near_in_numbers.get(index, ())).values():
            indices.append(index)
            namings.append(naming)
    return indices, namings


def _near_in_numbers(claims: Claims, expected: Expected, indices: Ints) -> dict[int, set[int]]:
    """For each of these claims, find the registered tests that have a value near one that it prints."""
    near: dict[int, set[int]] = {}
    frame = claims.frame.head(len(claims.typeset))[indices]
    for printed_name, recorded_names in _SEARCHES.items():
        if not frame[printed_name].count():
            continue
        is_probability = printed_name in ("p", "adjusted")
        printed = WrittenNumbers.of(frame, printed_name).printed_range(is_probability=is_probability)
        for recorded_name in recorded_names:
            if expected.frame[recorded_name].count():
                recorded = numbers.floats(expected.frame, recorded_name)[: expected.registered_count]
                for row, tests in _search(printed, recorded):
                    near.setdefault(int(indices[row]), set()).update(tests)

    # On another scale an estimate is near nothing, so a few tests are all tried.
    if expected.registered_count <= _MOST_NEAR:
        may_be_rescaled = frame["estimate"].is_not_null() | frame["bf01"].is_not_null()
        for index in indices[may_be_rescaled.to_numpy()].tolist():
            near.setdefault(index, set()).update(range(expected.registered_count))
    return near


def _search(printed: Range, recorded: Floats) -> Iterator[tuple[int, list[int]]]:
    """Yield each printed row that is near a few recorded values, with the positions of those."""
    order = np.argsort(recorded)
    ascending = recorded[order]
    margin = np.nan_to_num(printed.high - printed.low, posinf=0)  # for the rounding of the recorded value
    starts = np.searchsorted(ascending, printed.low - margin)
    stops = np.searchsorted(ascending, printed.high + margin, side="right")
    is_near_a_few = (stops > starts) & (stops - starts <= _MOST_NEAR) & ~np.isnan(printed.low)
    for row in np.flatnonzero(is_near_a_few).tolist():
        yield row, order[starts[row] : stops[row]].tolist()


# How much an agreement says


def _is_tight(text: str) -> bool:
    if text.startswith("<"):
        return float(text[1:]) <= _TIGHT_UPPER_BOUND
    if text.startswith(">"):
        return float(text[1:]) >= _TIGHT_LOWER_BOUND
    return text != "ns"


def _chance_of_agreeing(texts: dict[str, str]) -> float:
    """Of a p, its adjusted value and its statistic, only the rarest counts. Of the other numbers, the rarest two do.

    The rest follow from those, as one bound of an interval does from the estimate and the other bound.
    """
    evidence_chances = []
    other_chances = []
    for name, text in texts.items():
        if text.startswith(("<", ">", "n")):
            continue
        size = abs(float(text))
        if not 0 < size < math.inf:
            continue
        last_digit = numbers.last_digit(text)
        relative_digit = last_digit / size
        if name in ("p", "adjusted"):
            # Half of all p-values are taken to be uniform, and half to be uniform in their logarithm.
            evidence_chances.append((last_digit + relative_digit / (_DECADES * math.log(10))) / 2)
        elif name == "statistic":
            evidence_chances.append(min(_CROWDING * relative_digit, 1.0))
        else:
            other_chances.append(min(_CROWDING * relative_digit, 1.0))
    return min(evidence_chances, default=1.0) * math.prod(sorted(other_chances)[:2])
