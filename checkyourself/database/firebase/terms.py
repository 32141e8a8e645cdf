"""Expressions of the rules language. The Realtime Database's JSON and conditions are a subset."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.project.regex import Regex

_GAP = Regex(r"(?s)(?:\s++|//[^\n]*+|/\*.*?(?:\*/|\Z))*")
_TOKEN = Regex(r"""(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w$]+|[=!]==?|[<>]=|&&|\|\||.|""")
_SEGMENT = Regex(r"(?:\(default\)|[\w.%~@-])*")
_ESCAPE = Regex(r"(?s)\\(.)")
_POWER = {"||": 2, "&&": 3, "in": 5, "is": 5, "+": 7, "-": 7, "*": 8, "/": 8, "%": 8}
_POWER |= dict.fromkeys(("==", "!=", "===", "!=="), 4) | dict.fromkeys(("<", ">", "<=", ">="), 6)


class RulesError(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


class Term(NamedTuple):
    """`kind` is string, name, field, call, method, op, list, map, entry or path.

    A field's or method's first argument is its receiver. Numbers, `true` and `null` are names.
    """

    kind: str
    value: str = ""
    args: tuple["Term", ...] = ()
    line: int = 0

    @property
    def dotted(self) -> str:
        """`a.b.c` for a chain of fields, else nothing."""
        if self.kind == "field":
            receiver = self.args[0].dotted
            return receiver and f"{receiver}.{self.value}"
        return self.value if self.kind == "name" else ""

    def walk(self) -> Iterator["Term"]:
        pending = [self]
        while pending:
            term = pending.pop()
            yield term
            pending += term.args

    def strings(self) -> frozenset[str]:
        return frozenset(term.value for term in self.walk() if term.kind == "string")


class Reader:
    """A cursor over rules text. `token` is the next token, and empty at the end."""

    def __init__(self, text: str, line: int = 1) -> None:
        self.text = text
        self.line = line
        self.token = ""
        self.start = 0
        self.skip_to(0)

    def skip_to(self, position: int) -> None:
        gap = _GAP.match(self.text, position)
        start = gap.end() if gap else position
        token = _TOKEN.match(self.text, start)
        self.line += self.text.count("\n", self.start, start)
        self.start, self.token = start, token[0] if token else ""

    def next(self) -> str:
        token = self.token
        if not token:
            raise RulesError(self.line)
        self.skip_to(self.start + len(token))
        return token

    def take(self, token: str) -> bool:
        return self.token == token and bool(self.next())

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise RulesError(self.line)

    def expression(self, floor: int = 0) -> Term:
        left = self._postfix(self._primary())
        while (power := _POWER.get(self.token, 0)) > floor:
            operator, right = self.next()[:2], self.expression(power)
            joins = operator in ("&&", "||") and left[:2] == ("op", operator)
            left = Term("op", operator, (*(left.args if joins else (left,)), right))
        if not floor and self.take("?"):
            then = self.expression()
            self.expect(":")
            return Term("op", "?", (left, then, self.expression()))
        return left

    def listed(self, closer: str) -> tuple[Term, ...]:
        items = []
        while not self.take(closer):
            line, item = self.line, self.expression()
            if self.take(":"):
                item = Term("entry", item.value, (self.expression(),), line)
            items.append(item)
            if self.token != closer:
                self.expect(",")
        return tuple(items)

    def _primary(self) -> Term:
        if self.token == "/":
            return self._path()
        line, token = self.line, self.next()
        if token in ("!", "-"):
            return Term("op", token, (self.expression(9),))
        if token == "(":
            inner = self.expression()
            self.expect(")")
            return inner
        if token in ("[", "{"):
            return (
                Term("list", "", self.listed("]"))
                if token == "["
                else Term("map", "", self.listed("}"))
            )
        if token[0] in "'\"" and len(token) > 1:
            return Term("string", _ESCAPE.compiled.sub(_unescaped, token[1:-1]))
        if not (token[0].isalnum() or token[0] in "_$"):
            raise RulesError(line)
        return Term("call", token, self.listed(")")) if self.take("(") else Term("name", token)

    def _postfix(self, term: Term) -> Term:
        while self.token in (".", "["):
            if self.next() == "[":
                index = self.listed("]")
                is_field = len(index) == 1 and index[0].kind == "string"
                term = (
                    Term("field", index[0].value, (term,))
                    if is_field
                    else Term("op", "[", (term, *index))
                )
                continue
            name = self.next()
            term = (
                Term("method", name, (term, *self.listed(")")))
                if self.take("(")
                else Term("field", name, (term,))
            )
        return term

    def _path(self) -> Term:
        """`/databases/$(database)/documents/users/$(request.auth.uid)`."""
        segments, position = [], self.start
        while self.text.startswith(("/", "$("), position):
            position += self.text[position] == "/"
            if self.text.startswith("$(", position):
                self.skip_to(position + 2)
                segments.append(self.expression())
                if self.token != ")":
                    raise RulesError(self.line)
                position = self.start + 1
            if (plain := _SEGMENT.match(self.text, position)) and plain[0]:
                segments.append(Term("string", plain[0]))
                position = plain.end()
        self.skip_to(position)
        return Term("path", "", tuple(segments))


def _unescaped(match: re.Match[str]) -> str:
    return " " if match[1] in "nrt" else match[1]
