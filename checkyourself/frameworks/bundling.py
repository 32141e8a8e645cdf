"""What a bundler's config says: the variables that it writes into the code, and its switches."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.credentials.names import bundled_prefix
from checkyourself.frameworks.flows import is_environment
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import is_shipped, shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.languages.search import calls_named, mentions, values_named
from checkyourself.languages.shapes import (
    ACCESSES,
    argument,
    called_name,
    fields_of,
    is_literal,
    last_name,
    literal_of,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folders_above
from checkyourself.project.regex import Regex

_SUFFIXES = ("js", "mjs", "cjs", "ts", "mts")
NEXT_CONFIGS = tuple(f"next.config.{suffix}" for suffix in _SUFFIXES)
_CONFIGS = tuple(
    f"{tool}.config.{suffix}"
    for tool in ("vite", "next", "webpack", "vue", "astro", "rsbuild", "rspack")
    for suffix in _SUFFIXES
)
_VARIABLE = Regex(r"[A-Z][A-Z0-9_]+")
_SOURCE_MAPS = ("sourcemap", "productionBrowserSourceMaps", "productionSourceMap")
_TAKES_MAPS = Regex(rb"(?i)sentry|posthog")


class Replacement(NamedTuple):
    # The folder of the code that it applies to, as a prefix.
    folder: str
    # What the code says, such as `process.env.API_KEY`.
    expression: str
    # The variable whose value takes its place. Empty if the whole environment does.
    variable: str


@fact
def replacements(project: Project) -> tuple[Replacement, ...]:
    return tuple(
        Replacement(folders_above(value.path)[0], expression, variable)
        for expression, value in _definitions(project)
        for variable in _variables_in(value)
    )


@fact
def is_bundled(project: Project, variable: str) -> bool:
    """Any other environment variable is undefined in the browser."""
    if bundled_prefix(variable):
        return True
    defined = (expression for expression, _ in _definitions(project))
    return any(name == "process.env" or name.endswith(f"env.{variable}") for name in defined)


def public_source_maps(project: Project, path: str) -> Location | None:
    """The setting that always writes them, unless a plugin takes them or it builds a library."""
    setting = _switched_on(project, path, _SOURCE_MAPS)
    if setting is None or any(mentions(project, path, _TAKES_MAPS)):
        return None
    packages = (specifier.encode() for specifier, _ in module_at(project, path).imports.values())
    is_taken = any(map(_TAKES_MAPS.search, packages)) or any(values_named(project, path, ("lib",)))
    return None if is_taken else setting


def ignored_type_errors(project: Project, path: str) -> Location | None:
    return _switched_on(project, path, ("ignoreBuildErrors",))


def _switched_on(project: Project, path: str, names: tuple[str, ...]) -> Location | None:
    settings = values_named(project, path, names) if is_shipped(project, path) else ()
    found = (name for name, value in settings if name.op is Op.FIELD and is_literal(value, "true"))
    return next((name.location for name in found), None)


def _definitions(project: Project) -> Iterator[tuple[str, Cursor]]:
    """Each expression that a config has replaced, and what it puts in its place."""
    for path in shipped(project, project.named(*_CONFIGS)):
        for name, table in values_named(project, path, ("define", "env")):
            if table.is_part(Op.FIELD) and (name.text == "define" or "next.config" in path):
                yield from _entries(table, "" if name.text == "define" else "process.env.")
        for _, call in calls_named(project, path, ("DefinePlugin",)):
            yield from _entries(argument(call, 0) or call, "")


def _entries(table: Cursor, prefix: str) -> Iterator[tuple[str, Cursor]]:
    for key, value in fields_of(value_of(table)):
        if value.op is Op.OBJECT:
            yield from _entries(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _variables_in(value: Cursor) -> Iterator[str]:
    whole = argument(value, 0) or value if called_name(value) == "stringify" else value
    if _is_everything(value_of(whole)):
        yield ""
    for code in value_of(whole).walk():
        is_read = code.op in ACCESSES and _VARIABLE.fullmatch(last_name(code))
        if is_read and (
            last_name(code.part(0)) == "env" or called_name(value_of(code.part(0))) == "loadEnv"
        ):
            yield last_name(code)


def _is_everything(code: Cursor) -> bool:
    """With an empty prefix, Vite loads every variable and not only the public ones."""
    loads_all = called_name(code) == "loadEnv" and literal_of(argument(code, 2)) == ""
    return loads_all or is_environment(code)
