"""DynamoDB's requests, which have one form in every SDK."""

from checkyourself.dataflow.effects import Action, Field
from checkyourself.dataflow.fields import fields_of
from checkyourself.dataflow.models import Call, name_in
from checkyourself.dataflow.shapes import (
    fields_in,
    items_of,
    made_from,
    object_of,
    primary,
    written,
)
from checkyourself.dataflow.values import NONE, Text, Value
from checkyourself.libraries import clauses, externals, filters
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import snake

_ACTIONS = {
    **dict.fromkeys(("get", "query", "scan"), Action.READ),
    "put": Action.INSERT,
    "update": Action.UPDATE,
    "delete": Action.DELETE,
}
# The low-level clients wrap each value in its type.
_TYPE = Regex(r"\.(?:S|N|B|BOOL|SS|NS|L|M)(?=\.|$)")
_ALIAS = Regex(r"#\w+")
_CONDITIONS = ("KeyConditionExpression", "FilterExpression", "ConditionExpression")


def request(call: Call) -> Value:
    """One operation, whose verb starts the name of the command or the method."""
    return _operation(call, snake(call.method).partition("_")[0], name_in(call.pick("receiver.0")))


def several(call: Call) -> Value:
    """A batch or a transaction."""
    results = []
    for table, listed in fields_in(primary(call.option("RequestItems") or NONE)):
        keys = primary(listed).field("Keys")
        reads = [object_of((("Get", object_of((("Key", keys),))),))] if keys else []
        results += [_each(call, one, table) for one in reads or items_of(primary(listed))]
    results += [
        _each(call, one, "") for one in items_of(primary(call.option("TransactItems") or NONE))
    ]
    return made_from(*results) if results else externals.opaque(call)


def _each(call: Call, entry: Value, table: str) -> Value:
    verbs = ((snake(name).partition("_")[0], given) for name, given in fields_in(primary(entry)))
    asked = ((verb, call._replace(arguments=(given,))) for verb, given in verbs if verb in _ACTIONS)
    return made_from(*(_operation(one, verb, table.strip("[]")) for verb, one in asked))


def _operation(call: Call, verb: str, table: str) -> Value:
    keys = fields_of(call.option("Key") or NONE)
    for condition in filter(None, map(call.option, _CONDITIONS)):
        keys += _expression(call, condition)
    values = fields_of(call.option("Item") or NONE)
    values += _expression(call, call.option("UpdateExpression") or NONE)
    keys, values = ([f._replace(name=_TYPE.sub("", f.name)) for f in fs] for fs in (keys, values))
    table = name_in(call.option("TableName")) or table or "a table"
    return call.store(_ACTIONS[verb], table, keys, values)


def _expression(call: Call, expression: Value) -> list[Field]:
    if not isinstance(expression, Text):
        return filters.keys_of(expression)
    aliases = primary(call.option("ExpressionAttributeNames") or NONE)
    source = expression.text
    for alias in sorted(set(_ALIAS.findall(source)), reverse=True):
        source = source.replace(alias, written(aliases.field(alias)) or alias[1:])
    given = fields_in(primary(call.option("ExpressionAttributeValues") or NONE))
    named = tuple((name.lstrip(":"), _untyped(value)) for name, value in given)
    return clauses.keys_in(Text(source), (object_of(named),))


def _untyped(value: Value) -> Value:
    fields = fields_in(value)
    return fields[0][1] if len(fields) == 1 and _TYPE.match(f".{fields[0][0]}") else value
