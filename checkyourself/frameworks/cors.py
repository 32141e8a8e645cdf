"""The settings of CORS middleware that approve every origin and allow credentials."""

from collections.abc import Iterator

from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import values_named
from checkyourself.languages.shapes import argument, called_name, fields_of, is_literal, literal_of
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords

CORS_WORDS = Keywords(
    "credentials: true", "credentials:true", "_credentials=True", "CORS_ALLOW_CREDENTIALS = True"
)
_CREDENTIALS = (
    "credentials",
    "allow_credentials",
    "supports_credentials",
    "CORS_ALLOW_CREDENTIALS",
)
_DJANGO_ORIGINS = ("CORS_ALLOW_ALL_ORIGINS", "CORS_ORIGIN_ALLOW_ALL")


def open_cors_settings(project: Project, path: str) -> Iterator[Location]:
    for name, value in values_named(project, path, _CREDENTIALS):
        if is_literal(value, "true") and _approves_any_origin(name):
            yield (value.parent or value).location


def _approves_any_origin(credentials: Cursor) -> bool:
    options = credentials.holder(Op.OBJECT)
    if options is None:
        found = values_named(credentials.project, credentials.path, _DJANGO_ORIGINS)
        return any(is_literal(value, "true") and not value.around(Op.IF) for _, value in found)
    fields = [field for code in options.walk(Op.FUNCTION) for field in fields_of(code)]
    if any(_is_any_origin(key, value_of(value)) for key, value in fields):
        return True
    # Flask-CORS approves every origin unless it is given some.
    return called_name(options.parent) == "CORS" and len(fields) == 1


def _is_any_origin(key: str, value: Cursor) -> bool:
    if key == "origin":  # The `cors` package sends "*" as it is, which browsers refuse.
        return is_literal(value, "true") or (value.op is Op.FUNCTION and _always_approves(value))
    items = value.parts if value.op is Op.LIST else [value]
    return key in ("origins", "allow_origins") and "*" in map(literal_of, items)


def _always_approves(callback: Cursor) -> bool:
    """Such as `(origin, done) => done(null, true)`, also through the project's helpers."""
    body: list[Cursor] = []
    functions = [callback]
    for function in functions:
        body += (own := list(function.part(1).walk()))
        called = (value_of(code.part(0)) for code in own if code.op is Op.CALL)
        functions += {one: None for one in called if one.op is Op.FUNCTION and one not in functions}
    answers = (
        code for code in body if code.op is Op.CALL and is_literal(argument(code, 0), "null")
    )
    decides = any(code.op in (Op.IF, Op.CHOICE, Op.AND, Op.OR) for code in body)
    return not decides and any(is_literal(argument(answer, 1), "true") for answer in answers)
