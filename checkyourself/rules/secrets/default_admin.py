"""Admins whose password is in the repository."""

from collections.abc import Iterator

from checkyourself.access.harms.fixed_codes import fixed_codes
from checkyourself.access.seeds import ADMIN_WORDS, SEED_WORDS, SeededAdmin, seeded_admins
from checkyourself.access.shown_passwords import PASSWORD_FIELDS, shown_passwords
from checkyourself.access.written_passwords import PASSWORD_WORDS, accepted_passwords
from checkyourself.database.files import SQL, sql_folders
from checkyourself.database.seeds import seeded_accounts
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE, TEMPLATE
from checkyourself.rules.checks import file_check
from checkyourself.rules.handlers.report import Subject, handler_check

DEFAULT_ADMIN = Rule(
    id="default-admin-password",
    title="An admin's password is written in the code",
    severity=Severity.P0,
    surface="S05",
    risk="Every deployment gets this account with this password. Anyone who has seen the "
    "repository, or who tries the usual ones, signs in as an admin.",
    fix="Read the password from the environment with no default, or draw a random one and show it "
    "once. Change the password of the account that already exists.",
    verify="Try the old password on the deployed site. It should be refused.",
    fires_on="Code or a migration that creates an admin with a literal password, a sign-in that "
    "compares a password or a one-time code with a literal, and a page that shows an admin's. One "
    "password for every new account is P1. So is one in a list of admins and others, in a script, "
    "as a setting's fallback, or as a "
    "hash. It is P2 as a script's fallback, in a script for demos or one that tests for "
    "production, and where the account must change it.",
    quiet_on="Tests, `supabase/seed.sql`, code that runs only in development, demo users, and "
    "passwords from a setting with no default or from a generator.",
    concept="No default credentials",
    rollback="Never restore the old password: it stays in the repository's history.",
    secret=True,
)


def _finding(location: Location, password: str, title: str, severity: Severity) -> Finding:
    return DEFAULT_ADMIN.finding(
        location,
        "admin",
        title=title,
        severity=severity,
        root=DEFAULT_ADMIN.finding(
            None, "several", title="Admins' passwords are written in the code"
        ),
        memory_key=hash(password),
        hides=[password.encode()],
    )


def _severity(admin: SeededAdmin) -> Severity:
    if admin.is_temporary or (admin.is_script and admin.is_fallback):
        return Severity.P2
    is_lesser = admin.is_script or admin.is_fallback or admin.is_shared or admin.is_mixed
    return Severity.P1 if is_lesser else Severity.P0


@file_check(DEFAULT_ADMIN, suffixes=CODE, keywords=SEED_WORDS)
def in_code(project: Project, path: str) -> Iterator[Finding]:
    for admin in seeded_admins(project, path):
        who = "A script" if admin.is_script else "The app"
        verb = "falls back to one" if admin.is_fallback else "is"
        whom = "an account" if admin.is_mixed else "an admin"
        title = f"{who} creates {whom} whose password {verb} written in the code"
        if admin.is_shared:
            title = "New accounts all get one password, which is written in the code"
        yield _finding(admin.location, admin.password, title, _severity(admin))


@file_check(DEFAULT_ADMIN, suffixes=SQL, keywords=ADMIN_WORDS)
def in_sql(project: Project, path: str) -> Iterator[Finding]:
    folder = next((folder for folder in sql_folders(project) if path in folder.files), None)
    for account in seeded_accounts(project, path) if folder else ():
        what = "whose password's hash" if account.is_hash else "whose password"
        is_certain = folder and folder.migrations and not account.is_hash
        title = f"SQL adds an admin to `{account.table}` {what} is written in it"
        yield _finding(
            account.location, account.password, title, Severity.P0 if is_certain else Severity.P1
        )


@file_check(DEFAULT_ADMIN, suffixes=CODE, keywords=PASSWORD_WORDS)
def at_sign_in(project: Project, path: str) -> Iterator[Finding]:
    for location, password in accepted_passwords(project, path):
        title = "A sign-in accepts a password that is written in the code"
        yield _finding(location, password, title, Severity.P0)


@file_check(DEFAULT_ADMIN, suffixes=(*CODE, *TEMPLATE), keywords=PASSWORD_FIELDS)
def on_page(project: Project, path: str) -> Iterator[Finding]:
    for location, password, given in list(shown_passwords(project, path))[:1]:
        found = _finding(
            location, password, "The sign-in page shows an admin's password", Severity.P0
        )
        yield found._replace(evidence=(str(location), f"{given} gives it to an account"))


@handler_check(DEFAULT_ADMIN)
def for_everyone(subject: Subject) -> Iterator[Finding]:
    for effect, value in list(fixed_codes(*subject))[:1]:
        title = f"{subject.name} has one code or password for every account, written in the code"
        yield _finding(subject.locate(effect.site), value, title, Severity.P0)
