"""The parts of a paper, by their headings."""

from functools import lru_cache

from ledger.claims import typography
from ledger.claims.phrases import Phrases
from ledger.model.claims import Part

# The first that fits a heading decides, so "Results and discussion" is results.
_HEADINGS: dict[Part, Phrases] = {
    "conclusion": Phrases(r"conclu(?:sions?|ding)|^interpretation$"),
    "results": Phrases(r"results?|findings"),
    "discussion": Phrases(r"discussion|limitations"),
    "methods": Phrases(r"methods?|methodology|materials|design|procedures?|statistical analys[ie]s|empirical strategy"),
    "introduction": Phrases(
        r"introduction|background|literature|related work|^(?:objectives?|aims?|purpose|hypotheses)$"
    ),
}
_SUMMARY = Phrases(r"abstract|^summary$|highlights|key (?:points|messages|findings)|tl;dr")


@lru_cache(maxsize=1024)
def part_under(headings: tuple[str, ...]) -> Part:
    """Find the part that is under these headings, outermost first. A methods heading inside the results is results."""
    parts: list[Part] = [part for part in map(_part_named, headings) if part != "unknown"]
    if "conclusion" in parts:
        return "conclusion"
    return parts[0] if parts else "unknown"


def _part_named(heading: str) -> Part:
    text = typography.lowered(heading)
    for part, names in _HEADINGS.items():
        if names.search(text):
            return part
    return "unknown"


def is_summary(headings: tuple[str, ...]) -> bool:
    """Tell whether the outermost of these headings is the abstract's, or that of some other summary."""
    return bool(headings and _SUMMARY.search(headings[0].lower()))
