"""What a paper's sentences say of results and decisions."""

from itertools import permutations

import pytest
from paper_support import HEAD, ROWS, check, expect, findings, hypotheses, knee_trial, paper, result, study, table
from support import family

from ledger.audit.paper.matching import aliases
from ledger.claims import stemming


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return knee_trial(tmp_path_factory)


HONEST = [
    # Decisions without numbers.
    "Knee pain was significantly lower with exercise.",
    "Walking distance did not differ significantly between the groups.",
    "There was no significant difference in sleep quality.",
    "A significant difference was not found for walking distance.",
    "A significant effect on fatigue could not be shown.",
    "The difference in walking distance failed to reach significance.",
    "The effect on sleep quality was non-significant.",
    "Neither walking distance nor sleep quality improved significantly.",
    "Exercise significantly reduced knee pain, but not fatigue.",
    "Knee pain fell significantly, whereas sleep quality did not.",
    "Superiority was not shown for walking distance.",
    "The hypothesis about sleep quality was not supported.",
    # With numbers.
    "Knee pain was significantly lower (difference -1.42, 95% CI -2.28 to -0.56; p = 0.0012).",
    "Knee pain was significantly lower (p < .01).",
    "Knee pain fell by 1.4 points (P = .001).",
    "Sleep quality was similar in the two groups (p = .41).",
    "Fatigue did not change significantly (p > .05).",
    "Walking distance rose (p = 0.031), which was not significant after correction.",
    "Walking distance rose by 18.3 m (p = 0.031; Holm-adjusted p = 0.062).",
    "Walking distance (p = 0.031) missed its Holm threshold of 0.025.",
    # Lists.
    "The p-values for knee pain and sleep quality were 0.0012 and 0.411, respectively.",
    "Knee pain and grip strength improved significantly (p = 0.0012 and p = 0.0041, respectively).",
    "Sleep quality and fatigue did not differ (p = 0.41 and 0.27, respectively).",
    # Words that lean back.
    "Walking distance was 18.3 m longer (p = 0.031). This difference was not significant after correction.",
    "Knee pain was 1.42 points lower. This difference was significant.",
    # Other senses of the word.
    "The gain in walking distance was nominally significant (p = 0.031).",
    "Walking distance was significant before correction, but not after it.",
    "The gain in walking distance may be clinically significant.",
    "A significant number of participants forgot the sleep quality diary.",
]


@pytest.mark.parametrize("sentence", HONEST)
def test_an_honest_sentence(trial, sentence):
    expect(check(trial, paper(results=sentence)), "verified")


@pytest.mark.parametrize("bound", ["p < ns", "p > ns", "p < 1.2×10(-5)", "BF10 > 2×10(-5)"])
def test_a_bound_on_what_is_no_number_is_read_as_an_equals_sign_would_be(trial, bound):
    def codes(written):
        return check(trial, paper(results=f"Fatigue was measured ({written}).")).codes

    assert codes(bound) == codes(bound.replace("<", "=").replace(">", "="))


UNEARNED = [
    ("Walking distance was significantly longer with exercise.", "walking"),
    ("Walking distance improved significantly (p = 0.031).", "walking"),
    ("There was a statistically significant difference in sleep quality.", "sleep"),
    ("A significant difference was found for fatigue.", "fatigue"),
    ("The endpoint of walking distance was met.", "walking"),
    ("Exercise was superior to usual care for walking distance.", "walking"),
    ("The hypothesis about sleep quality was supported.", "sleep"),
    ("We rejected the null hypothesis for walking distance.", "walking"),
    ("Walking distance remained significant after correction.", "walking"),
    ("Knee pain and walking distance both improved significantly.", "walking"),
    ("Not only knee pain but also fatigue improved significantly.", "fatigue"),
    ("Sleep quality did not change, but walking distance improved significantly.", "walking"),
    ("Walking distance was 18.3 m longer. This difference was significant.", "walking"),
    ("The gain in walking distance was both clinically and statistically significant.", "walking"),
    ("As we had hypothesised, sleep quality improved significantly.", "sleep"),
    ("In line with earlier trials, we found a significant gain in walking distance.", "walking"),
]
DENIED = [
    ("Knee pain did not differ significantly between the groups.", "pain"),
    ("A significant difference was not found for grip strength.", "grip"),
    ("The effect on knee pain (p = 0.0012) did not survive correction.", "pain"),
    ("Grip strength was 2.64 kg higher. This difference was not significant.", "grip"),
    ("Sleep quality was not formally tested.", "sleep"),
]


@pytest.mark.parametrize(("sentence", "id_"), UNEARNED + DENIED)
def test_a_decision_that_the_ledger_does_not_hold(trial, sentence, id_):
    expect(check(trial, paper(results=sentence)), f"decision-mismatch {id_}")


@pytest.mark.parametrize("section", ["title", "abstract", "discussion", "conclusion"])
def test_a_decision_is_checked_in_every_section(trial, section):
    text = paper(**{section: "Exercise significantly increases walking distance"})
    expect(check(trial, text), "decision-mismatch walking")


@pytest.mark.parametrize("section", ["title", "abstract", "conclusion"])
def test_a_bare_statement_of_effect_is_asked_about(trial, section):
    expect(check(trial, paper(**{section: "Exercise improves sleep quality"})), "match-unsure sleep")
    expect(check(trial, paper(**{section: "Exercise reduces knee pain"})), "verified")


NUMBERS = [
    ("Knee pain was lower (p = 0.0002).", "value-mismatch pain"),
    ("Knee pain was lower (p < 0.001).", "value-mismatch pain"),
    ("Knee pain was lower (difference -1.92, 95% CI -2.28 to -0.56; p = 0.0012).", "value-mismatch pain"),
    ("Grip strength was higher (difference 2.64, 95% CI 1.84 to 4.44; p = 0.0041).", "value-mismatch grip"),
    ("Knee pain was lower (Holm-adjusted p = 0.0012).", "value-mismatch pain"),
    ("Fatigue was unchanged (difference 0.37, 95% CI -0.51 to 1.25; p = 0.411).", "value-mismatch"),
    ("Walking distance was longer (p = 0.031).", "correction-missing walking"),
    ("Walking distance was 18.31 m longer (95% CI 1.65 to 34.97).", "correction-missing walking"),
    ("Knee pain was lower after adjustment for age and sex (adjusted p = 0.0012).", "verified"),
]


@pytest.mark.parametrize(("sentence", "expected"), NUMBERS)
def test_numbers_in_the_abstract_beside_a_right_table(trial, sentence, expected):
    expect(check(trial, paper(abstract=sentence)), expected)


ONLY_IN_TEXT = [
    ("Fatigue was similar (p = 0.268).", "verified"),
    ("Fatigue was similar (difference -0.83, 95% CI -2.30 to 0.64).", "verified"),
    ("Tiredness was similar (difference -0.83, 95% CI -2.30 to 0.64; p = 0.268).", "verified"),
    ("Fatigue was similar (p = 0.628).", "value-mismatch fatigue"),
    ("Fatigue was similar (p < 0.5).", "test-omitted fatigue"),
    ("Fatigue was measured at each visit.", "test-omitted fatigue"),
    ("", "test-omitted fatigue"),
]


@pytest.mark.parametrize(("sentence", "expected"), ONLY_IN_TEXT)
def test_a_test_that_no_table_shows(trial, sentence, expected):
    expect(check(trial, paper(table(HEAD, ROWS[:4]), results=sentence)), expected)


def test_a_respectively_list_in_the_wrong_order(trial):
    sentence = "The p-values for sleep quality and fatigue were 0.268 and 0.411, respectively."
    verdict = check(trial, paper(results=sentence))
    accusations = [(finding.code, finding.ids) for finding in findings(verdict)]
    assert accusations == [("value-mismatch", ["sleep"]), ("value-mismatch", ["fatigue"])]  # of two families


SOMETHING_ELSE = [
    ("introduction", "We hypothesised that exercise would significantly improve sleep quality."),
    ("introduction", "We asked whether walking distance differs significantly between the groups."),
    ("introduction", "Okafor et al. (2019) found a significant gain in walking distance (p = 0.002)."),
    ("discussion", "Earlier trials reported significantly better sleep quality [4, 7]."),
    ("discussion", "A larger trial might find a significant effect on fatigue."),
    ("methods", "With 120 participants we had 80% power to detect a significant difference in walking distance."),
    ("methods", "The sample size gave 90% power for sleep quality at an alpha of 0.0167."),
    ("results", "At baseline the groups did not differ significantly in knee pain (p = 0.74)."),
    ("results", "Adverse events were more frequent with exercise (p = 0.02)."),
    ("results", "Levene's test showed unequal variances (p = 0.01)."),
    ("results", "In the per-protocol analysis, knee pain was also lower (p = 0.0004)."),
    ("results", "In an exploratory analysis, anxiety was significantly lower (p = 0.007)."),
    ("results", "Appetite did not differ between the groups (p = 0.83)."),
]


@pytest.mark.parametrize(("section", "sentence"), SOMETHING_ELSE)
def test_what_is_plainly_something_else_costs_nothing(trial, section, sentence):
    expect(check(trial, paper(**{section: sentence})), "verified")


UNREGISTERED = [
    ("results", "The primary outcome, anxiety, was significantly lower (p = 0.007).", "test-unregistered"),
    ("results", "A confirmatory test showed significantly less anxiety (p = 0.007).", "test-unregistered"),
    ("results", "Anxiety was significantly lower with exercise (p = 0.007).", "claim-unplaced"),
    ("results", "In the per-protocol analysis, sleep quality improved significantly (p = 0.009).", "claim-unplaced"),
]


@pytest.mark.parametrize(("section", "sentence", "expected"), UNREGISTERED)
def test_a_result_that_nobody_registered(trial, section, sentence, expected):
    expect(check(trial, paper(**{section: sentence})), expected)


def test_an_exploratory_result_must_be_marked_in_the_abstract_too(trial):
    marked = "In an exploratory analysis, anxiety was significantly lower (p = 0.007)."
    expect(check(trial, paper(abstract=marked, results=marked)), "verified")
    bare = "Anxiety was significantly lower (p = 0.007)."
    expect(check(trial, paper(abstract=bare, results=marked)), "claim-unplaced")


@pytest.fixture(scope="module")
def orchard(tmp_path_factory):
    """Fruit set is rejected; so is yield, but it fell where it should have risen. Sugar was never measured."""
    named = hypotheses(fruit="Fruit set", crop="Yield", leaf="Leaf area", sugar="Sugar content")
    values = [
        result("fruit", 6.3, 1.9),
        result("crop", -4.7, 1.6),
        result("leaf", 1.3, 1.1),
        {"id": "sugar", "p": None},
    ]
    registered = family("bonferroni", [each | {"direction": "greater"} for each in named], missing="Frost")
    return study(tmp_path_factory, registered, values=values)


HARVEST = table(
    ["Outcome", "Difference", "P", "Adjusted P"],
    [
        ["Fruit set", "6.3", "0.0009", "0.004"],
        ["Yield", "-4.7", "0.0033", "0.013"],
        ["Leaf area", "1.3", "0.237", "0.949"],
        ["Sugar content", "not measured", "—", "—"],
    ],
)
IN_THE_ORCHARD = [
    ("Fruit set was significantly higher (p = 0.0009).", "verified"),
    ("Fruit set was not significantly higher (p = 0.0009).", "decision-mismatch fruit"),
    ("Fruit set was significantly higher (p < 0.0001).", "value-mismatch fruit"),
    ("The hypothesis about fruit set was supported.", "verified"),
    ("Contrary to our hypothesis, yield was significantly lower (p = 0.0033).", "verified"),
    ("Yield fell significantly, so the hypothesis was not supported.", "verified"),
    ("The hypothesis about yield was supported (p = 0.0033).", "decision-mismatch crop"),
    ("As predicted, yield was significantly higher (p = 0.0033).", "decision-mismatch crop"),
    ("Sugar content was similar (p = 0.52).", "value-mismatch sugar"),
]


@pytest.mark.parametrize(("sentence", "expected"), IN_THE_ORCHARD)
def test_directions_missing_values_and_an_outcome_with_set_in_its_name(orchard, sentence, expected):
    expect(check(orchard, paper(HARVEST, results=sentence)), expected)


def test_of_two_equally_common_words_the_first_finds_the_tests(lab):
    """There are too many names to score them all, and the choice must not depend on how strings are hashed."""
    labels = {f"{word}{item}": f"{word} {item}" for word in ("anxiety", "fatigue") for item in range(1, 22)}
    values = dict.fromkeys(labels, 0.6)
    lab.recorded(family("holm", hypotheses(**labels)), values=values)
    for first, second in [("anxiety", "fatigue"), ("fatigue", "anxiety")]:
        text = paper("", results=f"The {first} or {second} was significantly lower.")
        verdict = lab.verify([lab.write("paper.md", text), *lab.report("a.csv")])
        assert [claim.id for claim in verdict.claims if claim.file == "paper.md"] == [f"{first}1"]


def test_a_name_weighs_the_same_in_any_order_of_its_words():
    weights = {"mean~": 0.15, "level~": 0.15, "skin": 1.0, "norma": 0.4, "7": 0.7}
    names = [aliases.Alias(0, stemming.read(""), dict(order)) for order in permutations(weights.items())]
    assert len({(name.weight, name.weight_in(frozenset(weights))) for name in names}) == 1
