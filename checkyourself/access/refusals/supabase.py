"""The queries of one file that its Supabase database refuses, in whatever order the SQL ran."""

from collections.abc import Iterator

from checkyourself.access.browser.liveness import is_rendered
from checkyourself.access.clients.audience import audience_of
from checkyourself.access.clients.query import ANY
from checkyourself.access.clients.usage import bucket_queries
from checkyourself.access.refusals.definitions import Definitions
from checkyourself.access.refusals.policies import refused_by_policies
from checkyourself.access.refusals.refusal import Refusal, Why
from checkyourself.access.refusals.requests import Request, requests_in
from checkyourself.access.refusals.sign_ups import refused_sign_ups
from checkyourself.database.buckets import buckets_named
from checkyourself.database.catalog import STORAGE_OBJECTS
from checkyourself.database.databases import Database, client_outcomes
from checkyourself.database.generated_types import typed_tables
from checkyourself.database.sql.script import without_comments
from checkyourself.database.supabase import queried_tables
from checkyourself.database.uses.files import is_running, is_script
from checkyourself.database.uses.supabase import CALLS
from checkyourself.database.uses.undefined import undefined_in
from checkyourself.languages.files import file_info
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import CODE
from checkyourself.vocabulary.tables import is_bookkeeping, is_counter, may_be_content

# The generated types show whether the hosted database has these.
_TYPED = (Why.COLUMN, Why.RELATION)


def refused_queries(project: Project) -> Iterator[Refusal]:
    """With two databases, nothing says which of them a client talks to."""
    if len(client_outcomes(project)) == 1:
        found = [r for path in project.containing(CALLS, CODE) for r in _refused_in(project, path)]
        # A column that a migration took away has rules of its own.
        steps = (known.removal for known in undefined_in(project)) if found else ()
        removed = {(step.table.name, step.column) for step in steps if step}
        yield from (refusal for refusal in found if (refusal.table, refusal.name) not in removed)
        yield from _uploads(project, client_outcomes(project)[0])
        for refusal in refused_sign_ups(project, client_outcomes(project)[0]):
            yield refusal._replace(is_minor=not _is_all_in_sql(project))


def _uploads(project: Project, outcomes: tuple[Database, ...]) -> Iterator[Refusal]:
    """To a bucket that the SQL makes, and for which it lacks a policy that they need."""
    if any(database.catalog.doubts for database in outcomes):
        return
    for name, bucket in outcomes[0].catalog.buckets.items():
        objects = (database.catalog.relations[STORAGE_OBJECTS] for database in outcomes)
        policies = (policy for table in objects for policy in table.policies.values())
        allowed = {p.command for p in policies if name in (buckets_named(p) or [name])}
        if "all" in allowed or allowed >= {"insert", "select"}:
            continue
        why = Why.NO_FILE_READ if "insert" in allowed else Why.NO_UPLOADS
        for query in bucket_queries(project, name):
            path, offset = query.location.path, query.offset
            is_upload = "insert" in query.commands and ANY not in query.written and offset >= 0
            if why is Why.NO_FILE_READ and query.command != "upsert":
                continue
            if is_upload and file_info(project, path).runs_in_browser(offset):
                found = Refusal(why, name, "insert", query.location)
                found = found._replace(
                    by=bucket.origin.location, is_minor=not _is_all_in_sql(project)
                )
                yield from [found] if audience_of(project, path, offset) else ()


@fact
def _refused_in(project: Project, path: str) -> tuple[Refusal, ...]:
    if not is_running(project, path) or is_script(project, path):
        return ()
    try:
        requests = list(requests_in(project, path))
        return tuple(found for one in requests for found in _refusals(project, one, requests))
    except RecursionError:
        return ()


def _refusals(project: Project, request: Request, others: list[Request]) -> Iterator[Refusal]:
    likeliest, *rest = client_outcomes(project)[0]
    found = list(dict.fromkeys(_in_database(project, likeliest, request, others)))
    for database in rest if found else ():
        same = {refusal[:6] for refusal in _in_database(project, database, request, others)}
        found = [refusal for refusal in found if refusal[:6] in same]
    if found and _runs(project, request):
        for refusal in found:
            is_confirmed = refusal.why in _TYPED and refusal.table in typed_tables(project)
            is_sure = is_confirmed or refusal.why is Why.RECURSION or _is_all_in_sql(project)
            yield refusal._replace(
                is_minor=not is_sure or _is_dispensable(request, refusal, others)
            )


def _runs(project: Project, request: Request) -> bool:
    path, offset = request.start.path, request.start.start
    is_dropped = file_info(project, path).runs_in_browser(offset) and not is_rendered(request.start)
    return not is_dropped and bool(audience_of(project, path, offset))


def _in_database(
    project: Project, database: Database, request: Request, others: list[Request]
) -> Iterator[Refusal]:
    catalog = database.catalog
    definitions = Definitions(project, catalog, _text_of(project, database.files))
    table = definitions.table(request.table)
    unread = (project.text(doubt.origin.path) for doubt in catalog.doubts)
    if table and not any(request.table.encode() in text for text in unread):
        yield from definitions.refusals(request, table)
        yield from refused_by_policies(project, catalog, request, table, others)


@fact
def _text_of(project: Project, files: tuple[str, ...]) -> str:
    return "\n".join(without_comments(project.text(path).decode()) for path in files).lower()


@fact
def _is_all_in_sql(project: Project) -> bool:
    """A table or a column that no SQL makes shows that the database is also changed by hand."""
    relations = client_outcomes(project)[0][0].catalog.relations.values()
    made = {r.name.name: r for r in relations if r.origin.path}
    return made.keys() >= queried_tables(project) and all(
        name in made
        and (made[name].kind != "table" or typed.columns.keys() <= made[name].columns.keys())
        for name, typed in typed_tables(project).items()
    )


def _is_dispensable(request: Request, refusal: Refusal, others: list[Request]) -> bool:
    """A log, a count of views, or a first try that has a second after it."""
    is_log = is_bookkeeping(request.table) and not may_be_content(request.table)
    names = [field.text for field in request.fields]
    is_count = request.command == "update" and bool(names) and all(map(is_counter, names))
    later = (other for other in others if other.start.start > request.start.start)
    has_fallback = refusal.why in _TYPED and any(
        (other.table, other.command) == (request.table, request.command)
        and other.shares_function(request)
        for other in later
    )
    return is_log or is_count or has_fallback
