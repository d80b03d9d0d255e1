"""`verify`: read a study and its reports for the audit. Nothing here writes, or runs the authors' code."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ledger.audit import Audit, Recomputation, audit, recompute
from ledger.decide import draft, roster, stages
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.errors import InputError, RefusedError
from ledger.model.chain import Entry
from ledger.model.claims import Claims
from ledger.model.dossier import Answers, Damage, Dossier, History
from ledger.model.manuscript import Paper
from ledger.model.plan import Plan
from ledger.model.records import Record, Registration
from ledger.model.verdict import Verdict
from ledger.store import history, sealed
from ledger.store.reading import Reading
from ledger.store.sources import NotFetchedError, Source, Upload
from ledger.study import attestations, loading, papers, report_names
from ledger.study.loading import UserFile

_MOST_QUOTED = 80  # characters of a mistyped receipt


class VerifyOptions(Struct, frozen=True):
    """What the person checking brings. None of it comes from the study."""

    reports: Sequence[UserFile] = ()
    with_own_reports: bool = False
    """If it is set, every report.* of the study is checked too."""
    tsa_roots: list[Path] = []
    signers: Path | None = None
    keep_papers: bool = False
    """If it is set, the case keeps the papers, for a page that shows them."""


class StudyCase(Struct, frozen=True):
    """A study and its reports, read and recomputed once. It can be audited under any answers and receipts."""

    recomputation: Recomputation
    dossier: Dossier
    papers: list[Paper]

    def audit(self, answers: Answers | None = None, receipts: Sequence[str] = (), *, listings: bool = False) -> Audit:
        """The receipts must have been through `parse_receipt`."""
        dossier = replace(self.dossier, answers=answers or Answers(), receipts=list(dict.fromkeys(receipts)))
        return audit(self.recomputation, dossier, listings=listings)


class _Reports(Struct, frozen=True):
    claims: Claims | None = None
    papers: list[Paper] = []


def examine(study: UserFile, options: VerifyOptions | None = None) -> StudyCase:
    """Read all that the audit needs. With no options, that is the study without any report."""
    options = options or VerifyOptions()
    if isinstance(study, Upload):
        root = Path(study.name)
    else:
        root = study
        loading.require_checked_out(root)
    source = loading.source_of(study)
    reading = Reading(source)
    entries = reading.records()

    with ThreadPoolExecutor(2) as pool:  # git, the reports and the stored tables are read side by side
        pending_history = pool.submit(_read_history, study, reading, entries)
        pending_reports = pool.submit(_read_reports, root, source, entries, options)
        state = State(reading.ledger(entries))
        _check_grids(state)
        dossier = _with_draft(Dossier(reading.damage, pending_history.result()), source)
        if not entries and not dossier.damage:
            dossier = _with_all_records_gone(dossier, source, root)
        recomputation = recompute(state, dossier.damage)
        reports = _Reports()
        if recomputation.outcome:
            if not pending_reports.done():
                _adjust_meanwhile(recomputation.outcome)
            reports = pending_reports.result()

    if options.with_own_reports:
        dossier = _with_unchecked_files(dossier, source, entries)
    trust = attestations.trust_in(options.tsa_roots, options.signers, root)
    dossier = replace(
        dossier,
        claims=reports.claims,
        attestations=attestations.check(state.ledger, trust),
        set_aside=dossier.set_aside + trust.set_aside,
    )
    return StudyCase(recomputation, dossier, reports.papers)


def with_reports(case: StudyCase, root: Path, report_paths: Sequence[Path]) -> StudyCase:
    """Add these reports and the study's own to a case that had none, without reading the ledger again."""
    options = VerifyOptions(report_paths, with_own_reports=True)
    entries = case.recomputation.state.ledger.entries
    reports = _read_reports(root, loading.source_of(root), entries, options)
    return replace(case, dossier=replace(case.dossier, claims=reports.claims))


def unrefused(root: Path, refusing_to: str) -> tuple[Outcome, Verdict]:
    """Give the outcome and verdict of a study that `verify` would not refuse, its reports aside."""
    audited = examine(root).audit()
    return require_unrefused(audited, refusing_to), audited.verdict


def require_unrefused(audited: Audit, refusing_to: str) -> Outcome:
    """`refusing_to` ends the sentence "so this command will …", as in "pack nothing"."""
    refusals = [finding for finding in audited.verdict.findings if finding.severity == "refuses"]
    if refusals:
        lines = [f"`ledger verify` would refuse this study, so this command will {refusing_to}:"]
        lines += [f"- {finding.code}: {finding.message}" for finding in refusals]
        raise RefusedError("\n".join(lines))
    assert audited.outcome  # only damage leaves none, and damage refuses
    return audited.outcome


def parse_receipt(text: str) -> str:
    receipt = text.strip().lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", receipt):
        raise InputError(
            f"The receipt '{text[:_MOST_QUOTED]}' is not a whole hash. "
            "Give all 64 hex digits: a part of one can be forged."
        )
    return receipt


def _read_history(study: UserFile, reading: Reading, entries: list[Entry[Record]]) -> History:
    if isinstance(study, Upload):
        return History(unchecked=f"Git history: {sealed.OF_A_BUNDLE}.")
    return history.read(study, entries, reading.contents)


def _plans_in(entries: list[Entry[Record]]) -> list[Plan]:
    return [entry.record.content for entry in entries if isinstance(entry.record, Registration)]


def _check_grids(state: State) -> None:
    stored_rows = sum(len(table) for table in state.ledger.tables.values())
    for plan in _plans_in(state.ledger.entries):
        roster.check_grids(plan, stored_rows)


def _with_draft(dossier: Dossier, source: Source) -> Dossier:
    try:
        text = loading.draft_text(source)
    except NotFetchedError:
        return replace(dossier, set_aside=[f"{draft.FILE}, which is only a pointer to a file in Git LFS."])
    if text is None:
        return dossier
    try:
        return replace(dossier, draft=draft.parse(text))
    except InputError as error:
        return replace(dossier, draft=str(error))


def _with_all_records_gone(dossier: Dossier, source: Source, root: Path) -> Dossier:
    """A study with no records is damaged if git remembers some. Otherwise it was never frozen."""
    if not dossier.history.gone:
        raise loading.not_frozen(source, root)
    return replace(dossier, damage=[Damage("record-missing", "", "is empty or absent")])


def _adjust_meanwhile(outcome: Outcome) -> None:
    """The checks of a report need the adjusted values. Their sort can be done while a long report is being parsed."""
    for decided in outcome.families:
        _ = decided.adjusted


def _with_unchecked_files(dossier: Dossier, source: Source, entries: list[Entry[Record]]) -> Dossier:
    """Name the study's reports that cannot be read and, if none can, whatever looks like a manuscript."""
    unreadable = [f"{name}, whose format cannot be read." for name in report_names.unreadable_reports(source)]
    dossier = replace(dossier, set_aside=dossier.set_aside + unreadable)
    plans = _plans_in(entries)
    if plans and not report_names.own_reports(source):
        return replace(dossier, manuscripts_unchecked=report_names.likely_manuscripts(source, plans[-1]))
    return dossier


def _read_reports(root: Path, source: Source, entries: list[Entry[Record]], options: VerifyOptions) -> _Reports:
    plans = _plans_in(entries)
    if not plans:
        return _Reports()
    plan = plans[-1]
    companions = report_names.existing_companions(options.reports)
    files = list(dict.fromkeys([*options.reports, *companions]))
    all_papers = papers.read_given(files, root, plan, keep_pdfs=options.keep_papers)
    if options.with_own_reports:
        all_papers += [papers.read_from_study(name, source, plan) for name in report_names.own_reports(source)]
    if not all_papers:
        return _Reports()
    from ledger.claims import reading

    claims = reading.read([paper.manuscript for paper in all_papers], plan, _quotable_texts(entries))
    return _Reports(claims, all_papers) if options.keep_papers else _Reports(claims)


def _quotable_texts(entries: list[Entry[Record]]) -> set[str]:
    """Gather the authors' words in the ledger that its own report quotes, and that are no claims of a report."""
    texts: list[str | None] = []
    analysis_has_begun = False
    for entry in entries:
        record = entry.record
        if record.kind in ("run", "result"):
            analysis_has_begun = True
        texts.append(getattr(record, "reason", None))
        texts.append(getattr(record, "text", None))
        if isinstance(record, Registration):
            texts += _prose_of(record.content)
            if not analysis_has_begun:  # a later title could be a claim about the results
                texts.append(record.content.title)
    return {" ".join(text.split()) for text in texts if text}


def _prose_of(plan: Plan) -> Iterator[str | None]:
    yield plan.description
    yield from plan.notes.values()
    for stage in plan.stages:
        yield stages.terms(stage).quoted
    for family in plan.families:
        yield family.missing
        yield family.dependence_reason
        yield family.options.get("why_independent")
        if family.filter:
            yield family.filter.why_independent
        for hypothesis in family.listed:
            yield hypothesis.claim
            yield hypothesis.test
