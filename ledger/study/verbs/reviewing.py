"""`review`: an editor's files and answers, with the verdict that they give. Everything is in memory."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, get_args

from msgspec import Struct, field
from msgspec.structs import asdict, replace

from ledger import formats, results, yaml_text
from ledger.errors import InputError, LedgerError
from ledger.model.dossier import Answers
from ledger.model.manuscript import Paper
from ledger.model.verdict import Verdict
from ledger.store.sources import Archive, Upload
from ledger.study import loading, manuscripts
from ledger.study.verbs import auditing, verifying

File = Path | Upload
Kind = Literal["study", "plan", "paper", "answers"]

_MOST_STEPS = 200  # that can be undone
_KEYS_OF_A_PLAN = {"families", "stages", "content", "protocolSection", "data"}


class Snapshot(Struct, frozen=True):
    """One state of a review."""

    basis: File | None = None
    """The study, or else the plan, that the papers are held to."""
    has_ledger: bool = False
    papers: tuple[File, ...] = ()
    receipts: tuple[str, ...] = ()
    answers: Answers = field(default_factory=Answers)
    case: verifying.StudyCase | auditing.PaperCase | None = None
    verdict: Verdict | None = None
    step: str = ""
    """What led to it, as in "Undo …"."""

    @property
    def shown(self) -> list[Paper]:
        return self.case.papers if self.case else []

    def read(self) -> "Snapshot":
        """With its files read, which is the slow part."""
        if self.basis and self.has_ledger:
            checker = verifying.Checker(self.papers, own_reports=not self.papers, to_show=True)
            return replace(self, case=verifying.examine(self.basis, checker))
        if self.papers:
            return replace(self, case=auditing.examine(self.papers, self.basis, to_show=True))
        if self.basis:
            auditing.read_promise(self.basis)
        return replace(self, case=None)

    def knows(self, id_: str) -> bool:
        """Whether that is one of the tests that the papers are held to."""
        source = self.case.promise if isinstance(self.case, auditing.PaperCase) else self.case
        outcome = source.outcome if source else None
        return outcome is not None and (id_ in outcome.roster.ids or id_ in outcome.exploratory["id"])

    @property
    def answers_in_use(self) -> Answers:
        """One that names a test waits for a plan that has it."""
        tests = {key: id_ for key, id_ in self.answers.tests.items() if self.knows(id_)}
        shown = {id_: place for id_, place in self.answers.shown.items() if self.knows(id_)}
        return Answers(tests, self.answers.asides, shown)

    def judged(self) -> "Snapshot":
        if isinstance(self.case, verifying.StudyCase):
            return replace(self, verdict=self.case.audit(self.answers_in_use, self.receipts, listings=True).verdict)
        return replace(self, verdict=self.case and self.case.verdict(self.answers_in_use, listings=True))

    def require_tests_of(self, answers: Answers, source: str) -> None:
        named = [*answers.tests.values(), *answers.shown] if self.basis and self.case else []
        if strangers := [id_ for id_ in named if not self.knows(id_)]:
            raise InputError(f"{source} names '{strangers[0]}', which is not an id of this study, so it was not taken.")


class Review:
    """Each method either takes a step or raises LedgerError and leaves all as it was."""

    def __init__(self) -> None:
        self.snapshot = Snapshot()
        self.earlier: list[Snapshot] = []
        self.steps = 0
        """How many have been taken or undone."""

    def _take(self, snapshot: Snapshot, step: str) -> None:
        judged = replace(snapshot.judged(), step=step)
        self.earlier = [*self.earlier[-_MOST_STEPS:], self.snapshot]
        self.snapshot = judged
        self.steps += 1

    def undo(self) -> None:
        if self.earlier:
            self.snapshot = self.earlier.pop()
            self.steps += 1

    def clear(self) -> None:
        self._take(Snapshot(), "starting again")

    def add(self, files: Sequence[File], say: Callable[[str], None] = lambda doing: None) -> list[str]:
        """Takes all the files that it can, and returns what is wrong with the others."""
        problems, sorted_files = [], []
        for file in files:
            try:
                sorted_files.append((kind_of(file), file))
            except LedgerError as error:
                problems.append(str(error))
        sorted_files.sort(key=lambda pair: get_args(Kind).index(pair[0]))
        bases = [(kind, file) for kind, file in sorted_files if kind in ("study", "plan")]
        if self.snapshot.basis and self.snapshot.has_ledger and not any(kind == "study" for kind, _ in bases):
            bases.insert(0, ("study", self.snapshot.basis))  # a plan alone would check far less
        for pair in bases[1:]:
            problems.append(f"{pair[1].name} was left out, since the paper is held to {bases[0][1].name}.")
            sorted_files.remove(pair)
        try:
            self._add_together(sorted_files, say)
        except LedgerError as error:
            problems += self._add_one_by_one(sorted_files, say) if len(sorted_files) > 1 else [str(error)]
        return problems

    def _add_one_by_one(self, files: list[tuple[Kind, File]], say: Callable[[str], None]) -> list[str]:
        problems = []
        for pair in files:
            try:
                self._add_together([pair], say)
            except LedgerError as error:
                problems.append(str(error))
        return problems

    def _add_together(self, files: list[tuple[Kind, File]], say: Callable[[str], None]) -> None:
        if not files:
            return
        snapshot, names = self.snapshot, ", ".join(file.name for _, file in files)
        for kind, file in files:
            if kind == "paper":
                snapshot = replace(
                    snapshot, papers=(*(paper for paper in snapshot.papers if paper.name != file.name), file)
                )
            elif kind != "answers":
                snapshot = replace(snapshot, basis=file, has_ledger=kind == "study")
        if snapshot is not self.snapshot:
            say(f"Reading {names}")
            snapshot = snapshot.read()
        for file in (file for kind, file in files if kind == "answers"):
            answers = results.read_answers(loading.content_of(file), file.name)
            snapshot.require_tests_of(answers, file.name)
            snapshot = replace(snapshot, answers=_joined(snapshot.answers, answers))
        say("Checking the claims")
        self._take(snapshot, f"adding {names}")

    def remove(self, name: str) -> None:
        snapshot = replace(self.snapshot, papers=tuple(paper for paper in self.snapshot.papers if paper.name != name))
        if snapshot.basis and snapshot.basis.name == name:
            snapshot = replace(snapshot, basis=None, has_ledger=False)
        self._take(snapshot.read(), f"removing {name}")

    def add_receipt(self, text: str) -> None:
        receipts = dict.fromkeys([*self.snapshot.receipts, verifying.receipt_of(text)])
        self._take(replace(self.snapshot, receipts=tuple(receipts)), "the receipt")

    def remove_receipt(self, receipt: str) -> None:
        receipts = tuple(other for other in self.snapshot.receipts if other != receipt)
        self._take(replace(self.snapshot, receipts=receipts), "removing the receipt")

    def answer(self, lines: Mapping[str, Any]) -> None:
        """With lines as a map has them."""
        answers = results.answers_from(lines, "The answer")
        self.snapshot.require_tests_of(answers, "The answer")
        self._take(replace(self.snapshot, answers=_joined(self.snapshot.answers, answers)), "the answer")

    def point(self, id_: str, key: str, place: str) -> None:
        """A result is held to its test's values. Of a place with none, the checker's word is taken.

        A map gives a result to one test. With no ledger there are no values, so a second may be said to be there too.
        """
        other = self.snapshot.answers.tests.get(key, id_)
        if other != id_ and self.snapshot.has_ledger:
            raise InputError(f"You have said that this result is '{other}'. Withdraw that answer first.")
        self.answer({key: id_} if key and other == id_ else {id_: {"shown": place}})

    def withdraw(self, key: str) -> None:
        self._take(replace(self.snapshot, answers=_without(self.snapshot.answers, {key})), "withdrawing the answer")


def _without(answers: Answers, keys: set[str]) -> Answers:
    kept = {
        kind: {key: text for key, text in given.items() if key not in keys} for kind, given in asdict(answers).items()
    }
    return Answers(**kept)


def _joined(earlier: Answers, later: Answers) -> Answers:
    """A map has one line for a key, so a later answer takes the place of any kind of earlier one."""
    kept = _without(earlier, {*later.tests, *later.asides, *later.shown})
    return Answers(kept.tests | later.tests, kept.asides | later.asides, kept.shown | later.shown)


def kind_of(file: File) -> Kind:
    if isinstance(file, Path) and file.is_dir():
        return "study"
    if not (file.data if isinstance(file, Upload) else loading.read_file(file, file.name, most=1)):
        raise InputError(f"{file.name} is empty. Save or download it again.")
    suffix = file.name.lower().rpartition(".")[2]
    if suffix == "zip":
        return "study" if Archive(file, "Download it again.").studies else "paper"
    if suffix in ("yaml", "yml", "json"):
        data = formats.utf8(loading.content_of(file))
        content = formats.load_json(data, file.name) if suffix == "json" else yaml_text.load(data, file.name) or {}
        if isinstance(content, Mapping):
            return "plan" if content.keys() & _KEYS_OF_A_PLAN else "answers"
        if suffix != "json":
            raise InputError(f"{file.name} is neither a plan nor a file of answers.")
    if not manuscripts.is_readable(file.name):
        raise InputError(f"{file.name} is of no kind that can be read. {manuscripts.READABLE}")
    return "paper"
