"""Functions that are given a message and its recipient, and only print them."""

from collections.abc import Iterator
from itertools import islice

from checkyourself.access.environments import runs_only_in_development
from checkyourself.access.handlers import all_handlers
from checkyourself.access.logs import LOG_CALLS, is_log_call
from checkyourself.access.operations import is_server_code
from checkyourself.access.wording import own_function, with_helpers
from checkyourself.dataflow.effects import Action
from checkyourself.frameworks.flows import uses_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import call_of, called_name, conditions_of
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE
from checkyourself.vocabulary import wiring as words

_SIGNATURE = sign(
    r"(?:(?:def|function) \w+|=(?: async)? ?)\([^()]*?"
    r"\b((?i:to\b|\w*(?:email|phone|mobile|recipient|topic|token)))\w*[^()]*,"
)
_FORMATS = (
    "dumps",
    "stringify",
    "repeat",
    "format",
    "join",
    "str",
    "len",
    "Promise",
    "setTimeout",
    "sleep",
)
_MAX_USES = 20


def printing_senders(project: Project) -> Iterator[Location]:
    """Those that a handler calls, in an app that is seen to send no message at all."""
    if any(handler.doing(Action.MESSAGE) for handler in all_handlers(project)):
        return
    senders: list[Cursor] = []
    for path in (p for p in project.containing(LOG_CALLS, CODE) if is_server_code(project, p)):
        functions = (code.around(Op.FUNCTION) for code in near(project, path, _SIGNATURE))
        senders += (
            function
            for function in dict.fromkeys(filter(None, functions))
            if _takes_message(function) and _only_prints(function) and _is_relied_on(function)
        )
    for sender in senders:  # One that hands its message to another is mended there.
        if not any(code in senders for code in with_helpers(sender) if code != sender):
            yield sender.location


def _takes_message(function: Cursor) -> bool:
    names = [code.text for code in function.part(0).walk() if code.op is Op.NAME]
    return any(map(words.is_recipient, names)) and any(map(words.is_message_content, names))


def _only_prints(function: Cursor) -> bool:
    inside = with_helpers(function.part(1))
    calls = [code for code in inside if code.op is Op.CALL]
    if any(code.op is Op.THROW for code in inside) or not any(map(is_log_call, calls)):
        return False
    others = (call for call in calls if not is_log_call(call) and called_name(call) not in _FORMATS)
    helpers = (own_function(call.part(0)) for call in others)
    return all(helper in inside for helper in helpers)


def _is_relied_on(function: Cursor) -> bool:
    """It is no stand-in for a real one, as in a class of its own or in the other arm of a test."""
    if function.around(Op.CLASS) or runs_only_in_development(function.part(1)):
        return False
    calls = filter(None, map(call_of, islice(uses_of(function), _MAX_USES)))
    return any(
        not call.around(Op.CATCH)
        and all(c.outcome or not c.encloses for c in conditions_of(call))
        and _is_run(call)
        for call in calls
    )


def _is_run(call: Cursor) -> bool:
    runs = (run for handler in all_handlers(call.project) for run in handler.runs)
    return any(path == call.path and start <= call.start < end for path, start, end in runs)
