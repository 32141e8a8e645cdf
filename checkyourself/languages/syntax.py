"""Syntax trees of JavaScript, TypeScript and Python."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple, cast

from tree_sitter import Language, Node, Parser, Point, Range, Tree

from checkyourself.languages.bundles import why_unparsed
from checkyourself.languages.isolation import UNREADABLE, isolate, parseable, unreadable_spans
from checkyourself.languages.javascript.components import is_typescript, scripts_in
from checkyourself.languages.javascript.dialect import DIALECT as SCRIPT_DIALECT
from checkyourself.languages.python.dialect import DIALECT as PYTHON_DIALECT
from checkyourself.languages.repair import Dialect, Span, needs_repair
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE as CODE
from checkyourself.project.paths import PAGE, PYTHON, SCRIPT, suffix_of

# Places are always worked out from byte offsets.
_NO_POINT = Point(0, 0)


class Source(NamedTuple):
    """A parsed file. JavaScript is parsed as TSX, so one set of node types serves both."""

    path: str
    text: bytes
    tree: Tree
    # The statements with a syntax error. The tree has a name in place of each.
    unreadable: tuple[Span, ...] = ()

    @property
    def root(self) -> Node:
        return self.tree.root_node

    def text_of(self, node: Node) -> str:
        return self.text[node.start_byte : node.end_byte].decode(errors="replace")

    def nodes_at(self, words: Iterable[str]) -> Iterator[Node]:
        """The smallest named node around each occurrence of the words, comments aside.

        This is far cheaper than walking or querying the tree.
        """
        root, seen = self.root, set()
        for word in map(str.encode, words):
            start = self.text.find(word)
            while start >= 0:
                node = root.named_descendant_for_byte_range(start, start + len(word))
                if node and node.type != "comment" and node != root and node.id not in seen:
                    seen.add(node.id)
                    yield node
                start = self.text.find(word, start + len(word))


class Code(NamedTuple):
    """A file as its grammar takes it, with every offset unchanged."""

    text: bytes
    grammar: str


def parse(project: Project, path: str) -> Source | None:
    """The file's syntax tree, or None if it is absent, a bundle or in another language.

    Only a page's tree can have errors: its scripts may be full of a template's tags. Only recent
    trees are kept. A fact should return plain data: a node keeps its tree alive.
    """
    version = project.version(path)
    source = cast(Source | None, project.contents.trees.get(version))
    if source is None and (code := code_of(project, path)) is not None:
        if suffix_of(path) in PAGE:
            source = Source(path, project.text(path), parse_spans(code, []))
        else:
            source = Source(path, project.text(path), *parse_mended(code, None))
        project.contents.trees.put(version, source, len(code.text))
    return source


def code_of(project: Project, path: str) -> Code | None:
    suffix = suffix_of(path)
    if suffix not in (*CODE, *PAGE) or not project.exists(path) or why_unparsed(project, path):
        return None
    text = project.text(path)
    if suffix in PYTHON:
        return Code(text, "python")
    if suffix in SCRIPT:
        return Code(text, "typescript" if suffix.endswith("ts") else "tsx")
    has_markup = suffix in PAGE or (suffix == ".vue" and not is_typescript(text))
    return Code(scripts_in(text, suffix), "tsx" if has_markup else "typescript")


def parse_spans(code: Code, spans: list[Span]) -> Tree:
    """Parses these spans of the code as if they were all of it, or with none, the whole."""
    return _parser(code.grammar, spans).parse(code.text)


def parse_mended(code: Code, span: Span | None) -> tuple[Tree, tuple[Span, ...]]:
    """A tree with no errors, of one span or of all, and the statements that it had to leave out."""
    spans = [span] if span else []
    tree = parse_spans(code, spans)
    if is_sound(code, tree):
        return tree, ()
    start, end = span or (0, len(code.text))
    mended = isolate(_parser(code.grammar, []), _dialect(code), code.text[start:end])
    buffer = bytearray(code.text)
    buffer[start:end] = parseable(mended)
    tree = _parser(code.grammar, spans).parse(buffer)
    # A node's text is read from the buffer when it is asked for, so the masks can come off.
    buffer[start:end] = code.text[start:end]
    unreadable = tuple((start + a, start + b) for a, b in unreadable_spans(mended))
    for first, _ in unreadable:
        buffer[first : first + 1] = UNREADABLE
    return tree, unreadable


def is_sound(code: Code, tree: Tree) -> bool:
    return not needs_repair(_dialect(code), code.text, tree.root_node)


def ancestors(node: Node) -> Iterator[Node]:
    parent = node.parent
    while parent is not None:
        yield parent
        parent = parent.parent


def _dialect(code: Code) -> Dialect:
    return PYTHON_DIALECT if code.grammar == "python" else SCRIPT_DIALECT


def _parser(grammar: str, spans: list[Span]) -> Parser:
    ranges = [Range(_NO_POINT, _NO_POINT, start, end) for start, end in spans]
    return Parser(_language(grammar), included_ranges=ranges or None)


@cache
def _language(grammar: str) -> Language:
    if grammar == "python":
        import tree_sitter_python

        return Language(tree_sitter_python.language())
    import tree_sitter_typescript as typescript

    language = typescript.language_tsx if grammar == "tsx" else typescript.language_typescript
    return Language(language())
