"""A result is the same whether workers help, die or cannot start."""

import os

import pytest

from checkyourself.assess.causes import apart
from checkyourself.engine import workers
from tests.benchmarks.workloads import handlers
from tests.support.gates import run_gate
from tests.support.repos import COMMAND

pytestmark = pytest.mark.skipif(not workers._spare_cores(), reason="needs fork and two cores")


def no_fork():
    raise BlockingIOError


@pytest.mark.parametrize("head", [None, "feature"])
def test_the_result_does_not_depend_on_the_child(repo, monkeypatch, head):
    handlers(repo, 30)
    repo.commit({})
    handlers(repo, 32)
    repo.change({"app/api/r3/route.ts": None, "app/api/r4/route.ts": "export function GET( {"})
    monkeypatch.setattr(workers, "_SECONDS_ALONE", 0)
    monkeypatch.setattr(workers, "_spare_cores", lambda: 3)
    forks = []
    os.register_at_fork(after_in_parent=lambda: forks.append(1))

    helped = run_gate(repo, head=head)
    added = apart(change.finding for change in helped.diff.regressions)
    assert (len(forks), len(added), len(helped.diff.resolved)) == (3, 2, 1)

    monkeypatch.setattr(workers, "_serve", lambda *_: os._exit(1))
    assert run_gate(repo, head=head) == helped
    monkeypatch.setattr(os, "fork", no_fork)
    assert run_gate(repo, head=head) == helped


@pytest.mark.parametrize(("base", "exit_code"), [("main", 1), ("no-such-branch", 2)])
def test_a_parent_that_ignores_sigchld_changes_nothing(repo, base, exit_code):
    repo.commit({})
    handlers(repo, 2)
    arguments = ("gate", "--base", base)

    ignoring = repo.run("bash", "-c", 'trap "" CHLD; exec "$@"', "bash", *COMMAND, *arguments)

    usual = repo.cli(*arguments)
    assert ignoring.returncode == usual.returncode == exit_code
    assert (ignoring.stdout, ignoring.stderr) == (usual.stdout, usual.stderr)
