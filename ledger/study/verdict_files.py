"""The files around a verdict: the letter, the open questions, and the checker's answers to them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ledger.errors import InputError
from ledger.model.dossier import Answers
from ledger.model.manuscript import Paper
from ledger.model.verdict import Verdict
from ledger.store import files
from ledger.study import loading, report_names


def read_answers(map_given: Path | Mapping[str, Any] | None) -> Answers:
    if not map_given:
        return Answers()
    from ledger import results

    if isinstance(map_given, Path):
        return results.read_answers(loading.read_document(map_given), map_given.name)
    return results.answers_from(map_given, "The map")


def any_shows_papers(letters: list[Path]) -> bool:
    return any(path.suffix.lower() == ".html" for path in letters)


def letter(verdict: Verdict, papers: list[Paper], suffix: str) -> bytes:
    """As a web page, the letter has the papers too, marked up."""
    from ledger.report.verdict import verdicts, without_ledger
    from ledger.report.writers import formats

    if suffix == "html" and papers:
        from ledger.report.verdict import marked_paper

        return marked_paper.page(verdict, papers)
    document = verdicts.letter(verdict) if verdict.has_ledger else without_ledger.letter(verdict)
    return formats.LETTER_WRITERS[suffix](document)


def write_letters(verdict: Verdict, papers: list[Paper], paths: list[Path], checked_files: list[Path]) -> None:
    """No letter may take the place of a file that was checked, or be taken for a report by the next `verify`."""
    if not paths:
        return
    from ledger.report.writers import formats

    for path in paths:
        suffix = formats.suffix_of(path.name, list(formats.LETTER_WRITERS))
        is_named_as_a_report = verdict.has_ledger and report_names.is_report(path.name)
        if is_named_as_a_report or any(path.resolve() == file.resolve() for file in checked_files):
            raise InputError(
                f"{path.name} is the name of a report. Write the verdict to another, such as verdict.{suffix}."
            )
        files.write(path, letter(verdict, papers, suffix))


def write_questions(verdict: Verdict, answers: Answers, path: Path) -> None:
    """An earlier file is replaced only if all that it says is among the answers given, which the new one repeats."""
    from ledger.report.verdict import questions
    from ledger.report.writers import formats

    formats.suffix_of(path.name, ["yaml", "yml"])
    if path.exists() and not _holds_nothing_but(path, answers):
        raise InputError(
            f"{path.name} exists, and holds more than the answers that were given. Pass it with --map too, "
            "or write the questions to a new name."
        )
    files.write(path, questions.as_map(verdict, answers).encode())


def _holds_nothing_but(path: Path, answers: Answers) -> bool:
    try:
        in_file = read_answers(path)
    except InputError:
        return False
    return (
        in_file.tests.items() <= answers.tests.items()
        and in_file.asides.items() <= answers.asides.items()
        and in_file.shown.items() <= answers.shown.items()
    )
