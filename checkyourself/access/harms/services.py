"""What a stranger can do at another service, with the project's key."""

from checkyourself.access import flows, purpose
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.dataflow.effects import Action, Effect, Opacity
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import providers, routes, secrets, tables
from checkyourself.vocabulary.environment import is_secret


def relay(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    """It calls another service with the project's key, on the caller's terms."""
    (url,), method = effect.keys, effect.values[0].text
    keys = [taint.name for taint in effect.tainted_by(Source.SETTING) if is_secret(taint.name)]
    if not keys:
        return None
    in_header = any("header" in field.name for field in effect.values)
    if in_header and url.tainted_by(*CONTROLLED) and not url.raw:
        changes = method in ("DELETE", "PUT", "PATCH")
        as_master = method == "POST" and any(map(secrets.is_master_key, keys))
        private = tables.is_private(handler.route) or tables.is_correspondence(handler.route)
        private = private or routes.commands(purpose.action_of(handler))
        if changes or as_master or (private and not purpose.is_for_strangers(handler)):
            return Harm(SERIOUS, effect, Outcome.USE_KEY)
    is_metered = any(map(providers.is_metered, (effect.target, *keys)))
    opens_session = is_metered and providers.opens_session(url.text)
    is_steered = method == "POST" or url.tainted_by(*CONTROLLED) or opens_session
    is_proxy = not flows.is_incidental(effect) and _hands_on_answer(handler)
    if not is_steered or not (is_metered or is_proxy):
        return None
    return _spending(handler, effect, is_metered)


def given_key(_: Project, handler: Handler, response: Effect) -> Harm | None:
    """It answers with a key that is only ever a server's, unlike a map's."""
    settings = (
        t for field in response.values if field.raw for t in field.tainted_by(Source.SETTING)
    )
    keys = (one.name for one in settings if is_secret(one.name) and providers.is_key(one.name))
    if any(map(providers.is_for_servers, keys)):
        return Harm(GRAVE, response, Outcome.READ_SETTINGS, is_aside=True)
    return None


def unmodelled(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    """A provider's own package, which is given the server's key and the caller's values."""
    is_metered = effect.opacity is Opacity.NO_MODEL and providers.is_metered(effect.target)
    return _spending(handler, effect, is_metered) if is_metered else None


def _hands_on_answer(handler: Handler) -> bool:
    """The caller gets the service's answer to what they sent, which is no step of signing in."""
    fields = (field for reply in handler.doing(Action.RESPOND) for field in reply.values)
    answers = (field for field in fields if field.tainted_by(Source.REMOTE))
    asked = [taint.last for answer in answers for taint in answer.tainted_by(Source.DERIVED)]
    is_form = purpose.is_for_strangers(handler) or any(map(secrets.is_capability, asked))
    return bool(asked) and not is_form


def _spending(handler: Handler, effect: Effect, is_metered: bool) -> Harm | None:
    if any(handler.before(effect, Action.RATE_LIMIT)):
        return None
    return Harm(SERIOUS if is_metered else SLIGHT, effect, Outcome.SPEND, is_aside=True)
