"""Keeps a project's facts between runs. It changes no answer, so any failure costs only time."""

import hashlib
import json
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import checkyourself
from checkyourself.engine.cache import folder
from checkyourself.engine.cache.encoding import decoded, encoded
from checkyourself.project.facts import Project, unrecorded
from checkyourself.project.regex import Regex
from checkyourself.project.reuse.entries import TRAITS, Key
from checkyourself.project.reuse.graph import exported, imported
from checkyourself.rules.catalogue import families
from checkyourself.source.disk import DiskSnapshot

# Arguments are stored as they are, so they must look like paths and names, and not like a key.
_NAME = Regex(r"[\w./@$#~+:*()\[\] -]{0,300}")
_RANDOM = Regex(r"(?=[A-Za-z]*\d)[A-Za-z\d]{20}")
_GRAMMARS = tuple(f"tree_sitter_{name}" for name in ("hcl", "postgres", "python", "typescript"))
# A run that computed a smaller share of its facts is quicker to repeat than to keep.
_WORTH_WRITING = 0.1


@contextmanager
def kept(home: Path, top: Path, sides: Sequence[Project]) -> Iterator[None]:
    """Lends the sides the facts last kept for the folder `home`, and then keeps the first one's.

    A cache inside the repository is not used, since a commit could have written it.
    """
    directory, head = folder.cache_folder(), sides[0]
    if not directory.is_absolute() or Path(os.path.realpath(directory)).is_relative_to(top):
        yield
        return
    file = directory / hashlib.sha256(os.fsencode(home)).hexdigest()[:32]
    load(file, sides)
    yield
    was_edited = isinstance(head.snapshot, DiskSnapshot) and head.snapshot.was_edited()
    if head.computed > _WORTH_WRITING * len(head.entries) and not was_edited:
        save(file, head)


def load(file: Path, sides: Sequence[Project]) -> None:
    families()  # A fact is known by name once its module is imported.
    with suppress(OSError, zlib.error, ValueError, LookupError, TypeError):
        stamp, _, document = folder.read(file).partition(b"\n")
        if stamp == _stamp(sides[0]):
            entries = imported(decoded(json.loads(document), sides))
            for side in sides:
                side.consult(entries)


def save(file: Path, project: Project) -> None:
    with suppress(OSError, RecursionError):
        entries = project.entries
        named = [key for key, entry in entries.items() if key[0] and entry.inputs is not None]
        roots = (key for key in named if TRAITS[key[0]].is_movable or _may_name(key))
        document = encoded(exported(entries, roots, _may_name), project)
        text = json.dumps(document, separators=(",", ":"))
        folder.write(file, b"%s\n%s" % (_stamp(project), text.encode()))


def _may_name(key: Key) -> bool:
    return all(map(_is_name, key[1:]))


def _is_name(value: object) -> bool:
    if type(value) is tuple:
        return all(map(_is_name, value))
    return _is_named_so(value) if type(value) is str else type(value) in (int, bool, type(None))


@cache
def _is_named_so(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and not _RANDOM.search(text)


def _stamp(project: Project) -> bytes:
    """All that facts depend on without asking for it."""
    settings = repr((_product(), unrecorded(project.snapshot, project.config)))
    return hashlib.sha256(settings.encode(errors="backslashreplace")).hexdigest().encode()


@cache
def _product() -> str:
    """Our own code, the Python that runs it, and the installed copy of each grammar."""
    digest = hashlib.sha256(sys.version.encode())
    for directory, _, names in sorted(os.walk(checkyourself.__path__[0])):
        for name in sorted(name for name in names if name.endswith(".py")):
            with open(os.path.join(directory, name), "rb", buffering=0) as file:
                digest.update(file.read())
    for grammar in filter(None, map(find_spec, _GRAMMARS)):
        digest.update(b"%d" % os.stat(grammar.origin or "").st_mtime_ns)
    return digest.hexdigest()
