"""The queries that a file spells out through a Supabase client."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.clients.calls import COMMANDS
from checkyourself.database.uses.supabase import calls_on, keys_in, schema_of, text_of
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import binding_of, slot_of, value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.references import changes
from checkyourself.languages.search import calls_named
from checkyourself.languages.shapes import (
    argument,
    called_name,
    conditions_of,
    last_name,
    literal_of,
    receiver_of,
)
from checkyourself.project.facts import Project


class Request(NamedTuple):
    client: Cursor
    table: str
    # The call that names the table, and those that follow it.
    start: Cursor
    steps: list[Cursor]

    @property
    def command(self) -> str:
        return called_name(self.steps[0])

    @property
    def data(self) -> Cursor | None:
        return argument(self.steps[0], 0) if self.command in COMMANDS[1:4] else None

    @property
    def fields(self) -> list[Cursor]:
        return list(keys_in(self.data)) if self.data else []

    def shares_function(self, other: "Request") -> bool:
        function = self.start.around(Op.FUNCTION)
        return function is not None and function == other.start.around(Op.FUNCTION)


def requests_in(project: Project, path: str) -> Iterator[Request]:
    for _, call in calls_named(project, path, ("from", "from_", "table")):
        client, table = receiver_of(call), text_of(argument(call, 0))
        if client and table and last_name(value_of(client)) != "storage":
            steps = list(calls_on(call)) if schema_of(client) in ("", "public") else []
            if steps and called_name(steps[0]) in COMMANDS:
                yield Request(client, table, call, steps)


def constants_of(code: Cursor) -> Iterator[str]:
    """The strings that it is, is on one side of a `?:`, or is given by a caller."""
    value = value_of(code)
    if value.op is Op.CHOICE:
        yield from (text for side in value.parts[1:] for text in constants_of(side))
    elif text := literal_of(value):
        yield text
    elif _is_handed_on(value):
        for origin in origins(value):
            names = (step.code for step in origin.trail() if step.code.op is Op.NAME)
            text = None if origin.keys else literal_of(origin.code)
            yield from [text] if text and all(map(_is_handed_on, names)) else ()


def _is_handed_on(name: Cursor) -> bool:
    """It is a parameter that nothing sets, and no test keeps any of its values from here."""
    binding = binding_of(name) if name.op is Op.NAME else None
    slots = [slot_of(use) for use in changes(binding)] if binding else []
    if not slots or not all(slot and slot.owner.op is Op.FUNCTION for slot in slots):
        return False
    tested = (part for condition in conditions_of(name) for part in condition.test.walk())
    return name.text not in map(last_name, tested)
