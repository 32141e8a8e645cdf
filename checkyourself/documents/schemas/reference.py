"""The schemas of the tool's own description, its config file and its errors."""

from typing import get_args

from checkyourself.documents.schemas.config import CONFIG
from checkyourself.documents.schemas.cordon import DESCRIPTION, EFFECT
from checkyourself.documents.schemas.shapes import (
    CAP,
    CATEGORY,
    COUNT,
    FLAG,
    POINTS,
    SEVERITY,
    SURFACE,
    TEXT,
    TEXTS,
    by_name,
    described,
    document,
    each,
    nullable,
    one_of,
    record,
)
from checkyourself.model.commands import Kind

_INPUT = record(
    {
        "name": TEXT,
        "type": one_of(get_args(Kind)),
        "help": TEXT,
        **dict.fromkeys(("positional", "required", "repeatable", "writes"), FLAG),
        "default": {"type": ["string", "integer", "boolean", "null"]},
        "choices": TEXTS,
    }
)
_MCP_TOOL = record(
    {
        "name": TEXT,
        "arguments": described(by_name(TEXT), "The input that each argument stands for."),
        "implies": described(TEXTS, "The flags that the tool always sets."),
    }
)
_COMMAND = record(
    {
        "name": TEXT,
        "summary": TEXT,
        "inputs": each(_INPUT | {"type": ["object", "string"]}),
        "outputs": described(TEXTS, "The formats that it prints."),
        "schema": described(nullable(TEXT), "The kind of its JSON result."),
        "exit_codes": by_name(TEXT),
        "effect": EFFECT,
    },
    {
        "aliases": TEXTS,
        "usage": TEXT,
        "other_schemas": described(TEXTS, "The kinds that some arguments give instead."),
        "network": FLAG,
        "examples": TEXTS,
        "mcp_tools": each(_MCP_TOOL),
    },
)
_SCORING = record(
    {
        "weights": by_name(COUNT),
        "severity_penalties": described(by_name(POINTS), "Shares of a category's weight."),
        "caps": each(CAP) | {"type": ["array", "object"]},
        "confidence_labels": by_name(TEXT) | {"type": ["object", "array"]},
    },
    {"categories": by_name(TEXT), "critical_categories": TEXTS},
)
_CAPABILITIES = document(
    "The tool's commands, surfaces and scoring rules.",
    "capabilities",
    {
        "version": TEXT,
        "commands": each(_COMMAND),
        "coverage_surfaces": each(record({"id": SURFACE, "surface": TEXT, "category": CATEGORY})),
        "scoring": _SCORING,
        "schemas": TEXTS,
        "exit_codes": by_name(TEXT),
    },
    {"description": TEXT, "environment": by_name(TEXT)},
)

_RULE = record(
    {
        "id": TEXT,
        "title": TEXT,
        "severity": described(SEVERITY, "The worst that it reports."),
        "category": CATEGORY,
        "surface": SURFACE,
        **dict.fromkeys("risk fix verify rollback fires_on quiet_on concept".split(), TEXT),
        "secret": FLAG,
        "deep": described(FLAG, "It runs only with `--deep`."),
    },
    {"of_change": described(FLAG, "It compares two sides, so only a gate reports it.")},
)

SCHEMAS = {
    "config": described(CONFIG, "The content of .checkyourself.yml, .yaml or .json."),
    "capabilities": _CAPABILITIES,
    "description": DESCRIPTION,
    "rules": document(
        "Rules with their documentation.",
        "rules",
        {"rules": each(_RULE)},
    ),
    "json-schema": described(
        record({"$schema": TEXT, "title": TEXT}, {"description": TEXT}), "What `schema` prints."
    ),
    "error": described(
        record(
            {
                "error": described(TEXT, "What happened and what to do next."),
                "code": described(TEXT, "A stable name for scripts, in kebab case."),
            }
        ),
        "What a command prints with `--format json` when it cannot run.",
    ),
}
