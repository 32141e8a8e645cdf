"""NestJS guards, and the metadata that decorators such as `@Roles` and `@Public` leave for them."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow import authorisation, classes
from checkyourself.dataflow.effects import Action, Refusal, Site
from checkyourself.dataflow.guards import AUTHORISING, UNGUARDED, GuardKind, Guards, guard
from checkyourself.dataflow.lattice import condition
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    arguments_of,
    called,
    holding,
    instance_of,
    is_unresolved,
    items_of,
    list_of,
    name_of,
    object_of,
    one_or_many,
    primary,
    text,
)
from checkyourself.dataflow.sources import request_value, session
from checkyourself.dataflow.state import Interpreter, Program
from checkyourself.dataflow.values import (
    NONE,
    REQUEST,
    TRUE,
    UNKNOWN,
    Class,
    Closure,
    Either,
    External,
    Instance,
    Native,
    Value,
    Values,
    Wrapped,
)
from checkyourself.frameworks import nest_modules
from checkyourself.frameworks.chain import Layer, doubt, if_permitted
from checkyourself.languages.ir import Node, Op, dotted
from checkyourself.libraries import wrappers
from checkyourself.vocabulary.checks import is_guard_name, is_limiter_name
from checkyourself.vocabulary.rights import is_role_name
from checkyourself.vocabulary.words import Words

_is_public = Words("public skip anonymous unprotected no_auth optional")
_METHOD, _CLASS = text("the method"), text("the class")
_READS = ("get", "getAll", "getAllAndOverride", "getAllAndMerge")
_READ = "metadata "


class Mark(NamedTuple):
    """A decorator, with what it is made by and from."""

    name: str
    node: Node
    site: Site
    callee: Value
    value: Value

    @property
    def arguments(self) -> Values:
        return arguments_of(self.value)


def mark(program: Program, scope: Closure, node: Node) -> Mark:
    name, site = dotted(node), Site(scope.site.path, node.start, node.end, dotted(node))
    callee = classes.in_scope_of(program, scope, node.parts[0] if node.op is Op.CALL else node)
    if name_of(callee).startswith("@nestjs/swagger"):
        return Mark(name, node, site, callee, callee)
    value = classes.in_scope_of(program, scope, node)
    if name_of(value).endswith((".Controller", ".Resolver")):  # The project's own may give one.
        name = name_of(value).rpartition(".")[2]
    return Mark(name, node, site, callee, value)


def _last(value: Value) -> str:
    return name_of(value).rpartition(".")[2]


def _gives(call: Call, value: Value) -> Value:
    return value


def _context() -> Value:
    """An `ExecutionContext`, whose way to the request is the same for every transport."""
    given: dict[str, Value] = {"getHandler": _METHOD, "getClass": _CLASS}
    given["getArgs"] = request_value("body")
    given |= dict.fromkeys(("getContext", "getClient", "switchToWs"), REQUEST)
    return holding(REQUEST, tuple((k, Native(k, _gives, (v,))) for k, v in given.items()))


CONTEXT = _context()


def _parts(value: Value) -> Iterator[Value]:
    """The decorators in one that the project builds with `applyDecorators`."""
    if isinstance(value, Either) or _last(value) == "applyDecorators":
        for part in value.choices if isinstance(value, Either) else arguments_of(value):
            yield from _parts(part)
    else:
        yield value


def _metadata(marks: list[Mark], target: Value) -> Iterator[tuple[Value, Mark]]:
    """Each entry is a list of its target, its key and its value."""
    for one in marks:
        for part in _parts(one.value):
            name, given = name_of(part), arguments_of(part)
            if _last(part) == "SetMetadata" and given:
                yield list_of((target, *given, TRUE)[:3]), one
            elif name.endswith("Reflector.createDecorator"):
                yield list_of((target, one.callee, *given, TRUE)[:3]), one


def _members_named(decorator: Node) -> Value:
    """`@Roles(Role.admin)` says "admin", where its value may be a mere number."""
    given = (one for part in decorator.parts[1:] for one in _listed(part))
    return list_of(tuple(text(one.text) for one in given if one.op is Op.MEMBER))


def _listed(node: Node) -> tuple[Node, ...]:
    return node.parts if node.op is Op.LIST else (node,)


def layers(
    interp: Interpreter, kind: Class, on_class: list[Mark], on_method: list[Mark], framework: str
) -> Iterator[Layer]:
    marks = [*on_class, *on_method]
    metadata = [*_metadata(on_method, _METHOD), *_metadata(on_class, _CLASS)]
    told = tuple(
        called("metadata", (entry, _members_named(m.node)), m.site) for entry, m in metadata
    )
    used = [] if framework == "Socket.IO" else nest_modules.global_guards(interp.project, kind)
    for one in marks:
        for part in (p for p in _parts(one.value) if _last(p) == "UseGuards"):
            inner = (part.function,) if isinstance(part, Wrapped) else ()
            used += ((primary(guard), one.site) for guard in (*arguments_of(part), *inner))
    # A library's guard reads its own decorators, which only their names explain.
    is_exempt = any(_is_public(m.name) and not is_limiter_name(m.name) for m in marks)
    for function, site in used:
        if isinstance(function, Class | Instance) or not is_exempt or _is_passport(function):
            yield Layer(_activate, function, site._replace(name=name_of(function)), told)
    yield from (Layer(_marked, called(m.name, m.arguments), m.site) for m in marks if _is_named(m))
    if framework == "Socket.IO":  # An adapter, or `handleConnection`, may check the connection.
        for name in ("handleConnection", "afterInit"):
            if classes.declared(interp.program, kind, name):
                yield doubt(name, kind.closure.site._replace(end=kind.closure.site.start))


def _is_passport(guard: Value) -> bool:
    return name_of(guard).startswith("@nestjs/passport")


def _is_named(mark: Mark) -> bool:
    """Whether it is known only by a name that speaks of a check."""
    known = ("SetMetadata", "createDecorator", "UseGuards")
    if is_limiter_name(mark.name):
        return True
    if all(_last(one) in known or "swagger" in name_of(one) for one in _parts(mark.value)):
        return False
    is_check = is_role_name(mark.name) or is_guard_name(mark.name)
    return (is_check or mark.name == "Authorized") and not _is_public(mark.name)


def _marked(interp: Interpreter, layer: Layer) -> None:
    name = name_of(layer.function)
    if is_role_name(name):
        labels = authorisation.labels_in(arguments_of(layer.function))
        interp.enforce(guard(GuardKind.PERMISSION, *(labels or [name])), layer.site)
    wrappers.note_name(interp, name, layer.site)
    if is_guard_name(name) or name == "Authorized":
        wrappers.enter(interp, layer.function, layer.site)


def _activate(interp: Interpreter, layer: Layer) -> None:
    kind = layer.function
    if not isinstance(kind, Class | Instance):
        _enter(interp, kind, layer.site)
        return
    entries = list_of(tuple(arguments_of(one)[0] for one in layer.arguments))
    instance = instance_of(kind, tuple(_reflectors(interp, kind, entries)))
    inherited = Native("canActivate", _inherited, (instance,))
    instance = instance_of(
        kind, instance.fields, (object_of((("canActivate", inherited),), (UNKNOWN,)),)
    )
    first, before = len(interp.effects), interp.guards
    method = classes.member(interp, instance, "canActivate")
    if_permitted(interp, Layer(if_permitted, method, layer.site, (CONTEXT,)))
    read = {e.target for e in interp.effects[first:] if e.action is Action.NEXT}
    for position, one in enumerate(layer.arguments):
        if f"{_READ}{position}" in read and isinstance(one, External) and one.site:
            entry, members = one.arguments
            _attribute(interp, items_of(entry)[2], members, before, one.site)


def _attribute(
    interp: Interpreter, asked: Value, members: Value, before: Guards, site: Site
) -> None:
    """What a guard has required after reading a decorator, that decorator enforces."""
    labels = [
        label for label in authorisation.labels_in((asked,)) if label not in ("true", "false")
    ]
    gained = interp.guards.beyond(before)
    rights = Guards(clause for clause in gained if any(g.kind in AUTHORISING for g in clause))
    if rights or not labels:
        interp.record_enforcement(rights or gained, site, Refusal.DENIED)
    if labels and not any(set(labels) & set(one.names) for one in rights.atoms):
        names = authorisation.labels_of(members)
        is_numbered = len(names) == len(labels) and all(map(str.isdigit, labels))
        interp.enforce(guard(GuardKind.NOT_UNDERSTOOD, *(names if is_numbered else labels)), site)


def _reflectors(
    interp: Interpreter, kind: Class | Instance, entries: Value
) -> Iterator[tuple[str, Value]]:
    reflector = object_of(tuple((name, Native(name, _read, (entries,))) for name in _READS))
    for owner in classes.own_lineage(interp.program, kind):
        types = classes.definition(interp.program, owner.closure).types
        yield from (
            (name, reflector) for name, node in types.items() if dotted(node) == "Reflector"
        )


def _read(call: Call, entries: Value) -> Value:
    key, targets = call.argument(0), one_or_many(call.argument(1))
    if is_unresolved(key) or not all(target in (_METHOD, _CLASS) for target in targets):
        return External(f"?{call.name}")
    found = []
    for target in targets:
        for position, (own, its_key, value) in enumerate(map(items_of, items_of(entries))):
            if (own, its_key) == (target, key):
                call.record(Action.NEXT, f"{_READ}{position}")
                found.append(value)
    if call.name == "getAllAndMerge":
        return list_of(tuple(item for value in found for item in one_or_many(value)))
    return list_of(tuple(found)) if call.name == "getAll" else found[0] if found else NONE


def _inherited(call: Call, instance: Instance) -> Value:
    """The `canActivate` of a library's guard. Passport's leaves the verdict to `handleRequest`."""
    interp = call.interp
    if classes.declared(interp.program, instance, "handleRequest"):
        call.record(Action.GUARD)
        failure = condition(UNGUARDED, UNGUARDED)
        handler = classes.member(interp, instance, "handleRequest")
        call.apply(handler, failure, session("user"), UNKNOWN, CONTEXT)
        return TRUE
    for base in classes.lineage(interp.program, instance.closure):
        if isinstance(base, External):
            _enter(interp, base, call.site)
    return TRUE


def _enter(interp: Interpreter, guard: Value, site: Site) -> None:
    """Passport tries each strategy in turn, and the anonymous one takes anybody."""
    if "anonymous" not in authorisation.labels_in(arguments_of(guard)):
        wrappers.enter(interp, guard, site)
