"""Works out what applying a root module would create, through the local modules that it calls."""

import posixpath
from collections.abc import Collection, Iterator

from tree_sitter import Node

from checkyourself.delivery.terraform.functions import call
from checkyourself.delivery.terraform.hcl import (
    Body,
    Budget,
    Evaluator,
    Names,
    TooLarge,
    line_of,
    pairs_of,
    parse_hcl,
    read_body,
    text_of,
)
from checkyourself.delivery.terraform.layout import (
    environments,
    local_folder,
    module_files,
    modules_under,
    outline,
    source_of,
)
from checkyourself.delivery.terraform.plan import Block, Plan, Resource
from checkyourself.delivery.terraform.values import (
    Reference,
    Unknown,
    Value,
    Verdict,
    all_of,
    as_text,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_MAX_MODULE_COPIES = 500
_MAX_COUNT = 32
_SECURITY_GROUP = Regex(r"aws_security_group\.[\w-]+")
_IRRELEVANT = ("tags", "labels", "depends_on", "description", "for_each", "count")


def plans(project: Project, root: str, types: Collection[str]) -> Iterator[Plan]:
    """One plan for each set of variables, holding the resources of these types."""
    sources = _Sources(project, root, types)
    if not sources.is_relevant(root):
        return
    for files in environments(project, root):
        plan = Plan(files[-1] if files else "")
        given = {
            name: node for path in files for name, node in sources.file(path).attributes.items()
        }
        sources.copies = 0
        _Module(sources, root, "", given, None, {}).add_to(plan, True)
        yield plan


class _Sources:
    """What the modules of one root share."""

    def __init__(self, project: Project, root: str, types: Collection[str]) -> None:
        self.project, self.root, self.types = project, root, types
        self.budget = Budget()
        self.copies = 0
        self._blocks: dict[str, list[tuple[str, Body]]] = {}

    def file(self, path: str) -> Body:
        broken = outline(self.project, path).error_line
        return read_body(parse_hcl(b"" if broken else self.project.text(path)))

    def blocks(self, folder: str) -> list[tuple[str, Body]]:
        if folder not in self._blocks:
            paths = module_files(self.project, folder)
            self._blocks[folder] = [(path, b) for path in paths for b in self.file(path).blocks]
        return self._blocks[folder]

    def is_relevant(self, folder: str) -> bool:
        folders = sorted(modules_under(self.project, folder))
        outlines = (
            outline(self.project, p) for f in folders for p in module_files(self.project, f)
        )
        return any(kind in self.types for o in outlines for kind in o.resources + o.remote_modules)


class _Module:
    """One copy of a module. Variables and locals are evaluated when something asks for them."""

    def __init__(
        self,
        sources: _Sources,
        folder: str,
        prefix: str,
        given: dict[str, Node],
        caller: "_Module | None",
        caller_names: Names,
    ) -> None:
        self._sources, self._folder, self._prefix = sources, folder, prefix
        self._stack: tuple[str, ...] = (*caller._stack, folder) if caller else (folder,)
        self._evaluator = Evaluator(self._resolve, self._read_file, sources.budget)
        self._known: dict[str, Value] = {}
        self._defined: dict[str, tuple[Evaluator, Node, Names]] = {}
        for _, block in sources.blocks(folder):
            if block.labels == ("locals",):
                self._define("local", block.attributes, self, {})
            elif block.labels[0] == "variable" and "default" in block.attributes:
                self._define("var", {block.labels[-1]: block.attributes["default"]}, self, {})
        self._define("var", given, caller or self, caller_names)

    def add_to(self, plan: Plan, exists: Verdict) -> None:
        for path, body in self._sources.blocks(self._folder):
            self._sources.budget.renew()
            try:
                self._add_block(plan, path, body, exists)
            except (TooLarge, RecursionError):
                plan.too_large.append(Location.of_line(path, line_of(body.node)))

    def _add_block(self, plan: Plan, path: str, body: Body, exists: Verdict) -> None:
        keyword, name = body.labels[0], body.labels[-1]
        address = self._prefix + ".".join(body.labels).removeprefix("resource.")
        kind = ".".join(body.labels[:-1]).removeprefix("resource.")
        kind = source_of(body) if keyword == "module" else kind
        for group in _SECURITY_GROUP.findall(text_of(body.node)):
            plan.group_users.setdefault(self._prefix + group, set()).add(kind)
        if keyword == "module":
            folder = local_folder(self._folder, kind)
            if (
                folder is not None
                and folder not in self._stack
                and self._sources.is_relevant(folder)
            ):
                for names, there in self._copies(body):
                    self._sources.copies += 1
                    if self._sources.copies > _MAX_MODULE_COPIES:
                        raise TooLarge
                    module = _Module(
                        self._sources, folder, f"{address}.", body.attributes, self, names
                    )
                    module.add_to(plan, all_of(exists, there))
        if kind in self._sources.types:
            for names, there in self._copies(body):
                block = self._block(path, body, names, all_of(exists, there))
                plan.add(Resource(kind, name, address, block))

    def _copies(self, body: Body) -> Iterator[tuple[Names, Verdict]]:
        if node := body.attributes.get("for_each"):
            collection = self._evaluator.value(node, {})
            for key, item in pairs_of(collection):
                each = {"key": item if isinstance(collection, list) else key, "value": item}
                yield {"each": each}, _presence(node, collection)
        elif node := body.attributes.get("count"):
            count = call("tonumber", [self._evaluator.value(node, {})])
            indexes = range(min(count, _MAX_COUNT)) if isinstance(count, int) else [count]
            yield from (({"count": {"index": n}}, _presence(node, count)) for n in indexes)
        else:
            yield {}, True

    def _block(self, path: str, body: Body, names: Names, exists: Verdict) -> Block:
        nodes = {name: node for name, node in body.attributes.items() if name not in _IRRELEVANT}
        values = {name: self._evaluator.value(node, names) for name, node in nodes.items()}
        nested: dict[str, list[Block]] = {}
        for inner in body.blocks:
            if inner.labels[0] == "dynamic":
                found = list(self._dynamic(path, inner, names, exists))
            else:
                found = [self._block(path, inner, names, exists)]
            nested.setdefault(inner.labels[-1], []).extend(found)
        lines = {name: line_of(node) for name, node in nodes.items()}
        return Block(Location.of_line(path, line_of(body.node)), values | nested, lines, exists)

    def _dynamic(self, path: str, body: Body, names: Names, exists: Verdict) -> Iterator[Block]:
        if not (node := body.attributes.get("for_each")):
            return
        collection = self._evaluator.value(node, names)
        exists = all_of(exists, _presence(node, collection))
        iterator = body.attributes.get("iterator")
        name = text_of(iterator) if iterator else body.labels[-1]
        for key, item in pairs_of(collection):
            for content in body.blocks:
                yield self._block(
                    path, content, names | {name: {"key": key, "value": item}}, exists
                )

    def _define(self, kind: str, nodes: dict[str, Node], owner: "_Module", names: Names) -> None:
        self._defined |= {f"{kind}.{k}": (owner._evaluator, n, names) for k, n in nodes.items()}

    def _resolve(self, parts: list[Value]) -> tuple[Value, int]:
        length = 3 if parts[0] == "data" else 2
        name = ".".join(map(as_text, parts[:length]))
        if parts[0] == "path":
            return "/" + (self._folder if name == "path.module" else self._sources.root), 2
        if parts[0] == "terraform":
            return Unknown(name), 2
        if parts[0] not in ("var", "local"):
            return Reference(self._prefix + name, as_text(parts[-1])), len(parts)
        if name not in self._known:
            self._known[name] = Unknown(name)  # It stays so if undefined, or defined by itself.
            if name in self._defined:
                evaluator, node, names = self._defined[name]
                self._known[name] = evaluator.value(node, names)
        return self._known[name], 2

    def _read_file(self, name: Value) -> Value:
        path = posixpath.normpath(posixpath.join(self._sources.root, as_text(name)).lstrip("/"))
        return self._sources.project.text(path).decode() or Unknown(path)


def _presence(repetition: Node, value: Value) -> Verdict:
    """An unknown number of copies is taken as some, unless a condition can switch them off."""
    return value if isinstance(value, Unknown) and "?" in text_of(repetition) else True
