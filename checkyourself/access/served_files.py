"""The folders whose files a server hands out as they are, and the uploads that land in them."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.operations import serves_users
from checkyourself.dataflow.effects import Effect
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.search import calls_named, values_named
from checkyourself.languages.shapes import argument, call_given, field_of, literal_of
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE, PYTHON

_SERVERS = ("static", "serveStatic", "useStaticAssets", "StaticFiles", "send_from_directory")
_SERVES = Keywords(".static(", *(f"{name}(" for name in _SERVERS[1:]))
_UPLOADS = Keywords("upload", ignore_case=True)
_MAX_ALIASES = 3


class Served(NamedTuple):
    # None for the folder that a framework serves by itself.
    location: Location | None
    # Nothing is seen to stand before it.
    is_open: bool
    # A browser shows its files, and does not only save them.
    is_inline: bool = True


def served_upload(project: Project, framework: str, upload: Effect) -> Served | None:
    if upload.target != "disk":
        return None
    served = dict(_served_folders(project))
    if framework == "Flask":
        served.setdefault("static", Served(None, is_open=True))
    folders = sorted(_folders_of(project, upload)) if served else ()
    return next((served[name] for name in folders if name in served), None)


@fact
def _served_folders(project: Project) -> dict[str, Served]:
    """By a folder's last name, or that of the setting which holds it."""
    found = {}
    for path in (p for p in project.containing(_SERVES, CODE) if serves_users(project, p)):
        for _, call in calls_named(project, path, _SERVERS):
            folder = argument(call, 0, "directory")
            is_inline = (
                not argument(call, 2, "as_attachment")
                if path.endswith(PYTHON)
                else not argument(call, 1)
            )
            for name in list(_names_in(folder))[-1:] if folder else ():
                found[name] = Served(call.location, _is_open(call), is_inline)
    return found


def _is_open(call: Cursor) -> bool:
    if mount := call_given(call):  # `app.use("/files", signedIn, express.static(...))`
        return all(literal_of(before) for before in mount.parts[1 : call.index])
    view = call.around(Op.FUNCTION)
    if view is None or not call.is_part(Op.RETURN):
        return True
    decorators = view.parent.parts[1:] if view.parent and view.is_part(Op.DECORATED) else []
    return len(decorators) == 1 and all(code.op is not Op.IF for code in view.walk())


def _folders_of(project: Project, upload: Effect) -> set[str]:
    names = set(upload.values[0].text.split("/")[:-1])
    for site in (*upload.trail, upload.site):
        call = root_of(project, site.path).at(site.start, site.end)
        options = (above for above in call.ancestors() if above.op is Op.OBJECT) if call else ()
        # Multer is told the folder apart from the name.
        folders = filter(None, (field_of(one, "destination") for one in options))
        given = call.parts[1:3] if call and site == upload.site else ()
        names.update(name for code in (*given, *folders) for name in _names_in(code))
    return names.union(*(_setting(project, name) for name in names if name.isupper()))


@fact
def _setting(project: Project, name: str) -> frozenset[str]:
    """The folders in the value of a setting such as `UPLOAD_FOLDER`."""
    paths = (p for p in project.containing(_UPLOADS, PYTHON) if serves_users(project, p))
    values = (value for path in paths for _, value in values_named(project, path, (name,)))
    return frozenset(folder for value in values for folder in _names_in(value))


def _names_in(code: Cursor, depth: int = _MAX_ALIASES) -> Iterator[str]:
    """The parts of the paths that it spells, in order, through its variables."""
    for inner in code.walk():
        if inner.op is Op.TEXT:
            yield from (part for part in inner.text.split("/") if part.strip("."))
        elif (
            inner.op is Op.NAME
            and depth
            and value_of(inner).op not in (Op.NAME, Op.FUNCTION, Op.CLASS, Op.IMPORT)
        ):
            yield from _names_in(value_of(inner), depth - 1)
