"""A server's memory saves work, and never changes a result."""

import os

import pytest

from checkyourself.engine.gate import GateOptions, gate
from checkyourself.engine.memory import opened, remembering
from checkyourself.engine.scan import scan
from checkyourself.project.facts import fact
from checkyourself.source.comparison import against
from checkyourself.source.repository import require_repository
from tests.support.notes import OPEN_TABLE, ROUTES, notes_app, route

CONFIG = ".checkyourself.yml"
computed = []


@fact
def size(project, path):
    computed.append(path)
    return len(project.text(path))


def sizes(folder, *paths):
    """The sizes, and which of them had to be computed."""
    computed.clear()
    with opened(folder) as project:
        return [size(project, path) for path in paths], list(computed)


@pytest.mark.parametrize("where", ["repository", "plain folder"])
def test_only_what_an_edit_touches_is_computed_again(repo, tmp_path, where):
    folder = repo.path if where == "repository" else tmp_path / "home"
    for name in "ab":
        (folder / name).write_text("1")
    with remembering():
        assert sizes(folder, "a", "b") == ([1, 1], ["a", "b"])
        assert sizes(folder, "a", "b") == ([1, 1], [])
        (folder / "b").write_text("22")
        assert sizes(folder, "a", "b") == ([1, 2], ["b"])
        (folder / CONFIG).write_text("suppress: [{id: no-ci, reason: Elsewhere}]")
        assert sizes(folder, "a", "b") == ([1, 2], [])
        (folder / CONFIG).write_text("guards: [door]")
        assert sizes(folder, "a", "b") == ([1, 2], ["a", "b"])
    assert sizes(folder, "a") == ([1], ["a"])


def test_the_rest_of_a_monorepo_is_remembered_too(repo):
    repo.write({"app/a": "1", "lib/b": "1"})
    with remembering():
        sizes(repo.path / "app", "a", "../lib/b")
        repo.write({"app/a": "22"})
        assert sizes(repo.path / "app", "a", "../lib/b") == ([2, 1], ["a"])


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(repo):
    file = repo.path / "a"
    file.write_bytes(b"a\r\n")
    with remembering():
        sizes(repo.path, "a")
        status = file.stat()
        file.write_bytes(b"abc")
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
        assert sizes(repo.path, "a") == ([3], ["a"])


def test_what_was_read_during_an_edit_is_forgotten(repo):
    repo.write({"a": "1"})
    with remembering():
        with opened(repo.path) as project:
            repo.write({"a": "4444"})
            assert size(project, "a") == 4
        repo.write({"a": "1"})
        assert sizes(repo.path, "a")[0] == [1]


def test_each_scan_of_a_series_equals_a_fresh_one(repo):
    app = notes_app(route("/a/:id"), route("/b/:id", "door"))
    edits = [
        app | OPEN_TABLE,
        {ROUTES: notes_app(route("/a/:id", "door"), route("/b/:id"))[ROUTES]},
        {"src/base.js": app["src/base.js"].replace("return res.sendStatus(401)", "")},
        {CONFIG: "guards: [door]\nexclude: [supabase]\n"},
        {CONFIG: "suppress: [{id: handler-no-auth, reason: Public}]\n"},
        app,
    ]
    fresh = []
    for files in edits:
        repo.write(files)
        fresh.append(scan(repo.path))
    (repo.path / CONFIG).unlink()
    with remembering():
        for files, expected in zip(edits, fresh, strict=True):
            repo.write(files)
            assert scan(repo.path) == expected
    assert len({result.findings for result in fresh}) > 3


def test_a_gate_uses_the_memory_and_leaves_it_sound(repo):
    def judged():
        return gate(against(require_repository(repo.path), "HEAD", None), GateOptions())

    repo.commit(notes_app(route("/a/:id", "door"), route("/b/:id", "door")))
    repo.write(notes_app(route("/a/:id"), route("/b/:id", "door")))
    fresh = judged(), scan(repo.path)
    assert fresh[0].blocked
    with remembering():
        assert (judged(), scan(repo.path)) == fresh
        sizes(repo.path, ROUTES)
        assert judged() == fresh[0]
        assert sizes(repo.path, ROUTES)[1] == []


def test_a_row_lists_every_handler_that_its_sentence_only_counts(repo):
    routes = (route(f"/notes/{n}").replace(", async", ", wall, async") for n in range(7))
    repo.write(notes_app('import { wall } from "some-wall";\n', *routes))
    row = next(row for row in scan(repo.path).surfaces if row.id == "S05")
    assert "and 4 more" in " ".join(row.missing_evidence)
    assert sorted(row.to_review) == [f"DELETE /api/notes/{n}" for n in range(7)]
