"""Which handlers a change can reach, and whether they still do the same."""

from collections.abc import Collection, Hashable

from checkyourself.access.dependents import dependents
from checkyourself.access.handlers import entry_files
from checkyourself.dataflow.effects import Field, Handler, Site, Step
from checkyourself.frameworks import file_routes, nest_guards, routers
from checkyourself.frameworks.setup import setup_files
from checkyourself.languages.lowered import is_python
from checkyourself.project.facts import Project
from checkyourself.project.paths import COMPONENT, SCRIPT
from checkyourself.project.regex import Regex

# Files that decide what an import means, or which framework serves a file.
_SETTINGS = Regex(
    r"^\.\./|\.toml$|(?:^|/)(?:package|[tj]sconfig[\w.]*|deno|import_map|vercel|firebase)\.json$"
    r"|(?:^|/)nuxt\.config\.ts$"
)
_HOOKS = Regex(
    r"(?:^|/)(?:(?:hooks|\+layout)\.server(?:/index)?\.\w+$|server/(?:middleware|utils)/"
    r"|_middleware\.\w+$)"
)
_MIDDLEWARE = Regex(r"((?:.*?/)??)(?:middleware|proxy)(?:/index)?\.\w+")


def reached_entries(head: Project, base: Project, changed: Collection[str]) -> set[str]:
    """At least the entry files whose handlers are followed through something that changed."""
    scripts = [path for path in changed if path.endswith((*SCRIPT, *COMPONENT))]
    deleted = [path for path in scripts if not head.exists(path)]
    using = dependents(head, base, scripts) | dependents(base, head, deleted)
    return _entries_behind(head, changed, using) | _entries_behind(base, changed, using)


def _entries_behind(project: Project, changed: Collection[str], using: set[str]) -> set[str]:
    entries = set(entry_files(project))
    if any(_is_setting(project, path) for path in changed):
        return entries
    if any(_runs_first(project, path) for path in using):
        return entries
    reached = set(filter(is_python, entries)) if any(map(is_python, changed)) else set()
    if not using.isdisjoint(setup_files(project)):
        reached.update(routers.files(project))
    return reached | (using & entries)


def _is_setting(project: Project, path: str) -> bool:
    extended = path.endswith(".json") and b"compilerOptions" in project.text(path)
    return extended or bool(_SETTINGS.search(path))


def _runs_first(project: Project, path: str) -> bool:
    """Whether a framework runs it before handlers that do not import it."""
    if found := _MIDDLEWARE.fullmatch(path):
        routes = tuple(found[1] + folder for folder in ("app/", "src/app/", "pages/", "api/"))
        if any(other.startswith(routes) for other in project.paths):
            return True
    return bool(_HOOKS.search(path)) or any(
        project.contains(path, words)
        for words in (nest_guards.RUNS_FIRST, file_routes.ROUTE_MIDDLEWARE)
    )


def behaviour(handler: Handler) -> Hashable:
    """The handler without its offsets, which any edit above it would move."""
    offsets = (offset for step in handler.steps for offset in (step.site.start, step.case))
    rank = {offset: n for n, offset in enumerate(dict.fromkeys((0, *offsets)))}

    def site(at: Site) -> Site:
        return at._replace(start=0, end=0)

    def field(of: Field) -> Field:
        origins = (o._replace(query=rank.get(o.query, -1)) for o in of.origins)
        return of._replace(origins=frozenset(origins))

    def step(one: Step) -> Step:
        return one._replace(
            site=site(one.site)._replace(start=rank[one.site.start]),
            keys=tuple(map(field, one.keys)),
            values=tuple(map(field, one.values)),
            trail=tuple(map(site, one.trail)),
            case=rank[one.case],
        )

    return handler._replace(site=site(handler.site), steps=tuple(map(step, handler.steps)))
