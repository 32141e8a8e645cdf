"""Changes to a user's own row through which they choose whose it is."""

import re
from collections.abc import Iterator

from checkyourself.access import owners, privacy, purpose, ties, vouching
from checkyourself.access.columns import routes_to_tenants, routes_to_users
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.privacy import Privacy
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.languages.cursor import root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import MEMBERS
from checkyourself.project.facts import Project
from checkyourself.vocabulary.words import snake

# With fewer fields than this beside it, changing the owner is what the handler is for.
_OF_A_FORM = 3
_NAMING = (Op.NAME, Op.TEXT, Op.FIELD, *MEMBERS)


def chosen_owners(project: Project, handler: Handler) -> Iterator[Harm]:
    if purpose.is_for_admins(handler):
        return
    for update in handler.doing(Action.UPDATE):
        is_own = update.tainted_by(Source.SESSION) or ties.is_tied_to_caller(handler, update)
        if not (is_own and update.privileged and ties.is_checked_plainly(handler, update)):
            continue
        for column in _owner_columns(project, update.target):
            if _is_chosen(project, handler, update, column):
                is_private = privacy.privacy_of(project, update.target) >= Privacy.HABIT
                yield Harm(SERIOUS if is_private else SLIGHT, update, Outcome.HAND_OVER, column)


def _owner_columns(project: Project, table: str) -> list[str]:
    """Its own keys by which handlers keep callers to their rows."""
    known = owners.habits(project)
    if privacy.is_account(project, table) or table_key(table) not in known.limited:
        return []
    routes = (*routes_to_tenants(project, table), *routes_to_users(project, table))
    keys = (r.columns[0] for r in routes if r.is_direct and r.columns[0] not in ("id", "_id"))
    return [key for key in dict.fromkeys(keys) if snake(key) in known.owner_columns][:1]


def _is_chosen(project: Project, handler: Handler, update: Effect, column: str) -> bool:
    sent = [field for field in update.values if field.tainted_by(*CONTROLLED)]
    if named := [field for field in update.values if field.column == column]:
        is_free = all(vouching.is_unexamined(project, handler, field) for field in named)
        is_free = is_free and named[0] in sent and len(sent) > _OF_A_FORM
    else:
        whole = (field for field in sent if field.name in ("*", "$set") and field.raw)
        is_free = any(t.name == "body" for field in whole for t in field.tainted_by(Source.INPUT))
    return is_free and not is_taken_out(project, handler, column)


def is_taken_out(project: Project, handler: Handler, name: str) -> bool:
    """`const { userId, ...rest } = body`, `delete body.userId` or `data.pop("user_id")`."""
    word = rb"\b(" + re.escape(name.encode()) + rb")\b"
    drops = re.compile(
        word + rb"[^{}]{0,300}\.\.\.\w+\s*\}\s*=|\b(?:delete |del |pop\(|omit\()[^;\n]{0,80}" + word
    )
    return any(
        (code := root_of(project, path).at(at, at + 1)) is not None and code.op in _NAMING
        for path, start, end in sorted(handler.runs)
        for match in drops.finditer(project.text(path), start, end)
        for at in [match.start(match.lastindex or 0)]
    )
