"""What a file's name says of its part in an analysis: source, settings, a pipeline's rules, or a lock file."""

import posixpath
import re
from collections.abc import Iterable

from ledger.analysis import notebooks
from ledger.model.hashes import sha256
from ledger.patterns import pattern

_SOURCE_SUFFIXES = frozenset(
    """.py .pyx .r .rmd .rnw .qmd .ipynb .do .ado .mata .sas .sps .jl .m .sh .bash .zsh .ps1 .bat .cmd .sql .stan
    .jags .bug .inp .smk .nf .wdl .cwl .mk .c .cc .cpp .h .hpp .f90 .rs .go .java .scala .js .ts .pl .awk""".split()
)
_SETTINGS_SUFFIXES = frozenset({".yaml", ".yml", ".toml", ".ini", ".cfg", ".config", ".json"})

RULE_FILES_BY_PROGRAM = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "snakemake": ("Snakefile", "snakefile", "workflow/Snakefile"),
    "dvc": ("dvc.yaml",),
    "doit": ("dodo.py",),
}
"""The files that the program of a pipeline reads with no mention on its command line."""
_RULE_FILES = {posixpath.basename(path) for paths in RULE_FILES_BY_PROGRAM.values() for path in paths} | {"_targets.R"}

_LOCK_FILE = pattern(
    r"""(?:renv|uv|poetry|pdm|pixi|Pipfile|conda-[\w-]+) \.lock     # conda-linux-64.lock
      | requirements[\w.-]* \.txt                                   # requirements-dev.txt
      | (?:environment|conda-lock) \.ya?ml
      | (?:pylock[\w.]*|(?:Julia)?Manifest[\w.-]*) \.toml           # Manifest-v1.11.toml
    """,
    re.VERBOSE,
)
_NAME_OF_SETTINGS = pattern("(?i)conf|param|setting|option|prior|spec")
_INSTALLED = pattern(r"(?:^|/)(?:site-packages|node_modules|conda-meta|renv/library|packrat/lib[\w-]*)/")
_HIDDEN = pattern(r"(?:^|/)\.(?!\./|Rprofile$)")  # .venv/x.py, but not ../x.py or .Rprofile


def suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def is_source(path: str) -> bool:
    name = posixpath.basename(path)
    return suffix(path) in _SOURCE_SUFFIXES or name in _RULE_FILES or name == ".Rprofile"


def is_source_or_settings(path: str) -> bool:
    return is_source(path) or (suffix(path) in _SETTINGS_SUFFIXES and not is_lock_file(path))


def may_be_data(path: str) -> bool:
    """JSON holds settings and responses alike, so it may be data unless it has a name like `config.json`."""
    return suffix(path) == ".json" and not _NAME_OF_SETTINGS.search(posixpath.basename(path))


def is_lock_file(path: str) -> bool:
    return _LOCK_FILE.fullmatch(posixpath.basename(path)) is not None


def is_hidden_or_installed(path: str) -> bool:
    """Hidden files and installed packages are nobody's analysis, unless a plan names them."""
    return bool(_HIDDEN.search(path) or _INSTALLED.search(path))


def is_pipeline(command_words: Iterable[str], code: Iterable[str]) -> bool:
    """Tell whether the analysis skips the steps whose outputs are there already, as `make` does."""
    if any(posixpath.basename(word) in RULE_FILES_BY_PROGRAM for word in command_words):
        return True
    return any(posixpath.basename(path) in _RULE_FILES or suffix(path) == ".nf" for path in code)


def comparable(data: bytes, path: str) -> bytes:
    """Give the text by which two versions of a file are compared. Line ends and a notebook's outputs do not count."""
    text = notebooks.source(data) if notebooks.is_notebook(path) else data
    return text.replace(b"\r\n", b"\n")


def fingerprint(data: bytes, path: str) -> str:
    return sha256(comparable(data, path))
