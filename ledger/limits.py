"""Every size that a stranger's file controls has its cap here. docs/limits.md has the same table."""

from msgspec import Struct

from ledger.errors import LedgerError

MIB = 2**20
GIB = 2**30


class LimitError(LedgerError):
    """Input beyond a limit. It says nothing about honesty, so it is never a verdict."""


class Limit(Struct, frozen=True):
    what: str
    most: int

    def check(self, size: int, where: str) -> None:
        if size > self.most:
            raise LimitError(
                f"{where} is past the limit on {self.what}: at least {size:,}, where {self.most:,} is "
                "the most. Check that this is the intended input; if it is, split it."
            )


YAML_BYTES = Limit("bytes in a plan or record", 16 * MIB)
YAML_DEPTH = Limit("levels of nesting in YAML", 32)
YAML_ALIASES = Limit("aliases in a plan", 1_000)
YAML_VALUES = Limit("values in a plan or record, aliases expanded", 2_000_000)
TABLE_BYTES = Limit("bytes in a table or stored file, unpacked", 16 * GIB)
TABLE_ROWS = Limit("rows in a table", 200_000_000)
TABLE_COLUMNS = Limit("columns in a table", 20_000)
DOCUMENT_BYTES = Limit("bytes in a manuscript, workbook or JSON file, unpacked", 512 * MIB)
WORKBOOK_SHEETS = Limit("visible sheets in a workbook", 1_000)
DOCUMENT_CELLS = Limit("cells in a table of a manuscript or workbook", 20_000_000)
ADDED_CELLS = Limit("cells that spans and blanks add to a file's tables, past 20 for each with text", 2_000_000)
DOCUMENT_PROSE = Limit("characters in a manuscript, outside its tables", 10_000_000)
PDF_PAGES = Limit("pages in a PDF", 5_000)
DOCUMENT_DEPTH = Limit("levels of nesting in a manuscript", 256)
STYLE_RULES = Limit("CSS rules that hide, show, raise or embolden text", 5_000)
STYLE_MATCHES = Limit("times that those rules apply to an element", 5_000_000)
LATEX_INPUTS = Limit("files that a LaTeX manuscript draws in", 5_000)
LATEX_INPUT_DEPTH = Limit("levels of LaTeX files that draw in one another", 16)
MACRO_RATIO = Limit("characters that LaTeX macros expand to per character of source, past the first MiB", 20)
PACKING_RATIO = Limit("unpacked bytes per packed byte, past the first 64 MiB", 200)
BUNDLE_BYTES = Limit("bytes in a bundle, unpacked", 64 * GIB)
BUNDLE_FILES = Limit("files in a bundle", 2_000_000)
UPLOAD_BYTES = Limit("bytes in the files that are added to a review at once", 256 * MIB)
WITNESS_BYTES = Limit("bytes in a timestamp or signature", MIB)
HYPOTHESES = Limit("hypotheses in a plan, grids expanded", 100_000_000)
GRID_BYTES = Limit("bytes in the ids of a plan's grids, at 16 more for each, until they have results", 512 * MIB)
GRAPH_HYPOTHESES = Limit("hypotheses in a graph or fallback family", 1_000)
TREE_DEPTH = Limit("levels in a tree", 32)
FAMILIES = Limit("families in a plan", 10_000)
LOOKS = Limit("looks in a group-sequential plan", 100)
RECORDS = Limit("records in a ledger", 500_000)


def check_unpacked(packed: int, unpacked: int, limit: Limit, where: str) -> None:
    """Stop a small file that would unpack to a huge one."""
    limit.check(unpacked, where)
    PACKING_RATIO.check((unpacked - 64 * MIB) // max(packed, 1), where)
