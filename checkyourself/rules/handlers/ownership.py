"""Signed-in users who can reach each other's rows."""

from collections.abc import Iterator

from checkyourself.database.columns import columns_of, table_key
from checkyourself.dataflow.effects import (
    CHOSEN,
    Act,
    Field,
    Handler,
    Proof,
    Source,
    Step,
)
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
_is_about_rights = Words("^requires$ permissions? roles? polic(?:y|ies) abilit(?:y|ies) acl can")
_is_profile = Words("users? profiles?")
_is_visibility = Words("public published visibility shared private")
_DEEDS = {Act.READ: "read", Act.UPDATE: "change", Act.DELETE: "delete"}


@handler_check(NOT_OWNED)
def unowned_rows(subject: Subject) -> Iterator[Finding]:
    project, handler = subject
    steps = (step for step in handler.doing(*_DEEDS) if _is_for_any_user(handler, step))
    found = [harm for step in steps if (harm := _harm(project, handler, step))]
    if not found or identity.supplied_by_user(subject):
        return
    severity, step, deed = min(found, key=_rank)
    yield subject.finding(
        NOT_OWNED,
        step,
        f"lets any signed-in user {deed}",
        "nothing ties these rows to the caller",
        subject=(reach(step),),
        severity=P2 if _may_test_role(handler) or is_unused_action(subject) else severity,
    )


def _may_test_role(handler: Handler) -> bool:
    guards = (guard.target for guard in handler.doing(Act.GUARD))
    return bool(handler.doing(Act.ROLE_TEST)) or any(map(_is_about_rights, guards))


def _rank(harm: Harm) -> tuple[Severity, bool, bool]:
    """The row that is named comes before its children, and its deletion before its change."""
    step = harm.step
    return harm.severity, not any(map(meaning.is_id, step.keys)), step.act is Act.UPDATE


def _is_for_any_user(handler: Handler, step: Step) -> bool:
    if not step.privileged or Proof.USER not in step.proofs or any(map(_may_be_owner, step.keys)):
        return False
    if any(handler.before(step, Act.CONFIRM)):  # The provider vouches for the id.
        return False
    return not meaning.is_trusted(handler, step) and not meaning.is_tied_to_caller(handler, step)


def _may_be_owner(key: Field) -> bool:
    return bool(key.named(Source.SESSION) or (key.named(Source.UNREAD) and not key.named(*CHOSEN)))


def _harm(project: Project, handler: Handler, step: Step) -> Harm | None:
    reads = step.act is Act.READ
    if not (meaning.returns(handler, step) if reads else _is_owners_change(handler, step)):
        return None
    if reads and not step.keys:
        return _listing(project, handler, step)
    key = next(filter(None, (_picked_table(step, key) for key in step.keys)), "")
    if not key or (reads and not _is_private(project, handler, step, key)):
        return None
    how = "by its id" if key == step.target else f"by the id of its `{key}`"
    deed = f"{_DEEDS[step.act]} any row of `{step.target}` {how}"
    if _is_kept_to_owner(project, handler, key):
        return Harm(P1 if reads else P0, step, deed)
    stamped = table_key(key) in owners.habits(project).stamped
    return Harm(P2, step, deed) if stamped and not meaning.is_admin_route(handler.route) else None


def _picked_table(step: Step, key: Field) -> str:
    """The table whose id the caller gives: the query's own, or that of its rows' parent."""
    if not key.named(*CHOSEN):
        return ""
    if meaning.is_id(key):
        return step.target
    parent, _, last = snake(meaning.column(key)).rpartition("_")
    return parent if last == "id" and not _is_profile(parent) else ""


def _is_kept_to_owner(project: Project, handler: Handler, table: str) -> bool:
    if meaning.is_admin_route(handler.route):
        return table_key(table) in owners.habits(project).limited_for_admins
    return owners.has_owner(project, table)


def _is_owners_change(handler: Handler, step: Step) -> bool:
    """Liking, joining and buying change a row that is someone else's, and are meant to."""
    others = (field for field in step.values if not owners.is_owner_column(field.name))
    if any(field.named(Source.SESSION, Source.SUM) for field in others):
        return False
    joins = any(
        added.keys == step.keys and added.origins(Source.SESSION)
        for added in handler.before(step, Act.INSERT)
    )
    return not step.values or not (joins or all(map(_is_tally, step.values)))


def _is_tally(field: Field) -> bool:
    name = meaning.column(field)
    sold = _is_stock(field.name) and ("crement" in field.name or not field.raw)
    return sold or meaning.is_counter(name) or _is_reaction(name)


def _is_private(project: Project, handler: Handler, read: Step, picked: str) -> bool:
    """Personal data, or whole rows that the rest of the project shows to their owners alone."""
    columns = meaning.returns(handler, read)
    if _is_profile(read.target):
        return False
    known = owners.habits(project)
    hidden = table_key(picked) in known.limited - known.listed and not meaning.is_published(picked)
    if picked != read.target:
        return hidden and "" in columns and meaning.is_correspondence(read.target)
    if meaning.holds_personal_data(project, read, columns):
        return True
    tested = (o.last for test in handler.doing(Act.STATE_TEST) for o in test.origins(Source.ROW))
    shared = any(map(_is_visibility, (*tested, *columns_of(project, picked))))
    return hidden and "" in columns and not shared


def _listing(project: Project, handler: Handler, read: Step) -> Harm | None:
    """A query with no filter at all, of personal data that has owners."""
    columns = meaning.returns(handler, read)
    if _is_profile(read.target) or not meaning.holds_personal_data(project, read, columns):
        return None
    owned = _is_kept_to_owner(project, handler, read.target)
    return Harm(P1, read, f"list every user's rows of `{read.target}`") if owned else None
