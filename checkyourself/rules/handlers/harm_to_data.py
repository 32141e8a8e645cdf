"""What a stranger can do through a query."""

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex
from checkyourself.rules.handlers import meaning, purpose
from checkyourself.rules.handlers.meaning import P0, P1, P2, Harm
from checkyourself.vocabulary.words import Words, is_credential_name, is_token_column, snake

_is_owner = Words("^(?:user|owner|author|created_by|creator)(?:_id)?$")
_is_granting = Words(
    "roles? admins? permissions? credits? subscriptions? coupons? api_keys? payouts? wallets?"
)
_is_secret_link = Words(r"\w*token ^code$ session_?id slug share\w* reference")
_changes_data = Words(
    r"add increment update set delete remove create grant credit deduct insert purge reset exec\w* "
    "promote approve transfer"
)
# With no other word beside them, these are an app's content and not its logs.
_is_content = Words("^(?:events?|activity|activities)$")
_is_preference = Words("notifications?$ notify theme locale language")
_is_guest_quota = Words(r"^(?:guest|anonymous|ip)_\w*(?:usage|quotas?|limits?)")
_is_started_by_visitors = Words("(?:conversations?|chats?|sessions?|rooms?|games?)$")
_creates = Words("^(?:create|add)")
_ENDING = Regex(r"(?:ies|y|s)$")


def change(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    if any(
        key.tainted_by(Source.SESSION) or (key.taints and is_token_column(key.name))
        for key in effect.keys
    ):
        return None
    if _sets_any_password(effect) and not handler.doing(Action.PASSWORD_TEST):
        return Harm(P0, effect, f"set anyone's password in `{effect.target}`")
    if _is_trivial(handler, effect) or purpose.is_expected(handler, effect):
        return None
    verb = "delete from" if effect.action is Action.DELETE else "change rows of"
    return Harm(P0 if _is_serious(handler, effect) else P2, effect, f"{verb} `{effect.target}`")


def _sets_any_password(effect: Effect) -> bool:
    chosen = any(meaning.is_password(field.name) and field.taints for field in effect.values)
    named = any(key.tainted_by(*CONTROLLED) for key in effect.keys)
    return chosen and named and not _needs_secret(effect)


def _needs_secret(effect: Effect) -> bool:
    return any(_is_secret_link(key.name) for key in effect.keys)


def _is_trivial(handler: Handler, effect: Effect) -> bool:
    if effect.action is Action.DELETE and handler.method == "DELETE":
        return False
    logged = meaning.is_bookkeeping(effect.target) and not _is_content(effect.target)
    counted = meaning.only_counts(effect) or _is_guest_quota(effect.target)
    return logged or (effect.action is Action.UPDATE and counted)


def _is_serious(handler: Handler, effect: Effect) -> bool:
    if purpose.is_meant_to_be_guarded(handler) or meaning.is_admin_route(handler.route):
        return True
    casual = meaning.is_casual(effect.target) or meaning.is_casual(handler.route)
    if effect.values and all(_is_preference(field.name) for field in effect.values):
        return False
    if casual or _mirrors(handler, effect) or _tallies(effect) or _registers(handler, effect):
        return False
    sent = (taint.name for taint in effect.tainted_by(Source.DERIVED))
    if any(name.startswith("headers") and is_credential_name(name) for name in sent):
        return False  # A library was given the caller's token, and may have checked it.
    empties = effect.action is Action.DELETE and not effect.keys
    return empties or handler.method == "DELETE" or purpose.is_aimed(handler, effect)


def _mirrors(handler: Handler, effect: Effect) -> bool:
    """It stores another server's answer, in which the caller has no say."""
    if effect.action is not Action.UPDATE or any(
        field.tainted_by(*CONTROLLED) for field in effect.values
    ):
        return False
    by_id = any(meaning.is_id(key) and key.tainted_by(*CONTROLLED) for key in effect.keys)
    copied = effect.tainted_by(Source.REMOTE) or (effect.tainted_by(Source.LLM) and not by_id)
    return bool(copied) or purpose.only_asks(handler) or (handler.method == "GET" and not by_id)


def _tallies(effect: Effect) -> bool:
    """It only adds to totals that nobody pays for."""
    totals = [
        field.tainted_by(Source.SUM)
        or meaning.is_counter(field.name)
        or meaning.is_casual(field.name)
        for field in effect.values
    ]
    paid = any(meaning.is_entitlement(field.name) for field in effect.values)
    return bool(totals) and all(totals) and not paid


def _registers(handler: Handler, effect: Effect) -> bool:
    """A rate-limited upsert, by which a client announces itself."""
    return any(key in effect.values for key in effect.keys) and bool(
        handler.doing(Action.RATE_LIMIT)
    )


def insert(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    table, outcome = effect.target, f"add rows to `{effect.target}`"
    owners = [f for f in effect.values if meaning.is_identity(f.column) or _is_owner(f.name)]
    if any(owner.tainted_by(Source.SESSION) for owner in owners):
        return None
    if _is_trivial(handler, effect) or purpose.is_expected(handler, effect):
        return None
    restricted = meaning.is_admin_route(handler.route) or purpose.is_meant_to_be_guarded(handler)
    if restricted or (_is_granting(table) and effect.tainted_by(*CONTROLLED)):
        return Harm(P0, effect, outcome)
    if not meaning.is_inbox(table) and not meaning.is_people(table):
        return Harm(P0 if _is_its_resource(handler, effect) else P2, effect, outcome)
    forged = any(owner.tainted_by(*CONTROLLED) for owner in owners)
    return Harm(P1, effect, f"{outcome} in any user's name") if forged else None


def _is_its_resource(handler: Handler, effect: Effect) -> bool:
    """`POST /products` adds a product. Other inserts are a side effect of something else."""
    stem = _ENDING.sub("", snake(effect.target).rpartition("_")[2])
    if (
        handler.method == "GET"
        or meaning.is_casual(effect.target)
        or handler.doing(Action.LLM, Action.MESSAGE)
    ):
        return False
    if _is_started_by_visitors(effect.target):
        return False
    named = stem in snake(handler.route) or _creates(purpose.action_of(handler))
    return named and bool(effect.tainted_by(*CONTROLLED))


def read(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    if effect.tainted_by(Source.SESSION) or _needs_secret(effect):
        return None
    table, columns = effect.target, meaning.returns(handler, effect)
    personal = bool(columns) and meaning.holds_personal_data(project, effect, columns)
    if columns and purpose.is_meant_to_be_guarded(handler):
        owned = any(meaning.is_identity(key.column) for key in effect.keys)
        return Harm(P0 if owned or personal else P2, effect, f"read `{table}`")
    if personal:
        return _personal_read(handler, effect)
    if purpose.is_admin_tool(handler):
        return Harm(P1 if meaning.is_private(table) else P2, effect, f"see figures from `{table}`")
    return None


def _personal_read(handler: Handler, effect: Effect) -> Harm | None:
    # A public form may show one person their own entry, but not everyone's.
    lists_all = not purpose.is_aimed(handler, effect) and not meaning.is_sign_in(handler.route)
    if purpose.is_expected(handler, effect) and not (
        lists_all and purpose.is_for_strangers(handler)
    ):
        return None
    outcome = f"read personal data from `{effect.target}`"
    # A template may show little of a row, and an id may be too hard to guess.
    rendered = all(response.target == "page" for response in handler.doing(Action.RESPOND))
    if rendered and not meaning.is_admin_route(handler.route):
        return Harm(P2, effect, outcome)
    if not any(map(meaning.is_id, effect.keys)):
        return Harm(P0, effect, outcome)
    return Harm(P0 if any(key.taints for key in effect.keys) else P2, effect, outcome)


def procedure(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    name = effect.target
    if not _changes_data(name) or meaning.is_bookkeeping(name) or meaning.is_counter(name):
        return None
    if purpose.is_expected(handler, effect) or effect.tainted_by(Source.SESSION):
        return None
    severity = P0 if purpose.is_aimed(handler, effect) else P2
    return Harm(severity, effect, f"run the database function `{name}`")
