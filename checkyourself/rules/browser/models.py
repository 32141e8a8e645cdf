"""Calls to a paid model that the browser makes with the app's own key."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from checkyourself.access.browser.code import BROWSER_CODE, is_live, source_showing
from checkyourself.access.browser.nodes import (
    STRINGS,
    arguments_of,
    call_of,
    holder_of,
    literal_of,
    parts_of,
    text_of,
)
from checkyourself.access.browser.values import Value, environment_name, origins
from checkyourself.languages.syntax import Source
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.project.stack import technologies
from checkyourself.rules.browser.bundled import is_bundled, without_source_line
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

_CLIENTS = {
    name: provider
    for provider, names in {
        "OpenAI": "OpenAI AzureOpenAI ChatOpenAI createOpenAI",
        "Anthropic": "Anthropic ChatAnthropic createAnthropic",
        "Gemini": "GoogleGenAI GoogleGenerativeAI ChatGoogleGenerativeAI createGoogleGenerativeAI",
        "Groq": "Groq ChatGroq createGroq",
        "OpenRouter": "OpenRouter createOpenRouter",
        "Mistral": "Mistral",
        "Cohere": "CohereClient CohereClientV2",
        "Hugging Face": "HfInference InferenceClient",
        "ElevenLabs": "ElevenLabsClient",
        "Replicate": "Replicate",
    }.items()
    for name in names.split()
}
_HOSTS = {
    "api.openai.com": "OpenAI",
    ".openai.azure.com": "OpenAI",
    "api.anthropic.com": "Anthropic",
    "generativelanguage.googleapis.com": "Gemini",
    "api.groq.com": "Groq",
    "openrouter.ai/api": "OpenRouter",
    "api.mistral.ai": "Mistral",
    "api.cohere.": "Cohere",
    "api.deepseek.com": "DeepSeek",
    "api.perplexity.ai": "Perplexity",
    "api.together.": "Together",
    "api.x.ai": "xAI",
    "api-inference.huggingface.co": "Hugging Face",
    "router.huggingface.co": "Hugging Face",
    "api.elevenlabs.io": "ElevenLabs",
    "api.replicate.com": "Replicate",
    "api.stability.ai": "Stability",
    "api.deepgram.com": "Deepgram",
    "api.assemblyai.com": "AssemblyAI",
}
_SIGNS = (*(f"{name}(" for name in _CLIENTS), *_HOSTS)
_SIGN = Regex("|".join(_SIGNS).replace("(", r"\(").encode(), linear=True)
_KEY_MARKS = ("Bearer ", "Token ", "key=", "api-key", "API-Key")
_KEY_LITERAL = Regex(
    r"(?i)(?!.*(?:your|here|xxx|example|placeholder))(?=.*[a-z\d]{16})(?=.*\d)[\w.-]{20,}"
)
_OTHER_SERVICE = Regex(r"(?i)supabase|anon|publishable|firebase|maps|youtube|weather|_url")


@file_check(LLM_CALL_FROM_BROWSER, suffixes=BROWSER_CODE, keywords=Keywords(*_SIGNS))
def model_calls(project: Project, path: str) -> Iterator[Finding]:
    source = source_showing(project, path, _SIGN)
    if source is None:
        return
    for provider, node, key in (*_clients(project, source), *_requests(project, source)):
        if is_live(project, source, node):
            name = key if key.startswith("`") else "the key"
            finding = LLM_CALL_FROM_BROWSER.finding(
                source.locate(node),
                provider,
                title=f"The browser calls {provider} with your key",
                risk=f"Any visitor can copy {name} from the page and run up your bill.",
                cause=f"The calls to {provider} are made in the browser.",
            )
            yield finding if key == name else without_source_line(finding, key)


def _clients(project: Project, source: Source) -> Iterator[tuple[str, Node, str]]:
    """Each SDK client that is made with the app's key: its provider, its place and the key."""
    for node in source.nodes_at(_CLIENTS):
        call = call_of(node)
        if call and text_of(node) in _CLIENTS and (given := arguments_of(call)):
            ways = ((), ("apiKey",), ("auth",), ("token",), ("openAIApiKey",))
            if key := _own_key(project, (Value(source, given[0], keys) for keys in ways)):
                yield _CLIENTS[text_of(node)], call, key


def _requests(project: Project, source: Source) -> Iterator[tuple[str, Node, str]]:
    """Each provider's address, in a file that sends the app's key."""
    addresses = [
        (provider, node)
        for host, provider in _HOSTS.items()
        for node in source.nodes_at([host])
        if node.type == "string_fragment"
    ]
    sent = (Value(source, node) for node in _sent_keys(source))
    if addresses and (key := _own_key(project, sent)):
        yield from ((provider, node, key) for provider, node in addresses)


def _sent_keys(source: Source) -> Iterator[Node]:
    """What follows `Bearer` or `key=`, and the value of a key header."""
    for mark in source.nodes_at(_KEY_MARKS):
        string = mark.parent
        holder = holder_of(string) if string and string.type in STRINGS else None
        after = mark.next_named_sibling
        if after and after.type == "template_substitution":
            yield after
        elif holder and holder.type in ("pair", "binary_expression"):
            yield parts_of(holder)[-1]


def _own_key(project: Project, candidates: Iterable[Value]) -> str:
    """The app's key, or its variable's name in backticks. Empty if it may be the user's."""
    # Where pages are rendered on a server, a key that arrives as an argument is a server's.
    callers = {"Next.js", "Nuxt", "SvelteKit"}.isdisjoint(technologies(project, "server"))
    for candidate in candidates:
        for origin in origins(project, candidate, callers=callers):
            name = environment_name(origin)
            if name and is_bundled(project, name) and not _OTHER_SERVICE.search(name):
                return f"`{name}`"
            written = (literal_of(origin.node) or "").removeprefix("Bearer ")
            if _KEY_LITERAL.fullmatch(written):
                return written
    return ""
