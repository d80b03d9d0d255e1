"""A verdict's open questions, as a map for the checker to fill in."""

import json
import textwrap
from collections.abc import Iterator

from ledger.model.dossier import Answers
from ledger.model.verdict import Question, Verdict
from ledger.report.document import one_line

_GUIDE = """\
# Answer a question after its colon, then give this file to the same command with --map. A blank one stays open.
#
#   "key": ID                      it is that registered test
#   "key": {aside: WHAT IT IS}     it is no registered test, such as {aside: Per-protocol analysis}
#
# If you have seen a test's result where it cannot be read, add a line such as  ID: {shown: Figure 2}
"""
_MOST_CANDIDATES = 10


def as_map(verdict: Verdict, answers: Answers) -> str:
    """The answers given so far come first, so that the file can take the place of the map that they came from."""
    lines = [_GUIDE, *_answered(answers)]
    labels = {test.id: test.label for test in verdict.tests}
    written = {*answers.tests, *answers.asides, *answers.shown}
    asked = [finding for finding in verdict.findings if finding.severity == "asks"]
    for finding in asked:
        lines += ["", *_comment(finding.message)]
        for question in finding.parts or [Question(key=str(finding.key), quote="", candidates=finding.candidates)]:
            lines += _comment(question.quote)
            for id_ in question.candidates[:_MOST_CANDIDATES]:
                lines += _comment(f"Candidate: {_quoted(id_)}" + (f", {labels[id_]}" if labels.get(id_) else ""))
            lines += (
                _comment(f"Answered by the line {_quoted(question.key)} above.")
                if question.key in written
                else [f"{_quoted(question.key)}:"]
            )
            written.add(question.key)
    if not asked:
        lines.append("# There are no open questions.")
    return "\n".join(lines) + "\n"


def _answered(answers: Answers) -> Iterator[str]:
    for key, id_ in answers.tests.items():
        yield f"{_quoted(key)}: {_quoted(id_)}"
    for key, why in answers.asides.items():
        yield f"{_quoted(key)}: {{aside: {_quoted(why)}}}"
    for id_, place in answers.shown.items():
        yield f"{_quoted(id_)}: {{shown: {_quoted(place)}}}"


def _quoted(text: str) -> str:
    return json.dumps(one_line(text), ensure_ascii=False)


def _comment(text: str) -> list[str]:
    return textwrap.wrap(one_line(text), 110, initial_indent="# ", subsequent_indent="# ")
