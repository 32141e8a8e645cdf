"""The shapes of writes that are meant for strangers. No route's name is looked at here."""

from checkyourself.access import flows, purpose
from checkyourself.access.columns import holds_accounts, is_holder_key, is_id
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import SIGN_UP, Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project, fact
from checkyourself.vocabulary import accounts, money, people, rights, secrets, tables


def is_public_change(project: Project, handler: Handler, effect: Effect) -> bool:
    """An update or a deletion that a caller with no session may make."""
    if _is_of_new_row(handler, effect) or _is_vouched_for(project, handler, effect):
        return True
    if money.is_mailing_list(effect.target) and _is_by_address(effect):
        return not any(map(gives_right, effect.values))
    if any(is_chosen(field) or gives_right(field) for field in effect.values):
        return _is_own_entry(project, effect)
    return _renews_code(handler, effect) or _drops_reset(effect) or _notes_attempt(handler, effect)


def signs_up(project: Project, handler: Handler, effect: Effect) -> bool:
    """It adds an account, or comes after the handler has."""
    asked = handler.before(effect, Action.ACCOUNT, Action.GUARD)
    made = (one for one in asked if one.target in ("create_user", "create", SIGN_UP))
    added = (effect, *handler.before(effect, Action.INSERT))
    return any(made) or any(holds_accounts(project, insert.target) for insert in added)


def is_chosen(field: Field) -> bool:
    return bool(field.tainted_by(*CONTROLLED))


def gives_right(field: Field) -> bool:
    return any(
        is_one(field.column)
        for is_one in (rights.is_privilege, money.is_perk, money.is_plan_column)
    )


def upserts(effect: Effect) -> bool:
    return any(key in effect.values for key in effect.keys)


def _is_of_new_row(handler: Handler, effect: Effect) -> bool:
    """It goes on with a row that this very request has added."""
    added = list(handler.before(effect, Action.INSERT))
    if not effect.keys:  # An object that was built here, and that an ORM then saves.
        builds = any(one.target == effect.target for one in handler.doing(Action.INSERT))
        return builds and effect.action is Action.UPDATE
    if effect.site.name == "set" and all(map(_is_made_up, effect.keys)):
        return True
    fixed = (key for key in effect.keys if key.always_applies and not is_chosen(key))
    return any(insert.is_source_of(t) for key in fixed for t in key.taints for insert in added)


def _is_made_up(key: Field) -> bool:
    """The server builds a document's id, from the time or at random."""
    is_built = not key.raw and not key.tainted_by(Source.DERIVED, Source.ROW)
    return is_built and bool(key.tainted_by(Source.OPAQUE, Source.MINTED))


def is_by_minted_key(project: Project, query: Effect) -> bool:
    """The caller names its rows by a value that the server drew at random, and that is no id."""
    keys = (key for key in query.keys if is_chosen(key) and not is_id(project, query, key))
    return any((table_key(query.target), key.column) in _minted_columns(project) for key in keys)


@fact
def _minted_columns(project: Project) -> frozenset[tuple[str, str]]:
    return frozenset(
        (table_key(write.target), field.column)
        for handler in all_handlers(project)
        for write in handler.doing(Action.INSERT, Action.UPDATE)
        for field in write.values
        if field.tainted_by(Source.MINTED) and not is_chosen(field)
        if not is_holder_key(project, write.target, field.column)
    )


def _is_vouched_for(project: Project, handler: Handler, effect: Effect) -> bool:
    """The caller knew a stored value or a link's secret, or someone else names the row for them."""
    queries = (effect, *flows.feeding(handler, effect))
    if any(is_by_minted_key(project, query) for query in queries):
        return True
    keys = [key for query in queries for key in query.keys]
    links = (key.name for key in keys if secrets.is_secret_link(key.name) and is_chosen(key))
    if not all(map(secrets.is_printed_key, links)):
        return True
    if any(secrets.is_capability(taint.last) for taint in flows.compared_rows(handler, effect)):
        return True
    if any(map(is_chosen, keys)):
        return False
    decoded = (taint.last for key in keys for taint in key.tainted_by(Source.DERIVED))
    is_told = any(key.tainted_by(Source.PROVIDER) for key in keys)
    return is_told or any(map(secrets.is_capability, decoded))


def _is_by_address(effect: Effect) -> bool:
    return bool(effect.keys) and all(key.column not in ("id", "_id", "pk") for key in effect.keys)


def _is_own_entry(project: Project, effect: Effect) -> bool:
    """A form that is sent twice overwrites its first entry, which it finds by no id."""
    is_entry = tables.is_inbox(effect.target) and not holds_accounts(project, effect.target)
    is_plain = not money.is_payable(effect.target) and not any(map(gives_right, effect.values))
    return upserts(effect) and _is_by_address(effect) and is_entry and is_plain


def _renews_code(handler: Handler, effect: Effect) -> bool:
    """The server makes a code for this table or this address, as at the start of a reset."""
    added = [one for one in handler.doing(Action.INSERT) if one.target == effect.target]
    if secrets.is_token_column(table_key(effect.target)):
        return bool(added)
    if effect.action is Action.DELETE:
        return any(issues_code(one) and set(effect.keys) <= set(one.values) for one in added)
    keys = (key for query in (effect, *flows.feeding(handler, effect)) for key in query.keys)
    is_by_login = any(is_chosen(key) and people.is_login_column(key.column) for key in keys)
    writes = handler.doing(Action.INSERT, Action.UPDATE)
    writes = [write for write in writes if is_by_login or write.target == effect.target]
    return effect.action is Action.UPDATE and any(map(issues_code, writes))


def _drops_reset(effect: Effect) -> bool:
    """It empties a reset's code, as when the mail could not be sent."""
    return bool(effect.values) and all(
        field.text == "null" and accounts.is_recovery(field.column) for field in effect.values
    )


def issues_code(write: Effect) -> bool:
    codes = (field for field in write.values if secrets.is_token_column(field.column))
    return any(code.taints and not is_chosen(code) for code in codes)


def _notes_attempt(handler: Handler, effect: Effect) -> bool:
    """A sign-in counts a failure or locks the account."""
    is_update = effect.action is Action.UPDATE
    return (
        is_update
        and any(handler.doing(Action.PASSWORD_TEST))
        and not purpose.is_admin_tool(handler)
    )
