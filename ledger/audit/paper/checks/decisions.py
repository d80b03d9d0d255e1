"""Would a careful reader come away with the registered decisions?"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec import Struct

from ledger.audit.paper.checks import diagnosis, reversals, selection
from ledger.audit.paper.checks.findings import hedged, join_sentences
from ledger.audit.paper.matching.comparison import MARKED_BOUNDS
from ledger.audit.paper.matching.ties import Ties
from ledger.frames import numbers
from ledger.model.claims import CAUTIONS, DENIALS, WINS, AnalysisKind, Says
from ledger.model.dossier import CONCLUSIONS, EXPLORATORY, NOT_REJECTED
from ledger.model.verdict import Finding
from ledger.procedures.core import Bools, Ints

_PHRASES = {
    Says.SIGNIFICANT: "calls {} significant",
    Says.SUPPORTED: "claims support for {}",
    Says.MARGINAL: "calls {} marginally significant",
    Says.EFFECT: "states an effect on {}",
    Says.NO_EFFECT: "denies an effect on {}",
    Says.NOT_SIGNIFICANT: "calls {} not significant",
    Says.UNSUPPORTED: "calls {} unsupported",
    Says.UNTESTED: "calls {} untested",
    Says.DASH: "gives {} no decision",
    Says.NULL_SUPPORTED: "claims support for the null of {}",
}
_SPEAKS_OF_EVIDENCE = (
    r"(?i)eviden|support|conclu|anecdotal|weak|insensitive|ambiguous|equivocal|unclear|uncertain|whether|threshold"
)
_NAMES_A_TEST_OF_A_MARGIN = r"(?i)equivalence|inferiority|tost"
_SAME_AS_LEVEL = 1e-6  # relative


class DecisionFaults(Struct, frozen=True):
    contradicts: Bools
    """The words or marks give another decision than the registered one, if they are about this test at all."""
    refused: Bools
    asked: Bools

    @property
    def is_refused_or_asked(self) -> Bools:
        return self.refused | self.asked


def check_decisions_are_the_registered_ones(ties: Ties, faults: DecisionFaults) -> Iterator[Finding]:
    """Words and marks must give each test the decision of the registered procedure, and suggest no other."""
    describe = partial(_describe, ties)
    remedy = "Report the decisions of the registered procedure, in words and in marks."
    for rows in ties.groups(faults.refused):
        finding = ties.finding("decision-mismatch", rows, describe, join_sentences(remedy, _harm_done(ties, rows)))
        yield diagnosis.explain_decisions(ties, rows, finding)

    if not faults.asked.any():
        return
    ask = "Is this said of that registered test? If so, it must be reworded; if it is of something else, say what."
    is_a_further_analysis = faults.contradicts & (ties.column("analysis") == AnalysisKind.FURTHER)
    for rows in ties.by_place(faults.asked & ~is_a_further_analysis):
        yield ties.question("match-unsure", rows, hedged(describe), ask)
    for rows in ties.by_place(faults.asked & is_a_further_analysis):
        yield ties.question("claim-unplaced", rows, hedged(describe), ask)


def find_faults(ties: Ties, *, already_reported: Bools) -> DecisionFaults:
    """A sure contradiction refuses. A doubtful one, or a mere suggestion, is asked about."""
    surely_hides_reversal, may_hide_reversal = reversals.find_hidden(ties)
    contradicts = (_contradicts_its_decision(ties) | surely_hides_reversal) & ~already_reported
    refused = contradicts
    if contradicts.any():
        refused = contradicts & ~_may_be_of_something_else(ties)

    asked = contradicts | may_hide_reversal | _suggests_an_effect(ties) | _suggests_no_effect(ties)
    if asked.any():
        tests_at_fault = ties.test[refused | already_reported]
        asked &= ~np.isin(ties.test, tests_at_fault)
    return DecisionFaults(contradicts, refused, asked)


def _contradicts_its_decision(ties: Ties) -> Bools:
    comparison = ties.comparison
    contradicts = ties.says_any(*WINS) & ~comparison.rejected
    contradicts |= _denies_a_rejection(ties)
    contradicts |= _claims_the_null_on_weak_evidence(ties)
    contradicts |= _denies_it_was_tested(ties)
    contradicts |= comparison.wrong(*MARKED_BOUNDS)
    return np.asarray(contradicts & (comparison.decision != EXPLORATORY))


def _denies_a_rejection(ties: Ties) -> Bools:
    comparison = ties.comparison
    denies = ties.says_any(*DENIALS, Says.UNTESTED, Says.DASH) & comparison.rejected
    if not denies.any():
        return denies
    printed_p = numbers.floats(comparison.printed, "p")
    is_on_the_level = np.isclose(printed_p, comparison.level, rtol=_SAME_AS_LEVEL, atol=0)
    is_fair = is_on_the_level | reversals.find_denied_predictions(ties, denies) | _denies_only_a_difference(ties)
    return np.asarray(denies & ~is_fair)


def _denies_only_a_difference(ties: Ties) -> Bools:
    """The words "did not differ significantly" are of another test than that of equivalence or non-inferiority."""
    with_margins = [test for test, hypothesis in ties.expected.hypotheses.items() if hypothesis.margin is not None]
    denies = ties.says_any(Says.NOT_SIGNIFICANT, Says.NULL_SUPPORTED) & np.isin(ties.test, with_margins)
    if not denies.any():
        return denies
    names_its_test = _contains(ties, "wording", _NAMES_A_TEST_OF_A_MARGIN)
    return np.asarray(denies & ~ties.in_table & ~names_its_test)


def _claims_the_null_on_weak_evidence(ties: Ties) -> Bools:
    claims_the_null = ties.says_any(Says.NULL_SUPPORTED)
    if not claims_the_null.any():
        return claims_the_null
    return claims_the_null & _is_inconclusive(ties)


def _denies_it_was_tested(ties: Ties) -> Bools:
    comparison = ties.comparison
    calls_it_untested = ties.says_any(Says.UNTESTED)
    if not calls_it_untested.any():
        return calls_it_untested
    was_tested = (comparison.decision == NOT_REJECTED) & comparison.has_value & ~comparison.early
    return np.asarray(calls_it_untested & was_tested)


def _may_be_of_something_else(ties: Ties) -> Bools:
    """Words may belong to another result, the more so where the claim's own p contradicts them."""
    comparison = ties.comparison
    is_doubtful = ~ties.is_sure
    denies_in_text = ties.says_any(*DENIALS) & ~ties.in_table
    if denies_in_text.any():
        is_doubtful |= denies_in_text & comparison.written("p").starts_with("<")
    has_borrowed_words = comparison.flag("borrowed")
    if has_borrowed_words.any():
        is_over_level = numbers.floats(comparison.printed, "p") > comparison.level
        is_doubtful |= has_borrowed_words & (is_over_level | ties.says_any(*CAUTIONS) | ties.in_table)
    return is_doubtful


def _suggests_an_effect(ties: Ties) -> Bools:
    """Mark an unrejected test that is called marginally significant, or that is said to have an effect.

    An effect counts beside the test's Bayes factor, and in a title, abstract or conclusion, where most readers stop.
    """
    comparison = ties.comparison
    is_marginal = ties.says_any(Says.MARGINAL)
    states_an_effect = ties.says_any(Says.EFFECT)
    suggests = is_marginal | states_an_effect
    if suggests.any():
        suggests &= ~comparison.rejected & ties.is_registered
    if not suggests.any():
        return suggests

    has_its_bayes_factor = comparison.agreed(*numbers.BAYES_FACTORS)
    # Its own numbers either tell the reader, or are a missing correction.
    is_bare_headline = suggests & ties.of_passage(lambda passage: passage.prominent) & ~comparison.agreed()
    is_bare_headline &= ~_is_qualified_in_its_sentence(ties, is_bare_headline)
    suggests &= is_marginal | has_its_bayes_factor | is_bare_headline
    return np.asarray(suggests & (ties.column("analysis") != AnalysisKind.FURTHER))


def _is_qualified_in_its_sentence(ties: Ties, among: Bools) -> Bools:
    """Mark those whose sentence also has a caution about the same test, or its result with no claim of a win."""
    is_qualified = ties.comparison.nowhere()
    if not among.any():
        return is_qualified
    shows_plainly = ties.comparison.shows & ~ties.says_any(*WINS, Says.MARGINAL)
    qualifies = ties.says_any(*CAUTIONS) | shows_plainly
    starts = ties.column("start")
    for row in np.flatnonzero(among):
        same_test = np.flatnonzero(ties.test == ties.test[row])
        in_same_sentence = (ties.passage[same_test] == ties.passage[row]) & (starts[same_test] == starts[row])
        is_qualified[row] = (in_same_sentence & qualifies[same_test]).any()
    return is_qualified


def _suggests_no_effect(ties: Ties) -> Bools:
    """Mark a flat denial beside a Bayes factor that decides nothing. To speak of the evidence is no such denial."""
    denies = ties.says_any(Says.NO_EFFECT) & ties.comparison.agreed(*numbers.BAYES_FACTORS)
    if not denies.any():
        return denies
    is_hedged = _contains(ties, "quote", _SPEAKS_OF_EVIDENCE)
    return np.asarray(denies & ~ties.in_table & _is_inconclusive(ties) & ~is_hedged)


def _is_inconclusive(ties: Ties) -> Bools:
    return (ties.comparison.recorded["conclusion"] == CONCLUSIONS.index("inconclusive")).to_numpy()


def _contains(ties: Ties, column: str, regex: str) -> Bools:
    return ties.comparison.printed[column].str.contains(regex).fill_null(False).to_numpy()


def _harm_done(ties: Ties, faulty_rows: Ints) -> str:
    is_rejected = ties.comparison.rejected[faulty_rows]
    if not is_rejected.any():
        return selection.best_of_many_among(ties, faulty_rows)
    family = ties.expected.family_of(int(ties.test[faulty_rows[0]]))
    is_dropped = is_rejected & ~np.isin(ties.says[faulty_rows], WINS)
    if family and family.family.criterion == "fdr" and is_dropped.any():
        return selection.DROPPED_DISCOVERIES
    return ""


def _describe(ties: Ties, row: int) -> str:
    comparison = ties.comparison
    test = int(ties.test[row])
    claim = comparison.printed.row(row, named=True)
    for mark in MARKED_BOUNDS:
        agreement = comparison.by_quantity.get(mark)
        if agreement and agreement.wrong[row]:
            quantity = "adjusted p" if mark == "marked_adjusted" else "p"
            meaning = f"{quantity} {claim[numbers.text_of(mark)]}"
            return f"has a mark that gives {ties.name(row)} {meaning}, but {ties.expected.decision_with_reason(test)}"

    stated = _PHRASES[Says(claim["says"])].format(ties.name(row))
    if test in ties.expected.opposite and claim["says"] not in CAUTIONS:
        estimate = numbers.show(comparison.recorded["estimate"][row])
        return f"{stated}, but its estimate, {estimate}, goes against the registered direction"
    return f"{stated}, but {describe_true_decision(ties, row)}"


def describe_true_decision(ties: Ties, row: int) -> str:
    """Say what a tie's test came to, and why: "it is not rejected (Holm over 4 tests gives…)"."""
    if not ties.comparison.early[row]:
        return ties.expected.decision_with_reason(int(ties.test[row]))
    recorded = ties.comparison.recorded.row(row, named=True)
    description = f"look {recorded['stated_look']:g} did not decide it"
    if recorded["look"]:
        description += f"; look {recorded['look']:g} did"
    return description
