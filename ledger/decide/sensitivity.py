"""Which decisions hang on a replaced value, or on how the values were rounded."""

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import directions, engine
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.frames import numbers
from ledger.model.chain import Entry
from ledger.model.dossier import REJECTED, STATES
from ledger.model.records import Result
from ledger.procedures.core import Floats, Ints


class Turn(Struct, frozen=True):
    """One hypothesis, before and after."""

    id: str
    was: str
    now: str

    def __str__(self) -> str:
        return f"{self.id} went from {self.was} to {self.now}"


def turned(before: Outcome, after: Outcome) -> Ints:
    """The hypotheses whose decision differs, and the rejected ones whose estimate has changed sides."""
    is_turned = np.concatenate(
        [old.state != new.state for old, new in zip(before.families, after.families, strict=True)]
    )
    for old, new in zip(before.families, after.families, strict=True):
        was, now = numbers.floats(old.values, "estimate"), numbers.floats(new.values, "estimate")
        references = {0.0, 1.0, *(directions.reference(each) for each in new.family.listed)}
        may_have_turned = np.any([(was - reference) * (now - reference) < 0 for reference in references], axis=0)
        for index in np.flatnonzero(new.rejected & may_have_turned).tolist():
            is_turned[new.span.start + index] |= old.side(index) != new.side(index)
    return np.flatnonzero(is_turned)


def newly_rejects(state: State, result: Entry[Result]) -> bool:
    """Whether a result that is not the first rejects anything that the records before it did not."""
    position = state.ledger.position[result.hash]
    before, after = Outcome.of(state.before(position)), Outcome.of(state.before(position + 1))
    return bool(((after.decision == REJECTED) & (before.decision != REJECTED)).any())


def turns(before: Outcome, after: Outcome, positions: Ints) -> list[Turn]:
    def states(outcome: Outcome) -> list[str]:
        described = []
        for position, index in zip(positions.tolist(), outcome.roster.family_at(positions), strict=True):
            family = outcome.families[index]
            row = family.values.row(position - family.span.start, named=True)
            value = numbers.show(row.get(family.evidence), row.get(numbers.text_of(family.evidence)))
            values = f"{family.evidence} {value or 'missing'}"
            if before.decision[position] == after.decision[position]:
                values += f", estimate {numbers.show(row.get('estimate'))}"
            described.append(f"{STATES[family.state[position - family.span.start]]} ({values})")
        return described

    ids = after.roster.ids.gather(positions)
    return [Turn(*parts) for parts in zip(ids, states(before), states(after), strict=True)]


def fragile(outcome: Outcome) -> Ints:
    """The rejections that would be lost if each rounded value were as unhelpful as its digits allow."""
    worst = {each.family.id: _worst_case(each) for each in outcome.families}
    if all(values is None for values in worst.values()):
        return np.arange(0)
    given = {
        each.family.id: replace(each.given, values=worst[each.family.id] or each.given.values)
        for each in outcome.families
    }
    rulings = engine.decide(outcome.plan, given)
    return np.flatnonzero(
        np.concatenate([each.rejected & ~rulings[each.family.id].rejected for each in outcome.families])
    )


def _worst_case(family: FamilyOutcome) -> list[Floats] | None:
    rejected, name = np.flatnonzero(family.rejected), family.evidence
    if name not in ("p", "e", "w"):
        return None
    moved = None
    for index, values in enumerate(family.given.values):
        with np.errstate(all="ignore"):
            digits = values[rejected] / 10 ** (np.floor(np.log10(values[rejected])) - 4)
            rounded = rejected[np.abs(digits - np.round(digits)) < 1e-6]  # five significant digits at most
        if len(rounded):
            rows = family.frames[index][rounded]
            text = pl.coalesce(
                pl.col(f"^{numbers.text_of(name)}$"), pl.col(name).cast(pl.String).str.strip_suffix(".0")
            )
            slack = rows.select(pl.when(text.str.contains("^[<>]")).then(0.0).otherwise(numbers.half_unit(text)))
            moved = moved or [each.copy() for each in family.given.values]
            moved[index][rounded] += slack.to_series().to_numpy() * (1 if name == "p" else -1)
    return moved
