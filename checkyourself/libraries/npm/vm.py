"""Node's script runner."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import vm from 'node:vm'",
    Model(
        "runIn*Context Script",
        sinks.reaching(Action.EVAL),
        "vm.runInNewContext(input.code)",
        "eval text=input",
    ),
)
