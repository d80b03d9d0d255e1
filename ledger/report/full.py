"""The complete report."""

from collections.abc import Iterator

import numpy as np

from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.decide.stages import Progress
from ledger.model import numbers
from ledger.model.verdict import Verdict
from ledger.prose import count, some
from ledger.report import figures, history, registration, results, verdicts, words
from ledger.report.document import Banner, Block, Bullets, Document, Heading, Item, Paragraph

_MOST_PLOTTED = 8  # families
_CONSORT = {
    "10, changes to the protocol": "Deviations and amendments",
    "14, outcomes": "Results, which lists every registered hypothesis",
    "16b, interim analyses and stopping": "Stopping",
    "21, statistical methods": "Methods, and the paragraph that opens each family",
    "28, ancillary analyses": "Exploratory results",
}


def document(outcome: Outcome, verdict: Verdict, authors: list[str], companion: str) -> Document:
    """`companion` names the CSV that has all the rows of a long family."""
    plan, standing = outcome.plan, outcome.standing
    opening = "" if standing.results else "There are no results yet. "
    opening += "Every decision here is recomputed from the study's ledger."
    blocks: list[Block] = [
        Banner(
            verdict.verdict,
            " ".join([opening, verdicts.meaning(verdict), *verdict.on_trust]),
            verdict.verdict.capitalize(),
        ),
        *verdicts.findings(verdict.findings),
        *([Paragraph(plan.description)] if plan.description else []),
        verdicts.families(verdict.families, pending=verdict.pending),
        Paragraph(str(outcome.bound)),
        Heading("Results"),
    ]
    if results.is_long(outcome):
        blocks.append(
            Paragraph(f"Long tables show their top rows. Every row is in {companion}, which is part of this report.")
        )
    for stage in outcome.stages:
        blocks += _stage(outcome, stage)
    blocks += [
        Heading("Exploratory results"),
        *_exploratory(outcome),
        Heading("Stopping"),
        *(Paragraph(f"{words.stopping(each.stage)} {history.stopping_observed(each)}") for each in outcome.stages),
        Heading("Deviations and amendments"),
        *history.deviations(outcome, verdict),
        Heading("Methods"),
        Paragraph(methods(outcome, verdict)),
        Heading("Provenance"),
        verdicts.hashes(verdict),
        *registration.commitments(standing.in_force.record),
        Heading("Analyses", 3),
        *history.runs(standing.ledger),
        Heading("Timeline", 3),
        figures.timeline(standing.ledger),
        history.timeline(standing.ledger),
        Heading("Where this report answers CONSORT 2025"),
        Bullets([Item(f"{section}.", f"Item {item}") for item, section in _CONSORT.items()]),
        Paragraph(
            "To check this report, run `ledger verify` on the study; do not take this page's word. "
            f"{verdicts.basis(verdict)}"
        ),
    ]
    return Document(plan.title, ", ".join(authors), blocks)


def _stage(outcome: Outcome, stage: Progress) -> Iterator[Block]:
    if origin := history.origin(outcome, stage.stage):
        yield Paragraph(origin)
    if stage.stage.id and not stage.results:
        yield Paragraph(f"Stage {stage.stage.id} is pending: it is registered, and has no results.")
    for each in outcome.families_of(stage):
        yield from _family(outcome, each)
        if any(each is plotted for plotted in outcome.families[:_MOST_PLOTTED]):
            yield from figures.of_family(outcome, each)


def _family(outcome: Outcome, each: FamilyOutcome) -> Iterator[Block]:
    family, described = each.family, results.described(each)
    stage = each.stage.stage
    yield Heading(f"Family {family.id}" + (f", in stage {stage.id}" if stage.id else ""), 3)
    purpose = "" if each.evidence == "estimate" else " as confirmatory"
    since = f"Registered{purpose} on {history.when(outcome.standing.since(stage))} UTC."
    if family.id in outcome.standing.enrolled.ids:
        since += " Hypotheses were enrolled in it on the dates in the timeline."
    yield Paragraph(" ".join([since, *words.family_sentences(family, outcome.roster), *_remarks(each)]))
    if len(each.span) and not each.is_pending:
        yield results.family_table(outcome, each, described[1] if described else None)
    if described:
        yield Paragraph(
            f"As description only, with no guarantee: the estimated share of true nulls is {described[0]:.2f}, and "
            "each test's local FDR estimates the chance that a test with its p-value is a true null."
        )
    yield from results.branches_table(each)
    yield from results.looks_table(outcome, each)
    yield from registration.hypotheses(family, outcome.roster, only_if_described=True)


def _remarks(each: FamilyOutcome) -> Iterator[str]:
    family = each.family
    if each.started and not each.is_open:
        yield "The gate has not opened, so none was tested, and these values confirm nothing."
    if each.stage.results and not each.started:
        yield "That look has not been taken, so none was tested."
    if each.started and 0 < each.ruling.gate.share < 1:
        yield f"The gate leaves it a share {each.ruling.gate.share:.4g} of its level."
    for index in np.flatnonzero(each.rejected & (each.value_looks != each.deciding_looks)).tolist():
        yield (
            f"The share of {family.listed[index].id} grew at look {each.deciding_looks[index]}, so its last value, "
            f"of look {each.value_looks[index]}, faced a new boundary."
        )
    for track in each.schedule.tracks:
        for look, given, used in track.lowered(family.working_level):
            yield f"At the sizes observed, {given:.4g} at look {look} would overspend, and was lowered to {used:.4g}."
    if len(each.rejection_order):
        ids = each.values["id"].gather(each.rejection_order[:100])
        yield f"The level moved in this order: {some(ids, len(each.rejection_order), 100, ', then ')}."
    if family.online or family.method.is_tied_to_level:
        yield "Its adjusted values have meaning only against the registered level."
    if each.evidence == "e" and each.started:
        yield "Adjusted values are on the scale of 1/e."
    if "p_text" in each.values and each.values["p_text"].str.contains("^[<>n]").any():
        yield (
            "A p-value given as below a bound counts as that bound; one given as above a bound, or as ns, "
            "counts as missing."
        )


def _exploratory(outcome: Outcome) -> Iterator[Block]:
    tables = list(results.exploratory_table(outcome))
    if tables:
        yield Paragraph(
            "These were not registered as tests. They are uncorrected here, and need new data to confirm them."
        )
    yield from tables
    absent = [name for name in outcome.plan.exploratory if not (outcome.exploratory["id"] == name).any()]
    if absent or not tables:
        yield Paragraph(f"No result was recorded for {some(absent, most=50)}." if absent else "None was recorded.")


def methods(outcome: Outcome, verdict: Verdict) -> str:
    """A paragraph to paste into a paper."""
    standing = outcome.standing
    origins = [history.origin(outcome, stage) for stage in outcome.plan.stages]
    in_advance = [stage for stage, origin in zip(outcome.plan.stages, origins, strict=True) if not origin]
    frozen = max(standing.since(stage).record.time for stage in in_advance or outcome.plan.stages)
    sentences = [
        f"The hypotheses, error criteria and stopping rule were frozen on {frozen[:10]} "
        f"with study-ledger (plan SHA-256 {standing.in_force.hash})."
    ]
    if standing.in_force is not standing.root:
        sentences.append(f"That plan amends the one first frozen on {standing.root.record.time[:10]}.")
    if standing.plan.prior_data != "none":
        sentences.append(words.PRIOR_DATA[standing.plan.prior_data])
    sentences += filter(None, origins)
    sentences += [_method_of(outcome, each) for each in outcome.families]
    stopping = " ".join(words.stopping(stage) for stage in outcome.plan.stages)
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


def _method_of(outcome: Outcome, each: FamilyOutcome) -> str:
    family, method = each.family, each.family.method
    about = [count(each.m, "test")]
    about += [f"analysed once, at look {family.at}"] if family.at else []
    if family.after:
        some_or_all = "some" if family.gate else "every"
        about.append(f"tested only if {some_or_all} hypothesis of the {family.after} family was rejected")
    source = method.source.partition("; weights")[0] if outcome.roster.weights[family.id] is None else method.source
    level = words.level(family.working_level)
    if family.level is None:
        thresholds = " and ".join(f"{value:.3g} {side} an effect" for side, value in family.options.items())
        how = f"we held Bayes factors against {thresholds}" if thresholds else "the results are descriptive"
    elif method.criterion == "per-test":
        how = f"each test was at {level}, uncorrected"
    else:
        by = f"{method.title} ({source})" if method.is_recomputed else family.options["method"]
        how = f"we controlled the {words.CRITERIA[str(family.criterion)]} at {level} with {by}"
    assuming = {"independent": ", assuming independence", "positive": ", assuming positive dependence"}
    return f"In the {family.id} family ({', '.join(about)}), {how}{assuming.get(family.dependence, '')}."


def _completeness(outcome: Outcome, verdict: Verdict) -> str:
    if not outcome.standing.results:
        return "There are no results yet."
    tested = [family for family in outcome.families if family.evidence != "estimate" and not family.is_pending]
    blanks = sum(int((~numbers.given(family.values, family.evidence)).sum()) for family in tested)
    scope = f"Apart from {some(verdict.pending)}, which has no results, every" if verdict.pending else "Every"
    if blanks:
        return f"{scope} registered test is listed; {blanks:,} of them had no value."
    return f"{scope} registered test is reported."
