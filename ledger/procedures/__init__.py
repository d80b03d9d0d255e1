"""Arrays in, decisions out. `REGISTRY` says what each procedure needs and guarantees."""

from ledger.procedures.core import Decisions, Procedure, Setup
from ledger.procedures.registry import REGISTRY, apply
from ledger.procedures.vectors import adjust

__all__ = ["REGISTRY", "Decisions", "Procedure", "Setup", "adjust", "apply"]
