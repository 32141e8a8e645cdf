"""Whether two installs of the project get the same packages."""

from collections import Counter
from collections.abc import Iterator

from checkyourself.delivery.lockfiles import (
    can_be_locked,
    declared_manager,
    is_library,
    is_locked,
    is_member,
    is_template,
    locks_beside,
    unpinned_requirements,
    workspace_patterns,
)
from checkyourself.languages.files import is_shipped
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.manifests import Package, packages
from checkyourself.project.paths import folders_above, name_of
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import project_check
from checkyourself.rules.delivery.skipped import whole_file

LOCKFILE_MISSING = Rule(
    id="lockfile-missing",
    title="Dependency versions are not locked",
    severity=Severity.P2,
    surface="S12",
    risk="Each install picks the newest versions that fit, so a deploy can break, or bring in a "
    "hijacked release, with no change to your code.",
    fix="Run your package manager's install, and commit the lock file that it writes.",
    verify="A fresh clone installs the same versions as your machine.",
    fires_on="A JavaScript, Python, Ruby, PHP, Rust or Go package with dependencies and no lock "
    "file. It is P3 for tooling alone, and for a `requirements.txt` with open versions.",
    quiet_on="Members of a workspace, which its root locks; published libraries; pinned "
    "requirements; examples, templates and tests.",
    concept="Reproducible builds",
)
LOCKFILES_CONFLICT = Rule(
    id="lockfiles-conflict",
    title="Two package managers lock the same package",
    severity=Severity.P3,
    surface="S12",
    risk="The files drift apart, and your host picks one by its own rules. It may install versions "
    "that you never tested.",
    fix="Keep the lock file of the tool that you use, and delete the other.",
    verify="One lock file is left, and the host's build log names that tool.",
    fires_on="Lock files of different package managers beside one manifest.",
    quiet_on="One tool in each folder; Bun's two formats; `deno.lock` or an exported Python lock "
    "beside another.",
    concept="Reproducible builds",
)
DEPENDENCIES_TRACKED = Rule(
    id="dependencies-tracked",
    title="Installed packages are in git",
    severity=Severity.P2,
    surface="S12",
    risk="Nobody reviews these files, so a tampered one goes unnoticed. They also hide real "
    "changes and may not work on the server's system.",
    fix="Add the folder to `.gitignore`, and remove it from git with `git rm -r --cached`.",
    verify="`git ls-files` lists nothing in the folder, and a fresh clone installs and builds.",
    fires_on="`node_modules`, `bower_components` or a Python virtual environment that git tracks "
    "or does not ignore.",
    quiet_on="Test fixtures; a JavaScript GitHub action, which runs without an install; Yarn's "
    "cache and Go's `vendor`, which are made to be committed.",
    concept="Keeping build output out of source control",
)

_LOCK_COMMANDS = {
    "package.json": "npm install",
    "pyproject.toml": "uv lock",
    "Pipfile": "pipenv lock",
    "Gemfile": "bundle lock",
    "composer.json": "composer update",
    "Cargo.toml": "cargo generate-lockfile",
    "go.mod": "go mod tidy",
}
_INSTALLED = Regex(
    r"((?:.*?/)??)(node_modules|bower_components|[^/]+(?=/[Ll]ib/(?:python[\d.]+/)?site-packages/))/"
)


@project_check(LOCKFILE_MISSING)
def unreadable_manifests(project: Project) -> Iterator[Skipped]:
    for package in packages(project):
        if not package.understood and is_shipped(project, package.manifest):
            form = "JSON" if package.manifest.endswith(".json") else "TOML"
            yield whole_file(package.manifest, f"it is not valid {form}", 0, "S02", "S12")


@project_check(LOCKFILE_MISSING)
def missing_lockfiles(project: Project) -> Iterator[Finding]:
    with_requirements = {p.folder for p in packages(project) if p.manifest.endswith(".txt")}
    unlocked = [p for p in _lockable(project) if not is_locked(project, p)]
    for package in unlocked:
        if package.manifest.endswith(".txt"):
            yield from _open_requirements(project, package)
            continue
        roots = (f for f in folders_above(package.manifest)[1:] if package.ecosystem == "npm")
        if (
            (package.all_dependencies or workspace_patterns(project, package.folder))
            and not (package.ecosystem == "python" and package.folder in with_requirements)
            and not any(is_member(project, package, root) for root in roots)
            and not is_library(project, package)
        ):
            yield _unlocked(project, package)


@project_check(LOCKFILES_CONFLICT)
def conflicting_lockfiles(project: Project) -> Iterator[Finding]:
    for package in {(p.folder, p.ecosystem): p for p in _lockable(project)}.values():
        beside = locks_beside(project, package.folder, name_of(package.manifest))
        locks = {lock.manager: lock.path for lock in beside if lock.manager not in ("deno", "pip")}
        if len(locks) < 2:
            continue
        kept = declared_manager(project, package.manifest)
        spare = [path for manager, path in locks.items() if manager != kept]
        fix = f"`packageManager` names {kept}, so delete {_listed(spare)}."
        yield LOCKFILES_CONFLICT.finding(
            Location(package.manifest),
            package.ecosystem,
            title=f"{_listed(list(locks.values()))} lock the same package",
            fix=fix if kept in locks else "",
            evidence=[f"{path}:1 is {manager}'s lock file" for manager, path in locks.items()],
            members=(LOCKFILES_CONFLICT.member(manager, manager) for manager in locks),
        )


@project_check(DEPENDENCIES_TRACKED)
def tracked_dependencies(project: Project) -> Iterator[Finding]:
    suspects = (p for p in project.paths if "_modules/" in p or "-packages/" in p or "bower_" in p)
    counts: Counter[tuple[str, str]] = Counter()
    first: dict[tuple[str, str], str] = {}
    for match in filter(None, map(_INSTALLED.match, suspects)):
        counts[match[1], match[2]] += 1
        first.setdefault((match[1], match[2]), match.string)
    for (parent, name), count in counts.items():
        is_action = any(project.exists(f"{parent}action.{end}") for end in ("yml", "yaml"))
        if is_shipped(project, f"{parent}file") and not is_action:
            yield DEPENDENCIES_TRACKED.finding(
                Location(first[parent, name]),
                name,
                title=f"The installed packages in `{parent}{name}` are not kept out of git",
                fix=f"Add `{name}/` to `.gitignore`, and run `git rm -r --cached {parent}{name}`.",
                evidence=[f"{first[parent, name]}:1 is one of {count:,} files"],
            )


def _lockable(project: Project) -> Iterator[Package]:
    for package in filter(can_be_locked, packages(project)):
        if is_shipped(project, package.manifest) and not is_template(package.manifest):
            yield package


def _unlocked(project: Project, package: Package) -> Finding:
    command = _LOCK_COMMANDS[name_of(package.manifest)]
    if manager := declared_manager(project, package.manifest):
        command = f"{manager} install"
    elif b"[tool.poetry" in project.text(package.manifest):
        command = "poetry lock"
    only_tooling = package.dev_dependencies and not package.dependencies
    return LOCKFILE_MISSING.finding(
        Location(package.manifest),
        package.ecosystem,
        title=f"`{package.manifest}` has no lock file",
        severity=Severity.P3 if only_tooling else Severity.P2,
        fix=f"Run `{command}` beside it, and commit the lock file that it writes.",
    )


def _open_requirements(project: Project, package: Package) -> Iterator[Finding]:
    if names := unpinned_requirements(project, package.manifest):
        yield LOCKFILE_MISSING.finding(
            Location(package.manifest),
            package.ecosystem,
            title=f"`{package.manifest}` does not pin every version",
            severity=Severity.P3,
            fix="Move the list to `requirements.in`, and commit the output of "
            "`uv pip compile requirements.in -o requirements.txt`.",
            evidence=[f"{package.manifest}:1 leaves {len(names)} open, such as `{names[0]}`"],
            members=(LOCKFILE_MISSING.member(name, name) for name in names),
        )


def _listed(paths: list[str]) -> str:
    return " and ".join(f"`{name_of(path)}`" for path in paths)
