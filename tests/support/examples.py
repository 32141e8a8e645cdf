"""Runs a piece of code as a handler would, and puts what came of it into words."""

import textwrap
from contextlib import contextmanager

from checkyourself.dataflow import names
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.lattice import implied
from checkyourself.dataflow.models import Middleware
from checkyourself.dataflow.sources import request_value, session
from checkyourself.dataflow.state import Mode
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import HOLE, REQUEST
from checkyourself.libraries import loader, wrappers
from checkyourself.libraries.catalogue import program_of
from tests.support.projects import project_of

_FUNCTIONS = {
    "npm": "export async function example(input, user, request) {{\n{}\n}}",
    "pypi": "async def example(input, user, request):\n{}",
}
_VALUES = {"npm": "export const example = {}", "pypi": "example = {}"}


def _start(ecosystem, code):
    path = {"npm": "example.ts", "pypi": "example.py"}[ecosystem]
    program = program_of(project_of({path: code}))
    return program.start(path, Mode.OPEN), names.export_of(program, path, "example"), Site(path)


def run(ecosystem, setup, code):
    """The interpreter once it has run the code, and the value of the code's last line."""
    *statements, last = code.split("\n")
    body = textwrap.indent("\n".join((*statements, f"return {last}")), "    ")
    interp, example, site = _start(ecosystem, f"{setup}\n{_FUNCTIONS[ecosystem].format(body)}")
    return interp, interp.call(example, (request_value("body"), session("user"), REQUEST), site)


def outcome_of(ecosystem, setup, model):
    if not isinstance(model, Middleware):
        return words_for(*run(ecosystem, setup, model.example))
    code = f"{setup}\n{_VALUES[ecosystem].format(model.example)}"
    interp, middleware, site = _start(ecosystem, code)
    wrappers.enter(interp, middleware, site)
    return words_for(interp)


def words_for(interp, value=None):
    said = [f"passed:{kind}" for kind in interp.guards.kinds] + ["throws"] * (not interp.alive)
    for effect in interp.effects:
        said += [effect.action, effect.target, *["unprivileged"] * (not effect.privileged)]
        said += (word for field in effect.fields for word in words_for_field(field))
    if value:
        said += [f"gives:{type(value).__name__}", *(f"gives:{t.source}" for t in value.taints)]
        minted = (t for t in value.taints if t.source is Source.MINTED)
        said += (f"gives:minted:{trait}" for t in minted for trait in t.name.split())
        said += (f"if:{guard.kind}" for clause in implied(value, True) or () for guard in clause)
    return sorted({word.replace(" ", "-") for word in said})


def words_for_field(field):
    constant = [field.text] if field.text and HOLE not in field.text else []
    return [f"{field.name}={one}" for one in (*constant, *{t.source for t in field.taints})]


def is_shown(wanted, said):
    return all((word.lstrip("!") in said) != word.startswith("!") for word in wanted.split())


def forget_look_ups():
    for remembered in vars(loader).values():
        if hasattr(remembered, "cache_clear") and remembered.__name__ != "_pattern":
            remembered.cache_clear()


@contextmanager
def with_libraries(changed):
    """Gives some libraries other models for a while."""
    before = {library: library.models for library in changed}
    try:
        _give(changed)
        yield
    finally:
        _give(before)


def _give(models):
    for library, some in models.items():
        library.models = tuple(some)
    loader.models_of.cache_clear()
    loader.shapes_of.cache_clear()
