"""With a plan and no ledger: the paper's own p-values, put through the registered procedure."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ledger.audit.paper.answers import Answered
from ledger.audit.paper.arithmetic import recomputing
from ledger.audit.paper.checks import corrections, decisions, families
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching import ties
from ledger.audit.paper.promises.outcomes import Outcomes
from ledger.claims import meanings
from ledger.decide import gates, hypothetical, stages
from ledger.decide.outcome import Outcome
from ledger.model.claims import AnalysisKind
from ledger.model.dossier import REJECTED
from ledger.model.plan import Plan
from ledger.model.verdict import Finding
from ledger.procedures.core import Floats


def _obstacles(plan: Plan) -> dict[str, str]:
    """By family: what it needs that a paper's p-values do not give."""
    lacking = {}
    for family in gates.in_order(plan.families):
        stage = plan.stage_of(family.id)
        if stage and stages.terms(stage).has_looks:
            lacking[family.id] = "the sizes of its looks"
        elif family.side_columns or family.online or family.method.takes_draws or plan.evidence(family) != "p":
            lacking[family.id] = "more than a p-value for each test"
        elif family.after in lacking:
            lacking[family.id] = f"the decisions of '{family.after}'"
    return lacking


def not_checked(plan: Plan) -> list[str]:
    lacking = _obstacles(plan)
    families = [family.id for family in plan.families if family.id in lacking and family.level]
    return [f"The registered procedure of family '{id_}', which needs {lacking[id_]}." for id_ in families]


def _printed(outcomes: Outcomes) -> tuple[Floats, Floats]:
    """By test: the smallest raw p that is surely its own, as printed and at the least that it may stand for."""
    frame, registered = outcomes.claims.frame, outcomes.expected.registered
    rows = frame.select("p", "p_text", "analysis").with_columns(test=outcomes.about)
    rows = rows.filter(pl.col("test") >= 0, pl.col("p").is_not_null(), pl.col("analysis") <= AnalysisKind.MAIN)
    smallest = rows.sort("p").unique("test", keep="first")
    printed, least = np.full((2, registered), np.nan)
    for test, p, text in smallest.select("test", "p", "p_text").rows():
        printed[test], least[test] = p, max(recomputing.rounding(text)[0], 0) if text else p
    return printed, least


def _supposing(expected: Expected, p: Floats) -> Outcome:
    """A test whose p was not found gets the most favourable one."""
    state = expected.outcome.state
    values = pl.DataFrame({"id": state.roster.ids, "p": np.nan_to_num(p, nan=0.0)})
    return hypothetical.outcome(state.plan, state.ledger.lists(state.in_force.record), values)


def findings(outcomes: Outcomes) -> Iterator[Finding]:
    claims, (printed, least) = outcomes.claims, _printed(outcomes)
    roster, lacking = outcomes.expected.outcome.roster, _obstacles(outcomes.expected.outcome.plan)
    if lacking.keys() == roster.spans.keys():
        return
    as_printed, at_best = _supposing(outcomes.expected, printed), _supposing(outcomes.expected, least)
    expected = Expected(as_printed if np.array_equal(as_printed.decision, at_best.decision) else at_best)
    tied = ties.tie(claims, expected, Answered(outcomes.answered.answers, claims, expected))
    yield from families.in_words(tied)

    can_be_decided = np.repeat([id_ not in lacking for id_ in roster.spans], list(roster.sizes.values()))
    cannot_pass = np.flatnonzero(~np.isnan(printed) & (at_best.decision != REJECTED) & can_be_decided)
    is_beyond_doubt = np.isin(tied.test, cannot_pass) & (outcomes.about[tied.claim] == tied.test)
    is_accounted_for, of_decisions = decisions.wrong(tied, ~is_beyond_doubt)
    may_be_adjusted = any(meanings.calls_p_corrected(one.location.quote.lower()) for one in claims.statements)
    for finding in [*of_decisions, *corrections.missing(tied, is_accounted_for | ~is_beyond_doubt)]:
        message = finding.message
        if np.isnan(printed).any():
            message += " That is so even if every test whose p-value was not found had the smallest one possible."
        if may_be_adjusted and finding.severity == "refuses":
            place = finding.locations[0]
            key = outcomes.answered.keys.of_place(place.file, place.where, "adjusted")
            severity = "note" if outcomes.answered.is_aside(key, place.file) else "asks"
            message += " But the paper speaks of adjusted p-values. Are these already adjusted?"
            finding = finding.model_copy(update={"code": "match-unsure", "severity": severity, "key": key})
        yield finding.model_copy(update={"message": message})
