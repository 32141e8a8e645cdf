"""Passwords that are kept in a setting, and that a request with none matches while it is unset."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.access.settings import files_reading_settings, is_required, settings_read
from checkyourself.access.wording import words_in
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.languages.cursor import root_of
from checkyourself.languages.shapes import conditions_of
from checkyourself.project.facts import Project
from checkyourself.project.paths import PYTHON
from checkyourself.vocabulary.secrets import names_password


def unset_passwords(project: Project, handler: Handler) -> Iterator[tuple[Effect, str]]:
    """A missing field and a missing variable are both `undefined`."""
    if handler.site.path.endswith(PYTHON) or not handler.doing(Action.SIGN_IN, Action.HAND_OVER):
        return
    for test in (one for one in handler.doing(Action.VALUE_TEST) if one.target == "equals"):
        sent = {t.name for t in test.keys[0].tainted_by(*CONTROLLED) if t.name.startswith("body.")}
        earlier = handler.before(test, Action.VALIDATION, Action.PRESENCE_TEST)
        if not sent or any(t.name in sent for e in earlier for t in e.tainted_by(*CONTROLLED)):
            continue
        for setting in test.values[0].tainted_by(Source.SETTING):
            is_open = names_password(setting.name) and not _is_asked_for(project, test)
            if is_open and _is_only_compared(project, setting.name):
                yield test, setting.name


def _is_asked_for(project: Project, test: Effect) -> bool:
    code = root_of(project, test.site.path).at(test.site.start, test.site.end)
    sent = {taint.last for taint in test.keys[0].taints}
    return not code or any(sent.intersection(words_in(one.test)) for one in conditions_of(code))


def _is_only_compared(project: Project, name: str) -> bool:
    paths = files_reading_settings(project)
    reads = [(p, read) for p in paths for read in settings_read(project, p) if read.name == name]
    return len(reads) == 1 and not reads[0][1].optional and is_required(project, *reads[0])
