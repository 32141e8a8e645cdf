"""The columns that request handlers set after a payment, or keep count in."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project, fact

_COSTLY = (Action.LLM, Action.FETCH, Action.MESSAGE)


class Use(NamedTuple):
    # The handler's label.
    by: str
    is_insert: bool = False
    constants: tuple[str, ...] = ()
    # The new value is made from the stored one.
    is_adjusted: bool = False


class ServerColumns(NamedTuple):
    """Each is keyed by table and column."""

    after_payment: dict[tuple[str, str], list[Use]]
    # Tested before a call to another service.
    tested: dict[tuple[str, str], Use]
    # Set to something that the caller does not choose.
    kept: frozenset[tuple[str, str]]
    # For each charge, the tables that its amount may come from.
    charged_from: tuple[frozenset[str], ...]


@fact
def server_columns(project: Project) -> ServerColumns:
    paid: dict[tuple[str, str], list[Use]] = {}
    tested: dict[tuple[str, str], Use] = {}
    kept, charges = set(), []
    for handler in all_handlers(project):
        tested |= dict.fromkeys(_tested(handler), Use(handler.label))
        for charge in handler.doing(Action.CHARGE):
            charges.append(frozenset(taint.table for taint in charge.tainted_by(Source.ROW)))
        for write in handler.doing(Action.INSERT, Action.UPDATE):
            kept |= {
                (write.target, f.column) for f in write.values if not f.tainted_by(*CONTROLLED)
            }
            if any(handler.before(write, Action.PAYMENT_TEST)):
                for field in write.values:
                    use = _use(handler, write, field)
                    paid.setdefault((write.target, field.column), []).append(use)
    return ServerColumns(paid, tested, frozenset(kept), tuple(charges))


def _tested(handler: Handler) -> Iterator[tuple[str, str]]:
    for call in handler.doing(*_COSTLY)[-1:]:
        for test in handler.before(call, Action.STATE_TEST):
            yield from ((taint.table, taint.last) for taint in test.tainted_by(Source.ROW))


def _use(handler: Handler, write: Effect, field: Field) -> Use:
    stored = f"{write.target}.{field.column}"
    is_adjusted = any(t.source is Source.SUM or t.name == stored for t in field.taints)
    return Use(handler.label, write.action is Action.INSERT, field.constants, is_adjusted)
