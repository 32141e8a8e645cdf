"""The rewrites of JavaScript and TypeScript. Each yields functions from a new name to files."""

import posixpath
from functools import partial

from tests.support.rewriting.trees import (
    ancestors,
    edited,
    field,
    statements,
    text,
    walk,
    with_dependencies,
)

_FUNCTIONS = ("function_declaration", "arrow_function", "function_expression", "method_definition")
_DECLARATIONS = ("function_declaration", "class_declaration", "lexical_declaration")
_NAMES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
_BLOCKS = ("statement_block", "program")
# A framework reads these from the file's own text.
_READ_IN_PLACE = frozenset(("config", "runtime", "dynamic", "metadata", "revalidate"))


def places_for_comments(_, root):
    holders = (*_BLOCKS, "object", "arguments")
    return [
        part.start_byte for node in walk(root) if node.type in holders for part in statements(node)
    ]


def comment(place, words):
    return place, place, f"/* {words} */ " if place % 2 else f"\n// {words}\n"


def renamings(files, path, root):
    """Every use lies in the function's scope, and no other variable has its name."""
    for node in walk(root):
        name = _name_of_function(node)
        scope = next(a for a in ancestors(node) if a.type in _BLOCKS) if name else None
        uses = (
            [use for use in walk(root) if use.type in _NAMES and text(use) == text(name)]
            if name
            else []
        )
        is_plain = all(
            scope in ancestors(use) and use.parent.type != "export_specifier" for use in uses
        )
        if name and is_plain and list(_declared(root)).count(text(name)) == 1:
            yield partial(_renamed, files, path, name, uses)


def extractions(files, path, root):
    """A function's end becomes a function beside it, and is given the variables that it reads."""
    for function in (node for node in walk(root) if node.type in _FUNCTIONS):
        home = next(a for a in (function, *ancestors(function)) if a.parent.type in _BLOCKS)
        is_nested = any(
            a.type in _FUNCTIONS and home in (a, *ancestors(a)) for a in ancestors(function)
        )
        if is_nested or not _keeps_meaning_elsewhere(function):
            continue
        body = field(function, "body")
        parts = statements(body) if body.type == "statement_block" else [body]
        parameters = field(function, "parameters") or field(function, "parameter")
        for at in range(len(parts)):
            head, tail = parts[:at], parts[at:]
            known = {*_names_in(parameters), *(n for s in head for n in _declared_at_top(s))}
            own = {name for statement in tail for name in _declared_at_top(statement)}
            given = sorted((known & _names_in(*tail)) - own)
            if own.isdisjoint(_names_in(parameters, *head)) and _assigned(function).isdisjoint(
                given
            ):
                yield partial(_extracted, files, path, function, home, tail, given)


def moves(files, path, root):
    """A definition leaves with all that it needs, if nothing can tell that those now run first."""
    tops = statements(root)
    loads = [statement for statement in tops if _is_import(statement)]
    definitions = {n: s for s in tops if s not in loads for n in _declared_at_top(s)}
    is_module = not path.endswith(".js") or loads or any(s.type == "export_statement" for s in tops)
    for first in dict.fromkeys(definitions.values()) if is_module else ():
        moved = with_dependencies(first, definitions, _names_in)
        names = {name for statement in moved for name in _declared_at_top(statement)}
        rest = [statement for statement in tops if statement not in (*moved, *loads)]
        is_exported = any(statement.type == "export_statement" for statement in moved)
        runs_later = [
            s
            for s in moved
            if _runs_code(s) and any(_runs_code(r) and r.start_byte < s.start_byte for r in rest)
        ]
        if runs_later or not names.isdisjoint(_assigned(root) | _READ_IN_PLACE):
            continue
        if any(field(statement, "decorator") for statement in moved):
            continue  # One that stands before `export` would stay behind.
        if is_exported and _directive(root) == "use server":
            continue
        if is_exported or not names.isdisjoint(_names_in(*rest)):
            yield partial(_moved, files, path, root, moved, loads)


def re_exports(files, path, root):
    for statement in statements(root):
        source = field(statement, "source") if statement.type == "import_statement" else None
        names = [node for node in walk(statement) if node.type == "import_specifier"]
        is_own = text(source)[1:].startswith((".", "@/")) and "type " not in text(statement)
        if is_own and names and statements(statements(statement)[0])[0].type == "named_imports":
            yield partial(_re_exported, files, path, statement, names)


def _renamed(files, path, name, uses, fresh):
    old = text(name)
    new = fresh.capitalize() if old[0].isupper() else fresh
    edits = [
        (*use.byte_range, new if use.type == "identifier" else f"{old}: {new}") for use in uses
    ]
    declaration = name.parent if name.parent.type == "function_declaration" else name.parent.parent
    export, after = declaration.parent, ""
    if export.type == "export_statement" and not _is_default(export):
        edits.append((export.start_byte, declaration.start_byte, ""))
        names = (f"{new} as {old}" if n == old else n for n in _declared_at_top(export))
        after = f"\nexport {{ {', '.join(names)} }};\n"
    return {path: edited(files[path], edits) + after}


def _extracted(files, path, function, home, tail, given, fresh):
    is_async = any(child.type == "async" for child in function.children)
    call = f"{fresh}({', '.join(given)})"
    code, use = "\n".join(map(text, tail)), f"await {call}" if is_async else call
    if field(function, "body").type == "statement_block":
        use = f"return {use};"
    else:
        code = f"return {code};"
    helper = f"{'async ' * is_async}function {call} {{\n{code}\n}}\n"
    edits = [
        (tail[0].start_byte, tail[-1].end_byte, use),
        (home.start_byte, home.start_byte, helper),
    ]
    return {path: edited(files[path], edits)}


def _moved(files, path, root, moved, loads, fresh):
    target = _new_path(files, path, fresh)
    is_commonjs = any(statement.type != "import_statement" for statement in loads)
    names = ", ".join(name for statement in moved for name in _declared_at_top(statement))
    needed = [s for s in loads if not _names_in(s).isdisjoint(_names_in(*moved))]
    lines = ['"use client";'] if _directive(root) == "use client" else []
    lines += (
        _as_seen_from(target, path, s)
        for s in (*needed, *(field(s, "declaration") or s for s in moved))
    )
    lines.append(f"module.exports = {{ {names} }};" if is_commonjs else f"export {{ {names} }};")
    specifier = _relative(target, path)
    load = (
        f'const {{ {names} }} = require("{specifier}");'
        if is_commonjs
        else f'import {{ {names} }} from "{specifier}";'
    )
    edits = [(*s.byte_range, (load + "\n") * (s == moved[0]) + _exported_again(s)) for s in moved]
    return {path: edited(files[path], edits), target: "\n".join(lines) + "\n"}


def _re_exported(files, path, statement, names, fresh):
    barrel = _new_path(files, path, fresh)
    pairs = [
        (text(field(n, "name")), f"{fresh}_{at}", text(field(n, "alias") or n))
        for at, n in enumerate(names)
    ]
    source = _as_seen_from(barrel, path, field(statement, "source"))
    out = ", ".join(f"{name} as {alias}" for name, alias, _ in pairs)
    back = ", ".join(f"{alias} as {local}" for _, alias, local in pairs)
    load = f'import {{ {back} }} from "{_relative(barrel, path)}";'
    return {
        barrel: f"export {{ {out} }} from {source};\n",
        path: edited(files[path], [(*statement.byte_range, load)]),
    }


def _exported_again(statement):
    names = ", ".join(_declared_at_top(statement))
    if statement.type != "export_statement":
        return ""
    return f"export default {names};" if _is_default(statement) else f"export {{ {names} }};"


def _new_path(files, path, fresh):
    """In the same package, and in no folder that a framework serves."""
    packages = (posixpath.dirname(p) for p in files if posixpath.basename(p) == "package.json")
    home = max(
        (folder for folder in packages if path.startswith(f"{folder}/")), key=len, default=""
    )
    return posixpath.join(home, "lib", fresh + posixpath.splitext(path)[1])


def _relative(target, importer):
    specifier = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{importer}"))
    specifier = specifier if specifier.startswith(".") else f"./{specifier}"
    return specifier.removesuffix(".ts").removesuffix(".tsx")


def _as_seen_from(target, path, node):
    """The code, with its relative specifiers made right for another file."""
    edits = []
    for string in (n for n in walk(node) if n.type == "string" and text(n)[1] == "."):
        if string.parent.type == "import_statement" or text(string.parent.parent).startswith(
            ("require(", "import(")
        ):
            meant = posixpath.join(posixpath.dirname(path), text(string)[1:-1])
            start = string.start_byte - node.start_byte
            edits.append((start, start + len(string.text), f'"{_relative(meant, target)}"'))
    return edited(text(node), edits)


def _name_of_function(node):
    value = field(node, "value") if node.type == "variable_declarator" else node
    is_named = node.type in ("function_declaration", "variable_declarator")
    return field(node, "name") if is_named and value and value.type in _FUNCTIONS else None


def _names_in(*nodes):
    return (
        {text(node) for node in walk(*nodes) if node.type in (*_NAMES, "type_identifier")}
        if nodes[0:1]
        else set()
    )


def _bound(pattern):
    """The names in a pattern, less those in its defaults and types."""
    if pattern.type in _NAMES:
        yield text(pattern)
    inner = field(pattern, "left") or field(pattern, "pattern")
    for part in [inner] if inner else pattern.named_children:
        yield from _bound(part)


def _declared(root):
    for node in walk(root):
        keys = (
            ("parameters", "parameter", "name")
            if node.type != "method_definition"
            else ("parameters",)
        )
        if node.type in (*_FUNCTIONS, "variable_declarator", "class_declaration", "catch_clause"):
            yield from (
                name for key in keys if field(node, key) for name in _bound(field(node, key))
            )
        elif node.type in ("import_clause", "for_in_statement"):
            yield from _bound(node)


def _declared_at_top(statement):
    statement = field(statement, "declaration") or statement
    if statement.type == "lexical_declaration":
        return [name for part in statements(statement) for name in _bound(field(part, "name"))]
    is_named = statement.type.endswith("_declaration") and field(statement, "name")
    return [text(field(statement, "name"))] if is_named else []


def _assigned(scope):
    changes = (
        n for n in walk(scope) if n.type.endswith(("assignment_expression", "update_expression"))
    )
    targets = (field(change, "left") or field(change, "argument") for change in changes)
    return {name for t in targets if not t.type.endswith("_expression") for name in _bound(t)}


def _keeps_meaning_elsewhere(function):
    bound_here = ("this", "super", "yield_expression", "variable_declaration")
    return not (
        any(node.type in bound_here or node.text == b"arguments" for node in walk(function))
        or (function.type == "function_expression" and field(function, "name"))
        or b"use server" in function.text
    )


def _runs_code(node):
    """Whether loading it does more than define something."""
    if node.type in _FUNCTIONS:
        return False
    effects = (
        "call_expression",
        "new_expression",
        "assignment_expression",
        "await_expression",
        "decorator",
    )
    return node.type in effects or any(map(_runs_code, node.children))


def _is_import(statement):
    values = (
        field(part, "value") for part in statements(statement) if statement.type in _DECLARATIONS
    )
    requires = any(
        text(value).startswith("require(") and text(value).count("(") == 1 for value in values
    )
    return statement.type == "import_statement" or requires


def _is_default(export):
    return any(child.type == "default" for child in export.children)


def _directive(root):
    return "".join(text(statement).strip(";\"'") for statement in statements(root)[:1])
