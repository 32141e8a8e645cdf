"""How a server keeps its users' passwords."""

from collections.abc import Iterator

from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.passwords import weak_passwords
from checkyourself.access.sites import first_line
from checkyourself.database.schema.model import table_key
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check

WEAK_PASSWORD = Rule(
    id="password-stored-weakly",
    title="Passwords are stored as typed, or with a fast hash",
    severity=Severity.P0,
    surface="S05",
    risk="Whoever gets a copy of the table reads the passwords, or tries billions a second against "
    "a fast hash. People use the same ones for their mail and their bank.",
    fix="Hash them with Argon2, scrypt or bcrypt, and test them with that library's own call. Hash "
    "the stored ones again, or have everyone reset theirs.",
    verify="Sign up twice with one password. The two stored values should differ, and start with "
    "the name of a slow hash, such as `$argon2` or `$2b`.",
    fires_on="An account's password that is looked up or compared as it was typed, or stored so in "
    "an app that hashes nothing (P0). One that passes only through MD5, SHA or Base64, with or "
    "without a salt (P1). It is reported once for each table.",
    quiet_on="bcrypt, scrypt, Argon2 and PBKDF2, also after a fast hash or in a model's hook, and "
    "fast hashes of tokens.",
    concept="slow password hashes",
)


@project_check(WEAK_PASSWORD, derived=True)
def stored_passwords(project: Project) -> Iterator[Finding]:
    places: dict[tuple[str, bool], dict[Location, str]] = {}
    names: dict[str, str] = {}
    for handler in all_handlers(project):
        for effect, table, is_plain in weak_passwords(project, handler):
            names.setdefault(table_key(table), table)
            found = places.setdefault((table_key(table), is_plain), {})
            found.setdefault(first_line(project, effect.site), handler.label)
    for (table, is_plain), found in places.items():
        how = "as they were typed" if is_plain else "with a fast hash"
        yield WEAK_PASSWORD.finding(
            next(iter(found)),
            f"{table} {how}",
            title=f"Passwords in `{names[table]}` are stored {how}",
            severity=Severity.P0 if is_plain else Severity.P1,
            evidence=[f"{place} {label}" for place, label in found.items()],
        )
