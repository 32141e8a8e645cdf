"""What a script imports at run time, and where it uses what it imported."""

from collections.abc import Iterator

from tree_sitter import Node as Syntax

from checkyourself.languages.common import children, text_of
from checkyourself.languages.edges import WHOLE, Import
from checkyourself.languages.javascript.expressions import key_of
from checkyourself.languages.outline import Outline
from checkyourself.project.regex import Regex

# Each pattern starts with a keyword, which `re` finds quickly, and consumes nothing more, so that
# a quote in a comment can hide no import.
_SPECIFIER = rb"""(?=[\s(]*+(?:["'`]([^"'`\n]{1,300})["'`]|/[/*]))"""
_MENTIONS = (
    *(Regex(keyword + _SPECIFIER) for keyword in (b"from", b"import", b"require", b"new URL")),
    Regex(rb"import\.(?:meta\.glob|defer)()"),
)
_QUOTED = Regex(rb"""["'`](?=([^"'`\s]{1,300})["'`])""")
_LOADS = Regex(rb"import(?=\s*[(/]|\.meta\.glob|\.defer)|require(?=\s*[(/])|new URL\(")
_LOADERS = ("import", "require", "import.meta.glob", "import.meta.globEager")
_VALUES = ("identifier", "shorthand_property_identifier")


def mentions(text: bytes) -> set[bytes]:
    """Every specifier of `imports` and some more, at a fraction of the cost."""
    found = {specifier for pattern in _MENTIONS for specifier in pattern.findall(text)}
    if b"" in found:  # A comment follows some keyword, or there is a glob: any string may be one.
        found = {*found, *_QUOTED.findall(text)} - {b""}
    return found


def imports(outline: Outline, text: bytes) -> Iterator[Import]:
    """None that brings only types."""
    for statement in outline.root.named_children:
        if statement.type in ("import_statement", "export_statement"):
            yield from _declared(statement)
    for found in _LOADS.finditer(text):
        node = outline.node_at(found.start(), found.start() + 1)
        while node and node.type in ("identifier", "import", "meta_property", "member_expression"):
            node = node.parent
        if node and node.start_byte == found.start():
            yield from _loaded(node)


def uses(outline: Outline, text: bytes, name: str) -> Iterator[Syntax]:
    """Each place that names a value: no type, property, string or comment."""
    word = name.encode()
    at = text.find(word)
    while at >= 0:
        end = at + len(word)
        if not text[at - 1 : at].isalnum() and not text[end : end + 1].isalnum():
            node = outline.node_at(at, end)
            if node and node.type in _VALUES and node.byte_range == (at, end) and _is_use(node):
                yield node
        at = text.find(word, end)


def _is_use(node: Syntax) -> bool:
    parent = node.parent
    while parent and parent.type == "member_expression":
        parent = parent.parent
    words = parent.type.split("_") if parent else []
    return "import" not in words and ("type" not in words or "assertion" in words)


def _declared(statement: Syntax) -> Iterator[Import]:
    clause = next((part for part in children(statement) if part.type.endswith("_clause")), None)
    holder = clause if clause and clause.type == "import_require_clause" else statement
    source = holder.child_by_field_name("source")
    if source is None or _is_for_types(statement):
        return
    names = tuple(_names(clause)) if clause else ()
    if names or not clause:
        passes_on = statement.type == "export_statement"
        yield Import(key_of(source), *statement.byte_range, () if passes_on else names, passes_on)


def _names(clause: Syntax) -> Iterator[tuple[str, str]]:
    for part in children(clause):
        if part.type == "identifier":
            yield "default" if clause.type == "import_clause" else WHOLE, text_of(part)
        elif part.type == "namespace_import":
            yield WHOLE, text_of(children(part)[0])
        elif part.type == "named_imports":
            yield from _names(part)
        elif part.type.endswith("_specifier") and not _is_for_types(part):
            name = part.child_by_field_name("name")
            yield key_of(name), key_of(part.child_by_field_name("alias") or name)


def _is_for_types(node: Syntax) -> bool:
    # The grammar lacks `export type *`, so that word is in no node.
    return any(child.type in ("type", "typeof") for child in node.children) or (
        node.type == "export_statement" and text_of(node).split(maxsplit=2)[1:2] == ["type"]
    )


def _loaded(call: Syntax) -> Iterator[Import]:
    """`import()`, `require()`, Vite's globs, and the script of a worker."""
    given = children(call.child_by_field_name("arguments"))[:1]
    outer = call.parent.parent if call.parent else None
    if call.type == "new_expression":
        loads = text_of(outer and outer.child_by_field_name("constructor")).endswith("Worker")
    else:
        loads = text_of(call.child_by_field_name("function")) in _LOADERS and _is_use(call)
    for node in children(given[0]) if given and given[0].type == "array" else given:
        if loads and node.type in ("string", "template_string"):
            yield Import(text_of(node)[1:-1], *call.byte_range)
