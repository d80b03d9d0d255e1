"""The programs that an analysis starts: running them, and asking them their versions."""

import os
import re
import shlex
import subprocess
from collections.abc import Collection
from pathlib import Path

from ledger.analysis import commands, file_kinds
from ledger.errors import InputError

# Only these are ever asked. Any other program might take `--version` as a reason to run the analysis.
_NAMES = {
    r"python[\d.]*|py": "python",
    r"Rscript|R": "R",
    r"julia": "julia",
    r"stata(?:-mp|-se)?": "stata",
    r"g?make": "make",
    r"snakemake": "snakemake",
    r"quarto": "quarto",
}
_PROGRAM_FOR = {".py": "python", ".smk": "python", ".r": "Rscript", ".rmd": "Rscript", ".jl": "julia", ".do": "stata"}
_PROGRAM_FOR_KERNEL = {"python": "python", "r": "Rscript", "julia": "julia"}
_WORD = r"""(?:"[^"]*"|'[^']*'|[^\s"'])+"""
_STEP = re.compile(
    rf"""\s* (?P<lead> (?:
            \w+=(?:{_WORD})? \s+                                          # OMP_NUM_THREADS=1
          | (?: env | time | nice | nohup ) \s+
          | (?: \S*/ )? (?: uv | poetry | pipenv | pdm | pixi | conda | mamba | micromamba ) \s+ run \s+
            (?: (?: -n | -p | -e | --name | --prefix | --python | --with ) \s+ {_WORD} \s+ | -\S+ \s+ )*
        )* ) (?P<program> {_WORD} )""",
    re.VERBOSE,
)
_PREPARES = re.compile(r"\s*(?:cd |export |module |(?:source|\.) \S*activate\b|(?:conda|mamba|micromamba) activate\b)")
_ELSEWHERE = re.compile(r"\b(?:docker|podman|singularity|apptainer|ssh|srun|sbatch)\b|--use-conda")
_VERSION = re.compile(r"(?m)(?:^|(?<= ))\d+(?:\.\d+)+|^\d+$")
_PATIENCE = 30  # seconds


def execute(command: str, folder: Path, seed: int | None) -> int:
    """Through the shell, as the plan's writer would type it."""
    environment = {name: value for name, value in os.environ.items() if name != "LEDGER_SEED"}
    environment |= {} if seed is None else {"LEDGER_SEED": str(seed)}
    return subprocess.run(command, shell=True, cwd=folder, env=environment, check=False).returncode


def require_startable(command: str, folder: Path) -> None:
    """A run is on record once it starts, so a mistyped program is caught before. Windows's shell cannot be asked."""
    program = next((word for word in commands.words(command) if not re.match(r"\w+=", word)), "")
    if os.name == "nt" or re.search(r"[$(){}~%;&|<>`*?#]", program):
        return
    question = f"test -x {shlex.quote(program)}" if "/" in program else f"command -v {shlex.quote(program)}"
    if subprocess.run(question, shell=True, cwd=folder, capture_output=True, check=False).returncode:
        raise InputError(
            f"`{command}` cannot start: '{program}' is not a program here. Install it, or correct the command. "
            "Nothing was recorded."
        )


def name_of(program: str) -> str | None:
    """What a record calls a program, if it is one whose version can be asked."""
    file = re.split(r"[/\\]", program.strip("\"'"))[-1].removesuffix(".exe")
    return next((name for pattern, name in _NAMES.items() if re.fullmatch(pattern, file)), None)


def versions(command: str, folder: Path, languages: Collection[str]) -> dict[str, str]:
    """Of the programs that the command starts; then of the other `languages`, as its last step would find them."""
    found: dict[str, str | None] = {}
    prepared = lead = ""
    for text in re.split(r"&&|\|\|?|[;\n]", command):
        if _PREPARES.match(text):
            prepared += f"{text} && "
        elif step := _STEP.match(text):
            lead = prepared + step["lead"]
            if (name := name_of(step["program"])) and name not in found:
                found[name] = _version(lead + step["program"], name, folder)
    for program in [] if _ELSEWHERE.search(command) else languages:
        if (name := name_of(program)) and name not in found:
            version = _version(lead + program, name, folder)
            found[name] = version and f"{version} (on the PATH)"
    return {name: version for name, version in found.items() if version}


def languages_of(code: dict[str, bytes]) -> list[str]:
    """The programs that usually run these files."""
    programs = [_PROGRAM_FOR.get(file_kinds.suffix(path)) for path in code]
    notebooks = [data for path, data in code.items() if file_kinds.suffix(path) == ".ipynb"]
    kernels = [name.decode().lower() for data in notebooks for name in re.findall(rb'"language": "(\w+)"', data)]
    return list(dict.fromkeys(filter(None, [*programs, *map(_PROGRAM_FOR_KERNEL.get, kernels)])))


def _version(start: str, name: str, folder: Path) -> str | None:
    """Stata has no such option, and is asked at its prompt."""
    option, typed = ("-q", "display c(stata_version)\nexit\n") if name == "stata" else ("--version", "")
    try:
        answer = subprocess.run(
            f"{start} {option}", shell=True, cwd=folder, input=typed.encode(), capture_output=True, timeout=_PATIENCE
        )
    except subprocess.TimeoutExpired:
        return None
    version = _VERSION.search((answer.stdout + answer.stderr).decode(errors="replace"))
    return version[0] if version and not answer.returncode else None
