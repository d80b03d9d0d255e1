"""The role and the kind of analysis that a heading or a name gives to the results under it."""

from functools import lru_cache

from msgspec import Struct

from ledger.claims import typography
from ledger.claims.meanings import roles
from ledger.claims.meanings.analyses import analysis_kind
from ledger.model.claims import AnalysisKind, Role
from ledger.patterns import pattern

_RANKED_ANALYSIS = pattern(r"(?:primary|secondary)(?: [\w-]{1,18})? analys[ie]s")  # which ranks no outcome
_JOINS_SUBJECTS = pattern(r"\b(?:and|with|including|plus)\b")
_INCLUDES_MAIN_RESULTS = pattern(r"efficacy|outcomes and|and outcomes")  # Efficacy and safety
_CITES_A_STUDY = pattern(r"\bet al\b")


class Labels(Struct, frozen=True):
    role: Role = Role.UNSTATED
    analysis: AnalysisKind = AnalysisKind.UNLABELLED

    def under(self, wider: "Labels") -> "Labels":
        """Keep these labels, and take the wider ones where these are silent."""
        return Labels(self.role or wider.role, self.analysis or wider.analysis)


@lru_cache(maxsize=4096)
def labels_of_heading(heading: str) -> Labels:
    """Read a caption, a heading or a header. One that names two roles gives neither."""
    text = typography.lowered(heading).strip()
    named_roles = roles.roles_in(_RANKED_ANALYSIS.sub("", text))
    analysis = analysis_kind(text)
    is_mixed = _JOINS_SUBJECTS.search(text)
    if len(named_roles) > 1 or (is_mixed and named_roles):
        return Labels() if roles.is_exploratory(text) else Labels(analysis=analysis)
    if is_mixed and _INCLUDES_MAIN_RESULTS.search(text):
        return Labels()
    role = named_roles.pop() if named_roles else Role.UNSTATED
    return Labels(role, analysis)


@lru_cache(maxsize=4096)
def labels_of_row(name: str) -> Labels:
    """Read a row's own name, in which only a tag gives a role: "Stroke (primary)", but not "Exploratory behaviour"."""
    text = typography.lowered(name).strip()
    role = roles.role_in_tag(text)
    if role == Role.EXPLORATORY:
        return Labels(role, AnalysisKind.FURTHER)
    if _CITES_A_STUDY.search(text):
        return Labels(role, AnalysisKind.ASIDE)
    return Labels(role, analysis_kind(roles.without_exploratory(text)))
