"""Settings, through django-environ."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import settings

LIBRARY = Library(
    "import environ",
    Model("Env.**", settings.named, "environ.Env()('KEY')", "gives:setting"),
)
