"""Every number and a ready sentence for each test, as LaTeX macros or Quarto variables."""

import re
import textwrap
import unicodedata
from functools import cache

from msgspec import Struct

from ledger import yaml_text
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.model.verdict import Verdict
from ledger.report.study import methods, plan_text, printed_tests, results, sentences
from ledger.report.study.journals import HouseStyle
from ledger.report.study.printed_tests import PrintedTest
from ledger.report.writers import latex_text, markdown

HEADING = "Written by `ledger report --values`. Write it again in place of editing it."

_MOST_TESTS = 5_000  # of one family; TeX's memory holds little more
_NUMBERS_OF_A_TEST = "estimate lower upper se statistic df n events p e w bf10 adjusted threshold look".split()
_DIGITS_IN_LETTERS = str.maketrans(
    dict(zip("0123456789", "Zero One Two Three Four Five Six Seven Eight Nine".split(), strict=True))
)
_PART_OF_AN_ID = re.compile(r"[A-Za-z]+|[^\W_]")  # a word, or else one digit or letter of another script
_FORMULA = re.compile(r"\$([^$]+)\$")
_HASH = re.compile("[0-9a-f]{64}")

_TextByKey = dict[str, str]


class Variables(Struct, frozen=True):
    """A study's numbers as plain text, for a paper to cite. The families and the tests are by id."""

    study: _TextByKey
    families: dict[str, _TextByKey]
    tests: dict[str, _TextByKey]


def gather(outcome: Outcome, verdict: Verdict, house: HouseStyle) -> Variables:
    families = {}
    tests = {}
    for family in results.reportable(outcome):
        families[family.family.id] = _of_a_family(outcome, family)
        indices = printed_tests.shown_rows(family, most=_MOST_TESTS, top=_MOST_TESTS)
        for test in printed_tests.of_family(outcome, family, indices, house.p_format):
            tests[test.id] = _of_a_test(test, family, house)
    for test in printed_tests.exploratory(outcome, house.p_format):
        tests[test.id] = _of_a_test(test, None, house)
    study = {"plan": outcome.state.in_force.hash, "methods": methods.paragraph(outcome, verdict)}
    return Variables(study, families, tests)


def _of_a_family(outcome: Outcome, family: FamilyOutcome) -> _TextByKey:
    texts = {"procedure": family.family.method.title}
    if family.family.level:
        texts["level"] = plan_text.level(family.family.level)
    texts["tests"] = f"{family.m:,}"
    texts["rejected"] = f"{family.rejected.sum():,}"
    texts["sentence"] = methods.of_family(outcome, family)
    return texts


def _of_a_test(test: PrintedTest, family: FamilyOutcome | None, house: HouseStyle) -> _TextByKey:
    result = sentences.result(test, family, house)
    texts = {
        "label": test.name,
        **{key: _with_its_sign(getattr(test, key)) for key in _NUMBERS_OF_A_TEST},
        "interval": sentences.interval(test, house),
        "decision": test.decision,
        "result": result,
        "sentence": sentences.sentence(test, family, result),
    }
    return {key: text for key, text in texts.items() if text}


def _with_its_sign(number: str) -> str:
    return "−" + number[1:] if number.startswith("-") else number


def as_latex(variables: Variables) -> str:
    """Define a macro for each text: the p of the test "week_4" is `\\ledgerWeekFourP`."""
    groups = [("ledger", variables.study)]
    groups += [(f"ledgerFamily{_in_letters(id_)}", texts) for id_, texts in variables.families.items()]
    groups += [(f"ledger{_in_letters(id_)}", texts) for id_, texts in variables.tests.items()]

    lines = []
    taken: set[str] = set()
    for stem, texts in groups:
        names = _free_names(stem, texts, taken)
        taken.update(names)
        for name, text in zip(names, texts.values(), strict=True):
            lines.append(rf"\newcommand{{\{name}}}{{{_macro_body(text)}}}")
        lines.append("")
    return f"% {HEADING}\n" + latex_text.with_stand_ins("\n".join(lines))


def _free_names(stem: str, texts: _TextByKey, taken: set[str]) -> list[str]:
    """Ids that differ only in their signs have the same stem, so the later one gets an X."""
    while True:
        names = [stem + _ending(key) for key in texts]
        if taken.isdisjoint(names):
            return names
        stem += "X"


@cache
def _ending(key: str) -> str:
    return _in_letters(key.replace("bf10", "bf"))


def _in_letters(id_: str) -> str:
    """A macro's name can hold only letters, so "week_4" becomes WeekFour, and "β" is spelt by its code point."""
    name = ""
    for part in _PART_OF_AN_ID.findall(unicodedata.normalize("NFKD", id_)):
        if part.isascii():
            name += part[0].upper() + part[1:]
        else:
            name += f"U{ord(part):x}"
    return name.translate(_DIGITS_IN_LETTERS)


def _macro_body(text: str) -> str:
    body = _fit_for_a_formula(latex_text.escaped(text))
    body = _HASH.sub(_breakable, body)
    if latex_text.needs_t1(text):
        return rf"{{\fontencoding{{T1}}\selectfont {body}}}"
    return body


def _fit_for_a_formula(latex: str) -> str:
    """Set a number's signs so that its macro works both in text and between dollars."""
    with_dollars_hidden = latex.replace(r"\$", "\0")
    latex = _FORMULA.sub(r"\\ensuremath{\1}", with_dollars_hidden).replace("\0", r"\$")
    return latex.replace(r"\textless{}", r"\ensuremath{<}").replace(r"\textgreater{}", r"\ensuremath{>}")


def _breakable(hash_: re.Match[str]) -> str:
    return r"\allowbreak{}".join(textwrap.wrap(hash_[0], 8))


def as_quarto(variables: Variables) -> str:
    content = {
        "study": _as_markdown(variables.study),
        "families": _by_quarto_key(variables.families),
        "tests": _by_quarto_key(variables.tests),
    }
    return f"# {HEADING}\n" + yaml_text.dump(content).decode()


def _by_quarto_key(texts_by_id: dict[str, _TextByKey]) -> dict[str, _TextByKey]:
    """Quarto takes a full stop in a key for a step inwards, so signs become underscores."""
    by_key: dict[str, _TextByKey] = {}
    for id_, texts in texts_by_id.items():
        key = re.sub(r"[^\w-]+", "_", id_)
        while key in by_key:
            key += "_"
        by_key[key] = _as_markdown(texts)
    return by_key


def _as_markdown(texts: _TextByKey) -> _TextByKey:
    """Quarto reads each value as Markdown, in which @ starts a citation."""
    return {key: markdown.escaped(text).replace("@", r"\@") for key, text in texts.items()}
