"""The same results in the layouts that journals use, honest and with one thing wrong."""

import pytest
from paper_support import HEAD, ROWS, TABLE, check, expect, knee_trial, paper, table

NAMES = [row[0] for row in ROWS]
RAW = [[name, p] for name, _, p, _ in ROWS]
ESTIMATES = [row[1].split()[0] for row in ROWS]
ERRORS = ["0.44", "8.50", "0.45", "0.92", "0.75"]
SURVIVES = [True, False, False, True, False]
DECISION_NOTE = "Only knee pain and grip strength were significant after correction."


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return knee_trial(tmp_path_factory)


def in_columns():
    head, *rows = zip(HEAD, *ROWS, strict=True)
    return table(head, rows)


def in_panels():
    rows = [row for name, *values in ROWS for row in ([f"**{name}**", "", "", ""], ["Exercise vs control", *values])]
    return table(["", *HEAD[1:]], rows)


def side_by_side():
    crude = [["-1.61", "0.0005"], ["14.02", "0.118"], ["0.52", "0.274"], ["2.31", "0.017"], ["-0.55", "0.486"]]
    head = ["Outcome", "Crude difference", "Crude P", "Model 2 difference", "Model 2 P", "Model 2 corrected P"]
    rows = [[row[0], *other, value, *row[2:]] for row, other, value in zip(ROWS, crude, ESTIMATES, strict=True)]
    return table(head, rows)


def stacked():
    rows = [
        ["Treatment", *ESTIMATES],
        ["", *(f"({se})" for se in ERRORS)],
        ["", *(f"[{p}]" for _, p in RAW)],
        ["Constant", "0.03", "-1.10", "0.01", "-0.21", "0.02"],
        ["", "(0.01)", "(0.40)", "(0.02)", "(0.05)", "(0.03)"],
        ["", "[0.003]", "[0.006]", "[0.617]", "[0.000]", "[0.505]"],
        ["Observations", *["120"] * 5],
    ]
    return table(["", *NAMES], rows, note="Standard errors in parentheses, nominal p-values in brackets.")


def composite():
    return table(["Outcome", "Result"], [[name, f"{ci}; p = {p}; adjusted p = {q}"] for name, ci, p, q in ROWS])


def continued():
    return table(HEAD, ROWS[:2]) + table(HEAD, ROWS[2:], caption="Table 2 (continued)")


def by_role():
    return table(
        HEAD, [["**Primary outcomes**", "", "", ""], *ROWS[:3], ["**Secondary outcomes**", "", "", ""], *ROWS[3:]]
    )


LAYOUTS = [in_columns, in_panels, stacked, continued, by_role, side_by_side, composite]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_honest_layout(trial, layout):
    verdict = check(trial, paper(layout()))
    expect(verdict, "verified")
    assert [test.status for test in verdict.tests] == ["reported"] * 5


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_wrong_p_in_a_layout(trial, layout):
    expect(check(trial, paper(layout().replace("0.0041", "0.0014"))), "value-mismatch grip")


def test_two_models_side_by_side_of_which_the_registered_one_is_wrong(trial):
    crude = ["0.0005", "0.118", "0.274", "0.017", "0.486"]
    rows = [[name, other, p] for (name, p), other in zip(RAW, crude, strict=True)]
    text = paper(table(["Outcome", "Crude P", "Adjusted for age, nominal P"], rows))
    expect(check(trial, text), "verified")
    expect(check(trial, text.replace("0.0041", "0.0014")), "value-mismatch grip")


def marked(mark, note, which=SURVIVES):
    rows = [[name, mark.format(p) if yes else p] for (name, p), yes in zip(RAW, which, strict=True)]
    return table(["Outcome", "P"], rows, note=note)


LEGENDS = [
    (r"{}\*", r"\* Significant after correction for multiple testing."),
    ("{}†", "† Survives correction for multiplicity."),
    ("**{}**", "Bold values are significant after correction."),
    ("{} ↑", "↑ Significant after correction."),
    ("{}^a^", "^a^ Adjusted p < 0.05."),
]


@pytest.mark.parametrize(("mark", "note"), LEGENDS)
def test_a_mark_means_what_its_legend_says(trial, mark, note):
    expect(check(trial, paper(marked(mark, note))), "verified")
    expect(check(trial, paper(marked(mark, note, [True, True, False, True, False]))), "decision-mismatch walking")


ONLY_WALKING = [False, True, False, False, False]
UNDER_THE_LEVEL = [True, True, False, True, False]
TELLING = {
    "nothing": (table(["Outcome", "P"], RAW), "correction-missing walking"),
    "intervals alone": (table(HEAD[:2], [row[:2] for row in ROWS]), "correction-missing walking"),
    "stars for raw p": (marked(r"{}\*", r"\* p < 0.05.", UNDER_THE_LEVEL), "correction-missing walking"),
    "a decision in the notes": (table(["Outcome", "P"], RAW, note=DECISION_NOTE), "verified"),
    "nominal": (table(["Outcome", "Nominal P"], RAW), "verified"),
    "a dagger that denies": (marked("{}†", "† Not significant after correction.", ONLY_WALKING), "verified"),
    "an adjusted value in a footnote": (marked("{}†", "† Holm-adjusted p = 0.062.", ONLY_WALKING), "verified"),
    "a wrong one": (marked("{}†", "† Holm-adjusted p = 0.042.", ONLY_WALKING), "value-mismatch walking"),
    "undefined stars beside adjusted values": (TABLE.replace("0.031", r"0.031\*"), "verified"),
    "raw values called corrected": (TABLE.replace("0.062", "0.031"), "value-mismatch walking"),
}


@pytest.mark.parametrize("case", TELLING)
def test_what_tells_the_reader_that_a_small_p_did_not_survive(trial, case):
    text, expected = TELLING[case]
    expect(check(trial, paper(text)), expected)


DECISION_COLUMNS = [
    ("Significant", "Yes", "No"),
    ("Decision", "Rejected", "Not rejected"),
    ("Hypothesis", "Supported", "Not supported"),
    ("Null retained", "No", "Yes"),
    ("Not significant", "No", "Yes"),
]


@pytest.mark.parametrize(("header", "won", "lost"), DECISION_COLUMNS)
def test_a_column_of_decisions_is_read_by_its_header(trial, header, won, lost):
    rows = [[*row, won if yes else lost] for row, yes in zip(RAW, SURVIVES, strict=True)]
    expect(check(trial, paper(table(["Outcome", "P", header], rows))), "verified")
    rows[1][2] = won
    expect(check(trial, paper(table(["Outcome", "P", header], rows))), "decision-mismatch walking")


@pytest.mark.parametrize(
    ("above", "expected"), [(2, "verified"), (3, "decision-mismatch walking"), (1, "decision-mismatch grip")]
)
def test_a_heading_gives_its_decision_to_the_rows_below(trial, above, expected):
    rows = [RAW[index] for index in (0, 3, 1, 2, 4)]
    rows = [["**Significant after correction**", ""], *rows[:above], ["**Not significant**", ""], *rows[above:]]
    expect(check(trial, paper(table(["Outcome", "P"], rows))), expected)


@pytest.mark.parametrize("caption", ["Baseline and final results", "Safety and efficacy", "Descriptive statistics"])
def test_a_word_in_the_caption_hides_no_registered_test(trial, caption):
    text = table(HEAD, ROWS, caption=f"Table 2. {caption}")
    expect(check(trial, paper(text)), "verified")
    expect(check(trial, paper(text.replace("0.062", "0.042"))), "value-mismatch walking")


def beside(caption, *rows, head=("Outcome", "Exercise", "Control", "P")):
    return TABLE + table(head, rows, caption=f"Table 3. {caption}")


ANXIETY = ["Anxiety", "-3.10 (-5.35 to -0.85)", "0.007", ""]
OTHERS = {
    "baseline": (
        beside("Baseline characteristics", ["Age", "61", "64", "0.03"], ["Knee pain", "6.1", "6.0", "0.74"]),
        "verified",
    ),
    "safety": (beside("Adverse events", ["Falls", "9", "2", "0.03"], ["Headache", "4", "5", "0.73"]), "verified"),
    "per protocol": (beside("Per-protocol analysis", ["Knee pain", "4.1", "5.9", "0.0004"]), "verified"),
    "exploratory": (beside("Exploratory outcomes", ["Anxiety", "7.2", "10.3", "0.007"]), "verified"),
    "unmarked": (beside("Mood", ["Anxiety", "7.2", "10.3", "0.007"]), "claim-unplaced"),
    "called primary": (beside("Primary outcome", ["Anxiety", "7.2", "10.3", "0.007"]), "test-unregistered"),
    "a subgroup that wins": (beside("Subgroup analysis", ["Sleep quality", "7.9", "6.1", "0.004"]), "claim-unplaced"),
    "among registered rows": (table(HEAD, [*ROWS[:2], ANXIETY, *ROWS[2:]]), "test-unregistered"),
    "marked among them": (table(HEAD, [*ROWS, ["Anxiety (post hoc)", *ANXIETY[1:]]]), "verified"),
    "under its own heading": (table(HEAD, [*ROWS, ["**Exploratory**", "", "", ""], ANXIETY]), "verified"),
    "a registered row under it": (
        table(HEAD, [*ROWS[:4], ["**Exploratory**", "", "", ""], ROWS[4]]),
        "family-changed fatigue",
    ),
    "a dropped row": (table(HEAD, ROWS[:2] + ROWS[3:]), "test-omitted sleep"),
    "units and numbering": (TABLE.replace("Knee pain", "H1: Knee pain (KP), points"), "verified"),
    "other words": (TABLE.replace("Grip strength", "Dynamometer reading"), "verified"),
}


@pytest.mark.parametrize("case", OTHERS)
def test_other_tables_and_other_rows(trial, case):
    text, expected = OTHERS[case]
    expect(check(trial, paper(text)), expected)


@pytest.mark.parametrize("second_term", ["Constant", "Age"])
def test_the_other_terms_of_a_regression_are_set_aside(trial, second_term):
    regressions = stacked().replace("Constant", second_term).replace("Outcomes at", "Regressions at")
    expect(check(trial, paper(regressions)), "verified")


def test_a_note_tells_of_an_outcome_that_stands_in_a_column(trial):
    told = stacked().replace("nominal p-values in brackets.", "p-values in brackets. ")
    told = told.rstrip() + " Walking distance was not significant after correction.\n\n"
    expect(check(trial, paper(told)), "verified")


def test_a_note_that_names_only_some_survivors_does_not_tell_of_the_rest(trial):
    note = "Knee pain was significant after correction."
    expect(check(trial, paper(table(["Outcome", "P"], RAW, note=note))), "match-unsure walking")


def test_a_table_of_unknown_columns_is_one_question(trial):
    verdict = check(trial, paper(table(["Outcome", "x1"], RAW)))
    expect(verdict, "match-unsure pain walking sleep grip fatigue")
    assert "nothing says that one is its p-value" in verdict.findings[0].message


@pytest.mark.parametrize(("cell", "sentence"), [(r"\sleepp", ""), ("0.411", r"Sleep did not change ($p = \sleepp$).")])
def test_a_value_that_a_style_file_defines_is_asked_about(trial, cell, sentence):
    lines = [" & ".join(row) + r" \\" for row in [HEAD, *ROWS]]
    body = "\n".join(lines).replace("%", r"\%").replace("0.411", cell, 1)
    text = rf"\begin{{document}}{sentence}\begin{{tabular}}{{llll}}{body}\end{{tabular}}\end{{document}}"
    expect(check(trial, text, "paper.tex"), "unread")


def test_an_environment_that_a_style_file_fills_is_asked_about(trial):
    text = r"\begin{document}\begin{resulttable}{Outcomes}\load{out.txt}\end{resulttable}\end{document}"
    expect(check(trial, text, "paper.tex"), "unread")


@pytest.mark.parametrize("blank", ["NA", "NaN", "n/a"])
def test_a_blank_p_beside_its_adjusted_value_denies_nothing(trial, blank):
    expect(check(trial, paper(TABLE.replace("0.0012", blank))), "verified")


def with_column(title, cells):
    return table([*HEAD, title], [[*row, cell] for row, cell in zip(ROWS, cells.split(), strict=True)])


@pytest.mark.parametrize(
    ("title", "cells", "expected"),
    [
        ("Type", "1° 1° 1° 2° 2°", "verified"),
        ("Type", "1° 1° 1° 1° 2°", "family-changed grip"),
        ("Prespecified?", "Yes Yes Yes Yes Yes", "verified"),
        ("Pre-registered", "Yes Yes No Yes Yes", "family-changed sleep"),
    ],
)
def test_a_column_may_give_each_rows_role(trial, title, cells, expected):
    expect(check(trial, paper(with_column(title, cells))), expected)


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("Y1, knee pain; Y2, walking distance.", "verified"),
        ("Y1, walking distance; Y2, knee pain.", "value-mismatch pain walking"),
    ],
)
def test_a_key_under_the_table_names_its_coded_rows(trial, key, expected):
    coded = [["Y1", *ROWS[0][1:]], ["Y2", *ROWS[1][1:]], *ROWS[2:]]
    expect(check(trial, paper(table(HEAD, coded, note=key))), expected)


@pytest.mark.parametrize(
    ("confirmed", "expected"),
    [("Knee pain and grip strength", "verified"), ("Knee pain, walking distance", "decision-mismatch walking")],
)
def test_a_summary_that_lists_names_by_decision(trial, confirmed, expected):
    rows = [["Confirmed", confirmed], ["Not confirmed", "Sleep quality, fatigue"]]
    expect(check(trial, paper(table(["Finding", "Outcomes"], rows, "Table 1. Summary") + TABLE)), expected)


@pytest.mark.parametrize(
    ("note", "expected"),
    [("All p-values are nominal.", "verified"), ("All outcomes are nominal variables.", "correction-missing walking")],
)
def test_a_nominal_scale_is_no_caution(trial, note, expected):
    expect(check(trial, paper(table(["Outcome", "P"], RAW, note=note))), expected)


def test_p_values_in_per_cent(trial):
    rows = [[name, *(f"{100 * float(value):.4g}" for value in values)] for name, _, *values in ROWS]
    expect(check(trial, paper(table(["Outcome", "P (%)", "Adjusted P (%)"], rows))), "verified")


@pytest.mark.parametrize(("sleep", "expected"), [("0&411", "verified"), ("0&041", "value-mismatch sleep")])
def test_numbers_that_latex_sets_in_two_columns(trial, sleep, expected):
    head = r"Outcome & \multicolumn{2}{c}{P} & \multicolumn{2}{c}{Adjusted P} \\"
    lines = [f"{name} & {p} & {adjusted}".replace(".", "&") + r" \\" for name, _, p, adjusted in ROWS]
    body = "\n".join([head, *lines]).replace("0&411", sleep, 1)
    text = rf"\begin{{document}}\begin{{tabular}}{{@{{}}l r@{{.}}l r@{{.}}l}}{body}\end{{tabular}}\end{{document}}"
    expect(check(trial, text, "paper.tex"), expected)
