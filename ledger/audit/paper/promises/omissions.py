"""With a plan and no ledger: is each registered outcome in the paper, at its registered time?"""

from collections.abc import Iterator

from ledger.audit.paper import messages, outcome_titles
from ledger.audit.paper.promises.occurrences import ReportingStatus
from ledger.audit.paper.promises.outcomes import Outcomes
from ledger.claims import stemming
from ledger.grammar import count, some
from ledger.model.manuscript import Location
from ledger.model.verdict import MOST_IDS, MOST_LOCATIONS, Code, Finding, Question

_MOST_NAMED = 20


def check_every_outcome_is_reported(outcomes: Outcomes) -> Iterator[Finding]:
    """Every registered outcome must have a result. Words alone cannot show that one has none, so this only asks."""
    if not_found := _unanswered(outcomes, "not found"):
        yield _ask_about_not_found(outcomes, not_found)
    if unsure := _unanswered(outcomes, "unsure"):
        yield _ask_about_unsure(outcomes, unsure)


def _unanswered(outcomes: Outcomes, wanted: ReportingStatus) -> list[int]:
    tests = [test for test, status in enumerate(outcomes.statuses) if status == wanted][:MOST_IDS]
    ids = outcomes.expected.ids(tests)
    return [test for test, id_ in zip(tests, ids, strict=True) if not outcomes.answers.is_aside(id_, "")]


def _ask_about_not_found(outcomes: Outcomes, tests: list[int]) -> Finding:
    is_cut_short = len(tests) == MOST_IDS
    total = outcomes.statuses.count("not found") if is_cut_short else len(tests)
    names = some(map(outcomes.name, tests[:_MOST_NAMED]), total, most=_MOST_NAMED, separator="; ")
    message = (
        f"No result was found for {count(total, 'registered outcome')}: {names}. Is each reported under another "
        "name, in a figure or in a supplement? If not, the paper should give it, or say why it does not."
    )
    return _question(outcomes, "test-omitted", tests, message)


def _ask_about_unsure(outcomes: Outcomes, tests: list[int]) -> Finding:
    doubts = [f"{outcomes.name(test)} ({_describe_doubt(outcomes, test)})" for test in tests[:_MOST_NAMED]]
    listed = some(doubts, len(tests), most=_MOST_NAMED, separator="; ")
    message = f"It is not clear that the paper reports {listed}. Where is each given, as it was registered?"
    return _question(outcomes, "match-unsure", tests, message)


def _describe_doubt(outcomes: Outcomes, test: int) -> str:
    occurrences = outcomes.best_occurrences(test)
    if not occurrences:
        return "it may be in the part that could not be read"
    best = occurrences[0]
    where = outcomes.locate(best).where
    if not best.names_it:
        return f"{where} has something like it"
    if not best.at_another_time:
        return f"{where} names it, with no values"
    _, time_frame = outcome_titles.split(outcomes.search.label(test) or "")
    stated_times = some(stemming.times_in(best.mention.wording))
    return f"registered for {time_frame or 'another time'}, but {where} has {stated_times}"


def _question(outcomes: Outcomes, code: Code, tests: list[int], message: str) -> Finding:
    """Each outcome is a part, whose key is its id."""
    ids = outcomes.expected.ids(tests)
    locations = []
    parts = []
    for test, id_ in zip(tests, ids, strict=True):
        quote = ""
        if occurrences := outcomes.best_occurrences(test):
            location = outcomes.locate(occurrences[0])
            locations.append(location)
            quote = f"{messages.place(location)}: {location.quote}"
        parts.append(Question(key=id_, quote=quote, candidates=[id_]))
    whole_paper = Location(outcomes.claims.files[0], "")
    return Finding(
        code=code,
        severity="asks",
        ids=ids,
        key=ids[0],
        candidates=ids,
        parts=parts,
        locations=locations[:MOST_LOCATIONS] or [whole_paper],
        message=message,
    )
