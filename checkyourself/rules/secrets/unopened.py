"""Files that may hold a credential, and that no search can see into."""

from collections.abc import Iterator

from checkyourself.languages.files import role_of
from checkyourself.model.coverage import Skipped
from checkyourself.project.contents import is_never_text
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import Role, name_of
from checkyourself.rules.checks import file_check
from checkyourself.rules.secrets.exposed import SECRET_EXPOSED

_ARCHIVES = (".zip", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar")
_KEY_STORES = (".p12", ".pfx", ".jks", ".keystore")
_LFS = "version https://git-lfs.github.com/spec/"


@file_check(SECRET_EXPOSED, suffixes=(*_ARCHIVES, *_KEY_STORES))
def archives(project: Project, path: str) -> Iterator[Skipped]:
    # A server's compressed copy lies beside its original. Android's debug key is everyone's.
    is_known = project.exists(path.rpartition(".")[0]) or name_of(path) == "debug.keystore"
    if _is_the_projects_own(project, path) and not is_known:
        kind = "an archive" if path.lower().endswith(_ARCHIVES) else "a key store"
        yield _unsearched(path, f"it is {kind}")


@file_check(SECRET_EXPOSED, keywords=Keywords(_LFS))
def lfs_pointers(project: Project, path: str) -> Iterator[Skipped]:
    is_pointer = project.text(path).startswith(_LFS.encode())
    if is_pointer and _is_the_projects_own(project, path) and not is_never_text(path):
        yield _unsearched(path, "its content is kept in Git LFS")


def _is_the_projects_own(project: Project, path: str) -> bool:
    return role_of(project, path) not in (Role.TEST, Role.VENDORED)


def _unsearched(path: str, cause: str) -> Skipped:
    return Skipped(path, f"not searched for credentials: {cause}", ("S08",), line=1)
