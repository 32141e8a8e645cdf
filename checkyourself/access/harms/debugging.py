"""What a route that was written for testing gives away."""

from checkyourself.access import flows, ties
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import GRAVE, OF_A_WRITE, SERIOUS, Harm, Outcome
from checkyourself.access.harms.strangers import harms
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary.environment import is_secret
from checkyourself.vocabulary.money import is_ended, is_entitlement, is_lapsed
from checkyourself.vocabulary.rights import is_privilege
from checkyourself.vocabulary.routes import is_debug_route


def open_tools(project: Project, handler: Handler) -> list[Harm]:
    """Nothing that such a route does is meant for strangers. Worst first."""
    if not is_debug_route(handler.route) or _is_catalogue(handler):
        return []
    found = harms(project, handler)
    for effect in filter(ties.is_open, handler.effects):
        if effect.privileged and effect.action in OF_A_WRITE:
            found.append(Harm(SERIOUS, effect, OF_A_WRITE[effect.action]))
        elif effect.action is Action.ACCOUNT and effect.target.startswith("create"):
            found.append(Harm(SERIOUS, effect, Outcome.CREATE_ACCOUNT))
        elif effect.action is Action.RESPOND and any(map(_is_whole_secret, effect.values)):
            found.append(Harm(GRAVE, effect, Outcome.READ_SETTINGS))
        elif effect.action is Action.READ and effect.privileged and _dumps(handler, effect):
            found.append(Harm(SERIOUS, effect, Outcome.READ_WHOLE))
    return sorted(found, key=lambda harm: harm.gravity)


def _is_catalogue(handler: Handler) -> bool:
    """It only reads, and the word that sounds like a tool is the name of its table."""
    tables = {table_key(read.target) for read in handler.doing(Action.READ)}
    rest = (part for part in handler.route.split("/") if table_key(part) not in tables)
    is_named = not is_debug_route("/".join(rest)) and "debug" not in handler.route.lower()
    return is_named and not handler.doing(*OF_A_WRITE)


def _is_whole_secret(field: Field) -> bool:
    return field.raw and any(is_secret(t.name) for t in field.tainted_by(Source.SETTING))


def _dumps(handler: Handler, read: Effect) -> bool:
    return not read.tainted_by(Source.SESSION) and "" in flows.returns(handler, read)


def grants_to_users(handler: Handler) -> list[Harm]:
    """An account is no bar to a test route that hands out what others pay for."""
    if not is_debug_route(handler.route):
        return []
    if handler.doing(Action.CONFIRM) or ties.may_test_role(handler):
        return []
    found = [
        Harm(SERIOUS, effect, Outcome.SET_COLUMN, field.column)
        for effect in handler.doing(Action.UPDATE)
        if effect.guards.signed_in and not ties.is_trusted(effect)
        for field in effect.values
        if not field.tainted_by(Source.ROW)
        if is_entitlement(field.column) or is_privilege(field.column)
    ]
    return [] if _only_takes_away(handler) else found


def _only_takes_away(handler: Handler) -> bool:
    """Each plan or status that it spells out gives nothing, and the caller picks none."""
    fields = [field for effect in handler.doing(Action.UPDATE) for field in effect.values]
    rights = [f for f in fields if is_entitlement(f.column) or is_privilege(f.column)]
    states = [text for field in rights for text in field.constants]
    is_fixed = not any(field.taints for field in rights)
    return is_fixed and any(map(is_ended, states)) and all(map(is_lapsed, states))
