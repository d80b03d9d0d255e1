"""A verdict's open questions, as a map for the checker to fill in."""

import json
import textwrap
from collections.abc import Iterator

from ledger.model.dossier import Answers
from ledger.model.verdict import Finding, Question, Verdict
from ledger.report.document import comma_separated, one_line

_GUIDE = """\
# Answer a question after its colon, then give this file to the same command with --map. A blank one stays open.
#
#   "key": ID                      it is that registered test
#   "key": {aside: WHAT IT IS}     it is no registered test, such as {aside: Per-protocol analysis}
#
# If you have seen a test's result where it cannot be read, add a line such as  ID: {shown: Figure 2}
"""
_MOST_CANDIDATES = 10
_COMMENT_WIDTH = 110


def as_map(verdict: Verdict, answers: Answers) -> str:
    """The answers given so far come first, so that the file can take the place of the map that they came from."""
    lines = [_GUIDE, *_answered(answers)]
    labels = {test.id: test.label for test in verdict.tests}
    written_keys = {*answers.tests, *answers.asides, *answers.shown}
    asking = [finding for finding in verdict.findings if finding.severity == "asks"]
    for finding in asking:
        lines += ["", *_comment(finding.message)]
        for question in questions_of(finding):
            lines += _hints(question, labels)
            if question.key in written_keys:  # a map cannot have a key twice
                lines += _comment(f"Answered by the line {_quoted(question.key)} above.")
            else:
                lines.append(f"{_quoted(question.key)}:")
            written_keys.add(question.key)
    if not asking:
        lines.append("# There are no open questions.")
    return "\n".join(lines) + "\n"


def questions_of(finding: Finding) -> list[Question]:
    """A finding about many rows has a question for each. Any other is itself the question."""
    return finding.parts or [Question(key=str(finding.key), quote="", candidates=finding.candidates)]


def _answered(answers: Answers) -> Iterator[str]:
    for key, id_ in answers.tests.items():
        yield f"{_quoted(key)}: {_quoted(id_)}"
    for key, reason in answers.asides.items():
        yield f"{_quoted(key)}: {{aside: {_quoted(reason)}}}"
    for id_, place in answers.shown.items():
        yield f"{_quoted(id_)}: {{shown: {_quoted(place)}}}"


def _hints(question: Question, labels: dict[str, str | None]) -> Iterator[str]:
    yield from _comment(question.quote)
    for id_ in question.candidates[:_MOST_CANDIDATES]:
        candidate = comma_separated(_quoted(id_), labels.get(id_))
        yield from _comment(f"Candidate: {candidate}")


def _quoted(text: str) -> str:
    return json.dumps(one_line(text), ensure_ascii=False)


def _comment(text: str) -> list[str]:
    return textwrap.wrap(one_line(text), _COMMENT_WIDTH, initial_indent="# ", subsequent_indent="# ")
