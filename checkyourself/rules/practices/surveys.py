"""What these rules examined, and the evidence that no repository can give."""

from collections.abc import Iterator

from checkyourself.access.logs import LOG_CALLS
from checkyourself.access.operations import error_trackers, is_app, outgoing_requests, serves_users
from checkyourself.model.coverage import Absent, Examined, Missing, Observation
from checkyourself.model.wording import counted, listed
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE
from checkyourself.project.stack import languages, technologies, test_files
from checkyourself.project.testing import runner_of
from checkyourself.rules.checks import survey

_BACKUPS = {
    "Supabase": "Supabase's backups (Database > Backups; they leave out Storage files)",
    "Firebase": "Firestore's scheduled backups or point-in-time recovery",
    "Convex": "Convex's backups",
    "MongoDB": "a `mongodump` or an Atlas snapshot",
    "PostgreSQL": "a `pg_dump` or your host's snapshot",
    "MySQL": "a `mysqldump` or your host's snapshot",
    "SQLite": "a copy of the SQLite file that is kept on another machine",
}
_NO_APP = "The project has no server, database or user interface"


@survey
def context(project: Project) -> Iterator[Observation]:
    stakes = {
        "payments": "money",
        "auth": "accounts",
        "database": "stored data",
        "ai": "AI answers",
    }
    held = [words for kind, words in stakes.items() if technologies(project, kind)]
    harm = (
        f"what a fault in its {listed(held)} would cost them" if held else "how it could harm them"
    )
    yield Missing("S01", f"A few lines on who uses this, and {harm}")
    if found := technologies(project, "") or languages(project):
        yield Examined("S02", f"The manifests and the files' names: {', '.join(found)}")
    else:
        yield Missing("S02", "A description of the stack, since no code or manifest was recognised")
    yield Missing("S20", "Earlier results to compare with: keep them with `score --history`")


@survey
def tests(project: Project) -> Iterator[Observation]:
    files, runner = test_files(project), runner_of(project)
    if files:
        yield Examined("S11", f"{counted(len(files), 'test file')} found, and not run")
    report = "A JUnit report with passing tests" if files else "Tests, and a JUnit report of them"
    run = f"run `{runner.junit_command}`, then " if runner else ""
    name = runner.report if runner else "FILE"
    yield Missing("S11", f"{report}: {run}pass `--junit {name}` to `checkyourself score`")


@survey
def privacy_and_recovery(project: Project) -> Iterator[Observation]:
    stores = technologies(project, "database")
    if not (stores or is_app(project)):
        yield from (Absent(surface, _NO_APP) for surface in ("S10", "S18"))
        return
    others = [
        name for kind in ("payments", "ai", "monitoring") for name in technologies(project, kind)
    ]
    shared = f" and what goes to {listed(others)}" if others else ""
    yield Missing(
        "S10",
        f"A privacy notice that says which personal data is kept{shared}, and a tested way for a "
        "user to export and delete theirs",
    )
    backup = next(
        (words for name, words in _BACKUPS.items() if name in stores), "a database backup"
    )
    restore = f"a restore from {backup}" if stores else "a redeployment from a clean checkout"
    yield Missing("S18", f"The date and result of {restore}, and an uptime alert that reaches you")


@survey
def load(project: Project) -> Iterator[Observation]:
    if requests := outgoing_requests(project):
        yield Examined(
            "S16", f"{counted(len(requests), 'call')} to other services, checked for a time limit"
        )
    if requests or technologies(project, "server") or technologies(project, "database"):
        yield Missing(
            "S16",
            "A load test of the busiest route at the traffic you expect, with k6 or autocannon, "
            "and what users see while a service that you depend on is down",
        )
    else:
        yield Absent("S16", "The project has no server or database to put under load")


@survey
def observability(project: Project) -> Iterator[Observation]:
    if not is_app(project):
        yield Absent("S17", "The project is no web or mobile app, so nothing of it runs unattended")
        return
    logging = sum(serves_users(project, path) for path in project.containing(LOG_CALLS, CODE))
    if logging:
        yield Examined("S17", f"Log calls in {counted(logging, 'file')}, checked for secrets")
    if trackers := error_trackers(project):
        yield Examined("S17", f"Errors are reported through {trackers[0]}")
    if not (logging or trackers):
        yield Missing("S17", "An alert that reached you for an error thrown on the deployed app")
