"""`bundle`: the records and reports in one zip, with no data and no git history."""

import posixpath
from importlib import resources
from pathlib import Path

from ledger import limits
from ledger.analysis import notebooks
from ledger.decide import draft
from ledger.decide.outcome import Outcome
from ledger.errors import InputError
from ledger.model.chain import Entry, Ledger
from ledger.model.plan import Plan
from ledger.model.records import Registration, Run
from ledger.model.verdict import Verdict
from ledger.report.writers import formats
from ledger.store import bundles
from ledger.store.appending import ATTRIBUTES
from ledger.store.reading import FOLDER, file_path
from ledger.store.sources import Folder
from ledger.study import loading, papers, report_names, verdict_files
from ledger.study.verbs import reporting, verifying

Contents = dict[str, bytes]
"""The files of a bundle are keyed by their paths in it."""


def bundle(root: Path, output: Path, given_papers: list[Path], blind: bool, map_file: Path | None) -> Path:
    formats.suffix_of(output.name, ["zip"])
    _require_no_zip(given_papers)
    if root.is_file():
        raise InputError(f"{root.name} is a file, and a bundle is packed from a study's folder. Unpack it first.")

    # The ledger is first judged alone, since that is the verdict that a report written here must quote.
    case = verifying.examine(root)
    of_the_ledger = case.audit()
    outcome = verifying.require_unrefused(of_the_ledger, "pack nothing")
    ledger = outcome.state.ledger
    _require_no_notebook_outputs(ledger)
    own_reports = report_names.own_reports(Folder(root))
    if own_reports or given_papers:
        answers = verdict_files.read_answers(map_file)
        of_the_reports = verifying.with_reports(case, root, given_papers).audit(answers)
        verifying.require_unrefused(of_the_reports, "pack nothing")

    contents = _files_of_study(root, ledger, own_reports, blind)
    if blind or not own_reports:
        contents |= _fresh_reports(outcome, of_the_ledger.verdict, own_reports, blind)
    reports_as_they_are = [] if blind else own_reports
    contents |= _given_papers(root, given_papers, reports_as_they_are, outcome.plan)
    for name in reports_as_they_are:
        contents |= _latex_inputs(root / name, name, outcome.plan)
    if map_file:
        contents[f"authors-map{map_file.suffix}"] = loading.read_file(map_file, map_file.name)
    contents["HOW-TO-CHECK.txt"] = _guide(of_the_ledger.verdict)

    if blind:
        _require_no_authors_named(contents, ledger)
    reporting.require_outside_the_study(root, outcome.state, [output])
    bundles.write(output, contents)
    return output


def _require_no_zip(given_papers: list[Path]) -> None:
    for path in given_papers:
        if path.suffix.lower() == ".zip":
            raise InputError(
                f"{path.name} is a zip. Give the manuscript itself; the files that it draws in are packed too."
            )


def _require_no_notebook_outputs(ledger: Ledger) -> None:
    with_code: list[Entry[Registration | Run]] = [*ledger.of(Registration), *ledger.of(Run)]
    for entry in with_code:
        for path, file in entry.record.code.items():
            if notebooks.is_notebook(path) and notebooks.has_outputs(ledger.files[file]):
                raise InputError(
                    f"No bundle was written: {file_path(file)}, the copy of {path} in the {entry}, holds the "
                    "notebook's outputs, which may show participants' data. A record cannot change. Read that file, "
                    "and only if it may be shared, zip the records folder yourself."
                )


def _files_of_study(root: Path, ledger: Ledger, own_reports: list[str], blind: bool) -> Contents:
    """A blind bundle leaves out all that may name people: the draft, the reports and the detachable files."""
    paths = [ATTRIBUTES]
    paths += [f"{FOLDER}/{entry.name}" for entry in ledger.entries]
    for entry in ledger.entries:
        paths += map(file_path, entry.record.files())
    if not blind:
        paths += [draft.FILE, *own_reports]
        for entry in ledger.entries:
            paths += map(file_path, entry.record.detachable())
    folder = Folder(root)
    contents = {}
    for path in dict.fromkeys(paths):
        data = folder.read(path, limits.TABLE_BYTES)
        if data is not None:
            contents[path] = data
    return contents


def _fresh_reports(outcome: Outcome, verdict: Verdict, own_reports: list[str], blind: bool) -> Contents:
    """Write the report anew, in each format that the study has it in, or else as a web page."""
    writable = {f"report.{suffix}" for suffix in reporting.WRITABLE_SUFFIXES}
    names = [name for name in own_reports if name in writable] or ["report.html"]
    rendered = reporting.render_reports(outcome, verdict, map(Path, names), blind=blind)
    return {path.name: data for path, data in rendered.items()}


def _given_papers(root: Path, given_papers: list[Path], packed_already: list[str], plan: Plan) -> Contents:
    """Each paper is packed under a name that `verify` looks for, such as report.manuscript-1.docx."""
    contents = {}
    for number, path in enumerate([*given_papers, *report_names.existing_companions(given_papers)], start=1):
        if path.parent == root and path.name in packed_already:
            continue
        suffixes = path.suffixes[-2:] if path.suffix == ".gz" else path.suffixes[-1:]
        name = f"report.manuscript-{number}{''.join(suffixes)}"
        contents[name] = loading.read_file(path, path.name)
        contents |= _latex_inputs(path, name, plan)
    return contents


def _latex_inputs(paper_file: Path, packed_as: str, plan: Plan) -> Contents:
    """Gather the files that a LaTeX paper draws in, where `verify` looks for them in a bundle."""
    if paper_file.suffix.lower() != ".tex":
        return {}
    (paper,) = papers.read_given([paper_file], paper_file.parent, plan)
    folder = papers.inputs_folder(packed_as)
    return {f"{folder}/{path}": loading.read_file(paper_file.parent / path, path) for path in paper.manuscript.inputs}


def _guide(verdict: Verdict) -> bytes:
    template = resources.files("ledger.study") / "templates/how-to-check.txt"
    return template.read_text(encoding="utf-8").format(plan=verdict.plan, head=verdict.head).encode()


def _require_no_authors_named(contents: Contents, ledger: Ledger) -> None:
    authors: set[str] = set()
    for registration in ledger.of(Registration):
        authors.update(ledger.authors(registration.record) or [])
    if not authors:
        return
    for path, data in contents.items():
        author = bundles.name_in(_searchable(path, data, ledger), authors)
        if not author:
            continue
        if path.startswith(FOLDER):
            remedy = (
                "A record cannot change, so this study cannot be sent blind. Send a plain bundle to the editor alone."
            )
        else:
            remedy = "Remove the name from that file, and from its document properties."
        raise InputError(f"No bundle was written: {_describe_file(path, ledger)} names {author}. {remedy}")


def _searchable(path: str, data: bytes, ledger: Ledger) -> bytes:
    """Parquet is compressed, so the ids and labels of such a table are searched in place of its bytes."""
    table = ledger.tables.get(posixpath.basename(path))
    if table is None or not path.endswith(".parquet"):
        return data
    texts = [table[column].str.join("\n").item() for column in ("id", "label") if column in table]
    return "".join(texts).encode()


def _describe_file(path: str, ledger: Ledger) -> str:
    """A stored copy of code is called by the path that the authors know."""
    description = path
    for entry in ledger.entries:
        if isinstance(entry.record, Registration | Run):
            for code_path, file in entry.record.code.items():
                if file_path(file) == path:
                    description = f"the recorded copy of {code_path}"
    return description
