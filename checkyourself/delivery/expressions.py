"""The expression language of GitHub Actions: what stands between `${{` and `}}`."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.project.regex import Regex

_EMBEDDED = Regex(r"(?s)\$\{\{((?:'[^']*'|[^'])*?)\}\}", linear=True)
_TOKEN = Regex(r"'(?:[^']|'')*'|\d[\d.]*\b|[\w-]+|&&|\|\||[=!<>]=|\S")
# Loosest first.
_OPERATORS = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="))
_PASSES_TEXT_ON = ("||", "format", "join", "tojson", "fromjson", "case", "field")


class Expression(NamedTuple):
    """`kind` is "context", "literal", an operator or a function. All is in lower case.

    A context's `text` is its dotted path, with `*` for any index.
    """

    kind: str
    text: str = ""
    operands: tuple["Expression", ...] = ()


class Embedded(NamedTuple):
    # As written, braces included.
    source: str
    expression: Expression


def embedded_in(text: str) -> list[Embedded]:
    found = _EMBEDDED.finditer(text) if "${{" in text else []
    return [Embedded(match[0], parse_expression(match[1])) for match in found]


def parse_condition(text: str) -> Expression:
    """An `if:`, which may leave out the braces."""
    return parse_expression(text.strip().removeprefix("${{").removesuffix("}}"))


def parse_expression(text: str) -> Expression:
    """Reads as far as the syntax is right. GitHub refuses to run a workflow where it is not."""
    return _binary(["", *reversed(_TOKEN.findall(text.lower()))], 0)


def contexts(expression: Expression) -> Iterator[str]:
    """Every context that it reads."""
    if expression.kind == "context":
        yield expression.text
    for operand in expression.operands:
        yield from contexts(operand)


def results(expression: Expression) -> Iterator[str]:
    """The contexts whose text can end up in its value. A test of one gives only true or false."""
    if expression.kind == "context":
        yield expression.text
    elif expression.kind == "&&":
        yield from results(expression.operands[-1])
    elif expression.kind in _PASSES_TEXT_ON:
        for operand in expression.operands:
            # A whole object prints as "Object" unless it is serialised.
            suffix = ".**" if expression.kind == "tojson" and operand.kind == "context" else ""
            yield from (context + suffix for context in results(operand))


def _take(tokens: list[str]) -> str:
    """The tokens are a stack, above an empty one that marks the end."""
    return tokens.pop() if tokens[-1] else ""


def _binary(tokens: list[str], level: int) -> Expression:
    if level == len(_OPERATORS):
        return _unary(tokens)
    operator, operands = "", [_binary(tokens, level + 1)]
    while tokens[-1] in _OPERATORS[level]:
        operator = tokens.pop()
        operands.append(_binary(tokens, level + 1))
    return Expression(operator, "", tuple(operands)) if operator else operands[0]


def _unary(tokens: list[str]) -> Expression:
    token = _take(tokens)
    if token == "!":
        return Expression("!", "", (_unary(tokens),))
    if token == "(":
        inner = _binary(tokens, 0)
        _take(tokens)
    elif not token[:1].isalpha() or token in ("true", "false", "null"):
        return Expression("literal", token.strip("'"))
    elif tokens[-1] == "(":
        inner = Expression(token, "", _arguments(tokens))
    else:
        inner = Expression("context", token)
    if not (fields := _fields(tokens)):
        return inner
    if inner.kind == "context":
        return Expression("context", ".".join((inner.text, *fields)))
    return Expression("field", ".".join(fields), (inner,))


def _arguments(tokens: list[str]) -> tuple[Expression, ...]:
    arguments = []
    while _take(tokens) in ("(", ","):
        if tokens[-1] != ")":
            arguments.append(_binary(tokens, 0))
    return tuple(arguments)


def _fields(tokens: list[str]) -> list[str]:
    fields = []
    while tokens[-1] in (".", "["):
        if tokens.pop() == ".":
            fields.append(_take(tokens))
        else:
            index = _binary(tokens, 0)
            _take(tokens)
            fields.append(
                index.text if index.kind == "literal" and index.text[:1].isalpha() else "*"
            )
    return fields
