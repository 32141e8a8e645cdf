"""Reads an access map that `map` printed."""

from checkyourself.documents.reading import Node, span_in
from checkyourself.model.access import (
    AccessMap,
    EntryPoint,
    MappedEffect,
    MappedGuard,
    Standing,
    TableRights,
)
from checkyourself.model.document import Document
from checkyourself.model.finding import Location

_STANDINGS = {standing.value: standing for standing in Standing}


def read_map(document: Document) -> AccessMap:
    root = Node.of(document)
    if not root.has("entry_points"):
        root.refuse("is not an access map. Make one with `checkyourself map --format json`.")
    entries = tuple(map(_entry_point, root["entry_points"].items()))
    tables = tuple(map(_table, root["tables"].items()))
    counts = (
        root["counts"][kind][name] for kind in ("entry_points", "tables") for name in Standing
    )
    left = sum(map(Node.integer, counts)) - len(entries) - len(tables)
    cut = [f"{left:,} more, which a filter or a limit left out of this file."] * (left > 0)
    return AccessMap(root["project"].line(), "", entries, tables, (*cut, *root["gaps"].lines()))


def _entry_point(node: Node) -> EntryPoint:
    return EntryPoint(
        node["framework"].line(),
        node["method"].line(),
        node["route"].line(),
        _place(node) or node.refuse("has no location. Make the map again."),
        node["standing"].choice(_STANDINGS),
        node["callers"].line(),
        tuple(map(_guard, node["guards"].items())),
        tuple(map(_effect, node["effects"].items())),
    )


def _guard(node: Node) -> MappedGuard:
    always = node["always"].value is not False
    kinds, names = node["kinds"].lines(), node["names"].lines()
    return MappedGuard(kinds, names, node["text"].line(), _place(node), always)


def _effect(node: Node) -> MappedEffect:
    return MappedEffect(
        node["action"].line(),
        node["target"].line(),
        _place(node) or node.refuse("has no location. Make the map again."),
        node["filters"].lines(),
        node["reason"].line(),
        node["routine"].value is True,
    )


def _table(node: Node) -> TableRights:
    return TableRights(
        node["kind"].line(),
        node["name"].line(),
        _place(node),
        node["standing"].choice(_STANDINGS),
        node["visitor"].lines(),
        node["user"].lines(),
        node["owner"].lines(),
        node["doubt"].line(),
    )


def _place(node: Node) -> Location | None:
    at = node["location"]
    path = at["path"].line()
    return span_in(path, at, ("line", "column", "end_line", "end_column")) if path else None
