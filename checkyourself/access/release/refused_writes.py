"""A webhook's writes that row security refuses, since a provider is no signed-in user."""

from collections.abc import Iterator

from checkyourself.access.branching import code_at
from checkyourself.access.handler import Handler
from checkyourself.access.tables.relations import visitor_is_refused
from checkyourself.access.wording import words_in
from checkyourself.database.firebase.conditions import ways_through
from checkyourself.database.firebase.rulesets import allows_for, rulesets
from checkyourself.dataflow.backward.flows import Value
from checkyourself.dataflow.effects import WRITES, Action, Effect
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import package_of
from checkyourself.languages.browser import ships_to_browser
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import argument, called_name, chain_of, literal_of
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.vocabulary.words import Words

_SIGNS_IN = Keywords(
    "signInWithEmailAndPassword(", "signInWithCustomToken(", "signInAnonymously(", "ServerApp("
)
_is_public_key = Words("anon publishable")
# These take the public key from the settings by themselves.
_WITH_COOKIES = ("createRouteHandlerClient", "createServerActionClient", "createPagesServerClient")


def refused_writes(project: Project, handler: Handler) -> Iterator[Effect]:
    for write in handler.doing(*WRITES):
        if write.privileged or write.guards.signed_in:
            continue
        if uses_browser_sdk(project, handler, write):
            yield from [write] * _firestore_refuses(project, write)
        elif visitor_is_refused(project, write.target, write.action):
            yield from [write] * has_public_key(project, write)


def has_public_key(project: Project, write: Effect) -> bool:
    code = code_at(project, write.site)
    clients = origins(chain_of(code)[0], _makes_client) if code else []
    return bool(clients) and all(map(_has_public_key, clients))


def uses_browser_sdk(project: Project, handler: Handler, write: Effect) -> bool:
    """Firestore's, where the server does not sign in as a user of its own."""
    code = code_at(project, write.site)
    if not code or code.op is not Op.CALL or not called_name(code).endswith("Doc"):
        return False
    own = {path for path, _, _ in handler.runs}
    signing = project.containing(_SIGNS_IN, CODE)
    return not any(path in own or not ships_to_browser(project, path) for path in signing)


def _firestore_refuses(project: Project, write: Effect) -> bool:
    stores = [ruleset for ruleset in rulesets(project) if ruleset.service == "Firestore"]
    methods = ("delete",) if write.action is Action.DELETE else ("create", "update")
    return len(stores) == 1 and not any(
        ways_through(allow.condition, False, method)
        for allow in allows_for(stores[0], write.target)
        for method in methods
        if method in allow.methods
    )


def _makes_client(value: Value) -> bool:
    return called_name(value.code).startswith("create") and "supabase" in package_of(value.code)


def _has_public_key(client: Value) -> bool:
    """A key that is only called `SUPABASE_KEY` may be either."""
    if not _makes_client(client):
        return False
    key = argument(client.code, 1, "supabase_key")
    if called_name(client.code) in _WITH_COOKIES or key is None:
        return key is None
    # `?? ""` only satisfies the type checker.
    sources = [one for one in origins(client.only(key)) if literal_of(one.code) != ""]
    return bool(sources) and all(any(map(_is_public_key, _names(one))) for one in sources)


def _names(source: Value) -> Iterator[str]:
    yield from source.keys
    yield from words_in(source.code)
