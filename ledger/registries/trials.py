"""ClinicalTrials.gov API v2 records: the outcomes that they register and the results that they post."""

import html
from collections import Counter
from collections.abc import Container
from typing import Any

from ledger.errors import InputError
from ledger.formats import squeezed
from ledger.grammar import some

Json = dict[str, Any]


def _text(given: str) -> str:
    return squeezed(html.unescape(given))


def title(outcome: Json) -> str:
    return _text(outcome.get("measure") or outcome["title"])


def wording(outcome: Json) -> str:
    """An outcome at another time is another outcome, so its time frame is part of its name."""
    frame = _text(outcome.get("timeFrame", ""))
    return f"{title(outcome)} ({frame})" if frame else title(outcome)


def posted_outcomes(record: Json) -> list[Json]:
    return record.get("resultsSection", {}).get("outcomeMeasuresModule", {}).get("outcomeMeasures") or []


def analyses(outcome: Json) -> dict[str, Json]:
    """Those with a p-value, each under what tells it from the others: nothing, its groups, or also its number."""
    with_p = [each for each in outcome.get("analyses", []) if each.get("pValue")]
    if len(with_p) == 1:
        return {"": with_p[0]}
    groups = {group["id"]: _text(group["title"]) for group in outcome.get("groups", [])}
    compared = [" vs ".join(groups.get(group, group) for group in each.get("groupIds", [])) for each in with_p]
    times = Counter(compared)
    named = {}
    for number, (arms, analysis) in enumerate(zip(compared, with_p, strict=True), 1):
        parts = [arms, f"analysis {number}" if times[arms] > 1 or not arms else ""]
        named[": " + ", ".join(filter(None, parts))] = analysis
    return named


def posted_results(record: Json, name: str, labels: Container[str]) -> list[Json]:
    """One row for each posted analysis. A plan's `labels` may leave out a time frame that no other outcome needs."""
    outcomes = posted_outcomes(record)
    if not outcomes:
        raise InputError(f"{name} has no posted results. Download the record again once they are posted.")
    time_frames = Counter(dict(zip(map(wording, outcomes), map(title, outcomes), strict=True)).values())
    rows: list[Json] = []
    listed = set()
    for outcome in outcomes:
        is_listed_again = wording(outcome) in listed  # in other units
        listed.add(wording(outcome))
        for ending, analysis in (analyses(outcome) or ({} if is_listed_again else {"": {}})).items():
            full, short = wording(outcome) + ending, title(outcome) + ending
            goes_by_title = full not in labels and short in labels and time_frames[title(outcome)] == 1
            rows.append(
                {
                    "outcome": short if goes_by_title else full,
                    "status": "exploratory" if outcome.get("type") in ("POST_HOC", "OTHER_PRE_SPECIFIED") else None,
                    "p": html.unescape(analysis.get("pValue", "")),
                    "estimate": analysis.get("paramValue"),
                    "lower": analysis.get("ciLowerLimit"),
                    "upper": analysis.get("ciUpperLimit"),
                }
            )
    return rows


def require_one_analysis_each(record: Json, name: str, labels: Container[str]) -> None:
    """No result can be recorded for a hypothesis that stands for several analyses."""
    for outcome in posted_outcomes(record):
        endings = list(analyses(outcome))
        if len(endings) > 1 and (wording(outcome) in labels or title(outcome) in labels):
            raise InputError(
                f"{name} posts {len(endings)} analyses of '{wording(outcome)}', and the plan has one hypothesis for "
                f"it, so nothing was recorded. Record the registered one from a table of your own; or amend the plan "
                f"to have one for each, labelled {some(repr(wording(outcome) + ending) for ending in endings)}."
            )
