"""Who may do what at each path of a project's Firebase rules."""

from collections.abc import Iterator

from checkyourself.access.tables.audiences import Audience, rights_of
from checkyourself.database.firebase.conditions import ways_through
from checkyourself.database.firebase.grants import Allow
from checkyourself.database.firebase.paths import allows_at, paths_of
from checkyourself.database.firebase.rulesets import Ruleset, rulesets, services_without_rules
from checkyourself.model.access import TableRights
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project

VERBS = {"get": "read", "list": "read", "create": "insert", "update": "update", "delete": "delete"}


def collection_rights(project: Project) -> Iterator[TableRights]:
    for ruleset in rulesets(project):
        if ruleset.broken_at:
            place = Location.of_line(ruleset.path, ruleset.broken_at)
            yield rights_of("collection", ruleset.path, place, {}, "The rules could not be read.")
        for allow in paths_of(ruleset).values():
            yield rights_at(ruleset, allow)
    for service in services_without_rules(project):
        doubt = "Its rules are not in the repository."
        yield rights_of(_kind(service), service, None, {}, doubt)


def rights_at(ruleset: Ruleset, first: Allow) -> TableRights:
    held = dict.fromkeys(VERBS.values(), Audience.NOBODY)
    for allow, _ in allows_at(ruleset, first.path):
        for method in VERBS.keys() & allow.methods:
            held[VERBS[method]] = min(held[VERBS[method]], _audience(allow, method))
    place = Location.of_line(ruleset.path, first.line)
    return rights_of(_kind(ruleset.service), first.path, place, held)


def _kind(service: str) -> str:
    return "bucket" if service == "Storage" else "collection"


def _audience(allow: Allow, method: str) -> Audience:
    for audience in (Audience.VISITOR, Audience.USER):
        ways = ways_through(allow.condition, audience is Audience.USER, method)
        tied = {"own", "gated", "claimed"} if method == "create" else {"own", "gated"}
        if any(way.marks.isdisjoint(tied) for way in ways):
            return audience
    return Audience.OWNER if ways else Audience.NOBODY
