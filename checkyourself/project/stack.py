"""The stack: languages, technologies, tests and CI."""

from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.manifests import packages
from checkyourself.project.paths import Role, name_of, suffix_of
from checkyourself.project.regex import Regex
from checkyourself.project.roles import default_role
from checkyourself.project.technologies import LANGUAGES, READ_IN_DEPTH, TECHNOLOGIES

CODE_SUFFIXES = frozenset(suffix for suffixes in LANGUAGES.values() for suffix in suffixes)

_TEST_NAME = Regex(r"[._-](?:test|spec|e2e|cy)\.|^test_|^tests\.py$|(?:Tests?|IT|Spec)\.\w+$")
_TEST_FOLDER = Regex(r"(?:^|/)(?:tests?|__tests__|spec|e2e|[\w.]+\.Tests?)/")
_TEST_BODY = Keywords(
    *("test(", "it(", "test.", "it.each", "describe(", "def test", "func Test", "#[test]"),
    *("::test]", "@Test", "[Fact", "[Theory", "[Test", "function test", "it '", 'it "', 'test "'),
    *("test '", "assert", "testWidgets(", "func test", "plan("),
)
_RUST_TEST = Keywords("#[test]", "::test]")
_CI_FILE = Regex(
    r"(?:\.\./)*(?:\.(?:github|gitea|forgejo)/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml"
    r"|\.circleci/config\.ya?ml|\.?azure-pipelines[^/]*\.ya?ml|bitbucket-pipelines\.yml|Jenkinsfile"
    r"|\.travis\.yml|\.drone\.yml|\.woodpecker(?:/[^/]+)?\.ya?ml|\.buildkite/[^/]+\.ya?ml"
    r"|cloudbuild\.ya?ml|buildspec\.ya?ml|\.semaphore/[^/]+\.ya?ml|\.ci/[^/]+)"
)


@fact
def dependencies(project: Project) -> frozenset[str]:
    """The names of every package's dependencies, development ones included."""
    return frozenset().union(*(package.all_dependencies for package in packages(project)))


@fact
def dependencies_in(project: Project, folder: str) -> frozenset[str]:
    """What code in this folder can import: the dependencies of the packages around it."""
    around = (p for p in packages(project) if f"{folder}/".startswith(p.folder))
    return frozenset().union(*(package.all_dependencies for package in around))


@fact
def languages(project: Project) -> tuple[str, ...]:
    """The languages of the code that ships."""
    return tuple(
        name
        for name, kinds in LANGUAGES.items()
        if _any_ships(project, project.with_suffix(*kinds))
    )


@fact
def technologies(project: Project, kind: str) -> tuple[str, ...]:
    """The names of the technologies in use of one kind, or of all kinds for ""."""
    installed = dependencies(project)
    return tuple(
        technology.name
        for technology in TECHNOLOGIES
        if (not kind or kind in technology.kinds)
        and (
            not installed.isdisjoint(technology.dependencies)
            or _any_ships(project, project.named(*technology.files))
        )
    )


@fact
def is_understood(project: Project) -> bool:
    """Whether rules can read all the code, so that what they do not find is not there."""
    found = languages(project)
    return (
        bool(found)
        and READ_IN_DEPTH.issuperset(found)
        and all(package.understood for package in packages(project))
    )


@fact
def test_files(project: Project) -> tuple[str, ...]:
    """The files that hold tests. An empty stub, such as a new Django app's, does not."""
    candidates = (
        path
        for path in project.paths
        if (suffix_of(path) in CODE_SUFFIXES or path.endswith(".sql"))
        and (_TEST_NAME.search(name_of(path)) or _is_in_test_folder(project, path))
        and default_role(project, path) in (Role.SHIPPED, Role.TEST)
    )
    found = {path for path in candidates if project.contains(path, _TEST_BODY)}
    return tuple(sorted({*found, *project.containing(_RUST_TEST, (".rs",))}))


@fact
def ci_files(project: Project) -> tuple[str, ...]:
    """CI definitions. Those of a monorepo's root count for its subfolders."""
    return tuple(filter(_CI_FILE.fullmatch, (*project.paths, *project.outside)))


def _any_ships(project: Project, paths: tuple[str, ...]) -> bool:
    return any(default_role(project, path) is Role.SHIPPED for path in paths)


def _is_in_test_folder(project: Project, path: str) -> bool:
    return (default_role(project, path) is Role.TEST or ".Test" in path) and bool(
        _TEST_FOLDER.search(path)
    )
