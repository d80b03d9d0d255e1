"""The checker's map: which test a wording means, and the answers to a verdict's questions."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import polars as pl

from ledger import formats, yaml_text
from ledger.claims import sheets
from ledger.claims.cells import tidy
from ledger.claims.sheets import Sheet
from ledger.errors import InputError
from ledger.model.dossier import Answers

_FORMS = 'Write each line as "Wording or key": id, as "Table 4": {aside: WHY}, or as id: {shown: WHERE}'


def read_answers(data: bytes, name: str) -> Answers:
    """Read them from YAML or JSON, or from a table of wordings and ids."""
    if not name.lower().endswith((".csv", ".tsv", ".xlsx")):
        return answers_from(yaml_text.load(formats.utf8(data), name) or {}, name)
    manuscript = formats.read(data, name, partial(sheets.rate_header, wanted=["id"]))
    for table in manuscript.tables:
        for sheet in sheets.sheets_of(table, name, ["id"]):
            if len(sheet.header) > 1:
                return answers_from(_pairs(sheet), name)
    raise InputError(f"{name} is not a map. Give it a column of wordings and a column of ids.")


def answers_from(content: Any, name: str) -> Answers:
    if not isinstance(content, Mapping):
        raise InputError(f"{name} is not a map. {_FORMS}")
    answers = Answers()
    for key, answer in content.items():
        match answer:
            case str():
                answers.tests[key] = answer
            case {"aside": str(why), **others} if why.strip() and not others:
                answers.asides[key] = why
            case {"shown": str(place), **others} if place.strip() and not others:
                answers.shown[key] = place
            case _:
                raise InputError(f"{name} is not a map: the answer to '{key}' is in no known form. {_FORMS}")
    return answers


def _pairs(sheet: Sheet) -> dict[str, str]:
    ids = sheet.named("id")
    others = [column for column in range(len(sheet.header)) if column not in ids and sheet.title(column)]
    wordings = sheet.named("wording") or others
    wording = wordings[0] if wordings else 0
    id_ = ids[0] if ids else 1
    rows = pl.DataFrame({"wording": tidy(sheet.text(wording)), "id": tidy(sheet.text(id_))}).drop_nulls().rows()
    if not ids:  # with no header, the first line is a pair too
        rows.insert(0, (sheet.title(0), sheet.title(1)))
    return dict(rows)
