"""Makes the names in borrowed code mean at their new place what they meant at the old one."""

import posixpath
from collections.abc import Iterable

from tree_sitter import Node

from checkyourself.fixes.guards.code import Code, Edit, below, children, names_in
from checkyourself.languages.bindings import Binding, binding_of, target_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.lowered import is_python, language_of, module_at
from checkyourself.languages.modules import PackageExport
from checkyourself.project.paths import folder_of, suffix_of
from checkyourself.project.regex import Regex

_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
_PRAGMA = Regex(r"^#!|^///|coding[:=]|@ts-nocheck|@jsx|@flow")
_TYPES = ("interface_declaration", "type_alias_declaration")


def cursor_at(code: Code, node: Node) -> Cursor:
    root = root_of(code.project, code.source.path)
    return root.at(node.start_byte, node.end_byte) or root


def binding_at(code: Code, node: Node, name: str) -> Binding | None:
    return binding_of(cursor_at(code, node), name)


def imports_for(donor: Code, borrowed: Iterable[Node], target: Code, at: Node) -> list[Edit] | None:
    """The imports that the target lacks. None if a name cannot be given its meaning there.

    Names that the borrowed code declares, and its function's, are the caller's to see to.
    """
    nodes, lines = list(borrowed), list[str]()
    for name, use in {donor.text(n): n for node in nodes for n in names_in(node)}.items():
        binding = binding_at(donor, use, name)
        if binding and _is_within(binding, [*nodes, *filter(None, [donor.function])]):
            continue
        line = _import_of(donor, use, name, target, at)
        if line is None:
            return None
        lines += filter(None, [line])
    place = _after_imports(target)
    gap = (
        "" if place and target.source.text[place:].startswith((b"\n", b"import", b"from")) else "\n"
    )
    return [Edit(place, place, "".join(lines) + gap)] if lines else []


def _is_within(binding: Binding, nodes: list[Node]) -> bool:
    return any(node.start_byte <= binding.declared.start < node.end_byte for node in nodes)


def _import_of(donor: Code, use: Node, name: str, target: Code, at: Node) -> str | None:
    """Empty if none is needed."""
    binding, theirs = binding_at(donor, use, name), binding_at(target, at, name)
    statement = _importing(donor, name)
    if not (binding or statement):
        is_type = any(
            name == donor.text(n.children[1]) for n in below(donor.source.root) if n.type in _TYPES
        )
        return None if theirs or (is_type and donor.source.path != target.source.path) else ""
    if theirs and theirs.declared.start > at.start_byte and not _is_ready(target, theirs, at):
        return None
    if donor.source.path == target.source.path:
        return "" if binding == theirs else None
    if theirs or _importing(target, name):
        meanings = (
            target_of(cursor_at(c, n).naming(name)) for c, n in ((donor, use), (target, at))
        )
        return "" if _is_alike(*meanings) else None
    if statement:
        return _copied(donor, statement, name, target)
    module = module_at(donor.project, donor.source.path)
    is_exported = name in module.exports and not is_python(donor.source.path)
    return (
        _from_file(donor, name, target)
        if is_exported and "/functions/" not in donor.source.path
        else None
    )


def _is_ready(target: Code, binding: Binding, at: Node) -> bool:
    """Whether a later declaration has run by then: it is outside the function that uses it."""
    function = target.function
    return (
        function is not None
        and function.start_byte < at.start_byte < function.end_byte <= binding.declared.start
    )


def _is_alike(one: object, other: object) -> bool:
    """Each edge function has its own `corsHeaders`, and its own version of a package."""
    if isinstance(one, PackageExport) and isinstance(other, PackageExport):
        return one.name == other.name
    if isinstance(one, Cursor) and isinstance(other, Cursor) and one != other:
        return (
            one.parent is not None
            and other.parent is not None
            and _kind(one.parent) == _kind(other.parent)
        )
    return one == other


def _kind(declaration: Cursor) -> tuple[object, ...]:
    value = declaration.parts[-1]
    return value.op, value.source.partition("(")[0] if value.source[:1].isalpha() else ""


def _importing(code: Code, name: str) -> Node | None:
    statements = (node for node in code.source.root.named_children if node.type in _IMPORTS)
    return next((node for node in statements if _part_for(code, node, name)), None)


def _part_for(code: Code, statement: Node, name: str) -> Node | None:
    """The part of an import that binds a name, as in `a as b`."""
    if is_python(code.source.path):
        parts = statement.children_by_field_name("name")
        return next((p for p in parts if code.text(p).split()[-1].partition(".")[0] == name), None)
    for node in (n for n in below(statement) if n.type == "identifier" and code.text(n) == name):
        holder = node.parent
        if holder and holder.type != "import_clause" and holder.named_children[-1] == node:
            return holder
        if holder and holder.type == "import_clause":
            return node
    return None


def _copied(donor: Code, statement: Node, name: str, target: Code) -> str | None:
    part = _part_for(donor, statement, name)
    source = statement.child_by_field_name("source") or statement.child_by_field_name("module_name")
    if part is None:
        return None
    if is_python(donor.source.path):
        module = donor.text(source) if source else ""
        if module.startswith(".") and folder_of(donor.source.path) != folder_of(target.source.path):
            return None
        return f"{f'from {module} ' * bool(module)}import {donor.text(part)}\n"
    if source is None or _is_commonjs(target):
        return None
    quote, specifier = donor.text(source)[0], donor.text(source)[1:-1]
    if specifier.startswith("."):
        specifier = _relative(posixpath.join(folder_of(donor.source.path), specifier), target)
    resolve = language_of(target.source.path).resolve
    if resolve(donor.project, donor.source.path, donor.text(source)[1:-1]) != resolve(
        target.project, target.source.path, specifier
    ):
        return None
    clause = f"{{ {donor.text(part)} }}" if part.type == "import_specifier" else donor.text(part)
    kind = "type " * donor.text(statement).startswith("import type ")
    end = ";" * donor.text(statement).endswith(";")
    return f"import {kind}{clause} from {quote}{specifier}{quote}{end}\n"


def _from_file(donor: Code, name: str, target: Code) -> str | None:
    path = donor.source.path
    if _is_commonjs(target) or _is_commonjs(donor):
        return None
    bare = path.removesuffix(suffix_of(path)) if suffix_of(path).startswith(".ts") else path
    return f'import {{ {name} }} from "{_relative(bare, target)}";\n'


def _relative(path: str, target: Code) -> str:
    found = posixpath.relpath(f"/{path}", f"/{folder_of(target.source.path)}")
    return found if found.startswith("..") else f"./{found}"


def _is_commonjs(code: Code) -> bool:
    kinds = {node.type for node in code.source.root.named_children}
    return b"require(" in code.source.text and kinds.isdisjoint(
        ("import_statement", "export_statement")
    )


def _after_imports(code: Code) -> int:
    """The start of the line after its heading and its first run of imports."""
    end, has_imports = 0, False
    for node in code.source.root.named_children:
        is_text = node.type == "expression_statement" and children(node)[0].type == "string"
        is_heading = (
            node.type == "comment"
            and not has_imports
            and (
                bool(_PRAGMA.search(code.text(node)))
                or code.source.text.startswith(b"\n\n", node.end_byte)
            )
        )
        has_imports = has_imports or node.type in _IMPORTS
        if node.type in (*_IMPORTS, "hash_bang_line") or is_text or is_heading:
            end = code.source.text.find(b"\n", node.end_byte) + 1 or len(code.source.text)
        elif node.type != "comment":
            break
    return end
