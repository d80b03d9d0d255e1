"""What the audit is given besides the ledger: what the reports claim, history, and outside witnesses."""

from typing import Literal

from msgspec import Struct, field

from ledger.model.claims import Claims
from ledger.model.plan import Plan

DECISIONS = ("not rejected", "rejected", "not tested", "exploratory")
NOT_REJECTED, REJECTED, NOT_TESTED, EXPLORATORY = range(4)
CONCLUSIONS = (*DECISIONS, "supported", "null supported", "inconclusive", "descriptive")
"""The decisions as a reader is told them."""


class Answers(Struct, frozen=True):
    """What the checker says where the audit cannot tell. Each is keyed by a wording, a place or a question's key."""

    tests: dict[str, str] = {}
    """The id of the test that is meant there."""
    asides: dict[str, str] = {}
    """Why it holds no registered test."""
    shown: dict[str, str] = {}
    """By id: where the checker saw that test."""


class History(Struct, frozen=True):
    """What git remembers. `unchecked` says why it remembers nothing, or not everything."""

    gone: list[tuple[str, str]] = []
    """The path and hash of each record that has been removed."""
    early: list[str] = []
    """The path of each recorded file that was committed before the plan."""
    unchecked: str | None = None
    unread: str | None = None
    """Why history that is there could not be read, and what would mend that."""
    no_git: bool = False
    """There is history, and the checker has no git to read it with."""


class Attestation(Struct, frozen=True):
    """A timestamp or signature, after its cryptography has been checked."""

    record: str
    status: Literal["trusted", "unconfirmed", "absent", "invalid"]
    by: str | None = None
    time: str | None = None
    problem: str | None = None


DamageCode = Literal["record-altered", "record-missing", "plan-invalid"]


class Damage(Struct, frozen=True):
    """A record or stored file that is absent or is not what its name says."""

    code: DamageCode
    name: str
    problem: str
    record: str | None = None


class Dossier(Struct, frozen=True):
    damage: list[Damage] = []
    history: History = field(default_factory=History)
    draft: Plan | str | None = None
    """plan.yaml if it is there, or why it cannot be read."""
    claims: Claims | None = None
    """Of the reports, if any are checked."""
    answers: Answers = field(default_factory=Answers)
    manuscripts_unchecked: list[str] = []
    """With no report checked, the files in the study that look like one."""
    receipts: list[str] = []
    attestations: list[Attestation] = []
    set_aside: list[str] = []
    """What the checker gave and was not used, and why."""
