"""Workflows that hand an outsider the repository's token and secrets."""

from collections.abc import Iterable, Iterator

from checkyourself.credentials.redact import redact
from checkyourself.delivery.expressions import embedded_in
from checkyourself.delivery.fork_code import ForkRun, fork_runs
from checkyourself.delivery.outsiders import (
    ANY_TRIGGER,
    Barrier,
    OutsiderText,
    outsider_texts,
)
from checkyourself.delivery.runs import (
    Run,
    Step,
    TooManyCalls,
    entry_points,
    runs_of,
)
from checkyourself.delivery.workflows import (
    action_of,
    pinned_major,
    read_workflow,
    script_of,
    workflow_files,
)
from checkyourself.model.finding import Finding, Location, Member, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project, fact
from checkyourself.project.locations import locate
from checkyourself.rules.checks import Outcome, project_check
from checkyourself.rules.delivery.skipped import whole_file

WORKFLOW_INJECTION = Rule(
    id="workflow-injection",
    title="A workflow runs an outsider's text as code",
    severity=Severity.P1,
    surface="S12",
    risk="GitHub pastes the text into the script before it runs. Whoever writes the text can add "
    "commands of their own, and steal the job's token and secrets.",
    fix="Pass the text through the step's `env:`, and read it in the script as a quoted variable.",
    verify='Put `"; echo INJECTED #` in that text. The log shows it as text, and runs nothing.',
    fires_on="`${{ }}` in `run:` or in an action's script, where its value can be the text of an "
    "issue, a pull request, a comment or a commit, or a fork's branch name. It is followed through "
    "`env`, outputs, and the inputs of the project's own actions and reusable workflows. It is P2 "
    "behind an approval, and on `pull_request` or `push` for a branch name or a job with a "
    "read-only token and no secrets.",
    quiet_on="Numbers, commit ids and user names. Tests such as `contains(...)`. Text that reaches "
    "the script as an environment variable. Inputs that only a maintainer can give. Jobs that "
    "never run for a fork.",
    concept="Keeping data out of scripts",
)
WORKFLOW_RUNS_FORK_CODE = Rule(
    id="workflow-runs-fork-code",
    title="A workflow runs a fork's code with the repository's secrets",
    severity=Severity.P1,
    surface="S12",
    risk="Anyone can open a pull request that changes an install or build script. This job then "
    "runs that script with the repository's token and secrets.",
    fix="Build and test pull requests under `on: pull_request`, which gives forks no secrets. Keep "
    "the steps that need secrets in a workflow that never checks out the pull request.",
    verify="No job that this event starts checks out the pull request and then installs or builds.",
    fires_on="A job started by `pull_request_target`, `workflow_run` or a comment that checks out "
    "the pull request and then installs, builds or runs a script. It is P2 behind a label, an "
    "environment or a permission check, or where "
    "`actions/checkout` is version 7 or later and would refuse the fork.",
    quiet_on="A checkout of the base branch. A fork's files that are only read. Jobs limited to "
    "the repository's own branches, and `workflow_run` after a workflow that no fork can start.",
    concept="Trust boundaries in CI",
)

_PRIVILEGED = ("pull_request_target", "workflow_run", "issue_comment")
_VETTED = "A condition or an approval limits who can start it. Check that it keeps strangers out."
_READ_ONLY = "The token is read-only and no secret is used, but the code can poison the cache."
_PASSED_ON = (
    "A fork's run gets no secrets, but merges, bots and agents copy strangers' words into your own "
    "commits and pull requests, whose runs do."
)
_WORKFLOW_RUN_FIX = (
    "Add `if: github.event.workflow_run.head_repository.full_name == github.repository` to the "
    "job. A `branches:` filter is not enough, because a fork can give its branch any name."
)
# From this version on, every release of actions/checkout refuses a fork on a privileged event.
_GUARDED_CHECKOUT = 7
_AROUND = 200


@project_check(WORKFLOW_INJECTION, WORKFLOW_RUNS_FORK_CODE)
def workflows_open_to_outsiders(project: Project) -> Iterator[Outcome]:
    for path in workflow_files(project):
        workflow = read_workflow(project, path)
        if workflow.problem:
            yield whole_file(path, workflow.problem, workflow.problem_line, "S12")
    findings: list[Finding] = []
    for path in entry_points(project):
        try:
            findings += _findings(project, path)
        except (TooManyCalls, RecursionError):
            yield whole_file(path, "its expressions or calls nest too deeply", 0, "S12")
    yield from _worst_of_each(findings)


@fact
def _findings(project: Project, path: str) -> tuple[Finding, ...]:
    findings: list[Finding] = []
    for run in runs_of(project, path):
        for step in run.steps:
            if step.barrier is not Barrier.CLOSED:
                findings += _injections(project, run, step)
        for found in fork_runs(run) if run.trigger in _PRIVILEGED else ():
            if Barrier.CLOSED not in (found.checkout.barrier, found.runner.barrier):
                findings.append(_fork_finding(project, run, found))
    return tuple(findings)


def _worst_of_each(findings: Iterable[Finding]) -> Iterable[Finding]:
    """Several events and callers can reach one step."""
    mildest_first = sorted(findings, key=lambda finding: finding.severity, reverse=True)
    return {(finding.rule, finding.location): finding for finding in mildest_first}.values()


def _in_job(rule: Rule, run: Run, path: str, code: str) -> Member:
    """Fixing one job does not pay for another: each is known by its code, or else by its name."""
    return rule.member(
        "".join(filter(str.isalnum, redact(code))), f"the job {run.job.name} of {path}"
    )


def _line_with(script: str, source: str) -> str:
    before, _, after = script.partition(source)
    return before[-_AROUND:].rpartition("\n")[2] + source + after[:_AROUND].partition("\n")[0]


def _injections(project: Project, run: Run, step: Step) -> Iterator[Finding]:
    script = script_of(step.node)
    offset = None
    for source, expression in embedded_in(script.text):
        reachable = [
            (*judged, context, text)
            for context in sorted(step.sources_of(expression))
            for text in outsider_texts(context)
            if (judged := _injection_harm(text, run, step))
        ]
        if not reachable:
            continue
        severity, note, context, text = min(reachable)
        location, offset = _find(project, step.path, script.line, source, offset)
        yield WORKFLOW_INJECTION.finding(
            location,
            context,
            title=f"A workflow runs {text.description} as code",
            severity=severity,
            risk=f"{WORKFLOW_INJECTION.risk} {note}".strip(),
            fix=_injection_fix(step, " ".join(source.split()), context),
            evidence=[f"{location} expands `{context.removesuffix('.**')}`{_started(run, step)}"],
            members=[_in_job(WORKFLOW_INJECTION, run, step.path, _line_with(script.text, source))],
        )


def _injection_harm(text: OutsiderText, run: Run, step: Step) -> tuple[Severity, str] | None:
    if run.trigger == ANY_TRIGGER and text.contained:
        return Severity.P2, "How much is at stake depends on the workflow that calls this file."
    if run.trigger not in (*text.privileged, *text.contained, ANY_TRIGGER):
        return None
    if step.barrier:
        return Severity.P2, _VETTED
    if run.trigger not in text.contained:
        return Severity.P1, "" if run.has_privileges else _READ_ONLY
    if text.is_passed_on and run.has_privileges:
        return Severity.P1, _PASSED_ON
    return Severity.P2, "With this event a stranger gets no secrets, or needs a merge first."


def _injection_fix(step: Step, source: str, context: str) -> str:
    name = context.removesuffix(".**").rpartition(".")[2].upper()
    read = (
        f"process.env.{name}" if action_of(step.node) == "actions/github-script" else f'"${name}"'
    )
    return f"Add `{name}: {source}` to the step's `env:`, and write `{read}` in the script."


def _find(
    project: Project, path: str, line: int, written: str, offset: int | None
) -> tuple[Location, int]:
    """Where an expression is next written in the script at a line, and where to search on."""
    text = project.text(path)
    if offset is None:
        offset = len(text) - len(text.split(b"\n", line - 1)[-1])
    start = text.find(written.encode(), offset)
    if start < 0:  # YAML folded or unescaped it.
        return Location.of_line(path, line), offset
    end = start + len(written.encode())
    return locate(path, text, start, end), end


def _started(run: Run, step: Step) -> str:
    caller = "" if run.workflow.path == step.path else f" in {run.workflow.path}"
    return "" if run.trigger == ANY_TRIGGER else f" on `{run.trigger}`{caller}"


def _fork_finding(project: Project, run: Run, found: ForkRun) -> Finding:
    checkout, runner, command = found
    location = checkout.node.at(checkout.path)
    note = _fork_mitigation(project, run, found)
    stake, limit = ("secrets", "") if run.has_privileges else ("token and cache", _READ_ONLY)
    return WORKFLOW_RUNS_FORK_CODE.finding(
        location,
        run.trigger,
        title=f"The job `{run.job.name}` runs a fork's code with the repository's {stake}",
        severity=Severity.P2 if note else Severity.P1,
        risk=f"{WORKFLOW_RUNS_FORK_CODE.risk} {note or limit}".strip(),
        fix=_WORKFLOW_RUN_FIX if run.trigger == "workflow_run" else "",
        evidence=[
            f"{location} checks out the pull request{_started(run, checkout)}",
            f"{runner.node.at(runner.path)} runs `{' '.join(command.split()[:3])}`",
        ],
        members=[_in_job(WORKFLOW_RUNS_FORK_CODE, run, checkout.path, command)],
    )


def _fork_mitigation(project: Project, run: Run, found: ForkRun) -> str:
    checkout = found.checkout
    if checkout.barrier or found.runner.barrier:
        return _VETTED
    opted_in = checkout.node.get("with", "allow-unsafe-pr-checkout").is_true
    major = pinned_major(project, checkout.path, checkout.node)
    if major >= _GUARDED_CHECKOUT and not opted_in and run.trigger != "issue_comment":
        return "For now `actions/checkout` refuses a fork here. Do not switch that guard off."
    return ""
