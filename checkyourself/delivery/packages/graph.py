"""What every lock file comes to: packages, and which needs which."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Node(NamedTuple):
    # Empty for what does not come from a registry: a workspace, a folder, a git commit.
    version: str
    name: str
    # The keys of the nodes that it cannot do without.
    needs: tuple[str, ...] = ()


class Graph(NamedTuple):
    nodes: Mapping[str, Node]
    # The key that a manifest's dependency resolves to, by the manifest's folder below the lock
    # ("apps/web" or "") and the dependency's name. Yarn has the range in place of the folder.
    direct: Mapping[tuple[str, str], str] = {}
    # The keys of the project's own needs, where the lock itself tells them.
    production: tuple[str, ...] = ()
    development: tuple[str, ...] = ()
    # Whether the lock marks a key as only for development, which `npm ci --omit=dev` goes by.
    marks: Mapping[str, bool] = {}


def reached(nodes: Mapping[str, Node], roots: Iterable[str]) -> set[str]:
    seen: set[str] = set()
    pending = list(roots)
    while pending:
        if (key := pending.pop()) in nodes and key not in seen:
            seen.add(key)
            pending += nodes[key].needs
    return seen
