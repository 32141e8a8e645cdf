"""Sign-in that no server takes part in."""

from collections.abc import Iterator

from checkyourself.access.browser.liveness import BROWSER_CODE
from checkyourself.access.browser.sign_in import SIGN_IN_WORDS, Work, open_sign_ins, server_work
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.browser.secrecy import without_source_line
from checkyourself.rules.checks import file_check

MOCK_AUTH_SHIPPED = Rule(
    id="mock-auth-shipped",
    title="Sign-in is decided in the browser",
    severity=Severity.P0,
    surface="S05",
    risk="No server checks who the visitor is, so anyone can sign in as anyone.",
    fix="Sign in through a server or an auth provider, such as Supabase Auth or Firebase Auth, "
    "and remove the accounts, password checks and token signing from the browser's code.",
    verify="A wrong password is refused by a server, and editing the browser's storage opens no "
    "account.",
    fires_on="Browser code that signs in against a list of users, accepts any password, saves, "
    "reads or queries stored passwords, hashes them with bcrypt or signs tokens.",
    quiet_on="Sign-in through a server or provider. An admin check that only hides buttons. "
    "Tests, stories and code that no page loads.",
    concept="Authentication as the server's job",
    meets_secrets=True,
)


_WORK = {
    Work.HASHES: "checks or hashes passwords",
    Work.SIGNS_TOKENS: "signs its own tokens",
    Work.LOOKS_UP_BY_PASSWORD: "looks up accounts by their password",
    Work.SAVES_PASSWORDS: "saves passwords in a table as they are typed",
}


@file_check(MOCK_AUTH_SHIPPED, suffixes=BROWSER_CODE, keywords=SIGN_IN_WORDS)
def server_work_in_the_browser(project: Project, path: str) -> Iterator[Finding]:
    places: dict[str, dict[Location, None]] = {}
    for work, location in server_work(project, path):
        places.setdefault(_WORK[work], {})[location] = None
    for deed, (first, *others) in places.items():
        members = tuple(MOCK_AUTH_SHIPPED.member(deed, deed, place) for place in (first, *others))
        yield decided_in_browser(first, deed)._replace(members=members)


@file_check(MOCK_AUTH_SHIPPED, suffixes=BROWSER_CODE, keywords=SIGN_IN_WORDS)
def sign_ins_with_any_password(project: Project, path: str) -> Iterator[Finding]:
    title = "Sign-in accepts any password"
    cause = "No server is asked whether the password is right."
    for location in open_sign_ins(project, path):
        yield MOCK_AUTH_SHIPPED.finding(location, title, title=title, cause=cause)


def decided_in_browser(location: Location, deed: str, severity: Severity | None = None) -> Finding:
    finding = MOCK_AUTH_SHIPPED.finding(
        location,
        deed,
        title=f"The browser {deed}",
        severity=severity,
        risk="A visitor can read and skip whatever the browser checks, so this keeps nobody out.",
        cause=f"The browser {deed}, where a server should.",
    )
    return without_source_line(finding)
