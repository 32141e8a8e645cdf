"""Timed jobs inside the server's process, where production has no such process."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.operations import serves_users
from checkyourself.access.release.running import is_loaded
from checkyourself.delivery.hosts import hosts
from checkyourself.languages.bindings import package_of
from checkyourself.languages.search import calls_named
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE, YAML

_PACKAGES = Keywords("node-cron", "node-schedule", "apscheduler")
_STARTS = ("schedule", "scheduleJob", "BackgroundScheduler", "AsyncIOScheduler")
_SCHEDULES = Keywords('"crons"', "cron:")


class IdleJob(NamedTuple):
    location: Location
    host_file: str


def idle_jobs(project: Project) -> Iterator[IdleJob]:
    """The first in each file, where Vercel is the only host and nothing else keeps time."""
    known = hosts(project)
    if {host.name for host in known} != {"Vercel"} or project.named("Dockerfile"):
        return
    if project.containing(_SCHEDULES, (".json", *YAML)):
        return
    for path in (p for p in project.containing(_PACKAGES, CODE) if serves_users(project, p)):
        host = next((host for host in known if path.startswith(host.folder)), None)
        calls = (call for _, call in calls_named(project, path, _STARTS))
        start = next((c for c in calls if package_of(c).startswith(_PACKAGES.words)), None)
        if host and start and is_loaded(project, path):
            yield IdleJob(start.location, host.path)
