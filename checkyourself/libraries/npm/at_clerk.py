"""Clerk."""

from checkyourself.dataflow.models import Admits, Call, Library, Middleware, Model
from checkyourself.dataflow.shapes import arguments_of, called
from checkyourself.dataflow.values import External, Value
from checkyourself.libraries import routes, sessions


def _route_matcher(call: Call) -> Value:
    """The first call is given the patterns, and the second a request."""
    if isinstance(call.receiver, External) and call.receiver.site:
        return routes.run_matcher(call)
    return called(call.name, arguments_of(routes.matcher(call)), call.site)


LIBRARY = Library(
    "import { auth, clerkClient, clerkMiddleware, createRouteMatcher, currentUser, "
    "verifyToken } from '@clerk/nextjs/server'\nimport { requireAuth } from "
    "'@clerk/express'",
    Model("**.{auth,getAuth}", sessions.container, "auth()", "gives:Session !if:sign-in"),
    Model("**.currentUser", sessions.read, "currentUser()", "if:sign-in", is_async=True),
    Model(
        "**.auth.protect **.verifyToken",
        sessions.require,
        "auth.protect()",
        "passed:sign-in",
        is_async=True,
    ),
    Model(
        "**.{clerkClient,createClerkClient}.users.{delete,update,create,ban,getUserList}*",
        sessions.account,
        "(await clerkClient()).users.deleteUser(input.id)",
        "account user_id=input",
    ),
    Model(
        "**.createRouteMatcher",
        _route_matcher,
        "createRouteMatcher(['/admin(.*)'])(request)",
        "value-test pattern",
    ),
    Middleware(
        "**.{requireAuth,ClerkExpressRequireAuth}",
        Admits.SIGNED_IN,
        "requireAuth()",
        "passed:sign-in",
    ),
    Middleware(
        "**.{clerkMiddleware,ClerkExpressWithAuth}", Admits.ANYONE, "clerkMiddleware()", "!guard"
    ),
)
