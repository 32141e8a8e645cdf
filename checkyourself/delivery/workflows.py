"""GitHub workflows and composite actions, as jobs of steps."""

import posixpath
from typing import NamedTuple

from checkyourself.delivery.yaml_tree import ABSENT, NotUnderstood, Yaml, compose
from checkyourself.languages.files import is_shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import YAML, folder_of
from checkyourself.project.regex import Regex

_WORKFLOW_FOLDERS = (".github/workflows", ".gitea/workflows", ".forgejo/workflows")
_ACTION_FILES = ("action.yml", "action.yaml")
# Actions that run one of their inputs as code.
_SCRIPT_INPUTS = {
    "actions/github-script": "script",
    "appleboy/ssh-action": "script",
    "azure/cli": "inlineScript",
    "azure/powershell": "inlineScript",
    "nick-fields/retry": "command",
    "addnab/docker-run-action": "run",
}
_MAJOR = Regex(r"""@(?:v?|\w{40}["']? +#\D*)(\d{1,3})\b""")


class Job(NamedTuple):
    name: str
    node: Yaml
    steps: tuple[Yaml, ...]


class Workflow(NamedTuple):
    """A composite action is a workflow with one nameless job and no trigger."""

    path: str
    root: Yaml = ABSENT
    jobs: tuple[Job, ...] = ()
    # Why it was not understood, and where.
    problem: str = ""
    problem_line: int = 0

    @property
    def triggers(self) -> list[str]:
        return self.root.get("on").names

    @property
    def is_action(self) -> bool:
        return folder_of(self.path) not in _WORKFLOW_FOLDERS


@fact
def workflow_files(project: Project) -> tuple[str, ...]:
    """The workflows, and the actions that the project defines."""
    workflows = (p for p in project.with_suffix(*YAML) if folder_of(p) in _WORKFLOW_FOLDERS)
    actions = (
        path
        for path in project.named(*_ACTION_FILES)
        if path.startswith(".github/")
        or (is_shipped(project, path) and b"runs:" in project.text(path))
    )
    return tuple(sorted({*workflows, *actions}))


@fact
def read_workflow(project: Project, path: str) -> Workflow:
    try:
        root, *_ = *compose(project.text(path).decode()), ABSENT
    except NotUnderstood as error:
        return Workflow(path, problem=error.cause, problem_line=error.line)
    nodes = {"": root.get("runs")} if Workflow(path).is_action else root.get("jobs").entries
    if root.value and not nodes:
        return Workflow(path, problem="it has no `jobs`")
    jobs = (Job(name, node, tuple(_steps(node.get("steps")))) for name, node in nodes.items())
    return Workflow(path, root, tuple(jobs))


def action_of(step: Yaml) -> str:
    """What a step or a job uses, without its version: "actions/checkout"."""
    return step.get("uses").text.partition("@")[0].lower()


def script_of(step: Yaml) -> Yaml:
    """The code that a step runs, if it has any of its own."""
    name = _SCRIPT_INPUTS.get(action_of(step))
    return step.get("with", name) if name else step.get("run")


def pinned_major(project: Project, path: str, step: Yaml) -> int:
    """An action's major version, from its tag or the comment beside its commit id. Else 0."""
    line = step.get("uses").line
    match = _MAJOR.search("".join(project.text(path).decode().splitlines()[line - 1 : line]))
    return int(match[1]) if match else 0


def local_callee(project: Project, step: Yaml) -> str | None:
    """The file of the project's own action or reusable workflow that a step or a job uses."""
    uses = step.get("uses").text
    if not uses.startswith(("./", "$/")):
        return None
    candidates = (posixpath.normpath(f"./{uses[2:]}/{name}") for name in ("", *_ACTION_FILES))
    return next(filter(project.exists, candidates), None)


def _steps(steps: Yaml) -> list[Yaml]:
    return [inner for step in steps.items for inner in _steps(step.get("parallel")) or [step]]
