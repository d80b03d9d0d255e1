"""OSF API v2 registrations: which answer belongs to which question, on the forms that have hypotheses."""

from typing import Any

from ledger.errors import InputError
from ledger.formats import squeezed

NOTES = (
    "Sample size",
    "Statistical models",
    "Inference criteria",
    "Exclusions",
    "Missing data",
    "Exploratory analyses",
)
_QUESTIONS = ("Hypotheses", "Existing data", "Stopping rule", *NOTES)

# Each form's keys for _QUESTIONS, with "-" where it asks no such thing. The older forms reuse one another's keys.
_FORMS = {
    "OSF Preregistration, version 4": "344-2 344-4 344-55 344-51 344-71 344-77 344-79 344-81 344-83",
    "OSF Preregistration, version 3": "q2 q8 q13 q11 q17 q19 q20 q21 q22",
    "OSF Preregistration, version 2": "q4 q10 q15 q13 q19 q21 q22 q23 q24",
    "Prereg Challenge": "q4 q5 q10 q8 q19 q22 q23 q24 q25",
    "Preregistration Template from AsPredicted.org": "hypothesis data - sample analyses - outliers - other",
}
# How each answer on existing data starts. Data that were observed and not analysed fit no `prior_data`.
_PRIOR_DATA = {
    "registration prior to creation": "none",
    "registration prior to any human observation": "unseen",
    "registration prior to accessing": "unseen",
    "registration prior to analysis": None,
    "registration following analysis": "analysed",
    "data does not yet exist": "none",
    "data exists but the authors": "unseen",
    "only people other than the authors": "unseen",
    "analyses in this plan have been conducted": "analysed",
    "no, no data have been collected": "none",
}


def answers(attributes: dict[str, Any], name: str) -> dict[str, str]:
    """Give the answer to each question, with its line breaks. One that was not answered is blank."""
    responses = attributes["registration_responses"]
    response_by_key = {key.removesuffix(".question"): response for key, response in responses.items()}
    text_by_key = {key: response.strip() for key, response in response_by_key.items() if isinstance(response, str)}
    title = attributes.get("registration_supplement") or ""

    # The title does not say which version of a form it is, so each that it could be is tried.
    readings = []
    for form, keys in _FORMS.items():
        reading = {question: text_by_key.get(key, "") for question, key in zip(_QUESTIONS, keys.split(), strict=True)}
        if form.startswith(title) and reading["Hypotheses"]:
            readings.append(reading)
    is_an_older_form = "q1" in response_by_key
    if len(readings) > 1 or is_an_older_form:
        readings = [reading for reading in readings if _is_aligned(reading)]
    if len(readings) != 1:
        raise InputError(
            f"{name} is on a form whose questions are not known ({title or 'it has no name'}), so nothing was read. "
            f"The known forms are: {'; '.join(_FORMS)}. Start with `ledger init`, and copy the hypotheses in."
        )
    return readings[0]


def _is_aligned(reading: dict[str, str]) -> bool:
    """Only by the right form's keys is one of the set answers on existing data found in its place."""
    return reading["Existing data"].lower().startswith(tuple(_PRIOR_DATA))


def prior_data(answer: str) -> str | None:
    """Turn the answer on existing data into a plan's `prior_data`, if any fits."""
    words = squeezed(answer).lower()
    for start, value in _PRIOR_DATA.items():
        if words.startswith(start):
            return value
    return None
