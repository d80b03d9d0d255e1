"""Could results be in a part of the paper that was not read?"""

from collections.abc import Iterator, Sequence

from ledger.audit.paper.answers import AppliedAnswers
from ledger.grammar import some
from ledger.model.claims import Claims
from ledger.model.manuscript import Location, Unread
from ledger.model.verdict import MOST_LOCATIONS, Finding


def ask_whether_it_holds_results(
    answers: AppliedAnswers, absent_ids: Sequence[str] = (), absent_names: str = ""
) -> Iterator[Finding]:
    """Ask once for each file with unread text. The absent tests are those that nothing else shows."""
    for file in answers.claims.files:
        parts = unanswered_parts(answers, file)
        if not parts:
            continue
        descriptions = some((part.what for part in parts), separator="; ")
        message = f"Part of {file} could not be read: {descriptions}."
        if absent_ids:
            message += f" Nothing that was read shows {absent_names}."
        yield Finding(
            code="unread",
            severity="asks",
            ids=list(absent_ids),
            key=_key(answers, file),
            candidates=list(absent_ids),
            locations=[Location(file, part.where, part.what, part.page) for part in parts[:MOST_LOCATIONS]],
            message=f"{message} Does it hold any results? If so, send it in a form that can be read.",
        )


def unanswered_parts(answers: AppliedAnswers, file: str) -> list[Unread]:
    """The checker may set aside the unread parts of a file one by one, or all at once."""
    parts = [part for part in possible_results(answers.claims, file) if not answers.is_aside(part.where, file)]
    if parts and answers.is_aside(_key(answers, file), file):
        return []
    return parts


def possible_results(claims: Claims, file: str) -> list[Unread]:
    """Return the unread parts of a file, less its pictures."""
    return [part for its_file, part in claims.unread if its_file == file and part.may_hold_results]


def _key(answers: AppliedAnswers, file: str) -> str:
    return answers.keys.of_place(file, "unread text")
