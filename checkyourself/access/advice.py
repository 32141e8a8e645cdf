"""The guard that a project already uses, and who else calls a handler, for advice to name."""

from collections import Counter

from checkyourself.access.callers import jobs_calling
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import Action
from checkyourself.project.facts import Project, fact
from checkyourself.vocabulary.checks import gets_user, is_guard_name


def secret_for_jobs(project: Project, handler: Handler) -> str:
    """A clause on how to guard what a schedule or the database calls. Empty if none does."""
    calls = jobs_calling(project, handler)
    if not calls:
        return ""
    at = calls[0].location
    if at.path.endswith("vercel.json"):
        return (
            f"the schedule at `{at}` calls it with no user, so set `CRON_SECRET` and return 401 "
            "unless the `Authorization` header is `Bearer` and that secret"
        )
    return (
        f"the job at `{at}` calls it with no user, so have that send a secret of its own in "
        "a header, and return 401 unless the secret is set and matches"
    )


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
