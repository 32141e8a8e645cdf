"""Links and redirects to a page that the app does not have."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from checkyourself.access.environments import runs_only_in_development
from checkyourself.access.release.running import is_loaded
from checkyourself.access.wiring import urls
from checkyourself.access.wiring.use import is_abandoned, is_in_use
from checkyourself.dataflow.values import HOLE
from checkyourself.frameworks.addresses import Segments, fits_end, served_addresses
from checkyourself.frameworks.pages import Pages, pages_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.files import file_info, shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.shapes import key_of
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import wiring as words

_LINK_WORDS = Keywords(
    *("<Link", "<NavLink", "<Navigate", "navigate(", "router.push(", "router.replace("),
    *("redirect(", "setLocation(", "success_url", "redirectTo", "signIn:", "/reset"),
)
_LINK = Regex(
    rb"(?:(<(?:Nav)?Link)\s[^<>]*?\b(?:to|href)=\{?|(<Navigate)\s[^<>]*?\bto=\{?"
    rb"|(?:^|[^\w.])(navigate|router\.push|router\.replace|redirect|setLocation)\("
    rb"|\b(success_url|redirectTo|signIn):|\b(reset\w*(?:Url|URL|Link)) =)\s*"
    + urls.WRITTEN.encode(),
    linear=True,
)
_OWN_BASE = Regex(r"(?i)origin|site|app_?url|front|client|base_?url|domain|public_url|auth_url")


class Purpose(Enum):
    OTHER = auto()
    # It is the way to sign in, to pay or to make something.
    CORE = auto()
    AFTER_PAYING = auto()
    RECOVERY = auto()


class DeadLink(NamedTuple):
    address: str
    location: Location
    purpose: Purpose


class _Link(NamedTuple):
    # The tag, the function or the key that takes it.
    kind: str
    address: str
    # Of the path's first character.
    offset: int
    has_base: bool


@fact
def dead_links(project: Project) -> tuple[DeadLink, ...]:
    pages = pages_of(project)
    if pages is None or urls.forwards_everything(project):
        return ()
    paths = shipped(project, project.containing(_LINK_WORDS, SCRIPT))
    links = [(path, link) for path in paths for link in _links_in(project, path)]
    addresses = {urls.segments_of(link.address) for _, link in links}
    missing = {address for address in addresses if not _exists(project, pages, address)}
    if len(missing) > len(addresses) / 2 + 1:  # The pages are made in a way that was not seen.
        return ()
    dead = (pair for pair in links if urls.segments_of(pair[1].address) in missing)
    return tuple(one for path, link in dead for one in _confirmed(project, pages, path, link))


@fact
def _links_in(project: Project, path: str) -> tuple[_Link, ...]:
    found = []
    for match in _LINK.finditer(without_comments(project.text(path))):
        kind = next(filter(None, match.groups()[:5])).decode()
        base, address = urls.written(match.groups()[5:])
        is_absolute = bool(match[4] or match[5]) and bool(_OWN_BASE.search(base))
        if (is_absolute or not base) and not urls.is_of_a_file(address):
            offset = max(match.start(group) for group in (7, 8, 10))
            found.append(_Link(kind, address, offset, bool(base)))
    return tuple(found)


def _exists(project: Project, pages: Pages, address: Segments) -> bool:
    if not address or HOLE in address[0] or address[0] in ("api", "functions"):
        return True
    return pages.has(address) or urls.is_forwarded(project, address[:1])


def _confirmed(project: Project, pages: Pages, path: str, link: _Link) -> Iterator[DeadLink]:
    address = urls.segments_of(link.address)
    served = served_addresses(project)
    if served is None and link.has_base:
        return
    if any(fits_end(address, one.segments) and one.segments[0] != "api" for one in served or ()):
        return
    text = root_of(project, path).at(link.offset, link.offset + 1)
    if text is None or not text.text.startswith("/") or runs_only_in_development(text):
        return
    if file_info(project, path).is_in_interface and link.kind != "signIn":
        is_used = is_in_use(text)
    else:
        is_used = (link.has_base or link.kind == "signIn") and bool(is_loaded(project, path))
    if is_used:
        is_offer = link.kind.endswith("Link") or _is_on_click(text)
        purpose = _purpose(pages, link, address, is_offer)
        is_idle = purpose is Purpose.AFTER_PAYING and is_abandoned(project, path)
        yield DeadLink(
            urls.shown(link.address), text.location, Purpose.OTHER if is_idle else purpose
        )


def _is_on_click(code: Cursor) -> bool:
    function = code.around(Op.FUNCTION)
    return function is not None and key_of(function) == "onClick"


def _purpose(pages: Pages, link: _Link, address: Segments, is_offer: bool) -> Purpose:
    """A link or a button only offers a way, whereas a redirect leaves no other."""
    if link.kind == "success_url":
        return Purpose.AFTER_PAYING
    if words.is_recovery(link.address) or link.kind.startswith("reset"):
        return Purpose.RECOVERY
    makes = words.is_making_page(address[-1]) and len(address) > 1 and pages.has(address[:-1])
    is_only_way = (
        words.is_entrance(address[-1])
        and not pages.falls_back
        and (not is_offer or not any(map(words.is_entrance, pages.names)))
    )
    return Purpose.CORE if makes or is_only_way or words.is_checkout(address[-1]) else Purpose.OTHER
