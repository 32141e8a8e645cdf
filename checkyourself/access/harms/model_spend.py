"""Calls of a costly model behind a sign-in that a script can get for itself."""

from checkyourself.access import ties
from checkyourself.access.branching import code_at
from checkyourself.access.handler import Handler
from checkyourself.access.limiters import may_limit_elsewhere
from checkyourself.access.sign_ups import confirms_addresses, lets_anyone_sign_up, mentions
from checkyourself.dataflow.effects import STORED_KEY, Action, Effect
from checkyourself.dataflow.guards import GuardKind
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import value_of
from checkyourself.languages.shapes import arguments_of, field_of, literal_of
from checkyourself.project.facts import Project
from checkyourself.vocabulary.providers import is_costly_model
from checkyourself.vocabulary.subscriptions import OF_PLANS


def is_one_sign_up_away(project: Project, handler: Handler, call: Effect) -> bool:
    if call.guards.kinds != {GuardKind.SIGN_IN} or ties.may_test_role(handler):
        return False
    if not call.privileged or any(field.name == STORED_KEY for field in call.fields):
        return False
    models = _models_of(project, call)
    if not models or not all(map(is_costly_model, models)):
        return False
    if any(handler.before(call, Action.OPAQUE, Action.PROCEDURE)):
        return False
    is_free_to_join = lets_anyone_sign_up(project) and not confirms_addresses(project)
    return is_free_to_join and not (
        may_limit_elsewhere(project) or mentions(project, handler, OF_PLANS)
    )


def _models_of(project: Project, call: Effect) -> list[str]:
    """Each model that it may ask for. One whose name is not known is empty."""
    code = code_at(project, call.site)
    options = (field_of(value_of(given), "model") for given in (arguments_of(code) if code else ()))
    return [literal_of(one.code) or "" for name in options if name for one in origins(name)]
