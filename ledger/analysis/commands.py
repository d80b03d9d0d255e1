"""An analysis command as a record may hold it: with nothing that names a machine, a person or a secret."""

import re
import shlex

from ledger.errors import InputError
from ledger.model.plan import Analysis
from ledger.patterns import pattern

ELIDED = ".../"
"""What stands in a record for the folders of an absolute path."""

_PATH_START = r"""
    (?: file:// )?
    (?: /(?!dev/)           # /usr, but not /dev/null, which is the same everywhere
      | ~[\w.-]*/           # ~/ or ~ann/
      | [A-Za-z]:[\\/]      # C:/, with either kind of slash
      | \\\\                # a Windows share
    )"""
_QUOTED_PATH = rf"""(?<=["']) {_PATH_START} [^"']+ (?=["'])"""  # "/my files/fit.py"
_WORD_START = r"""(?<![^\s=<>"'])"""  # --data=/srv/x.csv
_AFTER_A_SHORT_OPTION = r"(?<=\s-\w)"  # -I/usr/include
_BARE_PATH = rf"""(?: {_WORD_START} | {_AFTER_A_SHORT_OPTION} ) {_PATH_START} [^\s"';&|<>]+"""
_ABSOLUTE_PATH = pattern(f"{_QUOTED_PATH} | {_BARE_PATH}", re.VERBOSE)
_HOME_FOLDER = pattern(r"(?i)(^|/)(home|users)/[^/]+/?$")

_SECRET_NAME = r"[\w-]*(?:password|passwd|secret|api[_-]?key|[_-]token)"  # --db-password, GH_TOKEN
_LITERAL_VALUE = r"""['"]?(?![$%'"])\S"""  # not blank, and no $VARIABLE or %VARIABLE%
_PASSWORD_IN_A_URL = r"://[^\s/:@]+:[^\s/@$]+@"  # postgres://ann:hunter2@host
_SECRET = pattern(f"(?P<name>{_SECRET_NAME})={_LITERAL_VALUE}|{_PASSWORD_IN_A_URL}", re.IGNORECASE)
_SECRET_OPTION = pattern(
    rf"(?<!\S)(?P<name>--?(?!-?(?:no|ask)-){_SECRET_NAME})\s+(?![-|&;<>]){_LITERAL_VALUE}", re.IGNORECASE
)


def public(command: str, analysis: Analysis) -> str:
    """Cut each absolute path down to its last part, or to as much of it as the plan lists.

    `/opt/bin/python /home/ann/src/fit.py` becomes `.../python .../src/fit.py` if the plan lists `src/fit.py`.
    """
    longest_first = sorted([*analysis.code, *analysis.data, *analysis.outputs], key=len, reverse=True)
    return _ABSOLUTE_PATH.sub(lambda match: ELIDED + _public_part(match[0], longest_first), command)


def _public_part(absolute_path: str, listed_paths: list[str]) -> str:
    path = absolute_path.replace("\\", "/")
    for listed in listed_paths:
        if path.endswith(f"/{listed}"):
            return listed
    if _HOME_FOLDER.search(path):
        return ""  # its last part is a person's name
    return path.rpartition("/")[2]


def words(command: str) -> list[str]:
    """Split a command as a shell would, or at its spaces if a quote is left open."""
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def are_same(first: str, second: str) -> bool:
    """Compare two recorded commands, apart from where their programs were installed."""
    return words(first.replace(ELIDED, "")) == words(second.replace(ELIDED, ""))


def require_no_secret(command: str) -> None:
    """This decides whether a stored plan is valid, so it may never turn more away."""
    if secret := _SECRET.search(command):
        raise _secret_error(secret["name"] or "a password")


def require_fit_to_record(command: str) -> None:
    """Hold a command that no record has yet to more: `--password VALUE` is turned away too."""
    require_no_secret(command)
    if secret := _SECRET_OPTION.search(command):
        raise _secret_error(secret["name"])


def _secret_error(name: str) -> InputError:
    return InputError(
        f"The command gives a value for {name}, and a command is recorded for good. "
        "Set it in the environment instead, which is never recorded."
    )
