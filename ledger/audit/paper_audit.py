"""What the checks of a paper add to the verdict."""

from msgspec import Struct, field

from ledger.model.verdict import ClaimSummary, Finding, PValues, TestSummary


class PaperAudit(Struct, frozen=True):
    findings: list[Finding] = []
    not_checked: list[str] = []
    tests: list[TestSummary] = []
    claims: list[ClaimSummary] = []
    p_values: PValues = field(default_factory=PValues)
