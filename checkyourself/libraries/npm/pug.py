"""Templates that can run code."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import pug from 'pug'",
    Model("render", sinks.reaching(Action.EVAL), "pug.render(input.template)", "eval text=input"),
)
