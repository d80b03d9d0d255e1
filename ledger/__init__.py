"""Pre-register a study, record its results, and verify a report against the registered family."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ledger.errors import InputError, LedgerError, RefusedError

if TYPE_CHECKING:
    from ledger.procedures import adjust
    from ledger.study import Study, audit_paper

__version__ = "0.1.0"
__all__ = ["InputError", "LedgerError", "RefusedError", "Study", "adjust", "audit_paper"]

_HOMES = {"Study": "ledger.study", "audit_paper": "ledger.study", "adjust": "ledger.procedures"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `ledger --help` pays for neither numpy nor polars.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'ledger' has no attribute {name!r}")
