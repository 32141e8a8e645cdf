"""PyYAML."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.shapes import name_of
from checkyourself.dataflow.values import Value
from checkyourself.libraries import sinks


def _yaml(call: Call) -> Value | None:
    loader = call.option("Loader") or call.argument(1)
    safe = "Safe" in name_of(loader) or "Full" in name_of(loader)
    return None if safe else sinks.reaching(Action.DESERIALISE)(call)


LIBRARY = Library(
    "import yaml",
    Model(
        "unsafe_load",
        sinks.reaching(Action.DESERIALISE),
        "yaml.unsafe_load(input.text)",
        "deserialise text=input",
    ),
    Model("load", _yaml, "yaml.load(input.text, yaml.Loader)", "deserialise"),
)
