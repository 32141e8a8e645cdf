"""Whom a rule's condition lets through: a visitor, or any newly signed-up user."""

from itertools import product
from typing import NamedTuple

from checkyourself.database.firebase.terms import Term
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.rights import says_admin

_IDENTITY = ("request.auth.uid", "request.auth.token.email", "request.auth.token.sub")
_PRESENCE = ("request.auth", "request.auth.token", *_IDENTITY)
# Anyone can have these, by signing up in the ordinary way.
_VERIFIED = "request.auth.token.email_verified"
_PROVIDER = "request.auth.token.firebase.sign_in_provider"
_UNCHECKED_PROVIDERS = frozenset(("password", "anonymous", "phone"))
_EMAIL = "request.auth.token.email"
# A pattern that fits more mailboxes than it lists.
_ANY_MAILBOX = Regex(r"[^@]*(?:[*+}]|\Z)|@")
_MAX_WAYS = 256
# Each `?:` within the test of another doubles the work.
_MAX_CHOICES = 6
_NONE: frozenset[str] = frozenset()


class Way(NamedTuple):
    """One alternative of a condition.

    `marks` holds "own" (the document is the caller's), "gated" (it needs more than an account),
    "some" (only certain documents), "dated" (until a date), "any-of" (one of some keys must
    change), "claimed" (the new data must name the caller), "only" (just `fields` may change),
    "listed" (the document may hold just `fields`), "domain" (an address of some form, which anyone
    can sign up with) and "verified" (the address is the caller's).
    """

    marks: frozenset[str] = _NONE
    # The fields whose new value is tested.
    guarded: frozenset[str] = _NONE
    fields: frozenset[str] = _NONE

    def both(self, other: "Way") -> "Way":
        marks = self.marks | other.marks
        if marks >= {"domain", "verified"}:
            marks |= {"gated"}
        return Way(marks, self.guarded | other.guarded, self.fields | other.fields)

    @property
    def is_open(self) -> bool:
        """Whether it holds for a stranger, on anyone's document."""
        return self.marks.isdisjoint(("own", "gated", "some", "only"))

    def can_set(self, field: str) -> bool:
        is_listed = self.marks.isdisjoint(("only", "listed")) or field in self.fields
        return "gated" not in self.marks and field not in self.guarded and is_listed


Ways = frozenset[Way]
_ALWAYS: Ways = frozenset({Way()})
_NEVER: Ways = frozenset()


def _marked(mark: str, fields: frozenset[str] = _NONE) -> Ways:
    return frozenset({Way(frozenset({mark}), fields=fields)})


def ways_through(term: Term, signed_in: bool, method: str, negated: bool = False) -> Ways:
    def of(inner: Term, flip: bool = False) -> Ways:
        return ways_through(inner, signed_in, method, negated != flip)

    operator = term.value if term.kind == "op" else ""
    if operator == "!":
        return of(term.args[0], True)
    if operator in ("==", "!=") and term.args[1].dotted in ("true", "false"):
        return of(term.args[0], (operator == "==") != (term.args[1].dotted == "true"))
    if operator == "?":
        test, then, otherwise = term.args
        if sum(inner[:2] == ("op", "?") for inner in test.walk()) > _MAX_CHOICES:
            return _marked("gated")
        holds, fails = (ways_through(test, signed_in, method, flip) for flip in (False, True))
        return _all_of([holds, of(then)]) | _all_of([fails, of(otherwise)])
    if operator in ("&&", "||"):
        parts = [of(arg) for arg in term.args]
        return _all_of(parts) if (operator == "&&") != negated else _NEVER.union(*parts)
    if operator == "!=":
        return of(term._replace(value="=="), True)
    return _test(term, signed_in, method, negated)


def _all_of(parts: list[Ways]) -> Ways:
    ways = _ALWAYS
    for part in parts:
        if len(ways) * len(part) > _MAX_WAYS:
            return _marked("gated")
        ways = frozenset(a.both(b) for a, b in product(ways, part))
    return ways


def _test(term: Term, signed_in: bool, method: str, negated: bool) -> Ways:
    if term.dotted in ("true", "false"):
        return _ALWAYS if (term.dotted == "true") != negated else _NEVER
    sides = {arg.dotted for arg in term.args} if term.kind == "op" else set()
    if term.value == "==" and "null" in sides and not sides.isdisjoint(_PRESENCE):
        return _ALWAYS if signed_in == negated else _NEVER
    names = {inner.dotted for inner in term.walk()}
    uses_new, uses_old = "request.resource" in names, "resource" in names
    if term.value == "==" and sides == {"null", "request.resource"}:
        return _ALWAYS if (method == "delete") != negated else _NEVER
    if uses_new and method not in ("create", "update"):
        return _NEVER
    if method == "create" and "resource.data" in names and term.kind == "op":
        # There is no stored document yet, so reading it is an error.
        return _NEVER
    if any(inner.kind in ("call", "method") and _is_lookup(inner) for inner in term.walk()):
        return _marked("gated")
    if "request.auth" in names:
        return _about_caller(term, names, negated) if signed_in else _NEVER
    if uses_new:
        return _about_new_data(term, negated, uses_old)
    if "request.time" in sides and not uses_old:
        return _marked("dated")
    return _marked("some")


def _is_lookup(call: Term) -> bool:
    """A read of another document, or a call of a helper that the file does not define."""
    if call.kind == "call":
        return call.value not in ("string", "int", "float", "path", "debug")
    return call.args[0].dotted == "firestore"


def _about_caller(term: Term, names: set[str], negated: bool) -> Ways:
    if not names.isdisjoint((_VERIFIED, _PROVIDER)):
        return _marked("verified") if _shows_verified(term, negated) else _ALWAYS
    others = [arg for arg in term.args if arg.dotted not in _IDENTITY]
    if _EMAIL in names and _tests_form(term):
        return _ALWAYS if negated else _marked("domain")
    if negated and term.value in ("==", "in") and term.args and len(others) < len(term.args):
        return _ALWAYS
    if negated or names.isdisjoint(_IDENTITY) or all(_is_constant(arg) for arg in others):
        return _marked("gated")
    if "request.resource" in names and "resource" not in names:
        return frozenset({Way(frozenset({"claimed"}), _fields_in(term))})
    return _marked("own")


def _shows_verified(term: Term, negated: bool) -> bool:
    """Other providers than these vouch for the address."""
    if term.dotted == _VERIFIED:
        return not negated
    providers = term.strings()
    if negated:
        return "password" in providers
    return bool(providers) and providers.isdisjoint(_UNCHECKED_PROVIDERS)


def _tests_form(term: Term) -> bool:
    """Whether it asks how the address is spelled, rather than for one that is already taken."""
    if any(
        inner.dotted == "resource" or inner.dotted == "request.resource" for inner in term.walk()
    ):
        return False
    for call in (inner for inner in term.walk() if inner.kind == "method"):
        if call.value == "matches":
            return all(_ANY_MAILBOX.match(text.lstrip("^")) for text in call.args[-1].strings())
        if call.value in ("split", "endsWith", "contains", "beginsWith", "size"):
            return not any(
                i.kind == "name" and i.value.isalpha() and i.value != "request" for i in term.walk()
            )
    return False


def _is_constant(term: Term) -> bool:
    return all(inner.kind in ("string", "list") for inner in term.walk())


def _about_new_data(term: Term, negated: bool, uses_old: bool) -> Ways:
    if term.kind == "method" and not negated:
        if term.value == "hasOnly" and (uses_old or term.args[0].value == "keys"):
            mark = "only" if uses_old else "listed"
            return _marked(mark, term.args[-1].strings())
        if term.value in ("hasAny", "hasAll"):
            return _marked("any-of") if uses_old else _ALWAYS
    is_any_role = term.value == "in" and any(map(says_admin, term.args[-1].strings()))
    if term.value == "is" or (is_any_role and not negated):
        return _ALWAYS
    if uses_old and term.kind == "op" and any(a.dotted == "resource.data" for a in term.args):
        return _marked("only")
    return frozenset({Way(guarded=_fields_in(term))})


def _fields_in(term: Term) -> frozenset[str]:
    return term.strings() | {inner.value for inner in term.walk() if inner.kind == "field"}


def trusted_fields(term: Term) -> set[tuple[str, str]]:
    """The collection and field of each look-up in the caller's own document."""
    found = set()
    for inner in term.walk():
        is_get = inner.kind == "method" and inner.value == "get" and len(inner.args) > 1
        if (inner.kind == "field" or is_get) and (collection := _own_document(inner.args[0])):
            found.add((collection, inner.args[1].value if is_get else inner.value))
        elif len(steps := _child_steps(inner)) == 3 and steps[1].dotted in _IDENTITY:
            found.add((steps[0].value, steps[2].value))
    return found


def _own_document(term: Term) -> str:
    """The collection in `get(/.../users/$(request.auth.uid)).data`."""
    if term[:2] == ("op", "?"):
        return _own_document(term.args[1]) or _own_document(term.args[2])
    lookup = term.args[0] if term[:2] == ("field", "data") else term
    path = (
        lookup.args[-1].args if lookup is not term and lookup.value == "get" and lookup.args else ()
    )
    return path[-2].value if len(path) > 1 and path[-1].dotted in _IDENTITY else ""


def _child_steps(term: Term) -> list[Term]:
    """The keys of the Realtime Database's `root.child(a).child(b)`."""
    return [*_child_steps(term.args[0]), term.args[-1]] if term[:2] == ("method", "child") else []
