"""What a piece of HTML is made of, and who may have written each part."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from checkyourself.access.wording import own_function, words_in
from checkyourself.database.columns import table_key
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.flows import environment_name, origins
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.languages.shapes import (
    MEMBERS,
    arguments_of,
    called_name,
    dotted_name,
    last_name,
    receiver_of,
    texts_in,
)
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import messages
from checkyourself.vocabulary.words import snake

_ESCAPES = Regex(r"&lt;|&#(?:60|x3[cC]);|^(?:textContent|innerText|createTextNode|allowedTags)$")
_FINDS_TAGS = Regex(r"^\[[^\]^]{0,20}<")
_MARKUP = Regex(r"<[a-z]")
_STORED = Regex(
    r"\.json\(|fetch\w*\(|axios|\.select\(|use(?:Query|SWR|Fetch|LoaderData)|getDocs?\("
    r"|\.data\(|\bapi\w*[.(]|prisma\.|\bdb\.|Service\.\w+\(|^\$\.(?:ajax|get|post)|^(?:get|load)[A-Z]\w*\("
)
_ADDRESS = Regex(
    r"location\.(?:search|hash)|use(?:Search)?Params\(|(?i:(?:search|url)Params)\.get\("
)
_CONSTANT = frozenset(
    (
        Op.TEXT,
        Op.TEMPLATE,
        Op.LITERAL,
        Op.PATTERN,
        Op.COMPARE,
        Op.ARITHMETIC,
        Op.NOT,
        Op.OTHER,
        Op.LIST,
        Op.OBJECT,
    )
)


class Provenance(Enum):
    ADDRESS = auto()
    STORED = auto()
    UNKNOWN = auto()


class RawPart(NamedTuple):
    provenance: Provenance
    # How the code reads it, such as "comment.body". Empty if it is no property.
    name: str
    is_written_by_users: bool = False
    # The last key that is read, and the words of all that hold it on its way, each in the singular.
    field: str = ""
    holders: frozenset[str] = frozenset()

    @property
    def is_from_a_record(self) -> bool:
        """Whether a server gave it, or it is read as a record's text, as in `post.body`."""
        is_field = "." in self.name.removeprefix("props.") and messages.is_free_text(self.name)
        return is_field or self.provenance is Provenance.STORED


def raw_parts(html: Value, read_as: str = "") -> Iterator[RawPart]:
    """The parts that are neither constant nor cleaned. A template gives the name that it reads."""
    names: dict[tuple[str, ...], str] = {}

    def ends_here(value: Value) -> bool:
        if value.code.op in MEMBERS and not value.keys:
            names[(value.code.text,)] = value.code.source
        return _is_cleaned(value.code)

    for origin in origins(html, ends_here):
        code, name = origin.code, names.get(origin.keys[-1:], read_as)
        is_fixed = code.op in _CONSTANT or environment_name(origin) or _is_bundled_file(code)
        if is_fixed or is_no_text(name) or _is_cleaned(code):
            continue
        provenance = _provenance(origin)
        if provenance is not Provenance.UNKNOWN or not _is_inside_a_formatter(origin):
            is_from_users, field = _is_from_users(provenance, name, origin), origin.keys[-1:]
            holders = singulars(name.rpartition(".")[0], *_holders(origin))
            yield RawPart(provenance, name, is_from_users, "".join(field), holders)


def _holders(origin: Value) -> Iterator[str]:
    """The variables and keys that it passes through, and the address that it is fetched from."""
    yield from origin.keys[:-1]
    yield from (step.code.text for step in origin.trail() if step.code.op is Op.NAME and step.keys)
    yield from (code.text for code in origin.code.walk(Op.FUNCTION) if code.op is Op.TEXT)


def singulars(*names: str) -> frozenset[str]:
    return frozenset(table_key(word) for name in names for word in snake(name).split("_") if word)


def is_no_text(name: str) -> bool:
    """Whether a name says that the value is a number, an icon or already clean."""
    last = name.rpartition(".")[2]
    is_translation = messages.is_translation(name.removeprefix("this."))
    return messages.is_no_prose(last) or bool(messages.is_safe_name(last) or is_translation)


def _is_bundled_file(code: Cursor) -> bool:
    """Text that is imported from a file of the project is as fixed as a literal."""
    specifier, _ = module_at(code.project, code.path).imports.get(code.text, ("", ""))
    return code.op is Op.NAME and specifier.endswith(("?raw", ".md", ".svg", ".html"))


def _provenance(origin: Value) -> Provenance:
    code = origin.code
    inside = (inner for inner in code.walk(Op.FUNCTION) if inner.op in (Op.CALL, *MEMBERS))
    names = [dotted_name(inner) + ("(" if inner.op is Op.CALL else "") for inner in inside]
    names.append(".".join((dotted_name(code), *origin.keys)))
    if any(map(_ADDRESS.search, names)):
        return Provenance.ADDRESS
    return Provenance.STORED if any(map(_STORED.search, names)) else Provenance.UNKNOWN


def _is_from_users(provenance: Provenance, name: str, origin: Value) -> bool:
    is_stored = provenance is Provenance.STORED
    if not messages.is_free_text(name):
        return False
    if is_stored and messages.is_written_by_users(name):
        return True
    if messages.is_markup_name(name):  # A server may have cleaned it.
        return False
    if not is_stored:
        return messages.is_only_written_by_users(name)
    source = (*words_in(origin.code), *origin.keys)
    return any(map(messages.is_table_of_posts, source))


def _is_cleaned(code: Cursor) -> bool:
    """A library is known by its name. A function of the project is read, whatever it is called."""
    if code.op is not Op.CALL:
        return False
    if called_name(code) in ("replace", "replaceAll"):
        return any(map(_escapes, arguments_of(code)))
    if function := _function_of(code):
        return _escapes(function) and not any(map(_MARKUP.search, texts_in(function)))
    return _has_safe_name(code)


def _function_of(call: Cursor) -> Cursor | None:
    if function := own_function(call.part(0)):
        return function
    found = origins(call.part(0), callers=False) if _has_safe_name(call) else []
    return found[0].code if len(found) == 1 and found[0].code.op is Op.FUNCTION else None


def _has_safe_name(call: Cursor) -> bool:
    return any(map(messages.is_safe_name, (called_name(call), last_name(receiver_of(call)))))


def _escapes(code: Cursor) -> bool:
    for inner in code.walk():
        if inner.op is Op.PATTERN and _FINDS_TAGS.search(inner.text):
            return True
        table = value_of(inner) if inner.op is Op.NAME and inner.is_part(Op.INDEX, 0) else inner
        if any(map(_ESCAPES.search, texts_in(table) if table != inner else [inner.text])):
            return True
    return False


def _is_inside_a_formatter(origin: Value) -> bool:
    """Whether it could not be followed inside the project's own translator or formatter."""
    frame = origin.frame
    while frame and not _has_safe_name(frame.call.code):
        frame = frame.call.frame
    return frame is not None
