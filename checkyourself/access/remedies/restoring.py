"""Gives a table the row security, policies and grants that it had before a change."""

from checkyourself.access.remedies.intent import Usage
from checkyourself.access.remedies.policies import checked
from checkyourself.database.catalog import STORAGE_OBJECTS
from checkyourself.database.databases import paired_outcomes
from checkyourself.database.sql.expressions import expression
from checkyourself.model.finding import Remedy
from checkyourself.project.change import Change


def restored(change: Change, place: str) -> Remedy:
    """`place` is a table's name in SQL, or "bucket NAME"."""
    name = STORAGE_OBJECTS.sql if place.startswith("bucket ") else place
    for (base, *_), (head, *_) in paired_outcomes(change.base, change.head):
        table = next((t for t in head.catalog.relations.values() if t.name.sql == name), None)
        old = base.catalog.relations.get(table.name) if table else None
        if not table or not old:
            continue
        texts = (text for p in old.policies.values() for text in (p.using, p.check) if text)
        used = {column for text in texts for column in expression(text).names()}
        if not used.isdisjoint(old.columns.keys() - table.columns.keys()):
            break
        # What the change adds to keep others out, or for the server, stays.
        added = {key: p for key, p in table.policies.items() if not p.permissive}
        grants = {
            grant for grant in table.grants if grant in old.grants or grant[0] == "service_role"
        }
        grants |= {g for g in old.grants if g[2] in table.columns and (*g[:2], "") in table.grants}
        after = table._replace(
            row_security=old.row_security or table.row_security,
            invoker=old.invoker or table.invoker,
            policies=added | old.policies,
            grants=frozenset(grants),
        )
        summary = f"Give `{table.name}` the rules that it had in the base."
        question = "If that is meant, say why in an ignore comment above the statement."
        return checked(Usage(change.head, head.catalog, table), after, summary, question)
    return Remedy(
        obstacle="More than its policies and grants changed. Put the condition back by hand."
    )
