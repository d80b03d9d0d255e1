"""What a stretch of words says: of a decision, a role, a kind of analysis, an effect, a test or a part of a paper."""

from ledger.claims.meanings.analyses import analysis_kind, interim_look
from ledger.claims.meanings.decisions import decision_in, decision_in_cell
from ledger.claims.meanings.effects import direction, is_percent, measure
from ledger.claims.meanings.labels import Labels, labels_of_heading, labels_of_row
from ledger.claims.meanings.p_values import calls_p_corrected, cautions, sides, sides_mentioned
from ledger.claims.meanings.roles import defines_a_role, is_exploratory, role_given_by, roles_in
from ledger.claims.meanings.sections import is_summary, part_under

__all__ = [
    "Labels",
    "analysis_kind",
    "calls_p_corrected",
    "cautions",
    "decision_in",
    "decision_in_cell",
    "defines_a_role",
    "direction",
    "interim_look",
    "is_exploratory",
    "is_percent",
    "is_summary",
    "labels_of_heading",
    "labels_of_row",
    "measure",
    "part_under",
    "role_given_by",
    "roles_in",
    "sides",
    "sides_mentioned",
]
