"""Flask's API, for asyncio."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers
from checkyourself.libraries.pypi import flask

LIBRARY = Library(
    "import quart as flask",
    Model("{,*.}Quart", routers.Makes("Flask"), "flask.Quart('a')", "gives:Router"),
    *flask.LIBRARY.models,
)
