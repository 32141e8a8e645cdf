"""Which kinds of finding have a fix, and who makes it."""

from collections.abc import Iterator

from checkyourself.fixes import settings
from checkyourself.fixes.guards.adding import guard_handler
from checkyourself.fixes.proposal import Offer, of_remedy
from checkyourself.fixes.restoring import restore
from checkyourself.model.finding import Finding
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.rules.access.removed import REMOVED
from checkyourself.rules.access.unguarded import UNGUARDED
from checkyourself.rules.database.firebase import FIREBASE_OPEN
from checkyourself.rules.handlers.access_rules import NO_AUTH, OPEN_MODEL
from checkyourself.rules.secrets.hygiene import ENV_EXAMPLE_MISSING, GITIGNORE_MISSES_SECRETS

_OF_CHANGES = (REMOVED.id, FIREBASE_OPEN.id)
_OF_HANDLERS = (NO_AUTH.id, OPEN_MODEL.id, UNGUARDED.id)


def may_be_in_place(finding: Finding) -> bool:
    """Whether its fix, if it has one, may lie among the lines of the change that brought it."""
    return finding.path.endswith(".sql") or finding.rule in (*_OF_HANDLERS, *_OF_CHANGES)


def offers(project: Project, finding: Finding, base: Project | None) -> Iterator[Offer]:
    """The best first. There are none for a kind that only a person can put right."""
    if finding.remedy:
        yield of_remedy(finding.remedy)
    elif finding.rule == GITIGNORE_MISSES_SECRETS.id:
        yield settings.ignore_secret_files(project)
    elif finding.rule == ENV_EXAMPLE_MISSING.id:
        yield settings.list_settings(project)
    elif finding.rule in _OF_HANDLERS:
        yield from guard_handler(project, finding, any_rank=finding.rule == UNGUARDED.id)
    elif finding.rule in _OF_CHANGES and base:
        yield from restore(Change(base, project), finding)
