"""The complete report."""

import re
from collections.abc import Iterator

import numpy as np

from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.decide.stages import Progress
from ledger.grammar import some
from ledger.model.verdict import Verdict
from ledger.report.digits import PValueFormat
from ledger.report.document import Banner, Block, Bullet, Bullets, Document, DocumentParagraph, Heading
from ledger.report.study import deviations, figures, history, methods, plan_text, registration, results
from ledger.report.study.supplements import LocalFdr, Supplement, Supplements
from ledger.report.verdict import verdicts

_MOST_PLOTTED = 8  # families
_MOST_STEPS = 100  # of the order in which a level moved
_WORD_OF_A_TRIAL = re.compile(
    r"""\b(?:
        trial | rct | placebo | consort
      | nct\d{8} | isrctn\d* | eudract  # its registry
      | phase[ ](?:[1-4]|i+)[ab]?       # phase 3, phase IIb
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_SECTION_BY_CONSORT_ITEM = {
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
    blocks: list[Block] = [
        *_summary(outcome, verdict),
        Heading("Results"),
        *_results(outcome, supplements, companion),
        Heading("Exploratory results"),
        *_exploratory(outcome),
        Heading("Stopping"),
        *_stopping(outcome),
        Heading("Deviations and amendments"),
        *deviations.section(outcome, verdict),
        Heading("Methods"),
        DocumentParagraph(methods.paragraph(outcome, verdict)),
        Heading("Provenance"),
        *_provenance(outcome, verdict),
        *_consort(outcome),
        DocumentParagraph(
            "To check this report, run `ledger verify` on the study; do not take this page's word. "
            f"{verdicts.basis(verdict)}"
        ),
    ]
    return Document(outcome.plan.title, ", ".join(authors), blocks)


def _summary(outcome: Outcome, verdict: Verdict) -> Iterator[Block]:
    sentences = [] if outcome.state.results else ["There are no results yet."]
    sentences += ["Every decision here is recomputed from the study's ledger.", verdicts.meaning(verdict)]
    sentences += verdict.on_trust
    yield Banner(verdict.verdict, " ".join(sentences), verdict.verdict.capitalize())
    yield from verdicts.findings(verdict.findings)
    if outcome.plan.description:
        yield DocumentParagraph(outcome.plan.description)
    yield verdicts.families(verdict.families, pending=verdict.pending)
    yield DocumentParagraph(str(outcome.bound))


def _results(outcome: Outcome, supplements: Supplements, companion: str) -> Iterator[Block]:
    if results.is_long(outcome):
        yield DocumentParagraph(
            f"Long tables show their top rows. Every row is in {companion}, which is part of this report."
        )
    plotted_ids = {family.family.id for family in outcome.families[:_MOST_PLOTTED]}
    for progress in outcome.stages:
        yield from _opening_of_a_stage(outcome, progress)
        for family in outcome.families_of(progress):
            yield from _family(outcome, family, supplements[family.family.id])
            if family.family.id in plotted_ids:
                yield from figures.of_family(outcome, family)


def _opening_of_a_stage(outcome: Outcome, progress: Progress) -> Iterator[Block]:
    if origin := history.origin(outcome, progress.stage):
        yield DocumentParagraph(origin)
    if progress.stage.id and not progress.results:
        yield DocumentParagraph(f"Stage {progress.stage.id} is pending: it is registered, and has no results.")


def _family(outcome: Outcome, family: FamilyOutcome, supplement: Supplement) -> Iterator[Block]:
    planned = family.family
    stage_id = family.stage.stage.id
    in_stage = f", in stage {stage_id}" if stage_id else ""
    yield Heading(f"Family {planned.id}{in_stage}", 3)
    sentences = [
        *_when_registered(outcome, family),
        *plan_text.family_sentences(planned, outcome.roster),
        *_what_happened(family),
        *_how_to_read(family),
    ]
    yield DocumentParagraph(" ".join(sentences))
    if len(family.span) and not family.is_pending:
        yield results.family_table(outcome, family, supplement.local_fdr)
    if supplement.local_fdr:
        yield _about_local_fdr(supplement.local_fdr)
    if supplement.selective_intervals:
        yield from results.selective_intervals(outcome, family, supplement.selective_intervals)
    yield from results.branches_table(family)
    yield from results.looks_table(outcome, family)
    yield from registration.hypotheses(planned, outcome.roster, only_if_described=True)


def _when_registered(outcome: Outcome, family: FamilyOutcome) -> Iterator[str]:
    purpose = "" if family.evidence == "estimate" else " as confirmatory"
    registered_at = history.when(outcome.state.since(family.stage.stage))
    yield f"Registered{purpose} on {registered_at} UTC."
    if family.family.id in outcome.state.enrolled.ids:
        yield "Hypotheses were enrolled in it on the dates in the timeline."


def _what_happened(family: FamilyOutcome) -> Iterator[str]:
    if family.started and not family.is_open:
        yield "The gate has not opened, so none was tested, and these values confirm nothing."
    if family.stage.results and not family.started:
        yield "That look has not been taken, so none was tested."
    if family.started and 0 < family.ruling.gate.share < 1:
        yield f"The gate leaves it a share {family.ruling.gate.share:.4g} of its level."
    rejected_by_an_earlier_value = family.rejected & (family.value_looks != family.deciding_looks)
    for index in np.flatnonzero(rejected_by_an_earlier_value).tolist():
        yield (
            f"The share of {family.family.listed[index].id} grew at look {family.deciding_looks[index]}, "
            f"so its last value, of look {family.value_looks[index]}, faced a new boundary."
        )
    for track in family.schedule.tracks:
        for boundary in track.lowered_boundaries(family.family.working_level):
            yield (
                f"At the sizes observed, {boundary.as_given:.4g} at look {boundary.look} would overspend, "
                f"and was lowered to {boundary.as_used:.4g}."
            )
    if len(family.rejection_order):
        first_ids = family.values["id"].gather(family.rejection_order[:_MOST_STEPS])
        steps = some(first_ids, total=len(family.rejection_order), most=_MOST_STEPS, separator=", then ")
        yield f"The level moved in this order: {steps}."


def _how_to_read(family: FamilyOutcome) -> Iterator[str]:
    if family.family.online or family.family.method.is_tied_to_level:
        yield "Its adjusted values have meaning only against the registered level."
    if family.evidence == "e" and family.started:
        yield "Adjusted values are on the scale of 1/e."
    if "p_text" in family.values and family.values["p_text"].str.contains("^[<>n]").any():
        yield (
            "A p-value given as below a bound counts as that bound; one given as above a bound, or as ns, "
            "counts as missing."
        )


def _about_local_fdr(local_fdr: LocalFdr) -> DocumentParagraph:
    share = PValueFormat(decimals=2, small_decimals=2).show(local_fdr.null_share, cutoffs=[1.0])
    return DocumentParagraph(
        f"As description only, with no guarantee: the share of true nulls is estimated at {share} or less, and "
        "each test's local FDR estimates the chance that a test with its p-value is a true null."
    )


def _exploratory(outcome: Outcome) -> Iterator[Block]:
    tables = list(results.exploratory_table(outcome))
    if tables:
        yield DocumentParagraph(
            "These were not registered as tests. They are uncorrected here, and need new data to confirm them."
        )
    yield from tables
    absent = [name for name in outcome.plan.exploratory if not (outcome.exploratory["id"] == name).any()]
    if absent:
        yield DocumentParagraph(f"No result was recorded for {some(absent, most=50)}.")
    elif not tables:
        yield DocumentParagraph("None was recorded.")


def _stopping(outcome: Outcome) -> Iterator[Block]:
    for progress in outcome.stages:
        yield DocumentParagraph(f"{plan_text.stopping(progress.stage)} {history.stopping_observed(progress)}")


def _provenance(outcome: Outcome, verdict: Verdict) -> list[Block]:
    state = outcome.state
    return [
        verdicts.hashes(verdict),
        registration.commitments(state.in_force.record),
        Heading("Analyses", 3),
        history.analyses(state.ledger),
        Heading("Timeline", 3),
        figures.timeline(state.ledger),
        history.timeline(state.ledger),
    ]


def _consort(outcome: Outcome) -> Iterator[Block]:
    """Only a clinical trial has this section, and the plan's own words must show it to be one."""
    plan = outcome.plan
    words = " ".join([plan.title, plan.description or "", *plan.notes, *plan.notes.values()])
    if _WORD_OF_A_TRIAL.search(words) and not results.is_long(outcome):
        yield Heading("Where this report answers CONSORT 2025")
        yield Bullets([Bullet(f"{section}.", f"Item {item}") for item, section in _SECTION_BY_CONSORT_ITEM.items()])
