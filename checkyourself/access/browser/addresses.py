"""Loopback addresses that browser code requests."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from checkyourself.access.browser.liveness import is_live, may_reach_browser
from checkyourself.access.environments import is_behind_development_test
from checkyourself.access.wording import screens_of
from checkyourself.dataflow.backward.callers import reads_of_key
from checkyourself.dataflow.backward.destinations import next_steps
from checkyourself.frameworks.flows import FLOWS
from checkyourself.languages.bindings import binding_of, slot_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.references import changes
from checkyourself.languages.search import near
from checkyourself.languages.shapes import (
    STORES,
    arguments_of,
    call_given,
    called_name,
    element_of,
    key_of,
    last_name,
    returns_of,
    string_around,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import folder_of, name_of
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies_in
from checkyourself.vocabulary.environment import is_address_name, is_alternative_name

LOOPBACK_WORDS = Keywords("//localhost", "//127.0.0.1", "//0.0.0.0")
_HOST = r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0)"
# It starts with a literal, which `re` finds quickly. A fallback after `||` or `??` is left out.
_SIGN = Regex(rf"://(?<!\|\| .http://)(?<!\?\? .http://){_HOST}".encode())
_ADDRESS = Regex(rf"(?:http|ws)s?://{_HOST}(?::(\d{{1,5}}))?(?=/|$)")
# Ollama, LM Studio and local blockchains are meant to run beside the browser.
_LOCAL_TOOL_PORTS = ("11434", "1234", "8545", "7545")
_DESKTOP = frozenset(("electron", "@tauri-apps/api", "@types/chrome", "wxt", "plasmo"))
_REQUESTS = Regex(
    r"(?i)fetch\w*|axios|get|post|put|patch|delete|ajax|request|open|io|connect|WebSocket"
    r"|EventSource|SockJS|create\w*(?:Client|Api)|PocketBase|useSWR|assign|sendBeacon"
)
_MAX_STEPS = 100


class Loopback(NamedTuple):
    address: str
    location: Location


def requested_loopbacks(project: Project, path: str) -> Iterator[Loopback]:
    if not may_reach_browser(project, path) or _has_other_setup(project, path):
        return
    for text in near(project, path, _SIGN):
        address = _ADDRESS.match(text.text) if text.op is Op.TEXT else None
        string = string_around(text)
        if not address or address[1] in _LOCAL_TOOL_PORTS or (string != text and text.index):
            continue
        is_requested = any(map(is_live, _requests_of(string))) and is_live(string)
        if is_requested and not any(_has_other_setup(project, user) for user in screens_of(string)):
            yield Loopback(address[0], string.location)


def _has_other_setup(project: Project, path: str) -> bool:
    """A desktop app has its server beside it, and Angular swaps environment files at build."""
    swapped = name_of(path).startswith("environment.") and any(
        folder_of(other) == folder_of(path)
        for other in project.named("environment.prod.ts", "environment.production.ts")
        if other != path
    )
    return swapped or not _DESKTOP.isdisjoint(dependencies_in(project, folder_of(path)))


def _requests_of(string: Cursor) -> Iterator[Cursor]:
    """The places where the value is the address of a request, with no other to take its place."""
    pending, seen = [string], {string}
    for value in islice(pending, _MAX_STEPS):
        holder = value.parent
        if holder is None or _has_alternative(value, holder) or is_behind_development_test(value):
            continue
        if _is_address(value, is_written_here=value.holds(string)):
            yield value
        is_joined = holder.op is Op.TEMPLATE or holder.node[:2] == (Op.ARITHMETIC, "+")
        steps = iter([holder]) if is_joined else next_steps(value, FLOWS)
        if key_of(value) and not element_of(value) and not _is_one_of_several(value):
            steps = reads_of_key(value, key_of(value))
        for step in islice(steps, _MAX_STEPS):
            if step not in seen:
                seen.add(step)
                pending.append(step)


def _has_alternative(value: Cursor, holder: Cursor) -> bool:
    if holder.op is Op.RETURN and (function := holder.around(Op.FUNCTION)):
        return len(returns_of(function)) > 1
    if (
        holder.op in STORES
        and holder.part(0).op is Op.NAME
        and (binding := binding_of(holder.part(0)))
    ):
        return any(slot_of(use) and use != holder.part(0) for use in changes(binding))
    return holder.op in (Op.OR, Op.CHOICE)


def _is_address(value: Cursor, is_written_here: bool) -> bool:
    if call := call_given(value):
        if called_name(call) == "URL":  # As a second argument, it is only a base for parsing.
            return len(arguments_of(call)) == 1 and key_of(call) != "metadataBase"
        builds_client = call.text == "new" and not is_written_here
        return builds_client or bool(_REQUESTS.fullmatch(called_name(call)))
    if element_of(value):
        return key_of(value) in ("src", "href", "action")
    return bool(is_address_name(key_of(value))) and not _is_one_of_several(value)


def _is_one_of_several(setting: Cursor) -> bool:
    """Whether a setting belongs to a set of defaults, or to one environment among others."""
    for above in setting.ancestors():
        name = last_name(above.part(0)) if above.op is Op.DECLARE else ""
        if name and above.part(1).op is Op.FUNCTION:
            continue
        if above.op is Op.LIST or is_alternative_name(above.text if above.op is Op.FIELD else name):
            return True
    return False
