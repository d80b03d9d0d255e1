"""The report in a real browser: it loads nothing, runs nothing, fits a phone and prints whole."""

from support import family

LABEL = "<script>document.title = 'ran'</script>"


def test_the_report_in_chromium(lab, page):
    hypotheses = [{"id": "a", "label": LABEL}, {"id": "b", "label": "<img src=x>"}, "c"]
    rows = [
        {"id": id_, "p": p, "estimate": 0.123456, "lower": -0.054321, "upper": 0.345678, "n": 4000}
        for id_, p in zip("abc", (0.001, 0.2, 0.6), strict=True)
    ]
    (report,) = lab.recorded(family("fallback", hypotheses), values=rows).report()
    loaded = []
    page.set_viewport_size({"width": 375, "height": 700})
    page.on("request", lambda request: loaded.append(request.url))
    page.goto(report.as_uri())
    assert (loaded, page.title()) == ([report.as_uri()], "Checkout")
    assert page.get_by_role("cell", name=LABEL).first.is_visible()
    assert page.locator(".verdict").bounding_box()["y"] < 200
    assert [figure.bounding_box()["height"] > 50 for figure in page.locator("figure svg").all()] == [True] * 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.set_viewport_size({"width": 718, "height": 1000})  # A4, inside its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 718
