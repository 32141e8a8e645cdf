"""APIs for Flask."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "from flask_openapi3 import APIBlueprint",
    Model("{,*.}APIBlueprint", routers.Makes("Flask"), "APIBlueprint('a', 'a')", "gives:Router"),
)
