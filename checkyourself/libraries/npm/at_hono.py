"""Hono's other packages."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import builtins, routers, schemas

LIBRARY = Library(
    "import { otel } from '@hono/otel'\nimport { OpenAPIHono, createRoute } from "
    "'@hono/zod-openapi'",
    Model("**.{Hono,OpenAPIHono}", routers.Makes("Hono"), "new OpenAPIHono()", "gives:Router"),
    Model("createRoute", builtins.unchanged, "createRoute(input)", "gives:input"),
    Model(
        "z.**", schemas.builder, "(await import('@hono/zod-openapi')).z.string()", "gives:Schema"
    ),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "otel()", "!guard"),
)
