"""Whether a handler is a server action that no page or component uses."""

from checkyourself.access.actions import is_action_used
from checkyourself.rules.handlers.report import Subject


def is_unused_action(subject: Subject) -> bool:
    handler = subject.handler
    return handler.framework == "server action" and not is_action_used(
        subject.project, handler.site.path, handler.route
    )
