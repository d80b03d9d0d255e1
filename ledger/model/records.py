"""The records. A record's hash is the SHA-256 of its bytes."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ledger.model.fields import Count, Day, Hash, Model, Name, RelativePath
from ledger.model.plan import OutputPaths, Plan, by_family

FORMAT = 2


def _moment(text: str) -> str:
    datetime.fromisoformat(text)
    return text


Time = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$"), AfterValidator(_moment)]
FileName = Annotated[str, Field(pattern=r"^[0-9a-f]{64}\.[a-z]{3,7}$", description="In records/files/.")]
TableName = Annotated[str, Field(pattern=r"^[0-9a-f]{64}\.(csv|parquet)$", description="In records/files/.")]
NonBlank = Annotated[str, Field(pattern=r"\S")]
OtherSources = Annotated[dict[RelativePath, Hash], Field(description="The source files that `code` leaves out.")]


class Digest(Model):
    """A file that is known by its hash, and not copied."""

    sha256: Hash
    size: int = Field(ge=0)


class StoredTable(Model):
    file: TableName
    rows: int = Field(ge=0)
    ids: dict[TableName, int] | None = Field(
        default=None,
        description="Stored lists whose ids it does not repeat, each with the row, from 0, where they start.",
    )
    source: Digest | None = Field(default=None, description="The file that the table was read from.")

    def is_that_of(self, other: "StoredTable") -> bool:
        return self.file == other.file or (self.source is not None and self.source == other.source)


class Estimand(Model):
    """What the headers of a results file call its estimates, their intervals and their statistic."""

    measure: Name | None = None
    confidence: Annotated[float, Field(gt=0.5, lt=1)] | None = None
    statistic: Literal["t", "z"] | None = None


class Record(Model):
    format: int = Field(default=FORMAT, ge=1, le=FORMAT)
    kind: str
    time: Time
    parents: list[Hash]
    plan: Hash | None = Field(default=None, description="The plan in force. Only the root has none.")

    def needs(self) -> list[str]:
        """The records that must be present."""
        return self.parents

    def files(self) -> list[str]:
        """The stored files that must be present."""
        return []

    def detachable(self) -> list[str]:
        """The stored files that may name people, and may be absent."""
        return []

    def tables_of_ids(self) -> list[StoredTable]:
        """The stored tables that have a row for each hypothesis."""
        return []

    def tables(self) -> list[StoredTable]:
        return self.tables_of_ids()

    def digests(self) -> dict[str, Digest]:
        """The data and results files that it knows by hash."""
        return {}


class Registration(Record):
    content: Plan
    lists: dict[str, StoredTable] = Field(default={}, description="By family: the ids of its file.")
    code: dict[RelativePath, FileName] = {}
    stage_code: dict[Name, list[RelativePath]] | None = Field(default=None, description="Each stage's part of `code`.")
    authors: FileName | None = None

    def tables_of_ids(self) -> list[StoredTable]:
        return list(self.lists.values())

    def files(self) -> list[str]:
        return [*(table.file for table in self.tables()), *self.code.values()]

    def detachable(self) -> list[str]:
        return [self.authors] if self.authors else []


class Root(Registration):
    kind: Literal["plan"] = "plan"
    other_sources: OtherSources | None = None
    nonce: NonBlank


class Amendment(Registration):
    kind: Literal["amendment"] = "amendment"
    reason: NonBlank
    data_present: bool = Field(default=False, description="Whether a file under analysis.data existed.")


class Enrolment(Record):
    kind: Literal["enrolment"] = "enrolment"
    family: Name
    ids: list[Name] = Field(min_length=1)


class Run(Record):
    kind: Literal["run"] = "run"
    stage: Name | None = None
    command: NonBlank
    seed: int | None = None
    look: Count | None = None
    code: dict[RelativePath, FileName] = {}
    data: dict[RelativePath, Digest] = {}
    results: OutputPaths
    draws: OutputPaths | None = None
    clean: bool | None = Field(default=None, description="It ran in a folder with only the code and the data.")
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")] | None = None
    other_sources: OtherSources | None = None
    environment: dict[RelativePath, FileName] | None = Field(default=None, description="Lock files.")
    versions: dict[str, str] = {}

    @property
    def outputs(self) -> list[str]:
        return [*by_family(self.results).values(), *by_family(self.draws).values()]

    def files(self) -> list[str]:
        return list(self.code.values())

    def detachable(self) -> list[str]:
        return list((self.environment or {}).values())

    def digests(self) -> dict[str, Digest]:
        return self.data


class Result(Record):
    kind: Literal["result"] = "result"
    stage: Name | None = None
    run: Hash | None = None
    table: StoredTable
    draws: dict[Name, StoredTable] | None = Field(default=None, description="By family: a row for each resample.")
    estimands: dict[Name, Estimand] | None = Field(default=None, description="By family. They decide nothing.")
    data: dict[RelativePath, Digest] = Field(default={}, description="With no run: the data files that were present.")
    n: Count | None = None
    look: Count | None = None
    through: Day | None = None
    reason: NonBlank | None = None

    def needs(self) -> list[str]:
        return [*self.parents, self.run] if self.run else self.parents

    def tables_of_ids(self) -> list[StoredTable]:
        return [self.table]

    def tables(self) -> list[StoredTable]:
        return [self.table, *(self.draws or {}).values()]

    def files(self) -> list[str]:
        lists_of_ids = list(self.table.ids or {})
        draws = [table.file for table in (self.draws or {}).values()]
        return [self.table.file, *lists_of_ids, *draws]

    def digests(self) -> dict[str, Digest]:
        if self.table.source is None:
            return self.data
        return self.data | {"results file": self.table.source}


class Failure(Record):
    kind: Literal["failure"] = "failure"
    run: Hash
    why: Literal["failed", "interrupted", "no-results", "unusable-results"]
    exit_code: int | None = None

    @property
    def showed_results(self) -> bool:
        """Format 1 promised that unusable results cost nothing. Its records of them have no exit code."""
        return self.why == "unusable-results" and self.exit_code is not None

    def needs(self) -> list[str]:
        return [*self.parents, self.run]


class Deviation(Record):
    kind: Literal["deviation"] = "deviation"
    reason: NonBlank
    about: list[Hash] = []

    def needs(self) -> list[str]:
        return [*self.parents, *self.about]


class Note(Record):
    kind: Literal["note"] = "note"
    text: NonBlank


class Timestamp(Record):
    """An RFC 3161 reply whose imprint is the hash of its one parent."""

    kind: Literal["timestamp"] = "timestamp"
    token: FileName

    def files(self) -> list[str]:
        return [self.token]


class Signature(Record):
    """An SSH signature over the hash of its one parent."""

    kind: Literal["signature"] = "signature"
    signature: FileName

    def detachable(self) -> list[str]:
        return [self.signature]


AnyRecord = Root | Amendment | Enrolment | Run | Result | Failure | Deviation | Note | Timestamp | Signature
