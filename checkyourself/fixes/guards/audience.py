"""Whether a handler's own callers would get past a guard."""

from collections.abc import Sequence

from checkyourself.access import purpose
from checkyourself.access.advice import secret_for_jobs
from checkyourself.access.callers import Call, Side
from checkyourself.access.clients.audience import ADMINS, audience_of, is_behind_sign_in
from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import CHANGES, QUERIES, Action
from checkyourself.dataflow.taint import FROM_CALLER
from checkyourself.model.wording import listed
from checkyourself.project.data import table, toml_of
from checkyourself.project.facts import Project
from checkyourself.project.paths import name_of
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.routes import is_entrance, is_public_form, sets_up

_BARE_FETCH = Regex(r"\bfetch\(\s*[^,()]*$")
_USERS_TOKEN = Regex(r"(?i)access_?token|\btoken\b|headers\s*[,:]\s*[\w}]|\.\.\.\w*headers")
UNKNOWN_TABLE = "a table"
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
    gates = [is_behind_sign_in(project, call.location.path, call.offset) for call in calls]
    is_named = purpose.is_for_strangers(handler) or sets_up(purpose.action_of(handler))
    if is_named and not (gates and all(gates)):
        return "Its name says that it is for those with no account. If so, limit what it does."
    is_job = handler.route.startswith("/") and purpose.is_scheduled_job(handler)
    if not calls and (is_job or _takes_no_token(project, handler)):
        return "It seems to be for a schedule or another service, which need a secret instead."
    if public := [
        call
        for call, gate in zip(calls, gates, strict=True)
        if gate is False or _is_for_visitors(project, call.location.path)
    ]:
        return f"Nothing shows that users have signed in by {places(public)}. Is that for visitors?"
    if _also_shows_pages(handler):
        return "It answers several methods, and those that only read may be for visitors."
    return ""


def _takes_no_token(project: Project, handler: Handler) -> bool:
    path = f"{handler.site.path.rpartition('functions/')[0]}config.toml"
    config = (
        toml_of(project, path) if handler.framework == "Supabase" and project.exists(path) else None
    )
    return table(table(config, "functions"), purpose.action_of(handler)).get("verify_jwt") is False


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


def needs_rank(handler: Handler) -> bool:
    """Anyone can sign up, so a check for a user would leave such a handler open."""
    any_table = (e for e in handler.doing(*QUERIES) if e.privileged and e.target == UNKNOWN_TABLE)
    return purpose.is_admin_tool(handler) or bool(handler.doing(Action.ACCOUNT)) or any(any_table)


def of_users(project: Project, calls: Sequence[Call]) -> list[Call]:
    """Those that are not only on administrators' pages."""
    return [c for c in calls if audience_of(project, c.location.path, c.offset) != {ADMINS}]


def is_aimed(handler: Handler) -> bool:
    """Whether its caller picks whose rows or billing it changes."""
    changes = handler.doing(Action.UPDATE, Action.DELETE, Action.BILLING, Action.PORTAL)
    return any(effect.privileged and effect.tainted_by(*FROM_CALLER) for effect in changes)


def without_token(calls: Sequence[Call]) -> list[Call]:
    """A bare `fetch` sends cookies by itself, and a user's token only if it is told to."""
    bare = (call for call in calls if _BARE_FETCH.search(call.before))
    return [call for call in bare if not _USERS_TOKEN.search(call.after.partition(");")[0])]


def places(calls: Sequence[Call]) -> str:
    found = list(dict.fromkeys(f"`{call.location}`" for call in calls))
    return listed(found, len(found))
