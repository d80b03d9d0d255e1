"""A document as a web page: one file, which loads nothing from elsewhere."""

import re
from importlib.resources import files

from ledger.report.document import Document, Figure, printable
from ledger.report.writers import drawing, symbols

_ANY_CODE = "[^`]+"
# In HTML an SVG's two namespaces go without saying, and its style sheet would apply to the whole page.
_NOT_FOR_HTML = r' xmlns(:\w+)?="[^"]*"|<style.*?</style>'


def write(document: Document) -> bytes:
    from markupsafe import Markup

    from ledger.report.writers import templating  # Jinja takes a while to load

    def inline(figure: Figure) -> Markup:
        return Markup(re.sub(_NOT_FOR_HTML, "", drawing.svg_element(figure), count=3, flags=re.DOTALL))

    def with_symbols(text: str) -> Markup:
        markup = Markup()
        for run, is_italic in symbols.runs(text, document.style):
            if is_italic:
                markup += Markup("<i>{}</i>").format(run)
            else:
                markup += run
        return markup

    templates = templating.environment("ledger.report.writers", code=_ANY_CODE)
    templates.filters |= {"inline": inline, "with_symbols": with_symbols}
    style_sheet = (files("ledger.report.writers") / "templates/page.css").read_text(encoding="utf-8")
    page = templates.get_template("page.html").render(document=document, style=Markup(style_sheet))
    return printable(page).encode("ascii", "xmlcharrefreplace")
