"""The files that a run is to write, and whether it wrote them."""

import os
from pathlib import Path

from msgspec import Struct

from ledger.errors import InputError
from ledger.model.plan import Stage, by_family
from ledger.study import loading

ByFamily = dict[str | None, Path]
"""A file that serves all families is under None."""
Fingerprints = dict[Path, tuple[int, ...] | None]


class Outputs(Struct, frozen=True):
    results: ByFamily
    draws: ByFamily

    @classmethod
    def of(cls, root: Path, candidates: list[Stage], results: Path | None, draws: Path | None) -> "Outputs":
        """Those that were given, or else the plan's for these stages, which share one analysis."""
        analysis = candidates[0].analysis
        families = [family for stage in candidates for family in stage.families]
        served = {None, *(family.id for family in families)}

        def files(given: Path | None, planned: dict[str | None, str]) -> ByFamily:
            paths = {family: root / name for family, name in planned.items() if family in served}
            if given is None:
                return paths
            return {family: path for family, path in paths.items() if path == given} or {None: given}

        if not (written := files(results, by_family(analysis.results))):
            raise InputError("Say which file the analysis writes, with --results FILE or analysis.results in the plan.")
        needs_draws = any(family.method.takes_draws for family in families)
        return cls(written, files(draws, by_family(analysis.draws)) if needs_draws else {})

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys([*self.results.values(), *self.draws.values()]))

    def fingerprints(self) -> Fingerprints:
        return {path: _fingerprint(path) for path in self.paths}


def as_recorded(paths: ByFamily, root: Path) -> str | dict[str | None, str] | None:
    names = {family: loading.display_name(Path(os.path.normpath(path)), root) for family, path in paths.items()}
    return names.get(None, names or None)


def _fingerprint(path: Path) -> tuple[int, ...] | None:
    status = path.stat() if path.is_file() else None
    return status and (status.st_mtime_ns, status.st_ino, status.st_size)


def written_since(before: Fingerprints) -> list[Path]:
    """A shell makes the file of `> results.csv` before the analysis starts, so an empty one does not count."""
    changed = [path for path, earlier in before.items() if _fingerprint(path) not in (None, earlier)]
    return [path for path in changed if path.stat().st_size]
