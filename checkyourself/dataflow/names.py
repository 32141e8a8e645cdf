"""What a name stands for: a variable, or whatever the module graph leads to."""

from checkyourself.dataflow.facts import definition_fact
from checkyourself.dataflow.shapes import unresolved
from checkyourself.dataflow.state import Interpreter, Program
from checkyourself.dataflow.values import (
    Data,
    Function,
    List,
    Module,
    Object,
    Scope,
    Value,
    replace,
)
from checkyourself.languages import modules
from checkyourself.languages.lowered import definition_at, language_of
from checkyourself.languages.modules import Definition, Missing, Namespace, Target


def look_up(interp: Interpreter, name: str) -> Value:
    scope: Scope | None = interp.frame.scope
    while scope:
        if (value := scope.variables.get(name)) is not None:
            return value
        scope = scope.parent
    return module_name(interp.program, interp.frame.path, name)


def module_name(program: Program, path: str, name: str) -> Value:
    target = modules.resolve_name(program.project, path, name)
    if target is None:
        return program.models.global_name(program, path, name)
    return _value_of(program, path, target)


def export_of(program: Program, path: str, name: str) -> Value | None:
    target = modules.resolve_export(program.project, path, name)
    return None if target is None else _value_of(program, path, target)


def imported(program: Program, importer: str, specifier: str, name: str = "") -> Value:
    target = modules.resolve_import(program.project, importer, specifier, name)
    return _value_of(program, importer, target)


def module_member(program: Program, path: str, name: str) -> Value:
    """An attribute of a module: an export, or a submodule."""
    if found := export_of(program, path, name):
        return found
    if language_of(path).submodule:
        inner = modules.resolve_import(program.project, path, ".", name)
        own = modules.resolve_import(program.project, path, ".") == Namespace(path)
        if own and isinstance(inner, Namespace):
            return Module(inner.path)
    return Module(path) if name == "default" else unresolved(name)


def _value_of(program: Program, path: str, target: Target) -> Value:
    if isinstance(target, Definition):
        value = _defined(program, target.path, target.name, target.is_variable)
        return value or unresolved(target.name)
    if isinstance(target, Namespace):
        return Module(target.path)
    if isinstance(target, Missing):
        return unresolved(target.name)
    return program.models.imported(language_of(path), *target)


@definition_fact
def _defined(program: Program, path: str, name: str, is_variable: bool) -> Value:
    interp = program.start(path)
    if is_variable:
        interp.variables[name] = unresolved(name)
    value = interp.evaluate(definition_at(program.project, path, name, is_variable))
    if isinstance(value, Function) and not value.name and name != "default":
        return replace(value, name=name)
    return unresolved(name) if _may_be_set_later(value) else value


def _may_be_set_later(value: Value) -> bool:
    """Any function may fill an empty container, or set what is not yet known."""
    if isinstance(value, Object):
        return not (value.fields or value.spread)
    if isinstance(value, List):
        return not value.items
    return isinstance(value, Data) and not (value.taints or value.if_true)
