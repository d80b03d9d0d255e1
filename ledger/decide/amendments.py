"""What an amendment changes, stage by stage, and whether it may."""

from collections.abc import Collection

from msgspec import Struct

from ledger.analysis import file_kinds
from ledger.model.chain import Entry, Ledger
from ledger.model.plan import Grid, Plan, Stage
from ledger.model.records import Amendment, Registration

PROMISE = frozenset({"families", "stopping", "reported"})
COSMETIC = frozenset({"title", "authors", "columns", "stages"})
_OF_THE_WHOLE_PLAN = [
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
        """Of the plan, and of these stages or all. Any other change of stages is "stages"."""
        of_stages = [key for id_, keys in self.by_stage.items() if stages is None or id_ in stages for key in keys]
        has_others = self.added or (stages is not None and not self.by_stage.keys() <= {*stages})
        return list(dict.fromkeys([*self.of_the_plan, *of_stages, *(["stages"] if has_others else [])]))

    def promised_anew(self) -> list[Stage]:
        """The stages that are new, or whose promise is."""
        changed = [id_ for id_, keys in self.by_stage.items() if not PROMISE.isdisjoint(keys)]
        return [*(self.successors[id_] for id_ in changed if id_ in self.successors), *self.added]


def counterpart(stage: Stage, plan: Plan) -> Stage | None:
    """The same stage in another version of its plan: by any of its families, or by its id, or as the only one."""
    by_family = next(filter(None, (plan.stage_of(family.id) for family in stage.families)), None)
    by_id = next((other for other in plan.stages if other.id == stage.id), None)
    return by_family or by_id


def with_its_gates(stages: Collection[Stage], plan: Plan) -> set[str]:
    """The ids of these stages, and of every stage that gates one of them."""
    ids, waiting = set(), list(stages)
    while waiting:
        stage = waiting.pop()
        if stage.id not in ids:
            ids.add(stage.id)
            waiting += filter(None, (plan.stage_of(family.after or "") for family in stage.families))
    return ids


def between(before: Plan, after: Plan) -> Changes:
    """In the plans' own text, without the files that are frozen with them."""
    of_the_plan = [key for key in _OF_THE_WHOLE_PLAN if getattr(before, key) != getattr(after, key)]
    by_stage: dict[str, list[str]] = {}
    successors: dict[str, Stage] = {}
    for stage in before.stages:
        successor = counterpart(stage, after)
        if successor is None or any(successor is other for other in successors.values()):
            by_stage[stage.id] = ["stopping", "families"]
            continue
        successors[stage.id] = successor
        keys = [
            key
            for key in ("prior_data", "reported", "stopping", "analysis", "families")
            if _of(stage, key) != _of(successor, key)
        ]
        by_stage |= {stage.id: keys} if keys else {}
    added = [stage for stage in after.stages if not any(stage is other for other in successors.values())]
    is_renamed = any(id_ != successor.id for id_, successor in successors.items())
    return Changes([*of_the_plan, *(["stages"] if is_renamed else [])], by_stage, successors, added)


def _of(stage: Stage, key: str) -> object:
    """The order of a grid's axes is part of its meaning."""
    if key != "families":
        return getattr(stage, key)
    return stage.families, [list(each.hypotheses.grid) for each in stage.families if isinstance(each.hypotheses, Grid)]


def changes(ledger: Ledger, before: Registration, after: Registration) -> Changes:
    """In meaning, counting the files that are frozen with the plan."""
    found = between(before.content, after.content)
    old, new = ledger.lists(before), ledger.lists(after)
    for stage in before.content.stages:
        if (successor := found.successors.get(stage.id)) is None:
            continue
        listed = [family.id for family in stage.families if family.id in old or family.id in new]
        keys = found.by_stage.get(stage.id, [])
        if not all(id_ in old and id_ in new and (old[id_] is new[id_] or old[id_].equals(new[id_])) for id_ in listed):
            keys = [*keys, "families"]
        if code_of(ledger, frozen_code(before, stage)) != code_of(ledger, frozen_code(after, successor)):
            keys = [*keys, "analysis"]
        if keys:
            found.by_stage[stage.id] = list(dict.fromkeys(keys))
    if before.authors != after.authors:
        found.of_the_plan.append("authors")
    return found


def frozen_code(registration: Registration, stage: Stage) -> dict[str, str]:
    own = (registration.stage_code or {}).get(stage.id, registration.code)
    return {path: file for path, file in registration.code.items() if path in own}


def code_of(ledger: Ledger, code: dict[str, str]) -> dict[str, bytes]:
    """By path, the text by which each file is compared."""
    return {path: file_kinds.comparable(ledger.files[file], path) for path, file in code.items()}


def changes_method(ledger: Ledger, before: Registration, after: Registration, stages: Collection[Stage]) -> bool:
    """Whether any of these stages has another code, command or seed."""

    def method(registration: Registration, stage: Stage) -> tuple[object, ...]:
        return stage.analysis.command, stage.analysis.seed, code_of(ledger, frozen_code(registration, stage))

    pairs = ((stage, counterpart(stage, after.content)) for stage in stages)
    return any(new is not None and method(before, old) != method(after, new) for old, new in pairs)


class Amended(Struct, frozen=True):
    entry: Entry[Amendment]
    whole: Changes
    """Against the plan in force before it."""
    changes: list[str]
    """The keys of that, where a stage that no analysis had fixed counts only as "stages" once any had begun."""
    intended: list[str]
    """The same against the plan that its writer saw, which in another clone may be an older one."""
    late: bool
    """Some run or result does not descend from it."""
    reshapes: bool
    """It changes the promise, code, command or seed of a stage that was there before and had no analysis yet."""

    @property
    def void(self) -> bool:
        return self.late and not PROMISE.isdisjoint(self.changes)

    @property
    def overtaken(self) -> bool:
        """Void only because its writer had not yet seen another clone's change of families or stopping."""
        return self.void and PROMISE.isdisjoint(self.intended)

    @property
    def qualifies(self) -> bool:
        """It stands, but it came late and changes something of substance."""
        return self.late and not self.void and (bool(self.withdrawn) or not COSMETIC.issuperset(self.intended))

    @property
    def withdrawn(self) -> list[str]:
        """The stages that it removed, or took out of this study's report."""
        successors, by_stage = self.whole.successors, self.whole.by_stage
        return [
            id_
            for id_, keys in by_stage.items()
            if id_ not in successors or ("reported" in keys and successors[id_].reported)
        ]

    @property
    def data_in_sight(self) -> bool:
        """It came in time, but changes what is tested or how while the data files existed."""
        return self.entry.record.data_present and self.reshapes and not self.void

    @property
    def late_stages(self) -> list[Stage]:
        """Those that it added or promised anew, once some analysis had begun."""
        return self.whole.promised_anew() if self.late and not self.void else []
