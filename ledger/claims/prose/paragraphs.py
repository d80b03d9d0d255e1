"""Read the claims of a paragraph, sentence by sentence."""

import re
from collections.abc import Collection

from msgspec.structs import replace

from ledger.claims import meanings, mentions, statements, typography, vocabulary
from ledger.claims.collector import Collector
from ledger.claims.meanings import Labels
from ledger.claims.phrases import any_of
from ledger.claims.prose import clause_claims, clauses, sentences
from ledger.claims.prose.clauses import Span
from ledger.claims.prose.sentences import Sentence, Setting
from ledger.model.claims import AnalysisKind, Claim, Passage, Role
from ledger.model.manuscript import Paragraph
from ledger.patterns import pattern

_RUN_IN_HEADING = pattern(r"([A-Za-z][A-Za-z ,&/]{2,40}): ")  # "Results: …" in an abstract
_OF_A_CORRECTION = pattern(r"\bcorrect(?:ion|ed|ing)|threshold|\bgate|hierarch")
_IN_QUOTATION_MARKS = pattern(r'["“]([^"“”]{1,5000})["”]')
_END_OF_A_LABEL = pattern(': "?')  # Note: …
_LONGEST_LABEL = 200  # characters

# A sentence with none of these has nothing to say of a test, which saves reading most of a paper closely.
_WORTH_READING = pattern(
    any_of(
        r"[=<>]|\.\d|\bci\b|%|percent|per cent",  # numbers
        r"signific|reject|support|confirm|superior|inferior|\bmet\b|tested|statistical|nominal",  # decisions
        r"surviv|efficacy|differentially|threshold",
        r"primary|secondary|explorat|hoc|registered|specified|planned|hypothes|predict|end ?point",  # roles
        r"correct|adjust|order|hierarch|sequen|fdr|fwer|false discovery|wise|spending|boundar",  # corrections
        r"holm|bonferroni|hochberg|hommel|id[aá]k|yekutieli|tukey|dunnett|romano|westfall|storey|\bbh\b",
    )
)
_HAS_A_TEST_OR_A_LEVEL = pattern(
    any_of(
        r"[=<>] ?-?[\d.n]",  # t = 2.1; p = ns
        r"\.\d.*\b[pq]s?\b|\b[pq]s?\b.*\.\d",  # the p value was .03
        r"\bci\b|confidence|alpha|α|significance",
    )
)


def read(
    paragraph: Paragraph, passage: Passage, labels: Labels, quotable: Collection[str], collector: Collector
) -> None:
    """Add the paragraph's passage, and all that its sentences say. What it quotes from `quotable` says nothing."""
    passage_index = collector.add_passage(passage)
    printed = paragraph.text
    if not passage.prominent or paragraph.kind == "title":
        printed = _without_quotations(printed, quotable)
    text = typography.plain(printed)
    heading = paragraph.sections[-1] if paragraph.sections else ""
    has_errors = _gives_errors_in_place_of_p(text)
    setting = Setting(passage.part, passage.prominent, labels, passage.is_a_note, has_errors, before=heading)

    for start, stop in clauses.sentences(text):
        words = text[start:stop]
        quote = printed[start:stop].strip()
        setting = _after_run_in_heading(setting, words)
        if collector.wants_mentions:
            collector.mentions.append(mentions.of_sentence(quote, passage_index, (start, stop), setting))
        claims = []
        if _is_worth_reading(words.lower(), setting, collector):
            declarations = statements.in_sentence(words.lower())
            if declarations and not passage.is_a_note:  # a table reads the statements in its own notes
                collector.add_statements(declarations, passage_index, passage.locate(start, stop, quote))
            sentence = sentences.parse(words, setting, [declaration.span for declaration in declarations])
            claims = _located_claims(sentence, passage_index, (start, stop), printed)
            collector.claims += claims
            setting = replace(setting, labels=_labels_after(sentence, claims))
        understood = [claim for claim in claims if "stray" not in claim.printed]
        setting = replace(setting, before=f"{heading} {words}", earlier=understood)


def passage_of(paragraph: Paragraph, file: str, block: int) -> Passage:
    is_the_title = paragraph.kind == "title"
    part = meanings.part_under(paragraph.sections)
    text = typography.lowered(paragraph.text)
    length = len(paragraph.text) if paragraph.places else 0
    return Passage(
        file,
        block,
        _place_of(paragraph),
        part,
        prominent=is_the_title or part == "conclusion" or meanings.is_summary(paragraph.sections),
        cautions=meanings.cautions(text),
        may_tell=bool(vocabulary.MULTIPLICITY.search(text) or _OF_A_CORRECTION.search(text)),
        corrects=vocabulary.CORRECTED.search(text) is not None,
        places=paragraph.places,
        length=length,
    )


def _place_of(paragraph: Paragraph) -> str:
    if paragraph.kind == "title":
        return "Title"
    return paragraph.sections[0] if paragraph.sections else "Text"


def labels_of(paragraph: Paragraph, *, opens_section: bool) -> Labels:
    """A heading such as "Primary outcome" speaks for the first result under it, and "Exploratory" for them all."""
    labels = Labels()
    for heading in paragraph.sections:
        labels = meanings.labels_of_heading(heading).under(labels)
    if labels.role != Role.EXPLORATORY and not opens_section:
        labels = replace(labels, role=Role.UNSTATED)
    if labels.analysis == AnalysisKind.MAIN:
        labels = replace(labels, analysis=AnalysisKind.UNLABELLED)
    return labels


def _without_quotations(text: str, quotable: Collection[str]) -> str:
    """Blank what is word for word from the ledger: in quotation marks, after a label, or as the whole paragraph."""
    spans = [match.span(1) for match in _IN_QUOTATION_MARKS.finditer(text)]
    after_labels = [match.end() for match in _END_OF_A_LABEL.finditer(text[:_LONGEST_LABEL])]
    for start in [0, *after_labels]:
        spans.append((start, len(text)))
        spans.append((start, len(text.removesuffix('"'))))
    quoted = [(start, stop) for start, stop in spans if text[start:stop] in quotable]
    return clauses.blanked(text, quoted)


def _gives_errors_in_place_of_p(text: str) -> bool:
    if "±" not in text or re.search(r"\b[pP] ?[=<]", text):
        return False
    return re.search(r"(?i)\bs\.?e\.?m?\b|standard error", text) is not None


def _after_run_in_heading(setting: Setting, sentence: str) -> Setting:
    heading = _RUN_IN_HEADING.match(sentence) if setting.prominent else None
    if not heading:
        return setting
    part = meanings.part_under((heading[1],))
    return setting if part == "unknown" else replace(setting, part=part)


def _is_worth_reading(sentence: str, setting: Setting, collector: Collector) -> bool:
    if collector.wants_numbers_only:
        return bool(_HAS_A_TEST_OR_A_LEVEL.search(sentence) or vocabulary.MULTIPLICITY.search(sentence))
    return bool(setting.prominent or setting.earlier or _WORTH_READING.search(sentence))


def _located_claims(sentence: Sentence, passage: int, span: Span, paragraph: str) -> list[Claim]:
    """Read a sentence's claims. An earlier claim whose decision it changes comes to quote this sentence too."""
    start, stop = span
    earlier = sentence.setting.earlier
    earlier_decisions = [claim.says for claim in earlier]
    claims = clause_claims.claims_in(sentence)
    for claim in claims:
        claim.passage = passage
        claim.start = start
        claim.stop = stop
        claim.quote = paragraph[start:stop].strip()
    for claim, decision in zip(earlier, earlier_decisions, strict=True):
        if claim.says != decision:
            claim.stop = stop
            claim.quote = paragraph[claim.start : stop]
    return claims


def _labels_after(sentence: Sentence, claims: list[Claim]) -> Labels:
    """The opening "In a sensitivity analysis" labels the rest of its paragraph too, except in an abstract."""
    labels = sentence.setting.labels
    if labels.role != Role.EXPLORATORY and any(claim.printed for claim in claims):
        labels = replace(labels, role=Role.UNSTATED)  # the heading's role was for the first result
    if not sentence.setting.prominent and meanings.analysis_kind(sentence.lead_in) == AnalysisKind.FURTHER:
        labels = replace(labels, analysis=AnalysisKind.FURTHER)
    return labels
