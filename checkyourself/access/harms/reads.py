"""What a stranger can learn through a query."""

from checkyourself.access import flows, privacy, purpose, related
from checkyourself.access.columns import column_of, holds_accounts, is_id, is_user_key
from checkyourself.access.handler import Handler
from checkyourself.access.harms import listings
from checkyourself.access.harms.harm import GRAVE, HARMLESS, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.privacy import Privacy
from checkyourself.dataflow.effects import BUCKET, Action, Effect
from checkyourself.dataflow.taint import CONTROLLED, REST, SOME, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import people, secrets, tables
from checkyourself.vocabulary.words import snake


def read(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    if effect.tainted_by(Source.SESSION) or needs_secret(effect):
        return None
    if effect.store == BUCKET:
        files = Harm(SERIOUS, effect, Outcome.READ_FILES, is_aside=True)
        return files if privacy.is_any_private_file(handler, effect) else None
    table, columns = effect.target, flows.returns(handler, effect)
    known = {
        key.column for key in effect.keys if key.tainted_by(*CONTROLLED) and key.name == key.column
    }
    news = [column for column in columns if column not in known]
    personal = bool(news) and privacy.holds_personal_data(project, effect, news)
    if columns and purpose.is_meant_to_be_guarded(handler):
        keys = (key.column for key in effect.keys)
        owned = any(people.is_identity(key) or is_user_key(project, table, key) for key in keys)
        return Harm(GRAVE if owned or personal else SLIGHT, effect, Outcome.READ)
    if personal:
        return _personal(project, handler, effect)
    is_kept = flows.is_content(columns) and privacy.privacy_of(project, table) is Privacy.POLICY
    is_whole = not {"", REST, SOME}.isdisjoint(columns)
    harm = _owned(project, handler, effect) if is_whole or (is_kept and effect.keys) else None
    if not (harm and harm.gravity < SLIGHT) and not _is_only_rendered(handler):
        if listings.shows_sealed_rows(project, handler, effect) and not handler.anywhere.checked:
            harm = Harm(SERIOUS, effect, Outcome.READ_PRIVATE, is_aside=True)
        else:
            harm = _of_accounts(project, handler, effect) or harm
    # A look-up that comes before a check, and that shows nothing, is part of that check.
    is_look_up = handler.anywhere.checked and not columns
    if purpose.is_admin_tool(handler) and not is_look_up and not (harm and harm.gravity < SLIGHT):
        gravity = SERIOUS if tables.is_private(table) else SLIGHT
        is_unseen = handler.anywhere.plausible and not columns
        return Harm(HARMLESS if is_unseen else gravity, effect, Outcome.SEE_FIGURES)
    return harm


def needs_secret(effect: Effect) -> bool:
    return any(secrets.is_secret_link(key.name) for key in effect.keys)


def _is_expected(handler: Handler, effect: Effect) -> bool:
    """It shows one person their own entry, of which they know more than an id or an address."""
    if purpose.records_payment(handler, effect):
        return True
    keys = [key for query in (effect, *flows.feeding(handler, effect)) for key in query.keys]
    named = {
        taint.name for key in keys if key.always_applies for taint in key.tainted_by(*CONTROLLED)
    }
    is_told = not named and any(key.taints for key in keys)
    is_tested = handler.doing(Action.PASSWORD_TEST) or any(
        test.target == "equals" and any(map(effect.is_source_of, test.tainted_by(Source.ROW)))
        for test in handler.doing(Action.VALUE_TEST)
    )
    is_own = named and any(added.target == effect.target for added in handler.doing(Action.INSERT))
    is_proven = (
        is_own or is_told or is_tested or len(named) > 1 or any(map(secrets.is_capability, named))
    )
    return bool(is_proven) and purpose.is_for_strangers(handler)


def _is_only_rendered(handler: Handler) -> bool:
    """A template may show little of a row."""
    rendered = all(response.target == "page" for response in handler.doing(Action.RESPOND))
    return rendered and not purpose.is_for_admins(handler)


def _owned(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    """Whole rows that have owners. A filter or an id may pick those that are meant to be seen."""
    evidence = privacy.privacy_of(project, effect.target)
    if not evidence or _is_expected(handler, effect) or holds_accounts(project, effect.target):
        return None
    is_named_public = tables.is_published(effect.target)
    is_page = tables.is_published(handler.route) or _is_only_rendered(handler)
    is_picked = bool(effect.keys) and not _is_by_serial_number(project, effect)
    doubts = is_picked or is_named_public or is_page
    if evidence is Privacy.POLICY:
        is_named = [is_id(project, effect, key) and key.raw for key in effect.keys] == [True]
        lesser = SERIOUS if is_named and not (is_named_public or is_page) else SLIGHT
        return Harm(lesser if doubts else GRAVE, effect, Outcome.READ_PRIVATE, is_aside=True)
    is_search = effect.keys and not any(is_id(project, effect, key) for key in effect.keys)
    if is_named_public or is_search or ((doubts or effect.keys) and evidence is Privacy.KEY):
        return None
    is_certain = evidence is Privacy.HABIT and not doubts
    return Harm(SERIOUS if is_certain else SLIGHT, effect, Outcome.READ_PRIVATE, is_aside=True)


def _of_accounts(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    """Public rows come with their users' addresses. A listing may give those on purpose."""
    shown = [c for one in related.shown_accounts(project, handler, effect) for c in one.columns]
    hashes = list(filter(secrets.is_password_hash, shown))
    private = hashes or list(filter(people.is_contact_column, shown))
    if not private or _is_expected(handler, effect):
        return None
    is_meant = tables.is_listing(effect.target) and not hashes
    is_link = any(key.raw and secrets.is_capability(key.column) for key in effect.keys)
    harm = Harm(SERIOUS, effect, Outcome.READ_RELATED, private[0], is_aside=True)
    return None if is_meant or (is_link and not hashes) else harm


def _is_by_serial_number(project: Project, read: Effect) -> bool:
    """Counting upwards gives every row, whereas a random id may be a link that was shared."""
    (key, *others), table = read.keys, read.target
    column = column_of(project, table, key.column)
    is_number = bool(column and column.primary and tables.is_whole_number(column.type))
    return is_number and bool(key.tainted_by(*CONTROLLED)) and not others


def _is_byline(project: Project, handler: Handler, read: Effect) -> bool:
    """All that is personal in it is a user's name, as on a public profile."""
    columns = flows.returns(handler, read)
    if not {"", REST, SOME}.isdisjoint(columns) or purpose.is_for_admins(handler):
        return False
    works = (row.target for row in flows.feeding(handler, read))
    if not all(map(tables.is_published, works)):  # The name tells whose private row that is.
        return False
    others = [column for column in columns if not snake(column).endswith("_name")]
    is_user = privacy.is_account(project, read.target)
    return is_user and not privacy.holds_personal_data(project, read, others)


def _personal(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    if _is_expected(handler, effect):
        return None
    by_id = any(is_id(project, effect, key) for key in effect.keys)
    is_fixed = by_id and not any(key.taints for key in effect.keys)
    slight = is_fixed or _is_only_rendered(handler) or _is_byline(project, handler, effect)
    is_form = purpose.is_for_strangers(handler) and flows.is_aimed(handler, effect)
    gravity = SLIGHT if slight else SERIOUS if is_form else GRAVE
    return Harm(gravity, effect, Outcome.READ_PERSONAL, is_aside=is_form)
