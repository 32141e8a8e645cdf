"""The words that code uses: its strings, its keys and the names of its data.

Comments and the names of the project's own functions are never among them, so that editing a
comment or renaming a function changes no answer.
"""

from collections.abc import Iterator
from itertools import islice

from checkyourself.frameworks.flows import uses_of
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.languages.references import references
from checkyourself.languages.search import mentions
from checkyourself.languages.shapes import MEMBERS, call_given, key_of, texts_in
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

# Code with more users than this is too general for them to say what it is for.
_MAX_USERS = 3
_MAX_USES = 30


def own_function(name: Cursor) -> Cursor | None:
    """The project's function that a name stands for."""
    value = value_of(name)
    return value if value.op is Op.FUNCTION else None


def with_helpers(function: Cursor, *closed: Op) -> list[Cursor]:
    """All of its code, and that of the first few of the project's functions that it calls."""
    functions, code = [function], list[Cursor]()
    for one in islice(functions, _MAX_USES):
        code += (own := list(one.walk(*closed)))
        called = (own_function(call.part(0)) for call in own if call.op is Op.CALL)
        functions += {helper: None for helper in called if helper and helper not in functions}
    return code


def words_in(code: Cursor) -> Iterator[str]:
    return (inner.text for inner in code.walk() if _is_word(inner))


def words_around(code: Cursor) -> frozenset[str]:
    """Those of the function that holds it or, with none, of its statement."""
    scope = code.around(Op.FUNCTION) or _statement_of(code)
    return _words_between(code.project, code.path, *scope.span)


@fact
def _words_between(project: Project, path: str, start: int, end: int) -> frozenset[str]:
    scope = root_of(project, path).at(start, end)
    return frozenset(words_in(scope) if scope else ())


@fact
def says(project: Project, path: str, word: Regex[bytes]) -> bool:
    """Whether the pattern is found in one of the file's words, or in a package that it imports."""
    if not word.search(project.text(path)):
        return False
    module = module_at(project, path)
    specifiers = (*module.stars, *(specifier for specifier, _ in module.imports.values()))
    packages = (specifier for specifier in specifiers if not specifier.startswith((".", "@/", "~")))
    found = mentions(project, path, word)
    return any(word.search(package.encode()) for package in packages) or any(map(_is_word, found))


def is_said_near(code: Cursor, word: Regex[bytes]) -> bool:
    """In its own file or, if it is in a helper and not in a component, where that is used."""
    paths = [code.path]
    if not says(code.project, code.path, word) and not _statement_of(code).noted(_draws):
        paths = screens_of(code)
    return any(says(code.project, path, word) for path in paths)


def screens_of(code: Cursor) -> list[str]:
    """Its own file, then the few that use the top-level definition around it."""
    paths, pending = {code.path: None}, [_statement_of(code)]
    for statement in pending:
        name = statement.part(0) if statement.op is Op.DECLARE else statement
        for use in islice(references(name), _MAX_USES):
            paths[use.path] = None
            if len(paths) > 1 + _MAX_USERS:
                return [code.path]
            if use.parent and use.path == code.path and _statement_of(use) not in pending:
                pending.append(_statement_of(use))
    return list(paths)


def labels_of(function: Cursor) -> list[str]:
    """The keys and props under which a function is handed on, and the routes that it answers."""
    labels = []
    for use in islice(uses_of(function), _MAX_USES):
        labels.append(key_of(use))
        if call := call_given(use):
            labels += (given.text for given in call.parts[1:2] if given.op is Op.TEXT)
        if use.op is Op.DECORATED:
            labels += (text for decorator in use.parts[1:] for text in texts_in(decorator))
    return list(filter(None, labels))


def _statement_of(code: Cursor) -> Cursor:
    return [code, code, *code.ancestors()][-2]


def _draws(statement: Cursor) -> bool:
    return any(inner.op is Op.ELEMENT for inner in statement.walk())


def _is_word(code: Cursor) -> bool:
    if code.op is Op.NAME:
        is_key = code.parent and code.parent.op is Op.FIELD and code.parent.span == code.span
        return bool(is_key) or not own_function(code)
    return code.op in (Op.TEXT, Op.FIELD, Op.IMPORT, *MEMBERS)
