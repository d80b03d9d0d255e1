"""A registry's record as the start of a plan. What the registry does not say is left to be filled in."""

import re
from typing import Any

from ledger.errors import InputError
from ledger.formats import load_json, squeezed, utf8
from ledger.model.plan import PLACEHOLDER
from ledger.registries import osf, trials
from ledger.registries.trials import JsonObject

_HYPOTHESIS_NUMBER = r"(?im)^\W*(?:H|Hypothesis )(\d+[a-z]?)\s*[:.)]"  # "H1:", "- Hypothesis 2b."

_Hypotheses = list[dict[str, str]]


def draft_from(data: bytes, name: str) -> dict[str, Any]:
    return draft_of(load_json(utf8(data), name), name)


def draft_of(record: Any, name: str, *, by_analysis: bool = True) -> dict[str, Any]:
    """Without `by_analysis`, each outcome is one hypothesis, whatever results have been posted for it."""
    try:
        if not by_analysis:
            record = {key: part for key, part in record.items() if key != "resultsSection"}
        if "protocolSection" in record:
            return _of_a_trial(record)
        return _of_an_osf_registration(record["data"]["attributes"], name)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{name} is neither a ClinicalTrials.gov API v2 study with outcomes nor an OSF API v2 registration "
            f"({type(error).__name__}: {error}). Give one such record as JSON, or an earlier study's folder."
        ) from error


def _of_a_trial(record: JsonObject) -> dict[str, Any]:
    protocol = record["protocolSection"]
    outcomes = protocol["outcomesModule"]
    families = [_family(rank, hypotheses) for rank, hypotheses in _hypotheses_by_rank(record).items()]
    identity = protocol["identificationModule"]
    size_hint = _size_hint(protocol)
    other_outcomes = map(trials.wording, outcomes.get("otherOutcomes", []))
    return {
        "title": squeezed(identity.get("briefTitle") or identity["officialTitle"]),
        "prior_data": _blank("none, unseen or analysed"),
        "stopping": {"rule": "fixed", "n": _blank(size_hint)},
        "families": families or outcomes["primaryOutcomes"],  # with none, the missing key is named in the error
        "exploratory": list(dict.fromkeys(other_outcomes)),
        "notes": {"Registry": f"ClinicalTrials.gov {identity['nctId']}"},
    }


def _size_hint(protocol: JsonObject) -> str:
    hint = "the planned size, or write another rule"
    enrolment = protocol.get("designModule", {}).get("enrollmentInfo", {})
    if "count" not in enrolment:
        return hint
    kind = enrolment.get("type", "planned").lower()
    return f"{hint}; the registry gives {enrolment['count']} ({kind})"


def _hypotheses_by_rank(record: JsonObject) -> dict[str, _Hypotheses]:
    outcomes = record["protocolSection"]["outcomesModule"]
    endings_by_label: dict[str, list[str]] = {}
    for outcome in trials.posted_outcomes(record):
        endings_by_label.setdefault(trials.wording(outcome), []).extend(trials.analyses(outcome))

    by_rank: dict[str, _Hypotheses] = {}
    earlier_labels: set[str] = set()
    for rank in ("primary", "secondary"):
        # Registries list one outcome twice to post it in two units.
        labels = dict.fromkeys(map(trials.wording, outcomes.get(f"{rank}Outcomes", [])))
        new_labels = [label for label in labels if label not in earlier_labels]
        earlier_labels.update(new_labels)
        for number, label in enumerate(new_labels, 1):
            hypotheses = _of_an_outcome(f"{rank}-{number}", label, endings_by_label.get(label) or [""])
            by_rank.setdefault(rank, []).extend(hypotheses)
    return by_rank


def _of_an_outcome(id_: str, label: str, endings: list[str]) -> _Hypotheses:
    """An outcome with several posted analyses, as of several arms, has a hypothesis for each."""
    if len(endings) == 1:
        return [{"id": id_, "label": label + endings[0]}]
    return [{"id": f"{id_}.{number}", "label": label + ending} for number, ending in enumerate(endings, 1)]


def _of_an_osf_registration(attributes: JsonObject, name: str) -> dict[str, Any]:
    answers = osf.answers(attributes, name)
    stopping = squeezed(answers["Stopping rule"] or answers["Sample size"])
    return {
        "title": squeezed(attributes["title"]),
        "prior_data": osf.prior_data(answers["Existing data"]) or _blank("none, unseen or analysed"),
        "stopping": {"rule": "described", "text": stopping or _blank("when collection stops")},
        "families": [_family("primary", _split_hypotheses(answers["Hypotheses"]))],
        "notes": {topic: squeezed(answers[topic]) for topic in osf.NOTES if answers[topic]},
    }


def _split_hypotheses(text: str) -> _Hypotheses:
    _, *parts = re.split(_HYPOTHESIS_NUMBER, text)
    if not parts:
        return [{"id": _blank("split this text into one hypothesis for each test"), "claim": squeezed(text)}]
    numbers = parts[::2]
    claims = parts[1::2]
    return [{"id": f"H{number}", "claim": squeezed(claim)} for number, claim in zip(numbers, claims, strict=True)]


def _family(id_: str, hypotheses: _Hypotheses) -> dict[str, Any]:
    return {
        "id": id_,
        "level": _blank("such as 0.05"),
        "procedure": _blank("such as holm; for fixed-sequence, put the hypotheses in their testing order"),
        "hypotheses": hypotheses,
    }


def _blank(hint: str) -> str:
    return f"{PLACEHOLDER}: {hint}"
