"""Findings that only the head shows, though the base had the same hole.

The rules infer much from the whole project: who owns a table, whether the app has roles, what its
clients query. A change can teach them that, and so does a fix. So a finding is old if the base
had what it is about, and the change gave nobody anything more there.
"""

from collections.abc import Iterator

from checkyourself.access.changes.tables.comparison import differences
from checkyourself.access.changes.tables.pairing import Sides, code_of
from checkyourself.access.tables.relations import callers_of
from checkyourself.database.bodies import expr_of, functions_called, steps_of
from checkyourself.database.buckets import buckets_named, known_buckets
from checkyourself.database.catalog import STORAGE_OBJECTS, Catalog, Function, Relation
from checkyourself.database.databases import paired_outcomes
from checkyourself.database.firebase.server_fields import server_written_fields
from checkyourself.database.lineage import ACCOUNTS
from checkyourself.database.signup import rows_made_at_signup
from checkyourself.database.sql.expressions import expression, query_from
from checkyourself.database.sql.grammar import Name
from checkyourself.model.finding import Finding
from checkyourself.project.change import Change
from checkyourself.project.paths import SCRIPT
from checkyourself.rules.database.escalation import SELF_ESCALATION
from checkyourself.rules.database.firebase import FIREBASE_OPEN
from checkyourself.rules.database.functions import DEFINER_OPEN
from checkyourself.rules.database.metadata import TRUSTS_METADATA
from checkyourself.rules.database.open_policies import PUBLIC_READ, WRITE_ALWAYS_TRUE
from checkyourself.rules.database.row_security import RLS_MISSING
from checkyourself.rules.database.storage import STORAGE_OPEN
from checkyourself.rules.database.views import VIEW_BYPASS

_OF_RELATIONS = (RLS_MISSING, WRITE_ALWAYS_TRUE, PUBLIC_READ, SELF_ESCALATION, TRUSTS_METADATA)
_OF_SQL = {rule.id for rule in (*_OF_RELATIONS, VIEW_BYPASS, STORAGE_OPEN, DEFINER_OPEN)}


def was_there(change: Change, finding: Finding) -> bool:
    if finding.rule == FIREBASE_OPEN.id:
        return _was_in_rules(change, finding)
    if finding.rule not in _OF_SQL:
        return False
    pairs = (Sides(olds[0], news[0]) for olds, news in paired_outcomes(change.base, change.head))
    sides = next((sides for sides in pairs if finding.path in sides.head.files), None)
    if sides is None or sides.head.settings.open_signup > sides.base.settings.open_signup:
        return False
    if _is_another_copy(change, sides, finding) or _is_opened_by_signup(sides, finding):
        return False
    if finding.rule == STORAGE_OPEN.id:
        return _are_as_before(
            change, [f"bucket {name}" for name in _buckets(sides, finding)], finding
        )
    if finding.rule == DEFINER_OPEN.id:
        catalog = sides.head.catalog
        named = (
            f
            for name in catalog.functions
            if name.sql == finding.place
            for f in catalog.overloads(name)
        )
        return all(_is_same_function(sides, function) for function in named)
    tables = (t for t in sides.head.catalog.relations.values() if _is_about(finding, t.name.sql))
    table = next(tables, None)
    return table is not None and _was_in_table(change, sides, table, finding)


def _is_another_copy(change: Change, sides: Sides, finding: Finding) -> bool:
    """A new policy as open as an old one is the change's own, unless it is part of a fix."""
    narrowed = {found.subject.place for found in differences(change.undone).widenings}
    for table in sides.head.catalog.relations.values():
        old = sides.earlier.get(table.name)
        for policy in table.policies.values() if old else ():
            if (
                old
                and policy.origin.location == finding.location
                and policy.name not in old.policies
            ):
                places = {old.name.sql, *(f"bucket {name}" for name in buckets_named(policy))}
                return narrowed.isdisjoint(places)
    return False


def _is_opened_by_signup(sides: Sides, finding: Finding) -> bool:
    """Whether new users get other rows than before, in a table that the old rule looks in."""
    catalog = sides.base.catalog
    before, after = map(rows_made_at_signup, (catalog, sides.head.catalog))
    changed = {
        name for name, row in after.items() if not row.items() <= before.get(name, {}).items()
    }
    policies = (p for table in catalog.relations.values() for p in table.policies.values())
    texts = [
        t for p in policies if p.origin.location == finding.location for t in (p.using, p.check)
    ]
    texts += (f"{name.sql}()" for name in catalog.functions if name.sql == finding.place)
    return not changed.isdisjoint(_tables_read(catalog, texts))


def _tables_read(catalog: Catalog, conditions: list[str]) -> set[Name]:
    steps = (s for f in functions_called(catalog, " ".join(conditions)) for s in steps_of(f) or ())
    exprs = (*map(expression, filter(None, conditions)), *map(expr_of, steps))
    return {table.name for e in exprs for name in e.tables() if (table := catalog.relation(name))}


def _is_same_view(sides: Sides, view: Relation, seen: set[Name]) -> bool:
    """With the views and the functions that it is made from."""
    old, query = sides.earlier.get(view.name), query_from(view.query)
    if not (old and query) or old.query.split() != view.query.split():
        return False
    read = filter(None, map(sides.head.catalog.relation, query.as_expr.tables()))
    inner = [other for other in read if other.query and other.name not in seen]
    seen.update(other.name for other in inner)
    return not sides.edited_helpers(view.query) and all(
        _is_same_view(sides, v, seen) for v in inner
    )


def _is_about(finding: Finding, place: str) -> bool:
    return f"{finding.place} ".startswith(f"{place} ")


def _are_as_before(change: Change, places: list[str], finding: Finding) -> bool:
    found = differences(change)
    is_read = finding.rule == PUBLIC_READ.id
    widened = {w.subject.place for w in found.widenings if w.verb == "read" or not is_read}
    return bool(places) and found.kept.issuperset(places) and widened.isdisjoint(places)


def _buckets(sides: Sides, finding: Finding) -> Iterator[str]:
    for policy in sides.head.catalog.relations[STORAGE_OBJECTS].policies.values():
        if policy.origin.location == finding.location:
            yield from buckets_named(policy) or known_buckets(sides.head.catalog)


def _is_same_function(sides: Sides, function: Function) -> bool:
    old = sides.earlier_function(function)
    return (
        old is not None
        and code_of(old) == code_of(function)
        and not sides.edited_helpers(function.body)
        and set(callers_of(sides.head, function)) <= set(callers_of(sides.base, old))
    )


def _was_in_table(change: Change, sides: Sides, table: Relation, finding: Finding) -> bool:
    old = sides.earlier.get(table.name)
    if old is None or not _are_as_before(change, [table.name.sql], finding):
        return False
    if table.kind != "table":
        return _is_same_view(sides, table, {table.name})
    said = " ".join(
        (
            finding.title,
            finding.risk,
            *(f"`{m.name.split()[-1]}`" for m in finding.members if m.name),
        )
    )
    if finding.rule != WRITE_ALWAYS_TRUE.id and any(
        f"`{c}`" in said for c in _freed(sides, old, table)
    ):
        return False
    if finding.rule not in (SELF_ESCALATION.id, TRUSTS_METADATA.id):
        return True
    base, head = sides.base.catalog, sides.head.catalog
    if finding.rule == TRUSTS_METADATA.id and finding.place != table.name.sql:
        accounts = (_triggers(catalog, catalog.relations.get(ACCOUNTS)) for catalog in (base, head))
        if next(accounts) != next(accounts):
            return False
    is_guarded_alike = all(code in _triggers(head, table) for code in _triggers(base, old))
    return is_guarded_alike and not _is_newly_trusted(change, sides, table)


def _freed(sides: Sides, old: Relation, table: Relation) -> Iterator[str]:
    """The columns that are new, or that may hold more than they did."""
    for name, column in table.columns.items():
        was = old.columns.get(sides.renames.columns.get((table.name, name), ""))
        before = set(sides.base.catalog.values_of(was)) if was else set()
        now = set(sides.head.catalog.values_of(column))
        if not was or was.generated > column.generated or (before and not (now and now <= before)):
            yield name


def _triggers(catalog: Catalog, table: Relation | None) -> list[object]:
    running = (trigger for trigger in table.triggers.values() if trigger.enabled) if table else ()
    return [
        (
            trigger[2:-1],
            [code_of(f) for f in functions_called(catalog, f"{trigger.function.sql}()")],
        )
        for trigger in running
    ]


def _is_newly_trusted(change: Change, sides: Sides, table: Relation) -> bool:
    """Whether the change gives a right to those whom the table names, so that it now matters."""
    name, catalog = sides.renames.table(table.name), sides.head.catalog
    if any(name in found.consults for found in differences(change).widenings):
        return True
    added = (t for t in catalog.relations.values() if t.name not in sides.earlier)
    texts = [
        text for other in added for p in other.policies.values() for text in (p.using, p.check)
    ]
    return table.name in _tables_read(catalog, texts)


def _was_in_rules(change: Change, finding: Finding) -> bool:
    place = finding.place.removesuffix(" own")
    if not _are_as_before(change, [place], finding):
        return False
    if place == finding.place:
        return True
    consulted = {name for found in differences(change).widenings for name in found.consults}
    if not consulted.isdisjoint(place.split("/")):
        return False
    # A field that no code had is as new as a column that is added.
    fields = {field for _, field in server_written_fields(change.head)}
    texts = (change.base.text(path) for path in change.base.with_suffix(*SCRIPT))
    unseen = {member.name for member in finding.members} & fields
    for text in texts if unseen else ():
        unseen = {field for field in unseen if field.encode() not in text}
    return not unseen
