"""Which entry points a team rule is about, and which names the code uses."""

import glob
import re
from collections.abc import Iterator
from functools import cache

from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.frameworks.chain import Entry
from checkyourself.languages.files import shipped
from checkyourself.languages.lowered import module_at
from checkyourself.languages.search import named
from checkyourself.model.config import Requirement
from checkyourself.model.patterns import PathPatterns
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import CODE


def is_covered(project: Project, requirement: Requirement, entry: Entry | Handler) -> bool:
    """The last pattern that matches decides. With only exceptions, all else is covered."""
    if requirement.methods and entry.method and entry.method not in requirement.methods:
        return False
    for pattern in reversed(requirement.paths):
        if matches(project, pattern.removeprefix("!"), entry):
            return not pattern.startswith("!")
    return all(pattern.startswith("!") for pattern in requirement.paths)


def covered(project: Project, requirement: Requirement) -> Iterator[Handler]:
    return (h for h in all_handlers(project) if is_covered(project, requirement, h))


def matches(project: Project, pattern: str, entry: Entry | Handler) -> bool:
    """A pattern that starts with a slash is a URL. Any other is a file, or a procedure's name."""
    if pattern.startswith("/"):
        route = entry.route
        return route.startswith("/") and (route == pattern or _picks(pattern).matches(route[1:]))
    by_name = () if entry.route.startswith("/") else (entry.route,)
    return any(map(_picks(pattern).matches, (project.config.prefix + entry.site.path, *by_name)))


def names_other_files(project: Project, pattern: str) -> bool:
    """Whether a monorepo's root config means it for another of the repository's folders."""
    folders = project.config.prefix.split("/")[:-1]
    for path in project.outside:
        ups = path.count("../")
        seen = "/".join((*folders[: len(folders) - ups], path[3 * ups :]))
        if ups <= len(folders) and not pattern.startswith("/") and _picks(pattern).matches(seen):
            return True
    return False


@cache
def _picks(pattern: str) -> PathPatterns:
    """`/admin/**` takes in `/admin` itself, and `[id]` is a route's parameter, not a set."""
    literal = re.sub(r"\[", lambda bracket: glob.escape(bracket[0]), pattern)
    stem = literal.removesuffix("/**").removesuffix("/")
    return PathPatterns([f"/{stem.lstrip('/')}" if "/" in pattern else stem] if stem else ["*"])


@fact
def files_naming(project: Project, name: str) -> tuple[str, ...]:
    """The shipped files whose code, not a comment, defines, imports or uses it."""
    holding = project.holding(name, CODE)
    return tuple(path for path in shipped(project, holding) if _names(project, path, name))


def _names(project: Project, path: str, name: str) -> bool:
    module = module_at(project, path)
    imported = (original for _, original in module.imports.values())
    known = (*module.names, *module.exports, *module.imports, *imported)
    return name in known or any(named(project, path, [name]))
