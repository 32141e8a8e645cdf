"""Whether some pipeline does anything that a broken change would fail."""

from collections.abc import Iterator

from checkyourself.delivery.shell import commands
from checkyourself.delivery.workflows import Workflow, action_of, read_workflow
from checkyourself.delivery.yaml_tree import NotUnderstood, Yaml, compose
from checkyourself.project.facts import Project, fact
from checkyourself.project.manifests import packages
from checkyourself.project.regex import Regex
from checkyourself.project.stack import ci_files

_ON_A_CHANGE = ("push", "pull_request", "merge_group", "workflow_call", "workflow_run")
# These only prepare, print or wait.
_IDLE = Regex(
    r"(?:echo|printf|true|:|exit 0|ls|pwd|cat|cd|set|export|sleep|date|whoami|mkdir|fi|done"
    r"|(?:npm|pnpm|yarn|bun|pip3?|poetry|uv|python3? -m pip) (?:ci|i|install|sync)"
    r"|\S+ --?v(?:ersion)?)(?: .*)?|yarn"
)
_SCRIPT = Regex(r"(?:npm|pnpm|yarn|bun)(?: run)? ([\w:-]+)(?: --if-present)?")
_CANNOT_FAIL = Regex(r"(?m)^.*\|\| *(?:true|:|exit 0|echo\b.*) *$", linear=True)
_HOUSEKEEPING = Regex(
    r"(?i)^actions/|setup|cache|label|stale|assign|greet|welcome|comment|notif|slack|discord|lock"
)


@fact
def checks_changes(project: Project) -> bool:
    """A pipeline that cannot be read is taken to."""
    return any(_checks(project, path) for path in ci_files(project))


def _checks(project: Project, path: str) -> bool:
    if "/workflows/" in path:
        workflow = read_workflow(project, path)
        return bool(workflow.problem) or _workflow_checks(project, workflow)
    if not path.endswith(".gitlab-ci.yml"):
        return True
    try:
        jobs = [
            job for root in compose(project.text(path).decode()) for job in root.entries.items()
        ]
    except NotUnderstood:
        return True
    return any(
        name == "include" or any(_can_fail(project, line) for line in job.get("script").texts())
        for name, job in jobs
    )


def _workflow_checks(project: Project, workflow: Workflow) -> bool:
    runs = any(trigger.startswith(_ON_A_CHANGE) for trigger in workflow.triggers)
    return runs and any(
        _can_fail(project, step.get("run").text)
        or (action_of(step) and not _HOUSEKEEPING.search(action_of(step)))
        for step in _binding_steps(workflow)
    )


def _binding_steps(workflow: Workflow) -> Iterator[Yaml]:
    for job in (job for job in workflow.jobs if not job.node.get("continue-on-error").is_true):
        yield from (s for s in (job.node, *job.steps) if not s.get("continue-on-error").is_true)


def _can_fail(project: Project, script: str, depth: int = 3) -> bool:
    for command in commands(_CANNOT_FAIL.sub("", script)):
        called = _SCRIPT.fullmatch(command)
        bodies = [b for p in packages(project) for n, b in p.scripts if called and n == called[1]]
        if bodies and depth:
            if any(_can_fail(project, body, depth - 1) for body in bodies):
                return True
        elif not _IDLE.fullmatch(command):
            return True
    return False
