"""Hono's routers, helpers and middleware."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.dataflow.shapes import list_of
from checkyourself.libraries import builtins, minting, requests, routers, sessions

LIBRARY = Library(
    "import { every } from 'hono/combine'\nimport { getCookie, getSignedCookie } from "
    "'hono/cookie'\nimport { etag } from 'hono/etag'\nimport { jwt, verify, decode } "
    "from 'hono/jwt'\nimport { Hono } from 'hono'\nimport { some } from 'hono/combine'\n"
    "import { createFactory, createMiddleware } from 'hono/factory'",
    Model("**.{Hono,createApp}", routers.Makes("Hono"), "new Hono()", "gives:Router"),
    Model(
        "combine.{some,except}", routers.kept, "some(first, second)", "gives:External !gives:opaque"
    ),
    Model(
        "factory.**.createMiddleware",
        builtins.unchanged,
        "createMiddleware(input.id)",
        "gives:input",
    ),
    Model(
        "factory.**.createHandlers",
        lambda call: list_of(call.arguments),
        "createFactory().createHandlers(etag())",
        "gives:List",
    ),
    Model("combine.every", lambda call: list_of(call.arguments), "every(etag())", "gives:List"),
    Model("cookie.getCookie", requests.part("cookies"), "getCookie(request, 'id')", "gives:input"),
    Model(
        "cookie.getSignedCookie",
        sessions.read,
        "getSignedCookie(request, key, 'id')",
        "if:sign-in !passed:sign-in",
    ),
    Model(
        "jwt.verify", sessions.require, "verify(input.token, key)", "passed:sign-in", is_async=True
    ),
    Model("jwt.decode", sessions.decode, "decode(input.token)", "unverified-token"),
    Middleware(
        "jwt.jwt jwk.jwk basic-auth.basicAuth bearer-auth.bearerAuth",
        Admits.SIGNED_IN,
        "jwt({ secret })",
        "passed:sign-in",
    ),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "etag()", "!guard"),
    Model(
        "cookie.setCookie",
        minting.cookie,
        "(await import('hono/cookie')).setCookie(request, 'id', user.id)",
        "hand-over id=session",
    ),
    Model(
        "jwt.sign", minting.signed, "(await import('hono/jwt')).sign(input, key)", "gives:minted"
    ),
)
