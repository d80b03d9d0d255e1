"""Does any unrejected test look significant, with nothing beside it to tell the reader otherwise?

A function here that is given `rows` returns an item for each of those.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ledger.audit.paper.checks import decisions, selection, unread_text, values
from ledger.audit.paper.checks.findings import join_sentences
from ledger.audit.paper.matching.ties import Ties
from ledger.claims.prose import quantities
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.model.claims import CAUTIONS, DENIALS, RATIOS, WINS, AnalysisKind, Claim, Claims, Passage, Role
from ledger.model.dossier import EXPLORATORY, NOT_TESTED
from ledger.model.verdict import Finding
from ledger.procedures.core import Bools, Floats, Ints

# The quantities that can make a test look significant, as a message names them.
_SUGGESTIVE = {
    "adjusted": "an adjusted p",
    "p": "p",
    "marked_p": "p",
    "marked_adjusted": "an adjusted p",
    "neg_log10_p": "-log10 p",
    "e": "e",
}


def check_no_unrejected_test_looks_significant(ties: Ties, *, already_reported: Bools) -> Iterator[Finding]:
    """A small p-value of an unrejected test must have its decision, adjusted value or threshold in the same passage."""
    rows = _misleading_rows(ties, already_reported)
    if not len(rows):
        return
    threshold_is_beside, threshold_is_anywhere = _fails_a_stated_threshold(ties, rows)
    is_untold = ~threshold_is_beside
    may_be_told = threshold_is_anywhere | _may_be_told_in_other_words(ties, rows)
    is_doubtful = may_be_told | ~ties.is_sure[rows]
    refused, asked = np.zeros((2, len(ties.claim)), bool)
    refused[rows] = is_untold & ~is_doubtful
    asked[rows] = is_untold & is_doubtful

    describe = partial(_describe, ties)
    remedy = "A reader would take it for significant. Give the adjusted value or the decision beside it."
    for group in ties.groups(refused):
        harm = selection.best_of_many_among(ties, group)
        yield ties.finding("correction-missing", group, describe, join_sentences(harm, remedy))
    ask = "Would a reader of this passage alone know that? If not, the decision should be given beside it."
    for group in ties.groups(asked):
        yield ties.question("match-unsure", group, describe, ask)


def _misleading_rows(ties: Ties, already_reported: Bools) -> Ints:
    """Return the ties that look significant and are not, with no decision anywhere in their paragraph or table."""
    comparison = ties.comparison
    is_told = ties.says_any(*CAUTIONS) | already_reported
    if (is_told | comparison.rejected).all():  # as in a report with a column of decisions
        return np.empty(0, np.int64)
    is_told |= _tells_by_its_numbers(ties)

    is_unrejected = ~comparison.rejected & (comparison.decision != EXPLORATORY)
    is_called_nominal = ties.of_passage(lambda passage: passage.cautions)
    rows = np.flatnonzero(is_unrejected & ~is_told & ~is_called_nominal)
    if len(rows):
        rows = rows[_looks_significant(ties, rows)]
    if len(rows):
        rows = rows[~_is_told_nearby(ties, rows, is_told)]
        rows = rows[~_has_survivors_named(ties, rows) & ~_has_unlabelled_correction(ties, rows)]
    return rows


def _tells_by_its_numbers(ties: Ties) -> Bools:
    """Mark the claims that show a reader, with no word of caution, that their test is not rejected."""
    comparison = ties.comparison
    is_untested = comparison.decision == NOT_TESTED
    tells = comparison.agreed(*numbers.BAYES_FACTORS)
    if comparison.prints("adjusted"):
        tells |= _has_adjusted_over_level(ties)
        # DESeq2 leaves it blank for a gene that the filter stops.
        tells |= is_untested & ~comparison.given("adjusted") & _is_filtered_beside_adjusted_values(ties)
    for name in filter(comparison.prints, ("threshold", "level")):
        tells |= numbers.floats(comparison.printed, name) < numbers.floats(comparison.printed, "p")
    tells |= comparison.early & (ties.column("interim") != 0)  # a reader knows that such a look needs more
    tells |= numbers.is_present(comparison.printed["unreadable"])  # it may, and is asked about
    tells |= is_untested & (ties.column("analysis") == AnalysisKind.FURTHER)
    return tells


def _has_adjusted_over_level(ties: Ties) -> Bools:
    comparison = ties.comparison
    adjusted = comparison.written("adjusted")
    is_over = (adjusted.values > comparison.level) & ~adjusted.starts_with("<")
    is_bounded_by_level = adjusted.starts_with(">") & (adjusted.values >= comparison.just_under_level)
    return np.asarray(is_over | is_bounded_by_level)


def _is_filtered_beside_adjusted_values(ties: Ties) -> Bools:
    def may_filter(family: FamilyOutcome) -> bool:
        return bool(family.family.filter) or not family.family.method.is_recomputed

    passage_has_adjusted = np.zeros(len(ties.claims.passages), bool)
    passage_has_adjusted[ties.passage[ties.comparison.given("adjusted")]] = True
    return np.asarray(passage_has_adjusted[ties.passage] & ties.comparison.of_family(may_filter))


def _looks_significant(ties: Ties, rows: Ints) -> Bools:
    suggested_p = _suggested_p(ties, rows)
    has_no_p = np.isinf(suggested_p) & ~ties.comparison.given("p")[rows]
    by_interval = has_no_p & _interval_excludes_no_effect(ties, rows)
    return np.asarray((suggested_p <= ties.comparison.level[rows]) | by_interval)


def _suggested_p(ties: Ties, rows: Ints) -> Floats:
    """Return the smallest p-value that each claim suggests, or infinity. A bound such as "p > 0.01" suggests none."""
    comparison = ties.comparison
    smallest = np.full(len(rows), np.inf)
    for name in filter(comparison.prints, _SUGGESTIVE):
        written = comparison.written(name).take(rows)
        as_p = written.values
        if name == "e":
            as_p = 1 / written.values
        elif name == "neg_log10_p":
            as_p = 10.0**-written.values
        unhelpful_bound = "<" if name in ("e", "neg_log10_p") else ">"
        smallest = np.fmin(smallest, np.where(written.starts_with(unhelpful_bound), np.inf, as_p))
    return smallest


def _interval_excludes_no_effect(ties: Ties, rows: Ints) -> Bools:
    """It counts only where it is the recorded interval, of a test whose raw p is under the level."""
    comparison = ties.comparison
    lower = numbers.floats(comparison.printed, "lower")[rows]
    upper = numbers.floats(comparison.printed, "upper")[rows]
    no_effect = np.where(np.isin(ties.column("measure")[rows], RATIOS), 1, 0)
    excludes_no_effect = (lower - no_effect) * (upper - no_effect) > 0
    is_nominally_significant = numbers.floats(comparison.recorded, "p")[rows] <= comparison.level[rows]
    is_tested = comparison.decision[rows] != NOT_TESTED
    return np.asarray(excludes_no_effect & is_nominally_significant & is_tested & comparison.agreed("lower")[rows])


def _is_told_nearby(ties: Ties, rows: Ints, is_told: Bools) -> Bools:
    """Say whether another claim tells of the same test, in the same paragraph or in the same table or its notes."""

    def block_and_test(of_rows: Ints) -> Ints:
        return np.asarray(ties.blocks[ties.passage[of_rows]] * len(ties.expected.frame) + ties.test[of_rows])

    telling_rows = np.flatnonzero(is_told & np.isin(ties.test, ties.test[rows]))
    is_told_nearby = np.isin(block_and_test(rows), block_and_test(telling_rows))
    is_row_of_early_look = ties.in_table[rows] & ties.comparison.early[rows]  # another look's row does not speak for it
    return np.asarray(is_told_nearby & ~is_row_of_early_look)


def _has_survivors_named(ties: Ties, rows: Ints) -> Bools:
    """A note under the table may name all of its tests that survive the correction, and so tell of the rest."""
    has_them_named = np.zeros(len(rows), bool)
    is_rejected = ties.comparison.rejected
    in_note_on_correction = ties.of_passage(lambda passage: passage.is_a_note and passage.may_tell)
    names_a_survivor = in_note_on_correction & ties.says_any(*WINS) & is_rejected
    for block in np.unique(ties.blocks[ties.passage[names_a_survivor]]):
        in_block = (ties.blocks == block)[ties.passage]
        survivors = ties.test[is_rejected & in_block]
        named = ties.test[names_a_survivor & in_block]
        if np.isin(survivors, named).all():
            has_them_named |= in_block[rows]
    return has_them_named


def _has_unlabelled_correction(ties: Ties, rows: Ints) -> Bools:
    """A row may have the adjusted value or the threshold, under a header that was not understood."""
    has_it = np.zeros(len(rows), bool)
    in_written_table = ties.in_table[rows] & (ties.claim[rows] < len(ties.claims.typeset))
    for index in np.flatnonzero(in_written_table).tolist():
        row = rows[index]
        for text in _unread_probabilities(ties.claims.typeset[ties.claim[row]]):
            distances = np.abs(float(text) - np.array(ties.expected.telling_values(int(ties.test[row]))))
            has_it[index] |= (distances <= numbers.last_digit(text) / 2).any()
    return has_it


def _unread_probabilities(claim: Claim) -> list[str]:
    read = {float(text) for text in claim.printed.values() if numbers.is_plain(text)}
    return [text for text in quantities.PROBABILITY_LIKE.findall(claim.quote or "") if float(text) not in read]


def _fails_a_stated_threshold(ties: Ties, rows: Ints) -> tuple[Bools, Bools]:
    """Say whether the paper states a corrected threshold that the claim's p fails: beside it, and anywhere."""
    p = numbers.floats(ties.comparison.recorded, "p")[rows]
    beside, anywhere = np.zeros((2, len(rows)), bool)
    for statement in ties.claims.statements:
        if statement.kind == "level" and statement.family is None:
            threshold = float(statement.value)
            fails = (threshold < p) & (threshold < ties.comparison.just_under_level[rows])
            stating = ties.claims.passages[statement.passage]
            is_read_with_it = np.array([_is_read_with(stating, passage) for passage in ties.claims.passages])
            beside |= fails & is_read_with_it[ties.passage[rows]]
            anywhere |= fails
    return beside, anywhere


def _is_read_with(stating: Passage, other: Passage) -> bool:
    """A passage is read with its own block and, outside the methods, with a table that it stands right under."""
    if other.file != stating.file:
        return False
    is_the_table_above = other.is_table and other.block == stating.block - 1
    return other.block == stating.block or (is_the_table_above and stating.part != "methods")


def _may_be_told_in_other_words(ties: Ties, rows: Ints) -> Bools:
    """The passage may give the decision in words that were not read, not understood, or not tied to the test."""
    may_tell = ties.of_passage(lambda passage: passage.may_tell or _has_unread_text(ties.claims, passage))
    cautioning_blocks = ties.blocks[_paragraphs_with_untied_cautions(ties)]
    return np.asarray(may_tell[rows] | np.isin(ties.blocks[ties.passage[rows]], cautioning_blocks))


def _has_unread_text(claims: Claims, passage: Passage) -> bool:
    return any(passage.place in part.where for part in unread_text.possible_results(claims, passage.file))


def _paragraphs_with_untied_cautions(ties: Ties) -> list[int]:
    """These say of something that it is not significant, or is exploratory, with no numbers to tell of what."""
    typeset = ties.claims.typeset
    paragraphs = []
    for index in ties.untied_claims[ties.untied_claims < len(typeset)]:
        claim = typeset[index]
        is_words_alone = not claim.printed and not ties.claims.passages[claim.passage].is_table
        if is_words_alone and (claim.says in DENIALS or claim.role == Role.EXPLORATORY):
            paragraphs.append(claim.passage)
    return paragraphs


def _describe(ties: Ties, row: int) -> str:
    truth = decisions.describe_true_decision(ties, row)
    return f"gives {ties.name(row)} {_describe_suggestion(ties, row)} and no decision, but {truth}"


def _describe_suggestion(ties: Ties, row: int) -> str:
    for quantity, phrase in _SUGGESTIVE.items():
        if printed := values.show_value(ties.comparison.printed, quantity, row):
            return f"{phrase} {printed}"
    return "an interval that is clear of no effect"
