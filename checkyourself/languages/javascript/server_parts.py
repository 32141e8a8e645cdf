"""The files, and the parts of files, that a bundler keeps on the server."""

from collections.abc import Container, Iterator

from tree_sitter import Node

from checkyourself.languages.common import children, text_of
from checkyourself.languages.imports import imports_of
from checkyourself.languages.ir import Op
from checkyourself.languages.javascript.components import script_spans
from checkyourself.languages.lowered import module_at
from checkyourself.languages.repair import Span
from checkyourself.languages.syntax import Source, parse
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import suffix_of
from checkyourself.project.regex import Regex

_DIRECTIVE = Regex(
    rb"""(?s)\A(?:\s|//[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*["']use (client|server)["']""",
    linear=True,
)
_DIRECTIVES = Keywords("use client", "use server")
_SERVER_PATH = Regex(
    r"\.server[./]|(?:^|/)(?:\+server|(?:playwright|cypress|vite|vitest|next)\.config)\."
)
_SERVER_ONLY = Keywords(
    '"server-only"', "'server-only'", "next/headers", "createServer(", "firebase-functions"
)
_SERVER_EXPORTS = ("getServerSideProps", "getStaticProps", "getStaticPaths", "loader", "action")
_SERVER_WORDS = Keywords(*_SERVER_EXPORTS, "createServerFn(")
_SERVER_CODE = Regex(
    rb"get(?:ServerSide|Static)P|createServerFn\(|(?:function|const|let|var|export\s*\{[^}]*|\*/)"
    rb"\s*\b(?:loader|action)\b",
    linear=True,
)
_NAME = Regex(rb"[A-Za-z_$][\w$]*")


def directive_of(project: Project, path: str) -> str:
    """Gives "client" or "server" for a module that starts with that directive."""
    found = project.contains(path, _DIRECTIVES) and _DIRECTIVE.match(project.text(path))
    return found[1].decode() if found else ""


def is_server_only(project: Project, path: str) -> bool:
    """Whether an import from browser code would fail the build, or become a call to the server."""
    directive = directive_of(project, path)
    return directive != "client" and bool(
        directive or _SERVER_PATH.search(path) or _needs_server(project, path)
    )


@fact
def _needs_server(project: Project, path: str) -> bool:
    if not project.contains(path, _SERVER_ONLY):
        return False
    source = parse(project, path) if b"createServer(" in project.text(path) else None
    return _imports(project, path, "server-only", "next/headers", "firebase-functions") or bool(
        source and any(source.nodes_at(["createServer("]))
    )


def _imports(project: Project, path: str, *packages: str) -> bool:
    return any(statement.specifier in packages for statement in imports_of(project, path))


@fact
def server_spans(project: Project, path: str) -> tuple[Span, ...]:
    """The parts of a page that are cut from its browser bundle, with what only they use."""
    if suffix_of(path) == ".astro":
        text = project.text(path)
        edges = [0, *(at for span in script_spans(text, ".astro") for at in span), len(text)]
        return tuple(zip(edges[::2], edges[1::2], strict=True))
    may_have = project.contains(path, _SERVER_WORDS) and _SERVER_CODE.search(project.text(path))
    source = parse(project, path) if may_have else None
    if source is None:
        return ()
    statements = [
        s for s in source.root.named_children if s.type not in ("import_statement", "comment")
    ]
    # A single-page app's loaders run in the browser.
    exports = () if _imports(project, path, "react-router-dom") else _SERVER_EXPORTS
    exported = (module_at(project, path).exports.get(name) for name in exports)
    names = {node.text for node in exported if node and node.op is Op.NAME}
    server = {
        each
        for each in statements
        if _declared_name(source, each) in names or _is_for_server(source, each, exports)
    }
    if not server:
        return ()
    helpers = {
        name: statement
        for statement in statements
        if statement.type != "export_statement" and (name := _declared_name(source, statement))
    }
    pending = list(set(statements) - server - set(helpers.values()))
    kept = set(pending)
    while pending:
        statement = pending.pop()
        for name in _names_in(source, statement, helpers):
            if (helper := helpers.pop(name, None)) and helper not in server:
                kept.add(helper)
                pending.append(helper)
    return tuple((s.start_byte, s.end_byte) for s in statements if s not in kept)


def is_server_part(project: Project, path: str, offset: int) -> bool:
    return any(start <= offset < end for start, end in server_spans(project, path))


def _names_in(source: Source, statement: Node, wanted: Container[str]) -> Iterator[str]:
    for word in _NAME.finditer(source.text, *statement.byte_range):
        if (name := word[0].decode()) in wanted:
            node = statement.named_descendant_for_byte_range(*word.span())
            if node and node.type in ("identifier", "shorthand_property_identifier"):
                yield name


def _is_for_server(source: Source, statement: Node, exports: tuple[str, ...]) -> bool:
    if b"createServerFn(" in source.text and any(_names_in(source, statement, {"createServerFn"})):
        return True
    clause = statement.named_child(0) if statement.type == "export_statement" else None
    listed = children(clause) if clause and clause.type == "export_clause" else []
    return bool(listed) and all(text_of(children(each)[-1]) in exports for each in listed)


def _declared_name(source: Source, statement: Node) -> str:
    declaration = statement.child_by_field_name("declaration") or statement
    if declaration.type in ("lexical_declaration", "variable_declaration"):
        declaration = declaration.named_children[0]
    name = declaration.child_by_field_name("name")
    return source.text_of(name) if name and name.type == "identifier" else ""
