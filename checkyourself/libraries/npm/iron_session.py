"""Sessions in sealed cookies."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals, sessions

LIBRARY = Library(
    "import { getIronSession, unsealData } from 'iron-session'",
    Model(
        "getIronSession", sessions.container, "(await getIronSession(request)).user", "if:sign-in"
    ),
    Model(
        "sealData",
        externals.plain,
        "(await import('iron-session')).sealData(input, { password: process.env.SEAL_KEY })",
        "!opaque",
    ),
    Model("unsealData", sessions.unsealed, "unsealData(input.token, {})", "passed:token"),
)
