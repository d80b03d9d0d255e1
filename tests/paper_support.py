"""One small trial, and the parts of an honest paper about it. Each test adds or changes one thing."""

from statistics import NormalDist

from support import Lab, family

NORMAL = NormalDist()


def result(id_, estimate, se):
    """A row whose interval and two-sided p follow from its estimate and standard error."""
    p = 2 * NORMAL.cdf(-abs(estimate / se))
    return {"id": id_, "estimate": estimate, "lower": estimate - 1.96 * se, "upper": estimate + 1.96 * se, "p": p}


def hypotheses(**labels):
    return [{"id": id_, "label": label} for id_, label in labels.items()]


def study(folders, *families, values, **keys):
    return Lab(folders.mktemp("study")).recorded(*families, values=values, **keys)


def knee_trial(folders):
    """Pain and grip are rejected. Walking has a raw p under 0.05, and does not survive Holm."""
    primary = hypotheses(pain="Knee pain", walking="Walking distance", sleep="Sleep quality")
    secondary = hypotheses(grip="Grip strength", fatigue="Fatigue")
    values = [
        result("pain", -1.42, 0.44),
        result("walking", 18.31, 8.5),
        result("sleep", 0.37, 0.45),
        result("grip", 2.64, 0.92),
        result("fatigue", -0.83, 0.75),
    ]
    families = family("holm", primary, id="primary"), family("bh", secondary, id="secondary")
    return study(folders, *families, values=values)


HEAD = ["Outcome", "Difference (95% CI)", "P", "Adjusted P"]
ROWS = [
    ["Knee pain", "-1.42 (-2.28 to -0.56)", "0.0012", "0.0037"],
    ["Walking distance", "18.31 (1.65 to 34.97)", "0.031", "0.062"],
    ["Sleep quality", "0.37 (-0.51 to 1.25)", "0.411", "0.411"],
    ["Grip strength", "2.64 (0.84 to 4.44)", "0.0041", "0.0082"],
    ["Fatigue", "-0.83 (-2.30 to 0.64)", "0.268", "0.268"],
]


def table(head, rows, caption="Table 2. Outcomes at the end of the trial", note=""):
    lines = ["| " + " | ".join(row) + " |" for row in [head, ["---"] * len(head), *rows]]
    return f"{caption}\n\n" + "\n".join(lines) + f"\n\n{note}\n\n"


TABLE = table(HEAD, ROWS)


def paper(tables=TABLE, title="A randomised trial", **sections):
    """Markdown. A keyword is a section's text; that of `results` comes before the tables."""
    sections["results"] = f"{sections.get('results', '')}\n\n{tables}"
    order = ["abstract", "introduction", "methods", "results", "discussion", "conclusion"]
    return f"# {title}\n\n" + "".join(
        f"## {name.title()}\n\n{sections[name]}\n\n" for name in order if name in sections
    )


def check(lab, text, name="paper.md", **options):
    return lab.verify(lab.write(name, text), **options)


def findings(verdict):
    return [finding for finding in verdict.findings if finding.severity != "note"]


def expect(verdict, expected):
    """`expected` is "verified", or the one finding's code followed by the ids that it concerns, if any."""
    code, *ids = expected.split()
    found = findings(verdict)
    told = [(each.code, each.ids, each.message) for each in found]
    if code == "verified":
        assert (verdict.verdict, told) == ("verified", []), told
        return
    name = "unsettled" if code in ("match-unsure", "claim-unplaced", "unread") else "refused"
    assert (verdict.verdict, [each.code for each in found]) == (name, [code]), told
    assert not ids or sorted(found[0].ids) == sorted(ids), told
