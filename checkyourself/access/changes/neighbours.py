"""New entry points and queries that lack what all of their neighbours have."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from checkyourself.access import phrases
from checkyourself.access.changes.comparison import compared
from checkyourself.access.changes.pairing import counterparts
from checkyourself.access.changes.strength import Fate, fate_of, is_covered
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.protections import Protections, is_check, kinds_of
from checkyourself.access.sites import line_of
from checkyourself.database.schema.model import table_key
from checkyourself.dataflow.effects import Action, Effect, Site
from checkyourself.dataflow.guards import AUTHORISING, Clause, GuardKind
from checkyourself.project.change import Change

_FEWEST = 3
# Whoever passes one of these is not kept to rows of their own.
_UNCONFINED = (
    *(GuardKind.SECRET, GuardKind.SIGNATURE, GuardKind.TOKEN),
    *(GuardKind.DEVELOPMENT, GuardKind.DECLARED),
)


class Oddity(NamedTuple):
    handler: Handler
    # The query that lacks a filter. None if it is the entry point that lacks a guard.
    query: Effect | None
    # As a noun phrase.
    lacks: str
    neighbours: tuple[Site, ...]
    # Private rows that it reaches with no guard of that kind.
    exposed: Effect | None


def oddities(change: Change) -> Iterator[Oddity]:
    paired = compared(change).paired
    changed = [*((None, handler) for handler in paired.added), *paired.both]
    old = [Protections(change.base, h) for h in all_handlers(change.base)] if changed else []
    for before, after in changed:
        new = Protections(change.head, after)
        if before is None and (oddity := _unguarded(new, _nearest(after, old))):
            yield oddity
        else:
            for query in _new_queries(change, before, new):
                yield from _unfiltered(new, query, old)


def _nearest(handler: Handler, others: Sequence[Protections]) -> list[Protections]:
    """Those in its file or, if they are too few, under its path or in the nearest folder."""
    alike = [other for other in others if other.handler.framework == handler.framework]
    name: Callable[[Handler], str] = (
        (lambda h: h.route) if handler.route.startswith("/") else (lambda h: h.site.path)
    )
    parts = name(handler).split("/")
    folders = ("/".join(parts[:end]) + "/" for end in range(len(parts), 0, -1))
    groups = ([o for o in alike if f"{name(o.handler)}/".startswith(f)] for f in folders)
    in_file = [other for other in alike if other.handler.site.path == handler.site.path]
    return next((group for group in (in_file, *groups) if len(group) >= _FEWEST), [])


def _unguarded(new: Protections, neighbours: list[Protections]) -> Oddity | None:
    handler, sites = new.handler, tuple(other.handler.site for other in neighbours)
    if not neighbours or not (new.effects or new.queries):
        return None
    private = new.private_rows
    if all(other.always.checked for other in neighbours) and not handler.anywhere.attempted:
        shared = (c for c in _shared(neighbours) if is_check(c))
        lacks = next(map(phrases.of_clause, shared), "a check of the caller")
        return Oddity(handler, None, lacks, sites, next(iter(private), None))
    rights = [clause for clause in new.anywhere if kinds_of(clause) & AUTHORISING]
    for clause in _shared(neighbours):
        if is_check(clause) or is_covered(clause, new.anywhere) or new.always.has(*_UNCONFINED):
            continue
        is_tie = GuardKind.OWNER in kinds_of(clause)
        loose = [query for query in private if not new.is_confined(query)]
        if (is_tie and not loose) or fate_of(clause, rights, False)[0] < Fate.WEAKENED:
            continue
        in_doubt = rights or GuardKind.UNCONFIRMED in new.always.kinds
        exposed = None if in_doubt else next(iter(loose), None)
        return Oddity(handler, None, phrases.of_clause(clause), sites, exposed)
    return None


def _shared(neighbours: list[Protections]) -> list[Clause]:
    first, *others = neighbours
    return [c for c in first.meant if c in first.always and all(c in o.always for o in others)]


def _new_queries(change: Change, before: Handler | None, new: Protections) -> list[Effect]:
    """Those that the change writes, and that the entry point did not make before."""
    earlier = Protections(change.base, before).queries if before else []
    kept = {id(query) for _, query in counterparts(change, earlier, new.queries)}

    def is_written(site: Site) -> bool:
        hunks = change.edits(site.path).hunks if site.path in change.paths else ()
        return any(line_of(change.head, site) in hunk.new for hunk in hunks)

    return [query for query in new.queries if id(query) not in kept and is_written(query.site)]


def _unfiltered(new: Protections, query: Effect, old: Sequence[Protections]) -> Iterator[Oddity]:
    if not _is_for_a_user(query) or new.is_confined(query):
        return
    filters: dict[Site, set[str]] = {}
    for other in old:
        for known in other.queries:
            if table_key(known.target) == table_key(query.target) and _is_for_a_user(known):
                found = set(other.filters(known))
                if found or not other.is_confined(known):
                    filters.setdefault(known.site, set()).update(found)
    if len(filters) < _FEWEST or not (usual := set.intersection(*filters.values())):
        return
    other_guards = new.handler.anywhere.kinds & {*AUTHORISING, GuardKind.UNCONFIRMED}
    matters = query.action is not Action.READ or new.is_shown(query)
    exposed = query if matters and not other_guards and not new.is_vague(query) else None
    lacks = f"a filter by {min(usual).replace('_', ' ')}"
    yield Oddity(new.handler, query, lacks, tuple(sorted(filters)), exposed)


def _is_for_a_user(query: Effect) -> bool:
    guards = query.guards
    return guards.signed_in and not guards.has(*_UNCONFINED) and not guards.has(GuardKind.ROLE)
