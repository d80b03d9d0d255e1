"""The keys of questions, and what the checker's answers to them change."""

import hashlib
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper import messages
from ledger.audit.paper.expected import Expected
from ledger.errors import InputError, did_you_mean
from ledger.frames import lookup
from ledger.model.claims import Claims, Passage
from ledger.model.dossier import Answers
from ledger.model.verdict import Finding, note
from ledger.procedures.core import Bools, Ints

NAME_COLUMNS = ("id", "label", "wording", "other_name")


def _folded(key: str) -> str:
    return " ".join(key.casefold().split())


class Keys(Struct, frozen=True):
    """A key is a place in a reader's words. It starts with its file's name where there are several files."""

    claims: Claims

    def of_place(self, file: str, *parts: str) -> str:
        named = [part for part in parts if part]
        return ", ".join([file, *named] if len(self.claims.files) > 1 or not parts[0] else named)

    def of_claim(self, index: int) -> str:
        passage = self.claims.passage_of(index)
        if index >= len(self.claims.typeset):
            return self.of_place(passage.file, passage.place, f"{passage.unit} {self.claims.frame['start'][index]}")
        claim = self.claims.typeset[index]
        if passage.is_table:
            result = f"result {claim.column + 1}" if claim.column else ""
            return self.of_place(passage.file, passage.place, f"{passage.unit} {claim.start}", result)
        words = f"{claim.quote} {claim.wording} {claim.printed}"
        return self.of_place(passage.file, passage.place, f"claim {hashlib.sha256(words.encode()).hexdigest()[:6]}")

    def of_others(self, passage: Passage) -> str:
        return self.of_place(passage.file, passage.place, "other results")

    def of_estimates(self, passage: Passage) -> str:
        return self.of_place(passage.file, passage.place, "estimates")


class Answered:
    """The answers, laid over the claims. It remembers which were used, so that the verdict can say so."""

    def __init__(self, answers: Answers, claims: Claims, expected: Expected | None) -> None:
        self.answers, self.claims, self.keys = answers, claims, Keys(claims)
        self.tests = {key: _position(id_, f"sends '{key}' to", expected) for key, id_ in answers.tests.items()}
        self.shown = [_position(id_, "says where it shows", expected) for id_ in answers.shown]
        self._written = {_folded(key): key for key in [*answers.tests, *answers.asides]}
        self.used: set[str] = set()
        self._claim_by_key: dict[str, int] = {}
        self._expected = expected

    def _answer_to(self, key: str, file: str) -> str | None:
        """The key as the checker wrote it, with its file's path, or its name alone, or neither."""
        bare = key.removeprefix(f"{file}, ")
        for spelling in (bare, f"{file}, {bare}", f"{file.rpartition('/')[2]}, {bare}"):
            if written := self._written.get(_folded(spelling)):
                self.used.add(written)
                return written
        return None

    def is_aside(self, key: str, file: str) -> bool:
        return self._answer_to(key, file) in self.answers.asides

    def test_for(self, key: str, file: str) -> int | None:
        return self.tests.get(self._answer_to(key, file) or "")

    @cached_property
    def by_claim(self) -> tuple[Ints, Bools]:
        """The test that the checker gives each claim, or -1; and whether they set it aside."""
        frame = self.claims.frame
        if not self._written:
            return np.broadcast_to(-1, len(frame)), np.broadcast_to(False, len(frame))
        written = list(self._written.values())
        answer = np.full(len(frame), -1)
        by_passage = [self._place_answer(passage) for passage in self.claims.passages]
        answer[:] = np.array([written.index(key) if key else -1 for key in by_passage], np.int64)[frame["passage"]]
        for column in NAME_COLUMNS:
            by_wording = lookup.Known(pl.Series(written)).match(frame[column]) if frame[column].count() else answer
            answer = np.where(by_wording >= 0, by_wording, answer)
        for index in range(len(self.claims.typeset)):
            if key := self._answer_to(self.keys.of_claim(index), self.claims.passage_of(index).file):
                answer[index] = written.index(key)
                self._claim_by_key[key] = index
        self.used |= {written[index] for index in np.unique(answer[answer >= 0])}
        tests = np.array([*(self.tests.get(key, -1) for key in written), -1])
        asides = np.array([*(key in self.answers.asides for key in written), False])
        return tests[answer], asides[answer]

    def _place_answer(self, passage: Passage) -> str | None:
        key = self._written.get(_folded(passage.place)) or self._written.get(_folded(passage.name))
        return key if key in self.answers.asides else None

    def wordings(self) -> dict[str, int]:
        """The answers that give a wording, and that a sentence may use too."""
        texts = [(claim.wording or "").casefold() for claim in self.claims.typeset]
        wordings = {key: test for key, test in self.tests.items() if any(key.casefold() in text for text in texts)}
        self.used |= wordings.keys()
        return wordings

    def notes(self) -> Iterator[Finding]:
        said = {key: f"is the test {self._labelled(id_)}" for key, id_ in self.answers.tests.items()}
        said |= {key: f"holds no registered test: {why}" for key, why in self.answers.asides.items()}
        for key, answer in said.items():
            locations = self.claims.locate([self._claim_by_key[key]]) if key in self._claim_by_key else []
            words = "".join(f" ({messages.quoted(location)})" for location in locations)
            unused = (
                "" if key in self.used else " Nothing in the report has that wording or key, so it changed nothing."
            )
            ids = filter(None, [self.answers.tests.get(key)])
            finding = note(f'The checker answers that "{key}"{words} {answer}.{unused}', ids=ids)
            yield finding.model_copy(update={"locations": locations})
        for id_, place in self.answers.shown.items():
            message = f"The checker answers that {self._labelled(id_)} is shown in {place}."
            yield note(f"{message} Its values there were not checked.", ids=[id_])

    def _labelled(self, id_: str) -> str:
        label = self._expected and self._expected.frame["label"][_position(id_, "names", self._expected)]
        return f"{id_} ({label})" if label else id_


def _position(id_: str, said: str, expected: Expected | None) -> int:
    if expected is None:
        raise InputError(f"The map {said} '{id_}', but no plan was given. Give it with --plan.")
    ids = expected.frame["id"]
    position = ids.index_of(id_)
    if position is None:
        hint = did_you_mean(id_, ids.head(10_000))
        raise InputError(f"The map {said} '{id_}', which is not an id of this study. {hint}")
    return position
