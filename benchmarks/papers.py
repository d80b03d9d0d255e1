"""An invented paper of a usual size, in each format: about 7,000 words, 50 results in the text and four tables."""

from collections.abc import Callable
from pathlib import Path
from xml.sax.saxutils import escape

import docx
import numpy as np
import typst
from scipy import stats

OUTCOMES = ["knee pain", "sleep quality", "grip strength", "walking speed", "daily steps", "fatigue", "mood", "balance"]
PLAIN = [
    "Participants were seen at the clinic in week {n}, by a nurse who did not know their allocation.",
    "Earlier reports on {outcome} have come from small samples, and their follow-up was seldom longer than {n} weeks.",
    "We measured {outcome} twice at each visit and took the mean of the two readings.",
    "Of those who were invited, {n} declined because the clinic was too far from their home.",
    "The secondary analysis of {outcome} was adjusted for age, sex and the value at baseline.",
    "It remains open whether the same programme would help {outcome} in people who live alone.",
]
SECTIONS = {"Abstract": 1, "Introduction": 10, "Methods": 18, "Results": 16, "Discussion": 14}
HEADER = ["Outcome", "Walking (n = 101)", "Control (n = 99)", "Difference (95% CI)", "P"]

Block = str | list[list[str]]
Sections = dict[str, list[Block]]


def _result(rng: np.random.Generator) -> str:
    t = round(rng.uniform(0.3, 3.2), 2)
    verb = "was significantly better" if t > 2 else "did not differ"
    p = 2 * stats.t.sf(t, 198)
    return f"In week {rng.integers(2, 50)}, {rng.choice(OUTCOMES)} {verb}, t(198) = {t:.2f}, p = {p:.3f}."


def _row(rng: np.random.Generator, number: int) -> list[str]:
    difference, error = rng.normal(0, 1.5), rng.uniform(0.7, 1.2)
    interval = f"{difference:.2f} ({difference - 1.96 * error:.2f} to {difference + 1.96 * error:.2f})"
    means = [f"{rng.uniform(20, 60):.1f} ({rng.uniform(4, 9):.1f})" for _ in range(2)]
    p = max(2 * stats.norm.sf(abs(difference / error)), 0.001)
    return [f"{OUTCOMES[number % 8].capitalize()}, visit {number // 8 + 1}", *means, interval, f"{p:.3f}"]


def _sections(seed: int, times: int = 1) -> Sections:
    rng = np.random.default_rng(seed)
    sections = {}
    for title, paragraphs in SECTIONS.items():
        blocks: list[Block] = []
        for number in range(times * paragraphs):
            results = 3 if title in ("Abstract", "Results") else 0
            plain = [
                rng.choice(PLAIN).format(n=rng.integers(2, 90), outcome=rng.choice(OUTCOMES))
                for _ in range(7 - results)
            ]
            blocks.append(" ".join([*plain, *(_result(rng) for _ in range(results))]))
            if title == "Results" and number % 4 == 3:
                blocks += [f"Table {number // 4 + 1}. Outcomes", [HEADER, *(_row(rng, row) for row in range(16))]]
        sections[title] = blocks
    return sections


def _markup(sections: Sections, section: str, table: str) -> str:
    def block(content: Block) -> str:
        if isinstance(content, str):
            return f"<p>{escape(content)}</p>"
        rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in content)
        return table.format("".join(f"<tr>{row}</tr>" for row in rows))

    return "\n".join(section.format(title, "\n".join(map(block, blocks))) for title, blocks in sections.items())


def _jats(sections: Sections) -> str:
    body = _markup(sections, "<sec><title>{}</title>{}</sec>", "<table-wrap><table>{}</table></table-wrap>")
    return f"<article><body>{body}</body></article>"


def _html(sections: Sections) -> str:
    return f"<html><body>{_markup(sections, '<h2>{}</h2>{}', '<table>{}</table>')}</body></html>"


def _word(sections: Sections, path: Path) -> None:
    document = docx.Document()
    for title, blocks in sections.items():
        document.add_heading(title)
        for block in blocks:
            if isinstance(block, str):
                document.add_paragraph(block)
                continue
            table = document.add_table(0, len(HEADER))
            for row in block:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
    document.save(str(path))


def _pdf(sections: Sections) -> bytes:
    source = ['#set page(numbering: "1", margin: 3.1cm)\n#set text(size: 12pt)\n#set par(justify: true)']
    for title, blocks in sections.items():
        source.append(f"= {title}")
        for block in blocks:
            cells = "" if isinstance(block, str) else ", ".join(f'"{cell}"' for row in block for cell in row)
            source.append(f"#text(size: 9pt, table(columns: 5, stroke: none, {cells}))" if cells else str(block))
    return typst.compile("\n\n".join(source).encode(), ignore_system_fonts=True)


def _typed(sections: Sections, heading: str, table: Callable[[list[list[str]]], str]) -> str:
    parts = []
    for title, blocks in sections.items():
        parts.append(heading.format(title))
        parts += [block if isinstance(block, str) else table(block) for block in blocks]
    return "\n\n".join(parts)


def _pipe_table(rows: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(row) + " |" for row in [rows[0], ["---"] * len(HEADER), *rows[1:]])


def _tabular(rows: list[list[str]]) -> str:
    body = "\\\\\n".join(map(" & ".join, rows)).replace("%", "\\%")
    return f"\\begin{{tabular}}{{lrrrr}}\n{body}\n\\end{{tabular}}"


def write_each_format(folder: Path, times: int = 1) -> list[Path]:
    """Write one paper, at this many times the usual length."""
    sections = _sections(0, times)
    (folder / "paper.xml").write_text(_jats(sections))
    (folder / "paper.html").write_text(_html(sections))
    (folder / "paper.md").write_text(_typed(sections, "# {}", _pipe_table))
    (folder / "paper.tex").write_text(_typed(sections, "\\section{{{}}}", _tabular))
    (folder / "paper.pdf").write_bytes(_pdf(sections))
    _word(sections, folder / "paper.docx")
    return sorted(folder.glob("paper.*"))


def write(folder: Path, many: int) -> None:
    write_each_format(folder)
    for name, make, suffix, number in (
        ("many", _jats, "xml", many),
        ("pages", _html, "html", many),
        ("one", _html, "html", 1),
    ):
        (folder / name).mkdir()
        for seed in range(number):
            (folder / name / f"{seed}.{suffix}").write_text(make(_sections(seed)))
