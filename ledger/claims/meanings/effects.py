"""What some words say of an effect: its measure, its unit and its direction."""

from functools import lru_cache

from ledger.claims import typography, vocabulary
from ledger.claims.phrases import Phrases
from ledger.model.claims import Measure
from ledger.patterns import pattern

# The more particular names come first.
_MEASURES = {
    Measure.STANDARDISED: Phrases(
        r"relative (?:lift|change|difference|increase|decrease|effect|(?:risk )?reduction)s?|(?:vaccine )?efficacy|nnt",
        r"standardi[sz]ed(?: \w{1,12}){0,2}|smd|effect sizes?|(?:cohen|hedges)(?:'s?)? [dfg]z?|[dg]z?|β|beta",
        r"(?:partial )?(?:η|ω|eta)[ -]?(?:p|g)?(?:²|2|squared)?p?|r²|r2|(?:cram[eé]r's )?v|φ",
    ),
    Measure.LOGARITHM: Phrases(r"(?:log|ln)[ (-]{1,2}(?:(?:\w{1,10} )?ratios?|odds|[hr]r|relative risks?)"),
    Measure.HAZARD_RATIO: Phrases(r"hazard ratios?|a?hrs?"),
    Measure.ODDS_RATIO: Phrases(r"odds ratios?|aor"),
    Measure.RISK_RATIO: Phrases(r"risk ratios?|relative risks?|a?rrs?(?<!arr)"),
    Measure.RATIO: Phrases(r"ratios?|irr|(?<!log )(?<!log2 )(?<!log₂ )fold[- ]changes?"),
    Measure.DIFFERENCE: Phrases(r"differences?|diff|md|rd|arr"),
    Measure.ESTIMATE: Phrases(r"estimates?|effects?|coefficients?|coef|slope|lift|itt|ate|b|r|rs|ρ|rho|correlations?"),
}
_OR_IN_CAPITALS = pattern(r"\bORs?\b")

_PERCENT = Phrases(r"per ?cent(?:age)?|pp|p\.p\.|points?|pts?|bps|per 10{0,2},?000")
_CONFIDENCE_LEVEL = pattern(r"\d\d(?:\.\d+)? ?% ?(?:c\.?i|conf)")  # 95% CI


@lru_cache(maxsize=256)
def measure(text: str) -> Measure:
    """Find the measure of effect that the words name. They keep their capitals, which tell "OR" from "or"."""
    spelled_out = typography.lowered(_OR_IN_CAPITALS.sub("odds ratio", text))
    for kind, names in _MEASURES.items():
        if names.search(spelled_out):
            return kind
    return Measure.UNNAMED


@lru_cache(maxsize=256)
def is_percent(text: str) -> bool:
    """Tell whether the words speak of per cents, other than a confidence level's."""
    text = text.lower()
    if "%" in text:
        text = _CONFIDENCE_LEVEL.sub("", text)
    return "%" in text or _PERCENT.search(text) is not None


@lru_cache(maxsize=256)
def direction(text: str) -> int:
    """Give 1 if words in lower case say that something rose, -1 if it fell, and 0 for neither or both."""
    rises = bool(vocabulary.RISES.search(text) or vocabulary.MORE.search(text))
    falls = bool(vocabulary.FALLS.search(text) or vocabulary.LESS.search(text))
    if rises == falls:
        return 0
    return 1 if rises else -1
