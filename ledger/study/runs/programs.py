"""The programs that an analysis starts: running them, and asking them their versions."""

import os
import re
import shlex
import subprocess
from collections.abc import Collection
from pathlib import Path

from ledger.analysis import commands, file_kinds
from ledger.errors import InputError
from ledger.patterns import pattern

# Only these are ever asked. Any other program might take `--version` as a reason to run the analysis.
_FILE_NAMES_BY_PROGRAM = {
    "python": r"python[\d.]*|py",
    "R": r"Rscript|R",
    "julia": r"julia",
    "stata": r"stata(?:-mp|-se)?",
    "make": r"g?make",
    "snakemake": r"snakemake",
    "quarto": r"quarto",
}
_PROGRAM_BY_SUFFIX = {
    ".py": "python",
    ".smk": "python",
    ".r": "Rscript",
    ".rmd": "Rscript",
    ".jl": "julia",
    ".do": "stata",
}
_PROGRAM_BY_KERNEL = {"python": "python", "r": "Rscript", "julia": "julia"}
_SECONDS_TO_ANSWER = 30

_BETWEEN_STEPS = pattern(r"&&|\|\|?|[;\n]")
_WORD = r"""(?:"[^"]*"|'[^']*'|[^\s"'])+"""
_STEP = pattern(
    rf"""\s*
        (?P<launcher> (?:
            \w+=(?:{_WORD})? \s+                                          # OMP_NUM_THREADS=1
          | (?: env | time | nice | nohup ) \s+
          | (?: \S*/ )? (?: uv | poetry | pipenv | pdm | pixi | conda | mamba | micromamba ) \s+ run \s+
            (?: (?: -n | -p | -e | --name | --prefix | --python | --with ) \s+ {_WORD} \s+ | -\S+ \s+ )*
        )* )
        (?P<program> {_WORD} )""",
    re.VERBOSE,
)
_SETS_UP_THE_SHELL = pattern(
    r"""\s* (?: (?: cd | export | module ) [ ]
              | (?: source | \. ) [ ] \S* activate \b                     # source .venv/bin/activate
              | (?: conda | mamba | micromamba ) [ ] activate \b )""",
    re.VERBOSE,
)
_RUNS_ELSEWHERE = pattern(r"\b(?:docker|podman|singularity|apptainer|ssh|srun|sbatch)\b|--use-conda")
_ASSIGNMENT = pattern(r"\w+=")  # OMP_NUM_THREADS=1
_SHELL_SYNTAX = pattern(r"[$(){}~%;&|<>`*?#]")
_VERSION = pattern(
    r"""(?: ^ | (?<=[ ]) ) \d+ (?:\.\d+)+     # Python 3.11.4
      | ^ \d+ $                               # 18, as Stata prints it
    """,
    re.VERBOSE | re.MULTILINE,
)


def execute(command: str, folder: Path, seed: int | None) -> int:
    """Run a command through the shell, as the plan's writer would type it, and give its exit code."""
    environment = dict(os.environ)
    environment.pop("LEDGER_SEED", None)
    if seed is not None:
        environment["LEDGER_SEED"] = str(seed)
    return subprocess.run(command, shell=True, cwd=folder, env=environment, check=False).returncode


def require_startable(command: str, folder: Path) -> None:
    """A run is on record once it starts, so a mistyped program is caught before. Windows's shell cannot be asked."""
    program = _first_program(command)
    if os.name == "nt" or _SHELL_SYNTAX.search(program):
        return
    test = "test -x" if "/" in program else "command -v"
    answer = subprocess.run(f"{test} {shlex.quote(program)}", shell=True, cwd=folder, capture_output=True, check=False)
    if answer.returncode:
        raise InputError(
            f"`{command}` cannot start: '{program}' is not a program here. Install it, or correct the command. "
            "Nothing was recorded."
        )


def _first_program(command: str) -> str:
    for word in commands.words(command):
        if not _ASSIGNMENT.match(word):
            return word
    return ""


def known_name(program: str) -> str | None:
    """Give a record's name for a program whose version can be asked: `python` for `/usr/bin/python3.11`."""
    path = program.strip("\"'").replace("\\", "/")
    file_name = path.rpartition("/")[2].removesuffix(".exe")
    for name, file_names in _FILE_NAMES_BY_PROGRAM.items():
        if re.fullmatch(file_names, file_name):
            return name
    return None


def interpreters_for(code: dict[str, bytes]) -> list[str]:
    """List the programs that usually run these files."""
    programs = [_PROGRAM_BY_SUFFIX.get(file_kinds.suffix(path)) for path in code]
    for path, data in code.items():
        if file_kinds.suffix(path) == ".ipynb":
            kernels = re.findall(rb'"language": "(\w+)"', data)
            programs += [_PROGRAM_BY_KERNEL.get(kernel.decode().lower()) for kernel in kernels]
    return [program for program in dict.fromkeys(programs) if program]


def versions(command: str, folder: Path, interpreters: Collection[str]) -> dict[str, str]:
    """Ask the programs that the command starts, and then the other `interpreters`, as its last step would find them.

    Of `cd src && uv run python fit.py`, the question is `cd src && uv run python --version`.
    """
    answers: dict[str, str | None] = {}
    set_up = ""
    before_the_program = ""
    for text in _BETWEEN_STEPS.split(command):
        if _SETS_UP_THE_SHELL.match(text):
            set_up += f"{text} && "
        elif step := _STEP.match(text):
            before_the_program = set_up + step["launcher"]
            name = known_name(step["program"])
            if name and name not in answers:
                answers[name] = _ask_version(before_the_program + step["program"], name, folder)
    if not _RUNS_ELSEWHERE.search(command):
        for program in interpreters:
            name = known_name(program)
            if name and name not in answers:
                version = _ask_version(before_the_program + program, name, folder)
                answers[name] = f"{version} (on the PATH)" if version else None
    return {name: version for name, version in answers.items() if version}


def _ask_version(invocation: str, name: str, folder: Path) -> str | None:
    if name == "stata":  # it has no option for this, and is asked at its prompt
        question = f"{invocation} -q"
        typed = b"display c(stata_version)\nexit\n"
    else:
        question = f"{invocation} --version"
        typed = b""
    try:
        answer = subprocess.run(
            question, shell=True, cwd=folder, input=typed, capture_output=True, timeout=_SECONDS_TO_ANSWER
        )
    except subprocess.TimeoutExpired:
        return None
    printed = (answer.stdout + answer.stderr).decode(errors="replace")
    version = _VERSION.search(printed)
    if answer.returncode or not version:
        return None
    return version[0]
