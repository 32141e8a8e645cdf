"""React Router's responses."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import responses, sessions

LIBRARY = Library(
    "import { createCookieSessionStorage, data, redirect } from 'react-router'",
    Model("json data", responses.respond, "data({}, { status: 401 })", "gives:Response"),
    Model(
        "create*SessionStorage.getSession",
        sessions.container,
        "createCookieSessionStorage({}).getSession(input.cookie)",
        "gives:Session !if:sign-in",
    ),
    Model("redirect redirectDocument", responses.redirect, "redirect('/login')", "gives:Response"),
)
