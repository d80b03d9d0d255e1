"""The files that are made from the code. Run this to rewrite them."""

import re
from pathlib import Path

from ledger import limits
from ledger.procedures import REGISTRY
from ledger.study import schemas

ROOT = Path(__file__).parents[1]
REQUIRED = {"covariate": "", "why_independent": "", "groups": 3, "resamples": 999, "for": 6, "method": "any"}


def procedures():
    yield "| Procedure | Guarantees | Dependence | How it decides | Takes | Source |\n|---|---|---|---|---|---|"
    for each in REGISTRY.values():
        required = {name: value for name, value in REQUIRED.items() if name in each.option_names}
        defaults = {
            name: value
            for name, value in each.settle(0.05, required).items()
            if name not in required and name != "against"
        }
        takes = [f"`{name}` {defaults.get(name, '')}".strip() for name in each.option_names]
        takes += ["weights"] * bool(each.weights) + ["looks"] * bool(each.shares) + ["anytime"] * each.anytime
        criterion = (each.criterion or ("as stated" if each.has_level else "none")) + ", online" * (
            each.shape == "online"
        )
        needs = f"{each.needs.replace('arbitrary', 'any')}. {each.assumes}".removesuffix(". ")
        yield f"| `{each.name}` | {criterion} | {needs} | {each.summary} | {', '.join(takes)} | {each.source} |"


def caps():
    yield "| Limit on | At most |\n|---|--:|"
    for limit in vars(limits).values():
        if isinstance(limit, limits.Limit):
            size, unit = (
                (limit.most // limits.GIB, "GiB") if limit.most >= limits.GIB else (limit.most // limits.MIB, "MiB")
            )
            yield f"| {limit.what} | {f'{size} {unit}' if limit.what.startswith('bytes') else f'{limit.most:,}'} |"


def current():
    files = {ROOT / f"schemas/{name}.schema.json": schemas.schema(name) for name in schemas.SCHEMA_NAMES}
    for name, lines in (("procedures", procedures()), ("limits", caps())):
        page = ROOT / f"docs/{name}.md"
        before, after = re.split(
            f"(?s)(?<=<!-- generated: {name} -->\n).*(?=<!-- end -->)", page.read_text(encoding="utf-8")
        )
        files[page] = before + "\n".join(lines) + "\n" + after
    return files


if __name__ == "__main__":
    for path, text in current().items():
        path.write_text(text, encoding="utf-8")
