"""A lock file as a record may hold it: with no password, token or home folder."""

import re

REMOVED = "REMOVED"

_BEFORE_A_HOST = re.compile(r"(?<=://)(?!git@)[^\s/'\"]+(?=@)")  # https://name:password@host
_IN_A_PATH = re.compile(
    r"(?:(?<=/t/)|(?<=dl\.cloudsmith\.io/)|(?<=\.fury\.io/))[\w-]{12,}(?=/)"
)  # host/t/TOKEN/channel
_IN_A_QUERY = re.compile(r"([?&](?!(?:rev|ref|tag|branch|subdirectory|egg)=)[\w.%-]+=)[^\s&#'\"]+")  # ?token=…
_OF_A_KNOWN_MAKE = re.compile(r"\b(?:gh[pousr]_|github_pat_|glpat-|pypi-Ag|hf_|AKIA)[\w-]{16,}")
_UNDER_ITS_NAME = re.compile(
    r"""(?P<key>
            (?: (?<![A-Za-z]) (?i: pass(?:word|wd|phrase)? | pwd | secret | token | key | pat | auth(?:orization)?
                                 | credentials? | apikey | authtoken )
              | (?<=[a-z]) (?: Password | Secret | Token | Key | PAT )      # RemoteAuthToken
              | (?<=[A-Z]) (?: PASSWORD | SECRET | TOKEN ) )                # PGPASSWORD
            ["']? [ \t]* (?: : | =(?!=) ) [ \t]*
        )
        (?! ["']? [<>=~^!]* \d+ (?:\.[\d*]+)+ | ["']\*["'] | [ \t{\[] | REMOVED )   # a version, or a nested table
        (?: "(?:[^"\\\n]|\\.)*" | '[^'\n]*' | [^\r\n]+ )""",
    re.VERBOSE,
)
_CONDA_VARIABLES = re.compile(r"(?m)^variables:.*\n?(?:(?:[ \t#].*|\r?)(?:\n|\Z))*")
_HOME = re.compile(r"(?i)(?<![\w.])([/\\]+(?:home|users)[/\\]+)[^/\\\s'\"]+")


def removed_from(text: str) -> str:
    text = _CONDA_VARIABLES.sub(f"variables: {REMOVED}\n", text)
    text = _BEFORE_A_HOST.sub(REMOVED, text)
    text = _IN_A_PATH.sub(REMOVED, text)
    text = _IN_A_QUERY.sub(rf"\1{REMOVED}", text)
    text = _OF_A_KNOWN_MAKE.sub(REMOVED, text)
    text = _UNDER_ITS_NAME.sub(_without_its_value, text)
    return _HOME.sub(rf"\1{REMOVED}", text)


def _without_its_value(found: re.Match[str]) -> str:
    value = found[0].removeprefix(found["key"])
    quote = value[0] if value[0] in "\"'" else ""
    return f"{found['key']}{quote}{REMOVED}{quote}"
