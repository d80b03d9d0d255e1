"""`review`: an editor's files and answers, with the verdict that they give. Everything is in memory."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from ledger import formats, results, yaml_text
from ledger.decide.outcome import Outcome
from ledger.errors import InputError, LedgerError
from ledger.model.dossier import Answers
from ledger.model.manuscript import Paper
from ledger.model.verdict import Verdict
from ledger.store.sources import Archive, Upload
from ledger.study import loading, report_names
from ledger.study.loading import UserFile
from ledger.study.verbs import auditing, verifying

_Purpose = Literal["study", "plan", "paper", "answers"]
_Say = Callable[[str], None]

_ORDER_OF_TAKING: tuple[_Purpose, ...] = ("study", "plan", "paper", "answers")
_MOST_STEPS_TO_UNDO = 200
_KEYS_OF_A_PLAN = {"families", "stages", "content", "protocolSection", "data"}
"""A draft, a frozen record, or a record of ClinicalTrials.gov or OSF has one of these at its top."""


class _AddedFile(Struct, frozen=True):
    file: UserFile
    purpose: _Purpose


class Snapshot(Struct, frozen=True):
    """A review as it stands after one step."""

    basis: UserFile | None = None
    """The papers are held to this study or, failing one, this plan."""
    has_ledger: bool = False
    papers: tuple[UserFile, ...] = ()
    receipts: tuple[str, ...] = ()
    answers: Answers = field(default_factory=Answers)
    case: verifying.StudyCase | auditing.PaperCase | None = None
    verdict: Verdict | None = None
    step: str = ""
    """This names the step that led to it, as in "Undo adding paper.pdf"."""

    @property
    def shown(self) -> list[Paper]:
        """These papers are shown on the page. If none was given, they are the study's own reports."""
        return self.case.papers if self.case else []

    @property
    def answers_in_use(self) -> Answers:
        """An answer that names a test waits for a plan that has it."""
        tests = {key: id_ for key, id_ in self.answers.tests.items() if self.knows(id_)}
        shown = {id_: place for id_, place in self.answers.shown.items() if self.knows(id_)}
        return Answers(tests, self.answers.asides, shown)

    def knows(self, id_: str) -> bool:
        """Tell whether this id is of a test that the papers are held to."""
        outcome = self._outcome()
        return outcome is not None and (id_ in outcome.roster.ids or id_ in outcome.exploratory["id"])

    def _outcome(self) -> Outcome | None:
        if isinstance(self.case, verifying.StudyCase):
            return self.case.recomputation.outcome
        if self.case and self.case.promise:
            return self.case.promise.outcome
        return None

    def with_file(self, added: _AddedFile) -> "Snapshot":
        """Add a study, a plan or a paper, unread. A paper takes the place of any other of its name."""
        if added.purpose == "paper":
            others = self.without_paper(added.file.name).papers
            return replace(self, papers=(*others, added.file))
        return replace(self, basis=added.file, has_ledger=added.purpose == "study")

    def without_paper(self, name: str) -> "Snapshot":
        return replace(self, papers=tuple(paper for paper in self.papers if paper.name != name))

    def with_files_read(self) -> "Snapshot":
        """This is the slow part of a step, and only a change of files needs it."""
        if self.basis and self.has_ledger:
            options = verifying.VerifyOptions(self.papers, with_own_reports=not self.papers, keep_papers=True)
            return replace(self, case=verifying.examine(self.basis, options))
        if self.papers:
            return replace(self, case=auditing.examine(self.papers, self.basis, keep_papers=True))
        if self.basis:
            auditing.read_promise(self.basis)  # so that a faulty plan is turned away before any paper comes
        return replace(self, case=None)

    def with_answers(self, answers: Answers, source: str) -> "Snapshot":
        """A map has one line for a key, so a new answer takes the place of any kind of earlier one."""
        if self.basis and self.case:
            for id_ in [*answers.tests.values(), *answers.shown]:
                if not self.knows(id_):
                    raise InputError(f"{source} names '{id_}', which is not an id of this study, so it was not taken.")
        earlier = _without(self.answers, {*answers.tests, *answers.asides, *answers.shown})
        joined = Answers(earlier.tests | answers.tests, earlier.asides | answers.asides, earlier.shown | answers.shown)
        return replace(self, answers=joined)

    def with_verdict(self) -> "Snapshot":
        if self.case is None:
            verdict = None
        elif isinstance(self.case, verifying.StudyCase):
            verdict = self.case.audit(self.answers_in_use, self.receipts, listings=True).verdict
        else:
            verdict = self.case.verdict(self.answers_in_use, listings=True)
        return replace(self, verdict=verdict)


class Review:
    """Each method either takes a step, or raises LedgerError and leaves all as it was."""

    def __init__(self) -> None:
        self.snapshot = Snapshot()
        self.earlier: list[Snapshot] = []
        self.steps = 0
        """This counts the steps taken or undone, so that a page can tell when it is out of date."""

    def add(self, files: Sequence[UserFile], say: _Say = lambda doing: None) -> list[str]:
        """Take all the files that can be taken, and return what is wrong with the others."""
        problems = []
        added = []
        for file in files:
            try:
                added.append(_AddedFile(file, _purpose_of(file)))
            except LedgerError as error:
                problems.append(str(error))
        added.sort(key=lambda candidate: _ORDER_OF_TAKING.index(candidate.purpose))

        bases = self._bases_among(added)
        for rival in bases[1:]:
            problems.append(f"{rival.file.name} was left out, since the paper is held to {bases[0].file.name}.")
            added.remove(rival)
        return problems + self._add_all_that_can_be(added, say)

    def remove(self, name: str) -> None:
        snapshot = self.snapshot.without_paper(name)
        if snapshot.basis and snapshot.basis.name == name:
            snapshot = replace(snapshot, basis=None, has_ledger=False)
        self._take_step(snapshot.with_files_read(), f"removing {name}")

    def add_receipt(self, text: str) -> None:
        receipts = dict.fromkeys([*self.snapshot.receipts, verifying.parse_receipt(text)])
        self._take_step(replace(self.snapshot, receipts=tuple(receipts)), "the receipt")

    def remove_receipt(self, receipt: str) -> None:
        receipts = tuple(other for other in self.snapshot.receipts if other != receipt)
        self._take_step(replace(self.snapshot, receipts=receipts), "removing the receipt")

    def answer(self, lines: Mapping[str, Any]) -> None:
        """Take answers as the lines of a map have them."""
        answers = results.answers_from(lines, "The answer")
        self._take_step(self.snapshot.with_answers(answers, "The answer"), "the answer")

    def point(self, id_: str, key: str, place: str) -> None:
        """Say where a test is: in the result with this key, which is then held to its values, or else at this place.

        A map gives a result to one test. With no ledger there are no values, so a second may be said to be there too.
        """
        claimed_by = self.snapshot.answers.tests.get(key, id_)
        if claimed_by != id_ and self.snapshot.has_ledger:
            raise InputError(f"You have said that this result is '{claimed_by}'. Withdraw that answer first.")
        if key and claimed_by == id_:
            self.answer({key: id_})
        else:
            self.answer({id_: {"shown": place}})

    def withdraw(self, key: str) -> None:
        answers = _without(self.snapshot.answers, {key})
        self._take_step(replace(self.snapshot, answers=answers), "withdrawing the answer")

    def undo(self) -> None:
        if self.earlier:
            self.snapshot = self.earlier.pop()
            self.steps += 1

    def clear(self) -> None:
        self._take_step(Snapshot(), "starting again")

    def _take_step(self, snapshot: Snapshot, step: str) -> None:
        judged = replace(snapshot.with_verdict(), step=step)
        self.earlier = [*self.earlier[-_MOST_STEPS_TO_UNDO:], self.snapshot]
        self.snapshot = judged
        self.steps += 1

    def _bases_among(self, added: list[_AddedFile]) -> list[_AddedFile]:
        """List all that the papers could be held to, with the one that they will be held to first."""
        studies = [candidate for candidate in added if candidate.purpose == "study"]
        plans = [candidate for candidate in added if candidate.purpose == "plan"]
        if not studies and self.snapshot.basis and self.snapshot.has_ledger:
            studies = [_AddedFile(self.snapshot.basis, "study")]  # a plan alone would check far less
        return studies + plans

    def _add_all_that_can_be(self, added: list[_AddedFile], say: _Say) -> list[str]:
        """Add the files in one step or, if that fails, one by one. Return the problems."""
        if not added:
            return []
        try:
            self._add_together(added, say)
        except LedgerError as error:
            if len(added) == 1:
                return [str(error)]
            problems = []
            for single in added:
                problems += self._add_all_that_can_be([single], say)
            return problems
        return []

    def _add_together(self, added: list[_AddedFile], say: _Say) -> None:
        names = ", ".join(candidate.file.name for candidate in added)
        maps = [candidate.file for candidate in added if candidate.purpose == "answers"]
        to_read = [candidate for candidate in added if candidate.purpose != "answers"]
        snapshot = self.snapshot
        for candidate in to_read:
            snapshot = snapshot.with_file(candidate)
        if to_read:
            say(f"Reading {names}")
            snapshot = snapshot.with_files_read()
        for file in maps:
            answers = results.read_answers(loading.read_document(file), file.name)
            snapshot = snapshot.with_answers(answers, file.name)
        say("Checking the claims")
        self._take_step(snapshot, f"adding {names}")


def _without(answers: Answers, keys: set[str]) -> Answers:
    def others(by_key: dict[str, str]) -> dict[str, str]:
        return {key: text for key, text in by_key.items() if key not in keys}

    return Answers(others(answers.tests), others(answers.asides), others(answers.shown))


def _purpose_of(file: UserFile) -> _Purpose:
    """Tell what an editor means by a file. Raises InputError if it can be none of the four."""
    if isinstance(file, Path) and file.is_dir():
        return "study"
    start = file.data if isinstance(file, Upload) else loading.read_file(file, file.name, first_bytes=1)
    if not start:
        raise InputError(f"{file.name} is empty. Save or download it again.")
    suffix = report_names.suffix(file.name)
    if suffix == "zip":
        return "study" if Archive(file, "Download it again.").studies else "paper"
    if suffix in ("yaml", "yml", "json"):
        content = _load_json_or_yaml(file, suffix)
        if isinstance(content, Mapping):
            return "plan" if content.keys() & _KEYS_OF_A_PLAN else "answers"
        if suffix != "json":  # a list in JSON may be a table
            raise InputError(f"{file.name} is neither a plan nor a file of answers.")
    if not report_names.is_readable(file.name):
        raise InputError(f"{file.name} is of no kind that can be read. {report_names.WHAT_IS_READABLE}")
    return "paper"


def _load_json_or_yaml(file: UserFile, suffix: str) -> object:
    text = formats.utf8(loading.read_document(file))
    if suffix == "json":
        return formats.load_json(text, file.name)
    return yaml_text.load(text, file.name) or {}
