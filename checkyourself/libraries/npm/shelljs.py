"""Shell commands."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import shell from 'shelljs'",
    Model("exec", sinks.reaching(Action.SHELL), "shell.exec(input.command)", "shell text=input"),
)
