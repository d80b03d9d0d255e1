"""The hashes by which a record knows the data and results files, which are never copied into the ledger."""

from pathlib import Path

from ledger.decide.state import State
from ledger.model.hashes import sha256
from ledger.model.plan import Analysis
from ledger.model.records import Digest
from ledger.store import datafiles


def of_bytes(data: bytes) -> Digest:
    return Digest(sha256=sha256(data), size=len(data))


def of_data(root: Path, state: State, analysis: Analysis, outputs: list[Path]) -> dict[str, Digest]:
    """Hash those of an analysis's data that exist. A results file that is kept among them is not data."""
    earlier_digests = of_format_1(state)
    digests = {}
    for name in analysis.data:
        if (root / name).exists():
            not_data = [*recorded_results_in(root / name, state), *outputs]
            digests[name] = datafiles.digest(root / name, not_data, earlier_digests)
    return digests


def of_format_1(state: State) -> set[Digest]:
    """Gather the digests in records of format 1, which hashed a folder in another way."""
    digests: set[Digest] = set()
    for analysis in state.analyses:
        if analysis.record.format == 1:
            digests.update(analysis.record.digests().values())
    return digests


def present_data(root: Path, analysis: Analysis) -> list[str]:
    return [name for name in analysis.data if datafiles.holds_data(root / name)]


def recorded_results_in(folder: Path, state: State) -> list[Path]:
    """Find the files in a folder that `record` has taken results from."""
    sources = {result.record.table.source for result in state.results if not result.record.run}
    sizes = {source.size for source in sources if source}
    if not sizes or not folder.is_dir():
        return []
    paths = [Path(member.path) for member in datafiles.members(folder)]
    of_a_known_size = [path for path in paths if path.stat().st_size in sizes]  # only these are worth hashing
    return [path for path in of_a_known_size if datafiles.digest(path) in sources]
