"""The public verbs. This is the only layer in which files, git, the audit and the reports meet.

`verbs/` has the work of each verb, and `runs/` the machinery that starts an analysis. The modules beside this one are
what the verbs share. Each verb imports its own module, so that `verify` does not wait for what only `report` needs.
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

FilePath = str | os.PathLike[str]
FilePaths = FilePath | Iterable[FilePath] | None


def audit_paper(
    papers: FilePaths,
    plan: FilePath | None = None,
    *,
    map: FilePath | Mapping[str, Any] | None = None,
    output: FilePaths = None,
    questions: FilePath | None = None,
    listings: bool = True,
) -> Verdict:
    """Give the verdict on one paper, with its supplements, where there is no ledger.

    `plan` is a plan.yaml, or a ClinicalTrials.gov or OSF record. The other arguments are those of `Study.verify`.
    """
    from ledger.study import verdict_files
    from ledger.study.verbs import auditing

    paper_paths = [Path(name).absolute() for name in _as_list(papers)]
    plan_path = None if plan is None else Path(plan)
    letters = [Path(name) for name in _as_list(output)]
    map_given = Path(map) if isinstance(map, str | os.PathLike) else map
    answers = verdict_files.read_answers(map_given)
    keep_papers = verdict_files.any_shows_papers(letters)

    case = auditing.examine(paper_paths, plan_path, keep_papers=keep_papers)
    verdict = case.verdict(answers, listings=listings or keep_papers)

    checked_files = [*paper_paths, plan_path] if plan_path else paper_paths
    verdict_files.write_letters(verdict, case.papers, letters, checked_files)
    if questions is not None:
        verdict_files.write_questions(verdict, answers, Path(questions))
    return verdict


class Study:
    """A study's folder, or for `verify` a bundle. Relative paths given to its methods start there.

    Every method raises `LedgerError` for what the command would print as an error.
    """

    def __init__(self, path: FilePath = ".") -> None:
        self.path = Path(path).resolve()

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    def _file(self, name: FilePath) -> Path:
        folder = self.path.parent if self.path.is_file() else self.path
        return folder / name

    def _optional_file(self, name: FilePath | None) -> Path | None:
        return None if name is None else self._file(name)

    def _files(self, names: FilePaths) -> list[Path]:
        return [self._file(name) for name in _as_list(names)]

    def _file_or_object(self, given: Any) -> Any:
        """Find a file that is given by name. A frame, a mapping or None stays as it is."""
        return self._file(given) if isinstance(given, str | os.PathLike) else given

    def init(self, template: str | None = None, *, source: FilePath | None = None) -> Path:
        """Write a draft from a template, a registry's record or an earlier study."""
        from ledger.study.verbs import drafting

        source_path = None if source is None else Path(os.path.normpath(self._file(source)))
        return drafting.init(self.path, template, source_path)

    def check(self, results: Any = None, *, draws: Any = None, family: str | None = None) -> Preview:
        """Validate the draft, and try mock `results` against it. Writes nothing."""
        from ledger.study.verbs import previewing

        return previewing.check(self.path, self._file_or_object(results), family, self._file_or_object(draws))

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
        """Estimate the draft's error rates and power. An effect is the expected z, by id, family or '*' for all."""
        from ledger.study.verbs import previewing

        effect_by_name = effects if isinstance(effects, Mapping) else {"*": effects}
        return previewing.simulate(
            self.path,
            effect_by_name,
            correlation=correlation,
            replications=replications,
            seed=seed,
            sides=sides,
            cohen=cohen,
            compare=compare,
            progress=progress,
        )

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

        return enrolling.enroll(self.path, _as_list(ids), family)

    def run(
        self,
        command: str | Sequence[str] | None = None,
        *,
        results: FilePath | None = None,
        draws: FilePath | None = None,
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

        request = running.RunRequest(
            command=command,
            results=self._file_or_object(results),
            draws=self._file_or_object(draws),
            circumstances=recording.Circumstances(n, look, through, reason, stage),
            clean=clean,
        )
        return running.run(self.path, request)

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

        circumstances = recording.Circumstances(n, look, through, reason, stage)
        return recording.record(
            self.path, self._file_or_object(results), circumstances, family, self._file_or_object(draws)
        )

    def template(self, file: FilePath) -> Path:
        """Write a sheet with a row for each registered test, to fill in and record."""
        from ledger.study.verbs import reporting

        return reporting.write_template(self.path, self._file(file))

    def deviate(self, reason: str, *, about: str | int | Iterable[str | int] | None = None) -> str:
        """Disclose a deviation or, with `about`, explain those records' departures."""
        from ledger.study.verbs import recording

        return recording.deviate(self.path, reason, _as_list(about))

    def note(self, text: str) -> str:
        """Add a remark, which every verdict lists at no cost."""
        from ledger.study.verbs import recording

        return recording.note(self.path, text)

    def status(self) -> Status:
        """Say where the study stands, and what to do next."""
        from ledger.study.verbs import progress

        return progress.status(self.path)

    def log(self) -> list[Entry[Record]]:
        """List the records, oldest first."""
        from ledger.study.verbs import progress

        return progress.log(self.path)

    def report(
        self,
        output: FilePaths = None,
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

        kinds_asked_for = [registration, tables is not None, values]
        if sum(kinds_asked_for) > 1:
            raise InputError(
                "--registration, --tables and --values each write a file of their own. Give one at a time."
            )
        if style is not None and not values:
            raise InputError(f"--style goes with --values. For a journal's tables, write --tables {style}.")
        paths = self._files(output)
        if tables is not None:
            return reporting.write_tables(self.path, paths, tables)
        if values:
            return reporting.write_values(self.path, paths, style)
        if registration:
            return reporting.write_registration(self.path, paths)
        return reporting.write_report(self.path, paths)

    def verify(
        self,
        reports: FilePaths = None,
        *,
        receipts: str | Iterable[str] | None = None,
        map: FilePath | Mapping[str, Any] | None = None,
        tsa_roots: FilePaths = None,
        signers: FilePath | None = None,
        output: FilePaths = None,
        questions: FilePath | None = None,
        listings: bool = True,
    ) -> Verdict:
        """Give the verdict, and change nothing in the study. `output` writes it as a letter, `questions` as a map.

        Without `listings`, its `tests` and `claims` are empty, which saves time on a long report.
        """
        from ledger.study import verdict_files
        from ledger.study.verbs import verifying

        report_paths = self._files(reports)
        letters = self._files(output)
        answers = verdict_files.read_answers(self._file_or_object(map))
        checked_receipts = [verifying.parse_receipt(receipt) for receipt in _as_list(receipts)]
        options = verifying.VerifyOptions(
            reports=report_paths,
            with_own_reports=not report_paths,
            tsa_roots=self._files(tsa_roots),
            signers=self._optional_file(signers),
            keep_papers=verdict_files.any_shows_papers(letters),
        )

        case = verifying.examine(self.path, options)
        needs_listings = listings or options.keep_papers or questions is not None
        verdict = case.audit(answers, checked_receipts, listings=needs_listings).verdict

        verdict_files.write_letters(verdict, case.papers, letters, report_paths)
        if questions is not None:
            verdict_files.write_questions(verdict, answers, self._file(questions))
        return verdict

    def subset(self, ids: str | Iterable[str]) -> Subset:
        """Work out what may be said of some hypotheses that were picked after the fact."""
        from ledger.decide import subsets
        from ledger.study.verbs import verifying

        outcome, _ = verifying.unrefused(self.path, "say nothing of a subset")
        return subsets.subset(outcome, _as_list(ids))

    def stamp(self, tsa: str) -> str:
        """Append an RFC 3161 timestamp over the head. This is the one verb that uses the network."""
        from ledger.study.verbs import witnessing

        return witnessing.stamp(self.path, tsa)

    def sign(self, key: FilePath) -> str:
        """Append an SSH signature over the head."""
        from ledger.study.verbs import witnessing

        return witnessing.sign(self.path, self._file(key))

    def bundle(
        self, output: FilePath, *, reports: FilePaths = None, blind: bool = False, map: FilePath | None = None
    ) -> Path:
        """Pack the records and reports for an editor."""
        from ledger.study.verbs import bundling

        return bundling.bundle(self.path, self._file(output), self._files(reports), blind, self._file_or_object(map))

    def replay(self, announce: Callable[[str], None] = print, *, data: FilePath | None = None) -> list[Replay]:
        """Run the authors' recorded code in a scratch folder. `data` is a folder with the data files."""
        from ledger.study.verbs import replaying

        return replaying.replay(self.path, self._optional_file(data), announce)


def _as_list(given: Any) -> list[Any]:
    """An argument may be None, one name or number, or several."""
    if given is None:
        return []
    if isinstance(given, str | int | os.PathLike):
        return [given]
    return list(given)
