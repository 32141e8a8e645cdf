"""Finds where a TypeScript type ends, with no need to understand what is inside its brackets."""

from checkyourself.project.regex import Regex

_TOKEN = Regex(
    rb"((?:\s|//[^\n]*|/\*(?:[^*]|\*(?!/)){0,4000}\*/)*+)"
    rb"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\[\s\S])*+`"""
    rb"|-?[\w$\x80-\xff]+|=>|&&|\|\||\S|\Z)"
)
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}", b"<": b">"}
_PREFIXES = frozenset(b"| & typeof keyof readonly unique infer asserts abstract new".split())
_OPERAND = Regex(rb"""-?[\w$\x80-\xff]|["'`].""")
# No type has these, outside its strings.
_ONLY_CODE = frozenset(b"&& || ! * / % @ ` await return throw".split()) | {b""}
_CALLED = frozenset(b"import new extends keyof readonly typeof in as is".split())


class Types:
    def __init__(self, code: bytes) -> None:
        self._code = code
        self._ends: dict[int, int | None] = {}

    def end_of_type(self, at: int) -> int | None:
        """The end of the type that starts here, if one does."""
        conditions = 0
        while True:
            _, token, after = self._next(at)
            if token in _PREFIXES:
                at = after
                continue
            if token in _CLOSERS:
                end = self.end_of_group(after - 1)
            else:
                end = after if _OPERAND.match(token) else None
            if end and token == b"<":  # A generic function's parameters follow.
                at = end
                continue
            if not end or not (end := self._end_of_suffixes(end, token)):
                return None
            _, joint, at = self._next(end)
            conditions += joint == b"extends"
            if not (
                joint in (b"|", b"&", b"extends", b"is")
                or (joint == b"=>" and token == b"(")
                or (joint in (b"?", b":") and conditions > 0)
            ):
                return end
            conditions -= joint == b":"

    def end_of_group(self, start: int) -> int | None:
        """The end of the brackets that open here, unless they hold what no type can."""
        if start not in self._ends:
            self._scan(start)
        return self._ends[start]

    def _scan(self, start: int) -> None:
        """Records the brackets inside too, so that nesting costs no second scan."""
        opened: list[tuple[int, bytes]] = []
        at, previous = start, b""
        while opened or at == start:
            _, token, at = self._next(at)
            in_angles = bool(opened) and opened[-1][1] == b">"
            is_call = token == b"(" and previous[-1:].isalnum() and previous not in _CALLED
            is_code = token in _ONLY_CODE and self._next(at)[1] not in (b":", b"?")
            if is_code or (in_angles and (is_call or token == b";")):
                return
            if token in _CLOSERS:
                opened.append((at - 1, _CLOSERS[token]))
                self._ends[at - 1] = None
            elif token in _CLOSERS.values():
                inner, closer = opened.pop()
                if closer != token:
                    return
                self._ends[inner] = at
            previous = token

    def _end_of_suffixes(self, end: int, operand: bytes) -> int | None:
        """Past each `.name`, `[index]` and `<arguments>`, and the parentheses of an import."""
        while True:
            gap, token, after = self._next(end)
            opens = token in (b"[", b"<") or (token == b"(" and operand == b"import")
            if token == b".":
                end = self._next(after)[2]
            elif opens and b"\n" not in gap:
                if not (closed := self.end_of_group(after - 1)):
                    return None
                end, operand = closed, b""
            else:
                return end

    def _next(self, at: int) -> tuple[bytes, bytes, int]:
        """The space and comments at an offset, the token after them, and its end."""
        found = _TOKEN.match(self._code, at)
        return (found[1], found[2], found.end()) if found else (b"", b"", at)
