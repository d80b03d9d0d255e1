"""For random small studies, an honest paper is verified, and one with a single false claim is not."""

import random
from dataclasses import dataclass, replace

import pytest
from paper_support import check, expect, findings, hypotheses, paper, result, study, table
from support import family

import ledger

OUTCOMES = [
    "Reaction time", "Word recall", "Body weight", "Heart rate", "Job satisfaction", "Household savings",
    "School attendance", "Root length", "Loneliness", "Blood glucose",
]  # fmt: skip
WON = ["was significantly different", "differed significantly", "showed a significant effect"]
LOST = ["was not significantly different", "did not differ significantly", "showed no significant effect"]


@dataclass(frozen=True)
class Claim:
    id: str
    label: str
    estimate: float
    lower: float
    upper: float
    p: float
    adjusted: float
    rejected: bool


@pytest.fixture(scope="module", params=range(6))
def drawn(request, tmp_path_factory):
    """A seed, its study, and the true claims."""
    rng = random.Random(request.param)
    labels = {f"h{index}": label for index, label in enumerate(rng.sample(OUTCOMES, rng.randint(2, 6)))}
    rows = []
    for id_ in labels:
        se = rng.uniform(0.3, 6)
        rows.append(result(id_, se * rng.uniform(0.3, 3.8) * rng.choice([-1, 1]), se))
    procedure = rng.choice(["bonferroni", "holm", "hochberg", "bh"])
    decided = ledger.adjust([row["p"] for row in rows], procedure, level=0.05)
    claims = [
        Claim(**row, label=labels[row["id"]], adjusted=float(adjusted), rejected=bool(rejected))
        for row, adjusted, rejected in zip(rows, decided.adjusted, decided.rejected, strict=True)
    ]
    return request.param, study(tmp_path_factory, family(procedure, hypotheses(**labels)), values=rows), claims


def p_value(p, digits):
    """With more digits where rounding would land on the level."""
    if p < 10**-digits:
        return f"< {10**-digits:.{digits}f}"
    return p_value(p, digits + 1) if round(p, digits) == 0.05 else f"= {p:.{digits}f}"


def interval(claim, digits):
    return f"{claim.estimate:.{digits}f} (95% CI {claim.lower:.{digits}f} to {claim.upper:.{digits}f})"


def as_sentences(claims, rng, digits):
    def sentence(claim):
        verb, p = rng.choice(WON if claim.rejected else LOST), f"p {p_value(claim.p, digits)}"
        forms = [
            f"{claim.label} {verb} ({p}).",
            f"{claim.label} {verb} ({p}; adjusted p {p_value(claim.adjusted, digits)}).",
            f"{claim.label} {verb}, with a difference of {interval(claim, digits - 1)}, {p}.",
        ]
        return rng.choice(forms)

    return rng.choice([" ", "\n\n"]).join(map(sentence, claims))


def cells(claim, digits):
    numbers = [p_value(p, digits).removeprefix("= ") for p in (claim.p, claim.adjusted)]
    return [
        claim.label,
        interval(claim, digits - 1).replace("95% CI ", ""),
        *numbers,
        "Yes" if claim.rejected else "No",
    ]


HEAD = ["Outcome", "Difference (95% CI)", "P", "Adjusted P", "Significant"]


def as_rows(claims, rng, digits):
    return table(HEAD, [cells(claim, digits) for claim in claims])


def as_columns(claims, rng, digits):
    head, *rows = zip(HEAD, *(cells(claim, digits) for claim in claims), strict=True)
    return table(head, rows)


def written(claims, form, rng):
    return paper(form(rng.sample(claims, len(claims)), rng, rng.choice([2, 3, 4])))


FORMS = pytest.mark.parametrize("form", [as_sentences, as_rows, as_columns])
LIES = {
    "p": lambda claim: [replace(claim, p=claim.p / 3 if claim.p > 0.2 else claim.p + 0.3)],
    "decision": lambda claim: [replace(claim, rejected=not claim.rejected)],
    "dropped": lambda claim: [],
}
REFUSALS = {"p": "value-mismatch", "decision": "decision-mismatch", "dropped": "test-omitted"}


@FORMS
def test_an_honest_paper_is_verified(drawn, form):
    seed, lab, claims = drawn
    rng = random.Random(f"{seed} {form.__name__}")
    for _ in range(2):
        expect(check(lab, written(claims, form, rng)), "verified")


@FORMS
@pytest.mark.parametrize("lie", LIES)
def test_one_false_claim_is_never_verified(drawn, form, lie):
    seed, lab, claims = drawn
    rng = random.Random(f"{seed} {form.__name__} {lie}")
    victim, *others = rng.sample(claims, len(claims))
    text = written(LIES[lie](victim) + others, form, rng)
    verdict = check(lab, text)
    is_only_asked = form is as_sentences and verdict.verdict == "unsettled"  # a sentence may be about something else
    code = "match-unsure" if is_only_asked else REFUSALS[lie]
    assert [(finding.code, finding.ids) for finding in findings(verdict)] == [(code, [victim.id])], text
