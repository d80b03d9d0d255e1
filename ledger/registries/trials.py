"""ClinicalTrials.gov API v2 records: the outcomes that they register and the results that they post."""

import html
from collections import Counter
from collections.abc import Container
from typing import Any

from ledger.errors import InputError
from ledger.formats import squeezed
from ledger.grammar import some

JsonObject = dict[str, Any]

_EXPLORATORY_TYPES = ("POST_HOC", "OTHER_PRE_SPECIFIED")


def posted_results(record: JsonObject, name: str, labels: Container[str]) -> list[dict[str, Any]]:
    """Make a row for each posted analysis. A plan's `labels` may leave out a time frame that no other outcome needs."""
    outcomes = posted_outcomes(record)
    if not outcomes:
        raise InputError(f"{name} has no posted results. Download the record again once they are posted.")
    title_by_wording = {wording(outcome): _title(outcome) for outcome in outcomes}
    time_frames_by_title = Counter(title_by_wording.values())

    rows = []
    earlier_wordings = set()
    for outcome in outcomes:
        analysis_by_ending = analyses(outcome)
        # An outcome with no analysis has a blank row, unless it is only listed again in other units.
        if not analysis_by_ending and wording(outcome) not in earlier_wordings:
            analysis_by_ending = {"": {}}
        earlier_wordings.add(wording(outcome))
        has_one_time_frame = time_frames_by_title[_title(outcome)] == 1
        for ending, analysis in analysis_by_ending.items():
            label = wording(outcome) + ending
            short_label = _title(outcome) + ending
            if label not in labels and short_label in labels and has_one_time_frame:
                label = short_label
            rows.append(_row(label, outcome, analysis))
    return rows


def _row(label: str, outcome: JsonObject, analysis: JsonObject) -> dict[str, Any]:
    status = "exploratory" if outcome.get("type") in _EXPLORATORY_TYPES else None
    return {
        "outcome": label,
        "status": status,
        "p": html.unescape(analysis.get("pValue", "")),
        "estimate": analysis.get("paramValue"),
        "lower": analysis.get("ciLowerLimit"),
        "upper": analysis.get("ciUpperLimit"),
    }


def require_one_analysis_each(record: JsonObject, name: str, labels: Container[str]) -> None:
    """No result can be recorded for a hypothesis that stands for several analyses."""
    for outcome in posted_outcomes(record):
        endings = list(analyses(outcome))
        if len(endings) > 1 and (wording(outcome) in labels or _title(outcome) in labels):
            labels_needed = [repr(wording(outcome) + ending) for ending in endings]
            raise InputError(
                f"{name} posts {len(endings)} analyses of '{wording(outcome)}', and the plan has one hypothesis for "
                f"it, so nothing was recorded. Record the registered one from a table of your own; or amend the plan "
                f"to have one for each, labelled {some(labels_needed)}."
            )


def posted_outcomes(record: JsonObject) -> list[JsonObject]:
    return record.get("resultsSection", {}).get("outcomeMeasuresModule", {}).get("outcomeMeasures") or []


def analyses(outcome: JsonObject) -> dict[str, JsonObject]:
    """Give the analyses that have a p-value, each under the ending that tells its label from the others'.

    A lone one has none. The endings of several are like ": Drug vs Placebo" or ": Drug vs Placebo, analysis 2".
    """
    with_p = [analysis for analysis in outcome.get("analyses", []) if analysis.get("pValue")]
    if len(with_p) == 1:
        return {"": with_p[0]}
    title_by_arm = {group["id"]: _plain(group["title"]) for group in outcome.get("groups", [])}
    comparisons = [_comparison(analysis, title_by_arm) for analysis in with_p]
    times_compared = Counter(comparisons)
    by_ending = {}
    for number, (comparison, analysis) in enumerate(zip(comparisons, with_p, strict=True), 1):
        if not comparison:
            ending = f": analysis {number}"
        elif times_compared[comparison] > 1:
            ending = f": {comparison}, analysis {number}"
        else:
            ending = f": {comparison}"
        by_ending[ending] = analysis
    return by_ending


def _comparison(analysis: JsonObject, title_by_arm: dict[str, str]) -> str:
    return " vs ".join(title_by_arm.get(arm, arm) for arm in analysis.get("groupIds", []))


def wording(outcome: JsonObject) -> str:
    """An outcome at another time is another outcome, so its time frame is part of its name."""
    time_frame = _plain(outcome.get("timeFrame", ""))
    return f"{_title(outcome)} ({time_frame})" if time_frame else _title(outcome)


def _title(outcome: JsonObject) -> str:
    """A registered outcome has a "measure", and a posted one a "title"."""
    return _plain(outcome.get("measure") or outcome["title"])


def _plain(text: str) -> str:
    return squeezed(html.unescape(text))
