"""Methods and fields that code asks of the project's own classes, which do not have them."""

from collections.abc import Iterator

from checkyourself.access.wiring.faults import Fault
from checkyourself.database.schema.tables import schema_of
from checkyourself.languages.bindings import binding_of, target_of, value_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.lowered import class_at, function_at, is_python
from checkyourself.languages.references import changes
from checkyourself.languages.search import named_within
from checkyourself.languages.shapes import (
    call_of,
    conditions_of,
    fields_of,
    last_name,
    receiver_of,
    texts_in,
)
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, SCRIPT
from checkyourself.project.regex import Regex

_CLASSES, _BACKREFS = Keywords("class "), Keywords("backref")
_PLAIN_CLASS = Regex(rb"\bclass (\w+)(?::|(?: implements [\w, ]+)? \{)", linear=True)
_INSTANCE = Regex(rb"(?m)^(?:export )?(?:const )?(\w+)(?:: *\w+)? = (?:new )?(\w+)\(", linear=True)
_DEFINED = Regex(rb"(?m)(?:^[ \t]+(?:\w+ )*\*?|(?:this|self)\.)(\w+)\s*(?:[=:<?!]|\(.*[{:(,]$|\($)")
_IS_OPEN = Regex(rb"Proxy|Object\.(?:assign|define)|prototype|this\[|__getattr|setattr|__new__")
_METHOD_CALL = Regex(rb"\b(\w+)\.(\w+)\(", linear=True)
_OF_EVERY_OBJECT = ("toString", "hasOwnProperty", "valueOf", "call", "apply", "bind")
_WITH_KEYWORDS = Regex(rb"\b([A-Z]\w*)(?:\.objects\.create)?\(\s*\w+=", linear=True)
_BACKREF = Regex(rb"""backref[=(]\s*["'](\w+)""", linear=True)
_PLAIN_BASES = ("Model", "Base", "UserMixin")


def missing_methods(project: Project, path: str) -> Iterator[Fault]:
    known = _receivers(project)
    text = project.text(path)
    made_here = ((name.decode(), kind.decode()) for name, kind in _INSTANCE.findall(text))
    known = {name: known[kind] for name, kind in made_here if kind in known} | known
    if not any(f"{name}.".encode() in text for name in known):
        return
    for match in _METHOD_CALL.finditer(text):
        members, method = known.get(match[1].decode()), match[2].decode()
        if members is None or method in members or method in _OF_EVERY_OBJECT:
            continue
        callee = root_of(project, path).at(*match.span(2))
        call = call_of(callee) if callee and callee.op is Op.MEMBER else None
        receiver = receiver_of(call) if call else None
        made = _class_of(receiver) if receiver else None
        if call and receiver and made and _lacks(made, method) and not _is_provided(call, method):
            name = f"{made.text}.{method}"
            yield Fault.at(call, name, f"`{made.text}` has no method `{method}`")


@fact
def _receivers(project: Project) -> dict[str, frozenset[str]]:
    """Classes with no base, and their single instances, each with the members plainly defined."""
    found: dict[str, frozenset[str]] = {}
    for path in shipped(project, project.containing(_CLASSES, (*SCRIPT, *PYTHON))):
        for name, members in _receivers_in(project, path):
            found[name] = found.get(name, members) & members
    return found


@fact
def _receivers_in(project: Project, path: str) -> tuple[tuple[str, frozenset[str]], ...]:
    text = project.text(path)
    classes = _PLAIN_CLASS.findall(text)
    if not classes or _IS_OPEN.search(text):
        return ()
    instances = (name for name, made in _INSTANCE.findall(text) if made in classes)
    members = frozenset(map(bytes.decode, _DEFINED.findall(text)))
    return tuple((name.decode(), members) for name in (*classes, *instances))


def _class_of(receiver: Cursor) -> Cursor | None:
    declared = target_of(receiver)
    binding = binding_of(declared) if isinstance(declared, Cursor) else None
    if binding and len(list(changes(binding))) > 1:
        return None
    value = value_of(receiver)
    value = value_of(value.part(0)) if value.op is Op.CALL else value
    return value if value.op is Op.CLASS and not value.is_part(Op.DECORATED) else None


def _lacks(made: Cursor, name: str) -> bool:
    code = class_at(made.project, made.path, *made.span)
    if code.bases or code.decorators or code.keywords or name in code.members or name in code.types:
        return False
    is_unread = any(part.op is Op.UNREADABLE for part in code.body)
    return not is_unread and all(map(call_of, named_within(made, name)))


def _is_provided(call: Cursor, name: str) -> bool:
    """The caller tests for it first, or sets it."""
    tests = (code for condition in conditions_of(call) for code in condition.test.walk())
    if any(code.text == name and not call.holds(code) for code in tests):
        return True
    uses = named_within(root_of(call.project, call.path), name)
    return any(use.is_part(Op.ASSIGN, 0) for use in uses)


def missing_fields(project: Project, path: str) -> Iterator[Fault]:
    """SQLAlchemy and Django refuse a keyword that is no attribute of the model."""
    text = project.text(path)
    for match in _WITH_KEYWORDS.finditer(text) if is_python(path) else ():
        table = schema_of(project).table(match[1].decode(), path)
        if table is None or table.name != match[1].decode():
            continue
        name = root_of(project, path).at(*match.span(1))
        call = name.around(Op.CALL) if name else None
        given = fields_of(call.part(-1)) if call else ()
        for key in (key for key, _ in given if key not in table.fields and not table.column(key)):
            if name and call and _refuses(value_of(name), key):
                subject = f"{table.name}.{key}"
                yield Fault.at(
                    call, subject, f"`{table.name}` is given `{key}`, a field that it lacks"
                )


def _refuses(model: Cursor, key: str) -> bool:
    if model.op is not Op.CLASS or key in ("id", "pk"):
        return False
    project, code = model.project, class_at(model.project, model.path, *model.span)
    bases = model.parts[: len(code.bases)]
    is_django = any(base.op is Op.MEMBER and base.part(0).text == "models" for base in bases)
    names = {key, key.removesuffix("_id") if is_django else key, "__table__"}
    if (init := code.members.get("__init__")) and not _passes_keywords_on(model, init, key):
        return False
    if not bases or not all(map(_adds_nothing, bases)) or names & {*code.members, *code.types}:
        return False
    others = map(project.text, project.containing(_BACKREFS, PYTHON))
    return not any(key.encode() in _BACKREF.findall(text) for text in others)


def _passes_keywords_on(model: Cursor, init: Node, key: str) -> bool:
    if init.op is not Op.FUNCTION or key in texts_in(model):
        return False
    parameters = function_at(model.project, model.path, init.start, init.end).parameters
    calls_base = any(code.text == "super" for code in model.walk())
    return calls_base and [parameter.rest for parameter in parameters] == ["", "**"]


def _adds_nothing(base: Cursor) -> bool:
    own = value_of(base)
    if own.op is Op.CLASS:
        code = class_at(own.project, own.path, *own.span)
        return not (code.members or code.types) and all(
            b.text == "DeclarativeBase" for b in code.bases
        )
    is_made_with_options = own.op is Op.CALL and len(own.parts) > 1
    return last_name(base) in _PLAIN_BASES and not is_made_with_options
