"""What a path says about a file: its language, and whether it ships."""

from enum import StrEnum
from functools import lru_cache

SCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
# Single-file components, whose script blocks are JavaScript or TypeScript.
COMPONENT = (".vue", ".svelte", ".astro")
PYTHON = (".py",)
YAML = (".yml", ".yaml")


class Role(StrEnum):
    SHIPPED = "shipped"
    TEST = "test"
    # Documentation, samples and starter templates.
    EXAMPLE = "example"
    VENDORED = "vendored"
    GENERATED = "generated"


_FOLDER_ROLES = {
    name: role
    for role, names in {
        Role.VENDORED: "node_modules bower_components site-packages .venv venv third_party "
        "third-party vendor .yarn .terraform",
        Role.GENERATED: "dist build .next .nuxt .output .svelte-kit __generated__ __pycache__ "
        "storybook-static staticfiles .vercel .netlify attached_assets",
        Role.TEST: "test tests __tests__ __mocks__ __fixtures__ __snapshots__ spec specs e2e "
        "cypress playwright fixtures testdata .storybook",
        Role.EXAMPLE: "docs doc example examples sample samples",
    }.items()
    for name in names.split()
}
# Below these a folder's name is a URL segment: `app/api/test` and `pages/vendor` ship.
_ROUTING_FOLDERS = frozenset(("app", "pages", "routes", "api", "functions"))
_URL_WORDS = frozenset(
    "test spec specs vendor build docs doc example examples sample samples fixtures".split()
)
_TEST_MARKS = (".test.", ".spec.", ".e2e.", ".e2e-spec.", ".stories.", ".cy.", "_test.", "_spec.")
_GENERATED_MARKS = (".min.", ".bundle.", ".generated.", ".gen.", "_pb2.", ".d.ts")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    """The folder, with no trailing slash. Empty at the project's root."""
    return path.rpartition("/")[0]


def suffix_of(path: str) -> str:
    """The last suffix in lower case, such as ".ts". A dot file's whole name is its suffix."""
    _, dot, suffix = path.rpartition(".")
    return f".{suffix.lower()}" if dot and "/" not in suffix else ""


def folders_above(path: str) -> list[str]:
    """Each folder that holds `path`, nearest first, as a prefix: "a/b/", "a/", ""."""
    parts = path.split("/")[:-1]
    return ["".join(f"{part}/" for part in parts[:n]) for n in range(len(parts), -1, -1)]


def role_of(path: str) -> Role:
    folder, _, name = path.rpartition("/")
    role = _folder_role(folder)
    if role is Role.GENERATED and name_of(folder) == "build" and _is_build_input(name):
        return Role.SHIPPED
    return _name_role(name) if role is Role.SHIPPED else role


def is_shipped(path: str) -> bool:
    return role_of(path) is Role.SHIPPED


def _is_build_input(name: str) -> bool:
    """A `build` folder holds either a bundler's output or the recipes of an image."""
    return "dockerfile" in name.lower() or "compose" in name or name.endswith(".tf")


@lru_cache(maxsize=2**14)
def _folder_role(folder: str) -> Role:
    routed = False
    for depth, name in enumerate(folder.lower().split("/")):
        if name in _FOLDER_ROLES and not (routed and name in _URL_WORDS):
            # `src/components/vendor` is a marketplace's own code.
            if name in ("vendor", "build") and "src" in folder.split("/")[:depth]:
                continue
            return _FOLDER_ROLES[name]
        routed = routed or name in _ROUTING_FOLDERS
    return Role.SHIPPED


@lru_cache(maxsize=2**14)
def _name_role(name: str) -> Role:
    if any(mark in name for mark in _TEST_MARKS):
        return Role.TEST
    if name.endswith(".py") and (name.startswith("test_") or name in ("conftest.py", "tests.py")):
        return Role.TEST
    return Role.GENERATED if any(mark in name for mark in _GENERATED_MARKS) else Role.SHIPPED
