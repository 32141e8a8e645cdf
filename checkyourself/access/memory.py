"""Accounts and orders that a server keeps in a variable, and nowhere else."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.browser.events import runners_of
from checkyourself.access.goods import deals_with_provider
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.operations import serves_users
from checkyourself.access.wording import says
from checkyourself.dataflow.effects import QUERIES, Action
from checkyourself.frameworks.flows import origins
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info
from checkyourself.languages.ir import Op
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import MEMBERS, call_of, called_name, last_name
from checkyourself.libraries import memory
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.tables import ACCOUNT_RECORDS, LASTING_RECORDS, is_lasting_record

_RECORDS = Keywords(*LASTING_RECORDS, ignore_case=True)
_ADDS = sign(
    rf"\b(\w*(?i:{'|'.join(LASTING_RECORDS)})\w*)(?:\.(?:set|push|append)\(|\[[^=\n]+\] *=[^=])"
)
_SAVES = Regex(rb"writeFile|writeJson|\bdump\b|write_text|lowdb|pickle|shelve", linear=True)
_SIGNS_IN = Regex(rb"(?i)password|email", linear=True)
_COLLECTIONS = ("Map", "dict", "list", "defaultdict")
_STORES = (*QUERIES, Action.ACCOUNT, Action.FILE, Action.UPLOAD, Action.OPAQUE)


class Addition(NamedTuple):
    name: str
    # Where the collection is made.
    location: Location
    # The path, start and end of the function that adds to it, and of its callers: a handler does
    # not count as running a helper that has no effect and whose result it drops.
    functions: frozenset[tuple[str, int, int]]
    # Users with no password or address may only be those who are online.
    may_be_presence: bool


def kept_in_memory(project: Project) -> Iterator[tuple[Addition, Handler]]:
    """Each with a handler that adds to it. One that also reaches a store only fills a cache."""
    paths = project.containing(_RECORDS, (*SCRIPT, *PYTHON))
    additions = [one for path in paths for one in _additions(project, path)]
    for handler in all_handlers(project) if additions else ():
        made = [one for one in additions if one.functions & handler.runs]
        if any(one.may_be_presence for one in made) and not deals_with_provider(handler):
            made = [one for one in made if not one.may_be_presence]
        is_socket = handler.framework in ("Socket.IO", "WebSocket") or handler.method == "WS"
        stores = (effect for effect in handler.doing(*_STORES) if effect.store != memory.STORE)
        if made and handler.method != "GET" and not is_socket and not any(stores):
            files = {path for one in made for path, _, _ in handler.runs | one.functions}
            if not any(says(project, path, _SAVES) for path in files):
                yield from ((one, handler) for one in made)


@fact
def _additions(project: Project, path: str) -> tuple[Addition, ...]:
    if not _ADDS.search(project.text(path)) or not serves_users(project, path):
        return ()
    found = []
    for held in near(project, path, _ADDS):
        name, function = last_name(held), held.around(Op.FUNCTION)
        if not (function and is_lasting_record(name) and _is_added_to(held)):
            continue
        is_presence = ACCOUNT_RECORDS in name.lower() and not says(project, path, _SIGNS_IN)
        made = _collection(held)
        if made and not file_info(project, made.path).is_for_development:
            spans = frozenset((one.path, *one.span) for one in (function, *runners_of(held)))
            found.append(Addition(name, made.location, spans, is_presence))
    return tuple(found)


def _is_added_to(held: Cursor) -> bool:
    access = held.holder(*MEMBERS, Op.INDEX)
    return access is not None and bool(call_of(access) or access.is_part(Op.ASSIGN, 0))


def _collection(held: Cursor) -> Cursor | None:
    """The list or the map that it is, if that outlasts a request."""
    found = origins(
        held, lambda value: not value.keys and _is_collection(value.code), callers=False
    )
    made = [origin.code for origin in found if _is_collection(origin.code) and not origin.keys]
    is_field = held.op in MEMBERS and held.part(0).text in ("this", "self")
    return next((one for one in made if is_field or not one.around(Op.FUNCTION)), None)


def _is_collection(code: Cursor) -> bool:
    return code.op in (Op.LIST, Op.OBJECT) or called_name(code) in _COLLECTIONS
