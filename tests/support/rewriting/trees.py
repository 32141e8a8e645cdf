"""Syntax trees for the rewrites, straight from the grammars."""

from functools import cache, lru_cache

import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Parser

_GRAMMARS = {
    **dict.fromkeys(("js", "jsx", "mjs", "tsx"), tree_sitter_typescript.language_tsx),
    "ts": tree_sitter_typescript.language_typescript,
    "py": tree_sitter_python.language,
}


@cache
def _parser(grammar):
    return Parser(Language(grammar()))


@lru_cache(maxsize=256)
def parsed(path, text):
    grammar = _GRAMMARS.get(path.rpartition(".")[2])
    return _parser(grammar).parse(text.encode()).root_node if grammar else None


def walk(*nodes):
    for node in nodes:
        yield node
        yield from walk(*node.children)


def ancestors(node):
    while node := node.parent:
        yield node


def text(node):
    return node.text.decode() if node else ""


def field(node, name):
    return node.child_by_field_name(name)


def statements(block):
    return [node for node in block.named_children if node.type != "comment"]


def tokens(root):
    return [
        node.text for node in walk(*root.children) if not node.children and node.type != "comment"
    ]


def edited(source, edits):
    """With each (start, end, replacement) made. The offsets count bytes."""
    code = source.encode()
    for start, end, replacement in sorted(edits, reverse=True):
        code = code[:start] + replacement.encode() + code[end:]
    return code.decode()


def with_dependencies(first, definitions, names_in):
    """A definition and all others of its file that it needs, in the file's order."""
    needed = [first]
    for statement in needed:
        used = (definitions.get(name) for name in sorted(names_in(statement)))
        needed += dict.fromkeys(other for other in used if other and other not in needed)
    return sorted(needed, key=lambda statement: statement.start_byte)
