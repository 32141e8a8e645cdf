"""The guard that a project already uses, and who else calls a handler, for advice to name."""

from collections import Counter

from checkyourself.access import purpose
from checkyourself.access.callers import Side, calls_of, jobs_calling
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import Action
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.checks import gets_user, is_guard_name

# Its arguments are names, so it shows no value.
_PLAIN_CALL = Regex(r"[A-Za-z_][\w.]*\((?:[A-Za-z_][\w.]*(?:, )?){0,4}\)")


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


def is_only_for_jobs(project: Project, handler: Handler) -> bool:
    if not jobs_calling(project, handler):
        return False
    return all(call.side is not Side.BROWSER for call in calls_of(project, handler))


def usual_session(project: Project, handler: Handler) -> str:
    """The call by which its neighbours read the session, as they write it. Empty if none does."""
    return _session_calls(project).get(_kind_of(handler), "")


def _kind_of(handler: Handler) -> tuple[str, bool]:
    """The two routers of Next.js give a handler different arguments."""
    return handler.framework, "/pages/api/" in f"/{handler.site.path}"


@fact
def _session_calls(project: Project) -> dict[tuple[str, bool], str]:
    counts: Counter[tuple[tuple[str, bool], str]] = Counter()
    for handler in all_handlers(project):
        if handler.anywhere.signed_in and not purpose.is_for_strangers(handler):
            sites = ((*guard.trail[1:], guard.site)[0] for guard in handler.doing(Action.GUARD))
            own = (site for site in sites if site.path == handler.site.path)
            texts = (project.text(s.path)[s.start : s.end].decode(errors="replace") for s in own)
            if call := next(filter(_PLAIN_CALL.fullmatch, texts), None):
                counts[_kind_of(handler), call] += 1
    return dict(sorted(counts, key=lambda key: (counts[key], key)))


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
