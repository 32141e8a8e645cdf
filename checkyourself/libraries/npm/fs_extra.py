"""Node's file system, with more."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks
from checkyourself.libraries.npm import fs

LIBRARY = Library(
    "import fs from 'fs-extra'",
    *fs.LIBRARY.models,
    Model("remove{,Sync}", sinks.reaching(Action.FILE), "fs.remove(input.path)", "file text=input"),
)
