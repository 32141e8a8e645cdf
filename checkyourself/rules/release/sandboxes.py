"""Production that talks to a provider's sandbox."""

from collections.abc import Iterator

from checkyourself.access.release.sandboxes import Stuck, stuck_in_sandbox
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check

SANDBOX_IN_PRODUCTION = Rule(
    id="sandbox-in-production",
    title="Production uses a provider's sandbox",
    severity=Severity.P1,
    surface="S08",
    risk="It seems to work, and no real mail is delivered or money taken.",
    fix="Read the value from a setting, and give production the provider's live one: its live "
    "host, or a sender on a domain that you have verified.",
    verify="From production, send a message to somebody else's address or make a small real "
    "payment.",
    fires_on="The sandbox host, test sender or sandbox mode of a mail, message or payment "
    "provider, as the only value that shipped code or a production env file has. A sender such "
    "as `noreply@yourdomain.com`, with a provider that verifies domains. It is P2 in a "
    "file that nothing was seen to load, and for a fixed payment of which nothing comes.",
    quiet_on="A default for a setting; a choice between it and the live one; code for tests and "
    "development; Resend's test sender where the mail goes only to a fixed address.",
    concept="Settings for each environment",
)


@project_check(SANDBOX_IN_PRODUCTION, derived=True)
def sandboxes(project: Project) -> Iterator[Finding]:
    rule = SANDBOX_IN_PRODUCTION
    by_provider: dict[str, list[Stuck]] = {}
    for stuck in stuck_in_sandbox(project):
        by_provider.setdefault(stuck.sandbox.provider, []).append(stuck)
    for provider, found in by_provider.items():
        found.sort(key=_severity)
        sandbox, location, _ = found[0]
        title = f"Production has only {provider}'s test setting, `{sandbox.mark.lstrip('.')}`"
        if found[0].is_placeholder:
            title = f"Mail is sent from the placeholder domain `{sandbox.mark.lstrip('@')}`"
        yield rule.finding(
            location,
            provider,
            title=title,
            severity=_severity(found[0]),
            risk=sandbox.harm,
            evidence=(f"{one.location} has no other value" for one in found),
            members=(rule.member(provider, "", one.location, _severity(one)) for one in found),
        )


def _severity(stuck: Stuck) -> Severity:
    return Severity.P1 if stuck.is_certain else Severity.P2
