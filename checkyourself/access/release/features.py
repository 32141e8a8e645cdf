"""Whether an app uses the feature that a built-in advisory is about."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from checkyourself.access.wording import says
from checkyourself.dataflow.backward.flows import Value
from checkyourself.delivery.dockerfile import dockerfiles
from checkyourself.delivery.packages.table import Feature
from checkyourself.frameworks.exports import script_at, scripts_matching, url_of
from checkyourself.frameworks.flows import origins
from checkyourself.frameworks.next_middleware import covers, guards_path, middleware_in
from checkyourself.languages.bindings import package_of, value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.search import calls_named, mentions, named, near, sign, values_named
from checkyourself.languages.shapes import (
    called_name,
    conditions_of,
    dotted_name,
    is_literal,
    literal_of,
    texts_in,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE, folder_of, folders_above
from checkyourself.project.purposes import is_development_image
from checkyourself.project.regex import Regex

_APP_FILE = Regex(r"(?:^|/)app/(?:.*/)?(?:page|layout|route)\.[jt]sx?$")
_PAGE = Regex(r"app/(.*?)(?:page|route)\.\w+$|pages/(.*)\.\w+$")
_ABOUT_CALLER = Regex(rb"(?i)auth|session|token|log_?in|sign.?in")
_SIGN_IN_CALLBACK = Regex(rb"\bsignIn\b")
_MAIL_PROVIDER = Regex(
    rb"(?:next-auth|@auth/\w+)/providers/(?:email|nodemailer|resend|sendgrid|postmark|mailgun)\b"
)
_EXPANSION = sign(r"\b(?:filter|exclude|get|Q)\([^()]*\*\*~(\w+)")
_REQUEST_PART = Regex(r"\brequest\.(?:GET|POST|query_params|data|body)(?:\.dict|\.copy)?$")
_TURNS_AWAY = ("protect", "redirectToSignIn", "redirect", "sendRedirect", "createError")
_WORDS = {
    word: Keywords(word)
    for word in (
        *("ImageResponse", "use cache", "use client", "use server", "createFileSessionStorage"),
        *("/providers/", "@clerk/", "better-auth", "**"),
    )
}


class Use(NamedTuple):
    location: Location
    # Why it may do no harm all the same. Empty where nothing stands in the way.
    doubt: str = ""


@fact
def use_of(project: Project, feature: Feature, folder: str) -> Use | None:
    """The plainest use by the package in this folder."""
    return min(_FINDERS[feature](project, folder), key=lambda use: bool(use.doubt), default=None)


def _files(project: Project, folder: str, word: str) -> Iterator[str]:
    paths = project.containing(_WORDS[word], CODE)
    return shipped(project, (path for path in paths if path.startswith(folder)))


def _calls(project: Project, folder: str, word: str, *names: str) -> Iterator[Cursor]:
    for path in _files(project, folder, word):
        yield from (call for _, call in calls_named(project, path, names))


def _next_settings(project: Project, folder: str, *names: str) -> list[Cursor]:
    """The values that `next.config` gives to these keys."""
    path = script_at(project, f"{folder}next.config")
    return [value_of(value) for _, value in values_named(project, path, names)] if path else []


def _has_server(project: Project, folder: str) -> bool:
    return "export" not in map(literal_of, _next_settings(project, folder, "output"))


def _has_image(project: Project, folder: str) -> bool:
    """Whether the app is built into an image, and so runs on a server of the team's own."""
    near_it = {above.rstrip("/") for above in folders_above(folder)}
    images = (path for path in dockerfiles(project) if not is_development_image(path))
    return any(folder_of(path) in near_it for path in images)


def _app_router(project: Project, folder: str) -> Iterator[Use]:
    roots = (f"{folder}app/", f"{folder}src/app/")
    for path in scripts_matching(project, _APP_FILE) if _has_server(project, folder) else ():
        if path.startswith(roots):
            yield Use(Location(path))


def _middleware_check(project: Project, folder: str) -> Iterator[Use]:
    for root in (folder, f"{folder}src/") if _has_server(project, folder) else ():
        if (middleware := middleware_in(project, root)) is None:
            continue
        pages = (_PAGE.match(path, len(root)) for path in project.paths if path.startswith(root))
        served = (url_of(page[1] or page[2] or "") for page in pages if page)
        # A check is nearly always for whole sections of the site.
        sections = {tuple(route.split("/")[:3]): route for route in served}
        routes = (
            r for r in (*sections.values(), "/dashboard") if covers(middleware, r) is not False
        )
        location = Location(middleware.site.path)
        if any(guards_path(project, middleware, route) for route in routes):
            hosts = (f"{folder}vercel.json", f"{folder}netlify.toml")
            is_hosted = any(map(project.exists, hosts)) and not _has_image(project, folder)
            yield Use(location, "Vercel and Netlify are not open to it" * is_hosted)
        elif says(project, location.path, _ABOUT_CALLER):
            yield Use(location, "whom it turns away could not be told")


def _remote_images(project: Project, folder: str) -> Iterator[Use]:
    is_off = any(is_literal(v, "true") for v in _next_settings(project, folder, "unoptimized"))
    if is_off or _next_settings(project, folder, "loaderFile") or not _has_server(project, folder):
        return
    for hosts in _next_settings(project, folder, "remotePatterns", "domains"):
        if hosts.op is not Op.LIST or hosts.parts:
            is_open = not {"*", "**"}.isdisjoint(texts_in(hosts)) and _has_image(project, folder)
            doubt = "it takes a server of your own, and a host where strangers can put an image"
            yield Use(hosts.location, doubt * (not is_open))


def _worded(*words: str) -> Callable[[Project, str], Iterator[Use]]:
    def find(project: Project, folder: str) -> Iterator[Use]:
        for word in words:
            for path in _files(project, folder, word):
                yield from (Use(code.location) for code in named(project, path, (word,)))

    return find


def _file_sessions(project: Project, folder: str) -> Iterator[Use]:
    name = "createFileSessionStorage"
    for call in _calls(project, folder, name, name):
        if not any(named(project, call.path, ("secrets",))):
            is_inline = any(code.op is Op.OBJECT for code in _cookie_of(call))
            yield Use(call.location, "its cookie may be signed elsewhere" * (not is_inline))


def _cookie_of(call: Cursor) -> Iterator[Cursor]:
    fields = (code for code in call.walk() if code.node[:2] == (Op.FIELD, "cookie"))
    return (value_of(field.part(0)) for field in fields)


def _magic_links(project: Project, folder: str) -> Iterator[Use]:
    for path in _files(project, folder, "/providers/"):
        if found := _MAIL_PROVIDER.search(text := project.text(path)):
            line = text.count(b"\n", 0, found.start()) + 1
            is_checked = any(mentions(project, path, _SIGN_IN_CALLBACK))
            doubt = "no `signIn` callback was found that trusts the address"
            yield Use(Location.of_line(path, line), doubt * (not is_checked))


def _from(word: str, *names: str) -> Callable[[Project, str], Iterator[Use]]:
    def find(project: Project, folder: str) -> Iterator[Use]:
        for call in _calls(project, folder, word, *names):
            if package_of(call).startswith(word):
                yield Use(call.location)

    return find


def _route_matcher(project: Project, folder: str) -> Iterator[Use]:
    """A list of the open routes is safe: an address that it misses is checked."""
    for refusal in _calls(project, folder, "@clerk/", *_TURNS_AWAY):
        if any(_needs_match(test, outcome) for test, outcome, _ in conditions_of(refusal)):
            yield Use(refusal.location)


def _needs_match(test: Cursor, outcome: bool) -> bool:
    test = value_of(test)
    if test.op is Op.NOT:
        return _needs_match(test.part(0), not outcome)
    if test.op in (Op.AND, Op.OR):
        return any(_needs_match(part, outcome) for part in test.parts)
    made_by = called_name(value_of(test.part(0))) if test.op is Op.CALL else ""
    return outcome and made_by == "createRouteMatcher"


def _expanded_filter(project: Project, folder: str) -> Iterator[Use]:
    for path in _files(project, folder, "**"):
        for name in near(project, path, _EXPANSION):
            spread = name.around(Op.SPREAD)
            found = origins(spread.part(0), _is_request_part) if spread else ()
            if any(map(_is_request_part, found)):
                yield Use(name.location)


def _is_request_part(value: Value) -> bool:
    return not value.keys and bool(_REQUEST_PART.search(dotted_name(value.code)))


_FINDERS: dict[Feature, Callable[[Project, str], Iterator[Use]]] = {
    Feature.APP_ROUTER: _app_router,
    Feature.MIDDLEWARE_CHECK: _middleware_check,
    Feature.REMOTE_IMAGES: _remote_images,
    Feature.IMAGE_RESPONSE: _worded("ImageResponse"),
    Feature.CACHE_DIRECTIVE: _worded("use cache"),
    Feature.SERVER_COMPONENTS: _worded("use client", "use server"),
    Feature.FILE_SESSIONS: _file_sessions,
    Feature.MAGIC_LINKS: _magic_links,
    Feature.CLERK_SESSION: _from("@clerk/", "auth", "getAuth"),
    Feature.ROUTE_MATCHER: _route_matcher,
    Feature.API_KEYS: _from("better-auth", "apiKey"),
    Feature.EXPANDED_FILTER: _expanded_filter,
}
