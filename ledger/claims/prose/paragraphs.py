"""A paragraph, sentence by sentence."""

import re
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from ledger.claims import meanings, mentions, statements, vocabulary
from ledger.claims.collector import Collector
from ledger.claims.meanings import Labels
from ledger.claims.prose import clauses
from ledger.claims.prose.sentences import Sentence, Setting
from ledger.model.claims import AnalysisKind, Claim, Passage, Role
from ledger.model.manuscript import Paragraph
from ledger.patterns import pattern

_RUN_IN_HEADING = pattern(r"([A-Za-z][A-Za-z ,&/]{2,40}): ")  # "Results: …" in an abstract
_OF_A_CORRECTION = pattern(r"\bcorrect(?:ion|ed|ing)|threshold|\bgate|hierarch")
# A sentence with none of these has nothing to say of a test, which saves reading most of a paper closely.
_WORTH_READING = pattern(
    r"[=<>]|\.\d|\bci\b|signific|reject|support|confirm|superior|inferior|\bmet\b|tested|statistical|nominal|primary"
    r"|secondary|explorat|hoc|correct|adjust|%|percent|order|hierarch|sequen|registered|specified|planned"
    r"|holm|bonferroni|hochberg|fdr|false discovery|wise|hommel|id[aá]k|yekutieli|tukey|dunnett|romano|westfall|storey"
    r"|\bbh\b|spending|boundar|differentially|fwer|per cent|hypothes|predict|surviv|efficacy|threshold|end ?point"
)
_HAS_A_TEST_OR_A_LEVEL = pattern(
    r"[=<>] ?-?[\d.n]|\.\d.*\b[pq]s?\b|\b[pq]s?\b.*\.\d|\bci\b|confidence|alpha|α|significance"
)


def passage_of(paragraph: Paragraph, file: str, block: int) -> Passage:
    part = meanings.part(paragraph.sections)
    in_summary = any(vocabulary.SUMMARY.search(heading.lower()) for heading in paragraph.sections[:1])
    place = "Title" if paragraph.kind == "title" else next(iter(paragraph.sections), "Text")
    text = meanings.lowered(paragraph.text)
    return Passage(
        file,
        block,
        place,
        part,
        prominent=paragraph.kind == "title" or in_summary or part == "conclusion",
        cautions=cautions(text),
        may_tell=bool(vocabulary.MULTIPLICITY.search(text) or _OF_A_CORRECTION.search(text)),
        corrects=vocabulary.CORRECTED.search(text) is not None,
        places=paragraph.places,
        length=len(paragraph.text) if paragraph.places else 0,
    )


def cautions(text: str) -> bool:
    """Whether some words, in lower case, tell a reader not to take the p-values beside them at face value."""
    return bool(vocabulary.NOMINAL.search(text) or vocabulary.UNTESTED.search(text))


def without_quotations(text: str, quotable: Collection[str]) -> str:
    """Blanks what is word for word from the ledger, such as a hypothesis or a note, where it is set off as such."""
    spans = [match.span(1) for match in re.finditer(r'["“]([^"“”]{1,5000})["”]', text)]
    starts = [0, *(match.end() for match in re.finditer(': "?', text[:200]))]
    spans += [(start, len(text.removesuffix(ending))) for start in starts for ending in ("", '"')]
    quoted = [(start, stop) for start, stop in spans if text[start:stop] in quotable]
    return clauses.blanked(text, quoted) if quoted else text


def read(paragraph: Paragraph, passage: Passage, labels: Labels, collected: Collector) -> None:
    index = collected.add_passage(passage)
    text = meanings.plain(paragraph.text)
    heading = paragraph.sections[-1] if paragraph.sections else ""
    has_errors = _gives_errors_in_place_of_p(text)
    setting = Setting(passage.part, passage.prominent, labels, passage.is_a_note, has_errors, before=heading)
    for start, stop in clauses.sentences(text):
        words = text[start:stop]
        setting = _after_run_in_heading(setting, words)
        if collected.wants_mentions:
            collected.mentions.append(
                mentions.of_sentence(paragraph.text[start:stop].strip(), index, (start, stop), setting)
            )
        claims: list[Claim] = []
        if _is_worth_reading(words.lower(), setting, collected):
            quote = paragraph.text[start:stop].strip()
            stated = statements.in_sentence(words.lower())
            if not passage.is_a_note:  # a table reads the statements in its own notes
                collected.add_statements(stated, index, passage.locate(start, stop, quote))
            sentence = Sentence(words, setting, [each.span for each in stated])
            earlier_says = [claim.says for claim in setting.earlier]
            claims = sentence.claims()
            for claim in claims:
                claim.passage, claim.start, claim.stop, claim.quote = index, start, stop, quote
            for claim in _judged_afresh(setting.earlier, earlier_says):
                claim.stop, claim.quote = stop, paragraph.text[claim.start : stop]
            collected.claims += claims
            setting = replace(setting, labels=_carried_on(setting.labels, sentence, claims))
        setting = replace(
            setting, before=f"{heading} {words}", earlier=[claim for claim in claims if "stray" not in claim.printed]
        )


def _is_worth_reading(sentence: str, setting: Setting, collected: Collector) -> bool:
    if collected.wants_numbers_only:
        return bool(_HAS_A_TEST_OR_A_LEVEL.search(sentence) or vocabulary.MULTIPLICITY.search(sentence))
    return bool(setting.prominent or setting.earlier or _WORTH_READING.search(sentence))


def _gives_errors_in_place_of_p(text: str) -> bool:
    if "±" not in text or re.search(r"\b[pP] ?[=<]", text):
        return False
    return re.search(r"(?i)\bs\.?e\.?m?\b|standard error", text) is not None


def _judged_afresh(claims: list[Claim], said_before: list[int]) -> Iterator[Claim]:
    for claim, said in zip(claims, said_before, strict=True):
        if claim.says != said:
            yield claim


def labels_of(paragraph: Paragraph, *, opens_section: bool) -> Labels:
    """A heading such as "Primary outcome" speaks for the first result under it, and "Exploratory" for them all."""
    labels = Labels()
    for heading in paragraph.sections:
        labels = meanings.of_heading(heading).under(labels)
    if labels.role != Role.EXPLORATORY and not opens_section:
        labels = replace(labels, role=Role.UNSTATED)
    return replace(labels, analysis=AnalysisKind.UNLABELLED) if labels.analysis == AnalysisKind.MAIN else labels


def _after_run_in_heading(setting: Setting, sentence: str) -> Setting:
    heading = _RUN_IN_HEADING.match(sentence)
    part = meanings.part((heading[1],)) if heading and setting.prominent else "unknown"
    return setting if part == "unknown" else replace(setting, part=part)


def _carried_on(labels: Labels, sentence: Sentence, claims: list[Claim]) -> Labels:
    """The opening "In a sensitivity analysis" labels the rest of its paragraph too, except in an abstract."""
    if labels.role != Role.EXPLORATORY and any(claim.printed for claim in claims):
        labels = replace(labels, role=Role.UNSTATED)
    if not sentence.setting.prominent and meanings.analysis(sentence.lead_in) == AnalysisKind.FURTHER:
        labels = replace(labels, analysis=AnalysisKind.FURTHER)
    return labels
