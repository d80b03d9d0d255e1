"""Which of a study's files are an analysis's code, which are other source, and which lock its packages."""

import glob
import posixpath
import re
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from ledger.analysis import commands, file_kinds, notebooks
from ledger.decide import draft
from ledger.errors import InputError
from ledger.grammar import some
from ledger.model.plan import Analysis, Plan, Stage
from ledger.store import datafiles, worktree
from ledger.store.reading import FOLDER

_WILDCARD = re.compile(r"[*?\[]")


class Codebase(Struct, frozen=True, dict=True):
    """Paths start at the study's folder."""

    root: Path
    plan: Plan

    def code_of(self, stage: Stage) -> list[str]:
        """The files to freeze for a stage. Raises InputError if an entry of its `code` gives none."""
        analysis = stage.analysis
        if not analysis.code:
            return self._usual_code(stage) if analysis.command else []
        if both := set(analysis.code) & {*analysis.data, *analysis.outputs}:
            raise InputError(
                f"{some(both)} is listed as code, which is copied into the ledger. Data and results never are; "
                "remove it."
            )
        files: list[str] = []
        for entry in analysis.code:
            if not (own := self._code_under(entry)):
                raise InputError(
                    f"'{entry}' gives no source file, apart from data and what git ignores. "
                    "Correct it, or list its files by name."
                )
            files += own
        return list(dict.fromkeys(files))

    def code_now(self, analysis: Analysis, frozen: Collection[str]) -> list[str]:
        """What is left of the frozen files, and the source that their folders and patterns have gained.

        A new notebook is not among it: that is how Jupyter saves the one that it has run.
        """
        listed = [path for entry in analysis.code for path in self._code_under(entry)]
        gained = [path for path in listed if file_kinds.is_source(path) and not notebooks.is_notebook(path)]
        return [path for path in dict.fromkeys([*frozen, *gained]) if (self.root / path).is_file()]

    def left_out_of_folders(self, analysis: Analysis, code: Collection[str]) -> list[str]:
        groups = filter(self._is_a_group, analysis.code)
        return [path for group in groups for path in self._files_under(group) if path not in code]

    def other_sources(self, code: Collection[str]) -> dict[str, str]:
        """Fingerprints of the source and settings that git tracks, or the code mentions, and `code` leaves out."""
        frozen = set(map(posixpath.normpath, code))
        tracked = [path for path in self._tracked if not file_kinds.may_be_data(path)]
        others = [path for path in sorted({*tracked, *self.mentioned_in(code)}) if path not in frozen]
        return {path: file_kinds.fingerprint((self.root / path).read_bytes(), path) for path in others}

    def lock_files(self, analysis: Analysis) -> list[str]:
        """Those listed, and those with usual names here or, failing that, higher up in the repository."""
        folders = [self.root, *self.root.parents]
        top = next((depth for depth, folder in enumerate(folders) if (folder / ".git").exists()), 0)
        for depth, folder in enumerate(folders[: top + 1]):
            found = [path.name for path in folder.iterdir() if file_kinds.is_lock_file(path.name) and path.is_file()]
            if found:
                return list(dict.fromkeys([*analysis.environment, *("../" * depth + name for name in sorted(found))]))
        return analysis.environment

    def _usual_code(self, stage: Stage) -> list[str]:
        """The tracked source and the scripts that the command names, less those that only other stages' name."""
        own = self._named_by(stage.analysis)
        of_others = {path for other in self.plan.stages for path in self._named_by(other.analysis)}
        return sorted({*own, *(path for path in self._tracked if file_kinds.is_source(path) and path not in of_others)})

    def _named_by(self, analysis: Analysis) -> list[str]:
        words = re.findall(r"[\w.+/-]+", analysis.command or "") + commands.words(analysis.command or "")
        rules = [name for word in words for name in file_kinds.RULE_FILES_BY_PROGRAM.get(posixpath.basename(word), ())]
        at_the_top = {path.name for path in self.root.iterdir()}  # a disk that ignores case would have every spelling
        paths = [*words, *(name for name in rules if name in at_the_top or "/" in name)]
        paths = [posixpath.normpath(path.removeprefix(f"{self.root.as_posix()}/")) for path in paths]
        return self._authored(path for path in paths if file_kinds.is_source(path) and not Path(path).is_absolute())

    def mentioned_in(self, code: Collection[str]) -> list[str]:
        """The other source and settings whose names stand in the code or a command, here or in the repository."""
        texts = [file_kinds.comparable((self.root / path).read_bytes(), path) for path in code]
        texts += [(stage.analysis.command or "").encode() for stage in self.plan.stages]
        text = b"\n".join(texts).decode(errors="replace")
        words = {*re.findall(r"\w+", text), *re.findall(r"[\w.-]+", text)}
        around = filter(file_kinds.is_source_or_settings, worktree.tracked_around(self.root))
        names = {path: {posixpath.basename(path)} for path in around}
        for path in [*self._tracked, *self.untracked]:
            names[path] = {Path(path).name, Path(path).stem if path.endswith((".py", ".do")) else ""}
        return self._authored(path for path, own in names.items() if own & words and path not in code)

    @cached_property
    def untracked(self) -> list[str]:
        """Source and settings that git neither tracks nor ignores."""
        return self._authored(filter(file_kinds.is_source_or_settings, worktree.untracked(self.root, self._not_code)))

    def _is_a_group(self, entry: str) -> bool:
        path = self.root / entry
        return path.is_dir() or (not path.exists() and _WILDCARD.search(entry) is not None)

    def _code_under(self, entry: str) -> list[str]:
        """A folder gives its source and settings. So does a pattern, unless it spells out a suffix."""
        if not self._is_a_group(entry):
            return [entry]
        spelt = file_kinds.suffix(entry) if not (self.root / entry).is_dir() else ""
        files = self._files_under(entry)
        if spelt and not _WILDCARD.search(spelt):
            return [path for path in files if file_kinds.suffix(path) == spelt]
        return [path for path in files if file_kinds.is_source_or_settings(path) and not file_kinds.may_be_data(path)]

    def _files_under(self, group: str) -> list[str]:
        matches = [group]
        if not (self.root / group).is_dir():
            matches = glob.glob(group, root_dir=self.root, recursive=True)  # noqa: PTH207 (Path.glob has no "..")
        paths = {posixpath.normpath(Path(match).as_posix()) for match in matches}
        for folder in [path for path in paths if (self.root / path).is_dir() and not self._is_set_apart(path)]:
            members = datafiles.members(self.root / folder)
            paths |= {posixpath.normpath(f"{folder}/{member.name}") for member in members}
        return self._authored(path for path in sorted(paths) if not _is_within(path, self._ignored))

    def _authored(self, paths: Iterable[str]) -> list[str]:
        """The files among these that are there, and are no part of the records, the data, the results or a tool."""
        return [
            path
            for path in paths
            if not (self._is_set_apart(path) or file_kinds.is_hidden_or_installed(path) or datafiles.is_litter(path))
            and (self.root / path).is_file()
        ]

    def _is_set_apart(self, path: str) -> bool:
        return _is_within(path, self._not_code)

    @cached_property
    def _not_code(self) -> frozenset[str]:
        analyses = [stage.analysis for stage in self.plan.stages]
        lists = self.plan.id_files.values()
        paths = [FOLDER, draft.FILE, *lists, *(path for one in analyses for path in (*one.data, *one.outputs))]
        return frozenset(map(posixpath.normpath, paths))

    @cached_property
    def _tracked(self) -> list[str]:
        return self._authored(filter(file_kinds.is_source_or_settings, worktree.tracked(self.root)))

    @cached_property
    def _ignored(self) -> frozenset[str]:
        return frozenset(path.rstrip("/") for path in worktree.ignored(self.root))


def _is_within(path: str, places: Collection[str]) -> bool:
    parts = path.split("/")
    return any("/".join(parts[:depth]) in places for depth in range(1, len(parts) + 1))
