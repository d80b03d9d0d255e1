"""An unrejected test must not look significant, with nothing beside it to tell the reader."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ledger.audit.paper.checks import decisions, diagnosis
from ledger.audit.paper.matching.ties import Ties
from ledger.claims.prose import quantities
from ledger.frames import numbers
from ledger.model.claims import CAUTIONS, DENIALS, RATIOS, WINS, AnalysisKind, Passage, Role
from ledger.model.dossier import EXPLORATORY, NOT_TESTED
from ledger.model.verdict import Finding
from ledger.procedures.core import Bools, Floats, Ints

_SUGGESTING = {
    "adjusted": "an adjusted p",
    "p": "p",
    "marked_p": "p",
    "marked_adjusted": "an adjusted p",
    "neg_log10_p": "-log10 p",
    "e": "e",
}


def missing(ties: Ties, accounted_for: Bools) -> Iterator[Finding]:
    rows = _untold(ties, accounted_for)
    if not len(rows):
        return
    threshold_is_here, threshold_is_anywhere = _thresholds_stated(ties, rows)
    may_be_told = ties.of_passage(lambda passage: passage.may_tell or _has_unread_text(ties, passage))[rows]
    is_doubtful = threshold_is_anywhere | may_be_told | _has_unplaced_caution(ties, rows) | ~ties.is_sure[rows]
    faulty, asked = np.zeros((2, len(ties.claim)), bool)
    faulty[rows[~threshold_is_here & ~is_doubtful]] = True
    asked[rows[~threshold_is_here & is_doubtful]] = True
    describe = partial(_describe, ties)
    for group in ties.groups(faulty):
        remedy = "A reader would take it for significant. Give the adjusted value or the decision beside it."
        yield ties.finding("correction-missing", group, describe, diagnosis.best_of_many_among(ties, group) + remedy)
    for group in ties.groups(asked):
        ask = "Would a reader of this passage alone know that? If not, the decision should be given beside it."
        yield ties.question("match-unsure", group, describe, ask)


def _untold(ties: Ties, accounted_for: Bools) -> Ints:
    """The ties that look significant and are not, with no decision anywhere in their paragraph or table."""
    comparison = ties.comparison
    is_told = _tells(ties) | accounted_for
    is_unrejected = ~comparison.rejected & (comparison.decision != EXPLORATORY)
    rows = np.flatnonzero(is_unrejected & ~is_told & ~ties.of_passage(lambda passage: passage.cautions))
    if not len(rows):
        return rows
    rows = rows[_looks_significant(ties, rows)]
    test_in_block = ties.blocks[ties.passage] * len(ties.expected.frame) + ties.test
    is_told_nearby = np.isin(test_in_block[rows], test_in_block[is_told])
    needs_its_own = ties.in_table[rows] & comparison.early[rows]  # another look's row does not speak for it
    rows = rows[~is_told_nearby | needs_its_own]
    return rows[~_has_survivors_named(ties, rows) & ~_has_it_unlabelled(ties, rows)]


def _looks_significant(ties: Ties, rows: Ints) -> Bools:
    suggested = _as_p(ties, rows)
    has_no_p = np.isinf(suggested) & ~ties.comparison.given("p")[rows]
    by_interval = has_no_p & _interval_excludes_no_effect(ties, rows)
    return np.asarray((suggested <= ties.comparison.level[rows]) | by_interval)


def _as_p(ties: Ties, rows: Ints) -> Floats:
    """The smallest p-value that each claim suggests, by whatever it prints. A lower bound on p suggests none."""
    comparison = ties.comparison
    suggested = np.full(len(rows), np.inf)
    for name in filter(comparison.prints, _SUGGESTING):
        written = comparison.written(name).take(rows)
        if name == "e":
            as_p, unhelpful_bound = 1 / written.values, "<"
        elif name == "neg_log10_p":
            as_p, unhelpful_bound = 10.0**-written.values, "<"
        else:
            as_p, unhelpful_bound = written.values, ">"
        suggested = np.fmin(suggested, np.where(written.starts_with(unhelpful_bound), np.inf, as_p))
    return suggested


def _interval_excludes_no_effect(ties: Ties, rows: Ints) -> Bools:
    comparison = ties.comparison
    lower, upper = (numbers.floats(comparison.printed, name)[rows] for name in ("lower", "upper"))
    is_ratio = np.isin(ties.column("measure")[rows], RATIOS)
    is_clear = np.where(is_ratio, (lower - 1) * (upper - 1) > 0, lower * upper > 0)
    is_nominally_significant = numbers.floats(comparison.recorded, "p")[rows] <= comparison.level[rows]
    is_tested = comparison.decision[rows] != NOT_TESTED
    return np.asarray(is_clear & is_nominally_significant & is_tested & comparison.agreed("lower")[rows])


def _tells(ties: Ties) -> Bools:
    """Whether a claim shows its reader that the test is not rejected."""
    comparison = ties.comparison
    tells = ties.says_any(*CAUTIONS)
    if tells[~comparison.rejected].all():
        return tells
    p, adjusted = (numbers.floats(comparison.printed, name) for name in ("p", "adjusted"))
    is_an_upper_bound = comparison.written("adjusted").starts_with("<")
    tells |= (adjusted > comparison.level) & ~is_an_upper_bound
    tells |= comparison.written("adjusted").starts_with(">") & (adjusted >= comparison.just_under_level)
    for name in filter(comparison.prints, ("threshold", "level")):
        tells |= numbers.floats(comparison.printed, name) < p
    if comparison.prints("adjusted"):  # as DESeq2 leaves it blank for a gene that the filter stops
        tells |= (comparison.decision == NOT_TESTED) & ~comparison.given("adjusted") & _has_adjusted_column(ties)
    tells |= comparison.early & (ties.column("interim") != 0)  # a reader knows that such a look needs more
    tells |= comparison.agreed(*numbers.BAYES_FACTORS)
    tells |= comparison.printed["unreadable"].is_not_null().to_numpy()  # it may, and is asked about
    return np.asarray(tells | ((comparison.decision == NOT_TESTED) & (ties.column("analysis") == AnalysisKind.FURTHER)))


def _has_adjusted_column(ties: Ties) -> Bools:
    with_adjusted = np.zeros(len(ties.claims.passages), bool)
    with_adjusted[ties.passage[ties.comparison.given("adjusted")]] = True
    is_filtered = ties.comparison.of_family(lambda one: bool(one.family.filter) or not one.family.method.is_recomputed)
    return np.asarray(with_adjusted[ties.passage] & is_filtered)


def _has_survivors_named(ties: Ties, rows: Ints) -> Bools:
    """A note under the table names all of its tests that survive the correction, and so tells of the rest."""
    block, rejected = ties.blocks[ties.passage], ties.comparison.rejected
    in_such_a_note = ties.of_passage(lambda passage: passage.is_a_note and passage.may_tell)
    names_a_survivor = in_such_a_note & ties.says_any(*WINS) & rejected
    has_them_named = np.zeros(len(rows), bool)
    for one in np.unique(block[names_a_survivor]):
        named = ties.test[names_a_survivor & (block == one)]
        if np.isin(ties.test[rejected & (block == one)], named).all():
            has_them_named |= block[rows] == one
    return has_them_named


def _has_it_unlabelled(ties: Ties, rows: Ints) -> Bools:
    """The row has the adjusted value or the threshold, under a header that was not understood."""
    has_it = np.zeros(len(rows), bool)
    for index in np.flatnonzero(ties.in_table[rows] & (ties.claim[rows] < len(ties.claims.typeset))).tolist():
        claim, test = ties.claims.typeset[ties.claim[rows[index]]], int(ties.test[rows[index]])
        read = {float(text) for text in claim.printed.values() if text[0] not in "<>n"}
        unread = [text for text in quantities.PROBABILITY_LIKE.findall(claim.quote or "") if float(text) not in read]
        has_it[index] = any(
            abs(float(text) - telling) <= numbers.last_digit(text) / 2
            for text in unread
            for telling in ties.expected.telling_values(test)
        )
    return has_it


def _has_unread_text(ties: Ties, passage: Passage) -> bool:
    unread = (one for file, one in ties.claims.unread if file == passage.file and one.may_hold_results)
    return any(passage.place in one.where for one in unread)


def _is_beside(ties: Ties, index: int) -> Bools:
    """By passage: whether it is this one, or a table that this one stands right under."""
    own = ties.claims.passages[index]
    reach = 0 if own.part == "methods" else 1

    def is_beside(other: Passage) -> bool:
        return other.file == own.file and 0 <= own.block - other.block <= reach * other.is_table

    return np.array([is_beside(other) for other in ties.claims.passages])


def _has_unplaced_caution(ties: Ties, rows: Ints) -> Bools:
    """The paragraph says of something that it is not significant, and that may be this test."""
    claims = ties.claims
    loose = (claims.typeset[index] for index in ties.loose[ties.loose < len(claims.typeset)])
    in_words = (claim for claim in loose if not claim.printed and not claims.passages[claim.passage].is_table)
    passages = [claim.passage for claim in in_words if claim.says in DENIALS or claim.role == Role.EXPLORATORY]
    return np.isin(ties.blocks[ties.passage[rows]], ties.blocks[passages])


def _thresholds_stated(ties: Ties, rows: Ints) -> tuple[Bools, Bools]:
    """Whether the paper states a threshold that the claim's p fails: in the same passage, and anywhere."""
    p = numbers.floats(ties.comparison.recorded, "p")[rows]
    here, anywhere = np.zeros((2, len(rows)), bool)
    for statement in ties.claims.statements:
        if statement.kind == "level" and statement.family is None:
            threshold = float(statement.value)
            fails = (threshold < p) & (threshold < ties.comparison.just_under_level[rows])
            here |= fails & _is_beside(ties, statement.passage)[ties.passage[rows]]
            anywhere |= fails
    return here, anywhere


def _describe(ties: Ties, row: int) -> str:
    printed = ties.comparison.printed.row(row, named=True)
    shown = {name: numbers.show(printed[name], printed[numbers.text_of(name)], digits=6) for name in _SUGGESTING}
    values = (f"{called} {shown[name]}" for name, called in _SUGGESTING.items() if shown[name])
    what = next(values, "an interval that is clear of no effect")
    return f"gives {ties.name(row)} {what} and no decision, but {decisions.truth(ties, row)}"
