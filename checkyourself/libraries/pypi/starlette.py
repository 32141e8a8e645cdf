"""The toolkit under FastAPI."""

from checkyourself.dataflow import authorisation
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.guards import SIGNED_IN, UNCONFIRMED, UNGUARDED, GuardKind, guard
from checkyourself.dataflow.lattice import condition
from checkyourself.dataflow.models import Admits, Call, Library, Middleware, Model
from checkyourself.dataflow.values import TRUE, List, Value
from checkyourself.libraries import builtins, responses, settings, sinks


def _has_scopes(call: Call) -> Value:
    """Only a backend that has authenticated the caller grants any."""
    asked = call.argument(1)
    if isinstance(asked, List) and not asked.items:
        return TRUE
    call.record(Action.GUARD)
    scopes = authorisation.labels_in((asked,))
    return condition(
        SIGNED_IN.plus(guard(GuardKind.PERMISSION, *scopes)) if scopes else UNCONFIRMED, UNGUARDED
    )


LIBRARY = Library(
    "from starlette import authentication, background, config, exceptions, middleware, responses",
    Model(
        "**.FileResponse",
        sinks.reaching(Action.FILE),
        "responses.FileResponse(input.path)",
        "file text=input",
    ),
    Model(
        "**.RedirectResponse",
        responses.redirect,
        "responses.RedirectResponse('/login')",
        "gives:Response",
    ),
    Model(
        "**.{,JSON,HTML,PlainText,Streaming}Response **.HTTPException",
        responses.respond,
        "exceptions.HTTPException(401)",
        "gives:Response",
    ),
    Model(
        "**.{add_task,run_in_threadpool}",
        builtins.later,
        "background.BackgroundTasks().add_task(lambda code: eval(code), input.code)",
        "eval text=input",
    ),
    Model(
        "authentication.has_required_scope",
        _has_scopes,
        "authentication.has_required_scope(request, ['orders'])",
        "if:sign-in",
    ),
    Model("config.Config", settings.named, "config.Config('.env')('KEY')", "gives:setting"),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "middleware.gzip.GZipMiddleware", "!guard"),
)
