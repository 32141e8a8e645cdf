"""The queries that one file makes through a Supabase client without the service key."""

from collections.abc import Iterator

from checkyourself.access.clients import values
from checkyourself.access.clients.keys import Key, key_of
from checkyourself.access.clients.query import ANY, ME, OTHER, Known, Query
from checkyourself.access.clients.selections import selected
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import binding_of, value_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.references import occurrences
from checkyourself.languages.repair import Span
from checkyourself.languages.search import calls_named, named
from checkyourself.languages.shapes import (
    argument,
    arguments_of,
    call_given,
    called_name,
    chain_of,
    field_of,
    fields_of,
    is_literal,
    last_name,
    literal_of,
    receiver_of,
    whole_chain,
)
from checkyourself.project.facts import Project, fact
from checkyourself.project.locations import locate
from checkyourself.project.regex import Regex

COMMANDS = ("select", "insert", "update", "upsert", "delete")
_STARTS = ("from", "from_", "table", "rpc")
_FILTERS = frozenset(
    "eq neq gt gte lt lte like ilike is is_ in in_ not filter contains overlaps textSearch "
    "order".split()
)
_NAMED_START = Regex(rb"""\.(?:from_?|table|(rpc))\(\s*["'`]([\w-]+)""")
_USERS_ID = Regex(rb"(?i)user[?!]?\.id\b")
_WORD = Regex(r"\w+")
_BRANCHES = (Op.BLOCK, Op.IF, Op.CHOICE, Op.AND, Op.OR, Op.FUNCTION)
_HAS_TOKEN = {Key.USER: True, Key.PUBLIC: False}
# What each method of a bucket needs. A public address needs nothing.
_OF_FILES = {
    **dict.fromkeys(("upload", "createSignedUploadUrl", "copy"), "insert"),
    **dict.fromkeys(("update", "move"), "update"),
    **dict.fromkeys(("getPublicUrl", "get_public_url"), ""),
    "remove": "delete",
}


def queries_in(project: Project, path: str, name: str, only_writes: bool) -> tuple[Query, ...]:
    """Those that may be about a name, or with an empty name all. Others are not worked out."""
    starts = _starts_in(project, path)
    spans = (s for key in (starts if not name else (name, ANY)) for s in starts.get(key, ()))
    wanted = sorted({span for span, is_read in spans if not (only_writes and is_read)})
    found = (query for span in wanted for query in _queries_at(project, path, *span))
    return *found, *_others_in(project, path)


@fact
def _starts_in(project: Project, path: str) -> dict[str, list[tuple[Span, bool]]]:
    """Each call that may start a query, and whether it only reads, by each name that it spells."""
    found: dict[str, list[tuple[Span, bool]]] = {}
    for _, call in calls_named(project, path, _STARTS):
        steps = [step for step in chain_of(whole_chain(call)) if step.op is Op.CALL]
        steps = steps[steps.index(call) :]
        given = (argument(s, 0) for s in steps if s == call or called_name(s) == "select")
        texts = [literal_of(one) for one in given if one]
        names = (
            [ANY] if None in texts else [*texts[:1], *_WORD.findall(" ".join(filter(None, texts)))]
        )
        for name in filter(None, set(names)):
            is_read = list(map(called_name, steps[1:2])) == ["select"]
            found.setdefault(name, []).append((call.span, is_read))
    return found


@fact
def _queries_at(project: Project, path: str, start: int, end: int) -> tuple[Query, ...]:
    code = root_of(project, path).at(start, end)
    try:
        found = list(_started(code)) if code and code.op is Op.CALL else []
    except RecursionError:
        found = list(unread(Query(locate(path, project.text(path), start, end), "table", ANY, "")))
    return tuple(query._replace(is_near_user=_knows_a_user(project, path)) for query in found)


@fact
def _others_in(project: Project, path: str) -> tuple[Query, ...]:
    return *_subscriptions(project, path), *_in_unreadable_code(project, path)


@fact
def _knows_a_user(project: Project, path: str) -> bool:
    return bool(_USERS_ID.search(project.text(path)))


def _started(call: Cursor) -> Iterator[Query]:
    client, name = receiver_of(call), argument(call, 0)
    if client is None or name is None:
        return
    chain = chain_of(whole_chain(call))
    steps = [step for step in chain[chain.index(call) + 1 :] if step.op is Op.CALL]
    steps += _continued(chain[-1])
    is_bucket, is_function = last_name(value_of(client)) == "storage", called_name(call) == "rpc"
    has_verb = bool(steps) and called_name(steps[0]) in COMMANDS
    is_held = not steps and literal_of(name) and not last_name(client)[:1].isupper()
    if not (is_bucket or is_function or has_verb or is_held):
        return
    key = key_of(value_of(client).part(0) if is_bucket and value_of(client).parts else client)
    for target in _texts(name) if key is not Key.SERVICE else ():
        start = Query(name.location, "table", target, "select", offset=call.start)
        has_token = None if _signs_up(call, steps) else _HAS_TOKEN.get(key)
        start = start._replace(has_token=has_token, is_probe=_is_probe(chain[-1], steps))
        if is_function:
            given = values.fields(argument(call, 1, "params"))
            yield start._replace(kind="function", command="execute", values=given)
        elif not steps:
            yield from unread(start._replace(kind="bucket" if is_bucket else "table"))
        else:
            yield from _on_files(start, steps[0]) if is_bucket else _on_rows(start, steps)


def _continued(query: Cursor) -> list[Cursor]:
    """The steps that are added to a query's variable. A filter counts only if it always is."""
    declaration = query.holder(Op.DECLARE)
    binding = (
        binding_of(declaration.part(0))
        if declaration and declaration.part(0).op is Op.NAME
        else None
    )
    found: list[Cursor] = []
    for use in occurrences(binding) if binding else ():
        steps = [step for step in chain_of(whole_chain(use)) if step.op is Op.CALL]
        block = next((above for above in use.ancestors() if above.op in _BRANCHES), None)
        is_always = binding and block == binding.scope and not whole_chain(use).holder(Op.RETURN)
        found += (step for step in steps if is_always or called_name(step) in ("select", "order"))
    return found


def unread(start: Query) -> Iterator[Query]:
    """All that code may do with a table or a bucket, where it is not seen what."""
    for command in ("select", "insert", "update", "delete"):
        written = ((ANY, OTHER),) if command in ("insert", "update") else ()
        yield start._replace(command=command, reads=(ANY,), values=written)


def _in_unreadable_code(project: Project, path: str) -> Iterator[Query]:
    for match in _NAMED_START.finditer(project.text(path)):
        code = root_of(project, path).at(*match.span(2))
        if code and code.op is Op.UNREADABLE:
            start = Query(
                code.location, "table", match[2].decode(), "execute", (), (), ((ANY, OTHER),)
            )
            yield from [start._replace(kind="function")] if match[1] else unread(start)
            yield from () if match[1] else unread(start._replace(kind="bucket"))


def _texts(code: Cursor) -> list[str]:
    found = origins(code, lambda value: value.code.op in (Op.TEMPLATE, Op.ARITHMETIC))
    return sorted({literal_of(origin.code) or ANY for origin in found})


def _is_probe(whole: Cursor, steps: list[Cursor]) -> bool:
    """`const { error } = await client.from(table).select()`, where no row is no error."""
    declaration, methods = whole.holder(Op.DECLARE), set(map(called_name, steps))
    taken = [name for name, _ in fields_of(declaration.part(0))] if declaration else []
    return taken == ["error"] and "select" in methods and methods <= {"select", "limit"}


def _signs_up(call: Cursor, steps: list[Cursor]) -> bool:
    given = (part for step in (call, *steps) for one in arguments_of(step) for part in one.walk())
    ids = (part for part in given if last_name(part) in ("id", "userId", "user_id"))
    return b"signUp" in call.project.text(call.path) and any(map(values.is_from_sign_up, ids))


def _on_rows(start: Query, steps: list[Cursor]) -> Iterator[Query]:
    command = called_name(steps[0])
    reads: dict[tuple[str, ...], list[str]] = {(): []}
    filters: list[tuple[str, Known]] = []
    for step in steps:
        method, first = called_name(step), argument(step, 0)
        if method == "select":
            texts = [
                text
                for one in arguments_of(step)
                if one.op is not Op.OBJECT
                for text in _texts(one)
            ]
            for way, column in selected(",".join(texts)):
                reads.setdefault(way, []).append(column)
        elif method == "match":
            filters += values.fields(first)
        elif method in ("or", "or_"):
            reads[()].append(ANY)
        elif method in _FILTERS and (column := literal_of(first) or ANY) and "." not in column:
            value = argument(step, 1) if method in ("eq", "is", "is_") else None
            filters += [(column, values.known(value) if value else OTHER)] * (method != "order")
            reads[()].append(column)
    written = values.fields(argument(steps[0], 0)) if command in COMMANDS[1:4] else ()
    reads[()] += [name for name, _ in (written if command == "upsert" else filters)]
    query = start._replace(command=command, filters=tuple(filters), values=written)
    yield query._replace(reads=tuple(dict.fromkeys(reads.pop(()))))
    for way, columns in reads.items():
        above = (start.target, *way)[-2]
        own = query.filters if len(way) == 1 else ()
        yield start._replace(target=way[-1], reads=tuple(columns), filters=own, embedded_in=above)


def _on_files(start: Query, step: Cursor) -> Iterator[Query]:
    method, path = called_name(step), argument(step, 0, "path")
    command = _OF_FILES.get(method, "select")
    options = argument(step, 2, "file_options")
    replaces = field_of(value_of(options), "upsert") if options else None
    if command == "insert" and replaces and not is_literal(replaces, "false"):
        command = "upsert"
    name = values.known_path(path) if path else OTHER
    if method == "list" and path and values.known(path) == ME:
        name = ME
    row = (("bucket_id", Known("const", start.target)), ("name", name))
    if command:
        yield start._replace(
            kind="bucket",
            command=command,
            reads=() if command == "insert" else ("name",),
            filters=() if command == "insert" else row,
            values=row if command in ("insert", "upsert") else (),
        )


def _subscriptions(project: Project, path: str) -> Iterator[Query]:
    """Realtime sends only the rows that a subscriber may select."""
    for event in named(project, path, ("postgres_changes",)):
        call = call_given(event)
        options = argument(call, 1) if call else None
        table = field_of(value_of(options), "table") if options else None
        if options and table:
            pieces = (wanted.parts if (wanted := field_of(value_of(options), "filter")) else [])[:2]
            column, is_equal, _ = (pieces[0].text if len(pieces) == 2 else "").partition("=eq.")
            filters = ((column, values.known(pieces[1])),) if is_equal else ()
            for name in _texts(table):
                yield Query(
                    table.location, "table", name, "select", (ANY,), filters, (), event.start
                )
