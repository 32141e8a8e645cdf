"""Sessions in sealed cookies."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { getIronSession, unsealData } from 'iron-session'",
    Model(
        "getIronSession",
        sessions.read,
        "(await getIronSession(request)).user",
        "if:sign-in !passed:sign-in",
    ),
    Model("unsealData", sessions.unsealed, "unsealData(input.token, {})", "passed:token"),
)
