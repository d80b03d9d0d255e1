"""The report as a PDF, read back with another program than wrote it."""

import re

import pypdfium2
import pytest
from paper_support import result
from support import Lab, family
from test_round_trips import AWKWARD

TYPST_MARKUP = [
    "*bold* _slanted_", '#panic("run")', "$x^2$", "= Heading", "a // remark", "/* hidden */", "<label> @ref",
    "`raw`", "]] [[", "\\u{41}", "a -- b ~ c...",
]  # fmt: skip
TITLE = "#strong[A] *title*"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    outcomes = [
        {"id": "pain", "label": "Knee pain"},
        {"id": "walk", "label": "Walking"},
        {"id": "mood", "label": "Mood"},
    ]
    labelled = [{"id": f"h{index}", "label": text} for index, text in enumerate([*TYPST_MARKUP, *AWKWARD])]
    rows = [result("pain", -1.5, 0.5), result("walk", 4.4, 2.0), result("mood", 0.3, 0.6)]
    rows += [dict.fromkeys(rows[0]) | {"id": test["id"], "p": 0.5} for test in labelled]
    lab = Lab(tmp_path_factory.mktemp("pdf"))
    lab.recorded(
        family("holm", outcomes, id="primary"),
        family("none", labelled, id="labelled"),
        values=rows,
        title=TITLE,
        description=" ".join(TYPST_MARKUP),
    )
    return lab


@pytest.fixture(scope="module")
def pages(study):
    return list(pypdfium2.PdfDocument(study.report("paper.pdf")[0]))


@pytest.fixture(scope="module")
def text(pages):
    return " ".join(" ".join(page.get_textpage().get_text_bounded().split()) for page in pages)


def unbroken(text):
    """A line may break wherever it is too long."""
    return re.sub("[\\s\u200b]", "", text)


@pytest.mark.parametrize(
    "row",
    [
        "pain Knee pain -1.50 -2.48 to -0.52 0.0027 0.0081 1 0.01667 rejected",
        "walk Walking 4.40 0.48 to 8.32 0.0278 0.0556 2 0.02500 not rejected",
        "mood Mood 0.30 -0.88 to 1.48 0.6171 0.6171 3 0.05000 not rejected",
    ],
)
def test_each_test_has_its_numbers_and_its_decision(text, row):
    assert row in text


def test_the_verdict_and_the_hashes_are_there(study, text):
    assert "Verified Every decision here is recomputed from the study's ledger. It keeps to the frozen plan." in text
    assert f"Plan{study.receipt}" in unbroken(text)
    assert f"Ledgerhead{study.log()[-1].hash}" in unbroken(text)


def test_users_text_stays_text(text):
    assert text.startswith(TITLE)
    assert unbroken("".join(TYPST_MARKUP)) in unbroken(text)
    for index, label in enumerate([*TYPST_MARKUP, *AWKWARD]):
        if label.isascii():  # which other letters have glyphs depends on the machine's fonts
            assert unbroken(f"h{index} {label} 0.50") in unbroken(text)


@pytest.mark.parametrize(
    ("words_in_it", "caption", "height"),
    [
        (["rank", "threshold"], "Family primary: each value against its threshold.", 200),
        (["Knee pain", "Walking", "Mood"], "Family primary: estimates with their 95% intervals", 110),
        (["UTC", "plan", "result"], "The study's records, by the authors' clocks.", 110),
    ],
)
def test_each_figure_is_drawn_above_its_caption(pages, words_in_it, caption, height):
    """The height is in points."""
    (page,) = (page for page in pages if caption in page.get_textpage().get_text_bounded())
    words = page.get_textpage()
    start, _ = words.search(caption).get_next()
    *_, bottom = words.get_charbox(start)
    assert all(word in words.get_text_bounded(bottom=bottom, top=bottom + height) for word in words_in_it)
    picture = page.render(crop=(0, bottom, 0, page.get_height() - bottom - height)).to_pil().convert("RGB")
    assert any(blue - red > 80 for _, (red, _, blue) in picture.getcolors(2**24)), "it has no blue dot"
