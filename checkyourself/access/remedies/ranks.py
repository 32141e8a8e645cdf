"""Keeps administrators from giving themselves the rank above their own."""

from checkyourself.access.clients.query import Known
from checkyourself.access.remedies.intent import Usage
from checkyourself.access.remedies.outcome import places, remedy_for
from checkyourself.database.catalog import Policy
from checkyourself.database.sql.conditions import disjuncts
from checkyourself.database.sql.grammar import literal
from checkyourself.model.finding import Remedy


def keep_top_rank(usage: Usage, policy: Policy, top: str) -> Remedy:
    """Those who hold the top rank go on giving it, by the policy's other alternatives."""
    tests = [
        test if top in test else f"({test}) and role <> {literal(top)}"
        for test in disjuncts(policy.check or policy.using)
    ]
    narrowed = policy._replace(check=" or ".join(tests))
    after = usage.table._replace(policies=usage.table.policies | {policy.name: narrowed})
    writes = [query for command in ("insert", "update") for query in usage.live(command)]
    asking = [query for query in writes if dict(query.values).get("role") == Known("const", top)]
    remedy = remedy_for(usage, after, f"Keep `{top}` out of the roles that an `admin` may give.")
    question = f"{places(asking)} gives that role. Is that page only for those who have it?"
    return remedy._replace(obstacle=question) if asking else remedy
