"""A deserialiser that revives functions."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import { unserialize } from 'node-serialize'",
    Model(
        "unserialize",
        sinks.reaching(Action.DESERIALISE),
        "unserialize(input.text)",
        "deserialise text=input",
    ),
)
