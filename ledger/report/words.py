"""A plan in plain words. `check`, the registration and the report all say it this way."""

from collections.abc import Iterator

from ledger.decide import engine
from ledger.decide.engine import Look
from ledger.model.plan import Anytime, Dated, Described, Family, Fixed, GroupSequential, Plan
from ledger.model.roster import Roster
from ledger.procedures.boundaries import Spending, z_of
from ledger.prose import count, some
from ledger.report.document import Table, table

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
_DEPENDENCE = {"positive": "positively dependent (PRDS)", "independent": "independent"}
_SPENDING = {
    "obrien-fleming": "O'Brien-Fleming",
    "pocock": "Pocock",
    "hwang-shih-decani": "Hwang-Shih-DeCani",
}


def level(value: float) -> str:
    return f"{value:.10g}"


def guarantee(family: Family) -> str:
    at, criterion = level(family.level), family.method.criterion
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


def family_sentences(family: Family, roster: Roster) -> Iterator[str]:
    method, size = family.method, len(roster.spans[family.id])
    settings = {key: value for key, value in family.options.items() if key != "why_independent"}
    details = [f"{key} {some(value) if isinstance(value, list) else value}" for key, value in settings.items()]
    details += ["with the registered weights"] * (roster.weights[family.id] is not None)
    so_far = " so far, in the order enrolled" if family.online else ""
    yield (
        f"{count(size, 'test')}{so_far}; "
        f"{method.title} at {level(family.level)}{' (' + ', '.join(details) + ')' if details else ''}."
    )
    if family.after:
        yield f"It is tested only if every hypothesis of '{family.after}' is rejected."
    yield guarantee(family)
    if family.dependence == "arbitrary":
        yield "This holds under any dependence among the tests."
    else:
        reason = (
            f'The reason given: "{family.dependence_reason}".' if family.dependence_reason else "No reason was given."
        )
        yield f"The tests are taken to be {_DEPENDENCE[family.dependence]}. {reason}"
    if method.assumes:
        yield f"It also assumes: {method.assumes}"
    if "why_independent" in family.options:
        yield f'The reason given: "{family.options["why_independent"]}".'
    if family.filter:
        yield (
            f"Only rows with {family.filter.column} of at least {level(family.filter.at_least)} are tested. The reason "
            f'that this is independent of the evidence under the null: "{family.filter.why_independent}".'
        )
    if family.missing:
        yield f'Missing values are foreseen ("{family.missing}"), and count as the value that helps least.'


def spending(way: Spending) -> str:
    return _SPENDING[way.name] + ("" if way.gamma is None else f" (gamma {way.gamma:g})")


def stopping(plan: Plan) -> str:
    match plan.stopping:
        case Fixed(n=n) as rule:
            slack = (
                f" Up to {rule.most:,} is allowed: that tolerance is for overshoot, not for peeking."
                if rule.tolerance
                else ""
            )
            return f"Collection stops at n = {n:,}, and the data are analysed once.{slack}"
        case Dated(until=until):
            return f"Data are collected through {until}, and not analysed before that day."
        case Described(text=text):
            return f'The stopping rule is only described, so no tool can check it: "{text}"'
        case GroupSequential() as rule:
            futility = f' It may stop for futility: "{rule.futility}"' if rule.futility else ""
            return (
                f"The data are analysed at n = {', '.join(f'{n:,}' for n in rule.looks)}, "
                f"against {('one', 'two')[rule.sides - 1]}-sided Lan-DeMets "
                f"boundaries with {spending(Spending(rule.spending, rule.sides, rule.gamma))} spending, "
                "recomputed at the sizes observed. "
                f"The study may stop early once a boundary is crossed.{futility}"
            )
        case Anytime():
            return (
                "The study may stop at any look, and the latest look's e-values alone decide. This assumes that each "
                "e-process is valid given all the data that the decision to stop could see."
            )


def planned_boundaries(plan: Plan, roster: Roster) -> Table | None:
    """For each starting share of the level, and for the whole level."""
    rule = plan.stopping
    if not isinstance(rule, GroupSequential):
        return None
    looks, rows = [Look(number, n) for number, n in enumerate(rule.looks, 1)], []
    for family in plan.families:
        shares = engine.starting_shares(plan, family, roster)
        for way, members in engine.spendings(family, rule).items():
            for share in sorted({*(shares * members).tolist(), 1.0} - {0.0})[-6:]:
                for look in looks:
                    p = engine.boundary(way, share * family.level, rule, looks[: look.number])
                    rows.append(
                        {
                            "Tests of": family.id,
                            "Spending": spending(way),
                            "Share": f"{share:.4g}",
                            "Look": str(look.number),
                            "Size": f"{look.n:,}",
                            "Boundary z": f"{z_of(p, rule.sides):.4f}",
                            "Boundary p": f"{p:.4g}",
                        }
                    )
    return table(rows, "Boundaries at the planned sizes, by a hypothesis's share of its family's level")
