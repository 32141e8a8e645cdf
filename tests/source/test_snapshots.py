import json
import os
import shutil
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from checkyourself.model.config import Config
from checkyourself.model.errors import UserError
from checkyourself.project.facts import Project
from checkyourself.source import snapshot as limits
from checkyourself.source.disk import folder_snapshot, project_snapshot, work_tree_snapshot
from checkyourself.source.objects import commit_snapshot, index_snapshot
from checkyourself.source.repository import require_repository
from tests.support.projects import project_of
from tests.support.repos import COMMAND
from tests.support.systems import needs_symlinks

PNG = b"\x89PNG\r\n\x1a\n\0\0" + b"x" * 2**21


def texts(snapshot):
    with closing(snapshot):
        project = Project(snapshot, Config())
        return {path: project.text(path) for path in project.paths}


def test_every_kind_of_snapshot_gives_the_same_text(repo):
    many = {f"src/{n}.txt": f"{n}\n" for n in range(40)}
    saved = {"a.txt": "é\r\nb\rc".encode("utf-16"), "big.png": PNG, "empty": "", "z": b"\xe9\n"}
    commit = repo.commit(many | saved)
    repository = require_repository(repo.path, repo.env)
    work_tree = work_tree_snapshot(repository)
    work_tree.identify("sha1")

    assert work_tree.files == index_snapshot(repository).files
    expected = texts(work_tree)
    assert (expected["a.txt"], expected["big.png"]) == ("é\nb\nc".encode(), b"")
    assert texts(folder_snapshot(repo.path)) == expected
    assert texts(index_snapshot(repository)) == expected
    repo.write(dict.fromkeys(many | saved, "Edited since"))
    assert texts(commit_snapshot(repository, commit)) == expected


def test_a_subfolder_can_read_the_rest_of_its_repository(repo):
    repo.commit({"apps/web/a.ts": "a", "packages/b.ts": "b"})

    project = Project(project_snapshot(repo.path / "apps/web"), Config())

    assert project.paths == ("a.ts",)
    assert project.text("../../packages/b.ts") == b"b"


def test_a_folder_that_its_repository_ignores_is_read_as_a_plain_one(repo):
    repo.write({".gitignore": "tmp/\n", "tmp/a.py": "", "tmp/node_modules/b.js": ""})

    assert list(project_snapshot(repo.path / "tmp").files) == ["a.py"]


def test_text_over_the_limit_is_refused_and_an_image_is_not(repo, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 2**20)
    repo.write({"big.png": PNG, "big.csv": "x" * 2**21})
    project = Project(folder_snapshot(repo.path), Config())

    assert project.text("big.png") == b""
    with pytest.raises(UserError, match="exclude"):
        project.text("big.csv")


PATHS = [
    "a.py",
    "b.txt",
    ".env",
    "x/a.py",
    "x/.env.local",
    "x/y/b.txt",
    "y/x/a.py",
    "y/c d",
    "[id]/a",
]
PATTERNS = ["*.py", "/a.py", "x", "x/", "/x", "x/*", "x/**", "**/y", "x/**/b.txt", ".env*", "?.t*"]
PATTERNS += ["[ab].*", "y/", "a.py/", "c d", "# x", "*", "*/", r"\[id\]", "[^a].*"]
lines = st.lists(st.tuples(st.sampled_from(["", "", "!"]), st.sampled_from(PATTERNS)), max_size=4)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(lines)
def test_patterns_mean_what_they_mean_to_git(repo, lines):
    patterns = tuple(map("".join, lines))
    repo.write(dict.fromkeys(PATHS, "") | {".gitignore": "\n".join(patterns)})
    kept = set(repo.git("ls-files", "--others", "--exclude-standard").split("\n")) & set(PATHS)

    assert set(folder_snapshot(repo.path).files) & set(PATHS) == kept
    assert set(project_of(dict.fromkeys(PATHS, ""), exclude=patterns).paths) == kept


def test_every_kind_of_snapshot_lists_submodules_and_symlinks(repo):
    first = repo.commit({"a.ts": ""})
    (repo.path / "theme").mkdir()
    needs_symlinks()
    (repo.path / "b.ts").symlink_to("a.ts")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{first},theme")
    commit = repo.commit({})
    repository = require_repository(repo.path, repo.env)
    snapshot = work_tree_snapshot(repository)

    assert snapshot.links["theme"] == ("submodule", first)
    assert snapshot.links == index_snapshot(repository).links
    assert snapshot.links == commit_snapshot(repository, commit).links
    assert {file.path for file in Project(snapshot, Config()).unread()} == {"theme", "b.ts"}
    assert Project(snapshot, Config(exclude=("theme", "b.ts"))).unread() == []


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_folder_that_cannot_be_opened_is_listed(repo):
    repo.commit({"a.ts": ""})
    repo.write({"new/it's shut/b.ts": ""})
    (repo.path / "new/it's shut").chmod(0)
    # Root opens any folder until it gives that right up.
    plain = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)
    if plain and (not shutil.which("setpriv") or repo.run(*plain, "true").returncode):
        pytest.skip("root cannot give up its rights here")

    done = repo.run(*plain, *COMMAND, "scan", "--format", "json")
    (repo.path / "new/it's shut").chmod(0o700)

    assert [file["path"] for file in json.loads(done.stdout)["skipped"]] == ["new/it's shut/"]
