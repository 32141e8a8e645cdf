"""Cloud Functions for Firebase."""

from collections.abc import Iterator

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.shapes import fields_in
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.values import (
    REPLY,
    REQUEST,
    Function,
    Router,
    Value,
    Values,
    Wrapped,
)
from checkyourself.frameworks.chain import Entry, Layer, handle
from checkyourself.frameworks.exports import (
    export_of,
    exported,
)
from checkyourself.languages.files import shipped
from checkyourself.languages.importers import importers_of
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.lowered import function_at, module_at
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

_FIREBASE = Keywords("onCall(", "onRequest(", "onCall<")
_LOADS = Regex(rb"readdir|glob|exportFunctions|require\(\s*[^'\"\s]|import\(", linear=True)


def files(project: Project) -> Iterator[str]:
    return shipped(project, project.containing(_FIREBASE, SCRIPT))


def is_firebase(project: Project, path: str) -> bool:
    return project.contains(path, _FIREBASE) and b"firebase-functions" in project.text(path)


def _deployed(project: Project, path: str) -> Iterator[tuple[str, Value, Site]]:
    """Exported functions, and those in an exported group, which go by "group-name"."""
    found = list(exported(project, path))
    yield from found
    alone = [function for _, function, _ in found]
    for group in module_at(project, path).exports:
        for name, function in fields_in(export_of(project, path, group)):
            if isinstance(function, Wrapped) and function not in alone:
                own = (
                    function.function.closure.site
                    if isinstance(function.function, Function)
                    else None
                )
                if own and own.path == path:
                    yield f"{group}-{name}", function, own._replace(end=own.start)


def _is_left_out(project: Project, path: str) -> bool:
    """Only what the package's main file exports is deployed, and nothing imports this one."""
    folder, _, name = path.rpartition("/")
    mains = [f"{folder}/{main}" for main in ("index.ts", "index.js")]
    texts = [
        without_comments(project.text(main))
        for main in mains
        if main != path and project.exists(main)
    ]
    if not texts or not all(b"firebase-functions" in t and not _LOADS.search(t) for t in texts):
        return False
    stem = name.partition(".")[0].encode()
    is_named = any(b"%b.js" % stem in project.text(one) for one in project.named("package.json"))
    return path not in mains and not is_named and not any(importers_of(project, path))


def entries(project: Project, path: str) -> Iterator[Entry]:
    is_deployed = is_firebase(project, path) and not _is_left_out(project, path)
    for name, function, site in _deployed(project, path) if is_deployed else ():
        if not isinstance(function, Wrapped) or not function.name.endswith(("onCall", "onRequest")):
            continue
        inner = function.function
        if isinstance(inner, Router):
            continue
        arguments: Values = (REQUEST, REPLY)
        if function.name.endswith("onCall") and _takes_data_first(project, function):
            arguments = (request_value("body"), REQUEST)
        yield Entry("Firebase", "", name, site, (Layer(handle, inner, site, arguments),))


def _takes_data_first(project: Project, function: Wrapped) -> bool:
    """The first generation passes `(data, context)`, and the second one request."""
    inner = function.function
    if "v2" in function.name or not isinstance(inner, Function):
        return "v2" not in function.name
    parameters = function_at(project, *inner.closure.site[:3]).parameters
    return len(parameters) != 1 or parameters[0].pattern.text == "data"
