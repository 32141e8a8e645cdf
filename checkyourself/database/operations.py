"""What a migration written in Python or JavaScript does on the way up, put as SQL."""

from collections.abc import Iterator

from tree_sitter import Node

from checkyourself.database.sql.grammar import quoted
from checkyourself.database.sql.script import split_script
from checkyourself.languages.syntax import Source, ancestors
from checkyourself.project.regex import Regex

_DROP_TABLE = ("DeleteModel", "drop_table", "dropTable", "dropTableIfExists")
_DROP_COLUMN = ("RemoveField", "drop_column", "dropColumn", "dropColumns", "removeColumn")
_CREATE_TABLE = ("CreateModel", "create_table", "createTable", "createTableIfNotExists")
_RUN_SQL = ("RunSQL", "execute", "query", "raw")
_MOVE_DATA = ("RunPython", "update", "insert", "bulkUpdate", "bulkInsert", "bulk_insert")
_OPERATIONS = (*_DROP_TABLE, *_DROP_COLUMN, *_CREATE_TABLE, *_RUN_SQL, *_MOVE_DATA)
# These name the table for the calls inside them.
_ALTER_TABLE = ("batch_alter_table", "alterTable", "table")
_CALLS = ("call", "call_expression")
_STRINGS = ("string", "template_string")
_UP = Regex(r"up|upgrade\w*|\w+_upgrades|operations")
# Django's `state_operations` change its picture of the schema, and not the database.
_NOT_UP = Regex(r"down|downgrade\w*|state_operations|reverse_sql")
_MAX_HELPERS = 2
_QUOTES = Regex(r"""(?s)[a-zA-Z]*("{3}|'{3}|["'`])(.*)\1""")
_ESCAPED_QUOTE = Regex(r"""\\(?=["'`])""")


def forward_statements(source: Source) -> list[tuple[int, str]]:
    """Each statement with its line. Only drops, new tables and moves of data are told."""
    calls = {call.id: call for node in source.nodes_at(_OPERATIONS) if (call := _call_of(node))}
    ordered = sorted(
        (call for call in calls.values() if _is_forward(source, call)),
        key=lambda call: _name(call).start_byte,
    )
    return [statement for call in ordered for statement in _statements(source, call)]


def _statements(source: Source, call: Node) -> Iterator[tuple[int, str]]:
    operation, line = _text(_name(call)), _name(call).start_point[0] + 1
    if operation in _RUN_SQL:
        given = _strings(_arguments(call)[:1] + _named(call, "sql"))
        for string in (string for string in given if _is_forward(source, string)):
            yield from ((string.start_point[0] + n, sql) for n, sql in split_script(_value(string)))
    elif operation == "RunPython":
        functions = (n for n in source.root.children if n.type == "function_definition")
        yield line, f"update {' '.join(map(_text, functions))}"
    elif operation in _MOVE_DATA:
        yield line, f"update {_text(call)}"
    elif operation in _DROP_COLUMN:
        table, *columns = _column_names(call) or [""]
        yield from ((line, f"alter table {table} drop column {column}") for column in columns)
    elif operation in (*_DROP_TABLE, *_CREATE_TABLE):
        verb = "drop" if operation in _DROP_TABLE else "create"
        guard = "if exists " if operation == "dropTableIfExists" else ""
        for table in _names(_named(call, "name", "table_name") or _arguments(call)[:1]):
            yield line, f"{verb} table {guard}{table}"


def _column_names(call: Node) -> list[str]:
    """The table, then the columns that a call drops from it."""
    given = [*_arguments(call), *_named(call, "model_name", "table_name", "name", "column_name")]
    table = _table_around(call)
    return _names([table, *given] if table else given)


def _table_around(call: Node) -> Node | None:
    for node in ancestors(call):
        opener = next(_within(node.named_children[:1], _CALLS), None) if _is_with(node) else node
        if opener and opener.type in _CALLS and _text(_name(opener)) in _ALTER_TABLE:
            return next(iter(_arguments(opener)), None)
    return None


def _is_with(node: Node) -> bool:
    return node.type == "with_statement"


def _is_forward(source: Source, node: Node, depth: int = 0) -> bool:
    """Whether the nearest name around it that gives a direction says up, or `up` calls it."""
    helper = ""
    for around in ancestors(node):
        label = next(filter(None, map(around.child_by_field_name, ("name", "key", "left"))), None)
        name = _text(label).rpartition(".")[2].strip("\"'") if label else ""
        if _NOT_UP.fullmatch(name) or _UP.fullmatch(name):
            return not _NOT_UP.fullmatch(name)
        helper = name if name and "class" not in around.type else helper
    uses = source.nodes_at((helper,)) if helper and depth < _MAX_HELPERS else ()
    return any(_is_forward(source, call, depth + 1) for use in uses if (call := _call_of(use)))


def _call_of(name: Node) -> Node | None:
    """The call whose function or method has this name."""
    for node in (name.parent, name.parent and name.parent.parent):
        if node and node.type in _CALLS and _name(node) == name:
            return node
    return None


def _name(call: Node) -> Node:
    function = call.children[0]
    return function.children[-1] if function.children else function


def _all_arguments(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    return (
        [node for node in arguments.named_children if node.type != "comment"] if arguments else []
    )


def _arguments(call: Node) -> list[Node]:
    return [node for node in _all_arguments(call) if node.type != "keyword_argument"]


def _named(call: Node, *keywords: str) -> list[Node]:
    given = (n for n in _all_arguments(call) if n.type == "keyword_argument")
    values = {_text(node.children[0]): node.children[-1] for node in given}
    return [values[keyword] for keyword in keywords if keyword in values]


def _names(nodes: list[Node]) -> list[str]:
    """A name that is held in a variable goes by the variable's."""
    names = []
    for node in nodes:
        if node.type == "array":
            names += _names(node.named_children)
        elif node.type in ("identifier", "attribute", "member_expression"):
            names.append(quoted(_text(node)))
        elif node.type != "object":
            names += [quoted(_value(string)) for string in _strings([node])][:1]
    return names


def _strings(nodes: list[Node]) -> Iterator[Node]:
    return _within(nodes, _STRINGS)


def _within(nodes: list[Node], types: tuple[str, ...]) -> Iterator[Node]:
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        if node.type in types:
            yield node
        else:
            pending += node.named_children[::-1]


def _value(string: Node) -> str:
    found = _QUOTES.fullmatch(_text(string))
    return _ESCAPED_QUOTE.sub("", found[2]) if found else ""


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
