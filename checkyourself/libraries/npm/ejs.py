"""Templates that can run code."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import ejs from 'ejs'",
    Model("render", sinks.reaching(Action.EVAL), "ejs.render(input.template)", "eval text=input"),
)
