"""How this project's tests are run, or would be."""

from typing import NamedTuple

from checkyourself.project.facts import Project, fact
from checkyourself.project.manifests import packages
from checkyourself.project.stack import dependencies, languages, technologies


class Runner(NamedTuple):
    name: str
    # Runs the tests and writes a JUnit report.
    junit_command: str
    report: str = "junit.xml"


_VITEST = Runner("Vitest", "npx vitest run --reporter=junit --outputFile=junit.xml")
_JEST = Runner("Jest", "npx jest --reporters=default --reporters=jest-junit")
_PYTEST = Runner("pytest", "pytest --junitxml=junit.xml")
_NODE = Runner(
    "Node's test runner", "node --test --test-reporter=junit --test-reporter-destination=junit.xml"
)
_BY_TECHNOLOGY = {
    "Vitest": _VITEST,
    "Jest": _JEST,
    "Mocha": Runner("Mocha", "npx mocha --reporter xunit --reporter-option output=junit.xml"),
    "pytest": _PYTEST,
    "RSpec": Runner("RSpec", "bundle exec rspec --format RspecJunitFormatter --out junit.xml"),
    "Playwright": Runner(
        "Playwright", "PLAYWRIGHT_JUNIT_OUTPUT_NAME=junit.xml npx playwright test --reporter=junit"
    ),
    "Cypress": Runner(
        "Cypress", "npx cypress run --reporter junit --reporter-options mochaFile=junit.xml"
    ),
}
_BY_LANGUAGE = {
    "Python": _PYTEST,
    "Go": Runner("go test", "gotestsum --junitfile junit.xml"),
    "Ruby": _BY_TECHNOLOGY["RSpec"],
    "PHP": Runner("PHPUnit", "vendor/bin/phpunit --log-junit junit.xml"),
    "Java": Runner("JUnit", "mvn test", "target/surefire-reports/TEST-NAME.xml"),
    "C#": Runner("dotnet test", 'dotnet test --logger "junit;LogFilePath=junit.xml"'),
    "TypeScript": _VITEST,
    "JavaScript": _VITEST,
}


@fact
def runner_of(project: Project) -> Runner | None:
    """The test runner that the project has, or else the usual one for its language."""
    installed = technologies(project, "testing")
    if any("node --test" in command for p in packages(project) for _, command in p.scripts):
        return _NODE
    if known := [runner for name, runner in _BY_TECHNOLOGY.items() if name in installed]:
        return known[0]
    if not dependencies(project).isdisjoint(("react-scripts", "jest-expo")):
        return _JEST
    if "Django" in technologies(project, "server"):
        return Runner("pytest with pytest-django", _PYTEST.junit_command)
    return next((r for name, r in _BY_LANGUAGE.items() if name in languages(project)), None)
