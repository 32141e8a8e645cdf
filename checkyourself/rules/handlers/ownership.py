"""Signed-in users who can reach each other's rows."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.database.columns import columns_of, table_key
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.handlers import identity, meaning, owners
from checkyourself.rules.handlers.callers import is_unused_action
from checkyourself.rules.handlers.meaning import P0, P1, P2, Harm
from checkyourself.rules.handlers.report import Subject, handler_check, reach
from checkyourself.vocabulary.words import Words, snake

NOT_OWNED = Rule(
    id="missing-ownership-check",
    title="A user can reach another user's rows by id",
    severity=Severity.P0,
    surface="S07",
    risk="It checks that the caller is signed in, but not that the row is theirs. Any user can "
    "change the id in the request and reach someone else's.",
    fix="Add the signed-in user to the query's filter, or load the row and compare its owner with "
    "them first.",
    verify="Sign in as one user and send the id of another's row. It should answer 404 and change "
    "nothing.",
    fires_on="A change (P0) or a read of private data (P1) by an id from the request, in a table "
    "that has owners, and a list of everyone's personal data (P1). It is P2 where handlers only "
    "record an owner, or where a role was tested.",
    quiet_on="A query that also names the session's user or their team, an owner that is "
    "compared, admin-only handlers, row security, counters, and tables that nobody owns.",
    concept="object-level authorisation",
)

_is_reaction = Words(
    r"likes? votes? upvotes? downvotes? ratings? followers? attendees? participants?"
)
_is_stock = Words("stock inventory sold seats available")
_is_profile = Words("users? profiles?")
_is_visibility = Words("public published visibility shared private")
_DEEDS = {Action.READ: "read", Action.UPDATE: "change", Action.DELETE: "delete"}


@handler_check(NOT_OWNED)
def unowned_rows(subject: Subject) -> Iterator[Finding]:
    project, handler = subject
    effects = (effect for effect in handler.doing(*_DEEDS) if _is_for_any_user(handler, effect))
    found = [harm for effect in effects if (harm := _harm(project, handler, effect))]
    if not found or identity.supplied_by_user(subject):
        return
    severity, effect, outcome = min(found, key=_rank)
    unsure = meaning.may_test_role(handler) or meaning.may_be_tied(handler, effect)
    yield subject.finding(
        NOT_OWNED,
        effect,
        f"lets any signed-in user {outcome}",
        "nothing ties these rows to the caller",
        subject=(reach(effect),),
        severity=P2 if unsure or is_unused_action(subject) else severity,
    )


def _rank(harm: Harm) -> tuple[Severity, bool, bool]:
    """The row that is named comes before its children, and its deletion before its change."""
    effect = harm.effect
    return harm.severity, not any(map(meaning.is_id, effect.keys)), effect.action is Action.UPDATE


def _is_for_any_user(handler: Handler, effect: Effect) -> bool:
    if (
        not effect.privileged
        or not effect.guards.signed_in
        or any(map(meaning.may_be_owner, effect.keys))
    ):
        return False
    if any(handler.before(effect, Action.CONFIRM)):  # The provider vouches for the id.
        return False
    return not meaning.is_trusted(handler, effect) and not meaning.is_tied_to_caller(
        handler, effect
    )


def _harm(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    reads = effect.action is Action.READ
    if not (meaning.returns(handler, effect) if reads else _is_owners_change(handler, effect)):
        return None
    if reads and not effect.keys:
        return _listing(project, handler, effect)
    key = next(filter(None, (_picked_table(effect, key) for key in effect.keys)), "")
    if not key or (reads and not _is_private(project, handler, effect, key)):
        return None
    how = "by its id" if key == effect.target else f"by the id of its `{key}`"
    outcome = f"{_DEEDS[effect.action]} any row of `{effect.target}` {how}"
    if _is_kept_to_owner(project, handler, key):
        return Harm(P1 if reads else P0, effect, outcome)
    stamped = table_key(key) in owners.habits(project).stamped
    return (
        Harm(P2, effect, outcome) if stamped and not meaning.is_admin_route(handler.route) else None
    )


def _picked_table(effect: Effect, key: Field) -> str:
    """The table whose id the caller gives: the query's own, or that of its rows' parent."""
    if not key.tainted_by(*CONTROLLED):
        return ""
    if meaning.is_id(key):
        return effect.target
    parent, _, last = snake(key.column).rpartition("_")
    return parent if last == "id" and not _is_profile(parent) else ""


def _is_kept_to_owner(project: Project, handler: Handler, table: str) -> bool:
    if meaning.is_admin_route(handler.route):
        return table_key(table) in owners.habits(project).limited_for_admins
    return owners.has_owner(project, table)


def _is_owners_change(handler: Handler, effect: Effect) -> bool:
    """Liking, joining and buying change a row that is someone else's, and are meant to."""
    others = (field for field in effect.values if not owners.is_owner_column(field.name))
    if any(field.tainted_by(Source.SESSION, Source.SUM) for field in others):
        return False
    joins = any(
        added.keys == effect.keys and added.tainted_by(Source.SESSION)
        for added in handler.before(effect, Action.INSERT)
    )
    return not effect.values or not (joins or all(map(_is_tally, effect.values)))


def _is_tally(field: Field) -> bool:
    name = field.column
    sold = _is_stock(field.name) and ("crement" in field.name or not field.raw)
    return sold or meaning.is_counter(name) or _is_reaction(name)


def _is_private(project: Project, handler: Handler, read: Effect, picked: str) -> bool:
    """Personal data, or whole rows that the rest of the project shows to their owners alone."""
    columns = meaning.returns(handler, read)
    if _is_profile(read.target) or any(_is_visibility(key.column) for key in read.keys):
        return False
    known = owners.habits(project)
    hidden = table_key(picked) in known.limited - known.listed and not meaning.is_published(picked)
    if picked != read.target:
        return hidden and "" in columns and meaning.is_correspondence(read.target)
    if meaning.holds_personal_data(project, read, columns):
        return True
    tested = (
        t.last for test in handler.doing(Action.STATE_TEST) for t in test.tainted_by(Source.ROW)
    )
    shared = any(map(_is_visibility, (*tested, *columns_of(project, picked))))
    return hidden and "" in columns and not shared


def _listing(project: Project, handler: Handler, read: Effect) -> Harm | None:
    """A query with no filter at all, of personal data that has owners."""
    columns = meaning.returns(handler, read)
    if _is_profile(read.target) or not meaning.holds_personal_data(project, read, columns):
        return None
    owned = _is_kept_to_owner(project, handler, read.target)
    return Harm(P1, read, f"list every user's rows of `{read.target}`") if owned else None
