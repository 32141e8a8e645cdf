"""Node's file system."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import fs from 'node:fs/promises'",
    Model(
        "{,promises.}{write,append}File{,Sync}",
        sinks.write_file,
        "fs.writeFile(input.path, 'a')",
        "file text=input",
    ),
    Model(
        "{,promises.}{rename,copyFile}{,Sync}",
        sinks.move_file,
        "fs.rename('tmp', request.file.originalname)",
        "upload disk name=input",
    ),
    Model(
        "{,promises.}{readFile,unlink,rm,rmdir,readdir}{,Sync} create{Read,Write}Stream",
        sinks.reaching(Action.FILE),
        "fs.readFile(input.path)",
        "file text=input",
    ),
)
