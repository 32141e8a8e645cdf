"""The real entry point on pushes, merge groups and events with no base."""

import pytest

from tests.support.actions import ZEROS, Event, Job, leak, run

WAIVED = "# checkyourself: ignore[secret-exposed] made up\n" + leak(9)


def test_a_push_to_the_default_branch_is_judged_from_before_with_its_waivers(origin):
    before = origin.commit({"old.py": leak(1)})
    origin.commit({"new.py": leak(2), "waived.py": WAIVED})
    origin.commit({"notes.txt": "Hello\n"})
    step = run(origin, origin.push("main", before))
    assert (step.verdict, step.blocking) == ("block", ["new.py"])


@pytest.mark.parametrize("first_push", [True, False])
def test_another_branch_is_judged_from_the_merge_base_on_every_push(origin, first_push):
    origin.commit({"old.py": leak(1)})
    before = origin.change({"new.py": leak(2), "waived.py": WAIVED})
    origin.commit({"notes.txt": "Hello\n"})
    step = run(origin, origin.push("feature", ZEROS if first_push else before))
    assert step.blocking == ["new.py", "waived.py"]


def test_a_force_push_is_judged_from_what_it_replaced(origin):
    origin.commit({"back.py": leak(1)})
    before = origin.commit({"back.py": None, "kept.py": leak(2)})
    origin.git("reset", "--hard", "HEAD~")
    origin.commit({"kept.py": leak(2)})
    step = run(origin, origin.push("main", before))
    assert step.blocking == ["back.py"]
    assert "force push" in step.summary


@pytest.mark.parametrize("before", [ZEROS, "1" * 40], ids=["created", "dropped"])
def test_a_default_branch_with_no_earlier_commit_is_scanned_whole(origin, before):
    origin.commit({"new.py": leak()})
    step = run(origin, origin.push("main", before))
    assert (step.verdict, step.outputs["base-score"]) == ("block", "")


def test_a_branch_with_no_shared_history_is_scanned_whole(origin):
    origin.git("switch", "--orphan", "pages")
    origin.commit({"new.py": leak()})
    assert run(origin, origin.push("pages", ZEROS)).blocking == ["new.py"]


def test_a_deletion_passes_and_publishes_nothing(origin, hub):
    tip = origin.commit({"old.py": leak()})
    payload = {"ref": "refs/heads/gone", "before": tip, "after": ZEROS, "deleted": True}
    step = run(origin, Event("push", tip, "refs/heads/main", payload), hub, check_run="true")
    assert (step.verdict, hub.requests) == ("pass", [])


def test_a_push_that_is_not_in_the_checkout_is_refused(origin):
    before = origin.tip("main")
    origin.commit({"new.py": leak()})
    assert Job(origin, origin.push("main", before)).checkout(before).run().verdict == "error"


def test_a_merge_group_is_judged_from_its_base_with_its_waivers(origin, hub):
    base = origin.commit({"old.py": leak(1)})
    origin.change({"new.py": leak(2), "waived.py": WAIVED})
    step = run(origin, origin.event("merge_group", "feature", merge_group={"base_sha": base}), hub)
    assert (step.blocking, hub.count("/api/")) == (["new.py"], 0)


@pytest.mark.parametrize(
    ("name", "fail_on", "verdict"),
    [("schedule", "", "block"), ("workflow_dispatch", "never", "pass")],
)
def test_an_event_with_no_base_fails_on_any_open_p0(origin, name, fail_on, verdict):
    origin.commit({"old.py": leak()})
    step = run(origin, origin.event(name), fail_on=fail_on)
    assert step.verdict == verdict
    assert "all files were scanned" in step.summary


def test_the_base_input_replaces_the_events(origin):
    origin.commit({"old.py": leak(1)})
    origin.git("tag", "--annotate", "--message=Release", "v1")
    origin.commit({"new.py": leak(2)})
    job = Job(origin, origin.event("workflow_dispatch")).checkout()
    assert job.run(base="v1").blocking == ["new.py"]
    step = job.run(base="v2")
    assert step.verdict == "error"
    assert "'v2', which the remote does not have" in step.log


def test_min_score_blocks_with_an_annotation_of_its_own(origin):
    before = origin.commit({"app.py": "print('Hello')\n"})
    origin.commit({"app.py": leak()})
    step = run(origin, origin.push("main", before), min_score="100", fail_on="never")
    assert (step.verdict, step.outputs["regressions"]) == ("block", "0")
    assert "`min-score` is 100" in step.commands("error")[0].message


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"GITHUB_EVENT_NAME": ""}, "not a GitHub Actions job"),
        ({"GITHUB_EVENT_NAME": "pull_request"}, "it lacks 'pull_request'"),
        ({"INPUT_FAIL-ON": "P9"}, "'fail-on' takes one of"),
        ({"INPUT_MIN-SCORE": "high"}, "'min-score' takes a whole number"),
        ({"INPUT_JUNIT": "junit.xml"}, "Cannot read 'junit.xml'"),
        ({"INPUT_JUNIT": "reports/*.xml"}, "No file matches"),
    ],
)
def test_a_broken_setting_is_named(origin, variables, cause):
    step = Job(origin, origin.event("schedule")).run(env=variables)
    assert (step.code, step.verdict, step.outputs["score"]) == (2, "error", "")
    assert cause in step.commands("error")[0].message
