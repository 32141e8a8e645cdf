"""Cloud Functions for Firebase."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.dataflow.sources import setting
from checkyourself.libraries import externals, routers, settings

LIBRARY = Library(
    "import * as functions from 'firebase-functions'\nimport { defineSecret } from "
    "'firebase-functions/params'",
    Model(
        "**.on{Call,Request}",
        routers.cloud_function,
        "functions.https.onCall(() => null)",
        "gives:Wrapped",
    ),
    Model("**.config", lambda _: setting("config"), "functions.config()", "gives:setting"),
    Model("**.define{Secret,String}", settings.named, "defineSecret('KEY')", "gives:setting"),
    Model(
        "**.logger.*", externals.harmless, "functions.logger.info(input)", "!opaque !gives:opaque"
    ),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "functions.https.onCall", "!guard"),
)
