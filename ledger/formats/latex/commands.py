"""What LaTeX's common commands print, and which arguments they take.

A signature lists arguments in order: "{" for a required one, "[" or "(" for an optional one, and "*" for a star.
"""

import unicodedata
from typing import TypeVar

_Value = TypeVar("_Value")

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi
    chi psi omega""".split()


def _from_pairs(pairs: str) -> dict[str, str]:
    """Read names and values that take turns: "le ≤  ge ≥" gives \\le and \\ge."""
    words = pairs.split()
    return {f"\\{name}": value for name, value in zip(words[::2], words[1::2], strict=True)}


def _alike(names: str, value: _Value) -> dict[str, _Value]:
    """Give the same value to the command of each name."""
    return {f"\\{name}": value for name in names.split()}


def _greek_letters() -> dict[str, str]:
    letters: dict[str, str] = {}
    for name in _GREEK_NAMES:
        unicode_name = name.replace("lambda", "lamda")
        small = unicodedata.lookup(f"greek small letter {unicode_name}")
        letters |= _alike(f"{name} var{name} up{name} text{name}", small)
        letters |= _alike(f"{name.title()} Up{name} text{name.title()}", small.upper())
    return letters


PRINTED_SYMBOLS = _greek_letters() | _from_pairs(
    r"""
    % %  & &  $ $  # #  _ _  { {  } }  | ‖  lbrace {  rbrace }  lbrack [  rbrack ]  langle ⟨  rangle ⟩
    le ≤  leq ≤  leqslant ≤  leqq ≤  ge ≥  geq ≥  geqslant ≥  geqq ≥  lt <  gt >  ll ≪  gg ≫  ne ≠  neq ≠
    approx ≈  sim ~  simeq ≃  equiv ≡  propto ∝  in ∈  pm ±  mp ∓  times ×  cdot ·  div ÷  ast *  star *  circ ∘
    bullet •  infty ∞  partial ∂  sum ∑  prod ∏  sqrt √  prime ′  mid |  vert |  lvert |  rvert |  ell ℓ
    to →  rightarrow →  leftarrow ←  Rightarrow ⇒  uparrow ↑  downarrow ↓  leftrightarrow ↔  diamond ⋄
    dag †  dagger †  ddag ‡  ddagger ‡  S §  P ¶  checkmark ✓  cmark ✓  xmark ✗  pounds £  euro €  EUR €  degree °
    dots …  ldots …  cdots …  textellipsis …  textendash –  textemdash —  textminus −  textpm ±  texttimes ×
    textless <  textgreater >  textbar |  textasciicircum ^  textasciitilde ~  textbackslash \  textunderscore _
    textquotedbl "  textquotesingle '  textasciigrave `  textquoteleft ‘  textquoteright ’  textquotedblleft “
    textquotedblright ”  textdagger †  textdaggerdbl ‡  textsection §  textparagraph ¶  textasteriskcentered *
    textdegree °  textpercent %  percent %  textdollar $  texteuro €  textsterling £  textperiodcentered ·
    textbullet •  textperthousand ‰  textregistered ®  copyright ©  slash /  LaTeX LaTeX  TeX TeX
    ss ß  ae æ  AE Æ  oe œ  OE Œ  o ø  O Ø  aa å  AA Å  l ł  L Ł  i i  j j
    log log  ln ln  exp exp  min min  max max  Pr Pr
    kilogram kg  gram g  metre m  meter m  litre L  liter L  second s  minute min  hour h  milli m  kilo k  per /
    """
)

# In spaces. Each parts two words, but only its width counts towards a cell's indent.
SPACE_WIDTHS = {
    **dict.fromkeys(("&", "\\hfill", "\\newline", "\\linebreak"), 0),
    **dict.fromkeys(("~", "\\ ", "\\\n", "\\\t", "\\,", "\\;", "\\:", "\\space", "\\thinspace"), 1),
    "\\enspace": 2,
    "\\quad": 4,
    "\\indent": 4,
    "\\qquad": 8,
}

# The combining character that each adds to a letter.
ACCENTS = _from_pairs(
    "' \u0301  ` \u0300  ^ \u0302  \" \u0308  ~ \u0303  = \u0304  . \u0307  c \u0327  v \u030c  u \u0306"
)

# The signature of the arguments that are not printed. Any that come after them are: \textcolor{red}{printed}.
UNPRINTED_ARGUMENTS = {
    **_alike("phantom hphantom vphantom sout st xout cancel cline hhline noalign index nocite thispagestyle", "{"),
    **_alike("pagestyle bibliographystyle pagenumbering hypersetup sisetup graphicspath linespread setstretch", "{"),
    **_alike("geometry newgeometry stepcounter refstepcounter SetRow DIFdel DIFdelFL ding shorttitle thanks", "{"),
    **_alike("captionsetup usepackage RequirePackage documentclass addbibresource color rowcolor cellcolor", "*[{"),
    **_alike("author affil affiliation address institute email date todo deleted arrayrulecolor marginpar", "*[{"),
    **_alike("textcolor colorbox rotatebox hyperlink hypertarget foreignlanguage selectlanguage", "[{"),
    **_alike("vspace enlargethispage", "*{"),
    **_alike("setlength addtolength setcounter addtocounter fontsize markboth numberwithin counterwithin", "{{"),
    **_alike("toprule midrule bottomrule addlinespace footnotemark pagebreak nopagebreak hyperref added", "["),
    **_alike("makecell shortstack thead rotcell Gape smash printbibliography", "*["),
    **_alike("resizebox maxsizebox minsizebox", "*{{"),
    **_alike("specialrule addcontentsline definecolor DeclareMathOperator", "*{{{"),
    **_alike("makebox framebox", "[["),
    "\\cmidrule": "[({",
    "\\scalebox": "{[",
    "\\cdashline": "{[",
    "\\rule": "[{{",
    "\\adjustbox": "{",
    "\\href": "{",
    "\\raisebox": "{[[",
    "\\parbox": "[[[{",
    "\\multicolumn": "{{",
    "\\multirow": "[{[{[",
    "\\multirowcell": "{[[",
    "\\SetCell": "[{",
    "\\rowcolors": "*[{{{",
    "\\newcolumntype": "{[{",
    "\\newtheorem": "*{[{[",
    "\\fcolorbox": "{{",
}
FIRST_OF_TWO = ("\\texorpdfstring", "\\replaced")  # only the first argument is printed
BEFORE_A_LENGTH = ("\\kern", "\\hskip", "\\vskip", "\\tabcolsep", "\\parindent", "\\parskip", "\\baselineskip")

BOLD_ARGUMENT = ("\\textbf", "\\mathbf", "\\boldsymbol", "\\bm", "\\pmb")
IS_BOLD_FROM_HERE = _alike("bfseries bf boldmath", True) | _alike("mdseries normalfont unboldmath", False)
RAISED_ARGUMENT = ("^", "\\textsuperscript", "\\tnote", "\\TblrNote", "\\tmark", "\\sym", "\\tablenotemark", "\\up")
TEXT_IN_MATHS = ("\\text", "\\textrm", "\\textit", "\\textnormal", "\\mbox")
CITES = (
    r"""\cite \citep \citet \citealp \citealt \citeauthor \citeyear \citeyearpar \Citet \Citep \parencite \textcite
    \Textcite \autocite \footcite \supercite \citeA \citeNP \citeasnoun \shortcite"""
).split()

# The last required argument of each describes its columns.
TABLE_SIGNATURES = {
    "tabular": "[{",
    "tabular*": "{[{",
    "tabularx": "{[{",
    "tabulary": "{[{",
    "longtable": "[{",
    "longtable*": "[{",
    "NiceTabular": "[{[",
    "xltabular": "[{{",
    "supertabular": "{",
    "xtabular": "{",
    "tabu": "{",
    "longtabu": "{",
    "array": "[{",
}
TABULARRAYS = ("tblr", "talltblr", "longtblr", "booktabs", "talltabs", "longtabs")
ENVIRONMENT_SIGNATURES = {
    **TABLE_SIGNATURES,
    "minipage": "[[[{",
    "adjustbox": "{",
    "adjustwidth": "{{",
    "spacing": "{",
    "multicols": "{",
    "subtable": "[{",
    "subfigure": "[{",
    "wraptable": "[{[{",
    "wrapfigure": "[{[{",
    "list": "{{",
    "alignat": "{",
    "turn": "{",
}
MATHS = frozenset(
    """equation align alignat aligned eqnarray gather gathered multline split cases displaymath math flalign
    matrix pmatrix bmatrix vmatrix smallmatrix IEEEeqnarray""".split()
)
