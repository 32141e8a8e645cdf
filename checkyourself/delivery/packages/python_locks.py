"""The lock files of uv, Poetry, PDM, Pipenv and pip. Each reader raises NotUnderstood."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from checkyourself.delivery.packages.documents import json_in, toml_in
from checkyourself.delivery.packages.graph import Graph, Node
from checkyourself.model.advisory import PYPI, canonical
from checkyourself.project.data import strings, table
from checkyourself.project.regex import Regex

_PIN = Regex(
    r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?[\s(]*===?\s*(\w[\w.!+-]*)\s*(?:[;#\\),]|--|$)"
)
_MAIN_GROUPS = frozenset(("main", "default"))
_NOT_FROM_REGISTRY = frozenset(("git", "directory", "path", "editable", "virtual", "vcs"))


def pins(requirements: Iterable[str]) -> Iterator[Node]:
    """Those of the form `name==version`."""
    matches = filter(None, map(_PIN.match, requirements))
    return (Node(match[2], canonical(PYPI, match[1])) for match in matches)


def _tables(value: object) -> list[dict[str, Any]]:
    return [table(item) for item in value] if isinstance(value, list) else []


def _node(entry: dict[str, Any], needs: Iterable[str] = ()) -> Node:
    source = table(entry, "source")
    is_other = not _NOT_FROM_REGISTRY.isdisjoint((*entry, *source, *strings(source.get("type"))))
    version, name = ("".join(strings(entry.get(key))) for key in ("version", "name"))
    return Node("" if is_other else version, canonical(PYPI, name), tuple(needs))


def _key(node: Node) -> str:
    return f"{node.name} {node.version}"


def _keys_by_name(nodes: Iterable[Node]) -> dict[str, list[str]]:
    """A lock may hold several versions of a package, for different systems."""
    keys: dict[str, list[str]] = {}
    for node in nodes:
        keys.setdefault(node.name, []).append(_key(node))
    return keys


def uv(text: str) -> Graph:
    """An extra is a node of its own, since only those who ask for it install it."""
    entries = _tables(toml_in(text).get("package"))
    keys = _keys_by_name(map(_node, entries))

    def needed(listed: object) -> Iterator[str]:
        for need in _tables(listed):
            node = _node(need)
            for key in [_key(node)] if node.version else keys.get(node.name, ()):
                yield from (key, *(f"{key}[{extra}]" for extra in strings(need.get("extra"))))

    nodes, production = {}, []
    development: list[str] = []
    for entry in entries:
        key = _key(node := _node(entry, needed(entry.get("dependencies"))))
        nodes[key] = node
        extras = table(entry, "optional-dependencies").items()
        nodes |= {f"{key}[{name}]": Node("", "", tuple(needed(listed))) for name, listed in extras}
        if table(entry, "source").keys() & {"editable", "virtual"}:
            production.append(key)
            groups = table(entry, "dev-dependencies").values()
            development += (need for listed in groups for need in needed(listed))
    return Graph(nodes, production=tuple(production), development=tuple(development))


def grouped(text: str) -> Graph:
    """Poetry and PDM name each package's groups. Poetry 1.5 to 1.8 left that to the manifest."""
    data = toml_in(text)
    entries = _tables(data.get("package") or data.get("packages"))
    keys = _keys_by_name(map(_node, entries))
    nodes: dict[str, Node] = {}
    production: list[str] = []
    development: list[str] = []
    for entry in entries:
        groups = strings(entry.get("groups") or entry.get("category"))
        names = () if groups else table(entry, "dependencies")
        node = _node(entry, (key for name in names for key in keys.get(canonical(PYPI, name), ())))
        nodes[_key(node)] = node
        if groups:
            (development if _MAIN_GROUPS.isdisjoint(groups) else production).append(_key(node))
    return Graph(nodes, production=tuple(production), development=tuple(development))


def pipenv(text: str) -> Graph:
    data = json_in(text)
    default, develop = (
        {
            _key(node): node
            for node in pins(f"{name}{table(entry).get('version')}" for name, entry in listed)
        }
        for listed in (table(data, "default").items(), table(data, "develop").items())
    )
    return Graph(develop | default, production=tuple(default), development=tuple(develop))


READERS: dict[str, Callable[[str], Graph]] = {
    "uv.lock": uv,
    "poetry.lock": grouped,
    "pdm.lock": grouped,
    "pylock.toml": grouped,
    "Pipfile.lock": pipenv,
}
