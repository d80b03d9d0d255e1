"""What each command prints: words for people, or JSON for programs."""

from __future__ import annotations

import json
import shutil
import sys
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

_MOST_ROWS = 40


def blocks(content: list[Block]) -> None:
    """Wrapped on a terminal; elsewhere each message stays on one line, for logs and grep."""
    say(plain_text.text(content, min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else sys.maxsize))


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


def verdict_line(kind: str, path: Path, result: Verdict | Exception, as_json: bool) -> str:
    """`kind` is the key under which JSON gives the path."""
    if as_json:
        content = {"error": str(result)} if isinstance(result, Exception) else result.model_dump(mode="json")
        return json.dumps({kind: str(path), **content})
    if isinstance(result, Exception):
        return f"ERROR      {path}: {' '.join(str(result).split())}"
    if result.verdict == "verified" and not result.has_ledger:
        return f"{verdicts.NOTHING_FOUND.upper()}  {path}"
    return f"{result.verdict.upper():<10} {path}" + (f": {', '.join(sorted(result.codes))}" if result.codes else "")


def _standing(found: Status) -> list[Block]:
    content: list[Block] = (
        [verdicts.families(found.families, decided=found.stage != "frozen", pending=found.pending)]
        if found.families
        else []
    )
    if looks := found.looks:
        crossed = some((f"{id_} (look {look})" for id_, look in looks.crossed.items()), most=10)
        content.append(
            DocumentParagraph(
                f"Look {looks.latest}{f' of {looks.planned}' if looks.planned else ''}"
                f"{f' in stage {looks.stage}' if looks.stage else ''}. Boundaries crossed: {crossed or 'none'}."
            )
        )
    content += [
        DocumentParagraph(f"The next test of {each.family}, {each.id}, faces a level of {each.level:.6g}.")
        for each in found.next_tests
    ]
    return [*content, *verdicts.findings(found.findings), DocumentParagraph(f"Next: {found.next}")]


def status(found: Status, as_json: bool) -> None:
    if as_json:
        _json(found.model_dump(mode="json"))
    elif found.stage == "draft":
        blocks([Heading("The plan is a draft: nothing is registered yet."), *_standing(found)])
    else:
        opening = (
            f"{found.title}: {found.stage}, with {count(found.records, 'record')}."
            if found.title
            else "The ledger is damaged."
        )
        blocks(
            [
                Heading(opening),
                Heading(f"Plan {found.plan}"),
                DocumentParagraph(f"Head {found.head}"),
                *_standing(found),
            ]
        )


def recorded(result: Recorded) -> None:
    found = result.status.model_copy(
        update={"findings": [each for each in result.status.findings if each.severity != "note" or each.ids]}
    )
    blocks(
        [
            DocumentParagraph(" ".join([f"Recorded result {result.entry.number}, {result.hash}.", *result.remarks])),
            *_standing(found),
        ]
    )


def enrolled(result: Enrolled, ids: list[str]) -> None:
    needs = (
        f"p <= {result.level:.6g}"
        if result.evidence == "p"
        else f"e >= {1 / result.level:.6g}"
        if result.level
        else "more than any e-value"
    )
    say(
        f"Enrolled {some(ids)} in {result.family}.\nThe next test, {result.next_test}, "
        f"faces a level of {result.level:.6g}: it is rejected if {needs}."
    )


def log(entries: list[Entry[Record]], as_json: bool) -> None:
    if as_json:
        _json(
            [{"number": each.number, "hash": each.hash, "file": each.name, **each.record.plain()} for each in entries]
        )
    else:
        from ledger.report.study import history

        blocks([history.log(entries)])


def subset(found: Subset, as_json: bool) -> None:
    if as_json:
        _json(to_builtins(found))
        return
    bound = (
        f"Of these {found.size:,}, at least {found.true_discoveries:,} are true discoveries, "
        f"so at most {found.fdp_bound:.1%} are false. "
        f"That holds with {1 - found.level:.4g} confidence for all subsets of '{found.family}' at once (closed "
        f"testing with {found.local_test})."
    )
    keeps = {
        True: "Reported on its own, this subset keeps the family's FDR guarantee.",
        False: "Reported on its own, this subset does not keep the family's FDR guarantee.",
        None: "The family's procedure says nothing of a subset's FDR; only this bound applies.",
    }
    blocks([DocumentParagraph(bound), DocumentParagraph(keeps[found.self_consistent])])


def simulation(found: Simulation, as_json: bool) -> None:
    if as_json:
        _json(to_builtins(found, enc_hook=lambda table: table.to_dicts()))
        return

    def estimate(each: SimulatedRate | None) -> str:
        return "" if each is None else f"{each.value:.4f} ± {each.error:.4f}"

    def row(rates: Rates, role: str) -> dict[str, str]:
        name = {"Family": rates.family or "whole study", "Procedure": f"{rates.procedure or ''}{role}"}
        return name | {
            "FWER": estimate(rates.fwer),
            "FDR": estimate(rates.fdr),
            "Mean power": estimate(rates.power),
        }

    rows = [row(found.study, "")]
    for family in found.families:
        rows += [
            row(family, " (planned)"),
            *(row(each, "") for each in found.alternatives if each.family == family.family),
        ]
    shown = found.hypotheses.head(_MOST_ROWS).iter_rows()
    powers = [[id_, f"{effect:.3g}", f"{power:.4f} ± {error:.4f}"] for id_, effect, power, error in shown]
    content: list[Block] = [
        DocumentParagraph(
            f"{found.replications:,} simulated studies; {found.sides}-sided normal tests, "
            f"correlation {found.correlation:g}, seed {found.seed}. ± is the Monte Carlo standard error."
        ),
        table(rows),
        DocumentTable(["Hypothesis", "Expected z", "Chance of rejection"], powers),
    ]
    if len(found.hypotheses) > _MOST_ROWS:
        content.append(DocumentParagraph(f"These are the first {_MOST_ROWS}; --json gives them all."))
    if found.left_out:
        content.append(
            DocumentParagraph(f"Left out, with no error rate that can be simulated here: {some(found.left_out)}.")
        )
    if size := found.expected_n:
        content.append(
            DocumentParagraph(
                "Expected sample size, stopping once every hypothesis is rejected: "
                f"{size.value:,.1f} ± {size.error:.1f}."
            )
        )
    if not found.study.power:
        content.append(
            DocumentParagraph(
                "Every null is true here. For power, add effects, such as `--effect 2.8` or `--effect ID=2.8`."
            )
        )
    blocks(content)
