"""Each version that a project installs, and whether production gets it."""

import posixpath
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from checkyourself.delivery.lockfiles import is_template, locks_of
from checkyourself.delivery.packages import npm_locks, python_locks
from checkyourself.delivery.packages.graph import Graph, Node, reached
from checkyourself.delivery.packages.versions import exact, rules_out
from checkyourself.delivery.yaml_tree import NotUnderstood
from checkyourself.languages.files import is_shipped, shipped
from checkyourself.model.advisory import NPM, PYPI
from checkyourself.project.data import json_of, strings, table, toml_of
from checkyourself.project.facts import Project, fact, kept_fact
from checkyourself.project.manifests import Package, packages, read_package
from checkyourself.project.paths import folder_of, name_of

_READERS = npm_locks.READERS | python_locks.READERS
ECOSYSTEMS = {"npm": NPM, "python": PYPI}
_DECLARED = ("peerDependencies", "devDependencies", "optionalDependencies", "dependencies")


class Reach(IntEnum):
    DEVELOPMENT = 0
    # The lock does not tell, or is older than the manifest.
    UNKNOWN = 1
    PRODUCTION = 2


class Installed(NamedTuple):
    ecosystem: str
    name: str
    version: str
    reach: Reach
    # The lock file, or the manifest that pins it.
    source: str
    # The manifests that ask for it by name.
    manifests: tuple[str, ...] = ()


class Lock(NamedTuple):
    graph: Graph
    # Why it was not understood, and where.
    problem: str = ""
    problem_line: int = 0


@fact
def read_lock(project: Project, path: str) -> Lock:
    try:
        return Lock(_READERS[name_of(path)](project.text(path).decode()))
    except NotUnderstood as error:
        return Lock(Graph({}), error.cause, error.line)


@fact
def members_by_lock(project: Project) -> dict[str, tuple[Package, ...]]:
    """Each lock file that can be read, with the project's packages whose versions it settles."""
    members: dict[str, list[Package]] = {}
    for package in own_packages(project):
        for path, _ in locks_of(project, package):
            if name_of(path) in _READERS and not _is_replaced(project, path):
                members.setdefault(path, []).append(package)
    for path in shipped(project, project.named(*_READERS)):
        if not (is_template(path) or _is_replaced(project, path)):
            members.setdefault(path, [])
    return {path: tuple(found) for path, found in members.items()}


def _is_replaced(project: Project, path: str) -> bool:
    return path.endswith(".lockb") and project.exists(path[:-1])


def own_packages(project: Project) -> Iterator[Package]:
    return (
        package
        for package in packages(project)
        if package.ecosystem in ECOSYSTEMS and not is_template(package.manifest)
    )


@kept_fact
def installed(project: Project) -> tuple[Installed, ...]:
    found: list[Installed] = []
    for path, members in members_by_lock(project).items():
        found += _locked(project, path, members)
    settled = {(one.name, manifest) for one in found for manifest in one.manifests}
    for package in own_packages(project):
        pinned = _pinned(project, package)
        found += (one for one in pinned if (one.name, package.manifest) not in settled)
    return tuple(found)


class _Roots(NamedTuple):
    """Where the walk of a graph starts."""

    production: list[str]
    development: list[str]
    # The manifests that ask for each key.
    askers: dict[str, list[str]]


@fact
def _locked(project: Project, path: str, members: tuple[Package, ...]) -> tuple[Installed, ...]:
    graph, ecosystem = (
        read_lock(project, path).graph,
        NPM if name_of(path) in npm_locks.READERS else PYPI,
    )
    if ecosystem == NPM:
        graph, roots = _npm_roots(project, path, graph, members)
    else:
        roots = _python_roots(graph, members)
    production = reached(graph.nodes, roots.production)
    development = reached(graph.nodes, roots.development)
    # The manifest goes before a mark, which may be older.
    asked = {name for member in members for name in member.all_dependencies}
    for key, is_marked in () if path.startswith("../") else graph.marks.items():
        if graph.nodes[key].name in asked:
            continue
        if is_marked:
            production.discard(key)
            development.add(key)
        elif key not in development:
            production.add(key)
    ships = is_deployed(project, members)
    found: dict[Node, Installed] = {}
    for key, node in graph.nodes.items():
        reach = Reach.DEVELOPMENT if key in development or not ships else Reach.UNKNOWN
        reach = Reach.PRODUCTION if key in production and ships else reach
        # A workspace's lock also holds what only its other members use.
        if node.version and not (reach is Reach.UNKNOWN and path.startswith("../")):
            twin = found.get(node := node._replace(needs=()))
            askers = (*(twin.manifests if twin else ()), *roots.askers.get(key, ()))
            reach = max(reach, twin.reach) if twin else reach
            found[node] = Installed(ecosystem, node.name, node.version, reach, path, askers)
    return tuple(found.values())


def is_deployed(project: Project, members: tuple[Package, ...]) -> bool:
    """A lock with no manifest has no members, and was picked because it ships."""
    return not members or any(is_shipped(project, member.manifest) for member in members)


def _python_roots(graph: Graph, members: Iterable[Package]) -> _Roots:
    roots = _Roots(list(graph.production), list(graph.development), {})
    for member in members:
        for key, node in () if member.manifest.endswith(".txt") else graph.nodes.items():
            if node.name in member.all_dependencies:
                roots.askers.setdefault(key, []).append(member.manifest)
                is_needed = node.name in member.dependencies
                (roots.production if is_needed else roots.development).append(key)
    return roots


def _npm_roots(
    project: Project, path: str, graph: Graph, members: tuple[Package, ...]
) -> tuple[Graph, _Roots]:
    """Each member of the workspace becomes a node, under the path of its manifest."""
    outer = project.outside if path.startswith("../") else ()
    siblings = [read_package(project, p) for p in outer if name_of(p) == "package.json"]
    workspace = {package.name: package.manifest for package in (*siblings, *members)}
    nodes, roots = dict(graph.nodes), _Roots([], [], {})
    for package in (*siblings, *members):
        is_own = package in members
        keys = dict(_resolved(project, path, graph, package))
        keys = {n: workspace[n] for n in package.all_dependencies if n in workspace} | keys
        needs = (key for name, key in keys.items() if name in package.dependencies)
        nodes[package.manifest] = Node("", package.name, tuple(needs))
        for key in keys.values() if is_own else ():
            roots.development.append(key)
            roots.askers.setdefault(key, []).append(package.manifest)
    # A member that the others use only in development, such as a lint config, is no app.
    tools = {name for package in members for name in package.dev_dependencies}
    roots.production.extend(
        package.manifest
        for package in members
        if package.name not in tools and is_shipped(project, package.manifest)
    )
    return graph._replace(nodes=nodes), roots


def _resolved(
    project: Project, path: str, graph: Graph, package: Package
) -> Iterator[tuple[str, str]]:
    """A locked version that the manifest no longer allows is left out: an install replaces it."""
    top, own = (f"/{project.snapshot.prefix}{folder_of(at)}" for at in (path, package.manifest))
    folder = posixpath.relpath(own, top).removesuffix(".")
    for name, spec in declared_ranges(project, package.manifest).items():
        places = ((spec.removeprefix("npm:"), name), (folder, name), ("", name))
        key = next((graph.direct[place] for place in places if place in graph.direct), "")
        if node := graph.nodes.get(key):
            is_stale = node.version and rules_out(npm_locks.unaliased(name, spec)[1], node.version)
            if not is_stale or _is_overridden(project, path, name):
                yield name, key


def _is_overridden(project: Project, path: str, name: str) -> bool:
    folder = path.removesuffix(name_of(path))
    root = json_of(project, f"{folder}package.json")
    lists = (table(root, "overrides"), table(root, "resolutions"), table(root, "pnpm", "overrides"))
    settings = project.text(f"{folder}pnpm-workspace.yaml").partition(b"overrides:")[2]
    keys = (npm_locks.name_and_range(key.removeprefix("**/"))[0] for one in lists for key in one)
    return name in keys or name.encode() in settings


def declared_ranges(project: Project, manifest: str) -> dict[str, str]:
    data = json_of(project, manifest)
    specs = ((name, spec) for group in _DECLARED for name, spec in table(data, group).items())
    return {name: spec for name, spec in specs if isinstance(spec, str)}


@fact
def _pinned(project: Project, package: Package) -> tuple[Installed, ...]:
    """The versions that a manifest itself fixes."""
    path, ecosystem = package.manifest, ECOSYSTEMS[package.ecosystem]
    if ecosystem == NPM:
        ranges = declared_ranges(project, path).items()
        real = ((name, *npm_locks.unaliased(name, spec)) for name, spec in ranges)
        pins = [(asked, Node(exact(spec), name)) for asked, name, spec in real if exact(spec)]
    else:
        pins = [(node.name, node) for node in python_locks.pins(_requirements(project, path))]
    needed = package.dependencies if is_shipped(project, path) else ()
    reaches = {True: Reach.PRODUCTION, False: Reach.DEVELOPMENT}
    return tuple(
        Installed(ecosystem, node.name, node.version, reaches[asked in needed], path, (path,))
        for asked, node in dict.fromkeys(pins)
    )


def _requirements(project: Project, path: str) -> list[str]:
    if path.endswith((".txt", ".in")):
        return project.text(path).decode().split("\n")
    data = toml_of(project, path)
    listed = table(data, "tool", "poetry", "dependencies") | table(data, "packages")
    named = (f"{name}=={spec.lstrip('=')}" for name, spec in listed.items() if type(spec) is str)
    standard = strings(table(data, "project").get("dependencies"))
    return [*standard, *(line for line in named if not line.startswith("python=="))]
