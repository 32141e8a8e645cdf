"""What to ask a person, where no remedy is known to keep the app working."""

from collections.abc import Collection, Sequence

from checkyourself.access.clients.query import ANY
from checkyourself.access.remedies.intent import ADMIN, Usage
from checkyourself.access.remedies.outcome import in_code, places
from checkyourself.access.remedies.owners import user_columns
from checkyourself.access.remedies.permission import COMMANDS, Break
from checkyourself.database.catalog import Relation
from checkyourself.model.wording import listed


def would_break(broken: Collection[Break]) -> str:
    needs = listed([command for command in COMMANDS if any(b.command == command for b in broken)])
    return f"Closing it would refuse the app's {needs} at {places(b.query for b in broken)}."


def question(usage: Usage, broken: Collection[Break]) -> str:
    if all(found.caller == ADMIN for found in broken):
        return "That is for administrators. How does the database tell who is one?"
    otherwise = "write a policy for those who may, or use the service key on a server."
    if usage.holds_files:
        return f"Are those the user's own files? Then name them `USER_ID/...`. If not, {otherwise}"
    if usage.owner and not usage.owner.parent:
        own = f"Then filter or set `{usage.owner.column}` there."
        return f"Does it mean the user's own rows? {own} If not, {otherwise}"
    if usage.owner:
        return f"Who may do that? Then {otherwise}"
    if columns := user_columns(usage.project, usage.catalog, usage.table):
        return f"Which of {in_code(columns)} may do that? Write a policy for them."
    return (
        "No key or policy says whose a row is. Which column holds the user's id? Give it a foreign "
        f"key to `auth.users`. If none does, {otherwise}"
    )


def how_to_hide(usage: Usage, columns: Sequence[str], broken: Collection[Break]) -> str:
    queries = {found.query for found in broken}
    asks = "every column" if all(ANY in query.reads for query in queries) else "those columns"
    where = places(queries)
    return (
        f"The app shows other people's rows, and {where} would be refused without "
        f"{in_code(columns)}, since the app asks for {asks} there. Move them to a table that only "
        "their owner reads, or name the other columns in those queries."
    )


def orphans(usage: Usage, after: Relation) -> str:
    owner = usage.owner
    is_new = not usage.table.row_security
    changed = (
        p for p in after.policies.values() if is_new or p not in usage.table.policies.values()
    )
    tests = [policy.using or policy.check for policy in changed]
    if not (owner and owner.is_nullable):
        return ""
    if not any(owner.column in test for test in tests) and not any(map(usage.is_own, usage.writes)):
        return ""
    return (
        f"`{owner.column}` may be null, and a row with no owner would be out of every user's "
        "reach. Give such rows an owner first, and make the column `not null`."
    )
