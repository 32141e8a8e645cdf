"""What a function does, as far as telling whether anything leaves the browser."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.wording import own_function, words_in
from checkyourself.dataflow.backward.flows import Frame, Value
from checkyourself.frameworks.flows import FLOWS, origins
from checkyourself.languages.bindings import binding_of, slot_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import language_of, module_at
from checkyourself.languages.shapes import (
    argument,
    arguments_of,
    call_given,
    called_name,
    chain_of,
    dotted_name,
    last_name,
    receiver_of,
)
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.messages import is_local_work

_MAX_FUNCTIONS = 24
# Calls that only show something, wait or compute.
_HARMLESS = Regex(
    r"(?:window\.)?(?:alert|confirm|set(?:Timeout|Interval)|clear(?:Timeout|Interval)|scrollTo)"
    r"|(?:console|Math|JSON|Object|Array|Date|Number|Promise|Alert|Swal|Haptics|crypto|document"
    r"|[tT]oast\w*|sonner\w*|(?:local|session)Storage)\.\w+"
    r"|(?:message|notification)\.(?:success|error|info|warning)"
    r"|(?:router|history|navigation)\.(?:push|replace|back|goBack|navigate|refresh)"
    r"|Promise|Date|Error|Set|Map|FormData|RegExp|String|Number|Boolean|isNaN|parse(?:Int|Float)"
    r"|typeof|btoa|t|navigate|goto|setLocation|confetti|uuid\w*|nanoid|(?:show|add)?[tT]oast"
    r"|show(?:Notification|Alert|Success|Error)\w*|enqueueSnackbar|on(?:Close|OpenChange|Cancel)"
    r"|.*\.classList\.\w+|form(?:Data)?\.get"
)
_HARMLESS_METHODS = frozenset(
    "preventDefault stopPropagation reset focus scrollIntoView trim toString toFixed toUpperCase "
    "toLowerCase toISOString toLocaleString toLocaleDateString toLocaleTimeString getTime "
    "getFullYear includes startsWith endsWith test match replace split slice substr substring "
    "charAt padStart join map filter reduce forEach some every find findIndex entries "
    "querySelector querySelectorAll checkValidity parse safeParse".split()
)
_CALLS_BACK = ("setTimeout", "setInterval", "map", "forEach")
_EVENT = Regex(r"on[A-Z]")
_STORAGE = Regex(r"(?:window\.)?(?:local|session|Async)Storage\.setItem")
_OTHER_SITE = Regex(r"mailto:|https?://|wa\.me")
REQUEST = r"fetch\(|axios|supabase\s{0,40}\.|mutate|execute|\wAction\(|[Ff]etcher\."
_REQUEST = Regex(REQUEST)


class Actions(NamedTuple):
    # The function, and then the project's functions that it calls.
    functions: list[Value]
    # The calls in all of them, each with the frame that leads to it.
    calls: list[Value]
    # The calls that keep something in state or in the browser's storage.
    kept: list[Cursor]
    # The code that may reach a server: all that was not understood to stay in the page.
    outward: list[Value]

    def code(self) -> Iterator[Cursor]:
        return (inner for function in self.functions for inner in function.code.walk())


def actions_of(function: Cursor, *, whole: bool = False) -> Actions:
    """Unless the `whole` is wanted, it stops at the first thing that may reach a server."""
    actions = Actions([Value(function)], [], [], [])
    if not whole and (plain := next(filter(_plainly_leaves, function.walk()), None)):
        return actions._replace(outward=[Value(plain)])
    for current in actions.functions:
        for code in current.code.walk():
            if code.op is Op.CALL:
                actions.calls.append(current.only(code))
                _follow(actions, current.only(code))
            elif _leaves_the_page(code) or _passes_callback(code):
                actions.outward.append(current.only(code))
            if actions.outward and not whole:
                return actions
    return actions


def is_request(call: Cursor) -> bool:
    """Whether a call plainly goes to a server."""
    return (
        call.op is Op.CALL
        and bool(_REQUEST.search(f"{dotted_name(call)}("))
        and not own_function(call.part(0))
    )


def carries_data(call: Cursor) -> bool:
    """Whether a call is given more than flags, fixed text and blank fields."""
    return any(inner.op is Op.NAME for given in arguments_of(call) for inner in given.walk())


def is_storage(call: Cursor) -> bool:
    return bool(_STORAGE.fullmatch(dotted_name(call)))


def promise_of(function: Cursor | None) -> Cursor | None:
    """The `new Promise(...)` that a function is given to."""
    call = call_given(function) if function else None
    return call if called_name(call) == "Promise" else None


def _plainly_leaves(code: Cursor) -> bool:
    """What this file alone shows of a call, which spares most others a parse."""
    if code.op is not Op.CALL or _keeps_in_the_browser(code):
        return False
    targets = _targets(Value(code), here=True)
    return any(
        t.code.op is not Op.FUNCTION and not _is_state(t) and not _is_from_elsewhere(t)
        for t in targets
    )


def _is_from_elsewhere(value: Value) -> bool:
    """Whether it is a parameter, or is imported from another of the project's files."""
    code = value.code
    code = chain_of(code)[0] if code.op is Op.CALL else code
    if code.op is not Op.NAME:
        return False
    if binding := binding_of(code):
        slot = slot_of(binding.declared)
        return slot is not None and slot.owner.op is Op.FUNCTION
    specifier, _ = module_at(code.project, code.path).imports.get(code.text, ("", ""))
    return bool(specifier and language_of(code.path).resolve(code.project, code.path, specifier))


def _follow(actions: Actions, call: Value) -> None:
    if _keeps_in_the_browser(call.code):
        actions.kept.append(call.code)
        return
    for target in _targets(call):
        if target.keys == ("1",) and _is_state(target):
            actions.kept.append(call.code)
        elif target.code.op is not Op.FUNCTION or len(actions.functions) > _MAX_FUNCTIONS:
            actions.outward.append(call)
            return
        elif not any(known.code.holds(target.code) for known in actions.functions):
            actions.functions.append(Value(target.code, (), Frame(target.code, call, target.frame)))


def _keeps_in_the_browser(call: Cursor) -> bool:
    """Storage, a store's plain action, or state that is handed to the next page."""
    name, given = dotted_name(call), [part.op for part in arguments_of(call)]
    is_plain_action = name in ("dispatch", "set") and given == [Op.OBJECT]
    return is_storage(call) or is_plain_action or (name == "navigate" and "state" in words_in(call))


def _targets(call: Value, here: bool = False) -> list[Value]:
    """What a call runs beyond its own text: its function, or a callback that it names."""
    code = call.code
    callee, name, awaited = code.part(0), dotted_name(code), code.text == "await"
    is_plain_method = receiver_of(code) and last_name(callee) in _HARMLESS_METHODS and not awaited
    if _HARMLESS.fullmatch(name) or is_plain_method:
        # The project's own notices are built on listeners and reducers that cannot be followed.
        own = None if here or receiver_of(code) else own_function(callee)
        if own and any(map(is_request, own.walk())):
            return [call.only(own)]
        callback = argument(code, 0) if last_name(callee) in _CALLS_BACK else None
        if callback is None or callback.op is Op.FUNCTION:
            return []
        callee = callback
    stop = (lambda v: _is_state(v) or _is_from_elsewhere(v)) if here else _is_state
    found = [o for o in origins(call.only(callee), stop) if not promise_settled_by(o.code)]
    if is_local_work(name) and not awaited:
        return [origin for origin in found if origin.code.op is Op.FUNCTION]
    return found


def _is_state(value: Value) -> bool:
    return called_name(value.code) in FLOWS.states


def promise_settled_by(name: Cursor) -> Cursor | None:
    """The `new Promise(...)` whose `resolve` or `reject` a name is."""
    binding = binding_of(name) if name.op is Op.NAME else None
    slot = slot_of(binding.declared) if binding else None
    return promise_of(slot.owner) if slot else None


def _passes_callback(code: Cursor) -> bool:
    """Such as `onPress: finish` among a dialog's buttons."""
    return (
        code.op is Op.FIELD and bool(_EVENT.match(code.text)) and code.part(0).op is not Op.FUNCTION
    )


def _leaves_the_page(code: Cursor) -> bool:
    target = dotted_name(code.part(0)) if code.op is Op.ASSIGN else ""
    if not target.endswith(("location", "location.href", ".src", ".action")):
        return False
    address = code.part(1)
    return address.op not in (Op.TEXT, Op.TEMPLATE) or any(
        map(_OTHER_SITE.search, words_in(address))
    )
