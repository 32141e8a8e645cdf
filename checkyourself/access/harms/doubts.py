"""Where code that could not be followed may change an answer."""

from checkyourself.access import purpose, ties
from checkyourself.access.handler import Handler
from checkyourself.access.harms.strangers import harms
from checkyourself.dataflow.effects import Action, Effect, Opacity
from checkyourself.dataflow.taint import Source
from checkyourself.project.facts import Project


def rests_on_doubt(project: Project, handler: Handler) -> bool:
    """Whether its only check is unconfirmed, and strangers could do harm if that were no check."""
    if not handler.anywhere.plausible or handler.anywhere.checked:
        return False
    if purpose.is_admin_tool(handler) or purpose.is_webhook(handler):
        return True
    return bool(handler.doing(Action.LLM, Action.UPLOAD) or harms(project, handler))


def may_reach_others_rows(handler: Handler, opaque: Effect) -> bool:
    """Any signed-in user gets this far, and the code is not told who they are."""
    if not opaque.guards.signed_in or opaque.tainted_by(Source.SESSION):
        return False
    return not ties.is_trusted(opaque) and not ties.is_tied_to_caller(handler, opaque)


def may_inject(opaque: Effect) -> bool:
    """The project's own code is given request text, or can see all that its caller does."""
    is_own_code = opaque.opacity is not Opacity.NO_MODEL
    sees_request = bool(opaque.tainted_by(Source.INPUT)) or not opaque.values
    return is_own_code and sees_request and not ties.is_trusted(opaque)
