"""The project's own classes: their members and their ancestors."""

from checkyourself.dataflow.facts import definition_fact
from checkyourself.dataflow.shapes import instance_of, primary, unresolved
from checkyourself.dataflow.state import Frame, Interpreter, Mode, Program
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import (
    Class,
    Closure,
    External,
    Fields,
    Function,
    Instance,
    List,
    Literal,
    Super,
    Value,
    Values,
    Wrapped,
    replace,
)
from checkyourself.languages import ir
from checkyourself.languages.ir import Node, Op, dotted
from checkyourself.languages.lowered import class_at, function_at

_MAX_ANCESTORS = 24
_BINDINGS = ("staticmethod", "property", "cached_property")


def definition(program: Program, closure: Closure) -> ir.Class:
    return class_at(program.project, *closure.site[:3])


def in_scope_of(program: Program, closure: Closure, node: Node) -> Value:
    """The value of an expression that is written in a class or in a function's signature."""
    interp = program.start(closure.site.path)
    interp.frame = Frame(closure.site.path, closure.scope, is_module=closure.scope is None)
    return interp.evaluate(node)


def lineage(program: Program, closure: Closure) -> Values:
    """The class and its ancestors, nearest first. Those from libraries are external."""
    return _lineage(program, closure) or (Class(closure.site.name, closure),)


@definition_fact
def _lineage(program: Program, closure: Closure) -> Values:
    found: list[Value] = []
    waiting: list[Value] = [Class(closure.site.name, closure)]
    while waiting and len(found) < _MAX_ANCESTORS:
        current = waiting.pop(0)
        if current in found:
            continue
        found.append(current)
        if isinstance(current, Class):
            bases = definition(program, current.closure).bases
            waiting[:0] = [primary(in_scope_of(program, current.closure, base)) for base in bases]
    return tuple(found)


def own_lineage(program: Program, value: Class | Instance) -> list[Class]:
    return [owner for owner in lineage(program, value.closure) if isinstance(owner, Class)]


def library_bases(program: Program, value: Class | Instance) -> list[str]:
    return [base.name for base in lineage(program, value.closure) if isinstance(base, External)]


def declared(program: Program, value: Class | Instance, name: str, skip: int = 0) -> Value | None:
    """A member that the class or one of the project's own ancestors defines."""
    for owner in lineage(program, value.closure)[skip:]:
        if isinstance(owner, Class) and name in definition(program, owner.closure).members:
            return _own_member(program, owner.closure, name)
    return None


@definition_fact
def _own_member(program: Program, closure: Closure, name: str) -> Value:
    node = definition(program, closure).members[name]
    value = in_scope_of(program, closure, node)
    if not isinstance(value, Function):
        return value
    marks = {dotted(part) for part in node.parts[1:]} if node.op is Op.DECORATED else set()
    binding = next((mark for mark in _BINDINGS if mark in marks), "")
    return replace(value, name=value.name or name, owner=closure, binding=binding)


def member(interp: Interpreter, value: Class | Instance, name: str, skip: int = 0) -> Value:
    own = value.field(name)
    found = own or declared(interp.program, value, name, skip)
    may_be_table = isinstance(found, List | External) and interp.mode is not Mode.SETUP
    if may_be_table and isinstance(value, Instance):
        own = interp.models.table(interp.program, value, name) or own
    if own:
        return own
    if isinstance(found, Function | Wrapped):
        return _bound(interp, found, value)
    bases = library_bases(interp.program, value)
    if modelled := interp.models.class_member(value, name, found, bases):
        return modelled
    if found and not (isinstance(found, Literal) and found.text == "null"):
        return found
    return _undeclared(interp, value, name, bases)


def _bound(interp: Interpreter, function: Value, receiver: Value) -> Value:
    if isinstance(function, Wrapped):
        return replace(function, function=_bound(interp, function.function, receiver))
    if not isinstance(function, Function) or function.binding == "staticmethod":
        return function
    bound = replace(function, receiver=receiver, size=1 + receiver.size)
    return interp.call(bound, (), function.closure.site) if function.binding else bound


def _undeclared(interp: Interpreter, value: Class | Instance, name: str, bases: list[str]) -> Value:
    """A field that is only typed is an injected service. Else a library's class may supply it."""
    for owner in own_lineage(interp.program, value):
        if annotation := definition(interp.program, owner.closure).types.get(name):
            service = primary(in_scope_of(interp.program, owner.closure, annotation))
            return instance_of(service) if isinstance(service, Class) else unresolved(name)
    if isinstance(value, Instance) and value.spread:
        return interp.member(value.spread[0], name)
    return External(f"{bases[0]}.{name}") if bases else unresolved(name)


def parameter_fields(program: Program, constructor: Function, arguments: Values) -> Fields:
    """`constructor(private teamId: string)` keeps its argument. Services go by their types."""
    if constructor.owner is None or constructor.name != "constructor":
        return ()
    typed = definition(program, constructor.owner).types
    parameters = function_at(program.project, *constructor.closure.site[:3]).parameters
    given = zip((parameter.pattern.text for parameter in parameters), arguments, strict=False)
    return tuple((n, one) for n, one in given if n in typed and one.comes_from(Source.SESSION))


def parent_of(program: Program, method: Function) -> Value:
    """What `super` means in a bound method: the same object, seen from the next class on."""
    if method.owner is None or not isinstance(method.receiver, Class | Instance):
        return unresolved("super")
    ancestors = lineage(program, method.receiver.closure)
    owners = [one.closure if isinstance(one, Class) else None for one in ancestors]
    return Super(method.receiver, owners.index(method.owner) + 1 if method.owner in owners else 1)
