"""Ways past a sign-in: no proof at all, an operator for a secret, or an unconfirmed address."""

from collections.abc import Iterator

from checkyourself.access import flows, ties
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.sign_ups import (
    is_signed_in_to,
    lets_anyone_sign_up,
    mentions,
    named_accounts,
)
from checkyourself.database.schema.tables import schema_of
from checkyourself.dataflow.effects import HELD_TO_TYPE, Action, Effect, Field
from checkyourself.dataflow.taint import SIGNED_TOKEN, Source, Taint
from checkyourself.languages.bindings import value_of
from checkyourself.languages.ir import Op
from checkyourself.languages.search import calls_named
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.project.stack import dependencies
from checkyourself.vocabulary import accounts, secrets

# Any of these may be how the caller is known.
_MAY_PROVE = (
    *(Action.PASSWORD_TEST, Action.SIGNATURE_TEST, Action.FETCH, Action.OPAQUE, Action.PROCEDURE),
    *(Action.CONFIRM, Action.UNVERIFIED_TOKEN),
)
# These hand a handler the request's JSON as it came. The others hold it to declared types.
_UNTYPED = frozenset(
    (
        *("Express", "Koa", "Hono", "Next.js", "server action", "Vercel", "Netlify", "Firebase"),
        *("SvelteKit", "Nuxt", "Astro", "React Router", "Node", "Socket.IO"),
    )
)
_OF_PRISMA = ("findFirst", "findFirstOrThrow", "findMany", "updateMany", "deleteMany", "count")
_OF_MONGO = ("find", "findOne", "findOneAndUpdate", "findOneAndDelete", "updateOne", "exists")
_SANITISES = Keywords("sanitizeFilter")
_FIREBASE_CHECKS = ("verifyIdToken", "verify_id_token")
_FIREBASE = Keywords("firebase", ignore_case=True)


def unproven_sessions(project: Project, handler: Handler) -> Iterator[Harm]:
    """A session, or a signed token, for an account that the caller only names."""
    given = [e for e in handler.doing(Action.SIGN_IN, Action.HAND_OVER) if not e.guards.attempted]
    named = named_accounts(project, handler) if given else []
    if (
        not named
        or handler.doing(*_MAY_PROVE)
        or mentions(project, handler, accounts.PROVES, as_read=True)
    ):
        return
    for effect in given:
        if effect.target == "session" and handler.doing(Action.MESSAGE):
            continue  # It remembers whose code is on its way.
        is_tested = flows.compared_rows(handler, effect) or any(
            handler.before(effect, Action.GUARD)
        )
        if not is_tested and any(_stands_for(effect, field, named) for field in effect.values):
            yield Harm(GRAVE, effect, Outcome.SIGN_IN_AS_ANYONE)


def _stands_for(effect: Effect, field: Field, named: list[Effect]) -> bool:
    if effect.action is Action.SIGN_IN:
        is_session = effect.target != "session" or accounts.is_identity_cookie(field.name)
        is_session = (
            is_session and not accounts.is_recovery(field.name) and "pending" not in field.name
        )
    else:
        is_session = any(SIGNED_TOKEN in taint.name for taint in field.tainted_by(Source.MINTED))
    rows = field.tainted_by(Source.ROW)
    if effect.action is Action.HAND_OVER and not accounts.is_session_token(field.column):
        # One that only repeats the caller's own address may serve any purpose.
        rows = [taint for taint in rows if not accounts.is_address(taint.last)]
    return is_session and any(query.is_source_of(taint) for query in named for taint in rows)


def injected_operators(project: Project, handler: Handler) -> Iterator[Harm]:
    """An object in place of text is a filter to Prisma and to MongoDB: `{"not": ""}`."""
    if handler.framework not in _UNTYPED:
        return
    for query in handler.doing(Action.READ, Action.UPDATE, Action.DELETE):
        sent = [
            (key, t) for key in query.keys for t in key.tainted_by(Source.INPUT) if _is_json(key, t)
        ]
        if not sent or query.guards.attempted or not _takes_operators(project, query):
            continue
        for key, taint in sent:
            if not _is_held_to_type(handler, query, taint) and (
                harm := _bypass(project, handler, query, key)
            ):
                yield harm._replace(sent=taint.last)


def injected_scripts(handler: Handler) -> Iterator[Harm]:
    """MongoDB runs the text of `$where` as JavaScript, for each document."""
    for query in handler.doing(Action.READ, Action.UPDATE, Action.DELETE):
        scripts = (key for key in query.keys if key.name.endswith("$where"))
        sent = [
            taint for key in scripts for taint in key.tainted_by(Source.INPUT) if not taint.without
        ]
        if sent and not ties.is_trusted(query):
            gravity = SERIOUS if query.guards.attempted else GRAVE
            yield Harm(gravity, query, Outcome.RUN_IN_QUERY, "$where", sent[0].last)


def _is_json(key: Field, taint: Taint) -> bool:
    """It is a value of the body as it came, and the whole of what its column is matched with."""
    is_whole = key.raw and key.text == "\0" and "." not in key.name.removeprefix("or.")
    return is_whole and taint.name.startswith("body") and not taint.without


def _takes_operators(project: Project, query: Effect) -> bool:
    table, used = schema_of(project).table(query.target), dependencies(project)
    if any(map(accounts.is_validating_middleware, used)):
        return False
    if query.site.name in _OF_PRISMA:
        return table.source == "Prisma" if table else "@prisma/client" in used
    is_mongo = table.source == "Mongoose" if table else not used.isdisjoint(("mongodb", "mongoose"))
    return query.site.name in _OF_MONGO and is_mongo and not _strips_operators(project)


@fact
def _strips_operators(project: Project) -> bool:
    has_package = any(map(accounts.is_sanitiser, dependencies(project)))
    return has_package or bool(project.containing(_SANITISES, CODE))


def _is_held_to_type(handler: Handler, query: Effect, taint: Taint) -> bool:
    typed = [e for e in handler.before(query, Action.VALIDATION) if e.target == HELD_TO_TYPE]
    tests = (e for e in handler.before(query, Action.VALUE_TEST) if e.target in ("call", "pattern"))
    paths = (t.name for test in (*typed, *tests) for t in test.tainted_by(Source.INPUT))
    return any(f"{taint.name}.".startswith(f"{path}.") for path in paths)


def _bypass(project: Project, handler: Handler, query: Effect, key: Field) -> Harm | None:
    is_account = is_signed_in_to(project, query.target)
    is_secret = accounts.is_account_secret(key.column) or (key.column == "*" and is_account)
    written = (f for e in handler.doing(Action.UPDATE) for f in e.values)
    resets = any(secrets.is_password_column(field.column) for field in written)
    lets_in = resets or bool(handler.doing(Action.SIGN_IN, Action.HAND_OVER))
    if is_secret and not handler.doing(Action.PASSWORD_TEST) and (lets_in or is_account):
        is_grave = lets_in or secrets.is_password_column(key.column)
        return Harm(GRAVE if is_grave else SLIGHT, query, Outcome.MATCH_ANY_SECRET, key.column)
    if not is_account or query.site.name not in _OF_MONGO:
        return None
    if handler.doing(Action.PASSWORD_TEST):
        return Harm(SLIGHT, query, Outcome.MATCH_ANY_ACCOUNT, key.column)
    if _mails_secret_to(handler, key) and "mongoose" in dependencies(project):
        return Harm(SERIOUS, query, Outcome.MATCH_FOR_RESET, key.column)
    return None


def _mails_secret_to(handler: Handler, key: Field) -> bool:
    """Mongoose reads a list as `$in`, and a mailer as several recipients."""
    stored = (field for write in handler.doing(Action.UPDATE) for field in write.values)
    is_kept = any(
        accounts.is_account_secret(f.column) and f.tainted_by(Source.MINTED) for f in stored
    )
    mails = (mail for mail in handler.doing(Action.MESSAGE) if mail.tainted_by(Source.MINTED))
    is_aimed = any(to.taints == key.taints for mail in mails for to in mail.keys)
    return is_kept and is_aimed and not handler.doing(Action.INSERT)


def _is_firebase(project: Project, check: Effect) -> bool:
    if check.target not in _FIREBASE_CHECKS or not project.containing(_FIREBASE, CODE):
        return False
    # Google's own sign-in has a call of the same name, which takes options and not a bare token.
    calls = [call for _, call in calls_named(project, check.site.path, (check.target,))]
    return not calls or not all(value_of(call.part(1)).op is Op.OBJECT for call in calls)


def linked_by_address(project: Project, handler: Handler) -> Iterator[Harm]:
    """Firebase signs a token for any address that is typed in, and says if it was confirmed."""
    checks = (guard for guard in handler.doing(Action.GUARD) if _is_firebase(project, guard))
    if not any(checks) or not handler.doing(Action.SIGN_IN, Action.HAND_OVER):
        return
    tested = (name for guard, _ in handler.enforced() for name in (*guard.names, guard.subject))
    if any(map(accounts.vouches_for_address, tested)) or not lets_anyone_sign_up(project):
        return
    for read in handler.doing(Action.READ):
        by_address = any(accounts.is_email(taint.last) for taint in read.tainted_by(Source.SESSION))
        if by_address and is_signed_in_to(project, read.target):
            yield Harm(SERIOUS, read, Outcome.CLAIM_BY_ADDRESS, "email")
