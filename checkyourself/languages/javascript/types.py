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
_LONGEST_GROUP = 2**20


def end_of_type(code: bytes, at: int) -> int | None:
    """The end of the type that starts here, if one does."""
    conditions = 0
    while True:
        _, token, after = _next(code, at)
        if token in _PREFIXES:
            at = after
            continue
        if token in _CLOSERS:
            end = end_of_group(code, after - 1)
        else:
            end = after if _OPERAND.match(token) else None
        if end and token == b"<":  # A generic function's parameters follow.
            at = end
            continue
        if not end or not (end := _end_of_suffixes(code, end, token)):
            return None
        _, joint, at = _next(code, end)
        conditions += joint == b"extends"
        if not (
            joint in (b"|", b"&", b"extends", b"is")
            or (joint == b"=>" and token == b"(")
            or (joint in (b"?", b":") and conditions > 0)
        ):
            return end
        conditions -= joint == b":"


def end_of_group(code: bytes, start: int) -> int | None:
    """The end of the brackets that open here, unless they hold what no type can."""
    closers: list[bytes] = []
    at, previous = start, b""
    while at < start + _LONGEST_GROUP:
        _, token, at = _next(code, at)
        in_angles = closers[-1:] == [b">"]
        is_call = token == b"(" and previous[-1:].isalnum() and previous not in _CALLED
        if in_angles and (is_call or token == b";"):
            return None
        if token in _ONLY_CODE and _next(code, at)[1] not in (b":", b"?"):
            return None
        if token in _CLOSERS:
            closers.append(_CLOSERS[token])
        elif token in _CLOSERS.values():
            if closers.pop() != token:
                return None
            if not closers:
                return at
        previous = token
    return None


def _end_of_suffixes(code: bytes, end: int, operand: bytes) -> int | None:
    """Past each `.name`, `[index]` and `<arguments>`, and the parentheses of an import."""
    while True:
        gap, token, after = _next(code, end)
        opens = token in (b"[", b"<") or (token == b"(" and operand == b"import")
        if token == b".":
            end = _next(code, after)[2]
        elif opens and b"\n" not in gap:
            if not (closed := end_of_group(code, after - 1)):
                return None
            end, operand = closed, b""
        else:
            return end


def _next(code: bytes, at: int) -> tuple[bytes, bytes, int]:
    """The space and comments at an offset, the token after them, and its end."""
    found = _TOKEN.match(code, at)
    return (found[1], found[2], found.end()) if found else (b"", b"", at)
