"""The names of providers and services, and the words that tell whose key a setting holds."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words

_LARGE_MODEL = Regex(r"(?i)gpt-[4-9]|^o[1-9]|opus|sonnet|-pro\b|dall-e|gpt-image|sora|veo")
_SMALL_MODEL = Regex(r"(?i)\b(?:mini|nano|lite|free)\b")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


MODEL_PROVIDERS = (
    *("openai", "anthropic", "claude", "gemini", "googleai", "genai", "generativeai", "groq"),
    *("openrouter", "deepseek", "mistral", "cohere", "perplexity", "replicate", "huggingface"),
    *("elevenlabs", "together", "fireworks", "stability", "deepgram", "assemblyai", "chatgpt"),
)
MODEL_WORDS = _set("llm gpt xai grok hf fal")
# In a host, a package or a key's name: the service bills each call.
is_model_provider = Words(*MODEL_PROVIDERS, "lovable hugging_face eleven_labs open_ai fal xai")
is_metered = Words(
    *MODEL_PROVIDERS,
    r"fal remove_?bg clipdrop photoroom leonardo ideogram kling\w* suno tavus murf play_?ht sarvam "
    r"ocr\w* mindee textract rekognition polly translate deepl firecrawl serp_?api serper tavily "
    r"exa apify scrap(?:er|ing)\w* browserless rapid_?api maps_googleapis "
    r"places geocod\w+ vonage msg91 termii",
)
# Every key of these providers is a server's.
SERVER_PROVIDERS = _set(
    "resend sendgrid mailgun postmark brevo mailchimp twilio airtable notion pinecone telegram bot "
    "github slack"
)
PRIVILEGED = _set("secret private admin master role signing")
is_key = Words("(?:key|secret|token|password)$")
is_for_servers = Words(*MODEL_PROVIDERS, *sorted(SERVER_PROVIDERS | PRIVILEGED))
# In an address at a metered service: its answer lets a browser go on spending.
opens_session = Words("signed_url token sessions?")
HARMLESS = _set(
    "anon publishable site analytics ga measurement demo test sandbox preview enable enabled "
    "disable disabled allow show hide has is use require reset forgot change"
)
DATABASES = _set("postgres neon mysql mongo mongodb redis")
FIREBASE_KEY = ("firebase", "api", "key")

# With no address beside it, such a password may be for a container on the same machine.
LOCAL_SERVICES = frozenset(
    "db database postgres postgresql pg pgpassword pgadmin mysql mariadb mongo mongodb redis "
    "rabbitmq minio grafana".split()
)
HOSTED = frozenset("prod production supabase neon rds atlas railway planetscale upstash".split())
ISSUED = (("api", "key"), ("api", "token"), ("access", "token"), ("client", "secret"))

is_named_public = Words("public_(?:assets?|files?|images?|media|static) cdn")

# Images whose job needs the host, and Terraform providers that host nothing.
HOST_TOOLS = frozenset(
    "traefik nginx-proxy acme-companion caddy-docker-proxy watchtower portainer portainer-ce "
    "cadvisor node-exporter promtail alloy vector dozzle autoheal netdata agent".split()
)
HOST_NOTHING = frozenset("random null local time tls archive terraform template".split())


def is_costly_model(name: str) -> bool:
    """A provider's large text model, or one that makes pictures or video."""
    return bool(_LARGE_MODEL.search(name)) and not _SMALL_MODEL.search(name)
