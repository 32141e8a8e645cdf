"""Checked fixes as review suggestions."""

import re

from tests.support.actions import run
from tests.support.fixes import FIRST
from tests.support.hub import Answer, Fault
from tests.support.notes import ROUTES, notes_app, route

GUARDED = notes_app(route("/notes/:id", "door"))
NEW = "supabase/migrations/20250102000000_notes.sql"
NOTES = "create table notes (id int, user_id uuid not null references auth.users);\n"


def take(origin, comment):
    """As GitHub's button does."""
    lines = (origin.path / comment["path"]).read_text().splitlines(keepends=True)
    code = re.search(r"(?s)```suggestion\n(.*)```", comment["body"])[1]
    lines[comment.get("start_line", comment["line"]) - 1 : comment["line"]] = [code]
    origin.commit({comment["path"]: "".join(lines)})


def test_a_removed_guard_is_suggested_once_on_the_branch_s_own_lines(origin, hub):
    origin.commit(GUARDED)
    tip = origin.change(notes_app(route("/notes/:id")))
    origin.git("switch", "main")
    origin.commit({ROUTES: "// Routes\n" * 5 + GUARDED[ROUTES]})
    origin.git("switch", "feature")

    for _ in range(2):
        assert run(origin, origin.pull_request(), hub).verdict == "block"
    [review], [comment] = hub.reviews, hub.review_comments
    assert (review["commit_id"], review["event"]) == (tip, "COMMENT")
    take(origin, comment)
    assert (origin.path / ROUTES).read_text() == GUARDED[ROUTES]


def test_sql_is_added_to_the_change_s_own_migration_and_never_to_an_old_one(origin, hub):
    origin.commit({FIRST: "create schema private;\n"})
    origin.change({NEW: NOTES + NOTES.replace("notes", "drafts")})
    assert run(origin, origin.pull_request(), hub).verdict == "block"
    [comment] = hub.review_comments
    take(origin, comment)
    assert run(origin, origin.pull_request(), hub).verdict == "pass"

    origin.commit({FIRST: "create schema private;\n" + NOTES.replace("notes", "cards")})
    assert run(origin, origin.pull_request(), hub).verdict == "block"
    assert len(hub.reviews) == 1


def test_a_refused_review_costs_a_notice_and_comment_false_makes_none(origin, hub):
    origin.change({NEW: NOTES})
    run(origin, origin.pull_request(), hub, comment="false")
    assert hub.count("/pulls/") == 0

    hub.faults.append(Fault("POST .*/reviews", Answer(422, {"message": "Validation Failed"})))
    step = run(origin, origin.pull_request(), hub)
    assert (step.verdict, len(hub.comments), hub.reviews) == ("block", 1, [])
    assert "Suggested fixes may be missing" in step.log
