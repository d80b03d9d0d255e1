"""`audit`: a paper with no ledger, alone or against a plan or a registry's record. It writes only what is asked for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ledger import formats, limits
from ledger.audit import audit_alone
from ledger.claims import reading
from ledger.decide import roster, rules, supposed
from ledger.decide.supposed import Promise
from ledger.errors import InputError
from ledger.model import complaints, yamltext
from ledger.model.complaints import PlanError
from ledger.model.evidence import Answers
from ledger.model.plan import IdFile, Plan
from ledger.model.verdict import Verdict
from ledger.study import manuscripts, opening


def audit(papers: list[Path], plan: Path | None, answers: Answers, *, listings: bool = True) -> Verdict:
    if not papers:
        raise InputError("Give the paper to check, as a PDF, Word, XML, LaTeX, Markdown or HTML file.")
    if folders := [path.name for path in papers if path.is_dir()]:
        raise InputError(f"{folders[0]} is a folder. Give the files of one paper, or audit the folder with no plan.")
    promise = read_promise(plan) if plan else None
    own = promise.outcome.plan if promise else None
    read = [manuscripts.from_file(path, Path.cwd(), own) for path in dict.fromkeys(papers)]
    claims = reading.read(read, own, with_mentions=promise is not None)
    return audit_alone(claims, promise, answers, listings=listings)


def read_promise(path: Path) -> Promise:
    content = _content(path)
    from ledger.registries import promises

    filled, has_procedures = promises.filled_in(content)
    try:
        plan = rules.settle(Plan.model_validate(filled))
        lists = _lists(plan, path.parent)
        roster.check_grids(plan)
        outcome = supposed.outcome(plan, lists)
        _ = outcome.roster  # building it is the check
    except ValidationError as error:
        raise InputError(f"{path.name} is no plan: {complaints.explain(error)}") from error
    except PlanError as error:
        raise InputError(f"{path.name}: {error}") from error
    return Promise(plan.notes.get("Registry", path.name), outcome, has_procedures)


def _content(path: Path) -> dict[str, Any]:
    """Of a draft, a frozen plan's record, or a registry's record as it was registered."""
    data = formats.utf8(opening.read_file(path, path.name, limits.DOCUMENT_BYTES))
    if path.suffix.lower() == ".json" or data.lstrip().startswith(b'{"'):
        from ledger.registries import drafts

        record = formats.load_json(data, path.name)
        if not isinstance(record, dict) or "families" not in record:
            return drafts.draft_of(record, path.name, by_analysis=False)
    content = yamltext.load(data, path.name)
    if not isinstance(content, Mapping):
        raise InputError(f"{path.name} is no plan. Give a plan.yaml, or a ClinicalTrials.gov or OSF record as JSON.")
    return dict(content["content"] if "kind" in content and isinstance(content.get("content"), Mapping) else content)


def _lists(plan: Plan, folder: Path) -> dict[str, Any]:
    from ledger import results

    files = {family.id: family.hypotheses.file for family in plan.families if isinstance(family.hypotheses, IdFile)}
    return {family: results.read_ids(manuscripts.beside_plan(folder, name), name) for family, name in files.items()}
