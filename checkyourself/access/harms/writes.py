"""What a stranger can change through a query."""

from checkyourself.access import flows, purpose, ties
from checkyourself.access.columns import holds_accounts, is_id, is_user_key, routes_to_users
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.harm import GRAVE, OF_A_WRITE, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.harms.reads import needs_secret
from checkyourself.access.owners import has_owner
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import WRITES, Action, Effect
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import money, people, rights, routes, secrets, tables
from checkyourself.vocabulary.words import snake

_ENDING = Regex(r"(?:ies|y|s)$")


def change(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    if any(
        key.tainted_by(Source.SESSION) or (key.taints and secrets.is_token_column(key.name))
        for key in effect.keys
    ):
        return None
    if _sets_any_password(effect) and not handler.doing(Action.PASSWORD_TEST):
        return Harm(GRAVE, effect, Outcome.SET_PASSWORD)
    gravity = GRAVE if _is_grave(project, handler, effect) else SLIGHT
    harm = Harm(gravity, effect, OF_A_WRITE[effect.action])
    is_trivial = _is_trivial(handler, effect)
    if not is_trivial and not purpose.is_expected(handler, effect):
        return harm
    if not _takes_chosen_row(handler, effect):
        return None
    if _picks_by_id(project, effect) and has_owner(project, effect.target):
        return harm._replace(is_aside=True)
    is_own_entry = is_trivial or _upserts(effect) or money.is_mailing_list(effect.target)
    return None if is_own_entry else harm._replace(gravity=SLIGHT, is_aside=True)


def _takes_chosen_row(handler: Handler, effect: Effect) -> bool:
    """It deletes or overwrites a row that the caller only has to name. No route excuses that."""
    overwrites = any(field.raw and field.tainted_by(*CONTROLLED) for field in effect.values)
    if effect.action is Action.UPDATE and (not overwrites or _only_counts(effect)):
        return False
    if purpose.records_payment(handler, effect) or flows.compared_rows(handler, effect):
        return False
    if needs_secret(effect) or secrets.is_token_column(table_key(effect.target)):
        return False
    return any(key.tainted_by(*CONTROLLED) for key in effect.keys)


def _upserts(effect: Effect) -> bool:
    return any(key in effect.values for key in effect.keys)


def _sets_any_password(effect: Effect) -> bool:
    chosen = any(secrets.is_password_column(field.name) and field.taints for field in effect.values)
    named = any(key.tainted_by(*CONTROLLED) for key in effect.keys)
    return chosen and named and not needs_secret(effect)


def _is_trivial(handler: Handler, effect: Effect) -> bool:
    if effect.action is Action.DELETE and handler.method == "DELETE":
        return False
    logged = tables.is_bookkeeping(effect.target) and not tables.may_be_content(effect.target)
    return logged or (effect.action is Action.UPDATE and _only_counts(effect))


def _only_counts(effect: Effect) -> bool:
    """Whether all that it writes is counters and timestamps."""
    return bool(effect.values) and all(tables.is_counter(field.column) for field in effect.values)


def _is_grave(project: Project, handler: Handler, effect: Effect) -> bool:
    if purpose.is_meant_to_be_guarded(handler) or purpose.is_for_admins(handler):
        return True
    if effect.values and all(tables.is_preference(field.name) for field in effect.values):
        return False
    if tables.is_casual(effect.target) or tables.is_casual(handler.route):
        return False
    if _mirrors(project, handler, effect) or _tallies(effect) or _registers(handler, effect):
        return False
    follows = not any(key.tainted_by(*CONTROLLED) for key in effect.keys) and effect.keys
    changes = (effect, *(handler.before(effect, Action.UPDATE) if follows else ()))
    if any(_continues_entry(project, handler, change) for change in changes):
        return False  # With the rows that the server then keeps in step with it.
    sent = (taint.name for taint in effect.tainted_by(Source.DERIVED))
    if any(name.startswith("headers") and secrets.is_credential_name(name) for name in sent):
        return False  # A library was given the caller's token, and may have checked it.
    empties = effect.action is Action.DELETE and not effect.keys
    return empties or flows.is_aimed(handler, effect) or _is_what_it_deletes(handler)


def _continues_entry(project: Project, handler: Handler, effect: Effect) -> bool:
    """Strangers start such a row, and may go on with it by its id while its state allows."""
    table = effect.target
    if effect.action is not Action.UPDATE or not tables.is_inbox(table) or money.is_payable(table):
        return False
    if any(route.is_required for route in routes_to_users(project, table)):
        return False
    if any(tables.is_state_column(field.column) for field in effect.values):
        return False
    tested = (taint for taint in flows.tested_rows(handler, effect) if "." in taint.name)
    is_tested = any(taint.table == table and taint.last != "?" for taint in tested)
    return is_tested and _picks_by_id(project, effect) and table in _added_by_strangers(project)


@fact
def _added_by_strangers(project: Project) -> frozenset[str]:
    inserts = (e for handler in all_handlers(project) for e in handler.doing(Action.INSERT))
    return frozenset(effect.target for effect in inserts if ties.is_open(effect))


def _is_what_it_deletes(handler: Handler) -> bool:
    """A DELETE removes something, even if the way from the request to its query was not seen."""
    writes = handler.doing(*WRITES) if handler.method == "DELETE" else []
    return bool(writes) and not any(flows.is_aimed(handler, write) for write in writes)


def _mirrors(project: Project, handler: Handler, effect: Effect) -> bool:
    """It stores another server's answer, in which the caller has no say."""
    if effect.action is not Action.UPDATE or any(f.tainted_by(*CONTROLLED) for f in effect.values):
        return False
    by_id = _picks_by_id(project, effect)
    copied = effect.tainted_by(Source.REMOTE) or (effect.tainted_by(Source.LLM) and not by_id)
    asks = routes.only_asks(purpose.action_of(handler)) or (handler.method == "GET" and not by_id)
    return bool(copied) or asks


def _picks_by_id(project: Project, effect: Effect) -> bool:
    return any(is_id(project, effect, key) and key.tainted_by(*CONTROLLED) for key in effect.keys)


def _tallies(effect: Effect) -> bool:
    """It only adds to totals that nobody pays for."""
    totals = [
        field.tainted_by(Source.SUM)
        or tables.is_counter(field.name)
        or tables.is_casual(field.name)
        for field in effect.values
    ]
    paid = any(money.is_entitlement(field.name) for field in effect.values)
    return bool(totals) and all(totals) and not paid


def _registers(handler: Handler, effect: Effect) -> bool:
    """A rate-limited upsert, by which a client announces itself."""
    return _upserts(effect) and bool(handler.doing(Action.RATE_LIMIT))


def insert(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    table = effect.target
    owners = [
        field
        for field in effect.values
        if people.is_identity(field.column)
        or people.is_author(field.name)
        or is_user_key(project, table, field.column)
    ]
    if any(owner.tainted_by(Source.SESSION) for owner in owners):
        return None
    if _is_trivial(handler, effect) or purpose.is_expected(handler, effect):
        return None
    restricted = purpose.is_for_admins(handler) or purpose.is_meant_to_be_guarded(handler)
    if restricted or (rights.is_granting(table) and effect.tainted_by(*CONTROLLED)):
        return Harm(GRAVE, effect, Outcome.ADD)
    if not (tables.is_inbox(table) or people.may_sign_up(table) or holds_accounts(project, table)):
        return Harm(GRAVE if _is_its_resource(handler, effect) else SLIGHT, effect, Outcome.ADD)
    forged = any(owner.tainted_by(*CONTROLLED) for owner in owners)
    return Harm(SERIOUS, effect, Outcome.ADD_IN_ANY_NAME) if forged else None


def _is_its_resource(handler: Handler, effect: Effect) -> bool:
    """`POST /products` adds a product. Other inserts are a side effect of something else."""
    table = effect.target
    if handler.method == "GET" or handler.doing(Action.LLM, Action.MESSAGE):
        return False
    if tables.is_casual(table) or tables.is_started_by_visitors(table):
        return False
    stem = _ENDING.sub("", snake(table).rpartition("_")[2])
    named = stem in snake(handler.route) or routes.creates(purpose.action_of(handler))
    return named and bool(effect.tainted_by(*CONTROLLED))


def procedure(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    name = effect.target
    if not routes.changes_data(name) or tables.is_bookkeeping(name) or tables.is_counter(name):
        return None
    if purpose.is_expected(handler, effect) or effect.tainted_by(Source.SESSION):
        return None
    return Harm(GRAVE if flows.is_aimed(handler, effect) else SLIGHT, effect, Outcome.RUN_FUNCTION)
