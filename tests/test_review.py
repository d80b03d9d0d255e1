"""`ledger review`, in Chromium: from dropping the files to the letter."""

import http.client
import io
import json
import re
import signal
import subprocess
import threading
import zipfile
from urllib.parse import urlsplit

import docx
import pytest
from paper_support import HEAD, ROWS, TABLE, knee_trial, paper, table
from playwright.sync_api import expect
from support import LEDGER, environment
from test_marked_paper import EXTRA, HOSTILE, SPIN, pdf_of

from ledger import Study, limits, web
from ledger.claims import reading
from ledger.store.sources import Upload
from ledger.study.verbs.reviewing import Review

WITHOUT_FATIGUE = table(HEAD, ROWS[:-1])
DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture(scope="module")
def knee(tmp_path_factory):
    lab = knee_trial(tmp_path_factory)
    lab.report("report.csv")
    lab.bundle("study.zip")
    return lab


@pytest.fixture
def address():
    server, address = web.listening(Review())
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    yield address
    server.shutdown()


@pytest.fixture
def desk(page, address, knee):
    """The page, with the bundle on it."""
    page.goto(address)
    drop(page, {"study.zip": (knee.path / "study.zip").read_bytes()})
    return page


def drop(page, files):
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.evaluate(
            DROP, [[name, list(data if isinstance(data, bytes) else data.encode())] for name, data in files.items()]
        )
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")


def says(page, verdict):
    expect(page.locator("h1")).to_have_text(verdict)


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return download.value.path().read_bytes()


def letter(page):
    return " ".join(one.text for one in docx.Document(io.BytesIO(downloaded(page, "the letter"))).paragraphs)


def at_the_command_line(knee, page, text):
    answers = knee.write("answers.yaml", downloaded(page, "the answers"))
    return Study(knee.path / "study.zip").verify(knee.write("paper.md", text), map=answers)


def test_a_verified_paper_with_a_receipt(desk, knee):
    drop(desk, {"paper.md": paper()})
    says(desk, "Verified")
    desk.get_by_label("A hash that the authors gave you").fill("0" * 64)
    desk.keyboard.press("Enter")
    says(desk, "Refused")
    desk.get_by_role("button", name="Undo").click()
    says(desk, "Verified")
    desk.get_by_label("A hash that the authors gave you").fill(f" {knee.receipt}")
    desk.keyboard.press("Enter")
    expect(desk.locator("#basis")).to_contain_text("Trusted")
    assert "Verified" in letter(desk) and b"Knee pain" in downloaded(desk, "the marked-up paper")


def test_a_refused_paper(desk):
    drop(desk, {"paper.md": paper(abstract=SPIN)})
    says(desk, "Refused")
    desk.locator(".finding a.place").click()
    expect(desk.locator(":target")).to_contain_text(SPIN)
    assert "Refused" in (text := letter(desk)) and SPIN in text


def test_an_unsettled_paper_is_settled_without_being_read_again(desk, knee, monkeypatch):
    drop(desk, {"paper.md": (text := paper(results=EXTRA))})
    says(desk, "Unsettled")
    with monkeypatch.context() as patch:
        patch.delattr(reading, "read")
        desk.get_by_role("button", name="Set aside").click()
        says(desk, "Verified")
    desk.reload()
    says(desk, "Verified")
    assert "The checker answers" in letter(desk) and at_the_command_line(knee, desk, text).verdict == "verified"
    desk.get_by_role("button", name="Withdraw").click()
    says(desk, "Unsettled")
    drop(desk, {"answers.yaml": knee.read("answers.yaml")})
    says(desk, "Verified")


def test_a_question_is_answered_by_picking_a_test(desk, knee):
    drop(desk, {"paper.md": (text := paper(WITHOUT_FATIGUE, results="Weariness was unchanged (p = 0.27)."))})
    says(desk, "Unsettled")
    desk.get_by_role("button", name="It is Fatigue").click()
    says(desk, "Verified")
    assert at_the_command_line(knee, desk, text).verdict == "verified"


@pytest.mark.parametrize(
    ("sentence", "verdict", "answer"),
    [
        ("Weariness was unchanged (p = 0.88).", "Refused", ': "fatigue"'),
        ("Weariness is in Figure 3.", "Verified", "shown"),
    ],
)
def test_a_place_that_is_clicked_is_held_to_the_test_s_values_if_it_has_any(desk, knee, sentence, verdict, answer):
    drop(desk, {"paper.md": (text := paper(WITHOUT_FATIGUE, results=sentence))})
    desk.get_by_role("button", name="Point to Fatigue").click()
    desk.locator("article").get_by_text(sentence).click()
    expect(desk.get_by_role("heading", name="Your answers")).to_be_visible()
    says(desk, verdict)
    assert at_the_command_line(knee, desk, text).verdict == verdict.lower() and answer in knee.read("answers.yaml")


def tab_to(page, words):
    for _ in range(80):
        page.keyboard.press("Tab")
        focused = page.evaluate("document.activeElement.labels?.[0]?.textContent ?? document.activeElement.textContent")
        if words in focused[:90]:
            return
    pytest.fail(f"The Tab key never came to '{words}'")


def test_by_keyboard_alone(page, address, knee):
    text = paper(WITHOUT_FATIGUE, results=f"Weariness is in Figure 3.\n\n{EXTRA}")
    # Chromium catches file dialogs only some time after the first listener is added, and a key press would not wait.
    page.on("filechooser", lambda _: None)
    page.goto(address)
    tab_to(page, "Choose files")
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Space")
    chooser.value.set_files([knee.path / "study.zip", knee.write("paper.md", text)])
    says(page, "Refused")
    for words in ("Point to it", "Weariness"):
        tab_to(page, words)
        page.keyboard.press("Enter")
    says(page, "Unsettled")
    tab_to(page, "Set aside")
    page.keyboard.press("Enter")
    says(page, "Verified")
    tab_to(page, "the letter")
    with page.expect_download():
        page.keyboard.press("Enter")


def test_a_bad_file_gets_a_message_and_loses_nothing(desk):
    drop(desk, {"paper.md": paper(results=EXTRA)})
    desk.get_by_role("button", name="Set aside").click()
    says(desk, "Verified")
    with zipfile.ZipFile(pictures := io.BytesIO(), "w") as archive:
        archive.writestr("a.png", "x")
    bad = {
        ("empty.pdf", ""): "is empty",
        ("paper.pdf", "%PDF-1.7 and no more"): "damaged",
        ("paper.docx", "PK\3\4"): "damaged",
        ("photo.png", "x"): "no kind that can be read",
        ("study.zip", "PK"): "not a whole zip",
        ("pictures.zip", pictures.getvalue()): "neither a study nor a paper",
        ("answers.yaml", "Table 2: nonsense"): "not an id of this study",
    }
    for (name, content), said in bad.items():
        drop(desk, {name: content})
        expect(desk.get_by_role("alert")).to_contain_text(said)
        says(desk, "Verified")
    desk.locator("#adding").evaluate("form => form.dataset.most = 10")
    desk.evaluate(DROP, [["large.pdf", [0] * 11]])
    expect(desk.get_by_role("alert")).to_contain_text("on the command line")
    desk.reload()
    expect(desk.get_by_role("button", name="Withdraw")).to_have_count(1)


def test_the_good_files_of_a_drop_are_kept(page, address, knee):
    page.goto(address)
    drop(page, {"broken.pdf": "%PDF", "paper.md": paper(), "study.zip": (knee.path / "study.zip").read_bytes()})
    says(page, "Verified")
    expect(page.get_by_role("alert")).to_contain_text("broken.pdf")


def test_a_pdf_against_a_registry_s_record(page, address):
    outcomes = {"primaryOutcomes": [{"measure": "Knee pain"}], "secondaryOutcomes": [{"measure": "Grip strength"}]}
    modules = {"identificationModule": {"nctId": "NCT0", "briefTitle": "K"}, "outcomesModule": outcomes}
    record = json.dumps({"protocolSection": modules})
    page.goto(address)
    drop(page, {"NCT0.json": record})
    expect(page.locator(".drop")).to_contain_text("Now drop the paper")
    drop(page, {"paper.pdf": pdf_of("Knee pain fell by 0.4 points, t(98) = 0.91, p = .37.")})
    says(page, "Unsettled")
    expect(page.locator(".sheet img")).not_to_have_js_property("naturalWidth", 0)
    page.get_by_role("button", name="Point to Grip strength").first.click()
    page.locator(".sheet img").click(position={"x": 300, "y": 400})
    says(page, "Nothing found, no ledger checked")
    assert b"paper.pdf, page 1" in downloaded(page, "the answers")


def test_markup_stays_text(desk):
    name = "<img src=x onerror=alert(1)>.md"
    drop(desk, {name: paper(TABLE, results=f"`{HOSTILE}` rose (p = .012).")})
    desk.get_by_label("It is no registered result").fill(HOSTILE)
    desk.keyboard.press("Enter")
    says(desk, "Verified")
    drop(desk, {f"{name}.png": "x"})
    assert desk.locator("img").count() == 0 and desk.locator("script").count() == 2
    for selector, text in ((".files", name), ("#problems", name), ("article", HOSTILE), (".given >> nth=0", HOSTILE)):
        expect(desk.locator(selector)).to_contain_text(text)


def test_long_work_shows_progress_even_after_a_reload(desk, monkeypatch):
    may_go_on, read = threading.Event(), reading.read
    monkeypatch.setattr(reading, "read", lambda *given: may_go_on.wait(20) and read(*given))
    desk.evaluate(DROP, [["slow.md", list(paper(abstract=SPIN).encode())]])
    expect(desk.locator("#working")).to_contain_text("Reading slow.md")
    desk.reload()
    expect(desk.locator("#working")).to_contain_text("Reading slow.md")
    may_go_on.set()
    says(desk, "Refused")


def status_of(address, method="GET", path=None, body=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request(
        method, path or parts.path, body, {name.replace("_", "-"): value for name, value in headers.items()}
    )
    response = connection.getresponse()
    return response.status, response.read().decode()


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_strangers_are_turned_away(address, method):
    own = address.rsplit("/", 2)[0]
    form = {"body": "do=undo", "Content_Type": "application/x-www-form-urlencoded"}
    assert status_of(address, method, Origin=own, **form)[0] in (200, 303)
    strangers = [
        {"Host": "elsewhere.invalid"},
        {"Origin": "http://elsewhere.invalid"},
        {"Origin": "null"},
        {"Origin": f"{own}0"},
    ]
    for more in [*strangers, {"path": "/"}, {"path": "/wrong/"}, {"path": "/static/review.js"}]:
        status, text = status_of(address, method, **more, **form)
        assert status == 403 and urlsplit(address).path not in text


def test_the_server_too_turns_away_a_file_that_is_too_large(address):
    sizes = {"Content_Length": str(limits.UPLOAD_BYTES.most + 1), "Content_Type": "multipart/form-data; boundary=x"}
    assert status_of(address, "POST", **sizes)[0] == 303
    assert re.search('id="problems".*MB that can be added', status_of(address)[1])


def test_the_command_prints_its_address_offers_the_example_and_leaves_nothing(page, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    own = environment(TMPDIR=str(scratch), HOME=str(scratch))
    with subprocess.Popen(
        [*LEDGER, "review", "--no-browser"], cwd=scratch, env=own, stdout=subprocess.PIPE, text=True
    ) as review:
        try:
            page.goto(address := review.stdout.readline().split()[-1])
            page.get_by_role("button", name="Try the example").click()
            expect(page.locator("h1")).to_have_text("Unsettled", timeout=60_000)
            page.get_by_role("button", name="It is Revenue per shopper").click()
            expect(page.locator(".finding.question")).to_have_count(1)
            page.get_by_role("button", name="Set aside").click()
            says(page, "Verified")
            taken = subprocess.run(
                [*LEDGER, "review", "--port", str(urlsplit(address).port)], capture_output=True, text=True
            )
            assert taken.returncode == 2 and "leave out --port" in taken.stderr
        finally:
            review.send_signal(signal.SIGTERM)
    assert review.returncode == 0 and list(scratch.iterdir()) == []


def test_an_answer_covers_no_result_that_a_later_version_adds(desk):
    drop(desk, {"paper.md": paper(results=EXTRA)})
    desk.get_by_role("button", name="Set aside").click()
    says(desk, "Verified")
    assert EXTRA in letter(desk)
    drop(desk, {"paper.md": paper(results=f"{EXTRA} Memory improved too (p < .001).")})
    says(desk, "Unsettled")


def test_a_stale_tab_changes_nothing(desk):
    drop(desk, {"paper.md": paper(results=EXTRA)})
    other = desk.context.new_page()
    other.goto(desk.url)
    drop(desk, {"paper.md": paper(abstract=SPIN)})
    other.get_by_role("button", name="Set aside").click()
    expect(other.get_by_role("alert")).to_contain_text("another tab")
    expect(other.get_by_role("button", name="Withdraw")).to_have_count(0)


def test_a_refusal_that_rests_on_a_misreading_can_be_set_aside(desk):
    drop(desk, {"paper.md": paper(abstract=SPIN)})
    desk.get_by_text("The paper was misread here").click()
    desk.get_by_label("It is no registered test").fill("Of the pilot study")
    desk.keyboard.press("Enter")
    says(desk, "Verified")


def test_neither_a_plan_nor_another_study_s_answers_displace_the_bundle(knee):
    review = Review()
    assert review.add([Upload("answers.yaml", b"Table 9: elsewhere")]) == []
    assert review.add([knee.path / "study.zip", Upload("paper.md", paper(abstract=SPIN).encode())]) == []
    assert "held to study.zip" in review.add([knee.path / "plan.yaml"])[0]
    assert (review.snapshot.verdict.verdict, review.snapshot.answers.tests) == ("refused", {"Table 9": "elsewhere"})


def test_pointing_two_tests_at_one_result_loses_neither_answer(knee):
    review = Review()
    review.add([knee.path / "plan.yaml", Upload("paper.md", paper("", results=EXTRA).encode())])
    (claim,) = review.snapshot.verdict.claims
    for id_ in ("pain", "sleep"):
        review.point(id_, claim.key, "Results")
    assert [test.id for test in review.snapshot.verdict.tests if test.status == "reported"] == ["pain", "sleep"]


def test_a_bad_plan_or_record_leaves_the_good_one_in_place(knee):
    review = Review()
    review.add([knee.path / "plan.yaml", Upload("paper.md", paper().encode())])
    verdict = review.snapshot.verdict
    assert "other.yaml" in review.add([Upload("other.yaml", b"families: 3")])[0]
    assert "ClinicalTrials.gov" in review.add([Upload("record.json", b'{"protocolSection": {}}')])[0]
    assert review.snapshot.verdict is verdict
