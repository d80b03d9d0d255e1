"""Every registered hypothesis, in one frame: ten million of them are never ten million objects."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

from ledger import limits
from ledger.decide import gates
from ledger.decide.plan_errors import PlanError, in_family
from ledger.errors import InputError
from ledger.frames import lookup
from ledger.model.plan import Family, Grid, IdFile, Plan, Stage
from ledger.procedures import Setup, vectors
from ledger.procedures.core import Floats, Ints

_OWN_IDS = "Give each hypothesis its own id; two families can share a file if each has its own 'prefix'."


class Roster(Struct, frozen=True, dict=True):
    frame: pl.DataFrame
    """`id` and, where any has one, `label`; family by family, in the order registered."""
    spans: dict[str, range]
    weights: dict[str, Floats | None]

    @property
    def ids(self) -> pl.Series:
        return self.frame["id"]

    @property
    def labels(self) -> pl.Series | None:
        return self.frame["label"] if "label" in self.frame.columns else None

    @cached_property
    def known(self) -> lookup.Known:
        return lookup.Known(self.ids, self.labels)

    @property
    def sizes(self) -> dict[str, int]:
        return {family: len(span) for family, span in self.spans.items()}

    def part(self, frame: pl.DataFrame, family: str) -> pl.DataFrame:
        """Give one family's rows of a frame that follows the roster."""
        return frame.slice(self.spans[family].start, len(self.spans[family]))

    def of_family(self, family: str) -> pl.DataFrame:
        return self.part(self.frame, family)

    def of_stage(self, stage: Stage) -> range:
        return range(self.spans[stage.families[0].id].start, self.spans[stage.families[-1].id].stop)

    def family_at(self, positions: Ints) -> Ints:
        """Give the index of each position's family."""
        return np.searchsorted([span.stop for span in self.spans.values()], positions, side="right")


def build(plan: Plan, lists: Mapping[str, pl.DataFrame], enrolled: Mapping[str, list[str]] | None = None) -> Roster:
    """`lists` has the table of each family that names a file. Raise PlanError if the ids won't do."""
    frames = []
    spans = {}
    weights = {}
    start = 0
    for family in plan.families:
        with in_family(plan, family, "hypotheses"):
            frame = _hypotheses(family, lists)
            if enrolled and enrolled.get(family.id):
                frame = pl.concat([frame, pl.DataFrame({"id": enrolled[family.id]})], how="diagonal")
            limits.HYPOTHESES.check(start + len(frame), "The plan")
            weights[family.id] = _checked_weights(family, frame)
        frames.append(frame.drop("weight", strict=False))
        spans[family.id] = range(start, start + len(frame))
        start += len(frame)
    roster = Roster(pl.concat(frames, how="diagonal", rechunk=False), spans, weights)
    if not enrolled:  # the plan is checked on its own, and `enroll` checks what it adds
        _check_ids(plan, roster)
        _check_gates(plan, roster)
    return roster


def _checked_weights(family: Family, frame: pl.DataFrame) -> Floats | None:
    """Give the family's weights, once its procedure has accepted them and its ids."""
    written = frame["weight"].to_numpy() if "weight" in frame.columns else None
    weights = vectors.checked_weights(family.method, written, len(frame))
    if family.method.check:
        setup = Setup(family.working_level, options=family.options, weights=weights, ids=frame["id"])
        family.method.check(len(frame), setup)
    return weights


def size_of(family: Family, lists: Mapping[str, pl.DataFrame]) -> int:
    if isinstance(family.hypotheses, Grid):
        return family.hypotheses.size
    return len(lists.get(family.id, family.listed))


def check_grids(plan: Plan, recorded_rows: int = 0) -> None:
    """Stop a few lines of axes from expanding to gigabytes. Results on that scale show that they are meant to."""
    ids = size = 0
    for family in plan.families:
        if isinstance(family.hypotheses, Grid):
            axes = family.hypotheses.grid.values()
            combinations = family.hypotheses.size
            mean_length = sum(1 + len("".join(axis).encode()) / len(axis) for axis in axes)
            ids += combinations
            size += int(combinations * (16 + mean_length))
    if ids > 10 * recorded_rows:
        limits.GRID_BYTES.check(size, "The plan")


def _hypotheses(family: Family, lists: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    source = family.hypotheses
    if isinstance(source, IdFile):
        if family.id not in lists or lists[family.id].is_empty():
            raise InputError(f"{source.file} lists no hypotheses. Write one id on each line.")
        if family.prefix:
            return lists[family.id].with_columns(id=family.prefix + pl.col("id"))
        return lists[family.id]
    if isinstance(source, Grid):
        return _combinations(source).to_frame("id")
    frame = pl.DataFrame({"id": [hypothesis.id for hypothesis in source]}, schema={"id": pl.String})
    for key in ("label", "weight"):
        values = [getattr(hypothesis, key) for hypothesis in source]
        if any(value is not None for value in values):
            frame = frame.hstack([pl.Series(key, values)])
    return frame


def _combinations(grid: Grid) -> pl.Series:
    """Join every value of each axis to every id so far: a/1, a/2, b/1, b/2."""
    ids, *later_axes = (pl.Series("id", axis) for axis in grid.grid.values())
    for axis in later_axes:
        of_ids, of_axis = np.divmod(np.arange(len(ids) * len(axis), dtype=np.uint32), len(axis))
        ids = ids.gather(of_ids) + ("/" + axis).gather(of_axis)
    return ids


def _check_ids(plan: Plan, roster: Roster) -> None:
    def complaint(position: int, message: str) -> PlanError:
        family = plan.families[int(roster.family_at(np.array([position]))[0])]
        return PlanError((*plan.where(family), "hypotheses", position - roster.spans[family.id].start), message)

    repeat = lookup.first_repeat(roster.ids)
    if repeat is not None:
        raise complaint(repeat, f"the id '{roster.ids[repeat]}' is repeated. {_OWN_IDS}")
    if roster.labels is not None:
        labelled = roster.labels.is_not_null().arg_true().to_numpy()
        with_that_id = lookup.locate(roster.labels.gather(labelled), roster.ids)
        clashes = labelled[(with_that_id >= 0) & (with_that_id != labelled)].tolist()
        if clashes:
            label = roster.labels[clashes[0]]
            raise complaint(clashes[0], f"the label '{label}' is another hypothesis's id. Reword it.")
    if plan.exploratory:
        twice = roster.ids.filter(roster.ids.is_in(plan.exploratory))
        if len(twice):
            raise PlanError(("exploratory",), f"'{twice[0]}' is both registered and exploratory. Keep it in one place.")


def _check_gates(plan: Plan, roster: Roster) -> None:
    families = {family.id: family for family in plan.families}
    for family in plan.families:
        if family.after and not gates.can_open(families[family.after], roster.weights[family.after] is not None):
            raise PlanError(
                (*plan.where(family), "after"),
                f"'{family.after}' cannot open a gate: its procedure has no proven error rate here, rejects a whole "
                "family of nulls too easily, or never ends. "
                "Use an offline FWER procedure there, or unweighted bh, by or e-bh.",
            )
