"""The two files that keep settings in order: an example that lists them, and .gitignore."""

from collections.abc import Iterator

from checkyourself.access.setting_files import (
    example_for,
    needed_and_unsaid,
    unignored_secret_files,
    unlisted_settings,
    unread_by_git,
)
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import first_few
from checkyourself.project.facts import Project
from checkyourself.project.locations import locate
from checkyourself.project.paths import name_of
from checkyourself.rules.checks import project_check

ENV_EXAMPLE_MISSING = Rule(
    id="env-example-missing",
    title="The code needs settings that no example lists",
    severity=Severity.P3,
    surface="S08",
    risk="Whoever sets the app up next, you included, learns of each missing setting only when "
    "something fails.",
    fix="List every setting in `.env.example`, with a placeholder for its value.",
    verify="A fresh clone starts once `.env.example` is copied to `.env` and filled in.",
    fires_on="Code that reads an environment variable with no default, where no env file, "
    "Compose file or set-up guide names it.",
    quiet_on="Settings that have a default, are tested for or are declared in a schema; those that "
    "the platform provides; tests and developers' scripts.",
    concept="Documenting an app's configuration",
)
GITIGNORE_MISSES_SECRETS = Rule(
    id="gitignore-misses-secrets",
    title="Git does not ignore the files that hold secrets",
    severity=Severity.P3,
    surface="S08",
    risk="One `git add .` publishes every secret in them.",
    fix="Add `.env*`, `!.env.example` and the names of your key files to .gitignore.",
    verify="`git check-ignore .env` prints the file's name.",
    fires_on="A project that reads environment variables and does not ignore `.env`, or whose "
    "code opens a key file that is not ignored.",
    quiet_on="Patterns in any .gitignore above the code; projects that read no settings.",
    concept="Ignoring local secrets in git",
)

_SHOWN = 5


@project_check(ENV_EXAMPLE_MISSING)
def missing_examples(project: Project) -> Iterator[Finding]:
    missing = unlisted_settings(project)
    if not needed_and_unsaid(project, missing):
        return
    places = {
        name: locate(path, project.text(path), read.start, read.end)
        for name, (path, read) in missing.items()
    }
    by_example: dict[str, list[str]] = {}
    for name, (path, _) in missing.items():
        by_example.setdefault(example_for(project, path), []).append(f"`{name}`")
    lists = (f"{first_few(names, _SHOWN)} in `{file}`" for file, names in by_example.items())
    yield ENV_EXAMPLE_MISSING.finding(
        next(iter(places.values())),
        "settings",
        fix=f"List {', and '.join(lists)}, with placeholders for values.",
        evidence=(f"{place} reads {name}" for name, place in places.items()),
        members=(ENV_EXAMPLE_MISSING.member(name, name, place) for name, place in places.items()),
    )


@project_check(GITIGNORE_MISSES_SECRETS)
def missing_ignore_lines(project: Project) -> Iterator[Finding]:
    exposed = unignored_secret_files(project)
    if not exposed:
        return
    names = sorted(set(map(name_of, exposed)))
    lines = ", ".join("`.env*`, `!.env.example`" if n == ".env" else f"`{n}`" for n in names)
    unread = filter(None, (unread_by_git(project, path) for path in project.named(".gitignore")))
    yield GITIGNORE_MISSES_SECRETS.finding(
        Location(".gitignore") if ".gitignore" in project.named(".gitignore") else None,
        "secret files",
        title=f"Git does not ignore {', '.join(f'`{name}`' for name in names[:_SHOWN])}",
        fix=" ".join([*unread, f"Add these lines to .gitignore: {lines}."]),
        evidence=(f"{path} would be committed" for path in exposed),
        members=(GITIGNORE_MISSES_SECRETS.member(name_of(path), path) for path in exposed),
    )
