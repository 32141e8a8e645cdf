"""The guard that a project already uses, so that advice can name it."""

from collections import Counter

from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import Action
from checkyourself.project.facts import Project, fact
from checkyourself.vocabulary.checks import gets_user, is_guard_name


@fact
def usual_guards(project: Project) -> dict[str, str]:
    """For each framework, the guard that most of its signed-in handlers pass."""
    counts: Counter[tuple[str, str]] = Counter()
    for handler in all_handlers(project):
        guards = handler.doing(Action.GUARD)
        if guards and any(effect.guards.signed_in for effect in handler.effects):
            sites = (*guards[0].trail, *([] if guards[0].privileged else [guards[0].site]))
            names = (site.name for site in sites if site.name != handler.route)
            if name := next((n for n in names if is_guard_name(n) or gets_user(n)), None):
                counts[handler.framework, name] += 1
    by_use = sorted(counts, key=lambda key: (counts[key], key))
    return dict(by_use)
