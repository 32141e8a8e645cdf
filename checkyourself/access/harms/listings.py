"""Queries that no filter keeps to one owner."""

from checkyourself.access import flows, owners, privacy, purpose, scopes, vouching
from checkyourself.access.columns import is_holder_key, is_id, parent_of
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.privacy import Privacy
from checkyourself.database.columns import columns_of
from checkyourself.dataflow.effects import Effect, Field
from checkyourself.dataflow.taint import FROM_CALLER, REST, SOME, Source
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import expression_at
from checkyourself.project.facts import Project
from checkyourself.vocabulary import tables
from checkyourself.vocabulary.words import snake


def is_listing(project: Project, read: Effect) -> bool:
    return all(_only_narrows(project, read, key) for key in read.keys)


def _only_narrows(project: Project, read: Effect, key: Field) -> bool:
    """A status, a date or a search, which leaves rows of every owner."""
    if is_id(project, read, key) or parent_of(project, read, key) or key.name in ("?", "*"):
        return False
    if any(taint.source not in (*FROM_CALLER, Source.OPAQUE) for taint in key.taints):
        return False
    is_search = tables.is_search(key.name) or key.text.startswith("%")
    is_state = tables.is_state_column(key.column) and not key.tainted_by(Source.OPAQUE)
    return (is_state or is_search) and not is_holder_key(project, read.target, key.column)


def listing(project: Project, handler: Handler, read: Effect) -> Harm | None:
    """What any user gets of private rows that have owners."""
    columns = flows.returns(handler, read)
    if any(key.tainted_by(Source.SESSION) for key in read.lost_keys):
        return Harm(SERIOUS, read, Outcome.LOSE_FILTER)
    evidence = privacy.privacy_of(project, read.target) if "" in columns else Privacy.NONE
    if evidence is Privacy.POLICY or privacy.holds_personal_data(project, read, columns):
        return Harm(SERIOUS, read, Outcome.LIST_EVERYONES)
    if shows_sealed_rows(project, handler, read):
        is_whole = not {"", REST, SOME}.isdisjoint(columns)
        return Harm(SERIOUS, read, Outcome.LIST_EVERYONES if is_whole else Outcome.MIX_EVERYONES)
    is_hidden = evidence is Privacy.HABIT and not tables.is_published(read.target)
    return Harm(SLIGHT, read, Outcome.LIST_EVERYONES) if is_hidden else None


def change_of_all(project: Project, handler: Handler, change: Effect) -> Harm | None:
    """A write in bulk with no filter, where other handlers keep callers to their own rows."""
    is_bulk = snake(change.site.name) in ("delete_many", "update_many")
    is_kept = privacy.is_hidden(project, change.target) and not purpose.is_for_admins(handler)
    if is_bulk and is_kept and _has_empty_filter(project, change):
        return Harm(SERIOUS, change, Outcome.CHANGE_EVERYONES, is_aside=True)
    return None


def _has_empty_filter(project: Project, change: Effect) -> bool:
    """A filter that was not traced gives no keys either."""
    call = expression_at(project, *change.site[:3])
    first = call.parts[1] if call.op is Op.CALL and call.parts[1:] else None
    return call.op is Op.CALL and (
        first is None or (first.op is Op.OBJECT and all(p.text == "data" for p in first.parts))
    )


def shows_sealed_rows(project: Project, handler: Handler, read: Effect) -> bool:
    """It gives what is in everyone's rows, though asking for one of them gives only one's own."""
    table = read.target
    columns = [name for name in flows.returns(handler, read) if not tables.is_counter(name)]
    is_chosen_part = any(key.constants for key in read.keys)
    if is_chosen_part or not flows.is_content(columns) or not is_listing(project, read):
        return False
    if any(map(tables.is_visibility, columns_of(project, table))):
        return False
    if tables.is_published(handler.route) or tables.is_casual(table) or tables.is_listing(table):
        return False
    is_kept = owners.has_owner(project, table) and scopes.is_sealed(project, table)
    return is_kept and not vouching.is_key_tested(project, handler, read)
