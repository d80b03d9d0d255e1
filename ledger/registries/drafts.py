"""A registry's record as the start of a plan. What the registry does not say is left to be filled in."""

import re
from typing import Any

from ledger.errors import InputError
from ledger.formats import load_json, squeezed, utf8
from ledger.model.plan import PLACEHOLDER
from ledger.registries import osf, trials


def _blank(hint: str) -> str:
    return f"{PLACEHOLDER}: {hint}"


def _family(name: str, hypotheses: list[dict[str, str]]) -> dict[str, Any]:
    return {
        "id": name,
        "level": _blank("such as 0.05"),
        "procedure": _blank("such as holm; for fixed-sequence, put the hypotheses in their testing order"),
        "hypotheses": hypotheses,
    }


def draft_from(data: bytes, name: str) -> dict[str, Any]:
    return draft_of(load_json(utf8(data), name), name)


def draft_of(record: Any, name: str, *, by_analysis: bool = True) -> dict[str, Any]:
    """Without `by_analysis`, each outcome is one hypothesis, whatever results have been posted for it."""
    try:
        if not by_analysis:
            record = {key: part for key, part in record.items() if key != "resultsSection"}
        return _trial(record) if "protocolSection" in record else _osf(record["data"]["attributes"], name)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{name} is neither a ClinicalTrials.gov API v2 study with outcomes nor an OSF API v2 registration "
            f"({type(error).__name__}: {error}). Give one such record as JSON, or an earlier study's folder."
        ) from error


def _outcomes(record: dict[str, Any]) -> dict[str, list[dict[str, str]]]:
    """By rank. An outcome with several posted analyses, as of several arms, has a hypothesis for each."""
    module = record["protocolSection"]["outcomesModule"]
    posted: dict[str, list[str]] = {}
    for outcome in trials.posted_outcomes(record):
        posted.setdefault(trials.wording(outcome), []).extend(trials.analyses(outcome))
    families: dict[str, list[dict[str, str]]] = {}
    seen = set()  # registries list one outcome twice to post it in two units
    for rank in ("primary", "secondary"):
        labels = dict.fromkeys(map(trials.wording, module.get(f"{rank}Outcomes", [])))
        for number, label in enumerate([label for label in labels if label not in seen], 1):
            seen.add(label)
            endings = posted.get(label) or [""]
            for part, ending in enumerate(endings, 1):
                id_ = f"{rank}-{number}.{part}" if len(endings) > 1 else f"{rank}-{number}"
                families.setdefault(rank, []).append({"id": id_, "label": label + ending})
    return families


def _trial(record: dict[str, Any]) -> dict[str, Any]:
    protocol, families = record["protocolSection"], _outcomes(record)
    identity, module = protocol["identificationModule"], protocol["outcomesModule"]
    enrolment = protocol.get("designModule", {}).get("enrollmentInfo", {})
    size = (
        f"; the registry gives {enrolment['count']} ({enrolment.get('type', 'planned').lower()})"
        if "count" in enrolment
        else ""
    )
    return {
        "title": squeezed(identity.get("briefTitle") or identity["officialTitle"]),
        "prior_data": _blank("none, unseen or analysed"),
        "stopping": {"rule": "fixed", "n": _blank(f"the planned size, or write another rule{size}")},
        "families": [_family(rank, hypotheses) for rank, hypotheses in families.items()] or module["primaryOutcomes"],
        "exploratory": list(dict.fromkeys(map(trials.wording, module.get("otherOutcomes", [])))),
        "notes": {"Registry": f"ClinicalTrials.gov {identity['nctId']}"},
    }


def _osf(attributes: dict[str, Any], name: str) -> dict[str, Any]:
    answers = osf.answers(attributes, name)
    parts = re.split(r"(?im)^\W*(?:H|Hypothesis )(\d+[a-z]?)\s*[:.)]", answers["Hypotheses"])
    hypotheses = [
        {"id": f"H{number}", "claim": squeezed(claim)} for number, claim in zip(parts[1::2], parts[2::2], strict=True)
    ]
    unsplit = {
        "id": _blank("split this text into one hypothesis for each test"),
        "claim": squeezed(answers["Hypotheses"]),
    }
    stopping = squeezed(answers["Stopping rule"] or answers["Sample size"])
    return {
        "title": squeezed(attributes["title"]),
        "prior_data": osf.prior_data(answers["Existing data"]) or _blank("none, unseen or analysed"),
        "stopping": {"rule": "described", "text": stopping or _blank("when collection stops")},
        "families": [_family("primary", hypotheses or [unsplit])],
        "notes": {topic: squeezed(answers[topic]) for topic in osf.NOTES if answers[topic]},
    }
