"""The plan and how it was kept, in sentences to paste into a paper."""

from collections.abc import Iterator

from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.frames import numbers
from ledger.grammar import count, some
from ledger.model.plan import Family
from ledger.model.verdict import Verdict
from ledger.report.study import history, plan_text

_ASSUMPTIONS = {"independent": ", assuming independence", "positive": ", assuming positive dependence"}


def paragraph(outcome: Outcome, verdict: Verdict) -> str:
    sentences = [
        *_registration(outcome),
        *(of_family(outcome, family) for family in outcome.families),
        _stopping(outcome, verdict),
        str(outcome.bound),
        _completeness(outcome, verdict),
        _deviations(verdict),
    ]
    return " ".join(sentences)


def _registration(outcome: Outcome) -> Iterator[str]:
    state = outcome.state
    stages_in_advance = []
    origins_of_later_stages = []
    for stage in outcome.plan.stages:
        if origin := history.origin(outcome, stage):
            origins_of_later_stages.append(origin)
        else:
            stages_in_advance.append(stage)
    frozen_at = max(state.since(stage).record.time for stage in stages_in_advance or outcome.plan.stages)
    yield (
        f"The hypotheses, error criteria and stopping rule were frozen on {frozen_at[:10]} "
        f"with study-ledger (plan SHA-256 {state.in_force.hash})."
    )
    if state.in_force is not state.root:
        yield f"That plan amends the one first frozen on {state.root.record.time[:10]}."
    if state.plan.prior_data != "none":
        yield plan_text.PRIOR_DATA[state.plan.prior_data]
    yield from origins_of_later_stages


def of_family(outcome: Outcome, family: FamilyOutcome) -> str:
    """Say in one sentence how a family was tested."""
    planned = family.family
    details = [count(family.m, "test")]
    if planned.at:
        details.append(f"analysed once, at look {planned.at}")
    if planned.after:
        some_or_every = "some" if planned.gate else "every"
        details.append(f"tested only if {some_or_every} hypothesis of the {planned.after} family was rejected")
    correction = _correction(planned, is_weighted=outcome.roster.weights[planned.id] is not None)
    assumption = _ASSUMPTIONS.get(planned.dependence, "")
    return f"In the {planned.id} family ({', '.join(details)}), {correction}{assumption}."


def _correction(family: Family, *, is_weighted: bool) -> str:
    if family.level is None:
        if not family.options:
            return "the results are descriptive"
        thresholds = " and ".join(f"{value:.3g} {side} an effect" for side, value in family.options.items())
        return f"we held Bayes factors against {thresholds}"
    method = family.method
    level = plan_text.level(family.working_level)
    if method.criterion == "per-test":
        return f"each test was at {level}, uncorrected"
    if method.is_recomputed:
        source = method.source if is_weighted else method.source.partition("; weights")[0]
        procedure = f"the {method.title} procedure ({source})"
    else:
        procedure = family.options["method"]
    return f"we controlled the {plan_text.error_rate(family)} at {level} with {procedure}"


def _stopping(outcome: Outcome, verdict: Verdict) -> str:
    rules = " ".join(plan_text.stopping(stage) for stage in outcome.plan.stages)
    if any(finding.code == "stopping-violated" and finding.severity == "qualifies" for finding in verdict.findings):
        return f"The planned stopping rule, which was not kept, was this. {rules}"
    return rules


def _completeness(outcome: Outcome, verdict: Verdict) -> str:
    if not outcome.state.results:
        return "There are no results yet."
    blanks = 0
    for family in outcome.families:
        if family.evidence != "estimate" and not family.is_pending:
            is_blank = ~numbers.given(family.values, family.evidence)
            blanks += int(is_blank.sum())
    subject = "Every registered test"
    if verdict.pending:
        subject = f"Apart from {some(verdict.pending)}, which has no results, every registered test"
    if blanks:
        return f"{subject} is listed; {blanks:,} of them had no value."
    return f"{subject} is reported."


def _deviations(verdict: Verdict) -> str:
    deviations = [finding for finding in verdict.findings if finding.severity == "qualifies" and finding.problem]
    if not deviations:
        return "No deviation from the plan bears on any decision."
    return f"We disclose {count(len(deviations), 'deviation')} from the plan, which may weaken these guarantees."
