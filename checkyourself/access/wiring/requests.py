"""The browser's requests to its own app that no route serves.

A client's base address is rarely known. It is taken to be this app's if most of what that client
asks for is served here.
"""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.browser.liveness import BROWSER_CODE, is_live, may_reach_browser
from checkyourself.access.wiring import urls
from checkyourself.access.wiring.use import is_in_use, is_sent
from checkyourself.dataflow.values import HOLE
from checkyourself.frameworks.addresses import Address, Segments, fits_end, served_addresses
from checkyourself.frameworks.exports import HTTP_METHODS
from checkyourself.frameworks.routing.census import candidate_files
from checkyourself.languages.bindings import target_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.shapes import arguments_of, call_of, field_of, literal_of
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import folder_of
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies_in, technologies
from checkyourself.vocabulary import wiring as words

_STARTS = Keywords(*(f"{quote}/" for quote in "\"'`"), "}/")
_CLIENTS = Keywords("fetch", "axios", "api", "useSWR", ".get(", ".post(", ignore_case=True)
_REQUEST = Regex(
    rb"([\w$.]+)(?:<[^()\n]*>)?\(\s*(?:[\"'](GET|POST|PUT|PATCH|DELETE)[\"'],\s*)?"
    + urls.WRITTEN.encode(),
    linear=True,
)
_METHOD = Regex(rb"""[^;]{0,600}?\bmethod:\s*["'](\w+)""")
_FEWEST_SERVED = 3


class _Request(NamedTuple):
    # The function or object that sends it, and the base before its path.
    client: tuple[str, str]
    method: str
    address: str
    file: str
    callee: tuple[int, int]


class Unserved(NamedTuple):
    # Empty if it could not be told.
    method: str
    address: str
    location: Location
    # The methods that are served at that address.
    others: tuple[str, ...]
    # It changes something, or ends a session, and the user waits for that.
    is_action: bool


def unserved_requests(project: Project) -> Iterator[Unserved]:
    served = served_addresses(project)
    if served is None or urls.forwards_everything(project):
        return
    by_client: dict[tuple[str, str], list[_Request]] = {}
    servers = set(candidate_files(project))
    for path in project.containing(_CLIENTS, BROWSER_CODE):
        if path not in servers and project.contains(path, _STARTS):
            for request in _requests_in(project, path):
                by_client.setdefault(request.client, []).append(request)
    for requests in by_client.values():
        addresses = {urls.segments_of(request.address) for request in requests}
        methods = {address: _methods_at(address, served) for address in addresses}
        answered = [address for address in addresses if methods[address]]
        is_own = len(answered) >= max(_FEWEST_SERVED, len(addresses) / 2)
        for request in requests:
            address = urls.segments_of(request.address)
            if _allows(methods[address], request.method):
                continue
            if _is_to_own_origin(project, request):
                shared: list[Segments] = []
            elif is_own:
                shared = answered
            else:
                continue
            if not _may_be_forwarded(project, address, shared):
                yield from _confirmed(project, request, methods[address])


@fact
def _requests_in(project: Project, path: str) -> tuple[_Request, ...]:
    if not may_reach_browser(project, path):
        return ()
    found, code = [], without_comments(project.text(path))
    for match in _REQUEST.finditer(code):
        owner, _, name = match[1].decode().rpartition(".")
        base, address = urls.written(match.groups()[2:])
        verb = name.upper() if owner and name.upper() in HTTP_METHODS else ""
        if (verb or words.is_request_helper(name)) and not urls.is_of_a_file(address):
            option = _METHOD.match(code, match.end())
            given = (match[2] or (option[1] if option else b"")).decode().upper()
            method = verb or given or "GET" * (name == "fetch")
            client = owner if verb else name, base
            found.append(_Request(client, method, address, path, match.span(1)))
    return tuple(found)


def _methods_at(address: Segments, served: tuple[Address, ...]) -> set[str]:
    if not address or HOLE in address[0]:
        return {""}
    return {one.method for one in served if fits_end(address, one.segments)}


def _allows(methods: set[str], method: str) -> bool:
    return bool(methods) and (not method or "" in methods or method in methods)


def _is_to_own_origin(project: Project, request: _Request) -> bool:
    """A plain `fetch` of `/api`, where the page's own framework or host is the only server."""
    if request.client != ("fetch", "") or not request.address.startswith("/api/"):
        return False
    installed = dependencies_in(project, folder_of(request.file))
    servers = set(technologies(project, "server"))
    if not servers:
        return not installed.isdisjoint(("@supabase/supabase-js", "firebase"))
    is_served = not installed.isdisjoint(("next", "@sveltejs/kit"))
    return is_served and servers <= {"Next.js", "SvelteKit", "tRPC"}


def _may_be_forwarded(project: Project, address: Segments, answered: list[Segments]) -> bool:
    """A proxy for a prefix under which other requests are served leads to this app."""
    prefixes = (address[:end] for end in range(1, len(address) + 1))
    return any(
        urls.is_forwarded(project, prefix)
        and not any(other[: len(prefix)] == prefix for other in answered)
        for prefix in prefixes
    )


def _confirmed(project: Project, request: _Request, methods: set[str]) -> Iterator[Unserved]:
    callee = root_of(project, request.file).at(*request.callee)
    call = call_of(callee) if callee else None
    if callee is None or call is None or (request.client[0] == "fetch" and target_of(callee)):
        return
    method = _method_of(call, request)
    if _allows(methods, method) or not is_sent(project, request.file):
        return
    if is_live(call) and is_in_use(call):
        acts = method not in ("", "GET") or words.is_sign_out(request.address)
        is_action = acts and not words.is_background_request(request.address)
        address = urls.shown(request.address)
        yield Unserved(method, address, call.location, tuple(sorted(methods)), is_action)


def _method_of(call: Cursor, request: _Request) -> str:
    given = arguments_of(call)
    if call.part(0).text.upper() in HTTP_METHODS or literal_of(given[0]) in HTTP_METHODS:
        return request.method
    if len(given) == 1 or given[1].op is not Op.OBJECT:
        return "GET" if len(given) == 1 and request.client[0] == "fetch" else ""
    if method := field_of(given[1], "method"):
        return (literal_of(method) or "").upper()
    is_whole = all(part.op is Op.FIELD for part in given[1].parts)
    return "GET" if is_whole and request.client[0] == "fetch" else ""
