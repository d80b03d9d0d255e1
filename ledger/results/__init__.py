"""A table of results to the values that a record stores; and the lists of ids and the maps that users give."""

from ledger.results.lists import read_ids
from ledger.results.maps import answers_from, read_answers
from ledger.results.reading import ResultsTable, joined, read_results

__all__ = ["ResultsTable", "answers_from", "joined", "read_answers", "read_ids", "read_results"]
