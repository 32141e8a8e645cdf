"""Whose rights a Supabase client has: the service key's, a user's, or perhaps nobody's."""

from collections.abc import Iterator
from enum import Enum, auto

from checkyourself.access.handlers import entry_files
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info, shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import is_python
from checkyourself.languages.search import calls_named
from checkyourself.languages.shapes import argument, called_name, last_name, texts_in
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE, PAGE, PYTHON
from checkyourself.vocabulary.words import Words

_PLAIN = ("createClient", "create_client", "acreate_client")
_CONSTRUCTORS = Keywords(*_PLAIN)
_TAKES_SESSION = Keywords(
    *("setSession", "setAuth", "auth.signIn", "set_session", "postgrest.auth", "auth.sign_in")
)
_GETS_SESSION = Keywords(
    *("auth.signIn", "auth.signUp", "auth.sign_", "auth.setSession", "auth.setAuth", "verifyOtp"),
    *("signInWithPassword", "signInWithOAuth", "signInWithOtp", "signInWithIdToken", "auth-ui-"),
    *("exchangeCodeForSession", "signInWithSSO", "@nuxtjs/supabase"),
)
_READS_SESSION = Keywords("auth.getUser", "auth.getSession", "auth.getClaims", "onAuthStateChange(")
_OTHER_SIGN_IN = Keywords("firebase/auth", "@clerk/", "@auth0/", "next-auth", "@privy-io/")
_MAKERS = Keywords("createClient", "createBrowserClient", "createClientComponentClient")
_ADDS_TOKEN = Keywords("accessToken", "Authorization", "headers", "fetch", "cookies")
_is_public_key = Words("anon publishable")
_is_service_key = Words("service secret admin")


class Key(Enum):
    SERVICE = auto()
    USER = auto()
    # The public key on a server, where nothing adds the caller's token.
    PUBLIC = auto()
    UNKNOWN = auto()


def key_of(client: Cursor) -> Key:
    """Where it may be any of several clients, the one with the fewest rights."""
    project, path = client.project, client.path
    if file_info(project, path).runs_in_browser(client.start):
        return Key.USER
    found = [origin.code for origin in origins(client) if origin.code.op is not Op.LITERAL]
    keys = {_made_with(code) for code in found if called_name(code) in _PLAIN}
    if any(called_name(code) not in _PLAIN for code in found) or not keys:
        keys.add(_of_unknown_client(project, found, is_python(path)))
    keys = keys - {Key.SERVICE} or keys
    if Key.PUBLIC in keys and not _is_server(project, path):
        return Key.USER
    is_unsure = len(keys) > 1 or (Key.PUBLIC in keys and _may_take_a_session(project, path))
    return Key.UNKNOWN if is_unsure else keys.pop()


def certain_key(client: Cursor) -> Key:
    """Like `key_of`, where nothing on the way hints at the service key, which some apps ship."""
    found = origins(client)
    names = [last_name(step.code) for origin in found for step in origin.trail()]
    made = [origin.code for origin in found if origin.code.op is Op.CALL]
    keys = filter(None, (argument(call, 1, "supabase_key") for call in made))
    spelled = [name for key in keys for origin in origins(key) for name in _names_on(origin)]
    if not made or any(map(_is_service_key, (*names, *spelled, *map(called_name, made)))):
        return Key.UNKNOWN
    key = key_of(client)
    is_plain = all(argument(call, 2, "options") is None for call in made)
    is_public = is_plain and any(map(_is_public_key, spelled))
    return Key.UNKNOWN if key is Key.PUBLIC and not is_public else key


@fact
def signs_in(project: Project) -> bool:
    """Whether any code may give a Supabase client a user's token."""
    # Code that asks for the session may share it with another app, unless users sign in elsewhere.
    if project.containing(_READS_SESSION, CODE) and not project.containing(_OTHER_SIGN_IN, CODE):
        return True
    makers = project.containing(_MAKERS, CODE)
    return bool(project.containing(_GETS_SESSION, (*CODE, *PAGE))) or any(
        project.contains(path, _ADDS_TOKEN) for path in makers if "supabase/functions/" not in path
    )


def _may_take_a_session(project: Project, path: str) -> bool:
    if is_python(path):
        return any(shipped(project, project.containing(_TAKES_SESSION, PYTHON)))
    return project.contains(path, _TAKES_SESSION)


def _of_unknown_client(project: Project, found: list[Cursor], in_python: bool) -> Key:
    """A framework's helper adds the cookie. A parameter is any client that the project makes."""
    calls = [code for code in found if code.op is Op.CALL and called_name(code) not in _PLAIN]
    if calls and not in_python:
        return Key.SERVICE if all(map(_has_service_key, calls)) else Key.USER
    made = _keys_made(project, in_python)
    made = made - {Key.SERVICE} or made
    return next(iter(made)) if len(made) == 1 else Key.UNKNOWN


@fact
def _keys_made(project: Project, in_python: bool) -> frozenset[Key]:
    paths = shipped(project, project.containing(_CONSTRUCTORS, PYTHON if in_python else CODE))
    calls = (call for path in paths for _, call in calls_named(project, path, _PLAIN))
    return frozenset(map(_made_with, calls))


def _made_with(call: Cursor) -> Key:
    options = argument(call, 2, "options")
    words = {node.text.lower() for node in value_of(options).walk()} if options else set()
    if not words.isdisjoint(("authorization", "accesstoken")):
        return Key.USER
    return Key.SERVICE if _has_service_key(call) else Key.PUBLIC


def _has_service_key(call: Cursor) -> bool:
    """A fallback to the public key makes it no such client."""
    key = argument(call, 1, "supabase_key")
    found = [origin for origin in (origins(key) if key else ()) if origin.code.op is not Op.TEXT]
    return bool(found) and all(any(map(_is_service_key, _names_on(origin))) for origin in found)


def _names_on(origin: Value) -> Iterator[str]:
    for step in origin.trail():
        yield from (last_name(step.code), *step.keys)
        yield from texts_in(step.code) if step.code.op is Op.CALL else ()


def _is_server(project: Project, path: str) -> bool:
    is_deployed = is_python(path) or "supabase/functions/" in path
    return is_deployed or file_info(project, path).is_server_only or path in entry_files(project)
