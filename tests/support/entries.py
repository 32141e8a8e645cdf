"""The entry points of a project in memory, and what stands before each one's deletion."""

from textwrap import dedent

from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import CHANGES, Action
from tests.support.projects import project_of


def project_with(files):
    return project_of({path: dedent(text) for path, text in files.items()})


def handlers_of(files):
    return {handler.label: handler for handler in all_handlers(project_with(files))}


def verdicts(files, actions=CHANGES):
    """For each entry point that does one of these things, its weakest guard before them."""
    found = {}
    for label, handler in handlers_of(files).items():
        if ranks := [e.guards.plausible + e.guards.checked for e in handler.doing(*actions)]:
            found[label] = ("open", "unconfirmed", "guarded")[min(ranks)]
    return found


def asked_for(files, label):
    """The names in the guards before an entry point's first change."""
    effect = handlers_of(files)[label].doing(*CHANGES)[0]
    return {name for guard in effect.guards.atoms for name in guard.names}


def attaching_code(files, label):
    """The text of each place that enforces a guard of an entry point, or that leads to one."""
    places = handlers_of(files)[label].doing(Action.ENFORCE)
    sites = (site for place in places for site in (place.site, *place.trail))
    return {dedent(files[site.path]).encode()[site.start : site.end].decode() for site in sites}
