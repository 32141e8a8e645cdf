"""Tests, and something that runs them on every change."""

from collections.abc import Iterator

from checkyourself.delivery.pipelines import checks_changes
from checkyourself.frameworks.testing import is_scaffold
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.stack import ci_files, languages, test_files
from checkyourself.project.testing import runner_of
from checkyourself.rules.checks import project_check

NO_TESTS = Rule(
    id="no-tests",
    title="The project has no automated tests",
    severity=Severity.P2,
    surface="S11",
    risk="Any change can break sign-in, payment or saving, and your users will be the first to "
    "find out.",
    fix="Start with one test of the path that matters most, and one that shows a user cannot "
    "reach another user's data.",
    verify="Break that path on purpose: the test fails.",
    fires_on="A project with code and no file that holds a test. An empty stub or a template's "
    "sample is no test.",
    quiet_on="Any test, in any language. A repository with no code.",
    concept="Regression tests",
)
NO_CI = Rule(
    id="no-ci",
    title="Nothing checks a change before it ships",
    severity=Severity.P2,
    surface="S12",
    risk="With no continuous integration, a change that does not build or fails its tests can "
    "go straight to your users.",
    fix="Add a workflow, such as `.github/workflows/ci.yml`, that installs, builds and tests "
    "every pull request.",
    verify="A pull request with a failing test shows a failed check.",
    fires_on="A project with code and no pipeline that a change can fail. One that only prints, "
    "installs, labels or runs on a schedule does not count.",
    quiet_on="GitHub Actions, GitLab, CircleCI, Jenkins and the like, at a monorepo's root too.",
    concept="Continuous integration",
)


@project_check(NO_TESTS)
def missing_tests(project: Project) -> Iterator[Finding]:
    if languages(project) and all(is_scaffold(project, path) for path in test_files(project)):
        runner = runner_of(project)
        fix = f"{NO_TESTS.fix} Use {runner.name}." if runner else ""
        yield NO_TESTS.finding(
            None, "project", fix=fix, evidence=["No file holds a test of the app"]
        )


@project_check(NO_CI)
def missing_ci(project: Project) -> Iterator[Finding]:
    if languages(project) and not checks_changes(project):
        idle = [
            f"{path} runs nothing that a broken change would fail" for path in ci_files(project)
        ]
        evidence = idle or ["No workflow or pipeline file was found"]
        yield NO_CI.finding(None, "project", evidence=evidence)
