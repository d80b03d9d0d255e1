"""What a paper says of levels, procedures, family sizes, roles and the order of a hierarchy."""

import pytest
from paper_support import check, expect, hypotheses, knee_trial, paper, study, table
from support import family


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return knee_trial(tmp_path_factory)


@pytest.fixture(scope="module")
def under(tmp_path_factory):
    """Verifies a Methods sentence against one family of three, in which only the first test is rejected."""
    labs = {}
    rows = [["Recall", "0.0007"], ["Reading speed", "0.243"], ["Spelling", "0.618"]]
    named = hypotheses(recall="Recall", speed="Reading speed", spelling="Spelling")
    values = {"recall": 0.0007, "speed": 0.243, "spelling": 0.618}

    def verify(procedure, sentence, level=0.05):
        if (procedure, level) not in labs:
            labs[procedure, level] = study(tmp_path_factory, family(procedure, named, level=level), values=values)
        return check(labs[procedure, level], paper(table(["Outcome", "P"], rows), methods=sentence))

    return verify


LEVELS = [
    ("The significance level was 0.05.", "verified"),
    ("We tested at the 5% level.", "verified"),
    ("We tested at the five per cent level.", "verified"),
    ("The threshold for significance was 0.05/3.", "verified"),
    ("After Bonferroni correction, p < 0.0167 was considered significant.", "verified"),
    ("After Bonferroni correction, p < 0.017 was considered significant.", "verified"),
    ("The family-wise alpha was 0.025, one-sided.", "verified"),
    ("Ten per cent of the pupils changed school.", "verified"),
    ("The significance level was 0.10.", "level-changed"),
    ("Alpha was set at .01.", "level-changed"),
    ("We used α = 0.1 throughout.", "level-changed"),
    ("We tested at the ten per cent level.", "level-changed"),
    ("We controlled the family-wise error rate at 10%.", "level-changed"),
    ("P values below 0.10 were considered significant.", "level-changed"),
]


@pytest.mark.parametrize(("sentence", "expected"), LEVELS)
def test_the_level(under, sentence, expected):
    expect(under("bonferroni", sentence), expected)


def test_a_threshold_divided_by_too_few_tests(under):
    expect(under("bonferroni", "The threshold for significance was 0.05/2."), "level-changed")


@pytest.mark.parametrize(
    ("words", "expected"), [("ten per cent", "verified"), ("10%", "verified"), ("five per cent", "level-changed")]
)
def test_a_false_discovery_rate(under, words, expected):
    expect(under("bh", f"We controlled the false discovery rate at {words}.", level=0.1), expected)


PROCEDURES = [
    ("holm", "Holm's method", "verified"),
    ("holm", "the Holm–Bonferroni method", "verified"),
    ("holm", "the Bonferroni-Holm method", "verified"),
    ("holm", "the sequential Bonferroni method", "verified"),
    ("holm", "the step-down Bonferroni method", "verified"),
    ("bh", "the Benjamini–Hochberg procedure", "verified"),
    ("bh", "the procedure of Benjamini and Hochberg (1995)", "verified"),
    ("bh", "the false discovery rate", "verified"),
    ("bh", "the BH procedure", "verified"),
    ("holm", "the Bonferroni method", "procedure-changed"),
    ("holm", "Hochberg's method", "procedure-changed"),
    ("holm", "the Benjamini–Hochberg procedure", "procedure-changed"),
    ("holm", "the false discovery rate", "procedure-changed"),
    ("bonferroni", "the Holm–Bonferroni method", "procedure-changed"),
    ("bonferroni", "the Šidák correction", "procedure-changed"),
    ("bh", "the Benjamini–Yekutieli procedure", "procedure-changed"),
    ("bh", "Hochberg's method", "procedure-changed"),
]


@pytest.mark.parametrize(("procedure", "name", "expected"), PROCEDURES)
def test_a_procedure_by_any_of_its_names(under, procedure, name, expected):
    expect(under(procedure, f"We corrected for multiple testing with {name}."), expected)


CORRECTIONS = [
    ("No correction was made for multiple comparisons.", "procedure-changed"),
    ("Exploratory analyses were not corrected for multiple comparisons.", "verified"),
    ("We used Holm's method rather than the Bonferroni correction.", "verified"),
    ("We applied Holm's correction across the three outcomes.", "verified"),
    ("P values were Holm-corrected for 3 comparisons.", "verified"),
    ("Two teachers marked each of the four tests.", "verified"),
    ("We applied Holm's correction across the two outcomes.", "family-changed"),
    ("P values were Holm-corrected for 5 comparisons.", "family-changed"),
]


@pytest.mark.parametrize(("sentence", "expected"), CORRECTIONS)
def test_what_was_corrected_and_for_how_many_tests(under, sentence, expected):
    expect(under("holm", sentence), expected)


ROLES = [
    ("The primary outcomes were knee pain, walking distance and sleep quality.", "verified"),
    ("Grip strength and fatigue were secondary outcomes.", "verified"),
    ("Knee pain was a primary outcome, and fatigue a secondary one.", "verified"),
    ("Grip strength was measured in primary care.", "verified"),
    ("Knee pain was assessed in secondary care.", "verified"),
    ("Fatigue was rated by primary school teachers.", "verified"),
    ("We excluded people with knee pain secondary to a fracture.", "verified"),
    ("We used Holm's method for the primary outcomes and Benjamini–Hochberg for the secondary outcomes.", "verified"),
    ("The primary outcomes were corrected with the Benjamini–Hochberg procedure.", "procedure-changed"),
    ("Grip strength was a primary outcome.", "family-changed grip"),
    ("Our primary endpoint was grip strength.", "family-changed grip"),
    ("Sleep quality was a secondary outcome.", "family-changed sleep"),
    ("Secondary outcomes were grip strength, fatigue and walking distance.", "family-changed walking"),
    ("Fatigue was an exploratory outcome.", "family-changed fatigue"),
    ("Sleep quality was a post hoc outcome.", "family-changed sleep"),
]


@pytest.mark.parametrize(("sentence", "expected"), ROLES)
def test_roles(trial, sentence, expected):
    expect(check(trial, paper(methods=sentence)), expected)


@pytest.fixture(scope="module")
def sequence(tmp_path_factory):
    """The second test fails, so the third is never reached."""
    named = hypotheses(relapse="Relapse", admission="Hospital admission", itch="Itching")
    values = {"relapse": 0.0023, "admission": 0.184, "itch": 0.0067}
    return study(tmp_path_factory, family("fixed-sequence", named), values=values)


STEPS = table(
    ["Outcome", "P", "Decision"],
    [["Relapse", "0.0023", "Significant"], ["Hospital admission", "0.184", "NS"], ["Itching", "0.0067", "Not tested"]],
)
IN_SEQUENCE = [
    ("methods", "Outcomes were tested in a fixed order: relapse, hospital admission, then itching.", "verified"),
    ("methods", "Outcomes were tested in a fixed order: relapse, itching, then hospital admission.", "family-changed"),
    ("methods", "The testing hierarchy was itching, followed by relapse and hospital admission.", "family-changed"),
    ("methods", "Nurses recorded itching, hospital admission and relapse.", "verified"),
    ("methods", "We used a hierarchical testing procedure.", "verified"),
    ("results", "Itching was not formally tested.", "verified"),
    ("results", "The result for itching is exploratory (p = 0.0067).", "verified"),
    ("results", "Itching was less common (nominal p = 0.0067).", "verified"),
    ("results", "Itching was significantly less common.", "decision-mismatch itch"),
    ("abstract", "Itching was less common (p = 0.0067).", "correction-missing itch"),
    ("results", "Hospital admission was not formally tested.", "decision-mismatch admission"),
    ("results", "Hospital admission was an exploratory outcome.", "family-changed admission"),
]


@pytest.mark.parametrize(("section", "sentence", "expected"), IN_SEQUENCE)
def test_a_hierarchy(sequence, section, sentence, expected):
    expect(check(sequence, paper(STEPS, **{section: sentence})), expected)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The significance level was 0.10.", "level-changed"),
        ("The overall significance level of the study was 0.10.", "verified"),
    ],
)
def test_the_sum_of_two_families_levels_is_the_level_of_neither(trial, sentence, expected):
    expect(check(trial, paper(methods=sentence)), expected)


@pytest.mark.parametrize(
    "sentence",
    [
        "Sleep quality was analysed post hoc.",
        "The analysis of sleep quality was post hoc.",
        "Sleep quality was not prespecified.",
    ],
)
def test_a_registered_outcome_said_to_be_an_afterthought(trial, sentence):
    expect(check(trial, paper(methods=sentence)), "family-changed sleep")
