"""Would a careful reader come away with the registered decisions?"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ledger.audit.paper.checks import diagnosis
from ledger.audit.paper.matching.comparison import MARKS
from ledger.audit.paper.matching.ties import Ties
from ledger.claims import meanings, vocabulary
from ledger.frames import numbers
from ledger.model.claims import CAUTIONS, DENIALS, WINS, AnalysisKind, Says
from ledger.model.dossier import EXPLORATORY, NOT_REJECTED, STATES
from ledger.model.verdict import Finding
from ledger.procedures.core import Bools, Ints

_SAID = {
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
_SIGNS = {"greater": 1, "less": -1}
_OF_THE_EVIDENCE = (
    r"(?i)eviden|support|conclu|anecdotal|weak|insensitive|ambiguous|equivocal|unclear|uncertain|whether|threshold"
)


def _contradicts(ties: Ties) -> Bools:
    """A win that is none, a rejection denied, or a tested hypothesis called untested."""
    comparison = ties.comparison
    rejected = comparison.rejected
    faulty = ties.says_any(*WINS) & ~rejected
    denies = ties.says_any(*DENIALS, Says.UNTESTED, Says.DASH) & rejected
    if denies.any():
        is_fair = ties.says_any(Says.UNSUPPORTED) & ties.goes_the_other_way
        is_on_the_level = np.isclose(numbers.floats(comparison.printed, "p"), comparison.level, rtol=1e-6, atol=0)
        faulty |= denies & ~is_fair & ~is_on_the_level & ~_denies_the_prediction(ties) & ~_denies_a_difference(ties)
    if (for_the_null := ties.says_any(Says.NULL_SUPPORTED)).any():
        faulty |= for_the_null & _is_inconclusive(ties)
    was_tested = (comparison.decision == NOT_REJECTED) & comparison.has_value & ~comparison.early
    faulty |= ties.says_any(Says.UNTESTED) & was_tested
    faulty |= comparison.wrong(*MARKS)
    return np.asarray(faulty & (comparison.decision != EXPLORATORY))


def _is_inconclusive(ties: Ties) -> Bools:
    return (ties.comparison.recorded["state"] == STATES.index("inconclusive")).to_numpy()


def _denies_the_prediction(ties: Ties) -> Bools:
    """The words "did not significantly reduce" are true of a significant increase."""
    return np.asarray(_predicted_direction(ties) * ties.column("direction") > 0)


def _denies_a_difference(ties: Ties) -> Bools:
    """The words "did not differ significantly" are of another test than that of equivalence or non-inferiority."""
    with_margins = [test for test, each in ties.expected.hypotheses.items() if each.margin is not None]
    is_of_a_difference = ties.says_any(Says.NOT_SIGNIFICANT, Says.NULL_SUPPORTED) & np.isin(ties.test, with_margins)
    names_its_test = (
        ties.comparison.printed["wording"].str.contains("(?i)equivalence|inferiority|tost").fill_null(False)
    )
    return np.asarray(is_of_a_difference & ~ties.in_table & ~names_its_test.to_numpy())


def _predicted_direction(ties: Ties) -> Ints:
    """For the tests that went the other way, and 0 for the rest."""
    predicted = np.zeros(len(ties.test), np.int64)
    for test in ties.expected.opposite.tolist():
        predicted[ties.test == test] = _SIGNS[str(ties.expected.hypotheses[test].direction)]
    return predicted


def _hides_a_reversal(ties: Ties) -> tuple[Bools, Bools]:
    """Where support is claimed from an effect that goes the other way: surely, and perhaps."""
    sure, perhaps = np.zeros((2, len(ties.test)), bool)
    if not len(ties.expected.opposite):
        return sure, perhaps
    predicted = _predicted_direction(ties)
    for row in np.flatnonzero((predicted != 0) & ties.says_any(*WINS, Says.EFFECT)).tolist():
        claim = ties.comparison.printed.row(row, named=True)
        text = meanings.lowered(claim["wording"] or "")
        if vocabulary.AGAINST_PREDICTION.search(meanings.lowered(claim["quote"] or "")):
            continue
        is_as_predicted = claim["direction"] == predicted[row]
        # "Reduced" is said of the treatment, but "lower" may be said of the control group.
        is_of_the_treatment = (vocabulary.RISES if predicted[row] > 0 else vocabulary.FALLS).search(text)
        is_a_win = claim["says"] != Says.EFFECT or claim["p"] is not None
        sure[row] = claim["says"] == Says.SUPPORTED or bool(is_as_predicted and is_of_the_treatment and is_a_win)
        is_said_to_help = not claim["direction"] and vocabulary.HELPS.search(text)
        perhaps[row] = bool(is_as_predicted or is_said_to_help) and not sure[row]
    return sure, perhaps


def _is_doubtful(ties: Ties) -> Bools:
    """The words may be said of something else, the more so where the claim's own p contradicts them."""
    comparison = ties.comparison
    doubtful = ~ties.is_sure
    denies_in_text = ties.says_any(*DENIALS) & ~ties.in_table
    if denies_in_text.any():
        doubtful = doubtful | (denies_in_text & comparison.written("p").starts_with("<"))
    borrowed = comparison.flag("borrowed")
    if borrowed.any():
        is_over_level = numbers.floats(comparison.printed, "p") > comparison.level
        in_table = ties.in_table
        doubtful = doubtful | (borrowed & (is_over_level | ties.says_any(*CAUTIONS) | in_table))
    return np.asarray(doubtful)


def wrong(ties: Ties, accounted_for: Bools) -> tuple[Bools, list[Finding]]:
    """The ties whose decision is wrong or in question, and the findings."""
    surely_reversed, perhaps_reversed = _hides_a_reversal(ties)
    contradicts = (_contradicts(ties) | surely_reversed) & ~accounted_for
    refused = contradicts & ~_is_doubtful(ties)
    findings = []
    for rows in ties.groups(refused):
        remedy = "Report the decisions of the registered procedure, in words and in marks."
        finding = ties.finding("decision-mismatch", rows, partial(_describe, ties), remedy)
        findings.append(diagnosis.of_decisions(ties, rows, finding))
    is_suggested = _suggests_an_effect(ties) | _suggests_no_effect(ties)
    asked = (contradicts | perhaps_reversed | is_suggested) & ~refused & ~accounted_for
    if asked.any():
        asked &= ~np.isin(ties.test, ties.test[refused | accounted_for])
        findings += _questions(ties, asked, contradicts)
    return np.asarray(refused | asked), findings


def _suggests_an_effect(ties: Ties) -> Bools:
    """Of an unrejected test: "marginally significant", an effect beside its Bayes factor, or one where most stop."""
    comparison = ties.comparison
    is_bare = ties.says_any(Says.EFFECT) & ties.of_passage(lambda passage: passage.prominent)
    has_a_bayes_factor = ties.says_any(Says.EFFECT) & comparison.agreed(*numbers.BAYES_FACTORS)
    is_bare &= ~has_a_bayes_factor
    suggests = (is_bare | has_a_bayes_factor | ties.says_any(Says.MARGINAL)) & ~comparison.rejected & ties.is_registered
    if not suggests.any():
        return np.asarray(suggests)
    has_own_numbers = comparison.agreed() & is_bare  # which either tell the reader, or are a missing correction
    sentence = (ties.passage.astype(np.int64) << 32) + ties.column("start")
    is_told = ties.says_any(*CAUTIONS) | (comparison.shows & ~ties.says_any(*WINS, Says.MARGINAL))
    for row in np.flatnonzero(suggests & is_bare):
        has_own_numbers[row] |= (is_told & (sentence == sentence[row]) & (ties.test == ties.test[row])).any()
    return np.asarray(suggests & ~has_own_numbers & (ties.column("analysis") != AnalysisKind.FURTHER))


def _suggests_no_effect(ties: Ties) -> Bools:
    """A flat denial beside a Bayes factor that decides nothing. To speak of the evidence is no such denial."""
    denies = ties.says_any(Says.NO_EFFECT) & ties.comparison.agreed(*numbers.BAYES_FACTORS) & ~ties.in_table
    if not denies.any():
        return np.asarray(denies)
    is_hedged = ties.comparison.printed["quote"].str.contains(_OF_THE_EVIDENCE).fill_null(False).to_numpy()
    return np.asarray(denies & _is_inconclusive(ties) & ~is_hedged)


def _questions(ties: Ties, asked: Bools, contradicts: Bools) -> Iterator[Finding]:
    def describe(row: int) -> str:
        return f"seems to say this: it {_describe(ties, row)}"

    ask = "Is this said of that registered test? If so, it must be reworded; if it is of something else, say what."
    is_further = (ties.column("analysis") == AnalysisKind.FURTHER) & contradicts
    for rows in ties.by_place(asked & ~is_further):
        yield ties.question("match-unsure", rows, describe, ask)
    for rows in ties.by_place(asked & is_further):
        yield ties.question("claim-unplaced", rows, describe, ask)


def _describe(ties: Ties, row: int) -> str:
    comparison, test = ties.comparison, int(ties.test[row])
    printed = comparison.printed.row(row, named=True)
    for mark in MARKS:
        if comparison.wrong(mark)[row]:
            meaning = f"{'adjusted ' if mark == 'marked_adjusted' else ''}p {printed[numbers.text_of(mark)]}"
            return f"has a mark that gives {ties.name(row)} {meaning}, but {ties.expected.decision_with_reason(test)}"
    said = _SAID[Says(printed["says"])].format(ties.name(row))
    if test in ties.expected.opposite and printed["says"] not in CAUTIONS:
        estimate = numbers.show(comparison.recorded["estimate"][row])
        return f"{said}, but its estimate, {estimate}, goes against the registered direction"
    return f"{said}, but {truth(ties, row)}"


def truth(ties: Ties, row: int) -> str:
    """What a tie's test came to, and why."""
    comparison = ties.comparison
    if comparison.early[row]:
        stated, deciding = comparison.recorded["stated_look"][row], comparison.recorded["look"][row]
        return f"look {stated:g} did not decide it" + (f"; look {deciding:g} did" if deciding else "")
    return ties.expected.decision_with_reason(int(ties.test[row]))
