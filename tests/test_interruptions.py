"""A run that is cut short ends with a clear exit, and leaves no process and no partial file."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.gates import token_line
from tests.support.repos import COMMAND

resource = pytest.importorskip("resource", reason="needs Linux")
pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux")
GATE = (*COMMAND, "gate", "--base=main", "--head=feature")


@pytest.fixture
def repo(repo):
    repo.change({f"src/{n}.py": f"n = {n}\n" for n in range(600)} | {"z.py": token_line()})
    repo.git("switch", "main")  # So that the files can come only from git.
    return repo


def start(repo, argv, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.Popen(
        argv, cwd=repo.path, env=repo.env, text=True, start_new_session=True, **pipes
    )


def finish(process):
    """The exit code and stderr, once nothing of the process's group is left."""
    stderr = process.communicate(timeout=60)[1]
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    assert "Traceback" not in stderr
    return process.returncode, stderr


def break_git(repo, tmp_path, command, script):
    """Puts a git on PATH that runs `script` in place of one command."""
    git = tmp_path / "bin/git"
    git.parent.mkdir()
    cases = f'case " $* " in *" {command} "*) {script};; *) exec "$real" "$@";; esac'
    git.write_text(f"#!/bin/sh\nreal={shutil.which('git')}\n{cases}\n")
    git.chmod(0o755)
    repo.env["PATH"] = f"{git.parent}{os.pathsep}{repo.env['PATH']}"


@pytest.mark.parametrize("command", ["ls-tree", "merge-base", "rev-list", "diff-tree", "cat-file"])
def test_git_dies(repo, tmp_path, command):
    break_git(repo, tmp_path, command, "kill -9 $$")

    code, stderr = finish(start(repo, GATE))

    assert code == 2
    assert "git" in stderr


def test_git_dies_in_the_middle_of_a_file(repo, tmp_path):
    break_git(repo, tmp_path, "--batch", 'read id; printf "$id blob 900\\nhalf"')

    code, stderr = finish(start(repo, GATE))

    assert code == 2
    assert "git could not supply" in stderr


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_ctrl_c(repo, tmp_path, send):
    break_git(repo, tmp_path, "--batch", f"read id; : > {tmp_path}/waiting; exec sleep 100")
    process = start(repo, GATE)
    while not (tmp_path / "waiting").exists():
        assert process.poll() is None
        time.sleep(0.02)

    send(process.pid, signal.SIGINT)

    assert finish(process) == (130, "")


def test_a_closed_pipe_keeps_the_verdict(repo):
    reader, writer = os.pipe()
    os.close(reader)

    assert finish(start(repo, GATE, stdout=writer)) == (1, "")
    os.close(writer)


def test_a_full_disk_under_stdout(repo):
    with open("/dev/full", "w") as full:
        code, stderr = finish(start(repo, GATE, stdout=full))

    assert code == 2
    assert "space" in stderr


def test_a_write_that_fails_keeps_the_old_file(repo):
    repo.commit({"scan.json": "old"})
    repo.env["PYTHONDONTWRITEBYTECODE"] = "1"

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    code, stderr = finish(start(repo, (*COMMAND, "scan", "--json=scan.json"), preexec_fn=limit))

    assert code == 2
    assert "scan.json" in stderr
    assert repo.git("status", "--porcelain") == ""
