"""Threads."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import threading",
    Model(
        "Thread",
        builtins.later,
        "threading.Thread(target=lambda code: eval(code), args=(input.code,))",
        "eval text=input",
    ),
)
