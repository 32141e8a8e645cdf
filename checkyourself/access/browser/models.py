"""Calls to a paid model that browser code makes with the app's own key."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from checkyourself.access.browser.liveness import is_live, may_reach_browser
from checkyourself.access.wording import screens_of
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.bundling import is_bundled
from checkyourself.frameworks.flows import environment_name, origins
from checkyourself.languages.browser import ships_to_browser
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import calls_named, mentions
from checkyourself.languages.shapes import argument, literal_of, string_around
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.project.stack import technologies
from checkyourself.vocabulary.secrets import is_other_service, is_written_key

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
MODEL_WORDS = Keywords(*(name + end for name in _CLIENTS for end in ("(", " as ")), *_HOSTS)
_HOST = Regex("|".join(_HOSTS).replace(".", r"\.").encode(), linear=True)
_KEY_MARK = Regex(rb"Bearer |Token |key=|(?i:api-key)", linear=True)
_KEY_OPTIONS = ((), ("apiKey",), ("auth",), ("token",), ("openAIApiKey",))


class OwnKey(NamedTuple):
    # The environment variable that holds it or, if there is none, the key as it is written.
    variable: str = ""
    written: str = ""


class ModelCall(NamedTuple):
    provider: str
    location: Location
    key: OwnKey


def model_calls(project: Project, path: str) -> Iterator[ModelCall]:
    if may_reach_browser(project, path) and ships_to_browser(project, path):
        for provider, code, key in (*_clients(project, path), *_requests(project, path)):
            if is_live(code):
                yield ModelCall(provider, code.location, key)


def _clients(project: Project, path: str) -> Iterator[tuple[str, Cursor, OwnKey]]:
    for name, call in calls_named(project, path, _CLIENTS):
        options = argument(call, 0)
        if options and (key := _own_key(Value(options, keys) for keys in _KEY_OPTIONS)):
            yield _CLIENTS[name], call, key


def _requests(project: Project, path: str) -> Iterator[tuple[str, Cursor, OwnKey]]:
    """Each provider's address, where its file or one that uses it sends the app's key."""
    keys: dict[tuple[str, ...], OwnKey | None] = {}
    for address in mentions(project, path, _HOST):
        paths = tuple(screens_of(address) if address.op is Op.TEXT else ())
        if paths not in keys:
            keys[paths] = _own_key(Value(key) for at in paths for key in _sent_keys(project, at))
        if key := keys[paths]:
            yield from (
                (name, address, key) for host, name in _HOSTS.items() if host in address.text
            )


def _sent_keys(project: Project, path: str) -> Iterator[Cursor]:
    """What follows `Bearer` or `key=`, and the value of a key header."""
    for mark in mentions(project, path, _KEY_MARK):
        string = string_around(mark)
        if mark.op is Op.FIELD:
            yield mark.part(0)
        elif string != mark and mark.index + 1 < len(string.node.parts):
            yield string.part(mark.index + 1)
        elif holder := string.holder(Op.FIELD, Op.ARITHMETIC):
            yield holder.part(-1)


def _own_key(candidates: Iterable[Value]) -> OwnKey | None:
    """None if the key may be the user's."""
    for candidate in candidates:
        project = candidate.code.project
        # Where pages are rendered on a server, a key that arrives as an argument may be a server's.
        renders = not {"Next.js", "Nuxt", "SvelteKit"}.isdisjoint(technologies(project, "server"))
        for origin in origins(candidate):
            name = environment_name(origin)
            written = (literal_of(origin.code) or "").removeprefix("Bearer ")
            is_own = (
                is_bundled(project, name) and not is_other_service(name)
                if name
                else is_written_key(written)
            )
            if is_own and (not renders or all(is_live(step.code) for step in origin.trail())):
                return OwnKey(name, written)
    return None
