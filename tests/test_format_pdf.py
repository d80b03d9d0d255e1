"""PDFs that are typeset here, each with one thing that journals do."""

import io

import pytest
import typst
from paper_support import HEAD, ROWS, check, expect, knee_trial
from support import verified

from ledger import InputError, formats
from ledger.formats.pdf.signs import Shape, meant
from ledger.model.manuscript import UNKNOWN_SIGN, Paragraph

FILLER = "The participants came to the clinic on the agreed day and were seen by the same nurse as before. "


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return knee_trial(tmp_path_factory)


def pdf(source):
    return typst.compile(source.encode(), ignore_system_fonts=True)


def read(source):
    return formats.read(pdf(source), "paper.pdf", lambda row: 0)


def text_of(manuscript):
    return " ".join(block.text for block in manuscript.blocks if isinstance(block, Paragraph))


def typeset(rows=ROWS, head=HEAD, caption="*Table 2.* Outcomes at the end of the trial"):
    cells = ", ".join(f'"{cell}"' for row in rows for cell in row)
    header = ", ".join(f'"{cell}"' for cell in head)
    return f"\n\n{caption}\n\n#table(columns: {len(head)}, stroke: none, table.header({header}), {cells})\n\n"


def article(tables, settings="", results=""):
    return f"{settings}\n= Methods\n{FILLER * 12}\n= Results\n{FILLER * 6}{results}{tables}\n= Discussion\n{FILLER * 9}"


def test_two_columns_are_read_one_after_the_other():
    sentences = [f"Visit number {number} took place in the clinic as it had been planned." for number in range(120)]
    manuscript = read("#set page(columns: 2)\n#set par(justify: true)\n" + " ".join(sentences))
    assert text_of(manuscript) == " ".join(sentences)


def test_running_heads_and_line_numbers_are_left_out():
    settings = '#set page(header: [Journal of Knees 12], numbering: "1", height: 12cm)\n#set par.line(numbering: "1")\n'
    assert text_of(read(settings + FILLER * 70)) == (FILLER * 70).strip()


@pytest.mark.parametrize(
    "tables",
    [
        typeset(),
        f"\n#pagebreak()\n#rotate(-90deg, reflow: true)[{typeset()}]\n#pagebreak()\n",
        f"{typeset(ROWS[:3])}#pagebreak(){typeset(ROWS[3:], caption='*Table 2.* (continued)')}",
    ],
    ids=["borderless", "rotated", "continued"],
)
def test_a_table(trial, tables):
    verdict = check(trial, pdf(article(tables)), "paper.pdf")
    verified(verdict)
    assert [claim.p for claim in verdict.claims] == [float(row[2]) for row in ROWS]


def test_a_wrong_cell_is_found_on_its_page_and_in_its_box(trial):
    rows = [*ROWS[:4], ["Fatigue", "-0.83 (-2.30 to 0.64)", "0.168", "0.168"]]
    verdict = check(trial, pdf(article("\n#pagebreak()\n" + typeset(rows))), "paper.pdf")
    expect(verdict, "value-mismatch fatigue")
    place = verdict.findings[0].locations[0]
    left, bottom, right, top = place.box
    assert (place.page, place.where) == (2, "Table 2, row 6")
    assert 60 < left < right < 540
    assert 600 < bottom < top < bottom + 20 < 780


def test_spin_in_the_text(trial):
    spin = "Walking distance improved significantly (p = 0.031)."
    expect(check(trial, pdf(article(typeset(), results=spin)), "paper.pdf"), "decision-mismatch walking")


def test_superscripts():
    assert "p = 2 × 10⁻⁵ᵃ" in text_of(read(FILLER * 3 + "It fell, p = 2 × 10#super(typographic: false)[−5a] here."))


@pytest.mark.parametrize(
    ("character", "shape", "font", "sign"),
    [
        ("¼", Shape(0.6, 0.2, 0.15), "AdvP4C4E74", "="),
        ("5", Shape(0.6, 0.2, 0.15), "MathematicalPi-One", "="),
        ("\x03", Shape(0.6, 0.05, 0.23), "AdvP4C4E74", "−"),
        (",", Shape(0.55, 0.5, 0.0), "MathematicalPi-One", "<"),
        ("5", Shape(0.42, 0.68, 0.0), "Times", "5"),
        ("\x03", Shape(0.3, 0.7, 0.0), "Unknown", UNKNOWN_SIGN),
    ],
)
def test_a_garbled_sign_is_known_by_its_shape(character, shape, font, sign):
    assert meant(character, shape, font) == sign


@pytest.mark.parametrize("paragraphs_before", range(5))
def test_a_table_whose_columns_run_together_asks_wherever_it_stands(trial, paragraphs_before):
    rows = "\n\n".join(f"{name} {p} {adjusted}" for name, _, p, adjusted in ROWS[:3])
    prose = f"{FILLER * 3}\n\n"
    source = f"#set par(spacing: 2em)\n{prose * paragraphs_before}*Table 2.* Outcomes\n\n{rows}\n\n{prose}"
    verdict = check(trial, pdf(source), "paper.pdf")
    assert "Table 2, whose columns could not be told apart" in " ".join(finding.message for finding in verdict.findings)


def test_a_scan_asks(trial):
    import pypdfium2

    scan = io.BytesIO()
    pypdfium2.PdfDocument(pdf(article(typeset())))[0].render().to_pil().convert("RGB").save(scan, "PDF")
    verdict = check(trial, scan.getvalue(), "paper.pdf")
    assert (verdict.verdict, verdict.codes) == ("unsettled", {"unread"})
    assert verdict.findings[0].locations[0].page == 1


def locked():
    encryption = b"<</Filter/Standard/V 1/R 2/P -4/O<" + b"ab" * 32 + b">/U<" + b"cd" * 32 + b">>>"
    whole = pdf(FILLER)
    start = whole.rindex(b"/Root")
    return whole[:start] + b"/Encrypt" + encryption + whole[start:]


@pytest.mark.parametrize(("content", "advice"), [(lambda: b"%PDF-1.7", "damaged"), (locked, "password")])
def test_a_file_that_cannot_be_opened(trial, content, advice):
    with pytest.raises(InputError, match=advice):
        check(trial, content(), "paper.pdf")


def test_the_products_own_report_verifies(tmp_path_factory, no_figures):
    lab = knee_trial(tmp_path_factory)
    lab.report("report.pdf")
    verdict = lab.verify()
    verified(verdict)
    assert (verdict.reports, {test.status for test in verdict.tests}) == (["report.pdf"], {"reported"})
