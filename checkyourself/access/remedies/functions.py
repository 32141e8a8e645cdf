"""Keeps strangers from a function that skips row security, and lets its callers go on."""

from collections.abc import Callable, Iterator

from checkyourself.access.clients.in_sql import definers_calling
from checkyourself.access.clients.query import ME, Query
from checkyourself.access.clients.usage import function_queries
from checkyourself.access.remedies.admins import admins_of
from checkyourself.access.remedies.intent import ADMIN, VISITOR, callers_of
from checkyourself.access.remedies.outcome import places, unseen_app
from checkyourself.access.remedies.statements import ROLES, regrants, signature, without_grants
from checkyourself.database.catalog import SIGNED_IN, Function, holds
from checkyourself.database.databases import Database
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.grammar import quoted
from checkyourself.database.sql.script import split_script
from checkyourself.database.tools import forward_sql
from checkyourself.model.finding import Remedy
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_SERVICE = ("service_role", "execute", "")
_CREATE = Regex(r"(?i)create\s+(?:or\s+replace\s+)?function\b")
_ALTER = Regex(r"(?is)alter\s+function\s.*?\)\s*(?!\s|owner\b|rename\b|set\s+schema\b)")
_BEGIN = Regex(r"(?is)--[^\n]*|/\*.*?\*/|'[^']*'|(\bbegin\b)")
_NARROW_PATH = Regex(r"(?i)search_path\b(?![^\n]*public)")
_WORD = Regex(r"\w+")
# Server code and the database's own jobs have neither role.
_IS_CLIENT = "auth.jwt() ->> 'role' in ('anon', 'authenticated')"


def close_function(
    project: Project, database: Database, function: Function, is_open: Callable[[Function], bool]
) -> Remedy:
    """`is_open` says whether a version of it would still be reported."""
    calls = [
        q for q in function_queries(project, database.catalog, function) if callers_of(project, q)
    ]
    if not calls:
        summary = f"Let only server code call `{function.name}`. No page of the app does."
        return _regranted(Remedy(summary, caveat=unseen_app(project)), function, ROLES)
    guards = list(_guards(project, database, function, calls))
    for test, whom, caveat in guards:
        guarded = _with_guard(function, test)
        remedy = _replacing(project, database, function, guarded) if guarded else None
        if (
            guarded
            and remedy
            and not is_open(guarded._replace(grants=_grants(function, ROLES[:2])))
        ):
            summary = f"Make `{function.name}` refuse all but {whom}, as at {places(calls)}."
            return _regranted(remedy._replace(summary=summary, caveat=caveat), function, ROLES[:2])
    return Remedy(
        obstacle=f"Revoking it would break {places(calls)}. Who may call it, and for what? "
        "Test `auth.uid()` in it before it acts, with `is distinct from`: `<>` gives NULL for a "
        "visitor, and NULL raises nothing. If users must not choose its arguments, call it from a "
        "server with the service key, and then revoke it."
    )


def _grants(function: Function, revoked: tuple[str, ...]) -> frozenset[tuple[str, str, str]]:
    """Those who had it only through `public`, and are to keep it, get a grant of their own."""
    kept = ((role, "execute", "") for role in (SIGNED_IN, _SERVICE[0]) if role not in revoked)
    left = without_grants(function.grants, revoked, "execute")
    return left.union(grant for grant in kept if holds(function.grants, *grant))


def _regranted(remedy: Remedy, function: Function, revoked: tuple[str, ...]) -> Remedy:
    name, before, after = signature(function), function.grants, _grants(function, revoked)
    return remedy._replace(
        statements=(*remedy.statements, *regrants(name, before, after, [])),
        undo=(*remedy.undo, *regrants(name, after, before, [])),
    )


def _guards(
    project: Project, database: Database, function: Function, calls: list[Query]
) -> Iterator[tuple[str, str, str]]:
    """Each refusal that none of its callers meets, with whom it lets in."""
    callers = {query: callers_of(project, query) for query in calls}
    if definers_calling(database.catalog, function) or any(VISITOR in c for c in callers.values()):
        return
    of_users = [query for query in calls if callers[query] != [ADMIN]]
    admins = admins_of(project, database.catalog) if len(of_users) < len(calls) else None
    if len(of_users) < len(calls):
        declared = set(_WORD.findall(function.body.lower().partition("begin")[0]))
        if not admins or expression(admins.test).names() & {*function.parameters, *declared}:
            return
    no_admin = [f"({admins.test}) is not true"] if admins else []
    caveat = admins.caveat if admins else ""
    if not of_users:
        yield no_admin[0], "administrators", caveat
        return
    for name, kind in zip(function.parameters, function.types, strict=False):
        if all(dict(query.values).get(name) == ME for query in of_users):
            other = (
                f"{quoted(name)} is distinct from auth.uid(){'' if kind == 'uuid' else '::text'}"
            )
            whom = f"the user whom `{name}` names" + ", and administrators" * bool(admins)
            yield " and ".join((other, *no_admin)), whom, caveat


def _with_guard(function: Function, test: str) -> Function | None:
    start = next((found.end() for found in _BEGIN.finditer(function.body) if found[1]), None)
    if function.language != "plpgsql" or start is None:
        return None
    guard = (
        f"\n  if {_IS_CLIENT}\n    and {test} then\n"
        "    raise exception 'Not allowed' using errcode = 'insufficient_privilege';\n  end if;"
    )
    return function._replace(body=function.body[:start] + guard + function.body[start:])


def _replacing(project: Project, database: Database, old: Function, new: Function) -> Remedy | None:
    """Its own statement with another body. That resets its settings, so later ones are repeated."""
    name = old.name.name.lower()
    later = database.files[database.files.index(old.origin.path) :]
    naming = (path for path in later if name.encode() in project.text(path).lower())
    statements = [
        (path, line, sql)
        for path in naming
        for line, sql in split_script(forward_sql(project, path))
    ]
    place = old.origin.path, old.origin.span[0]
    at = next((n for n, found in enumerate(statements) if found[:2] == place), None)
    if at is None:
        return None
    source = statements[at][2]
    header, found, _ = source.partition(old.body)
    start = _CREATE.match(source)
    if not (start and found and header.endswith("$") and name in header.lower()):
        return None
    settings = [
        f"{sql};"
        for *_, sql in statements[at + 1 :]
        if _ALTER.match(sql) and name in _WORD.findall(sql.lower().partition("(")[0])
    ]
    if "is not true" in new.body and _NARROW_PATH.search(
        " ".join((source.replace(old.body, ""), *settings))
    ):
        return None
    source = f"create or replace function{source[start.end() :]};"
    return Remedy("", (source.replace(old.body, new.body), *settings), (source, *settings))
