"""The project's databases: which SQL builds each, and the catalogue that results."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.catalog import Catalog
from checkyourself.database.files import SQL, Folder, sql_folders
from checkyourself.database.generated_types import add_typed_columns
from checkyourself.database.orders import Order, orders
from checkyourself.database.replay.run import replay
from checkyourself.database.supabase import (
    Settings,
    queried_tables,
    settings,
    supabase_roots,
    uses_supabase,
)
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.manifests import packages
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies, languages, technologies
from checkyourself.project.technologies import READ_IN_DEPTH

# SQL with any of these was written for clients that query it directly.
_FOR_CLIENTS = Keywords(
    *("auth.uid()", "auth.role()", "auth.jwt()", '"auth"."uid"', "to anon", 'to "anon"'),
    *("to authenticated", 'to "authenticated"'),
    ignore_case=True,
)
_FOR_SUPABASE = Keywords("supabase", "auth.users", "storage.objects", ignore_case=True)
_PLATFORM_TABLES = Keywords("auth.users", '"auth"."users"', "storage.objects", ignore_case=True)
# SQL that brings its own roles, accounts or idea of the caller is for some other host.
_SELF_HOSTED = Keywords(
    *("nologin", "with login", "login password", "create role anon", "create role authenticated"),
    *("create schema auth", 'create schema "auth"', "exists auth;", 'exists "auth";'),
    *("current_setting('app", "auth.user_id()", "pg_session_jwt"),
    ignore_case=True,
)
_OTHER_DIALECT = Keywords(
    *("auto_increment", "autoincrement", "engine=", "engine =", "table `", "exists `", "[dbo]"),
    ignore_case=True,
)
_POSTGRES = Keywords(" uuid ", " uuid,", "timestamptz", "jsonb", ignore_case=True)
_POLICY = Keywords("create policy", ignore_case=True)
_ROW_SECURITY = Keywords("row level security", "create policy", ignore_case=True)
_TABLE = Regex(rb'(?i)\btable\s+(?:if\s+(?:not\s+)?exists\s+)?(?:"?public"?\.)?"?(\w+)')
_SERVER_ONLY = Settings(schemas=(), auto_grant=False)


class Plan(NamedTuple):
    # Where its `supabase/` folder is, as a prefix, or else the folder of its migrations.
    root: str
    folders: tuple[Folder, ...]
    settings: Settings
    # Whether browsers query it, so that its own rules are all that guard it.
    has_clients: bool


class Database(NamedTuple):
    root: str
    files: tuple[str, ...]
    settings: Settings
    has_clients: bool
    catalog: Catalog
    # It needs loose scripts to have run against the order that their names suggest.
    is_unlikely: bool = False


# One database after each order of its SQL, the likeliest first.
Outcomes = tuple[Database, ...]


@fact
def client_databases(project: Project) -> tuple[Database, ...]:
    return tuple(outcomes[0] for outcomes in client_outcomes(project))


@fact
def client_outcomes(project: Project) -> tuple[tuple[Database, ...], ...]:
    """Each database that clients query, after each order of its SQL, the likeliest first."""
    return tuple(_replayed(project, plan) for plan in _plans(project) if plan.has_clients)


@fact
def databases(project: Project) -> tuple[Database, ...]:
    """Those that clients query, and those built by PostgreSQL migrations that a person wrote."""
    return tuple(_replayed(project, plan)[0] for plan in _plans(project))


def paired_outcomes(base: Project, head: Project) -> Iterator[tuple[Outcomes, Outcomes]]:
    """Each database on both sides of a change. SQL that clients reach on one side counts on both.

    A side that has none of its SQL has an empty database.
    """
    olds, news = ({p.root: p for p in _plans(side) if p.has_clients} for side in (base, head))
    gone, added = olds.keys() - news.keys(), news.keys() - olds.keys()
    if len(gone) == len(added) == 1:
        olds[added.pop()] = olds.pop(gone.pop())
    for root in sorted(olds | news):
        plans = [side[root] for side in (olds, news) if root in side]
        yield _as_taught(base, plans[0], plans), _as_taught(head, plans[-1], plans)


def _as_taught(project: Project, plan: Plan, both: list[Plan]) -> Outcomes:
    paths = {folder.path for each in both for folder in each.folders}
    folders = tuple(folder for folder in sql_folders(project) if folder.path in paths)
    auto_grant = any(each.settings.auto_grant for each in both)
    found = settings(project, plan.root)._replace(auto_grant=auto_grant)
    return _replayed(project, plan._replace(folders=folders, settings=found))


@fact
def _plans(project: Project) -> tuple[Plan, ...]:
    roots = supabase_roots(project) or ("",)
    shared: dict[str, list[Folder]] = {}
    plans = []
    for folder in sql_folders(project):
        if _is_for_clients(project, folder):
            around = [root for root in roots if f"{folder.path}/".startswith(root)]
            shared.setdefault(max(around or roots[:1], key=len), []).append(folder)
        elif folder.migrations and not (
            folder.generator or _holds(project, folder, _OTHER_DIALECT)
        ):
            plans.append(Plan(folder.path, (folder,), _SERVER_ONLY, False))
    for root, folders in shared.items():
        found = settings(project, root)
        if not uses_supabase(project) and not any(_assumes_supabase(project, f) for f in folders):
            found = found._replace(auto_grant=False)
        plans.append(Plan(root, tuple(folders), found, True))
    return tuple(plans)


def _is_for_clients(project: Project, folder: Folder) -> bool:
    if "supabase" in folder.path.split("/") and not folder.generator:
        return True
    if _holds(project, folder, _FOR_CLIENTS):
        return True
    if not folder.generator and _builds_on_platform(project, folder):
        return True
    if not uses_supabase(project):
        return False
    if not folder.generator and (
        _says_supabase(project, folder) or _is_for_only_database(project, folder)
    ):
        return True
    known = queried_tables(project)
    if not folder.migrations or _holds(project, folder, _ROW_SECURITY):
        own = (f for f in sql_folders(project) if "supabase" in f.path.split("/"))
        known = known.union(*(_tables_named(project, path) for f in own for path in f.files))
    return bool(known) and any(known & _tables_named(project, path) for path in folder.files)


def _holds(project: Project, folder: Folder, keywords: Keywords) -> bool:
    return not set(project.containing(keywords, SQL)).isdisjoint(folder.files)


def _says_supabase(project: Project, folder: Folder) -> bool:
    is_named = any("supabase" in path.lower() for path in folder.files)
    return is_named or _holds(project, folder, _FOR_SUPABASE)


def _is_for_only_database(project: Project, folder: Folder) -> bool:
    """A PostgreSQL schema in a project with no other database. SQLite needs no dependency."""
    is_only = technologies(project, "database") == ("Supabase",)
    is_only = is_only and READ_IN_DEPTH.issuperset(languages(project))
    return is_only and _holds(project, folder, _POSTGRES)


def _builds_on_platform(project: Project, folder: Folder) -> bool:
    """Whether it uses Supabase's own tables, or has policies and no server beside it."""
    is_alone = _holds(project, folder, _POLICY) and not languages(project) and not packages(project)
    is_built_on = is_alone or _holds(project, folder, _PLATFORM_TABLES)
    return is_built_on and not project.containing(_SELF_HOSTED, SQL)


def _assumes_supabase(project: Project, folder: Folder) -> bool:
    """Whether SQL for clients counts on Supabase's grants, where nothing else names it."""
    is_neon = any("neon" in name for name in dependencies(project))
    is_elsewhere = is_neon or bool(project.containing(_SELF_HOSTED, SQL))
    return not is_elsewhere or _holds(project, folder, _FOR_SUPABASE)


@fact
def _tables_named(project: Project, path: str) -> frozenset[str]:
    names = {name.decode() for name in _TABLE.findall(project.text(path))}
    return frozenset(names | {name.lower() for name in names})


@fact
def _replayed(project: Project, plan: Plan) -> tuple[Database, ...]:
    found = tuple(_outcome(plan, order) for order in orders(project, plan.folders))
    for database in found if plan.has_clients else ():
        add_typed_columns(project, database.catalog)
    return found


def _outcome(plan: Plan, order: Order) -> Database:
    catalog, settings = replay(order.scripts, plan.settings.auto_grant), plan.settings
    if catalog.served and plan.has_clients:
        settings = settings._replace(schemas=tuple(catalog.served))
    files = tuple(script.path for script in order.scripts)
    return Database(plan.root, files, settings, plan.has_clients, catalog, order.is_unlikely)
