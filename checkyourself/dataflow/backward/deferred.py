"""Functions that a library keeps, and runs with what one of its own methods is given."""

from collections.abc import Iterator
from itertools import islice

from checkyourself.dataflow.backward.callers import aliases_of, handed_to, uses_of
from checkyourself.dataflow.backward.flows import Flows
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import MEMBERS, call_given, call_of, fields_of, key_of

_MAX_USES = 40


def starts_of(function: Cursor, flows: Flows) -> Iterator[Cursor]:
    """The calls such as `save.mutate(row)` that run a `mutationFn`."""
    methods = flows.deferred.get(key_of(function))
    options = function.around(Op.OBJECT) if methods else None
    made = call_given(options) if options else None
    if not methods or not made:
        return
    hook = made.around(Op.FUNCTION) if made.holder(Op.RETURN) else None
    results = map(call_of, islice(uses_of(hook, flows), _MAX_USES)) if hook else [made]
    for result in filter(None, results):
        yield from filter(None, map(call_of, islice(_methods(result, methods), _MAX_USES)))


def _methods(result: Cursor, names: frozenset[str]) -> Iterator[Cursor]:
    declaration = result.holder(Op.DECLARE)
    for key, variable in fields_of(declaration.part(0)) if declaration else ():
        yield from aliases_of(variable) if key in names else ()
    for use in handed_to(result):
        if (member := use.holder(*MEMBERS)) and member.text in names:
            yield member
