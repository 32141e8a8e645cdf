"""Which lock file settles each package's versions."""

import posixpath
from fnmatch import fnmatchcase
from typing import NamedTuple

from checkyourself.delivery.yaml_tree import NotUnderstood, compose
from checkyourself.project.data import json_of, strings, table, toml_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.manifests import Package
from checkyourself.project.paths import folders_above, name_of
from checkyourself.project.regex import Regex
from checkyourself.project.technologies import TECHNOLOGIES


class Lock(NamedTuple):
    path: str
    manager: str


# For each manifest, its lock files and the tool that writes them.
_LOCKS = {
    "package.json": {
        "package-lock.json": "npm",
        "npm-shrinkwrap.json": "npm",
        "pnpm-lock.yaml": "pnpm",
        "yarn.lock": "yarn",
        "bun.lock": "bun",
        "bun.lockb": "bun",
        "deno.lock": "deno",
    },
    "pyproject.toml": {
        "uv.lock": "uv",
        "poetry.lock": "poetry",
        "pdm.lock": "pdm",
        "pixi.lock": "pixi",
        "Pipfile.lock": "pipenv",
        "pylock.toml": "pip",
        "requirements.lock": "pip",
    },
    "Gemfile": {"Gemfile.lock": "bundle"},
    "composer.json": {"composer.lock": "composer"},
    "Cargo.toml": {"Cargo.lock": "cargo"},
    "go.mod": {"go.sum": "go"},
}
_LOCKS["Pipfile"] = _LOCKS["requirements.txt"] = _LOCKS["pyproject.toml"]
_UNPINNED = Regex(r"(?m)^([A-Za-z0-9][\w.-]*)(?:\[[^\]\n]*\])? *(?:(?:[<>]|[~!]=)[^@\n]*|#.*)?$")
_TEMPLATE = Regex(r"(?:^|/)(?:[\w.-]*templates?|starters?|[^/]*\{\{[^/]*)/")
_LOCK_OFF = Regex(rb"(?m)^(?:package-lock|lockfile) *= *false")


def can_be_locked(package: Package) -> bool:
    return name_of(package.manifest) in _LOCKS


@fact
def locks_beside(project: Project, folder: str, manifest: str) -> tuple[Lock, ...]:
    locks = (Lock(folder + name, manager) for name, manager in _LOCKS[manifest].items())
    return tuple(lock for lock in locks if project.exists(lock.path))


def is_template(manifest: str) -> bool:
    """Whether it is there to be copied into other projects."""
    return bool(_TEMPLATE.search(manifest))


def locks_of(project: Project, package: Package) -> tuple[Lock, ...]:
    """Its own lock files, or else those of the nearest workspace that it is a member of."""
    name = name_of(package.manifest)
    outer = ["../" * depth for depth in range(1, project.snapshot.prefix.count("/") + 1)]
    own, *above = (*folders_above(package.manifest), *outer)
    for folder in (own, *above) if can_be_locked(package) else ():
        locks = locks_beside(project, folder, name)
        is_open = folder == own or package.ecosystem != "npm"
        if locks and (is_open or is_member(project, package, folder)):
            return locks
    return ()


def is_locked(project: Project, package: Package) -> bool:
    by_rush = package.ecosystem == "npm" and project.exists("rush.json")
    return bool(locks_of(project, package)) or by_rush


def is_member(project: Project, package: Package, workspace: str) -> bool:
    prefix = f"/{project.snapshot.prefix}"
    inside = posixpath.relpath(prefix + package.folder, posixpath.normpath(prefix + workspace))
    patterns = (p.removeprefix("./").rstrip("/") for p in workspace_patterns(project, workspace))
    return any(fnmatchcase(inside, pattern.replace("**/", "")) for pattern in patterns)


def is_library(project: Project, package: Package) -> bool:
    """Whether others install it, so that their lock files settle its versions."""
    name = name_of(package.manifest)
    if name == "package.json":
        data = json_of(project, package.manifest) or {}
        published = data.keys() & {"exports", "files", "peerDependencies", "types", "publishConfig"}
        declined = _LOCK_OFF.search(project.text(f"{package.folder}.npmrc"))
        return bool(declined or (published and not data.get("private")))
    if name == "pyproject.toml":
        data = toml_of(project, package.manifest) or {}
        described = table(data, "project") or table(data, "tool", "poetry")
        is_server = any(
            "server" in known.kinds and not package.dependencies.isdisjoint(known.dependencies)
            for known in TECHNOLOGIES
        )
        published = described.keys() & {"classifiers", "urls"}
        return "build-system" in data and (bool(published) or not is_server)
    if name == "Cargo.toml":
        return not project.exists(f"{package.folder}src/main.rs")
    if name == "composer.json":
        return table(json_of(project, package.manifest)).get("type") != "project"
    return name == "Gemfile" and b"gemspec" in project.text(package.manifest)


def unpinned_requirements(project: Project, path: str) -> list[str]:
    return _UNPINNED.findall(project.text(path).decode())


def declared_manager(project: Project, manifest: str) -> str:
    """The tool that `packageManager` names, or ""."""
    return "".join(strings(table(json_of(project, manifest)).get("packageManager"))).split("@")[0]


@fact
def workspace_patterns(project: Project, folder: str) -> tuple[str, ...]:
    """The members that a workspace in this folder declares."""
    listed = table(json_of(project, f"{folder}package.json")).get("workspaces")
    patterns = strings(listed) + strings(table(listed).get("packages"))
    try:
        documents = compose(project.text(f"{folder}pnpm-workspace.yaml").decode())
    except NotUnderstood:
        return ("*",)  # Any package may be a member, so none is reported.
    return (*patterns, *(name for one in documents for name in one.get("packages").names))
