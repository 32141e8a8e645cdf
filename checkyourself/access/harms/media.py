"""What users store in Django's media folder, where that is served to anyone."""

from collections.abc import Iterator

from checkyourself.access import ties
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.uploads import is_for_any_user
from checkyourself.access.media import MediaColumn, may_be_validated, media_columns
from checkyourself.access.sign_ups import has_public_users
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.taint import FROM_CALLER, Source, Taint
from checkyourself.project.facts import Project
from checkyourself.vocabulary.people import is_identity_document


def private_media(project: Project) -> Iterator[MediaColumn]:
    """Papers by their name, and documents in rows that the app shows only to their owners."""
    for column in media_columns(project):
        is_named = is_identity_document(column.name) or is_identity_document(column.table)
        if is_named or (not column.is_image and _is_kept_to_owners(project, column.table)):
            yield column


def _is_kept_to_owners(project: Project, table: str) -> bool:
    reads = [
        read
        for handler in all_handlers(project)
        for read in handler.doing(Action.READ)
        if table_key(read.target) == table_key(table) and not ties.is_by_admin(read)
    ]
    own = [read for read in reads if read.tainted_by(Source.SESSION)]
    listed = (r for r in reads if r not in own and not r.tainted_by(Source.ROW, *FROM_CALLER))
    return len(own) * 2 > len(reads) and all(r.guards.signed_in for r in reads) and not any(listed)


def pages_in_media(project: Project) -> Iterator[tuple[MediaColumn, Handler, Effect]]:
    """The first handler of each column through which any user can store an `.html` file."""
    for column in media_columns(project):
        found = (
            (column, handler, write)
            for handler in all_handlers(project)
            for write in handler.doing(Action.INSERT, Action.UPDATE)
            if table_key(write.target) == table_key(column.table)
            and is_for_any_user(handler, write)
            for field in write.values
            if field.column == column.name
            for sent in field.tainted_by(Source.INPUT)
            if not _is_tested(project, handler, column, sent)
        )
        if (first := next(found, None)) and has_public_users(project):
            yield first


def _is_tested(project: Project, handler: Handler, column: MediaColumn, sent: Taint) -> bool:
    """Only a form runs a field's validators, so a file that is assigned meets none."""
    is_assigned = sent.name.startswith("file")
    if not is_assigned and (column.is_image or may_be_validated(project, column)):
        return True
    tests = (t for t in handler.doing(Action.VALUE_TEST, Action.OPAQUE) if t.target != "range")
    asked = (taint.name for test in tests for taint in test.tainted_by(*FROM_CALLER))
    return any(f"{name}.".startswith(f"{sent.name}.") for name in asked)
