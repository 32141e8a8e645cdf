"""Tokens that a server reads without checking their signature."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.browser.events import callers_of, runners_of
from checkyourself.access.environments import runs_only_in_development
from checkyourself.access.logs import is_only_logged
from checkyourself.access.operations import is_server_code
from checkyourself.access.wording import labels_of, words_around, words_in
from checkyourself.frameworks.flows import destinations_of, origins
from checkyourself.languages.bindings import binding_of, slot_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import is_python
from checkyourself.languages.search import calls_named, near, sign
from checkyourself.languages.shapes import (
    ACCESSES,
    argument,
    arguments_of,
    call_of,
    called_name,
    dotted_name,
    fields_of,
    is_literal,
    key_of,
    last_name,
    literal_of,
    receiver_of,
)
from checkyourself.model.finding import Location
from checkyourself.project.data import table, toml_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import secrets as words
from checkyourself.vocabulary.environment import is_debugging

TOKEN_WORDS = Keywords(
    *("verify_signature", "get_unverified_claims", "jwt.decode(", "decodeJwt(", "jwtDecode("),
    *("jwt_decode(", "jwtService.decode(", "oken.split(", "jwt.split("),
)
_DECODES = sign(
    r"\bjwt(?:Service)?\.(decode)\(|\b(decodeJwt|jwtDecode|jwt_decode|get_unverified_claims)\("
    r"|(?:[tT]oken|jwt)\.(split)\(~.\..~\)"
)
_VERIFIERS = (
    *("verify", "verifyAsync", "verifyIdToken", "verify_id_token", "jwtVerify", "getClaims"),
    *("getUser", "get_user", "createHmac", "decode"),
)
_MAX_STATEMENTS = 12
_EDGE_FUNCTION = Regex(r"(.*supabase/)functions/([^/]+)/")


class UnverifiedToken(NamedTuple):
    location: Location
    # Whether this is how a request's caller is known.
    authenticates: bool


def unverified_tokens(project: Project, path: str) -> Iterator[UnverifiedToken]:
    if not is_server_code(project, path) or _gateway_verifies(project, path):
        return
    for callee in near(project, path, _DECODES):
        call = call_of(callee)
        if call is None or _verifies_with_key(call) or _verifies(project, path):
            continue
        token = receiver_of(call) if callee.text == "split" else argument(call, 0, "jwt")
        uses = [use for claims in _claims_from(call) for use in destinations_of(claims)]
        uses = [use for use in uses if not is_only_logged(use)]
        if token is None or _is_from_provider(token) or runs_only_in_development(call):
            continue
        runners = list(runners_of(call))
        if any(is_debugging(label) for f in runners[:1] for label in labels_of(f)):
            continue  # A route that shows what a token holds.
        from_request = _is_from_request(token)
        is_handed_on = any(map(_is_handed_on, uses)) and (from_request or is_python(path))
        if (is_handed_on or any(map(_names_user, uses))) and not any(
            _verifies(project, f.path) for f in runners
        ):
            yield UnverifiedToken(call.location, from_request or _is_given_from_outside(token))


def _verifies_with_key(call: Cursor) -> bool:
    """PyJWT's `decode` verifies, unless it is told not to."""
    if not is_python(call.path) or called_name(call) == "get_unverified_claims":
        return False
    options = (
        option
        for given in arguments_of(call)
        for code in given.walk()
        for option in fields_of(code)
    )
    return not any(
        key in ("verify", "verify_signature") and is_literal(value, "false")
        for key, value in options
    )


@fact
def _verifies(project: Project, path: str) -> bool:
    """Whether the file also verifies tokens, so that it may only look at one first."""
    for name, call in calls_named(project, path, _VERIFIERS):
        if name == "decode":
            if dotted_name(call).endswith("jwt.decode") and _verifies_with_key(call):
                return True
        elif name not in ("getUser", "get_user") or last_name(receiver_of(call)) == "auth":
            return True
    return False


def _claims_from(call: Cursor) -> list[Cursor]:
    """A token that is split by hand gives its claims where a part of it is parsed."""
    if called_name(call) != "split":
        return [call]
    if around := [above for above in call.ancestors() if _parses(above)]:
        return around
    statement = next((step for step in (call, *call.ancestors()) if step.is_part(Op.BLOCK)), call)
    later = (
        statement.parent.parts[statement.index + 1 :][:_MAX_STATEMENTS] if statement.parent else []
    )
    return [code for following in later for code in following.walk() if _parses(code)]


def _parses(code: Cursor) -> bool:
    return code.op is Op.CALL and called_name(code) == "parse" and dotted_name(code) == "JSON.parse"


def _is_from_provider(token: Cursor) -> bool:
    """One that an OAuth provider has just sent over TLS needs no signature."""
    steps = (step for origin in origins(token) for step in origin.trail())
    return any(words.is_provider_token(dotted_name(step.code)) for step in steps)


def _is_from_request(token: Cursor) -> bool:
    sources = (origin.code for origin in origins(token) if origin.code.op is not Op.FUNCTION)
    near_by = words_around(token)
    return any(map(words.is_request_credential, near_by)) or any(
        words.is_part_of_request(word) for source in sources for word in words_in(source)
    )


def _is_given_from_outside(token: Cursor) -> bool:
    """Whether it is a parameter that none of the project's known calls fills, as a framework's."""
    bindings = (
        binding_of(origin.code)
        for origin in origins(token)
        if origin.code.op is Op.NAME and not origin.keys
    )
    slots = (slot_of(binding.declared) for binding in bindings if binding)
    return any(slot and slot.owner.op is Op.FUNCTION for slot in slots)


def _is_handed_on(claims: Cursor) -> bool:
    """Whether the claims as a whole go to callers that are not known, or become the user."""
    function = claims.around(Op.FUNCTION) if claims.is_part(Op.RETURN) else None
    return key_of(claims) == "user" or (function is not None and not callers_of(function))


def _names_user(claims: Cursor) -> bool:
    holder = claims.parent
    if holder and holder.op is Op.DECLARE:
        return any(words.is_identity_claim(key) for key, _ in fields_of(holder.part(0)))
    if holder is None or holder.op not in ACCESSES or claims.index:
        return False
    call = call_of(holder) if holder.text == "get" else None
    return words.is_identity_claim(
        literal_of(argument(call, 0)) or "" if call else last_name(holder)
    )


def _gateway_verifies(project: Project, path: str) -> bool:
    """Supabase checks the signature before a function runs, unless its config says not to."""
    function = _EDGE_FUNCTION.match(path)
    if function is None:
        return False
    config = toml_of(project, f"{function[1]}config.toml")
    return table(config, "functions", function[2]).get("verify_jwt") is not False
