"""What a project remembers of each fact, and the traits that facts are declared with."""

from collections.abc import Callable
from typing import Any, NamedTuple

# A fact's function, then its arguments.
Key = tuple[Any, ...]
# In place of a value that was not kept, though what it rested on was.
ABSENT = ...
_PLAIN = frozenset((str, int, bool, type(None)))


class Entry(NamedTuple):
    value: Any
    # What it asked for, in order. None if it can only be asked again.
    inputs: tuple[Key, ...] | None
    # Of the value, where that is absent.
    digest: bytes = b""


class Entries(dict[Key, Entry]):
    def __init__(self) -> None:
        super().__init__()
        # The keys of the movable facts among them, in the order of their coming.
        self.movable: list[Key] = []

    def put(self, key: Key, entry: Entry) -> None:
        self[key] = entry
        if key[0] and TRAITS[key[0]].is_movable:
            self.movable.append(key)

    def take(self, key: Key, entry: Entry) -> None:
        """As `put`, unless there is an entry already."""
        if key not in self:
            self.put(key, entry)


class Traits(NamedTuple):
    name: str
    # Its arguments start with a file and a span in it.
    takes_span: bool
    is_lesson: bool = False
    is_kept: bool = False
    is_movable: bool = False


TRAITS: dict[Callable[..., Any], Traits] = {}


def declare(function: Callable[..., Any], **traits: bool) -> None:
    name = f"{function.__module__}:{function.__qualname__}"
    takes_span = function.__code__.co_varnames[1:4] == ("path", "start", "end")
    TRAITS[function] = Traits(name, takes_span, **traits)


def is_plain(key: Key) -> bool:
    """Whether its arguments mean the same in any state of the project, and in any process."""
    return key[0] is not None and _are_plain(key[1:])


def _are_plain(values: tuple[Any, ...]) -> bool:
    for value in values:
        if type(value) not in _PLAIN and not (type(value) is tuple and _are_plain(value)):
            return False
    return True


def anonymous() -> Key:
    """The key of a fact that can no longer be asked for. Others still rest on its inputs."""
    return None, object()


def path_in(key: Key) -> str:
    """The file that the spans in a fact's value lie in, unless they name their own."""
    return key[1] if len(key) > 1 and type(key[1]) is str else ""
