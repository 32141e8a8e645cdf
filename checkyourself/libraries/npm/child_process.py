"""Node's child processes."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import { exec, spawn } from 'node:child_process'",
    Model(
        "exec execSync",
        sinks.reaching(Action.SHELL),
        "exec(`ls ${input.name}`)",
        "shell text=input",
    ),
    Model(
        "{spawn,execFile}{,Sync}",
        sinks.spawn,
        "spawn('sh', ['-c', input.name])",
        "shell text=input",
    ),
)
