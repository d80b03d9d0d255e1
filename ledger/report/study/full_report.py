"""The complete report."""

import re
from collections.abc import Iterator

import numpy as np

from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.decide.stages import Progress
from ledger.grammar import some
from ledger.model.verdict import Verdict
from ledger.report import digits
from ledger.report.document import Banner, Block, Bullet, Bullets, Document, DocumentParagraph, Heading
from ledger.report.study import figures, history, methods, plan_text, registration, results
from ledger.report.study.supplements import Supplement, Supplements
from ledger.report.verdict import verdicts

_MOST_PLOTTED = 8  # families
_OF_A_TRIAL = re.compile(r"(?i)\b(?:trial|rct|placebo|consort|nct\d{8}|isrctn\d*|eudract|phase (?:[1-4]|i+)[ab]?)\b")
_CONSORT = {
    "10, changes to the protocol": "Deviations and amendments",
    "14, outcomes": "Results, which lists every registered hypothesis",
    "16b, interim analyses and stopping": "Stopping",
    "21, statistical methods": "Methods, and the paragraph that opens each family",
    "28, ancillary analyses": "Exploratory results",
}


def document(
    outcome: Outcome, supplements: Supplements, verdict: Verdict, authors: list[str], companion: str
) -> Document:
    """`companion` names the CSV that has all the rows of a long family."""
    plan, state = outcome.plan, outcome.state
    opening = "" if state.results else "There are no results yet. "
    opening += "Every decision here is recomputed from the study's ledger."
    blocks: list[Block] = [
        Banner(
            verdict.verdict,
            " ".join([opening, verdicts.meaning(verdict), *verdict.on_trust]),
            verdict.verdict.capitalize(),
        ),
        *verdicts.findings(verdict.findings),
        *([DocumentParagraph(plan.description)] if plan.description else []),
        verdicts.families(verdict.families, pending=verdict.pending),
        DocumentParagraph(str(outcome.bound)),
        Heading("Results"),
    ]
    if results.is_long(outcome):
        blocks.append(
            DocumentParagraph(
                f"Long tables show their top rows. Every row is in {companion}, which is part of this report."
            )
        )
    for stage in outcome.stages:
        blocks += _stage(outcome, supplements, stage)
    blocks += [
        Heading("Exploratory results"),
        *_exploratory(outcome),
        Heading("Stopping"),
        *(
            DocumentParagraph(f"{plan_text.stopping(each.stage)} {history.stopping_observed(each)}")
            for each in outcome.stages
        ),
        Heading("Deviations and amendments"),
        *history.deviations(outcome, verdict),
        Heading("Methods"),
        DocumentParagraph(methods.paragraph(outcome, verdict)),
        Heading("Provenance"),
        verdicts.hashes(verdict),
        *registration.commitments(state.in_force.record),
        Heading("Analyses", 3),
        *history.runs(state.ledger),
        Heading("Timeline", 3),
        figures.timeline(state.ledger),
        history.timeline(state.ledger),
        *_consort(outcome),
        DocumentParagraph(
            "To check this report, run `ledger verify` on the study; do not take this page's word. "
            f"{verdicts.basis(verdict)}"
        ),
    ]
    return Document(plan.title, ", ".join(authors), blocks)


def _consort(outcome: Outcome) -> Iterator[Block]:
    """For a clinical trial, which the plan's own words must show it to be."""
    plan = outcome.plan
    text = " ".join([plan.title, plan.description or "", *plan.notes, *plan.notes.values()])
    if _OF_A_TRIAL.search(text) and not results.is_long(outcome):
        yield Heading("Where this report answers CONSORT 2025")
        yield Bullets([Bullet(f"{section}.", f"Item {item}") for item, section in _CONSORT.items()])


def _stage(outcome: Outcome, supplements: Supplements, stage: Progress) -> Iterator[Block]:
    if origin := history.origin(outcome, stage.stage):
        yield DocumentParagraph(origin)
    if stage.stage.id and not stage.results:
        yield DocumentParagraph(f"Stage {stage.stage.id} is pending: it is registered, and has no results.")
    for each in outcome.families_of(stage):
        yield from _family(outcome, each, supplements[each.family.id])
        if any(each is plotted for plotted in outcome.families[:_MOST_PLOTTED]):
            yield from figures.of_family(outcome, each)


def _family(outcome: Outcome, each: FamilyOutcome, supplement: Supplement) -> Iterator[Block]:
    family, described = each.family, supplement.local_fdr
    stage = each.stage.stage
    yield Heading(f"Family {family.id}" + (f", in stage {stage.id}" if stage.id else ""), 3)
    purpose = "" if each.evidence == "estimate" else " as confirmatory"
    since = f"Registered{purpose} on {history.when(outcome.state.since(stage))} UTC."
    if family.id in outcome.state.enrolled.ids:
        since += " Hypotheses were enrolled in it on the dates in the timeline."
    yield DocumentParagraph(" ".join([since, *plan_text.family_sentences(family, outcome.roster), *_remarks(each)]))
    if len(each.span) and not each.is_pending:
        yield results.family_table(outcome, each, described.by_test if described else None)
    if described:
        share = digits.Manner(2, 2).probability(described.null_share, marks=[1.0])
        yield DocumentParagraph(
            f"As description only, with no guarantee: the share of true nulls is estimated at {share} or less, and "
            "each test's local FDR estimates the chance that a test with its p-value is a true null."
        )
    yield from results.selective_intervals(outcome, each, supplement.selective_intervals)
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
        yield DocumentParagraph(
            "These were not registered as tests. They are uncorrected here, and need new data to confirm them."
        )
    yield from tables
    absent = [name for name in outcome.plan.exploratory if not (outcome.exploratory["id"] == name).any()]
    if absent or not tables:
        yield DocumentParagraph(
            f"No result was recorded for {some(absent, most=50)}." if absent else "None was recorded."
        )
