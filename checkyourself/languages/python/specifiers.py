"""What a Python module imports: by statement, and by a dotted name in a string, as Django does."""

from collections.abc import Iterator

from tree_sitter import Node as Syntax

from checkyourself.languages.common import text_of
from checkyourself.languages.edges import WHOLE, Import
from checkyourself.languages.outline import Outline
from checkyourself.project.regex import Regex

_NAME = rb"(?!import\b)[\w.\x80-\xff]++"
_NAMES = rb"(?:%s|[ \t,*]|\\\n|\((?:%s|[\s,\\]++|#[^\n]*){0,5000}+)*+" % (_NAME, _NAME)
_FROM = Regex(rb"from(?=((?:[\w \t.\x80-\xff]|\\\n){1,300}?)\bimport\b(%s))" % _NAMES)
_IMPORT = Regex(rb"(?m)(?:^|[;:])[ \t]*+import\b(%s)" % _NAMES)
_KEYWORD = Regex(rb"import\b")
_WORD = Regex(rb"[\w.\x80-\xff]+")
_DOTTED = Regex(rb"""["'](\w++(?:\.\w++)++)(?::\w+)?(?=["'])""")


def submodule(package: str, name: str) -> str:
    return f"{package}{name}" if package.endswith(".") else f"{package}.{name}"


def mentions(text: bytes) -> set[bytes]:
    """Every specifier of `imports` and some more, with no syntax tree."""
    text = text.decode(errors="ignore").encode()  # A part of a file may end inside a character.
    found = {word.decode() for names in _IMPORT.findall(text) for word in _WORD.findall(names)}
    found.update(map(bytes.decode, _DOTTED.findall(text)))
    for package, names in _FROM.findall(text):
        source = b"".join(_WORD.findall(package)).decode()
        found.update((source, *(submodule(source, n.decode()) for n in _WORD.findall(names))))
    return {name.encode() for module in found for name in (module, *_packages(module))}


def imports(outline: Outline, text: bytes) -> Iterator[Import]:
    for found in _KEYWORD.finditer(text):
        node = outline.node_at(*found.span())
        if node and node.type in ("import_statement", "import_from_statement"):
            yield from _declared(node)
    for found in _DOTTED.finditer(text):
        node, name = outline.node_at(*found.span(1)), found[1].decode()
        if node and node.type == "string_content":
            # The last part may be a class or a function of the module.
            modules = (name, *(outer for outer in _packages(name)[-1:] if "." in outer))
            yield from (Import(module, *node.byte_range) for module in modules)


def _declared(statement: Syntax) -> Iterator[Import]:
    """Importing a module runs the packages around it, and any name may be a submodule."""
    span, source = statement.byte_range, _dotted(statement.child_by_field_name("module_name"))
    names = tuple(
        (name := _dotted(part.child_by_field_name("name") or part), _alias(part) or name)
        for part in statement.children_by_field_name("name")
    )
    if source:
        yield Import(source, *span, names, is_re_export=not names)
    for name, local in names:
        yield Import(submodule(source, name) if source else name, *span, ((WHOLE, local),))
    modules = [source] if source else [name for name, _ in names]
    yield from (Import(package, *span) for module in modules for package in _packages(module))


def _alias(part: Syntax) -> str:
    return text_of(part.child_by_field_name("alias"))


def _dotted(node: Syntax | None) -> str:
    return "".join(text_of(node).replace("\\", "").split())


def _packages(module: str) -> list[str]:
    """Those that a specifier names on the way: "a" and "a.b" for "a.b.c"."""
    first = len(module) - len(module.lstrip("."))
    return [module[:at] for at in range(first, len(module)) if module[at] == "."]
