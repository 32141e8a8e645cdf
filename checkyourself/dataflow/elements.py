"""JSX elements. An async component runs only on a server, as part of the page that holds it."""

from checkyourself.dataflow.guards import meet_all
from checkyourself.dataflow.shapes import choices, data, made_from, primary, with_field, wrap
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import NONE, External, Function, Object, Value
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.lowered import function_at

_CHILDREN = data(Source.CONSTANT, "children")


def render(interp: Interpreter, node: Node) -> Value:
    """Children are rendered only where their parent shows them, so its guards stand before them."""
    written, options, *children = node.parts
    is_followed = interp.mode is not Mode.SETUP and written.op is not Op.TEXT
    component = primary(interp.evaluate(written)) if is_followed else NONE
    props, before, site = interp.evaluate(options), interp.guards, interp.site(node, node.text)
    shown = props
    if isinstance(component, External) and children:
        interp.models.enter(interp, wrap(component.name, NONE), False, site)
    elif isinstance(props, Object) and _is_async(interp, component):
        shown = interp.call(component, (with_field(props, "children", _CHILDREN),), site)
        if showing := [one.given for one in choices(shown) if _CHILDREN.taints <= one.taints]:
            interp.enforce(meet_all(showing))
    value = made_from(shown, *map(interp.evaluate, children))
    interp.guards, interp.alive = before, True
    return value


def _is_async(interp: Interpreter, component: Value) -> bool:
    if not isinstance(component, Function) or not interp.alive:
        return False
    return function_at(interp.project, *component.closure.site[:3]).is_async
