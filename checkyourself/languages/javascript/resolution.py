"""Resolves JavaScript and TypeScript imports as bundlers, Node and Deno do."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any

from checkyourself.project.data import json_of, strings, table
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folder_of, folders_above, name_of

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts", ".cjs", ".cts", ".vue", ".svelte")
# TypeScript sources are imported by the name of their output.
_OUTPUT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs")
_OUTPUT_FOLDERS = ("dist/", "build/", "lib/", "out/")
# Aliases that frameworks and templates define in code, below the nearest package.
_USUAL_ALIASES = {
    "@/*": ("src/*", "*", "app/*", "client/src/*"),
    "~/*": ("src/*", "app/*", "*"),
    "~~/*": ("*",),
    "$lib": ("src/lib",),
    "$lib/*": ("src/lib/*",),
    "src/*": ("src/*",),
}
_MAX_EXTENDS = 8

Aliases = Mapping[str, tuple[str, ...]]


def resolve_script(project: Project, importer: str, specifier: str) -> str | None:
    """The file that `importer` means by `specifier`. None for a library or a missing file."""
    specifier = specifier.partition("?")[0]
    folder = folder_of(importer)
    if specifier.startswith("."):
        return _module_at(project, _join(folder, specifier))
    return _resolve_bare(project, _scope(project, folder), specifier)


@fact
def _module_at(project: Project, path: str) -> str | None:
    stem, suffix = posixpath.splitext(path)
    stems = (stem, path) if suffix in _OUTPUT_SUFFIXES else (path, _join(path, "index"))
    for stem, suffixes in ((path, ("",)), *((stem, _SUFFIXES) for stem in stems)):
        name, beside = name_of(stem), project.listing(folder_of(stem))
        for suffix in suffixes if beside else ():
            if name + suffix in beside:
                return stem + suffix
    return None


@fact
def _scope(project: Project, folder: str) -> str:
    """The nearest folder, as a prefix, whose files can change what a bare specifier means."""
    names = ("package.json", "tsconfig.json", "jsconfig.json", "deno.json", "import_map.json")
    above = folders_above(f"{folder}/" if folder else "")
    return next((at for at in above if any(project.exists(at + name) for name in names)), "")


@fact
def _resolve_bare(project: Project, scope: str, specifier: str) -> str | None:
    paths = (_module_at(project, path) for path in _candidates(project, scope, specifier))
    return next(filter(None, paths), None)


def _candidates(project: Project, scope: str, specifier: str) -> Iterator[str]:
    for folder in folders_above(scope):
        for aliases in _aliases(project, folder):
            yield from _expand(aliases, specifier)
    parts = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    if manifest := _workspaces(project).get("/".join(parts[:length])):
        yield from _exported(project, manifest, "/".join(parts[length:]))
    for folder in folders_above(scope):
        yield from (_join(folder, path) for path in _expand(_USUAL_ALIASES, specifier))


def _expand(aliases: Aliases, specifier: str) -> Iterator[str]:
    """The targets of the patterns that match, most specific first."""
    yield from aliases.get(specifier, ())
    for pattern in sorted(aliases, key=len, reverse=True):
        start, star, end = pattern.partition("*")
        if star and specifier.startswith(start) and specifier.endswith(end):
            middle = specifier[len(start) : len(specifier) - len(end)]
            yield from (posixpath.normpath(to.replace("*", middle)) for to in aliases[pattern])


@fact
def _aliases(project: Project, folder: str) -> tuple[Aliases, ...]:
    """The aliases that one folder's own files declare, with targets relative to the project."""
    configs = [folder + name for name in ("tsconfig.json", "jsconfig.json", "tsconfig.base.json")]
    references = table(json_of(project, configs[0])).get("references")
    for reference in references if isinstance(references, list) else ():
        configs += (_join(folder, path) for path in strings(table(reference).get("path")))
    found = [_compiler_aliases(project, path) for path in configs if project.exists(path)]
    for name in ("package.json", "deno.json", "import_map.json"):
        imports = table(json_of(project, folder + name), "imports")
        # An import map writes a prefix as "name/".
        found.append(
            {
                _starred(key): tuple(_join(folder, _starred(path)) for path in _targets(value))
                for key, value in imports.items()
            }
        )
    return tuple(filter(None, found))


def _compiler_aliases(project: Project, config: str) -> Aliases:
    paths: dict[str, Any] | None = None
    paths_folder = base = None
    pending = [config]
    for _ in range(_MAX_EXTENDS):
        if not pending:
            break
        config = pending.pop()
        data, folder = json_of(project, config), folder_of(config)
        options = table(data, "compilerOptions")
        if base is None and isinstance(options.get("baseUrl"), str):
            base = _join(folder, options["baseUrl"])
        if paths is None and "paths" in options:
            paths, paths_folder = table(options, "paths"), folder
        parents = (_join(folder, parent) for parent in strings(table(data).get("extends")))
        pending += (parent.removesuffix(".json") + ".json" for parent in parents)
    root = base or paths_folder or ""
    aliases = {key: tuple(_join(root, to) for to in strings(v)) for key, v in (paths or {}).items()}
    return {"*": (_join(base, "*"),), **aliases} if base else aliases


@fact
def _workspaces(project: Project) -> dict[str, str]:
    """The manifest of each package in the repository, by its name."""
    outside = (path for path in project.outside if name_of(path) == "package.json")
    manifests = (p for p in (*outside, *project.named("package.json")) if "node_modules/" not in p)
    return {name: p for p in manifests for name in strings(table(json_of(project, p)).get("name"))}


def _exported(project: Project, manifest: str, subpath: str) -> Iterator[str]:
    data, folder = table(json_of(project, manifest)), folder_of(manifest)
    exports = data.get("exports")
    if not any(key.startswith(".") for key in table(exports)):
        exports = {".": [exports, *map(data.get, ("source", "module", "main", "types"))]}
    declared = {key: tuple(_targets(value)) for key, value in table(exports).items()}
    for target in _expand(declared, f"./{subpath}" if subpath else "."):
        target = posixpath.normpath(target)
        if target.startswith(_OUTPUT_FOLDERS):
            yield _join(folder, "src/" + target.partition("/")[2].removesuffix(".d.ts"))
        if not target.endswith(".d.ts"):
            yield _join(folder, target)
    yield _join(folder, subpath)
    yield _join(folder, f"src/{subpath}")


def _targets(value: object) -> Iterator[str]:
    """Every path in an `exports` or `imports` value, whatever its conditions."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _targets(item)


def _starred(name: str) -> str:
    return f"{name}*" if name.endswith("/") else name


def _join(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
