"""Tokens with a fixed part: the tables' formats, and those that need a look at their context."""

import base64
import json
from collections.abc import Iterator
from typing import Any

from checkyourself.credentials.format import Credential, Format, Harm, Provider, prefixed, urlsafe
from checkyourself.credentials.patterns import (
    around,
    ends_word,
    line_after,
    line_before,
    linear,
    mentions,
    short,
    starts_word,
)
from checkyourself.credentials.placeholders import is_made_up, looks_random

_AWS = Provider("AWS", "in the IAM console, under Security credentials")
AWS_KEY_ID = prefixed(
    "aws-key-id", "access key id", "AKIA", "[A-Z2-7]{16}", Harm.POSSIBLE
)._replace(provider=_AWS)
AWS_SECRET = Format(
    "aws-secret",
    "secret access key",
    "[A-Za-z0-9+/]{40}",
    nearby=("aws", "s3_", "secretaccesskey", "secret_access_key"),
    roles=("secret",),
    provider=_AWS,
)

GOOGLE_KEY = prefixed("google-api-key", "API key", "AIza", urlsafe(35), Harm.POSSIBLE)._replace(
    provider=Provider("Google", "at console.cloud.google.com/apis/credentials")
)
GEMINI_KEY = GOOGLE_KEY._replace(
    id="gemini",
    harm=Harm.LIVE,
    nearby=("gemini", "generativelanguage", "generativeai", "generative_ai", "genai", "google_ai"),
    provider=Provider("Gemini", "at aistudio.google.com/apikey"),
)
GOOGLE_BROWSER_KEY = GOOGLE_KEY._replace(
    id="google-browser-key",
    harm=Harm.PUBLIC,
    nearby=(
        *("firebaseconfig", "firebaseoptions", "initializeapp"),
        *("authdomain", "auth_domain", "senderid", "sender_id", "current_key"),
        *("appspot", "maps", "map_", "places", "android.geo", "gmsservices", "identitytoolkit"),
    ),
)
# The word alone is weak evidence: a file that calls Gemini may import Firebase too.
_FIREBASE = ("firebase",)

JWT = Format("jwt", "JSON Web Token", r"eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}", (".eyJ",))
SUPABASE_SERVICE_ROLE = JWT._replace(
    id="supabase-service-role",
    noun="service role key",
    provider=Provider("Supabase", "in the project's settings, under API Keys"),
)
SUPABASE_ANON = SUPABASE_SERVICE_ROLE._replace(id="supabase-anon", noun="key", harm=Harm.PUBLIC)

_AWS_SECRET_NEARBY = rb"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40}(?![A-Za-z0-9+/=])"
_LOCAL_ISSUERS = ("supabase-demo", "localhost", "127.0.0.1")
_CONTEXT = 400
_MONTH = 31 * 24 * 3600


def find_tokens(format: Format, text: bytes, start: int, end: int) -> Iterator[Credential]:
    for match in linear(format.pattern).finditer(text, start, end):
        first, last = match.span()
        if not ends_word(text, last) or (format.prefixed and not starts_word(text, first)):
            continue
        if not format.nearby or mentions(line_before(text, first), format.nearby):
            harm = format.harm if is_genuine(format, text[first:last]) else Harm.NONE
            yield Credential(format, first, last, harm)


def is_genuine(format: Format, token: bytes) -> bool:
    if format.checksum:
        return token.endswith(format.checksum(token))
    prefix = next((word for word in format.keywords if token.startswith(word.encode())), "")
    return not is_made_up(token[len(prefix) :])


def find_aws_keys(text: bytes, start: int, end: int) -> Iterator[Credential]:
    """The secret beside a key id. The id alone opens nothing, and every signed URL shows it."""
    for key_id in find_tokens(AWS_KEY_ID, text, start, end):
        if key_id.harm is Harm.NONE:
            yield key_id
        elif mentions(line_before(text, key_id.start)[-20:], ("credential=", "awsaccesskeyid=")):
            yield key_id._replace(harm=Harm.PUBLIC)
        elif secret := _aws_secret_near(text, key_id):
            yield key_id._replace(harm=Harm.PUBLIC)
            yield secret
        else:
            yield key_id


def _aws_secret_near(text: bytes, key_id: Credential) -> Credential | None:
    for span in (key_id.end, key_id.end + 200), (max(key_id.start - 200, 0), key_id.start):
        for match in short(_AWS_SECRET_NEARBY).finditer(text, *span):
            value = match[0]
            mixed = not value.islower() and ends_word(text, match.end())
            if mixed and looks_random(value) and not is_made_up(value):
                return Credential(AWS_SECRET, *match.span(), Harm.LIVE)
    return None


def find_google_keys(text: bytes, start: int, end: int) -> Iterator[Credential]:
    """One shape serves Firebase and Maps, where it is public, and Gemini, where it is billed."""
    for key in find_tokens(GOOGLE_KEY, text, start, end):
        line = line_before(text, key.start)[-80:] + line_after(text, key.end)[:80]
        context = around(text, key.start, key.end, _CONTEXT)
        uses = (
            (line, GEMINI_KEY.nearby, GEMINI_KEY),
            (line, _FIREBASE, GOOGLE_BROWSER_KEY),
            (context, GOOGLE_BROWSER_KEY.nearby, GOOGLE_BROWSER_KEY),
            (context, GEMINI_KEY.nearby, GEMINI_KEY),
            (context, _FIREBASE, GOOGLE_BROWSER_KEY),
        )
        use = next((use for where, words, use in uses if mentions(where, words)), GOOGLE_KEY)
        yield key if key.harm is Harm.NONE else key._replace(format=use, harm=use.harm)


def find_jwts(text: bytes, start: int, end: int) -> Iterator[Credential]:
    """Supabase's keys, by their role. Other tokens show nothing of what they open."""
    for match in linear(JWT.pattern).finditer(text, start, end):
        _, payload, signature = match.group().split(b".")
        claims = _claims(payload)
        is_local = any(issuer in str(claims.get("iss")) for issuer in _LOCAL_ISSUERS)
        if claims.get("role") == "anon" or (is_local and claims.get("role") == "service_role"):
            yield Credential(SUPABASE_ANON, *match.span(), Harm.PUBLIC)
        elif claims.get("role") == "service_role":
            signed = len(signature) >= 43 and not is_made_up(signature)
            yield Credential(
                SUPABASE_SERVICE_ROLE, *match.span(), Harm.LIVE if signed else Harm.NONE
            )
        else:
            yield Credential(JWT, *match.span(), Harm.NONE)


def is_short_lived(token: bytes) -> bool:
    """Whether it is a JWT that lasts a month at most, and so is a copy of some past session."""
    claims = _claims(token.split(b".")[1]) if short(JWT.pattern.encode()).fullmatch(token) else {}
    ends, starts = claims.get("exp"), claims.get("iat", claims.get("nbf"))
    return isinstance(ends, int) and (not isinstance(starts, int) or ends - starts <= _MONTH)


def _claims(payload: bytes) -> dict[str, Any]:
    try:
        claims: dict[str, Any] = json.loads(base64.urlsafe_b64decode(payload + b"=="))
    except (ValueError, RecursionError):
        return {}
    return claims
