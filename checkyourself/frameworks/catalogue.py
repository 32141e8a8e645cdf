"""Every framework that is followed, and the entry points that they find."""

from collections.abc import Iterator

from checkyourself.dataflow.effects import Site
from checkyourself.frameworks import (
    astro,
    cloudflare,
    convex,
    django,
    expo,
    firebase,
    graphql,
    nest,
    netlify,
    nextjs,
    nuxt,
    preflight,
    react_router,
    routers,
    sveltekit,
    tanstack,
    trpc,
    vercel,
)
from checkyourself.frameworks.chain import Entry
from checkyourself.project.facts import Project, fact, kept_fact

# Each has `files(project)` and `entries(project, path)`.
_FRAMEWORKS = (
    *(nextjs, sveltekit, react_router, nuxt, astro, firebase, netlify, vercel, cloudflare),
    *(routers, trpc, nest, django, convex, graphql, tanstack, expo),
)
# These count their registrations apart from the analysis. The others' are files and exports.
_COUNTING = (routers, trpc, nest, django, convex)


@kept_fact
def _frameworks_by_file(project: Project) -> dict[str, tuple[int, ...]]:
    found: dict[str, dict[int, None]] = {}
    for number, framework in enumerate(_FRAMEWORKS):
        for path in framework.files(project):
            found.setdefault(path, {})[number] = None
    return {path: tuple(found[path]) for path in sorted(found)}


@fact
def _frameworks_of(project: Project, path: str) -> tuple[int, ...]:
    return _frameworks_by_file(project).get(path, ())


def entry_files(project: Project) -> tuple[str, ...]:
    """The files that may declare entry points."""
    return tuple(_frameworks_by_file(project))


def entries_in(project: Project, path: str) -> Iterator[Entry]:
    """Raises RecursionError if the code nests too deeply to follow."""
    for number in _frameworks_of(project, path):
        yield from map(preflight.apart, _FRAMEWORKS[number].entries(project, path))


def unreached(project: Project) -> list[Site]:
    """What is written like an entry point's registration, and did not lead to one."""
    return sorted({site for framework in _COUNTING for site in framework.unreached(project)})
