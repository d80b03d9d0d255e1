"""Which decisions hang on a replaced value, or on how the values were rounded."""

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import directions
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.frames import numbers
from ledger.model.chain import Entry
from ledger.model.dossier import CONCLUSIONS, REJECTED
from ledger.model.records import Result
from ledger.procedures.core import Bools, Floats, Ints


class Turn(Struct, frozen=True):
    """One hypothesis, before and after."""

    id: str
    was: str
    now: str

    def __str__(self) -> str:
        return f"{self.id} went from {self.was} to {self.now}"


def turned(before: Outcome, after: Outcome) -> Ints:
    """Give the hypotheses whose decision differs, and the rejected ones whose estimate has changed sides."""
    by_family = [_has_turned(old, new) for old, new in zip(before.families, after.families, strict=True)]
    return np.flatnonzero(np.concatenate(by_family))


def _has_turned(old: FamilyOutcome, new: FamilyOutcome) -> Bools:
    has_turned: Bools = old.conclusion != new.conclusion
    old_estimate = numbers.floats(old.values, "estimate")
    new_estimate = numbers.floats(new.values, "estimate")
    # Telling a side takes a row at a time, so it is asked only of estimates that crossed some possible reference.
    has_crossed = np.zeros(len(has_turned), bool)
    for reference in {0.0, 1.0, *map(directions.reference, new.family.listed)}:
        has_crossed |= (old_estimate - reference) * (new_estimate - reference) < 0
    for index in np.flatnonzero(new.rejected & has_crossed).tolist():
        has_turned[index] |= old.side(index) != new.side(index)
    return has_turned


def newly_rejects(state: State, result: Entry[Result]) -> bool:
    """Tell whether a result that is not the first rejects anything that the records before it did not."""
    position = state.ledger.position[result.hash]
    before = Outcome.of(state.before(position))
    after = Outcome.of(state.before(position + 1))
    return bool(((after.decision == REJECTED) & (before.decision != REJECTED)).any())


def turns(before: Outcome, after: Outcome, positions: Ints) -> list[Turn]:
    described = []
    for position in positions.tolist():
        only_changed_sides = before.decision[position] == after.decision[position]
        was = _in_words(before, position, with_estimate=only_changed_sides)
        now = _in_words(after, position, with_estimate=only_changed_sides)
        described.append(Turn(after.roster.ids[position], was, now))
    return described


def _in_words(outcome: Outcome, position: int, *, with_estimate: bool) -> str:
    """Give a decision with its evidence: "rejected (p 0.004)"."""
    family = outcome.families[outcome.roster.family_at(np.array([position]))[0]]
    index = position - family.span.start
    row = family.values.row(index, named=True)
    value = numbers.show(row.get(family.evidence), row.get(numbers.text_of(family.evidence)))
    values = f"{family.evidence} {value or 'missing'}"
    if with_estimate:
        values += f", estimate {numbers.show(row.get('estimate'))}"
    return f"{CONCLUSIONS[family.conclusion[index]]} ({values})"


def fragile(outcome: Outcome) -> Ints:
    """Give the rejections that would be lost if each rounded value were as unhelpful as its digits allow."""
    worst_inputs = {}
    for family in outcome.families:
        if worst := _worst_case(family):
            worst_inputs[family.family.id] = replace(family.inputs, values=worst)
    if not worst_inputs:
        return np.arange(0)
    rulings = outcome.decided_with(worst_inputs)
    lost = [family.rejected & ~rulings[family.family.id].rejected for family in outcome.families]
    return np.flatnonzero(np.concatenate(lost))


def _worst_case(family: FamilyOutcome) -> list[Floats] | None:
    """Give its values at each look with the rejected ones moved by their rounding; or None if none was rounded."""
    if family.evidence not in ("p", "e", "w"):
        return None
    unhelpful_way = 1 if family.evidence == "p" else -1
    rejected = np.flatnonzero(family.rejected)
    moved = None
    for look, values in enumerate(family.inputs.values):
        rounded = rejected[_has_five_digits_at_most(values[rejected])]
        if len(rounded):
            moved = moved or [of_a_look.copy() for of_a_look in family.inputs.values]
            moved[look][rounded] += unhelpful_way * _rounding(family.frames[look][rounded], family.evidence)
    return moved


@np.errstate(all="ignore")
def _has_five_digits_at_most(values: Floats) -> Bools:
    fifth_digit = 10 ** (np.floor(np.log10(values)) - 4)
    digits = values / fifth_digit
    return np.asarray(np.abs(digits - np.round(digits)) < 1e-6)


def _rounding(rows: pl.DataFrame, evidence: str) -> Floats:
    """Give how far each value may be from the true one. A bound already counts as its worst case."""
    text = pl.col(evidence).cast(pl.String).str.strip_suffix(".0")
    if numbers.text_of(evidence) in rows:
        text = pl.coalesce(numbers.text_of(evidence), text)
    slack = pl.when(text.str.contains("^[<>]")).then(0.0).otherwise(numbers.half_unit(text))
    return rows.select(slack).to_series().to_numpy()
