"""Models, mail, file storage and other servers."""

from collections.abc import Iterable

from checkyourself.dataflow import texts
from checkyourself.dataflow.effects import OWN_CLIENT, PUBLIC_FILE, STORED_KEY, Action, Field
from checkyourself.dataflow.fields import as_field, fields_of, is_raw
from checkyourself.dataflow.models import Call, Does
from checkyourself.dataflow.shapes import arguments_of, data, name_of, primary, text, written
from checkyourself.dataflow.sources import holds_secret, request_value
from checkyourself.dataflow.state import Mode
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source, Taint
from checkyourself.dataflow.values import HOLE, UNKNOWN, Data, External, Request, Text, Value
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.checks import is_validator_name
from checkyourself.vocabulary.money import is_amount
from checkyourself.vocabulary.providers import is_model_provider
from checkyourself.vocabulary.words import Words, snake

FILES = "file storage"
# Findings' ids name no package for these.
_SCOPED_AT_A_REGISTRY = Regex(r"(?:npm:|jsr:|https?://.*/)@")
_HOST = Regex(r"https?://([^/?\0]+)")
_MODEL_API = Regex(
    r"api\.(?:openai|anthropic|groq|mistral|cohere|together|deepseek|perplexity|replicate|stability"
    r"|elevenlabs|assemblyai|deepgram|x|fireworks|runwayml|dev\.runwayml|lumalabs|heygen|d-id"
    r"|cerebras)\.(?:com|ai|xyz|io)|openrouter\.ai|generativelanguage\.|aiplatform\.googleapis"
    r"|fal\.run|ai\.gateway\.|openai\.azure|(?:api-inference|router)\.huggingface"
    r"|/chat/completions|vision\.googleapis|texttospeech\.googleapis"
)
_FREE_MODEL_CALL = Regex(r"localhost|127\.0\.0\.1|/models/?$|/status|/voices$")
_MESSAGE_API = Regex(
    r"api\.(?:resend|sendgrid|mailgun|eu\.mailgun|postmarkapp|brevo|sendinblue|twilio|mailjet"
    r"|telegram|mailersend)\.|fcm\.googleapis|onesignal\.com|exp\.host"
    r"|graph\.facebook\.com.*/messages|/(?:sms|message|messages)/send|/send-?(?:sms|text)\b"
)
_PAYMENT_API = Regex(
    r"(?i)paypal|stripe\.com|paystack|flutterwave|mercadopago|razorpay|mollie|lemonsqueezy"
    r"|paddle\.com|itunes\.apple\.com|storekit|androidpublisher|xendit|midtrans|safaricom|squareup"
    r"|asaas|coinbase|nowpayments|cashfree|phonepe|paytm|instamojo|chapa\.co|khalti|sslcommerz"
    r"|yookassa|tosspayments|yoco\.com|dodopayments|creem\.io|polar\.sh|monnify|pagseguro|adyen"
    r"|abacatepay|paymongo|revenuecat"
)
_PAYMENT_PATH = Regex(
    r"(?i)/(?:payments?|transactions?|charges?|checkouts?)/(?:\0/)?(?:verif|status|lookup)"
    r"|/verify[-_/]?(?:payment|transaction)|/payment[-_]?status|^https://[^\0]+/payments/\0+$"
)
_is_own_host = Regex(r"localhost|127\.0\.0\.1|/functions/v1/|/rest/v1/|^\0/api/").search
_is_return = Words("(?:return|callback|success|redirect|notify|notification|ipn|webhook)_?url")
_SIGN_IN = Regex(r"oauth|/auth/|/token$")
_PAYOUT = Regex(r"(?i)payout|transfer|refund")
_CONFIRMATION = Regex(r"(?i)verif|capture|status|query")
_CAPTCHA = Regex(r"siteverify|captcha")
_RECIPIENTS = frozenset(
    "to recipient recipients recipient_list to_emails token tokens topic number phone".split()
)
_is_key = Words("api_?key$ authorization$")
_is_prompt = Words("^(?:model|messages|prompt|inputs?|contents)")
_is_client_class = Words("^requests_session ^httpx_(?:async_)?client")
_READING = ("GET", "FETCH", "HEAD", "URLOPEN")


def _package(call: Call) -> str:
    return call.name.lstrip("?@").partition(".")[0].partition("/")[0]


def language_model(call: Call) -> Value | None:
    if call.interp.mode is Mode.SETUP:
        return None
    client = [field for given in arguments_of(call.receiver) for field in fields_of(given)]
    effect = call.interp.record(
        Action.LLM,
        _package(call),
        call.site,
        _stored_keys(client),
        _prompt(call.fields()),
        privileged=not _has_callers_key(client),
    )
    if isinstance(call.receiver, External) and _SCOPED_AT_A_REGISTRY.match(call.receiver.package):
        call.interp.revise(effect, effect._replace(known_as=""))
    if done := call.option("onFinish"):
        call.perhaps(done, data(Source.LLM))
    return data(Source.LLM)


def _prompt(given: Iterable[Field]) -> tuple[Field, ...]:
    """What a model is told, if stored rows are a part of that."""
    prompt = Field("prompt", frozenset(taint for field in given for taint in field.taints))
    return (prompt,) if prompt.tainted_by(Source.ROW) else ()


def _stored_keys(options: Iterable[Field]) -> tuple[Field, ...]:
    """A key from the database may be a customer's, who then pays for what they have published."""
    keys = (field for field in options if _is_key(field.name) and field.tainted_by(Source.ROW))
    return tuple(Field(STORED_KEY) for key in keys if not key.raw)[:1]


def _has_callers_key(options: Iterable[Field]) -> bool:
    """Whether the caller brings the key, and so pays for the call."""
    keys = [field for field in options if _is_key(field.name)]
    return bool(keys) and all(
        k.tainted_by(*CONTROLLED) and not k.tainted_by(Source.SETTING) for k in keys
    )


def message(call: Call) -> Value:
    return _sent(call, _package(call), call.fields())


def _sent(call: Call, service: str, fields: tuple[Field, ...]) -> Value:
    to = tuple(f for f in fields if not _RECIPIENTS.isdisjoint(f.name.lower().split(".")))
    call.interp.record(
        Action.MESSAGE, service, call.site, to, tuple(f for f in fields if f not in to)
    )
    return data(Source.REMOTE)


def fetch(call: Call) -> Value:
    verb_first = call.method == "request" and len(call.arguments) > 1 and call.argument(0).constant
    url = call.option("url") or call.argument(1 if verb_first else 0)
    if isinstance(primary(url), Request):
        return UNKNOWN
    address = texts.shown(url)
    host = found[1] if (found := _HOST.match(address)) else "another server"
    method = written(call.option("method") or text(call.method)).upper()
    if known := _known_service(call, url, host, method not in _READING):
        return known
    if _CAPTCHA.search(address):
        call.record(Action.RATE_LIMIT, host)
    else:
        keyed = (f for f in call.fields(1) if f.tainted_by(Source.SETTING) and _may_hold_key(f))
        place = Field("url", url.taints, address, is_raw(url))
        options = (
            Field("method", text=method),
            *keyed,
            *[Field(OWN_CLIENT)] * _is_own_client(call),
        )
        call.interp.record(Action.FETCH, host, call.site, (place,), options)
    # Another server that is shown the caller's token may be vouching for them.
    shown = (
        Taint(Source.DERIVED, t.name) for f in call.fields() for t in f.tainted_by(*FROM_CALLER)
    )
    return Data(taints=frozenset((Taint(Source.REMOTE), *shown)))


def _is_own_client(call: Call) -> bool:
    """A subclass of the library's client, or an agent that is named for vetting addresses."""
    agent = call.option("agent", "httpAgent", "httpsAgent", "dispatcher", "transport")
    if agent and is_validator_name(name_of(primary(agent))):
        return True
    client = call.receiver
    return isinstance(client, External) and not client.package and _is_client_class(client.name)


def _may_hold_key(field: Field) -> bool:
    return "header" in field.name or holds_secret(field.taints)


def _known_service(call: Call, url: Value, host: str, posts: bool) -> Value | None:
    """A model, mail or payment API that is called without its SDK."""
    address = texts.shown(url)
    sent = tuple(fields_of(call.option("body", "json", "data") or call.argument(1)))
    keys = (t.name for field in call.fields() for t in field.tainted_by(Source.SETTING))
    prompts = any(_is_prompt(field.name) for field in sent)
    is_model = _MODEL_API.search(address) or (prompts and any(map(is_model_provider, keys)))
    if posts and is_model and not _FREE_MODEL_CALL.search(address):
        is_ours = not _has_callers_key(call.fields(1))
        call.interp.record(Action.LLM, host, call.site, (), _prompt(sent), is_ours)
        return data(Source.LLM)
    if posts and _MESSAGE_API.search(address):
        return _sent(call, host, sent)
    settings = " ".join(taint.name for taint in url.taints if taint.source is Source.SETTING)
    is_provider = _PAYMENT_API.search(address + settings) or _acts_as_provider(call, url, sent)
    if not is_provider or _SIGN_IN.search(address):
        return None
    confirms = not posts or _CONFIRMATION.search(address)
    is_billing = _PAYOUT.search(address)
    action = Action.CONFIRM if confirms else Action.BILLING if is_billing else Action.CHARGE
    call.interp.record(action, host, call.site, (as_field("id", url),), sent)
    return data(Source.PROVIDER, host)


def _acts_as_provider(call: Call, url: Value, sent: tuple[Field, ...]) -> bool:
    """With the server's key, it asks for a sum to be paid or how a payment went."""
    given = (*call.fields(1), *(as_field("client", one) for one in arguments_of(call.receiver)))
    keys = [taint.name for field in given for taint in field.tainted_by(Source.SETTING)]
    if is_raw(url) and url.comes_from(*CONTROLLED):
        return False
    if any(map(_PAYMENT_API.search, keys)):
        return True
    address = texts.shown(url)
    if not any(holds_secret(field.taints) for field in given) or _is_own_host(address):
        return False
    asks = any(is_amount(f.column) for f in sent) and any(_is_return(f.column) for f in sent)
    return asks or bool(_PAYMENT_PATH.search(address))


def upload(call: Call) -> Value:
    name = call.option("Key", "public_id", "name", "filename") or call.argument(0)
    content = call.option("Body") or call.argument(1 if call.method != "upload" else 0)
    kind = call.option("ContentType", "contentType") or Text(HOLE)
    fields = as_field("name", name), as_field("content", content), as_field("type", kind)
    public = (Field(PUBLIC_FILE),) * _is_public(call)
    call.interp.record(Action.UPLOAD, "storage", call.site, (), (*fields, *public))
    return UNKNOWN


def _is_public(call: Call) -> bool:
    """Cloudinary serves a file to anyone unless it is given another type of delivery."""
    if _package(call) == "cloudinary":
        options = (field.name for field in call.fields(1))
        return {"type", "access_mode", "access_control", "upload_preset", "*"}.isdisjoint(options)
    return written(call.option("access", "ACL") or call.pick("ExtraArgs.ACL")).startswith("public")


def upload_to_file(call: Call) -> Value:
    """Cloud Storage names the file in one call, and fills it in the next."""
    name = next(iter(arguments_of(call.receiver)), UNKNOWN)
    call.record(Action.UPLOAD, "storage", name=name, content=call.argument(0))
    return UNKNOWN


def remove(call: Call) -> Value:
    call.interp.record(
        Action.DELETE,
        FILES,
        call.site,
        (as_field("name", call.option("Key", "Delete") or call.argument(0)),),
    )
    return UNKNOWN


def limit(call: Call) -> Value:
    call.record(Action.RATE_LIMIT)
    return data(Source.REMOTE)


def presigned_upload(call: Call, name: Value | None = None) -> Value:
    """Whoever is given the address uploads what they like, under the name that was signed."""
    kind = call.option("ContentType") or call.pick("Params.ContentType") or Text(HOLE)
    name = name or call.pick("Key|Params.Key|1") or UNKNOWN
    fields = (
        as_field("name", name),
        as_field("content", request_value("file")),
        as_field("type", kind),
    )
    return call.store(Action.UPLOAD, "storage", (), fields)


def presigned(call: Call) -> Value:
    """An address for the operation that the first argument names, as in "put_object"."""
    verb = snake(written(call.pick("ClientMethod|0")))
    if verb.startswith(("put", "upload")):
        return presigned_upload(call, call.pick("Key|Params.Key|1.Key"))
    action = Action.DELETE if verb.startswith("delete") else Action.READ
    return Does(action, named=FILES, keys="name=Key|Params.Key")(call)
