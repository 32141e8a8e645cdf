"""APIs for Flask."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "from apiflask import APIFlask",
    Model("{,*.}API{Flask,Blueprint}", routers.Makes("Flask"), "APIFlask('a')", "gives:Router"),
)
