"""What LaTeX's common commands print. A signature has "{" for a required argument, "[" or "(" for an optional one,
and "*" for a star."""

import unicodedata


def _named(words: str) -> dict[str, str]:
    """Read pairs of a command's name and its value."""
    parts = words.split()
    return {f"\\{name}": value for name, value in zip(parts[::2], parts[1::2], strict=True)}


def _all(names: str, value: str) -> dict[str, str]:
    return {f"\\{name}": value for name in names.split()}


def _greek() -> dict[str, str]:
    letters: dict[str, str] = {}
    for name in """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi
        chi psi omega""".split():
        small = unicodedata.lookup(f"greek small letter {name.replace('lambda', 'lamda')}")
        letters |= _all(f"{name} var{name} up{name} text{name}", small)
        letters |= _all(f"{name.title()} Up{name} text{name.title()}", small.upper())
    return letters


PRINTED_SYMBOLS = _greek() | _named(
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

SPACES = {
    "\\ ": 1,
    "\\\n": 1,
    "\\\t": 1,
    "\\,": 1,
    "\\;": 1,
    "\\:": 1,
    "~": 1,
    "\\enspace": 2,
    "\\quad": 4,
    "\\qquad": 8,
}
SPACES |= {"\\space": 1, "\\thinspace": 1, "\\indent": 4, "\\hfill": 0, "\\newline": 0, "\\linebreak": 0, "&": 0}

ACCENTS = _named("' \u0301  ` \u0300  ^ \u0302  \" \u0308  ~ \u0303  = \u0304  . \u0307  c \u0327  v \u030c  u \u0306")

# After these arguments, which are not printed, comes whatever is.
UNPRINTED = {
    **_all("phantom hphantom vphantom sout st xout cancel cline hhline noalign index nocite thispagestyle", "{"),
    **_all("pagestyle bibliographystyle pagenumbering hypersetup sisetup graphicspath linespread setstretch", "{"),
    **_all("geometry newgeometry stepcounter refstepcounter SetRow DIFdel DIFdelFL ding shorttitle thanks", "{"),
    **_all("captionsetup usepackage RequirePackage documentclass addbibresource color rowcolor cellcolor", "*[{"),
    **_all("author affil affiliation address institute email date todo deleted arrayrulecolor marginpar", "*[{"),
    **_all("textcolor colorbox rotatebox hyperlink hypertarget foreignlanguage selectlanguage", "[{"),
    **_all("vspace enlargethispage", "*{"),
    **_all("setlength addtolength setcounter addtocounter fontsize markboth numberwithin counterwithin", "{{"),
    **_all("toprule midrule bottomrule addlinespace footnotemark pagebreak nopagebreak hyperref added", "["),
    **_all("makecell shortstack thead rotcell Gape smash printbibliography", "*["),
    **_all("resizebox maxsizebox minsizebox", "*{{"),
    **_all("specialrule addcontentsline definecolor DeclareMathOperator", "*{{{"),
    **_all("makebox framebox", "[["),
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
FIRST_OF_TWO = ("\\texorpdfstring", "\\replaced")

BOLD_ARGUMENT = ("\\textbf", "\\mathbf", "\\boldsymbol", "\\bm", "\\pmb")
BOLD_FROM_HERE = ("\\bfseries", "\\bf", "\\boldmath")
LIGHT_FROM_HERE = ("\\mdseries", "\\normalfont", "\\unboldmath")
RAISED_ARGUMENT = ("^", "\\textsuperscript", "\\tnote", "\\TblrNote", "\\tmark", "\\sym", "\\tablenotemark", "\\up")
TEXT_IN_MATHS = ("\\text", "\\textrm", "\\textit", "\\textnormal", "\\mbox")
CITES = (
    r"""\cite \citep \citet \citealp \citealt \citeauthor \citeyear \citeyearpar \Citet \Citep \parencite \textcite
    \Textcite \autocite \footcite \supercite \citeA \citeNP \citeasnoun \shortcite"""
).split()

TABLES = {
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
ENVIRONMENT_ARGUMENTS = {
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
