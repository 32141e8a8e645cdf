"""Background tasks."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import celery",
    Middleware("**", Admits.ANYONE, "celery.shared_task", "!guard"),
)
