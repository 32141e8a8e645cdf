"""Where a job checks out a pull request's code, and the first step that then runs it."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.delivery.runs import PULL_REF, Run, Step
from checkyourself.delivery.shell import commands
from checkyourself.delivery.workflows import action_of
from checkyourself.delivery.yaml_tree import Yaml
from checkyourself.project.regex import Regex

# A commit is fetched through the base repository. A branch needs the fork's name as well.
_FORK_COMMIT = Regex(
    r"pull_request\.(?:head\.sha|merge_commit_sha)$|workflow_run\.(?:head_sha|head_commit\.id)$"
)
_FORK_REPOSITORY = Regex(r"(?:head\.repo|head_repository)\.(?:full_name|clone_url)$")
# A comment's event has no commit, so an earlier step looks the pull request up.
_LOOKED_UP = Regex(r"^(?:steps|needs)\..*\.outputs\.(?:.*(?:head|sha)|result$)")
_CHECKS_OUT = Regex(r"git (?:-\S+ )*(?:checkout|switch|merge|pull|reset --hard)\b(?!-)")
_FETCHES_PULL = Regex(r"git (?:fetch|pull) .*\bpull/", linear=True)
_ENV_VARIABLE = Regex(r"\$\{?(\w+)")
# Commands that load scripts, plugins or build files from the working folder.
_RUNS_PROJECT = Regex(
    r"(?:npm (?:ci|i|install|run|run-script|test|t|start|exec|publish|pack|rebuild)|npx|pnpm|pnpx"
    r"|yarn|bun|bunx|deno (?:run|task|test)|turbo|nx|make|just|task|cmake|mvnw?|gradlew?|sbt|bazel"
    r"|cargo (?:build|test|run|check|clippy|bench)|go (?:test|run|generate)|pytest|tox|nox|hatch"
    r"|(?:poetry|pdm|pipenv) (?:install|run)|uv (?:sync|run|build)|pre-commit run|mkdocs|rake"
    r"|bundle|composer (?:install|update|run)|dotnet (?:build|test|run|publish)|mix|eslint|jest"
    r"|vitest|terraform (?:plan|apply)|vercel build|docker[ -]compose|flutter|swift (?:build|test)"
    r"|skaffold|cdk|pulumi|serverless|sam build|ansible-playbook|netlify build|next|vite"
    r"|(?:uv |python3? -m )?pip3? install (?:\S+ )*(?:-r|-e|\.\S*)|python3? -m (?:pytest|build|tox)"
    r"|(?:node|tsx|python3?|ruby|bash|sh|source|php|pwsh) [\w.][\w./-]*|\./\S+"
    r"|[\w-]+/[\w./-]+\.sh)(?: |$)",
    linear=True,
)
_NO_SCRIPTS = Regex(r"(?:npm|pnpm|yarn|bun) (?:ci|i|install)\b.*--ignore-scripts", linear=True)
# A flag that moves a tool to another folder, or the script that a command starts with.
_NAMES_FOLDER = Regex(
    r" (?:--prefix|--cwd|--dir|--directory|-C|-r|-e)[ =](\S+)|^(?:\w+ )?([\w.-]+/\S*)", linear=True
)
_WORKSPACE = Regex(r"^(?:\$\{\{ *github\.workspace *\}\}|\$\{?GITHUB_WORKSPACE\}?)/?")
_BUILDING_ACTIONS = frozenset(
    "cypress-io/github-action pre-commit/action bahmutov/npm-install chromaui/action "
    "github/codeql-action/autobuild preactjs/compressed-size-action ramsey/composer-install "
    "andresz1/size-limit-action goreleaser/goreleaser-action".split()
)
_CHECKOUT = "actions/checkout"


class ForkRun(NamedTuple):
    checkout: Step
    runner: Step
    # The command or the action that runs the fork's code.
    command: str


def fork_runs(run: Run) -> Iterator[ForkRun]:
    # Each checked-out folder, with the step if it holds a fork that nothing has run yet.
    folders: dict[str, Step | None] = {}
    for step in run.steps:
        if action_of(step.node) == _CHECKOUT:
            folder = _joined("/", step.node.get("with", "path").text)
            folders[folder] = step if _takes_fork(step, run.trigger) else None
            continue
        script = step.node.get("run").text
        working = _working_folder(run, step) if script else "/"
        fetched = bool(_FETCHES_PULL.search(script))
        for command in commands(script) or [_building_action(step.node)]:
            if command.startswith("cd "):
                working = _joined(working, command[3:])
            elif _switches_to_fork(step, command, fetched):
                folders[working] = step
            elif command and (not script or _runs_project(command)):
                named = _NAMES_FOLDER.search(command)
                place = _joined(working, (named[1] or named[2]) if named else "")
                folder = max(filter(place.startswith, folders), key=len, default="")
                if checkout := folders.get(folder):
                    folders[folder] = None
                    yield ForkRun(checkout, step, command)


def _working_folder(run: Run, step: Step) -> str:
    defaults = (owner.get("defaults", "run") for owner in (run.job.node, run.workflow.root))
    places = (node.get("working-directory").text for node in (step.node, *defaults))
    return _joined("/", next(filter(None, places), ""))


def _joined(folder: str, path: str) -> str:
    """As a prefix, with "/" for the workspace."""
    joined = posixpath.join(folder, _WORKSPACE.sub("/", path.strip("\"' ")))
    return posixpath.normpath(joined).rstrip("/") + "/"


def _takes_fork(step: Step, trigger: str) -> bool:
    ref, repository = (step.sources(step.node.get("with", k).text) for k in ("ref", "repository"))
    return (
        PULL_REF in ref
        or any(map(_FORK_COMMIT.search, ref))
        or any(map(_FORK_REPOSITORY.search, repository))
        or (trigger == "issue_comment" and any(map(_LOOKED_UP.search, ref)))
    )


def _switches_to_fork(step: Step, command: str, fetched: bool) -> bool:
    if command.startswith(("gh pr checkout", "hub pr checkout")):
        return True
    if not _CHECKS_OUT.match(command) or " -- " in command:
        return False
    names = (f"env.{name.lower()}" for name in _ENV_VARIABLE.findall(command))
    sources = step.sources(command).union(*(step.bindings.get(name, ()) for name in names))
    return fetched or any(map(_FORK_COMMIT.search, sources))


def _runs_project(command: str) -> bool:
    installs_a_tool = " -g " in f"{command} " or "global" in command
    return bool(_RUNS_PROJECT.match(command)) and not (
        installs_a_tool or _NO_SCRIPTS.match(command)
    )


def _building_action(node: Yaml) -> str:
    action = action_of(node)
    installs = any(node.get("with", key).is_true for key in ("bundler-cache", "run_install"))
    return action if installs or action.startswith("./") or action in _BUILDING_ACTIONS else ""
