"""How plainly a response, an error or a returned value turns the caller away."""

from collections.abc import Iterable

from checkyourself.dataflow.effects import Refusal
from checkyourself.dataflow.lattice import truth
from checkyourself.dataflow.shapes import arguments_of, fields_in, items_of, written
from checkyourself.dataflow.values import (
    Class,
    Either,
    External,
    Instance,
    List,
    Literal,
    Object,
    Reply,
    Response,
    Rows,
    Text,
    Value,
)
from checkyourself.vocabulary import callers

_DEPTH = 3


def said_by(values: Iterable[Value], depth: int = _DEPTH) -> list[str]:
    """The texts, numbers and names in what an error or a response is made from."""
    said: list[str] = []
    for value in values if depth else ():
        if isinstance(value, Text | Literal):
            said.append(value.text)
        elif isinstance(value, External | Instance | Class) and not isinstance(value, Rows):
            said.append(value.name.rpartition(".")[2])
        parts = (*arguments_of(value), *items_of(value), *(v for _, v in fields_in(value)))
        said += said_by(value.choices if isinstance(value, Either) else parts, depth - 1)
    return said


def of_error(said: Iterable[str]) -> Refusal:
    return max(Refusal.ERROR, by_words(said))


def of_response(status: str, said: Iterable[str]) -> Refusal:
    if status == "redirect":
        return Refusal.DENIED if any(map(callers.is_sign_in_page, said)) else Refusal.EMPTY
    if status.startswith(("4", "5")):
        return Refusal.ERROR if status.startswith("5") else of_error((status, *said))
    return by_words(said)


def by_words(said: Iterable[str]) -> Refusal:
    found = Refusal.NONE
    for words in said:
        if callers.is_denial(words):
            return Refusal.DENIED
        if callers.is_throttling(words):
            found = Refusal.THROTTLED
        elif callers.is_absence(words):
            found = max(found, Refusal.MISSING)
    return found


def of_returned(value: Value) -> Refusal:
    """A helper may answer with nothing, `false`, an error, or an object that holds one."""
    if isinstance(value, Either):
        return min(map(of_returned, value.choices))
    if isinstance(value, Response | Reply):
        return value.refusal
    if isinstance(value, Literal):
        return Refusal.EMPTY if value.text in ("null", "false") else Refusal.NONE
    if isinstance(value, List):  # `return body, 403`, or nothing to show.
        failed = any(written(item).startswith(("4", "5")) for item in value.items[1:2])
        if failed:
            return of_error(said_by(value.items))
        return max(map(_of_part, value.items), default=Refusal.EMPTY)
    if isinstance(value, External | Instance) and callers.is_error(value.name):
        return of_error(said_by((value,)))
    if isinstance(value, External) and callers.is_denial(value.name.rpartition(".")[2]):
        return Refusal.DENIED
    if isinstance(value, Object) and any(_reports_failure(*field) for field in value.fields):
        return max(of_error(said_by((value,))), *(_of_part(part) for _, part in value.fields))
    return Refusal.NONE


def _of_part(value: Value) -> Refusal:
    return value.refusal if isinstance(value, Response) else Refusal.NONE


def _reports_failure(key: str, value: Value) -> bool:
    if isinstance(value, Response):
        return value.refusal >= Refusal.ERROR
    if key in callers.STATUS:
        return written(value).startswith(("4", "5"))
    if callers.is_error(key):
        return truth(value) is not False
    return written(value) == "false" and callers.is_verdict(key)
