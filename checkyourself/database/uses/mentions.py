"""Places that have the name of a table or a column, and that nothing ties to it."""

import re
from collections.abc import Iterator

from checkyourself.database.files import SQL
from checkyourself.database.uses.files import is_running
from checkyourself.database.uses.sql_text import ties
from checkyourself.database.uses.supabase import CALLS, references_in
from checkyourself.database.uses.use import Use, Wanted
from checkyourself.languages.ir import Op
from checkyourself.languages.search import mentions
from checkyourself.languages.shapes import MEMBERS
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE, TEMPLATE
from checkyourself.project.regex import Regex
from checkyourself.project.technologies import LANGUAGES

_UNPARSED = tuple(
    sorted({*(s for kinds in LANGUAGES.values() for s in kinds), *TEMPLATE} - {*CODE})
)
_DEFINES = Regex(rb"(?i)\bcreate\s+table\b")


def mentions_in(project: Project, path: str, names: set[str], is_column: bool) -> Iterator[Use]:
    """Strings, and for a column attributes, less those that are known to mean another table's."""
    known = references_in(project, path) if project.contains(path, CALLS) else ()
    tied = {found.location[:2] for found in known if (found.column or found.name.name) in names}
    for cursor in mentions(project, path, _word(names)):
        if cursor.op is Op.TEXT and cursor.location[:2] not in tied:
            # A table is named alone, or in SQL.
            is_named = is_column or cursor.text in names or "from " in cursor.text.lower()
            yield from [Use(cursor.location, "code", False)] * is_named
        elif cursor.op in MEMBERS and is_column:
            yield Use(cursor.location, "code", False)


def unparsed_mentions(project: Project, wanted: Wanted) -> Iterator[Use]:
    """In other languages, in templates and in files of queries."""
    table, word = _word({wanted.table.name}), _word({wanted.column or wanted.table.name})
    for path in project.with_suffix(*_UNPARSED, *SQL):
        text = project.text(path)
        found = word.search(text) if table.search(text) else None
        if found and path.lower().endswith(SQL):
            is_query = not _DEFINES.search(text) and ties(text.decode(), wanted) is not False
            found = found if is_query else None
        if found and is_running(project, path):
            yield Use(
                Location.of_line(path, text.count(b"\n", 0, found.start()) + 1), "code", False
            )


def _word(names: set[str]) -> Regex[bytes]:
    return Regex(rf"\b(?:{'|'.join(map(re.escape, sorted(names)))})\b".encode())
