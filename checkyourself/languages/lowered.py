"""A file's module, and the functions, classes and values that it defers."""

from collections.abc import Collection

from tree_sitter import Node as Syntax

from checkyourself.languages.bundles import why_unparsed
from checkyourself.languages.ir import ANYTHING, Class, Function, Module, Node, Op
from checkyourself.languages.javascript.language import JAVASCRIPT
from checkyourself.languages.language import Language
from checkyourself.languages.outline import outline_of
from checkyourself.languages.python.language import PYTHON
from checkyourself.languages.repair import Span
from checkyourself.project.facts import Project, fact


def language_of(path: str) -> Language:
    """The language of a file that holds code."""
    return PYTHON if is_python(path) else JAVASCRIPT


def is_python(path: str) -> bool:
    return path[-3:].lower() == ".py"


@fact
def module_at(project: Project, path: str) -> Module:
    outline = outline_of(project, path)
    if outline is None:
        whole = Node(Op.UNREADABLE, "", (), 0, len(project.text(path)))
        return Module({}, {}, {}, (), (whole,) if why_unparsed(project, path) else ())
    return language_of(path).lower_module(outline.root)


@fact
def definition_at(project: Project, path: str, name: str, is_variable: bool) -> Node:
    """One part of a module, so that what rests on it outlasts an edit to another."""
    module = module_at(project, path)
    return (module.names if is_variable else module.exports)[name]


@fact
def mentions(project: Project, path: str, start: int, end: int, word: str) -> bool:
    return project.text(path).find(word.encode(), start, end) >= 0


@fact
def flags_at(project: Project, path: str, start: int, end: int) -> str:
    """Those of a regular expression."""
    return project.text(path)[start:end].rpartition(b"/")[2].decode(errors="replace")


@fact
def stars_of(project: Project, path: str) -> tuple[str, ...]:
    return module_at(project, path).stars


@fact
def unreadable_statements(project: Project, path: str) -> tuple[Span, ...]:
    """The spans of the statements with a syntax error. Each is an UNREADABLE node in the IR."""
    outline = outline_of(project, path)
    return outline.unreadable() if outline else ()


@fact
def function_at(project: Project, path: str, start: int, end: int) -> Function:
    node = _syntax(project, path, start, end, language_of(path).functions)
    if node is None:
        return Function((), Node(Op.UNREADABLE, "", (), start, end))
    return language_of(path).lower_function(node)


@fact
def class_at(project: Project, path: str, start: int, end: int) -> Class:
    node = _syntax(project, path, start, end, language_of(path).classes)
    if node is None:
        return Class((), {}, {})
    return language_of(path).lower_class(node)


@fact
def expression_at(project: Project, path: str, start: int, end: int) -> Node:
    node = _syntax(project, path, start, end, ())
    return language_of(path).lower_expression(node) if node else ANYTHING


def _syntax(
    project: Project, path: str, start: int, end: int, kinds: Collection[str]
) -> Syntax | None:
    outline = outline_of(project, path)
    node = outline.node_at(start, end) if outline else None
    return node if node and (not kinds or node.type in kinds) else None
