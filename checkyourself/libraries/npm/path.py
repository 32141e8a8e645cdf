"""Node's file paths."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import path from 'node:path'",
    Model(
        "{,posix.}{join,resolve,normalize}",
        builtins.joined_path,
        "path.join('uploads', input.name)",
        "gives:input",
    ),
    Model(
        "{,posix.}{basename,extname}", builtins.typed, "path.basename(input.name)", "gives:typed"
    ),
)
