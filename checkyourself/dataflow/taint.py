"""Taint: where a value comes from."""

from enum import StrEnum
from typing import NamedTuple


class Source(StrEnum):
    # Text that the caller controls. Its name is a path, such as "body.user.id".
    INPUT = "input"
    # The caller's choice, held to a type that cannot carry code: a number, an id, an enum.
    TYPED = "typed"
    # Computed from the caller's choice by opaque code.
    DERIVED = "derived"
    SESSION = "session"
    SETTING = "setting"
    # Stored data, named "table" or "table.column".
    ROW = "row"
    # A payment provider's word: a verified event, or an object fetched from it.
    PROVIDER = "provider"
    # A language model's answer.
    LLM = "llm"
    ERROR = "error"
    # The answer of another server.
    REMOTE = "remote"
    # The result of opaque code, named for the call.
    OPAQUE = "opaque"
    # The verdict of a helper that checks the caller on only some of the paths that admit them.
    PARTLY_CHECKED = "partly checked"
    # A constant that something of the caller's was compared with.
    CONSTANT = "constant"
    # A stored amount with something added.
    SUM = "sum"
    # What the server draws at random or signs. Its name lists its traits, such as `SHORT`.
    MINTED = "minted"


class Taint(NamedTuple):
    source: Source
    name: str = ""
    # For a row, the span of its query. For what is minted, that of the call.
    query: tuple[str, int, int] = ("", 0, 0)
    # The characters that were taken out of the text or escaped. See `libraries.cleaning`.
    without: str = ""

    @property
    def table(self) -> str:
        return self.name.partition(".")[0]

    @property
    def last(self) -> str:
        return self.name.rpartition(".")[2]


Taints = frozenset[Taint]
UNTAINTED: Taints = frozenset()
CONTROLLED = (Source.INPUT, Source.TYPED)
# Who wrote these cannot be told.
UNTRACED = (Source.ROW, Source.DERIVED)
FROM_CALLER = (*CONTROLLED, Source.DERIVED)
# In place of a column's name: all that are not secret, and those that a serialiser picks.
REST, SOME = "*", "~"
# The attributes through which a result's rows pass unchanged.
PASSING = frozenset("data rows docs result results recordset objects query ref".split())


def taint(source: Source, name: str = "") -> Taints:
    return frozenset((Taint(source, name),))


ADDED = taint(Source.SUM)
# The traits of what is minted: there are few enough values to try them all, its generator is not
# made for secrets, or it is a signed statement and not random at all.
SHORT, PREDICTABLE, SIGNED_TOKEN = "short", "predictable", "signed"


def shortened(taints: Taints) -> Taints:
    """The taints of a random number that has been cut down to a range."""
    return frozenset(
        t._replace(name=f"{t.name} {SHORT}")
        if t.source is Source.MINTED and SHORT not in t.name
        else t
        for t in taints
    )


def recast(taints: Taints, source: Source) -> Taints:
    """The taints, with the caller's own values marked as typed or as derived."""
    return taints and frozenset(
        Taint(source, t.name) if t.source in CONTROLLED else t for t in taints
    )


def parts_of_rows(taints: Taints) -> Taints:
    """The taints of something that is computed from rows, and so holds no whole one."""
    return taints and frozenset(
        Taint(t.source, f"{t.name}.?", t.query)
        if t.source is Source.ROW and "." not in t.name
        else t._replace(name=f"{t.table}.?")
        if t.source is Source.ROW and t.last in (REST, SOME)
        else t
        for t in taints
    )


def without_secrets(taints: Taints) -> Taints:
    """The taints of whole rows, from which a password or a token has been taken out."""
    return frozenset(
        t._replace(name=f"{t.name}.{REST}") if t.source is Source.ROW and "." not in t.name else t
        for t in taints
    )


def of_column(taints: Taints, name: str) -> Taints:
    if not taints or name in PASSING:
        return taints
    return frozenset(
        Taint(Source.ROW, f"{t.table}.{name}", t.query) if t.source is Source.ROW else t
        for t in taints
    )
