"""Goods that the server grants with no more rights than the buyer has."""

from collections.abc import Iterator

from checkyourself.access import receipts
from checkyourself.access.goods import Goods
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import SERIOUS, Harm, Outcome
from checkyourself.access.release.refused_writes import has_public_key, uses_browser_sdk
from checkyourself.database.databases import client_databases
from checkyourself.database.firebase.rulesets import rulesets
from checkyourself.database.sql.grammar import Name
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.project.facts import Project


def grants_as_buyer(project: Project, handler: Handler) -> Iterator[Harm]:
    """Rules that let such a write through let the buyer make it too, and others lose the sale.

    Where the repository has the rules, they show which it is, and are judged themselves.
    """
    if not handler.doing(Action.CONFIRM, Action.SIGNATURE_TEST):
        return
    allowed = receipts.as_if_allowed(handler)
    for goods, effect, field in receipts.bought(project, allowed):
        write = handler.effects[allowed.effects.index(effect)]
        if write.privileged or not receipts.follows_payment(handler, write):
            continue
        if goods is not Goods.PURCHASE and _meets_unseen_rules(project, handler, write):
            yield Harm(SERIOUS, write, Outcome.SET_COLUMN, field.column)


def _meets_unseen_rules(project: Project, handler: Handler, write: Effect) -> bool:
    if uses_browser_sdk(project, handler, write):
        return not any(ruleset.service == "Firestore" for ruleset in rulesets(project))
    tables = (one.catalog.relation(Name("", write.target)) for one in client_databases(project))
    is_seen = any(table and (table.origin.path or table.policies) for table in tables)
    return not is_seen and has_public_key(project, write)
