"""Next.js: its request, its responses, and the calls that end a request."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.dataflow.values import Response
from checkyourself.libraries import builtins, requests, responses

LIBRARY = Library(
    "import { headers, cookies } from 'next/headers'\nimport { redirect } from "
    "'next/navigation'\nimport { NextResponse, after } from 'next/server'",
    Model("headers.headers", requests.part("headers"), "headers()", "gives:input"),
    Model("headers.cookies", requests.part("cookies"), "cookies()", "gives:input"),
    Model(
        "navigation.{redirect,permanentRedirect,notFound,forbidden,unauthorized}",
        responses.throw,
        "redirect('/login')",
        "throws",
    ),
    Model(
        "server.NextResponse.{next,rewrite}",
        lambda _: Response("next"),
        "NextResponse.next()",
        "gives:Response",
    ),
    Model(
        "server.NextResponse.redirect",
        responses.redirect,
        "NextResponse.redirect('/login')",
        "gives:Response",
    ),
    Model(
        "cache.unstable_cache",
        builtins.unchanged,
        "(await import('next/cache')).unstable_cache((id) => id)(input.id)",
        "gives:input",
    ),
    Model(
        "server.NextResponse{,.json} og.ImageResponse",
        responses.respond,
        "NextResponse.json({})",
        "gives:Response",
    ),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "after", "!guard"),
)
