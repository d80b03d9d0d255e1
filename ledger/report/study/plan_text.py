"""A plan in plain words. `check`, the registration and the report all say it this way."""

from collections.abc import Iterator

from ledger.decide import stages
from ledger.decide.roster import Roster
from ledger.grammar import count, some
from ledger.model.plan import Family, Hypothesis, Stage

PRIOR_DATA = {
    "none": "No data existed when the plan was first frozen, by the authors' statement.",
    "unseen": "Data existed when the plan was frozen, and the authors state that they had not seen them.",
    "analysed": "The data had been analysed before the plan was frozen.",
}
PRIOR_DATA_OF_A_STAGE = {
    "none": "By the authors' statement, its data did not exist when it was registered.",
    "unseen": "Its data existed when it was registered, and the authors state that they had not seen them.",
    "analysed": "Its data had been analysed before it was registered.",
}
_ERROR_RATES = {
    "fwer": "family-wise error rate",
    "fdr": "false discovery rate",
    "fdx": "false discovery exceedance",
    "per-test": "per-test error rate",
}
_DEPENDENCE = {"positive": "positively dependent (PRDS)", "independent": "independent"}


def family_sentences(family: Family, roster: Roster) -> Iterator[str]:
    method = family.method
    yield _size_and_procedure(family, roster)
    if family.role:
        yield f"Its role is {family.role}."
    if family.after:
        yield _gate(family)
    if family.at:
        yield f"It is analysed once, at look {family.at}, and not at all if the study ends sooner."
    if method.is_joint:
        first_clause, _, _ = method.summary.partition(":")
        yield f"{first_clause}."
    yield _guarantee(family)
    if method.criterion:
        yield from _assumptions(family)
    if family.filter:
        yield (
            f"Only rows with {family.filter.column} of at least {level(family.filter.at_least)} are tested. The reason "
            f'that this is independent of the evidence under the null: "{family.filter.why_independent}".'
        )
    if family.missing:
        yield f'Missing values are foreseen ("{family.missing}"), and count as the value that helps least.'


def _size_and_procedure(family: Family, roster: Roster) -> str:
    size = count(len(roster.spans[family.id]), "test")
    if family.online:
        size += " so far, in the order enrolled"
    procedure = family.method.title
    if family.level:
        procedure += f" at {level(family.level)}"
    details = [f"{key} {_option(value)}" for key, value in family.options.items() if key != "why_independent"]
    if roster.weights[family.id] is not None:
        details.append("with the registered weights")
    if details:
        procedure += f" ({', '.join(details)})"
    return f"{size}; {procedure}."


def _option(value: object) -> str:
    if isinstance(value, list):
        return some(value)
    if isinstance(value, float):
        return f"{value:.6g}"
    return str(value)


def _gate(family: Family) -> str:
    if family.gate:
        return (
            f"It is tested only if some hypothesis of '{family.after}' is rejected, "
            "with the share that those rejections leave."
        )
    return f"It is tested only if every hypothesis of '{family.after}' is rejected."


def _guarantee(family: Family) -> str:
    method = family.method
    if family.level is None:
        return f"{method.summary} No error rate is claimed."
    bound = level(family.working_level)
    if not method.is_recomputed:
        return (
            f"The correction is made elsewhere, and cannot be recomputed here. If it is sound, the "
            f"{error_rate(family)} is at most {bound}."
        )
    if method.shape == "tree":
        bounds = ", ".join(map(level, family.options.get("levels", [family.level])))
        return f"At each depth, the expected share of errors within the selected branches is at most {bounds}."
    if method.criterion == "fwer":
        return f"The chance of even one false rejection in this family is at most {bound}."
    if method.criterion == "fdx":
        share = level(family.options["gamma"])
        return f"The chance that more than a share {share} of its rejections are false is at most {bound}."
    if method.criterion == "fdr":
        return (
            f"The false discovery rate is at most {bound}. That is a long-run average over studies like this one, "
            "not this list's share of errors, and it does not carry over to a part of the list."
        )
    return (
        f"The tests are uncorrected: each true null has a chance of up to {bound} of rejection, "
        "and these chances add up."
    )


def _assumptions(family: Family) -> Iterator[str]:
    if family.dependence != "arbitrary":
        yield f"The tests are taken to be {_DEPENDENCE[family.dependence]}."
        if family.dependence_reason:
            yield f'The reason given: "{family.dependence_reason}".'
        else:
            yield "No reason was given."
    elif not family.method.contrasts:
        yield "This holds under any dependence among the tests."
    if family.method.assumes:
        yield f"It also assumes: {family.method.assumes}"
    if "why_independent" in family.options:
        yield f'The reason given: "{family.options["why_independent"]}".'


def stopping(stage: Stage) -> str:
    sentence = stages.terms(stage).sentence
    return f"Stage {stage.id}: {sentence}" if stage.id else sentence


def error_rate(family: Family) -> str:
    return _ERROR_RATES[str(family.criterion)]


def level(value: float) -> str:
    return f"{value:.10g}"


def margin(hypothesis: Hypothesis) -> str:
    """Give a margin as "1.3" or "-0.2 to 0.2", or a blank if there is none."""
    if hypothesis.margin is None:
        return ""
    if isinstance(hypothesis.margin, list):
        return " to ".join(f"{end:g}" for end in hypothesis.margin)
    return f"{hypothesis.margin:g}"


def hash_of(stored_file: str) -> str:
    """The name of a file in the ledger starts with its SHA-256."""
    return stored_file[:64]
