"""The rewrites of Python. Each yields functions from a fresh name to new files."""

import posixpath
import re
from functools import partial

from tests.support.rewriting.trees import (
    ancestors,
    edited,
    field,
    parsed,
    statements,
    text,
    walk,
    with_dependencies,
)

_IMPORTS = ("import_statement", "import_from_statement")
_DEFINITIONS = ("function_definition", "class_definition")
_TARGETS = {
    **dict.fromkeys(
        ("assignment", "augmented_assignment", "for_statement", "for_in_clause"), "left"
    ),
    **dict.fromkeys((*_DEFINITIONS, "named_expression"), "name"),
    "as_pattern": "alias",
}


def places_for_comments(source, root):
    """The start of each line on which a statement or an argument begins."""
    holders = ("module", "block", "argument_list")
    parts = (part for node in walk(root) if node.type in holders for part in statements(node))
    lines = {(part.start_byte - part.start_point.column, part.start_byte) for part in parts}
    return sorted(start for start, end in lines if not source.encode()[start:end].strip())


def comment(place, words):
    return place, place, f"# {words}\n"


def renamings(files, path, root):
    """In the whole project, the word stands for nothing but this function."""
    module = posixpath.basename(path).removesuffix(".py")
    for function in (node for node in walk(root) if node.type == "function_definition"):
        name = text(field(function, "name"))
        if any(above.type == "class_definition" for above in ancestors(function)):
            continue
        trees = {p: parsed(p, files[p]) for p in files if p.endswith(".py")}
        uses = {
            p: [n for n in walk(tree) if n.type == "identifier" and text(n) == name]
            for p, tree in trees.items()
        }
        nodes = [use for found in uses.values() for use in found]
        written = sum(len(re.findall(rf"\b{name}\b", source)) for source in files.values())
        is_unique = sum(list(_bound(tree)).count(name) for tree in trees.values()) == 1
        if (
            is_unique
            and written == len(nodes)
            and all(_means_function(use, module) for use in nodes)
        ):
            yield partial(_renamed, files, uses)


def extractions(files, path, root):
    """A function's end becomes a function before it, and is given the variables that it reads."""
    for function in (node for node in walk(root) if node.type == "function_definition"):
        if any(
            a.type == "function_definition" for a in ancestors(function)
        ) or not _keeps_meaning_elsewhere(function):
            continue
        parts = statements(field(function, "body"))
        for at in range(len(parts)):
            head, tail = parts[:at], parts[at:]
            always = {
                *_parameters(function),
                *(n for s in head if s.type == "expression_statement" for n in _bound(s)),
            }
            sometimes = set(_bound(*head)) - always
            used = _names_in(*tail)
            if sometimes.isdisjoint(used) and not any(s.type in _IMPORTS for s in walk(*head)):
                yield partial(_extracted, files, path, function, tail, sorted(always & used))


def moves(files, path, root):
    """A definition leaves with all that it needs, if nothing can tell that those now run first."""
    tops = statements(root)
    loads = [statement for statement in tops if statement.type in _IMPORTS]
    own = [(name, s) for s in tops for name in _defined_by(s)]
    definitions = dict(own)
    if len(definitions) < len(own) or any(
        node.type in ("wildcard_import", "global_statement") for node in walk(root)
    ):
        return
    for first in (s for s in tops if s.type in (*_DEFINITIONS, "decorated_definition")):
        moved = with_dependencies(first, definitions, _names_in)
        rest = [statement for statement in tops if statement not in (*moved, *loads)]
        runs_later = [
            s
            for s in moved
            if _runs_code(s) and any(_runs_code(r) and r.start_byte < s.start_byte for r in rest)
        ]
        is_plain = all(s.type.endswith(("definition", "expression_statement")) for s in moved)
        if is_plain and not runs_later and _names_in(*moved).isdisjoint(("__name__", "__file__")):
            yield partial(_moved, files, path, moved, loads)


def re_exports(files, path, root):
    for statement in (s for s in statements(root) if s.type == "import_from_statement"):
        module = text(field(statement, "module_name"))
        is_own = any(f"/{p}".endswith(f"/{module.lstrip('.').replace('.', '/')}.py") for p in files)
        if is_own and (names := statement.children_by_field_name("name")):
            yield partial(_re_exported, files, path, statement, names)


def _renamed(files, uses, fresh):
    return {
        p: edited(files[p], [(*use.byte_range, fresh) for use in found])
        for p, found in uses.items()
        if found
    }


def _extracted(files, path, function, tail, given, fresh):
    is_async = function.children[0].type == "async"
    home = [function, *ancestors(function)][-2]
    call = f"{fresh}({', '.join(given)})"
    code = files[path].encode()[tail[0].start_byte : tail[-1].end_byte].decode()
    indent = " " * tail[0].start_point.column
    helper = f"{'async ' * is_async}def {call}:\n{indent}{code}\n\n"
    use = f"return {'await ' * is_async}{call}"
    edits = [
        (tail[0].start_byte, tail[-1].end_byte, use),
        (home.start_byte, home.start_byte, helper),
    ]
    return {path: edited(files[path], edits)}


def _moved(files, path, moved, loads, fresh):
    names = ", ".join(name for statement in moved for name in _defined_by(statement))
    needed = [s for s in loads if not _names_in(s).isdisjoint(_names_in(*moved))]
    load = f"from {_module_beside(path, fresh)} import {names}"
    edits = [(*statement.byte_range, load if statement == moved[0] else "") for statement in moved]
    code = "".join(f"{text(statement)}\n" for statement in (*needed, *moved))
    return {path: edited(files[path], edits), _beside(path, fresh): code}


def _re_exported(files, path, statement, names, fresh):
    pairs = [
        (text(field(n, "name") or n), f"{fresh}_{at}", text(field(n, "alias") or n))
        for at, n in enumerate(names)
    ]
    out = ", ".join(f"{name} as {alias}" for name, alias, _ in pairs)
    back = ", ".join(f"{alias} as {local}" for _, alias, local in pairs)
    load = f"from {_module_beside(path, fresh)} import {back}"
    return {
        _beside(path, fresh): f"from {text(field(statement, 'module_name'))} import {out}\n",
        path: edited(files[path], [(*statement.byte_range, load)]),
    }


def _beside(path, fresh):
    return posixpath.join(posixpath.dirname(path), f"{fresh}.py")


def _module_beside(path, fresh):
    return f".{fresh}" if "/" in path else fresh


def _means_function(use, module):
    parent = use.parent
    if parent.type == "attribute" and field(parent, "attribute") == use:
        return text(field(parent, "object")) == module
    if parent.type == "dotted_name":
        source = text(field(next(a for a in ancestors(use) if a.type in _IMPORTS), "module_name"))
        return source.endswith(module) and text(use) not in source.split(".")
    return not (parent.type == "keyword_argument" and field(parent, "name") == use)


def _names_in(*nodes):
    return {text(node) for node in walk(*nodes) if node.type == "identifier"}


def _parameters(function):
    parts = statements(field(function, "parameters"))
    return [
        text(name)
        for part in parts
        for name in [n for n in walk(part) if n.type == "identifier"][:1]
    ]


def _bound(*nodes):
    for node in walk(*nodes):
        target = field(node, _TARGETS[node.type]) if node.type in _TARGETS else None
        if target and target.type not in ("attribute", "subscript"):
            yield from _names_in(target)
        if node.type == "function_definition":
            yield from _parameters(node)


def _defined_by(statement):
    inner = field(statement, "definition") or statement
    return (
        [text(field(inner, "name"))]
        if inner.type in _DEFINITIONS
        else list(dict.fromkeys(_bound(statement)))
    )


def _keeps_meaning_elsewhere(function):
    bound_here = (
        "yield",
        "global_statement",
        "nonlocal_statement",
        "lambda",
        "for_in_clause",
        *_DEFINITIONS,
    )
    inside = walk(field(function, "body"))
    return not any(
        n.type in bound_here or text(n).startswith(("super", "locals", "__")) for n in inside
    )


def _runs_code(node):
    """Whether loading it does more than define something."""
    parts = [field(node, "parameters")] if node.type == "function_definition" else node.children
    return node.type in ("call", "decorator") or any(map(_runs_code, parts))
