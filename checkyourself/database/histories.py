"""Each folder of migrations in the order of running, whichever tool and language they are for."""

from typing import NamedTuple

from checkyourself.database.files import SQL, sql_folders
from checkyourself.database.tools import JOURNAL, by_number
from checkyourself.languages.files import is_shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, SCRIPT, folder_of, name_of
from checkyourself.project.regex import Regex

_ALEMBIC = Keywords("down_revision")
# The other tools that keep migrations as code, in numbered files.
_NUMBERED = {
    "Django": (PYTHON, Keywords("migrations.Migration)")),
    "TypeORM": (SCRIPT, Keywords("queryRunner")),
    "Sequelize": (SCRIPT, Keywords("queryInterface")),
    "Knex": (SCRIPT, Keywords("knex", ignore_case=True)),
}
_NUMBERED_PATH = Regex(r"(?i)migrat[^/]*/(?:.*/)?\d[^/]*$")
_DATED = Regex(r"(?i)migrat[^/]*/(?:.*/)?v?\d")
_NOT_RUN = (".d.ts", ".test.ts", ".spec.ts", ".test.js", ".spec.js")
_REVISION = Regex(rb"""(?m)^revision\b[^=\n]*=\s*["']([^"'\n]+)""")
_PARENTS = Regex(rb"(?m)^down_revision\b[^=\n]*=\s*(\([^)]*|.*)")
_QUOTED = Regex(rb"""["']([^"'\n]+)["']""")


class History(NamedTuple):
    # "SQL" for files that a person wrote.
    tool: str
    files: tuple[str, ...]
    folder: str


def is_dated(path: str) -> bool:
    """Whether it is named as a migration, though perhaps for a runner of the project's own."""
    return bool(_DATED.search(path))


def may_be_migration(project: Project, path: str) -> bool:
    """A quick look, which takes in every file of a history and whatever lists them."""
    if path.lower().endswith((*SQL, JOURNAL, "sqitch.plan")):
        return True
    is_numbered = path.endswith((*PYTHON, *SCRIPT)) and _NUMBERED_PATH.search(path)
    return bool(is_numbered) or (path.endswith(PYTHON) and project.contains(path, _ALEMBIC))


@fact
def histories(project: Project) -> tuple[History, ...]:
    folders = (folder for folder in sql_folders(project) if folder.migrations)
    found = [History(f.generator or "SQL", f.files, f.path) for f in folders]
    seen: set[str] = set()
    for tool, (suffixes, keywords) in _NUMBERED.items():
        paths = set(filter(_NUMBERED_PATH.search, project.containing(keywords, suffixes))) - seen
        seen |= paths
        found += (
            History(tool, tuple(sorted(files, key=by_number)), folder)
            for folder, files in _folders(project, paths).items()
        )
    revisions = {p for p in project.containing(_ALEMBIC, PYTHON) if _links(project, p)}
    found += (
        History("Alembic", _by_ancestry(project, files), folder)
        for folder, files in _folders(project, revisions).items()
    )
    return tuple(found)


def _folders(project: Project, paths: set[str]) -> dict[str, list[str]]:
    """A migration's name is free text, which may look like a test's, so only its folder counts."""
    groups: dict[str, list[str]] = {}
    for path in sorted(paths):
        if is_shipped(project, f"{folder_of(path)}/") and not name_of(path).endswith(_NOT_RUN):
            groups.setdefault(folder_of(path), []).append(path)
    return groups


@fact
def _links(project: Project, path: str) -> tuple[bytes, tuple[bytes, ...]] | None:
    """An Alembic migration's revision, and those that it follows."""
    text = project.text(path)
    revision, parents = _REVISION.search(text), _PARENTS.search(text)
    return (revision[1], tuple(_QUOTED.findall(parents[1]))) if revision and parents else None


def revision_of(project: Project, path: str) -> str:
    return (_links(project, path) or (b"",))[0].decode()


def parents_of(project: Project, path: str) -> tuple[str, ...]:
    return tuple(parent.decode() for parent in (_links(project, path) or (b"", ()))[1])


def _by_ancestry(project: Project, paths: list[str]) -> tuple[str, ...]:
    """Alembic's names are hashes. Migrations that form a cycle are left in order of name."""
    from graphlib import CycleError, TopologicalSorter

    links = {path: link for path in paths if (link := _links(project, path))}
    path_of = {revision: path for path, (revision, _) in links.items()}
    after = {path: [path_of[p] for p in link[1] if p in path_of] for path, link in links.items()}
    try:
        return tuple(TopologicalSorter(after).static_order())
    except CycleError:
        return tuple(paths)
