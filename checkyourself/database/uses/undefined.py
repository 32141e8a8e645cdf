"""Calls through a Supabase client to what the repository does not define."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.catalog import NOWHERE, Catalog
from checkyourself.database.databases import client_databases
from checkyourself.database.generated_types import TYPES
from checkyourself.database.migrations.reading import steps_in
from checkyourself.database.migrations.steps import Do, Step
from checkyourself.database.supabase import queried_tables, uses_supabase
from checkyourself.database.uses.files import is_running, is_script
from checkyourself.database.uses.supabase import CALLS, Reference, references_in
from checkyourself.project.change import Change
from checkyourself.project.data import table, toml_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE, SCRIPT
from checkyourself.project.regex import Regex

_EDGE_FUNCTION = Regex(r"(?:.*/)?supabase/functions/([^/_.][^/]*)/[^/]+")
_CALLED = Regex(
    rb"""\.(?:rpc|invoke)(?:<[^()]*>)?\(\s*["'`]([\w-]+)|/functions/v1/([\w-]+)""", linear=True
)
_TYPED = Regex(rb"(?m)^ {6}\"?(\w+)\"?:")
_REMOVES = Keywords("drop column", "rename ", ignore_case=True)
# With more than this many tables undefined, and most of them, the schema is kept elsewhere.
_FEW = 3


class Undefined(NamedTuple):
    references: tuple[Reference, ...]
    # The step that took a column away.
    removal: Step | None = None


@fact
def edge_functions(project: Project) -> frozenset[str]:
    paths = (path for path in project.with_suffix(*SCRIPT) if "supabase/functions/" in path)
    names = {found[1] for path in paths if (found := _EDGE_FUNCTION.fullmatch(path))}
    return frozenset(names)


def removed_edge_functions(change: Change) -> Iterator[tuple[Reference, ...]]:
    """For each that the change deletes or renames, the head's calls to it."""
    if any("supabase/functions/" in path for path in change.paths):
        gone = edge_functions(change.base) - edge_functions(change.head)
        for name in sorted(gone - _entry_points(change.head) if gone else ()):
            if calls := _calls(change.head, "edge function", name):
                yield calls


def undefined_in(project: Project) -> Iterator[Undefined]:
    if not uses_supabase(project):
        return
    databases = client_databases(project)
    catalogs = [database.catalog for database in databases]
    called = frozenset().union(*(_names_called(project, path) for path in _clients(project)))
    names = {
        "edge function": called - edge_functions(project) if edge_functions(project) else set()
    }
    made = {r.name.name for c in catalogs for r in c.relations.values() if r.origin != NOWHERE}
    tables = queried_tables(project) - {name.name for c in catalogs for name in c.relations}
    if made and len(tables) <= max(_FEW, len(queried_tables(project) & made)):
        names["table"] = tables
        names["function"] = called - {name.name for c in catalogs for name in c.functions}
    files = [path for database in databases for path in database.files]
    for kind, suspects in names.items():
        for name in sorted(suspects):
            calls = _calls(project, kind, name)
            if calls and not _may_exist(project, calls[0], catalogs):
                yield Undefined(calls)
    for step in _removed_columns(project, files, catalogs):
        if calls := _calls(project, "table", step.table.name, step.column):
            yield Undefined(calls, step)


def _may_exist(project: Project, call: Reference, catalogs: list[Catalog]) -> bool:
    if call.kind == "edge function":
        return call.name.name in _entry_points(project)
    doubts = (doubt for catalog in catalogs for doubt in catalog.doubts)
    texts = (project.text(path) for path in {doubt.origin.path for doubt in doubts})
    is_unread = any(call.name.name.encode() in text for text in texts)
    return is_unread or bool(call.name.schema) or call.name.name in _typed(project)


def _removed_columns(project: Project, files: list[str], catalogs: list[Catalog]) -> list[Step]:
    paths = (path for path in files if project.contains(path, _REMOVES))
    steps = (step for path in paths for step in steps_in(project, path, "SQL"))
    last = {(s.table, s.column): s for s in steps if s.do in (Do.DROP_COLUMN, Do.RENAME_COLUMN)}
    return [
        step
        for (name, column), step in last.items()
        if (found := [r for catalog in catalogs if (r := catalog.relation(name))])
        and not any(column in relation.columns for relation in found)
        and not step.is_conditional
    ]


def _calls(project: Project, kind: str, name: str, column: str = "") -> tuple[Reference, ...]:
    words = [word.encode() for word in (name, column)]
    paths = (p for p in _clients(project) if all(word in project.text(p) for word in words))
    return tuple(
        found
        for path in paths
        for found in references_in(project, path)
        if (found.kind, found.name.name, found.column) == (kind, name, column)
        and (column or not found.is_embedded)
        and not is_script(project, path)
    )


@fact
def _clients(project: Project) -> tuple[str, ...]:
    return tuple(p for p in project.containing(CALLS, CODE) if is_running(project, p))


@fact
def _names_called(project: Project, path: str) -> frozenset[str]:
    return frozenset((a or b).decode() for a, b in _CALLED.findall(project.text(path)))


@fact
def _entry_points(project: Project) -> frozenset[str]:
    """The edge functions that `config.toml` finds somewhere else."""
    configs = (table(toml_of(project, path), "functions") for path in project.named("config.toml"))
    return frozenset(n for config in configs for n in config if table(config, n).get("entrypoint"))


@fact
def _typed(project: Project) -> frozenset[str]:
    texts = map(project.text, project.containing(TYPES, SCRIPT))
    return frozenset(name.decode() for text in texts for name in _TYPED.findall(text))
