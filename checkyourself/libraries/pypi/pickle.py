"""A deserialiser that runs code."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import pickle as reader",
    Model(
        "load loads",
        sinks.reaching(Action.DESERIALISE),
        "reader.loads(input.text)",
        "deserialise text=input",
    ),
)
