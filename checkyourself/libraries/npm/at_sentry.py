"""An error tracker."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import * as Sentry from '@sentry/node'",
    Model("**", externals.harmless, "Sentry.setUser(user)", "!opaque !gives:opaque"),
    Middleware("**", Admits.ANYONE, "Sentry.wrapApiHandlerWithSentry", "!guard"),
)
