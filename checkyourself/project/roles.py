"""The role that a file has unless something serves or imports it. See `languages.files`."""

from functools import lru_cache
from itertools import product

from checkyourself.project.data import json_of, table
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import CODE, Role, folder_of, name_of
from checkyourself.project.regex import Regex
from checkyourself.project.technologies import TECHNOLOGIES

# What installers and frameworks write. No one gives a folder of their own these names.
_MACHINE_MADE = {
    **dict.fromkeys(
        "node_modules bower_components site-packages .venv .yarn .terraform".split(), Role.VENDORED
    ),
    **dict.fromkeys(
        ".next .nuxt .output .svelte-kit __pycache__ .vercel .netlify".split(), Role.GENERATED
    ),
}
_FOLDER_ROLES = _MACHINE_MADE | {
    name: role
    for role, names in {
        Role.VENDORED: "venv third_party third-party vendor",
        Role.GENERATED: "dist build __generated__ storybook-static staticfiles attached_assets",
        Role.TEST: "test tests __tests__ __mocks__ __fixtures__ __snapshots__ spec specs e2e "
        "cypress playwright fixtures testdata .storybook",
        Role.EXAMPLE: "docs doc example examples sample samples",
    }.items()
    for name in names.split()
}
_FOLDER_ROLES |= {
    f"{test}{joint}{what}{plural}": Role.TEST
    for test, joint, plural in product(("test", "tests", "testing"), "_-", ("", "s"))
    for what in "env environment data fixture cert certificate key support setup".split()
}
# Below these a folder's name is a URL segment: `app/api/test` and `pages/vendor` ship.
_ROUTING_FOLDERS = frozenset(("app", "pages", "routes", "api", "functions"))
_URL_WORDS = frozenset(
    "test spec specs vendor build docs doc example examples sample samples fixtures".split()
)
_TEST_MARKS = (".test.", ".spec.", ".e2e.", ".e2e-spec.", ".stories.", ".cy.", "_test.", "_spec.")
_GENERATED_MARKS = (".min.", ".bundle.", ".generated.", ".gen.", "_pb2.", ".d.ts")
_COPY = Regex(r"(?i)(.+?)(?: -)?[._ -](?:old|backup|bak|orig|copy) ?\d*\.\w+")

# A monorepo keeps what it deploys in these. Elsewhere, an app in `example/` is an example.
_HOLDS_APPS = frozenset(("apps", "services", "sites"))
_APP_NAMES = frozenset(("docs", "doc", "vendor"))
_FRAMEWORKS = frozenset(
    name
    for technology in TECHNOLOGIES
    if not {"frontend", "server"}.isdisjoint(technology.kinds)
    for name in technology.dependencies
)
_APP_FILES = (
    "manage.py",
    *(
        f"{tool}.config.{suffix}"
        for tool in ("next", "nuxt", "svelte", "astro", "remix", "react-router")
        for suffix in ("js", "mjs", "ts")
    ),
)
_WORD = Regex(rb"[\w-]+")


def default_role(project: Project, path: str) -> Role:
    """What the names in a path suggest. A folder, written with its last slash, has one too."""
    folder, _, name = path.rpartition("/")
    role = _folder_role(project, folder) if _suggestive_folders(folder) else Role.SHIPPED
    if role is Role.GENERATED and name_of(folder) == "build" and _is_build_input(name):
        return Role.SHIPPED
    if role is Role.SHIPPED:
        role = _name_role(name)
    if role is Role.LEFT_OVER and not _has_original(project, path):
        return Role.SHIPPED
    return role


def is_machine_made(path: str) -> bool:
    """Whether a file is an installed package's or a tool's output, whatever refers to it."""
    return path.endswith(".d.ts") or any(
        name_of(folder) in _MACHINE_MADE for folder in _suggestive_folders(folder_of(path))
    )


@fact
def _folder_role(project: Project, folder: str) -> Role:
    named = (at for at in _suggestive_folders(folder) if not _is_app(project, at))
    return next((_FOLDER_ROLES[name_of(at).lower()] for at in named), Role.SHIPPED)


@lru_cache(maxsize=2**14)
def _suggestive_folders(folder: str) -> tuple[str, ...]:
    """The folder and those above it, from the top down, whose names suggest a role."""
    found, routed, names = [], False, folder.split("/")
    for depth, name in enumerate(map(str.lower, names)):
        # `src/components/vendor` is a marketplace's own code.
        is_own = name in ("vendor", "build") and "src" in names[:depth]
        if name in _FOLDER_ROLES and not (routed and name in _URL_WORDS) and not is_own:
            found.append("/".join(names[: depth + 1]))
        routed = routed or name in _ROUTING_FOLDERS
    return tuple(found)


@fact
def _is_app(project: Project, folder: str) -> bool:
    """Whether a folder is the root of a deployed app, so that its name is only the app's."""
    if name_of(folder).lower() not in _APP_NAMES and name_of(folder_of(folder)) not in _HOLDS_APPS:
        return False
    lists = (project.text(f"{folder}/{name}") for name in ("requirements.txt", "pyproject.toml"))
    needs = {word.decode().lower() for text in lists for word in _WORD.findall(text)}
    needs.update(table(json_of(project, f"{folder}/package.json"), "dependencies"))
    return not _FRAMEWORKS.isdisjoint(needs) or any(
        project.exists(f"{folder}/{name}") for name in _APP_FILES
    )


def _is_build_input(name: str) -> bool:
    """A `build` folder holds either a bundler's output or the recipes of an image."""
    return "dockerfile" in name.lower() or "compose" in name or name.endswith(".tf")


@lru_cache(maxsize=2**14)
def _name_role(name: str) -> Role:
    if any(mark in name for mark in _TEST_MARKS):
        return Role.TEST
    if name.endswith(".py") and (
        name.startswith(("test_", "tests_")) or name in ("conftest.py", "tests.py")
    ):
        return Role.TEST
    if any(mark in name for mark in _GENERATED_MARKS):
        return Role.GENERATED
    return Role.LEFT_OVER if name.endswith(CODE) and _COPY.fullmatch(name) else Role.SHIPPED


def _has_original(project: Project, path: str) -> bool:
    copy = _COPY.fullmatch(path)
    return bool(copy and any(project.exists(copy[1] + suffix) for suffix in CODE))
