"""An analysis command as a record may hold it: with nothing that names a machine, a person or a secret."""

import re
import shlex

from ledger.errors import InputError
from ledger.model.plan import Analysis

ELIDED = ".../"

_START = r"(?:file://)?(?:/(?!dev/)|~[\w.-]*/|[A-Za-z]:[\\/]|\\\\)"
_ABSOLUTE = re.compile(rf"""(?<=["']){_START}[^"']+(?=["'])|(?:(?<![^\s=<>"'])|(?<=\s-\w)){_START}[^\s"';&|<>]+""")
_HOME = re.compile(r"(?i)(^|/)(home|users)/[^/]+/?$")
_SECRET = re.compile(
    r"(?i)([\w-]*(?:password|passwd|secret|api[_-]?key|[_-]token))=['\"]?(?![$%'\"])\S|://[^\s/:@]+:[^\s/@$]+@"
)


def public(command: str, analysis: Analysis) -> str:
    """Each absolute path keeps only its last part, or as much as the plan lists of it."""
    listed = sorted([*analysis.code, *analysis.data, *analysis.outputs], key=len, reverse=True)

    def elided(found: re.Match[str]) -> str:
        path = found[0].replace("\\", "/")
        last = "" if _HOME.search(path) else path.rpartition("/")[2]
        return ELIDED + next((name for name in listed if path.endswith(f"/{name}")), last)

    return _ABSOLUTE.sub(elided, command)


def words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def same(one: str, other: str) -> bool:
    """Of two recorded commands. Where a program is installed differs from machine to machine."""
    return words(one.replace(ELIDED, "")) == words(other.replace(ELIDED, ""))


def require_no_secret(command: str) -> None:
    if found := _SECRET.search(command):
        raise InputError(
            f"The command gives a value for {found[1] or 'a password'}, and a command is recorded for good. "
            "Set it in the environment instead, which is never recorded."
        )
