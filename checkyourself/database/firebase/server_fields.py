"""The fields that server code sets, which tells what a schemaless document holds."""

from checkyourself.languages.files import shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

_ADMIN_SDK = Keywords("firebase-admin", "firebaseAdmin", "firebase/admin", "adminDb")
# A collection's name, or the first keys of an object that is written to a document.
_COLLECTION_OR_WRITE = Regex(
    rb"""\.(?:collection|doc)\(\s*["'`](\w+)["'`/]|\.(?:update|set)\((?:\s*\w+,)?\s*\{([^{}]*)""",
    linear=True,
)
_KEY = Regex(rb"(?:^|,)\s*(\w+)\s*:")


@fact
def server_written_fields(project: Project) -> frozenset[tuple[str, str]]:
    """Pairs of collection and field. A write belongs to the collection named last before it."""
    paths = shipped(project, project.containing(_ADMIN_SDK, SCRIPT))
    return frozenset().union(*(_written_in(project, path) for path in paths))


@fact
def _written_in(project: Project, path: str) -> frozenset[tuple[str, str]]:
    found, collection = set(), ""
    for named, written in _COLLECTION_OR_WRITE.findall(project.text(path)):
        collection = named.decode() if named else collection
        found |= {(collection, key.decode()) for key in _KEY.findall(written or b"")}
    return frozenset(found)
