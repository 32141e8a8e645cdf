"""Whether a setting in the code is the one that production runs with."""

from tree_sitter import Node

from checkyourself.languages.files import file_info, shipped
from checkyourself.languages.syntax import Source, ancestors, parse
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, folder_of
from checkyourself.project.purposes import is_named_for_development, is_named_for_production
from checkyourself.project.regex import Regex

_DEVELOPMENT_CLASS = Regex(r"Dev|Test|Local|Debug")
_ENVIRONMENT_TEST = Regex(r"(?i)debug|dev|prod|test|local|env")
# Asking whether the secret is set says nothing of which environment this is.
_SECRET_LOOK_UP = Regex(r"env(?:iron)?(?:\.get)?\W{1,2}\w{0,40}SECRET\w*")
_BRANCHES = ("if_statement", "ternary_expression", "conditional_expression")
_LOADS_MORE = Keywords("from_envvar(", "from_pyfile(", "from_prefixed_env(", "from_file(")
_STAR_IMPORT = Regex(rb"(?m)^[ \t]*from [\w.]*(?:local|prod|secret)\w* import \*", linear=True)
_ASSIGNMENT = Regex(rb"(?m)^[ \t]*([A-Z][A-Z0-9_]*) *(?::[^=\n]*)?=[^=]", linear=True)
_IMPORTS_ALL = Keywords("import *")


def is_for_development(project: Project, path: str) -> bool:
    return file_info(project, path).is_for_development


def is_in_development_branch(source: Source, node: Node) -> bool:
    """Whether a class for development, or a test of the environment, is around the node."""
    for outer in ancestors(node):
        if outer.type == "class_definition":
            if _DEVELOPMENT_CLASS.search(source.text_of(outer.named_children[0])):
                return True
        elif outer.type in _BRANCHES:
            condition = outer.child_by_field_name("condition") or outer.named_children[1]
            if _ENVIRONMENT_TEST.search(_SECRET_LOOK_UP.sub("", source.text_of(condition))):
                return True
    return False


def is_overridden(project: Project, source: Source, name: str, node: Node) -> bool:
    """Whether Python settings set the name again: further down, or in a module built on these."""
    if not source.path.endswith(PYTHON):
        return False
    if _last_assignments(project, source.path).get(name, 0) > node.end_byte:
        return True
    return not is_named_for_production(source.path) and any(
        name in _last_assignments(project, path) for path in _other_settings(project, source.path)
    )


@fact
def may_be_overridden(project: Project, path: str) -> bool:
    """Whether the app also loads settings from a file that need not be in the repository."""
    if not path.endswith(PYTHON):
        return False
    loaders = shipped(project, project.containing(_LOADS_MORE, PYTHON))
    return bool(_STAR_IMPORT.search(project.text(path))) or any(loaders)


@fact
def _last_assignments(project: Project, path: str) -> dict[str, int]:
    """Where each constant is last set, classes for development aside."""
    source = parse(project, path)
    if not source:
        return {}
    places = {}
    for match in _ASSIGNMENT.finditer(source.text):
        node = source.root.named_descendant_for_byte_range(*match.span(1))
        if node and not _is_in_development_class(source, node):
            places[match.group(1).decode()] = match.start(1)
    return places


def _is_in_development_class(source: Source, node: Node) -> bool:
    classes = (outer for outer in ancestors(node) if outer.type == "class_definition")
    return any(_DEVELOPMENT_CLASS.search(source.text_of(c.named_children[0])) for c in classes)


@fact
def _other_settings(project: Project, path: str) -> list[str]:
    """The modules beside this one that are for production, or that extend another."""
    extending = set(project.containing(_IMPORTS_ALL, PYTHON))
    return [
        other
        for other in project.with_suffix(*PYTHON)
        if other != path
        and folder_of(other) == folder_of(path)
        and (
            is_named_for_production(other)
            or (other in extending and not is_named_for_development(other))
        )
    ]
