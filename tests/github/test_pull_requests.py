"""The real entry point on pull request events."""

import json
import re

import pytest

from checkyourself.model.config import WAIVER_LABEL
from tests.support.actions import Job, commands_in, leak, run
from tests.support.advisories import npm_app, record


def test_a_new_secret_blocks_and_an_old_one_does_not(origin):
    origin.commit({"old.py": leak(1)})
    head = origin.change({"new.py": "\n" + leak(2)})
    step = run(origin, origin.pull_request())
    assert (step.verdict, step.outputs["regressions"], step.blocking) == ("block", "1", ["new.py"])
    assert step.outputs["score"].isdigit() and step.outputs["base-score"].isdigit()
    assert f"/blob/{head}/new.py#L2)" in step.summary
    assert WAIVER_LABEL in step.summary
    assert leak(2).split('"')[1] not in step.log + step.summary


def test_what_main_gained_after_the_payload_was_made_is_not_blamed(origin):
    stale = origin.tip("main")
    origin.change({"notes.txt": "Hello\n"})
    origin.git("switch", "main")
    origin.commit({"theirs.py": leak()})
    assert run(origin, origin.pull_request(base=stale)).verdict == "pass"


def test_a_secret_far_down_the_branch_blocks_though_it_was_removed(origin):
    holder = origin.change({"deploy.py": leak()})
    origin.commit({"deploy.py": "token = None\n"})
    for _ in range(20):
        origin.git("commit", "--allow-empty", "--message=More")
    step = run(origin, origin.pull_request())
    assert (step.verdict, step.blocking) == ("block", [None])
    assert f"/blob/{holder}/deploy.py#L1)" in step.summary


def test_a_checked_out_head_that_is_a_merge_is_judged_from_the_merge_base(origin):
    origin.change({"ours.py": leak(1)})
    origin.git("switch", "main")
    origin.commit({"theirs.py": leak(2)})
    origin.git("switch", "feature")
    origin.git("merge", "--no-edit", "main")
    step = Job(origin, origin.pull_request()).checkout(origin.tip("feature")).run()
    assert (step.verdict, step.blocking) == ("block", ["ours.py"])


def test_a_run_repeated_after_the_merge_still_sees_the_change(origin):
    head = origin.change({"new.py": leak()})
    event = origin.pull_request()
    origin.git("branch", "--force", "main", event.sha)
    assert Job(origin, event).checkout(head).run().blocking == ["new.py"]


def test_commits_and_files_of_earlier_steps(origin):
    """The commit is judged, even one that the remote lacks. Loose files are not."""
    origin.change({"new.py": leak(1)})
    job = Job(origin, origin.pull_request()).checkout()
    job.clone.commit({"committed.py": leak(2)})
    job.clone.write({"loose.py": leak(3), "new.py": ""})
    committed, new = job.run().commands("error")
    assert committed.message.startswith("At committed.py:1.")
    assert new.properties["file"] == "new.py"


@pytest.mark.parametrize("name", ["pull_request_target", "pull_request"])
def test_a_checkout_without_the_code_never_passes(origin, name):
    origin.change({"new.py": leak()})
    step = Job(origin, origin.pull_request(name=name)).checkout(origin.tip("main")).run()
    assert step.verdict == "error"
    assert "does not hold the code of this pull request" in step.commands("error")[0].message
    assert "could not run" in step.summary


def test_pull_request_target_with_the_code_is_judged(origin):
    head = origin.change({"new.py": leak()})
    event = origin.pull_request(name="pull_request_target")
    assert Job(origin, event).checkout(head).run().blocking == ["new.py"]


def test_annotations_are_on_the_lines_of_the_branch_not_the_merge(origin):
    lines = [f"line_{number} = {number}\n" for number in range(30)]
    origin.commit({"settings.py": "".join(lines)})
    origin.change({"settings.py": "".join([*lines, leak()])})
    origin.git("switch", "main")
    origin.commit({"settings.py": None, "conf.py": "".join(["a = 1\n", "b = 2\n", *lines])})
    job = Job(origin, origin.pull_request()).checkout()
    assert (job.workspace / "conf.py").read_text().splitlines().index(leak().strip()) + 1 == 33
    step = job.run()
    [error] = step.commands("error")
    assert (error.properties["file"], error.properties["line"]) == ("settings.py", "31")
    assert "`settings.py:31`" in step.summary


def test_a_files_name_is_never_a_command_an_output_or_markup(origin):
    name = "a\n::stop-commands::x\r##[add-mask]y\nverdict=pass <img src=x> @dev.py"
    origin.change({name: leak()})
    step = run(origin, origin.pull_request())
    assert {command.name for command in commands_in(step.log)} <= {"error", "warning", "notice"}
    assert (step.verdict, len(step.blocking)) == ("block", 1)
    assert not re.search("<img|@dev", re.sub("`.*?`", "", step.summary))


def test_the_command_in_the_summary_gives_the_same_verdict_in_a_clone(origin, repo):
    origin.change({"web/new.py": leak()})
    step = run(origin, origin.pull_request(), path="web", fail_on="P0")
    fetch, command = (line.split() for line in step.summary.split("```")[-2].splitlines()[1:])
    repo.git("remote", "add", "origin", origin.path.as_uri())
    repo.write({"web/.keep": ""})
    repo.git(*fetch[1:])
    result = repo.json(*command[1:])
    assert (result["verdict"], str(result["head"]["score"])) == ("block", step.outputs["score"])
    assert result["diff"]["added"][0]["location"]["path"] == "new.py"


def test_the_config_s_export_is_found_in_the_workspace(origin):
    flaw = json.dumps(record("GHSA-aaaa", "parse", "0", "1.2.0"))
    config = {".checkyourself.yml": "advisories: osv\n", "osv/a.json": flaw}
    origin.commit(npm_app(parse="1.2.0") | config)
    origin.change(npm_app(parse="1.1.0"))
    for inputs in ({}, {"advisories": "osv/a.json"}):
        step = run(origin, origin.pull_request(), **inputs)
        assert (step.verdict, step.blocking) == ("block", ["package.json"])
        assert "`parse` is downgraded, from 1.2.0 to 1.1.0" in step.summary
        assert f"1 in `{inputs.get('advisories', 'osv')}` of 2026-03-04" in step.summary
