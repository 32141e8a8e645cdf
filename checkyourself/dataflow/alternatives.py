"""A filter that names the caller on only one of two branches, which the request chooses between.

Where branches meet, a query has the keys of both, and would seem to be kept to the caller always.
"""

from checkyourself.dataflow.effects import Action, Field, Site
from checkyourself.dataflow.fields import fields_of
from checkyourself.dataflow.guards import AUTHORISING
from checkyourself.dataflow.shapes import primary
from checkyourself.dataflow.state import Interpreter, Path
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.dataflow.values import Object, Rows, Value


def is_callers_choice(test: Value) -> bool:
    return test.comes_from(*CONTROLLED) and not test.comes_from(Source.SESSION, Source.ROW)


def note_paths(interp: Interpreter, first: Path, second: Path, site: Site) -> None:
    is_vetted = not AUTHORISING.isdisjoint(first.guards.kinds ^ second.guards.kinds)
    for name, value in () if is_vetted else first.variables.items():
        if (other := second.variables.get(name, value)) is not value:
            note_values(interp, value, other, site)


def note_values(interp: Interpreter, first: Value, second: Value, site: Site) -> None:
    if first.comes_from(Source.SESSION) == second.comes_from(Source.SESSION):
        return
    own, other = (first, second) if first.comes_from(Source.SESSION) else (second, first)
    kept, given = _keys(own), _keys(other)
    instead = tuple(key for key in given if key.tainted_by(*CONTROLLED) and key not in kept)
    skipped = tuple(key for key in kept if key not in given)
    if instead and any(key.tainted_by(Source.SESSION) for key in skipped):
        interp.record(Action.CHOICE, "", site, instead, skipped)


def _keys(value: Value) -> list[Field]:
    one = primary(value)
    if isinstance(one, Rows):
        return list(one.query.keys)
    return fields_of(one) if isinstance(one, Object) else []
