"""What a stranger can learn through a query."""

from checkyourself.access import flows, privacy, purpose
from checkyourself.access.columns import holds_accounts, is_id, is_user_key
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.privacy import Privacy
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.taint import Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import people, routes, secrets, tables


def read(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    if effect.tainted_by(Source.SESSION) or needs_secret(effect):
        return None
    table, columns = effect.target, flows.returns(handler, effect)
    personal = bool(columns) and privacy.holds_personal_data(project, effect, columns)
    if columns and purpose.is_meant_to_be_guarded(handler):
        keys = (key.column for key in effect.keys)
        owned = any(people.is_identity(key) or is_user_key(project, table, key) for key in keys)
        return Harm(GRAVE if owned or personal else SLIGHT, effect, Outcome.READ)
    if personal:
        return _personal(project, handler, effect)
    harm = _owned(project, handler, effect) if "" in columns else None
    # A look-up that comes before a check, and that shows nothing, is part of that check.
    is_look_up = handler.anywhere.checked and not columns
    if purpose.is_admin_tool(handler) and not is_look_up and not (harm and harm.gravity < SLIGHT):
        return Harm(SERIOUS if tables.is_private(table) else SLIGHT, effect, Outcome.SEE_FIGURES)
    return harm


def needs_secret(effect: Effect) -> bool:
    return any(secrets.is_secret_link(key.name) for key in effect.keys)


def _is_expected(handler: Handler, effect: Effect) -> bool:
    """A public form may show one person their own entry, but not everyone's."""
    lists_all = not flows.is_aimed(handler, effect) and not routes.is_entrance(handler.route)
    shows_entries = lists_all and purpose.is_for_strangers(handler)
    return purpose.is_expected(handler, effect) and not shows_entries


def _is_only_rendered(handler: Handler) -> bool:
    """A template may show little of a row."""
    rendered = all(response.target == "page" for response in handler.doing(Action.RESPOND))
    return rendered and not purpose.is_for_admins(handler)


def _owned(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    """Whole rows that have owners. A filter or an id may pick those that are meant to be seen."""
    evidence = privacy.privacy_of(project, effect.target)
    if not evidence or _is_expected(handler, effect) or holds_accounts(project, effect.target):
        return None
    is_named_public = tables.is_published(effect.target) or tables.is_published(handler.route)
    doubts = bool(effect.keys) + is_named_public + _is_only_rendered(handler)
    if evidence is Privacy.POLICY:
        return Harm(SLIGHT if doubts else GRAVE, effect, Outcome.READ_PRIVATE, is_aside=True)
    is_search = effect.keys and not any(is_id(project, effect, key) for key in effect.keys)
    if is_named_public or is_search or (doubts and evidence is Privacy.KEY):
        return None
    is_certain = evidence is Privacy.HABIT and not doubts
    return Harm(SERIOUS if is_certain else SLIGHT, effect, Outcome.READ_PRIVATE, is_aside=True)


def _personal(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    if _is_expected(handler, effect):
        return None
    by_id = any(is_id(project, effect, key) for key in effect.keys)
    is_fixed = by_id and not any(key.taints for key in effect.keys)
    slight = is_fixed or _is_only_rendered(handler)
    return Harm(SLIGHT if slight else GRAVE, effect, Outcome.READ_PERSONAL)
