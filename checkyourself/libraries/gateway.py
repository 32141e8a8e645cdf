"""Supabase's gateway, which verifies the token of a request to an edge function unless told not."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.guards import UNCONFIRMED, UNGUARDED
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import object_of
from checkyourself.dataflow.sources import session
from checkyourself.dataflow.taint import FROM_CALLER, Source, taint
from checkyourself.dataflow.values import UNKNOWN, Data, Value, replace
from checkyourself.project.data import table, toml_of
from checkyourself.project.regex import Regex

_FUNCTION = Regex(r"^((?:.*/)?supabase/)functions/([^/]+)/")
# The public key passes the gateway too, and has these claims.
_OF_ANY_TOKEN = ("iss", "ref", "iat", "exp")


def verified_claims(call: Call, token: Value) -> Value | None:
    """The claims, if this decodes the token that the gateway has verified."""
    place = _FUNCTION.match(call.site.path)
    sent = {taint.name.lower() for taint in token.taints if taint.source in FROM_CALLER}
    if not place or sent != {"headers.authorization"}:
        return None
    config = toml_of(call.interp.project, f"{place[1]}config.toml")
    functions = table(config, "functions")
    unverified = [name for name in functions if table(functions, name).get("verify_jwt") is False]
    if place[2] in unverified:
        return None
    if unverified and place[2].startswith("_"):  # Shared code, which such a function may call.
        return Data(taints=taint(Source.OPAQUE, call.method), if_true=UNCONFIRMED)
    call.record(Action.GUARD)
    role = replace(session("role"), if_true=UNGUARDED)
    return object_of((*((name, UNKNOWN) for name in _OF_ANY_TOKEN), ("role", role)), (session(),))
