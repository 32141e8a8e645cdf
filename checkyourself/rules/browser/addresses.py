"""Addresses that work only on the developer's machine."""

from collections.abc import Iterator

from tree_sitter import Node

from checkyourself.access.browser.bindings import occurrences
from checkyourself.access.browser.code import BROWSER_CODE, is_live, source_showing
from checkyourself.access.browser.nodes import (
    CALLS,
    STRINGS,
    arguments_of,
    callee_of,
    depends_on_environment,
    field,
    function_around,
    holder_of,
    holds,
    last_name,
    name_of_function,
    names_around,
    operator_of,
    text_of,
)
from checkyourself.languages.syntax import Source, ancestors
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import folder_of, name_of
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies_in
from checkyourself.rules.checks import file_check

LOCALHOST_IN_CLIENT = Rule(
    id="localhost-in-client",
    title="The browser calls an address on the visitor's own machine",
    severity=Severity.P1,
    surface="S03",
    risk="It works on your machine only. For everyone else the request fails.",
    fix="Use a relative path such as `/api`, or read the address from an environment variable "
    "that you set for production.",
    verify="On the deployed site, the network tab shows no request to `localhost`.",
    fires_on="A loopback address that browser code requests or redirects to, whatever the "
    "environment.",
    quiet_on="A fallback after an environment variable. A test of the hostname or the mode. Help "
    "text, desktop apps, and tools that run on the user's machine, such as Ollama.",
    concept="Configuration per environment",
)

_LOOPBACK = ("//localhost", "//127.0.0.1", "//0.0.0.0")
# It starts with a literal, which `re` finds quickly. A fallback after `||` or `??` is left out.
_ADDRESS = Regex(
    rb"""://(?<!\|\| .http://)(?<!\?\? .http://)"""
    rb"""(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::(\d{1,5}))?(?=[/"'`$])"""
)
_SCHEME = Regex(r"(?:http|ws)s?(?=://(?:localhost|127\.|0\.))")
# Ollama, LM Studio and local blockchains are meant to run beside the browser.
_LOCAL_TOOL_PORTS = (b"11434", b"1234", b"8545", b"7545")
_DESKTOP = frozenset(("electron", "@tauri-apps/api", "@types/chrome", "wxt", "plasmo"))
_REQUESTS = Regex(
    r"(?i)fetch\w*|axios|get|post|put|patch|delete|ajax|request|open|io|connect|WebSocket"
    r"|EventSource|SockJS|createClient|PocketBase|useSWR|assign|sendBeacon"
)
_ADDRESS_NAME = Regex(
    r"(?i)(?:url|uri|endpoint|host|base|api|server|origin|href|redirectTo|src|action)$"
)
_ALTERNATIVE = Regex(r"(?i)dev|local|test|fallback|default|example|placeholder|mock")
_MAX_HOPS = 3


@file_check(LOCALHOST_IN_CLIENT, suffixes=BROWSER_CODE, keywords=Keywords(*_LOOPBACK))
def loopback_addresses(project: Project, path: str) -> Iterator[Finding]:
    source = source_showing(project, path, _ADDRESS)
    if source is None or _has_other_setup(project, path):
        return
    for match in _ADDRESS.finditer(source.text):
        fragment = source.root.named_descendant_for_byte_range(*match.span())
        scheme = _SCHEME.match(text_of(fragment))
        string = fragment.parent if fragment and not fragment.prev_named_sibling else None
        if not scheme or not string or string.type not in STRINGS or match[1] in _LOCAL_TOOL_PORTS:
            continue
        if _is_requested(source, string, 0) and is_live(project, source, string):
            address = scheme[0] + match[0].decode()
            yield LOCALHOST_IN_CLIENT.finding(
                source.locate(string),
                address,
                title=f"The browser calls `{address}`, which is the visitor's own machine",
                cause=f"`{address}` is written into the browser's code.",
            )


def _has_other_setup(project: Project, path: str) -> bool:
    """A desktop app has its server beside it, and Angular swaps environment files at build."""
    swapped = name_of(path).startswith("environment.") and any(
        folder_of(other) == folder_of(path)
        for other in project.named("environment.prod.ts", "environment.production.ts")
        if other != path
    )
    return swapped or not _DESKTOP.isdisjoint(dependencies_in(project, folder_of(path)))


def _is_requested(source: Source, node: Node, hops: int) -> bool:
    """Whether this value is the address of a request, with no other to take its place."""
    holder = holder_of(node)
    if holder is None or depends_on_environment(node):
        return False
    if holder.type == "template_string" or operator_of(holder) == "+":
        return _is_requested(source, holder, hops)
    if holder.type == "arguments" and holder.parent and holder.parent.type in CALLS:
        return _is_request(holder.parent, hops)
    if holder.type in ("return_statement", "arrow_function"):
        return _is_only_result(node)
    if holder.type == "variable_declarator":
        return hops < _MAX_HOPS and _variable_is_requested(source, holder, hops)
    if holder.type == "jsx_attribute":
        return text_of(holder.named_children[0]) in ("src", "href", "action")
    name = field(holder, "key") or field(holder, "left") or field(holder, "name")
    names = holder.type in ("pair", "assignment_expression", "public_field_definition")
    return names and bool(_ADDRESS_NAME.search(last_name(name))) and not _is_one_of_several(holder)


def _is_request(call: Node, hops: int) -> bool:
    callee = last_name(callee_of(call))
    if callee == "URL":  # As a second argument, the address is only a base for parsing.
        return len(arguments_of(call)) == 1 and "metadataBase" not in text_of(call.parent)
    builds_client = hops > 0 and call.type == "new_expression"
    return builds_client or bool(_REQUESTS.fullmatch(callee))


def _is_only_result(node: Node) -> bool:
    """Such as `const apiUrl = () => "http://localhost"`, with no other `return`."""
    function = function_around(node)
    name = name_of_function(function) if function else ""
    is_alone = text_of(function).count("return") <= 1
    return is_alone and bool(_ADDRESS_NAME.search(name)) and not _ALTERNATIVE.search(name)


def _variable_is_requested(source: Source, declarator: Node, hops: int) -> bool:
    name = text_of(field(declarator, "name"))
    uses = [use for use in occurrences(source, name, source.root) if not holds(declarator, use)]
    if any(
        field(use.parent, "left") == use and operator_of(use.parent or use) == "" for use in uses
    ):
        return False  # It is given another value later.
    exported = any(above.type == "export_statement" for above in list(ancestors(declarator))[:2])
    if exported and _ADDRESS_NAME.search(name) and not _ALTERNATIVE.search(name):
        return True
    return any(_is_requested(source, use, hops + 1) for use in uses)


def _is_one_of_several(setting: Node) -> bool:
    """Whether a setting belongs to a set of defaults, or to one environment among others."""
    holders = (
        a for a in (setting, *ancestors(setting)) if a.type in ("pair", "variable_declarator")
    )
    names = [last_name(field(holder, "key") or field(holder, "name")) for holder in holders]
    in_list = any(above.type == "array" for above in ancestors(setting))
    return in_list or any(map(_ALTERNATIVE.search, (*names, *names_around(setting)[:1])))
