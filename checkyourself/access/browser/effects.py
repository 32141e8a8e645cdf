"""What an event handler does, as far as telling whether anything leaves the browser."""

from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from checkyourself.access.browser.bindings import binding_of, library_of
from checkyourself.access.browser.nodes import (
    CALLS,
    FUNCTIONS,
    arguments_of,
    callee_of,
    descendants,
    field,
    last_name,
    text_of,
)
from checkyourself.access.browser.values import Value, origins
from checkyourself.languages.javascript.resolution import resolve_script
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

_MAX_FUNCTIONS = 12
# Calls that only show something, wait or compute.
_HARMLESS = Regex(
    r"(?:window\.)?(?:alert|confirm|set(?:Timeout|Interval)|clear(?:Timeout|Interval)|scrollTo)"
    r"|(?:console|Math|JSON|Object|Array|Date|Number|Promise|Alert|Swal|Haptics|crypto|document"
    r"|[tT]oast\w*|sonner\w*|(?:local|session)Storage)\.\w+"
    r"|(?:message|notification)\.(?:success|error|info|warning)"
    r"|(?:router|history|navigation)\.(?:push|replace|back|goBack|navigate|refresh)"
    r"|Promise|Date|Error|Set|Map|FormData|RegExp|String|Number|Boolean|isNaN|parse(?:Int|Float)"
    r"|btoa|t|navigate|goto|setLocation|confetti|uuid\w*|nanoid|(?:show|add)?[tT]oast"
    r"|show(?:Notification|Alert|Success|Error)\w*|enqueueSnackbar|on(?:Close|OpenChange|Cancel)"
    r"|(?s:.*)\.classList\.\w+|form(?:Data)?\.get"
)
# These are read where they can be found, and trusted where they cannot, unless they are awaited.
_LIKELY_HARMLESS = Regex(r"(?!.*Password)(?:clear|reset|validate|format|calculate|close|scroll)\w*")
_HARMLESS_METHODS = frozenset(
    "preventDefault stopPropagation reset focus scrollIntoView trim toString toFixed toUpperCase "
    "toLowerCase toISOString toLocaleString toLocaleDateString toLocaleTimeString getTime "
    "getFullYear includes startsWith endsWith test match replace split slice substr substring "
    "charAt padStart join map filter reduce forEach some every find findIndex entries "
    "querySelector querySelectorAll checkValidity parse safeParse".split()
)
_CALLS_BACK = ("setTimeout", "setInterval", "map", "forEach")
_STAND_IN = Keywords("setTimeout", "Storage.setItem", "createContext")
_EVENT = Regex(r"on[A-Z]")
_STORAGE = Regex(r"(?:window\.)?(?:local|session|Async)Storage\.setItem")
_LEAVES_THE_PAGE = Regex(r"mailto:|https?://|wa\.me|^[^\"'`]")


class Effects(NamedTuple):
    # False only if every call was understood and none can reach a server.
    may_send: bool
    # The calls that it makes, those of the project's own functions included.
    calls: tuple[Node, ...] = ()
    # Its calls that keep something in React state or the browser's storage.
    kept: tuple[Node, ...] = ()
    # The handler, and then the project's functions that it calls.
    functions: tuple[Node, ...] = ()


def effects_of(project: Project, function: Value) -> Effects:
    calls: list[Node] = []
    kept: list[Node] = []
    entered = [function]
    for current in entered:
        for node in descendants(current.node):
            if node.type == "assignment_expression" and _leaves_the_page(node):
                return Effects(True)
            if node.type == "pair" and _passes_callback(node):
                return Effects(True)
            if node.type not in CALLS:
                continue
            calls.append(node)
            callee = current.only(callee_of(node))
            if _keeps_in_the_browser(node):
                kept.append(node)
                continue
            for target in _targets(project, callee, node):
                if target.keys == ("1",) and _is_state(target):
                    kept.append(node)
                elif target.node.type not in FUNCTIONS or len(entered) > _MAX_FUNCTIONS:
                    return Effects(True)
                elif all(target.node != known.node for known in entered):
                    entered.append(target)
    return Effects(False, tuple(calls), tuple(kept), tuple(value.node for value in entered))


def carries_data(call: Node) -> bool:
    """Whether a call is given more than flags, fixed text and blank fields."""
    inside = (node for given in arguments_of(call) for node in (given, *descendants(given)))
    return any(node.type in ("identifier", "shorthand_property_identifier") for node in inside)


def _keeps_in_the_browser(call: Node) -> bool:
    """Storage, a store's plain action, or state that is handed to the next page."""
    name, given = text_of(callee_of(call)), [node.type for node in arguments_of(call)]
    plain_action = name in ("dispatch", "set") and given == ["object"]
    handed_on = name == "navigate" and "state" in text_of(call)
    return bool(_STORAGE.fullmatch(name)) or handed_on or plain_action


def _targets(project: Project, callee: Value, call: Node) -> list[Value]:
    """What a call runs beyond its own text: its function, or a callback that it names."""
    name, method = text_of(callee.node).replace("?.", "."), last_name(callee.node)
    awaited = call.parent is not None and call.parent.type == "await_expression"
    is_method = field(callee.node, "object") is not None
    if _HARMLESS.fullmatch(name) or (is_method and method in _HARMLESS_METHODS and not awaited):
        callbacks = arguments_of(call)[:1] if method in _CALLS_BACK else []
        if not callbacks or callbacks[0].type in FUNCTIONS:
            return []
        callee = callee.only(callbacks[0])
    if _is_resolver(project, callee):
        return []
    found = origins(project, callee, partial(_ends_search, project), callers=False)
    if _LIKELY_HARMLESS.fullmatch(name) and not awaited:
        return [origin for origin in found if origin.node.type in FUNCTIONS]
    return found


def _ends_search(project: Project, value: Value) -> bool:
    """Of the project's other modules, only those that look like stand-ins are worth a parse."""
    if value.node.type != "identifier":
        return _is_state(value)
    name, path = text_of(value.node), value.source.path
    if binding_of(project, value.source, name, value.node):
        return False
    specifier = library_of(project, path, name)
    module = resolve_script(project, path, specifier) if specifier else None
    return module is None or not project.contains(module, _STAND_IN)


def _is_state(value: Value) -> bool:
    return value.node.type in CALLS and last_name(callee_of(value.node)) == "useState"


def _is_resolver(project: Project, value: Value) -> bool:
    binding = binding_of(project, value.source, text_of(value.node), value.node)
    given_to = binding.owner.parent if binding and binding.parameter is not None else None
    return text_of(field(given_to.parent if given_to else None, "constructor")) == "Promise"


def _passes_callback(pair: Node) -> bool:
    """Such as `onPress: finish` among a dialog's buttons."""
    value = field(pair, "value")
    return bool(
        _EVENT.match(last_name(field(pair, "key"))) and value and value.type not in FUNCTIONS
    )


def _leaves_the_page(assignment: Node) -> bool:
    target, value = text_of(field(assignment, "left")), field(assignment, "right")
    moves = target.endswith(("location", "location.href", ".src", ".action"))
    return moves and bool(_LEAVES_THE_PAGE.search(text_of(value)))
