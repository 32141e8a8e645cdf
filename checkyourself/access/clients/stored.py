"""What the app's scripts store in a table or a collection, whatever rights they have."""

from collections.abc import Iterator

from checkyourself.access.browser.liveness import is_live
from checkyourself.access.browser.writes import Write, writes_in
from checkyourself.frameworks.flows import origins
from checkyourself.languages.files import shipped
from checkyourself.languages.shapes import literal_of
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import COMPONENT, PAGE, SCRIPT

_WRITES = Keywords(".update(", ".insert(", ".upsert(", "Doc(", ".set(", ".add(")


def writes_to(project: Project, table: str) -> Iterator[Write]:
    for path in shipped(project, project.containing(_WRITES, (*SCRIPT, *COMPONENT, *PAGE))):
        if table in _tables_written(project, path, table):
            yield from (write for write in writes_in(project, path) if write.table == table)


def _tables_written(project: Project, path: str, wanted: str) -> frozenset[str]:
    """A constant may name it, as in `COLLECTIONS.ORDERS`."""
    is_named = wanted.lower().encode() in project.text(path).lower()
    return _all_written(project, path) if is_named else frozenset()


@fact
def _all_written(project: Project, path: str) -> frozenset[str]:
    try:
        return frozenset(write.table for write in writes_in(project, path))
    except RecursionError:
        return frozenset()


@fact
def constants_stored(project: Project, table: str, column: str) -> frozenset[str]:
    fields = (field for write in writes_to(project, table) for field in write.fields)
    found = (origin for name, value in fields if name == column for origin in origins(value))
    return frozenset(filter(None, (literal_of(origin.code) for origin in found)))


@fact
def fields_from_browser(project: Project, table: str, creating: bool) -> dict[str, Location]:
    """Each field that a page sends, with the first write that does. `creating` omits updates."""
    found: dict[str, Location] = {}
    for write in writes_to(project, table):
        if not (creating and write.command == "update") and is_live(write.call):
            found = dict.fromkeys((name for name, _ in write.fields), write.call.location) | found
    return found
