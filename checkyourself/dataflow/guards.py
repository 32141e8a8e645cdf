"""Guards, and the algebra of those that hold on every path to a point.

`Guards` is a formula in conjunctive normal form: each clause holds, and a clause holds if any of
its guards does. "A member, and either the owner or an admin" is two clauses.
"""

from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple


class GuardKind(StrEnum):
    SIGN_IN = "sign-in"
    SECRET = "secret"
    SIGNATURE = "signature"
    # The caller knew a password, a one-time code or a secret link.
    TOKEN = "token"
    # The database found a row for a client that carries the caller's token.
    ROW_SECURITY = "row security"
    DEVELOPMENT = "development"
    # A function that the config names, and that is trusted for everything.
    DECLARED = "declared"
    ROLE = "role"
    PERMISSION = "permission"
    # The caller, or their team, is tied to what they ask for.
    OWNER = "owner"
    # A refusal that depends on something else about the caller.
    NOT_UNDERSTOOD = "not understood"
    # A refusal that could not even be traced to the caller. No path is said to have passed it.
    DENIAL = "denial"
    # Opaque code, which may be a check.
    UNCONFIRMED = "unconfirmed"
    # The path on which a setting is empty or switched off, so that a check is skipped.
    SKIPPED = "skipped"
    # The guard that a team rule names. Only the pass that checks that rule has it.
    NAMED = "named"


class Guard(NamedTuple):
    kind: GuardKind
    # What it asks for: a role, a permission, an owner's column, a secret's setting.
    names: tuple[str, ...] = ()
    # Where that is kept: the caller's attribute, or the table.
    subject: str = ""


Clause = frozenset[Guard]
# These tell who the caller is, or that they are no stranger.
_CHECKS = (
    *(GuardKind.SIGN_IN, GuardKind.SECRET, GuardKind.SIGNATURE, GuardKind.TOKEN),
    *(GuardKind.ROW_SECURITY, GuardKind.DEVELOPMENT, GuardKind.DECLARED),
)
# These tell one signed-in caller from another.
AUTHORISING = frozenset(
    (
        *(GuardKind.ROLE, GuardKind.PERMISSION, GuardKind.OWNER),
        *(GuardKind.NOT_UNDERSTOOD, GuardKind.DENIAL),
    )
)
# Past these, a join keeps the kinds of its guards and drops their names.
_MAX_CLAUSES = 24
_MAX_ALTERNATIVES = 16


class Guards(frozenset[Clause]):
    def has(self, *kinds: GuardKind) -> bool:
        """Whether every path has passed a guard of one of these kinds."""
        return any(clause.issubset(kinds) for clause in self._kinds)

    @cached_property
    def _kinds(self) -> frozenset[frozenset[GuardKind]]:
        return frozenset(frozenset(guard.kind for guard in clause) for clause in self)

    @cached_property
    def kinds(self) -> frozenset[GuardKind]:
        return frozenset().union(*self._kinds)

    @cached_property
    def atoms(self) -> list[Guard]:
        """Every guard that it mentions."""
        return sorted(frozenset().union(*self))

    @cached_property
    def signed_in(self) -> bool:
        return self.has(GuardKind.SIGN_IN)

    @cached_property
    def checked(self) -> bool:
        """Strangers have been turned away."""
        return self.has(*_CHECKS)

    @cached_property
    def plausible(self) -> bool:
        """They have been, or opaque code may have done it."""
        return self.has(*_CHECKS, GuardKind.UNCONFIRMED)

    @cached_property
    def attempted(self) -> bool:
        """They may have been, or would be if a setting were not empty."""
        return self.has(*_CHECKS, GuardKind.UNCONFIRMED, GuardKind.SKIPPED)

    @cached_property
    def fails_open(self) -> bool:
        """Only a test of a secret turns strangers away, and it is skipped if that is unset."""
        shared = {GuardKind.SECRET, GuardKind.SIGNATURE}
        skipped = (clause for clause in self if UNSET.atoms[0] in clause)
        kinds = ({guard.kind for guard in clause} - {GuardKind.SKIPPED} for clause in skipped)
        return not self.plausible and any(one and one <= shared for one in kinds)

    def plus(self, other: "Guards") -> "Guards":
        """Both hold."""
        return self if other <= self else _plus(self, other) if self else other

    def meet(self, other: "Guards") -> "Guards":
        """One or the other holds, as where two paths join."""
        return self if self <= other else other if other <= self else _meet(self, other)

    def beyond(self, other: "Guards") -> "Guards":
        """The clauses that do not follow from the other's."""
        return UNGUARDED if self <= other else _beyond(self, other) if other else self


UNGUARDED = Guards()


def guard(kind: GuardKind, *names: str) -> Guards:
    return Guards((frozenset((Guard(kind, names),)),))


def any_of(kind: GuardKind, names: Iterable[str], subject: str = "") -> Guards:
    clause = frozenset(Guard(kind, (name,), subject) for name in names)
    return Guards((clause,)) if clause else UNGUARDED


def meet_all(paths: Iterable[Guards]) -> Guards:
    return reduce(Guards.meet, paths)


@lru_cache(maxsize=2**14)
def _plus(first: Guards, second: Guards) -> Guards:
    return _simplified(first | second)


@lru_cache(maxsize=2**14)
def _meet(first: Guards, second: Guards) -> Guards:
    either = {one | other for one in first - second for other in second - first}
    too_many = len(either) > _MAX_CLAUSES
    either = {_unnamed(c) if too_many or len(c) > _MAX_ALTERNATIVES else c for c in either}
    return _simplified((first & second).union(either))


@lru_cache(maxsize=2**14)
def _beyond(first: Guards, second: Guards) -> Guards:
    return Guards(clause for clause in first if not any(known <= clause for known in second))


def _unnamed(clause: Clause) -> Clause:
    return frozenset(Guard(guard.kind) for guard in clause)


def _simplified(clauses: frozenset[Clause]) -> Guards:
    """Without the clauses that others imply."""
    return Guards(c for c in clauses if len(c) == 1 or not any(other < c for other in clauses))


SKIPPED = guard(GuardKind.SKIPPED)
# It is skipped with nobody having asked for that, since its secret is merely unset.
UNSET = Guards((frozenset((Guard(GuardKind.SKIPPED, (), "unset secret"),)),))
# An operator has switched a safeguard off, as with `--allow-localhost`.
OPTED_OUT = Guards((frozenset((Guard(GuardKind.SKIPPED, (), "switch"),)),))
UNCONFIRMED = guard(GuardKind.UNCONFIRMED)
ROW_SECURED = guard(GuardKind.ROW_SECURITY)
SIGNED_IN = guard(GuardKind.SIGN_IN)
KNOWS_SECRET = guard(GuardKind.SECRET)
SIGNED = guard(GuardKind.SIGNATURE)
KNOWS_TOKEN = guard(GuardKind.TOKEN)
IN_DEVELOPMENT = guard(GuardKind.DEVELOPMENT)
