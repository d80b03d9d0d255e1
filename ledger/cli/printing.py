"""What each command prints: words for people, or JSON for programs."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import to_builtins

from ledger.cli.terminal import say
from ledger.grammar import count, some
from ledger.report.document import Block, DocumentParagraph, DocumentTable, Heading, table
from ledger.report.verdict import verdicts
from ledger.report.writers import plain_text

if TYPE_CHECKING:
    from ledger.decide.simulation import Rates, SimulatedRate, Simulation
    from ledger.decide.subsets import Subset
    from ledger.model.chain import Entry
    from ledger.model.records import Record
    from ledger.model.verdict import Verdict
    from ledger.study.verbs.enrolling import Enrolled
    from ledger.study.verbs.progress import Status
    from ledger.study.verbs.recording import Recorded

_WIDEST_LINE = 110
_MOST_POWERS = 40  # rows of a simulation's table of hypotheses


def blocks(content: list[Block]) -> None:
    """Text is wrapped on a terminal. Elsewhere each message stays on one line, for logs and grep."""
    width = min(shutil.get_terminal_size().columns, _WIDEST_LINE) if sys.stdout.isatty() else sys.maxsize
    say(plain_text.text(content, width))


def _json(content: Any) -> None:
    print(json.dumps(content, indent=2))


def verdict(result: Verdict, as_json: bool) -> None:
    if as_json:
        _json(result.model_dump(mode="json"))
    elif result.has_ledger:
        blocks(verdicts.letter(result).blocks)
    else:
        from ledger.report.verdict import without_ledger

        blocks(without_ledger.for_the_terminal(result))


def verdict_line(path_key: str, path: Path, result: Verdict, as_json: bool) -> str:
    """Give one of many verdicts in a line. JSON has the path under `path_key`."""
    if as_json:
        return json.dumps({path_key: str(path), **result.model_dump(mode="json")})
    if result.verdict == "verified" and not result.has_ledger:
        return f"{verdicts.NOTHING_FOUND.upper()}  {path}"
    codes = f": {', '.join(sorted(result.codes))}" if result.codes else ""
    return f"{result.verdict.upper():<10} {path}{codes}"


def error_line(path_key: str, path: Path, message: str, as_json: bool) -> str:
    """Give what stands for a `verdict_line` where there is no verdict."""
    if as_json:
        return json.dumps({path_key: str(path), "error": message})
    return f"ERROR      {path}: {' '.join(message.split())}"


def status(result: Status, as_json: bool) -> None:
    if as_json:
        _json(result.model_dump(mode="json"))
    else:
        blocks([*_opening(result), *_progress(result)])


def _opening(result: Status) -> list[Block]:
    if result.stage == "draft":
        return [Heading("The plan is a draft: nothing is registered yet.")]
    if result.title:
        summary = f"{result.title}: {result.stage}, with {count(result.records, 'record')}."
    else:
        summary = "The ledger is damaged."
    return [Heading(summary), Heading(f"Plan {result.plan}"), DocumentParagraph(f"Head {result.head}")]


def _progress(result: Status) -> Iterator[Block]:
    if result.families:
        yield verdicts.families(result.families, decided=result.stage != "frozen", pending=result.pending)
    if looks := result.looks:
        of_planned = f" of {looks.planned}" if looks.planned else ""
        in_stage = f" in stage {looks.stage}" if looks.stage else ""
        crossings = [f"{id_} (look {look})" for id_, look in looks.crossed.items()]
        crossed = some(crossings, most=10) or "none"
        yield DocumentParagraph(f"Look {looks.latest}{of_planned}{in_stage}. Boundaries crossed: {crossed}.")
    for test in result.next_tests:
        yield DocumentParagraph(f"The next test of {test.family}, {test.id}, faces a level of {test.level:.6g}.")
    yield from verdicts.findings(result.findings)
    yield DocumentParagraph(f"Next: {result.next}")


def recorded(result: Recorded) -> None:
    """Of the notes, only those about tests are printed here. `status` has them all."""
    opening = " ".join([f"Recorded result {result.entry.number}, {result.hash}.", *result.remarks])
    findings = [finding for finding in result.status.findings if finding.severity != "note" or finding.ids]
    with_fewer_notes = result.status.model_copy(update={"findings": findings})
    blocks([DocumentParagraph(opening), *_progress(with_fewer_notes)])


def enrolled(result: Enrolled, ids: list[str]) -> None:
    if result.evidence == "p":
        condition = f"p <= {result.level:.6g}"
    elif result.level:
        condition = f"e >= {1 / result.level:.6g}"
    else:
        condition = "more than any e-value"
    say(
        f"Enrolled {some(ids)} in {result.family}.\nThe next test, {result.next_test}, "
        f"faces a level of {result.level:.6g}: it is rejected if {condition}."
    )


def log(entries: list[Entry[Record]], as_json: bool) -> None:
    if as_json:
        _json([_plain_entry(entry) for entry in entries])
    else:
        from ledger.report.study import history

        blocks([history.log(entries)])


def _plain_entry(entry: Entry[Record]) -> dict[str, Any]:
    return {"number": entry.number, "hash": entry.hash, "file": entry.name, **entry.record.plain()}


def subset(result: Subset, as_json: bool) -> None:
    if as_json:
        _json(to_builtins(result))
        return
    bound = (
        f"Of these {result.size:,}, at least {result.true_discoveries:,} are true discoveries, "
        f"so at most {result.fdp_bound:.1%} are false. "
        f"That holds with {1 - result.level:.4g} confidence for all subsets of '{result.family}' at once (closed "
        f"testing with {result.local_test})."
    )
    if result.self_consistent is None:
        about_fdr = "The family's procedure says nothing of a subset's FDR; only this bound applies."
    elif result.self_consistent:
        about_fdr = "Reported on its own, this subset keeps the family's FDR guarantee."
    else:
        about_fdr = "Reported on its own, this subset does not keep the family's FDR guarantee."
    blocks([DocumentParagraph(bound), DocumentParagraph(about_fdr)])


def simulation(result: Simulation, as_json: bool) -> None:
    if as_json:
        _json(to_builtins(result, enc_hook=lambda frame: frame.to_dicts()))
        return
    setting = DocumentParagraph(
        f"{result.replications:,} simulated studies; {result.sides}-sided normal tests, "
        f"correlation {result.correlation:g}, seed {result.seed}. ± is the Monte Carlo standard error."
    )
    remarks = [DocumentParagraph(remark) for remark in _remarks_on_a_simulation(result)]
    blocks([setting, _rates_table(result), _powers_table(result), *remarks])


def _rates_table(result: Simulation) -> DocumentTable:
    rows = [_rates_row(result.study)]
    for planned in result.families:
        rows.append(_rates_row(planned, ending=" (planned)"))
        rows += [_rates_row(rates) for rates in result.alternatives if rates.family == planned.family]
    return table(rows)


def _rates_row(rates: Rates, ending: str = "") -> dict[str, str]:
    procedure = rates.procedure or ""
    return {
        "Family": rates.family or "whole study",
        "Procedure": procedure + ending,
        "FWER": _with_its_error(rates.fwer),
        "FDR": _with_its_error(rates.fdr),
        "Mean power": _with_its_error(rates.power),
    }


def _with_its_error(rate: SimulatedRate | None) -> str:
    if rate is None:
        return ""
    return f"{rate.value:.4f} ± {rate.error:.4f}"


def _powers_table(result: Simulation) -> DocumentTable:
    rows = []
    for id_, effect, power, error in result.hypotheses.head(_MOST_POWERS).iter_rows():
        rows.append([id_, f"{effect:.3g}", f"{power:.4f} ± {error:.4f}"])
    return DocumentTable(["Hypothesis", "Expected z", "Chance of rejection"], rows)


def _remarks_on_a_simulation(result: Simulation) -> Iterator[str]:
    if len(result.hypotheses) > _MOST_POWERS:
        yield f"These are the first {_MOST_POWERS}; --json gives them all."
    if result.left_out:
        yield f"Left out, with no error rate that can be simulated here: {some(result.left_out)}."
    if size := result.expected_n:
        yield f"Expected sample size, stopping once every hypothesis is rejected: {size.value:,.1f} ± {size.error:.1f}."
    if not result.study.power:
        yield "Every null is true here. For power, add effects, such as `--effect 2.8` or `--effect ID=2.8`."
