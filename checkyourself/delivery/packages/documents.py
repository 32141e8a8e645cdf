"""The syntax of lock files. Each function raises NotUnderstood, and an empty file is empty."""

import json
from typing import Any

from checkyourself.delivery.yaml_tree import ABSENT, NotUnderstood, Yaml, compose
from checkyourself.project.data import strict_json, table


def json_in(text: str, lenient: bool = False) -> dict[str, Any]:
    """`lenient` allows comments and trailing commas."""
    try:
        return table(json.loads((strict_json(text) if lenient else text).rstrip() or "{}"))
    except (ValueError, RecursionError) as error:
        raise NotUnderstood("it is not valid JSON", getattr(error, "lineno", 0)) from None


def toml_in(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise NotUnderstood(f"it is not valid TOML ({error})") from None


def yaml_in(text: str) -> Yaml:
    """The last document that holds anything."""
    return next((one for one in reversed(compose(text)) if one.entries), ABSENT)
