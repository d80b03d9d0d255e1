"""The claims of running text: each result with the words that name it and the words that judge it."""

import re
from functools import cached_property

from msgspec import Struct, field

from ledger.claims import meanings, stemming, vocabulary
from ledger.claims.meanings import Labels
from ledger.claims.prose import clauses, quantities, references, results
from ledger.claims.prose.clauses import Span
from ledger.claims.prose.quantities import Quantity
from ledger.claims.prose.results import ProseResult
from ledger.model.claims import WINS, AnalysisKind, Claim, Part, Role, Says
from ledger.patterns import pattern

_CITATION = pattern(
    r"\[(?:ref|\d{1,3}(?:[,-] ?\d{1,3}){0,9})\]|\([^()]{0,80}\b(?:19|20)\d\d[a-z]?\)|[a-z.,][⁰¹²³⁴-⁹]{1,9}(?: |$)"
)
_LEAD_IN = pattern(r"\W*(?:in|among|as|after|for|when|at|on|using|under)\b[^,]{0,100},")
_NAMED_AFTERWARDS = pattern(r"(?:(?: \w{1,12}){1,2} for| for| in| on) .{1,80}?(?=,| and |\.?$)")
_AFTER_AN_ANOVA = pattern(r"(?<!a )post[- ]?hoc analys[ie]s (?:revealed|showed|indicated)")  # says nothing of a plan
_SIZE_OF_EFFECT = pattern(r"\bby (\d+\.\d+)(?![\d%])|(?<![\w.])(\d+\.\d+) (?:percentage )?points")
_SUBORDINATE = pattern(r"(?i)\W*(?:because|since|(?:al)?though|as|while|given)\b")
_A_STATISTIC = pattern(r"\d\) ?= ?-?[\d.]+[,;] $")
_A_CRITERION = pattern(r"\b(?:[pq]|alpha|α|if|when|level|threshold|only)\b|\.\d|%")
_RELATIVE = pattern(r"\W*(?:\w+ )?(?:which|where)\b")
_FINDS = pattern(r"\bwe (?:\w+ )?(?:f[io]u?nd|show|observe|estimate|document)|\bour (?:results|findings)")


class Setting(Struct, frozen=True):
    """What a sentence takes from the text around it."""

    part: Part = "unknown"
    prominent: bool = False
    labels: Labels = field(default_factory=Labels)
    is_a_note: bool = False
    has_errors: bool = False
    """Its paragraph speaks of standard errors, so that a number after ± is one."""
    before: str = ""
    """The heading above it and the sentence before it."""
    earlier: list[Claim] = []
    """The claims of the sentence before."""


class Sentence(Struct, frozen=True, dict=True):
    text: str
    """As `meanings.plain` gives it."""
    setting: Setting
    stated: list[Span]
    """Where it states a level, which is no result."""

    @cached_property
    def lower(self) -> str:
        return self.text.lower()

    @cached_property
    def results(self) -> list[ProseResult]:
        return results.gather(
            self.text, filter(self._is_a_result, quantities.scan(self.text, with_errors=self.setting.has_errors))
        )

    @cached_property
    def _brackets(self) -> list[Span]:
        return clauses.brackets(self.text)

    @cached_property
    def _bare(self) -> str:
        """Its words outside brackets and results."""
        spans = [(result.start, result.stop) for result in self.results]
        return clauses.blanked(self.lower, [*self._brackets, *spans])

    @cached_property
    def lead_in(self) -> str:
        """Such as "In a post hoc analysis,", which labels all that follows."""
        opening = _LEAD_IN.match(self._bare)
        return opening[0] if opening else ""

    @cached_property
    def _is_a_definition(self) -> bool:
        is_where_terms_are_defined = self.setting.part == "methods" or self.setting.is_a_note
        return is_where_terms_are_defined or vocabulary.DEFINITION.search(self.lower) is not None

    def _is_a_result(self, quantity: Quantity) -> bool:
        if any(start < quantity.stop and quantity.start < stop for start, stop in self.stated):
            return False
        if quantity.kind not in ("p", "adjusted") or not quantity.values[0].startswith("<"):
            return True
        is_a_legend = re.search(r"[*†‡#§],? ?$", self.text[max(quantity.start - 3, 0) : quantity.start])
        is_a_level = float(quantity.values[0][1:]) >= 0.01 and self._is_a_definition
        follows_a_statistic = _A_STATISTIC.search(self.text[max(quantity.start - 20, 0) : quantity.start])
        return not is_a_legend and (not is_a_level or follows_a_statistic is not None)

    def claims(self) -> list[Claim]:
        claims: list[Claim] = []
        subject = None
        for start, stop in clauses.split(self._bare):
            of_clause = self._of_clause((start, stop), claims, subject)
            if of_clause:
                subject = None
            elif stemming.names_something(self.text[start:stop]):
                subject = self.text[start:stop]
            claims += of_clause
        references.name_listed(self.text, self.results, self.setting.earlier)
        claims += self._strays()
        for claim in claims:
            claim.context = f"{self.setting.before} {self.text}"
        return claims

    def _strays(self) -> list[Claim]:
        """In a sentence that speaks of p-values, the numbers that may be some and were not understood."""
        if self._is_a_definition or not re.search(r"\b[pq]\b|signific|probabilit", self.lower):
            return []
        read = {text.lstrip("<>-") for result in self.results for text in result.claim.printed.values()}
        unstated = clauses.blanked(self.text, self.stated)
        numbers = [number for number in quantities.PROBABILITY_LIKE.findall(unstated) if number not in read]
        return [Claim(wording=self.text, printed={"stray": number}) for number in dict.fromkeys(numbers)][:10]

    def _of_clause(self, clause: Span, before: list[Claim], subject: str | None) -> list[Claim]:
        """`subject` is the clause before, if that names something and claims nothing of it."""
        start, stop = clause
        bare = " ".join(self._bare[start:stop].split())
        earlier = before or self.setting.earlier
        said = self._says(bare, earlier)
        if inside := [result for result in self.results if start <= result.start < stop]:
            last_named = subject or (earlier[-1].heading or earlier[-1].wording if earlier else None)
            of_results = self._of_results(clause, inside, said, last_named)
            has_no_result_yet = subject or (before and not before[-1].printed)
            if has_no_result_yet and _RELATIVE.match(bare):
                of_results[0].wording = f"{last_named} {of_results[0].wording}"
            return of_results
        wording = self.text[start:stop]
        pointed_to = self._pointed_to(before)
        if references.calls_earlier_exploratory(bare, pointed_to):
            return []
        is_a_verdict = said not in (Says.NOTHING, Says.EFFECT) and not self._is_posed(clause)
        if is_a_verdict and references.leans_back(wording, said):
            if not subject or _SUBORDINATE.match(subject):
                references.judge_earlier(bare, said, pointed_to)
                return []
            wording = subject + wording
        claim = Claim(wording=wording, says=said, direction=meanings.direction(bare))
        claim.borrowed = _RELATIVE.match(bare) is not None  # of all that came before, it may speak of the last alone
        claim.role = meanings.role_said(self.lower[start:stop])
        claim.analysis = self._analysis(clause, clause)
        if self._is_posed(clause):
            claim.says = Says.NOTHING
        elif self.setting.prominent and (size := _SIZE_OF_EFFECT.search(wording)):
            claim.printed["estimate"] = size[1] or size[2]
            claim.guessed = claim.unsigned = True
            claim.percent = quantities.is_percent(wording)
        return [claim] if claim.says or claim.role else []

    def _pointed_to(self, before: list[Claim]) -> list[Claim]:
        """What "this" or "both" would mean, after the sentence's claims so far."""
        if with_numbers := [claim for claim in before if claim.printed]:
            return with_numbers
        if _SUBORDINATE.match(self.text):  # "Because the gate was closed, this is nominal"
            return self.setting.earlier or before
        return before or self.setting.earlier

    def _says(self, bare: str, earlier: list[Claim]) -> Says:
        if earlier and vocabulary.LIKEWISE.search(bare) and not vocabulary.SIGNIFICANCE.search(bare):
            is_negative = re.search(r"\b(?:nor|neither)\b", bare) and earlier[-1].says in (*WINS, Says.EFFECT)
            return Says.NO_EFFECT if is_negative else Says(earlier[-1].says)
        said = meanings.says(bare)
        if "bf" in self.lower and said in (Says.NOTHING, Says.EFFECT) and vocabulary.BAYESIAN_SUPPORT.search(bare):
            return Says.NOTHING if vocabulary.NEGATION.search(bare) else Says.SUPPORTED
        if said == Says.SIGNIFICANT and vocabulary.AS_PREDICTED.search(self.lower):
            return Says.SUPPORTED
        return said

    def _is_posed(self, clause: Span) -> bool:
        start, stop = clause
        part = self.setting.part
        if part == "methods" or (part == "introduction" and not _FINDS.search(self.lower)):
            return True
        bare = self._bare[start:stop]
        defines = vocabulary.DEFINITION.search(bare) and not vocabulary.NEGATION.search(bare)
        is_a_definition = defines and _A_CRITERION.search(self.lower)
        is_supposed = vocabulary.SUPPOSED.search(self.lower[:stop]) or vocabulary.MODALS.search(bare)
        return bool(self.text.endswith("?") or is_a_definition or is_supposed)

    def _analysis(self, clause: Span, own: Span) -> AnalysisKind:
        """By the words nearest to it, then by its clause, its sentence's opening and its heading."""
        start, stop = clause
        part = self.setting.part
        cites = part == "introduction" or (part == "discussion" and _CITATION.search(self.text))
        is_ours = vocabulary.OURS.search(self.lower[start:stop]) or _FINDS.search(self.lower[:stop])
        if not is_ours and (cites or vocabulary.OTHERS.search(self.lower[:stop])):
            return AnalysisKind.ASIDE
        is_relative = _RELATIVE.match(self.lower[start:stop])
        for text in (self.lower[own[0] : own[1]], self._bare[0 if is_relative else start : own[1]], self.lead_in):
            if kind := meanings.analysis(text):
                return kind
        return self.setting.labels.analysis

    def _of_results(self, clause: Span, inside: list[ProseResult], said: Says, last_named: str | None) -> list[Claim]:
        start, stop = clause
        verb_at = self._position_of_verdict(clause)
        claims = []
        for result in inside:
            own_stop = self._end_of_own_words(result, inside, stop)
            own = min(start, result.start), own_stop
            self._describe(result, clause, own, said)
            result.claim.borrowed = len(inside) > 1 and not own[0] <= verb_at < own[1]
            if not result.is_listed:
                references.take_name(result.claim, last_named)
            last_named = result.claim.heading or result.claim.wording
            claims.append(result.claim)
            start = own_stop
        rest = self.text[start:stop]
        if said in WINS and stemming.names_something(rest):  # "significantly reduced A (p = .01) and B"
            claims.append(Claim(wording=rest, says=said, borrowed=True, analysis=claims[-1].analysis))
        return claims

    def _position_of_verdict(self, clause: Span) -> int:
        for verdicts in (vocabulary.UNTESTED, vocabulary.SIGNIFICANCE):
            if verdict := verdicts.pattern.search(self._bare, *clause):
                return verdict.start()
        return clause[0]

    def _end_of_own_words(self, result: ProseResult, inside: list[ProseResult], clause_stop: int) -> int:
        """A result's words run from the one before to its closing bracket, and the last takes the rest."""
        later = [other.start for other in inside if other.start > result.start]
        bracket_stop = next((stop for start, stop in self._brackets if start < result.stop <= stop), result.stop)
        if later and later[0] < bracket_stop:
            return result.stop
        if not later:
            goes_on = re.match(r",? (?:and|as well as) ", self.lower[bracket_stop:clause_stop])
            return bracket_stop if goes_on else max(clause_stop, bracket_stop)
        named_afterwards = _NAMED_AFTERWARDS.match(self.lower, bracket_stop, later[0])
        is_cut_short = named_afterwards and named_afterwards.end() == later[0]
        return named_afterwards.end() if named_afterwards and not is_cut_short else bracket_stop

    def _describe(self, result: ProseResult, clause: Span, own: Span, said: Says) -> None:
        claim = result.claim
        own_words = self.lower[own[0] : own[1]]
        in_bracket = next((self.lower[start:stop] for start, stop in self._brackets if start < result.start < stop), "")
        beside = in_bracket or self.lower[max(result.start - 10, 0) : result.stop]
        claim.wording = self.text[own[0] : result.start] + " " + self.text[result.stop : own[1]]
        claim.says = said
        said_beside = meanings.says(beside)
        if said_beside not in (Says.NOTHING, Says.EFFECT) and not (said_beside == Says.NOMINAL and said in WINS):
            claim.says = said_beside
        claim.direction = meanings.direction(own_words) or meanings.direction(self._bare[clause[0] : clause[1]])
        claim.analysis = AnalysisKind.ASIDE if vocabulary.POWER.search(own_words) else self._analysis(clause, own)
        claim.role = self._role(clause, own_words)
        claim.interim = meanings.interim(own_words) or meanings.interim(self.lead_in)
        claim.percent = quantities.is_percent(self.text)
        claim.sides = meanings.sides(own_words) or meanings.sides(self.lower)
        is_a_size = result.has_bare_estimate and claim.direction <= 0  # "fell by 0.4"
        claim.unsigned = is_a_size or vocabulary.REVERSED.search(own_words) is not None

    def _role(self, clause: Span, own_words: str) -> Role:
        if meanings.is_exploratory(_AFTER_AN_ANOVA.sub("", f"{self.lead_in} {own_words}")):
            return Role.EXPLORATORY
        return meanings.role_said(own_words) or meanings.role_said(self.lead_in) or self.setting.labels.role
