"""Plain text as LaTeX that needs no package."""

import re

from ledger.formats.latex.commands import PRINTED_SYMBOLS
from ledger.report.document import one_line

_MATHS = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi
    psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega leq geq neq approx infty ll gg equiv"""
_ESCAPES = str.maketrans({
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after the end of a row, a bracket or star would be its argument
    **{PRINTED_SYMBOLS[f"\\{name}"]: f"$\\{name}$" for name in _MATHS.split()},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "−": r"$-$",
    "|": r"\textbar{}", '"': r"\textquotedbl{}", "'": r"\textquotesingle{}", "`": r"\textasciigrave{}",
})  # fmt: skip
_INSIDE_A_LIGATURE = re.compile("(?<=[-,])(?=[-,])")  # -- would become a dash, and ,, a quotation mark
_POWER_OF_TEN = re.compile(" × 10([⁻⁰¹²³⁴-⁹]+)")
_FROM_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_ONLY_IN_T1 = re.compile('["ąĄęĘįĮųŲǫǪ˛þÞðÐđĐŋŊ«»‹›‚„]')
_MAY_BE_UNKNOWN = re.compile("[^\0-ſα-ω–-…]")  # all but Latin and Greek letters, and usual punctuation
_STAND_IN = (
    r"\ifcsname u8:\detokenize{{{0}}}\endcsname\else"
    r"\expandafter\def\csname u8:\detokenize{{{0}}}\endcsname{{[U+{1:04X}]\allowbreak}}\fi"
)


def escaped(text: str) -> str:
    latex = one_line(text).translate(_ESCAPES)
    latex = _INSIDE_A_LIGATURE.sub("{}", latex)
    latex = _POWER_OF_TEN.sub(_power_as_maths, latex)
    return latex.replace("$$", "${}$")  # two formulas that touch would start a display


def _power_as_maths(power: re.Match[str]) -> str:
    exponent = power[1].translate(_FROM_SUPERSCRIPTS)
    return rf"${{}}\times 10^{{{exponent}}}$"


def needs_t1(text: str) -> bool:
    """Say whether it has a character that LaTeX's default font encoding lacks."""
    return _ONLY_IN_T1.search(text) is not None


def with_stand_ins(latex: str) -> str:
    """Have pdfLaTeX print the number of any character that it does not know, where it would otherwise stop."""
    unusual = sorted(character for character in set(latex) if not character.isascii())
    definitions = [_STAND_IN.format(character, ord(character)) + "\n" for character in unusual]
    return "".join(definitions) + latex


def at_its_longest(text: str) -> str:
    """Give text as long as it may be in print, where each unusual character has a stand-in."""
    return _MAY_BE_UNKNOWN.sub("[U+0000] ", text)
