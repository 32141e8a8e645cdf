"""Whether a handler's own callers would get past a guard."""

from collections.abc import Sequence

from checkyourself.access import purpose
from checkyourself.access.advice import secret_for_jobs
from checkyourself.access.callers import Call, Side
from checkyourself.access.clients.audience import ADMINS, audience_of
from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import CHANGES, Action
from checkyourself.model.wording import listed
from checkyourself.project.facts import Project
from checkyourself.project.paths import name_of
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.routes import is_entrance, is_public_form

_BARE_FETCH = Regex(r"\bfetch\(\s*[^,()]*$")
_USERS_TOKEN = Regex(r"(?i)access_?token|\btoken\b|headers\s*[,:]\s*[\w}]|\.\.\.\w*headers")
_SIGNS_UP = Regex(rb"\bauth\.(?:signUp|resetPasswordForEmail)\b")


def objection(project: Project, handler: Handler, calls: Sequence[Call]) -> str:
    """Why no check for a signed-in user suits it. Empty if nothing says so."""
    if secret := secret_for_jobs(project, handler):
        return f"A user's session would not do: {secret}."
    if servers := [call for call in calls if call.side is Side.SERVER]:
        return (
            f"Server code calls it at {places(servers)}, or hands out its address, and may have no "
            "user's session. It needs a shared secret."
        )
    if purpose.is_for_strangers(handler):
        return "Its name says that it is for visitors. Is it? Then limit what it does for them."
    if not calls and purpose.is_scheduled_job(handler):
        return "It looks like a scheduled job, which has no user's session. It needs a secret."
    if public := [call for call in calls if _is_for_visitors(project, call.location.path)]:
        return f"It is called at {places(public)}, where the caller may not be signed in yet."
    if _also_shows_pages(handler):
        return "It answers several methods, and those that only read may be for visitors."
    return ""


def _is_for_visitors(project: Project, path: str) -> bool:
    """A page of Next.js or SvelteKit goes by its folder."""
    name = name_of(path).partition(".")[0]
    name = path.split("/")[-2:][0] if name.lstrip("+") in ("page", "index") else name
    is_named = is_entrance(name) or (is_public_form(name) and "checkout" not in name.lower())
    return (is_named and not name.startswith("use")) or bool(_SIGNS_UP.search(project.text(path)))


def _also_shows_pages(handler: Handler) -> bool:
    cases = {effect.case for effect in handler.doing(Action.READ)}
    changing = {effect.case for effect in handler.doing(*CHANGES)}
    return handler.framework != "Supabase" and bool(changing) and bool(cases - changing - {0})


def is_for_admins(project: Project, handler: Handler, calls: Sequence[Call]) -> bool:
    """Anyone can sign up, so a check for a user would leave such a handler open."""
    if purpose.is_admin_tool(handler) or handler.doing(Action.ACCOUNT):
        return True
    audiences = (audience_of(project, c.location.path, _offset(project, c)) for c in calls)
    return frozenset().union(*audiences) == {ADMINS}


def _offset(project: Project, call: Call) -> int:
    lines = project.text(call.location.path).split(b"\n")[: call.location.line - 1]
    return sum(len(line) + 1 for line in lines) + call.location.column - 1


def without_token(calls: Sequence[Call]) -> list[Call]:
    """A bare `fetch` sends cookies by itself, and a user's token only if it is told to."""
    bare = (call for call in calls if _BARE_FETCH.search(call.before))
    return [call for call in bare if not _USERS_TOKEN.search(call.after.partition(");")[0])]


def places(calls: Sequence[Call]) -> str:
    return listed(list(dict.fromkeys(f"`{call.location}`" for call in calls)), 3)
