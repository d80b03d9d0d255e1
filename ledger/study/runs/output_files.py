"""The files that a run is to write, and whether it wrote them."""

import os
from pathlib import Path

from msgspec import Struct

from ledger.errors import InputError
from ledger.model.plan import OutputPaths, Stage, by_family
from ledger.study import loading

PathByFamily = dict[str | None, Path]
"""A file that serves all families is under None."""


class OutputFiles(Struct, frozen=True):
    results: PathByFamily
    draws: PathByFamily

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys([*self.results.values(), *self.draws.values()]))


class FileStamp(Struct, frozen=True):
    """At least one of these fields changes whenever a file is written anew, even with the same content."""

    modified_ns: int
    inode: int
    size: int


def expected(root: Path, stages: list[Stage], results: Path | None, draws: Path | None) -> OutputFiles:
    """Take the files that were given, or else those that the plan names for these stages, which share one analysis."""
    analysis = stages[0].analysis
    families = [family for stage in stages for family in stage.families]
    family_ids = {family.id for family in families}
    results_files = _given_or_planned(results, analysis.results, root, family_ids)
    if not results_files:
        raise InputError("Say which file the analysis writes, with --results FILE or analysis.results in the plan.")
    draws_files = {}
    if any(family.method.takes_draws for family in families):
        draws_files = _given_or_planned(draws, analysis.draws, root, family_ids)
    return OutputFiles(results_files, draws_files)


def _given_or_planned(
    given: Path | None, planned: OutputPaths | None, root: Path, family_ids: set[str]
) -> PathByFamily:
    """A given file serves the families for which the plan names it, or all if the plan does not name it."""
    paths = {}
    for family_id, name in by_family(planned).items():
        is_of_these_stages = family_id is None or family_id in family_ids
        if is_of_these_stages and given in (None, root / name):
            paths[family_id] = root / name
    if given is not None and not paths:
        return {None: given}
    return paths


def as_recorded(paths: PathByFamily, root: Path) -> str | dict[str | None, str] | None:
    """Write the paths as a plan does: one name, or a name for each family."""
    names = {family_id: loading.display_name(Path(os.path.normpath(path)), root) for family_id, path in paths.items()}
    if None in names:
        return names[None]
    return names or None


def stamps(outputs: OutputFiles) -> dict[Path, FileStamp | None]:
    return {path: _stamp(path) for path in outputs.paths}


def written_since(earlier_stamps: dict[Path, FileStamp | None]) -> list[Path]:
    """A shell makes the file of `> results.csv` before the analysis starts, so an empty one does not count."""
    written = []
    for path, earlier in earlier_stamps.items():
        stamp = _stamp(path)
        if stamp is not None and stamp != earlier and stamp.size:
            written.append(path)
    return written


def _stamp(path: Path) -> FileStamp | None:
    if not path.is_file():
        return None
    status = path.stat()
    return FileStamp(status.st_mtime_ns, status.st_ino, status.st_size)
