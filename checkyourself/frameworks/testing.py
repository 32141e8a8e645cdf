"""What the test runners of JavaScript are told to run."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from checkyourself.frameworks.flows import uses_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import role_of
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.languages.search import calls_named, named, near, sign
from checkyourself.languages.shapes import (
    MEMBERS,
    argument,
    call_given,
    call_of,
    conditions_of,
    dotted_name,
    whole_chain,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.locations import locate
from checkyourself.project.paths import Role, folder_of
from checkyourself.project.stack import dependencies_in

FOCUS_WORDS = Keywords(".only", "fit(", "fdescribe(")
_FOCUSED = sign(
    r"(?:^|[^\w.])(?:(?:it|test|describe|context|suite)(?:\.\w+)?\.(only)[(.]"
    r"|(fit|fdescribe)\(~['\"`])"
)
_MAX_USES = 5
_TESTS = ("it", "test", "specify")
# Mocha, Jasmine and Playwright skip the tests of every other file as well.
_BY_FILE = frozenset(("vitest", "jest", "@jest/globals", "react-scripts", "node:test", "cypress"))
_SAMPLE = sign(r"expect\(~true\)\.(toBe)\(~true\)|(renders learn react link)")


class FocusedTest(NamedTuple):
    location: Location
    # Its first argument, as it is written.
    title: str


def focused_tests(project: Project, path: str) -> Iterator[FocusedTest]:
    """Those that switch another test off. Most runners look no further than the file."""
    found = near(project, path, _FOCUSED) if role_of(project, path) is Role.TEST else ()
    names = [name for name in found if name.op in (Op.NAME, *MEMBERS) and _always_runs(name)]
    focused = [whole_chain(name) for name in names]
    others = (t for t in named(project, path, _TESTS) if whole_chain(t).op is Op.CALL)
    if not names or not (
        _focuses_whole_run(project, path)
        or any(not any(one.holds(at) for one in focused for at in _places(t)) for t in others)
    ):
        return
    for name in names:
        title = argument(call, 0) if (call := call_of(name)) else None
        end = name.span[1]
        location = locate(path, project.text(path), end - len(name.text), end)
        yield FocusedTest(location, title.source if title else "")


def _places(code: Cursor, depth: int = 3) -> Iterator[Cursor]:
    """Itself and, if it is in a helper, where that is used."""
    yield code
    for function in (above for above in code.ancestors() if above.op is Op.FUNCTION and depth):
        for use in islice(uses_of(function), _MAX_USES) if not call_given(function) else ():
            yield from _places(use, depth - 1)


def _always_runs(name: Cursor) -> bool:
    """A focus that depends on a switch, or stands in a skipped suite, is a tool and no slip."""
    places = list(_places(name))
    suites = (dotted_name(call) for at in places for call in at.ancestors() if call.op is Op.CALL)
    is_skipped = any(suite.endswith(".skip") or suite.startswith("xdescribe") for suite in suites)
    is_chosen = any(condition.encloses for at in places for condition in conditions_of(at))
    return whole_chain(name).op is Op.CALL and not is_skipped and not is_chosen


def _focuses_whole_run(project: Project, path: str) -> bool:
    packages = {specifier for specifier, _ in module_at(project, path).imports.values()}
    if not packages.isdisjoint(_BY_FILE) or ".cy." in path:
        return False
    installed = dependencies_in(project, folder_of(path))
    return "@playwright/test" in packages or installed.isdisjoint(_BY_FILE)


def is_scaffold(project: Project, path: str) -> bool:
    """Whether a file holds only the sample test that a project template came with."""
    has_sample = any(code.op in (Op.TEXT, *MEMBERS) for code in near(project, path, _SAMPLE))
    return has_sample and len(list(calls_named(project, path, ("it", "test")))) == 1
