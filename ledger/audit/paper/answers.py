"""The keys of questions, and what the checker's answers to them change.

An answer has a key, which is a question's key or a wording from the paper. It either gives a test, or sets something
aside as holding no registered test.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper import messages
from ledger.audit.paper.expected import Expected
from ledger.errors import InputError, did_you_mean
from ledger.frames import lookup
from ledger.model.claims import Claim, Claims, Passage
from ledger.model.dossier import Answers
from ledger.model.hashes import sha256
from ledger.model.verdict import Finding, note
from ledger.procedures.core import Bools, Ints

NAME_COLUMNS = ("id", "label", "wording", "other_name")
"""The columns of `Claims.frame` that may name a claim's test."""

_HASH_DIGITS = 6
_MOST_SUGGESTED_FROM = 10_000  # ids, among which a misspelt one is looked for


class Keys(Struct, frozen=True):
    """A key is a place in a reader's words, such as "Table 2, row 3". With several files, it starts with the file."""

    claims: Claims

    def of_place(self, file: str, place: str, *details: str) -> str:
        needs_file = len(self.claims.files) > 1 or not place
        parts = filter(None, [place, *details])
        if needs_file:
            return ", ".join([file, *parts])
        return ", ".join(parts)

    def of_claim(self, index: int) -> str:
        if index < len(self.claims.typeset):
            return self.of_typeset(self.claims.typeset[index])
        return self.of_row(self.claims.passage_of(index), self.claims.frame["start"][index])

    def of_typeset(self, claim: Claim) -> str:
        passage = self.claims.passages[claim.passage]
        if passage.is_table:
            return self.of_row(passage, claim.start, claim.column)
        # A sentence is known by its words, so that an answer outlives changes to the rest of the paper.
        words = f"{claim.quote} {claim.wording} {claim.printed}"
        digest = sha256(words.encode())
        return self.of_place(passage.file, passage.place, f"claim {digest[:_HASH_DIGITS]}")

    def of_row(self, table: Passage, row: int, column: int = 0) -> str:
        result = f"result {column + 1}" if column else ""
        return self.of_place(table.file, table.place, f"{table.unit} {row}", result)

    def of_others(self, passage: Passage) -> str:
        return self.of_place(passage.file, passage.place, "other results")

    def of_estimates(self, passage: Passage) -> str:
        return self.of_quantity(passage, "estimates")

    def of_quantity(self, passage: Passage, quantity: str) -> str:
        return self.of_place(passage.file, passage.place, quantity)


class ClaimAnswers(Struct, frozen=True):
    """The checker's answers, with an item for each claim."""

    test: Ints
    """The test that the checker gives the claim, or -1."""
    is_aside: Bools


class AppliedAnswers:
    """The answers, laid over the claims. It remembers which were used, so that the verdict can say so."""

    def __init__(self, answers: Answers, claims: Claims, expected: Expected | None) -> None:
        """Raise InputError if an answer has an id that is not the study's."""
        self._as_written = answers
        self.claims = claims
        self.keys = Keys(claims)
        self.tests = {key: _find_test(id_, f"sends '{key}' to", expected) for key, id_ in answers.tests.items()}
        self.shown = [_find_test(id_, "says where it shows", expected) for id_ in answers.shown]
        self.used: set[str] = set()
        self._expected = expected
        self._answer_keys = {_folded(key): key for key in [*answers.tests, *answers.asides]}
        self._claim_by_key: dict[str, int] = {}

    # The answer to one question

    def is_aside(self, key: str, file: str) -> bool:
        return self._use_answer(key, file) in self._as_written.asides

    def test_for(self, key: str, file: str) -> int | None:
        return self.tests.get(self._use_answer(key, file) or "")

    def _use_answer(self, question_key: str, file: str) -> str | None:
        """Give the key as the checker wrote it, which may start with the file's path, or its name, or neither."""
        bare_key = question_key.removeprefix(f"{file}, ")
        _, _, file_name = file.rpartition("/")
        for spelling in (bare_key, f"{file}, {bare_key}", f"{file_name}, {bare_key}"):
            answer_key = self._answer_keys.get(_folded(spelling))
            if answer_key:
                self.used.add(answer_key)
                return answer_key
        return None

    # The answers for all claims

    @cached_property
    def by_claim(self) -> ClaimAnswers:
        if not self._answer_keys:
            claim_count = len(self.claims.frame)
            return ClaimAnswers(np.broadcast_to(-1, claim_count), np.broadcast_to(False, claim_count))
        keys = list(self._answer_keys.values())
        answer_of_claim = self._choose_answers(keys)
        self.used |= {keys[answer] for answer in np.unique(answer_of_claim[answer_of_claim >= 0])}
        tests = [self.tests.get(key, -1) for key in keys]
        asides = [key in self._as_written.asides for key in keys]
        # A claim with no answer has the index -1, and so takes the item that is added at the end.
        return ClaimAnswers(np.array([*tests, -1])[answer_of_claim], np.array([*asides, False])[answer_of_claim])

    def _choose_answers(self, keys: list[str]) -> Ints:
        """Give each claim an index into `keys`, or -1. Its own key prevails over its name, and that over its place."""
        frame = self.claims.frame
        by_passage = np.array([self._aside_of_passage(passage, keys) for passage in self.claims.passages], np.int64)
        answers: Ints = by_passage[frame["passage"].to_numpy()]

        known_keys = lookup.Known(pl.Series(keys))
        for column in NAME_COLUMNS:
            if frame[column].count():
                by_name = known_keys.match(frame[column])
                np.copyto(answers, by_name, where=by_name >= 0)

        for index, claim in enumerate(self.claims.typeset):
            key = self._use_answer(self.keys.of_typeset(claim), self.claims.passages[claim.passage].file)
            if key:
                answers[index] = keys.index(key)
                self._claim_by_key[key] = index
        return answers

    def _aside_of_passage(self, passage: Passage, keys: list[str]) -> int:
        """A whole table or section can be set aside, but cannot be given a test."""
        key = self._answer_keys.get(_folded(passage.place)) or self._answer_keys.get(_folded(passage.name))
        if key and key in self._as_written.asides:
            return keys.index(key)
        return -1

    def wordings(self) -> dict[str, int]:
        """Give the keys that stand within some claim's words, each with its test. They serve as further names."""
        if not self.tests:
            return {}
        texts = [(claim.wording or "").casefold() for claim in self.claims.typeset]
        wordings = {}
        for key, test in self.tests.items():
            if any(key.casefold() in text for text in texts):
                wordings[key] = test
        self.used |= wordings.keys()
        return wordings

    # What the verdict says of them

    def notes(self) -> Iterator[Finding]:
        """Yield a note of each answer. Call it last, when it is known which were used."""
        for key in self._as_written.tests | self._as_written.asides:
            yield self._note(key)
        for (id_, place), test in zip(self._as_written.shown.items(), self.shown, strict=True):
            message = f"The checker answers that {self._with_label(id_, test)} is shown in {place}."
            yield note(f"{message} Its values there were not checked.", ids=[id_])

    def _note(self, key: str) -> Finding:
        subject = f'"{key}"'
        locations = []
        if key in self._claim_by_key:
            locations = self.claims.locate([self._claim_by_key[key]])
            subject += f" ({messages.quoted(locations[0])})"

        id_ = self._as_written.tests.get(key, "")
        if key in self._as_written.asides:
            answer = f"holds no registered test: {self._as_written.asides[key]}"
        else:
            answer = f"is the test {self._with_label(id_, self.tests[key])}"

        message = f"The checker answers that {subject} {answer}."
        if key not in self.used:
            message += " Nothing in the report has that wording or key, so it changed nothing."
        ids = [id_] if id_ else []
        return note(message, ids=ids).model_copy(update={"locations": locations})

    def _with_label(self, id_: str, test: int) -> str:
        assert self._expected, "an answer that has an id needs a plan"
        label = self._expected.frame["label"][test]
        return f"{id_} ({label})" if label else id_


def _folded(key: str) -> str:
    return " ".join(key.casefold().split())


def _find_test(id_: str, what_the_map_does: str, expected: Expected | None) -> int:
    if expected is None:
        raise InputError(f"The map {what_the_map_does} '{id_}', but no plan was given. Give it with --plan.")
    ids = expected.frame["id"]
    test = ids.index_of(id_)
    if test is None:
        hint = did_you_mean(id_, ids.head(_MOST_SUGGESTED_FROM))
        raise InputError(f"The map {what_the_map_does} '{id_}', which is not an id of this study. {hint}")
    return test
