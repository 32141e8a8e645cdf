"""Made-up credentials, so that the repository holds none."""

import base64
import json
import random
import string
import struct
import textwrap
import zlib
from re import _constants as op
from re import _parser

from checkyourself.credentials import private_keys, tokens
from checkyourself.credentials.formats import FORMATS

BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
ALL_FORMATS = {
    format.id: format
    for format in (
        *FORMATS,
        *(tokens.AWS_KEY_ID, tokens.AWS_SECRET, tokens.SUPABASE_SERVICE_ROLE, tokens.SUPABASE_ANON),
        *(tokens.GOOGLE_KEY, tokens.GEMINI_KEY, tokens.GOOGLE_BROWSER_KEY),
        *(private_keys.PRIVATE_KEY, private_keys.ENCODED_KEY),
    )
}


def make_token(format_id, seed=0):
    """A credential of this format, on one line. The same arguments give the same one.

    Besides the formats' ids it takes `random` (of no format), `password` (as a person would
    choose one), `supabase-demo` (the service key of Supabase's local stack) and the other keys
    of `_MAKERS`.
    """
    rng = random.Random(f"{format_id}:{seed}")
    if format_id in _MAKERS:
        return _MAKERS[format_id](rng)
    format = ALL_FORMATS[format_id]
    token = _sample(_parser.parse(format.pattern), rng)
    if format_id == "grafana":
        return f"{token[:-8]}{struct.pack('<I', zlib.crc32(token[:-9].encode())).hex()}"
    if format.checksum:
        crc = zlib.crc32(token[-36:-6].encode())
        return token[:-6] + "".join(BASE62[crc // 62**power % 62] for power in range(5, -1, -1))
    return token


def name_for(format_id):
    """A variable's name under which a value of this format is recognised."""
    format = ALL_FORMATS[format_id]
    provider = format.nearby[0].strip("_") if format.nearby else "service"
    role = format.roles[0] if format.roles else "api_key"
    name = f"{provider}_{role}" + ("_key" if role in ("admin", "private") else "")
    return name.upper().replace("PRISMA-DATA.NET", "ACCELERATE")


def make_pem(seed=0, kind="PRIVATE KEY", size=1200):
    """A block in the shape of a private key, with real line ends."""
    body = base64.b64encode(b"\x30\x82" + random.Random(seed).randbytes(size)).decode()
    return "\n".join((f"-----BEGIN {kind}-----", *textwrap.wrap(body, 64), f"-----END {kind}-----"))


def _sample(nodes, rng):
    return "".join(_sample_node(kind, value, rng) for kind, value in nodes)


def _sample_node(kind, value, rng):
    if kind is op.LITERAL:
        return chr(value)
    if kind is op.IN:
        spans = (item if how is op.RANGE else (item, item) for how, item in value)
        return chr(rng.choice([code for low, high in spans for code in range(low, high + 1)]))
    if kind is op.BRANCH:
        return _sample(rng.choice(value[1]), rng)
    if kind is op.SUBPATTERN:
        return _sample(value[3], rng)
    least, most, repeated = value
    count = rng.randint(least, min(most, least * 2 + 1))
    return "".join(_sample(repeated, rng) for _ in range(count))


def _characters(rng, count):
    return "".join(rng.choices(BASE62, k=count))


def _supabase(role, issuer="supabase"):
    def make(rng):
        claims = {"iss": issuer, "ref": _characters(rng, 20).lower(), "role": role}
        parts = (json.dumps(part).encode() for part in ({"alg": "HS256", "typ": "JWT"}, claims))
        encoded = (base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
        return ".".join((*encoded, _characters(rng, 43)))

    return make


_MAKERS = {
    "supabase-service-role": _supabase("service_role"),
    "supabase-anon": _supabase("anon"),
    "supabase-demo": _supabase("service_role", "supabase-demo"),
    "supabase-self-hosted": _supabase("service_role", "https://api.shopfront.io"),
    "private-key": lambda rng: make_pem(rng.random()).replace("\n", "\\n"),
    "private-key-base64": lambda rng: base64.b64encode(make_pem(rng.random()).encode()).decode(),
    "stripe-live-base64": lambda _: base64.b64encode(make_token("stripe-live").encode()).decode(),
    "github-pat-in-pieces": lambda _: '" + "'.join(textwrap.wrap(make_token("github-pat"), 14)),
    "wordy-password": lambda rng: "!".join(rng.sample(("Marigold", "Moon", "Otter"), 2)),
    "qstash-local": lambda _: base64.b64encode(
        b'{"UserID":"defaultUser","Password":"defaultPassword"}'
    ).decode(),
    "random": lambda rng: _characters(rng, 38),
    "password": lambda rng: rng.choice(("Marigold", "Tangerine")) + str(rng.randrange(2000, 9999)),
}
