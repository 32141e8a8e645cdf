"""A file's module, and the functions, classes and values that it defers."""

from collections.abc import Collection

from tree_sitter import Node as Syntax

from checkyourself.languages.common import first_error
from checkyourself.languages.ir import ANYTHING, NOTHING, Class, Function, Module, Node
from checkyourself.languages.javascript import expressions as script_expressions
from checkyourself.languages.javascript import modules as script_module
from checkyourself.languages.javascript import statements as script
from checkyourself.languages.outline import outline_of
from checkyourself.languages.python import statements as python
from checkyourself.project.facts import Project, fact

_FUNCTIONS = python.FUNCTIONS | script_expressions.FUNCTIONS
_CLASSES = python.CLASSES | script_expressions.CLASSES


def is_python(path: str) -> bool:
    return path.endswith(".py")


@fact
def module_at(project: Project, path: str) -> Module:
    outline = outline_of(project, path)
    if outline is None:
        return Module({}, {}, {}, (), ())
    return python.module(outline.root) if is_python(path) else script_module.module(outline.root)


@fact
def syntax_error_in(project: Project, path: str) -> int | None:
    """The offset of the first one that could hide a check or an effect."""
    outline = outline_of(project, path)
    offsets = map(first_error, outline.server_roots()) if outline else ()
    return min((offset for offset in offsets if offset >= 0), default=None)


@fact
def function_at(project: Project, path: str, start: int, end: int) -> Function:
    node = _syntax(project, path, start, end, _FUNCTIONS)
    if node is None:
        return Function((), NOTHING)
    return python.function(node) if is_python(path) else script.function(node)


@fact
def class_at(project: Project, path: str, start: int, end: int) -> Class:
    node = _syntax(project, path, start, end, _CLASSES)
    if node is None:
        return Class((), {}, {})
    return python.class_(node) if is_python(path) else script.class_(node)


@fact
def expression_at(project: Project, path: str, start: int, end: int) -> Node:
    node = _syntax(project, path, start, end, ())
    return script_expressions.expression(node) if node else ANYTHING


def _syntax(
    project: Project, path: str, start: int, end: int, kinds: Collection[str]
) -> Syntax | None:
    outline = outline_of(project, path)
    node = outline.node_at(start, end) if outline else None
    return node if node and (not kinds or node.type in kinds) else None
