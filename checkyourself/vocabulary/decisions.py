"""What names say about a value that someone other than a row's author is meant to decide."""

from checkyourself.vocabulary.money import is_allowance, is_paid_plan, is_paid_status, is_tally
from checkyourself.vocabulary.rights import is_approved, is_under_review
from checkyourself.vocabulary.tables import is_counter, is_stock
from checkyourself.vocabulary.words import Words, ending, whole

_is_asked_for = whole("requested applied proposed")
_is_accepted = whole("accepted hired granted awarded aceptad[oa] aceit[oa] accept[eé]e?")
_is_in_force = whole("active confirmed published pago pagado")
# A payment also sets these, and they give the buyer nothing.
_is_side_effect = Words(
    r"sent notified processed cancel\w* refund\w* fail\w* onboard\w* connect\w* enabled submitted "
    r"renew\w* attempts? retry retries version"
)
_is_rationed = Words("count uses left today daily weekly monthly free trial requests generations")
# Whoever sends one has nothing to gain by accepting it.
is_invitation = ending("invites? invitations?")
is_term = Words(r"expir\w+ until ends?_(?:at|date)$ period_end")
is_signing_up_for = ending("registrations? appointments? tickets? rentals? enrol+ments? pedidos?")


def awaits_answer(value: str) -> bool:
    return is_under_review(value) or _is_asked_for(value)


def is_yes(value: str) -> bool:
    return is_approved(value) or _is_accepted(value)


def is_paid_for(value: str) -> bool:
    return any(kind(value) for kind in (is_paid_status, is_paid_plan, is_yes, _is_in_force))


def may_be_bought(column: str) -> bool:
    return not any(kind(column) for kind in (_is_side_effect, is_stock, is_tally, is_counter))


def may_be_rationed(column: str) -> bool:
    return (is_allowance(column) or _is_rationed(column)) and not _is_side_effect(column)
