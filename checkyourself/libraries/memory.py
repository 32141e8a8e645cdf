"""A class that stands in for a database, with a list or a map for each table.

It is known by keeping the app's users so. Any other class's maps are caches, and no tables.
"""

from checkyourself.dataflow import classes
from checkyourself.dataflow.effects import Action, Effect, Field, Site
from checkyourself.dataflow.fields import as_field, fields_of
from checkyourself.dataflow.guards import UNGUARDED, GuardKind
from checkyourself.dataflow.lattice import implied
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import name_of, primary
from checkyourself.dataflow.sources import rows_of
from checkyourself.dataflow.state import Interpreter, Program
from checkyourself.dataflow.taint import FROM_CALLER, Source, taint
from checkyourself.dataflow.values import CALLABLE, UNKNOWN, External, Instance, List, Rows, Value

# The `store` of its effects, and the start of a table's access path.
STORE = "memory"
_PREFIX = "in memory."
_ADDS_USERS = ("createUser", "upsertUser", "addUser", "insertUser", "saveUser")
_SEARCHES = ("find", "findLast", "findIndex", "filter", "some")


def table(program: Program, store: Instance, name: str) -> Value | None:
    def is_collection(field: str) -> bool:
        held = store.field(field) or classes.declared(program, store, field)
        return isinstance(held, List) or (held is not None and name_of(held) == "Map")

    adds_users = any(
        isinstance(classes.declared(program, store, one), CALLABLE) for one in _ADDS_USERS
    )
    is_table = adds_users and is_collection(name) and is_collection("users")
    return External(_PREFIX + name) if is_table else None


def table_of(value: Value) -> str:
    is_table = isinstance(value, External) and value.name.startswith(_PREFIX)
    return name_of(value).split(".")[1] if is_table else ""


def method(call: Call, name: str) -> Value:
    interp, verb, first, site = call.interp, call.method, call.argument(0), call.site
    by_id = (as_field("id", first),)
    if verb in ("get", "has", "delete"):
        return _record(
            interp, Action.DELETE if verb == "delete" else Action.READ, name, site, by_id
        )
    if verb in ("push", "unshift"):
        return _record(interp, Action.INSERT, name, site, (), first)
    if verb == "set":
        is_old = first.comes_from(*FROM_CALLER, Source.ROW, Source.SESSION)
        action, keys = (Action.UPDATE, by_id) if is_old else (Action.INSERT, ())
        return _record(interp, action, name, site, keys, call.argument(1))
    if verb == "splice":
        return _record(interp, Action.DELETE, name, site, _last_keys(interp, name))
    rows = _record(interp, Action.READ, name, site)
    return search(call._replace(name=verb), rows) or rows


def search(call: Call, rows: Rows) -> Rows | None:
    """What a callback compares a row's columns with becomes the query's keys."""
    interp, test = call.interp, call.argument(0)
    if call.name not in _SEARCHES or not isinstance(test, CALLABLE):
        return None
    first = len(interp.effects)
    answer = call.perhaps(test, rows)
    made, interp.effects[first:] = interp.effects[first:], []
    keys = [
        Field(column.last, effect.keys[0].taints, raw=True)
        for effect in made
        if effect.action is Action.VALUE_TEST and effect.target == "equals"
        for column in filter(rows.query.is_source_of, effect.tainted_by(Source.ROW))
    ]
    owners = (g for g in (implied(answer, True) or UNGUARDED).atoms if g.kind is GuardKind.OWNER)
    keys += (Field(name, taint(Source.SESSION)) for owner in owners for name in owner.names)
    others = frozenset(one for one in answer.taints if not rows.query.is_source_of(one))
    query = rows.query._replace(keys=(*rows.query.keys, *(keys or [Field("?", others)])))
    interp.revise(rows.query, query)
    return rows_of(query)


def assign(interp: Interpreter, name: str, row: Value, site: Site) -> None:
    """`this.trips[index] = trip`, at the index that a search gave."""
    _record(interp, Action.UPDATE, name, site, _last_keys(interp, name), row)


def _last_keys(interp: Interpreter, name: str) -> tuple[Field, ...]:
    reads = (e for e in reversed(interp.effects) if (e.action, e.target) == (Action.READ, name))
    return next((read.keys for read in reads), (Field("?"),))


def _record(
    interp: Interpreter,
    action: Action,
    name: str,
    site: Site,
    keys: tuple[Field, ...] = (),
    row: Value = UNKNOWN,
) -> Rows:
    # What is copied from the old row is not written.
    fields = () if isinstance(primary(row), Rows) else fields_of(row)
    values = tuple(f for f in fields if f.name != "*" or not f.tainted_by(Source.ROW))
    here = interp.guards, interp.trail, interp.recovering
    interp.add(effect := Effect(action, name, site, keys, values, True, *here, store=STORE))
    return rows_of(effect)
