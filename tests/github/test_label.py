"""The label approves the waivers that a pull request had when it was given, and no others."""

import pytest

from checkyourself.model.config import WAIVER_LABEL
from tests.support.actions import Job, leak, run
from tests.support.hub import Answer, Fault

CONFIG = ".checkyourself.yml"
COMMENT = "# checkyourself: ignore[secret-exposed] made up\n"
WAIVED = {"new.py": COMMENT + leak()}
EXCLUDED = {"fake/a.py": leak(), CONFIG: "exclude: ['*.py', '!app.py']"}
GIVEN = {"action": "labeled", "label": {"name": WAIVER_LABEL}}
AGAIN = "remove the label and apply it again"


def at(second):
    return f"2026-03-01T10:00:{second:02}Z"


def push(hub, commit, second):
    hub.activity.insert(0, {"ref": "refs/heads/feature", "after": commit, "timestamp": at(second)})


def label(hub, second, name=WAIVER_LABEL):
    hub.labels.append(name)
    hub.events.append({"event": "labeled", "created_at": at(second), "label": {"name": name}})


def after_a_push(origin, hub):
    return run(origin, origin.pull_request(hub.labels, action="synchronize"), hub)


def test_the_labels_own_event_approves_with_no_api(origin):
    origin.change(WAIVED)

    step = run(origin, origin.pull_request([WAIVER_LABEL], **GIVEN))

    assert step.verdict == "pass"
    assert "They are approved" in step.summary


@pytest.mark.parametrize(
    "payload", [{"action": "synchronize"}, {"action": "labeled", "label": {"name": "bug"}}]
)
def test_with_no_api_no_other_event_can_tell(origin, payload):
    origin.change(WAIVED)

    step = run(origin, origin.pull_request([WAIVER_LABEL, "bug"], **payload))

    assert step.verdict == "block"
    assert AGAIN in step.summary and AGAIN in " ".join(step.log.split())


def test_a_rerun_does_not_bring_back_a_label_that_was_removed(origin, hub):
    origin.change(WAIVED)
    event = origin.pull_request([WAIVER_LABEL], **GIVEN)

    step = run(origin, event, hub)

    assert (step.verdict, AGAIN in step.summary) == ("block", False)
    assert "They do not count yet" in step.summary
    assert Job(origin, event).checkout().run({"GITHUB_RUN_ATTEMPT": "2"}).verdict == "block"


def test_the_labels_event_does_not_approve_a_later_commit_that_is_checked_out(origin):
    origin.change(WAIVED)
    event = origin.pull_request([WAIVER_LABEL], **GIVEN)
    later = origin.commit({"more.py": COMMENT + leak(1)})

    assert Job(origin, event).checkout(later).run().verdict == "block"


def test_another_label_or_a_rerun_keeps_the_approval(origin, hub):
    push(hub, origin.change(WAIVED), 1)
    for number in range(120):
        label(hub, 2, f"area-{number}")
    label(hub, 3)
    label(hub, 4, "bug")

    assert run(origin, origin.pull_request(), hub).verdict == "pass"


@pytest.mark.parametrize(
    ("approved", "later", "verdict"),
    [
        pytest.param(WAIVED, {"new.py": "\n" + WAIVED["new.py"], "a.txt": ""}, "pass", id="edits"),
        pytest.param(EXCLUDED, {"a.txt": ""}, "pass", id="edits beside a config"),
        pytest.param(WAIVED, {"b.py": COMMENT + leak(1)}, "block", id="another comment"),
        pytest.param(WAIVED, {"new.py": COMMENT + leak(1)}, "block", id="another finding"),
        pytest.param(WAIVED, {"b.py": leak(1), CONFIG: "fail_on: never"}, "block", id="fail_on"),
        pytest.param(EXCLUDED, {CONFIG: "exclude: ['*.py']"}, "block", id="an exception goes"),
    ],
)
def test_a_later_push_keeps_the_approval_unless_it_waives_more(
    origin, hub, approved, later, verdict
):
    labelled = origin.change(approved)
    push(hub, labelled, 1)
    label(hub, 2)
    origin.env |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2001-01-01T00:00:00Z")
    push(hub, origin.commit(later), 3)

    step = after_a_push(origin, hub)

    assert step.verdict == verdict
    assert (AGAIN in step.summary and labelled[:7] in step.summary) == (verdict == "block")


def test_the_label_applied_again_covers_the_later_push(origin, hub):
    push(hub, origin.change({"a.txt": ""}), 1)
    label(hub, 2)
    push(hub, origin.commit(WAIVED), 2)
    assert after_a_push(origin, hub).verdict == "block"

    label(hub, 3)
    assert after_a_push(origin, hub).verdict == "pass"


@pytest.mark.parametrize("loss", ["events", "activity", "odd answer", "commit", "base"])
def test_what_cannot_be_established_blocks(origin, hub, loss):
    head = origin.change(WAIVED)
    push(hub, "1" * 40 if loss == "commit" else head, 1)
    label(hub, 2)
    if loss == "base":
        hub.events.append({"event": "base_ref_changed", "created_at": at(3)})
    hub.faults = [
        Fault(f"GET .*/{loss}$", Answer(403, {"message": "Refused"})),
        *[Fault("GET .*/activity$", Answer(200, [{"after": head}]))] * (loss == "odd answer"),
    ]

    step = after_a_push(origin, hub)

    assert (step.verdict, AGAIN in step.summary) == ("block", True)


def test_unread_code_says_why_the_label_is_not_enough(origin):
    origin.change({".github/workflows/a.yml": "on: [\n# checkyourself: ignore[unreadable] Fine\n"})

    step = run(origin, origin.pull_request([WAIVER_LABEL], action="synchronize"))

    assert (step.verdict, AGAIN in step.summary) == ("error", True)
    assert run(origin, origin.pull_request([WAIVER_LABEL], **GIVEN)).verdict == "pass"
