"""`audit`: a paper with no ledger, alone or against a plan or a registry's record. It writes only what is asked for."""

import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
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
from ledger.store.sources import Folder, Upload
from ledger.study import loading, papers
from ledger.study.loading import UserFile


class PaperCase(Struct, frozen=True):
    """A paper and any plan, read once. It can be judged under any answers."""

    claims: Claims
    promise: Promise | None
    papers: list[Paper]

    def verdict(self, answers: Answers, *, listings: bool) -> Verdict:
        return audit_alone(self.claims, self.promise, answers, listings=listings)


def examine(files: Sequence[UserFile], plan_file: UserFile | None, *, keep_papers: bool = False) -> PaperCase:
    if not files:
        raise InputError("Give the paper to check, as a PDF, Word, XML, LaTeX, Markdown or HTML file.")
    for file in files:
        if isinstance(file, Path) and file.is_dir():
            raise InputError(f"{file.name} is a folder. Give the files of one paper, or audit the folder with no plan.")
    promise = read_promise(plan_file, files) if plan_file else None
    plan = promise.outcome.plan if promise else None
    paper_files = list(dict.fromkeys(files))
    if plan:
        paper_files = _without_id_lists(paper_files, plan)
    all_papers = papers.read_given(paper_files, Path.cwd(), plan, keep_pdfs=keep_papers)
    claims = reading.read([paper.manuscript for paper in all_papers], plan, with_mentions=promise is not None)
    kept_papers = all_papers if keep_papers else []
    return PaperCase(claims, promise, kept_papers)


def _without_id_lists(files: list[UserFile], plan: Plan) -> list[UserFile]:
    """The lists of ids that a plan names are uploaded among the papers."""
    list_names = {posixpath.basename(name) for name in plan.id_files.values()}
    return [file for file in files if isinstance(file, Path) or file.name not in list_names]


def read_promise(plan_file: UserFile, other_files: Sequence[UserFile] = ()) -> Promise:
    """`other_files` are those that came with an upload, among which may be its lists of ids."""
    fields = _read_plan_fields(plan_file)
    from ledger.registries import promises

    filled_in, has_procedures = promises.filled_in(fields)
    try:
        plan = plan_rules.settle(Plan.model_validate(filled_in))
        id_lists = _read_id_lists(plan, plan_file, other_files)
        roster.check_grids(plan)
        outcome = hypothetical.outcome(plan, id_lists)
        _ = outcome.roster  # building it is the check
    except ValidationError as error:
        raise InputError(f"{plan_file.name} is no plan: {plan_errors.explain(error)}") from error
    except PlanError as error:
        raise InputError(f"{plan_file.name}: {error}") from error
    return Promise(plan.notes.get("Registry", plan_file.name), outcome, has_procedures)


def _read_plan_fields(file: UserFile) -> dict[str, Any]:
    """The file may be a draft, a frozen plan's record, or a registry's record, which is taken as it was registered."""
    data = formats.utf8(loading.read_document(file))
    if file.name.lower().endswith(".json") or data.lstrip().startswith(b'{"'):
        from ledger.registries import drafts

        record = formats.load_json(data, file.name)
        is_a_plan = isinstance(record, dict) and "families" in record
        if not is_a_plan:
            return drafts.draft_of(record, file.name, by_analysis=False)
    fields = yaml_text.load(data, file.name)
    if not isinstance(fields, Mapping):
        raise InputError(f"{file.name} is no plan. Give a plan.yaml, or a ClinicalTrials.gov or OSF record as JSON.")
    is_a_frozen_record = "kind" in fields and isinstance(fields.get("content"), Mapping)
    return dict(fields["content"]) if is_a_frozen_record else dict(fields)


def _read_id_lists(plan: Plan, plan_file: UserFile, other_files: Sequence[UserFile]) -> dict[str, pl.DataFrame]:
    from ledger import results

    id_lists = {}
    for family_id, name in plan.id_files.items():
        data = _read_beside_plan(name, plan_file, other_files)
        id_lists[family_id] = results.read_ids(data, name)
    return id_lists


def _read_beside_plan(name: str, plan_file: UserFile, other_files: Sequence[UserFile]) -> bytes:
    """A plan that somebody sent may name no file outside its own folder."""
    if isinstance(plan_file, Upload):
        data = papers.find_upload(other_files, name)
        if_absent = "which was not given. Give the two together."
    else:
        data = papers.read_within(Folder(plan_file.parent), "", name)
        if_absent = "which is not in its folder. Put it there."
    if data is None:
        raise InputError(f"The plan lists its hypotheses in {name}, {if_absent}")
    return data
