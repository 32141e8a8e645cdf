"""Templates that can run code."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import jinja2",
    Model(
        "Template Environment.from_string",
        sinks.reaching(Action.EVAL),
        "jinja2.Template(input.text)",
        "eval text=input",
    ),
)
