"""What the web pages share: the report's, the marked-up paper and the review."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape


def environment(package: str, code: str) -> Environment:
    """Load the templates of a package.

    Their `prose` filter sets words between backticks as code, if they match the pattern `code`.
    """

    def prose(text: str) -> Markup:
        return Markup(re.sub(f"`({code})`", r"<code>\1</code>", str(escape(text))))

    templates = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    templates.filters["prose"] = prose
    return templates
