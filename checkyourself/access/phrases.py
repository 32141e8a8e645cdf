"""Guards and effects in plain words."""

from collections.abc import Iterable

from checkyourself.access.protections import as_deployed, is_check, kinds_of
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.guards import AUTHORISING, Clause, Guard, GuardKind, Guards
from checkyourself.dataflow.taint import Source
from checkyourself.model.wording import listed
from checkyourself.vocabulary import ranks

_PHRASES = {
    GuardKind.SIGN_IN: "a signed-in user",
    GuardKind.SECRET: "a shared secret",
    GuardKind.SIGNATURE: "a valid signature",
    GuardKind.TOKEN: "a token or password",
    GuardKind.ROW_SECURITY: "a row that the database lets them see",
    GuardKind.DEVELOPMENT: "a development setting",
    GuardKind.SKIPPED: "nothing while a setting is empty",
    GuardKind.ROLE: "a role",
    GuardKind.PERMISSION: "a permission",
    GuardKind.OWNER: "the owner or a member",
    GuardKind.NOT_UNDERSTOOD: "a test of the caller",
    GuardKind.DENIAL: "a test of the caller",
    GuardKind.UNCONFIRMED: "a check that could not be read",
    GuardKind.DECLARED: "a declared guard",
}
_SHOWN = 4


def of_clause(clause: Clause) -> str:
    """What a caller needs, as a noun phrase: "the role `ADMIN` or `OWNER`"."""
    by_kind: dict[GuardKind, list[Guard]] = {}
    for guard in sorted(as_deployed(clause)):
        by_kind.setdefault(guard.kind, []).append(guard)
    return " or ".join(_of_kind(kind, guards) for kind, guards in by_kind.items())


def _of_kind(kind: GuardKind, guards: list[Guard]) -> str:
    known = ([name for name in guard.names if name != ranks.HIDDEN] for guard in guards)
    names = list(dict.fromkeys(" ".join(each[:_SHOWN]) for each in known if each))
    either = " or ".join(f"`{name}`" for name in names[:_SHOWN])
    if kind is GuardKind.DENIAL:
        return f"a test by `{guards[0].subject}`{f' of {either}' * bool(names)}"
    if not names:
        return _PHRASES[kind]
    if kind is GuardKind.ROLE and names[0].startswith("not "):
        return f"a role other than `{names[0][4:]}`"
    if kind is GuardKind.OWNER:
        return f"a tie to the caller by {_column(next(g for g in guards if g.names))}"
    templates = {
        GuardKind.ROLE: "the role {}",
        GuardKind.PERMISSION: "{}",
        GuardKind.NOT_UNDERSTOOD: "a test of the caller's {}",
        GuardKind.UNCONFIRMED: "{}, which could not be read",
    }
    return templates.get(kind, "{}").format(either)


def of_callers(clauses: Iterable[Clause]) -> str:
    """Who passes all of these: "a signed-in user with the role `ADMIN`"."""
    clauses = sorted(clauses, key=sorted)
    asked = [c for c in clauses if kinds_of(c) <= AUTHORISING | {GuardKind.DECLARED}]
    ties = [c for c in asked if len(c) == 1 and min(c).kind is GuardKind.OWNER and min(c).names]
    tests = [c for c in asked if kinds_of(c) == {GuardKind.NOT_UNDERSTOOD}]
    rights = dict.fromkeys(_right(c) for c in asked if c not in ties and c not in tests)
    who = _admitted([c for c in clauses if is_check(c) and kinds_of(c) != {GuardKind.SKIPPED}])
    who += f" with {listed(list(rights), 3)}" if rights else ""
    if columns := list(dict.fromkeys(_column(min(clause)) for clause in ties)):
        who += f", tied to it by {listed(columns, 3)}"
    if tests:
        names = {f"`{g.names[0]}`" for clause in tests for g in clause if len(g.names) == 1}
        who += (
            f", after a test of {listed(sorted(names), 3)}" if names else ", after a further test"
        )
    return who


def _admitted(checks: list[Clause]) -> str:
    if not checks:
        return "anyone"
    doubts = (GuardKind.SKIPPED, GuardKind.UNCONFIRMED)
    first = min(checks, key=lambda c: ([kind in kinds_of(c) for kind in doubts], len(c)))
    needed = frozenset(guard for guard in first if guard.kind is not GuardKind.SKIPPED)
    who = of_clause(needed)
    if kinds_of(needed) != {GuardKind.SIGN_IN}:
        who = f"whoever {'passes' if GuardKind.UNCONFIRMED in kinds_of(needed) else 'has'} {who}"
    return who if needed == first else f"{who} (or anyone, while a setting is empty)"


def _right(clause: Clause) -> str:
    is_named = all(guard.kind is GuardKind.PERMISSION and guard.names for guard in clause)
    return f"the permission {of_clause(clause)}" if is_named else of_clause(clause)


def _column(owner: Guard) -> str:
    return f"`{owner.subject}.{owner.names[0]}`" if owner.subject else f"`{owner.names[0]}`"


def of_anyone_left(guards: Guards) -> str:
    """The widest group that these guards let in, as the subject of "can"."""
    if not guards.plausible:
        return "anyone"
    if guards.has(GuardKind.OWNER):
        return "any member"
    return "any signed-in user" if guards.signed_in else "any caller who passes its other checks"


def of_effect(effect: Effect) -> str:
    """As a verb phrase: "delete from `orders`"."""
    if effect.action is Action.RESPOND:
        tables = sorted({taint.table for taint in effect.tainted_by(Source.ROW)})
        return f"read `{tables[0]}`" if tables else "see its answer"
    return _VERBS.get(effect.action, "use `{}`").format(effect.target.rpartition("/")[2])


_VERBS = {
    Action.READ: "read `{}`",
    Action.INSERT: "add to `{}`",
    Action.UPDATE: "change `{}`",
    Action.DELETE: "delete from `{}`",
    Action.PROCEDURE: "run `{}`",
    Action.ACCOUNT: "manage accounts",
    Action.CHARGE: "start a payment",
    Action.BILLING: "change billing",
    Action.PORTAL: "open billing pages",
    Action.LLM: "call a paid model",
    Action.MESSAGE: "send messages",
    Action.FETCH: "make it call another server",
    Action.UPLOAD: "upload files",
    Action.OPAQUE: "reach `{}`",
}
