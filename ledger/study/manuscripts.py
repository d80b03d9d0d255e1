"""From the bytes of a user's file to a Manuscript, be it a paper, a table of results or a registry's posted results."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ledger import formats
from ledger.errors import InputError
from ledger.model.manuscript import Manuscript
from ledger.model.plan import Plan
from ledger.study import loading

InputReader = Callable[[str], bytes | None]
"""It gives a file that a LaTeX paper draws in, by the path that the paper names, or None if there is none."""

_BYTES_THAT_SHOW_THE_FORMAT = 2**16


def of_paper(data: bytes, name: str, plan: Plan | None, read_input: InputReader) -> Manuscript:
    """Read only what a reader of the paper would see."""
    record = _trial_record(data, name)
    if record is None:
        return formats.read(data, name, _header_rater(plan), fetch=read_input, visible_only=True)
    return _posted_results(record, name, plan)


def of_results(data: bytes, name: str, plan: Plan) -> Manuscript:
    """Read all of a results file. A value that cannot be read is an error, lest it be recorded as a missing one."""
    record = _trial_record(data, name)
    if record is not None:
        from ledger.registries import trials

        trials.require_one_analysis_each(record, name, _ids_and_labels(plan))
        return _posted_results(record, name, plan)
    manuscript = formats.read(data, name, _header_rater(plan), visible_only=False)
    for unread in manuscript.unread:
        if unread.remedy:
            raise InputError(f"{name}, {unread.where}: there is {unread.what}. {unread.remedy}")
    return manuscript


def of_object(table: Any, name: str, plan: Plan | None) -> Manuscript:
    """Take results that are in memory: a frame, a list of rows, or a mapping."""
    return Manuscript(name, [formats.from_object(table, name, _header_rater(plan))])


def read_bytes(path: Path, name: str) -> bytes:
    """Read a file within the limit for its format. Only a table may be of gigabytes."""
    start = b""
    if path.is_file():  # a pipe can be read only once
        start = loading.read_file(path, name, first_bytes=_BYTES_THAT_SHOW_THE_FORMAT)
    return loading.read_file(path, name, formats.size_limit(name, start))


def _header_rater(plan: Plan | None) -> Callable[[Sequence[str]], int]:
    from ledger.claims import sheets

    return partial(sheets.rate_header, wanted=sheets.wanted(plan))


def _trial_record(data: bytes, name: str) -> dict[str, Any] | None:
    """Parse the file if it is a record from ClinicalTrials.gov."""
    if not name.lower().removesuffix(".gz").endswith(".json"):
        return None
    unpacked, _ = formats.unpacked(data, name)
    text = formats.utf8(unpacked)
    if b'"protocolSection"' not in text:  # a long table need not be parsed to tell
        return None
    record = formats.load_json(text, name)
    if isinstance(record, dict) and "protocolSection" in record:
        return record
    return None


def _posted_results(record: dict[str, Any], name: str, plan: Plan | None) -> Manuscript:
    from ledger.registries import trials

    known_names = {*_ids_and_labels(plan), *plan.exploratory} if plan else set()
    return of_object(trials.posted_results(record, name, known_names), name, plan)


def _ids_and_labels(plan: Plan) -> set[str]:
    names = set()
    for family in plan.families:
        for hypothesis in family.listed:
            names.add(hypothesis.id)
            if hypothesis.label:
                names.add(hypothesis.label)
    return names
