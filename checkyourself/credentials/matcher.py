"""Finds credentials in text, in time that grows linearly with its length.

A prefilter finds the formats' keywords, and a format's pattern runs only on the text around them.
URLs and assignments have no keyword rare enough for that, so each takes one pass of RE2.
"""

import base64
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache, partial

from checkyourself.credentials import calls, private_keys, tokens
from checkyourself.credentials.assignments import find_assigned, find_bearers, find_in_tables
from checkyourself.credentials.disguises import find_disguised
from checkyourself.credentials.format import UNKNOWN, Credential, Harm
from checkyourself.credentials.formats import FORMATS
from checkyourself.credentials.passwords import find_url_passwords
from checkyourself.credentials.prefilter import Prefilter

Finder = Callable[[bytes, int, int], Iterator[Credential]]


def find_credentials(text: bytes) -> list[Credential]:
    """The credentials in order, public ones included. Each value is reported once."""
    found: list[Credential] = []
    for candidates in (
        find_by_keyword(text),
        find_url_passwords(text),
        (_decoded(text, credential) for credential in find_assigned(text)),
        find_disguised(find_by_keyword, text),
        find_in_tables(text),
        find_bearers(text),
    ):
        if real := [candidate for candidate in candidates if candidate.harm is not Harm.NONE]:
            found = _merged(found, real)
    return found


def find_by_keyword(text: bytes) -> Iterator[Credential]:
    """The values in a format with a fixed part, placeholders included."""
    prefilter, finders = _searches()
    for keyword, windows in prefilter.windows(text).items():
        for find in finders[keyword]:
            for start, end in windows:
                yield from find(text, start, end)


def holds_keyword(text: bytes) -> bool:
    return bool(_searches()[0].windows(text))


def _decoded(text: bytes, credential: Credential) -> Credential:
    """A value of no known format may be a known one in base64, as in a Kubernetes Secret."""
    if credential.format is not UNKNOWN:
        return credential
    try:
        plain = base64.b64decode(text[credential.start : credential.end], validate=True)
    except ValueError:
        return credential
    inner = next((found for found in find_by_keyword(plain) if found.harm is not Harm.NONE), None)
    return inner._replace(start=credential.start, end=credential.end) if inner else credential


def _merged(known: list[Credential], new: list[Credential]) -> list[Credential]:
    """Adds the new credentials that overlap neither a known one nor each other."""
    ends = [credential.end for credential in known]
    added: list[Credential] = []
    for credential in sorted(new, key=lambda c: (c.start, _RANKS.get(c.format.id, 0))):
        following = bisect_left(ends, credential.start + 1)
        is_known = following < len(known) and known[following].start < credential.end
        if not is_known and not (added and credential.start < added[-1].end):
            added.append(credential)
    return sorted(known + added, key=lambda credential: credential.start)


_RANKS = {format.id: rank for rank, format in enumerate(FORMATS)}


@cache
def _searches() -> tuple[Prefilter, list[list[Finder]]]:
    searches: list[tuple[tuple[str, ...], Finder]] = [
        *((format.keywords, partial(tokens.find_tokens, format)) for format in FORMATS),
        *((call.keywords, partial(calls.find_arguments, call)) for call in calls.CALLS),
        (tokens.AWS_KEY_ID.keywords, tokens.find_aws_keys),
        (tokens.GOOGLE_KEY.keywords, tokens.find_google_keys),
        (tokens.JWT.keywords, tokens.find_jwts),
        (private_keys.PRIVATE_KEY.keywords, private_keys.find_private_keys),
        (private_keys.ENCODED_KEY.keywords, private_keys.find_encoded_keys),
    ]
    finders: dict[str, list[Finder]] = {}
    for keywords, find in searches:
        for keyword in keywords:
            finders.setdefault(keyword, []).append(find)
    return Prefilter(list(finders)), list(finders.values())
