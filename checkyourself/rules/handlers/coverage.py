"""What was examined, and what could not be."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers, entry_files
from checkyourself.access.harms import doubts, excused
from checkyourself.access.shared_checks import with_benefit_of_doubt
from checkyourself.access.sites import first_line
from checkyourself.access.ties import is_open
from checkyourself.access.unread import is_bundle_in_use, unread_code
from checkyourself.database.databases import client_databases
from checkyourself.database.files import sql_folders
from checkyourself.database.firebase.rulesets import rulesets
from checkyourself.dataflow.effects import QUERIES, Action, Effect
from checkyourself.frameworks.catalogue import unreached
from checkyourself.languages.bundles import why_unparsed
from checkyourself.languages.files import file_info
from checkyourself.languages.importers import unparsed_files
from checkyourself.model.coverage import Absent, Examined, Missing, Observation, Skipped
from checkyourself.model.wording import counted, first_few
from checkyourself.project.facts import DEPENDENCIES, Project
from checkyourself.project.paths import Role
from checkyourself.project.roles import default_role
from checkyourself.project.stack import is_understood, technologies
from checkyourself.rules.checks import file_check, survey
from checkyourself.rules.handlers.access_rules import NO_AUTH
from checkyourself.rules.handlers.inputs import SINK

_SURFACES = ("S04", "S05", "S09")
# Servers whose every handler is registered in code, so that finding none means missing them.
_ROUTERS = (
    *("Express", "Hono", "Fastify", "Koa", "NestJS", "tRPC", "FastAPI", "Flask", "Django"),
    *("Convex", "GraphQL server"),
)
_FOLLOWED = (
    *_ROUTERS,
    *("Next.js", "Nuxt", "SvelteKit", "Remix", "React Router", "TanStack Start", "Astro"),
    *("Firebase Functions", "Django REST framework"),
)
_SHOWN = 3
_UNDEFINED = ", since no definition of their table was found"
_BY_NAME = ", since only names suggest it"
_NONE = "since no request handler was found"


@file_check(NO_AUTH, SINK, select=entry_files, derived=True)
def unreadable_handlers(project: Project, path: str) -> Iterator[Skipped]:
    for unread in unread_code(project, path):
        yield Skipped(unread.path, f"not understood: {unread.reason}", _SURFACES, *unread.lines)


@file_check(NO_AUTH, SINK, select=unparsed_files)
def bundles(project: Project, path: str) -> Iterator[Skipped]:
    """A library's bundle is a dependency like any other. The app's own holds its interface."""
    if is_bundle_in_use(project, path):
        is_own = default_role(project, path) is Role.SHIPPED
        surfaces = (
            ("S03",) if is_own and file_info(project, path).ships_to_browser else DEPENDENCIES
        )
        yield Skipped(path, f"left out: {why_unparsed(project, path)}", surfaces, line=1)


def _count(handlers: list[Handler]) -> str:
    return counted(len(handlers), "request handler")


def _missing(surface: str, start: str, handlers: list[Handler], end: str = "") -> Missing:
    """The handlers are named between `start` and `end`."""
    labels = tuple(handler.label for handler in handlers)
    return Missing(surface, f"{start} {first_few(labels, _SHOWN)}{end}", labels)


@survey
def handlers(project: Project) -> Iterator[Observation]:
    found = [with_benefit_of_doubt(project, handler) for handler in all_handlers(project)]
    gaps = list(missed_handlers(project, found))
    missed = tuple(str(first_line(project, site)) for site in unreached(project))
    yield from (Missing(surface, text, missed) for text in gaps for surface in _SURFACES)
    if found:
        yield from _examined(project, found)
    elif not gaps:
        yield from _no_handlers(project)
    yield from _opaque(project, found)
    yield from _untold(project, found)
    yield from _isolation(project, found)
    yield from _limits(project, found)
    yield from _models(project, found)


def missed_handlers(project: Project, found: list[Handler]) -> Iterator[str]:
    """The handlers that there are, or must be, and that were not examined."""
    for name in technologies(project, "server"):
        if name not in _FOLLOWED:
            yield f"A review of the {name} request handlers, which the scan cannot follow"
        elif name in _ROUTERS and not any(_is_of(name, handler) for handler in found):
            yield f"A review of the {name} request handlers, since none could be found"
    if missed := unreached(project):
        places = first_few([str(first_line(project, site)) for site in missed], _SHOWN)
        yield f"A review of {counted(len(missed), 'route')} that could not be followed, at {places}"


def _is_of(technology: str, handler: Handler) -> bool:
    """One router may stand on another, as NestJS does on Express. These two stand on none."""
    return technology not in ("Convex", "GraphQL server") or technology.startswith(
        handler.framework
    )


def _no_handlers(project: Project) -> Iterator[Observation]:
    if is_understood(project) and not technologies(project, "server"):
        yield Absent("S04", "The project has no request handlers")
    else:
        yield Missing("S04", f"Which API the app calls, and how that checks its input, {_NONE}")
    yield Missing("S05", f"How users sign in and what turns strangers away, {_NONE}")
    yield Missing("S09", f"Who might attack the app and what stops each attempt, {_NONE}")


def _examined(project: Project, found: list[Handler]) -> Iterator[Observation]:
    checked = sum(handler.anywhere.checked for handler in found)
    yield Examined("S04", f"{_count(found)}, for webhooks, payments, uploads and stored fields")
    yield Examined("S05", f"{_count(found)}, of which {checked} check the caller")
    yield Examined(
        "S09", f"{_count(found)}, for request values that reach SQL, shells, files or URLs"
    )
    if unsure := [handler for handler in found if doubts.rests_on_doubt(project, handler)]:
        advice = " checks the caller. If it does, name it under `guards` in the config"
        yield _missing("S05", "Whether the code before", unsure, advice)


def _opaque(project: Project, found: list[Handler]) -> Iterator[Observation]:
    """For each surface, the first opaque effect that could change its answer."""
    unsure: dict[str, list[tuple[Handler, Effect]]] = {}
    for handler in found:
        for effect in handler.doing(Action.OPAQUE):
            for surface in _surfaces_in_doubt(handler, effect):
                unsure.setdefault(surface, []).append((handler, effect))
    for surface, places in unsure.items():
        effect = places[0][1]
        what = f"`{effect.target.rpartition('.')[2]}`" if effect.target else "the code"
        reaching = list({handler.label: handler for handler, _ in places}.values())
        why = f": {what} at {first_line(project, effect.site)} {effect.opacity}"
        yield _missing(surface, "A review of", reaching, why)


def _surfaces_in_doubt(handler: Handler, effect: Effect) -> Iterator[str]:
    if is_open(effect):
        yield "S05"
    if doubts.may_reach_others_rows(handler, effect):
        yield "S07"
    if doubts.may_inject(effect):
        yield "S09"


def _untold(project: Project, found: list[Handler]) -> Iterator[Observation]:
    if some := [handler for handler in found if doubts.shows_unknown_rows(project, handler)]:
        yield _missing("S05", "Whether anyone may see the rows of", some, _UNDEFINED)
    if some := [handler for handler in found if doubts.changes_unknown_rows(project, handler)]:
        yield _missing("S07", "Whether any user may change the rows of", some, _UNDEFINED)
    if some := [handler for handler in found if excused.excused_for_strangers(project, handler)]:
        yield _missing("S05", "Whether strangers may read or write rows through", some, _BY_NAME)
    if some := [handler for handler in found if excused.excused_for_users(project, handler)]:
        yield _missing("S07", "Whether any user may reach others' rows through", some, _BY_NAME)
    if some := list(filter(doubts.fetches_through_own_client, found)):
        yield _missing("S09", "Whether your own client vets the address that is given to", some)
    if some := list(filter(doubts.runs_untraced_text, found)):
        yield _missing(
            "S09", "Whether a caller can write the stored or converted text run by", some
        )


def _isolation(project: Project, found: list[Handler]) -> Iterator[Observation]:
    checked = (handler for handler in found if handler.anywhere.checked)
    if querying := [h for h in checked if any(effect.privileged for effect in h.doing(*QUERIES))]:
        yield Examined(
            "S07",
            f"{_count(querying)} that query data for a caller, for ids taken from the request",
        )
    elif _keeps_users_apart_in_code(project):
        yield Missing(
            "S07",
            "A test that one user cannot read or change another's records, since no request "
            "handler was seen to query data for a signed-in caller",
        )


def _keeps_users_apart_in_code(project: Project) -> bool:
    """Whether it stores data, with no row security or Firebase rules to do that job."""
    stores = technologies(project, "database")
    if "Supabase" in stores or client_databases(project) or rulesets(project):
        return False
    return bool(stores or sql_folders(project))


def _limits(project: Project, found: list[Handler]) -> Iterator[Observation]:
    if costly := [h for h in found if h.doing(Action.LLM, Action.PASSWORD_TEST)]:
        yield Examined(
            "S15", f"{_count(costly)} that test a password or call a paid model, for rate limits"
        )
    if not costly or any(name not in _FOLLOWED for name in technologies(project, "server")):
        yield Missing(
            "S15",
            "Where sign-in, mail and paid calls are limited for each caller, such as in the "
            "settings of your host or sign-in provider, and how fast the busiest pages answer",
        )


def _models(project: Project, found: list[Handler]) -> Iterator[Observation]:
    if calling := [handler for handler in found if handler.doing(Action.LLM)]:
        yield Examined(
            "S19",
            f"{_count(calling)} that call a model, for who may call it and where its answer goes",
        )
        if some := list(filter(doubts.may_lend_model, calling)):
            yield _missing(
                "S19", "Whether strangers can call a model at your expense through", some
            )
    elif used := technologies(project, "ai"):
        yield Missing(
            "S19",
            f"Where {', '.join(used)} is called, since no request handler was seen to call it",
        )
    else:
        yield Absent("S19", "No request handler calls a model, and no model SDK is installed")
