"""Sign-ins through a provider that join whichever account already has the address."""

from collections.abc import Iterator

from checkyourself.access.operations import serves_users
from checkyourself.access.wording import with_helpers, words_in
from checkyourself.frameworks.flows import destinations_of
from checkyourself.languages.bindings import package_of, value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import near, sign, values_named
from checkyourself.languages.shapes import call_given, call_of, called_name, is_literal, key_of
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.vocabulary import accounts, secrets

_SWITCH = "allowDangerousEmailAccountLinking"
_WORDS = Keywords("Strategy(", _SWITCH)
_STRATEGY = sign(r"new\b~(\w*Strategy)\(")


@fact
def links_by_address(project: Project) -> tuple[Location, ...]:
    """Passport's callbacks and NextAuth's switch, which no handler is seen to run."""
    paths = (path for path in project.containing(_WORDS, SCRIPT) if serves_users(project, path))
    return tuple(code.location for path in paths for code in _links_in(project, path))


def _links_in(project: Project, path: str) -> Iterator[Cursor]:
    yield from (
        name for name, on in values_named(project, path, (_SWITCH,)) if is_literal(on, "true")
    )
    for call in filter(None, map(call_of, near(project, path, _STRATEGY))):
        verify = value_of(call.part(-1))
        if verify.op is Op.FUNCTION and accounts.is_provider_strategy(package_of(call)):
            yield from list(_joined(verify))[:1]


def _joined(verify: Cursor) -> Iterator[Cursor]:
    """The look-ups by address whose account is signed in, with no thought of its password."""
    inside = with_helpers(verify)
    calls = [code for code in inside if code.op is Op.CALL]
    tests = (code.part(0) for code in inside if code.op is Op.IF)
    asked = (word for test in tests for word in words_in(test))
    if any(secrets.names_password(word) or accounts.tells_kind_of_account(word) for word in asked):
        return
    for call in calls:
        keys = (key_of(code) for given in call.parts[1:] for code in given.walk(Op.FUNCTION))
        by_address = any(map(accounts.is_email, (called_name(call), *keys)))
        if (
            by_address
            and accounts.finds_row(called_name(call))
            and any(map(_is_accepted, destinations_of(call)))
        ):
            yield call


def _is_accepted(account: Cursor) -> bool:
    """`done(null, account)`."""
    call = call_given(account)
    return call is not None and account.index == 2 and is_literal(call.part(1), "null")
