"""The table of coefficients in what statsmodels or Stata prints, as plain aligned columns."""

import re

_P_HEADER = re.compile(rb"P>\|[tz]\|")
_RULE = re.compile(rb"\s*[-=+]{10,}\s*")
_STATA_OUTCOME = re.compile(rb"^[^|]*\|(?=.*P>\|)")  # the "price |" that heads the terms
_STATA_INTERVAL = re.compile(rb"(?i)\[[\d.]+% conf\. interval\]")
_STATA_ERROR = re.compile(rb"(?i)std\. err\.")
_STATA_RATIO = re.compile(rb"(?i)(odds|haz\.) (ratio)")
_VARIANCE_ROW = re.compile(rb"\s*\S.* (?:Var|Cov)(?:\s+\S+){1,2}\s*")  # of a mixed model, with no test


def is_printout(data: bytes) -> bool:
    """A printout has one such table, set off by rules. The same header in a CSV file has none."""
    if b"P>|" not in data or len(_P_HEADER.findall(data)) != 1:
        return False
    return any(map(_RULE.fullmatch, data.splitlines()))


def coefficients(data: bytes) -> bytes:
    """Blank all but the header and its rows, which keep their line numbers."""
    lines = data.splitlines()
    header_index = _header_index(lines)
    header = lines[header_index]
    rows = _rows(lines[header_index + 1 :])
    if _STATA_OUTCOME.match(header):
        header = _one_word_for_each_column(header)
        rows = [row.replace(b"|", b" ", 1) for row in rows]
    return b"\n" * header_index + b"\n".join([header, *rows]) + b"\n"


def _header_index(lines: list[bytes]) -> int:
    return next(index for index, line in enumerate(lines) if _P_HEADER.search(line))


def _rows(lines_under_header: list[bytes]) -> list[bytes]:
    """Give the lines up to the closing rule. Stata's inner rules have a "+" where they cross its bar."""
    rows: list[bytes] = []
    for line in lines_under_header:
        is_rule = bool(_RULE.fullmatch(line))
        if is_rule and rows and b"+" not in line:
            break
        if is_rule or _VARIANCE_ROW.fullmatch(line):
            rows.append(b"")
        else:
            rows.append(line)
    return rows


def _one_word_for_each_column(stata_header: bytes) -> bytes:
    header = _STATA_OUTCOME.sub(b"term ", stata_header)
    header = _STATA_INTERVAL.sub(b"lower upper", header)
    header = _STATA_RATIO.sub(rb"\1_\2", header).replace(b"Haz._", b"hazard_")
    return _STATA_ERROR.sub(b"se", header)
