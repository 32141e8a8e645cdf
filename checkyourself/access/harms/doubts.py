"""Where an answer rests on code that could not be followed, or on a table that is not defined."""

from checkyourself.access import flows, purpose, ties
from checkyourself.access.handler import Handler
from checkyourself.access.harms.inputs import chosen_host
from checkyourself.access.harms.ownership import is_for_any_user
from checkyourself.access.harms.reads import needs_secret
from checkyourself.access.harms.strangers import harms, paid_calls
from checkyourself.access.owners import has_owner
from checkyourself.database.columns import columns_of
from checkyourself.dataflow.effects import OWN_CLIENT, STORED_KEY, Action, Effect, Field, Opacity
from checkyourself.dataflow.taint import CONTROLLED, UNTRACED, Source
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


def runs_untraced_text(handler: Handler) -> bool:
    """It runs text that was stored, or that opaque code made from the request, as code."""
    return any(
        effect.values[0].tainted_by(*UNTRACED) and not ties.is_trusted(effect)
        for effect in handler.doing(Action.SQL, Action.SHELL, Action.EVAL)
    )


def fetches_through_own_client(handler: Handler) -> bool:
    return any(
        Field(OWN_CLIENT) in fetch.values and chosen_host(handler, fetch)
        for fetch in handler.doing(Action.FETCH)
    )


def may_lend_model(handler: Handler) -> bool:
    """The check before a model call is unconfirmed, or its key may be a customer's."""
    return any(c.guards.plausible or Field(STORED_KEY) in c.keys for c in paid_calls(handler))


def shows_unknown_rows(project: Project, handler: Handler) -> bool:
    """Strangers get whole rows of a table, and nothing tells whether those are private."""
    reads = (e for e in handler.doing(Action.READ) if e.privileged and ties.is_open(e))
    unknown = [
        read
        for read in reads
        if not (read.tainted_by(Source.SESSION) or needs_secret(read))
        if _is_unknown(project, read.target) and "" in flows.returns(handler, read)
    ]
    return bool(unknown) and not harms(project, handler)


def changes_unknown_rows(project: Project, handler: Handler) -> bool:
    """Any user changes rows of their choosing, and nothing tells whether those have owners."""
    return any(
        any(key.tainted_by(*CONTROLLED) for key in effect.keys)
        and is_for_any_user(handler, effect)
        and _is_unknown(project, effect.target)
        for effect in handler.doing(Action.UPDATE, Action.DELETE)
    )


def _is_unknown(project: Project, table: str) -> bool:
    return not columns_of(project, table) and not has_owner(project, table)
