"""The verdict, as `verify --json` prints it."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from ledger.errors import Exit
from ledger.model.fields import Hash, Model
from ledger.model.manuscript import Location

VerdictName = Literal["verified", "qualified", "unsettled", "refused"]
Severity = Literal["refuses", "asks", "qualifies", "note"]
Code = Literal[
    # These refuse.
    "record-altered", "record-missing", "receipt-unknown", "witness-invalid", "plan-invalid", "plan-edited",
    "plan-mismatch", "test-omitted", "test-unregistered", "level-changed", "procedure-changed",
    "family-changed", "value-mismatch", "decision-mismatch", "correction-missing", "p-inconsistent",
    # These ask.
    "match-unsure", "claim-unplaced", "unread",
    # These departures refuse until they are mended or explained.
    "result-missing", "result-replaced", "stopping-violated", "analysis-changed", "data-changed",
    "plan-after-data", "amendment-late", "fork",
    # These qualify.
    "deviation", "data-seen", "history-unread", "stage-pending",
    # Only ever listed.
    "note",
]  # fmt: skip
MOST_IDS = 1_000
MOST_LISTED = 10_000
MOST_LOCATIONS = 50  # of one finding


class Question(Model):
    """One line of the file of questions."""

    key: str
    quote: str
    candidates: list[str]


class Finding(Model):
    code: Code
    severity: Severity = "refuses"
    message: str
    family: str | None = None
    ids: list[str] = Field(default=[], description=f"The first {MOST_IDS} hypotheses concerned.")
    record: Hash | None = None
    locations: list[Location] = []
    key: str | None = Field(default=None, description="Of a question: its key in a map.")
    candidates: list[str] = Field(default=[], description="Of a question: the ids that may answer it, likeliest first.")
    parts: list[Question] = Field(default=[], exclude=True, description="Of one question about many rows: each row's.")
    claim_keys: list[str] = Field(default=[], exclude=True, description="Of a question about a place: its results'.")
    problem: str | None = Field(default=None, exclude=True, description="Of a departure: the message, less the advice.")
    effect: str | None = Field(default=None, exclude=True, description="On the conclusions, where its code cannot say.")
    reasons: list[str] = Field(default=[], exclude=True, description="The authors' explanations of it.")


class FamilySummary(Model):
    id: str
    stage: str | None = Field(default=None, description="In a plan with stages.")
    criterion: str | None = Field(description="Null, like the level, where no error rate is claimed.")
    level: float | None
    procedure: str
    recomputed: bool = Field(default=True, description="False where the correction was made elsewhere.")
    tests: int = Field(description="m: with a filter, those that pass it.")
    rejected: int


class TestSummary(Model):
    id: str
    label: str | None
    family: str
    p: float | None
    adjusted: float | None
    decision: str | None = Field(description="Null with no ledger.")
    status: Literal["reported", "not found", "unsure"]
    role: str | None = Field(default=None, description="With no ledger: what the paper calls it, such as primary.")
    time: str | None = Field(default=None, description="With no ledger: when the paper says that it was taken.")
    locations: list[Location]


class ClaimSummary(Model):
    file: str
    page: int | None = None
    where: str
    quote: str
    p: float | None = Field(description="The raw p-value or, where the claim has none, the adjusted one.")
    relation: Literal["=", "<", ">"] | None
    statistic: float | None
    estimate: float | None
    lower: float | None
    upper: float | None
    id: str | None = Field(description="The test that it is about, if any.")
    consistent: bool | None = Field(default=None, description="Null: its p was not recomputed from its statistic.")
    location: Location = Field(exclude=True)
    key: str = Field(exclude=True, description="By which a map can say what it is about.")


class PValues(Model):
    read: int = 0
    recomputed: int = 0
    inconsistent: int = 0


class RunSummary(Model):
    record: Hash
    number: int
    clean: bool = Field(description="It ran in a folder that held only the code and the data.")
    commit: str | None
    versions: dict[str, str]


class Witness(Model):
    kind: Literal["receipt", "timestamp", "signature"]
    status: Literal["trusted", "unconfirmed", "absent"]
    record: Hash = Field(description="The record that it is over.")
    by: str | None = None
    time: str | None = None
    covers: list[Hash]
    after: list[Hash] = Field(description="The records that it does not cover.")


class Verdict(Model):
    verdict: VerdictName
    plan: Hash | None
    head: Hash | None
    bound: float | None = Field(description="The study-wide bound, where one is claimed.")
    reports: list[str]
    findings: list[Finding]
    families: list[FamilySummary]
    runs: list[RunSummary] = Field(default=[], description="Those that gave a result.")
    witnesses: list[Witness]
    not_checked: list[str]
    tests: list[TestSummary] = Field(default=[], description=f"The first {MOST_LISTED}, if a report is checked.")
    claims: list[ClaimSummary] = Field(default=[], description=f"The first {MOST_LISTED}.")
    manuscripts_unchecked: list[str] = Field(default=[], exclude=True)
    seen: dict[str, str] = Field(default={}, exclude=True, description="By id: where only the checker saw a test.")
    has_ledger: bool = Field(default=True, exclude=True)
    registration: str | None = Field(default=None, exclude=True, description="With no ledger: what stood for it.")
    p_values: PValues = Field(default_factory=PValues, exclude=True)
    pending: list[str] = Field(default=[], exclude=True, description="The stages that have no results.")
    on_trust: list[str] = Field(default=[], exclude=True, description="What the decisions rest on, unchecked.")
    no_git: bool = Field(default=False, exclude=True)
    title: str | None = Field(default=None, exclude=True)
    guarantee: str | None = Field(default=None, exclude=True)

    @property
    def exit_code(self) -> int:
        return Exit[self.verdict.upper()].value

    @property
    def codes(self) -> set[str]:
        """Of the findings that refuse, ask or qualify."""
        return {finding.code for finding in self.findings if finding.severity != "note"}


def explained_by(findings: Iterable[Finding]) -> set[str]:
    return {reason for finding in findings for reason in finding.reasons}


def note(message: str, record: str | None = None, family: str | None = None, ids: Iterable[str] = ()) -> Finding:
    return Finding(code="note", severity="note", message=message, record=record, family=family, ids=list(ids))
