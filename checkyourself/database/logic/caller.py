"""What the database knows of a stranger: their token, and the rows that sign-up gives them."""

from functools import cached_property, lru_cache

from checkyourself.database.catalog import ANON, Catalog
from checkyourself.database.logic.values import ME, NULL, OPAQUE, Atom, Value, certain
from checkyourself.database.signup import NewRow, rows_made_at_signup
from checkyourself.database.sql.grammar import Name, literal
from checkyourself.database.sql.terms import Expr

_CLAIM_CALLS = {
    "auth.jwt": "",
    "auth.uid": "sub",
    "auth.user_id": "sub",
    "auth.email": "email",
    "auth.role": "role",
}
_IN_EVERY_TOKEN = ("iss", "iat", "exp", "ref")
_IN_A_USERS_TOKEN = ("aal", "amr", "aud", "phone", "session_id", "app_metadata.provider")


class Caller:
    def __init__(self, catalog: Catalog, role: str) -> None:
        self.catalog = catalog
        self.role = role

    def answer(self, call: Expr, as_owner: bool, in_policy: bool) -> Value | None:
        """The result of a call that asks who is calling. None for any other."""
        setting = call.args[0].value if call.value == "current_setting" and call.args else ""
        if call.value in _CLAIM_CALLS:
            return self.claim(_CLAIM_CALLS[call.value], in_policy)
        if setting == "request.jwt.claims" or setting.startswith("request.jwt.claim."):
            return self.claim(setting.partition("claim.")[2], in_policy)
        if call.value in ("current_user", "current_role", "user"):
            return certain(Atom("const", "postgres" if as_owner else self.role))
        if call.value == "session_user":
            return certain(Atom("const", "authenticator"))
        if setting == "role":
            return certain(Atom("const", self.role))
        return certain(OPAQUE) if setting.startswith("request.") else None

    def claim(self, path: str, in_policy: bool) -> Value:
        if not path or path in ("role", *_IN_EVERY_TOKEN):
            return certain({"": Atom("token"), "role": Atom("const", self.role)}.get(path, OPAQUE))
        if self.role == ANON:
            return certain(NULL)
        if path in ("sub", "email"):
            return certain(ME)
        if path == "is_anonymous":
            return certain(Atom("const", "false"))
        if path in ("app_metadata", "user_metadata"):
            return certain(Atom("token", path))
        if path.startswith("user_metadata."):
            # Policies that trust it have a rule of their own.
            return certain(OPAQUE if in_policy else Atom("argument", path))
        if path.startswith(_IN_A_USERS_TOKEN) or self._is_issued(path.rpartition(".")[2]):
            return certain(OPAQUE)
        return certain(NULL) | certain(OPAQUE)

    def _is_issued(self, key: str) -> bool:
        """Whether a hook or a trigger may give every user the claim."""
        forms = (literal(key), f'"{key}"', f"{key}}}")
        return any(form in body for body in self._issuers for form in forms)

    @cached_property
    def _issuers(self) -> list[str]:
        functions = (f for overloads in self.catalog.functions.values() for f in overloads.values())
        return [
            function.body
            for function in functions
            if (function.types, function.returns) == (("jsonb",), "jsonb")
            or (function.returns == "trigger" and "raw_app_meta_data" in function.body)
        ]

    def first_row(self, table: Name) -> NewRow | None:
        return None if self.role == ANON else self._first_rows.get(table)

    @cached_property
    def _first_rows(self) -> dict[Name, NewRow]:
        return rows_made_at_signup(self.catalog)


def starting_value(row: NewRow, column: str) -> Atom:
    expr = row.get(column)
    if expr is None or expr.kind == "null":
        return OPAQUE if expr is None else NULL
    if expr.kind == "name" and expr.value in ("new.id", "new.email"):
        return ME
    return Atom("start", expr.value) if expr.kind in ("string", "number", "bool") else OPAQUE


@lru_cache(maxsize=8)
def caller_of(catalog: Catalog, role: str) -> Caller:
    return Caller(catalog, role)
