"""What a paper says about tests. A result has one schema, whether it stood in cells or in a sentence."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Literal

import polars as pl
from msgspec import Struct

from ledger.frames import numbers
from ledger.model import places
from ledger.model.manuscript import UNKNOWN_SIGN, Location, Place, Unread


class Says(IntEnum):
    """What a claim says of its test's decision."""

    NOTHING = 0
    SIGNIFICANT = 1
    SUPPORTED = 2  # significant, and in the direction that was predicted: "met", "superior"
    MARGINAL = 3  # "marginally significant"
    EFFECT = 4  # a bare statement of effect: "lowered the risk"
    NO_EFFECT = 5  # "was similar"; or it lacks the mark that others have
    NOT_SIGNIFICANT = 6
    UNSUPPORTED = 7
    UNTESTED = 8
    NOMINAL = 9  # significant only before the correction
    DASH = 10  # in a column of decisions
    NULL_SUPPORTED = 11  # there is evidence that there is no effect


WINS = (Says.SIGNIFICANT, Says.SUPPORTED)
DENIALS = (Says.NOT_SIGNIFICANT, Says.UNSUPPORTED, Says.NULL_SUPPORTED)
CAUTIONS = (*DENIALS, Says.NO_EFFECT, Says.UNTESTED, Says.NOMINAL, Says.DASH)


class Role(IntEnum):
    UNSTATED = 0
    PRIMARY = 1
    SECONDARY = 2
    EXPLORATORY = 3


class AnalysisKind(IntEnum):
    """The kind of analysis that a claim's label gives."""

    UNLABELLED = 0
    MAIN = 1  # called primary or confirmatory
    FURTHER = 2  # per-protocol, crude, a subgroup, safety
    ASIDE = 3  # no finding of this study: baseline values, a check, a hypothesis as posed, other people's work


class Measure(IntEnum):
    UNNAMED = 0
    ESTIMATE = 1  # "effect", "coefficient": whatever was estimated
    DIFFERENCE = 2
    STANDARDISED = 3  # or relative: on a scale of its own
    RATIO = 4
    HAZARD_RATIO = 5
    ODDS_RATIO = 6
    RISK_RATIO = 7
    LOGARITHM = 8  # of a ratio


RATIOS = (Measure.RATIO, Measure.HAZARD_RATIO, Measure.ODDS_RATIO, Measure.RISK_RATIO)

SOME_INTERIM = -1

Part = Literal["introduction", "methods", "results", "discussion", "conclusion", "unknown"]

QUANTITIES = (
    *("p", "adjusted", "e", "w", "neg_log10_p", "log_e", "log10_e", "bf10", "bf01", "log_bf10"),
    *("estimate", "lower", "upper", "se", "statistic", "n"),
    *("marked_p", "marked_adjusted"),  # the bound that a legend gives to a mark
    "stray",  # a number that could be a p-value, where nothing says what it is
    *("level", "threshold", "look", "rank"),
)


Distribution = Literal["t", "F", "z", "χ²", "r"]


class Statistic(Struct, frozen=True):
    """A test statistic, with all that is printed of its distribution."""

    distribution: Distribution
    value: str
    degrees: tuple[float, ...] = ()
    is_sure: bool = True
    """False if it may have been misread, or be of another test than the p beside it."""
    is_denied: bool = False
    """It is followed by "ns" in place of a p."""

    @property
    def lacks_its_size(self) -> bool:
        return self.distribution == "r" and not self.degrees

    def __str__(self) -> str:
        name: str = self.distribution
        if self.degrees:
            name += f"({', '.join(f'{number:.10g}' for number in self.degrees)})"
        relation = self.value[0] if self.value[0] in "<>" else "="
        return f"{name} {relation} {self.value.lstrip('<>')}"


class Claim(Struct):
    """One result, as it is being read. Its fields are the columns of `Claims.frame`."""

    passage: int = 0
    start: int = 0
    stop: int = 0
    """The characters of its sentence, or the rows of its table."""
    quote: str | None = None
    column: int = 0
    panel: int = 0
    """Within a table: which set of columns it is in, and under which heading."""

    id: str | None = None
    label: str | None = None
    wording: str | None = None
    other_name: str | None = None
    heading: str | None = None
    """The headings above and beside it in a table."""
    context: str | None = None
    """The wider words: its sentence and the one before, or its table's caption."""

    says: int = Says.NOTHING
    borrowed: bool = False
    """What it says may be of something else: the words are nearer to another result, or the header is unknown."""
    direction: int = 0
    """Whether its words say that something rose (1) or fell (-1)."""
    role: int = Role.UNSTATED
    analysis: int = AnalysisKind.UNLABELLED
    interim: int = 0
    """Which interim analysis its sentence speaks of: its number, SOME_INTERIM, or 0 for none."""

    measure: int = Measure.UNNAMED
    guessed: bool = False
    """The estimate and interval may be some other numbers, so they can agree and cannot disagree."""
    percent: bool = False
    unsigned: bool = False
    """The words, or a stated order of subtraction, give the sign."""
    confidence: float | None = None
    sides: int = 0
    """1 or 2, where the p-value is said to be one-sided or two-sided."""
    corrected: bool = False
    """The adjusted value is surely said to be corrected for multiplicity."""

    family: str | None = None
    procedure: str | None = None
    criterion: str | None = None
    unreadable: str | None = None
    """A cell that should hold its evidence or its decision, and could not be read."""
    test: Statistic | None = None
    """It alone is no column of the frame."""
    printed: dict[str, str] = {}
    """By quantity, each in the clean form of `numbers`. In the frame, each is a float beside its text."""


CLAIM_COLUMNS: dict[str, type[pl.DataType]] = {
    **dict.fromkeys(("passage", "start", "stop", "column", "panel"), pl.Int32),
    **dict.fromkeys(("quote", "id", "label", "wording", "other_name", "heading", "context"), pl.String),
    **dict.fromkeys(("family", "procedure", "criterion", "unreadable"), pl.String),
    **dict.fromkeys(("says", "direction", "sides", "role", "analysis", "interim", "measure"), pl.Int8),
    **dict.fromkeys(("borrowed", "guessed", "percent", "unsigned", "corrected"), pl.Boolean),
    **dict.fromkeys(("confidence", *QUANTITIES), pl.Float64),
    **dict.fromkeys(map(numbers.text_of, QUANTITIES), pl.String),
}


class Mention(Struct, frozen=True):
    """A sentence or a row, whether or not it claims anything."""

    passage: int
    start: int
    stop: int
    quote: str
    wording: str
    context: str
    role: Role
    is_among_results: bool = True
    """It is of what this study found: not of its methods, its sample at baseline, or other people's work."""
    has_values: bool = True


class Passage(Struct, frozen=True):
    """A paragraph or a table: what a reader takes in at once."""

    file: str
    block: int
    place: str
    """A table's label, or the outermost heading over a paragraph."""
    part: Part = "unknown"
    prominent: bool = False
    """It is the title, the abstract or the conclusion."""
    unit: str | None = None
    """What a table's claims are counted in: row, line or column. None for a paragraph."""
    caption: str = ""
    cautions: bool = False
    """It tells the reader that its p-values are nominal."""
    may_tell: bool = False
    """It speaks of the correction, and so may tell the reader of a decision in words that were not understood."""
    corrects: bool = False
    """It speaks of a correction that makes p-values larger: for multiplicity, sphericity or continuity."""
    is_a_note: bool = False
    """It is text that belongs to the table in the same block."""
    unread_columns: Sequence[str] = ()
    """The headers of a table's numbers that are no part of any claim."""
    places: Sequence[Place] = ()
    length: int = 0
    """In characters, of a paragraph whose places are its lines."""
    is_doubtful: bool = False

    @property
    def is_table(self) -> bool:
        return self.unit is not None

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [self.file, self.place]))

    def locate(self, start: int, stop: int, quote: str) -> Location:
        """Give the location of some characters of a paragraph, or some rows or columns of a table."""
        position = f"{self.unit} {start}" if self.is_table and start else ""
        printed = self.places if self.unit == "column" else places.covering(self.places, start, stop, self.length)
        lines = tuple((place.page, place.box) for place in printed)
        return Location(
            file=self.file,
            where=", ".join(filter(None, [self.place, position])),
            quote=quote,
            page=printed[0].page if printed else None,
            box=places.around_the_first_column(printed),
            is_doubtful=self.is_doubtful or UNKNOWN_SIGN in quote,
            block=self.block,
            span=(start, stop),
            unit=self.unit,
            lines=lines,
        )


StatementKind = Literal["level", "procedure", "criterion", "tests", "discoveries", "order", "margin", "spending"]


class Statement(Struct, frozen=True):
    """What a paper says of a whole family."""

    kind: StatementKind
    value: str
    """A clean number; a procedure's or criterion's name; or the words that give the order."""
    passage: int
    location: Location
    family: str | None = None
    """The family's name, where it has a column of its own."""
    out_of: int | None = None
    """Of how many tests the discoveries are."""


class Claims(Struct, frozen=True):
    """Of all the files that are checked together."""

    files: list[str]
    frame: pl.DataFrame
    typeset: list[Claim]
    """The frame's first rows: those from text, and from tables that a person would read.

    The rest are from a program's long output, where each row is named by its id or label.
    """
    mentions: list[Mention]
    """None are read where a ledger's numbers can find the tests."""
    passages: list[Passage]
    statements: list[Statement]
    abbreviations: dict[str, str]
    titles: list[str]
    has_covariates: bool
    """The paper speaks of covariates, so that a plain "adjusted" may mean those."""
    sides: set[int]
    """Whether it speaks anywhere of one-sided tests (1), and of two-sided ones (2)."""
    discloses_changes: bool
    """It speaks of a change to its outcomes. This is read only with the mentions."""
    sample_sizes: set[int]
    """Those that its text states, where some correlation lacks its own."""
    hashes: list[tuple[Literal["plan", "head"], str, Location]]
    unread: list[tuple[str, Unread]]
    """With the name of its file."""

    def passage_of(self, claim: int) -> Passage:
        return self.passages[int(self.frame["passage"][claim])]

    def locate(self, claims: Sequence[int]) -> list[Location]:
        shown = ("p", "adjusted", "e", "w", "bf10")
        cells = pl.concat_str("id", "wording", *map(numbers.text_of, shown), separator=" | ", ignore_nulls=True)
        rows = self.frame[list(claims)].select("passage", "start", "stop", pl.coalesce("quote", cells)).rows()
        return [self.passages[passage].locate(start, stop, quote) for passage, start, stop, quote in rows]
