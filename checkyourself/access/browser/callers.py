"""Where a function or a component is used, in its own file and in those that import it."""

from collections.abc import Callable, Iterator
from itertools import islice

from tree_sitter import Node

from checkyourself.access.browser.bindings import ANY, occurrences
from checkyourself.access.browser.nodes import FUNCTIONS, holds, name_of_function
from checkyourself.languages.importers import importers_of
from checkyourself.languages.pages import entry_side
from checkyourself.languages.syntax import Source, ancestors, parse
from checkyourself.project.facts import Project
from checkyourself.project.paths import SCRIPT, suffix_of

# A helper with more users than this is too general for its callers to say much about it.
_MAX_IMPORTERS = 6


def uses_of(project: Project, source: Source, function: Node) -> Iterator[tuple[Source, Node]]:
    """Each place that names the function."""
    name = name_of_function(function)
    if not name:
        return
    yield from ((source, node) for node in occurrences(source, name, source.root))
    is_method = function.type == "method_definition" or _is_property(function)
    if not is_method and any(above.type in FUNCTIONS for above in ancestors(function)):
        return
    for importer, statement in islice(importers_of(project, source.path), _MAX_IMPORTERS):
        names = [local for exported, local in statement.names if exported in (name, "default")]
        for local in [name] if is_method else names:
            if local.encode() in project.text(importer) and (other := parse(project, importer)):
                yield from ((other, node) for node in occurrences(other, local, other.root))


def is_unused(
    project: Project, source: Source, node: Node, counts: Callable[[str], bool] = lambda _: True
) -> bool:
    """Whether a node is in a function that no file that counts names. Bundlers drop such code."""
    if suffix_of(source.path) not in SCRIPT:  # A template may name it.
        return False
    functions = (above for above in (node, *ancestors(node)) if above.type in FUNCTIONS)
    return any(_is_never_named(project, source, function, counts) for function in functions)


def _is_never_named(
    project: Project, source: Source, function: Node, counts: Callable[[str], bool]
) -> bool:
    holder = function if function.type == "function_declaration" else function.parent
    if holder is None or holder.type not in ("function_declaration", "variable_declarator"):
        return False
    name = name_of_function(function)
    if not name or any(not holds(holder, use) for use in occurrences(source, name, source.root)):
        return False
    statement = [holder, *ancestors(holder)][-2]
    if any(above.type in FUNCTIONS for above in ancestors(function)):
        return True
    if entry_side(project, source.path) or any(c.type == "default" for c in statement.children):
        return False
    edges = importers_of(project, source.path) if statement.type == "export_statement" else ()
    return not any(
        counts(edge.importer)
        for edge in edges
        if not edge.statement.names or any(n in (name, ANY) for n, _ in edge.statement.names)
    )


def _is_property(function: Node) -> bool:
    return function.parent is not None and function.parent.type == "pair"
