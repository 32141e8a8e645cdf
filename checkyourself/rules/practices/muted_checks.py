"""Checks that a project has, and has switched off."""

from collections.abc import Iterator

from checkyourself.delivery.type_checks import types_are_checked
from checkyourself.frameworks.bundling import NEXT_CONFIGS, ignored_type_errors
from checkyourself.frameworks.testing import FOCUS_WORDS, focused_tests
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import unformatted
from checkyourself.project.facts import Project
from checkyourself.project.paths import SCRIPT
from checkyourself.rules.checks import file_check

BUILD_CHECKS_OFF = Rule(
    id="build-checks-off",
    title="The build ignores type errors",
    severity=Severity.P2,
    surface="S11",
    risk="Mistakes that the compiler has already found ship anyway, and fail in front of users.",
    fix="Remove `ignoreBuildErrors` and fix what the build reports, or run `tsc --noEmit` in CI.",
    verify="A deliberate type error fails the build or the CI run.",
    fires_on="`ignoreBuildErrors: true` in a Next.js config, where nothing else checks types.",
    quiet_on="A type check in CI or in the build script, and a setting from the environment.",
    concept="Static checks as a release gate",
)
TEST_FOCUSED = Rule(
    id="test-focused",
    title="A focused test switches off the others",
    severity=Severity.P2,
    surface="S11",
    risk="The other tests are skipped, so the run passes whatever they would have found.",
    fix="Remove `.only`, or the `f` of `fit` and `fdescribe`.",
    verify="The test run's count includes the other tests.",
    fires_on="A committed `it.only`, `test.only`, `describe.only`, `fit` or `fdescribe`.",
    quiet_on="Comments, strings, and other methods named `only` or `fit`. A focus that "
    "depends on a condition, or that covers its whole file where the runner, such as Jest or "
    "Vitest, looks no further.",
    concept="Tests that cannot fail",
)


@file_check(BUILD_CHECKS_OFF, select=lambda project: project.named(*NEXT_CONFIGS))
def unchecked_types(project: Project, path: str) -> Iterator[Finding]:
    location = ignored_type_errors(project, path)
    if location and not types_are_checked(project):
        yield BUILD_CHECKS_OFF.finding(location, "types")


@file_check(TEST_FOCUSED, suffixes=SCRIPT, keywords=FOCUS_WORDS, local=True)
def tests_with_focus(project: Project, path: str) -> Iterator[Finding]:
    for location, title in focused_tests(project, path):
        yield TEST_FOCUSED.finding(location, unformatted(title))
