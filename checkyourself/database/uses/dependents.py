"""The views, policies and functions of the database that use a table, a column or a function."""

from collections.abc import Callable, Iterator

from checkyourself.database.bodies import functions_called, steps_of
from checkyourself.database.catalog import Catalog, Function
from checkyourself.database.migrations.release import Release
from checkyourself.database.migrations.removals import Removal
from checkyourself.database.migrations.runners import POSTGRES
from checkyourself.database.migrations.steps import Do, table_named
from checkyourself.database.sql.grammar import Name, names_called
from checkyourself.database.sql.script import without_comments
from checkyourself.database.uses.sql_text import ties
from checkyourself.database.uses.use import Use, Wanted


def obstacles(release: Release, removal: Removal) -> Iterator[Use]:
    """What PostgreSQL knows to depend on it, and so refuses to drop it for."""
    step, drops = removal.step, (Do.DROP_TABLE, Do.DROP_VIEW)
    # Django's own operations drop with CASCADE.
    is_plain = step.do in (*drops, Do.DROP_COLUMN) and not (step.cascades or step.written)
    if not is_plain or release.dialect != POSTGRES or removal.kind == "view column":
        return
    if not release.objects.may_name(step.column or step.table.name):
        return
    catalog, met = release.objects.before(removal.turn), release.rollout.doing(*drops)
    gone = {m.step.table for m in met if m.turn < removal.turn or m.step.location == step.location}
    # SQL that was not followed may have dropped them.
    is_sure = not any(doubt.origin.path in release.pending.added for doubt in catalog.doubts)
    is_sure = is_sure and not step.is_conditional and not release.rollout.doing(Do.OPAQUE)
    wanted = Wanted(step.table, step.column, release.rollout.before)
    for use in _depending(catalog, wanted, gone):
        yield use._replace(is_certain=use.is_certain and is_sure)


def _depending(catalog: Catalog, wanted: Wanted, gone: set[Name]) -> Iterator[Use]:
    for relation in catalog.relations.values():
        name = table_named(relation.name)
        if name in gone:
            continue
        if relation.query and (tie := ties(relation.query, wanted)) is not False:
            yield Use(relation.origin.location, f"the view `{name}`", bool(tie))
        for policy in relation.policies.values():
            found = [ties(text, wanted, name) for text in (policy.using, policy.check) if text]
            if True in found or None in found:
                yield Use(policy.origin.location, f'the policy "{policy.name}"', True in found)


def in_functions(
    catalog: Catalog, wanted: Wanted, is_called: Callable[[Name], bool]
) -> Iterator[Use]:
    """The server looks at a body only when it runs. One that nothing runs is a doubt."""
    word = (wanted.column or wanted.table.name).lower()
    for function in _functions(catalog):
        if word in function.body.lower() and (tie := _tie(catalog, function, wanted)) is not False:
            is_certain = bool(tie) and _runs(catalog, function, is_called)
            yield Use(function.origin.location, f"the function `{function.name}`", is_certain)


def callers(catalog: Catalog, called: Name, is_called: Callable[[Name], bool]) -> Iterator[Use]:
    for function in _functions(catalog):
        if called in map(table_named, names_called(without_comments(function.body))):
            is_certain = _runs(catalog, function, is_called)
            yield Use(function.origin.location, f"the function `{function.name}`", is_certain)


def _functions(catalog: Catalog) -> Iterator[Function]:
    return (function for named in catalog.functions.values() for function in named.values())


def _tie(catalog: Catalog, function: Function, wanted: Wanted) -> bool | None:
    steps = steps_of(function)
    if steps is None:
        return None if ties(without_comments(function.body), wanted) is not False else False
    texts = [" ".join((step.text, *(v for v in step.variables if "." in v))) for step in steps]
    table = catalog.relation(wanted.table)
    triggers = table.triggers.values() if table and wanted.column else ()
    if any(trigger.enabled and trigger.function == function.name for trigger in triggers):
        fields = {f"{row}.{wanted.column}".lower() for row in ("new", "old")}
        if any(_names_any(text, fields) for text in texts):
            # One that serves several tables may ask which it is on.
            return None if "tg_table_name" in function.body.lower() else True
    variables = {*function.parameters, *(name for step in steps for name in step.variables)}
    found = {ties(text, wanted) for text in texts}
    is_safe = wanted.column in variables or any(step.kind == "try" for step in steps)
    return True if True in found and not is_safe else None if found - {False} else False


def _names_any(text: str, names: set[str]) -> bool:
    words = "".join(c if c.isalnum() or c in "_." else " " * (c != '"') for c in text.lower())
    return not names.isdisjoint(words.split())


def _runs(catalog: Catalog, function: Function, is_called: Callable[[Name], bool]) -> bool:
    relations = catalog.relations.values()
    roots = [f"{t.function.sql}()" for r in relations for t in r.triggers.values() if t.enabled]
    roots += (f"{p.using} {p.check}" for r in relations for p in r.policies.values())
    roots += (f"{name.sql}()" for name in catalog.functions if is_called(table_named(name)))
    return any(f.name == function.name for f in functions_called(catalog, " ".join(roots)))
