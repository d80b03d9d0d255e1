"""What a report's words say: of a row's decision, and of what a table is for."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

from ledger.model import headers, names
from ledger.model.evidence import CLAIMS, NOT_REJECTED, REJECTED

_NOT_TESTED = "not (formally )?(tested|reached)|untested|nominal"
MARKS = {"exploratory": names.EXPLORATORY, "nominal": f"(?i){_NOT_TESTED}"}

_NULL = r"^((h0|null( hypothesis)?) )?"
_YES = r"reject\w*|(statistically )?significant|sig|yes|true|wahr|vrai|y|discovery|supported|confirmed|superior\w*|met"
_NO = (
    r"not?|non|fail\w*|(do|did|can) ?not|retain\w*|ns|n\.s|false|falsch|faux|n|unsupported|(in|non)significant"
    "|inconclusive"
)
_CLAIMS = (  # the first that fits decides
    ("exploratory", names.EXPLORATORY),
    ("not tested", f"{_NOT_TESTED}|not (assessed|applicable)|descriptive|filtered|^nt$"),
    ("dash", r"^([-–—−.†+]+|n/?a|nan)$"),
    ("not rejected", rf"{_NULL}({_NO})\b|^(0(\.0)?|[✗✘×❌])$|\bnot (rejected|significant)"),
    ("rejected", rf"{_NULL}({_YES})\b|^(1(\.0)?|\*+|[✓✔✅])$"),
)
_VAGUE_HEADERS = ("result", "conclusion", "verdict", "finding", "interpretation", *headers.NAMES["status"].split())
_NUMBERED = re.compile(r"(?i)^\W*((supplementary |e)?table\W*(s?\d+[a-z]?\b)?\W*)?")
_BASELINE = re.compile(
    r"(?i)^(baseline|demographic|sociodemographic|(participant|patient|sample)s?'? characteristics|characteristics of)"
    r"|(?<!from )(?<!for )\b(baseline (characteristics|data|demographics)|at baseline)"
)
_FURTHER = re.compile(r"(?i)^(\w+ )?(exploratory|post.?hoc|sensitivity|subgroup|per.?protocol) (\w+ )?analys[ie]s")


def claims(header: str, cells: Iterable[str]) -> dict[str, int | None]:
    """What each of a column's wordings claims, or None where that is unclear. Empty if it holds no decisions."""
    plain = {cell: unicodedata.normalize("NFKC", cell).strip(" \t\ufe0f").lower() for cell in cells if cell.strip()}
    found = {
        cell: next((CLAIMS.index(claim) for claim, pattern in _CLAIMS if re.search(pattern, text)), None)
        for cell, text in plain.items()
    }
    if headers.key(header) in _VAGUE_HEADERS and not {REJECTED, NOT_REJECTED} & set(found.values()):
        return {}
    found |= {cell: REJECTED for cell, text in plain.items() if re.fullmatch("(up|down)(-?regulated)?", text)}
    if {"supported", "rejected"} <= set(plain.values()):  # both speak of the research hypothesis, not the null
        found |= {cell: NOT_REJECTED for cell, text in plain.items() if text == "rejected"}
    return found


def marks(caption: str, p_header: str) -> set[str]:
    """Which of MARKS apply to every row. A caption must open with the word: it may deny it further on."""
    title = _NUMBERED.sub("", caption)
    exploratory = re.match(r"(?i)(exploratory|post.?hoc (analys|outcome))(?!.*\b(primary|confirmatory) )", title)
    found = {mark for mark, pattern in MARKS.items() if re.search(pattern, p_header)}
    found |= {"exploratory"} if exploratory or "(exploratory)" in title.lower() else set()
    return found | ({"nominal"} if re.search("(?i)nominal p", title) else set())


def purpose(caption: str, first_header: str, decides: bool) -> Literal["results", "baseline", "further analysis"]:
    """A table of baseline values may name the outcomes, but it has no decisions and no adjusted values."""
    title = _NUMBERED.sub("", caption)
    if not decides and (
        _BASELINE.search(title)
        or headers.key(first_header).removeprefix("baseline") in ("characteristic", "characteristics")
    ):
        return "baseline"
    return "further analysis" if _FURTHER.match(title) else "results"
