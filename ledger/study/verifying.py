"""`verify`: gather the evidence, and hand it to the audit. Nothing here writes, or runs the authors' code."""

import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from ledger import limits, tables
from ledger.audit import Audit, audit, integrity
from ledger.decide.outcome import Outcome
from ledger.decide.standing import Standing
from ledger.errors import InputError, RefusedError
from ledger.model import draft
from ledger.model.chain import Ledger
from ledger.model.evidence import Attestation, Damage, Evidence, Report
from ledger.model.plan import Plan
from ledger.model.records import Registration, Signature, Timestamp
from ledger.model.verdict import Verdict
from ledger.store import history
from ledger.store.reading import Reading
from ledger.store.sources import Source
from ledger.study import opening


@dataclass(frozen=True)
class Checker:
    """What the person checking brings. None of it comes from the study."""

    reports: list[Path] = field(default_factory=list)
    receipts: list[str] = field(default_factory=list)
    pairs: Path | Mapping[str, str] | None = None
    roots: list[Path] = field(default_factory=list)
    signers: Path | None = None
    own_reports: bool = False
    """Whether to check every report.* of the study too."""


def companion(report: Path) -> Path:
    """The CSV that holds every row of a long report."""
    return report.with_suffix(".all.csv")


def companions(reports: list[Path]) -> list[Path]:
    beside = [companion(path) for path in reports if path.suffix.lower() in (".html", ".md", ".docx", ".tex")]
    return [path for path in beside if path.is_file() and not path.is_symlink()]


def _named_as_reports(source: Source) -> list[str]:
    return [name for name in source.names("") if name.lower().startswith("report.")]


def own_reports(source: Source) -> list[str]:
    return [name for name in _named_as_reports(source) if name.lower().rpartition(".")[2] in tables.REPORT_SUFFIXES]


def verify(root: Path, checker: Checker) -> Audit:
    receipts = list(dict.fromkeys(map(_receipt, checker.receipts)))
    reading = Reading(source := opening.source_of(root))
    entries = reading.records()
    plans = [entry.record.content for entry in entries if isinstance(entry.record, Registration)]
    with ThreadPoolExecutor(2) as pool:  # git, the reports and the stored tables are read side by side
        remembered = pool.submit(history.read, root, entries, reading.contents)
        reports = pool.submit(lambda: list(_reports(root, source, checker, plans[-1])) if plans else [])
        standing = Standing(reading.ledger(entries))
        evidence = Evidence(reading.damage, remembered.result(), _draft(source), receipts=receipts)
        if not entries and not reading.damage:
            if not evidence.history.gone:
                raise opening.not_frozen(source, root)
            reading.damage.append(Damage("record-missing", "", "is empty or absent"))
        if not integrity.damage(standing, reading.damage):
            evidence = replace(evidence, reports=reports.result(), pairs=_pairs(checker.pairs))
    if checker.own_reports:
        unread = [name for name in _named_as_reports(source) if name not in own_reports(source)]
        evidence.set_aside.extend(f"{name}, whose format cannot be read." for name in unread)
    return audit(standing, _with_witnesses(evidence, standing.ledger, root, checker))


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


def _receipt(text: str) -> str:
    receipt = text.strip().lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", receipt):
        raise InputError(
            f"The receipt '{text[:80]}' is not a whole hash. Give all 64 hex digits: a part of one can be forged."
        )
    return receipt


def _draft(source: Source) -> Plan | str | None:
    text = opening.draft_text(source)
    try:
        return None if text is None else draft.parse(text)
    except InputError as error:
        return str(error)


def _reports(root: Path, source: Source, checker: Checker, plan: Plan) -> Iterator[Report]:
    for path in dict.fromkeys([*checker.reports, *companions(checker.reports)]):
        name = opening.shown(path, root)
        yield tables.read_report(opening.read_file(path, name), name, plan)
    for name in own_reports(source) if checker.own_reports else []:
        yield replace(tables.read_report(source.read(name, limits.TABLE_BYTES) or b"", name, plan), given=False)


def _pairs(given: Path | Mapping[str, str] | None) -> dict[str, str]:
    return (
        tables.read_pairs(opening.read_file(given, given.name), given.name)
        if isinstance(given, Path)
        else dict(given or {})
    )


def _with_witnesses(evidence: Evidence, ledger: Ledger, root: Path, checker: Checker) -> Evidence:
    anchors = [*checker.roots, *filter(None, [checker.signers])]
    for path in anchors:
        content = opening.read_file(path, path.name)
        if path == checker.signers and content.strip() and not re.search(rb"\s(ssh|ecdsa|sk)-", content):
            raise InputError(f"{path.name} is not an allowed_signers file. Give a name and a public key on each line.")
    from_study = [path for path in anchors if path.resolve().is_relative_to(root) or path.is_relative_to(root)]
    set_aside = evidence.set_aside + [
        f"{path.name} was not trusted, because it lies inside the study. Get it from its issuer, and keep it elsewhere."
        for path in from_study
    ]
    roots = [path for path in checker.roots if path not in from_study] if checker.roots else None
    signers = None if checker.signers in from_study else checker.signers
    return replace(evidence, attestations=list(_attestations(ledger, roots, signers)), set_aside=set_aside)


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
