"""Environment variables and other settings."""

from checkyourself.dataflow.effects import IN_DEVELOPMENT, OPTIONAL, UNPROVEN, Origin, Source
from checkyourself.dataflow.values import Kind, Value, condition
from checkyourself.libraries.call import Call, Meaning
from checkyourself.vocabulary import words

_HOLDERS = (
    *("process.env", "import.meta.env", "Bun.env", "os.environ", ".createEnv", ".cleanEnv"),
    *("django.conf.settings", "current_app.config", "?env", "?settings", "?config", ".env"),
    *("$env/static/private", "$env/static/public", "useRuntimeConfig", "astro:env/server"),
)
_is_checked_secret = words.Words(
    "secret token key password webhook cron hmac signing signature auth authentication"
)
_is_connection = words.Words("(?:database|mongo|mongodb|postgres|redis)_ur[il]")
_is_password = words.Words("pw passwd passcode admin_pwd")
_is_public = words.Words("public anon publishable url")
_is_stage = words.Words(
    "^(?:node|app|flask|vercel|deno|next_public_vercel)_env$ ^env(?:ironment)?$ ^mode$ ^stage$"
)
_is_development_flag = words.Words(
    "^(?:flask_|django_)?debug$ ^dev(?:_mode)?$ ^testing$ ^is_(?:dev|test|local) e2e"
)
_is_production_flag = words.Words("^(?:is_)?prod(?:uction)?$")
# Flags that a framework sets for itself.
FLAGS = frozenset(
    "$app/environment.dev import.meta.dev process.dev flask.current_app.debug".split()
)
_DEVELOPMENT = ("development", "dev", "local", "test", "testing", "preview")


def holds_settings(name: str) -> bool:
    return name.endswith(_HOLDERS)


def setting(name: str) -> Value:
    """A check that is skipped while a secret is unset is still an optional check."""
    if_true = IN_DEVELOPMENT if _is_development_flag(name) else UNPROVEN
    if_false = OPTIONAL if _is_checked_secret(name) else UNPROVEN
    if _is_production_flag(name):
        if_false = IN_DEVELOPMENT
    origins = frozenset((Origin(Source.SETTING, name),))
    return Value(Kind.SETTING, name, origins, if_true=if_true, if_false=if_false)


def is_secret(name: str) -> bool:
    named = words.is_secret_name(name) or _is_password(name)
    return (named and not _is_public(name)) or _is_connection(name)


def equals(value: Value, text: str) -> Value:
    if _is_stage(value.text) and text in ("production", "prod"):
        return condition(UNPROVEN, IN_DEVELOPMENT, value.origins)
    if _is_stage(value.text) and text in _DEVELOPMENT:
        return condition(IN_DEVELOPMENT, UNPROVEN, value.origins)
    enabled = text.lower() in ("true", "1")
    # A switch that an operator must turn on, such as SKIP_AUTH, makes a check optional.
    return condition(
        (value.if_true | OPTIONAL) if enabled and _is_bypass(value.text) else UNPROVEN,
        UNPROVEN,
        value.origins,
    )


_is_bypass = words.Words("skip bypass disabled? debug dev testing test e2e mock demo")


def _named(call: Call) -> Value | None:
    name = call.argument(0).constant
    return setting(name) if name and not name.startswith(".") else None


MEANINGS: tuple[Meaning, ...] = (
    (r"(?:env|environ|[cC]onfig(?:Service)?)\.get(?:OrThrow)?$|(?:^|\.)getenv$", _named),
    (
        r"^decouple\.config$|^starlette\.config\.Config$|^environ\.Env|\.define(?:Secret|String)$",
        _named,
    ),
)
