"""What a stranger can change or delete through a query."""

from checkyourself.access import flows, public_writes, purpose, ties
from checkyourself.access.columns import is_id, routes_to_users
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.harm import (
    GRAVE,
    HARMLESS,
    MINOR,
    OF_A_WRITE,
    SERIOUS,
    SLIGHT,
    Gravity,
    Harm,
    Outcome,
)
from checkyourself.access.harms.reads import needs_secret
from checkyourself.access.owners import has_owner
from checkyourself.access.privacy import Privacy, privacy_of
from checkyourself.access.public_writes import is_chosen
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import QUERIES, WRITES, Action, Effect
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project, fact
from checkyourself.vocabulary import callers, money, people, routes, secrets, tables
from checkyourself.vocabulary.accounts import is_account_secret


def change(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    if any(
        key.tainted_by(Source.SESSION) or (key.taints and secrets.is_token_column(key.name))
        for key in effect.keys
    ):
        return None
    if _ends_own_session(effect):
        return None
    if _sets_any_password(effect) and not handler.doing(Action.PASSWORD_TEST):
        return Harm(GRAVE, effect, Outcome.SET_PASSWORD)
    is_trivial = is_bookkeeping(handler, effect)
    if is_trivial and not _takes_users_row(project, handler, effect):
        return None
    if purpose.records_payment(handler, effect):
        gravity = SERIOUS if _restarts_payment(project, handler, effect) else HARMLESS
    else:
        gravity = _gravity(project, handler, effect)
    is_aside = is_trivial or purpose.is_expected(handler, effect)
    return Harm(gravity, effect, OF_A_WRITE[effect.action], is_aside=is_aside)


def _ends_own_session(effect: Effect) -> bool:
    """A sign-out deletes the row that the caller's cookie names."""
    sent = [taint.name for key in effect.keys for taint in key.tainted_by(*CONTROLLED)]
    is_carried = bool(sent) and all(name.startswith(("cookies", "headers")) for name in sent)
    return effect.action is Action.DELETE and is_carried and callers.holds_tokens(effect.target)


def _gravity(project: Project, handler: Handler, effect: Effect) -> Gravity:
    is_managed = purpose.is_for_admins(handler) and not routes.is_entrance(handler.route)
    if purpose.is_meant_to_be_guarded(handler) or is_managed:
        return GRAVE
    if public_writes.is_public_change(project, handler, effect):
        return HARMLESS
    if _is_invited(project, handler, effect):
        return MINOR
    if _replaces_code(handler, effect):
        return HARMLESS
    if _is_mild(handler, effect):
        is_kept = privacy_of(project, effect.target) >= Privacy.HABIT and tables.is_casual(
            effect.target
        )
        return SERIOUS if is_kept and _takes_users_row(project, handler, effect) else SLIGHT
    if _takes_all(effect) or _is_what_it_deletes(handler) or _pays_out(effect):
        return GRAVE
    if not flows.is_aimed(handler, effect):
        is_job = purpose.is_scheduled_job(handler) and not _is_told_by_package(project, handler)
        return SLIGHT if is_job else HARMLESS
    if _refreshes(project, handler, effect):
        return SLIGHT
    if purpose.is_for_strangers(handler) and not _takes_users_row(project, handler, effect):
        is_serious = _is_named(handler, effect) and not money.is_mailing_list(effect.target)
        return SERIOUS if is_serious else SLIGHT
    return GRAVE


def _replaces_code(handler: Handler, effect: Effect) -> bool:
    """An address's old one-time codes make way for the new one that is drawn for it."""
    added = (row for row in handler.doing(Action.INSERT) if row.target == effect.target)
    is_drawn = any(
        field.tainted_by(Source.MINTED) and is_account_secret(field.column)
        for row in added
        for field in row.values
    )
    holds_codes = is_account_secret(table_key(effect.target))
    return effect.action is Action.DELETE and bool(effect.keys) and is_drawn and holds_codes


def _is_told_by_package(project: Project, handler: Handler) -> bool:
    """A queue's or a chat's package names a row for it, so it does not work through what is due."""
    return any(
        is_id(project, query, key)
        and {taint.source for taint in key.taints} - {Source.SETTING} == {Source.OPAQUE}
        for query in handler.doing(*QUERIES)
        for key in query.keys
    )


def _is_named(handler: Handler, effect: Effect) -> bool:
    """The caller names the row in so many words, and nothing stored is compared with theirs."""
    keys = (key for query in (effect, *flows.feeding(handler, effect)) for key in query.keys)
    return any(map(is_chosen, keys)) and not flows.compared_rows(handler, effect)


def _takes_users_row(project: Project, handler: Handler, effect: Effect) -> bool:
    """It deletes or overwrites a user's row, of which the caller only has to know the id."""
    overwrites = any(field.raw and is_chosen(field) for field in effect.values)
    if effect.action is Action.UPDATE and (not overwrites or _only_counts(effect)):
        return False
    if purpose.records_payment(handler, effect) or flows.compared_rows(handler, effect):
        return False
    if needs_secret(effect) or secrets.is_token_column(table_key(effect.target)):
        return False
    return _picks_by_id(project, effect) and has_owner(project, effect.target)


def _restarts_payment(project: Project, handler: Handler, effect: Effect) -> bool:
    """Starting a payment sets the state of any user's order, whatever that state was."""
    if any(handler.before(effect, Action.CONFIRM)) or flows.tested_rows(handler, effect):
        return False
    sets_state = any(tables.is_state_column(field.column) for field in effect.values)
    return sets_state and _picks_by_id(project, effect) and has_owner(project, effect.target)


def _sets_any_password(effect: Effect) -> bool:
    chosen = any(secrets.is_password_column(field.name) and field.taints for field in effect.values)
    return chosen and any(map(is_chosen, effect.keys)) and not needs_secret(effect)


def is_bookkeeping(handler: Handler, effect: Effect) -> bool:
    if effect.action is Action.DELETE and handler.method == "DELETE":
        return False
    logged = tables.is_bookkeeping(effect.target) and not tables.may_be_content(effect.target)
    return logged or (effect.action is Action.UPDATE and _only_counts(effect))


def _only_counts(effect: Effect) -> bool:
    """Whether all that it writes is counters and timestamps."""
    return bool(effect.values) and all(tables.is_counter(field.column) for field in effect.values)


def _is_invited(project: Project, handler: Handler, effect: Effect) -> bool:
    """A stranger goes on with an entry, whose other rows the server keeps in step, or registers."""
    follows = not any(map(is_chosen, effect.keys)) and effect.keys
    changes = (effect, *(handler.before(effect, Action.UPDATE) if follows else ()))
    return _registers(handler, effect) or any(
        _continues_entry(project, handler, c) for c in changes
    )


def _is_mild(handler: Handler, effect: Effect) -> bool:
    if effect.values and all(tables.is_preference(field.name) for field in effect.values):
        return True
    if tables.is_casual(effect.target) or _tallies(effect):
        return True
    is_tally = effect.action is Action.UPDATE and not any(map(is_chosen, effect.values))
    if is_tally and routes.is_beacon(handler.route) and not _pays_out(effect):
        return True
    # A library was given the caller's token, and may have checked it.
    sent = (taint.name for taint in effect.tainted_by(Source.DERIVED))
    return any(name.startswith("headers") and secrets.is_credential_name(name) for name in sent)


def _takes_all(effect: Effect) -> bool:
    in_bulk = effect.action is Action.DELETE or effect.site.name in ("updateMany", "update_many")
    return in_bulk and not effect.keys


def _pays_out(effect: Effect) -> bool:
    """Each call adds to what users can spend."""
    return any(f.tainted_by(Source.SUM) and money.is_spendable(f.column) for f in effect.values)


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


def _refreshes(project: Project, handler: Handler, effect: Effect) -> bool:
    """It stores another server's answer or the server's own counts. The caller has no say in it."""
    if effect.action is not Action.UPDATE or any(map(is_chosen, effect.values)):
        return False
    by_id = _picks_by_id(project, effect)
    if effect.tainted_by(Source.REMOTE) or (effect.tainted_by(Source.LLM) and not by_id):
        return True
    is_counted = any(t.last == "count" for f in effect.values for t in f.tainted_by(Source.ROW))
    if is_counted and not any(field.constants for field in effect.values):
        return True
    only_reads = handler.method == "GET" or routes.only_asks(purpose.action_of(handler))
    is_told = any(handler.before(effect, Action.FETCH)) or not any(
        f.constants for f in effect.values
    )
    return only_reads and is_told and not by_id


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
    return public_writes.upserts(effect) and bool(handler.doing(Action.RATE_LIMIT))


def procedure(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    """Only its name says what a database function does."""
    name = effect.target
    if not routes.changes_data(name) or tables.is_bookkeeping(name) or tables.is_counter(name):
        return None
    if purpose.records_payment(handler, effect) or effect.tainted_by(Source.SESSION):
        return None
    if not purpose.is_for_strangers(handler):
        gravity = GRAVE if flows.is_aimed(handler, effect) else SLIGHT
        return Harm(gravity, effect, Outcome.RUN_FUNCTION)
    sent = [field.name for field in effect.fields if is_chosen(field)]
    picks = any(map(people.is_identity, sent)) or (sent and routes.destroys(name))
    if not picks or any(map(secrets.is_capability, sent)):
        return None
    return Harm(SERIOUS, effect, Outcome.RUN_FUNCTION, is_aside=True)
