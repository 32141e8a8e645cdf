"""Sign-ups that leave out what the database's trigger needs."""

from collections.abc import Iterator

from checkyourself.access.browser.liveness import is_live
from checkyourself.access.clients.query import ANY
from checkyourself.access.clients.values import fields
from checkyourself.access.refusals.refusal import Refusal, Why
from checkyourself.database.databases import Database
from checkyourself.database.validators import metadata_needed
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.search import calls_named
from checkyourself.languages.shapes import arguments_of, field_of, last_name, receiver_of
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE

_SIGNS_UP = Keywords("signUp(")


def refused_sign_ups(project: Project, outcomes: tuple[Database, ...]) -> Iterator[Refusal]:
    if any(database.catalog.doubts for database in outcomes):
        return
    first, *others = ({n.key: n for n in metadata_needed(one.catalog)} for one in outcomes)
    needed = [one for key, one in first.items() if all(key in other for other in others)]
    for path in shipped(project, project.containing(_SIGNS_UP, CODE)) if needed else ():
        for _, call in calls_named(project, path, ("signUp",)):
            sent = _keys_sent(call)
            for key, table, function in needed if ANY not in sent and is_live(call) else ():
                if key not in sent:
                    by = function.origin.location
                    yield Refusal(Why.SIGN_UP, table, "insert", call.location, key, by=by)


def _keys_sent(call: Cursor) -> set[str]:
    client, given = receiver_of(call), arguments_of(call)
    if not client or last_name(client) != "auth" or len(given) != 1:
        return {ANY}
    held: Cursor | None = given[0]
    for key in ("options", "data"):
        if held is None:
            break
        holder = value_of(held)
        if holder.op is not Op.OBJECT or any(part.op is not Op.FIELD for part in holder.parts):
            return {ANY}
        held = field_of(holder, key)
    return {name for name, _ in fields(held)}
