"""Node's utilities."""

from checkyourself.dataflow import texts
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import util from 'node:util'",
    Model("promisify", builtins.unchanged, "util.promisify(eval)(input.code)", "eval text=input"),
    Model(
        "format",
        lambda call: texts.concatenate(call.arguments),
        "util.format('ls %s', input.name)",
        "gives:input",
    ),
)
