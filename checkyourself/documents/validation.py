"""Checks a document against its schema. The messages quote no more than is safe to show."""

import json
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import webencodings
import yaml
from jsonschema import Draft202012Validator, ValidationError

from checkyourself.documents.config import read_config
from checkyourself.documents.kinds import ACCEPTED_NAMES, kind_named
from checkyourself.documents.reading import BadDocument, Node, clean, quoted, spelling, stated_kind
from checkyourself.documents.schemas import load_schema
from checkyourself.documents.schemas.cordon import TOOL
from checkyourself.documents.schemas.shapes import Schema
from checkyourself.model.audit import Violation
from checkyourself.model.document import Document

MOST_VIOLATIONS = 100


def declared_kind(root: Node) -> str:
    """The kind that the document's `schema` key names."""
    if (named := stated_kind(root)) not in ACCEPTED_NAMES:
        root.refuse("does not name its kind in a 'schema' key. Give it with --kind.")
    return kind_named(named)


def schema_violations(kind: str, data: Any) -> list[Violation]:
    schema = load_schema(kind)
    return list(dict.fromkeys(islice(_violations(schema, _respelt(data, schema)), MOST_VIOLATIONS)))


def cordon_breach(document: object) -> str:
    """The first fault in the shape of another program's description, or nothing."""
    return " ".join(next(_violations(TOOL, document), ()))


def _violations(schema: Schema, data: Any) -> Iterator[Violation]:
    errors = Draft202012Validator(schema).iter_errors(data)
    return (Violation(clean(error.json_path), _message(error)) for error in errors)


def _respelt(value: Any, schema: Schema) -> Any:
    """The value in the schema's own letter case, which is free for keys and set words."""
    if isinstance(value, str):
        words = (w for w in schema.get("enum", [schema.get("const")]) if isinstance(w, str))
        return next((word for word in words if spelling(word) == spelling(value.strip())), value)
    if isinstance(value, list):
        return [_respelt(item, schema.get("items", {})) for item in value]
    if not isinstance(value, dict):
        return value
    known, other = schema.get("properties", {}), schema.get("additionalProperties") or {}
    names = {name.lower(): name for name in known if name not in value}
    renamed = ((names.pop(key.lower(), key), item) for key, item in value.items())
    return {key: _respelt(item, known.get(key, other)) for key, item in renamed}


def config_violations(document: Document, rules: Collection[str]) -> list[Violation]:
    """The config's own reader decides, since it also knows the rules. The schema gives paths."""
    problems = read_config(document.data, document.name, rules)[1]
    if not problems:
        return []
    text = webencodings.decode(document.data, "utf-8")[0]
    try:
        # Aliases can make a few lines stand for more values than could ever be visited.
        aliased = any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text))
        data = {} if aliased else _without_blanks(yaml.load(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        raise BadDocument(document.name, "$", _unnamed(problems[0], document)) from None
    others = [Violation("$", _unnamed(problem, document)) for problem in problems]
    return schema_violations("config", data) or others


def _unnamed(problem: str, document: Document) -> str:
    return clean(problem.removeprefix(f"{document.name}: "))


def _without_blanks(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _without_blanks(v) for k, v in value.items() if v not in ("", "null", "~")}
    return list(map(_without_blanks, value)) if isinstance(value, list) else value


def _message(error: ValidationError) -> str:
    rule: Any = error.validator_value
    value: Any = error.instance
    shown = f"is {quoted(value)}, and " if isinstance(value, str | int | float) else ""
    match error.validator:
        case "required":
            return f"lacks {', '.join(repr(key) for key in rule if key not in value)}"
        case "type":
            return f"{shown}must be of type {rule if isinstance(rule, str) else ' or '.join(rule)}"
        case "enum":
            return f"{shown}must be one of {', '.join(dict.fromkeys(map(_word, rule)))}"
        case "const":
            return f"{shown}must be {_word(rule)}"
        case "minimum" | "maximum":
            return f"{shown}must be at {'least' if error.validator == 'minimum' else 'most'} {rule}"
        case "minLength" | "minItems":
            return "must not be empty"
        case "uniqueItems":
            return "must not repeat an entry"
        case "pattern":
            return f"{shown}must match {rule}"
        case "additionalProperties":
            return f"has the unknown key {', '.join(map(quoted, _unknown_keys(error)))}"
    return (
        f"fits none of its forms: it {'; or it '.join(dict.fromkeys(map(_message, error.context)))}"
    )


def _unknown_keys(error: ValidationError) -> Iterator[str]:
    schema: Any = error.schema
    value: Any = error.instance
    return islice((key for key in value if key not in schema["properties"]), MOST_VIOLATIONS)


def _word(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
