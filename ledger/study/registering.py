"""`freeze` and `amend`: from the draft, and the files that it names, to a registration."""

import secrets
from pathlib import Path
from typing import Any

import polars as pl
from msgspec import Struct

from ledger import results
from ledger.audit import integrity
from ledger.claims import headers
from ledger.decide import standing as standings
from ledger.decide.standing import Standing
from ledger.errors import InputError
from ledger.model import draft, roster, rules, yamltext
from ledger.model.chain import Ledger
from ledger.model.plan import IdFile, Plan
from ledger.model.records import Amendment, Digest, Registration, Root, Table
from ledger.model.roster import Roster
from ledger.prose import some
from ledger.store import files, history
from ledger.store.reading import Reading
from ledger.store.sources import Folder
from ledger.study import opening
from ledger.study.attachments import Attachments, digest_of, present_data


class Draft(Struct, frozen=True):
    plan: Plan
    roster: Roster
    lists: dict[str, pl.DataFrame]
    """By family: the ids of its file."""
    fields: dict[str, Any]
    """Of its registration."""
    attachments: Attachments


def prepare(root: Path, standing: Standing | None = None, *, to_register: bool = True) -> Draft:
    """Check the draft as `freeze` would. What has not changed since the plan in force keeps its stored file."""
    plan, text = opening.read_draft(root)
    attachments, lists, frames = Attachments(), {}, {}
    with draft.located(text):
        _check_new_side_columns(plan, standing)
        for index, family in enumerate(plan.families):
            if isinstance(family.hypotheses, IdFile):
                with rules.at("families", index, "hypotheses"):
                    frames[family.id], kept, source = _id_list(root, family.id, family.hypotheses.file, standing)
                lists[family.id] = kept or attachments.add_table(frames[family.id], source)
        if standing is None or standing.plan.families != plan.families:
            roster.check_grids(plan)
        hypotheses = roster.build(plan, frames)
        if not to_register:  # a simulation needs the hypotheses, and no code yet
            return Draft(plan, hypotheses, frames, {}, attachments)
        with rules.at("analysis", "code"):
            if both := set(plan.analysis.code) & {*plan.analysis.data, plan.analysis.results}:
                raise InputError(
                    f"{some(both)} is listed as code, which is copied into the ledger. Data and results never are; "
                    "remove it."
                )
            code = attachments.add_code(root, plan.analysis.code)
        if standing is None and plan.prior_data == "none" and (present := present_data(root, plan)):
            raise rules.PlanError(
                ("analysis", "data"),
                f"{some(present)} already exists, but the plan says that there are no data yet. "
                "Say 'prior_data: unseen' if nobody has looked at them, or else 'prior_data: analysed'.",
            )
    authors = None
    if standing and standing.ledger.authors(standing.in_force.record) in (None, plan.authors):
        authors = standing.in_force.record.authors
    elif plan.authors:
        authors = attachments.add(yamltext.dump({"salt": secrets.token_hex(16), "authors": plan.authors}), "yaml")
    fields = {"content": draft.public(plan), "lists": lists, "code": code, "authors": authors}
    return Draft(plan, hypotheses, frames, fields, attachments)


def _check_new_side_columns(plan: Plan, standing: Standing | None) -> None:
    """A new filter or covariate is held to every header that the readers know. A frozen one stays valid."""
    frozen_families = standing.plan.families if standing else []
    frozen = {column for family in frozen_families for column in family.side_columns}
    for index, family in enumerate(plan.families):
        for column in family.side_columns:
            if column not in frozen and headers.role(column) in headers.OUTCOMES:
                with rules.at("families", index):
                    raise rules.chosen_by_outcome(family, column)


def _id_list(
    root: Path, family: str, name: str, standing: Standing | None
) -> tuple[pl.DataFrame, Table | None, Digest | None]:
    """A family's ids, with the stored table that has them already or else the digest of their file."""
    frozen = standing.in_force.record.lists.get(family) if standing else None
    stored = standing.ledger.tables[frozen.file] if standing and frozen else None
    if frozen and stored is not None and (not (root / name).exists() or files.digest(root / name) == frozen.source):
        return stored, frozen, None
    data = opening.read_file(root / name, name)
    frame = results.read_ids(data, name)
    return (stored, frozen, None) if stored is not None and stored.equals(frame) else (frame, None, digest_of(data))


def draft_changes(root: Path, standing: Standing) -> list[str]:
    """Where the draft, with its lists of ids, differs in meaning from the plan in force."""
    if not (root / draft.FILE).exists():
        return []
    changed = integrity.draft_changes(standing, opening.read_draft(root)[0])
    for family in standing.plan.families if not changed else []:
        if isinstance(family.hypotheses, IdFile) and not _id_list(root, family.id, family.hypotheses.file, standing)[1]:
            changed.append(f"the ids of {family.hypotheses.file}")
    return changed


def require_frozen_draft(root: Path, standing: Standing) -> None:
    if changed := draft_changes(root, standing):
        raise InputError(
            f"{draft.FILE} differs from the frozen plan in {' and '.join(changed)}, so nothing was recorded. "
            + integrity.draft_remedy(standing, changed)
        )


def freeze(root: Path) -> str:
    opening.require_checked_out(root)
    opening.read_draft(root)  # a fault in the draft is the more useful thing to hear of
    with opening.writing(root, first=True) as writer:
        reading = Reading(Folder(root))
        if (entries := reading.records()) or reading.damage:
            writer.appender.finish_earlier(Ledger(entries))
            named = f" ({entries[0].hash})" if entries else ""
            raise InputError(
                f"This study is already frozen{named}. To change its plan, run `ledger amend --reason TEXT`."
            )
        if gone := history.read(root, [], {}).gone:
            raise InputError(
                f"Git history holds an earlier ledger of this folder ({gone[0][0]}), and a fresh start would hide it. "
                "Restore it and amend, or start the new study in another folder."
            )
        ready = prepare(root)
        return writer.append(Root, ready.attachments.files, nonce=secrets.token_hex(16), **ready.fields).hash


def amend(root: Path, reason: str) -> str:
    with opening.writing(root) as writer:
        standing, ledger = writer.standing, writer.standing.ledger
        ready = prepare(root, standing)
        proposed = opening.new_record(Amendment, parents=[], reason=reason, **ready.fields)
        changed = standings.changes(ready.attachments.beside(ledger), standing.in_force.record, proposed)
        unsettled = any(
            (not each.void or each.overtaken) and not ledger.descends(standing.in_force.hash, each.entry.hash)
            for each in standing.amendments
        )
        if not changed and not unsettled:
            raise InputError(
                f"{draft.FILE} means the same as the plan in force, so there is nothing to amend. Edit it first."
            )
        if promised := " and ".join(sorted(standings.PROMISE.intersection(changed))):
            _require_no_analysis(standing, ready, promised)
        plans = [ready.plan, *(entry.record.content for entry in ledger.of(Registration))]
        fields = ready.fields | {"reason": reason, "data_present": any(present_data(root, plan) for plan in plans)}
        return writer.append(Amendment, ready.attachments.files, **fields).hash


def _require_no_analysis(standing: Standing, ready: Draft, promised: str) -> None:
    if begun := standing.analyses:
        raise InputError(
            f"The draft changes {promised}, which cannot change once the analysis has begun (the {begun[0]}). "
            f"Put that part of {draft.FILE} back. Report another analysis as exploratory, "
            "or disclose what happened with `ledger deviate`."
        )
    online = {family.id for family in ready.plan.families if family.online}
    if lost := sorted(standing.enrolled.ids.keys() - online):
        raise InputError(f"Hypotheses are enrolled in '{lost[0]}', so it must stay an online family under that id.")
