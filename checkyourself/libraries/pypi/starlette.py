"""The toolkit under FastAPI."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import builtins, responses, settings, sinks

LIBRARY = Library(
    "from starlette import background, config, exceptions, middleware, responses",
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
    Model("config.Config", settings.named, "config.Config('.env')('KEY')", "gives:setting"),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "middleware.gzip.GZipMiddleware", "!guard"),
)
