"""Folders."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import shutil",
    Model("rmtree", sinks.reaching(Action.FILE), "shutil.rmtree(input.path)", "file text=input"),
)
