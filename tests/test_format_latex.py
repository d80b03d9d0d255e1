"""LaTeX manuscripts and fragments."""

import pytest
from test_format_builder import doubts, paragraphs, read, rows, texts

CELLS = r"id & p \\ a & 0.03 \\"
TABULAR = rf"\begin{{tabular}}{{ll}}{CELLS}\end{{tabular}}"


def tex(source, **options):
    return read(source, "paper.tex", **options)


def test_a_document():
    manuscript = tex(
        r"""\documentclass{article}\usepackage[a]{b}\title{Rye}\author{Miller}
        \begin{document}\maketitle\begin{abstract}It grew.\end{abstract}
        First. % unseen

        \section{Results}See Table~\ref{b}.\footnote{Aside.}
        \begin{table}[ht]\caption{One}TABULAR\end{table}
        \begin{thebibliography}{9}\bibitem{a} Miller\end{thebibliography}
        \setcounter{table}{0}\renewcommand{\thetable}{S\arabic{table}}
        \begin{table}TABULAR\caption{Two}\label{b}\end{table}
        \end{document} Unseen.""".replace("TABULAR", TABULAR)
    )
    assert [paragraph for paragraph in paragraphs(manuscript) if paragraph[0] != "heading"] == [
        ("title", "Rye"),
        ("text", "It grew.", "Abstract"),
        ("text", "First."),
        ("text", "See Table S1.", "Results"),
        ("footnote", "Aside.", "Results"),
    ]
    assert [(table.label, table.caption) for table in manuscript.tables] == [("Table 1", "One"), ("Table S1", "Two")]


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        (r"$\chi^2(1) = 4$, 1--2 --- $-$3, 5\%", "χ²(1) = 4, 1–2 — −3, 5%"),
        (r"$p < 2\times10^{-3}$ \citep[see][]{a}", "p < 2×10⁻³ [ref]"),
        (r"\newcommand{\pv}[2][=]{$p#1#2$}\pv{.03} and \pv[<]{.01}", "p=.03 and p<.01"),
        (r"\def\a{1}\providecommand\a{2}{\renewcommand\a{3}\a}\a", "31"),
        (r"\def\sym#1{\ifmmode^{#1}\else\(^{#1}\)\fi}0.1\sym{**}", "0.1**"),
        (r"a\iffalse b\ifx\c\d e\fi f\else g\fi\sout{h}\phantom{i}", "a g"),
        (r"\newif\iflong\longtrue\iflong a\else b\fi", "a"),
        ("a\\begin{comment}b}\\end{comment}%c\n  d", "ad"),
        (r"\num{1e-3}, \SI{5}{\percent}, caf\'e, \textcolor{red}{b}, \url{a%b}", "1e-3, 5%, café, b, a%b"),
    ],
)
def test_text(source, seen):
    assert texts(tex(source)) == [seen]


@pytest.mark.parametrize(
    "source",
    [
        rf"\resizebox{{\textwidth}}{{!}}{{{TABULAR}}}",
        rf"\scalebox{{0.8}}[1]{{{TABULAR}}}",
        rf"\maxsizebox*{{5cm}}{{5cm}}{{{TABULAR}}}",
        rf"\begin{{adjustbox}}{{max width=5cm}}{TABULAR}\end{{adjustbox}}",
        rf"\newenvironment{{mine}}{{\begin{{tabular}}{{ll}}}}{{\end{{tabular}}}}\begin{{mine}}{CELLS}\end{{mine}}",
        r"\begin{longtable}{ll}id & p\\\endfirsthead again & p\\\endhead x\endfoot\endlastfoot a & 0.03",
        r"\begin{tabular}{lS}\toprule id & {p} \\[2pt]\cmidrule(lr){1-2} a & 0.03 \\ \bottomrule\end{tabular}",
    ],
)
def test_tables_in_their_wrappings(source):
    (table,) = tex(source).blocks
    assert (table.header, rows(table)) == ([], [("id", "p"), ("a", "0.03")])


def test_cells_and_notes():
    (table,) = tex(
        r"""\begin{table}\begin{threeparttable}\caption{Yields}\begin{tabular}{lll}
        \multirow{2}{*}{Plot} & \multicolumn{2}{c}{\makecell{P\\value}} \\
        & \begin{tabular}{@{}c@{}}Raw\\p\end{tabular} & Holm \\
        \quad Wet & \textbf{0.01}\tnote{a} & 0.02 \\
        [0.3] & & \\
        \end{tabular}\begin{tablenotes}\item[a] Late. \item Two-sided.\end{tablenotes}
        \end{threeparttable}\end{table}"""
    ).blocks
    assert rows(table) == [
        ("Plot", "P value", "P value"),
        ("Plot", "Raw p", "Holm"),
        ("Wet", "0.01ᵃ", "0.02"),
        ("[0.3]", None, None),
    ]
    assert (table.notes, table.bold, table.indented) == (["ᵃ Late.", "Two-sided."], {(2, 1)}, {2})


def test_tabularray():
    manuscript = tex(
        r"""\begin{talltblr}[caption = {Yields, by plot}, label={t}, note{a} = {Late.}, note{}={* p < .05}]{ll}
        \SetCell[c=2]{c} Both & \\ a & 0.03\TblrNote{a} \\ \end{talltblr} \autoref{t} shows it."""
    )
    (table,) = manuscript.tables
    assert (table.label, table.caption, table.notes) == ("Table 1", "Yields, by plot", ["ᵃ Late.", "* p < .05"])
    assert (rows(table), texts(manuscript)) == ([("Both", "Both"), ("a", "0.03ᵃ")], ["Table 1 shows it."])


def test_inputs():
    files = {"parts/one.tex": rb"One \input{two} \input{paper}", "two.tex": rb"two \input parts/one "}
    asked = []

    def fetch(path):
        asked.append(path)
        return files.get(path)

    manuscript = tex(r"\input{./parts/one}\include{lost}\input{parts/../../up}\input{/root}", fetch=fetch)
    assert (texts(manuscript), manuscript.inputs) == (["One two"], ["parts/one.tex", "two.tex"])
    assert asked == ["parts/one.tex", "two.tex", "lost.tex", "lost", "../up.tex", "../up"]
    assert [what.rpartition("which ")[2] for what in doubts(manuscript)] == [
        *["draws itself in"] * 2,
        "is missing",
        *["is outside the manuscript's folder"] * 2,
    ]


@pytest.mark.parametrize(
    "source", [rf"\begin{{fancy}}{CELLS}\end{{fancy}}", r"p = \Sexpr{p}", r"\ifx\a\b 0.03\else 0.30\fi"]
)
def test_what_cannot_be_read_is_named(source):
    assert len(doubts(tex(source))) == 1


def test_aligned_equations_are_no_table():
    assert doubts(tex(r"\begin{align*} a &= 1 \\ b &= 2 \end{align*}")) == []


def test_only_a_plain_note_after_a_float_is_its_own():
    floating = rf"\begin{{table}}{TABULAR}\end{{table}}"
    assert tex(f"{floating} Note. Exact.").tables[0].notes == ["Note. Exact."]
    assert tex(f"{floating} It rained.").tables[0].notes == []


@pytest.mark.parametrize(
    ("cells", "count"),
    [(r"id & $p <$ \\ \hline a & 0.03", 0), (r"a & $p =$ & \pvalue \\", 1), (r"a & $p = \pvalue$ \\", 1)],
)
def test_a_rule_after_a_header_that_ends_in_a_sign_is_no_missing_value(cells, count):
    assert len(doubts(tex(rf"\begin{{tabular}}{{lll}}{cells}\end{{tabular}}"))) == count


def test_a_repeated_cell_is_set_again_where_it_may_read_differently():
    row = r"$-1$ & \ref{t} \\"
    numbered = r"\captionof{figure}{A}\label{t} & \\"
    manuscript = tex(
        rf"\begin{{table}}\begin{{tabular}}{{ll}}{numbered}{row}{numbered}{row}\end{{tabular}}\end{{table}}"
    )
    assert rows(manuscript.tables[0])[1::2] == [("−1", "1"), ("−1", "2")]
