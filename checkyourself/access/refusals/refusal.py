"""A query that always fails, and why."""

from enum import StrEnum
from typing import NamedTuple

from checkyourself.model.finding import Location


class Why(StrEnum):
    # The table's definition.
    VALUE = "value"
    COLUMN = "column"
    REQUIRED = "required"
    CONFLICT = "conflict"
    RELATION = "relation"
    # A trigger on `auth.users`.
    SIGN_UP = "sign-up"
    # Its policies or rules.
    NO_POLICY = "no policy"
    NO_UPLOADS = "no uploads"
    ADMINS_ONLY = "admins only"
    OWNERS_ONLY = "owners only"
    READ_BACK = "read back"
    NO_READ = "no read"
    NO_FILE_READ = "no file read"
    READS_ACCOUNTS = "reads accounts"
    NO_SESSION = "no session"
    NO_TOKEN = "no token"
    RECURSION = "recursion"
    # Firestore's client.
    UNDEFINED = "undefined"


class Refusal(NamedTuple):
    why: Why
    table: str
    # "select", "insert", "update", "upsert" or "delete".
    command: str
    location: Location
    # The column or the other table that it is about, and the value.
    name: str = ""
    value: str = ""
    # The line of SQL or of the rules that refuses it.
    by: Location | None = None
    # The hosted database may differ, or the app may do without the query.
    is_minor: bool = False
