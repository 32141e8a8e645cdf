"""The steps of CI jobs that reach production, as against those that test or that reset by hand."""

import posixpath
from collections.abc import Iterator

from checkyourself.delivery.deploys.starts import Start, yaml_script
from checkyourself.delivery.runs import Run, TooManyCalls, entry_points, runs_of
from checkyourself.delivery.workflows import action_of, read_workflow, script_of
from checkyourself.delivery.yaml_tree import NotUnderstood, Yaml, compose
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import deploys as words

_SHIPS_CODE = ("push", "release", "workflow_run", "deployment")
_SECRET = Regex(r"secrets\.(\w+)")
_GITLAB = ".gitlab-ci.yml"


def workflow_starts(project: Project) -> Iterator[Start]:
    for path in entry_points(project):
        try:
            runs = () if read_workflow(project, path).is_action else runs_of(project, path)
        except TooManyCalls:  # The rules on workflows list it.
            continue
        for run in runs:
            yield from _steps_to_production(project, run)


def _steps_to_production(project: Project, run: Run) -> Iterator[Start]:
    job, root = run.job.node, run.workflow.root
    environment = job.get("environment", "name").text or job.get("environment").text
    branches = root.get("on", "push", "branches").names
    scripts = [script_of(step.node).text for step in run.steps]
    deploys = any(map(words.deploys, (*scripts, *(action_of(step.node) for step in run.steps))))
    names = (run.job.name, environment or run.workflow.path.rpartition("/")[2])
    if (
        not (run.trigger in _SHIPS_CODE or (run.trigger == "workflow_dispatch" and deploys))
        or (any(map(words.is_elsewhere, names)) and not any(map(words.is_production, names)))
        or (branches and all(map(words.is_elsewhere, branches)))
    ):
        return
    has_own = job.get("services").present or any(map(words.starts_database, scripts))
    is_named = any(words.is_production(name) or words.is_deploy_name(name) for name in names)
    is_deploy = deploys or bool(environment) or is_named
    for position, step in enumerate(run.steps):
        node = script_of(step.node)
        settings = root.get("env").entries | job.get("env").entries | step.node.get("env").entries
        given = [f"{name}={value.text}" for name, value in settings.items()]
        secrets = _SECRET.findall(" ".join((*given, node.text)))
        targets = list(filter(words.opens_database, secrets))
        is_remote = "ssh" in action_of(step.node) or words.is_remote(node.text)
        if not node.text or words.is_elsewhere(step.node.get("name").text):
            continue
        if "inputs." in step.node.get("if").text or any(map(words.is_throwaway_database, given)):
            continue
        if targets and all(map(words.is_elsewhere, targets)):
            continue
        if is_remote or targets or (is_deploy and not has_own):
            is_plain = is_remote or (is_deploy and bool(targets))
            is_tested = not is_plain and any(map(words.runs_tests, scripts[position:]))
            defaults = job.get("defaults", "run", "working-directory")
            inside = step.node.get("working-directory").text or defaults.text
            folder = f"{posixpath.normpath(inside)}/".removeprefix("./")
            script = yaml_script(project, step.path, node, folder)
            doubt = "the job may only test, on a database of its own" * is_tested
            yield Start(script, f"the job `{run.job.name}`", doubt)


def gitlab_starts(project: Project) -> Iterator[Start]:
    try:
        documents = compose(project.text(_GITLAB).decode())
    except NotUnderstood:
        return
    for name, job in (entry for one in documents for entry in one.entries.items()):
        environment = job.get("environment", "name").text or job.get("environment").text
        names = (name, environment, job.get("stage").text)
        is_deploy = environment or "deploy" in names[2] or any(map(words.is_production, names))
        if is_deploy and not any(map(words.is_elsewhere, names)) and not _is_apart(job):
            for part in (job.get("before_script"), job.get("script")):
                for node in part.items or [part]:
                    yield Start(yaml_script(project, _GITLAB, node, ""), f"the job `{name}`")


def _is_apart(job: Yaml) -> bool:
    """It has a database of its own, or takes an environment down."""
    services = (name for name in job.get("services").texts() if name and "dind" not in name)
    return any(services) or job.get("environment", "action").text == "stop"
