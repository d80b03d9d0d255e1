"""ClinicalTrials.gov API v2 records: the outcomes that they register and the results that they post."""

import html
from collections import Counter
from typing import Any

from ledger.errors import InputError
from ledger.formats import squeezed


def wordings(outcomes: list[dict[str, Any]]) -> list[str]:
    """Each outcome's title, with its time frame where the title alone would fit several."""
    titles = [squeezed(html.unescape(each.get("measure") or each["title"])) for each in outcomes]
    frames = [squeezed(html.unescape(each.get("timeFrame", ""))) for each in outcomes]
    distinct = Counter(title for title, _ in set(zip(titles, frames, strict=True)))
    return [f"{title} ({frame})" if distinct[title] > 1 else title for title, frame in zip(titles, frames, strict=True)]


def posted_results(record: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """One row for each posted analysis. Several analyses of one outcome are told apart by their groups."""
    outcomes = record.get("resultsSection", {}).get("outcomeMeasuresModule", {}).get("outcomeMeasures")
    if not outcomes:
        raise InputError(f"{name} has no posted results. Download the record again once they are posted.")
    rows: list[dict[str, Any]] = []
    for outcome, wording in zip(outcomes, wordings(outcomes), strict=True):
        groups = {group["id"]: html.unescape(group["title"]) for group in outcome.get("groups", [])}
        analyses = [each for each in outcome.get("analyses", []) if each.get("pValue")]
        listed_again = any(row["outcome"] == wording for row in rows)  # in other units, with no analysis
        for analysis in analyses or [{}] * (not listed_again):
            compared = " vs ".join(groups.get(group, group) for group in analysis.get("groupIds", []))
            rows.append(
                {
                    "outcome": f"{wording}: {compared}" if len(analyses) > 1 else wording,
                    "status": "exploratory" if outcome.get("type") in ("POST_HOC", "OTHER_PRE_SPECIFIED") else None,
                    "p": html.unescape(analysis.get("pValue", "")),
                    "estimate": analysis.get("paramValue"),
                    "lower": analysis.get("ciLowerLimit"),
                    "upper": analysis.get("ciUpperLimit"),
                }
            )
    return rows
