"""`record`, `enroll`, `deviate` and `note`."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import asdict

from ledger import formats
from ledger.audit import audit
from ledger.decide.outcome import Outcome
from ledger.decide.standing import Standing
from ledger.errors import InputError, did_you_mean
from ledger.model import names, numbers
from ledger.model.chain import NO_IDS, Entry, spliced
from ledger.model.evidence import Evidence
from ledger.model.manuscript import Manuscript
from ledger.model.plan import Family, Plan
from ledger.model.records import Deviation, Digest, Enrolment, Note, Record, Result, Table
from ledger.model.roster import Roster
from ledger.prose import count, some
from ledger.results import Results, read_results
from ledger.store import tablefiles
from ledger.study import manuscripts, opening, progress, registering
from ledger.study.attachments import Attachments, data_digests, digest_of, present_data
from ledger.study.progress import Status


class Stated(Struct, frozen=True):
    """What the researcher says of a result, for the stopping rule."""

    n: int | None = None
    look: int | None = None
    through: str | date | None = None
    reason: str | None = None

    def fields(self, plan: Plan) -> dict[str, Any]:
        """Checked before anything is run or written."""
        if plan.has_looks and self.look is None:
            raise InputError("This plan has looks, so say which one this is, with `--look K`. Nothing was recorded.")
        if self.look not in (None, 1) and not plan.has_looks:
            raise InputError(
                f"The plan's stopping rule is '{plan.stopping.rule}', which has no looks. Leave out --look."
            )
        fields = asdict(self) | {
            "through": self.through and str(self.through)[: 10 if isinstance(self.through, date) else None]
        }
        opening.new_record(Result, parents=[], table=Table(file="0" * 64 + ".csv", rows=0), **fields)
        return fields


class Recorded(Struct, frozen=True):
    entry: Entry[Record]
    remarks: list[str]
    status: Status

    @property
    def hash(self) -> str:
        return self.entry.hash


def read(results: Any, root: Path, plan: Plan, roster: Roster) -> tuple[Results, Digest | None]:
    """From a file or a Python object, with the file's digest."""
    if not isinstance(results, Path):
        table = formats.from_object(results, "The results", manuscripts.rate_header(plan))
        return read_results(Manuscript("The results", [table]), plan, roster), None
    name = opening.shown(results, root)
    data = manuscripts.content_of(results, name)
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(digest_of, data)
        found = read_results(manuscripts.of_results(data, name, plan), plan, roster)
    allows_blanks = any(family.missing or family.online for family in plan.families)
    if not allows_blanks and not any(numbers.given(found.table, kind).any() for kind in numbers.EVIDENCE):
        raise InputError(
            f"{name} has ids and no values. Fill in its column of {plan.evidence(plan.families[0])}-values, save it, "
            "and try again."
        )
    return found, digest.result()


def _without_listed_ids(found: Results, standing: Standing) -> tuple[pl.DataFrame, dict[str, int]]:
    """Where the rows are all of a long list that is stored already, they point to it and leave their ids blank."""
    registered = found.positions[: np.count_nonzero(found.positions >= 0)]
    starts, sizes = {}, {}
    for family, stored in standing.in_force.record.lists.items():
        span = standing.roster.spans[family]
        start, stop = np.searchsorted(registered, [span.start, span.start + stored.rows]).tolist()
        if stop - start == stored.rows > tablefiles.LONG:
            starts[stored.file], sizes[start] = start, stored.rows
    if sum(sizes.values()) == len(found.table) and found.table.width > 1:
        return found.table.drop("id"), starts
    blanks = {start: NO_IDS.extend_constant(None, size) for start, size in sizes.items()}
    return found.table.with_columns(id=spliced(found.table["id"], blanks)), starts


def append_result(writer: opening.Writer, found: Results, source: Digest | None, **fields: Any) -> Recorded:
    attachments = Attachments()
    frame, listed = _without_listed_ids(found, writer.standing)
    entry = writer.append(Result, attachments.files, table=attachments.add_table(frame, source, listed), **fields)
    remarks = list(found.remarks)
    if len(others := found.table["id"].filter(found.positions < 0)):
        remarks.append(
            f"{count(len(others), 'row')} not in the plan, and kept as exploratory: "
            f"{some(others.head(5), len(others))}."
        )
    after = audit(writer.standing.extended(attachments.beside(writer.standing.ledger, entry)), Evidence())
    return Recorded(entry, remarks, progress.status_of(after, []))


def record(root: Path, results: Any, stated: Stated) -> Recorded:
    with opening.writing(root) as writer:
        standing = writer.standing
        registering.require_frozen_draft(root, standing)
        fields = stated.fields(standing.plan)
        found, source = read(results, root, standing.plan, standing.roster)
        digests = data_digests(root, standing, results if isinstance(results, Path) else None)
        data = {name: digests[name] for name in present_data(root, standing.plan)}
        return append_result(writer, found, source, data=data, **fields)


class Enrolled(Struct, frozen=True):
    hash: str
    family: str
    next_test: str
    """The first hypothesis of the family that has no result."""
    level: float
    """What it faces: the largest p-value that rejects it, or 1 over the smallest e-value."""
    evidence: str


def enroll(root: Path, ids: list[str], family_id: str | None) -> Enrolled:
    with opening.writing(root) as writer:
        standing = writer.standing
        registering.require_frozen_draft(root, standing)
        family = _online_family(standing.plan, family_id)
        new = pl.Series([str(each).strip() for each in ids], dtype=pl.String)
        _require_new(new, standing)
        entry = writer.append(Enrolment, family=family.id, ids=new.to_list())
    outcome = Outcome.of(standing.extended(Attachments().beside(standing.ledger, entry)))
    each = outcome.families[standing.plan.families.index(family)]
    assert each.next_test
    return Enrolled(entry.hash, family.id, *each.next_test, each.evidence)


def _online_family(plan: Plan, family_id: str | None) -> Family:
    online = {family.id: family for family in plan.families if family.online}
    if not online:
        raise InputError("The plan has no online family. Before any analysis, add hypotheses with `ledger amend`.")
    if family_id is None and len(online) > 1:
        raise InputError(f"Say which family with --family: {', '.join(online)}.")
    if family_id is not None and family_id not in online:
        raise InputError(f"'{family_id}' is not an online family. {did_you_mean(family_id, online)}")
    return online[family_id or next(iter(online))]


def _require_new(ids: pl.Series, standing: Standing) -> None:
    if (repeat := names.first_repeat(ids)) is not None:
        raise InputError(f"'{ids[repeat]}' is given twice. Enroll each hypothesis once.")
    roster = standing.roster
    taken = roster.ids if roster.labels is None else pl.concat([roster.ids, roster.labels.alias("id")])
    if len(known := ids.filter(ids.is_in(taken.implode()))):
        raise InputError(f"'{known[0]}' is already registered, and its place cannot change. Nothing was enrolled.")
    others = Outcome.of(standing).exploratory["id"]
    if len(seen := np.flatnonzero(names.Known(others).match(ids) >= 0)):
        raise InputError(
            f"'{ids[int(seen[0])]}' already has a result, so it cannot be enrolled: "
            "choosing a test after seeing it voids "
            "the guarantee. It stays exploratory. To test it on new data, enroll it under a new id."
        )


def deviate(root: Path, reason: str, about: list[str | int]) -> str:
    with opening.writing(root) as writer:
        hashes = list(dict.fromkeys(writer.standing.ledger.find(each).hash for each in about))
        return writer.append(Deviation, reason=reason, about=hashes).hash


def note(root: Path, text: str) -> str:
    with opening.writing(root) as writer:
        return writer.append(Note, text=text).hash
