"""Public buckets whose files are not meant for everyone."""

from collections.abc import Iterator

from checkyourself.database.buckets import buckets_named
from checkyourself.database.catalog import ANON, CLIENTS, SIGNED_IN, STORAGE_OBJECTS, Bucket, Policy
from checkyourself.database.databases import Database
from checkyourself.database.reach import through
from checkyourself.database.sql.expressions import expression
from checkyourself.model.finding import Finding, Severity
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.database.outcomes import in_every_order
from checkyourself.rules.database.storage import STORAGE_OPEN
from checkyourself.rules.database.wording import who, with_code
from checkyourself.vocabulary.money import is_admission, is_bought
from checkyourself.vocabulary.tables import is_paperwork, is_private_files, is_public_files


@project_check(STORAGE_OPEN)
def public_buckets(project: Project) -> Iterator[Finding]:
    return in_every_order(project, _public_buckets)


def _public_buckets(database: Database) -> Iterator[Finding]:
    for bucket in database.catalog.buckets.values():
        yield from _judged(database, bucket) if bucket.public else ()


def _sells(policy: Policy) -> bool:
    """It shows files to those who have a subscription or a purchase."""
    tables = (name.name for name in expression(policy.using).tables())
    return any(is_bought(table) or is_admission(table) for table in tables)


def _judged(database: Database, bucket: Bucket) -> Iterator[Finding]:
    """A read policy that asks whose file it is shows what its authors meant, and has no effect."""
    catalog, name = database.catalog, bucket.name
    objects = catalog.relations[STORAGE_OBJECTS]
    policies = [policy for policy in objects.policies.values() if name in buckets_named(policy)]
    ways = {
        (policy, role): through(catalog, objects, policy, role, "select")
        for role in CLIENTS
        for policy in policies
    }
    wide = [key for key, found in ways.items() if any(way.needs_no_identity for way in found)]
    narrow = [p for p in policies if p.command == "select" and (p, SIGNED_IN) not in wide]
    narrow = [policy for policy in narrow if ways[policy, SIGNED_IN]]
    if "public" in name or not (is_private_files(name) or (narrow and not is_public_files(name))):
        return
    is_grave = is_private_files(name) or is_paperwork(name) or wide or any(map(_sells, narrow))
    risk = "A public bucket serves each file to whoever has its address, for good, and asks no "
    risk += "policy."
    risk += f' So "{narrow[0].name}" protects nothing.' if narrow else ""
    risk += f' {who(wide[0][1])} can also list the files, by "{wide[0][0].name}".' if wide else ""
    cited = [*narrow[:1], *(policy for policy, _ in wide[:1])]
    can = "list and download" if wide and wide[0][1] == ANON else "download"
    yield STORAGE_OPEN.finding(
        bucket.origin.location,
        f"{name} public",
        title=f"Anyone can {can} the files in the public bucket `{name}`",
        severity=Severity.P1 if is_grave else Severity.P2,
        risk=risk,
        fix=with_code(
            "Use `createSignedUrl` in place of `getPublicUrl`, let only the right users read, "
            "and make the bucket private.",
            f"update storage.buckets set public = false where id = '{name}';",
        ),
        evidence=dict.fromkeys(map(str, (bucket.origin, *(policy.origin for policy in cited)))),
        place=f"{name} public",
    )
