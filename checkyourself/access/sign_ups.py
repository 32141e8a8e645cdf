"""What an app's handlers show about its accounts: who gets one, and who is an admin."""

from checkyourself.access import ties
from checkyourself.access.columns import holds_accounts
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.database.columns import columns_of
from checkyourself.dataflow.effects import SIGN_UP, Action, Effect
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.frameworks.flows import final_uses
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import is_python
from checkyourself.languages.shapes import MEMBERS, call_given, call_of, receiver_of
from checkyourself.project.facts import Project, fact, lesson
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import accounts, people, secrets

_WORDED = (Op.NAME, Op.TEXT, Op.FIELD, *MEMBERS)


@fact
def is_signed_in_to(project: Project, table: str) -> bool:
    """Whether people sign in as its rows. An app may have a table for each kind of user."""
    if holds_accounts(project, table) or accounts.is_admin_table(table):
        return True
    columns = columns_of(project, table)
    has_login = any(map(people.is_login_column, columns)) or not columns
    has_password = any(map(secrets.is_password_hash, columns)) or not columns
    return people.names_people(table) and has_login and has_password


def sign_ups(project: Project, handler: Handler) -> list[Effect]:
    """The accounts that a stranger adds, with a password of their own."""
    inserts = [e for e in handler.doing(Action.INSERT) if is_signed_in_to(project, e.target)]
    written = (f for e in handler.doing(Action.INSERT, Action.UPDATE) for f in e.values)
    has_password = any(
        secrets.names_password(t.last) for f in written for t in f.tainted_by(*FROM_CALLER)
    )
    unguarded = (insert for insert in inserts if not insert.guards.attempted)
    return [insert for insert in unguarded if has_password or _stores_login(insert)]


def _stores_login(insert: Effect) -> bool:
    """The caller's address, beside a hash of something that was not followed."""
    hashes = (field for field in insert.values if secrets.is_password_hash(field.column))
    logins = (field for field in insert.values if people.is_login_column(field.column))
    return any(field.tainted_by(*FROM_CALLER) for field in logins) and any(
        {taint.source for taint in field.taints} == {Source.OPAQUE} for field in hashes
    )


@lesson
def lets_anyone_sign_up(project: Project) -> bool:
    return any(sign_ups(project, handler) for handler in all_handlers(project))


@lesson
def has_public_users(project: Project) -> bool:
    """Whether strangers can get an account, by the app's own sign-up or through a provider's."""
    return lets_anyone_sign_up(project) or any(
        any(guard.target == SIGN_UP for guard in handler.doing(Action.GUARD))
        or (secrets.is_sign_up(handler.route) and _adds_for_stranger(handler))
        for handler in all_handlers(project)
    )


def _adds_for_stranger(handler: Handler) -> bool:
    return any(not insert.guards.signed_in for insert in handler.doing(Action.INSERT))


@lesson
def confirms_addresses(project: Project) -> bool:
    """Whether some handler marks an account as verified, or tests that it is."""
    for handler in all_handlers(project):
        tested = (t.last for e in handler.doing(Action.STATE_TEST) for t in e.keys[0].taints)
        updates = (e for e in handler.doing(Action.UPDATE) if e.guards.has(GuardKind.TOKEN))
        marked = (field.column for effect in updates for field in effect.values)
        if any(map(accounts.is_verified_flag, (*tested, *marked))):
            return True
    return False


@lesson
def tests_for_admins(project: Project) -> bool:
    guards = (guard for handler in all_handlers(project) for guard, _ in handler.enforced())
    return any(guard.kind is GuardKind.ROLE and ties.is_for_admins(guard) for guard in guards)


def named_accounts(project: Project, handler: Handler) -> list[Effect]:
    """The queries that pick an account by what any stranger may know of it."""
    return [
        query
        for query in handler.doing(Action.READ, Action.UPDATE)
        if query.privileged and not query.guards.attempted and query.tainted_by(*FROM_CALLER)
        if is_signed_in_to(project, query.target) and _is_named(query)
    ]


def _is_named(query: Effect) -> bool:
    """What opaque code makes of a token may be that token's verified user."""
    sent = [(key, taint) for key in query.keys for taint in key.tainted_by(*FROM_CALLER)]
    names = (name for key, taint in sent for name in (key.column, taint.last))
    is_made = any(t.source is Source.DERIVED and not accounts.is_address(t.last) for _, t in sent)
    return bool(sent) and not is_made and not any(map(secrets.is_token_column, names))


def mentions(
    project: Project, handler: Handler, words: Regex[bytes], *, as_read: bool = False
) -> bool:
    """Whether the code that it runs has such a word. That is grounds for doubt, and no more.

    With `as_read`, a message or a key that is only written does not count.
    """
    for path, start, end in sorted(handler.runs):
        for match in words.finditer(project.text(path)[start:end]):
            code = root_of(project, path).at(start + match.start(), start + match.start() + 1)
            if code and code.op in _WORDED and not (as_read and _is_only_written(code)):
                return True
    return False


def _is_only_written(code: Cursor) -> bool:
    if not is_python(code.path) and _is_only_asked_for(
        code.part(0) if code.op is Op.FIELD else code
    ):
        return True
    if code.op is Op.NAME and not is_python(code.path):
        # A helper's parameter got its value elsewhere. A method that is given it may test it.
        call = call_given(code)
        return not (call_of(code) or code.is_part(Op.FIELD) or (call and receiver_of(call)))
    holder = code.holder(Op.OBJECT) if code.op is Op.FIELD else None
    is_pattern = holder is not None and holder.is_part(Op.DECLARE, 0)
    # `{ password, ...rest } = row` takes it out in order to drop it.
    is_taken = is_pattern and holder is not None and all(p.op is Op.FIELD for p in holder.parts)
    return " " in code.text or (code.op is Op.FIELD and not is_taken)


def _is_only_asked_for(variable: Cursor) -> bool:
    """It is a password whose uses are all of the form `!password`."""
    is_password = variable.op is Op.NAME and secrets.is_password_hash(variable.text)
    uses = final_uses(variable) if is_password else []
    return bool(uses) and all(use.is_part(Op.NOT) for use in uses)
