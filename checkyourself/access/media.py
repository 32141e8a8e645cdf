"""Django's file fields, in an app that hands out its media folder to anyone."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.environments import is_behind_development_test
from checkyourself.access.operations import serves_users
from checkyourself.access.production_settings import is_used_in_production, may_be_overridden
from checkyourself.access.wording import words_in
from checkyourself.database.schema.tables import schema_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info
from checkyourself.languages.ir import Op
from checkyourself.languages.search import named, values_named
from checkyourself.languages.shapes import argument, called_name, is_literal, last_name
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON
from checkyourself.project.stack import dependencies
from checkyourself.vocabulary.checks import is_file_store

FILE_FIELDS = ("FileField", "ImageField")
_ROOT, _SETTINGS = Keywords("document_root"), Keywords("MEDIA_ROOT")
_OWN_CHECKS = Keywords("def clean", "def validate", "FileExtensionValidator")


class MediaColumn(NamedTuple):
    table: str
    name: str
    location: Location
    # A form tests that its file is a picture. An assignment does not.
    is_image: bool


@fact
def open_media(project: Project) -> Location | None:
    """`static()` adds its route only in debug mode, and the view `serve` always."""
    for path in (p for p in project.containing(_ROOT, PYTHON) if serves_users(project, p)):
        for key in named(project, path, _ROOT.words):
            call = key.around(Op.CALL)
            if not call or "MEDIA_ROOT" not in words_in(call):
                continue
            is_view = last_name(argument(call, 1)) == "serve" and not is_behind_development_test(
                call
            )
            if is_view or (called_name(call) == "static" and _debugs_by_default(project)):
                return None if any(map(is_file_store, dependencies(project))) else call.location
    return None


def _debugs_by_default(project: Project) -> bool:
    return any(
        _is_on(value) and is_used_in_production(value, "DEBUG")
        for path in project.containing(_SETTINGS, PYTHON)
        if serves_users(project, path) and not file_info(project, path).is_for_development
        if not may_be_overridden(project, path)
        for _, value in values_named(project, path, ("DEBUG",))
    )


def _is_on(value: Cursor) -> bool:
    calls = (code for code in value.walk() if code.op is Op.CALL)
    defaults = filter(None, (argument(call, 1, "default") for call in calls))
    return is_literal(value, "true") or any(
        word.text.lower() in ("true", "1") for default in defaults for word in default.walk()
    )


def media_columns(project: Project) -> Iterator[MediaColumn]:
    """Those with no storage of their own."""
    for table in schema_of(project).tables if open_media(project) else ():
        for column in (one for one in table.columns if one.type in FILE_FIELDS):
            for name, field in values_named(project, table.path, (column.name,)):
                model = name.around(Op.CLASS)
                if model and model.text == table.name and "storage" not in words_in(field):
                    yield MediaColumn(
                        table.name, column.name, name.location, column.type == "ImageField"
                    )
                    break


def may_be_validated(project: Project, column: MediaColumn) -> bool:
    """Whether a form, a serialiser or the model may have a test of its own for the file."""
    paths = (p for p in project.containing(_OWN_CHECKS, PYTHON) if serves_users(project, p))
    for path in (*paths, column.location.path):
        for use in named(project, path, (column.name,)):
            function, store = use.around(Op.FUNCTION), use.holder(Op.ASSIGN, Op.DECLARE)
            if (
                function
                and use.around(Op.CLASS)
                and function.text.startswith(("clean", "validate"))
            ):
                return True
            if store and "validators" in words_in(store):
                return True
        if f"_{column.name}(self".encode() in project.text(path):
            return True
    return False
