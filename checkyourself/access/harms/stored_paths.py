"""Paths that one request stores as they came, and that another then opens or deletes."""

from collections.abc import Iterator

from checkyourself.access import flows, purpose, ties
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.media import FILE_FIELDS
from checkyourself.access.sign_ups import mentions
from checkyourself.database.columns import table_key
from checkyourself.database.schema.tables import schema_of
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import Source, Taint
from checkyourself.dataflow.values import HOLE
from checkyourself.project.facts import Project, lesson
from checkyourself.vocabulary.checks import CONFINES_PATH


def stored_paths(project: Project, handler: Handler) -> Iterator[tuple[Effect, str, str]]:
    """Each with its column, and the handler that lets users write that."""
    for effect in handler.doing(Action.FILE):
        path = effect.values[0]
        # A call such as `basename` may have cut it down.
        if not all(
            taint.name in ("cwd", "dirname", "fileURLToPath")
            for taint in path.tainted_by(Source.OPAQUE)
        ):
            continue
        for stored in path.tainted_by(Source.ROW):
            writer = _free_columns(project).get((table_key(stored.table), stored.last))
            if writer and not mentions(project, handler, CONFINES_PATH):
                yield effect, stored.last, writer


@lesson
def _free_columns(project: Project) -> dict[tuple[str, str], str]:
    return {
        (table_key(write.target), field.column): handler.label
        for handler in all_handlers(project)
        for write in handler.doing(Action.INSERT, Action.UPDATE)
        if not ties.is_trusted(write) and not purpose.is_for_admins(handler)
        for field in write.values
        if any(_is_free(handler, write, sent) for sent in field.tainted_by(Source.INPUT))
        if field.text[:1] in ("", HOLE) and not _holds_file(project, write.target, field.column)
    }


def _is_free(handler: Handler, write: Effect, sent: Taint) -> bool:
    """An upload's own name is left to the checks of uploads."""
    if not sent.name.startswith("body.") or sent.name.count(".") > 1 or sent.without:
        return False
    tests = flows.tests_of(handler, write, Field("", frozenset((sent,))))
    return all(
        test.target == "range" or (test.target == "substring" and not test.values[0].constants)
        for test in tests
    )


def _holds_file(project: Project, table: str, column: str) -> bool:
    """Django stores the file, and chooses the path."""
    model = schema_of(project).table(table)
    declared = model.column(column) if model else None
    return declared is not None and declared.type in FILE_FIELDS
