"""What Firestore documents hold, told by what the app's pages write to them."""

from collections.abc import Collection

from checkyourself.access.clients.stored import constants_stored, fields_from_browser
from checkyourself.database.firebase.conditions import Way, ways_through
from checkyourself.database.firebase.grants import Allow
from checkyourself.database.firebase.rulesets import Ruleset, allows_for, collection_of
from checkyourself.database.firebase.server_fields import server_written_fields
from checkyourself.database.meaning import personal_columns
from checkyourself.database.sql.grammar import Name
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.vocabulary import decisions as words
from checkyourself.vocabulary import money
from checkyourself.vocabulary.tables import is_about_people, is_state_column

_Fields = dict[str, Location]


def personal_fields(project: Project, collection: str) -> list[str]:
    fields = fields_from_browser(project, collection, False) if is_about_people(collection) else {}
    return personal_columns(None, Name("", collection), sorted(fields))


def chosen_at_creation(
    project: Project, ruleset: Ruleset, allow: Allow, ways: Collection[Way]
) -> tuple[str, _Fields] | None:
    """What its creator gains by the fields that the rule leaves free, and that others go by."""
    collection = collection_of(allow)
    others = [
        (method, way)
        for other in allows_for(ruleset, collection)
        for method in other.methods
        for way in ways_through(other.condition, True, method)
    ]
    by_staff = {method for method, way in others if "gated" in way.marks}
    if not by_staff or all("gated" in way.marks for way in ways):
        return None
    sent = fields_from_browser(project, collection, True)
    free = {name: at for name, at in sent.items() if any(way.can_set(name) for way in ways)}
    if money.is_sale(collection):
        by_server = {name for of, name in server_written_fields(project) if of == collection}
        prices = {n for n in free if money.is_amount(n) or money.is_price_column(n)} - by_server
        owed = {
            name: at for name, at in free.items() if name in prices or money.is_paid_column(name)
        }
        if owed:
            states = {name: at for name, at in free.items() if is_state_column(name)}
            return "decide what they owe or have paid", owed | states
    if "update" not in by_staff or words.is_invitation(collection):
        return None
    waiting = {name: at for name, at in free.items() if _is_reviewed(project, collection, name)}
    return ("approve their own requests", waiting) if waiting else None


def _is_reviewed(project: Project, collection: str, field: str) -> bool:
    values = constants_stored(project, collection, field) if is_state_column(field) else ()
    return any(map(words.awaits_answer, values)) and any(map(words.is_yes, values))
