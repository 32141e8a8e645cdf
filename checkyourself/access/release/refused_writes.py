"""A webhook's writes that row security refuses, since a provider is no signed-in user."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.access.tables.relations import visitor_is_refused
from checkyourself.access.wording import words_in
from checkyourself.dataflow.backward.flows import Value
from checkyourself.dataflow.effects import WRITES, Effect
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import package_of
from checkyourself.languages.cursor import root_of
from checkyourself.languages.shapes import argument, called_name, chain_of, literal_of
from checkyourself.project.facts import Project
from checkyourself.vocabulary.words import Words

_is_public_key = Words("anon publishable")
# These take the public key from the settings by themselves.
_WITH_COOKIES = ("createRouteHandlerClient", "createServerActionClient", "createPagesServerClient")


def refused_writes(project: Project, handler: Handler) -> Iterator[Effect]:
    for write in handler.doing(*WRITES):
        if write.privileged or write.guards.signed_in:
            continue
        if visitor_is_refused(project, write.target, write.action):
            code = root_of(project, write.site.path).at(write.site.start, write.site.end)
            clients = origins(chain_of(code)[0], _makes_client) if code else []
            if clients and all(_has_public_key(client) for client in clients):
                yield write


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
