"""The PostgreSQL and PL/pgSQL parsers, and the names and strings in their trees."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from checkyourself.database.sql.respelling import respelled_body, respelled_statement
from checkyourself.project.regex import Regex

_PART = Regex(r'"((?:[^"]|"")*)"|([^\s."]+)')
_CALLED = Regex(r'(?<![\w."])([\w."]++)\s*+\(')
_PLAIN = Regex(r"[a-z_][a-z0-9_]*")
_ESCAPE = Regex(r"(?s)\\(.)")
_TYPE_NOISE = Regex(r'\s*\([^)]*\)|"|\b(?:public|pg_catalog|extensions)"?\.')
# The grammar may take the subquery after one of these for a function's arguments.
_QUANTIFIER = Regex(r"(?i)\b(?:any|some|all)\s*\(\s*(?:select|values)\b")
_NAME_BYTES = 63
_RESERVED = frozenset(
    "all and any array as asc both case cast check collate column constraint create default desc "
    "distinct do else end except false fetch for foreign from grant group having in into is join "
    "left like limit not null offset on only or order primary references right select some table "
    "then to true union unique user using when where window with".split()
)
_TYPE_ALIASES = {
    **dict.fromkeys(("int", "int4"), "integer"),
    **dict.fromkeys(("float", "float8"), "double precision"),
    "int2": "smallint",
    "int8": "bigint",
    "float4": "real",
    "bool": "boolean",
    "decimal": "numeric",
    "varchar": "character varying",
    "char": "character",
    "timestamptz": "timestamp with time zone",
    "timestamp": "timestamp without time zone",
    "timetz": "time with time zone",
    "time": "time without time zone",
}


class Name(NamedTuple):
    """An object's name. The schema is empty where a statement leaves it to the search path."""

    schema: str
    name: str

    def __str__(self) -> str:
        """As a person says it."""
        return self.name if self.schema in ("", "public") else f"{self.schema}.{self.name}"

    @property
    def sql(self) -> str:
        return ".".join(quoted(part) for part in self if part)


def parse_statement(text: str) -> Node | None:
    """The tree of one statement, or None if it is not PostgreSQL."""
    root = _parser("language").parse(f"{text}\n;".encode()).root_node
    if (root.has_error or _QUANTIFIER.search(text)) and (
        other := respelled_statement(text)
    ) != text:
        root = _parser("language").parse(f"{other}\n;".encode()).root_node
    if root.has_error or not root.named_child_count:
        return None
    return root.children[0].children[0].children[0]


def parse_block(text: str) -> Node | None:
    """The outer block of a PL/pgSQL body, or None if it is not understood."""
    root = _parser("language_plpgsql").parse(text.encode()).root_node
    if root.has_error:
        root = _parser("language_plpgsql").parse(respelled_body(text).encode()).root_node
    return None if root.has_error else parts_of(root).get("pl_block")


@cache
def _parser(language: str) -> Parser:
    import tree_sitter_postgres

    return Parser(Language(getattr(tree_sitter_postgres, language)()))


def parts_of(node: Node) -> dict[str, Node]:
    """A node's children by type. Of several with one type, the last."""
    return {child.type: child for child in node.children}


def each(node: Node | None, *types: str) -> Iterator[Node]:
    """The outermost nodes of these types below a node, in order."""
    pending = node.children[::-1] if node else []
    while pending:
        child = pending.pop()
        if child.type in types:
            yield child
        elif child.child_count:
            pending += child.children[::-1]


def first(node: Node | None, *types: str) -> Node | None:
    return next(each(node, *types), None)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def words_of(node: Node | None) -> str:
    """The text in lower case, with single spaces."""
    return " ".join(text_of(node).lower().split())


def name_parts(text: str) -> list[str]:
    """The parts of a dotted name, folded and cut as the server does."""
    if '"' in text or " " in text or "\n" in text:
        parts = [inner.replace('""', '"') or bare.lower() for inner, bare in _PART.findall(text)]
    else:
        parts = text.lower().split(".")
    if len(text) * (1 if text.isascii() else 4) > _NAME_BYTES:
        return [part.encode()[:_NAME_BYTES].decode(errors="ignore") for part in parts]
    return parts or [""]


@lru_cache(maxsize=4096)
def name_from(text: str) -> Name:
    parts = name_parts(text)
    return Name(parts[-2] if len(parts) > 1 else "", parts[-1])


def names_called(sql: str) -> list[Name]:
    """Each name that a bracket follows, which takes in every function that the SQL calls."""
    return [name_from(written) for written in _CALLED.findall(sql)]


def name_of(node: Node | None) -> Name:
    return name_from(text_of(node))


def identifier(node: Node | None) -> str:
    return name_from(text_of(node)).name


def identifiers(node: Node | None, *types: str) -> tuple[str, ...]:
    return tuple(map(identifier, each(node, *types)))


def type_of(node: Node | None) -> str:
    """A type as the server spells it, without its size or a common schema."""
    return type_from(words_of(node))


@lru_cache(maxsize=256)
def type_from(words: str) -> str:
    base, bracket, _ = _TYPE_NOISE.sub("", words).partition("[")
    return _TYPE_ALIASES.get(base.strip(), base.strip()) + ("[]" if bracket else "")


def string_of(node: Node | None) -> str:
    """The value of a string constant, however it is quoted."""
    text = text_of(node)
    if text.startswith("$"):
        tag = text.index("$", 1) + 1
        return text[tag:-tag]
    value = text[text.find("'") + 1 : -1].replace("''", "'")
    if text[:1] in "eE":
        return _ESCAPE.compiled.sub(lambda m: " " if m[1] in "nrt" else m[1], value)
    return value


def is_reserved(word: str) -> bool:
    return word in _RESERVED


def quoted(name: str) -> str:
    """An identifier as it must be written in SQL."""
    if _PLAIN.fullmatch(name) and name not in _RESERVED:
        return name
    return '"' + name.replace('"', '""') + '"'


def literal(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"
