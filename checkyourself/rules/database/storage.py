"""Storage policies that do not ask whose file it is."""

from collections.abc import Iterator, Sequence
from functools import partial

from checkyourself.access.remedies.intent import Usage
from checkyourself.access.remedies.policies import close_policy
from checkyourself.database.buckets import buckets_named
from checkyourself.database.catalog import ANON, CLIENTS, STORAGE_OBJECTS, Catalog, Policy
from checkyourself.database.databases import Database
from checkyourself.database.reach import existing_rows, is_granted, served, through
from checkyourself.database.replay.doubts import may_be_changed
from checkyourself.database.sharing import is_shared_workspace
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import listed
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.database import wording
from checkyourself.rules.database.outcomes import in_every_order
from checkyourself.rules.database.wording import in_code, who
from checkyourself.vocabulary.tables import is_public_files

STORAGE_OPEN = Rule(
    id="storage-policy-open",
    title="Anyone can overwrite or delete a bucket's files",
    severity=Severity.P1,
    surface="S07",
    risk="The policy tests the bucket and not whose file it is, so one user can replace, delete "
    "or read the files of all the others.",
    fix="Keep each user's files in a folder named after their id, and test that folder.",
    verify="As a new user, overwrite and delete another user's file. Both should fail.",
    fires_on="A policy on `storage.objects` that lets any visitor or signed-in user overwrite or "
    "delete files, or read a private bucket. Uploads by visitors alone are P2, as is reading "
    "the files of public rows by the policy of a public bucket. A public bucket that is named "
    "for private papers, or that has a policy for its files' owners or buyers alone.",
    quiet_on="Owner-folder and role policies, reading a public bucket of pictures, and "
    "uploads by signed-in users.",
    concept="Ownership of stored files",
    rollback=wording.ROLLBACK,
)

_VERBS = {"select": "read", "insert": "upload", "update": "overwrite", "delete": "delete"}


@project_check(STORAGE_OPEN)
def open_buckets(project: Project) -> Iterator[Finding]:
    return in_every_order(project, partial(_open_buckets, project))


def _open_buckets(project: Project, database: Database) -> Iterator[Finding]:
    objects = database.catalog.relations.get(STORAGE_OBJECTS)
    is_shared = bool(objects and objects.policies) and is_shared_workspace(database)
    for policy in objects.policies.values() if objects else ():
        graver: list[Finding] = []
        for role in CLIENTS:
            if commands := _harmful_commands(database.catalog, policy, role):
                finding = _finding(project, database, policy, role, commands, is_shared)
                graver += [finding] if all(finding.severity < f.severity for f in graver) else []
        yield from graver


def _harmful_commands(catalog: Catalog, policy: Policy, role: str) -> list[str]:
    objects = catalog.relations[STORAGE_OBJECTS]
    named = [
        catalog.buckets.get(name) for name in buckets_named(policy)
    ] or catalog.buckets.values()
    is_private = "public" not in policy.name.lower() and any(
        bucket and not bucket.public and not is_public_files(bucket.name) for bucket in named
    )
    harmful = {"select": is_private, "insert": role == ANON, "update": True, "delete": True}
    return [
        command
        for command in _VERBS
        if harmful[command]
        for ways in [through(catalog, objects, policy, role, command)]
        if any(
            way.needs_no_identity and (command != "select" or way.tested <= {"bucket_id"})
            for way in ways
        )
    ]


def _seem_published(database: Database, buckets: Sequence[str], role: str) -> bool:
    """They are listed with a public one, and the others are named for rows that the role reads."""
    known = database.catalog.buckets
    others = {
        name
        for name in buckets
        if not is_public_files(name) and not (name in known and known[name].public)
    }
    readable = {
        relation.name.name
        for relation in served(database)
        if is_granted(database, relation, role, "select")
        if (relation.kind == "view" and not relation.invoker)
        or any(
            way.needs_no_identity and not way.tested
            for way in existing_rows(database.catalog, relation, role, "select")
        )
    }
    return len(others) < len(buckets) and others <= readable


def _finding(
    project: Project,
    database: Database,
    policy: Policy,
    role: str,
    commands: list[str],
    is_shared: bool,
) -> Finding:
    catalog, buckets = database.catalog, buckets_named(policy)
    objects = catalog.relations[STORAGE_OBJECTS]
    where = in_code(buckets) or "every bucket"
    can = listed([_VERBS[command] for command in commands])
    is_team = role != ANON and (is_shared or not database.settings.open_signup)
    is_meant = commands == ["select"] and _seem_published(database, buckets, role)
    severity = Severity.P2 if commands == ["insert"] or is_team or is_meant else Severity.P1
    subject = f"{' '.join(buckets)} {' '.join(commands)}"
    return STORAGE_OPEN.finding(
        policy.origin.location,
        f"{subject} {role}",
        title=f"{who(role)} can {can} any file in {where}",
        severity=wording.unless(
            may_be_changed(catalog, objects, policy.name, policy.origin), severity
        ),
        risk=f'The policy "{policy.name}" does not test whose file it is, so {who(role).lower()} '
        f"can {can} any file in {where}.",
        fix=close_policy(Usage(project, catalog, objects, buckets), policy, role, commands),
        place=subject,
        members=(
            member._replace(name=f"{member.name} in {bucket}")
            for bucket in buckets or ["every bucket"]
            for member in wording.actions(STORAGE_OPEN, bucket, role, commands)
        ),
    )
