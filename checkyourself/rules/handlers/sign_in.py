"""Ways past a sign-in."""

from collections.abc import Iterator

from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.promotions import admins_by_address, ranks_by_address
from checkyourself.access.harms.providers import borrowed_tokens, prepared_accounts
from checkyourself.access.harms.sign_in import (
    injected_operators,
    injected_scripts,
    linked_by_address,
    unproven_sessions,
)
from checkyourself.access.harms.unset import unset_passwords
from checkyourself.access.linking import links_by_address
from checkyourself.access.next_auth import NEXT_AUTH, idle_authorisers
from checkyourself.access.sign_ups import confirms_addresses, lets_anyone_sign_up
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import SCRIPT
from checkyourself.rules.checks import file_check, project_check
from checkyourself.rules.handlers.outcomes import outcome_of, severity_of, worst_of
from checkyourself.rules.handlers.report import Hit, Subject, handler_check, reach
from checkyourself.rules.handlers.takeover import open_to_anyone

NO_PROOF = Rule(
    id="sign-in-without-proof",
    title="Anyone can sign in by naming an account",
    severity=Severity.P0,
    surface="S05",
    risk="The handler finds the account by an address or an id from the request, and signs the "
    "caller in as it. Whatever the browser checked before, a script can skip.",
    fix="Test a password or a one-time code first. For a provider's sign-in, send its token, "
    "verify that on the server, and take the address from it.",
    verify="Post another user's address with nothing else. It should answer 401.",
    fires_on="A session, or a signed token in the response, for an account that is looked up by a "
    "request value, with nothing tested on the way. A NextAuth `authorize` that uses only the "
    "address. It is P1 for a Google or Facebook token whose audience is never tested, and "
    "P2 for a password that is compared with a setting which may be missing.",
    quiet_on="A password, code or token that is tested, a call to another server, a new account, "
    "and a token that is only mailed.",
    concept="proving identity on the server",
)
OPERATOR = Rule(
    id="query-operator-injection",
    title="A request can put a query operator in place of a secret",
    severity=Severity.P0,
    surface="S09",
    risk="JSON can hold an object where you expect text, and Prisma and MongoDB read it as a "
    'filter. `{"not": ""}` or `{"$ne": null}` matches anyone\'s token.',
    fix="Refuse the request unless the value is a string that is not empty, with `typeof` or a "
    "schema, before the query.",
    verify='Send `{"not": ""}` or `{"$ne": null}` as the value. It should answer 400.',
    fires_on="A value of a JSON body that is matched as it came against a token, a code or a "
    "password, in a Prisma or MongoDB query that takes operators. It is P2 where that gives no "
    "session or password, and for the address in a MongoDB sign-in. Also request text in "
    "MongoDB's `$where`, which is P1 behind a sign-in, and an address that picks a Mongoose "
    "account and is then mailed its reset (P1).",
    quiet_on="`typeof`, `String()`, a string method, a hash or a schema first. Form data, "
    "`findUnique`, SQL, and packages that strip operators.",
    concept="validating the type of input",
)
UNVERIFIED_EMAIL = Rule(
    id="email-unverified-grants-rights",
    title="An address that nobody confirmed grants rights",
    severity=Severity.P0,
    surface="S05",
    risk="Anyone can type any address into a sign-up form. Here the address alone makes them an "
    "admin, or the owner of another account.",
    fix="Keep the role in a column that only the server sets. Where an address must decide, first "
    "confirm it with a mailed link, or test the token's `email_verified`.",
    verify="Sign up with such an address that you do not own. You should get no more than any "
    "user.",
    fires_on="In an app with its own sign-up and no confirmation: a role that is given by the "
    "address's domain (P0) or to a listed address (P1), and an admin check by address (P1). Also a "
    "Firebase token whose address picks a password account without `email_verified`, and a "
    "provider's sign-in that joins an unconfirmed account and leaves its password (P1).",
    quiet_on="Addresses that a provider or a mailed link has confirmed, and roles in a column.",
    concept="confirming an address before trusting it",
)


@handler_check(NO_PROOF)
def unproven(subject: Subject) -> Iterator[Finding]:
    note = "signs the caller in, and nothing has shown that the account is theirs"
    return open_to_anyone(subject, NO_PROOF, unproven_sessions(*subject), note)


@handler_check(NO_PROOF)
def unbound_tokens(subject: Subject) -> Iterator[Finding]:
    note = "signs the caller in, and nothing has asked which app their token is for"
    for finding in open_to_anyone(subject, NO_PROOF, borrowed_tokens(*subject), note):
        yield finding._replace(
            risk="Any other site where a user signs in with this provider holds such a token, and "
            "can use it to get into their account here.",
            fix="Verify an ID token with your client id as its audience, or exchange a code on "
            "the server. For an access token, compare its `aud` with your client id.",
        )


@handler_check(NO_PROOF)
def empty_requests(subject: Subject) -> Iterator[Finding]:
    for test, name in list(unset_passwords(*subject))[:1]:
        yield subject.finding(
            NO_PROOF,
            test,
            f"signs in a request with no password, wherever `{name}` is not set",
            "`undefined` equals `undefined` here",
            subject=(f"unset {name}",),
            severity=Severity.P2,
            fix=f"Stop at start-up if `{name}` is missing, and refuse an empty password.",
        )


@file_check(NO_PROOF, suffixes=SCRIPT, keywords=NEXT_AUTH)
def unproven_credentials(project: Project, path: str) -> Iterator[Finding]:
    for location in idle_authorisers(project, path):
        yield NO_PROOF.finding(
            location, "authorize", title="`authorize` signs anyone in with any password"
        )


@handler_check(OPERATOR)
def operators(subject: Subject) -> Iterator[Finding]:
    note = "the value goes into the filter as it came, and may be an object"
    yield from open_to_anyone(subject, OPERATOR, injected_operators(*subject), note)
    if found := list(injected_scripts(subject.handler)):
        harm = worst_of(found)
        yield subject.finding(
            OPERATOR,
            harm.effect,
            f"lets the caller {outcome_of(harm)}",
            f"`{harm.sent}` from the request becomes part of `$where`",
            subject=(reach(harm.effect),),
            hits=map(Hit.of, found),
            severity=severity_of(harm),
            fix="Replace `$where` with ordinary filters, whose values are data and never code.",
        )


@handler_check(UNVERIFIED_EMAIL)
def addresses(subject: Subject) -> Iterator[Finding]:
    found = (
        *ranks_by_address(*subject),
        *linked_by_address(*subject),
        *prepared_accounts(*subject),
    )
    note = "the address decides this, and nothing has confirmed it"
    return open_to_anyone(subject, UNVERIFIED_EMAIL, found, note)


@project_check(UNVERIFIED_EMAIL, derived=True)
def admin_addresses(project: Project) -> Iterator[Finding]:
    members = [
        UNVERIFIED_EMAIL.member(
            handler.label, handler.label, Subject(project, handler).locate(place.site)
        )
        for handler in all_handlers(project)
        for place in admins_by_address(project, handler)[:1]
    ]
    if members:
        yield UNVERIFIED_EMAIL.finding(
            members[0].location,
            "admins by address",
            title="Admins are told by their address, and sign-up confirms none",
            severity=Severity.P1,
            evidence=[f"{member.location} {member.name} goes by the address" for member in members],
            members=members,
        )


@project_check(UNVERIFIED_EMAIL, derived=True)
def linked_accounts(project: Project) -> Iterator[Finding]:
    places = links_by_address(project)
    if places and lets_anyone_sign_up(project) and not confirms_addresses(project):
        yield UNVERIFIED_EMAIL.finding(
            places[0],
            "linked by address",
            title="A provider's sign-in joins an account that anyone may have made first",
            severity=Severity.P1,
            risk="Sign-up confirms no address. Whoever registers another's first keeps a password "
            "to the account that its owner later uses.",
            fix="Confirm the address at sign-up. Until it is, remove the password and end the "
            "sessions of an account that a provider's sign-in joins.",
            evidence=map(str, places),
        )
