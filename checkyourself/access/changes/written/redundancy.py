"""Whether an entry point still has, elsewhere, what a dropped check asked for."""

from checkyourself.access.changes.lost_limits import has_own_limit
from checkyourself.access.changes.strength import VAGUE, is_covered, is_for_admins
from checkyourself.access.changes.versions import Versions
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.enforcers import definition_of
from checkyourself.access.changes.written.questions import Topic, names_holder, takes_caller
from checkyourself.access.changes.written.terms import words_in
from checkyourself.access.protections import is_check, kinds_of
from checkyourself.access.sites import line_of
from checkyourself.dataflow.effects import Action, Effect, Site
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import FROM_CALLER
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import called_name
from checkyourself.vocabulary.words import snake


def is_redundant(both: Versions, dropped: Dropped) -> bool:
    new = both.new
    if dropped.is_option:
        return False
    if both.is_emptied:
        return True
    if dropped.exempted:  # What the interpreter saw skipped, it has judged.
        return both.old.anywhere != new.anywhere or all(map(is_check, new.meant))
    if not dropped.replacements and (_adds_elsewhere(both, dropped) or both.has_new_filter):
        return True
    if dropped.is_filter and dropped.topic is Topic.TIE:
        return _is_confined(both, dropped)
    if dropped.is_scope and _is_picked_safely(both, dropped):
        return True
    if dropped.topic is Topic.LIMIT:
        return not dropped.replacements and has_own_limit(both)
    if dropped.topic is Topic.SIGN_IN:
        return new.always.plausible
    if _are_still_run(both, dropped) if dropped.enforcers else _is_still_asked(both, dropped):
        return True
    if _was_understood_and_holds(both, dropped):
        return True
    if dropped.topic is Topic.SECRET:
        return new.always.has(GuardKind.SECRET, GuardKind.SIGNATURE, GuardKind.TOKEN) and (
            not _places(both, dropped)
        )
    if any(all(map(is_for_admins, clause)) for clause in new.always) and not dropped.replacements:
        return True
    asked = {snake(word) for word in words_in(dropped.term)}
    if dropped.topic is Topic.TIE and _tests_unused_value(both, dropped):
        return True
    if (
        dropped.topic is Topic.TIE
        and dropped.term.op is Op.FIELD
        and (olds := _made_at(both, dropped))
    ):
        return _is_looked_up_again(both, dropped, olds)
    if dropped.topic is Topic.TIE:
        return bool({name for name in asked if names_holder(name)} & _ties(both))
    singles = (min(clause) for clause in new.always if len(clause) == 1)
    held = (set(map(snake, guard.names)) for guard in singles if guard.kind not in VAGUE)
    return not dropped.replacements and any(names and names <= asked for names in held)


def _tests_unused_value(both: Versions, dropped: Dropped) -> bool:
    ties = (g for place in _places(both, dropped) for g in place.enforces.atoms)
    return any(map(both.is_moot, ties))


def _adds_elsewhere(both: Versions, dropped: Dropped) -> bool:
    """A guard that is new in the edited function has been weighed with the rest of that."""
    judged = [new.span for old, new in dropped.edit.functions if old == dropped.subject]
    sites = (place.site for clause in both.added for place in both.new.places_of(clause))
    return any(
        site.path != dropped.place.path or not any(a <= site.start < b for a, b in judged)
        for site in sites
    )


def _is_picked_safely(both: Versions, dropped: Dropped) -> bool:
    """The query that lost its helper finds rows that the head ties to the caller in another way."""
    path, (start, end) = dropped.place.path, dropped.edit.within[1].span
    queries = [
        query
        for query in both.new.queries
        if any(
            s.path == path and s.start < end and start < s.end
            for s in (query.site, *query.trail[1:])
        )
    ]
    return bool(queries) and (
        all(map(both.new.is_picked_safely, queries)) or _is_owner_tested(both, queries)
    )


def _places(both: Versions, dropped: Dropped) -> list[Effect]:
    start, end = dropped.place.span
    return [
        place
        for place in both.old.handler.doing(Action.ENFORCE)
        for site in (place.site, *place.trail[1:])
        if site.path == dropped.place.path and site.start < end and start < site.end
    ]


def _was_understood_and_holds(both: Versions, dropped: Dropped) -> bool:
    clauses = [clause for place in _places(both, dropped) for clause in place.enforces]
    telling = [c for c in clauses if not is_check(c) and not kinds_of(c) & VAGUE]
    elsewhere = both.new.always
    return (
        bool(telling)
        and not dropped.replacements
        and all(is_covered(c, elsewhere) for c in telling)
    )


def _are_still_run(both: Versions, dropped: Dropped) -> bool:
    """The same check is attached further out, or called further in."""
    places = both.new.handler.doing(Action.ENFORCE)
    names = {site.name for place in places if place.refusal for site in (place.site, *place.trail)}
    return all(enforcer.name.rpartition(".")[2] in names for enforcer in dropped.enforcers)


def _is_still_asked(both: Versions, dropped: Dropped) -> bool:
    """The function that a test called is one that the head still runs, for another check."""
    if dropped.term.op is not Op.CALL or dropped.replacements or dropped.is_kept:
        return False
    calls = (c for c in dropped.place.walk() if called_name(c) == dropped.term.parts[0].text)
    function = next((definition_of(call.part(0)) for call in calls), None)
    if function is None:
        return False
    lines = both.change.edits(function.path).in_head(function.location.line)
    spans = (span for span in both.new.handler.runs if span[0] == function.path)
    return any(line_of(both.change.head, Site(*span)) in lines for span in spans)


def _ties(both: Versions) -> set[str]:
    """The columns by which the head keeps the caller to rows that the request picks."""
    new = both.new
    owners = (g for clause in new.always for g in clause if g.kind is GuardKind.OWNER)
    picked = (query for query in new.queries if query.authorises)
    keys = (key.column for query in picked for key in new.filters(query).values())
    return {snake(name) for name in (*(n for guard in owners for n in guard.names), *keys)}


def _made_at(both: Versions, dropped: Dropped) -> list[Effect]:
    path, (start, end) = dropped.place.path, dropped.place.span
    return [
        query
        for query in both.old.queries
        if any(s.path == path and start <= s.start < end for s in (query.site, *query.trail[1:]))
    ]


def _is_looked_up_again(both: Versions, dropped: Dropped, olds: list[Effect]) -> bool:
    """Whether another query still ties what the request names to the same owner or tenant."""
    column = snake(dropped.term.text.rpartition(".")[2])
    keys = (key for query in olds for key in query.keys if snake(key.column) != column)
    named = {taint.name for key in keys for taint in key.tainted_by(*FROM_CALLER)}
    return _is_owner_tested(both, olds) or any(
        column in (snake(key.column) for key in query.keys)
        and named <= {t.name for key in query.keys for t in key.tainted_by(*FROM_CALLER)}
        for query in both.new.queries
    )


def _is_owner_tested(both: Versions, queries: list[Effect]) -> bool:
    tested = (g.subject for g in both.new.handler.anywhere.atoms if g.kind is GuardKind.OWNER)
    return not {query.target for query in queries}.isdisjoint(tested)


def _is_confined(both: Versions, dropped: Dropped) -> bool:
    """A query that the interpreter saw lose this filter has been judged with all that it knows."""
    column, (start, end) = snake(dropped.term.text.rpartition(".")[2]), dropped.place.span
    steps = [
        (query, site)
        for query in both.old.queries
        for site in (query.site, *query.trail[1:])
        if site.path == dropped.place.path and start < site.end <= dropped.subject.span[1]
    ]
    # The query that has it or, for a filter in a variable, those that go on to use it.
    olds = [query for query, site in steps if site.start < end] or [
        query for query, _ in steps if column in (snake(key.column) for key in query.keys)
    ]
    spots = both.spots(olds)
    ways = {tuple(site.name for site in query.trail) for query in olds}
    news = [
        query
        for query in both.new.queries
        if both.spot(query) in spots and tuple(site.name for site in query.trail) in ways
    ]
    then, now = (
        {snake(key.column) for query in queries for key in side.filters(query).values()}
        for side, queries in ((both.old, olds), (both.new, news))
    )
    if column in then - now:
        return True
    if column in now:  # On another branch.
        return any(map(both.new.is_picked_safely, news))
    if news and takes_caller(
        dropped.term.parts[0]
    ):  # Rows that a team shares are not each member's.
        keys = ((query, key) for query in news for key in both.new.filters(query).values())
        return any(both.new.is_personal(*one) for one in keys) or _is_owner_tested(both, news)
    return any(map(both.new.is_confined, news)) if news else column in _ties(both)
