"""Addresses that work only on the developer's machine."""

from collections.abc import Iterator

from checkyourself.access.browser.addresses import LOOPBACK_WORDS, requested_loopbacks
from checkyourself.access.browser.liveness import BROWSER_CODE
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import file_check

LOCALHOST_IN_CLIENT = Rule(
    id="localhost-in-client",
    title="The browser calls an address on the visitor's own machine",
    severity=Severity.P1,
    surface="S03",
    risk="It works on your machine only. For everyone else the request fails.",
    fix="Use a relative path such as `/api`, or read the address from an environment variable "
    "that you set for production.",
    verify="On the deployed site, the network tab shows no request to `localhost`.",
    fires_on="A loopback address that browser code requests or redirects to, whatever the "
    "environment.",
    quiet_on="A fallback after an environment variable. A test of the hostname or the mode. Help "
    "text, desktop apps, and tools that run on the user's machine, such as Ollama.",
    concept="Configuration per environment",
)


@file_check(LOCALHOST_IN_CLIENT, suffixes=BROWSER_CODE, keywords=LOOPBACK_WORDS)
def loopback_addresses(project: Project, path: str) -> Iterator[Finding]:
    for address, location in requested_loopbacks(project, path):
        title = f"The browser calls `{address}`, which is the visitor's own machine"
        yield LOCALHOST_IN_CLIENT.finding(
            location,
            address,
            title=title,
            root=LOCALHOST_IN_CLIENT.finding(None, f"all of {address}", title=title),
            cause=f"`{address}` is written into the browser's code.",
        )
