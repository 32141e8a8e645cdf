"""Effects: what code does, to what, with which values and behind which guards."""

from collections.abc import Hashable, Iterable
from enum import IntEnum, StrEnum
from typing import NamedTuple

from checkyourself.dataflow.guards import UNGUARDED, Guards
from checkyourself.dataflow.taint import CONTROLLED, UNTAINTED, Source, Taint, Taints


class Site(NamedTuple):
    """A span of a file, in bytes, and the name of what is called or defined there."""

    path: str
    start: int = 0
    end: int = 0
    name: str = ""


class Action(StrEnum):
    """What an effect does."""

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
    LLM = "model"
    MESSAGE = "message"
    FETCH = "fetch"
    UPLOAD = "upload"
    SQL = "sql"
    SHELL = "shell"
    EVAL = "eval"
    FILE = "file"
    DESERIALISE = "deserialise"
    # Code that could not be followed. It may do anything with what it is given.
    OPAQUE = "opaque"
    RESPOND = "respond"
    # A page is built by hand, with text from the request in it.
    MARKUP = "markup"
    HEADER = "header"
    # A cache is told to keep the response, or not to.
    CACHE = "cache"
    # A response holds something of the caller's session.
    SHOW_CALLER = "show caller"
    # The caller is given a cookie, or something that the server has minted.
    HAND_OVER = "hand over"
    # The caller's session is made to stand for someone.
    SIGN_IN = "sign in"
    # The rest are tests. At this one, a path gains the guards that it `enforces`.
    ENFORCE = "enforce"
    # The session is read, or a library's check is passed.
    GUARD = "guard"
    # Middleware that is named as a guard and lets everyone through.
    HOLLOW_GUARD = "hollow guard"
    # A condition tests a promise, not its result.
    NOT_AWAITED = "not awaited"
    # A token's claims are read with no look at its signature.
    UNVERIFIED_TOKEN = "unverified token"
    PRESENCE_TEST = "presence test"
    VALUE_TEST = "value test"
    # A test of a stored row's state, such as whether an order is already paid.
    STATE_TEST = "state test"
    # A test of what a payment provider has said.
    PAYMENT_TEST = "payment test"
    # Request values are held to a type, or one of their values is refused.
    VALIDATION = "validation"
    # The request picks a branch on which a filter has these keys in place of these values.
    CHOICE = "choice"
    SIGNATURE_TEST = "signature test"
    PASSWORD_TEST = "password test"
    RATE_LIMIT = "rate limit"
    # These two never appear in a finished handler. An ORM writes what was assigned to its rows.
    SAVE = "save"
    # Middleware hands the request on.
    NEXT = "next"


WRITES = (Action.INSERT, Action.UPDATE, Action.DELETE)
QUERIES = (Action.READ, *WRITES, Action.PROCEDURE)
EFFECTS = frozenset(tuple(Action)[: tuple(Action).index(Action.RESPOND)])


CHANGES = EFFECTS - {Action.READ, Action.CONFIRM, Action.OPAQUE}
ONLY_LOOKS = (
    *(Action.STATE_TEST, Action.VALUE_TEST, Action.PAYMENT_TEST, Action.VALIDATION),
    *(Action.GUARD, Action.ENFORCE, Action.CHOICE),
)
# The target of a guard at which a provider makes the caller an account.
SIGN_UP = "sign-up"
# The target of a test whose refusal is not followed by a `return`.
GOES_ON = "goes on"
# The target of a rate limit that does not count a caller who is signed in.
FOR_STRANGERS = "strangers"
# A field of a fetch that goes through a client of the project's making, which may vet the address.
OWN_CLIENT = "own client"
# A field of an upload that anyone with its address can then fetch.
PUBLIC_FILE = "public file"
# A field of a model call whose key was read from the database.
STORED_KEY = "stored key"
# The `store` of a read whose target is a bucket of files.
BUCKET = "bucket"
# The targets of a validation.
HELD_TO_TYPE, REFUSED = "type", "refused"


class Refusal(IntEnum):
    """How plainly a path turns the caller away."""

    NONE = 0
    # It gives nothing or `false`, or sends them to another page.
    EMPTY = 1
    ERROR = 2
    THROTTLED = 3
    # 404, which may hide that there is something to see.
    MISSING = 4
    # 401, 403, or the way to the sign-in page.
    DENIED = 5


class Opacity(StrEnum):
    """Why an effect is opaque. Each value ends a sentence about it."""

    NO_MODEL = "comes from a package that the scan has no model of"
    UNRESOLVED = "could not be traced to its definition"
    TOO_LARGE = "lies beyond as much code as the scan follows for one request"
    UNREADABLE = "has a syntax error"


_OPERATORS = frozenset(
    "increment set equals in connect $set $inc $in $eq or not exact iexact lt lte gt gte $lt $lte "
    "$gt $gte contains icontains startsWith endsWith has hasSome isnull $like $iLike $regex".split()
)


class Field(NamedTuple):
    """A named value that an effect is given. The name "*" stands for a whole object."""

    name: str
    taints: Taints = UNTAINTED
    # Its text as far as it is known, with a NUL for each part that is not.
    text: str = ""
    # It is a request value or a setting as it came, or starts with one.
    raw: bool = False
    # Where branches choose its value, the constants among them that no guard stands before.
    options: tuple[str, ...] = ()

    @property
    def constants(self) -> tuple[str, ...]:
        """The values that it is known to take."""
        return self.options or ((self.text,) if self.text and "\0" not in self.text else ())

    @property
    def column(self) -> str:
        """The column that it names in a query, without operators such as `increment`."""
        names = [name for name in self.name.split(".") if name not in _OPERATORS]
        return names[-1] if names else self.name

    @property
    def always_applies(self) -> bool:
        """Whether every row that a query finds has this value: it is in no OR, and no NOT."""
        return {"or", "not"}.isdisjoint(self.name.split("."))

    def tainted_by(self, *sources: Source) -> list[Taint]:
        return sorted(taint for taint in self.taints if taint.source in sources)


class Related(NamedTuple):
    """Rows of another table that a query brings along."""

    # Where the result holds them.
    key: str
    # The relations that lead there, or the table's name.
    path: tuple[str, ...]
    # Empty if all of them are selected.
    columns: tuple[str, ...] = ()


class Effect(NamedTuple):
    action: Action
    # A table, an API or a host.
    target: str
    site: Site
    # What picks the rows or the recipient.
    keys: tuple[Field, ...] = ()
    # What is written or sent. For a read, the columns that it selects, if it does.
    values: tuple[Field, ...] = ()
    # False for a client that the database's own row rules hold in check.
    privileged: bool = True
    guards: Guards = UNGUARDED
    # The calls that lead here, outermost first.
    trail: tuple[Site, ...] = ()
    # It runs only after an error.
    recovering: bool = False
    # Which case of a choice by method or action it belongs to. Cases know nothing of each other.
    case: int = 0
    opacity: Opacity | None = None
    # An assignment to a row, which changes nothing until it is saved.
    unsaved: bool = False
    enforces: Guards = UNGUARDED
    refusal: Refusal = Refusal.NONE
    # Waivers hold findings' ids, which are made from effects, so a better model must not change
    # them. The first is how ids spell the target, if not as above. The second names the package
    # of an effect that counts towards an id only where no other does.
    known_as: str | None = None
    store: str = ""
    related: tuple[Related, ...] = ()
    # Where a query's next `where` takes the place of the last: that one's keys, and those now gone.
    last_keys: tuple[Field, ...] | None = None
    lost_keys: tuple[Field, ...] = ()

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.keys + self.values

    def is_source_of(self, taint: Taint) -> bool:
        return taint.source is Source.ROW and (taint.table, taint.query) == (
            self.target,
            self.site[:3],
        )

    @property
    def authorises(self) -> bool:
        """Whether it is a query that names both the caller and what they ask for."""
        if self.action not in QUERIES or not self.keys:
            return False
        sources = [{taint.source for taint in key.taints} for key in self.keys]
        # What they ask for may also be named by a row, as when a task's team is searched for them.
        return any(Source.SESSION in one for one in sources) and any(
            not one.isdisjoint(CONTROLLED) or (Source.ROW in one and Source.SESSION not in one)
            for one in sources
        )

    def tainted_by(self, *sources: Source) -> list[Taint]:
        return sorted({t for field in self.fields for t in field.taints if t.source in sources})


def distinct(effects: Iterable[Effect]) -> tuple[Effect, ...]:
    """Each effect once, by the first trail that leads to it."""
    found: dict[Hashable, Effect] = {}
    tested: set[Taint] = set()
    for effect in effects:
        if effect.action in (Action.VALUE_TEST, Action.VALIDATION):  # Where does not matter.
            found.setdefault((effect.target, effect.keys, effect.values, effect.case), effect)
        elif effect.action is not Action.STATE_TEST or not effect.keys[0].taints <= tested:
            found.setdefault((effect[:7], effect[8:]), effect)
        if effect.action is Action.STATE_TEST and not effect.case:
            tested |= effect.keys[0].taints
    return tuple(found.values())
