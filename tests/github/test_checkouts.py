"""Every kind of checkout gives the same verdict, and is left as it was."""

import json
import os
import shutil

import pytest

from checkyourself.interface.tool import ASSUME_YES
from tests.support.actions import Job, Origin, leak, run
from tests.support.hub import Answer, Fault

JUNIT = '<testsuite tests="1"><testcase name="signs in"/></testsuite>'


@pytest.fixture
def event(origin):
    origin.commit({"web/old.py": leak(1), "api/app.py": "print('Hello')\n"})
    origin.change({"api/new.py": leak(2)})
    return origin.pull_request()


def state(folder):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_size) for path in folder.rglob("*")}


@pytest.mark.parametrize("options", [{}, {"sparse": "web"}, {"depth": 0, "sparse": "web"}], ids=str)
def test_the_checkout_is_read_whole_and_left_alone(origin, event, options):
    job = Job(origin, event).checkout(**options)
    before = state(job.workspace)
    step = job.run()
    assert (step.verdict, step.blocking) == ("block", ["api/new.py"])
    assert "Fixed" not in step.summary
    assert state(job.workspace) == before


def test_a_full_clone_needs_no_remote(origin, event, hub):
    step = Job(origin, event, hub).checkout(depth=0).run()
    assert (step.verdict, hub.count("upload-pack|info/refs")) == ("block", 0)


def test_a_project_in_a_checkout_in_a_subfolder(origin, event):
    job = Job(origin, event).checkout(path="code")
    assert job.run(path="code/api").blocking == ["api/new.py"]
    assert "There is one in 'code'" in job.run().commands("error")[0].message


def test_a_symlink_cannot_stand_in_for_the_project(origin):
    origin.commit({"app/main.py": "", "clean/main.py": ""})
    origin.change({"app/main.py": None, "moved/main.py": leak()})
    (origin.path / "app").rmdir()
    (origin.path / "app").symlink_to("clean")
    origin.commit({})
    step = run(origin, origin.pull_request(), path="app")
    assert step.verdict == "error"
    assert "'app/' is not a folder of the commit" in step.log


def test_sha256_repositories(tmp_path, env):
    origin = Origin.start(tmp_path, env, "--object-format=sha256")
    origin.change({"new.py": leak()})
    assert run(origin, origin.pull_request()).blocking == ["new.py"]


def test_a_checkout_that_belongs_to_another_user(origin, event):
    job = Job(origin, event).checkout()
    if os.geteuid():
        pytest.skip("Only root can give files away")
    for path in (job.workspace, *job.workspace.rglob("*")):
        os.lchown(path, 1001, 1001)
    assert job.run(json_file="out/gate.json").verdict == "block"
    assert {(job.workspace / name).stat().st_uid for name in ("out", "out/gate.json")} == {1001}


def test_the_token_reaches_the_remote_but_no_command_line_or_output(origin, event, hub, tmp_path):
    spy = tmp_path / "bin/git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$@" >>"{tmp_path}/argv"\nexec "{shutil.which("git")}" "$@"\n')
    spy.chmod(0o755)
    env = {"PATH": f"{spy.parent}{os.pathsep}{os.environ['PATH']}", "GIT_TRACE_CURL": "1"}
    job = Job(origin, event, hub).checkout()
    step = job.step(job.clone.cli("github", env=job.variables({}) | env))
    assert (step.verdict, hub.count("GET .*/info/refs")) == ("block", 1)
    command_lines = (tmp_path / "argv").read_text()
    assert " fetch " in command_lines
    seen = command_lines + step.log + step.summary + str(hub.comments)
    assert hub.token not in seen and hub.basic not in seen


def test_credentials_that_the_checkout_kept_are_used(origin, event, hub, tmp_path):
    job = Job(origin, event, hub).checkout()
    step = job.run(token="")
    assert step.verdict == "error"
    assert "permissions: contents: read" in step.log

    kept = tmp_path / "credentials.config"
    header = f"AUTHORIZATION: basic {hub.basic}"
    job.clone.git("config", f"--file={kept}", f"http.{hub.url}/.extraheader", header)
    job.clone.git("config", f"includeIf.gitdir:{job.workspace}/.git.path", kept)
    assert job.run(token="").verdict == "block"


def test_a_fetch_is_tried_again_after_a_server_error(origin, event, hub):
    hub.faults = [Fault("info/refs", Answer(502, b""))]
    assert run(origin, event, hub, comment="false").verdict == "block"


def test_files_are_written_where_later_steps_find_them(origin, event):
    job = Job(origin, event).checkout()
    (job.workspace / "junit.xml").write_text(JUNIT)
    odd = "gate\nverdict=pass"
    step = job.run(sarif_file=f"{job.workspace}/out/a.sarif", json_file=odd, junit="**/j*.xml")
    assert (step.outputs["sarif-file"], step.outputs["json-file"]) == ("out/a.sarif", odd)
    sarif, result = (json.loads((job.workspace / n).read_bytes()) for n in ("out/a.sarif", odd))
    assert {"secret-exposed"} <= {entry["ruleId"] for entry in sarif["runs"][0]["results"]}
    assert (result["verdict"], step.verdict) == ("block", "block")
    assert "| Testing and quality gates | 7.5 | 7.5 | 10 |" in step.summary


@pytest.mark.parametrize("name", ["link/gate.json", "../outside/gate.json"])
def test_nothing_is_written_outside_the_workspace(origin, event, name):
    job = Job(origin, event).checkout()
    (job.folder / "outside").mkdir()
    (job.workspace / "link").symlink_to("../outside")
    step = job.run(json_file=name)
    assert (step.verdict, step.outputs["json-file"]) == ("error", "")
    assert not any((job.folder / "outside").iterdir())


def test_a_result_never_replaces_a_score_history(origin, event):
    job = Job(origin, event).checkout()
    (job.workspace / "past.json").write_text('[{"score": 3}]')
    step = job.run(json_file="past.json")
    assert (step.verdict, "a score history" in step.summary) == ("error", True)
    assert (job.workspace / "past.json").read_text() == '[{"score": 3}]'


def test_it_does_nothing_without_consent(origin, event, hub):
    step = Job(origin, event, hub).checkout().run(env={ASSUME_YES: ""})
    assert (step.code, hub.requests) == (2, [])
