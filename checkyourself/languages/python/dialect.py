"""The masks for what the Python grammar lacks."""

from collections.abc import Iterator

from tree_sitter import Node

from checkyourself.languages.repair import Dialect, Mask, Span, as_name
from checkyourself.project.regex import Regex

_STRING = rb"""'''(?:[^\\]|\\.)*?(?:'''|\Z)|'(?:[^'\\\n]|\\.)*+'?"""
_TOKEN = Regex(
    rb"(?s)%s|%s|#[^\n]*|\\?\n|[()\[\]{}]" % (_STRING, _STRING.replace(b"'", b'"')),
)
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}
_TYPE_PARAMETERS = Regex(rb"\b(?:def|class|type) +\w+ *\[")
_GENERIC = Regex(rb"(?::|->|\|) *(\w+)\[")
# The grammar expects an annotation to end, or to go on with `|`, after `name[...]`.
_ENDS_TYPE = Regex(rb"\s*[|,=:)\]#]| *\n")
_UNPACKED = Regex(rb"""\*(?<!\*\*)(?=[\[({"'])""")


def _joined(code: bytes) -> bytes:
    """The code with no line break between brackets, where the grammar minds the indentation."""
    result = bytearray(code)
    closers: list[bytes] = []
    breaks: list[Span] = []
    for token in _TOKEN.finditer(code):
        if token[0] in _CLOSERS:
            closers.append(_CLOSERS[token[0]])
        elif token[0] in _CLOSERS.values():
            if not closers or closers.pop() != token[0]:
                closers, breaks = [], []
            while breaks and not closers:
                start, end = breaks.pop()
                result[start:end] = b" " * (end - start)
        elif closers and token[0][:1] in b"#\\\n":
            breaks.append(token.span())
    return bytes(result)


def _guesses(code: bytes, _root: Node, span: Span) -> Iterator[Mask]:
    for found in _TYPE_PARAMETERS.finditer(code, *span):
        if end := _end_of_group(code, found.end() - 1, span[1]):
            yield as_name(found.end(), end - 1, "identifier", "type", "type_parameter")
    for found in _GENERIC.finditer(code, *span):
        end = _end_of_group(code, found.end() - 1, span[1])
        if end and (not _ENDS_TYPE.match(code, end) or b":" in code[found.end() : end]):
            # As a call it keeps what it holds, such as `Depends(...)`.
            inside = code[found.end() : end - 1].replace(b":", b",")
            yield Mask(found.end() - 1, end, b"(%s)" % inside, ("argument_list",))
    for found in _UNPACKED.finditer(code, *span):
        yield Mask(*found.span(), b"", ("expression_list assignment return_statement yield",))


def _end_of_group(code: bytes, start: int, limit: int) -> int | None:
    depth = 0
    for token in _TOKEN.compiled.finditer(code, start):
        depth += (token[0] in _CLOSERS) - (token[0] in _CLOSERS.values())
        if not depth:
            return token.end()
        if token.start() > limit:
            break
    return None


DIALECT = Dialect(
    respell=_joined,
    guesses=_guesses,
    misread=lambda *_: (),
    blocks=("module", "block"),
    opens=Regex(rb":(?:\s{0,9}#.*)?$"),
    closes=b"",
    continues=Regex(rb"[)\]}]|(?:else|elif|except|finally)\b"),
    comment=b"#",
    preamble=b"if _:\n",
)
