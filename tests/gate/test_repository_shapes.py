"""Settings and layouts that must not hide a change, and states in which the gate cannot run."""

import json
import shutil

import pytest

from tests.support.gates import blocking, run_gate, token_line
from tests.support.repos import Repo
from tests.support.systems import needs_symlinks


def test_attributes_and_settings_hide_nothing_and_run_nothing(repo, tmp_path):
    repo.commit({".gitattributes": "*.cfg -diff export-ignore filter=spy\n", "a.cfg": "x\n"})
    repo.change({"b.cfg": token_line()})
    repo.commit({"b.cfg": None})
    repo.git("update-index", "--assume-unchanged", "a.cfg")
    repo.write({"a.cfg": token_line(1)})
    spy = f"touch {tmp_path}/ran; cat"
    settings = {"color.ui": "always", "diff.renames": "copies", "log.showSignature": "true"}
    settings |= dict.fromkeys(("filter.spy.clean", "filter.spy.smudge", "core.fsmonitor"), spy)
    for name, value in settings.items():
        repo.git("config", name, value)

    assert blocking(run_gate(repo)) == ["a.cfg", "b.cfg"]
    assert not (tmp_path / "ran").exists()


def test_a_replacement_ref_hides_nothing(repo):
    leak = repo.change({"a.py": token_line()})
    repo.git("replace", leak, "main")

    assert blocking(run_gate(repo, head="feature")) == ["a.py"]


def test_links_and_submodules_are_not_followed(repo, tmp_path, env):
    library = Repo.create(tmp_path / "library", env)
    library.commit({"a.py": token_line()})
    repo.commit({"folder/a.py": ""})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "lib")
    needs_symlinks()
    (repo.path / "link.py").symlink_to(library.path / "a.py")
    repo.change({})
    shutil.rmtree(repo.path / "folder")
    (repo.path / "folder").symlink_to(library.path)

    assert blocking(run_gate(repo)) == blocking(run_gate(repo, head="HEAD")) == []


def test_a_linked_work_tree(repo, tmp_path, env):
    repo.git("worktree", "add", "-b", "feature", tmp_path / "linked")
    linked = Repo(tmp_path / "linked", env)
    linked.commit({"a.py": token_line()})

    assert blocking(run_gate(linked)) == ["a.py"]


def test_a_sparse_checkout_is_read_whole(repo):
    repo.commit({"web/a.py": "", "api/old.py": token_line()})
    repo.change({"api/new.py": token_line(1)})
    repo.git("sparse-checkout", "set", "web")

    result = run_gate(repo)

    assert (blocking(result), result.diff.resolved) == (["api/new.py"], ())


def test_a_clone_finds_its_default_branch_and_a_remotes_branch_by_name(repo, tmp_path, env):
    repo.git("branch", "--move", "stable")
    repo.git("branch", "release")
    repo.git("clone", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone", env)
    clone.change({"a.py": token_line()})

    assert run_gate(clone, None).base.ref == "origin/stable"
    assert blocking(run_gate(clone, "release")) == ["a.py"]


def test_before_the_first_commit_everything_is_new(tmp_path, env):
    repo = Repo.create(tmp_path / "new", env)
    repo.write({"a.py": token_line()})

    assert blocking(run_gate(repo, None)) == ["a.py"]


def refusal(repo, *args, **options):
    """The code and message of a run that must stop with exit 2 and one line."""
    done = repo.cli(*args, "--format", "json", **options)
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1
    error = json.loads(done.stdout)
    return error["code"], error["error"]


def test_an_unread_file_in_the_change_is_no_pass(repo):
    repo.change({"a.py": token_line().encode("utf-16-le")})

    code, message = refusal(repo, "gate")

    assert code == "unread-file"
    assert "a.py" in message and "UTF-8" in message


def test_a_path_or_a_ref_that_is_not_there(repo, tmp_path):
    assert refusal(repo, "gate", "nowhere")[0] == "no-such-path"
    assert refusal(repo, "scan", "README.md")[0] == "no-such-path"
    assert refusal(repo, "gate", tmp_path / "home")[0] == "not-a-repository"
    assert "Did you mean 'main'?" in refusal(repo, "gate", "--base", "mian")[1]


def test_unrelated_histories(repo):
    repo.git("switch", "--orphan", "feature")
    repo.commit({"a.txt": "a"})

    assert refusal(repo, "gate", "--base", "main")[0] == "no-merge-base"


@pytest.mark.parametrize("depth", [1, 2])
def test_a_shallow_clone_that_lacks_commits_of_the_change(repo, tmp_path, env, depth):
    repo.change({"a.py": token_line()})
    repo.commit({"a.py": None})
    repo.git("switch", "main")
    repo.commit({"b.txt": "b"})
    repo.git("switch", "feature")
    repo.git("merge", "--no-edit", "main")
    repo.git("clone", f"--depth={depth}", "--no-single-branch", repo.path.as_uri(), tmp_path / "c")

    code, message = refusal(Repo(tmp_path / "c", env), "gate", "--base", "main")

    assert code == "shallow-clone"
    assert "git fetch --unshallow" in message


def test_a_missing_object(repo):
    repo.change({"a.py": token_line()})
    blob = repo.git("rev-parse", "HEAD:a.py")
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    repo.write({"a.py": None})

    assert refusal(repo, "gate", "--head", "HEAD")[0] == "object-missing"


def test_a_checkout_that_belongs_to_someone_else(repo):
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}

    for command in ("scan", "gate"):
        assert "safe.directory" in refusal(repo, command, env=foreign)[1]


def test_with_no_git_a_repository_is_refused_and_a_plain_folder_is_scanned(repo, tmp_path):
    no_git = {"PATH": str(tmp_path)}

    assert refusal(repo, "scan", env=no_git)[0] == "git-missing"
    assert repo.json("scan", tmp_path / "home", env=no_git)["files_scanned"] == 0
