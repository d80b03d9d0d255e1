"""A registry's record as the start of a plan. What the registry does not say is left to be filled in."""

import re
from typing import Any

from ledger.errors import InputError
from ledger.formats import load_json, squeezed, utf8
from ledger.model.plan import PLACEHOLDER
from ledger.registries import trials

_OSF_NOTES = {
    "q11": "Sample size",
    "q17": "Statistical models",
    "q19": "Inference criteria",
    "q20": "Exclusions",
    "q21": "Missing data",
    "q22": "Exploratory analyses",
}
_OSF_PRIOR_DATA = {
    "prior to creation": "none",
    "prior to any human observation": "unseen",
    "prior to accessing": "unseen",
    "following analysis": "analysed",
}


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
    record = load_json(utf8(data), name)
    try:
        return _trial(record["protocolSection"]) if "protocolSection" in record else _osf(record["data"]["attributes"])
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{name} is neither a ClinicalTrials.gov API v2 study with outcomes nor an OSF API v2 registration "
            f"({type(error).__name__}: {error}). Give one such record as JSON, or an earlier study's folder."
        ) from error


def _trial(protocol: dict[str, Any]) -> dict[str, Any]:
    identity, module = protocol["identificationModule"], protocol["outcomesModule"]
    ranked = [(rank, each) for rank in ("primary", "secondary") for each in module.get(f"{rank}Outcomes", [])]
    families: dict[str, list[dict[str, str]]] = {}
    seen = set()
    for (rank, _), label in zip(ranked, trials.wordings([each for _, each in ranked]), strict=True):
        if label not in seen:  # registries list one outcome twice to post it in two units
            seen.add(label)
            listed = families.setdefault(rank, [])
            listed.append({"id": f"{rank}-{len(listed) + 1}", "label": label})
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
        "exploratory": list(dict.fromkeys(trials.wordings(module.get("otherOutcomes", [])))),
        "notes": {"Registry": f"ClinicalTrials.gov {identity['nctId']}"},
    }


def _osf(attributes: dict[str, Any]) -> dict[str, Any]:
    responses = attributes["registration_responses"]

    def answer(question: str) -> str:
        given = responses.get(question) or responses.get(f"{question}.question") or ""
        return given.strip() if isinstance(given, str) else ""

    parts = re.split(r"(?im)^\W*(?:H|Hypothesis )(\d+[a-z]?)\s*[:.)]", answer("q2"))
    hypotheses = [
        {"id": f"H{number}", "claim": squeezed(claim)} for number, claim in zip(parts[1::2], parts[2::2], strict=True)
    ]
    unsplit = {
        "id": _blank("split this text into one hypothesis for each test"),
        "claim": squeezed(answer("q2")),
    }
    prior = (value for wording, value in _OSF_PRIOR_DATA.items() if wording in answer("q8").lower())
    return {
        "title": squeezed(attributes["title"]),
        "prior_data": next(prior, _blank("none, unseen or analysed")),
        "stopping": {
            "rule": "described",
            "text": squeezed(answer("q13") or answer("q11")) or _blank("when collection stops"),
        },
        "families": [_family("primary", hypotheses or [unsplit])],
        "notes": {topic: squeezed(answer(question)) for question, topic in _OSF_NOTES.items() if answer(question)},
    }
