"""Guards that a head can do without, and let in nobody whom the base meant to keep out."""

from checkyourself.access.changes.strength import VAGUE
from checkyourself.access.changes.versions import Versions
from checkyourself.access.protections import kinds_of
from checkyourself.dataflow.effects import Effect, Field
from checkyourself.dataflow.guards import Clause, Guard, GuardKind
from checkyourself.dataflow.taint import Source
from checkyourself.vocabulary.checks import is_rollout
from checkyourself.vocabulary.words import snake


def is_needless(both: Versions, clause: Clause) -> bool:
    if _is_rollout(clause) or both.is_part_of_sign_in(clause, both.old):
        return True
    return any(both.is_moot(guard) or _is_in_query(both, guard) for guard in clause)


def _is_rollout(clause: Clause) -> bool:
    is_vague = kinds_of(clause) <= VAGUE
    return is_vague and all(any(map(is_rollout, guard.names)) for guard in clause)


def _is_in_query(both: Versions, guard: Guard) -> bool:
    """What it tested of the caller has become a condition of a query by the caller."""
    if guard.kind not in (GuardKind.ROLE, GuardKind.NOT_UNDERSTOOD):
        return False
    known = {(query.target, key.name) for query in both.old.queries for key in query.keys}
    names = set(map(snake, guard.names))
    return any(
        snake(key.column) in names or (key.column == guard.subject and snake(key.text) in names)
        for query in both.new.queries
        if any(_finds_caller(both, query, key) for key in query.keys)
        for key in query.keys
        if key.always_applies and not key.taints and (query.target, key.name) not in known
    )


def _finds_caller(both: Versions, query: Effect, key: Field) -> bool:
    is_own_row = key.column in ("id", "pk", "_id") and key.tainted_by(Source.SESSION)
    return bool(is_own_row) or both.new.is_personal(query, key)
