"""A lock file as a record may hold it: with no password, token or home folder."""

import re

from ledger.patterns import pattern

REMOVED = "REMOVED"

# The block of a conda environment.yml that sets environment variables, any of which may be a secret.
_CONDA_VARIABLES = pattern(
    r"""^variables: .* \n?
        (?: (?: [ \t#].* | \r? ) (?: \n | \Z ) )*   # each line that is indented, a comment or empty
    """,
    re.VERBOSE | re.MULTILINE,
)

# https://name:password@host
_LOGIN_BEFORE_A_HOST = pattern(r"""(?<=://)(?!git@)[^\s/'"]+(?=@)""")

# https://host/t/TOKEN/channel
_BEFORE_A_TOKEN = r"(?<=/t/)|(?<=dl\.cloudsmith\.io/)|(?<=\.fury\.io/)"
_TOKEN_IN_A_PATH = pattern(rf"(?:{_BEFORE_A_TOKEN})[\w-]{{12,}}(?=/)")

# ?token=abc, but not ?rev=abc, which says what was installed
_HARMLESS_PARAMETER = "rev|ref|tag|branch|subdirectory|egg"
_QUERY_VALUE = pattern(rf"""(?P<parameter>[?&](?!(?:{_HARMLESS_PARAMETER})=)[\w.%-]+=)[^\s&#'"]+""")

# The tokens of GitHub, GitLab, PyPI, Hugging Face and AWS.
_TOKEN_WITH_A_KNOWN_PREFIX = pattern(r"\b(?:gh[pousr]_|github_pat_|glpat-|pypi-Ag|hf_|AKIA)[\w-]{16,}")

# password: hunter2, or "RemoteAuthToken": "abc"
_SECRET_UNDER_ITS_NAME = pattern(
    r"""(?P<key>
            (?: (?<![A-Za-z]) (?i: pass(?:word|wd|phrase)? | pwd | secret | token | key | pat | auth(?:orization)?
                                 | credentials? | apikey | authtoken )
              | (?<=[a-z]) (?: Password | Secret | Token | Key | PAT )      # RemoteAuthToken
              | (?<=[A-Z]) (?: PASSWORD | SECRET | TOKEN ) )                # PGPASSWORD
            ["']? [ \t]* (?: : | =(?!=) ) [ \t]*
        )
        (?! ["']? [<>=~^!]* \d+ (?:\.[\d*]+)+ | ["']\*["'] | [ \t{\[] | REMOVED )   # a version, or a nested table
        (?P<value> "(?:[^"\\\n]|\\.)*" | '[^'\n]*' | [^\r\n]+ )""",
    re.VERBOSE,
)

# /home/ann or C:\Users\ann
_HOME_FOLDER = pattern(r"""(?i)(?<![\w.])(?P<parent>[/\\]+(?:home|users)[/\\]+)[^/\\\s'"]+""")


def removed_from(text: str) -> str:
    text = _CONDA_VARIABLES.sub(f"variables: {REMOVED}\n", text)
    text = _LOGIN_BEFORE_A_HOST.sub(REMOVED, text)
    text = _TOKEN_IN_A_PATH.sub(REMOVED, text)
    text = _QUERY_VALUE.sub(rf"\g<parameter>{REMOVED}", text)
    text = _TOKEN_WITH_A_KNOWN_PREFIX.sub(REMOVED, text)
    text = _SECRET_UNDER_ITS_NAME.sub(_without_its_value, text)
    return _HOME_FOLDER.sub(rf"\g<parent>{REMOVED}", text)


def _without_its_value(secret: re.Match[str]) -> str:
    first_character = secret["value"][0]
    quote = first_character if first_character in "\"'" else ""
    return f"{secret['key']}{quote}{REMOVED}{quote}"
