"""NextAuth's callbacks, which no handler is seen to run, where they take the caller's word."""

from collections.abc import Iterator

from checkyourself.access.environments import runs_only_in_development
from checkyourself.access.operations import serves_users
from checkyourself.frameworks.flows import final_uses
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import (
    MEMBERS,
    chain_of,
    conditions_of,
    field_of,
    fields_of,
    is_literal,
    key_of,
    last_name,
    returns_of,
    whole_chain,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.vocabulary import accounts, rights, secrets

NEXT_AUTH = Keywords("next-auth", "@auth/")
_CALLBACK = sign(r"\b(authorize|jwt)~[(:,]")


def idle_authorisers(project: Project, path: str) -> Iterator[Location]:
    """An `authorize` that gives a user, having used nothing of the form but whom it names."""
    for name, function in _callbacks(project, path, "authorize"):
        form, *request = function.part(0).parts
        is_optional = any(condition.encloses for condition in conditions_of(name))
        if is_optional or any(map(_reads, request)):
            continue
        used = set(_keys_used(form))
        gives_user = any(not is_literal(result, "null", "false") for result in returns_of(function))
        if gives_user and used and all(map(accounts.is_login, used)):
            yield name.location


def _keys_used(form: Cursor) -> Iterator[str]:
    """Those that are more than asked for. "" where the whole is handed on."""
    if form.op is Op.OBJECT:
        for field in form.parts:
            reads = _reads(field.part(0))
            if field.op is not Op.FIELD or any(not use.is_part(Op.NOT) for use in reads):
                yield field.text
        return
    for use in _reads(form):
        member, declaration = use.holder(*MEMBERS), use.holder(Op.DECLARE)
        if declaration and declaration.part(0).op is Op.OBJECT:
            yield from _keys_used(declaration.part(0))
        elif not (member or use).is_part(Op.NOT):
            yield member.text if member else ""


def updatable_claims(project: Project, path: str) -> Iterator[tuple[Location, str]]:
    """The `session` of a `jwt` callback is whatever the browser gives to `update()`."""
    for name, function in _callbacks(project, path, "jwt"):
        given = function.part(0).part(0)
        sent, token = field_of(given, "session"), field_of(given, "token")
        options = name.holder(Op.OBJECT)
        if not sent or not token or not options or key_of(options) != "callbacks":
            continue
        for value in map(whole_chain, _reads(sent)):
            claim = (
                _claim_set(value, _reads(token))
                if Op.CALL not in [s.op for s in chain_of(value)]
                else ""
            )
            if claim:
                yield value.location, claim


def _claim_set(value: Cursor, tokens: list[Cursor]) -> str:
    spread = value.holder(Op.SPREAD)
    if spread and spread.parent and last_name(value) in ("session", "user"):
        earlier = (part.part(0) for part in spread.parent.parts[: spread.index] if part.parts)
        is_last = not any(key in ("id", "sub") for key, _ in fields_of(spread.parent))
        return "any claim" if any(one in tokens for one in earlier) and is_last else ""
    store = (value.holder(Op.OR) or value).holder(Op.ASSIGN)
    claim = last_name(store.part(0)) if store and chain_of(store.part(0))[0] in tokens else ""
    is_trusted = rights.is_privilege(claim) or (
        secrets.is_identity_claim(claim) and claim != "email"
    )
    return f"`{claim}`" if is_trusted else ""


def _callbacks(project: Project, path: str, key: str) -> Iterator[tuple[Cursor, Cursor]]:
    """Each field of that name, and the function that it holds."""
    for code in near(project, path, _CALLBACK) if serves_users(project, path) else ():
        field = code if code.op is Op.FIELD else code.holder(Op.FIELD)
        if field is None or field.text != key or runs_only_in_development(field):
            continue
        function = value_of(field.part(0))
        if function.op is Op.FUNCTION and function.part(0).parts:
            yield field, function


def _reads(variable: Cursor) -> list[Cursor]:
    return final_uses(variable) if variable.op is Op.NAME else [variable]
