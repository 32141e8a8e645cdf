"""Finds a program to run, never among the files that are being scanned."""

import os
from collections.abc import Mapping


def find_program(name: str, env: Mapping[str, str], endings: str = ".exe") -> str | None:
    """Its full path, from the absolute folders on PATH. `endings` are for Windows, as in PATHEXT.

    Left to the system, a bare name would run a file in the current folder: Windows looks there
    first, and any system does if PATH has an empty or a relative entry.
    """
    names = [name]
    if os.name == "nt" and not name.lower().endswith(tuple(endings.lower().split(";"))):
        names = [name + ending for ending in endings.split(";")]
    folders = (folder.strip('"') for folder in os.get_exec_path(env))
    places = [os.getcwd()] if os.path.dirname(name) else filter(os.path.isabs, folders)
    paths = (os.path.join(place, each) for place in places for each in names)
    return next((p for p in paths if os.path.isfile(p) and os.access(p, os.X_OK)), None)
