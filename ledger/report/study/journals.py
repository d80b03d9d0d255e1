"""The results as a field's journals print them: a table for each family, with a note that states its correction."""

from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import directions
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.errors import InputError, did_you_mean
from ledger.grammar import some
from ledger.report.digits import PValueFormat, with_minus_signs
from ledger.report.document import DocumentTable, JournalStyle, table
from ledger.report.study import journal_rows, methods, printed_tests, results
from ledger.report.study.journal_rows import CellsByTitle, TableContents
from ledger.report.study.printed_tests import PrintedTest

_EMPTY_CELL = "—"
_UNADJUSTED_CONFIDENCES = {"90%", "95%"}  # any other may itself be an adjustment for multiplicity


class HouseStyle(Struct, frozen=True):
    """How the journals of one field print results."""

    style: JournalStyle
    p_format: PValueFormat
    rows_of: Callable[[TableContents, PrintedTest], list[CellsByTitle]]
    p_symbol: str
    name_of_p: str
    opening_of_a_note: str = ""


_HOUSE_STYLES = {
    "apa": HouseStyle(
        "apa",
        PValueFormat(decimals=3, small_decimals=3, floor=0.001, ceiling=0.999, has_leading_zero=False),
        journal_rows.apa,
        p_symbol="p",
        name_of_p="p value",
        opening_of_a_note="Note. ",
    ),
    "medical": HouseStyle(
        "medical",
        PValueFormat(decimals=2, small_decimals=3, floor=0.001, ceiling=0.99),
        journal_rows.medical,
        p_symbol="P",
        name_of_p="P value",
    ),
    "economics": HouseStyle(
        "economics",
        PValueFormat(decimals=3, small_decimals=3, floor=0.001),
        journal_rows.economics,
        p_symbol="p",
        name_of_p="p-value",
        opening_of_a_note="Notes: ",
    ),
}


def house_style(name: str) -> HouseStyle:
    if name.lower() not in _HOUSE_STYLES:
        raise InputError(f"There is no style '{name}'. {did_you_mean(name, _HOUSE_STYLES)}")
    return _HOUSE_STYLES[name.lower()]


def tables(outcome: Outcome, house: HouseStyle, companion: str) -> list[DocumentTable]:
    """`companion` names the CSV that has all the rows of a long family."""
    numbered = []
    for number, contents in enumerate(_contents(outcome, house), 1):
        caption = _caption(contents.family, house)
        note = house.opening_of_a_note + " ".join(_note(outcome, contents, house, companion))
        numbered.append(replace(_body(contents, house), caption=caption, label=f"Table {number}", note=note))
    return numbered


def _contents(outcome: Outcome, house: HouseStyle) -> Iterator[TableContents]:
    for family in results.reportable(outcome):
        tests = printed_tests.of_family(outcome, family, printed_tests.shown_rows(family), house.p_format)
        yield TableContents(tests, family)
    if exploratory := printed_tests.exploratory(outcome, house.p_format):
        yield TableContents(exploratory, family=None)


def _body(contents: TableContents, house: HouseStyle) -> DocumentTable:
    rows_by_test = [house.rows_of(contents, test) for test in contents.tests]
    main_rows = [rows[0] for rows in rows_by_test]
    titles = [title for title in main_rows[0] if any(row.get(title) for row in main_rows)]
    rows = []
    for main_row, *rows_beneath in rows_by_test:
        rows.append({title: main_row.get(title) or _EMPTY_CELL for title in titles})
        for row in rows_beneath:
            rows.append({title: row.get(title, "") for title in titles})
    body = _with_minus_signs(table(rows))
    return replace(body, second_panel_from=_start_of_the_evidence(list(main_rows[0]), titles))


def _start_of_the_evidence(all_titles: list[str], shown_titles: list[str]) -> int | None:
    """Find the first column after the estimate's, if there is more on each side of that than the outcome's name."""
    before_the_evidence = all_titles[: all_titles.index(journal_rows.LAST_OF_AN_ESTIMATE) + 1]
    start = sum(title in before_the_evidence for title in shown_titles)
    return start if 1 < start < len(shown_titles) else None


def _with_minus_signs(body: DocumentTable) -> DocumentTable:
    rows = [list(row) for row in body.rows]
    for column, is_numeric in enumerate(body.numeric_columns()):
        if is_numeric:
            for row in rows:
                row[column] = with_minus_signs(row[column])
    return replace(body, rows=rows)


def _caption(family: FamilyOutcome | None, house: HouseStyle) -> str:
    is_in_title_case = house.style != "medical"
    if family is None:
        return "Exploratory Results" if is_in_title_case else "Exploratory results"
    id_ = family.family.id
    role: str | None = family.family.role
    if not role and id_.lower() in ("primary", "secondary"):
        role = id_

    if role and is_in_title_case:
        subject = f"{role.title()} Outcomes"
    elif role:
        subject = f"{role.capitalize()} outcomes"
    elif is_in_title_case:
        subject = f"Outcomes of the {id_[0].upper()}{id_[1:]} Family"
    else:
        subject = f"Outcomes of the {id_} family"
    stage_id = family.stage.stage.id
    return f"{subject} ({stage_id})" if stage_id else subject


def _note(outcome: Outcome, contents: TableContents, house: HouseStyle, companion: str) -> Iterator[str]:
    tests = contents.tests
    if contents.family:
        total = len(contents.family.span)
        yield from _about_the_correction(outcome, contents.family, tests, house)
    else:
        total = len(outcome.exploratory)
        yield "These exploratory results were not registered. They are uncorrected, and need new data to confirm them."
    for test in tests:
        if test.margin:
            yield f"For {test.name}, the test is of {test.kind}, with a margin of {test.margin}."
    if any(journal_rows.standard_error(test) and directions.is_a_ratio(test.measure) for test in tests):
        yield "A ratio's standard error is as the analysis gave it, and may be that of its logarithm."
    if house.style == "economics":
        yield from _about_errors_and_stars(contents)
    elif contents.has_intervals:
        yield from _about_intervals(tests, house)
    if len(tests) < total:
        yield f"These are the strongest {len(tests)} of {total:,}; {companion} has them all."


def _about_the_correction(
    outcome: Outcome, family: FamilyOutcome, tests: list[PrintedTest], house: HouseStyle
) -> Iterator[str]:
    yield methods.of_family(outcome, family)
    with_p = [test for test in tests if test.p]
    one_sided = [test.name for test in with_p if family.sides(test.hypothesis) == 1]
    if one_sided:
        whose = "" if len(one_sided) == len(with_p) else f" of {some(one_sided, most=20)}"
        yield f"Each {house.name_of_p}{whose} is one-sided."
    if family.schedule.is_sequential:
        yield f"Each {house.name_of_p} was held against its boundary, at the look shown."
    if family.evidence == "e":
        yield "Adjusted values are on the scale of 1/e."
    if family.started and not family.is_open:
        yield "The gate did not open, so these values confirm nothing."


def _about_errors_and_stars(contents: TableContents) -> Iterator[str]:
    if any(map(journal_rows.standard_error, contents.tests)):
        yield "Standard errors are in parentheses."
    if any(map(journal_rows.has_a_star, contents.tests)):
        if journal_rows.is_corrected(contents.family):
            yield "* Significant after the correction."
        else:
            yield "* Significant."


def _about_intervals(tests: list[PrintedTest], house: HouseStyle) -> Iterator[str]:
    if house.style == "apa":
        yield "CI = confidence interval."
    else:
        yield "CI denotes confidence interval."
    if all(test.confidence in _UNADJUSTED_CONFIDENCES for test in tests):
        yield "The widths of the intervals are not adjusted for multiplicity."
