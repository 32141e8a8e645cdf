"""Decisions made on metadata that users write themselves."""

from collections.abc import Iterator

from checkyourself.database.bodies import functions_called
from checkyourself.database.catalog import SIGNED_IN, Catalog, Policy, Relation
from checkyourself.database.databases import Database
from checkyourself.database.meaning import entitlements, trusted_columns
from checkyourself.database.signup import metadata_copies
from checkyourself.database.sql.grammar import quoted
from checkyourself.database.sql.script import without_comments
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import project_check
from checkyourself.rules.database import wording
from checkyourself.rules.database.causes import by_function
from checkyourself.rules.database.outcomes import in_every_order
from checkyourself.rules.database.wording import with_code

TRUSTS_METADATA = Rule(
    id="rls-trusts-user-metadata",
    title="Access depends on metadata that the user can edit",
    severity=Severity.P1,
    surface="S05",
    risk="Users set their own `user_metadata` when they sign up, and can change it at any time. "
    "Whatever it grants, they can grant themselves.",
    fix="Keep the value in `app_metadata` or in a table that only server code writes.",
    verify="Sign up with `options: { data: { role: 'admin' } }`. The new user should have no "
    "more access than any other.",
    fires_on="A policy, or a function that it calls, reads `user_metadata`. A sign-up trigger "
    "copies a role, plan or organisation from it untested.",
    quiet_on="`app_metadata`. Names and avatars copied at sign-up. A role that is first tested "
    "against a list.",
    concept="Data that the client controls",
    rollback=wording.ROLLBACK,
)

_EDITABLE = Regex(r"(?i)\buser_metadata\b|\braw_user_meta_data\b")


@project_check(TRUSTS_METADATA)
def trusted_metadata(project: Project) -> Iterator[Finding]:
    return in_every_order(project, _trusted_metadata)


def _trusted_metadata(database: Database) -> Iterator[Finding]:
    catalog = database.catalog
    for table in catalog.relations.values():
        for policy in table.policies.values():
            if not {SIGNED_IN, "public"}.isdisjoint(policy.roles):
                yield from _in_policy(catalog, table, policy)
    yield from _at_signup(catalog)


def _in_policy(catalog: Catalog, table: Relation, policy: Policy) -> Iterator[Finding]:
    sql = f"{policy.using} {policy.check}"
    functions = functions_called(catalog, sql)
    helper = next((f for f in functions if _EDITABLE.search(without_comments(f.body))), None)
    if _EDITABLE.search(sql):
        parts = (("using", policy.using), ("with check", policy.check))
        clauses = " ".join(f"{word} ({_corrected(text)})" for word, text in parts if text)
        fix = with_code(
            "Have server code put the value in `app_metadata`, and test that instead.",
            f"alter policy {quoted(policy.name)} on {table.name.sql}",
            f"  {clauses};",
        )
        cause = policy.origin
    elif helper:
        fix = f"Have server code put the value in `app_metadata`, and read that in `{helper.name}`."
        cause = max(policy.origin, helper.origin)
    else:
        return
    finding = TRUSTS_METADATA.finding(
        cause.location,
        f"{table.identity} {policy.command}",
        title=f"Users can grant themselves access to `{table.name}` by editing their metadata",
        risk=f'The policy "{policy.name}" trusts `user_metadata`, which any user can set with '
        "`auth.updateUser()`.",
        fix=fix,
        place=table.name.sql,
        cause=f"`{helper.name}` reads `user_metadata`." if helper else "",
    )
    is_own = _EDITABLE.search(sql)
    flaw = "trusts metadata that users can edit"
    yield finding if is_own or not helper else by_function(finding, helper, flaw, fix)


def _corrected(condition: str) -> str:
    text = " ".join(condition.split()).replace("user_metadata", "app_metadata")
    return text.replace("raw_user_meta_data", "raw_app_meta_data")


def _at_signup(catalog: Catalog) -> Iterator[Finding]:
    copies = dict.fromkeys(metadata_copies(catalog))
    trusted = trusted_columns(catalog) if copies else {}
    for function, name, column in copies:
        table = catalog.relations.get(name)
        kinds = (
            {e.column.name: e.kind for e in entitlements(catalog, table, trusted)} if table else {}
        )
        if table and kinds.get(column) in ("role", "tenant", "plan", "credit"):
            # With no known values, a role may be a harmless choice such as buyer or seller.
            is_sure = kinds[column] != "role" or column in trusted.get(name, {})
            is_sure = is_sure or bool(catalog.values_of(table.columns[column]))
            yield TRUSTS_METADATA.finding(
                max(function.origin, table.columns[column].origin).location,
                f"{table.identity} sign-up {kinds[column]}",
                title=f"New users choose their own `{column}` in `{name}` when they sign up",
                severity=Severity.P1 if is_sure else Severity.P2,
                risk=f"`{function.name}` copies `{column}` from the sign-up request's metadata. "
                "Anyone can call sign-up directly, with any value.",
                fix=f"In `{function.name}`, give `{column}` a fixed starting value, or accept "
                "only the values that anyone may choose.",
                place=f"{name.sql} sign-up",
                members=[TRUSTS_METADATA.member(wording.column_key(table, column), column)],
            )
