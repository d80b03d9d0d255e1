"""What a paper says of a test that is rejected with its estimate against the registered direction."""

from typing import Any

import numpy as np

from ledger.audit.paper.matching.ties import Ties
from ledger.claims import typography, vocabulary
from ledger.decide import directions
from ledger.model.claims import WINS, Says
from ledger.procedures.core import Bools


def find_hidden(ties: Ties) -> tuple[Bools, Bools]:
    """Mark where support is claimed from an effect that goes the other way: surely, and perhaps."""
    surely, perhaps = np.zeros((2, len(ties.test)), bool)
    if not len(ties.expected.opposite):
        return surely, perhaps
    for row in np.flatnonzero(ties.goes_the_other_way & ties.says_any(*WINS, Says.EFFECT)).tolist():
        claim = ties.comparison.printed.row(row, named=True)
        admits_it = vocabulary.AGAINST_PREDICTION.search(typography.lowered(claim["quote"] or ""))
        if admits_it:
            continue
        predicted = _predicted_direction(ties, row)
        if _surely_claims_support(claim, predicted):
            surely[row] = True
        elif _may_claim_support(claim, predicted):
            perhaps[row] = True
    return surely, perhaps


def find_denied_predictions(ties: Ties, denies: Bools) -> Bools:
    """Mark the denials that are true of a reversal: "did not significantly reduce", of a significant increase."""
    is_true = denies & ties.goes_the_other_way
    for row in np.flatnonzero(is_true).tolist():
        is_unsupported = ties.says[row] == Says.UNSUPPORTED
        stated_direction = ties.comparison.printed["direction"][row]
        is_true[row] = is_unsupported or stated_direction == _predicted_direction(ties, row)
    return np.asarray(is_true)


def _predicted_direction(ties: Ties, row: int) -> int:
    hypothesis = ties.expected.hypotheses[int(ties.test[row])]
    return directions.SIGNS[str(hypothesis.direction)]


def _surely_claims_support(claim: dict[str, Any], predicted: int) -> bool:
    if claim["says"] == Says.SUPPORTED:
        return True
    is_a_win = claim["says"] != Says.EFFECT or claim["p"] is not None
    # "Reduced" is said of the treatment, but "lower" may be said of the control group.
    verbs = vocabulary.RISES if predicted > 0 else vocabulary.FALLS
    is_of_the_treatment = verbs.search(typography.lowered(claim["wording"] or ""))
    return bool(claim["direction"] == predicted and is_a_win and is_of_the_treatment)


def _may_claim_support(claim: dict[str, Any], predicted: int) -> bool:
    if claim["direction"]:
        return bool(claim["direction"] == predicted)
    return vocabulary.HELPS.search(typography.lowered(claim["wording"] or "")) is not None
