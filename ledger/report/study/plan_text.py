"""A plan in plain words. `check`, the registration and the report all say it this way."""

from collections.abc import Iterator

from ledger.decide import engine, schedules, stages
from ledger.decide.roster import Roster
from ledger.decide.schedules import Track
from ledger.grammar import count, some
from ledger.model.plan import Family, Hypothesis, Plan, Stage
from ledger.procedures.boundaries import z_of
from ledger.report.document import DocumentTable, table

CRITERIA = {
    "fwer": "family-wise error rate",
    "fdr": "false discovery rate",
    "fdx": "false discovery exceedance",
    "per-test": "per-test error rate",
}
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
_DEPENDENCE = {"positive": "positively dependent (PRDS)", "independent": "independent"}
_MOST_SHARES = 6


def level(value: float) -> str:
    return f"{value:.10g}"


def margin(hypothesis: Hypothesis) -> str:
    """Such as "1.3" or "-0.2 to 0.2"; blank if it has none."""
    ends = hypothesis.margin if isinstance(hypothesis.margin, list) else [hypothesis.margin]
    return " to ".join(f"{end:g}" for end in ends if end is not None)


def guarantee(family: Family) -> str:
    at, criterion = level(family.working_level), family.method.criterion
    if family.level is None:
        return f"{family.method.summary} No error rate is claimed."
    if not family.method.is_recomputed:
        return (
            f"The correction is made elsewhere, and cannot be recomputed here. If it is sound, the "
            f"{CRITERIA[str(family.criterion)]} is at most {at}."
        )
    if family.method.shape == "tree":
        levels = ", ".join(map(level, family.options.get("levels", [family.level])))
        return f"At each depth, the expected share of errors within the selected branches is at most {levels}."
    if criterion == "fwer":
        return f"The chance of even one false rejection in this family is at most {at}."
    if criterion == "fdx":
        return (
            f"The chance that more than a share {level(family.options['gamma'])} of its rejections are false is at "
            f"most {at}."
        )
    if criterion == "fdr":
        return (
            f"The false discovery rate is at most {at}. That is a long-run average over studies like this one, "
            "not this list's share of errors, and it does not carry over to a part of the list."
        )
    return (
        f"The tests are uncorrected: each true null has a chance of up to {at} of rejection, and these chances add up."
    )


def _setting(value: object) -> str:
    return some(value) if isinstance(value, list) else f"{value:.6g}" if isinstance(value, float) else str(value)


def gate(family: Family) -> str:
    """Follows the words "tested"."""
    if family.gate:
        return f"only if some hypothesis of '{family.after}' is rejected, with the share that those rejections leave"
    return f"only if every hypothesis of '{family.after}' is rejected"


def family_sentences(family: Family, roster: Roster) -> Iterator[str]:
    method, size = family.method, len(roster.spans[family.id])
    details = [f"{key} {_setting(value)}" for key, value in family.options.items() if key != "why_independent"]
    details += ["with the registered weights"] * (roster.weights[family.id] is not None)
    so_far = " so far, in the order enrolled" if family.online else ""
    at_level = f" at {level(family.level)}" if family.level else ""
    in_brackets = f" ({', '.join(details)})" if details else ""
    yield f"{count(size, 'test')}{so_far}; {method.title}{at_level}{in_brackets}."
    if family.role:
        yield f"Its role is {family.role}."
    if family.after:
        yield f"It is tested {gate(family)}."
    if family.at:
        yield f"It is analysed once, at look {family.at}, and not at all if the study ends sooner."
    if method.is_joint:
        yield method.summary.partition(":")[0] + "."
    yield guarantee(family)
    if method.criterion:
        yield from _assumptions(family)
    if family.filter:
        yield (
            f"Only rows with {family.filter.column} of at least {level(family.filter.at_least)} are tested. The reason "
            f'that this is independent of the evidence under the null: "{family.filter.why_independent}".'
        )
    if family.missing:
        yield f'Missing values are foreseen ("{family.missing}"), and count as the value that helps least.'


def _assumptions(family: Family) -> Iterator[str]:
    reason = f'The reason given: "{family.dependence_reason}".' if family.dependence_reason else "No reason was given."
    if family.dependence != "arbitrary":
        yield f"The tests are taken to be {_DEPENDENCE[family.dependence]}. {reason}"
    elif not family.method.contrasts:
        yield "This holds under any dependence among the tests."
    if family.method.assumes:
        yield f"It also assumes: {family.method.assumes}"
    if "why_independent" in family.options:
        yield f'The reason given: "{family.options["why_independent"]}".'


def stopping(stage: Stage) -> str:
    sentence = stages.terms(stage).sentence
    return f"Stage {stage.id}: {sentence}" if stage.id else sentence


def planned_boundaries(plan: Plan, stage: Stage, roster: Roster) -> DocumentTable | None:
    """For each starting share of the level, and for the whole level."""
    rows: list[dict[str, str]] = []
    for family in stage.families:
        for track in schedules.planned(family, stage).tracks:
            shares = engine.starting_shares(plan, family, roster) * track.members
            for share in sorted({*shares.tolist(), 1.0} - {0.0})[-_MOST_SHARES:]:
                rows += _boundaries(family, track, share)
    return (
        table(rows, "Boundaries at the planned sizes, by a hypothesis's share of its family's level") if rows else None
    )


def _boundaries(family: Family, track: Track, share: float) -> Iterator[dict[str, str]]:
    whose = family.listed[int(track.members.argmax())].id if track.column else family.id
    for number, size in track.planned.items():
        p = track.boundary(share * family.working_level, number - 1)
        yield {
            "Tests of": whose,
            "Spending": stages.spending_name(track.spending) if len(track.planned) > 1 else "Tested once",
            "Share": f"{share:.4g}",
            "Look": str(number),
            "Size": f"{size:,}" + " events" * (track.column == "events"),
            "Boundary z": f"{z_of(p, track.spending.sides):.4f}",
            "Boundary p": f"{p:.4g}",
        }
