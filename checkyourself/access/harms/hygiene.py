"""What responses give away, and costly effects with no limit."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access import flows
from checkyourself.access.handler import Handler
from checkyourself.database.columns import columns_of
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import Source
from checkyourself.project.facts import Project
from checkyourself.project.paths import PYTHON
from checkyourself.project.stack import dependencies
from checkyourself.vocabulary import checks
from checkyourself.vocabulary.secrets import is_password_hash


class SentHash(NamedTuple):
    response: Effect
    table: str
    column: str


def sent_hashes(project: Project, handler: Handler) -> Iterator[SentHash]:
    if handler.site.path.endswith(PYTHON):
        return  # Its frameworks cannot send a model as it is: a schema always stands between.
    for effect in (one for one in handler.doing(Action.RESPOND) if one.target == "data"):
        for field in effect.values:
            for taint in field.tainted_by(Source.ROW):
                table, _, selected = taint.name.partition(".")
                if selected and field.name != "*":
                    continue
                columns = (selected,) if selected else columns_of(project, table)
                if column := next(filter(is_password_hash, columns), None):
                    yield SentHash(effect, table, column)


def shows_error(effect: Effect) -> bool:
    return bool(effect.tainted_by(Source.ERROR)) and not effect.guards.has(GuardKind.DEVELOPMENT)


def has_limiter_package(project: Project) -> bool:
    return any(map(checks.is_limiter_package, dependencies(project)))


def is_unlimited(handler: Handler, effect: Effect) -> bool:
    if handler.doing(Action.RATE_LIMIT) or checks.is_hosted_sign_in(effect.target):
        return False
    if effect.guards.has(GuardKind.SECRET, GuardKind.SIGNATURE):
        return False
    if effect.action is Action.PASSWORD_TEST and effect.guards.signed_in:
        return False
    return not any(checks.is_quota(taint.name) for taint in flows.tested_rows(handler, effect))
