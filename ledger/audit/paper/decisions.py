"""Would a careful reader come away with the registered decisions?"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ledger.audit.paper import diagnosis
from ledger.audit.paper.comparison import MARKS
from ledger.audit.paper.ties import Ties
from ledger.claims import meanings, quantities, vocabulary
from ledger.model import numbers
from ledger.model.claims import CAUTIONS, DENIALS, RATIOS, WINS, Analysis, Passage, Role, Says
from ledger.model.evidence import EXPLORATORY, NOT_REJECTED, NOT_TESTED
from ledger.model.verdict import Finding
from ledger.procedures.core import TOLERANCE, Bools, Floats, Ints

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
}
_SIGNS = {"greater": 1, "less": -1}


def _says_any(ties: Ties, *said: Says) -> Bools:
    table = np.zeros(len(Says), bool)
    table[list(said)] = True
    return np.asarray(table[ties.says])


def _contradicts(ties: Ties) -> Bools:
    """A win that is none, a rejection denied, or a tested hypothesis called untested."""
    comparison = ties.comparison
    rejected = comparison.rejected
    faulty = _says_any(ties, *WINS) & ~rejected
    denies = _says_any(ties, *DENIALS, Says.UNTESTED, Says.DASH) & rejected
    if denies.any():
        is_fair = _says_any(ties, Says.UNSUPPORTED) & np.isin(ties.test, ties.expected.opposite)
        is_on_the_level = np.isclose(numbers.floats(comparison.printed, "p"), comparison.level, rtol=1e-6, atol=0)
        faulty |= denies & ~is_fair & ~is_on_the_level & ~_denies_the_prediction(ties)
    faulty |= (
        _says_any(ties, Says.UNTESTED)
        & (comparison.decision == NOT_REJECTED)
        & comparison.has_value
        & ~comparison.early
    )
    faulty |= comparison.wrong(*MARKS)
    return np.asarray(faulty & (comparison.decision != EXPLORATORY))


def _denies_the_prediction(ties: Ties) -> Bools:
    """ "Did not significantly reduce" is true of a significant increase."""
    return np.asarray((_predicted_direction(ties) * ties.column("direction") > 0))


def _predicted_direction(ties: Ties) -> Ints:
    """For the tests that went the other way, and 0 for the rest."""
    predicted = np.zeros(len(ties.test), np.int8)
    for test in ties.expected.opposite.tolist():
        predicted[ties.test == test] = _SIGNS[str(ties.expected.hypotheses[test].direction)]
    return predicted


def _hides_a_reversal(ties: Ties) -> tuple[Bools, Bools]:
    """Where support is claimed from an effect that goes the other way: surely, and perhaps."""
    sure, perhaps = np.zeros((2, len(ties.test)), bool)
    if not len(ties.expected.opposite):
        return sure, perhaps
    predicted = _predicted_direction(ties)
    for row in np.flatnonzero((predicted != 0) & _says_any(ties, *WINS, Says.EFFECT)).tolist():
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
    denies_in_text = _says_any(ties, *DENIALS) & ~ties.in_table
    if denies_in_text.any():
        doubtful = doubtful | (denies_in_text & comparison.written("p").starts_with("<"))
    borrowed = comparison.flag("borrowed")
    if borrowed.any():
        is_over_level = numbers.floats(comparison.printed, "p") > comparison.level
        in_table = ties.in_table
        doubtful = doubtful | (borrowed & (is_over_level | _says_any(ties, *CAUTIONS) | in_table))
    return np.asarray(doubtful)


def wrong(ties: Ties, accounted_for: Bools) -> tuple[Bools, list[Finding]]:
    """The ties whose decision is wrong or in question, and the findings."""
    surely_reversed, perhaps_reversed = _hides_a_reversal(ties)
    contradicts = (_contradicts(ties) | surely_reversed) & ~accounted_for
    refused = contradicts & ~_is_doubtful(ties)
    findings = []
    for rows in ties.groups(refused):
        remedy = "Report the decisions of the registered procedure, in words and in marks."
        findings.append(
            diagnosis.of_decisions(
                ties, rows, ties.finding("decision-mismatch", rows, partial(_describe, ties), remedy)
            )
        )
    asked = (contradicts | perhaps_reversed | _suggests_an_effect(ties)) & ~refused & ~accounted_for
    if asked.any():
        asked &= ~np.isin(ties.test, ties.test[refused | accounted_for])
        findings += _questions(ties, asked, contradicts)
    return np.asarray(refused | asked), findings


def _suggests_an_effect(ties: Ties) -> Bools:
    """Of an unrejected test: "marginally significant" anywhere, or a bare effect where most readers stop."""
    comparison = ties.comparison
    is_bare = _says_any(ties, Says.EFFECT) & ties.of_passage(lambda passage: passage.prominent)
    suggests = (is_bare | _says_any(ties, Says.MARGINAL)) & ~comparison.rejected & ties.is_registered
    if not suggests.any():
        return np.asarray(suggests)
    has_own_numbers = comparison.agreed() & is_bare  # which either tell the reader, or are a missing correction
    sentence = (ties.passage.astype(np.int64) << 32) + ties.column("start")
    is_told = _says_any(ties, *CAUTIONS) | (comparison.shows & ~_says_any(ties, *WINS, Says.MARGINAL))
    for row in np.flatnonzero(suggests & is_bare):
        has_own_numbers[row] |= (is_told & (sentence == sentence[row]) & (ties.test == ties.test[row])).any()
    return np.asarray(suggests & ~has_own_numbers & (ties.column("analysis") != Analysis.FURTHER))


def _questions(ties: Ties, asked: Bools, contradicts: Bools) -> Iterator[Finding]:
    """One for each claim, since each has its own answer."""
    rows = np.flatnonzero(asked)
    for claim in dict.fromkeys(ties.claim[rows].tolist()):
        own = rows[ties.claim[rows] == claim]
        is_further = ties.column("analysis")[own[0]] == Analysis.FURTHER and contradicts[own[0]]
        ask = "Is this said of that registered test? If so, it must be reworded; if it is of something else, say what."
        code = "claim-unplaced" if is_further else "match-unsure"
        yield ties.question(code, own, lambda row: f"seems to say this: it {_describe(ties, row)}", ask)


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
    return f"{said}, but {_truth(ties, row)}"


def _truth(ties: Ties, row: int) -> str:
    comparison = ties.comparison
    if comparison.early[row]:
        return (
            f"look {comparison.printed['look'][row]:g} did not decide it; look {comparison.recorded['look'][row]:g} did"
        )
    return ties.expected.decision_with_reason(int(ties.test[row]))


def _as_p(ties: Ties, rows: Ints) -> Floats:
    """The smallest p-value that each claim suggests, by whatever it prints. A lower bound suggests none."""
    comparison = ties.comparison
    suggested = np.full(len(rows), np.inf)
    scales = {"e": lambda e: 1 / e, "neg_log10_p": lambda logs: 10.0**-logs}
    for name in filter(comparison.prints, ("p", "adjusted", *MARKS, *scales)):
        written = comparison.written(name).take(rows)
        as_p = scales[name](written.values) if name in scales else written.values
        is_unhelpful = written.starts_with("<" if name in scales else ">")
        suggested = np.fmin(suggested, np.where(is_unhelpful, np.inf, as_p))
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
    tells = _says_any(ties, *CAUTIONS)
    if tells[~comparison.rejected].all():
        return tells
    p, adjusted = (numbers.floats(comparison.printed, name) for name in ("p", "adjusted"))
    is_an_upper_bound = comparison.written("adjusted").starts_with("<")
    tells |= (adjusted > comparison.level) & ~is_an_upper_bound
    tells |= comparison.written("adjusted").starts_with(">") & (adjusted >= comparison.level * (1 - 2 * TOLERANCE))
    for name in filter(comparison.prints, ("threshold", "level")):
        tells |= numbers.floats(comparison.printed, name) < p
    if comparison.prints("adjusted"):  # as DESeq2 leaves it blank for a gene that the filter stops
        tells |= (comparison.decision == NOT_TESTED) & ~comparison.given("adjusted") & _has_adjusted_column(ties)
    tells |= comparison.printed["unreadable"].is_not_null().to_numpy()  # it may, and is asked about
    return np.asarray(tells | ((comparison.decision == NOT_TESTED) & (ties.column("analysis") == Analysis.FURTHER)))


def _has_adjusted_column(ties: Ties) -> Bools:
    with_adjusted = np.zeros(len(ties.claims.passages), bool)
    with_adjusted[ties.passage[ties.comparison.given("adjusted")]] = True
    is_filtered = np.array([*(family.family.filter is not None for family in ties.expected.families), False])
    return np.asarray(with_adjusted[ties.passage] & is_filtered[ties.comparison.family])


def uncorrected(ties: Ties, accounted_for: Bools) -> Iterator[Finding]:
    """An unrejected test that looks significant, with nothing in its paragraph or table to tell the reader."""
    comparison, tells = ties.comparison, _tells(ties)
    open_to_doubt = ~comparison.rejected & ~tells & ~accounted_for & (comparison.decision != EXPLORATORY)
    rows = np.flatnonzero(open_to_doubt & ~ties.of_passage(lambda passage: passage.cautions))
    if not len(rows):
        return
    suggested = _as_p(ties, rows)
    has_no_p = np.isinf(suggested) & ~comparison.given("p")[rows]
    rows = rows[(suggested <= comparison.level[rows]) | (has_no_p & _interval_excludes_no_effect(ties, rows))]
    pair = ties.blocks[ties.passage] * len(ties.expected.frame) + ties.test
    is_of_its_look = ties.in_table & comparison.early
    rows = rows[~np.isin(pair[rows], pair[tells | accounted_for]) | is_of_its_look[rows]]
    rows = rows[~_has_survivors_named(ties, rows) & ~_has_it_unlabelled(ties, rows)]
    here, elsewhere = _thresholds_stated(ties, rows)
    elsewhere |= ties.of_passage(lambda passage: passage.may_tell)[rows]
    elsewhere |= ties.of_passage(lambda passage: _has_unread_text(ties, passage))[rows]
    elsewhere |= _has_unplaced_caution(ties, rows)
    faulty, asked = np.zeros((2, len(ties.claim)), bool)
    faulty[rows[~here & ~elsewhere & ties.is_sure[rows]]] = True
    asked[rows[~here & (elsewhere | ~ties.is_sure[rows])]] = True
    describe = partial(_describe_uncorrected, ties)
    for group in ties.groups(faulty):
        remedy = "A reader would take it for significant. Give the adjusted value or the decision beside it."
        yield ties.finding("correction-missing", group, describe, diagnosis.best_of_many_among(ties, group) + remedy)
    for group in ties.groups(asked):
        ask = "Would a reader of this passage alone know that? If not, the decision should be given beside it."
        yield ties.question("match-unsure", group, describe, ask)


def _has_survivors_named(ties: Ties, rows: Ints) -> Bools:
    """A note under the table names the tests that survive the correction, and so tells of the rest."""
    in_such_a_note = ties.of_passage(lambda passage: passage.is_a_note and passage.may_tell)
    names_a_survivor = in_such_a_note & _says_any(ties, *WINS) & ties.comparison.rejected
    return np.isin(ties.blocks[ties.passage[rows]], ties.blocks[ties.passage[names_a_survivor]])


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
    loose = set(ties.loose[: len(ties.claims.typeset)].tolist())
    cautions = [claim for index, claim in enumerate(ties.claims.typeset) if index in loose and not claim.printed]
    passages = [claim.passage for claim in cautions if claim.says in DENIALS or claim.role == Role.EXPLORATORY]
    return np.isin(ties.blocks[ties.passage[rows]], ties.blocks[passages])


def _thresholds_stated(ties: Ties, rows: Ints) -> tuple[Bools, Bools]:
    """Whether the paper states a threshold that the claim's p fails: in the same passage, and anywhere."""
    p = numbers.floats(ties.comparison.recorded, "p")[rows]
    here, anywhere = np.zeros((2, len(rows)), bool)
    for statement in ties.claims.statements:
        if statement.kind == "level" and statement.family is None:
            fails = (float(statement.value) < p) & (
                float(statement.value) < ties.comparison.level[rows] * (1 - 2 * TOLERANCE)
            )
            here |= fails & _is_beside(ties, statement.passage)[ties.passage[rows]]
            anywhere |= fails
    return here, anywhere


def _describe_uncorrected(ties: Ties, row: int) -> str:
    printed = ties.comparison.printed.row(row, named=True)
    for name in ("adjusted", "p", *MARKS, "neg_log10_p", "e"):
        if shown := numbers.show(printed[name], printed[numbers.text_of(name)], digits=6):
            what = (
                f"{'an adjusted p' if 'adjusted' in name else name.removeprefix('marked_').replace('_', ' ')} {shown}"
            )
            break
    else:
        what = "an interval that is clear of no effect"
    return f"gives {ties.name(row)} {what} and no decision, but {_truth(ties, row)}"
