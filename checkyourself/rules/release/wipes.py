"""Deploys that delete production's data."""

from collections.abc import Iterator

from checkyourself.access.release.resets import RESET_WORDS, resets
from checkyourself.delivery.deploys.commands import deploy_commands
from checkyourself.delivery.deploys.wipes import Wipe, wipe_in
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE
from checkyourself.rules.checks import file_check, project_check

DEPLOY_WIPES_DATA = Rule(
    id="deploy-wipes-data",
    title="A deploy wipes the database",
    severity=Severity.P1,
    surface="S13",
    risk="It runs against the live database on every deploy or restart, and what it deletes comes "
    "back only from a backup.",
    fix="Take it out of what production runs, and change the schema with migrations.",
    verify="Add a row to a copy of production, deploy there twice, and see that the row is left.",
    fires_on="A reset, a forced schema push or a drop that is reached from a build or start "
    "script, an image, a host's settings or a deploy job, through the scripts that they call. Code "
    "that drops the schema, or empties a table of users' rows, as the app starts or in such a "
    "script, also behind a test for development that holds by default. "
    "It is P2 where it could not be told whether production runs it.",
    quiet_on="Scripts that only a person runs; tests, and CI jobs with a database of their own; "
    "staging and previews; a reset behind a setting or a test for development.",
    concept="Migrations in place of resets",
    rollback="If it has run in production, restore the database from a backup.",
)


@project_check(DEPLOY_WIPES_DATA)
def wiping_commands(project: Project) -> Iterator[Finding]:
    seen: set[tuple[Location, Wipe]] = set()
    for command in sorted(deploy_commands(project), key=lambda command: bool(command.doubt)):
        if (wipe := wipe_in(command.text)) and (command.location, wipe) not in seen:
            seen.add((command.location, wipe))
            start = command.start
            title = f"{start.name[0].upper()}{start.name[1:]} runs `{wipe.name}`, which {wipe.does}"
            evidence = [f"{command.location} runs it"]
            if start.script.location != command.location:
                evidence.append(f"{start.script.location} starts {start.name}")
            yield _finding(command.location, wipe, title, command.doubt, evidence)


@file_check(DEPLOY_WIPES_DATA, suffixes=CODE, keywords=RESET_WORDS, derived=True)
def wiping_code(project: Project, path: str) -> Iterator[Finding]:
    for wipe, location, is_certain in resets(project, path):
        title = f"`{wipe.name}` runs on each deploy or start, and {wipe.does}"
        root = DEPLOY_WIPES_DATA.finding(None, "code", title="The app wipes its data as it starts")
        yield _finding(location, wipe, title, "" if is_certain else _UNSURE, [])._replace(root=root)


_UNSURE = "whether it deletes production's data could not be told"


def _finding(at: Location, wipe: Wipe, title: str, doubt: str, evidence: list[str]) -> Finding:
    instead = f"Use `{wipe.instead}` in its place, and keep resets in a script of their own."
    return DEPLOY_WIPES_DATA.finding(
        at,
        f"{wipe.name} {wipe.does}",
        title=title,
        severity=Severity.P2 if doubt else Severity.P1,
        risk=f"What it deletes comes back only from a backup, but {doubt}." if doubt else "",
        fix=instead if wipe.instead else "",
        evidence=evidence,
    )
