"""What a whole gate makes of migrations against code."""

import pytest

from checkyourself.database.histories import histories
from checkyourself.database.schema.tables import schema_of
from checkyourself.engine.checking import run_change_checks
from checkyourself.rules.catalogue import all_rules
from tests.support.projects import change_of, findings_between, findings_in

FIRST, SECOND, THIRD = (f"supabase/migrations/2026010{n}000000_step.sql" for n in (1, 2, 3))
NOTES = """create table notes (id uuid primary key, user_id uuid references auth.users,
  title text, colour text);
alter table notes enable row level security;
create policy own on notes using (auth.uid() = user_id);
"""
APP = {
    "package.json": '{"dependencies": {"@supabase/supabase-js": "2"}}',
    "src/notes.ts": 'export const list = () => db.from("notes").select("id, title");\n',
    FIRST: NOTES,
}
OPEN = "create policy everyone on notes for update using (true);\n"
RULES = {id for id, rule in all_rules().items() if rule.of_change and rule.surface == "S06"}


def gate(repo, base, change):
    repo.commit(base)
    repo.change(change)
    return repo.json("gate", "--base", "main")


def rules_of(result, part):
    return sorted(finding["rule"] for finding in result["diff"][part])


@pytest.mark.parametrize(
    ("sql", "verdict", "rule"),
    [
        ("alter table notes drop column title;", "block", "removed-but-still-used"),
        ("drop table notes;", "block", "removed-but-still-used"),
        (
            "alter table notes add column folder text not null;",
            "block",
            "migration-required-column",
        ),
        ("alter table notes drop column colour;", "pass", "migration-destructive"),
        (
            "alter table notes drop column colour, add column color text not null;",
            "block",
            "migration-rename-loses-data",
        ),
        ("create index on notes (user_id);", "pass", "migration-locks-table"),
    ],
)
def test_each_risk_is_one_finding(repo, sql, verdict, rule):
    result = gate(repo, APP, {SECOND: sql})

    assert (result["verdict"], rules_of(result, "added")) == (verdict, [rule])


@pytest.mark.parametrize(
    "change",
    [
        {SECOND: None},
        {SECOND: OPEN.replace("true", "auth.uid() = user_id")},
        {FIRST: None, SECOND: None, THIRD: NOTES},
    ],
    ids=["deleted", "edited", "squashed away"],
)
def test_rewriting_an_applied_migration_fixes_nothing(repo, change):
    result = gate(repo, APP | {SECOND: OPEN}, change)

    assert (result["verdict"], rules_of(result, "resolved")) == ("pass", [])
    assert set(rules_of(result, "added")) == {"migration-edited"}
    assert result["diff"]["new_counts"]["P0"] == result["diff"]["old_counts"]["P0"] == 1


def test_nor_does_editing_another_migration_than_the_findings(repo):
    base = {FIRST: "create table tags (id int);\n", SECOND: "select 1;\n"}
    result = gate(repo, base, {SECOND: "alter table tags enable row level security;\n"})

    assert rules_of(result, "resolved") == []


def test_a_new_migration_beside_the_edit_is_a_fix(repo):
    change = {SECOND: None, THIRD: "drop policy if exists everyone on notes;"}

    assert rules_of(gate(repo, APP | {SECOND: OPEN}, change), "resolved") == [
        "rls-write-always-true"
    ]


def test_the_summary_of_a_deleted_migration_claims_no_fix(repo):
    repo.commit(APP | {SECOND: OPEN})
    repo.change({SECOND: None})

    page = repo.cli("gate", "--base", "main", "--format", "markdown").stdout

    assert "a deployed database keeps what it did" in page
    assert "Fixed by this change" not in page
    assert "ightened" not in page


def test_a_scan_says_nothing_of_a_drop_that_is_merged():
    assert findings_in(APP | {SECOND: "alter table notes drop column colour;"}, *RULES) == []


@pytest.mark.parametrize(
    ("path", "text", "subject"),
    [
        ("db/migrations/2_a.sql", "alter table app.Notes drop column Colour;", "notes colour"),
        ("prisma/migrations/2_a/migration.sql", 'DROP TABLE "Tag";', "Tag "),
        (
            "shop/migrations/0002_a.py",
            "class Migration(migrations.Migration):\n"
            "    operations = [migrations.RemoveField('order', 'buyer')]",
            "order buyer",
        ),
    ],
)
def test_a_drop_keeps_the_fingerprint_that_waivers_hold(path, text, subject):
    rule = all_rules()["migration-destructive"]

    (found,) = findings_between({}, {path: text}, rule.id)

    assert found.fingerprint == rule.finding(None, subject).fingerprint


def test_a_change_to_no_migration_and_no_model_reads_neither():
    change = change_of(APP, APP | {"src/notes.ts": "export const list = () => [];"})

    assert run_change_checks([change], RULES) == []
    asked = {key[0] for side in (change.base, change.head) for key in side.entries}
    assert asked.isdisjoint({histories.__wrapped__, schema_of.__wrapped__})
