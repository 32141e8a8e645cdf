"""What the analysis needs to know of a language, so that nothing else tests a file's suffix."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tree_sitter import Node as Syntax

from checkyourself.languages.edges import Import
from checkyourself.languages.ir import Class, Function, Module, Node
from checkyourself.languages.outline import Outline
from checkyourself.project.facts import Project


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    # Where its packages come from: "npm" or "pypi".
    ecosystem: str

    # Lowering. The two sets hold the types of syntax nodes.
    functions: frozenset[str]
    classes: frozenset[str]
    lower_module: Callable[[Syntax], Module]
    lower_function: Callable[[Syntax], Function]
    lower_class: Callable[[Syntax], Class]
    lower_expression: Callable[[Syntax], Node]

    # A file's imports, and a search of its text that finds at least their specifiers.
    imports: Callable[[Outline, bytes], Iterable[Import]]
    mentions: Callable[[bytes], set[bytes]]
    # The project's file that an import names, given the importer and the specifier.
    resolve: Callable[[Project, str, str], str | None]
    # The specifier of a package's submodule, where an import may name one as an attribute.
    submodule: Callable[[str, str], str] | None

    # The method that sets an instance up.
    constructor: str
    # Whether a method takes its object as its first parameter, and not as `this`.
    explicit_receiver: bool
    # Whether assigning to a name changes the variable of an enclosing function.
    assigns_outwards: bool
    # Whether a decorator replaces what it decorates, and is not only a mark on it.
    applies_decorators: bool
    # Whether every top-level name can be imported.
    exports_every_name: bool
    # Whether reading a key that a mapping lacks throws.
    missing_key_throws: bool
    # Whether a signed-out user is null, so that reading an attribute of one throws.
    absent_user_throws: bool
    # Whether its frameworks may offer the request as an import.
    has_global_request: bool
