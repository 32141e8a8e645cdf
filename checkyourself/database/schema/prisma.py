"""Prisma's schema language, and the fields that its client is told to omit."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from checkyourself.database.schema.code import whole_file
from checkyourself.database.schema.model import Column, Definitions, Relation, Table, with_keys
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = Regex(rf"({_STRING})|//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)")
_BLOCK = Regex(rf"(?m)^[ \t]*+(model|view|enum)\s++(\w++)\s*+\{{((?:{_STRING}|[^{{}}])*+)\}}")
_ARGUMENTS = rf"\((?:{_STRING}|[^()]|\((?:{_STRING}|[^()])*+\))*+\)"
_LINE = Regex(rf"(?:{_STRING}|{_ARGUMENTS}|[^\n])++")
_FIELD = Regex(r"\s*+(\w++)\s++(\w++)(?:\(.*?\))?(\[\]|\?)?")
_ATTRIBUTE = Regex(rf"@+([\w.]++)({_ARGUMENTS})?")
_NAMES = Regex(r"(?:\(\s*+|\bfields\s*+:\s*+)\[([^\]]*+)\]")
_NAME = Regex(r"(?:^|,)\s*+(\w++)")
_CLIENT, _OMIT, _OMITS = Keywords("PrismaClient"), Keywords("omit:"), Regex(rb"\bomit:")


class _Block(NamedTuple):
    kind: str
    name: str
    lines: tuple[str, ...]


def prisma_tables(project: Project) -> Definitions:
    """A schema may be spread over files, so a type is looked up in all of them."""
    files = {p: _blocks(project, p) for p in shipped(project, project.with_suffix(".prisma"))}
    blocks = {block.name: block for found in files.values() for block in found}
    omitted = _omitted(project) if files else frozenset()
    models = ((p, block) for p, found in files.items() for block in found if block.kind != "enum")
    return Definitions(tuple(_table(path, model, blocks, omitted) for path, model in models))


@fact
def _blocks(project: Project, path: str) -> tuple[_Block, ...]:
    text = _COMMENT.sub(r"\1", project.text(path).decode())
    found = _BLOCK.findall(text)
    return tuple(_Block(kind, name, tuple(_LINE.findall(body))) for kind, name, body in found)


@fact
def _omitted(project: Project) -> frozenset[tuple[str, str]]:
    paths = (p for p in project.containing(_CLIENT, SCRIPT) if project.contains(p, _OMIT))
    return frozenset(
        (model.lower(), field)
        for path in shipped(project, paths)
        for code, _ in whole_file(project, path).walk(_OMITS)
        if code.node[:2] == (Op.FIELD, "omit")
        for model, fields in code.parts[0].fields.items()
        for field, is_omitted in fields.fields.items()
        if is_omitted.flag
    )


def _table(
    path: str, model: _Block, blocks: dict[str, _Block], omitted: frozenset[tuple[str, str]]
) -> Table:
    columns, relations, keys, whole = {}, [], {}, []
    for line in model.lines:
        field, marks = _FIELD.match(line), _ATTRIBUTE.findall(line)
        if not field:
            whole += marks
            continue
        (name, kind, shape), given = field.groups(""), dict(marks)
        other = blocks.get(kind)
        if other and other.kind != "enum":
            key = (*_listed(given.get("relation", "")), "")[0]
            relations.append(Relation(name, kind, shape == "[]", key))
            cascades = "onDelete:Cascade" in "".join(given.get("relation", "").split())
            keys[key] = kind, cascades
            continue
        columns[name] = Column(
            name,
            _quoted(given.get("map", "")) or name,
            kind,
            nullable=shape == "?",
            default=given["default"][1:-1].strip('"') if "default" in given else None,
            primary="id" in given,
            unique="unique" in given,
            hidden="ignore" in given or (model.name.lower(), name) in omitted,
            values=_values(other),
            is_list=shape == "[]",
            is_ignored="ignore" in given or kind == "Unsupported",
        )
    for key in keys.keys() & columns.keys():
        columns[key] = columns[key]._replace(references=keys[key][0], cascades=keys[key][1])
    stored_as = _quoted(dict(whole).get("map", "")) or model.name
    table = Table(model.name, stored_as, "Prisma", path, (*columns.values(),), (*relations,))
    is_managed = model.kind == "model" and "ignore" not in dict(whole)
    table = table._replace(is_managed=is_managed, joins=tuple(_joins(model, blocks)))
    unique = (_listed(arguments) for mark, arguments in whole if mark == "unique")
    return with_keys(table, unique, _listed(dict(whole).get("id", "")))


def _joins(model: _Block, blocks: dict[str, _Block]) -> Iterator[tuple[str, str]]:
    """A relation that is a list at both ends has a table, named after it or after the two."""
    for name, other, relation in _lists(model):
        ends = _lists(blocks[other]) if other in blocks else ()
        if any(
            end[1:] == (model.name, relation) and (other, end[0]) != (model.name, name)
            for end in ends
        ):
            yield "_" + (relation or "To".join(sorted((model.name, other)))), name


@lru_cache(maxsize=1024)
def _lists(model: _Block) -> tuple[tuple[str, str, str], ...]:
    """Each field that is a list, with its type and the name of its relation."""
    fields = ((_FIELD.match(line), line) for line in model.lines if "[]" in line)
    return tuple(
        (field[1], field[2], _quoted(dict(_ATTRIBUTE.findall(line)).get("relation", "")))
        for field, line in fields
        if field and field[3] == "[]"
    )


def _values(enum: _Block | None) -> tuple[str, ...]:
    words = (word for line in (enum.lines if enum else ()) for word in line.split()[:1])
    return tuple(word for word in words if not word.startswith("@"))


def _listed(arguments: str) -> list[str]:
    found = _NAMES.search(arguments)
    return _NAME.findall(found[1]) if found else []


def _quoted(arguments: str) -> str:
    return arguments.partition('"')[2].partition('"')[0]
