"""An error tracker."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import Bugsnag from '@bugsnag/js'",
    Model("**", externals.harmless, "Bugsnag.notify(input)", "!opaque !gives:opaque"),
    Middleware("**", Admits.ANYONE, "Bugsnag.getPlugin('express').requestHandler", "!guard"),
)
