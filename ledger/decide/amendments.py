"""What an amendment changes, stage by stage, and whether it may."""

from collections.abc import Collection

import polars as pl
from msgspec import Struct

from ledger.analysis import file_kinds
from ledger.model.chain import Entry, Ledger
from ledger.model.plan import Grid, Plan, Stage
from ledger.model.records import Amendment, Registration

PROMISE = frozenset({"families", "stopping", "reported"})
COSMETIC = frozenset({"title", "authors", "columns", "stages"})
_KEYS_OF_A_STAGE = ("prior_data", "reported", "stopping", "analysis", "families")
_KEYS_OF_THE_PLAN = [
    key for key in Plan.model_fields if key not in ("stopping", "analysis", "own_families", "own_stages")
]


class Changes(Struct, frozen=True):
    of_the_plan: list[str]
    by_stage: dict[str, list[str]]
    """By the id that each had before: the keys that differ. All of a removed stage's promise does."""
    successors: dict[str, Stage]
    """By that same id: what each stage has become."""
    added: list[Stage]

    def keys(self, stages: Collection[str] | None = None) -> list[str]:
        """List the changed keys of the plan, and of these stages or all. Any other change of stages is "stages"."""
        keys = list(self.of_the_plan)
        changes_other_stages = bool(self.added)
        for id_, of_the_stage in self.by_stage.items():
            if stages is None or id_ in stages:
                keys += of_the_stage
            else:
                changes_other_stages = True
        if changes_other_stages:
            keys.append("stages")
        return list(dict.fromkeys(keys))

    def promised_anew(self) -> list[Stage]:
        """List the stages that are new, or whose promise is."""
        changed = [id_ for id_, keys in self.by_stage.items() if not PROMISE.isdisjoint(keys)]
        kept = [self.successors[id_] for id_ in changed if id_ in self.successors]
        return [*kept, *self.added]


def counterpart(stage: Stage, plan: Plan) -> Stage | None:
    """Find the same stage in another version of its plan: by any of its families, or else by its id."""
    for family in stage.families:
        if with_that_family := plan.stage_of(family.id):
            return with_that_family
    return plan.stage_named(stage.id)


def with_its_gates(stages: Collection[Stage], plan: Plan) -> set[str]:
    """Give the ids of these stages, and of every stage that gates one of them."""
    ids = set()
    waiting = list(stages)
    while waiting:
        stage = waiting.pop()
        if stage.id in ids:
            continue
        ids.add(stage.id)
        for family in stage.families:
            if gating_stage := plan.stage_of(family.after or ""):
                waiting.append(gating_stage)
    return ids


def between(before: Plan, after: Plan) -> Changes:
    """Compare the plans' own text, without the files that are frozen with them."""
    of_the_plan = [key for key in _KEYS_OF_THE_PLAN if getattr(before, key) != getattr(after, key)]
    by_stage: dict[str, list[str]] = {}
    successors: dict[str, Stage] = {}
    for stage in before.stages:
        successor = counterpart(stage, after)
        if successor is None or _is_among(successor, successors.values()):  # removed, or merged into another
            by_stage[stage.id] = ["stopping", "families"]
            continue
        successors[stage.id] = successor
        if keys := [key for key in _KEYS_OF_A_STAGE if _meaning(stage, key) != _meaning(successor, key)]:
            by_stage[stage.id] = keys
    if any(id_ != successor.id for id_, successor in successors.items()):
        of_the_plan.append("stages")
    added = [stage for stage in after.stages if not _is_among(stage, successors.values())]
    return Changes(of_the_plan, by_stage, successors, added)


def _is_among(stage: Stage, stages: Collection[Stage]) -> bool:
    return any(stage is other for other in stages)


def _meaning(stage: Stage, key: str) -> object:
    """The order of a grid's axes is part of its meaning, though dicts in another order are equal."""
    if key != "families":
        return getattr(stage, key)
    axes = [list(family.hypotheses.grid) for family in stage.families if isinstance(family.hypotheses, Grid)]
    return stage.families, axes


def changes(ledger: Ledger, before: Registration, after: Registration) -> Changes:
    """Compare two registrations in meaning, counting the files that are frozen with the plan."""
    differences = between(before.content, after.content)
    old_lists = ledger.lists(before)
    new_lists = ledger.lists(after)
    for stage in before.content.stages:
        successor = differences.successors.get(stage.id)
        if successor is None:
            continue
        keys = list(differences.by_stage.get(stage.id, []))
        if not all(_are_equal(old_lists.get(family.id), new_lists.get(family.id)) for family in stage.families):
            keys.append("families")
        if code_of(ledger, frozen_code(before, stage)) != code_of(ledger, frozen_code(after, successor)):
            keys.append("analysis")
        if keys:
            differences.by_stage[stage.id] = list(dict.fromkeys(keys))
    if before.authors != after.authors:
        differences.of_the_plan.append("authors")
    return differences


def _are_equal(old: pl.DataFrame | None, new: pl.DataFrame | None) -> bool:
    if old is new:
        return True
    return old is not None and new is not None and old.equals(new)


def frozen_code(registration: Registration, stage: Stage) -> dict[str, str]:
    """Give the stored file for each path of a stage's code."""
    paths = (registration.stage_code or {}).get(stage.id, registration.code)
    return {path: file for path, file in registration.code.items() if path in paths}


def code_of(ledger: Ledger, code: dict[str, str]) -> dict[str, bytes]:
    """Give the text by which each file is compared, by path."""
    return {path: file_kinds.comparable(ledger.files[file], path) for path, file in code.items()}


def changes_method(ledger: Ledger, before: Registration, after: Registration, stages: Collection[Stage]) -> bool:
    """Tell whether any of these stages has another code, command or seed."""

    def method(registration: Registration, stage: Stage) -> tuple[object, ...]:
        return stage.analysis.command, stage.analysis.seed, code_of(ledger, frozen_code(registration, stage))

    for stage in stages:
        successor = counterpart(stage, after.content)
        if successor and method(before, stage) != method(after, successor):
            return True
    return False


class Amended(Struct, frozen=True):
    entry: Entry[Amendment]
    whole: Changes
    """How it differs from the plan in force before it."""
    changes: list[str]
    """The keys of `whole`. Once any analysis has begun, those of a stage that none has fixed count only as "stages"."""
    intended: list[str]
    """The keys changed from the plan that its writer saw, which in another clone may be an older one."""
    late: bool
    """Some run or result does not descend from it."""
    reshapes: bool
    """It changes the promise, code, command or seed of a stage that was there before and had no analysis yet."""

    @property
    def void(self) -> bool:
        return self.late and not PROMISE.isdisjoint(self.changes)

    @property
    def overtaken(self) -> bool:
        """It is void only because its writer had not yet seen another clone's change of families or stopping."""
        return self.void and PROMISE.isdisjoint(self.intended)

    @property
    def qualifies(self) -> bool:
        """It stands, but it came late and changes something of substance."""
        return self.late and not self.void and (bool(self.withdrawn) or not COSMETIC.issuperset(self.intended))

    @property
    def withdrawn(self) -> list[str]:
        """The stages that it removed, or took out of this study's report."""
        ids = []
        for id_, keys in self.whole.by_stage.items():
            successor = self.whole.successors.get(id_)
            if successor is None or ("reported" in keys and successor.reported):
                ids.append(id_)
        return ids

    @property
    def data_in_sight(self) -> bool:
        """It came in time, but changes what is tested or how while the data files existed."""
        return self.entry.record.data_present and self.reshapes and not self.void

    @property
    def late_stages(self) -> list[Stage]:
        """The stages that it added or promised anew, once some analysis had begun."""
        if self.void or not self.late:
            return []
        return self.whole.promised_anew()
