"""Settings."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import settings

LIBRARY = Library(
    "from decouple import config",
    Model("config", settings.named, "config('KEY')", "gives:setting"),
)
