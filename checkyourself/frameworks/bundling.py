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
    dotted_name,
    fields_of,
    is_literal,
    last_name,
    literal_of,
    receiver_of,
    texts_in,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folders_above, name_of
from checkyourself.project.regex import Regex

_SUFFIXES = ("js", "mjs", "cjs", "ts", "mts")
NEXT_CONFIGS = tuple(f"next.config.{suffix}" for suffix in _SUFFIXES)
_CONFIGS = tuple(
    f"{tool}.config.{suffix}"
    for tool in "vite next nuxt webpack craco vue astro svelte rollup rsbuild rspack".split()
    for suffix in _SUFFIXES
)
_EXPO_CONFIGS = ("app.config.js", "app.config.ts")
# An expression that ends in this stands for each variable whose name starts as the rest does.
EACH = "*"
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
    location: Location


class Published(NamedTuple):
    # The config's option, such as `publicRuntimeConfig`, and the key in it.
    option: str
    key: str
    # Empty for the whole environment.
    variable: str
    location: Location


@fact
def replacements(project: Project) -> tuple[Replacement, ...]:
    return tuple(
        Replacement(folders_above(value.path)[0], expression, variable, value.location)
        for expression, variable, value in _definitions(project)
    )


@fact
def is_bundled(project: Project, variable: str) -> bool:
    """Any other environment variable is undefined in the browser."""
    if bundled_prefix(variable):
        return True
    tables = (_tables(project, path) for path in shipped(project, project.named(*_CONFIGS)))
    defined = (*(name for t in tables for name, _ in t), *(r[1] for r in replacements(project)))
    return any(
        name == "process.env" or name.endswith(f"env.{variable}") for name in defined
    ) or any(covers(one, variable) for one in replacements(project))


def covers(replacement: Replacement, variable: str) -> bool:
    """Whether it puts the whole environment in the code, or a part that holds this variable."""
    start = replacement.expression.rpartition(".")[2]
    is_within = not start.endswith(EACH) or variable.startswith(start[:-1])
    return not replacement.variable and is_within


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


@fact
def published(project: Project) -> tuple[Published, ...]:
    """The settings that a config sends to every page, whether or not any code reads them."""
    found: list[Published] = []
    for path in shipped(project, project.named(*_CONFIGS, *_EXPO_CONFIGS)):
        wanted = ("extra",) if name_of(path) in _EXPO_CONFIGS else ("publicRuntimeConfig", "public")
        for name, table in values_named(project, path, wanted):
            holder = name.around(Op.FIELD)
            if name.text != "public" or (holder and holder.text == "runtimeConfig"):
                option = "runtimeConfig.public" if name.text == "public" else name.text
                found += (
                    Published(option, key.rstrip(".*"), variable, value.location)
                    for key, value in _entries(table, "", "*")
                    for variable in _variables_in(value)
                )
    return tuple(found)


def _definitions(project: Project) -> Iterator[tuple[str, str, Cursor]]:
    """Each expression that a config has replaced, the variable put in its place, and the code."""
    for path in shipped(project, project.named(*_CONFIGS)):
        for expression, value in _tables(project, path):
            yield from ((expression, variable, value) for variable in _variables_in(value))
        for _, call in calls_named(project, path, ("EnvironmentPlugin", "Dotenv", "DotenvPlugin")):
            listed = value_of(argument(call, 0) or call)
            names = [*texts_in(listed), *(key for key, _ in fields_of(listed))]
            if "Dotenv" in called_name(call) or names == ["all"]:
                yield f"process.env.{EACH}", "", call
            yield from ((f"process.env.{n}", n, call) for n in names if _VARIABLE.fullmatch(n))
        for _, prefixes in values_named(project, path, ("envPrefix",)):
            added = (text for text in texts_in(value_of(prefixes)) if not bundled_prefix(text))
            yield from ((f"import.meta.env.{text}{EACH}", "", prefixes) for text in added)


def _tables(project: Project, path: str) -> Iterator[tuple[str, Cursor]]:
    has_env = name_of(path).startswith(("next.", "nuxt."))
    for name, table in values_named(project, path, ("define", "env")):
        if table.is_part(Op.FIELD) and name.text == "define":
            yield from _entries(table, "", f"process.env.{EACH}")
        elif table.is_part(Op.FIELD) and has_env:
            yield from _entries(table, "process.env.", f"process.env.{EACH}")
    for _, call in calls_named(project, path, ("DefinePlugin", "replace")):
        is_of_text = called_name(call) == "replace" and receiver_of(call)
        if (given := argument(call, 0)) and not is_of_text:
            yield from _entries(given, "", f"process.env.{EACH}")


def _entries(table: Cursor, prefix: str, rest: str) -> Iterator[tuple[str, Cursor]]:
    """`rest` is the name for what is spread into the table, or stands for all of it."""
    table = value_of(table)
    if table.op is not Op.OBJECT:
        yield rest, _copied_from(table)
    for part in table.parts if table.op is Op.OBJECT else ():
        value = part.part(0) if part.node.parts else part
        if part.op is Op.SPREAD:
            yield from _entries(value, prefix, rest)
        elif value.op is Op.OBJECT:
            yield from _entries(value, f"{prefix}{part.text}.", prefix + part.text)
        elif part.op is Op.FIELD:
            yield prefix + part.text, value


def _copied_from(table: Cursor) -> Cursor:
    """The `env` of `Object.keys(env).reduce(...)`, unless some of its keys are picked."""
    inside = list(table.walk())
    if any(code.op in (Op.IF, Op.CHOICE) or last_name(code) == "filter" for code in inside):
        return table
    listed = (argument(c, 0) for c in inside if called_name(c) in ("keys", "entries"))
    return next(filter(None, listed), table)


def _variables_in(value: Cursor) -> Iterator[str]:
    whole = argument(value, 0) or value if called_name(value) == "stringify" else value
    if _is_everything(whole):
        yield ""
    for code in value_of(whole).walk():
        is_read = code.op in ACCESSES and _VARIABLE.fullmatch(last_name(code))
        if is_read and (
            last_name(code.part(0)) == "env" or called_name(value_of(code.part(0))) == "loadEnv"
        ):
            yield last_name(code)


def _is_everything(code: Cursor, depth: int = 3) -> bool:
    """With an empty prefix, Vite loads every variable and not only the public ones."""
    code = value_of(code)
    if code.op is Op.OBJECT or called_name(code) == "assign":
        spread = [part.part(0) for part in code.parts if part.op is Op.SPREAD]
        parts = code.parts[1:] if code.op is Op.CALL else spread
        return depth > 0 and any(_is_everything(part, depth - 1) for part in parts)
    loads_all = called_name(code) == "loadEnv" and literal_of(argument(code, 2)) == ""
    is_dotenv = last_name(code) == "parsed" or dotted_name(code) == "dotenv.parse"
    return loads_all or is_dotenv or is_environment(code)
