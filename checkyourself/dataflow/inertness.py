"""Functions that do nothing that matters, whatever data they are given: loggers and their kin.

One is run once with a probe for each piece of data: a value that has every taint and may be a
stored row. If even that reaches no effect and no refusal, a call whose result is dropped need not
be run again. This is only a shortcut, and goes by no name.
"""

from checkyourself.dataflow.effects import Action, Effect, Site
from checkyourself.dataflow.facts import definition_fact
from checkyourself.dataflow.shapes import is_keywords
from checkyourself.dataflow.state import EffectError, Interpreter, Mode, Program
from checkyourself.dataflow.summaries import Runner
from checkyourself.dataflow.taint import Source, Taint
from checkyourself.dataflow.values import (
    CALLABLE,
    Class,
    Closure,
    Either,
    Function,
    List,
    Module,
    Native,
    Next,
    Object,
    Reply,
    Request,
    Rows,
    Scope,
    Value,
    Values,
)
from checkyourself.languages.lowered import language_of, mentions

_QUERY = Effect(Action.READ, "probe", Site(""))
_PROBE = Rows(_QUERY, taints=frozenset(Taint(source, "probe") for source in Source))

# The variables of a chain of scopes, outermost first. A function of the chain is its site and the
# position of its scope there.
_Outline = tuple[tuple[tuple[str, Value | tuple[Site, int]], ...], ...]


def is_inert(interp: Interpreter, function: Function, arguments: Values, run: Runner) -> bool:
    if not all(map(_is_plain, arguments)) or any(map(is_keywords, arguments)):
        return False
    path, start, end, _ = site = function.closure.site
    explicit = language_of(path).explicit_receiver
    needs_receiver = explicit or mentions(interp.project, path, start, end, "this")
    receiver = function.receiver if needs_receiver else None
    outline = _outline(function.closure.scope)
    return bool(_is_inert(interp.program, site, outline, receiver, len(arguments), run))


def is_probe(value: Value) -> bool:
    """It may stand for a client, so any method of it but a plain value's is an effect."""
    return isinstance(value, Rows) and value.query.site == _QUERY.site


def _is_plain(value: Value) -> bool:
    """Whether it holds none of the project's code, and neither the request nor the response."""
    if isinstance(value, Object):
        return all(_is_plain(v) for _, v in value.fields) and all(map(_is_plain, value.spread))
    if isinstance(value, List | Either):
        return all(map(_is_plain, value.items if isinstance(value, List) else value.choices))
    return not isinstance(value, (*CALLABLE, Class, Module, Native, Next, Request, Reply))


def _outline(scope: Scope | None) -> _Outline:
    chain: list[Scope] = []
    while scope:
        chain.insert(0, scope)
        scope = scope.parent

    def general(value: Value) -> Value | tuple[Site, int]:
        if isinstance(value, Function) and value.closure.scope in chain:
            return value.closure.site, chain.index(value.closure.scope)
        return _PROBE if _is_plain(value) else value

    return tuple(tuple((k, general(v)) for k, v in scope.variables.items()) for scope in chain)


@definition_fact
def _is_inert(
    program: Program, site: Site, outline: _Outline, receiver: Value | None, count: int, run: Runner
) -> bool:
    chain: list[Scope] = []
    for _ in outline:
        chain.append(Scope(chain[-1] if chain else None))
        chain[-1].live = False
    for scope, variables in zip(chain, outline, strict=True):
        for name, value in variables:
            if isinstance(value, tuple):
                value = Function(name, Closure(value[0], chain[value[1]]))
            scope.variables[name] = value
    interp = program.start(site.path, Mode.PROBE)
    interp.is_summary = True
    function = Function("", Closure(site, chain[-1] if chain else None), receiver)
    try:
        run(interp, function, (_PROBE,) * count)
    except EffectError:
        return False
    return not (interp.throws or interp.guards or interp.attached or interp.registrations)
