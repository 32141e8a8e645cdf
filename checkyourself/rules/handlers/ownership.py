"""Signed-in users who can reach each other's rows."""

from collections.abc import Iterator

from checkyourself.access.harms.harm import Outcome
from checkyourself.access.harms.identity import supplied_by_users
from checkyourself.access.harms.ownership import unowned_rows
from checkyourself.access.purpose import is_unused_action
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers.access_rules import SUPPLIED_IDENTITY
from checkyourself.rules.handlers.identity import supplied_identity
from checkyourself.rules.handlers.outcomes import P3, outcome_of, severity_of, worst_of
from checkyourself.rules.handlers.report import Hit, Subject, handler_check, reach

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
    "that has owners, also after a check that is of some other row or can be passed by. A new row "
    "that names another's, a list, a sum or a change of everyone's private rows, and a change to "
    "rows that all users share are P1. It is P2 "
    "where a team's handlers only record an owner, or where a role may give the right.",
    quiet_on="A query that also names the session's user or their team, an owner that is "
    "compared, admin-only handlers, row security, and counters.",
    concept="object-level authorisation",
)
_FIXES = {
    Outcome.LOSE_FILTER: "Put all the conditions in one filter, and run the query that it gives. "
    "In Drizzle, a second `where` replaces the first: combine them with `and`.",
    Outcome.PICK_PAST_CHECK: "Add the id of the row that was checked to this query's filter.",
    Outcome.PICK_ROUND_CHECK: "Test the owner before every branch, and return as soon as that "
    "fails. After a write that names the owner, stop if it found no row.",
    Outcome.CHANGE_EVERYONES: "Add the signed-in user to the query's filter.",
    Outcome.SHOW_THEIRS: "Look that id up among the signed-in user's own rows first, and answer "
    "404 if it is not there.",
    Outcome.DO_AS_ADMINS: "Test the caller's role first, as the other handlers of these rows do.",
    Outcome.CHANGE_SHARED: "Keep this to admins, or give each row an owner and filter by that.",
    Outcome.ADD_TO_THEIRS: "Look the parent up among the signed-in user's own rows first, and "
    "answer 404 if it is not there.",
}


@handler_check(NOT_OWNED, SUPPLIED_IDENTITY)
def others_rows(subject: Subject) -> Iterator[Finding]:
    """A user id from the request explains the rows that are picked with it, and any no worse."""
    found = unowned_rows(*subject)
    if claims := supplied_by_users(*subject):
        least = worst_of(claims).gravity
        apart = [harm for harm in found if harm.gravity < least]
        yield supplied_identity(subject, claims, (Hit.of(h) for h in found if h not in apart))
        found = apart
    if found:
        harm = worst_of(found)
        who = f"user with the role `{harm.sent}`" if harm.sent else "signed-in user"
        yield subject.finding(
            NOT_OWNED,
            harm.effect,
            f"lets any {who} {outcome_of(harm)}",
            "nothing ties these rows to the caller",
            subject=(reach(found[0].effect),),
            hits=map(Hit.of, found),
            fix=_FIXES.get(harm.outcome, ""),
            severity=P3 if is_unused_action(*subject) else severity_of(harm),
        )
