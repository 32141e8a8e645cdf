"""Child processes."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import { execaCommand } from 'execa'",
    Model(
        "execaCommand{,Sync}",
        sinks.reaching(Action.SHELL),
        "execaCommand(input.command)",
        "shell text=input",
    ),
)
