"""What a comparison proves."""

from checkyourself.dataflow.effects import (
    CHOSEN,
    FROM_CALLER,
    KNOWS_SECRET,
    KNOWS_TOKEN,
    PLAUSIBLE,
    SIGNED,
    SIGNED_IN,
    UNPROVEN,
    Act,
    Field,
    Origin,
    Origins,
    Proof,
    Proofs,
    Site,
    Source,
)
from checkyourself.dataflow.state import Walk
from checkyourself.dataflow.values import (
    HOLE,
    Kind,
    Value,
    as_field,
    assuming,
    choices,
    compound,
    condition,
    either,
    parts_of_rows,
    primary,
    proven,
    recast,
    truth,
)
from checkyourself.libraries import settings
from checkyourself.vocabulary import words

_SHORTEST_SECRET = 6
_ADMIN = frozenset((Origin(Source.ADMIN),))
_WHO = ("email", "id", "uid", "userId", "sub", "username")
is_signature = words.Words("signature sig hmac sign digest hash checksum")


def compare(walk: Walk, operator: str, left: Value, right: Value, site: Site) -> Value:
    if left.kind is Kind.EXTERNAL and left.text.startswith("model."):
        return compound(Kind.OBJECT, "filter", (), ((left.text.rpartition(".")[2], right),))
    if operator == "instanceof":
        return _is_instance(left, right)
    if operator == "in":
        return contains(walk, right, left, site)
    if operator == "==":
        return equals(walk, left, right, site)
    note_test(walk, "range", left, right, site)
    if operator == "<":
        left, right = right, left
    if right.kind is Kind.LITERAL and left.kind is Kind.ROW:  # rows.length > 0
        return condition(left.if_true, UNPROVEN, left.origins)
    if left.kind is Kind.LITERAL and right.kind is Kind.ROW:  # rows.length < 1
        return condition(UNPROVEN, right.if_true, right.origins)
    if right.kind is Kind.LITERAL and left.kind is Kind.SESSION:  # user.level > 2
        return _undecided(left, right)._replace(if_true=left.if_true)
    if right.kind is Kind.LITERAL and right.text == "0" and left.kind is Kind.EITHER:
        return _undecided(left, right)._replace(if_false=proven(left, False) or UNPROVEN)
    return _undecided(left, right)


def equals(walk: Walk, left: Value, right: Value, site: Site) -> Value:
    if left.kind is Kind.LITERAL or (left.constant is not None and right.kind is not Kind.LITERAL):
        left, right = right, left
    if right.kind is Kind.LITERAL and right.text in ("null", "false", "0", "true"):
        return _equals_literal(left, right)
    if left.constant is None or right.constant is None:
        note_test(walk, "equals", left, right, site)
    if right.constant is not None or right.kind is Kind.LITERAL:
        return either(assuming(_equals_constant(c, right), c.given) for c in choices(left))
    proofs = matching(walk, left, right, site) | matching(walk, right, left, site)
    return condition(proofs, UNPROVEN, _undecided(left, right).origins)


def _equals_literal(value: Value, literal: Value) -> Value:
    """`x === null` is `!x`, except that a falsy `x` need not be that very literal."""
    wanted = literal.text == "true"
    if_true, if_false = proven(value, wanted), proven(value, not wanted)
    others = [c.given for c in choices(value) if truth(c) is wanted and c.text != literal.text]
    for given in others:
        if_false = given if if_false is None else if_false & given
    return condition(if_true, if_false, value.origins)


def _equals_constant(value: Value, constant: Value) -> Value:
    if value.constant is not None or value.kind is Kind.LITERAL:
        same = value.text == constant.text
        return condition(UNPROVEN if same else None, None if same else UNPROVEN)
    if value.kind is Kind.SETTING:
        return settings.equals(value, constant.text)
    proofs = value.if_true
    if value.kind is Kind.INPUT and len(constant.text.removeprefix("Bearer")) >= _SHORTEST_SECRET:
        secret = words.is_credential_name(value.text) and constant.text not in (
            "undefined",
            "Bearer",
        )
        proofs = KNOWS_SECRET if secret else proofs
    return condition(proofs, UNPROVEN, _undecided(value, constant).origins)


def matching(walk: Walk, given: Value, expected: Value, site: Site) -> Proofs:
    """What is proven if `given` equals `expected`."""
    if expected.comes_from(Source.SESSION):
        if given.comes_from(*FROM_CALLER, Source.ROW, Source.PROVIDER, Source.UNREAD):
            walk.record(Act.OWNER_TEST, "", site, (as_field("given", given),))
        return SIGNED_IN
    sent = [origin.name for origin in given.origins if origin.source in FROM_CALLER]
    if not sent:
        return UNPROVEN
    if holds_secret(expected.origins) or primary(expected).text == "hmac":
        signed = any(map(is_signature, sent))
        walk.record(Act.SIGNATURE_TEST if signed else Act.GUARD, "a shared secret", site)
        return SIGNED if signed else KNOWS_SECRET
    stored = (o.last for o in expected.origins if o.source is Source.ROW)
    if any(map(words.is_token_column, stored)):
        walk.record(Act.PASSWORD_TEST, "a stored secret", site)
        return KNOWS_TOKEN
    if expected.comes_from(Source.SETTING) and any(
        name.startswith("headers") and "origin" not in name for name in sent
    ):
        return PLAUSIBLE
    unknown = not expected.comes_from(*CHOSEN) and expected.kind is not Kind.ROW
    return PLAUSIBLE if unknown and any(map(words.is_credential_name, sent)) else UNPROVEN


def contains(walk: Walk, whole: Value, part: Value, site: Site) -> Value:
    """`part in whole`, for a list, an object or a string."""
    holder, key = primary(whole), part.constant
    if part.kind is Kind.EITHER and holder.kind is Kind.LIST and part.comes_from(Source.SESSION):
        return either(assuming(contains(walk, whole, c, site), c.given) for c in part.items)
    if key is not None and holder.constant is not None:
        return decided(key in holder.text)
    if key is not None and holder.kind is Kind.LIST and holder.items and not holder.text:
        listed = [item.constant for item in holder.items]
        if None not in listed:
            return decided(key in listed)
    if key is not None and holder.kind in (Kind.OBJECT, Kind.RESPONSE):
        return either(assuming(_has_key(c, key), c.given) for c in choices(whole))
    if key is not None and holder.kind is Kind.SESSION:
        return condition(UNPROVEN if key == "error" else SIGNED_IN, UNPROVEN, whole.origins)
    if holder.kind in (Kind.INPUT, Kind.TEXT) or (holder.kind is Kind.DATA and key is not None):
        note_test(walk, "substring", whole, part, site)
        return condition(
            matching(walk, whole, part, site) if key is None else UNPROVEN,
            UNPROVEN,
            _undecided(whole, part).origins,
        )
    note_test(walk, "member", part, whole, site)
    proofs = matching(walk, part, whole, site) | (proven(part, True) or UNPROVEN)
    if Proof.CHECKED not in proofs and holds_secret(part.origins):  # One of several signatures.
        proofs |= matching(walk, whole, part, site)
    return condition(proofs, UNPROVEN, _undecided(whole, part).origins)


def _has_key(value: Value, key: str) -> Value:
    if value.kind is Kind.OBJECT and value.fields and not value.items:
        return decided(value.field(key) is not None)
    return condition(UNPROVEN, UNPROVEN)


def _is_instance(value: Value, kind: Value) -> Value:
    if not kind.text.endswith("Response") or value.kind is not Kind.EITHER:
        return condition(UNPROVEN, UNPROVEN)

    def test(choice: Value) -> Value:
        unknown = choice.kind in (Kind.DATA, Kind.EXTERNAL)
        return condition(UNPROVEN, UNPROVEN) if unknown else decided(choice.kind is Kind.RESPONSE)

    return either(assuming(test(choice), choice.given) for choice in value.items)


def decided(outcome: bool) -> Value:
    return condition(UNPROVEN if outcome else None, None if outcome else UNPROVEN)


def _undecided(left: Value, right: Value) -> Value:
    origins = parts_of_rows(recast(left.origins | right.origins, Source.TYPED))
    admin = _singles_out(left, right) or _singles_out(right, left)
    return Value(Kind.DATA, "", origins | _ADMIN if admin else origins)


def _singles_out(subject: Value, against: Value) -> bool:
    """Whether it compares with an admin's role, or the caller's address with a fixed list."""
    fixed = primary(against)
    texts = [item.constant or "" for item in (fixed.items if fixed.kind is Kind.LIST else (fixed,))]
    if any(map(words.is_admin_name, texts)):
        return bool(subject.origins)
    listed = any(texts) or against.comes_from(Source.SETTING)
    return (
        listed
        and subject.comes_from(Source.SESSION)
        and any(o.last in _WHO for o in subject.origins)
    )


def note_test(walk: Walk, how: str, subject: Value, against: Value, site: Site) -> None:
    """Records that one of the caller's values was examined."""
    if not subject.comes_from(*FROM_CALLER):
        subject, against = against, subject
    if subject.comes_from(*FROM_CALLER):
        tested = Field(primary(subject).text.replace(HOLE, ""), subject.origins)
        walk.record(Act.VALUE_TEST, how, site, (tested,), (as_field("against", against),))


def holds_secret(origins: Origins) -> bool:
    return any(o.source is Source.SETTING and settings.is_secret(o.name) for o in origins)
