"""Prisma's client, which may be the package's or a generated one."""

from collections.abc import Iterator

from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import arguments_of, object_of, primary, text
from checkyourself.dataflow.values import CALLABLE, NONE, External, Object, Rows, Value, replace
from checkyourself.libraries import filters, rows, stores


def extended(call: Call) -> Value:
    """`$extends` gives the same client. Its extensions ride along as its arguments."""
    client = call.receiver
    if not isinstance(client, External):
        return client
    client = replace(client, name=call.name.rpartition(".")[0])
    if isinstance(call.argument(0), CALLABLE):
        made = call.perhaps(call.argument(0), client)
        return made if isinstance(made, External) else client
    return replace(client, arguments=(*client.arguments, call.argument(0)))


def query(call: Call) -> Value | None:
    """An extension may add a filter to every query, as those that keep tenants apart do."""
    found = stores.by_model(call)
    if not isinstance(found, Rows):
        return found
    for hook in _hooks(call, found.query.target):
        given = (
            ("model", text(found.query.target[:1].upper() + found.query.target[1:])),
            ("operation", text(call.method)),
            ("args", object_of((("where", Object()),))),
            ("query", External(f"{filters.BUILDER}.proceed")),
        )
        added = filters.of_callback(call, hook, object_of(given))
        found = rows.with_keys(call, found, [key for key in added if key.name != "?"])
    return found


def _hooks(call: Call, table: str) -> Iterator[Value]:
    for extension in arguments_of(call.receiver):
        hooks = primary(extension).field("query") or NONE
        for holder in filter(None, (hooks, hooks.field("$allModels"), hooks.field(table))):
            yield from filter(None, map(holder.field, ("$allOperations", call.method)))
