"""The schemas as our own output must fit them: users' documents may have more keys, ours none."""

from functools import cache

from checkyourself.documents.schemas import load_schema


@cache
def strict_schema(kind):
    return load_schema(kind) if kind == "json-schema" else _closed(load_schema(kind))


def _closed(schema):
    if isinstance(schema, list):
        return list(map(_closed, schema))
    if not isinstance(schema, dict):
        return schema
    parts = {key: part if key == "if" else _closed(part) for key, part in schema.items()}
    return parts | {"additionalProperties": False} if "properties" in schema else parts
