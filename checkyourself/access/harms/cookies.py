"""Cookies that say who the caller is, and that the caller can write."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.columns import is_id, is_user_key
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.sign_ups import is_signed_in_to
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field, Refusal, Site
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import CONTROLLED, Source, Taint
from checkyourself.libraries.minting import COOKIE
from checkyourself.project.facts import Project, lesson
from checkyourself.vocabulary import accounts, people, rights, secrets

# With one of these on the way, the cookie is not all that the handler goes by.
_OTHER_CHECKS = (GuardKind.SIGN_IN, GuardKind.SIGNATURE, GuardKind.DECLARED)


class Trust(NamedTuple):
    """A place where a handler takes a cookie's word."""

    cookie: str
    effect: Effect


@lesson
def plain_cookies(project: Project) -> dict[str, Site]:
    """Those that a sign-in sets to something that anyone could write, and where it does."""
    plain: dict[str, Site] = {}
    unguessable = set()
    for handler in all_handlers(project):
        for effect in (e for e in handler.doing(Action.HAND_OVER) if e.target == COOKIE):
            field = effect.values[0]
            field = field._replace(name=field.name or _computed(field.constants))
            if not _is_forgeable(field):
                unguessable.add(field.name)
            elif field.text not in ("", "null") and effect.guards.has(
                GuardKind.TOKEN, GuardKind.SECRET
            ):
                plain.setdefault(field.name, effect.site)
    return {name: site for name, site in plain.items() if name and name not in unguessable}


def _computed(constants: tuple[str, ...]) -> str:
    """A cookie whose name is computed is known by the one word that it holds."""
    return f"={constants[0]}" if len(constants) == 1 else ""


def _is_forgeable(field: Field) -> bool:
    if field.tainted_by(Source.MINTED, Source.SETTING, Source.REMOTE, Source.SESSION):
        return False
    steps = (taint.name for taint in field.tainted_by(Source.OPAQUE))
    held = [taint.last for taint in field.tainted_by(Source.ROW, *CONTROLLED)]
    if not all(map(accounts.is_encoding, steps)) or any(map(secrets.is_token_column, held)):
        return False
    is_of_session = any(
        accounts.is_session_token(t.table.removesuffix("s")) for t in field.tainted_by(Source.ROW)
    )
    return (bool(held) and not is_of_session) or "\0" not in field.text


def trusted_cookies(project: Project, handler: Handler) -> Iterator[Trust]:
    is_checked = not handler.anywhere.kinds.isdisjoint(_OTHER_CHECKS)
    for effect in handler.doing(*QUERIES, Action.VALUE_TEST, Action.PRESENCE_TEST):
        if effect.action is Action.PRESENCE_TEST:
            names = [_cookie_in(Taint(Source.INPUT, effect.target))] * (not is_checked)
        elif effect.action is Action.VALUE_TEST:
            names = _compared(project, handler, effect, is_checked)
        else:
            names = [] if is_checked else _looked_up(project, effect)
        for name in filter(None, names):
            if name in plain_cookies(project) or _picks_account(project, effect, name):
                yield Trust(name, effect)


def _cookie_in(taint: Taint) -> str:
    part, _, rest = taint.name.partition(".")
    return rest.partition(".")[0] if part == "cookies" else ""


def _compared(project: Project, handler: Handler, test: Effect, is_checked: bool) -> list[str]:
    constants = test.values[0].constants if test.values else ()
    counts = any(map(rights.is_admin_name, constants)) or (bool(constants) and not is_checked)
    sent = test.keys[0].tainted_by(*CONTROLLED) if counts else ()
    names = (_computed(constants) if t.name == "cookies" else _cookie_in(t) for t in sent)
    return [
        name
        for name in filter(None, names)
        if accounts.is_identity_cookie(name)
        or (name in plain_cookies(project) and _refuses(handler, test))
    ]


def _refuses(handler: Handler, test: Effect) -> bool:
    """The caller is turned away at this test, as they would not be for a preference."""
    path, start, end, _ = test.site
    return any(
        place.refusal is Refusal.DENIED
        and place.site.path == path
        and place.site.start <= start <= end <= place.site.end
        for place in handler.doing(Action.ENFORCE)
    )


def _looked_up(project: Project, query: Effect) -> list[str]:
    """The cookies that pick an account, or the rows that belong to one."""
    is_account = is_signed_in_to(project, query.target)
    keys = (
        key
        for key in query.fields
        if (is_account and (is_id(project, query, key) or people.is_login_column(key.column)))
        or people.is_author_id(key.column)
        or is_user_key(project, query.target, key.column)
    )
    return [_cookie_in(taint) for key in keys for taint in key.tainted_by(*CONTROLLED)]


def _picks_account(project: Project, query: Effect, name: str) -> bool:
    """Its sign-in may be out of sight. Where there are passwords, an id must not stand for one."""
    is_account = query.action is Action.READ and is_signed_in_to(project, query.target)
    is_alone = len([key for key in query.keys if key.taints]) == 1
    return is_account and is_alone and accounts.is_identity_cookie(name) and _has_passwords(project)


@lesson
def _has_passwords(project: Project) -> bool:
    return any(handler.doing(Action.PASSWORD_TEST) for handler in all_handlers(project))
