"""The product as users get it: installed outside the checkout. These need a package index."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.gates import token_line
from tests.support.repos import ROOT, Repo

pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="slow: set CI=true to run it")


@pytest.fixture
def published(tmp_path, env):
    """A repository that holds the work tree under test."""
    copy = Repo.create(tmp_path / "published", env)
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")[:-1]:
        (copy.path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy.path / name)
    copy.commit({})
    return copy


@pytest.fixture
def repo(repo):
    del repo.env["PYTHONPATH"]
    repo.env["VIRTUALENV_NO_PERIODIC_UPDATE"] = "1"
    repo.write({"app.py": token_line()})
    repo.git("add", "app.py")
    return repo


def test_from_a_git_url_with_no_extras(repo, published, tmp_path):
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    assert repo.run(sys.executable, "-m", "venv", scripts.parent).returncode == 0
    installed = repo.run(scripts / "pip", "install", f"git+{published.path.as_uri()}")
    assert installed.returncode == 0, installed.stderr

    scan = repo.run(scripts / "checkyourself", "--format=json")
    assert json.loads(scan.stdout)["counts"]["P0"] == 1
    valid = repo.run(scripts / "checkyourself", "validate", "--kind=scan", "-", input=scan.stdout)
    assert valid.returncode == 0
    server = repo.run(scripts / "checkyourself", "mcp")
    assert server.returncode == 2
    assert "[mcp]" in server.stderr


def test_as_a_pre_commit_hook(repo, published):
    hook = {"repo": str(published.path), "rev": published.git("rev-parse", "HEAD")}
    config = {"repos": [hook | {"hooks": [{"id": "checkyourself"}]}]}
    repo.write({".pre-commit-config.yaml": json.dumps(config)})
    repo.git("add", "--all")
    assert repo.run(sys.executable, "-m", "pre_commit", "install").returncode == 0

    done = repo.run("git", "commit", "--message=Change")

    assert done.returncode == 1
    assert "app.py:1" in done.stderr
