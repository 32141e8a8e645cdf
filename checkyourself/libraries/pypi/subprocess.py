"""Child processes."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import subprocess",
    Model(
        "getoutput getstatusoutput",
        sinks.reaching(Action.SHELL),
        "subprocess.getoutput(input.command)",
        "shell text=input",
    ),
    Model(
        "run call Popen check_{call,output}",
        sinks.spawn,
        "subprocess.run(f'ls {input.name}', shell=True)",
        "shell text=input",
    ),
)
