"""Gives one file an import that another has."""

import posixpath
from typing import NamedTuple

from tree_sitter import Node

from checkyourself.fixes.guards.code import Code, Edit, below, children
from checkyourself.languages.lowered import is_python, language_of, module_at
from checkyourself.project.paths import folder_of, suffix_of
from checkyourself.project.regex import Regex

_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_PRAGMA = Regex(r"^#!|^///|coding[:=]|@ts-nocheck|@jsx|@flow")


class Imported(NamedTuple):
    statement: Node
    # What binds the name, as in `a as b`.
    part: Node
    # The module as it is written. None for Python's `import a`.
    source: Node | None


def imported(code: Code, name: str) -> Imported | None:
    for statement in filter(_is_import, code.source.root.named_children):
        if part := _part_for(code, statement, name):
            return Imported(statement, part, _source_of(statement))
    return None


def _is_import(node: Node) -> bool:
    return node.type in _IMPORTS or (node.type in _DECLARATIONS and _source_of(node) is not None)


def _source_of(statement: Node) -> Node | None:
    if statement.type not in _DECLARATIONS:
        return statement.child_by_field_name("source") or statement.child_by_field_name(
            "module_name"
        )
    [declarator, *others] = children(statement)
    call = declarator.child_by_field_name("value")
    if others or not call or call.type != "call_expression" or call.children[0].text != b"require":
        return None
    return next((node for node in children(call.children[-1]) if node.type == "string"), None)


def _part_for(code: Code, statement: Node, name: str) -> Node | None:
    if is_python(code.source.path):
        parts = statement.children_by_field_name("name")
        return next((p for p in parts if code.text(p).split()[-1].partition(".")[0] == name), None)
    for node in below(statement):
        holder = node.parent
        if (
            not holder
            or node.type in ("property_identifier", "string_fragment")
            or code.text(node) != name
        ):
            continue
        if holder.type in ("import_specifier", "namespace_import", "pair_pattern"):
            if holder.named_children[-1] == node:
                return holder
        elif holder.type in ("import_clause", "object_pattern", "variable_declarator"):
            return node
    return None


def copied(donor: Code, found: Imported, target: Code) -> Edit | None:
    """Added to the target's own import from that module, if it has one of that form."""
    statement, part, source = found
    written = donor.text(source) if source else ""
    module = _as_seen_from(donor, written, target)
    is_required = statement.type in _DECLARATIONS
    if module is None or (
        not is_python(target.source.path) and is_required != _is_commonjs(target)
    ):
        return None
    is_type = donor.text(statement).startswith("import type ")
    for own in filter(_is_import, target.source.root.named_children):
        at = _source_of(own)
        lists = (n for n in below(own) if part.parent and n.type == part.parent.type)
        names = children(next(lists, None)) if _is_listed(part) else []
        is_alike = at and target.text(at).strip("\"'") == module.strip("\"'")
        if (
            is_alike
            and names
            and is_type == target.text(own).startswith("import type ")
            and names[-1].type not in ("wildcard_import", "rest_pattern")
        ):
            joint = f",\n{target.indent(names[-1])}" if target.starts_line(names[-1]) else ", "
            return Edit(names[-1].end_byte, names[-1].end_byte, joint + donor.text(part))
    end = ";" * donor.text(statement).endswith(";")
    clause = f"{{ {donor.text(part)} }}" if _is_listed(part) else donor.text(part)
    if is_python(target.source.path):
        return _line(target, f"{f'from {module} ' * bool(module)}import {donor.text(part)}")
    if is_required:
        return _line(target, f"const {clause} = require({module}){end}")
    return _line(target, f"import {'type ' * is_type}{clause} from {module}{end}")


def from_file(donor: Code, name: str, target: Code) -> Edit | None:
    """For what the donor's own file exports. An edge function would start its server if loaded."""
    path = donor.source.path
    if is_python(path) or "/functions/" in path or _is_commonjs(target) or _is_commonjs(donor):
        return None
    bare = path.removesuffix(suffix_of(path)) if suffix_of(path).startswith(".ts") else path
    line = f'import {{ {name} }} from "{_relative(bare, target)}";'
    return _line(target, line) if name in module_at(donor.project, path).exports else None


def _is_listed(part: Node) -> bool:
    lists = ("named_imports", "object_pattern", "import_from_statement")
    return part.parent is not None and part.parent.type in lists


def _as_seen_from(donor: Code, written: str, target: Code) -> str | None:
    """None if it would mean another file there."""
    old, new = donor.source.path, target.source.path
    if is_python(old):
        return None if written.startswith(".") and folder_of(old) != folder_of(new) else written
    specifier = written[1:-1]
    if specifier.startswith("."):
        specifier = _relative(posixpath.join(folder_of(old), specifier), target)
    resolve = language_of(new).resolve
    is_same = resolve(donor.project, old, written[1:-1]) == resolve(donor.project, new, specifier)
    return written[0] + specifier + written[0] if is_same else None


def _relative(path: str, target: Code) -> str:
    found = posixpath.relpath(f"/{path}", f"/{folder_of(target.source.path)}")
    return found if found.startswith("..") else f"./{found}"


def _is_commonjs(code: Code) -> bool:
    kinds = {node.type for node in code.source.root.named_children}
    return b"require(" in code.source.text and kinds.isdisjoint(
        ("import_statement", "export_statement")
    )


def _line(code: Code, text: str) -> Edit:
    """After the file's heading and its first run of imports."""
    end, has_imports, whole = 0, False, code.source.text
    for node in code.source.root.named_children:
        is_text = node.type == "expression_statement" and children(node)[0].type == "string"
        stands_apart = _PRAGMA.search(code.text(node)) or whole.startswith(b"\n\n", node.end_byte)
        is_heading = node.type == "comment" and not has_imports and stands_apart
        has_imports = has_imports or _is_import(node)
        if _is_import(node) or is_text or is_heading or node.type == "hash_bang_line":
            end = whole.find(b"\n", node.end_byte) + 1 or len(whole)
        elif node.type != "comment":
            break
    return Edit(end, end, f"{text}\n")
