"""People's files in, typed tables out. Results and reports go through the same readers."""

from ledger.tables.columns import wanted
from ledger.tables.formats import REPORT_SUFFIXES, sheets_of
from ledger.tables.lists import read_ids, read_pairs
from ledger.tables.reports import read_report
from ledger.tables.results import read_results

__all__ = [
    "REPORT_SUFFIXES",
    "read_ids",
    "read_pairs",
    "read_report",
    "read_results",
    "sheets_of",
    "wanted",
]
