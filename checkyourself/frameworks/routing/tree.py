"""The tree of mounted routers, and the middleware that stands before each route in it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.guards import UNGUARDED, GuardKind, Guards
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import object_of
from checkyourself.dataflow.state import MAKE, Program, Registration
from checkyourself.dataflow.values import HOLE, Router, Value
from checkyourself.frameworks.routing import paths
from checkyourself.frameworks.routing.parts import Hook, Mount, Part, Route, Style
from checkyourself.frameworks.routing.setup import Run
from checkyourself.libraries.routers import options_of
from checkyourself.project.regex import Regex

_MAX_MOUNTS = 20_000
_PARAMETER = Regex(r":(\w+)")
Identity = tuple[Site, tuple[Site, ...], int]


class Added(NamedTuple):
    part: Part
    # The conditions under which it is registered, such as only in development.
    guards: Guards


@dataclass
class Node:
    """A router, with all that is registered on it."""

    router: Router
    prefix: str = ""
    is_served: bool = False
    # What its own module adds, and then what each other run does. Those load in any order.
    own: list[Added] = field(default_factory=list)
    others: dict[int, list[Added]] = field(default_factory=dict)

    def parts(self) -> Iterator[Part]:
        return (added.part for section in (self.own, *self.others.values()) for added in section)


class Placed(NamedTuple):
    """A route, where the tree puts it."""

    route: Route
    path: str
    router: Router
    hooks: list[Hook]
    guards: Guards


def nodes_of(
    program: Program, runs: Iterable[Run], styles: Mapping[str, Style]
) -> dict[Identity, Node]:
    nodes: dict[Identity, Node] = {}
    for number, run in enumerate(runs):
        for one in run.registrations:
            router = one.router
            if router.framework not in styles:
                continue
            node = nodes.get(router.identity) or nodes.setdefault(router.identity, Node(router))
            call = _call(program, one)
            if call.name == MAKE and (prefix := call.option("prefix", "url_prefix")):
                node.prefix = paths.path_of(prefix, router.site)
            elif one.verb == "prefix":
                node.prefix = paths.path_of(call.argument(0), router.site)
            node.is_served |= one.verb == "listen"
            is_own = one.verb == MAKE or (run.is_module and run.path == router.home)
            section = node.own if is_own else node.others.setdefault(number, [])
            section += (Added(p, one.guards) for p in styles[router.framework].parts(call, router))
    return nodes


def _call(program: Program, one: Registration) -> Call:
    """A router's options are given as it is made, or by a subclass's constructor."""
    call = Call(program.start(one.site.path), one.verb, one.arguments, one.site, one.router)
    if one.verb not in (MAKE, "__init__"):
        return call
    options = one.router.fields if one.verb == MAKE else options_of(call)
    return call._replace(name=MAKE, arguments=(object_of(options),))


class _Hooks:
    """The middleware in force, by what its paths start with, so that most is never tried."""

    def __init__(self, hooks: Iterable[Hook] = ()) -> None:
        self.all: list[Hook] = []
        self._by_start: dict[str, list[int]] = {}
        self.add(hooks)

    def add(self, hooks: Iterable[Hook]) -> None:
        for hook in hooks:
            self._by_start.setdefault(hook.scope.literal, []).append(len(self.all))
            self.all.append(hook)

    def near(self, path: str) -> list[Hook]:
        if HOLE in path:
            return self.all
        starts = (path[:end].lower() for end in range(len(path) + 1))
        return [self.all[n] for n in sorted(n for s in starts for n in self._by_start.get(s, ()))]


@dataclass
class Descent:
    """One walk down from an app."""

    nodes: Mapping[Identity, Node]
    styles: Mapping[str, Style]
    placed: list[Placed] = field(default_factory=list)
    # Whether it met a mount that could not be followed.
    has_lost_mount: bool = False
    _mounts: int = 0
    _app_wide: list[Hook] = field(default_factory=list)

    def run(self, root: Node, guards: Guards = UNGUARDED) -> "Descent":
        self._descend(root, root.prefix, _Hooks(), guards, ())
        if root.router.framework == "Flask":  # A blueprint may add a hook to the whole app.
            self.placed = [
                one._replace(hooks=list(dict.fromkeys((*self._app_wide, *one.hooks))))
                for one in self.placed
            ]
        return self

    def _descend(
        self, node: Node, prefix: str, hooks: _Hooks, guards: Guards, above: tuple[Identity, ...]
    ) -> None:
        self._mounts += 1
        if node.router.identity in above or self._mounts > _MAX_MOUNTS:
            return
        above = *above, node.router.identity
        sections = [node.own, *node.others.values()]
        if not self.styles[node.router.framework].is_ordered:
            added = [one for section in sections for one in section]
            sections = [sorted(added, key=lambda one: not isinstance(one.part, Hook))]
        callbacks = [part for part in node.parts() if isinstance(part, Hook) and part.parameter]
        for section in sections:
            inner = hooks
            if len(sections) > 2 and section is not node.own:
                inner = _Hooks((*hooks.all, *_from_other_files(sections[1:], section, prefix)))
            for part, condition in section:
                called = _called_for(part, node.prefix, callbacks)
                if not isinstance(part, Hook):
                    self._place(node, part, prefix, inner, called, guards.plus(condition), above)
                elif not part.parameter and not condition.has(GuardKind.DEVELOPMENT):
                    scope = part.scope._replace(base=prefix)
                    found = [h._replace(scope=scope, methods=part.methods) for h in (*called, part)]
                    inner.add(found)
                    self._app_wide += (hook for hook in found if hook.is_app_wide)

    def _place(
        self,
        node: Node,
        part: Mount | Route,
        prefix: str,
        hooks: _Hooks,
        called: list[Hook],
        guards: Guards,
        above: tuple[Identity, ...],
    ) -> None:
        style, path = self.styles[node.router.framework], paths.joined(prefix, part.path)
        called = [hook._replace(scope=paths.Scope(prefix, part.path)) for hook in called]
        if part.is_sealed:
            hooks = _Hooks(hook for hook in hooks.all if hook.is_app_wide)
        if isinstance(part, Route):
            before = [*_before(style, hooks, path, part.method), *called]
            self.placed.append(Placed(part, path, node.router, before, guards))
        elif part.router is None:
            self.has_lost_mount = True
        elif inner := self.nodes.get(part.router.identity):
            hooks = hooks if style.leaks else _Hooks(hooks.all)
            hooks.add((*called, *part.hooks))
            path = path if part.replaces_prefix else paths.joined(path, inner.prefix)
            self._descend(inner, path, hooks, guards, above)


def _from_other_files(sections: list[list[Added]], own: list[Added], base: str) -> Iterator[Hook]:
    """Middleware that other modules add to a router may come before this one's routes, or not."""
    for hook, _ in (added for section in sections if section is not own for added in section):
        if isinstance(hook, Hook) and not hook.parameter:
            yield hook._replace(scope=hook.scope._replace(base=base), is_certain=False)


def _before(style: Style, hooks: _Hooks, path: str, method: str) -> Iterator[Hook]:
    if style.dialect is None:
        yield from hooks.all
        return
    for hook in hooks.near(path):
        if not hook.methods or method in hook.methods:
            covers = paths.covers(style.dialect, hook.scope, path)
            if covers is not False:
                yield hook if covers else hook._replace(is_certain=False)


def _called_for(part: Part, prefix: str, callbacks: list[Hook]) -> list[Hook]:
    """The `router.param` callbacks that its path sets off, wherever they were registered."""
    path: str | Value = part.scope.path if isinstance(part, Hook) else part.path
    names = _PARAMETER.findall(prefix + path) if callbacks and isinstance(path, str) else ()
    return [hook for name in names for hook in callbacks if hook.parameter == name]
