"""What the audit is given besides the ledger: reports as they read, history, and outside witnesses."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from ledger.model.plan import Plan

DECISIONS = ("not rejected", "rejected", "not tested", "exploratory")
NOT_REJECTED, REJECTED, NOT_TESTED, EXPLORATORY = range(4)
CLAIMS = (*DECISIONS, "dash")


@dataclass(frozen=True)
class ReportedTable:
    """One visible table, with its columns named for their roles.

    Each number is a float beside its text as printed, such as `p` and `p_text`. `claim` is an index
    into CLAIMS, and `starred`, `exploratory` and `nominal` say how a row is marked.
    """

    place: str
    caption: str
    frame: pl.DataFrame
    wordings: list[pl.Series]
    """Each way to read what the rows are called, the likeliest first, named 'id', 'label' or 'name'."""
    rows: int
    headers: dict[str, str]
    """By role, as printed."""
    doubts: list[str]
    """Evidence or decisions that cannot be read. They stop the check if the table holds registered tests."""
    unread: list[str]
    """Lesser cells that cannot be read, and so are not checked."""
    other_numbers: list[str]
    """The headers of the columns of numbers that have no role."""
    purpose: Literal["results", "baseline", "further analysis"]
    """What its caption says that it is."""
    p_values: int
    unit: str
    first_row: int

    def at(self, row: int) -> str:
        return f"{self.unit} {row + self.first_row}"


@dataclass(frozen=True)
class Report:
    name: str
    tables: list[ReportedTable]
    plans: list[str] = field(default_factory=list)
    heads: list[str] = field(default_factory=list)
    """The hashes that it gives for its plan and for the ledger's head."""
    given: bool = True
    """Named by the checker, and not just found in the study."""


@dataclass(frozen=True)
class History:
    """What git remembers. `unchecked` says why it remembers nothing, or not everything."""

    gone: list[tuple[str, str]] = field(default_factory=list)
    """The path and hash of each record that has been removed."""
    early: list[str] = field(default_factory=list)
    """The path of each recorded file that was committed before the plan."""
    unchecked: str | None = None


@dataclass(frozen=True)
class Attestation:
    """A timestamp or signature, after its cryptography has been checked."""

    record: str
    status: Literal["trusted", "unconfirmed", "absent", "invalid"]
    by: str | None = None
    time: str | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Damage:
    """A record or stored file that is absent or is not what its name says."""

    code: Literal["record-altered", "record-missing", "plan-invalid"]
    name: str
    problem: str
    record: str | None = None


@dataclass(frozen=True)
class Evidence:
    damage: list[Damage] = field(default_factory=list)
    history: History = field(default_factory=History)
    draft: Plan | str | None = None
    """plan.yaml if it is there, or why it cannot be read."""
    reports: list[Report] = field(default_factory=list)
    pairs: dict[str, str] = field(default_factory=dict)
    """The checker's own wording-to-id map."""
    receipts: list[str] = field(default_factory=list)
    attestations: list[Attestation] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)
    """What the checker gave and was not used, and why."""
