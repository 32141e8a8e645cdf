"""A check that lets OPTIONS through opens only what the handler does for OPTIONS."""

from checkyourself.dataflow.effects import EFFECTS, Action, Effect
from checkyourself.dataflow.lattice import assuming, either
from checkyourself.dataflow.shapes import data, holding, text
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import REQUEST, Value
from checkyourself.frameworks.chain import Entry, Layer, handle
from checkyourself.frameworks.exports import HTTP_METHODS


def apart(entry: Entry) -> Entry:
    """The entry point, with a handler that is followed once for each method if that matters."""
    *before, last = entry.layers
    if last.run is not handle or last.arguments[:1] != (REQUEST,):
        return entry
    last = last._replace(run=_by_method, arguments=(text(entry.method), *last.arguments))
    return entry._replace(layers=(*before, last))


def _by_method(interp: Interpreter, layer: Layer) -> Value:
    method, *arguments = layer.arguments
    first, before, attached = len(interp.effects), interp.guards, interp.attached
    value = interp.call(layer.function, tuple(arguments), layer.site)
    if not _is_opened_by_preflight(interp.effects[first:]):
        return value
    del interp.effects[first:]
    values = []
    for case, name in enumerate([method.constant] if method.constant else _METHODS, 1):
        interp.guards, interp.attached, interp.alive = before, attached, True
        start = len(interp.effects)
        request = holding(REQUEST, (("method", text(name, _TAINTS)),))
        value = interp.call(layer.function, (request, *arguments[1:]), layer.site)
        values.append(assuming(value, interp.guards))
        interp.effects[start:] = [e._replace(case=e.case or -case) for e in interp.effects[start:]]
    interp.guards = before
    return either(values)


_METHODS = (*HTTP_METHODS, "OPTIONS")
_TAINTS = data(Source.TYPED, "route.method").taints


def _is_opened_by_preflight(effects: list[Effect]) -> bool:
    tests = (e for e in effects if e.action is Action.VALUE_TEST)
    return (
        any(test.values and test.values[0].text == "OPTIONS" for test in tests)
        and any(e.action is Action.ENFORCE and e.enforces.plausible for e in effects)
        and any(e.action in EFFECTS and not e.guards.plausible for e in effects)
    )
