"""Turns the conditions of Firebase rules into formulas."""

from collections.abc import Iterator
from itertools import product

from checkyourself.database.firebase import terms
from checkyourself.database.firebase.paths import ANY, REST, Bindings, Shape
from checkyourself.database.formulas import atoms
from checkyourself.database.formulas.ways import (
    ALWAYS,
    FALSE,
    ME,
    NULL,
    TRUE,
    UNKNOWN,
    Term,
    TooLarge,
    Ways,
    all_of,
    any_of,
    applied,
    connected,
    const,
    decided,
    flipped,
    op,
)
from checkyourself.vocabulary.people import is_everyone_table

_COMPARISONS = {"==": "=", "!=": "<>", "<": "<", ">": ">", "<=": "<=", ">=": ">="}
_AUTH, _TOKEN = Term("claim", "auth"), Term("claim", "token")
_IDENTITY = {(_AUTH, "uid"): ME, (_AUTH, "token"): _TOKEN, (_TOKEN, "sub"): ME}
_IDENTITY |= {(_TOKEN, "user_id"): ME, (_TOKEN, "email"): Term("me", "email")}
_TRAITS = ("email_verified", "firebase", "provider", "auth_time")
_BUILT_IN = ("get", "exists", "getAfter", "existsAfter", "string", "int", "float", "path")
# What reading a field of nothing gives. Unlike `null`, it fails every test.
_ERROR = Term("null", "error")
_NOW = op(".time", op("request"))
_VARYING = ("column", "written", "me", "claim", "trait")
_MAX_EVALUATIONS = 100_000


class Translator:
    def __init__(self, shape: Shape, bindings: Bindings, signed_in: bool, method: str) -> None:
        self.shape, self.bindings, self.signed_in, self.method = shape, bindings, signed_in, method
        self._fuel = _MAX_EVALUATIONS

    def when(self, term: terms.Term, outcomes: int) -> Ways:
        """`outcomes` is true or false."""
        name, args = term.value if term.kind == "op" else "", term.args
        if name in ("&&", "||"):
            return connected(name == "&&", outcomes, (self.when(arg, outcomes) for arg in args))
        if name == "!":
            return self.when(args[0], flipped(outcomes))
        if name == "?":
            arms = zip((TRUE, FALSE), args[1:], strict=True)
            return any_of(all_of((self.when(args[0], a), self.when(b, outcomes))) for a, b in arms)
        for flag, other in (args, args[::-1]) if name in ("==", "!=") else ():
            if flag.dotted in ("true", "false"):
                is_plain = (flag.dotted == "true") == (name == "==")
                return self.when(other, outcomes if is_plain else flipped(outcomes))
        if name == "in" and args[1].kind == "list":
            tests = (terms.Term("op", "==", (args[0], item)) for item in args[1].args)
            return connected(False, outcomes, (self.when(test, outcomes) for test in tests))
        is_listed = term.kind == "method" and len(args) == 2 and args[1].kind == "list"
        if is_listed and term.value in ("hasAny", "hasAll"):
            tests = (terms.Term("op", "in", (item, args[0])) for item in args[1].args)
            return connected(
                term.value == "hasAll", outcomes, (self.when(t, outcomes) for t in tests)
            )
        if name in _COMPARISONS:
            cases = product(*map(self._values, args))
            return any_of(
                all_of((_compared(_COMPARISONS[name], a, b, outcomes), x, y))
                for (a, x), (b, y) in cases
            )
        values = ((NULL if t == _ERROR else t, ways) for t, ways in self._values(term))
        return any_of(all_of((atoms.truth(t, outcomes), ways)) for t, ways in values)

    def _values(self, term: terms.Term) -> Iterator[tuple[Term, Ways]]:
        self._fuel -= 1
        if self._fuel < 0:
            raise TooLarge
        if term[:2] == ("op", "?"):
            for outcome, arm in zip((TRUE, FALSE), term.args[1:], strict=True):
                if taken := self.when(term.args[0], outcome):
                    yield from ((t, all_of((taken, ways))) for t, ways in self._values(arm))
        elif term.kind == "name" or term.dotted in ("request.auth", "request.resource"):
            yield self._named(term.dotted), ALWAYS
        else:
            for case in product(*map(self._values, term.args)):
                yield _computed(term, tuple(t for t, _ in case)), all_of(ways for _, ways in case)

    def _named(self, name: str) -> Term:
        if (span := self.bindings.get(name)) is not None:
            parts = [self._segment(position) for position in span]
            return parts[0] if len(parts) == 1 else op("path", *parts)
        if name == "request.auth":
            return _AUTH if self.signed_in else NULL
        if name == "request.resource":
            kind = {"create": "column", "update": "written"}.get(self.method)
            return Term(kind, "new") if kind else NULL
        if name == "resource":
            return NULL if self.method == "create" else Term("column", name)
        if name in ("true", "false") or name[0].isdigit():
            return const(name)
        return NULL if name == "null" else applied(name)

    def _segment(self, position: int) -> Term:
        part = self.shape[position]
        return Term("column", f"/{position}") if part in (ANY, REST) else const(part)


def _compared(operator: str, left: Term, right: Term, outcomes: int) -> Ways:
    if _ERROR in (left, right):
        return decided(UNKNOWN, outcomes)
    if (
        left == _NOW
        and operator in ("<", "<=")
        and not any(t.kind in _VARYING for t in right.walk())
    ):
        return decided(TRUE, outcomes)  # A test-mode rule is open, whatever its date.
    if const("custom") in (left, right):  # Only the app's own server gives out such a token.
        left, right = left.rewritten(_vouched_for), right.rewritten(_vouched_for)
    if NULL not in (left, right) or operator not in ("=", "<>"):
        return atoms.compared(operator, left, right, outcomes)
    other = left if right == NULL else right
    outcomes = outcomes if operator == "=" else flipped(outcomes)
    is_there = other in (_AUTH, _TOKEN) or _is_document(other)
    return decided(FALSE, outcomes) if is_there else atoms.is_null(other, outcomes)


def _is_document(term: Term) -> bool:
    """A rule is judged for a document that is there. To reach one that is not gains nothing."""
    if term.is_op(".data"):
        return _is_document(term.args[0])
    return term.kind in ("column", "written") and term.text in ("new", "resource")


def _vouched_for(term: Term) -> Term:
    return term._replace(kind="claim") if term.kind == "trait" else term


def _computed(term: terms.Term, args: tuple[Term, ...]) -> Term:
    name, first = term.value, args[0] if args else None
    if term.kind == "string":
        return const(name)
    if first and term[:2] == ("method", "exists") and (first == NULL or _is_document(first)):
        return const("false" if first == NULL else "true")
    if _ERROR in args or (first == NULL and term.kind in ("field", "method")):
        return _ERROR
    is_look_up = term[:2] == ("method", "get") and len(args) == 3 and args[1].kind == "const"
    if is_look_up and args[2] in (NULL, const(""), const("false"), op("")):
        return _computed(terms.Term("field", args[1].text), args[:1])
    if first and term.kind == "field":
        if first in (_AUTH, _TOKEN):
            return _IDENTITY.get((first, name), Term("trait" if name in _TRAITS else "claim", name))
        return op(f".{name}", first)
    if term[:2] == ("method", "hasOnly") and len(args) == 2 and term.args[1].kind == "list":
        return op("only", args[0], *sorted(args[1].args))
    if term[:2] == ("call", "exists") and first and _is_own_account(first):
        return Term("trait", "account")
    if term[:2] == ("call", "debug") and first:
        return first
    if name == "*" and all(arg.kind == "const" and arg.text.isdigit() for arg in args):
        return const(str(int(args[0].text) * int(args[1].text)))
    is_known = term.kind != "call" or name in _BUILT_IN
    return applied(name, *args) if is_known else Term("unknown", name, args)


def _is_own_account(path: Term) -> bool:
    return path.args[-1:] == (ME,) and len(path.args) == 5 and is_everyone_table(path.args[-2].text)
