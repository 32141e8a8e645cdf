"""Supply-chain habits, which `--deep` adds. None is worth a block."""

from collections.abc import Iterator

from checkyourself.delivery.dockerfile import dockerfiles, read_dockerfile
from checkyourself.delivery.shell import commands
from checkyourself.delivery.workflows import action_of, read_workflow, workflow_files
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.manifests import packages
from checkyourself.project.purposes import is_development_image
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import file_check, project_check

ACTION_UNPINNED = Rule(
    id="action-unpinned",
    title="An action is not pinned to a commit",
    severity=Severity.P3,
    surface="S12",
    risk="A tag or a branch can be moved. Whoever takes over the action's repository can then run "
    "their code in your jobs.",
    fix="Put the full commit id after the `@`, with the version in a comment beside it.",
    verify="Every `uses:` of someone else's action ends in a full commit id.",
    fires_on="An action, a reusable workflow or a `docker://` image that is named by a tag or a "
    "branch.",
    quiet_on="Commit ids and image digests, the project's own actions, and GitHub's (`actions/`, "
    "`github/`), whose maker already runs the job.",
    concept="Pinning what you run",
    deep=True,
)
WORKFLOW_PERMISSIONS_BROAD = Rule(
    id="workflow-permissions-broad",
    title="A workflow's token may do more than its jobs need",
    severity=Severity.P3,
    surface="S12",
    risk="If one step is compromised, it can use every permission of the job's token, which may "
    "include pushing code.",
    fix="Set `permissions: {contents: read}` at the top of the workflow, and grant more only in "
    "the jobs that need it.",
    verify='The "Set up job" part of each job\'s log lists only the permissions that it needs.',
    fires_on="`write-all`; a job for which no permissions are set; write permissions at the top of "
    "a workflow that several jobs inherit.",
    quiet_on="Permissions set for each job; write permissions that only one job inherits; reusable "
    "workflows, whose caller sets the limit.",
    concept="Least privilege",
    deep=True,
)
NO_DEPENDENCY_UPDATES = Rule(
    id="no-dependency-updates",
    title="Nothing keeps the dependencies up to date",
    severity=Severity.P3,
    surface="S12",
    risk="Security fixes in the packages that you use reach your app only if someone remembers to "
    "look for them.",
    fix="Add `.github/dependabot.yml` with a weekly update for each package manager, or set up "
    "Renovate.",
    verify="The bot opens a pull request for an outdated package.",
    fires_on="A project with dependencies and no settings for Dependabot, Renovate or the like.",
    quiet_on="Such settings in the project or at the root of its monorepo; no dependencies.",
    concept="Routine dependency updates",
    deep=True,
)
INSTALL_NOT_FROZEN = Rule(
    id="install-not-frozen",
    title="An install may ignore the lock file",
    severity=Severity.P3,
    surface="S12",
    risk="If the lock file is out of date, this command picks new versions and carries on, so what "
    "ships is not what was reviewed.",
    fix="Use the form that fails on an outdated lock file, such as `npm ci`.",
    verify="Change a version in the manifest alone. The install now fails.",
    fires_on="`npm install`, `yarn`, `pnpm install`, `bun install` or `uv sync` in a workflow or a "
    "production Dockerfile, without the flag that freezes the project's lock file.",
    quiet_on="Installing a named tool; pnpm in CI and modern Yarn, which freeze by default; a "
    "project with no lock file for that tool.",
    concept="Reproducible builds",
    deep=True,
)

_PINNED = Regex(r"@(?:sha256:)?(?:[0-9a-f]{40}|[0-9a-f]{64})$")
_UPDATER = Regex(
    r"(?:\.\./)*(?:\.git(?:hub|lab)/(?:workflows/)?)?"
    r"(?:dependabot\.ya?ml|\.?renovate[\w.-]*|\.pyup\.yml|\.depfu\.yml)"
)
_INSTALL = Regex(r"(npm (?:install|i)|(?:pnpm|bun) (?:install|i)|yarn(?: install)?|uv sync)( -.*)?")
_FROZEN = Regex(r" --(?:frozen|locked|immutable|pure-lockfile|package-lock-only|lockfile-only)")
_NAMES_A_PACKAGE = Regex(r" (?:-g|--global|-v|--version)\b| [^-\s]")
# Each tool's lock files, and its frozen install.
_TOOLS = {
    "npm": (("package-lock.json", "npm-shrinkwrap.json"), "npm ci"),
    "pnpm": (("pnpm-lock.yaml",), "pnpm install --frozen-lockfile"),
    "yarn": (("yarn.lock",), "yarn install --frozen-lockfile"),
    "bun": (("bun.lock", "bun.lockb"), "bun install --frozen-lockfile"),
    "uv": (("uv.lock",), "uv sync --locked"),
}


@file_check(ACTION_UNPINNED, select=workflow_files)
def unpinned_actions(project: Project, path: str) -> Iterator[Finding]:
    for job in read_workflow(project, path).jobs:
        for node in (job.node, *job.steps):
            action, uses = action_of(node), node.get("uses")
            trusted = action.startswith(("./", "$/", "actions/", "github/"))
            if action and not trusted and not _PINNED.search(uses.text):
                yield ACTION_UNPINNED.finding(
                    uses.at(path),
                    action,
                    title=f"`{uses.text}` is not pinned to a commit",
                    cause="Actions are named by tags or branches, which can be moved.",
                )


@file_check(WORKFLOW_PERMISSIONS_BROAD, select=workflow_files)
def broad_permissions(project: Project, path: str) -> Iterator[Finding]:
    workflow = read_workflow(project, path)
    if workflow.is_action:
        return
    shared = workflow.root.get("permissions")
    heirs = [job for job in workflow.jobs if not job.node.get("permissions").present]
    for node in (shared, *(job.node.get("permissions") for job in workflow.jobs)):
        if node.text == "write-all":
            title = "A workflow's token may write to everything"
            yield WORKFLOW_PERMISSIONS_BROAD.finding(node.at(path), "write-all", title=title)
    jobs = [WORKFLOW_PERMISSIONS_BROAD.member("job", job.name, job.node.at(path)) for job in heirs]
    if len(heirs) > 1 and any(level.text == "write" for level in shared.entries.values()):
        title = f"{len(heirs)} jobs share a workflow's write permissions"
        yield WORKFLOW_PERMISSIONS_BROAD.finding(
            shared.at(path), "shared", title=title, members=jobs
        )
    if heirs and not shared.present and workflow.triggers != ["workflow_call"]:
        title = "A workflow does not limit what its token may do"
        yield WORKFLOW_PERMISSIONS_BROAD.finding(
            heirs[0].node.at(path), "default", title=title, members=jobs
        )


@project_check(NO_DEPENDENCY_UPDATES)
def missing_updater(project: Project) -> Iterator[Finding]:
    has_dependencies = any(package.all_dependencies for package in packages(project))
    configured = any(map(_UPDATER.fullmatch, (*project.paths, *project.outside)))
    if has_dependencies and not configured and b'"renovate":' not in project.text("package.json"):
        yield NO_DEPENDENCY_UPDATES.finding(None, "project")


@file_check(INSTALL_NOT_FROZEN, select=workflow_files)
def loose_installs_in_ci(project: Project, path: str) -> Iterator[Finding]:
    for job in read_workflow(project, path).jobs:
        for script in (step.get("run") for step in job.steps):
            yield from _loose_installs(project, script.text, script.at(path), in_ci=True)


@file_check(INSTALL_NOT_FROZEN, select=dockerfiles)
def loose_installs_in_images(project: Project, path: str) -> Iterator[Finding]:
    for stage in () if is_development_image(path) else read_dockerfile(project, path).stages:
        for keyword, script, location in stage.instructions:
            if keyword == "RUN":
                yield from _loose_installs(project, script, location, in_ci=False)


def _loose_installs(
    project: Project, script: str, location: Location, in_ci: bool
) -> Iterator[Finding]:
    for match in filter(None, map(_INSTALL.fullmatch, commands(script))):
        tool, flags = match[1].split()[0], match[2] or ""
        locks, frozen = _TOOLS[tool]
        by_default = {"pnpm": in_ci, "yarn": bool(project.named(".yarnrc.yml"))}.get(tool)
        if _FROZEN.search(flags) or _NAMES_A_PACKAGE.search(flags) or not project.named(*locks):
            continue
        if not by_default or "--no-frozen-lockfile" in flags or "--no-immutable" in flags:
            yield INSTALL_NOT_FROZEN.finding(
                location,
                tool,
                title=f"`{match[1]}` may ignore the lock file",
                fix=f"Use `{frozen}`, which fails when the lock file is out of date.",
            )
