"""The project's own classes: their members, their ancestors and their instances."""

from checkyourself.dataflow import calls, expressions, functions, members
from checkyourself.dataflow.effects import Site, Source
from checkyourself.dataflow.state import Closure, Frame, Mode, Walk
from checkyourself.dataflow.values import Kind, Value, compound, primary
from checkyourself.languages.ir import Class, Node, Op, dotted
from checkyourself.languages.lowered import class_at, is_python
from checkyourself.libraries import externals, forms, responses, settings, stores
from checkyourself.libraries.call import Call
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

_MAX_ANCESTORS = 24
_STORED = Regex(r"(?:\.Model|\bBase|[bB]ase(?:Entity)?|Document|SQLModel|Abstract\w*User)$")


def definition(project: Project, closure: Closure) -> Class:
    return class_at(project, *closure.site[:3])


def in_scope_of(project: Project, closure: Closure, node: Node) -> Value:
    """The value of an expression that is written in a class or in a function's signature."""
    walk = Walk(project, closure.site.path, Mode.SETUP)
    walk.frame = Frame(closure.site.path, closure.frame, is_module=closure.frame is None)
    return expressions.evaluate(walk, node)


@fact
def lineage(project: Project, closure: Closure) -> tuple[Value, ...]:
    """The class and its ancestors, nearest first. Those from libraries are EXTERNAL."""
    found: list[Value] = []
    waiting = [Value(Kind.CLASS, closure.site.name, ref=closure)]
    while waiting and len(found) < _MAX_ANCESTORS:
        current = waiting.pop(0)
        if current in found:
            continue
        found.append(current)
        if current.kind is Kind.CLASS:
            bases = definition(project, current.ref).bases
            waiting[:0] = [primary(in_scope_of(project, current.ref, base)) for base in bases]
    return tuple(found)


def library_bases(project: Project, value: Value) -> list[str]:
    return [base.text for base in lineage(project, value.ref) if base.kind is Kind.EXTERNAL]


def is_stored(project: Project, value: Value) -> bool:
    """Whether it is an ORM's model."""
    return any(map(_STORED.search, library_bases(project, value)))


def declared(project: Project, value: Value, name: str, skip: int = 0) -> Value | None:
    """A member that the class or one of the project's own ancestors defines."""
    for owner in lineage(project, value.ref)[skip:]:
        if owner.kind is Kind.CLASS and name in definition(project, owner.ref).members:
            return _own_member(project, owner.ref, name)
    return None


@fact
def _own_member(project: Project, closure: Closure, name: str) -> Value:
    node = definition(project, closure).members[name]
    value = in_scope_of(project, closure, node)
    if value.kind is not Kind.FUNCTION:
        return value
    marks = {dotted(part) for part in node.parts[1:]} if node.op is Op.DECORATED else set()
    role = next((m for m in ("staticmethod", "property", "cached_property") if m in marks), "")
    owner = Value(Kind.CLASS, role, ref=closure)
    return value._replace(text=value.text or name, fields=(*value.fields, ("__class__", owner)))


def member(walk: Walk, value: Value, name: str, skip: int = 0) -> Value:
    project = walk.project
    if own := value.field(name):
        return own
    found = declared(project, value, name, skip)
    if found and found.kind in (Kind.FUNCTION, Kind.WRAPPED):
        return _bound(walk, found, value)
    bases = library_bases(project, value)
    if any(base.endswith("BaseSettings") for base in bases):
        return settings.setting(name)
    plain = found is not None and found.kind in (Kind.TEXT, Kind.LITERAL, Kind.CLASS, Kind.LIST)
    if value.kind is Kind.CLASS and not plain and any(map(_STORED.search, bases)):
        return Value(Kind.EXTERNAL, f"model.{value.text}.{name}")
    if found and not (found.kind is Kind.LITERAL and found.text == "null"):
        return found
    return _undeclared(walk, value, name, bases)


def _bound(walk: Walk, function: Value, receiver: Value) -> Value:
    owner = function.field("__class__")
    if function.kind is Kind.WRAPPED:
        return function._replace(items=(_bound(walk, function.items[0], receiver),))
    if owner and owner.text == "staticmethod":
        return function
    bound = function._replace(items=(receiver,), size=1 + receiver.size)
    return calls.call(walk, bound, (), function.ref.site) if owner and owner.text else bound


def _undeclared(walk: Walk, value: Value, name: str, bases: list[str]) -> Value:
    """A field that is only typed is an injected service. Else a library's class may supply it."""
    for owner in lineage(walk.project, value.ref):
        annotation = owner.kind is Kind.CLASS and definition(walk.project, owner.ref).types.get(
            name
        )
        if annotation:
            service = primary(in_scope_of(walk.project, owner.ref, annotation))
            if service.kind is Kind.CLASS:
                return Value(Kind.INSTANCE, service.text, ref=service.ref)
            return externals.unresolved(name)
    if value.items:
        return members.member(walk, value.items[0], name)
    return Value(Kind.EXTERNAL, f"{bases[0]}.{name}") if bases else externals.unresolved(name)


def parent_of(walk: Walk, method: Value) -> Value:
    """What `super` means in a bound method: the same object, seen from the next class on."""
    owner, receiver = method.field("__class__"), method.items[0]
    if owner is None or receiver.kind not in (Kind.CLASS, Kind.INSTANCE):
        return externals.unresolved("super")
    refs = [ancestor.ref for ancestor in lineage(walk.project, receiver.ref)]
    skip = refs.index(owner.ref) + 1 if owner.ref in refs else 1
    return Value(Kind.EXTERNAL, "super", items=(receiver,), ref=skip)


def instantiate(walk: Walk, value: Value, arguments: tuple[Value, ...], site: Site) -> Value:
    project = walk.project
    call = Call(walk, value.text, arguments, site)
    if is_stored(project, value):
        return stores.insert(call, value.text)
    bases = library_bases(project, value)
    if any(base.endswith(("HTTPException", "APIException")) for base in bases):
        return responses.respond(call)
    if any(base.endswith(("Error", "Exception")) for base in (value.text, *bases)):
        return compound(Kind.INSTANCE, value.text, ref=value.ref)
    if any("Serializer" in base or "Form" in base for base in bases):
        return forms.bind(call, value)
    name = "__init__" if is_python(value.ref.site.path) else "constructor"
    constructor = declared(project, value, name)
    if constructor is None or constructor.kind is not Kind.FUNCTION:
        keywords = arguments[-1] if arguments and arguments[-1].text == "keywords" else None
        spread, fields = (keywords.items, keywords.fields) if keywords else ((), ())
        return compound(Kind.INSTANCE, value.text, spread, fields, value.ref)
    blank = Value(Kind.INSTANCE, value.text, ref=value.ref)
    made = primary(functions.invoke(walk, constructor._replace(items=(blank,)), arguments, site))
    return made if made.kind is Kind.INSTANCE or made.comes_from(Source.SESSION) else blank
