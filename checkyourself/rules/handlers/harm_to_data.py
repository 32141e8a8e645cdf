"""What a stranger can do through a query."""

from checkyourself.dataflow.effects import CHOSEN, Act, Handler, Source, Step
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


def change(_: Project, handler: Handler, step: Step) -> Harm | None:
    if any(
        key.named(Source.SESSION) or (key.origins and is_token_column(key.name))
        for key in step.keys
    ):
        return None
    if _sets_any_password(step) and not handler.doing(Act.PASSWORD_TEST):
        return Harm(P0, step, f"set anyone's password in `{step.target}`")
    if _is_trivial(handler, step) or purpose.is_expected(handler, step):
        return None
    verb = "delete from" if step.act is Act.DELETE else "change rows of"
    return Harm(P0 if _is_serious(handler, step) else P2, step, f"{verb} `{step.target}`")


def _sets_any_password(step: Step) -> bool:
    chosen = any(meaning.is_password(field.name) and field.origins for field in step.values)
    named = any(key.named(*CHOSEN) for key in step.keys)
    return chosen and named and not _needs_secret(step)


def _needs_secret(step: Step) -> bool:
    return any(_is_secret_link(key.name) for key in step.keys)


def _is_trivial(handler: Handler, step: Step) -> bool:
    if step.act is Act.DELETE and handler.method == "DELETE":
        return False
    logged = meaning.is_bookkeeping(step.target) and not _is_content(step.target)
    counted = meaning.only_counts(step) or _is_guest_quota(step.target)
    return logged or (step.act is Act.UPDATE and counted)


def _is_serious(handler: Handler, step: Step) -> bool:
    if purpose.is_meant_to_be_guarded(handler) or meaning.is_admin_route(handler.route):
        return True
    casual = meaning.is_casual(step.target) or meaning.is_casual(handler.route)
    if step.values and all(_is_preference(field.name) for field in step.values):
        return False
    if casual or _mirrors(handler, step) or _tallies(step) or _registers(handler, step):
        return False
    sent = (origin.name for origin in step.origins(Source.DERIVED))
    if any(name.startswith("headers") and is_credential_name(name) for name in sent):
        return False  # A library was given the caller's token, and may have checked it.
    empties = step.act is Act.DELETE and not step.keys
    return empties or handler.method == "DELETE" or purpose.is_aimed(handler, step)


def _mirrors(handler: Handler, step: Step) -> bool:
    """It stores another server's answer, in which the caller has no say."""
    if step.act is not Act.UPDATE or any(field.named(*CHOSEN) for field in step.values):
        return False
    by_id = any(meaning.is_id(key) and key.named(*CHOSEN) for key in step.keys)
    copied = step.origins(Source.REMOTE) or (step.origins(Source.MODEL) and not by_id)
    return bool(copied) or purpose.only_asks(handler) or (handler.method == "GET" and not by_id)


def _tallies(step: Step) -> bool:
    """It only adds to totals that nobody pays for."""
    totals = [
        field.named(Source.SUM) or meaning.is_counter(field.name) or meaning.is_casual(field.name)
        for field in step.values
    ]
    paid = any(meaning.is_entitlement(field.name) for field in step.values)
    return bool(totals) and all(totals) and not paid


def _registers(handler: Handler, step: Step) -> bool:
    """A rate-limited upsert, by which a client announces itself."""
    return any(key in step.values for key in step.keys) and bool(handler.doing(Act.RATE_LIMIT))


def insert(_: Project, handler: Handler, step: Step) -> Harm | None:
    table, deed = step.target, f"add rows to `{step.target}`"
    owners = [f for f in step.values if meaning.is_identity(meaning.column(f)) or _is_owner(f.name)]
    if any(owner.named(Source.SESSION) for owner in owners):
        return None
    if _is_trivial(handler, step) or purpose.is_expected(handler, step):
        return None
    restricted = meaning.is_admin_route(handler.route) or purpose.is_meant_to_be_guarded(handler)
    if restricted or (_is_granting(table) and step.origins(*CHOSEN)):
        return Harm(P0, step, deed)
    if not meaning.is_inbox(table) and not meaning.is_people(table):
        return Harm(P0 if _is_its_resource(handler, step) else P2, step, deed)
    forged = any(owner.named(*CHOSEN) for owner in owners)
    return Harm(P1, step, f"{deed} in any user's name") if forged else None


def _is_its_resource(handler: Handler, step: Step) -> bool:
    """`POST /products` adds a product. Other inserts are a side effect of something else."""
    stem = _ENDING.sub("", snake(step.target).rpartition("_")[2])
    if (
        handler.method == "GET"
        or meaning.is_casual(step.target)
        or handler.doing(Act.MODEL, Act.MESSAGE)
    ):
        return False
    if _is_started_by_visitors(step.target):
        return False
    named = stem in snake(handler.route) or _creates(purpose.action_of(handler))
    return named and bool(step.origins(*CHOSEN))


def read(project: Project, handler: Handler, step: Step) -> Harm | None:
    if step.origins(Source.SESSION) or _needs_secret(step):
        return None
    table, columns = step.target, meaning.returns(handler, step)
    personal = bool(columns) and meaning.holds_personal_data(project, step, columns)
    if columns and purpose.is_meant_to_be_guarded(handler):
        owned = any(meaning.is_identity(meaning.column(key)) for key in step.keys)
        return Harm(P0 if owned or personal else P2, step, f"read `{table}`")
    if personal:
        return _personal_read(handler, step)
    if purpose.is_admin_tool(handler):
        return Harm(P1 if meaning.is_private(table) else P2, step, f"see figures from `{table}`")
    return None


def _personal_read(handler: Handler, step: Step) -> Harm | None:
    # A public form may show one person their own entry, but not everyone's.
    lists_all = not purpose.is_aimed(handler, step) and not meaning.is_sign_in(handler.route)
    if purpose.is_expected(handler, step) and not (lists_all and purpose.is_for_strangers(handler)):
        return None
    deed = f"read personal data from `{step.target}`"
    # A template may show little of a row, and an id may be too hard to guess.
    rendered = all(response.target == "page" for response in handler.doing(Act.RESPOND))
    if rendered and not meaning.is_admin_route(handler.route):
        return Harm(P2, step, deed)
    if not any(map(meaning.is_id, step.keys)):
        return Harm(P0, step, deed)
    return Harm(P0 if any(key.origins for key in step.keys) else P2, step, deed)


def procedure(_: Project, handler: Handler, step: Step) -> Harm | None:
    name = step.target
    if not _changes_data(name) or meaning.is_bookkeeping(name) or meaning.is_counter(name):
        return None
    if purpose.is_expected(handler, step) or step.origins(Source.SESSION):
        return None
    severity = P0 if purpose.is_aimed(handler, step) else P2
    return Harm(severity, step, f"run the database function `{name}`")
