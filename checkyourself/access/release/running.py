"""Whether production loads a file, and whether it runs a piece of code as it starts."""

from enum import IntEnum
from itertools import islice

from checkyourself.access.debugging import is_started_directly
from checkyourself.access.environments import Truth, in_production, keeps_production_out
from checkyourself.access.handlers import entry_files
from checkyourself.access.release.defaults import holds_while_unset
from checkyourself.access.wording import says, words_in
from checkyourself.delivery.deploys.commands import deploy_commands
from checkyourself.frameworks.flows import origins, uses_of
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info
from checkyourself.languages.importers import importers_of
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import (
    Condition,
    call_given,
    call_of,
    called_name,
    conditions_of,
    key_of,
    texts_in,
)
from checkyourself.project.conventions import is_launched
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

_MAX_DEPTH = 6
_MAX_USES = 20
_APP_WORDS = Regex(rb"\b(?:Flask|FastAPI|NestFactory|INSTALLED_APPS|listen)\b")
# Frameworks call these once, as the app starts.
_HOOKS = frozenset("lifespan on_startup onModuleInit onApplicationBootstrap ready".split())
_HOOK_MARKS = frozenset(("startup", "before_first_request", "before_serving"))
# These call what they are given at once, or as soon as a connection is made.
_CALL_BACK = frozenset(
    "then finally listen connect once serialize transaction $transaction".split()
)
_SWITCHES = frozenset(("env", "environ", "getenv", "argv", "args", "settings", "config"))


class Runs(IntEnum):
    NO = 0
    PERHAPS = 1
    YES = 2


@fact
def is_loaded(project: Project, path: str) -> Runs:
    """By a deploy's command, as the file of an app or a handler, or through imports from those."""
    programs = {c.program: not c.doubt for c in reversed(deploy_commands(project))}
    entries, found, pending = set(entry_files(project)), Runs.NO, [path]
    seen = {path}
    for file in pending:
        info = file_info(project, file)
        is_app = file in entries or is_launched(project, file) or says(project, file, _APP_WORDS)
        is_own = info.is_shipped and not (info.is_for_development or info.is_tooling)
        if programs.get(file) or (is_app and is_own):
            return Runs.YES
        found = Runs.PERHAPS if file in programs else found
        fresh = {importer for importer, _ in importers_of(project, file)} - seen
        seen |= fresh
        pending += sorted(fresh)
    return found


def at_start(code: Cursor, depth: int = 0) -> Runs:
    if depth > _MAX_DEPTH:
        return Runs.NO
    tests = [one for one in conditions_of(code) if not holds_while_unset(one)]
    if any(map(keeps_production_out, tests)):
        return Runs.NO
    passes = min(map(_passes, tests), default=Runs.YES)
    function = code.around(Op.FUNCTION)
    if not passes or function is None or _is_hook(function):
        return passes and min(passes, is_loaded(code.project, code.path))
    calls = filter(None, map(_call_that_runs, islice(uses_of(function), _MAX_USES)))
    return min(passes, max((at_start(call, depth + 1) for call in calls), default=Runs.NO))


def _is_hook(function: Cursor) -> bool:
    """Or a factory, which a server calls to get the app."""
    if any(called_name(code) in ("Flask", "FastAPI") for code in function.walk(Op.FUNCTION)):
        return True
    decorated = function.holder(Op.DECORATED)
    marks = (word for part in (decorated.parts[1:] if decorated else ()) for word in words_in(part))
    return not _HOOKS.isdisjoint((function.text, key_of(function))) or any(
        word in _HOOK_MARKS for word in marks
    )


def _call_that_runs(use: Cursor) -> Cursor | None:
    given = call_given(use)
    is_event = called_name(given) in ("on", "add_event_handler") and bool(
        given and {"open", "connected", "startup"}.intersection(texts_in(given.part(1)))
    )
    if key_of(use) in _HOOKS:
        return use
    return call_of(use) or (given if called_name(given) in _CALL_BACK or is_event else None)


def _passes(condition: Condition) -> Runs:
    test, outcome, encloses = condition
    words = {word for code in test.walk() for word in words_in(value_of(code))}
    if "__main__" in words or {"main", "require"} <= words:
        return _is_main(test.project, test.path)
    if in_production(test) is (Truth.TRUE if outcome else Truth.FALSE):
        return Runs.YES
    if not encloses and _only_stops(test):
        return Runs.YES
    given = {origin.code.text for origin in origins(test)} if test.op is Op.NAME else set()
    if given in ({"true"}, {"false"}):
        return Runs.YES if ("true" in given) is outcome else Runs.NO
    return Runs.PERHAPS if _SWITCHES.isdisjoint(words) else Runs.NO


def _only_stops(test: Cursor) -> bool:
    """A branch that throws, or that handles an error, is not the usual way."""
    throws = test.parent and any(code.op is Op.THROW for code in test.parent.walk(Op.FUNCTION))
    return bool(throws) or test.text in ("err", "error")


def _is_main(project: Project, path: str) -> Runs:
    commands = [command for command in deploy_commands(project) if command.program]
    if not commands:
        return Runs.YES if is_started_directly(project, path) else Runs.PERHAPS
    own = (c for c in commands if c.program == path and c.is_main)
    return max((Runs.PERHAPS if command.doubt else Runs.YES for command in own), default=Runs.NO)
