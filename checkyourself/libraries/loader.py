"""Finds a package's file by the package's name, and the models in it by an access path."""

import importlib
import pkgutil
import re
from functools import cache, lru_cache
from typing import TypeVar

from checkyourself.dataflow.models import Attribute, Library, Middleware, Model, Paths
from checkyourself.project.regex import Regex

_M = TypeVar("_M", Model, Attribute, Middleware)

ECOSYSTEMS = ("npm", "pypi")
# The file for the names that need no import.
_GLOBALS = {"npm": "globals", "pypi": "builtins"}
_PACKAGE = Regex(r"(@[^/.]*)(?:/[^/.]*)?|[^/.]*")
_SEPARATORS = Regex(r"[^A-Za-z0-9]")
_WILDCARD = Regex(r"\*\*\.|\.\*\*|\*\*|.")
_WILDCARDS = {
    "**.": r"(?:.*\.)?",
    ".**": r"(?:\..*)?",
    "**": ".*",
    "*": "[^.]*",
    "{": "(?:",
    ",": "|",
    "}": ")",
}


def file_name(package: str) -> str:
    """The file of @aws-sdk/client-s3 is at_aws_sdk_client_s3, and its scope's at_aws_sdk."""
    return _SEPARATORS.sub("_", package.replace("@", "at_"))


@cache
def files_in(ecosystem: str) -> frozenset[str]:
    folder = importlib.import_module(f"{__package__}.{ecosystem}")
    return frozenset(module.name for module in pkgutil.iter_modules(folder.__path__))


def load(ecosystem: str, file: str) -> Library:
    library: Library = importlib.import_module(f"{__package__}.{ecosystem}.{file}").LIBRARY
    return library


def by_shape(is_loose: bool) -> Library:
    """Imported late, like a package's file, since its meanings use this module."""
    untraced = importlib.import_module(f"{__package__}.untraced")
    library: Library = untraced.LOOSE if is_loose else untraced.DISTINCTIVE
    return library


@lru_cache(maxsize=2**13)
def _files_of(ecosystem: str, name: str) -> tuple[tuple[str, ...], str]:
    """The files of the package and of its scope, and the rest of the path."""
    found = _PACKAGE.match(name)
    package, scope = found.group(0, 1) if found else ("", "")
    wanted = dict.fromkeys(file_name(one) for one in (package, scope) if one)
    path = name[len(package) + 1 :].replace("/", ".") or "default"
    return tuple(file for file in wanted if file in files_in(ecosystem)), path


def has_file(ecosystem: str, name: str) -> bool:
    return bool(_files_of(ecosystem, name)[0])


@lru_cache(maxsize=2**14)
def models_of(kind: type[_M], ecosystem: str, name: str, is_traced: bool) -> tuple[_M, ...]:
    """Those that the package of an access path has for it. A path of no package may be a global."""
    files, path = _files_of(ecosystem, name)
    found = [model for file in files for model in _matching(kind, load(ecosystem, file), path)]
    if not is_traced and not name.startswith("?"):
        found += _matching(kind, load(ecosystem, _GLOBALS[ecosystem]), name)
    return tuple(found)


@lru_cache(maxsize=2**14)
def shapes_of(kind: type[_M], name: str, loose_too: bool = False) -> tuple[_M, ...]:
    libraries = map(by_shape, (False, True) if loose_too else (False,))
    return tuple(model for library in libraries for model in _matching(kind, library, name))


def _matching(kind: type[_M], library: Library, path: str) -> list[_M]:
    return [m for m in library.models if isinstance(m, kind) and _pattern(m.paths).search(path)]


@cache
def _pattern(paths: Paths) -> re.Pattern[str]:
    if isinstance(paths, Regex):
        return paths.compiled
    translated = (
        "".join(_WILDCARDS.get(part) or re.escape(part) for part in _WILDCARD.findall(path))
        for path in paths.split()
    )
    return re.compile(rf"^(?:{'|'.join(translated)})\Z")
