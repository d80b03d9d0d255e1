"""The files around a verdict: the letter, the open questions, and the checker's answers to them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from ledger.errors import InputError
from ledger.model.evidence import Answers
from ledger.model.verdict import Verdict
from ledger.store import files
from ledger.study import opening


def answers_of(given: Path | Mapping[str, Any] | None) -> Answers:
    if not given:
        return Answers()
    from ledger import results

    if isinstance(given, Path):
        return results.read_answers(opening.read_file(given, given.name), given.name)
    return results.answers_from(given, "The map")


def write_letters(verdict: Verdict, paths: list[Path], checked: list[Path]) -> None:
    if not paths:
        return
    from ledger.report import formats, letters, verdicts

    document = verdicts.letter(verdict) if verdict.has_ledger else letters.letter(verdict)
    for path in paths:
        suffix = formats.suffix_of(path.name, [*formats.LETTER_WRITERS])
        is_a_report = verdict.has_ledger and path.name.lower().startswith("report.")
        if is_a_report or path.resolve() in map(Path.resolve, checked):
            raise InputError(
                f"{path.name} is the name of a report. Write the verdict to another, such as verdict.{suffix}."
            )
        files.write(path, formats.LETTER_WRITERS[suffix](document))


def write_questions(verdict: Verdict, answers: Answers, path: Path) -> None:
    """An earlier file is replaced only if all that it says is among the answers given, which the new one repeats."""
    from ledger.report import formats, questions

    formats.suffix_of(path.name, ["yaml", "yml"])
    if path.exists() and not _is_within(path, answers):
        raise InputError(
            f"{path.name} exists, and holds more than the answers that were given. Pass it with --map too, "
            "or write the questions to a new name."
        )
    files.write(path, questions.as_map(verdict, answers).encode())


def _is_within(path: Path, answers: Answers) -> bool:
    try:
        written = answers_of(path)
    except InputError:
        return False
    return all(asdict(written)[kind].items() <= given.items() for kind, given in asdict(answers).items())
