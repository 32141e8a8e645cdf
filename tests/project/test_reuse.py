"""The other side of a gate reuses a fact exactly when what it read is unchanged."""

import pytest

from checkyourself.project.facts import fact
from checkyourself.project.keywords import Keywords
from tests.support.projects import project_of

WORD = Keywords("needle")
BASE = {"a.py": "needle", "b.py": "hay", "c.txt": "hay"}


@pytest.mark.parametrize(
    ("change", "value", "runs"),
    [
        ({}, (6, False), 1),
        ({"b.py": "straw", "c.txt": "needle", "d.py": ""}, (6, False), 1),
        ({"a.py": "needle!"}, (7, False), 2),
        ({"b.py": "a needle"}, (14, False), 2),
        ({"flag": ""}, (6, True), 2),
    ],
)
def test_reuse(change, value, runs):
    calls = []

    @fact
    def measure(project):
        calls.append(project)
        texts = map(project.text, project.containing(WORD, (".py",)))
        return sum(map(len, texts)), project.exists("flag")

    base = project_of(BASE)
    measure(base)

    assert measure(project_of(BASE | change, base)) == value
    assert len(calls) == runs


def test_keywords_declared_after_the_first_pass_are_found():
    project = project_of(BASE)
    assert project.containing(WORD, ()) == ("a.py",)

    assert project.containing(Keywords("HAY", ignore_case=True), ()) == ("b.py", "c.txt")
