"""Loosening access on purpose takes an ignore comment and its approval, once."""

import sys

import pytest

from checkyourself.engine.scan import scan
from checkyourself.model.config import WAIVER_LABEL
from tests.support.actions import Origin, run
from tests.support.gates import blocking, run_gate, run_hook
from tests.support.notes import ROUTES, notes_app, route

COMMENT = "// checkyourself: ignore[protection-removed] Members may delete notes now\n"
STRICT = notes_app(route("/notes/:id", "door", 'only("ADMIN")'))
LOOSE = notes_app(route("/notes/:id", "door"))
EXCUSED = notes_app(COMMENT, route("/notes/:id", "door"))


def rules_blocking(result):
    return [change.finding.rule for change in result.diff.regressions]


def test_with_no_comment_it_blocks_whoever_approves(repo):
    repo.commit(STRICT)
    repo.change(LOOSE)

    assert rules_blocking(run_gate(repo, trust_waivers=True)) == ["protection-removed"]


def test_the_comment_needs_approval_and_the_summary_still_tells(repo):
    repo.commit(STRICT)
    repo.change(EXCUSED)

    doubted, approved = run_gate(repo), run_gate(repo, trust_waivers=True)

    assert (blocking(doubted), blocking(approved)) == ([ROUTES], [])
    assert [(w.kind, w.target) for w in doubted.waivers_added] == [("inline", "protection-removed")]
    assert [change.shift for change in approved.access] == ["opened"]


def test_the_commit_hook_takes_the_comment(repo):
    repo.commit(STRICT)
    repo.write(EXCUSED)
    repo.git("add", "--all")

    assert not run_hook(repo).blocked


@pytest.mark.skipif(sys.platform != "linux", reason="GitHub runs a container action only on Linux")
def test_the_label_approves_it(tmp_path, env):
    origin = Origin.start(tmp_path, env)
    origin.commit(STRICT)
    origin.change(EXCUSED)
    given = {"action": "labeled", "label": {"name": WAIVER_LABEL}}

    assert run(origin, origin.pull_request()).verdict == "block"
    assert run(origin, origin.pull_request([WAIVER_LABEL], **given)).verdict == "pass"


def test_it_covers_only_its_own_entry_point(repo):
    repo.commit(notes_app(*(route(f"/{name}", "door", 'only("ADMIN")') for name in "ab")))
    repo.change(notes_app(COMMENT, route("/a", "door"), route("/b", "door")))

    [change] = run_gate(repo, trust_waivers=True).diff.regressions

    assert "/api/b" in change.finding.title


@pytest.mark.parametrize("approved", [False, True])
def test_the_next_change_cannot_use_it_again(repo, approved):
    repo.commit(EXCUSED)
    repo.change(notes_app(COMMENT, route("/notes/:id")))

    result = run_gate(repo, trust_waivers=approved)

    assert "protection-removed" in rules_blocking(result)
    assert result.waivers_added == ()


def test_the_next_change_may_give_a_reason_of_its_own(repo):
    repo.commit(notes_app(COMMENT, route("/notes/:id", "door", 'only("ADMIN")')))
    repo.change(notes_app(COMMENT.replace("Members", "Guests"), route("/notes/:id", "door")))

    assert run_gate(repo).blocked
    assert not run_gate(repo, trust_waivers=True).blocked


def test_once_merged_it_is_not_reported_as_unused(repo):
    repo.commit(EXCUSED)
    repo.change({"README.md": "# Notes\n"})

    assert not any(
        "protection-removed" in n for n in (*scan(repo.path).notes, *run_gate(repo).notes)
    )
    assert not run_gate(repo).blocked
