"""`audit`: a paper with no ledger, alone or against a plan or a registry's record. It writes only what is asked for."""

import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from pydantic import ValidationError

from ledger import formats, yaml_text
from ledger.audit import audit_alone
from ledger.claims import reading
from ledger.decide import hypothetical, plan_errors, plan_rules, roster
from ledger.decide.hypothetical import Promise
from ledger.decide.plan_errors import PlanError
from ledger.errors import InputError
from ledger.model.claims import Claims
from ledger.model.dossier import Answers
from ledger.model.manuscript import Paper
from ledger.model.plan import Plan
from ledger.model.verdict import Verdict
from ledger.store.sources import Upload
from ledger.study import loading, manuscripts


class PaperCase(Struct, frozen=True):
    """A paper and any plan, read once. It can be judged under any answers."""

    claims: Claims
    promise: Promise | None
    papers: list[Paper]

    def verdict(self, answers: Answers, *, listings: bool) -> Verdict:
        return audit_alone(self.claims, self.promise, answers, listings=listings)


def examine(files: Sequence[Path | Upload], plan: Path | Upload | None, *, to_show: bool = False) -> PaperCase:
    if not files:
        raise InputError("Give the paper to check, as a PDF, Word, XML, LaTeX, Markdown or HTML file.")
    if folders := [file.name for file in files if isinstance(file, Path) and file.is_dir()]:
        raise InputError(f"{folders[0]} is a folder. Give the files of one paper, or audit the folder with no plan.")
    promise = read_promise(plan, files) if plan else None
    own = promise.outcome.plan if promise else None
    lists = {posixpath.basename(name) for name in own.id_files.values()} if own else set()
    given = [file for file in dict.fromkeys(files) if isinstance(file, Path) or file.name not in lists]
    papers = manuscripts.papers_of(given, Path.cwd(), own, to_show=to_show)
    claims = reading.read([paper.manuscript for paper in papers], own, with_mentions=promise is not None)
    return PaperCase(claims, promise, papers if to_show else [])


def read_promise(path: Path | Upload, others: Sequence[Path | Upload] = ()) -> Promise:
    """`others` are the files that came with an upload, which may be its lists of ids."""
    content = _content(path)
    from ledger.registries import promises

    filled, has_procedures = promises.filled_in(content)
    try:
        plan = plan_rules.settle(Plan.model_validate(filled))
        lists = _lists(plan, path, others)
        roster.check_grids(plan)
        outcome = hypothetical.outcome(plan, lists)
        _ = outcome.roster  # building it is the check
    except ValidationError as error:
        raise InputError(f"{path.name} is no plan: {plan_errors.explain(error)}") from error
    except PlanError as error:
        raise InputError(f"{path.name}: {error}") from error
    return Promise(plan.notes.get("Registry", path.name), outcome, has_procedures)


def _content(path: Path | Upload) -> dict[str, Any]:
    """Of a draft, a frozen plan's record, or a registry's record as it was registered."""
    data = formats.utf8(loading.content_of(path))
    if path.name.lower().endswith(".json") or data.lstrip().startswith(b'{"'):
        from ledger.registries import drafts

        record = formats.load_json(data, path.name)
        if not isinstance(record, dict) or "families" not in record:
            return drafts.draft_of(record, path.name, by_analysis=False)
    content = yaml_text.load(data, path.name)
    if not isinstance(content, Mapping):
        raise InputError(f"{path.name} is no plan. Give a plan.yaml, or a ClinicalTrials.gov or OSF record as JSON.")
    return dict(content["content"] if "kind" in content and isinstance(content.get("content"), Mapping) else content)


def _lists(plan: Plan, file: Path | Upload, others: Sequence[Path | Upload]) -> dict[str, Any]:
    from ledger import results

    names = plan.id_files
    return {id_: results.read_ids(manuscripts.beside_plan(file, others, name), name) for id_, name in names.items()}
