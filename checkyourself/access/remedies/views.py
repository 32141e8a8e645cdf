"""Makes a view obey its tables' policies, or keeps clients from it."""

from checkyourself.access.remedies.intent import Usage
from checkyourself.access.remedies.permission import COMMANDS
from checkyourself.access.remedies.policies import checked
from checkyourself.access.remedies.statements import ROLES, without_grants
from checkyourself.access.remedies.withholding import with_tokens, without_reading
from checkyourself.database.catalog import SIGNED_IN
from checkyourself.model.finding import Remedy


def make_read_only(usage: Usage) -> Remedy:
    view = usage.table
    after = view._replace(grants=without_grants(view.grants, ROLES, *COMMANDS[1:]))
    question = "Write to its table there instead."
    return checked(usage, after, f"Make the view `{view.name}` read-only.", question)


def close_view(usage: Usage, columns: list[str]) -> Remedy:
    view, question = usage.table, "Leave those columns out of the view, and out of those queries."
    if view.kind == "view":
        summary = f"Make the view `{view.name}` obey its caller's policies."
        remedy = checked(usage, view._replace(invoker=True), summary)
    else:
        summary = f"A materialized view has no policies, so keep `{view.name}` from clients."
        after = view._replace(grants=without_grants(view.grants, ROLES))
        remedy = checked(usage, after, summary)
    if remedy.statements:
        return remedy
    hidden = without_reading(view, SIGNED_IN, with_tokens(view, columns)).table
    hidden = hidden._replace(grants=without_grants(hidden.grants, ROLES, *COMMANDS[1:]))
    summary = f"Withhold those columns of `{view.name}`, and show the rest as before."
    return checked(usage, hidden, summary, question)
