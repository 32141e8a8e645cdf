"""What the test runners of JavaScript are told to run."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.languages.files import role_of
from checkyourself.languages.ir import Op
from checkyourself.languages.search import calls_named, near, sign
from checkyourself.languages.shapes import MEMBERS, argument, call_of
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.locations import locate
from checkyourself.project.paths import Role

FOCUS_WORDS = Keywords(".only", "fit(", "fdescribe(")
_FOCUSED = sign(
    r"(?:^|[^\w.])(?:(?:it|test|describe|context|suite)(?:\.\w+)?\.(only)[(.]"
    r"|(fit|fdescribe)\(~['\"`])"
)
_SAMPLE = sign(r"expect\(~true\)\.(toBe)\(~true\)|(renders learn react link)")


class FocusedTest(NamedTuple):
    location: Location
    # Its first argument, as it is written.
    title: str


def focused_tests(project: Project, path: str) -> Iterator[FocusedTest]:
    for name in near(project, path, _FOCUSED) if role_of(project, path) is Role.TEST else ():
        if name.op in (Op.NAME, *MEMBERS):
            title = argument(call, 0) if (call := call_of(name)) else None
            end = name.span[1]
            location = locate(path, project.text(path), end - len(name.text), end)
            yield FocusedTest(location, title.source if title else "")


def is_scaffold(project: Project, path: str) -> bool:
    """Whether a file holds only the sample test that a project template came with."""
    has_sample = any(code.op in (Op.TEXT, *MEMBERS) for code in near(project, path, _SAMPLE))
    return has_sample and len(list(calls_named(project, path, ("it", "test")))) == 1
