"""`bundle`: the records and reports in one zip, with no data and no git history."""

from importlib.resources import files
from pathlib import Path

from ledger import limits
from ledger.analysis import notebooks
from ledger.decide import draft
from ledger.errors import InputError
from ledger.model.chain import Entry, Ledger
from ledger.model.plan import Plan
from ledger.model.records import Registration, Run
from ledger.report.writers import formats
from ledger.store import bundles
from ledger.store.appending import ATTRIBUTES
from ledger.store.reading import FOLDER, file_path
from ledger.store.sources import Folder
from ledger.study import loading, manuscripts, verdict_files
from ledger.study.verbs import reporting, verifying


def bundle(root: Path, output: Path, papers: list[Path], blind: bool, pairs: Path | None) -> Path:
    formats.suffix_of(output.name, ["zip"])
    if zipped := [path.name for path in papers if path.suffix.lower() == ".zip"]:
        raise InputError(
            f"{zipped[0]} is a zip. Give the manuscript itself; the files that it draws in are packed too."
        )
    outcome, verdict = verifying.unrefused(root, "pack nothing")
    ledger, source = outcome.state.ledger, Folder(root)
    _require_no_outputs(ledger)
    own = manuscripts.own_reports(source)
    if own or papers:
        checker = verifying.Checker(papers, answers=verdict_files.answers_of(pairs), own_reports=True)
        verifying.require_unrefused(verifying.verify(root, checker).verdict, "pack nothing")
    papers = [*papers, *manuscripts.companions(papers)]
    paths = [ATTRIBUTES, *(f"{FOLDER}/{entry.name}" for entry in ledger.entries)]
    paths += [file_path(name) for entry in ledger.entries for name in entry.record.files()]
    if not blind:
        paths += [
            draft.FILE,
            *own,
            *(file_path(name) for entry in ledger.entries for name in entry.record.detachable()),
        ]
    contents = {
        path: data for path in dict.fromkeys(paths) if (data := source.read(path, limits.TABLE_BYTES)) is not None
    }
    if blind or not own:
        names = [
            name
            for name in own
            if name.rpartition(".")[0] == "report" and name.rpartition(".")[2] in reporting.REPORT_SUFFIXES
        ]
        rendered = reporting.render(outcome, verdict, map(Path, names or ["report.html"]), blind=blind)
        contents |= {path.name: data for path, data in rendered.items()}
    for number, path in enumerate(papers, 1):  # under a name that `verify` looks for
        if blind or path.parent != root or path.name not in own:
            name = f"manuscript-{number}{''.join(path.suffixes[-2:] if path.suffix == '.gz' else path.suffixes[-1:])}"
            contents[f"report.{name}"] = loading.read_file(path, path.name)
            contents |= _inputs(path, f"report.{name}", outcome.plan)
    for name in own if not blind else []:
        contents |= _inputs(root / name, name, outcome.plan)
    if pairs:
        contents[f"authors-map{pairs.suffix}"] = loading.read_file(pairs, pairs.name)
    guide = (files("ledger.study") / "templates/how-to-check.txt").read_text(encoding="utf-8")
    contents["HOW-TO-CHECK.txt"] = guide.format(plan=verdict.plan, head=verdict.head).encode()
    if blind:
        _require_no_names(contents, ledger)
    reporting.protect(root, outcome.state, [output])
    bundles.write(output, contents)
    return output


def _inputs(paper: Path, packed_as: str, plan: Plan) -> dict[str, bytes]:
    """The files that a LaTeX paper draws in, where `verify` looks for them in a bundle."""
    read = manuscripts.papers_of([paper], paper.parent, plan) if paper.suffix.lower() == ".tex" else []
    inputs = [path for one in read for path in one.manuscript.inputs]
    folder = manuscripts.inputs_folder(packed_as)
    return {f"{folder}/{path}": loading.read_file(paper.parent / path, path) for path in inputs}


def _require_no_outputs(ledger: Ledger) -> None:
    with_code: list[Entry[Registration | Run]] = [*ledger.of(Registration), *ledger.of(Run)]
    for entry in with_code:
        for path, file in entry.record.code.items():
            if notebooks.is_notebook(path) and notebooks.has_outputs(ledger.files[file]):
                raise InputError(
                    f"No bundle was written: {file_path(file)}, the copy of {path} in the {entry}, holds the "
                    "notebook's outputs, which may show participants' data. A record cannot change. Read that file, "
                    "and only if it may be shared, zip the records folder yourself."
                )


def _require_no_names(contents: dict[str, bytes], ledger: Ledger) -> None:
    authors = {name for entry in ledger.of(Registration) for name in ledger.authors(entry.record) or []}
    for path, data in contents.items() if authors else ():
        if (table := ledger.tables.get(path.rpartition("/")[2])) is not None and path.endswith(".parquet"):
            data = b"".join(table[name].str.join("\n")[0].encode() for name in ("id", "label") if name in table)
        if name := bundles.name_in(data, authors):
            code = {
                file_path(file): name
                for entry in ledger.entries
                for name, file in getattr(entry.record, "code", {}).items()
            }
            remedy = (
                "A record cannot change, so this study cannot be sent blind. Send a plain bundle to the editor alone."
                if path.startswith(FOLDER)
                else "Remove the name from that file, and from its document properties."
            )
            raise InputError(
                f"No bundle was written: {f'the recorded copy of {code[path]}' if path in code else path} names "
                f"{name}. {remedy}"
            )
