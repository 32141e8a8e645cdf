"""The packages of a project, read from their manifests."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from checkyourself.project.data import json_of, strings, table, toml_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import Role, folder_of, name_of, suffix_of
from checkyourself.project.regex import Regex
from checkyourself.project.roles import default_role


class Package(NamedTuple):
    manifest: str
    # npm, python, go, rust, ruby, php, java or dotnet.
    ecosystem: str
    name: str = ""
    # Python names are in lower case, with hyphens.
    dependencies: frozenset[str] = frozenset()
    dev_dependencies: frozenset[str] = frozenset()
    scripts: tuple[tuple[str, str], ...] = ()
    # False if the manifest could not be parsed.
    understood: bool = True

    @property
    def folder(self) -> str:
        """As a prefix: "apps/web/", or "" at the root."""
        folder = folder_of(self.manifest)
        if name_of(folder) == "requirements":
            folder = folder_of(folder)
        return f"{folder}/" if folder else ""

    @property
    def all_dependencies(self) -> frozenset[str]:
        return self.dependencies | self.dev_dependencies


_REQUIREMENT = Regex(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:[\[<>=!~;@#(\\]|$)")
_REQUIREMENTS_FILE = Regex(
    r"(?:^|/)(?:[\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.(?:txt|in)$"
)
_DEVELOPMENT_FILE = Regex(r"dev|test|lint|docs")
_SETUP_LIST = Regex(r"install_requires\s*=\s*\[((?:[^\[\]]|\[[^\]]*\])*)\]", linear=True)
_QUOTED = Regex(r"""["']([^"'\n]+)["']""")
# Manifests that are programs or XML: each dependency is the pattern's one group.
_LISTED = {
    "go.mod": ("go", Regex(r"(?m)^[ \t]*(?:require[ \t]+)?([\w./-]+) v\d\S*$", linear=True)),
    "Gemfile": ("ruby", Regex(r"""(?m)^[ \t]*gem[ (]+["']([\w.-]+)""", linear=True)),
    "pom.xml": ("java", Regex(r"(?s)<dependency>.*?<artifactId>\s*([\w.-]+)", linear=True)),
    "build.gradle": ("java", Regex(r"""\w[ (]+["'][\w.-]+:([\w.-]+)[:"']""", linear=True)),
    ".csproj": ("dotnet", Regex(r'(?:PackageReference\s+Include|Sdk)="([\w.]+)"', linear=True)),
}
_LISTED |= {"build.gradle.kts": _LISTED["build.gradle"], ".fsproj": _LISTED[".csproj"]}


@fact
def packages(project: Project) -> tuple[Package, ...]:
    """Every package that is the project's own, test suites included."""
    manifests = {
        *project.named(*_READERS, *_LISTED),
        *project.with_suffix(".csproj", ".fsproj"),
        *filter(_REQUIREMENTS_FILE.search, project.with_suffix(".txt", ".in")),
    }
    own = (
        path
        for path in sorted(manifests)
        if default_role(project, path) in (Role.SHIPPED, Role.TEST)
    )
    return tuple(read_package(project, path) for path in own)


@fact
def read_package(project: Project, path: str) -> Package:
    name = name_of(path)
    if listed := _LISTED.get(name) or _LISTED.get(suffix_of(path)):
        ecosystem, pattern = listed
        found = pattern.findall(project.text(path).decode())
        return Package(path, ecosystem, dependencies=frozenset(found))
    return _READERS.get(name, _requirements)(project, path)


def _json_package(
    path: str, ecosystem: str, data: dict[str, Any] | None, runtime: Iterable[str], dev: str
) -> Package:
    scripts = table(data, "scripts").items()
    return Package(
        path,
        ecosystem,
        _name(data),
        frozenset(name for key in runtime for name in table(data, key)),
        frozenset(table(data, dev)),
        tuple((name, " && ".join(strings(command))) for name, command in scripts),
        understood=data is not None,
    )


def _npm(project: Project, path: str) -> Package:
    runtime = ("dependencies", "optionalDependencies", "peerDependencies")
    return _json_package(path, "npm", json_of(project, path), runtime, "devDependencies")


def _composer(project: Project, path: str) -> Package:
    return _json_package(path, "php", json_of(project, path), ("require",), "require-dev")


def _cargo(project: Project, path: str) -> Package:
    data = toml_of(project, path)
    runtime = frozenset(table(data, "dependencies") | table(data, "workspace", "dependencies"))
    dev = frozenset(table(data, "dev-dependencies"))
    return Package(path, "rust", _name(table(data, "package")), runtime, dev, (), data is not None)


def _pyproject(project: Project, path: str) -> Package:
    data = toml_of(project, path)
    standard, poetry = table(data, "project"), table(data, "tool", "poetry")
    runtime = [*strings(standard.get("dependencies")), *table(poetry, "dependencies")]
    lists = (table(standard, "optional-dependencies"), table(data, "dependency-groups"))
    dev = [line for groups in lists for group in groups.values() for line in strings(group)]
    dev += table(poetry, "dev-dependencies")
    dev += (name for g in table(poetry, "group").values() for name in table(g, "dependencies"))
    scripts = table(standard, "scripts") | table(poetry, "scripts")
    return Package(
        path,
        "python",
        _name(standard) or _name(poetry),
        _python_names(runtime),
        _python_names(dev),
        tuple((name, target) for name, target in scripts.items() if isinstance(target, str)),
        understood=data is not None,
    )


def _pipfile(project: Project, path: str) -> Package:
    data = toml_of(project, path)
    runtime, dev = (_python_names(table(data, key)) for key in ("packages", "dev-packages"))
    return Package(path, "python", "", runtime, dev, understood=data is not None)


def _setup(project: Project, path: str) -> Package:
    lists = "".join(_SETUP_LIST.findall(project.text(path).decode()))
    return Package(path, "python", dependencies=_python_names(_QUOTED.findall(lists)))


def _requirements(project: Project, path: str) -> Package:
    names = _python_names(project.text(path).decode().split("\n"))
    if _DEVELOPMENT_FILE.search(name_of(path)):
        return Package(path, "python", dev_dependencies=names)
    return Package(path, "python", dependencies=names)


def _python_names(requirements: Iterable[str]) -> frozenset[str]:
    matches = filter(None, map(_REQUIREMENT.match, requirements))
    return frozenset(m[1].lower().replace("_", "-").replace(".", "-") for m in matches) - {"python"}


def _name(data: object) -> str:
    return "".join(strings(table(data).get("name")))


_READERS: dict[str, Callable[[Project, str], Package]] = {
    "package.json": _npm,
    "composer.json": _composer,
    "Cargo.toml": _cargo,
    "pyproject.toml": _pyproject,
    "Pipfile": _pipfile,
    "setup.py": _setup,
}
