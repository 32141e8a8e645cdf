"""What a variable's name says about the harm of publishing it."""

from itertools import pairwise

from checkyourself.credentials.formats import FORMATS
from checkyourself.credentials.names import is_public, kind_of, without_prefix, words_of
from checkyourself.model.finding import Severity
from checkyourself.vocabulary import providers
from checkyourself.vocabulary.secrets import is_content_service, is_other_service


def harm_if_published(name: str) -> Severity | None:
    """How bad it is to publish the variable of this name. None if it is no server secret."""
    words = words_of(name)
    if not providers.HARMLESS.isdisjoint(words) or "public" in words or "TEST" in name.split("_"):
        return None
    if words[-1:] in (("url",), ("uri",)):
        # A plain `DATABASE_URL` may be Firebase's, which is public.
        return None if providers.DATABASES.isdisjoint(words) or "rest" in words else Severity.P0
    kind = kind_of(name) or ("key" if words[-2:] == ("service", "role") else "")
    if not kind:
        return None
    if is_public(without_prefix(name)) or words[-3:] == providers.FIREBASE_KEY:
        return None
    joined = "".join(words)
    for_model = providers.MODEL_WORDS.intersection(words) or words == ("ai", "api", "key")
    if for_model or any(provider in joined for provider in providers.MODEL_PROVIDERS):
        return Severity.P1
    privileged = not providers.PRIVILEGED.isdisjoint(words) or "supabaseservice" in joined
    server_only = kind in ("secret", "password") or not providers.SERVER_PROVIDERS.isdisjoint(words)
    return Severity.P0 if privileged or server_only else None


def is_issued_to_servers(name: str) -> bool:
    """Whether it names a key of a provider that has none for browsers."""
    words = words_of(name)
    spelt = {*words, *map("".join, pairwise(words))}  # `sendGrid` has two.
    return bool(
        spelt & {*providers.SERVER_PROVIDERS, *providers.MODEL_PROVIDERS}
        and providers.HARMLESS.isdisjoint(words)
    )


def may_be_issued(name: str, value: bytes) -> bool:
    """Whether it names a server's key, and has the mark that all of that provider's keys have."""
    words = words_of(name)
    formats = [format for format in FORMATS if format.provider.name.lower() in words]
    marks = (mark.encode() for format in formats for mark in format.keywords or ("",))
    return is_issued_to_servers(name) and (not formats or any(mark in value for mark in marks))


def is_meant_for_browsers(name: str) -> bool:
    is_marked = is_public(without_prefix(name)) or providers.HARMLESS & {*words_of(name)}
    return bool(is_marked) or is_other_service(name) or is_content_service(name)
