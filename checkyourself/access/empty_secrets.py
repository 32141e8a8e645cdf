"""Secrets that tokens or signatures are checked with, and that are empty unless they are set."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.environments import setting_name
from checkyourself.access.operations import serves_users
from checkyourself.access.production_settings import is_used_in_production
from checkyourself.credentials.names import is_signing_secret, words_of
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.flows import origins, uses_of
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import named, near, sign, values_named
from checkyourself.languages.shapes import (
    STORES,
    argument,
    call_of,
    called_name,
    key_of,
    last_name,
    literal_of,
    receiver_of,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE

# `jsonwebtoken` refuses an empty key, so it is not among these.
_SIGNS = Keywords("jwt.decode(", "hmac.new(", "createHmac(")
_CALL = sign(r"jwt\.(decode)\(|hmac\.(new)\(|\b(createHmac)\(")
_SECRETS = Keywords("secret", "jwt", ignore_case=True)
_SETTINGS_CLASS = Keywords("(BaseSettings)")
_MAX_CALLERS = 3
_TESTS = (Op.IF, Op.CHOICE, Op.NOT, Op.AND, Op.COMPARE)


class EmptySecret(NamedTuple):
    name: str
    location: Location
    use: Location


@fact
def empty_secrets(project: Project) -> tuple[EmptySecret, ...]:
    found: dict[str, EmptySecret] = {}
    for path in (p for p in project.containing(_SIGNS, CODE) if serves_users(project, p)):
        for call in filter(None, map(call_of, near(project, path, _CALL))):
            key = argument(call, int(called_name(call) != "new"), "key")
            for default, name, aliases in _empty_defaults(key) if key else ():
                # The app cannot work without a provider's key, so someone will have set that.
                is_own = is_signing_secret(name) or "webhook" in words_of(name)
                if (
                    is_own
                    and is_used_in_production(default, name)
                    and not _is_tested(project, aliases)
                ):
                    found.setdefault(name, EmptySecret(name, default.location, call.location))
    return tuple(found.values())


def _empty_defaults(key: Cursor) -> Iterator[tuple[Cursor, str, frozenset[str]]]:
    """Each with its setting's name, and all that it is called on its way."""
    key = value_of(key)
    key = receiver_of(key) or key if called_name(key) == "encode" else key
    for origin in origins(key):
        code = default = _injected_setting(origin) or origin.code
        if called_name(code) in ("getenv", "get"):
            default, name = argument(code, 1, "default") or code, setting_name(code)
        else:
            name = setting_name(holder.part(0)) if (holder := code.holder(Op.OR)) else key_of(code)
        if literal_of(default) == "":
            steps = (last_name(step.code) for step in origin.trail())
            yield (
                default,
                name,
                frozenset(filter(None, (name, *steps))) - {"settings", "config", "self"},
            )


def _injected_setting(origin: Value) -> Cursor | None:
    """The default of `settings.name`, where a framework hands the settings in."""
    if origin.code.op is not Op.NAME or len(origin.keys) != 1:
        return None
    project = origin.code.project
    paths = (p for p in project.containing(_SETTINGS_CLASS, CODE) if serves_users(project, p))
    fields = (field for path in paths for field in values_named(project, path, origin.keys))
    return next((value for name, value in fields if name.around(Op.CLASS)), None)


def _is_tested(project: Project, names: frozenset[str]) -> bool:
    """Whether code that runs looks at it, or a validator is named for it."""
    paths = (path for path in project.containing(_SECRETS, CODE) if serves_users(project, path))
    uses = (use for path in paths for use in named(project, path, names))
    return any(_is_in_test(use) and _may_run(use) for use in uses)


def _is_in_test(use: Cursor) -> bool:
    if use.op is Op.TEXT and (use.is_part(Op.LIST) or "validator" in called_name(use.parent)):
        return True
    steps = (use, *use.ancestors())
    inner = next(
        (step for step in steps if step.parent and step.parent.op in (*_TESTS, Op.BLOCK)), use
    )
    return (
        inner.holder(*_TESTS) is not None
        and not (inner.holder(Op.IF, Op.CHOICE) and inner.index)
        and not _is_signed_with(use, inner)
    )


def _is_signed_with(use: Cursor, test: Cursor) -> bool:
    """The test is of what the key gives, as in `if (sent !== createHmac("sha256", key)...)`."""
    calls = (code for code in use.ancestors() if test.holds(code))
    return any(called_name(code) in ("decode", "new", "createHmac") for code in calls)


def _may_run(use: Cursor, depth: int = _MAX_CALLERS) -> bool:
    """False in a plain function that the app never calls."""
    function = use.around(Op.FUNCTION)
    if not depth or not function or not function.holder(*STORES) or function.around(Op.CLASS):
        return True
    callers = (one for one in uses_of(function) if one.parent and one != function)
    return any(serves_users(use.project, one.path) and _may_run(one, depth - 1) for one in callers)
