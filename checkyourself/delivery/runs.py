"""What each event makes a workflow do: its steps in order, through the project's own actions and
reusable workflows, with what their `env` and `inputs` hold."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.delivery.expressions import (
    Expression,
    embedded_in,
    parse_condition,
    results,
)
from checkyourself.delivery.outsiders import ANY_TRIGGER, Barrier, barrier_of
from checkyourself.delivery.workflows import (
    Job,
    Workflow,
    action_of,
    local_callee,
    read_workflow,
    script_of,
    workflow_files,
)
from checkyourself.delivery.yaml_tree import Yaml
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

# The source of a value that names a pull request's own ref, such as `refs/pull/1/merge`.
PULL_REF = "refs/pull"

_MAX_CALLS = 2000
# A value that goes through a command may have been cleaned, so it is not followed.
_WRITE = Regex(r"""echo ["']?([\w-]+)=([^(`|\n]*?) *>> *"?\$\{?GITHUB_(OUTPUT|ENV)""", linear=True)
_VARIABLE = Regex(r"\$\{?(\w+)(?![\w/:#%])")
_REASSIGNED = Regex(r"(?m)^[ \t]*(?:export )?(\w+)=")
_SECRET = Regex(r"(?i)\bsecrets(?:\.(?!github_token)|[\[)])")
_PERMISSION_CHECK = Regex(
    r"(?i)permission|membership|is-?(?:org|team)\S*member|check-?(?:user|actor|access)|authori[sz]e"
    r"|author_association|verify-safe-to-test|github/(?:command|branch-deploy)"
)
# Each name, such as "env.title", with the contexts that its text came from.
Bindings = dict[str, frozenset[str]]


class Step(NamedTuple):
    path: str
    node: Yaml
    bindings: Bindings
    barrier: Barrier

    def sources(self, text: str) -> frozenset[str]:
        return _sources(text, self.bindings)

    def sources_of(self, expression: Expression) -> frozenset[str]:
        return _resolved(expression, self.bindings)


class Run(NamedTuple):
    """One job, started by one event."""

    trigger: str
    workflow: Workflow
    job: Job
    steps: tuple[Step, ...]

    @property
    def has_privileges(self) -> bool:
        """Whether it uses a secret or your own machine, or its token may be able to write."""
        job, root = self.job.node, self.workflow.root
        granted = (job if job.get("permissions").present else root).get("permissions")
        return (
            not granted.present
            or any("write" in level for level in granted.texts())
            or "self-hosted" in job.get("runs-on").texts()
            or any(map(_SECRET.search, (*job.texts(), *root.get("env").texts())))
        )


class TooManyCalls(Exception):
    """Actions that call each other can multiply without bound."""


@fact
def entry_points(project: Project) -> tuple[str, ...]:
    """The files that an event starts, and those that only other repositories can call."""
    workflows = [read_workflow(project, path) for path in workflow_files(project)]
    callers = (node for w in workflows for job in w.jobs for node in (job.node, *job.steps))
    called = {local_callee(project, node) for node in callers}
    return tuple(w.path for w in workflows if _events(w) or w.path not in called)


@fact
def runs_of(project: Project, path: str) -> tuple[Run, ...]:
    """Raises TooManyCalls."""
    workflow = read_workflow(project, path)
    runs: list[Run] = []
    for trigger in _events(workflow) or [ANY_TRIGGER]:
        barrier = _trigger_barrier(project, workflow, trigger)
        runs += _Walk(project, trigger).jobs(workflow, {}, barrier, (path,))
    return tuple(runs)


class _Walk:
    def __init__(self, project: Project, trigger: str) -> None:
        self._project = project
        self._trigger = trigger
        self._calls = 0

    def jobs(
        self, workflow: Workflow, inputs: Bindings, outer: Barrier, stack: tuple[str, ...]
    ) -> Iterator[Run]:
        shared = _bound("env", workflow.root.get("env"), inputs)
        barriers = self._job_barriers(workflow)
        for job in workflow.jobs:
            barrier = max(outer, barriers[job.name])
            bindings = _bound("env", job.node.get("env"), shared)
            if callee := self._callee(job.node, stack):
                passed = _assigned("inputs", job.node.get("with"), bindings)
                yield from self.jobs(callee, passed, barrier, (*stack, callee.path))
            else:
                steps = tuple(self._steps(job, bindings, barrier, stack))
                yield Run(self._trigger, workflow, job, steps)
                bindings = bindings | {k: v for step in steps for k, v in _written(step).items()}
                shared = shared | _outputs(job, bindings)

    def _steps(
        self, job: Job, outer: Bindings, barrier: Barrier, stack: tuple[str, ...]
    ) -> Iterator[Step]:
        for node in job.steps:
            bindings = _bound("env", node.get("env"), outer)
            step = Step(stack[-1], node, bindings, max(barrier, self._condition(node)))
            yield step
            outer = outer | _written(step)
            if _checks_permission(node):
                barrier = max(barrier, Barrier.VETTED)
            if callee := self._callee(node, stack):
                passed = {name: v for name, v in bindings.items() if name.startswith("env.")}
                passed |= _assigned("inputs", node.get("with"), bindings)
                for inner in callee.jobs:
                    yield from self._steps(inner, passed, step.barrier, (*stack, callee.path))

    def _callee(self, node: Yaml, stack: tuple[str, ...]) -> Workflow | None:
        path = local_callee(self._project, node)
        if path is None or path in stack:
            return None
        self._calls += 1
        if self._calls > _MAX_CALLS:
            raise TooManyCalls
        return read_workflow(self._project, path)

    def _condition(self, node: Yaml) -> Barrier:
        text = node.get("if").text
        return barrier_of(parse_condition(text), self._trigger) if text else Barrier.NONE

    def _job_barriers(self, workflow: Workflow) -> dict[str, Barrier]:
        """A job waits for those that it needs, so their barriers are its own."""
        jobs = {job.name: job for job in workflow.jobs}
        own: dict[str, Barrier] = {}
        passed_on: dict[str, Barrier] = {}

        def visit(job: Job) -> Barrier:
            if job.name not in passed_on:
                passed_on[job.name] = Barrier.NONE
                found = [self._condition(job.node)]
                if not any(w in job.node.get("if").text for w in ("always()", "cancelled()")):
                    found += (visit(jobs[n]) for n in job.node.get("needs").names if n in jobs)
                if job.node.get("environment").present:  # It may ask for a reviewer.
                    found.append(Barrier.VETTED)
                own[job.name] = max(found)
                checks = any(map(_checks_permission, job.steps))
                passed_on[job.name] = max(*found, Barrier.VETTED if checks else Barrier.NONE)
            return passed_on[job.name]

        for job in workflow.jobs:
            visit(job)
        return own


def _events(workflow: Workflow) -> list[str]:
    return [trigger for trigger in workflow.triggers if trigger != "workflow_call"]


def _trigger_barrier(project: Project, workflow: Workflow, trigger: str) -> Barrier:
    settings = workflow.root.get("on", trigger)
    if trigger == "workflow_run":
        names = settings.get("workflows").names
        others = (read_workflow(project, path) for path in workflow_files(project))
        followed = [w for w in others if (w.root.get("name").text or w.path) in names]
        if not any(event.startswith("pull_request") for w in followed for event in w.triggers):
            return Barrier.CLOSED if len(followed) >= len(names) else Barrier.VETTED
    types = set(settings.get("types").names)
    by_maintainer = types and types <= {"labeled", "unlabeled", "assigned", "milestoned"}
    return Barrier.VETTED if by_maintainer else Barrier.NONE


def _checks_permission(step: Yaml) -> bool:
    script = script_of(step).text
    asks_github = any(word in script for word in ("ollaborator", "embership", "author_association"))
    return asks_github or bool(_PERMISSION_CHECK.search(action_of(step)))


def _written(step: Step) -> Bindings:
    """The outputs and variables into which a step's script copies text unchanged."""
    script = step.node.get("run").text
    written: Bindings = {}
    for key, value, file in _WRITE.findall(script) if "GITHUB_" in script else ():
        owner = "env" if file == "ENV" else f"steps.{step.node.get('id').text}.outputs"
        name = f"{owner}.{key}".lower()
        kept = set(_VARIABLE.findall(value)).difference(_REASSIGNED.findall(script))
        copied = (step.bindings.get(f"env.{variable.lower()}", frozenset()) for variable in kept)
        written[name] = step.sources(value).union([name], *copied)
    return written


def _outputs(job: Job, bindings: Bindings) -> Bindings:
    assigned = _assigned(f"needs.{job.name.lower()}.outputs", job.node.get("outputs"), bindings)
    return {name: sources | {name} for name, sources in assigned.items()}


def _bound(prefix: str, mapping: Yaml, outer: Bindings) -> Bindings:
    return outer | _assigned(prefix, mapping, outer) if mapping.entries else outer


def _assigned(prefix: str, mapping: Yaml, outer: Bindings) -> Bindings:
    return {f"{prefix}.{k.lower()}": _sources(v.text, outer) for k, v in mapping.entries.items()}


def _sources(text: str, bindings: Bindings) -> frozenset[str]:
    found = (_resolved(embedded.expression, bindings) for embedded in embedded_in(text))
    return frozenset([PULL_REF] if PULL_REF in text else []).union(*found)


def _resolved(expression: Expression, bindings: Bindings) -> frozenset[str]:
    return frozenset(
        source
        for context in results(expression)
        for source in bindings.get(context.removesuffix(".**"), (context,))
    )
