"""Calls to a paid model that the browser makes with the app's own key."""

from collections.abc import Iterator

from checkyourself.access.browser.liveness import BROWSER_CODE
from checkyourself.access.browser.models import MODEL_WORDS, model_calls
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.browser.secrecy import without_source_line
from checkyourself.rules.checks import file_check

LLM_CALL_FROM_BROWSER = Rule(
    id="llm-call-from-browser",
    title="The browser calls an AI model with your key",
    severity=Severity.P1,
    surface="S19",
    risk="Any visitor can copy the key from the page and run up your bill.",
    fix="Move the call to a server function that checks who is asking, keep the key there, and "
    "replace the key at its provider.",
    verify="The browser's network tab shows no request to the provider, and the built files do "
    "not hold the key.",
    fires_on="A model's SDK or address in code that ships to the browser, with a key that is "
    "written in the code or bundled from the environment.",
    quiet_on="A key that the user types in. Server code, server actions and code that no page "
    "loads.",
    concept="Keeping paid API calls on the server",
    meets_secrets=True,
)


@file_check(LLM_CALL_FROM_BROWSER, suffixes=BROWSER_CODE, keywords=MODEL_WORDS)
def calls_with_own_key(project: Project, path: str) -> Iterator[Finding]:
    for provider, location, key in model_calls(project, path):
        name = f"`{key.variable}`" if key.variable else "the key"
        finding = LLM_CALL_FROM_BROWSER.finding(
            location,
            provider,
            title=f"The browser calls {provider} with your key",
            risk=f"Any visitor can copy {name} from the page and run up your bill.",
            cause=f"The calls to {provider} are made in the browser.",
        )
        yield finding if key.variable else without_source_line(finding, key.written)
