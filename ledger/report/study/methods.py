"""The plan and its keeping, in sentences to paste into a paper."""

from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.frames import numbers
from ledger.grammar import count, some
from ledger.model.verdict import Verdict
from ledger.report.study import history, plan_text


def paragraph(outcome: Outcome, verdict: Verdict) -> str:
    state = outcome.state
    origins = [history.origin(outcome, stage) for stage in outcome.plan.stages]
    in_advance = [stage for stage, origin in zip(outcome.plan.stages, origins, strict=True) if not origin]
    frozen = max(state.since(stage).record.time for stage in in_advance or outcome.plan.stages)
    sentences = [
        f"The hypotheses, error criteria and stopping rule were frozen on {frozen[:10]} "
        f"with study-ledger (plan SHA-256 {state.in_force.hash})."
    ]
    if state.in_force is not state.root:
        sentences.append(f"That plan amends the one first frozen on {state.root.record.time[:10]}.")
    if state.plan.prior_data != "none":
        sentences.append(plan_text.PRIOR_DATA[state.plan.prior_data])
    sentences += filter(None, origins)
    sentences += [of_family(outcome, each) for each in outcome.families]
    stopping = " ".join(plan_text.stopping(stage) for stage in outcome.plan.stages)
    if any(finding.code == "stopping-violated" and finding.severity == "qualifies" for finding in verdict.findings):
        stopping = f"The planned stopping rule, which was not kept, was this. {stopping}"
    sentences += [stopping, str(outcome.bound), _completeness(outcome, verdict)]
    if deviations := sum(finding.severity == "qualifies" and bool(finding.problem) for finding in verdict.findings):
        sentences.append(
            f"We disclose {count(deviations, 'deviation')} from the plan, which may weaken these guarantees."
        )
    else:
        sentences.append("No deviation from the plan bears on any decision.")
    return " ".join(sentences)


def of_family(outcome: Outcome, each: FamilyOutcome) -> str:
    family, method = each.family, each.family.method
    about = [count(each.m, "test")]
    about += [f"analysed once, at look {family.at}"] if family.at else []
    if family.after:
        some_or_all = "some" if family.gate else "every"
        about.append(f"tested only if {some_or_all} hypothesis of the {family.after} family was rejected")
    source = method.source.partition("; weights")[0] if outcome.roster.weights[family.id] is None else method.source
    level = plan_text.level(family.working_level)
    if family.level is None:
        thresholds = " and ".join(f"{value:.3g} {side} an effect" for side, value in family.options.items())
        how = f"we held Bayes factors against {thresholds}" if thresholds else "the results are descriptive"
    elif method.criterion == "per-test":
        how = f"each test was at {level}, uncorrected"
    else:
        by = f"the {method.title} procedure ({source})" if method.is_recomputed else family.options["method"]
        how = f"we controlled the {plan_text.CRITERIA[str(family.criterion)]} at {level} with {by}"
    assuming = {"independent": ", assuming independence", "positive": ", assuming positive dependence"}
    return f"In the {family.id} family ({', '.join(about)}), {how}{assuming.get(family.dependence, '')}."


def _completeness(outcome: Outcome, verdict: Verdict) -> str:
    if not outcome.state.results:
        return "There are no results yet."
    tested = [family for family in outcome.families if family.evidence != "estimate" and not family.is_pending]
    blanks = sum(int((~numbers.given(family.values, family.evidence)).sum()) for family in tested)
    scope = f"Apart from {some(verdict.pending)}, which has no results, every" if verdict.pending else "Every"
    if blanks:
        return f"{scope} registered test is listed; {blanks:,} of them had no value."
    return f"{scope} registered test is reported."
