"""Environment variables and other settings."""

from checkyourself.dataflow.models import Call
from checkyourself.dataflow.sources import setting
from checkyourself.dataflow.values import Value


def named(call: Call) -> Value | None:
    name = call.argument(0).constant
    return setting(name) if name and not name.startswith(".") else None
