"""The public verbs. This is the only layer in which files, git, the audit and the reports meet.

Each verb imports its own module, so that `verify` does not wait for what only `report` needs.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ledger.decide.simulation import Simulation
    from ledger.decide.subsets import Subset
    from ledger.model.chain import Entry
    from ledger.model.records import Record
    from ledger.model.verdict import Verdict
    from ledger.study.verbs.enrolling import Enrolled
    from ledger.study.verbs.previewing import Preview
    from ledger.study.verbs.progress import Status
    from ledger.study.verbs.recording import Recorded
    from ledger.study.verbs.replaying import Replay

File = str | os.PathLike[str]
Files = File | Iterable[File] | None


def _each(given: Any) -> list[Any]:
    return [] if given is None else [given] if isinstance(given, str | int | os.PathLike) else list(given)


def audit_paper(
    papers: Files,
    plan: File | None = None,
    *,
    map: File | Mapping[str, Any] | None = None,
    output: Files = None,
    questions: File | None = None,
    listings: bool = True,
) -> Verdict:
    """The verdict on one paper, with its supplements, where there is no ledger.

    `plan` is a plan.yaml, or a ClinicalTrials.gov or OSF record. The other arguments are those of `Study.verify`.
    """
    from ledger.study import verdict_files
    from ledger.study.verbs import auditing

    files = [Path(name).absolute() for name in _each(papers)]
    answers = verdict_files.answers_of(Path(map) if isinstance(map, str | os.PathLike) else map)
    registered = None if plan is None else Path(plan)
    letters = [Path(name) for name in _each(output)]
    to_show = verdict_files.show_the_paper(letters)
    case = auditing.examine(files, registered, to_show=to_show)
    verdict = case.verdict(answers, listings=listings or to_show)
    verdict_files.write_letters(verdict, case.papers, letters, [*files, *filter(None, [registered])])
    if questions is not None:
        verdict_files.write_questions(verdict, answers, Path(questions))
    return verdict


class Study:
    """A study's folder, or for `verify` a bundle. Relative paths given to its methods start there.

    Every method raises `LedgerError` for what the command would print as an error.
    """

    def __init__(self, path: File = ".") -> None:
        self.path = Path(path).resolve()

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    def _file(self, name: File) -> Path:
        return (self.path.parent if self.path.is_file() else self.path) / name

    def _files(self, names: Files) -> list[Path]:
        return [self._file(name) for name in _each(names)]

    def _table(self, results: Any) -> Any:
        return self._file(results) if isinstance(results, str | os.PathLike) else results

    def init(self, template: str | None = None, *, source: File | None = None) -> Path:
        """Write a draft from a template, a registry's record or an earlier study."""
        from ledger.study.verbs import drafting

        return drafting.init(
            self.path, template, None if source is None else Path(os.path.normpath(self._file(source)))
        )

    def check(self, results: Any = None, *, draws: Any = None, family: str | None = None) -> Preview:
        """Validate the draft, and try mock `results` against it. Writes nothing."""
        from ledger.study.verbs import previewing

        return previewing.check(self.path, self._table(results), family, self._table(draws))

    def simulate(
        self,
        effects: float | Mapping[str, float] = 0.0,
        *,
        correlation: float = 0.0,
        replications: int | None = None,
        seed: int = 0,
        sides: int | None = None,
        cohen: bool = False,
        compare: bool = True,
        progress: Callable[[int, int], None] | None = None,
    ) -> Simulation:
        """The draft's error rates and power. An effect is the expected z, by id, family or '*' for all."""
        from ledger.study.verbs import previewing

        given = effects if isinstance(effects, Mapping) else {"*": effects}
        return previewing.simulate(self.path, given, correlation, replications, seed, sides, cohen, compare, progress)

    def freeze(self) -> str:
        """Register the draft. Returns the plan's hash."""
        from ledger.study.verbs import registering

        return registering.freeze(self.path)

    def amend(self, reason: str) -> str:
        """Register a changed draft. Returns the new plan's hash."""
        from ledger.study.verbs import registering

        return registering.amend(self.path, reason)

    def enroll(self, ids: str | Iterable[str], *, family: str | None = None) -> Enrolled:
        """Add the next hypotheses to an online family."""
        from ledger.study.verbs import enrolling

        return enrolling.enroll(self.path, _each(ids), family)

    def run(
        self,
        command: str | Sequence[str] | None = None,
        *,
        results: File | None = None,
        draws: File | None = None,
        stage: str | None = None,
        n: int | None = None,
        look: int | None = None,
        through: str | date | None = None,
        reason: str | None = None,
        clean: bool = False,
    ) -> Recorded:
        """Record that the analysis starts, run it, and record its results.

        With `clean`, it runs in a scratch folder that holds only the code and the data.
        """
        from ledger.study.verbs import recording, running

        stated = recording.Circumstances(n, look, through, reason, stage)
        return running.run(self.path, command, self._table(results), self._table(draws), stated, clean)

    def record(
        self,
        results: Any,
        *,
        draws: Any = None,
        stage: str | None = None,
        family: str | None = None,
        n: int | None = None,
        look: int | None = None,
        through: str | date | None = None,
        reason: str | None = None,
    ) -> Recorded:
        """Record results from a file, a pandas or polars frame, or a mapping such as {id: p}."""
        from ledger.study.verbs import recording

        stated = recording.Circumstances(n, look, through, reason, stage)
        return recording.record(self.path, self._table(results), stated, family, self._table(draws))

    def template(self, file: File) -> Path:
        """Write a sheet with a row for each registered test, to fill in and record."""
        from ledger.study.verbs import reporting

        return reporting.template(self.path, self._file(file))

    def deviate(self, reason: str, *, about: str | int | Iterable[str | int] | None = None) -> str:
        """Disclose a deviation or, with `about`, explain those records' departures."""
        from ledger.study.verbs import recording

        return recording.deviate(self.path, reason, _each(about))

    def note(self, text: str) -> str:
        from ledger.study.verbs import recording

        return recording.note(self.path, text)

    def status(self) -> Status:
        from ledger.study.verbs import progress

        return progress.status(self.path)

    def log(self) -> list[Entry[Record]]:
        from ledger.study.verbs import progress

        return progress.log(self.path)

    def report(
        self,
        output: Files = None,
        *,
        registration: bool = False,
        tables: str | None = None,
        values: bool = False,
        style: str | None = None,
    ) -> list[Path]:
        """Write the report; or the plan alone, a journal's `tables`, or the `values` in a journal's `style`.

        Raises `RefusedError` if `verify` would refuse the study.
        """
        from ledger.errors import InputError
        from ledger.study.verbs import reporting

        if registration + (tables is not None) + values > 1:
            raise InputError(
                "--registration, --tables and --values each write a file of their own. Give one at a time."
            )
        if style is not None and not values:
            raise InputError(f"--style goes with --values. For a journal's tables, write --tables {style}.")
        if tables is not None:
            return reporting.tables(self.path, self._files(output), tables)
        if values:
            return reporting.values(self.path, self._files(output), style)
        return reporting.report(self.path, self._files(output), registration)

    def verify(
        self,
        reports: Files = None,
        *,
        receipts: str | Iterable[str] | None = None,
        map: File | Mapping[str, Any] | None = None,
        tsa_roots: Files = None,
        signers: File | None = None,
        output: Files = None,
        questions: File | None = None,
        listings: bool = True,
    ) -> Verdict:
        """The verdict. Changes nothing in the study; `output` writes it as a letter, and `questions` as a map.

        Without `listings`, its `tests` and `claims` are empty, which saves time on a long report.
        """
        from ledger.study import verdict_files
        from ledger.study.verbs import verifying

        reports, letters = self._files(reports), self._files(output)
        to_show = verdict_files.show_the_paper(letters)
        checker = verifying.Checker(
            reports=reports,
            own_reports=not reports,
            receipts=_each(receipts),
            answers=verdict_files.answers_of(self._table(map)),
            roots=self._files(tsa_roots),
            signers=None if signers is None else self._file(signers),
            to_show=to_show,
        )
        case = verifying.examine(self.path, checker)
        listings = listings or to_show or questions is not None
        verdict = case.audit(checker.answers, checker.receipts, listings=listings).verdict
        verdict_files.write_letters(verdict, case.papers, letters, reports)
        if questions is not None:
            verdict_files.write_questions(verdict, checker.answers, self._file(questions))
        return verdict

    def subset(self, ids: str | Iterable[str]) -> Subset:
        """What may be said of some hypotheses picked after the fact."""
        from ledger.decide import subsets
        from ledger.study.verbs import verifying

        return subsets.subset(verifying.unrefused(self.path, "say nothing of a subset")[0], _each(ids))

    def stamp(self, tsa: str) -> str:
        """Append an RFC 3161 timestamp over the head. This is the one verb that uses the network."""
        from ledger.study.verbs import witnessing

        return witnessing.stamp(self.path, tsa)

    def sign(self, key: File) -> str:
        """Append an SSH signature over the head."""
        from ledger.study.verbs import witnessing

        return witnessing.sign(self.path, self._file(key))

    def bundle(self, output: File, *, reports: Files = None, blind: bool = False, map: File | None = None) -> Path:
        """Pack the records and reports for an editor."""
        from ledger.study.verbs import bundling

        return bundling.bundle(self.path, self._file(output), self._files(reports), blind, self._table(map))

    def replay(self, announce: Callable[[str], None] = print, *, data: File | None = None) -> list[Replay]:
        """Run the authors' recorded code in a scratch folder. `data` is a folder with the data files."""
        from ledger.study.verbs import replaying

        return replaying.replay(self.path, None if data is None else self._file(data), announce)
