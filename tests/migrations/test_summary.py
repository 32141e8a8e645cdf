"""The migrations to run, and their risks."""

from checkyourself.database.migrations.summary import ToRun, migrations_to_run
from tests.support.projects import change_of

FIRST, SECOND, THIRD = (f"supabase/migrations/{n}_step.sql" for n in (1, 2, 3))
BASE = {FIRST: "create table notes (id int, title text, colour text);", "app.js": "run()"}


def test_each_new_migration_is_listed_in_order_with_its_risks():
    head = BASE | {
        THIRD: "create table tags (id int not null); create index on tags (id);",
        SECOND: "alter table notes drop colour, add folder text not null;"
        "alter table notes rename title to heading; create index on notes (id);",
    }

    assert migrations_to_run(change_of(BASE, head)) == [
        ToRun(
            SECOND,
            "Supabase",
            (
                "drops `notes.colour`",
                "renames `notes.title` to `heading`",
                "requires `notes.folder`, with no default",
                "locks `notes` to build an index",
            ),
        ),
        ToRun(THIRD, "Supabase", ()),
    ]


def test_a_moved_folder_has_nothing_to_run():
    assert migrations_to_run(change_of(BASE, {f"web/{p}": text for p, text in BASE.items()})) == []
