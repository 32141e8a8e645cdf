"""The masks for what the TypeScript grammar lacks.

Most of that is in types, and no type holds code, so any type near an error may become a name.
"""

from collections.abc import Iterator

from tree_sitter import Node

from checkyourself.languages.javascript.types import Types
from checkyourself.languages.repair import Dialect, Mask, Span, as_name
from checkyourself.project.regex import Regex

# Each pattern's group, and what is put at its start. None touches a quote or a bracket that
# has no partner, so they do no harm in strings, comments and markup.
_RESPELLINGS = tuple(
    (Regex(pattern), text)
    for pattern, text in (
        # Names that the grammar takes for keywords.
        (
            rb"(?<![\w$])(?=(?:abstract|accessor|async|await|declare|infer|keyof|override|readonly"
            rb"|static|unique|using)\s{0,9}[=:;,.?)\]}]|asserts(?: is|\s{0,9}:)"
            rb"|in(?:stanceof)?[_$\d\x80-\xff])(\w)",
            b"_",
        ),
        (rb"[{,]\s{0,99}type (a)s\s{0,99}[,}]", b"_"),
        # Words that say nothing of what the code does.
        (rb"(?<![\w$.])(abstract|accessor|override)(?= +[\w$#\[])", b""),
        (rb"\b(static)(?= (?:readonly )?\[\w+:)", b""),
        (rb"(?m)(?:^ {1,20}|\{ )(global)(?= \{)", b""),
        (rb"\bexport +(type)(?= *\*)", b""),
        (rb"\b(export)(?= +import\b)", b""),
        (rb"\bimport( +defer(?= *\*)| +source(?= +\w+ +from\b)|\.(?:defer|source)(?=\())", b""),
        (rb"""\bfrom *["'][^"'\n]{1,300}["'] *((?:with|assert) *\{[^{}]{0,200}\})""", b""),
        (rb"(?<![\w$.])((?:await +)?using)(?= +[\w$]+ *(?:[=:]|of\b))", b"const"),
        (rb"\bfor *\([\w$.]+(!)(?= )", b""),
        # Characters that the lexer stumbles over.
        (rb"(&)(?<!&&)(?![&=])", b"|"),
        (rb"\\(u(?![\dA-Fa-f]{4}|\{[\dA-Fa-f]+\})|[x\d])", b"_"),
        (rb"(\0)", b""),
        (rb"\?(\.)\d", b""),
    )
)

_TYPE_START = Regex(
    rb"(?::|(?<![\w$.])(?:as|satisfies)\b|\btype +[\w$]+ *(?:<[^;]{1,500}?>)? *=)\s*"
)
_ARGUMENTS = Regex(rb"<(?<!<<)(?!=)")
_AMBIENT = Regex(
    rb"""\b(?:interface +[\w$]+[^{};]{0,500}|declare +(?:global|module|namespace)[^{};]{0,200})\{"""
)
_NAME = Regex(rb"\s*[\w$.]*\s*")
_AMPERSANDS = Regex(rb"&&|&=")
_ODD_DECORATOR = Regex(rb"@(\([\w$.\[\]]+\)|[\w$.]+(?:!|\(\))\.[\w$.]+)")
_NAMELESS = Regex(rb"\bexport (default function) ?[(<]")
_TAG_NAME = Regex(rb"</?\w+(-)[\w-]*\.")
_COMMENT_LINES = Regex(rb"/\*[^\n*]{0,200}\n(?:[^*]|\*(?!/)){0,2000}\*/(?= *\w)")
_AFTER_ARGUMENTS = Regex(rb">[`(]")
_LISTS = ("arguments", "array", "sequence_expression")
_TEXT = ("jsx_text", "string_fragment", "comment", "regex_pattern")


def _respell(code: bytes) -> bytes:
    result = bytearray(code)
    for pattern, text in _RESPELLINGS:
        for found in pattern.finditer(code):
            result[found.start(1) : found.end(1)] = text.ljust(len(found[1]))
    return bytes(result)


def _guesses(code: bytes, root: Node, span: Span) -> Iterator[Mask]:
    types = Types(code)

    def in_code(pattern: Regex[bytes]) -> Iterator[Span]:
        for found in pattern.finditer(code, *span):
            node = root.named_descendant_for_byte_range(found.start(), found.start() + 1)
            if node and node.type not in _TEXT:
                yield found.span()

    for _, start in in_code(_TYPE_START):
        if (end := types.end_of_type(start)) and not _NAME.fullmatch(code[start:end]):
            yield as_name(start, end, "type_identifier")
    for start, inside in in_code(_ARGUMENTS):
        end = types.end_of_group(start)
        if end and code.startswith(b"`", end):
            yield Mask(start, end, b"", ("template_string", "call_expression"), end)
        elif end and not _NAME.fullmatch(code[inside : end - 1]):
            yield as_name(inside, end - 1, "type_identifier")
    for _, inside in in_code(_AMBIENT):
        if end := types.end_of_group(inside - 1):
            yield Mask(inside, end - 1, b"", ("interface_body statement_block",), inside - 1)
    for found in _AMPERSANDS.finditer(code, *span):
        yield Mask(*found.span(), found[0].replace(b"&", b"|"), ("jsx_text string_fragment",))
    for found in _ODD_DECORATOR.finditer(code, *span):
        yield as_name(*found.span(1), "identifier", "decorator call_expression")
    for found in _NAMELESS.finditer(code, *span):
        yield Mask(*found.span(1), b"function _", ("function_signature",))
    for found in _TAG_NAME.finditer(code, *span):
        yield as_name(*found.span(1), "identifier", "member_expression")
    for found in _COMMENT_LINES.finditer(code, *span):
        yield Mask(*found.span(), b"\n", ("program statement_block",))


def _misread(code: bytes, root: Node, span: Span) -> Iterator[Node]:
    """Type arguments before a template, or with an `import()` in them, pass for comparisons."""
    done = 0
    for found in _AFTER_ARGUMENTS.finditer(code, *span):
        if found.start() < done:
            continue
        node = root.named_descendant_for_byte_range(found.start(), found.start() + 1)
        if node and node.type == "binary_expression":
            while node.parent and node.parent.type == "binary_expression":
                node = node.parent
            done = node.end_byte
            # A comma between type arguments passes for one between values.
            yield node.parent if node.parent and node.parent.type in _LISTS else node


DIALECT = Dialect(
    respell=_respell,
    guesses=_guesses,
    misread=_misread,
    blocks=("program", "statement_block"),
    opens=Regex(rb"\{(?:\s{0,9}//.*)?$"),
    closes=b"}",
    continues=Regex(rb"[)\]}>.,?:|&={]|(?:else|catch|finally)\b"),
    comment=b"//",
    preamble=b"",
)
