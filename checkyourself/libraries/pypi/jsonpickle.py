"""A deserialiser that runs code."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import jsonpickle",
    Model(
        "decode loads",
        sinks.reaching(Action.DESERIALISE),
        "jsonpickle.decode(input.text)",
        "deserialise text=input",
    ),
)
