"""Session cookies that the caller can write."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.cookies import Trust, plain_cookies, trusted_cookies
from checkyourself.access.sites import first_line
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project, fact
from checkyourself.rules.checks import project_check
from checkyourself.rules.handlers.report import Subject

FORGEABLE_COOKIE = Rule(
    id="session-cookie-forgeable",
    title="Anyone can write the cookie that signs them in",
    severity=Severity.P0,
    surface="S05",
    risk="The cookie holds a user's id, or a fixed word, and is believed as it comes. Anyone can "
    "set it in their own browser and be any user. `httpOnly` does not stop that.",
    fix="Put a long random session id in the cookie and look it up on the server, or sign the "
    "cookie with a session library.",
    verify="In a private window, set the cookie by hand to another user's value. You should not "
    "be signed in.",
    fires_on="An unsigned cookie that a sign-in sets to an id, an address, a role or a constant, "
    "and that handlers then go by. Also a cookie whose value is looked up as an account's id. It "
    "is reported once for each cookie.",
    quiet_on="Random session ids, signed cookies and tokens, preferences, and a cookie beside a "
    "real session, unless it is tested for an admin's role.",
    concept="unforgeable sessions",
)


@fact
def cookie_findings(project: Project) -> dict[str, Finding]:
    found: dict[str, list[tuple[Handler, Trust]]] = {}
    for handler in all_handlers(project):
        for trust in {t.cookie: t for t in trusted_cookies(project, handler)}.values():
            found.setdefault(trust.cookie, []).append((handler, trust))
    return {name: _finding(project, name, uses) for name, uses in found.items()}


def forged_cookie(subject: Subject) -> Finding | None:
    """The cause of what a handler lets strangers do, if it goes by such a cookie."""
    trust = next(trusted_cookies(*subject), None)
    return cookie_findings(subject.project).get(trust.cookie) if trust else None


def _finding(project: Project, name: str, uses: list[tuple[Handler, Trust]]) -> Finding:
    set_at = plain_cookies(project).get(name)
    read = [(first_line(project, trust.effect.site), handler.label) for handler, trust in uses]
    setting = [f"{first_line(project, set_at)} sets it, unsigned"] if set_at else []
    return FORGEABLE_COOKIE.finding(
        first_line(project, set_at) if set_at else read[0][0],
        name,
        title=f"Anyone can get in by setting a cookie to `{word}` themselves"
        if (word := name.partition("=")[2])
        else f"Anyone can sign in by writing the cookie `{name}` themselves",
        evidence=[*setting, *(f"{place} {label} believes it" for place, label in read)],
    )


@project_check(FORGEABLE_COOKIE, derived=True)
def cookies(project: Project) -> Iterator[Finding]:
    yield from cookie_findings(project).values()
