"""JSON Schema for the plan, the records and the verdict."""

import json

from pydantic import TypeAdapter

from ledger.model.plan import Plan
from ledger.model.records import AnyRecord
from ledger.model.verdict import Verdict

SCHEMA_NAMES = ("plan", "record", "verdict")


def schema(name: str) -> str:
    if name == "verdict":
        body = Verdict.model_json_schema(mode="serialization")
    elif name == "plan":
        body = TypeAdapter(Plan).json_schema()
    else:
        body = TypeAdapter(AnyRecord).json_schema()
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **body}, indent=2) + "\n"
