"""What the checks share in making findings, and the last steps that every finding goes through."""

from collections.abc import Callable

from ledger.audit.paper.answers import AppliedAnswers
from ledger.model.verdict import Code, Finding

_OF_A_WHOLE_FAMILY = ("level-changed", "procedure-changed")


def finalise(findings: list[Finding], answers: AppliedAnswers) -> list[Finding]:
    """Return one finding for each fault, and then a note for each of the checker's answers.

    Call it after every check, since a note says whether any check used its answer.
    """
    merged = _merge_by_family(findings)
    softened = [_soften_if_misread(finding, answers) for finding in merged]
    explained = [_explain_if_left_open(finding, answers) for finding in softened]
    return [*explained, *answers.notes()]


def _merge_by_family(findings: list[Finding]) -> list[Finding]:
    """A family's changed level or procedure is one fault, however many places state it or follow from it."""
    merged: list[Finding] = []
    position_by_fault: dict[tuple[Code, str | None], int] = {}
    for finding in findings:
        fault = (finding.code, finding.family)
        if fault in position_by_fault:
            position = position_by_fault[fault]
            merged[position] = _merge(merged[position], finding)
            continue
        if finding.code in _OF_A_WHOLE_FAMILY:
            position_by_fault[fault] = len(merged)
        merged.append(finding)
    return merged


def _merge(first: Finding, later: Finding) -> Finding:
    # A finding that names no tests only states the same change again.
    message = f"{first.message} {later.message}" if later.ids else first.message
    ids = list(dict.fromkeys(first.ids + later.ids))
    return first.model_copy(update={"message": message, "ids": ids, "locations": first.locations + later.locations})


def _soften_if_misread(finding: Finding, answers: AppliedAnswers) -> Finding:
    """A misreading must never refuse, so what rests only on doubtful glyphs or cells is a question."""
    if finding.severity != "refuses" or not finding.locations:
        return finding
    if not all(location.is_doubtful for location in finding.locations):
        return finding
    location = finding.locations[0]
    key = answers.keys.of_place(location.file, location.where, "reading")
    message = f"{finding.message} But a sign or a border there was hard to read in the PDF. Does it say this?"
    return ask_instead(finding, answers, code="unread", key=key, message=message)


def _explain_if_left_open(finding: Finding, answers: AppliedAnswers) -> Finding:
    """Some questions are not of which test is meant, so an id is no answer to them."""
    if finding.severity != "asks" or finding.parts or not finding.key or not finding.locations:
        return finding
    if answers.test_for(finding.key, finding.locations[0].file) is None:
        return finding
    remedy = "The map answers with a test, which does not settle this. If the paper is right, answer {aside: WHY}."
    return finding.model_copy(update={"message": f"{finding.message} {remedy}"})


def ask_instead(refusal: Finding, answers: AppliedAnswers, *, code: Code, key: str, message: str) -> Finding:
    """Turn a refusal into a question, or into a note if the checker has set that question aside."""
    is_aside = answers.is_aside(key, refusal.locations[0].file)
    severity = "note" if is_aside else "asks"
    return refusal.model_copy(update={"code": code, "severity": severity, "key": key, "message": message})


def hedged(describe: Callable[[int], str]) -> Callable[[int], str]:
    """Reword the description of a fault for a claim that may be about something else."""
    return lambda row: f"seems to say this: it {describe(row)}"


def join_sentences(*sentences: str) -> str:
    """Join the sentences that are not empty."""
    return " ".join(filter(None, sentences))
