"""What protects a handler's effects: guards that refuse, and filters that keep rows apart."""

from collections.abc import Iterable
from functools import cached_property

from checkyourself.access.columns import routes_to_tenants, routes_to_users
from checkyourself.access.handler import Handler
from checkyourself.database.schema.model import table_key
from checkyourself.database.schema.owners import Route
from checkyourself.dataflow.effects import CHANGES, WRITES, Action, Effect, Field, Refusal
from checkyourself.dataflow.guards import AUTHORISING, Clause, Guard, GuardKind, Guards, meet_all
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source
from checkyourself.dataflow.values import HOLE
from checkyourself.project.facts import Project
from checkyourself.vocabulary import callers, people
from checkyourself.vocabulary.checks import is_guard_name
from checkyourself.vocabulary.words import snake

_OF_STRANGERS = frozenset(GuardKind) - AUTHORISING
_WAYS_ROUND = (GuardKind.DEVELOPMENT, GuardKind.SKIPPED)


def is_check(clause: Clause) -> bool:
    """Whether it turns strangers away, as opposed to telling users apart."""
    return all(guard.kind in _OF_STRANGERS for guard in clause)


def kinds_of(clause: Clause) -> frozenset[GuardKind]:
    return frozenset(guard.kind for guard in clause)


def as_deployed(clause: Clause) -> Clause:
    """Without the ways round it in development, or while a setting is empty."""
    return frozenset(guard for guard in clause if guard.kind not in _WAYS_ROUND) or clause


def deployed(guards: Guards) -> Guards:
    return Guards(map(as_deployed, guards))


class Protections:
    """A handler, with the places at which each of its guards is enforced."""

    def __init__(self, project: Project, handler: Handler) -> None:
        self.project = project
        self.handler = handler

    @cached_property
    def places(self) -> dict[Clause, list[Effect]]:
        found: dict[Clause, list[Effect]] = {}
        for place in self.handler.doing(Action.ENFORCE):
            for clause in place.enforces if not place.recovering else ():
                found.setdefault(clause, []).append(place)
        return found

    @cached_property
    def _by_guard(self) -> dict[Guard, list[Effect]]:
        found: dict[Guard, list[Effect]] = {}
        for clause, places in self.places.items():
            for guard in clause:
                found.setdefault(guard, []).extend(places)
        return found

    def places_of(self, clause: Clause) -> list[Effect]:
        """The plainest refusal first. Where paths join, each alternative has its own place."""
        found = self.places.get(clause) or [p for g in clause for p in self._by_guard.get(g, ())]
        return sorted(found, key=lambda place: (-place.refusal, place.site))

    @cached_property
    def anywhere(self) -> frozenset[Clause]:
        return frozenset(self.places).union(self.handler.anywhere)

    @cached_property
    def effective(self) -> frozenset[Clause]:
        """Those that refuse someone or stand before an effect. The rest only pick a branch."""
        refusing = (c for c, places in self.places.items() if any(p.refusal for p in places))
        return self.always.union(refusing, *{effect.guards for effect in self.effects})

    def effects_after(self, place: Effect) -> list[Effect]:
        start = self._order[id(place)]
        later = (effect for effect in self.effects if self._order[id(effect)] > start)
        return [e for e in later if not (e.case and place.case) or e.case == place.case]

    @cached_property
    def _order(self) -> dict[int, int]:
        return {id(effect): position for position, effect in enumerate(self.handler.effects)}

    def is_meant(self, clause: Clause, on_every_path: bool) -> bool:
        """Whether it is there to keep someone out, and is not merely a branch or a validation."""
        places, kinds = self.places_of(clause), kinds_of(as_deployed(clause))
        if not places or kinds == {GuardKind.SKIPPED}:
            return False
        refusal = places[0].refusal
        if kinds == {GuardKind.DENIAL}:
            return any(guard.subject for guard in clause)
        if kinds == {GuardKind.NOT_UNDERSTOOD}:
            names = (name for guard in clause for name in guard.names)
            if refusal is Refusal.DENIED:
                return True
            return refusal >= Refusal.ERROR and any(map(callers.is_standing, names))
        if kinds == {GuardKind.UNCONFIRMED}:
            names = (name for guard in clause for name in guard.names)
            return any(is_guard_name(name) or callers.is_standing(name) for name in names)
        return on_every_path or refusal >= Refusal.ERROR

    @cached_property
    def effects(self) -> list[Effect]:
        """What the handler is for: what it changes and what it shows, without its own look-ups."""
        found = [effect for effect in self.handler.effects if _is_substantive(effect)]
        reads = [read for read in self.handler.doing(Action.READ) if not read.recovering]
        return found or reads[-1:]  # The last read is then most likely what it answers with.

    @cached_property
    def always(self) -> Guards:
        """The guards before everything that it does, or else before its last answer."""
        handler = self.handler
        answers = [effect for effect in handler.doing(Action.RESPOND) if not effect.recovering]
        done = [effect for effect in self.effects if effect.action in CHANGES] or answers[-1:]
        return common_guards(done, handler.anywhere).plus(handler.admitted)

    @cached_property
    def meant(self) -> list[Clause]:
        """Its guards, in the order in which a request meets them."""
        clauses = dict.fromkeys((*self.places, *sorted(self.always, key=sorted)))
        return [clause for clause in clauses if self.is_meant(clause, clause in self.always)]

    @cached_property
    def queries(self) -> list[Effect]:
        found = self.handler.doing(Action.READ, Action.UPDATE, Action.DELETE)
        return [query for query in found if query.privileged and not query.recovering]

    @cached_property
    def _shown(self) -> frozenset[tuple[str, tuple[str, int, int]]]:
        responses = self.handler.doing(Action.RESPOND)
        return frozenset((t.table, t.query) for r in responses for t in r.tainted_by(Source.ROW))

    def is_shown(self, read: Effect) -> bool:
        return (read.target, read.site[:3]) in self._shown

    @cached_property
    def _vouched(self) -> frozenset[str]:
        """The request values that a guard ties to the caller, or that pick a row which one does."""
        compared = (g.names[0] for g in self._by_guard if g.kind is GuardKind.OWNER and g.names)
        looked_up = (
            t.last for q in self.queries if q.authorises for t in q.tainted_by(*CONTROLLED)
        )
        tested = {g.subject for g in self._by_guard if g.kind is GuardKind.OWNER}
        parents = (q for q in self.queries if q.action is Action.READ and q.target in tested)
        picking = (t.last for query in parents for t in query.tainted_by(*CONTROLLED))
        return frozenset(map(snake, (*compared, *looked_up, *picking)))

    def filters(self, query: Effect) -> dict[str, Field]:
        """The keys that keep a query to the caller, their team, or something they may reach."""
        return {_column(key): key for key in query.keys if self._confines(query, key)}

    def is_confined(self, query: Effect) -> bool:
        """Whether a filter, a test of the owner or an earlier query keeps it to their rows."""
        tested = (self.handler.anywhere if query.action is Action.READ else query.guards).kinds
        has_filter = not all(map(is_alternative, self.filters(query).values()))
        return has_filter or GuardKind.OWNER in tested or self.is_picked_safely(query)

    def is_picked_safely(self, query: Effect) -> bool:
        """Its rows are picked by other rows, or by a value that a filtered query has found."""
        picks = [key for key in query.keys if key.taints and not is_alternative(key)]
        if picks and all(
            key.tainted_by(Source.ROW) and not key.tainted_by(*FROM_CALLER) for key in picks
        ):
            return True
        by_id = (key for key in picks if key.column in ("id", "pk"))
        sent = {taint.name for key in by_id for taint in key.tainted_by(*FROM_CALLER)}
        return query.action is not Action.READ and any(
            table_key(other.target) == table_key(query.target)
            and not sent.isdisjoint(taint.name for taint in other.tainted_by(*FROM_CALLER))
            and self.filters(other)
            for other in self.handler.before(query, Action.READ, *WRITES)
        )

    def is_personal(self, query: Effect, key: Field) -> bool:
        """Whether the filter keeps rows to the caller alone, and not to their team."""
        names = key.name.split(".")[-2:]
        return bool(key.tainted_by(Source.SESSION)) and any(map(people.names_person, names))

    def is_vague(self, query: Effect) -> bool:
        """Whether some of what picks its rows could not be read."""
        return any(key.name in ("?", "*") or not key.name.isprintable() for key in query.keys)

    @cached_property
    def private_rows(self) -> list[Effect]:
        """The queries that show or change rows of a table that has an owner or a tenant."""
        reaching = (q for q in self.queries if q.action is not Action.READ or self.is_shown(q))
        return [query for query in reaching if _routes(self.project, query.target)]

    def _confines(self, query: Effect, key: Field) -> bool:
        column = snake(key.column)
        if not key.taints:  # A value that was not traced still is no constant.
            return HOLE in key.text and is_scope_column(self.project, query.target, key.name)
        if any(t.name != "row" for t in key.tainted_by(Source.SESSION)):
            return True
        sent = {snake(t.last) for t in key.tainted_by(*FROM_CALLER)}
        if column in ("id", "pk", "uuid") and "." not in key.name.removesuffix(".in"):
            return not self._vouched.isdisjoint(sent - {"id", "pk", "uuid"})
        if is_scope_column(self.project, query.target, key.name):
            return True
        is_reference = column.endswith("id")
        return is_reference and (
            bool(key.tainted_by(Source.SESSION)) or not self._vouched.isdisjoint(sent)
        )


def _column(key: Field) -> str:
    """One name for `teamId`, `team_id`, `team.id` and `team`."""
    parts = [snake(part) for part in key.name.split(".")]
    parts = [part for part in parts if part not in _OPERATORS]
    named = parts[-2] if parts[-1:] == ["id"] and len(parts) > 1 else "".join(parts[-1:])
    return named.removesuffix("_id").removesuffix("_ids") or key.name


_OPERATORS = ("in", "equals", "is", "some", "and", "or", "exact")


def is_alternative(key: Field) -> bool:
    """Whether rows that fail this filter may still be found."""
    return not key.always_applies


def _is_substantive(effect: Effect) -> bool:
    if effect.recovering:
        return False
    if effect.action is Action.RESPOND:
        return any(t.source is not Source.ERROR for field in effect.values for t in field.taints)
    return effect.action in CHANGES or effect.action in (Action.OPAQUE, Action.CONFIRM)


def common_guards(effects: Iterable[Effect], otherwise: Guards) -> Guards:
    """The guards that all of these effects have."""
    distinct = {effect.guards for effect in effects}
    return meet_all(sorted(distinct, key=lambda guards: guards.atoms)) if distinct else otherwise


def _routes(project: Project, table: str) -> tuple[Route, ...]:
    """The keys that lead from its rows to their owners and tenants."""
    return *routes_to_tenants(project, table), *routes_to_users(project, table)


def is_scope_column(project: Project, table: str, name: str) -> bool:
    """Whether the schema, or else its name, says that it holds a row's owner or tenant."""
    own = (route.columns[0] for route in _routes(project, table) if route.is_direct)
    keys = {snake(column).removesuffix("_id") for column in own}
    return snake(name).removesuffix("_id") in keys or any(
        map(people.names_holder, name.split(".")[-2:])
    )
