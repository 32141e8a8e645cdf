"""What a comparison proves."""

from checkyourself.dataflow import authorisation
from checkyourself.dataflow.effects import Action, Field, Site
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.guards import (
    KNOWS_SECRET,
    KNOWS_TOKEN,
    SIGNED,
    SIGNED_IN,
    SKIPPED,
    UNCONFIRMED,
    UNGUARDED,
    GuardKind,
    Guards,
    guard,
)
from checkyourself.dataflow.lattice import assuming, condition, decided, either, implied, truth
from checkyourself.dataflow.shapes import choices, name_of, primary, written
from checkyourself.dataflow.sources import holds_secret, setting_equals
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import (
    CONTROLLED,
    FROM_CALLER,
    Source,
    parts_of_rows,
    recast,
    taint,
)
from checkyourself.dataflow.values import (
    FALSE,
    TRUE,
    Data,
    Either,
    External,
    Input,
    List,
    Literal,
    Object,
    Response,
    Rows,
    Session,
    Setting,
    Text,
    Value,
    replace,
)
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.secrets import is_credential_name, is_token_column

_SHORTEST_SECRET = 6
_ORDERS = {"<": int.__lt__, "<=": int.__le__, ">": int.__gt__, ">=": int.__ge__}


def compare(interp: Interpreter, operator: str, left: Value, right: Value, site: Site) -> Value:
    if overloaded := interp.models.compare(left, right):
        return overloaded
    if operator == "instanceof":
        return _is_instance(left, right)
    if operator == "in":
        return contains(interp, right, left, site)
    if operator == "==":
        return equals(interp, left, right, site)
    if ranked := _rank_by_role(operator, left, right):
        return ranked
    note_test(interp, "range", left, right, site)
    if operator.startswith("<"):
        left, right = right, left
    above, below = authorisation.rank_guard(left, right), authorisation.rank_guard(right, left)
    if above or below:
        if_true = above.plus(SIGNED_IN) if above else UNGUARDED
        return condition(if_true, below, _undecided(left, right).taints)
    if isinstance(right, Literal) and isinstance(left, Rows):  # rows.length > 0
        return condition(left.if_true, UNGUARDED, left.taints)
    if isinstance(left, Literal) and isinstance(right, Rows):  # rows.length < 1
        return condition(UNGUARDED, right.if_true, right.taints)
    if isinstance(right, Literal) and isinstance(left, Session):  # user.level > 2
        return replace(_undecided(left, right), if_true=left.if_true)
    if isinstance(right, Literal) and right.text == "0" and isinstance(left, Either):
        return replace(_undecided(left, right), if_false=implied(left, False) or UNGUARDED)
    return _undecided(left, right)


def _rank_by_role(operator: str, left: Value, right: Value) -> Value | None:
    """`RANK[user.role] >= 2`, decided for each role."""
    sides = choices(left), choices(right)
    if operator not in _ORDERS or not all(
        isinstance(one, Literal) for side in sides for one in side
    ):
        return None
    if not any(GuardKind.ROLE in one.given.kinds for side in sides for one in side):
        return None

    def test(first: Value, second: Value) -> Value:
        numbers = [int(text) if text.isdigit() else -1 for text in map(written, (first, second))]
        # A role that the table lacks ranks lowest.
        holds = _ORDERS[operator](*numbers)
        return assuming(decided(holds), first.given.plus(second.given))

    return either([test(first, second) for first in sides[0] for second in sides[1]])


def equals(interp: Interpreter, left: Value, right: Value, site: Site) -> Value:
    if isinstance(left, Literal) or (left.constant is not None and not isinstance(right, Literal)):
        left, right = right, left
    if isinstance(right, Literal) and right.text in ("null", "false", "0", "true"):
        return _equals_literal(left, right)
    if (
        isinstance(left, Setting)
        and right.constant == ""
        and interp.frame.language.ecosystem == "npm"
    ):
        return condition(SKIPPED, UNGUARDED, left.taints)  # An unset one is `undefined`, not "".
    if left.constant is None or right.constant is None:
        note_test(interp, "equals", left, right, site)
    if right.constant is not None or isinstance(right, Literal):
        return either(assuming(_equals_constant(c, right), c.given) for c in choices(left))
    guards = matching(interp, left, right, site).plus(matching(interp, right, left, site))
    roles = authorisation.role_guard(left, right).plus(authorisation.role_guard(right, left))
    return condition(guards.plus(roles), UNGUARDED, _undecided(left, right).taints)


def _equals_literal(value: Value, literal: Literal) -> Value:
    """`x === null` is `!x`, except that a falsy `x` need not be that very literal."""
    wanted = literal.text == "true"
    if_true, if_false = implied(value, wanted), implied(value, not wanted)
    for other in choices(value):
        if truth(other) is wanted and written(other) != literal.text:
            if_false = other.given if if_false is None else if_false.meet(other.given)
    return condition(if_true, if_false, value.taints)


def _equals_constant(value: Value, constant: Value) -> Value:
    expected = written(constant)
    if value.constant is not None or isinstance(value, Literal):
        return decided(written(value) == expected)
    if isinstance(value, Setting):
        return setting_equals(value, expected)
    guards = value.if_true.plus(authorisation.role_guard(value, constant))
    is_long = len(expected.removeprefix("Bearer")) >= _SHORTEST_SECRET and expected != "undefined"
    if isinstance(value, Input) and is_long and is_credential_name(value.path):
        guards = KNOWS_SECRET
    return condition(guards, UNGUARDED, _undecided(value, constant).taints)


def matching(interp: Interpreter, given: Value, expected: Value, site: Site) -> Guards:
    """What is proven if `given` equals `expected`."""
    if expected.comes_from(Source.SESSION):
        names_something = given.comes_from(*FROM_CALLER, Source.ROW, Source.PROVIDER, Source.OPAQUE)
        is_caller = given.comes_from(Source.SESSION) and expected.comes_from(*FROM_CALLER)
        tied = names_something and not is_caller
        return SIGNED_IN.plus(authorisation.owner_guard(given)) if tied else SIGNED_IN
    sent = [taint.name for taint in given.taints if taint.source in FROM_CALLER]
    if not sent:
        return UNGUARDED
    if holds_secret(expected.taints) or name_of(primary(expected)) == "hmac":
        signed = any(map(callers.is_signature, sent))
        interp.record(Action.SIGNATURE_TEST if signed else Action.GUARD, "a shared secret", site)
        return SIGNED if signed else KNOWS_SECRET
    stored = (t.last for t in expected.taints if t.source is Source.ROW)
    if any(map(is_token_column, stored)):
        interp.record(Action.PASSWORD_TEST, "a stored secret", site)
        return KNOWS_TOKEN
    if expected.comes_from(Source.SETTING) and any(
        name.startswith("headers") and "origin" not in name for name in sent
    ):
        return UNCONFIRMED
    unknown = not expected.comes_from(*CONTROLLED) and not isinstance(expected, Rows)
    return UNCONFIRMED if unknown and any(map(is_credential_name, sent)) else UNGUARDED


def contains(interp: Interpreter, whole: Value, part: Value, site: Site) -> Value:
    """`part in whole`, for a list, an object or a string."""
    holder, key = primary(whole), part.constant
    if isinstance(part, Either) and isinstance(holder, List) and part.comes_from(Source.SESSION):
        return either(assuming(contains(interp, whole, c, site), c.given) for c in part.choices)
    if isinstance(whole, Either) and any(GuardKind.ROLE in c.given.kinds for c in whole.choices):
        return either([assuming(_allows(interp, c, part, site), c.given) for c in whole.choices])
    if granted := authorisation.permission_guard(whole, part):
        return condition(granted.plus(SIGNED_IN), UNGUARDED, _undecided(whole, part).taints)
    if key is not None and holder.constant is not None:
        return decided(key in holder.constant)
    is_known = key is not None or written(part) == "null"
    if is_known and isinstance(holder, List) and holder.items and holder.exact:
        listed = [item.constant for item in holder.items]
        if None not in listed:
            return decided(key in listed)
    if key is not None and isinstance(holder, Object | Response):
        return either(assuming(_has_key(c, key), c.given) for c in choices(whole))
    if key is not None and isinstance(holder, Session):
        return condition(UNGUARDED if key == "error" else SIGNED_IN, UNGUARDED, whole.taints)
    if isinstance(holder, Input | Text) or (isinstance(holder, Data) and key is not None):
        note_test(interp, "substring", whole, part, site)
        return condition(
            matching(interp, whole, part, site) if key is None else UNGUARDED,
            UNGUARDED,
            _undecided(whole, part).taints,
        )
    note_test(interp, "member", part, whole, site)
    guards = matching(interp, part, whole, site).plus(implied(part, True) or UNGUARDED)
    guards = guards.plus(authorisation.role_guard(part, whole))
    if whole.comes_from(Source.ROW) and part.comes_from(Source.SESSION):
        guards = guards.plus(matching(interp, whole, part, site))
    if not guards.checked and holds_secret(part.taints):  # One of several signatures.
        guards = guards.plus(matching(interp, whole, part, site))
    return condition(guards, UNGUARDED, _undecided(whole, part).taints)


def _allows(interp: Interpreter, rights: Value, wanted: Value, site: Site) -> Value:
    """Whether one role's entry in a table has a permission."""
    labels, listed = authorisation.labels_of(wanted), authorisation.labels_of(rights)
    if isinstance(rights, Literal) or (isinstance(rights, List) and not rights.items):
        return FALSE
    if len(labels) == 1 and isinstance(rights, List) and len(listed) == len(rights.items):
        needed = guard(GuardKind.PERMISSION, *labels)
        return assuming(TRUE, needed) if labels[0] in listed else FALSE
    return contains(interp, rights, wanted, site)


def _has_key(value: Value, key: str) -> Value:
    if isinstance(value, Object) and value.fields and not value.spread:
        return decided(value.field(key) is not None)
    return condition(UNGUARDED, UNGUARDED)


def _is_instance(value: Value, kind: Value) -> Value:
    if not name_of(kind).endswith("Response") or not isinstance(value, Either):
        return condition(UNGUARDED, UNGUARDED)

    def test(choice: Value) -> Value:
        unknown = isinstance(choice, Data | External)
        return condition(UNGUARDED, UNGUARDED) if unknown else decided(isinstance(choice, Response))

    return either(assuming(test(choice), choice.given) for choice in value.choices)


def _undecided(left: Value, right: Value) -> Data:
    taints = parts_of_rows(recast(left.taints | right.taints, Source.TYPED))
    if left.comes_from(Source.SESSION) or right.comes_from(Source.SESSION):
        taints |= authorisation.label_taints(authorisation.labels_in((left, right)))
    untraced = (one for one in (left, right) if isinstance(one, Data | External) and not one.taints)
    if taints and any(name_of(one).rpartition(".")[2] in callers.IDENTIFIERS for one in untraced):
        taints |= taint(Source.OPAQUE, "id")  # Somebody's id, from code that was not followed.
    return Data(name_of(left) if isinstance(left, Data) else "", taints=taints)


def note_test(interp: Interpreter, how: str, subject: Value, against: Value, site: Site) -> None:
    """Records that one of the caller's values, or a payment provider's, was examined."""
    if subject.comes_from(Source.PROVIDER) or against.comes_from(Source.PROVIDER):
        sides = (as_field(name_of(primary(side)), side) for side in (subject, against))
        interp.record(Action.PAYMENT_TEST, how, site, (), tuple(sides))
    if not subject.comes_from(*FROM_CALLER):
        subject, against = against, subject
    if subject.comes_from(*FROM_CALLER):
        tested = Field(name_of(primary(subject)), subject.taints)
        interp.record(Action.VALUE_TEST, how, site, (tested,), (as_field("against", against),))
