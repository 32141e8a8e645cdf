"""Reads `.checkyourself.yml` and its other spellings."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from datetime import date
from pathlib import PureWindowsPath
from typing import Any, TypeVar

import webencodings

from checkyourself.documents.schemas.config import (
    CONFIG,
    LEVELS,
    METHODS,
    REQUIREMENT,
    VERSION,
    WAIVER,
)
from checkyourself.model.config import FAIL_ON_CHOICES, Config, Requirement, Waiver
from checkyourself.model.errors import suggestion
from checkyourself.model.finding import Severity, Status

T = TypeVar("T")

_KEYS, _WAIVER_KEYS = CONFIG["properties"], WAIVER["properties"]
_WAIVER_STATUSES = _WAIVER_KEYS["status"]["enum"]
# A finding's id has digits or capitals, so a name without any was meant as a rule's.
_RULE_LIKE = r"[a-z]+([-_][a-z]{1,11}|-[a-z]{13,})*"
_SLIPS = {
    "```": "Remove the Markdown fence",
    "\N{NO-BREAK SPACE}": "Type the spaces again: pasting left a no-break space there",
    "\t": "Indent with spaces, not tabs",
    " *": "Put quotes around a value that starts with `*`",
    "[*": "Put quotes around a value that starts with `*`",
    " !": "Put quotes around a pattern that starts with `!`",
}


class _Invalid(Exception):
    """One entry of the config is wrong. The message names it."""


def read_config(data: bytes, path: str, rules: Collection[str]) -> tuple[Config, list[str]]:
    """The entries that are right, and a sentence for each that is wrong and was left out."""
    reader = _Reader(rules)
    config = reader.attempt(lambda: reader.config(_parse(data, path))) or Config()
    return config._replace(path=path), [f"{path}: {problem}" for problem in reader.problems]


def _parse(data: bytes, path: str) -> object:
    text = webencodings.decode(data, "utf-8")[0]
    try:
        if path.endswith(".json"):
            return json.loads(text, object_pairs_hook=_without_repeats)
        return _parse_yaml(text)
    except json.JSONDecodeError as error:
        raise _Invalid(f"line {error.lineno} is not valid JSON: {error.msg}. Correct it.") from None
    except RecursionError:
        raise _Invalid("it nests too deeply to be a config. Flatten it.") from None
    except ValueError as error:
        raise _Invalid(f"a value cannot be read: {error}. Correct it.") from None


def _parse_yaml(text: str) -> object:
    import yaml

    # This loader keeps scalars as written: `off` is no boolean, and no tag builds an object.
    class Loader(yaml.BaseLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
            return _without_repeats(self.construct_pairs(node, deep))

    try:
        return yaml.load(text, Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        near = "\n".join(text.split("\n")[max(line - 2, 0) : line])
        advice = next((advice for slip, advice in _SLIPS.items() if slip in near), "Correct it")
        raise _Invalid(f"line {line} is not valid YAML: {error.problem}. {advice}.") from None
    except yaml.YAMLError:
        raise _Invalid("it holds characters that YAML forbids. Save it as UTF-8.") from None


def _without_repeats(pairs: list[tuple[Any, Any]]) -> dict[str, Any]:
    mapping = {}
    for key, value in pairs:
        name = _text(key, "a key").lower()
        if name in mapping:
            raise _Invalid(f"'{name}' appears twice. Merge the two.")
        mapping[name] = None if value in ("", "null", "~") else value
    return mapping


class _Reader:
    """Checks each entry alone, so that a wrong one costs no other."""

    def __init__(self, rules: Collection[str]) -> None:
        self._rules = rules
        self.problems: list[str] = []

    def attempt(self, read: Callable[..., T], *args: object) -> T | None:
        try:
            return read(*args)
        except _Invalid as problem:
            self.problems.append(str(problem))
            return None

    def config(self, document: object) -> Config:
        data = self._known(_mapping(document, "the config"), _KEYS, "")
        if data.get("version", VERSION) not in _KEYS["version"]["enum"]:
            raise _Invalid(f"version must be {VERSION}. For a later one, upgrade checkyourself.")
        fail_on = self.attempt(_choice, data.get("fail_on", "P1"), "fail_on", FAIL_ON_CHOICES)
        return Config(
            fail_on=fail_on or "P1",
            exclude=self.attempt(_texts, data.get("exclude"), "exclude") or (),
            rules=self.attempt(lambda: dict(self._levels(data.get("rules")))) or {},
            guards=self.attempt(_texts, data.get("guards"), "guards") or (),
            coverage=self.attempt(_text, data.get("coverage", ""), "coverage") or "",
            suppress=self.attempt(self._waivers, data.get("suppress", [])) or (),
            require=self.attempt(self._requirements, data.get("require", [])) or (),
            advisories=self.attempt(_inner_path, data.get("advisories", ""), "advisories") or "",
        )

    def _known(self, data: dict[str, Any], keys: Collection[str], where: str) -> dict[str, Any]:
        for key in data:
            if key not in keys:
                advice = suggestion(key, keys) or f" The keys are {', '.join(keys)}."
                self.problems.append(f"unknown key '{key}'{where}.{advice}")
        return {key: value for key, value in data.items() if value is not None}

    def _rule(self, name: str) -> str:
        if name not in self._rules:
            advice = suggestion(name, self._rules) or " `checkyourself explain` lists the rules."
            raise _Invalid(f"unknown rule '{name}'.{advice}")
        return name

    def _levels(self, value: object) -> Iterator[tuple[str, Severity | None]]:
        for name, setting in _mapping(value, "rules").items():
            setting = "off" if setting is False else setting
            level = self.attempt(_choice, setting, f"rules.{name}", LEVELS)
            if self.attempt(self._rule, name) and level:
                yield name, None if level == "off" else Severity(level)

    def _waivers(self, value: object) -> tuple[Waiver, ...]:
        if not isinstance(value, list):
            raise _Invalid("suppress must be a list. Start each entry with `- id:`.")
        entries = (self.attempt(self._waiver, v, f"suppress[{n}]") for n, v in enumerate(value))
        return tuple(filter(None, entries))

    def _waiver(self, value: object, where: str) -> Waiver | None:
        written = _mapping(value, where)
        entry = self._known(written, _WAIVER_KEYS, f" in {where}")
        if not set(written) <= set(_WAIVER_KEYS):
            return None  # With `files` misspelt it would waive every file.
        for key in WAIVER["required"]:
            if not _text(entry.get(key, ""), f"{where}.{key}"):
                raise _Invalid(f"{where} has no {key}. Add one.")
        id = _text(entry["id"], where).lower()
        files = (f for key in ("files", "paths") for f in _texts(entry.get(key), f"{where}.{key}"))
        status = _choice(entry.get("status", "suppressed"), f"{where}.status", _WAIVER_STATUSES)
        return Waiver(
            self._rule(id) if re.fullmatch(_RULE_LIKE, id) else id,
            _text(entry["reason"], where),
            tuple(files),
            Status(status),
            _date(entry["expires"], f"{where}.expires") if "expires" in entry else None,
        )

    def _requirements(self, value: object) -> tuple[Requirement, ...]:
        if not isinstance(value, list):
            raise _Invalid(
                "require must be a list. Start each entry with `- paths:` or `- tables:`."
            )
        read = (self.attempt(self._requirement, v, f"require[{n}]") for n, v in enumerate(value))
        return tuple(filter(None, read))

    def _requirement(self, value: object, where: str) -> Requirement | None:
        written = _mapping(value, where)
        entry = self._known(written, REQUIREMENT["properties"], f" in {where}")
        if not set(written) <= set(REQUIREMENT["properties"]):
            return None  # With `paths` misspelt it would cover every entry point.
        lists = {
            key: _texts(entry.get(key), f"{where}.{key}") for key in written.keys() - {"reason"}
        }
        if empty := sorted(key for key, texts in lists.items() if not texts or not all(texts)):
            advice = "Fill it in, and put quotes around a pattern that starts with `!`"
            raise _Invalid(f"{where}.{empty[0]} is or has an empty value. {advice}.")
        if lists.keys() - {"paths", "methods"} not in ({"guard"}, {"tables", "filter"}):
            raise _Invalid(f"{where} needs either `guard`, or both `tables` and `filter`.")
        return Requirement(
            tuple(_guard(name, f"{where}.guard") for name in lists.get("guard", ())),
            lists.get("tables", ()),
            lists.get("filter", ()),
            lists.get("paths", ()),
            tuple(_choice(name, f"{where}.methods", METHODS) for name in lists.get("methods", ())),
            _text(entry.get("reason", ""), f"{where}.reason"),
        )


def _guard(text: str, where: str) -> str:
    if not (name := re.fullmatch(r"@?(?:[\w$]+\.)*([\w$]+)(?:\(\))?", text)):
        advice = "To require certain arguments, give that call a name in the code"
        raise _Invalid(f"{where} is '{text}'. Write a name alone, or a list of names. {advice}.")
    return name[1]


def _inner_path(value: object, where: str) -> str:
    """A change's author may have written it, so it cannot lead out of the repository."""
    text = _text(value, where)
    path = PureWindowsPath(text)
    if text and (path.anchor or not path.parts or {"..", ".git"} & {*map(str.lower, path.parts)}):
        advice = "Name a file or folder below the config's own, or pass --advisories"
        raise _Invalid(f"{where} is '{text}'. {advice}.")
    if not text.isprintable():
        raise _Invalid(f"{where} holds a control character. Type it again.")
    return path.as_posix() if text else ""


def _mapping(value: object, where: str) -> dict[str, Any]:
    if value and not isinstance(value, dict):
        raise _Invalid(f"{where} must be a mapping. Write it as `key: value` lines.")
    return value if isinstance(value, dict) else {}


def _text(value: object, where: str) -> str:
    if not isinstance(value, str | int):
        raise _Invalid(f"{where} must be a single value.")
    return str(value).strip()


def _texts(value: object, where: str) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [] if value is None else [value]
    return tuple(_text(item, f"each entry of {where}").removeprefix("./") for item in values)


def _choice(value: object, where: str, choices: Collection[str]) -> str:
    by_name = {choice.lower(): choice for choice in choices}
    name = _text(value or "", where).lower().replace("_", "-")
    if name not in by_name:
        raise _Invalid(f"{where} is '{name}'. Use one of {', '.join(choices)}.")
    return by_name[name]


def _date(value: object, where: str) -> date:
    text = _text(value, where)
    try:
        return date.fromisoformat(text[:10])
    except ValueError:
        raise _Invalid(f"{where} is '{text}'. Write the date as YYYY-MM-DD.") from None
