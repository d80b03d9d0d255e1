"""A sentence taken apart into its results, its brackets and its bare words."""

from msgspec import Struct, field

from ledger.claims import vocabulary
from ledger.claims.meanings import Labels
from ledger.claims.prose import clauses, quantities, results
from ledger.claims.prose.clauses import Span, just_before
from ledger.claims.prose.quantities import P_VALUES, Quantity
from ledger.claims.prose.results import ProseResult
from ledger.model.claims import Claim, Part
from ledger.patterns import pattern

_LOWEST_USUAL_LEVEL = 0.01
_LEAD_IN = pattern(r"\W*(?:in|among|as|after|for|when|at|on|using|under)\b[^,]{0,100},")
_MARK_BEFORE = pattern(r"[*†‡#§],? ?$")  # * p < .05
_STATISTIC_BEFORE = pattern(r"\d\) ?= ?-?[\d.]+[,;] $")  # t(34) = 2.1, p < .05
_REACH_BEFORE_A_P = 20  # characters


class Setting(Struct, frozen=True):
    """What a sentence takes from the text around it."""

    part: Part = "unknown"
    prominent: bool = False
    labels: Labels = field(default_factory=Labels)
    is_a_note: bool = False
    has_errors: bool = False
    """Its paragraph speaks of standard errors, so that a number after ± is one."""
    before: str = ""
    """The heading above it and the sentence before it."""
    earlier: list[Claim] = []
    """The claims of the sentence before."""


class Sentence(Struct, frozen=True):
    """A position means the same in `text`, `lower` and `bare`."""

    text: str
    """As `typography.plain` gives it."""
    lower: str
    bare: str
    """The lower-case text with its brackets and results blanked."""
    lead_in: str
    """An opening such as "in a post hoc analysis,", which labels all that follows; or else blank."""
    setting: Setting
    levels: list[Span]
    """Where it states a significance level, which is no result."""
    may_define: bool
    """It may say what counts as significant, so that a "p < .05" in it need be no result."""
    results: list[ProseResult]
    brackets: list[Span]


def parse(text: str, setting: Setting, levels: list[Span]) -> Sentence:
    lower = text.lower()
    may_define = setting.part == "methods" or setting.is_a_note or vocabulary.DEFINITION.search(lower) is not None
    reported = []
    for quantity in quantities.scan(text, with_errors=setting.has_errors):
        if not _overlaps(quantity, levels) and not _is_a_criterion(quantity, text, may_define=may_define):
            reported.append(quantity)
    gathered = results.gather(text, reported)

    brackets = clauses.brackets(text)
    bare = clauses.blanked(lower, brackets + [(result.start, result.stop) for result in gathered])
    opening = _LEAD_IN.match(bare)
    lead_in = opening[0] if opening else ""
    return Sentence(text, lower, bare, lead_in, setting, levels, may_define, gathered, brackets)


def _overlaps(quantity: Quantity, spans: list[Span]) -> bool:
    return any(start < quantity.stop and quantity.start < stop for start, stop in spans)


def _is_a_criterion(quantity: Quantity, text: str, *, may_define: bool) -> bool:
    """Tell whether a "p < .05" says what a mark or the word "significant" means."""
    value = quantity.values[0]
    if quantity.kind not in P_VALUES or not value.startswith("<"):
        return False
    may_be_a_level = float(value[1:]) >= _LOWEST_USUAL_LEVEL and may_define
    before = just_before(text, quantity.start, _REACH_BEFORE_A_P)
    if _MARK_BEFORE.search(before):
        return True
    return may_be_a_level and not _STATISTIC_BEFORE.search(before)
