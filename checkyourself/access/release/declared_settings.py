"""Settings that a library reads for the app: Pydantic's, a schema's, NestJS's and Prisma's."""

from collections.abc import Iterator

from checkyourself.access.settings import Read
from checkyourself.frameworks.flows import is_environment
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import class_at
from checkyourself.languages.search import calls_named, named, near, sign, values_named
from checkyourself.languages.shapes import (
    argument,
    call_given,
    called_name,
    fields_of,
    literal_of,
)
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.project.regex import Regex

_SIGNS = Keywords("BaseSettings", "createEnv", "ConfigService", "(process.env)", 'env("')
_NAME = Regex(r"[A-Z][A-Z0-9_]+")
_PARSED = sign(r"\b(?:parse|safeParse)\(~process\.(env)~\)")
_FROM_SERVICE = sign(r"""[cC]onfig\w*\.(?:get|getOrThrow)(?:<[^>()]*>)?\(~["']([A-Z][A-Z0-9_]+)""")
_IN_PRISMA = Regex(rb'(?m)^[^/\n]*\benv\("(\w+)"\)', linear=True)
_LENIENT = frozenset(("optional", "default", "nullish", "catch"))


def files_declaring_settings(project: Project) -> Iterator[str]:
    return shipped(project, project.containing(_SIGNS, (*CODE, ".prisma")))


@fact
def settings_declared(project: Project, path: str) -> tuple[Read, ...]:
    if path.endswith(".prisma"):
        found = _IN_PRISMA.finditer(project.text(path))
        return tuple(Read(match[1].decode(), *match.span(1), optional=False) for match in found)
    return (*_of_classes(project, path), *_of_schemas(project, path), *_of_service(project, path))


def _of_classes(project: Project, path: str) -> Iterator[Read]:
    for base in named(project, path, ("BaseSettings",)):
        if (holder := base.around(Op.CLASS)) is None:
            continue
        prefixes = (v for _, v in values_named(project, path, ("env_prefix",)) if holder.holds(v))
        prefix = literal_of(next(prefixes, None)) or ""
        definition = class_at(project, path, holder.node.start, holder.node.end)
        for name, kind in definition.types.items():
            if not name.startswith(("_", "model_config")):
                has_default = name in definition.members
                yield Read((prefix + name).upper(), kind.start, kind.end, has_default)


def _of_schemas(project: Project, path: str) -> Iterator[Read]:
    """The fields of `createEnv({ server })`, or of any object in a file that parses them all."""
    shapes = [call for _, call in calls_named(project, path, ("createEnv",))]
    if any(map(is_environment, near(project, path, _PARSED))):
        shapes += (call for _, call in calls_named(project, path, ("object",)))
    for shape in (code for call in shapes for code in call.walk() if code.op is Op.OBJECT):
        for name, value in fields_of(shape):
            if _NAME.fullmatch(name) and value.op is Op.CALL:
                yield Read(name, *value.span, _is_lenient(value))


def _is_lenient(schema: Cursor) -> bool:
    return not _LENIENT.isdisjoint(map(called_name, schema.walk()))


def _of_service(project: Project, path: str) -> Iterator[Read]:
    for key in near(project, path, _FROM_SERVICE):
        if key.op is Op.TEXT and (call := call_given(key)):
            has_default = argument(call, 1) is not None or call.is_part(Op.OR, 0)
            yield Read(key.text, *key.span, has_default and called_name(call) == "get")
