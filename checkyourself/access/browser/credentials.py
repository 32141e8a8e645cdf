"""Bundled settings that browser code presents as a credential, whatever they are called."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from checkyourself.access.bearers import after
from checkyourself.access.browser.liveness import is_live, may_reach_browser
from checkyourself.access.wording import words_around
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.bundling import is_bundled
from checkyourself.frameworks.flows import destinations_of, environment_name, origins
from checkyourself.languages.browser import ships_to_browser
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.languages.search import calls_named, mentions, named, near
from checkyourself.languages.shapes import (
    argument,
    call_given,
    call_of,
    called_name,
    key_of,
    string_around,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.secrets import is_key_header, is_secret_field

# Providers that give browsers no key for these packages and addresses.
_PACKAGES = {
    "stripe": "Stripe",
    "resend": "Resend",
    "@sendgrid/mail": "SendGrid",
    "twilio": "Twilio",
    "postmark": "Postmark",
    "airtable": "Airtable",
    "@notionhq/client": "Notion",
    "@octokit/rest": "GitHub",
    "octokit": "GitHub",
    "@slack/web-api": "Slack",
    "@pinecone-database/pinecone": "Pinecone",
    "@neondatabase/serverless": "Neon",
    "@libsql/client": "Turso",
    "@upstash/redis": "Upstash",
    "pinata": "Pinata",
}
_HOSTS = {
    "api.stripe.com": "Stripe",
    "api.resend.com": "Resend",
    "api.sendgrid.com": "SendGrid",
    "mailgun.net": "Mailgun",
    "api.postmarkapp.com": "Postmark",
    "api.brevo.com": "Brevo",
    "api.twilio.com": "Twilio",
    "api.airtable.com": "Airtable",
    "api.notion.com": "Notion",
    "api.telegram.org": "Telegram",
    "api.github.com": "GitHub",
    "slack.com/api": "Slack",
    "api.paystack.co": "Paystack",
    "api.flutterwave.com": "Flutterwave",
    "api.razorpay.com": "Razorpay",
    "api.supabase.com": "Supabase",
    "api.clerk.com": "Clerk",
    "api.cloudflare.com": "Cloudflare",
    "api.vercel.com": "Vercel",
    "api.hubapi.com": "HubSpot",
    "api.pinata.cloud": "Pinata",
    "graph.facebook.com": "Meta",
}
_HOST = Regex("|".join(_HOSTS).replace(".", r"\.").encode(), linear=True)
_MARK = Regex(
    rb"(?:Bearer|Token|Basic|token) |/bot"
    rb"|(?i:authorization|api-?key|secret|admin_?(?:key|token)|-key|-token)",
    linear=True,
)
_ADDRESS = Regex(r"://|(?:^| )/\w|\b(?:VITE|NEXT|REACT|EXPO)_\w*URL\b|apikey")
_SCHEME = Regex(r"(?:(?:Bearer|Token|Basic|token) |telegram\.org/bot)$")
_KEY_OPTIONS = (("apiKey",), ("auth",), ("token",), ("authToken",), ("pinataJwt",))
_SUPABASE_ADMIN = Regex(rb"\bauth\s*\.\s*(admin)\b")
_CLIENT_MAKERS = ("createClient", "createBrowserClient")
_MAKES_CLIENT = Keywords(*_CLIENT_MAKERS)
SENDING_WORDS = Keywords(
    *("bearer ", "authorization", "-key", "-token", "secret", "admin_key"),
    *("auth.admin", "telegram.org", *(f"{package}{q}" for package in _PACKAGES for q in "\"'")),
    ignore_case=True,
)


class Presented(Enum):
    # To a provider that takes only servers' keys there, or in a field that is for a secret.
    AS_SERVER = auto()
    # In the `Authorization` header.
    AS_CALLER = auto()
    # In another header for a key, where some services take one that is meant to be seen.
    AS_KEY = auto()


class Sent(NamedTuple):
    variable: str
    how: Presented
    # The provider or the field, in words.
    where: str
    location: Location


@fact
def sent_settings(project: Project, path: str) -> tuple[Sent, ...]:
    if not (may_reach_browser(project, path) and ships_to_browser(project, path)):
        return ()
    found = (*_to_clients(project, path), *_to_admin(project, path), *_in_requests(project, path))
    return tuple(
        Sent(variable, how, where, value.code.location)
        for value, how, where in found
        for variable in _bundled(value)
        if is_live(value.code)
    )


def _bundled(value: Value) -> Iterator[str]:
    """A default, as in `session?.token ?? anonKey`, is what strangers send, and so opens little."""
    found = origins(value)
    names = [environment_name(origin) for origin in found]
    if all(name or origin.code.op is Op.TEXT for name, origin in zip(names, found, strict=True)):
        # In `user:password`, only the last is secret.
        is_pair = any(called_name(step.code) == "btoa" for one in found for step in one.trail())
        secrets = list(filter(None, names))[-1 if is_pair else 0 :]
        yield from (name for name in secrets if is_bundled(value.code.project, name))


_Found = Iterator[tuple[Value, Presented, str]]


def _to_clients(project: Project, path: str) -> _Found:
    for local, (specifier, _) in module_at(project, path).imports.items():
        for use in named(project, path, (local,)) if specifier in _PACKAGES else ():
            callee = use.holder(Op.MEMBER) if use.is_part(Op.MEMBER, 0) else use
            is_setup = callee and (callee is use or callee.text in ("setApiKey", "configure"))
            call = call_of(callee) if callee and is_setup else None
            if given := call and argument(call, specifier == "twilio"):
                for keys in _KEY_OPTIONS if given.op is Op.OBJECT else ((),):
                    yield Value(given, keys), Presented.AS_SERVER, _PACKAGES[specifier]


def _to_admin(project: Project, path: str) -> _Found:
    """Only the service key lets a Supabase client administer accounts."""
    for admin in near(project, path, _SUPABASE_ADMIN):
        if admin.op is Op.MEMBER and admin.part(0).op is Op.MEMBER:
            for made in origins(admin.part(0).part(0)):
                key = argument(made.code, 1) if made.code.op is Op.CALL else None
                if key and _is_second_client(made.code):
                    yield Value(key), Presented.AS_SERVER, "Supabase's admin API"


def _is_second_client(made: Cursor) -> bool:
    """An app's only client has the public key, and its calls of the admin API merely fail."""
    project = made.project
    files = (p for p in project.containing(_MAKES_CLIENT, SCRIPT) if ships_to_browser(project, p))
    calls = (call for path in files for _, call in calls_named(project, path, _CLIENT_MAKERS))
    keys = {
        frozenset(_bundled(Value(key))) for key in filter(None, (argument(c, 1) for c in calls))
    }
    is_for_users = any(use.text.startswith("sign") for use in _auth_calls(made))
    return len(keys) > 1 and not is_for_users


def _auth_calls(client: Cursor) -> Iterator[Cursor]:
    """The `signIn` of each `client.auth.signIn`."""
    for use in destinations_of(client):
        auth = use.holder(Op.MEMBER)
        if auth and auth.text == "auth" and (method := auth.holder(Op.MEMBER)):
            yield method


def _in_requests(project: Project, path: str) -> _Found:
    for mark in mentions(project, path, _MARK):
        field, value = _field_and_value(mark)
        if value is None:
            continue
        if provider := _provider(value):
            yield Value(value), Presented.AS_SERVER, provider
        elif is_secret_field(field):
            yield Value(value), Presented.AS_SERVER, f"a server in `{field}`"
        elif field.lower() == "authorization" and "apikey" not in words_around(value):
            yield Value(value), Presented.AS_CALLER, "a server in the `Authorization` header"
        elif "-" in field and is_key_header(field):
            yield Value(value), Presented.AS_KEY, f"a server in `{field}`"


def _field_and_value(mark: Cursor) -> tuple[str, Cursor | None]:
    """A header or a field of a request, or what follows a scheme such as `Bearer`."""
    if mark.op is Op.FIELD:
        return mark.text, mark.part(0) if _is_in_request(mark) else None
    if mark.op is not Op.TEXT:
        return "", None
    string = string_around(mark)
    if _SCHEME.search(mark.text):
        return "authorization", after(mark)
    call = call_given(string)  # `headers.set("X-Admin-Key", key)`.
    return mark.text, argument(call, 1) if call and string.index == 1 else None


def _is_in_request(field: Cursor) -> bool:
    """Only a header's name has hyphens."""
    holders = map(key_of, field.ancestors())
    return "-" in field.text or any(key in ("headers", "body", "params", "data") for key in holders)


def _provider(value: Cursor) -> str:
    """The provider whose address is in the function that sends it, or else alone in its file."""
    said = " ".join(words_around(value))
    if own := next((name for host, name in _HOSTS.items() if host in said), ""):
        return own
    hosts = (one.text for one in mentions(value.project, value.path, _HOST))
    names = {name for text in hosts for host, name in _HOSTS.items() if host in text}
    has_own_address = _ADDRESS.search(said) is not None
    return names.pop() if len(names) == 1 and not has_own_address else ""
