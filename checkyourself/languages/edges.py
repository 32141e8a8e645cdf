"""An import, as each language reports it to the module graph."""

from typing import NamedTuple

# In place of an exported name: the module as a whole.
WHOLE = "*"


class Import(NamedTuple):
    specifier: str
    # Where the statement or the call starts and ends in the file's text.
    start: int
    end: int
    # Each value that it binds, as (exported name, local name). The exported name may be
    # "default" or WHOLE. Empty for a re-export, a call, or an import made for its effects.
    names: tuple[tuple[str, str], ...] = ()
    is_re_export: bool = False


class Edge(NamedTuple):
    importer: str
    statement: Import
