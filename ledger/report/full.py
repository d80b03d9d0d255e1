"""The complete report."""

from collections.abc import Iterator

from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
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
    stage = "" if standing.results else "There are no results yet. "
    blocks: list[Block] = [
        Banner(
            verdict.verdict,
            f"{stage}Every decision here is recomputed from the study's ledger. {verdicts.meaning(verdict)}",
            verdict.verdict.capitalize(),
        ),
        *verdicts.findings(verdict.findings),
        *([Paragraph(plan.description)] if plan.description else []),
        verdicts.families(verdict.families),
        Paragraph(str(outcome.bound)),
        Heading("Results"),
    ]
    if results.is_long(outcome):
        blocks.append(
            Paragraph(f"Long tables show their top rows. Every row is in {companion}, which is part of this report.")
        )
    for index, each in enumerate(outcome.families):
        blocks += _family(outcome, each)
        blocks += figures.of_family(outcome, each) if index < _MOST_PLOTTED else []
    blocks += [
        Heading("Exploratory results"),
        *_exploratory(outcome),
        Heading("Stopping"),
        Paragraph(f"{words.stopping(plan)} {history.stopping_observed(outcome)}"),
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


def _family(outcome: Outcome, each: FamilyOutcome) -> Iterator[Block]:
    family, described = each.family, results.described(each)
    yield Heading(f"Family {family.id}", 3)
    since = f"Registered as confirmatory on {history.when(outcome.standing.since)} UTC."
    if family.id in outcome.standing.enrolled.ids:
        since += " Hypotheses were enrolled in it on the dates in the timeline."
    yield Paragraph(" ".join([since, *words.family_sentences(family, outcome.roster), *_remarks(each)]))
    if len(each.span):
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
    if len(each.rejection_order):
        ids = each.values["id"].gather(each.rejection_order[:100])
        yield f"The level moved in this order: {some(ids, len(each.rejection_order), 100, ', then ')}."
    if family.online or family.method.shape == "tree" or family.procedure == "bky":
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
    sentences = [
        f"The hypotheses, error criteria and stopping rule were frozen on {standing.since.record.time[:10]} "
        f"with study-ledger (plan SHA-256 {standing.in_force.hash})."
    ]
    if standing.in_force is not standing.root:
        sentences.append(f"That plan amends the one first frozen on {standing.root.record.time[:10]}.")
    if standing.plan.prior_data != "none":
        sentences.append(words.PRIOR_DATA[standing.plan.prior_data])
    for each in outcome.families:
        family, method = each.family, each.family.method
        gate = f", tested only if every hypothesis of the {family.after} family was rejected" if family.after else ""
        source = method.source.partition("; weights")[0] if outcome.roster.weights[family.id] is None else method.source
        criterion = words.CRITERIA[str(family.criterion)]
        how = f"we controlled the {criterion} at {words.level(family.level)} with {method.title} ({source})"
        if method.criterion == "per-test":
            how = f"each test was at {words.level(family.level)}, uncorrected"
        assuming = (
            ""
            if family.dependence == "arbitrary"
            else f", assuming {'independence' if family.dependence == 'independent' else 'positive dependence'}"
        )
        sentences.append(f"In the {family.id} family ({count(each.m, 'test')}{gate}), {how}{assuming}.")
    departed = {finding.code for finding in verdict.findings if finding.severity == "qualifies"}
    stopping = words.stopping(outcome.plan)
    if "stopping-violated" in departed:
        stopping = f"The planned stopping rule, which was not kept, was this. {stopping}"
    sentences += [stopping, str(outcome.bound), _completeness(outcome)]
    if deviations := sum(finding.severity == "qualifies" and bool(finding.problem) for finding in verdict.findings):
        sentences.append(
            f"We disclose {count(deviations, 'deviation')} from the plan, which may weaken these guarantees."
        )
    else:
        sentences.append("No deviation from the plan bears on any decision.")
    return " ".join(sentences)


def _completeness(outcome: Outcome) -> str:
    if not outcome.standing.results:
        return "There are no results yet."
    blanks = sum(int((~numbers.given(family.values, family.evidence)).sum()) for family in outcome.families)
    if blanks:
        return f"Every registered test is listed; {blanks:,} of them had no value."
    return "Every registered test is reported."
