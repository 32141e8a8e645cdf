"""Supabase's edge functions, and `withSupabase`, which checks the caller as its options say."""

from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.guards import KNOWS_SECRET, SIGNED_IN, UNCONFIRMED, UNGUARDED, meet_all
from checkyourself.dataflow.shapes import choices, holding, one_or_many, text
from checkyourself.dataflow.sources import session
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import REQUEST, UNKNOWN, External, Object, Value, Wrapped
from checkyourself.frameworks.chain import Layer, handle
from checkyourself.project.regex import Regex

_FUNCTION = Regex(r"(?:^|/)supabase/functions/([^_/][^/]*)/")
# Every browser has the publishable key. Before version 1, these were "public" and "always".
_OPEN = ("publishable", "none", "public", "always")
_MODES = {"user": SIGNED_IN, "secret": KNOWS_SECRET, **dict.fromkeys(_OPEN, UNGUARDED)}
_CONTEXT = holding(
    REQUEST,
    (
        ("supabase", External("@supabase.caller")),
        ("supabaseAdmin", External("@supabase.service")),
        *((name, session("user")) for name in ("userClaims", "jwtClaims", "claims")),
    ),
)


def edge_function(path: str) -> str:
    """The route of the function that a file belongs to, if any."""
    found = _FUNCTION.search(path)
    return f"/functions/v1/{found[1]}" if found else ""


def layers(function: Value, site: Site, second: Value) -> tuple[Layer, ...]:
    """Those of a server that is one function, which is given the request and `second`."""
    if not isinstance(function, Wrapped) or not function.name.endswith("server.withSupabase"):
        return (Layer(handle, function, site, (REQUEST, second)),)
    options = function.options[-1] if function.options else Object()
    return (
        Layer(_authenticate, options, function.site or site),
        Layer(handle, function.function, site, (REQUEST, _CONTEXT)),
    )


def _authenticate(interp: Interpreter, layer: Layer) -> None:
    """Any one of the modes lets a caller in."""
    options = layer.function
    is_known = isinstance(options, Object) and not options.spread
    listed = (
        options.field("auth") or options.field("allow") or (text("user") if is_known else UNKNOWN)
    )
    modes = [(mode.constant or "") for one in choices(listed) for mode in one_or_many(one)]
    guards = meet_all(_MODES.get(mode.partition(":")[0], UNCONFIRMED) for mode in modes or [""])
    if guards:
        interp.record(Action.GUARD, "withSupabase", layer.site, privileged=not guards.checked)
        interp.enforce(guards, layer.site)
