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
_NAMED_WITHOUT_SUFFIX = (".py", ".do")  # `import helpers`, `do helpers`


class Codebase(Struct, frozen=True, dict=True):
    """The files in and around a study's folder, as its plan sees them. Every path starts at that folder.

    An entry of `analysis.code` is a file or a group, that is, a folder or a pattern such as `src/*.R`.
    """

    root: Path
    plan: Plan

    def code_of(self, stage: Stage) -> list[str]:
        """List the files to freeze for a stage. Raises InputError if an entry of its `code` gives none."""
        analysis = stage.analysis
        if not analysis.code:
            return self._default_code(stage) if analysis.command else []
        if overlap := set(analysis.code) & {*analysis.data, *analysis.outputs}:
            raise InputError(
                f"{some(overlap)} is listed as code, which is copied into the ledger. Data and results never are; "
                "remove it."
            )
        paths = []
        for entry in analysis.code:
            of_entry = self._code_under(entry)
            if not of_entry:
                raise InputError(
                    f"'{entry}' gives no source file, apart from data and what git ignores. "
                    "Correct it, or list its files by name."
                )
            paths += of_entry
        return list(dict.fromkeys(paths))

    def code_now(self, analysis: Analysis, frozen: Collection[str]) -> list[str]:
        """List what is left of the frozen files, and the source that their folders and patterns have gained.

        A new notebook is not among it: that is how Jupyter saves the one that it has run.
        """
        paths = list(frozen)
        for entry in analysis.code:
            for path in self._code_under(entry):
                if file_kinds.is_source(path) and not notebooks.is_notebook(path):
                    paths.append(path)
        return [path for path in dict.fromkeys(paths) if (self.root / path).is_file()]

    def left_out_of_groups(self, analysis: Analysis, code: Collection[str]) -> list[str]:
        left_out = []
        for entry in analysis.code:
            if self._is_a_group(entry):
                left_out += [path for path in self._files_under(entry) if path not in code]
        return left_out

    def other_sources(self, code: Collection[str]) -> dict[str, str]:
        """Fingerprint the source and settings that git tracks, or the code mentions, and that `code` leaves out."""
        tracked = {path for path in self._tracked if not file_kinds.may_be_data(path)}
        mentioned = set(self.mentioned_in(code))
        frozen = {posixpath.normpath(path) for path in code}
        others = sorted((tracked | mentioned) - frozen)
        return {path: file_kinds.fingerprint((self.root / path).read_bytes(), path) for path in others}

    def mentioned_in(self, code: Collection[str]) -> list[str]:
        """List the other source and settings, here or in the repository, that the code or a command names."""
        words = self._words_in(code)
        mentioned = [path for path in self._tracked_around if posixpath.basename(path) in words]
        for path in [*self._tracked, *self.untracked]:
            is_imported = path.endswith(_NAMED_WITHOUT_SUFFIX) and Path(path).stem in words
            if is_imported or Path(path).name in words:
                mentioned.append(path)
        return self._authored(path for path in dict.fromkeys(mentioned) if path not in code)

    def lock_files(self, analysis: Analysis) -> list[str]:
        """List those in the plan, and those with usual names here or, failing that, higher up in the repository."""
        for depth, folder in enumerate(self._folders_up_to_the_repository()):
            names = [path.name for path in folder.iterdir() if file_kinds.is_lock_file(path.name) and path.is_file()]
            if names:
                paths = ["../" * depth + name for name in sorted(names)]
                return list(dict.fromkeys([*analysis.environment, *paths]))
        return analysis.environment

    @cached_property
    def untracked(self) -> list[str]:
        """These are the source and settings that git neither tracks nor ignores."""
        paths = worktree.untracked(self.root, self._never_code)
        return self._authored(filter(file_kinds.is_source_or_settings, paths))

    def _default_code(self, stage: Stage) -> list[str]:
        """Take the scripts that the command names, and the tracked source that no other stage's command names."""
        named_by_any_stage: set[str] = set()
        for any_stage in self.plan.stages:
            named_by_any_stage.update(self._named_by_command(any_stage.analysis))
        tracked_source = {path for path in self._tracked if file_kinds.is_source(path)}
        shared = tracked_source - named_by_any_stage
        return sorted(shared.union(self._named_by_command(stage.analysis)))

    def _named_by_command(self, analysis: Analysis) -> list[str]:
        command = analysis.command or ""
        inside_quotes_too = re.findall(r"[\w.+/-]+", command)  # Rscript -e 'source("fit.R")'
        words = inside_quotes_too + commands.words(command)
        scripts = []
        for word in [*words, *self._rule_files(words)]:
            path = posixpath.normpath(word.removeprefix(f"{self.root.as_posix()}/"))
            if file_kinds.is_source(path) and not Path(path).is_absolute():
                scripts.append(path)
        return self._authored(scripts)

    def _rule_files(self, command_words: list[str]) -> list[str]:
        """List the files that a command's pipelines read unasked, as `make` reads a Makefile."""
        rule_files: list[str] = []
        for word in command_words:
            rule_files += file_kinds.RULE_FILES_BY_PROGRAM.get(posixpath.basename(word), ())
        at_the_top = {path.name for path in self.root.iterdir()}  # a disk that ignores case would have every spelling
        return [name for name in rule_files if name in at_the_top or "/" in name]

    def _words_in(self, code: Collection[str]) -> set[str]:
        """Gather the words of the code and the commands. `my-utils.py` gives itself, `my`, `utils` and `py`."""
        texts = [file_kinds.comparable((self.root / path).read_bytes(), path) for path in code]
        texts += [(stage.analysis.command or "").encode() for stage in self.plan.stages]
        text = b"\n".join(texts).decode(errors="replace")
        return {*re.findall(r"\w+", text), *re.findall(r"[\w.-]+", text)}

    def _folders_up_to_the_repository(self) -> list[Path]:
        folders = []
        for folder in (self.root, *self.root.parents):
            folders.append(folder)
            if (folder / ".git").exists():
                return folders
        return [self.root]

    def _is_a_group(self, entry: str) -> bool:
        path = self.root / entry
        is_a_pattern = not path.exists() and _WILDCARD.search(entry) is not None
        return is_a_pattern or path.is_dir()

    def _code_under(self, entry: str) -> list[str]:
        """A folder gives its source and settings. So does a pattern, unless it spells out a suffix, as `*.txt` does."""
        if not self._is_a_group(entry):
            return [entry]
        paths = self._files_under(entry)
        suffix = file_kinds.suffix(entry)
        if suffix and not _WILDCARD.search(suffix) and not (self.root / entry).is_dir():
            return [path for path in paths if file_kinds.suffix(path) == suffix]
        return [path for path in paths if file_kinds.is_source_or_settings(path) and not file_kinds.may_be_data(path)]

    def _files_under(self, group: str) -> list[str]:
        matches = [group]
        if not (self.root / group).is_dir():
            matches = glob.glob(group, root_dir=self.root, recursive=True)  # noqa: PTH207 (Path.glob has no "..")
        paths = {posixpath.normpath(Path(match).as_posix()) for match in matches}
        folders = [path for path in paths if (self.root / path).is_dir() and not _is_within(path, self._never_code)]
        for folder in folders:
            for member in datafiles.members(self.root / folder):
                paths.add(posixpath.normpath(f"{folder}/{member.name}"))
        return self._authored(path for path in sorted(paths) if not _is_within(path, self._ignored))

    def _authored(self, paths: Iterable[str]) -> list[str]:
        """Keep the files that exist, and are no part of the records, the data, the results or a tool."""
        return [path for path in paths if self._may_be_code(path) and (self.root / path).is_file()]

    def _may_be_code(self, path: str) -> bool:
        if _is_within(path, self._never_code):
            return False
        return not file_kinds.is_hidden_or_installed(path) and not datafiles.is_litter(path)

    @cached_property
    def _never_code(self) -> frozenset[str]:
        paths = [FOLDER, draft.FILE, *self.plan.id_files.values()]
        for stage in self.plan.stages:
            paths += [*stage.analysis.data, *stage.analysis.outputs]
        return frozenset(map(posixpath.normpath, paths))

    @cached_property
    def _tracked(self) -> list[str]:
        return self._authored(filter(file_kinds.is_source_or_settings, worktree.tracked(self.root)))

    @cached_property
    def _tracked_around(self) -> list[str]:
        return list(filter(file_kinds.is_source_or_settings, worktree.tracked_around(self.root)))

    @cached_property
    def _ignored(self) -> frozenset[str]:
        return frozenset(path.rstrip("/") for path in worktree.ignored(self.root))


def _is_within(path: str, places: Collection[str]) -> bool:
    """Tell whether the path, or a folder above it, is one of these places."""
    parts = path.split("/")
    return any("/".join(parts[:depth]) in places for depth in range(1, len(parts) + 1))
