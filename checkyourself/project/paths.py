"""The parts of a path, and the suffixes of each language."""

from enum import StrEnum

SCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
# Single-file components, whose script blocks are JavaScript or TypeScript.
COMPONENT = (".vue", ".svelte", ".astro")
PYTHON = (".py",)
CODE = (*SCRIPT, *COMPONENT, *PYTHON)
PAGE = (".html", ".htm")
TEMPLATE = (*PAGE, ".ejs", ".hbs", ".njk", ".jinja", ".jinja2", ".j2", ".pug", ".php", ".erb")
YAML = (".yml", ".yaml")


class Role(StrEnum):
    SHIPPED = "shipped"
    TEST = "test"
    # Documentation, samples and starter templates.
    EXAMPLE = "example"
    VENDORED = "vendored"
    GENERATED = "generated"
    # A copy kept beside the file that replaced it.
    LEFT_OVER = "left over"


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
