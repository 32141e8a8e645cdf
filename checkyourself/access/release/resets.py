"""Code that empties the database as the app starts, or in a script that a deploy runs."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.columns import holds_accounts
from checkyourself.access.environments import Truth, in_production, runs_only_in_development
from checkyourself.access.owners import has_owner
from checkyourself.access.release.running import Runs, at_start, is_loaded
from checkyourself.delivery.deploys.wipes import Wipe, wipe_in
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import calls_named, near, sign, values_named
from checkyourself.languages.shapes import (
    argument,
    arguments_of,
    called_name,
    dotted_name,
    field_of,
    is_literal,
    last_name,
    receiver_of,
    texts_in,
    whole_chain,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

RESET_WORDS = Keywords(
    *(".sync(", "drop_all", "dropDatabase", "drop_database", "dropSchema", "synchronize"),
    *("deleteMany()", "deleteMany({})", "delete_many({})", ".all().delete(", "truncate: true"),
    *(
        "DROP TABLE",
        "DROP SCHEMA",
        "TRUNCATE ",
        "DELETE FROM",
        ".query.delete(",
        "db.delete(",
        '"flush"',
        "'flush'",
    ),
    *("migrate reset", "--force-reset", "--accept-data-loss", "push --force"),
)
_ALL = "deletes all the data"
_CALLS = ("sync", "synchronize", "dropDatabase", "drop_database", "call_command")
_DROP_ALL = sign(r"\.(drop_all)\b")
_ROW_CALLS = sign(
    r"\.(deleteMany|delete_many)\(~(?:\{~\})?~\)|\.all\(\)\.(delete)\(|\bdb\.(delete)\(~\w"
    r"|\.query\.(delete)\("
    r"|\.(destroy)\(~\{[^()]*truncate"
)
_IN_TEXT = sign(
    r"(DROP TABLE|DROP SCHEMA|TRUNCATE|migrate reset|db push|drizzle-kit push)\b"
    r"""|(DELETE FROM) \w+;?["'`]"""
)
_STATEMENT = Regex(
    r"(?:DROP TABLE|TRUNCATE(?: TABLE)?|DELETE FROM(?= \w+;?$))(?: IF EXISTS)? +"
    r"(?:\W?public\W?\.)?\W?(\w+)"
)
_RUNS_TEXT = Regex(r"(?i)exec|spawn|query|^raw$|^run$|^system$|call$")


class Reset(NamedTuple):
    wipe: Wipe
    location: Location
    is_certain: bool


def resets(project: Project, path: str) -> Iterator[Reset]:
    if not is_loaded(project, path):
        return
    for code, wipe in (*_of_all(project, path), *_of_rows(project, path), *_in_text(project, path)):
        if runs := at_start(code):
            yield Reset(wipe, code.location, runs is Runs.YES)
    for name, value in values_named(project, path, ("dropSchema", "synchronize")):
        if name.op is Op.FIELD and _is_on(value) and not runs_only_in_development(value):
            drops = name.text == "dropSchema"
            does = _ALL if drops else "drops any column that an entity no longer has"
            is_certain = drops and is_loaded(project, path) is Runs.YES
            yield Reset(Wipe(f"{name.text}: true", does), name.location, is_certain)


def _is_on(value: Cursor | None) -> bool:
    return value is not None and (
        is_literal(value_of(value), "true") or in_production(value) is Truth.TRUE
    )


def _of_all(project: Project, path: str) -> Iterator[tuple[Cursor, Wipe]]:
    for name, call in calls_named(project, path, _CALLS):
        first = argument(call, 0)
        if name == "sync" and first and _is_on(field_of(options := value_of(first), "force")):
            if not field_of(options, "match"):  # That names the databases that it may drop.
                yield call, Wipe("sync({ force: true })", _ALL, "sync()")
        elif name == "synchronize" and _is_on(first):
            yield call, Wipe("synchronize(true)", _ALL)
        elif name.startswith("drop") and receiver_of(call):
            yield call, Wipe(f"{name}()", _ALL)
        elif name == "call_command" and first and first.text == "flush":
            yield call, Wipe('call_command("flush")', _ALL)
    for code in near(project, path, _DROP_ALL):  # It may be handed to `run_sync`, uncalled.
        if code.op is Op.MEMBER and code.text == "drop_all":
            yield code, Wipe("drop_all()", _ALL)


def _of_rows(project: Project, path: str) -> Iterator[tuple[Cursor, Wipe]]:
    """A seed may refill a list of plans. It cannot refill what users made."""
    for method in near(project, path, _ROW_CALLS):
        call = method.holder(Op.CALL)
        if call is None or method.index or "where" in dotted_name(whole_chain(call)).split("."):
            continue
        names = [
            name
            for name in dotted_name(call).split(".")[:-1]
            if name not in ("objects", "all", "query")
        ]
        given = arguments_of(call)
        table = last_name(given[0]) if method.text == "delete" and given else "".join(names[-1:])
        if _is_users(project, table) and "filter" not in names:
            yield call, Wipe(f"{method.text}()", f"deletes every row of `{table}`")


def _in_text(project: Project, path: str) -> Iterator[tuple[Cursor, Wipe]]:
    for text in near(project, path, _IN_TEXT):
        calls = (code for code in text.ancestors() if code.op is Op.CALL)
        call = next((call for call in calls if _RUNS_TEXT.search(called_name(call))), None)
        if (
            text.op is not Op.TEXT
            or not call
            or call.around(Op.FUNCTION) != text.around(Op.FUNCTION)
        ):
            continue
        tables = [name for name in _STATEMENT.findall(text.text) if _is_users(project, name)]
        if text.text.startswith("DELETE") and text.holder(Op.ARITHMETIC):  # A filter may follow.
            continue
        if wipe := wipe_in(text.text):
            yield call, wipe
        elif "DROP SCHEMA" in text.text:
            yield call, Wipe("DROP SCHEMA", _ALL)
        elif tables and not any("RENAME TO" in other for other in texts_in(_scope(call))):
            yield call, Wipe("SQL", f"deletes every row of `{tables[0]}`")


def _scope(code: Cursor) -> Cursor:
    """SQLite alters a table by copying it, dropping it and renaming the copy."""
    return code.around(Op.FUNCTION) or [code, *code.ancestors()][-1]


def _is_users(project: Project, table: str) -> bool:
    is_passing = any(word in table.lower() for word in ("session", "token", "cache", "lock"))
    return not is_passing and (holds_accounts(project, table) or has_owner(project, table))
