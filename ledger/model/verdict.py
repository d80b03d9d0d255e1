"""The verdict, as `verify --json` prints it."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from ledger.model.plan import Hash, Model

Severity = Literal["refuses", "qualifies", "note"]
Code = Literal[
    # These refuse.
    "record-altered", "record-missing", "receipt-unknown", "witness-invalid", "plan-invalid", "plan-edited",
    "plan-mismatch", "test-omitted", "test-unregistered", "level-changed", "procedure-changed",
    "family-changed", "value-mismatch", "decision-mismatch", "correction-missing",
    # These departures refuse until they are mended or explained.
    "result-missing", "result-replaced", "stopping-violated", "analysis-changed", "data-changed",
    "plan-after-data", "amendment-late", "fork",
    # These qualify.
    "deviation", "data-seen",
    # Only ever listed.
    "note",
]  # fmt: skip
EXIT_CODES = {"verified": 0, "refused": 1, "qualified": 3}
MOST_IDS = 1_000


class Finding(Model):
    code: Code
    severity: Severity = "refuses"
    message: str
    family: str | None = None
    ids: list[str] = Field(default=[], description=f"The first {MOST_IDS} hypotheses concerned.")
    record: Hash | None = None
    problem: str | None = Field(default=None, exclude=True, description="Of a departure: the message, less the advice.")
    reasons: list[str] = Field(default=[], exclude=True, description="The authors' explanations of it.")


class FamilySummary(Model):
    id: str
    criterion: str
    level: float
    procedure: str
    tests: int = Field(description="m: with a filter, those that pass it.")
    rejected: int


class Witness(Model):
    kind: Literal["receipt", "timestamp", "signature"]
    status: Literal["trusted", "unconfirmed", "absent"]
    record: Hash = Field(description="The record that it is over.")
    by: str | None = None
    time: str | None = None
    covers: list[Hash]
    after: list[Hash] = Field(description="The records that it does not cover.")


class Verdict(Model):
    verdict: Literal["verified", "qualified", "refused"]
    plan: Hash | None
    head: Hash | None
    bound: float | None = Field(description="The study-wide bound, where one is claimed.")
    reports: list[str]
    findings: list[Finding]
    families: list[FamilySummary]
    witnesses: list[Witness]
    not_checked: list[str]
    title: str | None = Field(default=None, exclude=True)
    guarantee: str | None = Field(default=None, exclude=True)

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    @property
    def codes(self) -> set[str]:
        """Of the findings that refuse or qualify."""
        return {finding.code for finding in self.findings if finding.severity != "note"}


def explained_by(findings: Iterable[Finding]) -> set[str]:
    return {reason for finding in findings for reason in finding.reasons}


def note(message: str, record: str | None = None, family: str | None = None, ids: Iterable[str] = ()) -> Finding:
    return Finding(code="note", severity="note", message=message, record=record, family=family, ids=list(ids))
