"""Connections whose certificates are not checked."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.environments import runs_only_in_development
from checkyourself.access.operations import serves_users
from checkyourself.access.settings import settings_read
from checkyourself.access.wording import words_around, words_in
from checkyourself.frameworks.flows import destinations_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import mentions, near, value_set
from checkyourself.languages.shapes import (
    called_name,
    conditions_of,
    dotted_name,
    is_literal,
    key_of,
    last_name,
    literal_of,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.environment import is_trust_switch
from checkyourself.vocabulary.secrets import is_sent_credential, names_signing_keys

TLS_WORDS = Keywords(
    *("rejectUnauthorized", "NODE_TLS_REJECT", "strictSSL", "verify=False", "verify = False"),
    *("_create_unverified_context", "CERT_NONE", "ssl=False"),
)
_SIGN = Regex(
    rb"\b(rejectUnauthorized|strictSSL|NODE_TLS_REJECT_UNAUTHORIZED|_create_unverified_context"
    rb"|verify_mode)\b|\b(verify|(?:verify_)?ssl) ?= ?False",
    linear=True,
)
_HTTP_CLIENT = Regex(r"(?i)requests|httpx|session|client|https?\.?Agent|axios")
_WHOLE_PROCESS = frozenset(("NODE_TLS_REJECT_UNAUTHORIZED", "_create_default_https_context"))
_ADDRESS = Regex(rb"https://", linear=True)
_LOOPBACK = Regex(r"//(?:localhost|127\.0\.0\.1)")


class UncheckedConnection(NamedTuple):
    location: Location
    is_conditional: bool
    is_for_whole_process: bool
    sends_credentials: bool
    # Whoever answers it can sign tokens that the app accepts.
    fetches_signing_keys: bool


def unchecked_connections(project: Project, path: str) -> Iterator[UncheckedConnection]:
    for name in near(project, path, _SIGN) if serves_users(project, path) else ():
        if not _switches_off(name):
            continue
        call = name.around(Op.CALL, Op.BLOCK, Op.FUNCTION)
        call = call if call and call.op is Op.CALL else None
        statement = call or name.around(Op.ASSIGN, Op.OBJECT) or name
        words = list(words_in(statement))
        is_web = any(map(_HTTP_CLIENT.search, [dotted_name(call)] if call else words))
        is_other_option = name.op is Op.FIELD and name.text == "verify" and not is_web
        tests = [condition.test for condition in conditions_of(name) if condition.encloses]
        is_chosen = any(is_trust_switch(word) for test in tests for word in words_in(test))
        if (
            is_other_option
            or is_chosen
            or any(map(_LOOPBACK.search, words))
            or runs_only_in_development(name)
            or _names_only_loopback(project, path)
        ):
            continue
        sent = words_around(name) if is_web and "ssl" not in words else ()
        yield UncheckedConnection(
            name.location,
            is_conditional=bool(tests),
            is_for_whole_process=not _WHOLE_PROCESS.isdisjoint(words),
            sends_credentials=any(map(is_sent_credential, sent)),
            fetches_signing_keys=is_web and any(map(names_signing_keys, words)),
        )


def _names_only_loopback(project: Project, path: str) -> bool:
    """Whether each address in the file is this machine's, and it takes none from a setting."""
    addresses = [one.text for one in mentions(project, path, _ADDRESS)]
    is_fixed = bool(addresses) and not settings_read(project, path)
    return is_fixed and all(map(_LOOPBACK.search, addresses))


def _switches_off(name: Cursor) -> bool:
    value = value_set(name)
    if name.text == "_create_unverified_context":
        return name.op is not Op.TEXT
    if value is None:
        return False
    if name.text == "NODE_TLS_REJECT_UNAUTHORIZED":
        return literal_of(value) == "0" or is_literal(value, "0")
    if name.text == "verify_mode":
        return last_name(value) == "CERT_NONE"
    if name.text.endswith("ssl") and called_name(name.around(Op.CALL)) != "TCPConnector":
        return False
    # A variable counts once it is given as the option.
    is_option = name.op is not Op.NAME or any(
        key_of(use) == name.text for use in destinations_of(value)
    )
    return is_literal(value, "false") and is_option
