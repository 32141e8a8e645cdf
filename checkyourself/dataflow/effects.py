"""The model of a request handler. Rules read nothing else."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple


class Site(NamedTuple):
    """A span of a file, in bytes, and the name of what is called or defined there."""

    path: str
    start: int = 0
    end: int = 0
    name: str = ""


class Source(StrEnum):
    """Where a value comes from."""

    # Text that the caller chooses. Its name is a path, such as "body.user.id".
    INPUT = "input"
    # The caller's choice, held to a type that cannot carry code: a number, an id, an enum.
    TYPED = "typed"
    # Computed from the caller's choice by code that was not read.
    DERIVED = "derived"
    SESSION = "session"
    SETTING = "setting"
    # Stored data, named "table" or "table.column".
    ROW = "row"
    # A payment provider's word: a verified event, or an object fetched from it.
    PROVIDER = "provider"
    MODEL = "model"
    ERROR = "error"
    # The answer of another server.
    REMOTE = "remote"
    # The result of code that was not read, named for the call.
    UNREAD = "unread"
    # The verdict of a helper that checks the caller on only some of the paths that admit them.
    PARTLY_CHECKED = "partly checked"
    # The outcome of a comparison with an admin's role or address.
    ADMIN = "admin"
    # A stored amount with something added.
    SUM = "sum"


class Origin(NamedTuple):
    source: Source
    name: str = ""
    # For a row, where its query starts.
    query: int = 0

    @property
    def table(self) -> str:
        return self.name.partition(".")[0]

    @property
    def last(self) -> str:
        return self.name.rpartition(".")[2]


Origins = frozenset[Origin]
CHOSEN = (Source.INPUT, Source.TYPED)
FROM_CALLER = (*CHOSEN, Source.DERIVED)


class Proof(StrEnum):
    """What holds on every path to a step. The first three are a ladder: each implies the last."""

    # The caller is checked unless a secret setting is empty.
    OPTIONAL = "optional"
    # Something that may be a check was passed, but it could not be read.
    PLAUSIBLE = "plausible"
    CHECKED = "checked"
    USER = "user"
    SECRET = "secret"
    SIGNATURE = "signature"
    # The caller knew a password, a one-time code or a secret link.
    TOKEN = "token"
    DEVELOPMENT = "development"


Proofs = frozenset[Proof]
UNPROVEN: Proofs = frozenset()
OPTIONAL = frozenset((Proof.OPTIONAL,))
PLAUSIBLE = OPTIONAL | {Proof.PLAUSIBLE}
CHECKED = PLAUSIBLE | {Proof.CHECKED}
SIGNED_IN = CHECKED | {Proof.USER}
KNOWS_SECRET = CHECKED | {Proof.SECRET}
SIGNED = CHECKED | {Proof.SIGNATURE}
KNOWS_TOKEN = CHECKED | {Proof.TOKEN}
IN_DEVELOPMENT = CHECKED | {Proof.DEVELOPMENT}


class Act(StrEnum):
    """What a step does."""

    READ = "read"
    INSERT = "insert"
    UPDATE = "update"
    DELETE = "delete"
    PROCEDURE = "procedure"
    # An identity provider's admin API.
    ACCOUNT = "account"
    # Asks someone to pay.
    CHARGE = "charge"
    # Moves money out, or changes what is billed.
    BILLING = "billing"
    PORTAL = "portal"
    # Fetches an object from a payment provider.
    CONFIRM = "confirm"
    MODEL = "model"
    MESSAGE = "message"
    FETCH = "fetch"
    UPLOAD = "upload"
    SQL = "sql"
    SHELL = "shell"
    EVAL = "eval"
    FILE = "file"
    DESERIALISE = "deserialise"
    RESPOND = "respond"
    HEADER = "header"
    # The rest are tests. Whether one turns a caller away shows in the proofs of later steps.
    GUARD = "guard"
    # Middleware that is named as a guard and lets everyone through.
    HOLLOW_GUARD = "hollow guard"
    # A condition tests a promise, not its result.
    NOT_AWAITED = "not awaited"
    # A token's claims are read with no look at its signature.
    UNVERIFIED_TOKEN = "unverified token"
    PRESENCE_TEST = "presence test"
    # Its target is "admin" if it is known to admit admins alone.
    ROLE_TEST = "role test"
    OWNER_TEST = "owner test"
    VALUE_TEST = "value test"
    # A test of a stored row's state, such as whether an order is already paid.
    STATE_TEST = "state test"
    SIGNATURE_TEST = "signature test"
    PASSWORD_TEST = "password test"
    RATE_LIMIT = "rate limit"
    # Middleware hands the request on. It never appears in a finished handler.
    NEXT = "next"


WRITES = (Act.INSERT, Act.UPDATE, Act.DELETE)
QUERIES = (Act.READ, *WRITES, Act.PROCEDURE)
EFFECTS = frozenset(tuple(Act)[: tuple(Act).index(Act.RESPOND)])


class Field(NamedTuple):
    """A named value that a step is given. The name "*" stands for a whole object."""

    name: str
    origins: Origins = frozenset()
    # Its text as far as it is known, with a NUL for each part that is not.
    text: str = ""
    # It is a request value or a setting as it came, or starts with one.
    raw: bool = False

    def named(self, *sources: Source) -> list[Origin]:
        return sorted(origin for origin in self.origins if origin.source in sources)


class Step(NamedTuple):
    act: Act
    # A table, an API or a host.
    target: str
    site: Site
    # What picks the rows or the recipient.
    keys: tuple[Field, ...] = ()
    # What is written or sent. For a read, the columns that it selects, if it does.
    values: tuple[Field, ...] = ()
    # False for a client that the database's own row rules hold in check.
    privileged: bool = True
    proofs: Proofs = UNPROVEN
    # The calls that lead here, outermost first.
    trail: tuple[Site, ...] = ()
    # It runs only after an error.
    recovering: bool = False
    # Which case of a choice by method or action it belongs to. Cases know nothing of each other.
    case: int = 0

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.keys + self.values

    def is_source_of(self, origin: Origin) -> bool:
        return origin.source is Source.ROW and (origin.table, origin.query) == (
            self.target,
            self.site.start,
        )

    @property
    def authorises(self) -> bool:
        """Whether it ties the caller to what they ask for: by role, by owner, or in one query."""
        if self.act not in QUERIES or not self.keys:
            return self.act in (Act.ROLE_TEST, Act.OWNER_TEST)
        sources = [{origin.source for origin in key.origins} for key in self.keys]
        # What they ask for may also be named by a row, as when a task's team is searched for them.
        return any(Source.SESSION in one for one in sources) and any(
            not one.isdisjoint(CHOSEN) or (Source.ROW in one and Source.SESSION not in one)
            for one in sources
        )

    def origins(self, *sources: Source) -> list[Origin]:
        return sorted({origin for field in self.fields for origin in field.named(*sources)})


class Handler(NamedTuple):
    framework: str
    # Empty if it answers any method, or is called by name.
    method: str
    # A URL path, or the name of an action, a procedure or a function.
    route: str
    site: Site
    steps: tuple[Step, ...]
    # What its middleware proves.
    admitted: Proofs = UNPROVEN
    # What is proven on any of its paths.
    proven: Proofs = UNPROVEN
    # A reason for being open that it shares with other handlers.
    cause: str = ""
    # It was too large to follow to the end.
    partial: bool = False

    @property
    def label(self) -> str:
        return f"{self.method} {self.route}".strip()

    def doing(self, *acts: Act) -> list[Step]:
        return [step for step in self.steps if step.act in acts]

    def before(self, step: Step, *acts: Act) -> Iterator[Step]:
        for earlier in self.steps:
            if earlier is step:
                return
            if earlier.act in acts and (not earlier.case or earlier.case == step.case):
                yield earlier
