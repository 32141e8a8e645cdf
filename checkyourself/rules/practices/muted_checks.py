"""Checks that a project has, and has switched off."""

from collections.abc import Iterator

from checkyourself.access.browser.nodes import arguments_of, call_of, text_of, unformatted
from checkyourself.languages.files import is_shipped, role_of
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.syntax import locate, parse
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.manifests import packages
from checkyourself.project.paths import SCRIPT, Role
from checkyourself.project.regex import Regex
from checkyourself.project.stack import ci_files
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
    quiet_on="Comments, strings, and other methods named `only` or `fit`.",
    concept="Tests that cannot fail",
)

_NEXT_CONFIGS = tuple(f"next.config.{suffix}" for suffix in ("js", "mjs", "cjs", "ts", "mts"))
_IGNORED = Regex(rb"ignoreBuildErrors['\"]?\s{0,9}:\s{0,9}true")
_CHECKS_TYPES = Regex(r"(?i)\b(?:tsc|tsgo)\b|type-?_?check|check[-:]types|types?:check")
_FOCUSED = Regex(
    rb"(?:^|[^\w.])(?:(?:it|test|describe|context|suite)(?:\.\w+)?\.(only)[(.]|(fit|fdescribe)\(['\"`])",
    linear=True,
)


@file_check(BUILD_CHECKS_OFF, select=lambda project: project.named(*_NEXT_CONFIGS))
def ignored_type_errors(project: Project, path: str) -> Iterator[Finding]:
    text = project.text(path)
    setting = _IGNORED.search(without_comments(text))
    if setting and is_shipped(project, path) and not _types_are_checked(project):
        yield BUILD_CHECKS_OFF.finding(locate(path, text, *setting.span()), "types")


def _types_are_checked(project: Project) -> bool:
    automation = "\n".join(project.text(path).decode() for path in ci_files(project))
    scripts = (script for package in packages(project) for script in package.scripts)
    run = (
        command
        for name, command in scripts
        if name in ("build", "prebuild")
        or any(f"{tool} {name}" in automation for tool in ("run", "pnpm", "yarn"))
    )
    return any(map(_CHECKS_TYPES.search, (automation, *run)))


@file_check(
    TEST_FOCUSED, suffixes=SCRIPT, keywords=Keywords(".only", "fit(", "fdescribe("), local=True
)
def focused_tests(project: Project, path: str) -> Iterator[Finding]:
    marks = _FOCUSED.finditer(project.text(path)) if role_of(project, path) is Role.TEST else []
    source = parse(project, path) if marks else None
    if source is None:
        return
    for mark in marks:
        name = source.root.named_descendant_for_byte_range(*mark.span(1 if mark[1] else 2))
        if name and name.type.endswith("identifier"):
            call = call_of(name)
            titles = map(text_of, arguments_of(call)[:1] if call else ())
            yield TEST_FOCUSED.finding(source.locate(name), unformatted("".join(titles)))
