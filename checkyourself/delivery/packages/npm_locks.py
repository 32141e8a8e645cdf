"""The lock files of npm, pnpm, Yarn and Bun. Each reader raises NotUnderstood."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from checkyourself.delivery.packages.documents import json_in, yaml_in
from checkyourself.delivery.packages.graph import Graph, Node
from checkyourself.delivery.packages.versions import exact
from checkyourself.delivery.yaml_tree import NotUnderstood, Yaml
from checkyourself.project.data import strings, table
from checkyourself.project.regex import Regex

_NEEDS = ("dependencies", "optionalDependencies")
_DECLARED = (*_NEEDS, "devDependencies")
_MODULES = "node_modules/"
_NOT_FROM_REGISTRY = ("git", "file:", "link:", "workspace:")
# `name@1.0.0(peer@2.0.0)`, with a slash before it until pnpm 9, and `/name/1.0.0_peer` until 8.
_PNPM_KEY = Regex(r"/?((?:@[^/@]+/)?[^/@]+)[@/]([^_(]*)")
_YARN_LINE = Regex(r'(\s*)("[^"]*"|\S+)\s*(.*?)\s*')
_BUN_STEP = Regex(r"(?:@[^/]+/)?[^/]+")
_TARBALL = Regex(
    r"/((?:@[\w.-]+/)?[\w.-]+)/-/(?:@[\w.-]+/)?[\w.-]+?-(\d+\.\d+\.\d+[\w.+-]*?)\.tgz", linear=True
)


def name_and_range(descriptor: str) -> tuple[str, str]:
    """Of `@scope/name@^1.0.0`."""
    name, _, spec = descriptor[1:].partition("@")
    return descriptor[:1] + name, spec


def unaliased(name: str, spec: str) -> tuple[str, str]:
    """The package that `"name": "npm:other@1.0.0"` installs, and its range."""
    target = spec.removeprefix("npm:")
    return name_and_range(target) if target != spec and "@" in target[1:] else (name, target)


def npm(text: str) -> Graph:
    data = json_in(text)
    entries = table(data, "packages") or dict(_flattened(table(data, "dependencies"), ""))

    def resolve(start: str, name: str) -> str:
        """As Node does: in the nearest `node_modules` above."""
        while (key := f"{start}/{_MODULES}{name}".lstrip("/")) not in entries and start:
            start = start.rpartition("/")[0]
        return key

    nodes, direct, marks = {}, {}, {}
    for key, entry in ((key, table(value)) for key, value in entries.items()):
        holder, installed, folder = key.rpartition(_MODULES)
        if installed and not entry.get("link"):
            name, version = unaliased(_text(entry, "name") or folder, _text(entry, "version"))
            is_other = _text(entry, "resolved").startswith(_NOT_FROM_REGISTRY)
            needs = tuple(resolve(key, need) for need in _needed(entry))
            nodes[key] = Node("" if is_other else exact(version), name, needs)
            direct[holder.rstrip("/"), folder] = key
            marks[key] = any(map(entry.get, ("dev", "devOptional", "extraneous")))
    return Graph(nodes, direct, marks=marks)


def _flattened(tree: dict[str, Any], above: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The nested entries of lockfileVersion 1, in the form of the later ones."""
    for name, entry in tree.items():
        key = f"{above}{_MODULES}{name}"
        yield key, table(entry) | {"dependencies": table(entry, "requires")}
        yield from _flattened(table(entry, "dependencies"), f"{key}/")


def _needed(entry: dict[str, Any], optional: Collection[str] = ()) -> Iterator[str]:
    """An optional peer is there only if something else wants it."""
    yield from (name for group in _NEEDS for name in table(entry, group))
    for name in table(entry, "peerDependencies"):
        if name not in optional and not table(entry, "peerDependenciesMeta", name).get("optional"):
            yield name


def _text(entry: Mapping[str, Any], key: str) -> str:
    return "".join(strings(entry.get(key)))


def bun(text: str) -> Graph:
    entries = table(json_in(text, lenient=True), "packages")
    folders = {}

    def resolve(start: str, name: str) -> str:
        steps = _BUN_STEP.findall(start)
        keys = ("/".join((*steps[:depth], name)) for depth in range(len(steps), 0, -1))
        return next((key for key in keys if key in entries), name)

    nodes = {}
    for key, entry in entries.items():
        name, version = name_and_range("".join(strings(entry)[:1]))
        if version.startswith("workspace:"):
            folders[key] = version.removeprefix("workspace:")
        elif isinstance(entry, list):
            details = next((part for part in entry if isinstance(part, dict)), {})
            needs = _needed(details, strings(details.get("optionalPeers")))
            nodes[key] = Node(exact(version), name, tuple(resolve(key, need) for need in needs))
    direct = {("", key): key for key in nodes}
    for key in nodes:
        first, *rest = _BUN_STEP.findall(key) or [""]
        if first in folders and len(rest) == 1:
            direct[folders[first], rest[0]] = key
    return Graph(nodes, direct)


def binary_bun(text: str) -> Graph:
    """`bun.lockb` holds the address of each tarball as text. What needs what is not read."""
    nodes = {f"{name}@{version}": Node(version, name) for name, version in _TARBALL.findall(text)}
    return Graph(nodes, {("", node.name): key for key, node in reversed(nodes.items())})


def pnpm(text: str) -> Graph:
    root = yaml_in(text)
    packages = root.get("packages").entries
    snapshots = root.get("snapshots").entries or packages

    def resolve(name: str, entry: Yaml) -> str:
        at = entry.get("version").text or entry.text
        keys = (f"{name}@{at}", f"/{name}@{at}", f"/{name}/{at}")
        return next((key for key in keys if key in snapshots), at)

    nodes = {}
    for key, snapshot in snapshots.items():
        peers = packages.get(key.partition("(")[0], snapshot).get("peerDependenciesMeta")
        needs = tuple(
            resolve(name, entry)
            for group in _NEEDS
            for name, entry in snapshot.get(group).entries.items()
            if not peers.get(name, "optional").is_true
        )
        found = _PNPM_KEY.match(key)
        nodes[key] = Node(exact(found[2]), found[1], needs) if found else Node("", key, needs)
    direct = {
        ("" if folder == "." else folder, name): resolve(name, entry)
        for folder, importer in (root.get("importers").entries or {".": root}).items()
        for group in _DECLARED
        for name, entry in importer.get(group).entries.items()
    }
    return Graph(nodes, direct)


def yarn(text: str) -> Graph:
    entries = dict(_berry_entries(text) if "__metadata" in text else _classic_entries(text))
    keys = {
        (spec.removeprefix("npm:"), name): key
        for key in entries
        for name, spec in (name_and_range(one.strip(' "')) for one in key.split(","))
    }
    nodes = {}
    for key, (version, source, needs) in entries.items():
        name, spec = unaliased(*name_and_range(key.partition(",")[0].strip(' "')))
        is_other = spec.startswith(("portal:", *_NOT_FROM_REGISTRY)) or "codeload." in source
        needed = (keys.get((at.removeprefix("npm:"), need), "") for need, at in needs.items())
        nodes[key] = Node("" if is_other else exact(version), name, tuple(needed))
    return Graph(nodes, keys)


# A version, where it comes from, and the range of each dependency.
_YarnEntry = tuple[str, str, dict[str, str]]


def _berry_entries(text: str) -> Iterator[tuple[str, _YarnEntry]]:
    for key, entry in yaml_in(text).entries.items():
        needs = {name: spec.text for name, spec in entry.get("dependencies").entries.items()}
        yield key, (entry.get("version").text, entry.get("resolution").text, needs)


def _classic_entries(text: str) -> Iterator[tuple[str, _YarnEntry]]:
    """Yarn 1 has a format of its own: a heading, its fields, and lists under some of them."""
    blocks: list[tuple[str, dict[str, str], dict[str, str]]] = []
    list_indent = 0
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise NotUnderstood("it holds a merge conflict", number)
        if not (parts := _YARN_LINE.fullmatch(line)) or parts[2].startswith("#"):
            continue
        indent, name, value = len(parts[1]), parts[2].strip('"'), parts[3].strip('"')
        if "@" in name[1:] and line.rstrip().endswith(":"):
            blocks.append((line.strip()[:-1], {}, {}))
            list_indent = 0
        elif not blocks or not indent:
            raise NotUnderstood("a line belongs to no package", number)
        elif list_indent and indent > list_indent:
            blocks[-1][2][name] = value
        else:
            list_indent = indent if name.removesuffix(":") in _NEEDS else 0
            blocks[-1][1].setdefault(name.removesuffix(":"), value)
    for key, fields, needs in blocks:
        yield key, (fields.get("version", ""), fields.get("resolved", ""), needs)


READERS: dict[str, Callable[[str], Graph]] = {
    "package-lock.json": npm,
    "npm-shrinkwrap.json": npm,
    "pnpm-lock.yaml": pnpm,
    "yarn.lock": yarn,
    "bun.lock": bun,
    "bun.lockb": binary_bun,
}
