"""FastAPI's routers, dependencies, responses and tasks."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import builtins, responses, routers, sinks

LIBRARY = Library(
    "from fastapi import BackgroundTasks, HTTPException, middleware, responses\nfrom "
    "fastapi import APIRouter, Depends",
    Model("{,*.}{FastAPI,APIRouter}", routers.Makes("FastAPI"), "APIRouter()", "gives:Router"),
    Model("**.{Depends,Security}", routers.kept, "Depends(check)", "gives:External !gives:opaque"),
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
        "**.{,JSON,ORJSON,HTML,PlainText,Streaming}Response **.HTTPException",
        responses.respond,
        "HTTPException(401)",
        "gives:Response",
    ),
    Model(
        "**.{add_task,run_in_threadpool}",
        builtins.later,
        "BackgroundTasks().add_task(lambda code: eval(code), input.code)",
        "eval text=input",
    ),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "middleware.gzip.GZipMiddleware", "!guard"),
)
