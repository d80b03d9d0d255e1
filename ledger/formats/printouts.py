"""The table of coefficients in what statsmodels or Stata prints, as plain aligned columns."""

import re

_P_HEADER = re.compile(rb"P>\|[tz]\|")
_RULE = re.compile(rb"\s*[-=+]{10,}\s*")
_STATA_HEADER = re.compile(rb"^[^|]*\|(?=.*P>\|)")  # the outcome's name, over the terms
_STATA_INTERVAL = re.compile(rb"(?i)\[[\d.]+% conf\. interval\]")
_STATA_ERROR = re.compile(rb"(?i)std\. err\.")
_STATA_RATIO = re.compile(rb"(?i)(odds|haz\.) (ratio)")
_VARIANCE = re.compile(rb"\s*\S.* (?:Var|Cov)(?:\s+\S+){1,2}\s*")  # of a mixed model, with no test


def is_printout(data: bytes) -> bool:
    """It has one such table, set off by rules. The same header in a CSV file has none."""
    return b"P>|" in data and len(_P_HEADER.findall(data)) == 1 and any(map(_RULE.fullmatch, data.splitlines()))


def coefficients(data: bytes) -> bytes:
    """Blank all but the header and its rows, which keep their line numbers."""
    lines = data.splitlines()
    top = next(index for index, line in enumerate(lines) if _P_HEADER.search(line))
    is_stata = bool(_STATA_HEADER.match(lines[top]))
    kept = [b""] * top + [_stata_header(lines[top]) if is_stata else lines[top]]
    for line in lines[top + 1 :]:
        is_rule = bool(_RULE.fullmatch(line))
        if is_rule and len(kept) > top + 1 and b"+" not in line:
            break
        if is_rule or _VARIANCE.fullmatch(line):
            kept.append(b"")
        else:
            kept.append(line.replace(b"|", b" ", 1) if is_stata else line)
    return b"\n".join(kept) + b"\n"


def _stata_header(line: bytes) -> bytes:
    line = _STATA_HEADER.sub(b"term ", line)
    line = _STATA_INTERVAL.sub(b"lower upper", line)
    line = _STATA_RATIO.sub(rb"\1_\2", line).replace(b"Haz._", b"hazard_")
    return _STATA_ERROR.sub(b"se", line)
