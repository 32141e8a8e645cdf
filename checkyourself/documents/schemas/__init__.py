"""The JSON Schema of each kind of document. The files in `schemas/` are generated from these."""

from checkyourself.documents.kinds import FILE_NAMES, KINDS, kind_named
from checkyourself.documents.schemas.shapes import Schema
from checkyourself.model.document import json_text


def load_schema(name: str) -> Schema:
    """It refers to nothing outside itself."""
    # Imported here because every scan loads this package, for the shape of the config.
    from checkyourself.documents.schemas import access, audit, fixes, reference, results

    kind = kind_named(name)
    schemas = results.SCHEMAS | access.SCHEMAS | audit.SCHEMAS | fixes.SCHEMAS | reference.SCHEMAS
    draft = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": draft, "title": f"checkyourself {kind}", **schemas[kind]}


def schema_files() -> dict[str, str]:
    """The text of each file in `schemas/`, by its path in the repository."""
    return {
        f"schemas/{FILE_NAMES.get(kind, kind)}.schema.json": json_text(load_schema(kind))
        for kind in KINDS
    }
