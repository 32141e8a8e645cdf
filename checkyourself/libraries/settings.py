"""Environment variables and other settings."""

from checkyourself.dataflow.models import Call, Model
from checkyourself.dataflow.sources import setting
from checkyourself.dataflow.values import Value

_HOLDERS = (
    *("process.env", "import.meta.env", "Bun.env", "os.environ", ".createEnv", ".cleanEnv"),
    *("django.conf.settings", "current_app.config", "?env", "?settings", "?config", ".env"),
    *("$env/static/private", "$env/static/public", "useRuntimeConfig", "astro:env/server"),
)
# Flags that a framework sets for itself.
FLAGS = frozenset(
    "$app/environment.dev import.meta.dev process.dev flask.current_app.debug".split()
)


def holds_settings(name: str) -> bool:
    return name.endswith(_HOLDERS)


def _named(call: Call) -> Value | None:
    name = call.argument(0).constant
    return setting(name) if name and not name.startswith(".") else None


MODELS: tuple[Model, ...] = (
    (r"(?:env|environ|[cC]onfig(?:Service)?)\.get(?:OrThrow)?$|(?:^|\.)getenv$", _named),
    (
        r"^decouple\.config$|^starlette\.config\.Config$|^environ\.Env|\.define(?:Secret|String)$",
        _named,
    ),
)
