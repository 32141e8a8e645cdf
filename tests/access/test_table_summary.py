"""The gate's lines about the rights on tables."""

import random

import pytest

from checkyourself.engine.access import access_changes
from tests.database.test_coverage import damaged
from tests.support.cases import FOLDER, read_cases
from tests.support.projects import change_of
from tests.support.teams import FIRST, SCHEMA, SECOND

BASE = {FIRST: f"{SCHEMA} create policy own on notes for select using (user_id = auth.uid());"}


def lines(migration):
    found = access_changes(change_of(BASE, BASE | {SECOND: migration}))
    return [f"{line.shift}: {line.subject} {line.detail}" for line in found]


@pytest.mark.parametrize(
    ("migration", "start", "words"),
    [
        ("alter policy own on notes using (true);", "opened: notes", "Now anyone can"),
        ("alter policy own on notes using (x.may(id));", "unconfirmed: notes", "`x.may(id)`"),
        ("create policy a on notes using (is_admin());", "added: notes", "`is_admin()`"),
        ("create table tags (id int);", "added: tags", "lets anyone read"),
        (
            "alter policy own on notes using (user_id = auth.uid() and is_admin());",
            "tightened: notes",
            "is_admin()",
        ),
        ("drop policy own on notes;", "tightened: notes", "no longer open"),
        ("drop table notes;", "removed: notes", "read"),
    ],
)
def test_one_line_for_each_table(migration, start, words):
    (line,) = lines(migration)
    assert line.startswith(start) and words in line


def test_nothing_is_said_of_a_rename_or_a_new_spelling():
    respelled = "alter policy own on memos using ((select auth.uid()) = user_id);"
    assert lines(f"alter table notes rename to memos; {respelled}") == []


def test_one_comment_opens_a_bucket_on_purpose(repo):
    own = "create policy f on storage.objects using (bucket_id = 'a' and owner = auth.uid());"
    repo.commit({FIRST: own})
    comment = "-- checkyourself: ignore[protection-removed] The team shares its files."
    repo.change({SECOND: f"{comment}\nalter policy f on storage.objects using (bucket_id = 'a');"})

    assert repo.json("gate", "--base", "main")["verdict"] == "block"
    assert repo.json("gate", "--base", "main", "--trust-waivers")["verdict"] == "pass"


def test_damaged_files_never_crash_the_comparison():
    rng = random.Random(7)
    for case in read_cases(FOLDER / "access" / "protection-removed.tables.md") * 3:
        head = {path: damaged(text, rng) for path, text in case.files.items()}
        change = change_of(case.base, head)
        places = (line.location for line in access_changes(change) if line.location)

        assert all(change.head.exists(place.path) for place in places)
