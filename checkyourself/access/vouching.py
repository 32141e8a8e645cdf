"""Whether a handler does anything to find out whose row a request value names.

One check does not cover a whole request: the caller may own the event, and name another's ticket.
"""

from checkyourself.access.columns import is_holder_key, is_id, parent_of
from checkyourself.access.handler import Handler
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import FROM_CALLER, Source, Taint
from checkyourself.dataflow.values import HOLE
from checkyourself.project.facts import Project


def is_unexamined(project: Project, handler: Handler, field: Field) -> bool:
    """It holds a request value, and nothing relates that or its row to anything else."""
    sent = {taint.name for taint in field.tainted_by(*FROM_CALLER)}
    if not sent or field.tainted_by(Source.SESSION, Source.ROW, Source.OPAQUE):
        return False
    picked: list[Effect] = []

    def follows(taint: Taint) -> bool:
        if taint.source in FROM_CALLER:
            return any(_overlap(taint.name, name) for name in sent)
        return any(query.is_source_of(taint) for query in picked)

    for effect in handler.effects:
        fields = effect.keys if effect.action in QUERIES else effect.fields
        taints = [taint for one in fields for taint in one.taints]
        if effect.target == "file type" or not any(map(follows, taints)):
            continue
        others = (t for t in taints if not follows(t) and t.source is not Source.CONSTANT)
        if effect.action in (Action.OPAQUE, Action.PROCEDURE) or effect.target == "look-up":
            return False
        if effect.action in (*QUERIES, Action.VALUE_TEST) and any(others):
            return False
        if effect.action is Action.READ:
            picked.append(effect)
    is_tested = any(_is_parent_tested(project, handler, read) for read in picked)
    return not is_tested and not _is_compared(handler, sent, _not_explained(handler, picked))


def _not_explained(handler: Handler, picked: list[Effect]) -> list[Effect]:
    """Where another row of the table is looked up among the caller's, the guard is about that."""
    vetted = {read.target for read in handler.doing(Action.READ) if read.authorises}
    return [read for read in picked if read.target not in vetted]


def _is_parent_tested(project: Project, handler: Handler, read: Effect) -> bool:
    """Asking only whether it has some other parent says nothing of whose it is."""
    checked = {table_key(g.subject) for g, _ in handler.enforced() if g.kind is GuardKind.OWNER}
    for test in handler.doing(Action.STATE_TEST):
        taints = test.tainted_by(Source.ROW)
        is_comparison = not all(map(read.is_source_of, taints))
        for key in (Field(taint.last) for taint in taints if read.is_source_of(taint)):
            parent = parent_of(project, read, key)
            if is_holder_key(project, read.target, key.name) or table_key(parent) in checked - {""}:
                return True
            if is_comparison and (parent or is_id(project, read, key)):
                return True
    return False


def is_only_fallback(handler: Handler, effect: Effect) -> bool:
    """`query.userId || session.userId`, where nothing looks at the one that was sent."""
    mixed = (field for field in effect.fields if field.raw and field.tainted_by(Source.SESSION))
    sent = {taint.name for field in mixed for taint in field.tainted_by(Source.INPUT)}

    def examines(other: Effect) -> bool:
        if sent.isdisjoint(taint.name for taint in other.tainted_by(*FROM_CALLER)):
            return False
        own = (key for key in other.keys if not key.tainted_by(*FROM_CALLER, Source.ROW))
        is_test = other.action in (Action.VALUE_TEST, Action.OPAQUE, Action.PROCEDURE)
        return is_test or any(key.tainted_by(Source.SESSION) for key in own)

    return bool(sent) and not any(map(examines, handler.effects))


def is_key_tested(project: Project, handler: Handler, read: Effect) -> bool:
    """Some condition looks at whose its rows are, or at what they are a part of."""
    tests = handler.doing(Action.STATE_TEST, Action.VALUE_TEST)
    tested = (t.last for test in tests for t in test.tainted_by(Source.ROW) if read.is_source_of(t))
    return any(
        is_holder_key(project, read.target, name)
        or parent_of(project, read, Field(name))
        or is_id(project, read, Field(name))
        for name in tested
    )


def _is_untraced(key: Field) -> bool:
    return HOLE in key.text and not key.tainted_by(*FROM_CALLER, Source.SESSION, Source.ROW)


def _overlap(name: str, other: str) -> bool:
    return f"{name}.".startswith(f"{other}.") or other.startswith(f"{name}.")


def _is_compared(handler: Handler, sent: set[str], picked: list[Effect]) -> bool:
    """A test of an owner is about this value, or about nothing that is known to be another."""
    untraced = (read for read in handler.doing(Action.READ) if any(map(_is_untraced, read.keys)))
    doubtful = {read.target for read in (*picked, *untraced)}
    # What site-wide middleware reads is not among a handler's effects.
    apart = {
        query.target
        for query in handler.doing(*QUERIES)
        if query.action is Action.READ or query.authorises
    }
    every = (taint for effect in handler.effects for taint in effect.tainted_by(*FROM_CALLER))
    others = {taint.last for taint in every} - {name.rpartition(".")[2] for name in sent}
    return any(
        guard.subject not in apart - doubtful if guard.subject else others.isdisjoint(guard.names)
        for guard, _ in handler.enforced()
        if guard.kind is GuardKind.OWNER
    )
