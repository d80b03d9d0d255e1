"""Every number and a ready sentence for each test, as LaTeX macros or Quarto variables."""

import re
import textwrap
import unicodedata
from collections.abc import Collection, Iterator

from ledger import yaml_text
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.model.verdict import Verdict
from ledger.report.study import methods, plan_text, printed_tests, results
from ledger.report.study.journals import Field, is_corrected
from ledger.report.study.printed_tests import Printed
from ledger.report.writers import latex, markdown

Values = dict[str, str]

HEADING = "Written by `ledger report --values`. Write it again in place of editing it."
MOST_TESTS = 5_000  # of one family; TeX's memory holds little more

_NUMBERS = "estimate lower upper se statistic df n events p e w bf10 adjusted threshold look".split()
_DIGITS = "Zero One Two Three Four Five Six Seven Eight Nine".split()
_FINDINGS = {
    "rejected": "showed a statistically significant effect",
    "not rejected": "showed no statistically significant effect",
    "supported": "showed evidence for an effect",
    "null supported": "showed evidence for the null hypothesis",
    "inconclusive": "gave inconclusive evidence",
    "not tested": "was not formally tested",
    "descriptive": "is reported for description only",
    "exploratory": "was an exploratory outcome",
}
_OF_A_MARGIN = {
    ("equivalence", "rejected"): "was statistically equivalent",
    ("equivalence", "not rejected"): "was not shown to be equivalent",
    ("non-inferiority", "rejected"): "was non-inferior",
    ("non-inferiority", "not rejected"): "was not shown to be non-inferior",
}


def gathered(outcome: Outcome, verdict: Verdict, field: Field) -> dict[str, dict[str, Values]]:
    """By kind ("study", "families" or "tests") and then by id. All of it is plain text."""
    tests, families = {}, {}
    for family in results.reportable(outcome):
        families[family.family.id] = _of_a_family(outcome, family)
        indices = printed_tests.shown_rows(family, most=MOST_TESTS, top=MOST_TESTS)
        for test in printed_tests.of_family(outcome, family, indices, field.manner):
            tests[test.id] = _of_a_test(test, family, field)
    tests |= {test.id: _of_a_test(test, None, field) for test in printed_tests.exploratory(outcome, field.manner)}
    study = {"plan": outcome.state.in_force.hash, "methods": methods.paragraph(outcome, verdict)}
    return {"study": {"": study}, "families": families, "tests": tests}


def _of_a_family(outcome: Outcome, family: FamilyOutcome) -> Values:
    level = family.family.level
    values = {
        "procedure": family.family.method.title,
        "level": plan_text.level(level) if level else "",
        "tests": f"{family.m:,}",
        "rejected": f"{family.rejected.sum():,}",
        "sentence": methods.of_family(outcome, family),
    }
    return {key: text for key, text in values.items() if text}


def _of_a_test(test: Printed, family: FamilyOutcome | None, field: Field) -> Values:
    interval = _interval(test, field)
    result = ", ".join(_result(test, family, interval, field)).replace("-", "−").replace("−sided", "-sided")
    measure = f"{test.measure or 'estimate'} = " if test.estimate else ""
    in_brackets = f" ({measure}{result})" if result else ""
    subject = test.label[0].upper() + test.label[1:] if test.label else f"The outcome {test.id}"
    values = {
        "label": test.name,
        **{name: re.sub("^-", "−", getattr(test, name)) for name in _NUMBERS},
        "interval": interval.replace("-", "−"),
        "decision": test.decision,
        "result": measure + result,
        "sentence": f"{subject} {_finding(test, family)}{in_brackets}.",
    }
    return {key: text for key, text in values.items() if text}


def _interval(test: Printed, field: Field) -> str:
    if not test.has_interval:
        return ""
    ends = f"[{test.lower}, {test.upper}]" if field.style == "apa" else f"{test.lower} to {test.upper}"
    return f"{test.confidence} CI {ends}".strip()


def _result(test: Printed, family: FamilyOutcome | None, interval: str, field: Field) -> Iterator[str]:
    """The parts of what stands in brackets after a finding, from its estimate on."""
    yield from filter(None, [test.estimate, interval])
    if test.se and test.estimate and not interval:
        yield f"SE = {test.se}"
    if family and family.evidence == "statistic" and test.statistic:
        yield f"t({test.df}) = {test.statistic}" if test.df else f"t = {test.statistic}"
    p = field.p[0]
    sides = "one-sided " if family and family.sides(test.hypothesis) == 1 else ""
    nominal = "nominal " if test.decision == "not tested" else ""
    named = {"e": test.e, "W": test.w, "BF10": test.bf10, f"{nominal}{sides}{p}": test.p}
    named[f"adjusted {p}"] = test.adjusted if family and is_corrected(family) else ""
    for name, text in named.items():
        if text == "ns":
            yield text
        elif text:
            yield f"{name} {text[0]} {text[1:]}" if text[0] in "<>" else f"{name} = {text}"


def _finding(test: Printed, family: FamilyOutcome | None) -> str:
    kind = test.hypothesis.kind if test.hypothesis else None
    finding = _OF_A_MARGIN.get((kind or "", test.decision), _FINDINGS[test.decision])
    if test.decision == "not rejected" and not (test.p or test.e or test.w or test.statistic):
        finding = "had no value, and is not counted as significant"
    if test.is_opposite:
        finding = "showed a statistically significant effect, opposite to the registered direction"
    is_interim = family and test.look and family.stage.terms.planned_looks not in (None, int(test.look))
    return f"{finding} at interim analysis {test.look}" if is_interim else finding


def _in_letters(id_: str) -> str:
    """A macro's name can hold nothing else: "week_4" becomes WeekFour."""
    parts = re.findall(r"[A-Za-z]+|\d|[^\W_]", unicodedata.normalize("NFKD", id_))
    spelt = (part if part.isascii() else f"U{ord(part):x}" for part in parts)
    return "".join(re.sub("[0-9]", lambda digit: _DIGITS[int(digit[0])], part[0].upper() + part[1:]) for part in spelt)


def _macros(stem: str, keys: Collection[str]) -> list[str]:
    return [stem + _in_letters(key.replace("bf10", "bf")) for key in keys]


def as_latex(gathered_values: dict[str, dict[str, Values]]) -> str:
    lines, taken = list[str](), set[str]()
    for kind, by_id in gathered_values.items():
        for id_, values in by_id.items():
            stem = f"ledger{'Family' if kind == 'families' else ''}{_in_letters(id_)}"
            while not taken.isdisjoint(_macros(stem, values)):  # of ids that differ only in signs, the later gives way
                stem += "X"
            taken.update(names := _macros(stem, values))
            for name, text in zip(names, values.values(), strict=True):
                lines.append(f"\\newcommand{{\\{name}}}{{{_typed(text)}}}")
            lines.append("")
    return f"% {HEADING}\n" + latex.with_stand_ins("\n".join(lines))


def _typed(text: str) -> str:
    """A number's signs are set so that they work in a formula too."""
    typed = re.sub(r"\$([^$]+)\$", r"\\ensuremath{\1}", latex.escaped(text).replace(r"\$", "\0"))
    typed = (
        typed.replace("\0", r"\$")
        .replace(r"\textless{}", r"\ensuremath{<}")
        .replace(r"\textgreater{}", r"\ensuremath{>}")
    )
    typed = re.sub("[0-9a-f]{64}", lambda hash_: r"\allowbreak{}".join(textwrap.wrap(hash_[0], 8)), typed)
    return rf"{{\fontencoding{{T1}}\selectfont {typed}}}" if latex.ONLY_IN_T1.search(text) else typed


def as_quarto(gathered_values: dict[str, dict[str, Values]]) -> str:
    """Quarto reads each value as Markdown, and takes a full stop in a key for a step inwards."""
    content: dict[str, dict[str, Values] | Values] = {}
    for kind, by_id in gathered_values.items():
        by_key: dict[str, Values] = {}
        for id_, values in by_id.items():
            key = re.sub(r"[^\w-]+", "_", id_)
            while key in by_key:
                key += "_"
            by_key[key] = {name: markdown.escaped(text).replace("@", r"\@") for name, text in values.items()}
        content[kind] = by_key[""] if kind == "study" else by_key
    return f"# {HEADING}\n" + yaml_text.dump(content).decode()
