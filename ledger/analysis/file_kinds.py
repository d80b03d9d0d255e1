"""What a file's name says of its part in an analysis: source, settings, a pipeline's rules, or a lock file."""

import posixpath
import re
from collections.abc import Iterable

from ledger.analysis import notebooks
from ledger.model.records import sha256

_SOURCE_SUFFIXES = frozenset(
    """.py .pyx .r .rmd .rnw .qmd .ipynb .do .ado .mata .sas .sps .jl .m .sh .bash .zsh .ps1 .bat .cmd .sql .stan
    .jags .bug .inp .smk .nf .wdl .cwl .mk .c .cc .cpp .h .hpp .f90 .rs .go .java .scala .js .ts .pl .awk""".split()
)
_SETTINGS_SUFFIXES = frozenset({".yaml", ".yml", ".toml", ".ini", ".cfg", ".config", ".json"})
RULES_OF = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "snakemake": ("Snakefile", "snakefile", "workflow/Snakefile"),
    "dvc": ("dvc.yaml",),
    "doit": ("dodo.py",),
}
"""By the program of a pipeline: the files that it reads with no mention on the command line."""
_RULES = frozenset({*(posixpath.basename(name) for names in RULES_OF.values() for name in names), "_targets.R"})
_LOCK_FILE = re.compile(
    r"""(?:renv|uv|poetry|pdm|pixi|Pipfile|conda-[\w-]+) \.lock
      | requirements[\w.-]* \.txt
      | (?:environment|conda-lock) \.ya?ml
      | (?:pylock[\w.]*|(?:Julia)?Manifest[\w.-]*) \.toml""",
    re.VERBOSE,
)
_INSTALLED = re.compile(r"(?:^|/)(?:site-packages|node_modules|conda-meta|renv/library|packrat/lib[\w-]*)/")
_HIDDEN = re.compile(r"(?:^|/)\.(?!\./|Rprofile$)")


def suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def is_source(path: str) -> bool:
    return suffix(path) in _SOURCE_SUFFIXES or posixpath.basename(path) in {*_RULES, ".Rprofile"}


def is_settings(path: str) -> bool:
    return suffix(path) in _SETTINGS_SUFFIXES and not is_lock_file(path)


def may_be_data(path: str) -> bool:
    """JSON holds settings and responses alike."""
    return suffix(path) == ".json" and not re.search(
        "(?i)conf|param|setting|option|prior|spec", posixpath.basename(path)
    )


def is_lock_file(path: str) -> bool:
    return _LOCK_FILE.fullmatch(posixpath.basename(path)) is not None


def is_by_a_tool(path: str) -> bool:
    """Hidden files and installed packages are nobody's analysis, unless a plan names them."""
    return bool(_HIDDEN.search(path) or _INSTALLED.search(path))


def is_pipeline(command_words: Iterable[str], code: Iterable[str]) -> bool:
    """Whether the analysis skips the steps whose outputs are there already."""
    starts_one = any(posixpath.basename(word) in RULES_OF for word in command_words)
    return starts_one or any(posixpath.basename(path) in _RULES or suffix(path) == ".nf" for path in code)


def comparable(data: bytes, path: str) -> bytes:
    """The text by which two versions of a file are compared: line ends folded, and of a notebook only its source."""
    text = notebooks.source(data) if notebooks.is_notebook(path) else data
    return text.replace(b"\r\n", b"\n")


def fingerprint(data: bytes, path: str) -> str:
    return sha256(comparable(data, path))
