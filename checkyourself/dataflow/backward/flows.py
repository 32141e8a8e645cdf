"""The types that a backward query is asked and answered in."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from checkyourself.languages.cursor import Cursor


class Flows(NamedTuple):
    """How values pass through the functions and methods of libraries, by their names."""

    # Methods whose result is made of their receiver's text or items.
    same_value: frozenset[str]
    # Methods that give one of their receiver's items.
    one_item: frozenset[str]
    # Methods that call back with each item, and those that call back with the whole.
    per_item: frozenset[str]
    with_result: frozenset[str]
    # Functions whose result is made of their first argument, or of what that returns.
    first_argument: frozenset[str]
    callback_result: frozenset[str]
    # Functions that give back the function that they are given, in effect.
    wrappers: frozenset[str]
    # Functions that give a value and its setter.
    states: frozenset[str]
    # Functions that give what an element provides, with the prop that holds it.
    contexts: dict[str, str]
    # Options that hold a function, with the methods of the result that run it.
    deferred: dict[str, frozenset[str]]
    # The attributes under which a box holds its value.
    boxes: frozenset[str]
    # Attributes that say something about a value, and hold none of it.
    measures: frozenset[str]
    # The names of a method's own object.
    receivers: frozenset[str]
    # Whether an expression is an input of the program, and so an origin as it stands.
    is_input: Callable[[Cursor], bool]


class Value(NamedTuple):
    code: Cursor
    # The keys that are still to be read from the code's value.
    keys: tuple[str, ...] = ()
    # The call that was entered to get here, which gives the parameters their values.
    frame: "Frame | None" = None
    # The step before this one.
    via: "Value | None" = None

    def at(self, code: Cursor, *keys: str) -> "Value":
        return Value(code, (*keys, *self.keys), self.frame)

    def only(self, code: Cursor) -> "Value":
        return Value(code, (), self.frame)

    def without(self, *keys: str) -> "Value":
        """With its first key read, if that is one of these."""
        return self._replace(keys=self.keys[1:]) if self.keys and self.keys[0] in keys else self

    def trail(self) -> Iterator["Value"]:
        """Itself, and each step back to where the query started."""
        step: Value | None = self
        while step:
            yield step
            step = step.via


class Frame(NamedTuple):
    function: Cursor
    call: Value
    # The frame in which the function was made.
    outer: "Frame | None" = None
