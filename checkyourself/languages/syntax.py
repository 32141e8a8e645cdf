"""Syntax trees of JavaScript, TypeScript and Python, and places in a file's text."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple, cast

from tree_sitter import Language, Node, Parser, Point, Range, Tree

from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.paths import COMPONENT, PYTHON, SCRIPT, suffix_of
from checkyourself.project.regex import Regex

CODE = (*SCRIPT, *COMPONENT, *PYTHON)
_WITH_SCRIPT_BLOCKS = (*COMPONENT, ".html", ".htm")

# Beyond these, a file is a bundle or generated data, which structural rules skip.
_MAX_SOURCE_BYTES = 2**20
_MAX_MEAN_LINE = 400
_SCRIPT_BLOCK = Regex(rb"(?is)<script\b(?:[^>\"]|\"[^\"]*\")*>(.*?)</script", linear=True)
_FRONT_MATTER = Regex(rb"(?s)\A\s*---(.*?)\n---", linear=True)
# Valid code that the TypeScript grammar rejects: type arguments on a template's tag,
# `export type *`, and a bare ampersand in JSX.
_TAG_TYPES = Regex(rb"(?:Raw|\bsql|\bgql|\bstyled[\w.()]*)(<[^`]{1,1000}>)`", linear=True)
_AMPERSAND = Regex(rb"&(?<!&&)(?![&=]|#?\w{1,30};)")
# For `bytes.translate`: keeps the line ends, and turns all else to spaces.
BLANK = bytes(byte if byte == 10 else 32 for byte in range(256))
# Places are always worked out from byte offsets.
_NO_POINT = Point(0, 0)

Span = tuple[int, int]


class Source(NamedTuple):
    """A parsed file. JavaScript is parsed as TSX, so one set of node types serves both."""

    path: str
    text: bytes
    tree: Tree

    @property
    def root(self) -> Node:
        return self.tree.root_node

    def text_of(self, node: Node) -> str:
        return self.text[node.start_byte : node.end_byte].decode(errors="replace")

    def locate(self, node: Node) -> Location:
        return locate(self.path, self.text, node.start_byte, node.end_byte)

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


def parse(project: Project, path: str) -> Source | None:
    """The file's syntax tree, or None if it is absent, minified or in another language.

    Only recent trees are kept. A fact should return plain data: a node keeps its tree alive.
    """
    version = project.version(path)
    source = cast(Source | None, project.contents.trees.get(version))
    if source is None and (code := code_of(project, path)) is not None:
        source = Source(path, project.text(path), parse_spans(path, code, []))
        project.contents.trees.put(version, source, len(code))
    return source


def code_of(project: Project, path: str) -> bytes | None:
    """The file as its grammar takes it, with every offset unchanged."""
    suffix = suffix_of(path)
    if suffix not in (*CODE, *_WITH_SCRIPT_BLOCKS) or not project.exists(path):
        return None
    text = project.text(path)
    if is_minified(text):
        return None
    code = _script_blocks(text, suffix) if suffix in _WITH_SCRIPT_BLOCKS else text
    grammar = _grammar_name(suffix)
    return code if grammar == "python" else _within_grammar(code, jsx=grammar == "tsx")


def parse_spans(path: str, code: bytes, spans: list[Span]) -> Tree:
    """Parses these spans of the code as if they were all of it, or with none, the whole."""
    ranges = [Range(_NO_POINT, _NO_POINT, start, end) for start, end in spans]
    language = _language(_grammar_name(suffix_of(path)))
    return Parser(language, included_ranges=ranges or None).parse(code)


def is_minified(text: bytes) -> bool:
    size = len(text)
    return size > _MAX_SOURCE_BYTES or (size > 20_000 and size > _MAX_MEAN_LINE * text.count(b"\n"))


def locate(path: str, text: bytes, start: int, end: int) -> Location:
    """The place of a span of bytes, with columns counted in characters."""
    line = text.count(b"\n", 0, start) + 1
    end_line = line + text.count(b"\n", start, end)
    return Location(path, line, _column(text, start), end_line, _column(text, end))


def ancestors(node: Node) -> Iterator[Node]:
    parent = node.parent
    while parent is not None:
        yield parent
        parent = parent.parent


def _column(text: bytes, offset: int) -> int:
    return len(text[text.rfind(b"\n", 0, offset) + 1 : offset].decode(errors="replace")) + 1


def _grammar_name(suffix: str) -> str:
    if suffix in PYTHON:
        return "python"
    return "typescript" if suffix in (".ts", ".mts", ".cts", ".svelte", ".astro") else "tsx"


@cache
def _language(grammar: str) -> Language:
    if grammar == "python":
        import tree_sitter_python

        return Language(tree_sitter_python.language())
    import tree_sitter_typescript as typescript

    language = typescript.language_tsx if grammar == "tsx" else typescript.language_typescript
    return Language(language())


def _within_grammar(code: bytes, jsx: bool) -> bytes:
    """The code with what the grammar rejects replaced by as many bytes that it accepts."""
    code = code.replace(b"export type * ", b"export      * ")
    if jsx and (b"</" in code or b"/>" in code):
        code = _AMPERSAND.sub(b"|", code)
    if b">`" in code:
        blanked = bytearray(code)
        for tag in _TAG_TYPES.finditer(code):
            blanked[tag.start(1) : tag.end(1)] = b" " * len(tag.group(1))
        code = bytes(blanked)
    return code


def _script_blocks(text: bytes, suffix: str) -> bytes:
    """A component with all but its scripts blanked, so that offsets stay true."""
    blocks = _SCRIPT_BLOCK.finditer(text)
    if suffix == ".astro":
        blocks += _FRONT_MATTER.finditer(text)
    code = bytearray(text.translate(BLANK))
    for block in blocks:
        code[block.start(1) : block.end(1)] = block.group(1)
    return bytes(code)
