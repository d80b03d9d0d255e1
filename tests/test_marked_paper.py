"""`verify -o FILE.html` and `audit -o FILE.html`: the paper itself, with every claim marked."""

import io
import zipfile

import pypdfium2
import pytest
import typst
from paper_support import HEAD, ROWS, knee_trial, paper, table
from PIL import Image
from selectolax.lexbor import LexborHTMLParser
from support import family, verified

from ledger import audit_paper

SPIN = "Walking distance was significantly longer."
EXTRA = "Appetite improved (p = .012)."
RIGHT = "Knee pain fell (difference -1.42, 95% CI -2.28 to -0.56; p = 0.0012)."
HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(1)>\"'"


@pytest.fixture(scope="module")
def knee(tmp_path_factory):
    return knee_trial(tmp_path_factory)


def marked(lab, *reports):
    lab.verify(reports, output="verdict.html")
    return LexborHTMLParser(lab.read("verdict.html"))


def texts(tree, selector):
    return [node.text(deep=node.tag == "tr", separator=" ").strip() for node in tree.css(selector)]


def assert_links_arrive(tree):
    ids = [node.id for node in tree.css("[id]")]
    assert len(ids) == len(set(ids))
    assert {node.attributes["href"][1:] for node in tree.css("a")} <= set(ids)


def test_each_sentence_and_row_is_marked_for_what_it_is(knee):
    rows = [[*row[:2], "0.911", row[3]] if row[0] == "Fatigue" else row for row in ROWS]
    text = paper(table(HEAD, rows), abstract=SPIN, results=f"{RIGHT} Nothing else. {EXTRA}")
    tree = marked(knee, knee.write("paper.md", text))
    assert tree.css_first("h1").text() == "Refused"
    assert [texts(tree, f"article .mark.{state}") for state in ("disagrees", "agrees", "question")] == [
        [SPIN],
        [RIGHT],
        [EXTRA],
    ]
    assert [row.css("td")[1].text() for row in tree.css(".row.disagrees")] == ["Fatigue"]
    assert len(tree.css(".row.agrees")) == 4 and len(tree.css(".tests li")) == 5
    assert {badge.text()[0] for badge in tree.css("article .badge")} == set("✓✗?!")
    assert_links_arrive(tree)
    for finding in tree.css(".finding"):
        place = tree.css_first(finding.css_first("a.place").attributes["href"])
        assert f"#{finding.id}" in [link.attributes["href"] for link in place.css("a")]


def test_no_wrong_row_passes_for_agreeing_where_a_finding_has_very_many(lab):
    values = {f"gene{number}": 0.2 + number / 1000 for number in range(400)}
    lab.recorded(family("bh", list(values)), values=values)
    wrong = [{"id": id_, "p": 0.9 if number >= 320 else p} for number, (id_, p) in enumerate(values.items())]
    tree = marked(lab, lab.table("paper.csv", wrong))
    assert [row.css("td")[1].text() for row in tree.css(".row.disagrees")] == list(values)[320:]
    assert "20 rows were checked, and are not shown" in tree.css_first("article").text()


def test_a_table_with_a_test_in_each_column_has_its_columns_marked(knee):
    turned = [list(column) for column in zip(HEAD, *ROWS, strict=True)]
    turned[2][2] = "0.311"
    tree = marked(knee, knee.write("paper.md", paper(table(turned[0], turned[1:]))))
    states = [(cell.attributes.get("class") or "").removeprefix("column ") for cell in tree.css(".signs td")]
    assert states == ["", "", "agrees", "disagrees", "agrees", "agrees", "agrees"]


def pdf_of(text, turned=0):
    document = pypdfium2.PdfDocument(
        typst.compile(f"#set page(width: 420pt, height: 300pt)\n= Results\n{text}".encode())
    )
    document[0].set_rotation(turned)
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("turned", [0, 90, 180, 270])
def test_a_pdf_is_shown_as_its_pages_with_a_box_around_the_very_words(tmp_path, page, turned):
    (tmp_path / "paper.pdf").write_bytes(
        pdf_of("#v(90pt)\nWe ran one test here. #text(red)[It worked, t(98) = 1.20, p = .03.]", turned)
    )
    audit_paper(tmp_path / "paper.pdf", output=tmp_path / "verdict.html")
    page.goto((tmp_path / "verdict.html").as_uri())
    sheet, box = page.locator(".sheet"), page.locator(".box.disagrees").bounding_box()
    corner = sheet.bounding_box()
    page.locator(".box, .line").evaluate_all("boxes => boxes.forEach(box => box.remove())")
    page.set_viewport_size({"width": 1300, "height": 1600})
    picture = Image.open(io.BytesIO(sheet.screenshot())).convert("RGB")
    red, green, _ = picture.split()
    is_red = Image.composite(
        red.point(lambda v: 255 * (v > 200)), Image.new("L", picture.size), green.point(lambda v: 255 * (v < 130))
    )
    left, top = box["x"] - corner["x"], box["y"] - corner["y"]
    assert is_red.getbbox() == pytest.approx((left, top, left + box["width"], top + box["height"]), abs=25)


def test_the_page_loads_nothing_runs_nothing_and_fits_a_phone(lab, page):
    lab.recorded(family("holm", [{"id": "a", "label": HOSTILE}]), values={"a": 0.2}, title=HOSTILE)
    text = paper(table(["id", "p", HOSTILE], [["a", "0.3", "x" * 200]]), results=f"`{HOSTILE}` rose (p = .01).")
    lab.verify(lab.write("<img src=x onerror=alert(1)>.md", text), output="verdict.html")
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((lab.path / "verdict.html").as_uri())
    assert len(loaded) == 1 and page.locator("script, img").count() == 0
    assert HOSTILE in page.locator(".tests").inner_text() and HOSTILE in page.locator("article").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.locator(".finding a.place").first.click()
    assert page.locator(":target").evaluate("place => place.getBoundingClientRect().top") < 700


def test_with_no_report_it_is_the_letter(knee):
    assert not marked(knee).css("article") and "Verified" in knee.read("verdict.html")


def test_latex_may_come_as_a_zip(knee):
    rows = "".join(" & ".join(row).replace("%", r"\%") + r" \\" for row in [HEAD, *ROWS])
    with zipfile.ZipFile(knee.path / "source.zip", "w") as archive:
        archive.writestr("src/main.tex", r"\documentclass{article}\begin{document}\input{../tables/one}\end{document}")
        archive.writestr("tables/one.tex", rf"\begin{{tabular}}{{llll}}{rows}\end{{tabular}}")
        archive.writestr("src/figure.pdf", "Not read")
    verified(verdict := knee.verify("source.zip"))
    assert verdict.reports == ["main.tex"]


def test_outside_a_zip_nothing_above_a_manuscript_s_folder_is_drawn_in(knee):
    knee.write("private.tex", "Unseen words")
    main = knee.write("src/main.tex", r"\documentclass{article}\begin{document}Text \input{../private}\end{document}")
    text = marked(knee, main).text()
    assert "Unseen words" not in text and "outside the manuscript's folder" in text


def test_protection_that_is_claimed_from_a_harm_does_not_agree(lab):
    harm = [{"id": "delirium", "p": 0.007, "RR": 1.38, "lower": 1.09, "upper": 1.74}]
    lab.recorded(family("holm", [{"id": "delirium", "direction": "less"}]), values=harm)
    spin = "The sedative protected patients against delirium."
    text = paper("", abstract=spin, results="It significantly increased delirium (risk ratio 1.38, p = .007).")
    assert texts(marked(lab, lab.write("paper.md", text)), "article .mark.question") == [spin]


def test_a_test_that_only_the_checker_saw_gets_no_tick(knee):
    knee.verify(
        knee.write("paper.md", paper(table(HEAD, ROWS[:-1]))), map={"fatigue": {"shown": "Figure 2"}}, output="a.html"
    )
    listed = LexborHTMLParser(knee.read("a.html")).css(".tests li")[-1].text()
    assert "✓" not in listed and "Figure 2; its values there were not checked" in listed
