"""What a part of the audit adds to the verdict."""

from dataclasses import dataclass, field

from ledger.model.verdict import ClaimSummary, Finding, TestSummary


@dataclass(frozen=True)
class Checked:
    findings: list[Finding] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    tests: list[TestSummary] = field(default_factory=list)
    claims: list[ClaimSummary] = field(default_factory=list)
