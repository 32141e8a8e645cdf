"""JSON and TOML files of the scanned project, as plain data."""

import json
from typing import Any

from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

# A string, which stays, or what tsconfig.json and its kin allow beyond JSON.
_STRING = r'"(?:[^"\\\n]|\\.)*"?'
_COMMENT = Regex(rf"({_STRING})|//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)")
_TRAILING_COMMA = Regex(rf"({_STRING})|,(?=\s*[\]}}])")


@fact
def json_of(project: Project, path: str) -> dict[str, Any] | None:
    """The object in a JSON file, comments allowed. None if it is absent or holds none."""
    try:
        value = json.loads(strict_json(project.text(path).decode()))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def strict_json(text: str) -> str:
    """Without its comments and trailing commas."""
    return _TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text))


def toml_of(project: Project, path: str) -> dict[str, Any] | None:
    import tomllib

    try:
        return tomllib.loads(project.text(path).decode())
    except (ValueError, RecursionError):
        return None


def table(value: object, *keys: str) -> dict[str, Any]:
    """The mapping under these keys, or an empty one where the file has something else."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """A string, or the strings of a list."""
    return [item for item in (value if isinstance(value, list) else [value]) if type(item) is str]
