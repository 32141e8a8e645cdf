"""Whether the guards that a head has still ask for as much as one that it no longer has."""

from collections.abc import Collection, Iterable
from enum import IntEnum

from checkyourself.access.protections import as_deployed, kinds_of
from checkyourself.dataflow.guards import AUTHORISING, Clause, Guard, GuardKind
from checkyourself.vocabulary import callers, ranks
from checkyourself.vocabulary.rights import is_admin_name
from checkyourself.vocabulary.words import snake

_RIGHTS = frozenset((GuardKind.ROLE, GuardKind.PERMISSION))
VAGUE = frozenset((GuardKind.DENIAL, GuardKind.NOT_UNDERSTOOD, GuardKind.UNCONFIRMED))
# A filter may do the work of these.
_OF_ROWS = frozenset((GuardKind.OWNER, GuardKind.NOT_UNDERSTOOD, GuardKind.DENIAL))
# Whoever passes one of these may do anything.
_TRUSTED = frozenset(
    (GuardKind.SECRET, GuardKind.SIGNATURE, GuardKind.DEVELOPMENT, GuardKind.DECLARED)
)


class Fate(IntEnum):
    """What became of a guard, mildest first."""

    KEPT = 0
    # Something else stands in its place, and it could not be told whether that asks for as much.
    UNCONFIRMED = 1
    WEAKENED = 2
    REMOVED = 3


def is_covered(clause: Clause, held: Iterable[Clause]) -> bool:
    """Whether anyone who passes the held guards would have passed this one."""
    return any(all(_satisfies(guard, clause) for guard in other) for other in held)


def _satisfies(guard: Guard, clause: Clause) -> bool:
    return guard in clause or any(_implies(guard, wanted) for wanted in clause)


def _implies(guard: Guard, wanted: Guard) -> bool:
    if guard.kind in (GuardKind.SKIPPED, GuardKind.DENIAL):
        return False
    if guard.kind in (GuardKind.DEVELOPMENT, GuardKind.DECLARED):
        return True
    if wanted.kind in (GuardKind.SECRET, GuardKind.SIGNATURE):
        return guard.kind in _TRUSTED or guard.kind is GuardKind.TOKEN
    if wanted.kind in (GuardKind.SIGN_IN, GuardKind.TOKEN, GuardKind.ROW_SECURITY):
        return guard.kind not in (GuardKind.UNCONFIRMED, GuardKind.NOT_UNDERSTOOD)
    if guard.kind is wanted.kind and not (guard.names and wanted.names):
        return guard.kind is not GuardKind.UNCONFIRMED  # A join dropped the names.
    return guard[:2] == wanted[:2] and guard.kind is not GuardKind.OWNER


def fate_of(
    clause: Clause, gained: Collection[Clause], has_new_filter: bool
) -> tuple[Fate, Clause | None]:
    """For a guard that is no longer covered, given those that are new. Also what replaced it."""
    found = [(_replaced_by(clause, other), sorted(other), other) for other in gained]
    fate, _, other = min(found, default=(Fate.REMOVED, [], None))
    if has_new_filter and kinds_of(clause) <= _OF_ROWS:
        return Fate.KEPT, None
    return fate, None if fate is Fate.REMOVED else other


def _replaced_by(clause: Clause, other: Clause) -> Fate:
    old, new = kinds_of(clause), kinds_of(other)
    if clause < other:
        added = other - clause
        # An admin, a secret or another way to sign in lets in nobody who was not trusted.
        if all(g.kind in _TRUSTED or _outranks(g, clause) for g in added):
            return Fate.KEPT
        # So may a permission that the app starts to grant beside a role.
        is_granted = old == {GuardKind.ROLE} and kinds_of(added) == {GuardKind.PERMISSION}
        is_unread = GuardKind.UNCONFIRMED in kinds_of(added)
        return Fate.UNCONFIRMED if is_granted or is_unread else Fate.WEAKENED
    if old == new == {GuardKind.DENIAL} and min(clause).subject == min(other).subject:
        return _compared(min(other), min(clause))
    if GuardKind.UNCONFIRMED in new or GuardKind.DENIAL in new:
        return (
            Fate.UNCONFIRMED if min(other).subject or GuardKind.DENIAL not in new else Fate.REMOVED
        )
    if GuardKind.SKIPPED in new - old:
        return Fate.REMOVED
    clause, other = as_deployed(clause), as_deployed(other)
    old, new = kinds_of(clause), kinds_of(other)
    if GuardKind.UNCONFIRMED in old:
        return Fate.KEPT
    if not old & AUTHORISING:
        if GuardKind.NOT_UNDERSTOOD in new:
            return Fate.UNCONFIRMED
        return Fate.KEPT if all(map(is_for_admins, other)) else Fate.REMOVED
    if new <= _TRUSTED:
        return Fate.KEPT
    if not new & AUTHORISING:
        return Fate.REMOVED
    if old <= _RIGHTS and new <= _RIGHTS:
        return max(min(_compared(guard, wanted) for wanted in clause) for guard in other)
    if old <= _RIGHTS and new == {GuardKind.OWNER}:
        # A right may always have been the owner's, where a mere member's is less.
        is_owners = all(any(map(callers.is_role_value, guard.names)) for guard in other)
        return Fate.UNCONFIRMED if is_owners else Fate.REMOVED
    if old == {GuardKind.OWNER} and new <= _RIGHTS:
        return Fate.KEPT if all(map(is_for_admins, other)) else Fate.UNCONFIRMED
    if old == new == {GuardKind.NOT_UNDERSTOOD} and len(clause) == len(other) == 1:
        return _compared(min(other), min(clause), otherwise=Fate.KEPT)
    return Fate.KEPT if old & new else Fate.UNCONFIRMED


def reads_weaker(before: set[str], after: set[str]) -> bool:
    """By the words of an edit alone: a lower role in a higher one's place, or beside it."""
    for rank, others in ((ranks.role_rank, before), (ranks.action_rank, set[str]())):
        added, removed, kept = (
            [step for word in words if (step := rank(word)) is not None]
            for words in (after - before, before - after, others)
        )
        if added and (removed or kept):
            return min(added) < (min(removed) if removed else max(kept))
    return False


def is_for_admins(guard: Guard) -> bool:
    named = any(is_admin_name(name) and not name.startswith("not ") for name in guard.names)
    return guard.kind in _RIGHTS and named


def _outranks(guard: Guard, clause: Clause) -> bool:
    if kinds_of(clause) <= _RIGHTS and guard.kind in _RIGHTS:
        return any(_compared(guard, wanted) is Fate.KEPT for wanted in clause)
    return is_for_admins(guard)


def _compared(guard: Guard, wanted: Guard, otherwise: Fate = Fate.UNCONFIRMED) -> Fate:
    """One role or permission in another's place. Only their names can put them in order."""
    new, old = (set(map(snake, one.names)) for one in (guard, wanted))
    if new >= old:
        return Fate.KEPT
    new_text, old_text = (
        " ".join(name for name in one.names if snake(name) not in new & old)
        for one in (guard, wanted)
    )
    if new_text.startswith("not ") or old_text.startswith("not "):
        return otherwise
    if new_text.isdigit() != old_text.isdigit():
        return otherwise  # The number may be what the name stands for.
    if (
        wanted.kind is GuardKind.PERMISSION
        and is_for_admins(guard)
        and guard.kind is not wanted.kind
    ):
        return otherwise  # Who holds a permission is not in the code.
    ladders = [ranks.level_of, ranks.role_rank, ranks.action_rank]
    for rank in ladders if wanted.kind is GuardKind.ROLE else ladders[::-1]:
        now, then = rank(new_text), rank(old_text)
        if now is not None and then is not None and now != then:
            return Fate.KEPT if now > then else Fate.WEAKENED
    if is_admin_name(new_text) != is_admin_name(old_text):
        return Fate.KEPT if is_admin_name(new_text) else Fate.WEAKENED
    if ranks.action_rank(new_text) == 0 and ranks.action_rank(old_text) is None:
        return Fate.WEAKENED
    return otherwise
