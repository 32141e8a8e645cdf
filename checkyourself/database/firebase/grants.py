"""Reads a rules file into what it allows where, with helper functions resolved."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.firebase.terms import Reader, RulesError, Term
from checkyourself.project.regex import Regex

_MATCH_PATH = Regex(r"(?:/(?:\{[^{}\s]*\}|[^\s/{}])+)+")
_PREFIX = Regex(r"^/databases/[^/]+/documents|^/b/[^/]+/o(?=/|$)")
_PATTERN = Regex(r"matches\(\s*/(.{0,500}?)/i?\s*\)")
_COMMENT = Regex(r"(?m)(?:^|\s)//.*")
_METHODS = {"read": ("get", "list"), "write": ("create", "update", "delete")}
_SERVICES = {"cloud.firestore": "Firestore", "firebase.storage": "Storage"}
# The Realtime Database's variables, as the other services spell them.
_REQUEST = Term("name", "request")
_REALTIME_NAMES = {
    "auth": Term("field", "auth", (_REQUEST,)),
    "now": Term("field", "time", (_REQUEST,)),
    "newData": Term("field", "resource", (_REQUEST,)),
    "data": Term("name", "resource"),
    "root": Term("call", "get"),
}
_STANDARD_CLAIMS = ("email", "email_verified", "firebase", "sign_in_provider")
_MAX_TERMS = 50_000
_MAX_DEPTH = 100


class Helper(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    bindings: tuple[tuple[str, Term], ...]
    result: Term
    line: int


class Allow(NamedTuple):
    # Below the database or bucket, as in `/users/{userId}`.
    path: str
    methods: tuple[str, ...]
    condition: Term
    line: int
    # The condition as it is written, and the helpers that it runs.
    text: str = ""
    helpers: tuple[Helper, ...] = ()
    # The `.validate` rule beside a `.write` of the Realtime Database.
    validation: Term | None = None
    # Those that the rule names, though its validation may keep strangers from some.
    named: tuple[str, ...] = ()


def read_rules(text: str) -> tuple[str, tuple[Allow, ...]]:
    """The service that a file guards, and what it allows. Raises RulesError."""
    reader = Reader(text)
    if reader.token == "{":
        top = {entry.value: entry for entry in reader.expression().args}
        if "rules" not in top:
            raise RulesError(1)
        return "Realtime Database", tuple(_realtime(top["rules"].args[0], ""))
    block = _Block(reader, "")
    if not block.service:
        raise RulesError(1)
    return block.service, tuple(block.resolved({}))


class _Block:
    """The whole file, a service or a match. Its helpers are visible everywhere inside it."""

    def __init__(self, reader: Reader, path: str, closer: str = "") -> None:
        self.path = path
        self.service = ""
        self.helpers: dict[str, Helper] = {}
        self.allows: list[Allow] = []
        self.inner: list[_Block] = []
        while reader.token != closer:
            self._statement(reader)
            reader.take(";")
        if closer:
            reader.next()

    def _statement(self, reader: Reader) -> None:
        line = reader.line
        match reader.next():
            case "rules_version":
                reader.expect("=")
                reader.next()
            case "service":
                self.service = _SERVICES.get(reader.expression().dotted, "")
                reader.expect("{")
                self.inner.append(_Block(reader, "", "}"))
            case "match" if path := _MATCH_PATH.match(reader.text, reader.start):
                reader.skip_to(path.end())
                reader.expect("{")
                self.inner.append(_Block(reader, self.path + path[0], "}"))
            case "function":
                helper = _helper(reader, line)
                self.helpers[helper.name] = helper
            case "allow":
                self.allows.append(_allow(reader, _PREFIX.sub("", self.path), line))
            case _:
                raise RulesError(line)

    def resolved(self, outer: dict[str, Helper]) -> Iterator[Allow]:
        helpers = outer | self.helpers
        for allow in self.allows:
            resolver = _Resolver(helpers, allow.line)
            condition = resolver.resolve(allow.condition, {})
            yield allow._replace(condition=condition, helpers=tuple(resolver.used.values()))
        for block in self.inner:
            yield from block.resolved(helpers)


def _allow(reader: Reader, path: str, line: int) -> Allow:
    names = [reader.next()]
    while reader.take(","):
        names.append(reader.next())
    methods = tuple(method for name in names for method in _METHODS.get(name, (name,)))
    if not reader.take(":"):
        return Allow(path, methods, Term("name", "true"), line, "true", named=methods)
    reader.expect("if")
    start, condition = reader.start, reader.expression()
    text = _COMMENT.sub("", reader.text[start : reader.start])
    return Allow(path, methods, condition, line, text, named=methods)


def _helper(reader: Reader, line: int) -> Helper:
    called = reader.next()
    reader.expect("(")
    parameters = tuple(term.value for term in reader.listed(")"))
    reader.expect("{")
    bindings = []
    while reader.take("let"):
        name = reader.next()
        reader.expect("=")
        bindings.append((name, reader.expression()))
        reader.take(";")
    reader.expect("return")
    result = reader.expression()
    reader.take(";")
    reader.expect("}")
    return Helper(called, parameters, tuple(bindings), result, line)


class _Resolver:
    """Puts helpers' bodies in place of their calls, and gives up on a result that is too large."""

    def __init__(self, helpers: dict[str, Helper], line: int) -> None:
        self.helpers = helpers
        self.line = line
        self.room = _MAX_TERMS
        self.used: dict[str, Helper] = {}

    def resolve(self, term: Term, values: dict[str, Term], depth: int = 0) -> Term:
        if depth > _MAX_DEPTH:
            raise RulesError(self.line)
        if term.kind == "name" and term.value in values:
            self._spend(sum(1 for _ in values[term.value].walk()))
            return values[term.value]
        self._spend(1)
        args = tuple(self.resolve(arg, values, depth + 1) for arg in term.args)
        helper = self.helpers.get(term.value) if term.kind == "call" else None
        if term[:2] == ("method", "get") and args[0].dotted.startswith("request.auth.token"):
            is_claim = len(args) > 1 and args[1].value in _STANDARD_CLAIMS
            return Term("field", args[1].value, args[:1]) if is_claim else term._replace(args=args)
        if helper is None:
            return Term(term.kind, term.value, args)
        self.used[helper.name] = helper
        inner = dict(zip(helper.parameters, args, strict=False))
        for name, bound in helper.bindings:
            inner[name] = self.resolve(bound, inner, depth + 1)
        return self.resolve(helper.result, inner, depth + 1)

    def _spend(self, terms: int) -> None:
        self.room -= terms
        if self.room < 0:
            raise RulesError(self.line)


def _realtime(node: Term, path: str) -> Iterator[Allow]:
    entries = {entry.value: entry for entry in node.args if entry.kind == "entry"}
    for key, entry in entries.items():
        if key in (".read", ".write"):
            check = entries.get(".validate") if key == ".write" else None
            check = check if check and "auth" in check.args[0].value else None
            yield Allow(
                path or "/{all=**}",
                # A deletion is never validated.
                ("delete",) if check else _METHODS[key[1:]],
                _realtime_condition(entry),
                entry.line,
                entry.args[0].value,
                validation=_validation(check) if check else None,
                named=_METHODS[key[1:]],
            )
        elif not key.startswith("."):
            segment = f"{{{key}}}" if key.startswith("$") else key
            yield from _realtime(entry.args[0], f"{path}/{segment}")


def _validation(entry: Term) -> Term:
    try:
        return _realtime_condition(entry)
    except RulesError:
        return Term("call", entry.args[0].value)


def _realtime_condition(entry: Term) -> Term:
    text = _PATTERN.compiled.sub(lambda found: f"matches({found[1]!r})", entry.args[0].value)
    reader = Reader(text, entry.line)
    condition = reader.expression()
    if reader.token:
        raise RulesError(entry.line)
    return _Resolver({}, entry.line).resolve(condition, _REALTIME_NAMES)
