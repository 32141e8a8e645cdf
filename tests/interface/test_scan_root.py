"""Over MCP, nothing outside the scan root is read."""

import os

import pytest

from checkyourself.commands._scan_root import enter_scan_root
from checkyourself.model.errors import UserError
from checkyourself.source.disk import project_snapshot
from tests.support.systems import needs_symlinks


@pytest.fixture
def enter(monkeypatch, env):
    """Enters a scan root as the server does, and undoes that afterwards."""
    monkeypatch.chdir(".")

    def enter(root):
        monkeypatch.setattr(os, "environ", env | {"CHECKYOURSELF_SCAN_ROOT": str(root)})
        return enter_scan_root()

    return enter


@pytest.fixture
def root(tmp_path):
    """An empty folder beside the repository, whose name is the start of the repository's."""
    (tmp_path / "re").mkdir()
    return tmp_path / "re"


def is_refused(confine, path):
    try:
        confine(path, [])
    except UserError as error:
        assert error.code == "outside-scan-root"
        return True
    return False


def test_paths_that_leave_are_refused(enter, root, repo):
    (root / "app").mkdir()
    needs_symlinks()
    (root / "out").symlink_to(repo.path)
    (root / "in").symlink_to(root / "app")
    confine = enter(root)
    for path in ("..", "../repo", repo.path, "out", "out/..", "app/../../repo", "../absent"):
        assert is_refused(confine, path), path
    for path in ("app", "in", root / "app", "../re/app"):
        assert confine(path, []) == root.resolve() / "app"


@pytest.mark.parametrize("way", ["link", "file", "objects", "alternates", "another's work tree"])
def test_git_pointers_to_another_repository_are_refused(enter, root, repo, way):
    if way == "link":
        needs_symlinks()
        (root / ".git").symlink_to(repo.path / ".git")
    elif way == "file":
        (root / ".git").write_text(f"gitdir: {repo.path}/.git\n")
    elif way == "objects":
        repo.git("clone", ".", root)
        (root / ".git/objects").rename(root / "unused")
        needs_symlinks()
        (root / ".git/objects").symlink_to(repo.path / ".git/objects")
    elif way == "alternates":
        repo.git("clone", "--shared", ".", root)
    else:
        repo.git("worktree", "add", "../other")
        (root / ".git").write_text(f"gitdir: {repo.path}/.git/worktrees/other\n")
    assert is_refused(enter(root), ".")


def test_a_linked_work_tree_may_read_its_own_store(enter, root, repo):
    repo.git("worktree", "add", root)
    assert not is_refused(enter(root), ".")


def test_a_submodule_may_read_its_own_store(enter, root, repo):
    repo.git("clone", ".", root)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", root, "vendor")
    assert not is_refused(enter(repo.path / "vendor"), ".")


def test_the_repository_above_the_root_is_not_read(enter, repo):
    repo.commit({"app/index.js": "", "private/keys.js": ""})
    notes = []
    folder = enter(repo.path / "app")(".", notes)
    assert list(project_snapshot(folder).files) == ["index.js"]
    assert f"set CHECKYOURSELF_SCAN_ROOT to {repo.path.resolve()}" in notes[0]


def test_a_root_that_is_no_folder_stops_the_server(enter, root):
    with pytest.raises(UserError, match="not a folder"):
        enter(root / "absent")
