"""What a part of the audit adds to the verdict."""

from msgspec import Struct

from ledger.model.verdict import ClaimSummary, Finding, TestSummary


class Checked(Struct, frozen=True):
    findings: list[Finding] = []
    not_checked: list[str] = []
    tests: list[TestSummary] = []
    claims: list[ClaimSummary] = []
