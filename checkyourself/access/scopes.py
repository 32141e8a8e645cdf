"""What an app's careful handlers show about how its rows are meant to be kept apart."""

from checkyourself.access import flows, purpose, ties
from checkyourself.access.columns import holds_accounts, is_holder_key, is_id, parent_of
from checkyourself.access.founders import founders_roles
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.related import table_at
from checkyourself.database.columns import columns_of
from checkyourself.database.schema.model import table_key
from checkyourself.database.schema.tables import schema_of
from checkyourself.dataflow.effects import QUERIES, WRITES, Action, Effect
from checkyourself.dataflow.guards import Clause, Guard, GuardKind, Guards
from checkyourself.dataflow.taint import CONTROLLED, REST, SOME, Source
from checkyourself.project.facts import Project, fact, lesson
from checkyourself.vocabulary import rights, routes, secrets, tables
from checkyourself.vocabulary.words import snake

_GENERATIONS = 3


@fact
def lineage(project: Project, table: str) -> frozenset[str]:
    """The table and those that its rows are parts of, short of the accounts. By `table_key`."""
    schema, found = schema_of(project), {table}
    for _ in range(_GENERATIONS):
        keys = (c for one in filter(None, map(schema.table, found)) for c in one.columns)
        parents = filter(None, (schema.table(key.references) for key in keys if key.references))
        found |= {parent.name for parent in parents if not holds_accounts(project, parent.name)}
    return frozenset(map(table_key, found))


def is_sealed(project: Project, table: str) -> bool:
    """The app shows one of its rows, or the row that it is a part of, only to its owner."""
    kept, shown = _single_rows(project)
    if table_key(table) in shown or tables.is_published(table) or holds_accounts(project, table):
        return False
    found = schema_of(project).table(table)
    keys = (c for c in (found.columns if found else ()) if c.references and not c.nullable)
    parents = {table_key(p.name) for key in keys if (p := schema_of(project).table(key.references))}
    return not (kept - shown).isdisjoint({table_key(table), *parents})


@lesson
def _single_rows(project: Project) -> tuple[frozenset[str], frozenset[str]]:
    """The tables of which a page shows a named row to its owner alone, and to others as well."""
    kept, shown = set[str](), set[str]()
    for handler in all_handlers(project):
        only_shows = not handler.doing(*WRITES) and not routes.edits(purpose.action_of(handler))
        for read in handler.doing(Action.READ):
            named = [key for key in read.keys if key.tainted_by(*CONTROLLED)]
            if not read.privileged or ties.is_trusted(read) or holds_accounts(project, read.target):
                continue
            by_id = any(is_id(project, read, key) for key in named)
            if read.tainted_by(Source.SESSION) or ties.is_tied_to_caller(handler, read):
                is_strict = all(key.always_applies for key in read.keys)
                kept.update([table_key(read.target)] * (by_id and only_shows and is_strict))
            elif only_shows and (by_id or any(key.column == "slug" for key in named)):
                is_whole = not {"", REST, SOME}.isdisjoint(flows.returns(handler, read))
                is_link = any(secrets.is_secret_link(key.name) for key in named)
                shown.update([table_key(read.target)] * (is_whole and not is_link))
    return frozenset(kept), frozenset(shown)


def is_read_through(project: Project, table: str, parent: str) -> bool:
    """Whoever sees a parent gets all its rows of this table, whoever has added them."""
    return (table_key(table), table_key(parent)) in _read_by_parent(project)


@lesson
def _read_by_parent(project: Project) -> frozenset[tuple[str, str]]:
    found = set()
    for handler in all_handlers(project):
        for read in handler.doing(Action.READ):
            returned = flows.returns(handler, read)
            if not returned or ties.is_trusted(read):
                continue
            parents = {parent_of(project, read, key) for key in read.keys if key.taints}
            is_own = any(is_holder_key(project, read.target, key.column) for key in read.keys)
            found |= {(read.target, parent) for parent in parents if not is_own}
            paths = (*(one.path[:1] for one in read.related), *((name,) for name in returned))
            found |= {(table_at(project, read.target, path), read.target) for path in paths}
    return frozenset((table_key(child), table_key(parent)) for child, parent in found)


def peer_role(project: Project, effect: Effect) -> str:
    """A role that reaches this effect, and whose holders each have such rows of their own."""
    held = {name for clause in effect.guards for guard in clause for name in _role_names(guard)}
    kept = _kept_for_roles(project) if held else ()
    found = (
        role for role, table in kept if role in held and table in lineage(project, effect.target)
    )
    return min(found, default="") or _founders_role(project, effect)


def _founders_role(project: Project, effect: Effect) -> str:
    """Anyone gets it for an organisation of their own, and this table has rows of each."""
    asked = [clause for clause in effect.guards if any(map(_role_names, clause))]
    columns = set(map(snake, columns_of(project, effect.target))) if asked else ()
    roles = (role for role, key in founders_roles(project) if key in columns) if asked else ()
    return min((r for r in roles if all(_is_met(clause, r) for clause in asked)), default="")


def _role_names(guard: Guard) -> tuple[str, ...]:
    return guard.names if guard.kind is GuardKind.ROLE else ()


@lesson
def _kept_for_roles(project: Project) -> frozenset[tuple[str, str]]:
    """With this role, rows of this table are found by the key that marks who added them."""
    stamped, limited = set[tuple[str, str]](), set[tuple[str, tuple[str, str]]]()
    for handler in all_handlers(project):
        for query in handler.doing(*QUERIES):
            table, adds = table_key(query.target), query.action is Action.INSERT
            fields = query.values if adds else query.keys
            marks = {f.column for f in fields if f.tainted_by(Source.SESSION) and f.always_applies}
            if adds:
                stamped |= {(table, mark) for mark in marks if query.tainted_by(*CONTROLLED)}
                continue
            owners = (g for g in query.guards.atoms if g.kind is GuardKind.OWNER)
            marks |= {name for g in owners if g.subject == query.target for name in g.names}
            limited |= {(role, (table, m)) for role in _lowest_roles(query.guards) for m in marks}
    return frozenset(
        (role, key[0])
        for role, key in limited
        if key in stamped and not holds_accounts(project, key[0])
    )


def _lowest_roles(guards: Guards) -> list[str]:
    """Of "a seller or an admin", the seller."""
    return [
        name
        for clause in guards
        for guard in clause
        for name in _role_names(guard)
        if len(clause) == 1 or not rights.is_admin_name(name)
    ]


def as_if_all_had(handler: Handler, role: str) -> Handler:
    """Without its tests of that role, and of the others that would do as well."""
    met = (clause for e in handler.effects for clause in e.guards if _is_met(clause, role))
    alike = {guard for clause in met for guard in clause if guard.kind is GuardKind.ROLE}

    def rest(guards: Guards, others: set[Guard]) -> Guards:
        return Guards(c for c in guards if not _is_met(c, role) and not c <= others)

    effects = (
        e._replace(guards=rest(e.guards, set()), enforces=rest(e.enforces, alike))
        for e in handler.effects
    )
    return handler._replace(effects=tuple(effects))


def _is_met(clause: Clause, role: str) -> bool:
    return any(
        role in _role_names(guard)
        or any(name.startswith("not ") and name != f"not {role}" for name in _role_names(guard))
        or (
            guard.kind is GuardKind.NOT_UNDERSTOOD
            and guard.names
            and all(map(rights.is_role_name, guard.names))
        )
        for guard in clause
    )


@lesson
def written_by_admins(project: Project) -> dict[str, frozenset[str]]:
    """The tables that only an admin may manage through some handler, and the columns they send."""
    found: dict[str, frozenset[str]] = {}
    for handler in all_handlers(project):
        for write in handler.doing(*WRITES):
            is_admin = any(all(map(ties.is_for_admins, clause)) for clause in write.guards)
            if is_admin and write.tainted_by(*CONTROLLED):
                sent = (snake(f.column) or REST for f in write.values if f.tainted_by(*CONTROLLED))
                table = table_key(write.target)
                found[table] = found.get(table, frozenset()).union(sent)
    return found


@lesson
def shown_to_all(project: Project) -> frozenset[str]:
    """The tables of which some handler gives any caller every row."""
    return frozenset(
        table_key(read.target)
        for handler in all_handlers(project)
        for read in handler.doing(Action.READ)
        if not read.keys and not ties.is_trusted(read) and "" in flows.returns(handler, read)
    )
