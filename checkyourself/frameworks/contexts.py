"""The context that a server makes from each request, for its procedures or its resolvers."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.guards import Guards, meet_all
from checkyourself.dataflow.lattice import either, implied
from checkyourself.dataflow.shapes import choices, fields_in, object_of, primary
from checkyourself.dataflow.sources import session
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.dataflow.values import (
    CALLABLE,
    REPLY,
    REQUEST,
    External,
    Fields,
    Function,
    Instance,
    Object,
    Reply,
    Request,
    Session,
    Value,
    replace,
)
from checkyourself.frameworks import nextjs
from checkyourself.frameworks.chain import Layer
from checkyourself.frameworks.search import Found, scope_at, site_in
from checkyourself.languages.ir import Node
from checkyourself.project.facts import Project
from checkyourself.project.paths import folders_above


class Context(NamedTuple):
    # The option that names its factory.
    site: Site
    fields: Fields
    # What holds once it is made, since a factory may throw.
    guards: Guards
    # The files of the code that makes it.
    paths: tuple[str, ...]


def context_of(project: Project, found: Found, factory: Node) -> Iterator[Context]:
    """What an expression gives, or what it returns for a request."""
    interp, site = scope_at(project, found, Mode.OPEN, REQUEST), site_in(found.path, found.node)
    try:
        value = interp.evaluate(factory)
        if isinstance(primary(value), CALLABLE):
            value = interp.call(value, (REQUEST, REPLY), site)
    except RecursionError:
        return
    made = [one for one in choices(value) if isinstance(one, Object)]
    names = dict.fromkeys(name for one in made for name, _ in one.fields)
    held = ((name, interp.member(either(made), name)) for name in names)
    fields = tuple((name, kept) for name, one in held if (kept := _as_known(interp, name, one)))
    paths = (found.path, *sorted({path for path, _, _ in interp.entered}))
    if made:
        yield Context(site, fields, interp.guards, paths)


def _as_known(interp: Interpreter, name: str, value: Value) -> Value | None:
    """None where the factory tells no more than the field's name does."""
    is_caller = (implied(value, True) or interp.guards).beyond(interp.guards).checked
    is_sent = bool(value.taints) and all(taint.source in CONTROLLED for taint in value.taints)
    if isinstance(primary(value), Request | Reply):
        return None
    if isinstance(interp.member(REQUEST, name), Session):
        return value if is_sent and not is_caller and not interp.guards else None
    if is_caller and not value.comes_from(Source.SESSION):
        return session(name)
    is_client = isinstance(value, External) and bool(value.package) and not value.taints
    is_code = is_client or isinstance(value, Function | Instance)
    return value if is_code or is_sent or value.comes_from(Source.SESSION) else None


def layers(project: Project, contexts: Iterable[Context], near: str) -> tuple[Layer, ...]:
    """What runs before the code of a file: the contexts that are made nearest to it."""
    ranked = [(max(_shared_folders(near, p) for p in c.paths), c) for c in contexts]
    if not ranked:
        return ()
    best = max(rank for rank, _ in ranked)
    nearest = [context for rank, context in ranked if rank == best]
    names = dict.fromkeys(name for context in nearest for name, _ in context.fields)
    held = [dict(context.fields) for context in nearest]
    fields = tuple((name, either(one[name] for one in held if name in one)) for name in names)
    made = replace(object_of(fields), given=meet_all(context.guards for context in nearest))
    served = {context.site.path for context in nearest}
    before = nextjs.before_route(project, *served) if len(served) == 1 else ()
    return *before, Layer(_provide, made, nearest[0].site)


def _shared_folders(first: str, second: str) -> int:
    return len(set(folders_above(first)) & set(folders_above(second)))


def _provide(interp: Interpreter, layer: Layer) -> None:
    for name, value in fields_in(layer.function):
        interp.attach(name, value)
    if guards := layer.function.given:
        interp.record(Action.GUARD, "", layer.site)
        interp.enforce(guards, layer.site)
