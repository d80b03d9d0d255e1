"""`verify`: gather the evidence, and hand it to the audit. Nothing here writes, or runs the authors' code."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from ledger import limits
from ledger.audit import Audit, Recomputation, audit, recompute
from ledger.decide import draft, roster, stages
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.errors import InputError, RefusedError
from ledger.model.chain import Entry, Ledger
from ledger.model.claims import Claims
from ledger.model.dossier import Answers, Attestation, Damage, Dossier, History
from ledger.model.manuscript import Paper
from ledger.model.plan import Plan
from ledger.model.records import Record, Registration, Signature, Timestamp
from ledger.model.verdict import Verdict
from ledger.store import history, sealed
from ledger.store.reading import Reading
from ledger.store.sources import NotFetchedError, Source, Upload
from ledger.study import loading, manuscripts


class Checker(Struct, frozen=True):
    """What the person checking brings. None of it comes from the study."""

    reports: Sequence[Path | Upload] = ()
    receipts: list[str] = []
    answers: Answers = field(default_factory=Answers)
    roots: list[Path] = []
    signers: Path | None = None
    own_reports: bool = False
    """Whether to check every report.* of the study too."""
    to_show: bool = False
    """Whether to keep the papers, for a page that shows them."""


class StudyCase(Struct, frozen=True):
    """A study and its reports, read once. It can be judged under any answers."""

    recomputation: Recomputation
    evidence: Dossier
    papers: list[Paper]

    @property
    def outcome(self) -> Outcome | None:
        return self.recomputation.outcome

    def audit(self, answers: Answers, receipts: Sequence[str], *, listings: bool) -> Audit:
        evidence = replace(self.evidence, answers=answers, receipts=list(dict.fromkeys(map(receipt_of, receipts))))
        return audit(self.recomputation, evidence, listings=listings)


def verify(root: Path, checker: Checker) -> Audit:
    return examine(root, checker).audit(checker.answers, checker.receipts, listings=False)


def examine(study: Path | Upload, checker: Checker) -> StudyCase:
    for receipt in checker.receipts:
        receipt_of(receipt)  # a slip in one need not wait for a long study to be read
    root = Path(study.name) if isinstance(study, Upload) else study
    if isinstance(study, Path):
        loading.require_checked_out(study)
    reading = Reading(source := loading.source_of(study))
    entries = reading.records()
    plans = [entry.record.content for entry in entries if isinstance(entry.record, Registration)]
    with ThreadPoolExecutor(2) as pool:  # git, the reports and the stored tables are read side by side
        remembered = pool.submit(_history, study, reading, entries)
        claimed = pool.submit(lambda: _claims(root, source, checker, plans[-1], entries) if plans else (None, []))
        state = State(reading.ledger(entries))
        for plan in plans:
            roster.check_grids(plan, sum(map(len, state.ledger.tables.values())))
        evidence = _with_draft(Dossier(reading.damage, remembered.result()), source)
        if not entries and not reading.damage:
            if not evidence.history.gone:
                raise loading.not_frozen(source, root)
            reading.damage.append(Damage("record-missing", "", "is empty or absent"))
        recomputation = recompute(state, reading.damage)
        outcome = recomputation.outcome
        if outcome and not claimed.done():
            outcome.table()  # which sorts for the adjusted values, while a long report is still being parsed
        claims, papers = claimed.result() if outcome else (None, [])
    if checker.own_reports:
        readable = manuscripts.own_reports(source)
        unread = [name for name in manuscripts.named_as_reports(source) if name not in readable]
        evidence.set_aside.extend(f"{name}, whose format cannot be read." for name in unread)
        if plans and not readable:
            evidence.manuscripts_unchecked.extend(manuscripts.lying_in(source, plans[-1]))
    evidence = _with_witnesses(replace(evidence, claims=claims), state.ledger, root, checker)
    return StudyCase(recomputation, evidence, papers)


def _history(study: Path | Upload, reading: Reading, entries: list[Entry[Record]]) -> History:
    if isinstance(study, Upload):
        return History(unchecked=f"Git history: {sealed.OF_A_BUNDLE}.")
    return history.read(study, entries, reading.contents)


def unrefused(root: Path, refusing_to: str) -> tuple[Outcome, Verdict]:
    """The outcome of a study that `verify` would not refuse, its reports aside."""
    checked = verify(root, Checker())
    require_unrefused(checked.verdict, refusing_to)
    assert checked.outcome
    return checked.outcome, checked.verdict


def require_unrefused(verdict: Verdict, refusing_to: str) -> None:
    if refusals := [f"- {each.code}: {each.message}" for each in verdict.findings if each.severity == "refuses"]:
        raise RefusedError(
            "\n".join([f"`ledger verify` would refuse this study, so this command will {refusing_to}:", *refusals])
        )


def receipt_of(text: str) -> str:
    receipt = text.strip().lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", receipt):
        raise InputError(
            f"The receipt '{text[:80]}' is not a whole hash. Give all 64 hex digits: a part of one can be forged."
        )
    return receipt


def _with_draft(evidence: Dossier, source: Source) -> Dossier:
    try:
        text = loading.draft_text(source)
    except NotFetchedError:
        return replace(evidence, set_aside=[f"{draft.FILE}, which is only a pointer to a file in Git LFS."])
    try:
        return replace(evidence, draft=None if text is None else draft.parse(text))
    except InputError as error:
        return replace(evidence, draft=str(error))


def _claims(
    root: Path, source: Source, checker: Checker, plan: Plan, entries: list[Entry[Record]]
) -> tuple[Claims | None, list[Paper]]:
    given = list(dict.fromkeys([*checker.reports, *manuscripts.companions(checker.reports)]))
    papers = manuscripts.papers_of(given, root, plan, to_show=checker.to_show)
    if checker.own_reports:
        papers += [manuscripts.from_study(name, source, plan) for name in manuscripts.own_reports(source)]
    if not papers:
        return None, []
    from ledger.claims import reading

    claims = reading.read([paper.manuscript for paper in papers], plan, set(_ledgers_own_words(entries)))
    return claims, papers if checker.to_show else []


def _ledgers_own_words(entries: list[Entry[Record]]) -> Iterator[str]:
    """What the product's report quotes. A plan that was amended after the analysis began lends it no title."""
    has_begun = False
    for entry in entries:
        record = entry.record
        has_begun |= record.kind in ("run", "result")
        texts = [getattr(record, "reason", None), getattr(record, "text", None)]
        if isinstance(record, Registration):
            plan = record.content
            texts += [None if has_begun else plan.title, plan.description, *plan.notes.values()]
            texts += [stages.terms(stage).quoted for stage in plan.stages]
            for family in plan.families:
                texts += [family.missing, family.dependence_reason, family.options.get("why_independent")]
                texts += [family.filter and family.filter.why_independent]
                texts += [text for listed in family.listed for text in (listed.claim, listed.test)]
        yield from (" ".join(text.split()) for text in texts if text)


def _with_witnesses(evidence: Dossier, ledger: Ledger, root: Path, checker: Checker) -> Dossier:
    anchors = [*checker.roots, *filter(None, [checker.signers])]
    for path in anchors:
        content = loading.read_file(path, path.name)
        if path == checker.signers and content.strip() and not re.search(rb"\s(ssh|ecdsa|sk)-", content):
            raise InputError(f"{path.name} is not an allowed_signers file. Give a name and a public key on each line.")
    from_study = [path for path in anchors if _lies_inside(path, root)]
    set_aside = evidence.set_aside + [
        f"{path.name} was not trusted, because it lies inside the study. Get it from its issuer, and keep it elsewhere."
        for path in from_study
    ]
    roots = [path for path in checker.roots if path not in from_study] if checker.roots else None
    signers = None if checker.signers in from_study else checker.signers
    return replace(evidence, attestations=list(_attestations(ledger, roots, signers)), set_aside=set_aside)


def _lies_inside(path: Path, root: Path) -> bool:
    """As it is typed, or where its links lead."""
    return Path(os.path.normpath(path)).is_relative_to(root) or path.resolve().is_relative_to(root)


def _attestations(ledger: Ledger, root_files: list[Path] | None, signers: Path | None) -> Iterator[Attestation]:
    witnesses = [entry for entry in ledger.entries if entry.record.kind in ("timestamp", "signature")]
    if not witnesses and not root_files:
        return
    from ledger.store import signatures, timestamps

    roots = timestamps.load_roots(root_files) if root_files or ledger.of(Timestamp) else []
    for entry in witnesses:
        record = entry.record
        assert isinstance(record, Timestamp | Signature)
        data = ledger.files.get(record.token if isinstance(record, Timestamp) else record.signature)
        limits.WITNESS_BYTES.check(len(data or b""), entry.name)
        if len(record.parents) != 1:
            yield Attestation(entry.hash, "invalid", problem="it does not follow exactly one record")
        elif data is None:
            yield Attestation(entry.hash, "absent")
        elif isinstance(record, Timestamp):
            yield timestamps.attest(entry.hash, data, record.parents[0], roots)
        else:
            yield signatures.attest(entry.hash, data, record.parents[0], signers)
