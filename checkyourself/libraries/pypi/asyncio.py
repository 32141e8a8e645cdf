"""Tasks and child processes."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins, sinks

LIBRARY = Library(
    "import asyncio",
    Model(
        "to_thread",
        builtins.later,
        "asyncio.to_thread(lambda code: eval(code), input.code)",
        "eval text=input",
    ),
    Model(
        "**.create_subprocess_shell",
        sinks.reaching(Action.SHELL),
        "asyncio.create_subprocess_shell(input.command)",
        "shell text=input",
    ),
)
