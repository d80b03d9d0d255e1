"""The files around a verdict: the letter, the open questions, and the checker's answers to them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from ledger.errors import InputError
from ledger.model.dossier import Answers
from ledger.model.manuscript import Paper
from ledger.model.verdict import Verdict
from ledger.store import files
from ledger.study import loading


def answers_of(given: Path | Mapping[str, Any] | None) -> Answers:
    if not given:
        return Answers()
    from ledger import results

    if isinstance(given, Path):
        return results.read_answers(loading.read_file(given, given.name), given.name)
    return results.answers_from(given, "The map")


def show_the_paper(letters: list[Path]) -> bool:
    return any(path.suffix.lower() == ".html" for path in letters)


def letter(verdict: Verdict, papers: list[Paper], suffix: str) -> bytes:
    """As a web page, it has the papers too, marked up."""
    from ledger.report.verdict import verdicts, without_ledger
    from ledger.report.writers import formats

    if suffix == "html" and papers:
        from ledger.report.verdict import marked_paper

        return marked_paper.page(verdict, papers)
    return formats.LETTER_WRITERS[suffix](
        verdicts.letter(verdict) if verdict.has_ledger else without_ledger.letter(verdict)
    )


def write_letters(verdict: Verdict, papers: list[Paper], paths: list[Path], checked: list[Path]) -> None:
    for path in paths:
        from ledger.report.writers import formats

        suffix = formats.suffix_of(path.name, [*formats.LETTER_WRITERS])
        is_a_report = verdict.has_ledger and path.name.lower().startswith("report.")
        if is_a_report or path.resolve() in map(Path.resolve, checked):
            raise InputError(
                f"{path.name} is the name of a report. Write the verdict to another, such as verdict.{suffix}."
            )
        files.write(path, letter(verdict, papers, suffix))


def write_questions(verdict: Verdict, answers: Answers, path: Path) -> None:
    """An earlier file is replaced only if all that it says is among the answers given, which the new one repeats."""
    from ledger.report.verdict import questions
    from ledger.report.writers import formats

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
